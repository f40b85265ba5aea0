//! The jobs that a seed draws for a scene. Every executor gets the same.

use std::collections::HashMap;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};
use slipway::harness::Job;

use super::scene::{Batch, Place, Scene};
use crate::{Api, GPU};

const QUEUES: [&str; 4] = ["vision", "speech", "search", "physics"];
pub const POOL_LABEL: &str = "armadaproject.io/pool";
/// The annotation by which a node knows a pod's job: its index in the workload.
pub const NUMBER: &str = "example.com/number";

/// A lone job or a whole gang.
#[derive(Clone, Debug)]
pub struct Work {
    pub batch: Batch,
    pub arrives: u32,
    /// For each member.
    pub gpus: u32,
    pub seconds: u32,
    pub queue: String,
    job_set: String,
}

pub fn draw(scene: &Scene, random: &mut Rng) -> Vec<Work> {
    let batches = scene.jobs.iter().flat_map(|batch| std::iter::repeat_n(batch, batch.count));
    let one = |(number, batch): (usize, &Batch)| {
        let any_queue = QUEUES[random.usize(..QUEUES.len())];
        Work {
            arrives: random.u32(batch.arrive[0]..=batch.arrive[1]),
            gpus: batch.gpus[random.usize(..batch.gpus.len())],
            seconds: random.u32(batch.run[0]..=batch.run[1]),
            queue: batch.queue.as_deref().unwrap_or(any_queue).to_owned(),
            job_set: match batch.flaw {
                Some(_) => format!("draft-{number}"),
                None => format!("sweep-{}", random.u32(1..=2)),
            },
            batch: batch.clone(),
        }
    };
    batches.enumerate().map(one).collect()
}

/// One job for each work, which for a gang is each of its members.
pub async fn encode(api: &Api, namespace: &str, workload: &[Work]) -> Result<Vec<Job>> {
    let (mut jobs, mut known) = (Vec::new(), HashMap::<String, Job>::new());
    for (number, work) in workload.iter().enumerate() {
        let spec = work.pod_spec();
        let key = spec.to_string();
        if !known.contains_key(&key) {
            known.insert(key.clone(), Job::from_pod_spec(&api.client(), namespace, spec).await?);
        }
        let mut job =
            known[&key].clone().in_queue(&work.queue).annotated(NUMBER, &number.to_string());
        job.job_set.clone_from(&work.job_set);
        if let Some(size) = work.batch.gang {
            job = job.in_gang(&format!("gang-{number}"), size);
        }
        jobs.push(if work.batch.fail_fast { job.failing_fast() } else { job });
    }
    Ok(jobs)
}

impl Work {
    pub fn members(&self) -> usize {
        self.batch.gang.unwrap_or(1)
    }

    /// A queue's jobs share an image, a volume and a Secret. A flawed job differs from them where its flaw is.
    fn pod_spec(&self) -> Value {
        let Self { queue, job_set, batch, .. } = self;
        let flaw = batch.flaw.as_ref().map(|flaw| flaw.at);
        let or_own = |places: &[Place], usual| match flaw {
            Some(place) if places.contains(&place) => job_set.as_str(),
            _ => usual,
        };
        let share = or_own(&[Place::Mount], queue);
        let volume = if batch.host_path {
            json!({"name": "data", "hostPath": {"path": "/mnt/scratch", "type": "Directory"}})
        } else {
            json!({"name": "data", "csi": {"driver": "nfs.csi.k8s.io", "volumeAttributes": {"share": share}}})
        };
        let secret = json!({"name": or_own(&[Place::Config], queue), "key": "token"});
        let resources = json!({"cpu": "4", "memory": "16Gi", GPU: self.gpus.to_string()});
        json!({
            "nodeSelector": batch.pool.as_ref().map(|pool| json!({POOL_LABEL: pool})),
            "volumes": [volume],
            "containers": [{
                "name": "main",
                "image": format!("registry.example.com/{queue}/trainer:{}", or_own(&[Place::Pull], "1")),
                "imagePullPolicy": "Always",
                "command": [or_own(&[Place::Start, Place::App], "train")],
                "env": [{"name": "TOKEN", "valueFrom": {"secretKeyRef": secret}}],
                "resources": {"requests": resources, "limits": resources},
                "volumeMounts": [{"name": "data", "mountPath": "/data"}],
            }],
        })
    }
}
