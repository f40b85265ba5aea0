//! The large cluster. Each node has a taint, nine running jobs and a daemon's pod, with two events each.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use crate::bench::etcd::{Entry, Etcd};
use crate::bench::floor::{self, ids};
use crate::bench::objects::{self, IMAGE, PODS, node_name};
use crate::{Cluster, GPU};

const JOBS_A_NODE: usize = 9;

pub struct Crowd {
    pub cluster: Cluster,
    pub nodes: usize,
    pub runs: usize,
    etcd: Etcd,
    node: Model,
    job: Model,
    daemon: Model,
    changes: usize,
}

/// Objects as the API server stored them, `managedFields` included, and the UID of each.
struct Model(Vec<(Entry, String)>);

impl Crowd {
    pub async fn gather(nodes: usize) -> Result<Self> {
        let cluster = objects::cluster(1).await?;
        let (api, mut etcd) = (cluster.api(), Etcd::connect(cluster.etcd_url()).await?);
        let taint =
            json!({"spec": {"taints": [{"key": GPU, "value": "true", "effect": "NoSchedule"}]}});
        let node = api.patch(&format!("/api/v1/nodes/{}", node_name(0)), &taint).await?;
        let uid = node["metadata"]["uid"].as_str().context("no UID")?.to_owned();
        let node = Model(vec![(etcd.get(&format!("minions/{}", node_name(0))).await?, uid)]);

        let mut spec = floor::as_launched(objects::pod_spec("sleep 86400"));
        spec["nodeName"] = json!(node_name(0));
        let (job, daemon) = (format!("armada-{}-0", ids(0).0), format!("agent-{}", node_name(0)));
        api.create_pod(&daemon, spec.clone()).await?;
        floor::create(api, floor::pod_body(&objects::job(api, spec).await?, 0)).await?;
        let marks = json!({"metadata": {"annotations": {"Pending": "true", "Running": "true"}}});
        api.patch_pod(&job, &marks).await?;
        let job = Model::of_pod(&cluster, &mut etcd, &job).await?;
        let daemon = Model::of_pod(&cluster, &mut etcd, &daemon).await?;

        let mut crowd = Self { cluster, nodes: 1, runs: 1, etcd, node, job, daemon, changes: 0 };
        crowd.cluster.stop_api_server();
        crowd.grow(nodes).await?;
        crowd.cluster.restart_api_server().await?;
        // Once unmeasured, so that whoever comes first does not pay for cold caches.
        floor::list_all(crowd.cluster.api()).await?;
        Ok(crowd)
    }

    /// While the API server is down, adds a node with its pods, which only a relist can show.
    pub async fn expire_watches(&mut self) -> Result<()> {
        self.cluster.stop_api_server();
        self.grow(self.nodes + 1).await?;
        self.etcd.compact().await?;
        self.cluster.restart_api_server().await
    }

    /// Changes the status of one job's pod after another, in a way that calls for no report.
    pub async fn change_pods(&mut self, a_second: u32, duration: Duration) -> Result<()> {
        let mut ticks = tokio::time::interval(Duration::from_secs(1) / a_second);
        for _ in 0..duration.mul_f64(a_second.into()).as_secs() {
            ticks.tick().await;
            self.changes += 1;
            let pod = format!("armada-{}-0", ids(self.changes * (JOBS_A_NODE + 1) % self.runs).0);
            let status = json!({"message": format!("change {}", self.changes)});
            floor::write_status(self.cluster.api(), &pod, &status).await?;
        }
        Ok(())
    }

    async fn grow(&mut self, nodes: usize) -> Result<()> {
        let (first_node, (first_job, first_run)) = (node_name(0), ids(0));
        let machines = (self.nodes..nodes).flat_map(|index| {
            let words = [(&*first_node, &*node_name(index))];
            [self.node.copy(index, &words), self.daemon.copy(index, &words)].concat()
        });
        self.etcd.put(machines).await?;
        let jobs = (self.runs..nodes * JOBS_A_NODE).flat_map(|index| {
            let (node, (job, run)) = (node_name(index / JOBS_A_NODE), ids(index));
            self.job.copy(index, &[(&first_node, &node), (&first_job, &job), (&first_run, &run)])
        });
        self.etcd.put(jobs).await?;
        (self.nodes, self.runs) = (nodes, nodes * JOBS_A_NODE);
        Ok(())
    }
}

impl Model {
    async fn of_pod(cluster: &Cluster, etcd: &mut Etcd, name: &str) -> Result<Self> {
        let api = cluster.api();
        let status = json!({"status": objects::running_status()});
        let pod = api.patch(&format!("{PODS}/{name}/status"), &status).await?;
        let mut created = vec![("pods", pod.clone())];
        for (reason, message) in [
            ("Pulled", format!("Container image \"{IMAGE}\" already present on machine")),
            ("Started", "Started container trainer".to_owned()),
        ] {
            let event = objects::event(&pod, reason, &message);
            created
                .push(("events", api.create("/api/v1/namespaces/default/events", &event).await?));
        }
        let mut stored = Vec::new();
        for (resource, object) in created {
            let field = |name: &str| object["metadata"][name].as_str().context("no metadata");
            let entry = etcd.get(&format!("{resource}/default/{}", field("name")?)).await?;
            stored.push((entry, field("uid")?.to_owned()));
        }
        Ok(Self(stored))
    }

    fn copy(&self, index: usize, words: &[(&str, &str)]) -> Vec<Entry> {
        let uids: Vec<_> =
            self.0.iter().map(|(_, uid)| format!("{}{index:012}", &uid[..24])).collect();
        let exchanged = self.0.iter().zip(&uids).map(|((_, old), new)| (&**old, &**new));
        let words: Vec<_> = exchanged.chain(words.iter().copied()).collect();
        self.0.iter().map(|(entry, _)| entry.with(&words)).collect()
    }
}
