//! `slipway nodes`: what a running executor holds against each node.

use super::remote::{Args, span};
use super::{Global, now};
use crate::core::status::NodeReport;
use crate::model::Time;

pub async fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let reports: Vec<NodeReport> = args.find(global).await?.get("nodes").await?;
    Ok(global.print(&reports, &lines(&reports, now()))?)
}

fn lines(reports: &[NodeReport], now: Time) -> Vec<String> {
    if reports.is_empty() {
        return vec!["No node is suspect, or has failed lately.".into()];
    }
    let mut lines = Vec::new();
    for NodeReport { node, state, evidence, history } in reports {
        lines.push(format!("{node}: {state:?}"));
        lines.extend(evidence.iter().map(|line| format!("  {line}")));
        lines.extend(history.iter().rev().map(|it| {
            let (ago, reason) = (span(it.from, now), &it.reason);
            match it.ending {
                None => format!("  quarantined {ago} ago: {reason}"),
                Some(ending) => {
                    let (length, ending) = (span(it.from, it.until), ending.as_str());
                    format!(
                        "  quarantined {ago} ago, for {length}: {reason}; released, as {ending}"
                    )
                }
            }
        }));
    }
    lines
}
