//! What is held against each node, in words.

use std::collections::BTreeMap;

use super::Quarantine;
use crate::core::health::Record;
use crate::core::status::{NodeReport, NodeState};
use crate::model::{NodeName, Text, Time};

impl Quarantine {
    /// The gravest first.
    pub fn reports(&self, record: &Record, now: Time) -> Vec<NodeReport> {
        let mut failed = BTreeMap::<&NodeName, BTreeMap<&Text, usize>>::new();
        for failure in record.failures(now).filter(|it| it.counts_against_node()) {
            *failed
                .entry(&failure.start.place.node)
                .or_default()
                .entry(&failure.rule)
                .or_default() += 1;
        }
        let mut states = BTreeMap::new();
        let signalled = self.cases.iter().filter(|(_, it)| it.gravest_signal().is_some());
        states.extend(self.history.nodes().map(|node| (node, NodeState::Released)));
        states.extend(failed.keys().map(|node| (*node, NodeState::Failing)));
        states.extend(signalled.map(|(node, _)| (node, NodeState::Suspect)));
        states.extend(self.probations.nodes().map(|node| (node, NodeState::Probation)));
        states.extend(self.episodes().map(|(node, _)| (node, NodeState::Quarantined)));
        let report = |(node, state): (&NodeName, NodeState)| {
            let case = self.cases.get(node);
            let signal = case.and_then(|it| it.gravest_signal());
            let mut evidence =
                Vec::from_iter(signal.map(|it| format!("it has the signal {}", it.name)));
            evidence.extend(failed.get(node).into_iter().flatten().map(|(rule, count)| {
                format!("jobs that lately failed there by rule {rule}: {count}")
            }));
            evidence.extend(case.and_then(|it| it.last_result.as_ref()).map(ToString::to_string));
            let history = self.history.of(node).iter().chain(self.held(node)).cloned().collect();
            NodeReport { node: node.clone(), state, evidence, history }
        };
        let mut reports: Vec<_> = states.into_iter().map(report).collect();
        reports.sort_by_key(|report| report.state);
        reports
    }
}
