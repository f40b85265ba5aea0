//! Reads a trace of nodes' faults, and turns each into what its type would do to jobs.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use serde::Deserialize;

use super::faults::*;
use super::workload::log_normal;

/// Of 48 public reports of failed starts, the rules' wording got 56% of the blames right.
const KNOWN_WORDS_SHARE: f64 = 0.56;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    KillsInWords,
    KillsWithoutWords,
    KillsGangs,
    RefusesPods,
    FailsStarts,
    FailsSandboxes,
    FallsSilent,
    OnlySignals,
}

/// Model-labelled, by the `Desc` of the trace's `fault_type`. A failed stress test is the exception: see `effect_of`.
const EFFECTS: [(Effect, &[&str]); 8] = [
    (Effect::KillsInWords, &["GPU DBE(Double Bit ECC) > Threshold", "GPU xid Error"]),
    (
        Effect::KillsWithoutWords,
        &["Machine Check Exception ( Uncorrectable )", "Suspect Machine Offline", "Unknown Error"],
    ),
    (Effect::KillsGangs, &["Link Down", "Rnic Gid Error", "Remote Optical Module Failure"]),
    (Effect::RefusesPods, &["GPU Lost", "GPU device not found", "NIC Lost", "RiserCard Fault"]),
    (Effect::FailsStarts, &["GPU device unknow error", "nvidia-smi Timeout", "Firmware mismatch"]),
    (Effect::FailsSandboxes, &["FS Readonly", "FS: Multiple Disk FS Error"]),
    (
        Effect::FallsSilent,
        &["Kubelet Date Absent", "Motherboard Failed", "Kernel Panic", "Server down"],
    ),
    (
        Effect::OnlySignals,
        &[
            "Speed Critical (Sensor)",
            "Redundancy Lost",
            "Power Supply Failure detected",
            "Low",
            "GPU Temperature High",
            "GPU PCI link width low",
            "GPU P2P Bandwidth Low",
            "NIC Link Speed low",
            "NIC PCI link Width low",
            "GPU SBE(Single Bit ECC) > Threshold",
            "Bus Correctable error",
            "Silent Data Corruption",
            "Configuration Error",
            "Y-cables Taken offline",
            "Temporarily Offline",
        ],
    ),
];

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "PascalCase")]
struct FaultType {
    class: String,
    desc: String,
}

fn effect_of(FaultType { class, desc }: &FaultType) -> anyhow::Result<Effect> {
    // A check found it, and nothing says that a job suffered.
    if class == "Stress Test Failure" {
        return Ok(Effect::OnlySignals);
    }
    let found = EFFECTS.iter().find(|(_, types)| types.contains(&desc.as_str()));
    found.map(|(effect, _)| *effect).ok_or_else(|| anyhow::anyhow!("no effect for {desc:?}"))
}

/// A node's time out of service, in the trace's own time.
#[derive(Clone, Copy)]
pub struct Downtime {
    /// Nodes are numbered in the order of their first faults.
    node: usize,
    pub from: Duration,
    pub until: Duration,
    pub effect: Effect,
}

/// In the order in which they began.
pub fn read(text: &str) -> anyhow::Result<Vec<Downtime>> {
    #[derive(Deserialize)]
    struct Entry {
        node_id: String,
        event_time: f64,
        event_type: String,
        fault_type: FaultType,
    }
    let entries: Vec<Entry> = serde_json::from_str(text)?;
    let time = |entry: &Entry| Duration::try_from_secs_f64(entry.event_time * 86_400.0);
    let (mut numbers, mut downtimes) = (BTreeMap::new(), Vec::new());
    for (place, start) in entries.iter().enumerate() {
        if start.event_type != "fault_start" {
            continue;
        }
        let Some(end) = entries[place..].iter().find(|it| {
            it.event_type == "fault_end"
                && (&it.node_id, &it.fault_type) == (&start.node_id, &start.fault_type)
        }) else {
            anyhow::bail!("the fault of day {} never ends", start.event_time);
        };
        let next = numbers.len();
        downtimes.push(Downtime {
            node: *numbers.entry(&start.node_id).or_insert(next),
            from: time(start)?,
            until: time(end)?,
            effect: effect_of(&start.fault_type)?,
        });
    }
    downtimes.sort_by_key(|it| it.from);
    Ok(downtimes)
}

/// What the trace does not record, and how much of its quiet time is left out.
#[derive(Clone, Copy, Debug)]
pub struct Assumptions {
    pub nodes: usize,
    /// The median time until someone cordons the node.
    pub cordon_after: Duration,
    /// The median life of an app that starts on a node which kills it.
    pub kills_after: Duration,
    /// A longer time from one fault to the next, or from a cordon to the repair, is cut to this.
    pub longest_gap: Duration,
}

/// One fault for each downtime, the first at `from`. The time for which a fault can hurt jobs is never cut.
pub fn faults(
    rng: &mut Rng,
    downtimes: &[Downtime],
    mut from: Duration,
    assumed: Assumptions,
) -> Vec<Fault> {
    // The scheduler prefers the first nodes, so the faulty ones must not be those.
    let mut nodes = Vec::from_iter(0..assumed.nodes);
    rng.shuffle(&mut nodes);
    let mut faults = Vec::new();
    for (place, downtime) in downtimes.iter().enumerate() {
        from += (downtime.from - downtimes[place.saturating_sub(1)].from).min(assumed.longest_gap);
        let is_known = rng.f64() < KNOWN_WORDS_SHARE;
        let words = |known, unknown| if is_known { known } else { unknown };
        let (symptom, victims) = match downtime.effect {
            Effect::KillsInWords => (HARD_FAULT, Victims::UsersOfOneGpu),
            Effect::KillsWithoutWords => (CRASH, Victims::UsersOfOneGpu),
            Effect::KillsGangs => (CRASH, Victims::GangMembers),
            Effect::RefusesPods => (words(LOST_GPU, ODD_REFUSAL), Victims::All),
            Effect::FailsStarts => (words(BROKEN_DRIVER, ODD_START), Victims::All),
            Effect::FailsSandboxes => (words(READ_ONLY_DISK, ODD_SANDBOX), Victims::Nobody),
            Effect::FallsSilent => (SILENCE, Victims::All),
            Effect::OnlySignals => (SIGNAL, Victims::Nobody),
        };
        let (node, mended) =
            (nodes[downtime.node % nodes.len()], from + (downtime.until - downtime.from));
        let fault = Fault::of_node(node, symptom, from, mended);
        let cordoned = from + log_normal(rng, assumed.cordon_after.as_secs_f64(), 1.0);
        let closed = fault.closed.unwrap_or(cordoned);
        faults.push(Fault {
            until: mended.min(closed + assumed.longest_gap),
            closed: (closed < mended).then_some(closed),
            victims,
            kills_after: log_normal(rng, assumed.kills_after.as_secs_f64(), 1.0),
            ..fault
        });
    }
    faults
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn trace(events: &[(&str, f64, &str, &str, &str)]) -> anyhow::Result<Vec<Downtime>> {
        let entries = events.iter().map(|(node, day, event, class, desc)| {
            json!({"node_id": node, "event_time": day, "event_type": format!("fault_{event}"),
                "fault_type": {"Class": class, "Desc": desc}})
        });
        read(&serde_json::Value::from_iter(entries).to_string())
    }

    #[test]
    fn cutting_quiet_time_leaves_each_fault_as_long_to_do_harm() {
        let downtimes = trace(&[
            ("a", 1.0, "start", "GPU", "GPU xid Error"),
            ("a", 5.0, "start", "Stress Test Failure", "Unknown Error"),
            ("a", 5.001, "end", "Stress Test Failure", "Unknown Error"),
            ("a", 9.0, "end", "GPU", "GPU xid Error"),
        ])
        .unwrap();
        let hour = Duration::from_hours(1);
        let [whole, cut] = [hour * 1000, hour].map(|longest_gap| {
            let assumed =
                Assumptions { nodes: 9, cordon_after: hour, kills_after: hour, longest_gap };
            faults(&mut Rng::with_seed(0), &downtimes, Duration::ZERO, assumed)
        });
        assert_eq!((whole[0].until, whole[1].from, cut[1].from), (hour * 192, hour * 96, hour));
        assert_eq!((cut[0].symptom, cut[1].symptom, cut[1].closed), (HARD_FAULT, SIGNAL, None));
        let open = |it: &Fault| it.closed.unwrap_or(it.until) - it.from;
        assert!(whole.iter().map(open).eq(cut.iter().map(open)));
    }

    #[test]
    fn a_type_with_no_label_is_refused() {
        let events = [("a", 1.0, "start", "GPU", "Melted"), ("a", 2.0, "end", "GPU", "Melted")];
        assert_eq!(trace(&events).err().unwrap().to_string(), "no effect for \"Melted\"");
    }
}
