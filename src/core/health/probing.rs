//! What the result of a probe proves.

use std::collections::BTreeMap;

use super::Health;
use crate::core::io::Note;
use crate::core::probes::Probe;
use crate::core::scheduler::Capacity;
use crate::model::episode::{Step, Test};
use crate::model::{NodeName, Quantity, Resources, Time, digest};
use crate::rules::ProbeResult;

/// Whether one kind of probe can pass at all in one domain.
#[derive(Default)]
pub struct Control {
    /// Where it last passed, and with which devices.
    passed: Option<(NodeName, Resources)>,
    /// When it last passed, or was sent to a healthy node to find out.
    pub tried: Time,
    /// The nodes on which it has failed meanwhile.
    waiting: BTreeMap<NodeName, Test>,
}

impl Health {
    /// A failure counts only if it is a victim's own error, or the same probe has passed elsewhere.
    pub fn see_probe_end(
        &mut self,
        node: NodeName,
        probe: Probe,
        mut result: ProbeResult,
        capacity: &Capacity,
        now: Time,
    ) {
        let (test, domain) = (&probe.test, capacity.domain_of(&node));
        let control =
            self.controls.entry(digest((&domain, &test.devices, &test.runtime_class))).or_default();
        // A busy pool has no node with as many free devices, and the count seldom matters to a command.
        let is_command = test.step == Step::App;
        let has_passed_elsewhere = control.passed.as_ref().is_some_and(|(other, devices)| {
            *other != node
                && probe.devices.iter().all(|(kind, count)| {
                    devices.get(kind) >= count || (is_command && devices.get(kind) > Quantity::ZERO)
                })
        });
        let victims = self.window.failures_on(&node).iter().map(|it| &it.test);
        if result == ProbeResult::Passed {
            (control.passed, control.tried) = (Some((node.clone(), probe.devices.clone())), now);
            for (suspect, test) in std::mem::take(&mut control.waiting) {
                self.case(&suspect).want_probe(test, now);
            }
        } else if let ProbeResult::Failed { how, error } = &result
            && !victims.chain([test]).any(|it| it.error == Some(*error))
            && !has_passed_elsewhere
        {
            result =
                ProbeResult::Inconclusive(format!("{how}, and it has not passed on another node"));
            // One healthy node is asked in each window, or a probe that works nowhere would visit them all.
            let may_ask = control.waiting.is_empty()
                || control.tried + self.settings.quarantine.window <= now;
            control.waiting.insert(node.clone(), test.clone());
            let is_sound =
                |it: &NodeName| *it != node && self.cases.get(it).is_none_or(|it| it.is_sound());
            let healthy = capacity.loads_in(&domain).filter(|(_, it)| is_sound(it));
            if let Some((_, emptiest)) = healthy.min().filter(|_| may_ask) {
                control.tried = now;
                self.case(emptiest).want_probe(Test { error: None, ..test.clone() }, now);
            }
            self.case(&node).see_unproven_failure(now);
        }
        self.probe_problem =
            if let ProbeResult::Inconclusive(why) = &result { Some(why.clone()) } else { None };
        let timeout = self.settings.quarantine.probe.timeout;
        self.case(&node).see_probe(probe, result.clone(), timeout, now);
        self.notes.push(Note::Probed { node, result });
    }
}
