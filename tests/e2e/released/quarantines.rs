//! An upgrade: the executor starts on the quarantines and probes that the release left behind.

use jiff::Timestamp;
use lab::Behaviour;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::facts::{Facts, assert_none, lost, types, values};
use super::{read_yaml, restore_state, state_settings};
use crate::harness::{self, Stack, eventually};

/// Moves every time in the text, as if it had been recorded just now. Quarantines and their history expire.
fn as_of_now(text: &str, recorded: Timestamp) -> String {
    let age = Timestamp::now().as_second() - recorded.as_second();
    let time = Regex::new(r"(\d{4}-\d\d-\d\dT[\d:]{8})").unwrap();
    let later = |found: &Captures| {
        let time: Timestamp = format!("{}Z", &found[1]).parse().unwrap();
        Timestamp::from_second(time.as_second() + age).unwrap().strftime("%FT%T").to_string()
    };
    time.replace_all(text, later).into_owned()
}

#[tokio::test]
async fn an_executor_keeps_the_quarantines_of_aef75c8_and_removes_its_probes() {
    let record = read_yaml("state/quarantines.yaml");
    let lab = harness::simulated(record["nodes"].as_u64().unwrap() as usize).await;
    lab.simulation().behave(|_| Behaviour::Silent);
    let signal = json!({"name": "bad", "label": {"key": "bad"}, "action": "Quarantine"});
    // New probes are refused, so they end no quarantine.
    let probe = json!({"enabled": true, "image": "busybox", "namespace": "missing"});
    let settings = json!({"slipway": {
        "state": state_settings(), "nodeSignals": [signal],
        "quarantine": {"maxFraction": 0.9, "nodeCondition": true, "probe": probe},
    }});
    let mut stack = Stack::configured(lab, settings).await;
    stack.executor.kill();
    let api = stack.lab.api();
    let text = record["configMap"]["data"]["state.json"].as_str().unwrap();
    let text = as_of_now(text, record["recorded"].as_str().unwrap().parse().unwrap());
    restore_state(&stack.lab, &text).await;
    for node in record["signalled"].as_array().unwrap() {
        stack.lab.kubectl(&["label", "node", node.as_str().unwrap(), "bad=yes"]).unwrap();
    }
    for (node, condition) in record["conditions"].as_object().unwrap() {
        let patch = json!({"status": {"conditions": [condition]}}).to_string();
        stack.lab.kubectl(&["patch", "node", node, "--subresource=status", "-p", &patch]).unwrap();
    }
    for probe in record["probes"].as_array().unwrap() {
        api.create("/api/v1/namespaces/default/pods", probe).await.unwrap();
    }
    stack.executor.restart();

    eventually("the same nodes are closed, and only they have the condition", async || {
        let nodes = api.list("/api/v1/nodes").await.unwrap();
        let marked =
            nodes.iter().filter(|it| it["status"].to_string().contains("SlipwayQuarantined"));
        let mut closed = stack.unschedulable_nodes();
        closed.sort();
        json!(closed) == record["then"]["closed"]
            && Value::from_iter(marked.map(|it| it["metadata"]["name"].clone())) == json!(closed)
    })
    .await;
    eventually("the probes are deleted", async || {
        let pods = api.pods().await.unwrap();
        pods.iter().all(|pod| pod["metadata"]["deletionTimestamp"].is_string())
    })
    .await;
    let inconclusive = r#"slipway_probes_total{result="inconclusive"}"#;
    eventually("probes are counted", async || stack.metric(inconclusive).is_some()).await;

    let printed = stack.slipway(&["nodes", "-o", "json"]);
    let served = harness::get(&format!("{}/nodes", stack.addresses()[0])).await;
    let names: Facts = &types("nodes", &printed) | &types("/nodes", &served);
    assert_none(&lost("json/nodes.txt", &names));

    let listed: Vec<Value> = serde_json::from_str(&printed).unwrap();
    let stored: Value = serde_json::from_str(&text).unwrap();
    for (node, episodes) in stored["nodes"].as_object().unwrap() {
        let shown = listed.iter().find(|it| it["node"] == *node).expect("the node is listed");
        let shown = values(node, &shown["history"], true);
        // A signal that lasts puts off the end of its quarantine.
        let may_move = |line: &String| {
            line.contains(".until = ")
                && record["signalled"].as_array().unwrap().contains(&json!(node))
        };
        let mut lost = Vec::from_iter(&values(node, episodes, true) - &shown);
        lost.retain(|line| !may_move(line));
        assert_none(&lost);
    }
}
