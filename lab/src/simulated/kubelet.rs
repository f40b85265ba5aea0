//! The task that takes one pod from its binding to its removal.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use tokio::sync::watch::Receiver;

use super::World;
use super::behaviour::{Arrival, Behaviour};
use super::life::{Container, Life};
use super::nodes::Seat;
use super::status::{Event, Scribe, now};
use super::steps::Steps;
use super::views::PodView;
use crate::api::refusal;
use crate::background::lock;

#[derive(Clone)]
pub struct Orders {
    pub pod: Arc<PodView>,
    /// A test's order to exit.
    pub exit_code: Option<i32>,
}

pub async fn tend(world: Arc<World>, orders: Receiver<Orders>) {
    let pod = orders.borrow().pod.clone();
    let path = format!("/api/v1/namespaces/{}/pods/{}", pod.metadata.namespace, pod.metadata.name);
    // An error means that the pod is gone.
    let _ = Kubelet { world, orders, path, node: String::new() }.tend().await;
}

pub struct Kubelet {
    pub world: Arc<World>,
    pub orders: Receiver<Orders>,
    path: String,
    pub node: String,
}

impl Kubelet {
    pub fn pod(&self) -> Arc<PodView> {
        self.orders.borrow().pod.clone()
    }

    async fn tend(mut self) -> Result<()> {
        let seat = self.schedule().await?;
        self.node.clone_from(&seat.node);
        let pod = self.pod();
        let behaviour = self.admit(&pod, &seat);
        let (life, scribe) = (Life::new(&pod.spec, &behaviour), Scribe::new(&pod.metadata.uid));
        drop(pod);
        match &behaviour {
            Behaviour::Silent => return std::future::pending().await,
            Behaviour::Refuse { reason, message } => {
                drop(seat);
                self.refuse(life, scribe, reason, message).await?;
            }
            _ => self.run(life, scribe, &behaviour, seat).await?,
        }
        self.orders.wait_for(|orders| orders.pod.metadata.deletion_timestamp.is_some()).await?;
        let options =
            json!({"gracePeriodSeconds": 0, "preconditions": {"uid": self.pod().metadata.uid}});
        self.call("DELETE", &self.path, &options).await
    }

    async fn schedule(&mut self) -> Result<Seat> {
        // Pods that are gated, name another scheduler or already have a phase are left alone.
        let ours = |Orders { pod, .. }: &Orders| {
            pod.status.phase == "Pending"
                && pod.spec.scheduling_gates.is_empty()
                && (pod.spec.node_name.is_some() || pod.spec.scheduler_name == "default-scheduler")
        };
        let (mut changes, mut complained) = (self.world.nodes.changes(), false);
        loop {
            let pod = self.orders.wait_for(ours).await?.pod.clone();
            let missing = self.missing_claim(&pod).await;
            let seat = if missing.is_none() { self.world.nodes.seat(&pod.spec) } else { None };
            match (seat, &pod.spec.node_name) {
                (Some(seat), Some(_)) => return Ok(seat),
                (Some(seat), None) => return self.bind(&pod, &seat.node).await.map(|()| seat),
                (None, None) if !complained => self.complain(missing).await?,
                (None, _) => {}
            }
            complained = true;
            changes.changed().await?;
        }
    }

    async fn bind(&self, pod: &PodView, node: &str) -> Result<()> {
        let (namespace, name) = (&pod.metadata.namespace, &pod.metadata.name);
        let binding =
            json!({"metadata": {"name": name, "uid": pod.metadata.uid}, "target": {"name": node}});
        if self.call("POST", &format!("{}/binding", self.path), &binding).await.is_err() {
            // A call whose answer was lost may have bound it.
            self.orders
                .clone()
                .wait_for(|orders| orders.pod.spec.node_name.as_deref() == Some(node))
                .await?;
        }
        let message = format!("Successfully assigned {namespace}/{name} to {node}");
        self.record(Event::of_pod(false, "Scheduled", &message)).await;
        Ok(())
    }

    async fn missing_claim<'a>(&self, pod: &'a PodView) -> Option<&'a str> {
        for claim in pod.spec.volumes.iter().filter_map(|it| it.persistent_volume_claim.as_ref()) {
            let (namespace, name) = (&pod.metadata.namespace, &claim.claim_name);
            let path = format!("/api/v1/namespaces/{namespace}/persistentvolumeclaims/{name}");
            if self.world.api.get(&path).await.is_err() {
                return Some(name);
            }
        }
        None
    }

    async fn complain(&self, missing_claim: Option<&str>) -> Result<()> {
        let count = self.world.nodes.count();
        let cause = match missing_claim {
            Some(name) => format!("persistentvolumeclaim \"{name}\" not found"),
            None => format!("{count} node(s) didn't match Pod's node affinity/selector"),
        };
        let message = format!("0/{count} nodes are available: {cause}.");
        self.record(Event::of_pod(true, "FailedScheduling", &message)).await;
        let condition = json!({
            "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
            "message": message, "lastTransitionTime": now(),
        });
        self.write(json!({"conditions": [condition]})).await
    }

    fn admit(&self, pod: &PodView, seat: &Seat) -> Behaviour {
        let metadata = &pod.metadata;
        let attempt = {
            let mut tallies = lock(&self.world.tallies);
            let tally = tallies.entry(metadata.name.clone()).or_default();
            tally.arrivals += 1;
            tally.arrivals
        };
        let (wanted, free) = (pod.spec.gpus(), seat.devices.len());
        if free < wanted {
            let message = format!(
                "Allocate failed due to requested number of devices unavailable for {}. \
                 Requested: {wanted}, Available: {free}, which is unexpected",
                crate::GPU
            );
            return Behaviour::refuse("UnexpectedAdmissionError", &message);
        }
        if let Err(error) = self.world.faults.allocate(&seat.node, &seat.devices) {
            return Behaviour::allocation_failure(&error);
        }
        let (labels, annotations) = (&metadata.labels, &metadata.annotations);
        lock(&self.world.script)(&Arrival {
            node: &seat.node,
            pod: &metadata.name,
            attempt,
            gpus: wanted,
            has_volumes: !pod.spec.volumes.is_empty(),
            labels,
            annotations,
        })
    }

    async fn refuse(
        &mut self,
        mut life: Life,
        mut scribe: Scribe,
        reason: &str,
        message: &str,
    ) -> Result<()> {
        let before = self.pod();
        self.record(Event::of_pod(true, reason, message)).await;
        let message = format!("Pod was rejected: {message}");
        self.write(scribe.refusal(reason, &message)).await?;
        // Any later change to the pod makes a kubelet fill in its container statuses.
        let touched = |Orders { pod, .. }: &Orders| {
            pod.metadata.annotations != before.metadata.annotations
                || pod.metadata.deletion_timestamp.is_some()
        };
        self.orders.wait_for(touched).await?;
        life.failure = Some((reason.to_owned(), message));
        life.stop();
        self.write(scribe.status(&life)).await
    }

    async fn run(
        &mut self,
        mut life: Life,
        mut scribe: Scribe,
        behaviour: &Behaviour,
        seat: Seat,
    ) -> Result<()> {
        if let Behaviour::Late(delay) = *behaviour {
            tokio::time::sleep(delay).await;
        }
        let admitted = Instant::now();
        self.write(scribe.status(&life)).await?;
        if let Behaviour::Pull(duration) = *behaviour {
            self.pull(&life, duration).await;
        }
        let (mut steps, mut behaviour) = (None, behaviour.clone());
        if let Behaviour::Steps(machine) = &behaviour {
            let steps = steps.insert(Steps::new(machine.clone()));
            behaviour = steps.start(self, &mut life, &mut scribe, admitted).await?;
        }
        loop {
            let Orders { pod, exit_code } = self.orders.borrow_and_update().clone();
            let deadline = pod
                .spec
                .active_deadline_seconds
                .map(|limit| admitted + Duration::from_secs(limit.into()));
            let before = life.clone();
            if pod.metadata.deletion_timestamp.is_some() {
                life.stop();
            } else if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                let (reason, message) = (
                    "DeadlineExceeded",
                    "Pod was active on the node longer than the specified deadline",
                );
                self.record(Event::of_pod(true, reason, message)).await;
                life.failure = Some((reason.to_owned(), message.to_owned()));
                life.stop();
            } else {
                life.advance(&behaviour, exit_code);
            }

            if life == before {
                match life.next_exit().into_iter().chain(deadline).min() {
                    Some(at) => tokio::time::timeout_at(at.into(), self.orders.changed())
                        .await
                        .unwrap_or(Ok(()))?,
                    None => self.orders.changed().await?,
                }
                continue;
            }
            if life.apps().any(Container::is_running) && !before.apps().any(Container::is_running) {
                lock(&self.world.tallies)
                    .entry(pod.metadata.name.clone())
                    .or_default()
                    .executions += 1;
            }
            let changes = before.containers.iter().zip(&life.containers);
            for event in changes
                .flat_map(|(before, after)| Event::of_container(before, after))
                .collect::<Vec<_>>()
            {
                self.record(event).await;
            }
            if life.is_over() {
                if let Some(steps) = &mut steps {
                    steps.tear_down(self).await;
                }
                // Whoever sees the last status may count on the GPUs being free.
                drop(seat);
                return self.write(scribe.status(&life)).await;
            }
            self.write(scribe.status(&life)).await?;
        }
    }

    async fn pull(&self, life: &Life, duration: Duration) {
        for container in life.apps() {
            let image = &container.image;
            self.record(Event::about(
                container,
                false,
                "Pulling",
                format!("Pulling image \"{image}\""),
            ))
            .await;
            tokio::time::sleep(duration).await;
            let message = format!("Successfully pulled image \"{image}\" in {duration:?}");
            self.record(Event::about(container, false, "Pulled", message)).await;
        }
    }

    pub async fn write(&self, status: Value) -> Result<()> {
        let patch = json!({"metadata": {"uid": self.pod().metadata.uid}, "status": status});
        self.call("PATCH", &format!("{}/status", self.path), &patch).await
    }

    /// Returns the path of the event's object, unless it is left out.
    pub async fn record(&self, event: Event) -> Option<String> {
        if !event.warning && !self.world.normal_events.load(Ordering::Relaxed) {
            return None;
        }
        let pod = self.pod();
        let (namespace, name) = (&pod.metadata.namespace, &pod.metadata.name);
        let own_name = format!("{name}.{:x}", jiff::Timestamp::now().as_nanosecond());
        let component = if self.node.is_empty() { "default-scheduler" } else { "kubelet" };
        let event = json!({
            "metadata": {"name": own_name},
            "involvedObject": {
                "apiVersion": "v1", "kind": "Pod", "namespace": namespace, "name": name,
                "uid": pod.metadata.uid, "fieldPath": event.field_path,
            },
            "type": if event.warning { "Warning" } else { "Normal" },
            "reason": event.reason,
            "message": event.message,
            "source": {"component": component, "host": self.node},
            "reportingComponent": component,
            "reportingInstance": self.node,
            "firstTimestamp": now(),
            "lastTimestamp": now(),
            "count": 1,
        });
        // Events are best effort.
        let events = format!("/api/v1/namespaces/{namespace}/events");
        self.call("POST", &events, &event).await.ok().map(|()| format!("{events}/{own_name}"))
    }

    /// Repeats a call until the API server has taken or refused it.
    pub async fn call(&self, method: &str, path: &str, body: &Value) -> Result<()> {
        // A strategic patch keeps the conditions that others own.
        let media_type = if method == "PATCH" {
            "application/strategic-merge-patch+json"
        } else {
            "application/json"
        };
        let _turn = self.world.calls.acquire().await?;
        loop {
            match self.world.api.send(method, path, media_type, body).await {
                Ok(_) => return Ok(()),
                Err(error) if matches!(refusal(&error), Some(400 | 404 | 409 | 422)) => {
                    return Err(error);
                }
                Err(_) => tokio::time::sleep(Duration::from_millis(250)).await,
            }
        }
    }
}
