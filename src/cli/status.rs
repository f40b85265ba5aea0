//! `slipway status`: what a running executor is doing.

use super::remote::{Args, span};
use super::{Global, now};
use crate::core::status::{BrokenGang, Fit};
use crate::executor::admin::{RUN_STATES, Report};
use crate::model::Time;
use crate::model::text::one_line;

pub async fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let report = args.find(global).await?.status;
    Ok(global.print(&report, &lines(&report, now()))?)
}

fn lines(report: &Report, now: Time) -> Vec<String> {
    let core = &report.core;
    let count =
        |(state, name)| Some(format!("{} {name}", core.runs.get(&state).filter(|n| **n > 0)?));
    let runs: Vec<_> = RUN_STATES.into_iter().filter_map(count).collect();
    let starting = if core.ready { "" } else { ", still listing the cluster" };
    let role = match (&report.leader, &report.waiting_for[..]) {
        _ if !core.standby => "active".into(),
        (_, older @ [_, ..]) => format!("standby, waiting for {} to stop", older.join(", ")),
        (Some(leader), _) => format!("standby; the leader is {leader}"),
        (None, _) => "standby".into(),
    };
    let scheduler = match &report.lease_error {
        _ if report.scheduler_reachable => "reachable".into(),
        Some(code) => format!("NOT reachable (lease requests fail with {code})"),
        None => "NOT reachable".into(),
    };
    let mut lines = vec![
        format!("Cluster    {} (Slipway {}{starting})", report.cluster, report.version),
        format!("Executor   {}: {role}", report.name),
        format!("Scheduler  {scheduler}, unsent events: {}", core.unsent_events),
        format!("Nodes      {}, quarantined: {}", core.nodes, core.quarantined.len()),
        format!("Runs       {}", if runs.is_empty() { "none".into() } else { runs.join(", ") }),
    ];
    if core.standby {
        return lines[..2].to_vec();
    }
    lines.extend(core.breakers.is_empty().then(|| "Breaker    closed".into()));
    for open in &core.breakers {
        lines.push(format!("Breaker    OPEN for {}: {}", span(open.since, now), open.reason));
    }
    lines.extend(
        core.state_error
            .iter()
            .map(|it| format!("Warning    Working without the state ConfigMap: {it}")),
    );
    lines.extend(
        core.probe_error.iter().map(|it| format!("Warning    The latest probe said nothing: {it}")),
    );
    if core.lease_request.fit() != Fit::Whole {
        lines.push(format!("Warning    {}", core.lease_request));
    }
    let quarantined = core.quarantined.iter();
    lines.extend(table(
        ["QUARANTINED", "LEFT", "REASON"],
        quarantined.map(|held| [held.node.to_string(), span(now, held.until), held.reason.clone()]),
    ));
    lines.extend(broken_gangs(&core.broken_gangs));
    lines.extend(table(
        ["AGE", "JOB", "NODE", "VERDICT", "RULE", "BLAME", "RAN"],
        core.recent_verdicts.iter().map(|v| {
            let (age, blame, ran) = (span(v.time, now), v.blame.to_string(), v.ran.to_string());
            let node = if v.node.is_empty() { "-" } else { &v.node };
            [&*age, &v.job, node, &v.verdict, &v.rule, &blame, &ran].map(String::from)
        }),
    ));
    lines
}

pub fn broken_gangs(gangs: &[BrokenGang]) -> Vec<String> {
    let row = |gang: &BrokenGang| {
        let devices =
            Vec::from_iter(gang.devices.iter().map(|(kind, count)| format!("{count} {kind}")));
        [
            one_line(&gang.queue).to_string(),
            gang.members.to_string(),
            devices.join(", "),
            gang.cause.to_string(),
        ]
    };
    table(["BROKEN GANG OF", "STILL RUNNING", "HOLDING", "SINCE"], gangs.iter().map(row))
}

/// After a blank line; nothing at all without rows.
pub fn table<const N: usize>(
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Vec<String> {
    let rows: Vec<_> = [head.map(String::from)].into_iter().chain(rows).collect();
    if rows.len() == 1 {
        return Vec::new();
    }
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(80)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    [String::new()].into_iter().chain(rows.iter().map(line)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_text_shows_what_is_held_back_and_why() {
        let report = json!({
            "version": "1.2.3", "cluster": "east", "name": "slipway-a", "schedulerReachable": false,
            "watchAgeSeconds": {}, "ready": true, "nodes": 20, "unsentEvents": 4,
            "standby": false, "waitingFor": [], "leaseRequest": Report::default().core.lease_request,
            "runs": {"running": 7, "leased": 1, "pending": 0},
            "quarantined": [{"node": "gpu-7", "until": "2025-01-01T00:14:30Z", "reason": "3 jobs failed"}],
            "breakers": [
                {"since": "2025-01-01T00:09:00Z", "reason": "20 of 40 starts failed", "domain": "gpu/none", "closedNodes": 8},
                {"since": "2025-01-01T00:09:30Z", "reason": "in cpu/none, all failed", "domain": "cpu/none", "closedNodes": 2},
            ],
            "recentVerdicts": [{
                "time": "2025-01-01T00:09:55Z", "job": "j1", "run": "r1", "node": "gpu-7",
                "verdict": "Retry", "rule": "device", "blame": "Node", "ran": "Nothing",
            }],
        });
        let now = "2025-01-01T00:10:00Z".parse().unwrap();
        let expected = [
            "Cluster    east (Slipway 1.2.3)",
            "Executor   slipway-a: active",
            "Scheduler  NOT reachable, unsent events: 4",
            "Nodes      20, quarantined: 1",
            "Runs       1 leased, 7 running",
            "Breaker    OPEN for 1m: 20 of 40 starts failed",
            "Breaker    OPEN for 30s: in cpu/none, all failed",
            "",
            "QUARANTINED  LEFT   REASON",
            "gpu-7        4m30s  3 jobs failed",
            "",
            "AGE  JOB  NODE   VERDICT  RULE    BLAME  RAN",
            "5s   j1   gpu-7  Retry    device  Node   Nothing",
        ];
        assert_eq!(lines(&serde_json::from_value(report).unwrap(), now), expected);
    }

    #[test]
    fn the_text_says_why_lease_requests_fail_and_what_they_leave_out() {
        let mut report = Report { lease_error: Some("Unknown".into()), ..Default::default() };
        report.core.lease_request.omitted_nodes = 12;
        let lines = lines(&report, Time::EPOCH);
        assert!(lines[2].contains("NOT reachable (lease requests fail with Unknown)"), "{lines:?}");
        assert!(lines[6].starts_with("Warning    Lease requests leave out 12 of the nodes"));
    }
}
