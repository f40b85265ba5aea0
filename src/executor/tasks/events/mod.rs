//! Kubernetes Events about verdicts and nodes. They are best effort: each gets one try, and those
//! that find no room are dropped.

mod repeats;
#[cfg(test)]
mod tests;
mod wording;

use tokio::sync::mpsc;
use tracing::warn;

use crate::core::io::Note;
use crate::kubernetes::client::{Cluster, Throttle};
use crate::model::{Event, Time};
use crate::telemetry::metrics::KUBERNETES_EVENTS;
use repeats::Repeats;

/// For pods, and as many for nodes.
const MAX_QUEUED: usize = 1000;
const PER_SECOND: f64 = 5.0;
const BURST: usize = 100;

pub struct Recorder {
    for_nodes: mpsc::Sender<Event>,
    for_pods: mpsc::Sender<Event>,
    repeats: Repeats,
}

impl Recorder {
    /// Also returns the task that writes what it records.
    pub fn new(cluster: Cluster) -> (Self, impl Future<Output = ()> + Send + 'static) {
        let [(for_nodes, nodes), (for_pods, pods)] = [(); 2].map(|()| mpsc::channel(MAX_QUEUED));
        (Self { for_nodes, for_pods, repeats: Repeats::default() }, write(cluster, nodes, pods))
    }

    /// Never waits.
    pub fn note(&mut self, note: &Note, now: Time) {
        let Some(event) = wording::event(note, now) else { return };
        let queue = if event.subject.kind == "Node" { &self.for_nodes } else { &self.for_pods };
        match queue.try_reserve() {
            Ok(place) if self.repeats.admit(&event) => place.send(event),
            _ => count("dropped"),
        }
    }
}

async fn write(
    cluster: Cluster,
    mut nodes: mpsc::Receiver<Event>,
    mut pods: mpsc::Receiver<Event>,
) {
    let (throttle, mut logged) = (Throttle::new(PER_SECOND, BURST), Vec::new());
    ["written", "failed", "dropped"]
        .iter()
        .for_each(|it| drop(KUBERNETES_EVENTS.with_label_values(&[it])));
    loop {
        throttle.admit().await;
        // A flood of failing pods must not hide the quarantine that explains it.
        let event = tokio::select! {
            biased;
            Some(event) = nodes.recv() => event,
            Some(event) = pods.recv() => event,
            // The executor is stopping, and would take this task's end for a fault.
            else => std::future::pending().await,
        };
        let result = cluster.create_event(&event).await;
        count(if result.is_ok() { "written" } else { "failed" });
        if let Some(cause) = result.err().filter(|error| !logged.contains(&error.kind)) {
            warn!(%cause, "Cannot write a Kubernetes Event; further errors of this kind are only counted");
            logged.push(cause.kind);
        }
    }
}

fn count(result: &str) {
    KUBERNETES_EVENTS.with_label_values(&[result]).inc();
}
