//! How fast a long queue becomes pods. No node takes them, so nothing else loads the API server.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use slipway::harness::SchedulerServer;

use super::objects::{self, for_all};
use super::results::Samples;
use super::subject::Subject;
use super::{Measure, Sizes, floor};
use crate::Api;

/// Armada's defaults would need over eight minutes, so a rate is taken over this long at most.
const LONGEST: Duration = Duration::from_secs(30);

pub async fn measure(subject: Option<&Subject>, sizes: &Sizes) -> Result<Samples> {
    let cluster = objects::cluster(sizes.nodes).await?;
    let (api, spec) = (cluster.api(), objects::pod_spec("sleep 3600"));
    let rate = if let Some(subject) = subject {
        let scheduler = SchedulerServer::start()?;
        scheduler.submit_copies(&objects::job(api, spec).await?, sizes.launches);
        let executor = subject.start(&cluster, scheduler.address(), json!({}))?;
        let first = || scheduler.lease_calls().into_iter().find(|call| call.leased > 0);
        let first = executor.until("it has leases", async || Ok(first())).await?;
        rate(api, scheduler.started() + first.at, sizes.launches).await?
    } else {
        let job = objects::job(api, floor::as_launched(spec)).await?;
        let bodies: Vec<_> =
            (0..sizes.launches).map(|index| floor::pod_body(&job, index)).collect();
        let creates = for_all(bodies, |body| floor::create(api, body));
        tokio::try_join!(rate(api, Instant::now(), sizes.launches), creates)?.0
    };
    Ok(vec![(Measure::LaunchesPerSecond, rate)])
}

/// Counting costs the API server too, so it is done often only near the end.
async fn rate(api: &Api, started: Instant, wanted: usize) -> Result<f64> {
    loop {
        let count = floor::count_pods(api).await?;
        let elapsed = started.elapsed();
        if count >= wanted || elapsed >= LONGEST {
            return Ok(count as f64 / elapsed.as_secs_f64());
        }
        let left = elapsed.mul_f64((wanted - count) as f64 / count.max(1) as f64);
        let pause = (left / 2).min(LONGEST - elapsed);
        tokio::time::sleep(pause.clamp(Duration::from_millis(25), Duration::from_secs(2))).await;
    }
}
