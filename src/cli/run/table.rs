//! The final table: a row for each pod of each job.

use std::collections::BTreeMap;
use std::fmt::Write;

use console::{Alignment, Style, measure_text_width, pad_str};

use super::results::{JobResult, Results, Verdict};
use crate::model::text::{clip, one_line};

const HEADINGS: [&str; 5] = ["JOB", "ATTEMPT", "NODE", "VERDICT", "REASON"];
const NAME_BYTES: usize = 64;

pub fn render(results: &Results) -> String {
    let rows: Vec<_> = [HEADINGS.map(str::to_owned)]
        .into_iter()
        .chain(results.jobs.iter().flat_map(rows))
        .collect();
    let width = |column: usize| {
        rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or_default()
    };
    let widths: [usize; 4] = std::array::from_fn(width);
    let mut text = String::new();
    for [cells @ .., reason] in &rows {
        let padded = cells
            .iter()
            .zip(widths)
            .map(|(cell, width)| pad_str(cell, width + 2, Alignment::Left, None));
        let _ = writeln!(text, "{}", (padded.collect::<String>() + reason).trim_end());
    }

    let mut counts = BTreeMap::<Verdict, usize>::new();
    results.jobs.iter().for_each(|job| *counts.entry(job.outcome).or_default() += 1);
    let counts: Vec<_> =
        counts.iter().map(|(outcome, count)| format!("{count} {}", outcome.words())).collect();
    format!("{text}\n{}\n", counts.join(", "))
}

fn rows(job: &JobResult) -> Vec<[String; 5]> {
    let row = |attempt: String, node: &str, verdict: Verdict, reason: &str| {
        let verdict = style(verdict).apply_to(verdict.words()).to_string();
        [
            one_line(&clip(&job.name, NAME_BYTES)).into(),
            attempt,
            one_line(node).into(),
            verdict,
            one_line(reason).into(),
        ]
    };
    let mut rows = Vec::new();
    for (number, attempt) in (1..).zip(&job.attempts) {
        for step in attempt.retries.iter().chain([&attempt.ending]) {
            rows.push(row(format!("{number}"), &attempt.node, step.verdict, &step.explanation()));
        }
    }
    if job.attempts.last().is_none_or(|last| last.ending.verdict != job.outcome) {
        rows.push(row("-".to_owned(), "-", job.outcome, job.reason.as_deref().unwrap_or_default()));
    }
    rows
}

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Succeeded => Style::new().green(),
        Verdict::Failed | Verdict::Rejected => Style::new().red(),
        _ => Style::new().yellow(),
    }
}
