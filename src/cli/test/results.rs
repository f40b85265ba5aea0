//! What differs, for people. The fields are the keys of `--output json`.

use std::fmt;

use serde::Serialize;

use super::forecast::Forecast;
use super::suite::Expected;
use crate::config::format_duration;
use crate::model::text::one_line;

/// One pod, held to what was expected or to another configuration.
#[derive(Debug, Serialize)]
pub struct Row {
    pub file: String,
    pub name: String,
    #[serde(flatten)]
    pub comparison: Comparison,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Comparison {
    Test { passed: bool, differences: Vec<Difference>, got: Forecast },
    Change { changed: bool, before: Forecast, after: Forecast },
}

#[derive(Debug, Serialize)]
pub struct Difference {
    key: &'static str,
    expected: String,
    got: String,
}

impl Comparison {
    pub fn test(expected: &Expected, got: Forecast) -> Self {
        let category = match expected.category.as_deref() == got.category_name() {
            true => got.category_name(),
            false => got.category.as_deref(),
        };
        let blame = got.blame.map(|it| it.to_string());
        let keys = [
            ("verdict", Some(expected.verdict.to_string()), Some(got.verdict.to_string())),
            ("blame", expected.blame.map(|it| it.to_string()), blame),
            ("after", expected.after.map(format_duration), Some(format_duration(got.after))),
            ("rule", expected.rule.clone(), Some(got.rule.to_string())),
            ("category", expected.category.clone(), category.map(String::from)),
        ];
        let differences = keys.into_iter().filter_map(|(key, expected, got)| {
            let (expected, got) = (expected?, got.unwrap_or_default());
            (expected != got).then_some(Difference { key, expected, got })
        });
        let differences: Vec<_> = differences.collect();
        Self::Test { passed: differences.is_empty(), differences, got }
    }

    pub fn change(before: Forecast, after: Forecast) -> Self {
        Self::Change { changed: !before.has_effect_of(&after), before, after }
    }

    pub fn differs(&self) -> bool {
        matches!(self, Self::Test { passed: false, .. } | Self::Change { changed: true, .. })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (heading, mut rows, latest) = match &self.comparison {
            Comparison::Test { differences, got, .. } => {
                let or_none = |text: &str| if text.is_empty() { "none" } else { text }.to_owned();
                let rows = differences.iter().map(|Difference { key, expected, got }| {
                    (*key, format!("expected {}, got {}", or_none(expected), or_none(got)))
                });
                ("FAILED", rows.chain([("result", got.to_string())]).collect(), got)
            }
            Comparison::Change { before, after, .. } => (
                "CHANGED",
                vec![("before", before.to_string()), ("after", after.to_string())],
                after,
            ),
        };
        rows.push(("matched", latest.matched.trim().into()));
        writeln!(f, "{heading} {}: {}", one_line(&self.file), one_line(&self.name))?;
        let mut rows = rows.iter().filter(|(_, text)| !text.is_empty());
        rows.try_for_each(|(label, text)| writeln!(f, "  {label:<10}{}", one_line(text)))
    }
}

/// Each row that differs, then the counts.
pub fn text(rows: &[Row]) -> String {
    let differing: Vec<_> = rows.iter().filter(|row| row.comparison.differs()).collect();
    let (all, count) = (rows.len(), differing.len());
    let plural = if all == 1 { "" } else { "s" };
    let total = match rows.first().map(|row| &row.comparison) {
        Some(Comparison::Change { .. }) => {
            format!("{count} of {all} verdict{plural} would change.")
        }
        _ if count == 0 => format!("{all} test{plural} passed."),
        _ => format!("{count} of {all} test{plural} failed."),
    };
    differing.iter().map(|row| format!("{row}\n")).chain([total, "\n".into()]).collect()
}
