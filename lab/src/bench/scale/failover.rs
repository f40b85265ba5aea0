//! The gap in work when the leader of the large cluster stops, and its standby takes over.

use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::Signal;
use serde_json::json;
use slipway::harness::proto::kubernetes_main_object::Object;
use slipway::harness::proto::{
    JobRunLease, KubernetesMainObject, ObjectMeta, PodSpecWithAvoidList, SubmitJob,
};

use super::crowd::Crowd;
use super::listener::Listener;
use crate::GPU;
use crate::bench::Measure::*;
use crate::bench::objects;
use crate::bench::results::Samples;
use crate::bench::subject::Subject;
use crate::executor::Running;

struct Replica {
    process: Running,
    scheduler: Listener,
}

pub async fn measure(crowd: &Crowd, subject: &Subject, pause: Duration) -> Result<Samples> {
    let (api, mut samples) = (crowd.cluster.api(), Samples::new());
    let group = format!("replicas-{}", fastrand::u32(..));
    let mut leader = start(crowd, subject, &group).await?;
    let heard = async || Ok(leader.scheduler.first_heard(crowd.nodes, crowd.runs));
    leader.process.until("it leads", heard).await?;
    for (signal, measure) in [(Signal::TERM, RolloutGapSeconds), (Signal::KILL, KillGapSeconds)] {
        let standby = start(crowd, subject, &group).await?;
        let is_ready = async || Ok(standby.process.has_logged("standing by").then_some(()));
        standby.process.until("it stands by", is_ready).await?;
        tokio::time::sleep(pause).await;
        let job = format!("job-{}", fastrand::u32(..));
        standby.scheduler.offer(lease(crowd, &job).await?);

        let stopped = Instant::now();
        leader.process.signal(signal)?;
        let launched = async || Ok(standby.scheduler.first_report());
        let launched = standby.process.until("it launches a job", launched).await?;
        samples.push((measure, (launched - stopped).as_secs_f64()));
        if signal == Signal::KILL {
            samples.push((ReplicaPeakMib, standby.process.peak_mib()?));
        }
        api.delete_pod(&format!("armada-{job}-0")).await?;
        leader = standby;
    }
    Ok(samples)
}

/// The process runs outside the pod that stands for it.
async fn start(crowd: &Crowd, subject: &Subject, group: &str) -> Result<Replica> {
    let pod = format!("slipway-{}", fastrand::u32(..));
    crowd.cluster.api().create_pod(&pod, objects::pod_spec("slipway")).await?;
    let settings = json!({
        "kubernetes": {"toleratedTaints": [GPU]},
        "slipway": {"leaderElection": {"enabled": true, "name": group}, "state": {"configMap": group}},
    });
    let scheduler = Listener::start().await?;
    let process = subject.start_in(Some(&pod), &crowd.cluster, scheduler.address, settings)?;
    Ok(Replica { process, scheduler })
}

async fn lease(crowd: &Crowd, job_id: &str) -> Result<JobRunLease> {
    let pod_spec = objects::job(crowd.cluster.api(), objects::pod_spec("true")).await?.pod_spec;
    let object = Object::PodSpec(PodSpecWithAvoidList { pod_spec, ..Default::default() });
    let job = SubmitJob {
        job_id: job_id.into(),
        object_meta: Some(ObjectMeta { namespace: "default".into(), ..Default::default() }),
        main_object: Some(KubernetesMainObject { object: Some(object), object_meta: None }),
        ..Default::default()
    };
    let (queue, jobset) = ("default".into(), "default".into());
    Ok(JobRunLease {
        job_run_id: job_id.into(),
        queue,
        jobset,
        job: Some(job),
        ..Default::default()
    })
}
