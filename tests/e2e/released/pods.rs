//! An upgrade: the executor starts on the pods and verdicts that a release left behind.

use std::collections::BTreeMap;
use std::sync::Arc;

use lab::Behaviour;
use regex::Regex;
use serde_json::{Value, json};

use super::facts::{Facts, assert_none, eventually_none, values};
use super::{RELEASE, event, read_yaml, restore_state, state_settings, store};
use crate::harness::{self, Lab, Stack, eventually, pod_of};

/// The annotations that came with a job, and that its lease must carry again.
const SUBMITTED: [&str; 4] = [
    "armadaproject.io/gangId",
    "armadaproject.io/gangCardinality",
    "slipway/failure-policy",
    "slipway/on-lost-member",
];

/// The records, by job id. Each has a `pod`, and under `then` what the release did on finding it.
pub fn records(release: &str) -> BTreeMap<String, Value> {
    let files = std::fs::read_dir(harness::in_checkout(format!("tests/released/{release}/pods")))
        .unwrap()
        .map(|file| file.unwrap().path());
    let record = |file: std::path::PathBuf| {
        (file.file_stem().unwrap().to_str().unwrap().to_owned(), read_yaml(&file))
    };
    files.map(record).collect()
}

pub async fn restore(lab: &Lab, records: &BTreeMap<String, Value>) {
    for (id, record) in records {
        store(lab, id, record.get("pod")).await;
    }
    eventually("the API server's cache has the pods", async || {
        let pods = lab.api().list("/api/v1/pods?resourceVersion=0").await.unwrap();
        let has = |uid: &Value| pods.iter().any(|pod| pod["metadata"]["uid"] == *uid);
        records.iter().all(|(id, record)| match record.get("pod") {
            Some(pod) => has(&pod["metadata"]["uid"]),
            None => !pods.iter().any(|pod| pod["metadata"]["name"] == pod_of(id)),
        })
    })
    .await;
}

/// Has the scheduler lease a run of each job, as it had when the pods were recorded.
async fn lease(stack: &Stack, records: &BTreeMap<String, Value>) {
    let plain = stack.job("sleep infinity").await;
    stack.scheduler.with(|scheduler| {
        for (id, record) in records {
            let mut job = plain.clone();
            let annotations =
                record.get("annotations").unwrap_or(&record["pod"]["metadata"]["annotations"]);
            for key in SUBMITTED {
                if let Some(value) = annotations[key].as_str() {
                    job = job.annotated(key, value);
                }
            }
            scheduler.submit(id.clone(), Arc::new(job));
        }
    });
    for id in records.keys() {
        stack
            .job_when(id, "has a pod", |job| job.runs.iter().any(|it| !it.events.is_empty()))
            .await;
    }
}

/// What has become of a recorded pod, in the form of a record's `then`.
fn outcome(stack: &Stack, id: &str, uid: &Value, pods: &[Value]) -> Value {
    // The first event is about the pod that the record has replaced.
    let mut events: Vec<_> =
        stack.record(id).runs[0].events[1..].iter().filter_map(event::describe).collect();
    events.dedup();
    let mut outcome = json!({"count": events.len(), "events": events, "successor": null});
    let metadata = pods.iter().map(|pod| &pod["metadata"]).find(|it| it["name"] == pod_of(id));
    let (own, successor) =
        (metadata.filter(|it| it["uid"] == *uid), metadata.filter(|it| it["uid"] != *uid));
    outcome["finalizer"] = json!(own.is_some_and(|it| it["finalizers"].is_array()));
    if let Some(successor) = successor {
        let lineage = successor["annotations"]["slipway/lineage"].as_str().unwrap_or("{}");
        outcome["successor"] = serde_json::from_str(lineage).unwrap();
    }
    outcome
}

/// A provisional verdict has never been sent, so the words that name its outcome may still be corrected.
fn facts(id: &str, record: &Value, outcome: &Value) -> Facts {
    let verdict = record["pod"]["metadata"]["annotations"]["slipway/verdict"].as_str();
    let facts = values(id, outcome, true);
    if !verdict.is_some_and(|verdict| verdict.contains(r#""proviso":"#)) {
        return facts;
    }
    let words = Regex::new(r"Verdict: [\w ]+,").unwrap();
    facts.iter().map(|line| words.replace(line, "Verdict: ...,").into_owned()).collect()
}

#[tokio::test]
async fn an_executor_that_finds_the_pods_of_174646b_does_what_that_release_did() {
    upgrade(records("174646b"), json!({}), "").await;
}

#[tokio::test]
async fn an_executor_that_finds_the_pods_and_verdicts_of_aef75c8_does_what_that_release_did() {
    let state = read_yaml("state/verdicts.yaml");
    let text = state["configMap"]["data"]["state.json"].as_str().unwrap();
    let mut records = records(RELEASE);
    records.values_mut().for_each(|record| without_clock_number(&mut record["then"]));
    upgrade(records, json!({"onLostMember": "Requeue"}), text).await;
}

/// The one intended difference. A requeue's number from the clock fails the scheduler's assertions, so a
/// first requeue is sent as 2. For a later one no number is safe, and the hand-back fails the job.
fn without_clock_number(then: &mut Value) {
    let is_first = then.pointer("/successor/tally/requeues").is_none_or(|it| it == 1);
    let Some(events) = then.get_mut("events").and_then(Value::as_array_mut) else { return };
    let Some(index) = events.iter().position(|it| it["sequence"].is_number()) else { return };
    if is_first {
        events[index]["sequence"] = json!(2);
    } else {
        events.remove(index);
        then["count"] = json!(events.len());
        then["successor"] = Value::Null;
    }
}

/// Starts an executor on the recorded pods and the text of a state ConfigMap.
async fn upgrade(mut records: BTreeMap<String, Value>, gangs: Value, state: &str) {
    let lab = harness::simulated(4).await;
    lab.simulation().behave(|_| Behaviour::Silent);
    let settings = json!({
        // No kubelet answers for the recorded pods, and a lone job waits 120 times this for one.
        "kubernetes": {"podKillTimeout": "300ms"},
        "slipway": {
            "jobPolicies": {"queues": ["*"]}, "retry": {"keepAttempts": 1},
            "quarantine": {"enabled": false}, "breaker": {"enabled": false},
            "gangs": gangs, "state": state_settings(), "holdPods": false,
        },
    });
    let mut stack = Stack::configured(lab, settings).await;
    lease(&stack, &records).await;
    stack.executor.kill();
    let mut state = state.to_owned();
    for (id, record) in &mut records {
        let run = stack.record(id).runs[0].id.clone();
        if let Some(recorded) = record["run"].as_str() {
            state = state.replace(recorded, &run);
        }
        if let Some(pod) = record.get_mut("pod") {
            pod["metadata"]["labels"]["armada_job_run_id"] = json!(run);
        }
        if record["cancelled"] == true {
            stack.scheduler.with(|scheduler| scheduler.cancel(id));
        }
    }
    restore(&stack.lab, &records).await;
    restore_state(&stack.lab, &state).await;
    stack.executor.restart();

    let differences = async || {
        let pods = stack.lab.api().pods().await.unwrap();
        let mut differences = Vec::new();
        for (id, record) in &records {
            let outcome = outcome(&stack, id, &record["pod"]["metadata"]["uid"], &pods);
            let (then, now) = (facts(id, record, &record["then"]), facts(id, record, &outcome));
            if !then.is_subset(&now) {
                differences.extend(then.difference(&now).map(|line| format!("- {line}")));
                differences.extend(now.difference(&then).map(|line| format!("+ {line}")));
            }
        }
        differences
    };
    eventually_none(&differences).await;
    stack.settle().await;
    assert_none(&differences().await);
}
