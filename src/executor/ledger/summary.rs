//! The sums over a period. Their fields are the keys of `/report` and of `--output json`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Failure, Ledger};
use crate::model::text::one_line;
use crate::model::{Blame, Text, Time};
use crate::rules::Shape;

/// Keys may be added under the same version.
const VERSION: u32 = 1;
const MAX_SHAPES: usize = 50;

/// Both ends are included.
#[derive(Clone, Copy, Debug)]
pub struct Period {
    pub since: Time,
    pub until: Time,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub version: u32,
    /// Later than was asked for, if the record begins later.
    pub since: Time,
    pub until: Time,
    pub total: Row,
    /// For every kind of device, GPUs among them.
    pub device_hours: BTreeMap<Text, f64>,
    pub jobs_retried: usize,
    /// They succeeded in the period, after a retry.
    pub jobs_saved: usize,
    pub trial: Option<Trial>,
    pub nodes: Vec<Row>,
    pub queues: Vec<Row>,
    pub rules: Vec<Row>,
    /// Absent where text that jobs wrote may not be shown.
    pub messages: Option<Vec<Unknown>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub name: Text,
    pub failures: usize,
    /// Those of the failures that blame the node.
    pub node_faults: usize,
    pub retried: usize,
    pub gpu_hours: f64,
}

/// What Slipway would have changed, for the pods that it did not manage.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    pub jobs_retried: usize,
    pub gpu_hours_freed: f64,
    /// Pods that started after Slipway would have given up on them.
    pub recovered: usize,
    /// Pods in trouble whose verdict was not due yet.
    pub waiting: usize,
}

/// Messages of one shape that only a catch-all matched.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unknown {
    pub failures: usize,
    pub nodes: usize,
    pub catch_all: Text,
    /// The latest.
    pub example: String,
    /// An item of `slipway.rules`, in YAML.
    pub rule: String,
}

impl Period {
    pub const ALL: Self = Self { since: Time::EPOCH, until: Time::from_micros(i64::MAX) };

    fn contains(self, time: Time) -> bool {
        (self.since..=self.until).contains(&time)
    }
}

impl Ledger {
    pub fn summary(&self, period: Period, with_messages: bool) -> Summary {
        let mut summary = Summary {
            version: VERSION,
            since: self.since,
            until: period.until,
            jobs_saved: self.saved.iter().filter(|at| period.contains(**at)).count(),
            messages: with_messages.then(|| self.unknowns(period)),
            ..Summary::default()
        };
        let (mut tables, mut retried) = (<[HashMap<&str, Row>; 3]>::default(), HashSet::new());
        for failure in self.failures.iter().filter(|it| period.contains(it.at)) {
            summary.since = summary.since.min(failure.at);
            summary.total.add(failure);
            for (table, name) in
                tables.iter_mut().zip([&*failure.node, &failure.queue, &failure.rule])
            {
                table.entry(name).or_default().add(failure);
            }
            for (name, count) in failure.devices.iter() {
                *summary.device_hours.entry(name.clone()).or_default() +=
                    count.as_f64() * hours(failure.held);
            }
            match failure.trial {
                None => retried.extend(failure.is_retried.then_some(&failure.job)),
                Some(saving) => {
                    let trial = summary.trial.get_or_insert_default();
                    trial.jobs_retried += usize::from(saving.job);
                    trial.gpu_hours_freed += failure.gpus() * hours(saving.time);
                }
            }
        }
        let [mut nodes, queues, rules] = tables.map(costliest_first);
        nodes.sort_by_key(|row| Reverse(row.node_faults));
        let since = summary.since.max(period.since).min(period.until);
        Summary { since, jobs_retried: retried.len(), nodes, queues, rules, ..summary }
    }

    fn unknowns(&self, period: Period) -> Vec<Unknown> {
        let mut groups: BTreeMap<Shape, (Vec<&str>, &str)> = BTreeMap::new();
        for failure in self.symptoms.iter().filter(|it| period.contains(it.at)) {
            let Some(symptom) = &failure.symptom else { continue };
            let (nodes, example) = groups.entry(Shape::of(&failure.rule, symptom)).or_default();
            nodes.push(&failure.node);
            *example = &symptom.message;
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, (nodes, _))| Reverse(nodes.len()));
        let numbered = (1..=MAX_SHAPES).zip(groups);
        let unknowns = numbered.map(|(number, (shape, (nodes, example)))| Unknown {
            failures: nodes.len(),
            nodes: nodes.iter().filter(|it| !it.is_empty()).collect::<HashSet<_>>().len(),
            example: one_line(example).into(),
            rule: shape.rule(number),
            catch_all: shape.catch_all,
        });
        unknowns.collect()
    }
}

impl Row {
    fn add(&mut self, failure: &Failure) {
        self.failures += 1;
        self.node_faults += usize::from(failure.blame == Blame::Node);
        self.retried += usize::from(failure.is_retried);
        self.gpu_hours += failure.gpus() * hours(failure.held);
    }
}

impl Failure {
    /// Other devices, such as network adapters and slices of a GPU, do not add up with these.
    fn gpus(&self) -> f64 {
        let gpus = self.devices.iter().filter(|(name, _)| name.ends_with("/gpu"));
        gpus.fold(0.0, |sum, (_, count)| sum + count.as_f64())
    }
}

fn hours(duration: Duration) -> f64 {
    duration.as_secs_f64() / 3600.0
}

fn costliest_first(table: HashMap<&str, Row>) -> Vec<Row> {
    let mut rows: Vec<_> =
        table.into_iter().map(|(name, row)| Row { name: name.into(), ..row }).collect();
    rows.sort_by(|a, b| {
        let by_cost = b.gpu_hours.total_cmp(&a.gpu_hours).then(b.failures.cmp(&a.failures));
        by_cost.then_with(|| a.name.cmp(&b.name))
    });
    rows
}
