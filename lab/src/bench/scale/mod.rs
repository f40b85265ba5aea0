//! A large cluster: the first list, idleness, changes, a relist and two failovers.

mod crowd;
mod failover;
mod listener;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::FutureExt;
use serde_json::json;

use self::crowd::Crowd;
use self::listener::Listener;
use super::Measure::{self, *};
use super::subject::Subject;
use super::{Results, Sizes, Who, floor};
use crate::GPU;
use crate::executor::Running;

/// How many pods change in the time for which idleness is measured too.
const CHANGES_A_SECOND: u32 = 100;

pub async fn measure(
    subjects: &[Subject],
    sizes: &Sizes,
    runs: usize,
    results: &mut Results,
) -> Result<()> {
    // Tuning only shortens timers, so the defaults are an executor's best case here.
    let subjects: Vec<_> = subjects.iter().filter(|subject| !subject.is_tuned()).collect();
    let tenth = [TenthStartSeconds, TenthIdleMillicores, TenthCpuUsPerChange, TenthPeakMib];
    let full = [StartSeconds, IdleMillicores, CpuUsPerChange, PeakMib];
    for (nodes, measures) in [(sizes.large_nodes / 10, tenth), (sizes.large_nodes, full)] {
        let mut crowd = Crowd::gather(nodes).await?;
        for _ in 0..runs {
            run(&mut crowd, &subjects, sizes.idle, measures, results).await?;
            let slipway = subjects.iter().find(|it| it.who == Who::Slipway);
            if let Some(slipway) = slipway.filter(|_| nodes == sizes.large_nodes) {
                let samples = failover::measure(&crowd, slipway, sizes.idle / 4).await?;
                results.record(Who::Slipway, &samples)?;
            }
        }
    }
    Ok(())
}

async fn run(
    crowd: &mut Crowd,
    subjects: &[&Subject],
    window: Duration,
    [start, idle, change, peak]: [Measure; 4],
    results: &mut Results,
) -> Result<()> {
    let started = Instant::now();
    floor::list_all(crowd.cluster.api()).await?;
    results.record(Who::Floor, &[(start, started.elapsed().as_secs_f64())])?;

    // They only watch, so they can share the cluster. Each has a scheduler of its own.
    let mut executors = Vec::new();
    for subject in subjects {
        let listener = Listener::start().await?;
        let settings = json!({"kubernetes": {"toleratedTaints": [GPU]}});
        let executor = subject.start(&crowd.cluster, listener.address, settings)?;
        let heard = async || Ok(listener.first_heard(crowd.nodes, crowd.runs));
        let first = executor.until("it reports the whole cluster", heard).await?;
        let (who, outcome) = (subject.who, if first.is_refused() { "REFUSED" } else { "accepted" });
        eprintln!("{}: {} nodes in {} bytes, {outcome}", who.title(), crowd.nodes, first.bytes);
        // Armada's executor is measured even so, since its memory is still worth comparing.
        ensure!(!first.is_refused() || who != Who::Slipway, "the lease request is too large");
        results.record(who, &[(start, (first.began - executor.started).as_secs_f64())])?;
        executors.push((subject.who, executor, listener));
    }
    let running: Vec<_> = executors.iter().map(|(_, executor, _)| executor).collect();
    // Whatever follows from the first list is no part of idleness.
    tokio::time::sleep(window / 4).await;
    let at_rest = cores_during(&running, tokio::time::sleep(window).map(Ok)).await?;
    let changes = crowd.change_pods(CHANGES_A_SECOND, window / 2);
    let busy = cores_during(&running, changes).await?;

    crowd.expire_watches().await?;
    for (_, executor, listener) in &executors {
        let heard = async || Ok(listener.first_heard(crowd.nodes, crowd.runs));
        executor.until("it has listed the cluster again", heard).await?;
    }
    // No request shows the end of the list of events.
    tokio::time::sleep(window / 4).await;
    for (index, (who, executor, _)) in executors.iter().enumerate() {
        let per_change = (busy[index] - at_rest[index]) * 1e6 / f64::from(CHANGES_A_SECOND);
        let samples =
            [(idle, at_rest[index] * 1e3), (change, per_change), (peak, executor.peak_mib()?)];
        results.record(*who, &samples)?;
    }
    Ok(())
}

/// The share of a core that each executor uses meanwhile.
async fn cores_during(
    executors: &[&Running],
    work: impl Future<Output = Result<()>>,
) -> Result<Vec<f64>> {
    let used = || executors.iter().map(|executor| executor.cpu()).collect::<Result<Vec<_>>>();
    let (before, started) = (used()?, Instant::now());
    work.await?;
    let spent = used()?.into_iter().zip(before).map(|(after, before)| after.saturating_sub(before));
    Ok(spent.map(|spent| spent.div_duration_f64(started.elapsed())).collect())
}
