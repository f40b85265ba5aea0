//! The promises, while the executor is killed again and again and all around it fails.
//!
//! `SLIPWAY_CHAOS_JOBS` and `SLIPWAY_CHAOS_KILLS` set the size, and `SLIPWAY_CHAOS_SEED` the
//! random choices. See docs/testing.md.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use lab::{Behaviour, Cluster, GpuFault};
use serde_json::json;
use slipway::harness::{EventKind, Faults, Job, JobStatus, SchedulerSettings};

use crate::harness::{self, ApiFaults, Lab, Proxy, Stack, eventually};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Throttling,
    UnansweredWrites,
    ExpiredWatches,
    SchedulerAway,
    SchedulerSlow,
    StreamsCut,
    AcknowledgementsLost,
    ApiServerRestart,
    KubeletRestart,
}

/// How a job must end.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Due {
    Success,
    /// With its own exit code.
    Failure,
    /// It races with its cancellation, or with a fault that may fail it for good.
    Anything,
}

struct Storm {
    proxy: Proxy,
    stack: Stack,
    jobs: BTreeMap<String, Due>,
    kubelet_restarts: usize,
    random: Rng,
}

fn size(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |value| value.parse().expect(variable))
}

/// A seed repeats the pauses, the kills and the proxy's draws. How the processes race still varies.
fn seeded() -> Rng {
    let given = std::env::var("SLIPWAY_CHAOS_SEED");
    let seed =
        given.map_or(fastrand::u64(..), |it| it.parse().expect("SLIPWAY_CHAOS_SEED is a number"));
    lab::announce("SEED", format_args!("SLIPWAY_CHAOS_SEED={seed}"));
    Rng::with_seed(seed)
}

/// Where a kill falls is left to chance, so these waits are no conditions.
async fn pause_at_random(random: &mut Rng) {
    tokio::time::sleep(Duration::from_millis(random.u64(0..900))).await;
}

impl Storm {
    async fn gather(lab: Lab) -> Self {
        let stuck = json!({
            "name": "stuck", "phase": "Pending", "container": {"reason": "^Stuck$"}, "action": "Retry",
        });
        let settings = json!({
            "kubernetes": {"minimumPodAge": "1s", "failedPodExpiry": "1s", "podKillTimeout": "10m"},
            "slipway": {
                "rules": [stuck],
                "retry": {"inPlace": {"initialInterval": "200ms"}},
            },
        });
        let lag =
            SchedulerSettings { ingestion_delay: Duration::from_millis(300), ..Default::default() };
        let (proxy, mut random) = (Proxy::start(&lab).await, seeded());
        proxy.draw_from(random.fork());
        let stack = Stack::through(lab, &proxy.kubeconfig, lag, settings).await;
        Self { proxy, stack, jobs: BTreeMap::new(), kubelet_restarts: 0, random }
    }

    fn submit(&mut self, jobs: &[Job], due: Due) -> Vec<String> {
        let ids = self.stack.scheduler.submit_all(jobs);
        self.jobs.extend(ids.iter().map(|id| (id.clone(), due)));
        ids
    }

    /// One fault and one SIGKILL, which falls during the fault or soon after it.
    async fn strike(&mut self, fault: Fault, backlog: usize) {
        self.kubelet_restarts += usize::from(fault == Fault::KubeletRestart);
        let Self { proxy, stack: Stack { scheduler, executor, lab, .. }, random, .. } = self;
        let node = format!("node-{}", random.u8(1..=2));
        let second = Duration::from_secs(1);
        match fault {
            Fault::Throttling => proxy.set(ApiFaults { throttled: 0.5, ..Default::default() }),
            Fault::UnansweredWrites => {
                proxy.set(ApiFaults { unanswered: 0.5, ..Default::default() })
            }
            Fault::ExpiredWatches => proxy.expire_watches(),
            Fault::SchedulerAway => scheduler.stop(),
            Fault::SchedulerSlow => {
                scheduler.set_faults(|it| (it.lease_delay, it.report_delay) = (second, second));
            }
            Fault::StreamsCut => scheduler.set_faults(|it| it.cut_stream_after = Some(3)),
            Fault::AcknowledgementsLost => {
                scheduler.set_faults(|it| it.lose_acknowledgements = true)
            }
            Fault::ApiServerRestart => lab.stop_api_server(),
            Fault::KubeletRestart => lab.kubelets().stop(&node).unwrap(),
        }
        pause_at_random(random).await;
        let kill_early = random.bool();
        if kill_early {
            executor.restart();
        }
        pause_at_random(random).await;

        proxy.set(ApiFaults::default());
        scheduler.set_faults(|it| *it = Faults::default());
        scheduler.resume().unwrap();
        match fault {
            Fault::ApiServerRestart => lab.restart_api_server().await.unwrap(),
            Fault::KubeletRestart => lab.kubelets().restart(&node).await.unwrap(),
            _ => {}
        }
        if !kill_early {
            pause_at_random(random).await;
            assert!(executor.is_running(), "{fault:?} ended the executor");
            executor.restart();
        }
        // This spreads the kills over the work.
        let unfinished = || scheduler.with(|model| model.counts().unfinished());
        eventually("the backlog shrinks", async || unfinished() <= backlog).await;
    }

    fn handed_back(&self) -> usize {
        let runs = self.jobs.keys().flat_map(|id| self.stack.record(id).runs);
        runs.filter(|run| {
            run.verdict().is_some_and(|it| matches!(it.kind, EventKind::Returned { .. }))
        })
        .count()
    }

    async fn check(self, kills: usize) {
        let Self { proxy, stack, jobs, kubelet_restarts, .. } = &self;
        let unfinished = || stack.scheduler.with(|model| model.counts().unfinished());
        eventually("no job is left unfinished", async || unfinished() == 0).await;
        eventually("no pod is left", async || stack.lab.api().pods().await.unwrap().is_empty())
            .await;
        stack.status_when("no run is left in memory", |it| it["runs"] == json!({})).await;

        let (mut runs, mut repeats) = (0, 0);
        for (id, due) in jobs {
            let (job, executions) = (stack.record(id), stack.executions(id));
            let last_word =
                job.runs.last().and_then(|run| run.verdict()).map_or("", |it| it.message());
            // A kubelet that is killed as it starts a container leaves it unknown whether the
            // command ran. Then the job has to fail, rather than run again.
            let was_cut_off = *kubelet_restarts > 0
                && ["StartError", "ContainerStatusUnknown", "Pod was rejected"]
                    .iter()
                    .any(|sign| last_word.contains(sign));
            let is_due = match (due, &job.status) {
                (_, JobStatus::Failed(_)) if was_cut_off => executions <= 1,
                (Due::Success | Due::Anything, JobStatus::Succeeded) => executions == 1,
                (Due::Failure, JobStatus::Failed(_)) => {
                    executions == 1 && last_word.contains("code 3")
                }
                (Due::Anything, _) => executions <= 1,
                _ => false,
            };
            assert!(is_due, "{due:?} was due, and it ran {executions} times: {:#?}", job.runs);
            for run in &job.runs {
                let verdicts: Vec<_> = run.verdicts().map(|received| &received.event).collect();
                assert!(verdicts.iter().all(|it| *it == verdicts[0]), "job {id}: {verdicts:#?}");
                runs += 1;
                repeats += verdicts.len().saturating_sub(1);
            }
        }
        let (strikes, handed_back) = (proxy.strikes(), self.handed_back());
        eprintln!(
            "{} jobs, {kills} kills, {runs} runs, {handed_back} handed back, {repeats} verdicts repeated, {strikes:?}",
            jobs.len()
        );
        assert!(handed_back > 0, "the storm missed the hand-backs");
    }
}

const FAULTS: [Fault; 9] = [
    Fault::Throttling,
    Fault::UnansweredWrites,
    Fault::ExpiredWatches,
    Fault::SchedulerAway,
    Fault::SchedulerSlow,
    Fault::StreamsCut,
    Fault::AcknowledgementsLost,
    Fault::ApiServerRestart,
    Fault::KubeletRestart,
];

#[tokio::test(flavor = "multi_thread")]
async fn no_job_is_lost_or_run_twice_and_no_verdict_changes() {
    let (jobs, kills) = (size("SLIPWAY_CHAOS_JOBS", 300), size("SLIPWAY_CHAOS_KILLS", 15));
    // Every start of the executor lists all events, so they must not pile up.
    let lab = harness::start(Cluster::simulated(40).api_server_arg("--event-ttl=20s")).await;
    lab.simulation().behave(|arrival| match arrival.annotations.get("first").map(String::as_str) {
        Some("refused") if arrival.attempt == 1 => Behaviour::allocation_failure("GPU is lost"),
        Some("stuck") if arrival.attempt == 1 => Behaviour::wait("Stuck", ""),
        _ => Behaviour::Command,
    });
    let mut storm = Storm::gather(lab).await;
    let mut plain = Vec::new();
    for script in ["exit 0", "sleep 0.3", "sleep 2"] {
        plain.push(storm.stack.job(script).await);
    }
    let failing = storm.stack.job("sleep 0.3; exit 3").await;
    let faults = FAULTS.into_iter().filter(|fault| *fault != Fault::KubeletRestart).cycle();
    let mut doomed = Vec::new();
    for (round, fault) in (1..=kills).zip(faults) {
        doomed
            .drain(..)
            .for_each(|id: String| storm.stack.scheduler.with(|model| model.cancel(&id)));
        while storm.jobs.len() < jobs * round / kills {
            let number = storm.jobs.len();
            let job = plain[number % plain.len()].clone();
            let at_first = |mishap| job.clone().annotated("first", mishap);
            let gang = |job: Job| job.in_gang(&format!("gang-{number}"), 2);
            match number % 20 {
                0 | 10 => drop(storm.submit(&[at_first("refused")], Due::Success)),
                2 => drop(storm.submit(&[at_first("stuck")], Due::Success)),
                4 => {
                    drop(storm.submit(&[at_first("refused"), job.clone()].map(gang), Due::Success))
                }
                7 => drop(storm.submit(std::slice::from_ref(&failing), Due::Failure)),
                8 => doomed.extend(storm.submit(&[job], Due::Anything)),
                _ => drop(storm.submit(&[job], Due::Success)),
            }
        }
        storm.strike(fault, 2 * jobs / kills).await;
    }
    storm.check(kills).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn on_real_kubelets_that_restart_no_command_runs_twice() {
    let (jobs, kills) = (size("SLIPWAY_CHAOS_JOBS", 24), size("SLIPWAY_CHAOS_KILLS", 6));
    let Some(lab) = harness::real(2).await else { return };
    lab.break_gpus("node-1", GpuFault::Next(2));
    let mut storm = Storm::gather(lab).await;
    let stack = &storm.stack;
    let kinds = [
        // A kubelet that restarts may refuse a running pod before it knows of its GPUs again.
        (stack.gpu_job(1, "sleep 2").await, Due::Anything),
        (stack.job("sleep 3").await, Due::Success),
        (stack.job("sleep 1; exit 3").await, Due::Failure),
        (stack.gpu_job(1, "exit 0").await, Due::Anything),
        (stack.job("exit 0").await, Due::Success),
    ];
    for (round, fault) in
        (1..=kills).zip(FAULTS.into_iter().flat_map(|it| [it, Fault::KubeletRestart]).cycle())
    {
        if round % 10 == 0 {
            storm.stack.lab.break_gpus("node-1", GpuFault::Next(2));
        }
        while storm.jobs.len() < jobs * round / kills {
            let (job, due) = &kinds[storm.jobs.len() % kinds.len()];
            storm.submit(std::slice::from_ref(job), *due);
        }
        storm.strike(fault, 2 * jobs / kills).await;
        // A kubelet that is killed forgets the refusals that it has not yet written, maybe all.
        eventually("a run has been handed back", async || storm.handed_back() > 0).await;
    }
    storm.check(kills).await;
}
