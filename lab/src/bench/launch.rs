//! How fast a long queue becomes pods. No node takes them, so nothing else loads the API server.

use std::net::{SocketAddr, TcpListener};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use slipway::harness::SchedulerServer;

use super::objects::{self, for_all};
use super::results::Samples;
use super::subject::Subject;
use super::{Measure, Sizes, Who, floor};
use crate::Api;

/// Armada's defaults would need over eight minutes, so a rate is taken over this long at most.
const LONGEST: Duration = Duration::from_secs(30);
const SCRIPT: &str = "sleep 3600";
const HUNG: &str = "hung";

pub async fn measure(subject: Option<&Subject>, sizes: &Sizes) -> Result<Samples> {
    let Some(subject) = subject else {
        let cluster = objects::cluster(sizes.nodes).await?;
        let api = cluster.api();
        let job = objects::job(api, floor::as_launched(objects::pod_spec(SCRIPT))).await?;
        let bodies: Vec<_> =
            (0..sizes.launches).map(|index| floor::pod_body(&job, index)).collect();
        let creates = for_all(bodies, |body| floor::create(api, body));
        let rate = tokio::try_join!(rate(api, Instant::now(), sizes.launches), creates)?.0;
        return Ok(vec![(Measure::LaunchesPerSecond, rate)]);
    };
    let mut samples = vec![(Measure::LaunchesPerSecond, launch(subject, sizes, 0).await?)];
    if subject.who == Who::Slipway {
        let rate = launch(subject, sizes, sizes.launches / 10).await?;
        samples.push((Measure::LaunchesBesideHungWebhook, rate));
    }
    Ok(samples)
}

/// `hung` more jobs are at the head of the queue, in a namespace whose webhook never answers.
async fn launch(subject: &Subject, sizes: &Sizes, hung: usize) -> Result<f64> {
    let cluster = objects::cluster(sizes.nodes).await?;
    let (api, scheduler) = (cluster.api(), SchedulerServer::start()?);
    let job = objects::job(api, objects::pod_spec(SCRIPT)).await?;
    let silent = TcpListener::bind("127.0.0.1:0")?;
    if hung > 0 {
        hang_creates(api, silent.local_addr()?).await?;
        let mut job = job.clone();
        job.namespace = HUNG.into();
        scheduler.submit_copies(&job, hung);
    }
    scheduler.submit_copies(&job, sizes.launches);
    let executor = subject.start(&cluster, scheduler.address(), json!({}))?;
    let first = || scheduler.lease_calls().into_iter().find(|call| call.leased > 0);
    let first = executor.until("it has leases", async || Ok(first())).await?;
    rate(api, scheduler.started() + first.at, sizes.launches).await
}

async fn hang_creates(api: &Api, address: SocketAddr) -> Result<()> {
    api.create("/api/v1/namespaces", &json!({"metadata": {"name": HUNG}})).await?;
    let webhook = json!({
        "name": "hung.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
        "timeoutSeconds": 10, "clientConfig": {"url": format!("https://{address}")},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": HUNG}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
    });
    let path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
    api.create(path, &json!({"metadata": {"name": HUNG}, "webhooks": [webhook]})).await.map(drop)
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
