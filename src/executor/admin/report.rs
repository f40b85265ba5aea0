//! What `/status` shows, and the gauges that show the same.

use std::collections::BTreeMap;
use std::time::Instant;

use prometheus::Registry;
use serde::{Deserialize, Serialize};

use crate::core::status::{RunState, Status};
use crate::executor::leadership::Standing;
use crate::kubernetes::client::own_name;
use crate::telemetry::grpc_calls::{Contact, code_name};
use crate::telemetry::health::{Freshness, Watch};
use crate::telemetry::metrics::{UNLABELLED, gauge};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub version: String,
    pub cluster: String,
    /// Its pod's, or its host's.
    pub name: String,
    /// The name of the active executor, if that is known.
    pub leader: Option<String>,
    /// The older pods that have yet to stop.
    pub waiting_for: Vec<String>,
    /// The last call reached the scheduler and was let in, and the last lease request succeeded.
    pub scheduler_reachable: bool,
    /// The gRPC code of the last lease request, if it failed. Its message may quote a job.
    pub lease_error: Option<String>,
    pub watch_age_seconds: BTreeMap<String, u64>,
    #[serde(flatten)]
    pub core: Status,
}

/// In the order in which a run meets them.
pub const RUN_STATES: [(RunState, &str); 7] = [
    (RunState::Leased, "leased"),
    (RunState::Pending, "pending"),
    (RunState::Running, "running"),
    (RunState::Retrying, "retrying"),
    (RunState::Ending, "ending"),
    (RunState::Reported, "reported"),
    (RunState::Retained, "retained"),
];

impl Report {
    pub fn new(cluster: &str, core: Status, standing: &Standing) -> Self {
        let (freshness, now) = (Freshness::current(), Instant::now());
        let age = |watch: Watch| (watch.name().to_owned(), freshness.age(watch, now).as_secs());
        let contact = Contact::current();
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            cluster: cluster.into(),
            name: own_name(),
            leader: if core.standby { standing.leader.clone() } else { Some(own_name()) },
            waiting_for: standing.waiting_for.clone(),
            scheduler_reachable: contact.is_reachable(),
            lease_error: contact.lease_error.map(code_name),
            watch_age_seconds: Watch::ALL.map(age).into(),
            core,
        }
    }

    pub(super) fn show(&self, registry: &Registry) {
        let gauge = |name: &str, help, labels: &[&str]| {
            gauge(registry, &format!("slipway_{name}"), help, labels)
        };
        let (core, request) = (&self.core, self.core.lease_request);
        let set = |name, help, value: usize| {
            gauge(name, help, &[]).with_label_values(UNLABELLED).set(value as f64);
        };
        set("ready", "1 once pods, events and nodes are listed.", core.ready.into());
        set("leader", "1 on the active executor, 0 on a standby.", (!core.standby).into());
        gauge("build_info", "Always 1.", &["version"]).with_label_values(&[&self.version]).set(1.0);
        let ages = gauge("watch_age_seconds", "Time since a watch gave a sign.", &["resource"]);
        for (resource, age) in &self.watch_age_seconds {
            ages.with_label_values(&[resource]).set(*age as f64);
        }
        if core.standby {
            return;
        }
        let is_unusable = core.state_error.is_some();
        set("state_unusable", "1 while the state ConfigMap is done without.", is_unusable.into());
        set(
            "scheduler_reachable",
            "1 if the last call got in and the last lease request succeeded.",
            self.scheduler_reachable.into(),
        );
        set("lease_request_bytes", "Size of the last lease request.", request.bytes);
        set("lease_request_omits_usage", "1 if it left out usage.", request.omits_usage.into());
        set("lease_request_omitted_nodes", "Nodes that it left out.", request.omitted_nodes);
        set("unsent_events", "Events that await acknowledgement.", core.unsent_events);
        set("quarantined_nodes", "Nodes in quarantine.", core.quarantined.len());
        set("breaker_open", "1 while the breaker is open.", core.breakers.len().min(1));
        let runs = gauge("runs", "Runs that the executor holds.", &["state"]);
        for (state, name) in RUN_STATES {
            runs.with_label_values(&[name]).set(core.runs.get(&state).map_or(0.0, |&n| n as f64));
        }
        let held = gauge("node_quarantined", "1 for each node in quarantine.", &["node", "reason"]);
        for quarantined in core.quarantined.iter().take(super::costs::MAX_NODE_SERIES) {
            held.with_label_values(&[quarantined.node.as_str(), &quarantined.reason]).set(1.0);
        }
        let open = gauge(
            "node_left_open",
            "1 for each failing node that stays open.",
            &["node", "reason"],
        );
        for (node, reason) in &core.left_open {
            open.with_label_values(&[node.as_str(), reason]).set(1.0);
        }
        let reason = gauge("breaker_reason", "1 for each open breaker.", &["reason"]);
        for open in &core.breakers {
            reason.with_label_values(&[&open.reason]).set(1.0);
        }
    }
}
