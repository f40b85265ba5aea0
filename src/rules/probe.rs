//! What a probe's pod says of its node.

use std::fmt;

use super::{Case, Obstacle, Rules, Sign, Step};
use crate::model::{Blame, Event, Phase, Pod, Ran, Text, Time};

/// A shell's codes for a command that cannot be run.
const NOT_RUN: [i32; 2] = [126, 127];

#[derive(Clone, Debug, PartialEq)]
pub enum ProbeResult {
    Passed,
    Failed(String),
    /// It could not run for reasons of its own, and says nothing about the node.
    Inconclusive(String),
}

pub struct Probing<'a> {
    pub pod: &'a Pod,
    pub events: &'a [Event],
    /// Its exit code counts.
    pub has_command: bool,
    /// The rule that the victim met.
    pub rule: &'a Text,
    pub now: Time,
}

impl Rules {
    /// Nothing while the probe is on its way. The failure of one that is still pending may yet pass.
    pub fn judge_probe(&self, it: &Probing) -> Option<ProbeResult> {
        let &Probing { pod, events, now, .. } = it;
        let inconclusive = |why: &str| Some(ProbeResult::Inconclusive(why.into()));
        let case = Case { pod, events, floor: Ran::Nothing, policy: None, evidence: None, now };
        let verdict = self.judge(&case);
        let end = pod.containers.first().and_then(|container| container.termination());
        match (&verdict.obstacle, end) {
            _ if pod.phase == Phase::Succeeded => Some(ProbeResult::Passed),
            _ if pod.deletion.is_some() => inconclusive("someone deleted it"),
            _ if !it.has_command && pod.app_started().is_some() && verdict.ran == Ran::App => {
                Some(ProbeResult::Passed)
            }
            // It asks for all that seems free, so another pod can beat it to a device.
            _ if pod.reason.starts_with("OutOf") || pod.message.contains("devices unavailable") => {
                inconclusive("the devices that it asked for were not free")
            }
            (Some(Obstacle { sign: Sign::Error, step, rule, blame, .. }), _) => {
                let is_victims = *step == Step::Start && rule == it.rule;
                let is_too_big =
                    matches!(&*pod.reason, "TopologyAffinityError" | "SMTAlignmentError");
                match !is_too_big && (*blame == Blame::Node || is_victims) {
                    true => Some(ProbeResult::Failed(format!("it met the rule {rule}"))),
                    false => inconclusive(&format!("it met the rule {rule}")),
                }
            }
            _ if pod.phase != Phase::Failed => None,
            (_, Some(end)) if pod.reason.is_empty() && end.reason == "Error" => {
                let exit = format!("its command exited with {}", end.exit_code);
                match NOT_RUN.contains(&end.exit_code) {
                    true => inconclusive(&exit),
                    false => Some(ProbeResult::Failed(exit)),
                }
            }
            _ => inconclusive("it was stopped, or ran out of memory or time"),
        }
    }
}

impl ProbeResult {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed(_) => "failed",
            Self::Inconclusive(_) => "inconclusive",
        }
    }
}

impl fmt::Display for ProbeResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => f.write_str("a probe passed"),
            Self::Failed(how) => write!(f, "a probe failed: {how}"),
            Self::Inconclusive(why) => write!(f, "a probe says nothing about the node: {why}"),
        }
    }
}
