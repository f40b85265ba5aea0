//! Finds pods, their events and nodes in whatever was pasted.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{anyhow, bail, ensure};
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::cli::yaml;
use crate::config::{Pattern, input};
use crate::model::text::{clip, one_line};
use crate::model::{Event, Node, Pod, Time};

/// Whole ones reach the limit on values first. One that is cut to its kind costs as much to judge.
const MAX_OBJECTS: usize = 50_000;

#[derive(Debug, Default)]
pub struct Paste {
    pub pods: Vec<Pasted>,
    pub nodes: Vec<Node>,
    /// The patterns that the log of its one pod has, if that was read.
    pub log: Vec<Pattern>,
}

impl Paste {
    /// When the pods were saved, as near as they show. By today's clock, every wait would be long over.
    pub fn saved_at(&self) -> Time {
        let times = self.pods.iter().flat_map(|Pasted { pod, events }| {
            let decided = pod.annotations.decision.as_ref().map(|it| it.at.max(it.ended));
            events.iter().map(|it| it.last_seen).chain(decided).chain([pod.last_change()])
        });
        times.max().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pasted {
    pub pod: Pod,
    pub events: Vec<Event>,
}

impl Pasted {
    /// A pod that was cut down may have lost its time of creation.
    pub fn new(mut pod: Pod, events: Vec<Event>) -> Self {
        if pod.created == Time::EPOCH {
            let first_event = events.iter().map(|event| event.first_seen).min();
            pod.created = pod.start_time.or(first_event).unwrap_or_default();
        }
        Self { pod, events }
    }

    /// `namespace/name`, or the name alone.
    pub fn name(&self) -> String {
        format!("{}/{}", self.pod.namespace, self.pod.name).trim_start_matches('/').into()
    }
}

impl From<Pasted> for Paste {
    fn from(pod: Pasted) -> Self {
        Self { pods: vec![pod], ..Self::default() }
    }
}

pub fn read(text: &str) -> anyhow::Result<Paste> {
    if text.lines().any(is_for_people) {
        let field = |label: &str, placeholder: &str| {
            let value = text.lines().find_map(|line| line.strip_prefix(label));
            one_line(&clip(value.map_or(placeholder, str::trim), 253)).into_owned()
        };
        let (namespace, name) = (field("Namespace:", "NAMESPACE"), field("Name:", "NAME"));
        bail!(
            "is what kubectl prints for people, which leaves out part of the evidence. Run instead:\n  \
             kubectl get pod,events -n {namespace} -o json | slipway explain -\nor:\n  \
             slipway explain --pod {namespace}/{name}"
        );
    }
    let mut found = Found::default();
    for document in input::documents(&tidy(text))? {
        found.take(without_nulls(document), "")?;
    }
    found.pair()
}

/// Recognises `kubectl describe`, and the tables of `kubectl get`.
fn is_for_people(line: &str) -> bool {
    let begins = |words: &[&str]| words.iter().any(|it| line.starts_with(it));
    let is_heading = begins(&["NAME ", "NAMESPACE ", "LAST SEEN "])
        && (line.contains(" STATUS") || line.contains(" REASON"));
    is_heading || begins(&["Name:", "Events:"])
}

/// A line that a terminal or a chat put around kubectl's output. That output never has one, since
/// its only unindented lines are keys, list items and brackets.
const NOISE: &str = concat!(
    // A fence, a comment, a command, or a prompt that begins with a directory or a symbol.
    r"^(```|#|//|kubectl |~|[^[:ascii:]\s]",
    // A prompt that ends in its shell's sign, such as `me@host:~$ ` or `C:\>kubectl`.
    r#"|([^\s"{-][^"{]*)?[$#%>](\s|$|kubectl))"#,
);

/// Blanks out colours, prompts, comments and fences, and parts YAML documents that were run together.
fn tidy(text: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 2]> =
        LazyLock::new(|| [NOISE, r"^\w+:(\s|$)"].map(|it| Regex::new(it).expect("it is valid")));
    let [noise, key] = &*PATTERNS;
    let mut tidied = String::with_capacity(text.len());
    let (mut in_document, mut in_command) = (false, false);
    // Web pages and chat programs turn spaces into ones that do not break.
    for line in console::strip_ansi_codes(text).replace('\u{a0}', " ").lines() {
        let is_noise = in_command || (noise.is_match(line) && !key.is_match(line));
        in_command = is_noise && line.ends_with(" \\");
        if line.starts_with("---") {
            in_document = false;
        } else if line.starts_with("apiVersion:") && std::mem::replace(&mut in_document, true) {
            tidied.push_str("---\n");
        }
        tidied.push_str(if is_noise { "" } else { line });
        tidied.push('\n');
    }
    tidied
}

/// Some client libraries print every unset field as `null`.
pub fn without_nulls(value: Value) -> Value {
    yaml::pruned(value, &|_, it| !it.is_null())
}

#[derive(Default)]
struct Found {
    pods: Vec<Pod>,
    events: Vec<Event>,
    nodes: Vec<Node>,
}

impl Found {
    /// The items of a `PodList` or an `EventList` have no kind of their own, and get it as `implied`.
    fn take(&mut self, mut value: Value, implied: &str) -> anyhow::Result<()> {
        let kind = value["kind"].as_str().unwrap_or(implied).to_owned();
        let has = |path: &str| value.pointer(path).is_some();
        let is_event = has("/involvedObject") || has("/regarding");
        let is_pod = has("/spec/containers") || has("/status/phase");
        // Among other pods, one with a mistyped kind would be dropped in silence.
        let is_surely_pod = has("/spec/containers") && has("/status/phase");
        if kind == "Event" || (kind.is_empty() && is_event) {
            self.events.push(decode("Event", &value)?);
        } else if kind == "Pod" || is_surely_pod || (kind.is_empty() && is_pod) {
            self.pods.push(decode("Pod", &value)?);
        } else if kind == "Node" {
            self.nodes.push(decode("Node", &value)?);
        } else if kind.is_empty() && has("/object") {
            // One change in the output of a watch.
            self.take(value["object"].take(), "")?;
        } else if let Value::Array(items) = value.get_mut("items").map(Value::take).unwrap_or(value)
        {
            let implied = kind.strip_suffix("List").unwrap_or_default();
            items.into_iter().try_for_each(|item| self.take(item, implied))?;
        }
        let count = self.pods.len() + self.events.len() + self.nodes.len();
        ensure!(
            count <= MAX_OBJECTS,
            "holds more than the limit of {MAX_OBJECTS} pods, events and nodes"
        );
        Ok(())
    }

    fn pair(self) -> anyhow::Result<Paste> {
        ensure!(
            !self.pods.is_empty(),
            "holds no pod. Give it the output of: kubectl get pod,events -n NAMESPACE -o json"
        );
        let mut by_name: HashMap<&str, Vec<&Event>> = HashMap::new();
        for event in self.events.iter().filter(|event| !event.is_slipways()) {
            by_name.entry(&event.subject.name).or_default().push(event);
        }
        let pair = |pod: Pod| {
            let named = by_name.get(pod.name.as_str()).into_iter().flatten().copied();
            let events: Vec<_> = named.filter(|event| is_about(event, &pod)).cloned().collect();
            Pasted::new(pod, events)
        };
        let pods = self.pods.into_iter().map(pair).collect();
        Ok(Paste { pods, nodes: self.nodes, log: Vec::new() })
    }
}

/// Every attempt of a job has the same pod name, so the name alone is not enough.
fn is_about(event: &Event, pod: &Pod) -> bool {
    let subject = &event.subject;
    if !subject.uid.is_empty() && !pod.uid.is_empty() {
        return subject.uid == pod.uid;
    }
    let agree = |one: &str, other: &str| one.is_empty() || other.is_empty() || one == other;
    agree(&subject.kind, "Pod")
        && agree(&subject.namespace, &pod.namespace)
        && (event.last_seen >= pod.created || event.last_seen == Time::EPOCH)
}

pub fn decode<T: DeserializeOwned>(kind: &str, value: &Value) -> anyhow::Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let name = clip(value["metadata"]["name"].as_str().unwrap_or_default(), 253);
        anyhow!("has an invalid {kind} {name:?}: {}", one_line(&clip(&error.to_string(), 300)))
    })
}
