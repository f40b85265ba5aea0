//! What goes wrong, when, and in which words.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use serde::Deserialize;

use super::workload::{exponential, log_normal, seconds};
use crate::testing::simulation::kubelet::{DRIVER_BROKEN, GPU_LOST, NO_EXECUTABLE};

/// The steps of a start, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Bind,
    Admit,
    Mount,
    Sandbox,
    Pull,
    Start,
}

/// How a fault shows on a pod.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Symptom {
    pub stage: Stage,
    pub reason: &'static str,
    pub message: &'static str,
}

const fn symptom(stage: Stage, reason: &'static str, message: &'static str) -> Symptom {
    Symptom { stage, reason, message }
}

pub const SILENCE: Symptom = symptom(Stage::Admit, "", "");
pub const LOST_GPU: Symptom = symptom(Stage::Admit, GPU_LOST.0, GPU_LOST.1);
pub const BROKEN_DRIVER: Symptom = symptom(Stage::Start, "StartError", DRIVER_BROKEN);
pub const NO_ADDRESS: Symptom = symptom(
    Stage::Sandbox,
    "FailedCreatePodSandBox",
    "Failed to create pod sandbox: failed to setup network for sandbox \"1f\": failed to assign an IP address to container",
);
pub const FULL_DISK: Symptom = symptom(
    Stage::Pull,
    "ErrImagePull",
    "Failed to pull image \"app\": failed to pull and unpack image \"app\": failed to extract layer: no space left on device",
);
pub const ODD_REFUSAL: Symptom =
    symptom(Stage::Admit, "UnexpectedAdmissionError", "Pod was rejected: checkpoint is corrupted");
pub const ODD_START: Symptom = symptom(
    Stage::Start,
    "StartError",
    "failed to create containerd task: shim answered with error 17",
);
pub const ODD_SANDBOX: Symptom =
    symptom(Stage::Sandbox, "FailedCreatePodSandBox", "Failed to create pod sandbox: error 17");
pub const HUNG_MOUNT: Symptom = symptom(
    Stage::Mount,
    "FailedMount",
    "MountVolume.SetUp failed for volume \"data\" : rpc error: code = DeadlineExceeded desc = context deadline exceeded",
);
pub const DENIED_IMAGE: Symptom = symptom(
    Stage::Pull,
    "ErrImagePull",
    "Failed to pull image \"app\": failed to pull and unpack image \"app\": unexpected status: 403 Forbidden",
);
pub const NO_REGISTRY: Symptom = symptom(
    Stage::Pull,
    "ErrImagePull",
    "Failed to pull image \"app\": failed to pull and unpack image \"app\": dial tcp 192.0.2.1:443: connect: connection refused",
);
pub const MISSING_IMAGE: Symptom = symptom(
    Stage::Pull,
    "ErrImagePull",
    "Failed to pull image \"app\": failed to pull and unpack image \"app\": failed to resolve reference \"app\": app: not found",
);
pub const BAD_COMMAND: Symptom = symptom(Stage::Start, "StartError", NO_EXECUTABLE);
pub const NO_TOPOLOGY: Symptom = symptom(
    Stage::Admit,
    "TopologyAffinityError",
    "Pod was rejected: Resources cannot be allocated with Topology locality",
);
pub const MISSING_CLAIM: Symptom = symptom(
    Stage::Bind,
    "FailedScheduling",
    "0/400 nodes are available: persistentvolumeclaim \"data\" not found.",
);

/// A built-in rule lays each of these on the node.
pub const KNOWN_WORDS: [Symptom; 4] = [LOST_GPU, BROKEN_DRIVER, NO_ADDRESS, FULL_DISK];
/// No rule lays these on the node.
pub const UNKNOWN_WORDS: [Symptom; 5] =
    [ODD_REFUSAL, ODD_START, ODD_SANDBOX, HUNG_MOUNT, DENIED_IMAGE];
/// What a bad job meets on every node. The last reads as the node's fault.
pub const FLAWS: [Symptom; 5] =
    [MISSING_IMAGE, BAD_COMMAND, NO_TOPOLOGY, MISSING_CLAIM, BROKEN_DRIVER];
const PASSING: [Symptom; 3] = [NO_REGISTRY, NO_ADDRESS, HUNG_MOUNT];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Node,
    /// A node's fault that heals by itself within a minute.
    Blip,
    Outage,
    Job,
    /// The executor closed a node with which nothing was wrong.
    Nothing,
}

/// Times count from the start of the scene.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub symptom: Symptom,
    /// An outage has none.
    pub node: Option<usize>,
    pub from: Duration,
    pub until: Duration,
    /// When a person or the node controller takes the node out of service.
    pub closed: Option<Duration>,
}

impl Fault {
    pub fn of_node(node: usize, symptom: Symptom, from: Duration, until: Duration) -> Self {
        let closed = (symptom == SILENCE).then_some(from + NODE_MONITOR_GRACE);
        Self { cause: Cause::Node, symptom, node: Some(node), from, until, closed }
    }

    pub fn outage(symptom: Symptom, from: Duration, until: Duration) -> Self {
        Self { cause: Cause::Outage, symptom, node: None, from, until, closed: None }
    }
}

/// How long the node controller takes to taint a silent node.
const NODE_MONITOR_GRACE: Duration = Duration::from_secs(50);
/// The time between faults, and a repair, pass this much faster than in the trace.
pub const SPEED_UP: u32 = 50;
const TRACE_DAYS: f64 = 348.0;
const TRACE_FAULTS: f64 = 584.0;
const DAY: f64 = 86_400.0;

/// What the trace does not record.
#[derive(Clone, Copy)]
pub struct Assumptions {
    /// Of the faults that show in words, the share that a rule lays on the node.
    pub known_words: f64,
    /// The median time until someone cordons the node.
    pub cordon_after: Duration,
}

/// A node's time out of service, in the trace's own time.
pub struct Downtime {
    node: usize,
    from: Duration,
    length: Duration,
}

pub fn read_trace(text: &str, nodes: usize) -> anyhow::Result<Vec<Downtime>> {
    #[derive(Deserialize)]
    struct Entry {
        node_id: String,
        event_time: f64,
        event_type: String,
    }
    let (mut numbers, mut downtimes) = (BTreeMap::new(), Vec::<Downtime>::new());
    for entry in serde_json::from_str::<Vec<Entry>>(text)? {
        let next = numbers.len();
        // A prime stride spreads them, since the scheduler prefers the first nodes.
        let node = *numbers.entry(entry.node_id).or_insert(next * 173 % nodes);
        let at = Duration::try_from_secs_f64(entry.event_time * DAY)?;
        let is_open = |it: &&mut Downtime| it.node == node && it.length == Duration::MAX;
        match (entry.event_type.as_str(), downtimes.iter_mut().find(is_open)) {
            ("fault_start", _) => {
                downtimes.push(Downtime { node, from: at, length: Duration::MAX })
            }
            ("fault_end", Some(open)) => open.length = at.saturating_sub(open.from),
            (other, _) => anyhow::bail!("unexpected {other} on day {}", entry.event_time),
        }
    }
    Ok(downtimes)
}

/// Like the trace in its rate, its worst tenth of the nodes, its lengths and its relapses.
pub fn draw_downtimes(rng: &mut Rng, nodes: usize) -> Vec<Downtime> {
    const RELAPSE: f64 = 0.2;
    let (mut downtimes, mut from) = (Vec::new(), Duration::ZERO);
    while from < seconds(TRACE_DAYS * DAY) {
        from += exponential(rng, TRACE_DAYS * DAY / (TRACE_FAULTS * (1.0 - RELAPSE)));
        let node = if rng.f64() < 0.3 { rng.usize(..nodes / 10) * 10 } else { rng.usize(..nodes) };
        let mut next = Some(from);
        while let Some(from) = next {
            // The short ones spread further from the median than the long ones.
            let median = 20.4 * 3600.0;
            let (short, long) = (log_normal(rng, 1.0, 3.5), log_normal(rng, 1.0, 2.1));
            let (short, long) = (short.as_secs_f64(), long.as_secs_f64());
            let factor = if rng.bool() { short.min(1.0 / short) } else { long.max(1.0 / long) };
            let length = seconds(median * factor.min(100.0));
            downtimes.push(Downtime { node, from, length });
            next = (rng.f64() < RELAPSE).then(|| from + length + seconds(rng.f64() * DAY));
        }
    }
    downtimes
}

pub fn trace_length() -> Duration {
    seconds(TRACE_DAYS * DAY) / SPEED_UP
}

pub fn node_faults(rng: &mut Rng, downtimes: &[Downtime], assumed: Assumptions) -> Vec<Fault> {
    let fault = |&Downtime { node, from, length }: &Downtime| {
        let (silence, words, which) = (rng.f64(), rng.f64(), rng.usize(..));
        let symptom = match () {
            () if silence < 0.15 => SILENCE,
            () if words < assumed.known_words => KNOWN_WORDS[which % KNOWN_WORDS.len()],
            () => UNKNOWN_WORDS[which % UNKNOWN_WORDS.len()],
        };
        let (from, length) = (from / SPEED_UP, length.min(seconds(TRACE_DAYS * DAY)));
        let cordoned = from + log_normal(rng, assumed.cordon_after.as_secs_f64(), 1.0);
        let fault = Fault::of_node(node, symptom, from, from + length);
        match fault.closed.unwrap_or(cordoned) {
            closed if closed >= fault.until => Fault { closed: None, ..fault },
            closed => Fault {
                until: closed + (fault.until - closed) / SPEED_UP,
                closed: Some(closed),
                ..fault
            },
        }
    };
    downtimes.iter().map(fault).collect()
}

/// Each day an outage of the registry or the storage, and every 20 minutes a node's fault that heals.
pub fn other_faults(rng: &mut Rng, nodes: usize, length: Duration) -> Vec<Fault> {
    let mut faults = Vec::new();
    for day in 0..(length.as_secs_f64() / DAY).ceil() as usize {
        let from = seconds((day as f64 + 0.1 + 0.7 * rng.f64()) * DAY);
        let symptom = [NO_REGISTRY, HUNG_MOUNT][day % 2];
        faults.push(Fault::outage(symptom, from, from + Duration::from_mins(rng.u64(5..=30))));
    }
    let mut from = Duration::ZERO;
    while from < length {
        from += exponential(rng, 1200.0);
        let (node, symptom) = (rng.usize(..nodes), PASSING[rng.usize(..PASSING.len())]);
        let until = from + Duration::from_secs(rng.u64(5..=60));
        faults.push(Fault { cause: Cause::Blip, ..Fault::of_node(node, symptom, from, until) });
    }
    faults
}
