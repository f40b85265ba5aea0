//! Turns the cluster's watches into the core's inputs.

use super::Handle;
use crate::core::io::Input;
use crate::kubernetes::client::{Change, Cluster, Query};
use crate::model::{Event, Node, Pod, job_of};
use crate::telemetry::{Watch, watch_heard};

/// All pods, since those of others take up room too.
pub async fn pods(cluster: Cluster, core: Handle) {
    let mut watcher = cluster.watch::<Pod>(Query::pods());
    loop {
        let change = watcher.next().await;
        watch_heard(Watch::Pods);
        let input = match change {
            Change::Listing => {
                // The list must not begin before the core knows, or it could miss a pod that the
                // core then takes to be older than it.
                core.send(Input::PodsListing).await;
                core.read(|_| ()).await;
                continue;
            }
            Change::Applied(pod) => Input::Pod(Box::new(pod)),
            Change::Deleted(pod) => Input::PodDeleted(Box::new(pod)),
            Change::Listed { version, keys } => {
                Input::PodsListed { version, uids: keys.into_iter().map(Into::into).collect() }
            }
            Change::Alive => continue,
        };
        core.send(input).await;
    }
}

pub async fn nodes(cluster: Cluster, core: Handle) {
    let mut watcher = cluster.watch::<Node>(Query::nodes());
    loop {
        let change = watcher.next().await;
        watch_heard(Watch::Nodes);
        let input = match change {
            Change::Applied(node) => Input::Node(Box::new(node)),
            Change::Deleted(node) => Input::NodeDeleted(node.name),
            Change::Listed { keys, .. } => {
                Input::NodesListed { names: keys.into_iter().map(Into::into).collect() }
            }
            Change::Listing | Change::Alive => continue,
        };
        core.send(input).await;
    }
}

pub async fn pod_events(cluster: Cluster, core: Handle) {
    let mut watcher = cluster.watch::<Event>(Query::events().fields("involvedObject.kind=Pod"));
    loop {
        let change = watcher.next().await;
        watch_heard(Watch::Events);
        let input = match change {
            Change::Applied(event) if job_of(&event.subject.name).is_some() => {
                Input::Event(Box::new(event))
            }
            Change::Listed { .. } => Input::EventsListed,
            _ => continue,
        };
        core.send(input).await;
    }
}

/// They only serve diagnostics, so neither readiness nor health waits for them.
pub async fn node_events(cluster: Cluster, core: Handle) {
    let mut watcher = cluster.watch::<Event>(Query::events().fields("involvedObject.kind=Node"));
    loop {
        if let Change::Applied(event) = watcher.next().await {
            core.send(Input::Event(Box::new(event))).await;
        }
    }
}
