//! A cluster for each test, a few at a time.

use std::ops::Deref;
use std::process::Command;

use lab::{Builder, Cluster};
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::eventually_some;

/// Each cluster takes some hundred megabytes and, as it starts, a core.
static SLOTS: Semaphore = Semaphore::const_new(3);

/// A [`Cluster`] that holds one of the slots.
pub struct Lab {
    cluster: Cluster,
    _slot: SemaphorePermit<'static>,
}

impl Deref for Lab {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

pub async fn start(builder: Builder) -> Lab {
    let slot = SLOTS.acquire().await.unwrap();
    Lab { cluster: builder.start().await.expect("the cluster starts"), _slot: slot }
}

pub async fn simulated(nodes: usize) -> Lab {
    start(Cluster::simulated(nodes)).await
}

/// A cluster with real kubelets, or `None` after saying why the test is skipped.
pub async fn real(nodes: usize) -> Option<Lab> {
    if lab::real_nodes_or_skip("the whole test") {
        Some(start(Cluster::real(nodes)).await)
    } else {
        None
    }
}

impl Lab {
    /// The program under test, pointed at this cluster.
    pub fn slipway(&self) -> Command {
        self.command(super::binary())
    }

    /// Waits until the pod exists and passes the check.
    pub async fn pod_when(&self, name: &str, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        let found = async || self.api().pod(name).await.ok().flatten().filter(&check);
        eventually_some(&format!("pod {name} {what}"), found).await
    }

    pub async fn pod_in_phase(&self, name: &str, phase: &str) -> Value {
        self.pod_when(name, &format!("is {phase}"), |pod| pod["status"]["phase"] == phase).await
    }

    pub async fn pod_gone(&self, name: &str) {
        super::eventually(&format!("pod {name} is gone"), async || {
            matches!(self.api().pod(name).await, Ok(None))
        })
        .await;
    }
}
