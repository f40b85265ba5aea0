//! What a seed decides before its run begins: the configuration, the jobs, and which faults are in play.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use prost::Message;

use super::dice::Dice;
use crate::armada::scheduler::{Job, specs};
use crate::config::{Config, OnLostMember};
use crate::model::keys;

// The exit codes that mean something to the rules and policies below.
pub const HOPELESS: i32 = 42;
pub const COUNTED: i32 = 7;
pub const IGNORED: i32 = 8;
pub const OPERATOR_RETRIES: i32 = 75;

/// The queue whose jobs may ask for retries.
const TRUSTED: &str = "trusted";
const POLICY: &str = r#"{"maxRestarts": 2, "rules": [
    {"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}},
    {"action": "Count", "onExitCodes": {"operator": "In", "values": [7]}},
    {"action": "Ignore", "onExitCodes": {"operator": "In", "values": [8]}},
    {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}"#;

/// Every wait is cut to seconds, so that a run of a few minutes meets them all.
fn config(variant: usize) -> Config {
    let [probes, in_place, small_replies, paced, breaker] =
        [0, 1, 2, 3, 4].map(|bit| variant >> bit & 1 == 1);
    let (hold, store) = [(false, ""), (false, "state"), (true, ""), (true, "state")][variant >> 5];
    let action = if in_place { "RetryInPlace" } else { "Retry" };
    let (leases, pause) = (if small_replies { 2 } else { 100 }, if paced { 4 } else { 0 });
    let retention = if paced { 20 } else { 1 };
    let text = format!(
        "
application: {{maxLeasedJobs: {leases}}}
task: {{jobLeaseRenewalInterval: 4s}}
kubernetes:
  minimumPodAge: {retention}s
  failedPodExpiry: {retention}s
  maxTerminatedPods: 2
  podKillTimeout: 10s
  stuckTerminatingPodExpiry: 10s
  minimumResourcesMarkedAllocatedToNonArmadaPodsPerNode: {{cpu: 0, memory: 0}}
  pendingPodChecks: {{deadlineForUpdates: 20s, deadlineForNodeAssignment: 15s, deadlineForInitContainers: 40s}}
slipway:
  holdPods: {hold}
  state: {{configMap: '{store}'}}
  rules:
    - {{name: pull, phase: Pending, ranAtMost: InitOnly, container: {{reason: ErrImagePull}}, after: 6s, action: {action}}}
    - {{name: asked, phase: Failed, ranAtMost: App, container: {{exitCodes: [{OPERATOR_RETRIES}]}}, action: {action}}}
  retry: {{minInterval: {pause}s, maxInterval: 8s, inPlace: {{initialInterval: 1s, budget: 20s}}}}
  evidence: {{after: 3s, window: 30s}}
  quarantine: {{failures: 2, window: 30s, duration: 15s, maxDuration: 30s, nodeCondition: {probes}, probe: {{enabled: {probes}, timeout: 10s}}}}
  nodeSignals:
    - {{name: fire, condition: {{type: OnFire}}, action: Quarantine}}
    - {{name: smoke, event: {{reason: .}}}}
  breaker: {{enabled: {breaker}, failures: 3, window: 30s, probes: 1, probeInterval: 8s}}
  gangs: {{maxRequeues: 2}}
  jobPolicies: {{queues: [{TRUSTED}], maxUncounted: 2}}
"
    );
    Config::from_yaml(&text).unwrap()
}

static CONFIGS: LazyLock<Vec<Config>> = LazyLock::new(|| (0..128).map(config).collect());

static BASE_JOB: LazyLock<Job> = LazyLock::new(|| {
    let containers = vec![specs::Container { name: "main".to_owned(), ..Default::default() }];
    Job::from_encoded(specs::PodSpec { containers, ..Default::default() }.encode_to_vec().into())
        .unwrap()
});

/// The chance of each fault, in percent. A seed leaves most at 0: rare paths need the rest of the system working.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weather {
    /// After each action.
    pub crash: u32,
    pub late_call: u32,
    /// Lost, repeated, refused, or done but unanswered.
    pub failed_call: u32,
    pub failed_scheduler_call: u32,
    /// A create meets a webhook, a quota that trails a deletion, or a limit on annotations.
    pub admission: u32,
    pub stale_watch: u32,
    /// Lost or late.
    pub bad_event: u32,
    pub slow_kubelet: u32,
    pub failed_start: u32,
    pub clock_skew: u32,
    /// Every two seconds.
    pub disaster: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Plain,
    WithInit,
    WithHelper,
    WithService,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Unbound,
    Refused,
}

pub struct Plan {
    pub job: Arc<Job>,
    pub submitted: Duration,
    pub shape: Shape,
    /// The exit code of each execution. The last one repeats.
    pub exits: [i32; 3],
    /// It exits 0 when it is told to stop.
    pub graceful: bool,
    /// No node ever takes it, also once the faults have stopped.
    pub flaw: Option<Flaw>,
    pub gang: Option<usize>,
    pub has_policy: bool,
    pub may_ask_for_retries: bool,
}

pub struct Scenario {
    pub config: Arc<Config>,
    pub weather: Weather,
    /// When the faults stop.
    pub storm: Duration,
    /// More than one elect their leader.
    pub replicas: usize,
    /// It refuses writes at times, and may be corrupted.
    pub has_unusable_store: bool,
    pub nodes: usize,
    pub ingestion_delay: Duration,
    pub plans: Vec<Plan>,
}

impl Scenario {
    pub fn has_store(&self) -> bool {
        !self.config.slipway.state.config_map.is_empty() && !self.has_unusable_store
    }

    /// The Lease, the state ConfigMap and `holdPods`.
    pub fn has_charts_safeguards(&self) -> bool {
        self.replicas > 1 && self.has_store() && self.config.slipway.hold_pods
    }

    /// `holdPods` alone.
    pub fn has_bare_safeguards(&self) -> bool {
        let slipway = &self.config.slipway;
        self.replicas == 1 && slipway.state.config_map.is_empty() && slipway.hold_pods
    }

    pub fn roll(seed: u64, dice: &mut Dice) -> Self {
        let mut rate = |levels: [u32; 2]| dice.pick(&[0, 0, levels[0], levels[1]]);
        let weather = Weather {
            crash: rate([2, 8]),
            late_call: rate([5, 25]),
            failed_call: rate([5, 25]),
            failed_scheduler_call: rate([10, 40]),
            admission: rate([10, 40]),
            stale_watch: rate([5, 25]),
            bad_event: rate([20, 100]),
            slow_kubelet: rate([10, 40]),
            failed_start: rate([30, 70]),
            clock_skew: rate([50, 100]),
            disaster: rate([15, 50]),
        };
        let mut plans = Vec::new();
        for unit in 0..1 + dice.below(3) {
            let size = dice.pick(&[1, 1, 1, 2, 3]);
            let (job, submitted) = (roll_job(dice, unit, size), dice.millis(0, 12_000));
            plans.extend(
                (0..size).map(|_| roll_plan(dice, &job, submitted, (size > 1).then_some(unit))),
            );
        }
        let replicas = dice.pick(&[1, 1, 2, 3]);
        // Replicas mostly come with the store and `holdPods`, which leave the least to waive.
        let first = if replicas > 1 && dice.percent(75) { 96 } else { 0 };
        let mut config = CONFIGS[first + dice.below(CONFIGS.len() - first)].clone();
        config.slipway.gangs.on_lost_member = match seed % 6 {
            1 | 4 => OnLostMember::Continue,
            5 => OnLostMember::Stop,
            _ => OnLostMember::Requeue,
        };
        Self {
            config: Arc::new(config),
            replicas,
            has_unusable_store: dice.percent(5),
            storm: dice.millis(15_000, 70_000),
            nodes: 2 + dice.below(3),
            ingestion_delay: Duration::from_secs(dice.pick(&[0, 0, 2, 20])),
            weather,
            plans,
        }
    }
}

fn roll_job(dice: &mut Dice, unit: usize, size: usize) -> Arc<Job> {
    let mut job = BASE_JOB.clone().in_queue(if dice.percent(85) { TRUSTED } else { "other" });
    if size > 1 {
        let elsewhere = usize::from(dice.percent(5));
        job = job.in_gang(&format!("gang-{unit}"), size + elsewhere);
        job.members_elsewhere = elsewhere;
    } else if dice.percent(10) {
        job = job.failing_fast();
    }
    if dice.percent(if size > 1 { 80 } else { 35 }) {
        job = job.annotated(keys::FAILURE_POLICY, POLICY);
    }
    if dice.percent(10) {
        job = job.annotated(keys::MIN_RETRY_INTERVAL, "3s");
    }
    Arc::new(job)
}

fn roll_plan(dice: &mut Dice, job: &Arc<Job>, submitted: Duration, gang: Option<usize>) -> Plan {
    let has_policy = job.annotations.contains_key(keys::FAILURE_POLICY);
    let mut exit = |chance| match dice.percent(chance) {
        true => dice.pick(&[1, 1, COUNTED, IGNORED, HOPELESS, OPERATOR_RETRIES]),
        false => 0,
    };
    Plan {
        exits: [exit(40), exit(25), exit(10)],
        shape: dice.pick(&[
            Shape::Plain,
            Shape::Plain,
            Shape::WithInit,
            Shape::WithHelper,
            Shape::WithService,
        ]),
        graceful: dice.percent(25),
        flaw: dice.percent(4).then(|| dice.pick(&[Flaw::Unbound, Flaw::Refused])),
        may_ask_for_retries: has_policy && job.queue == TRUSTED,
        job: job.clone(),
        submitted,
        gang,
        has_policy,
    }
}
