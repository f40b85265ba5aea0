//! What a lease request says about nodes.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway::harness::proto::{NodeInfo, Quantity};

use crate::harness::{self, Stack, eventually_some};

const RESERVATION: &str = "armadaproject.io/reservation";

async fn add_node(stack: &Stack, name: &str, labels: Value, spec: Value) {
    let status = json!({"allocatable": {"cpu": "7910m", "memory": "32Gi", "pods": "110"}});
    let node =
        json!({"metadata": {"name": name, "labels": labels}, "spec": spec, "status": status});
    stack.lab.api().create("/api/v1/nodes", &node).await.unwrap();
}

async fn reported(stack: &Stack, name: &str, check: impl Fn(&NodeInfo) -> bool) -> NodeInfo {
    let found = async || {
        stack
            .scheduler
            .last_request()?
            .nodes
            .iter()
            .find(|node| node.name == name && check(node))
            .cloned()
    };
    eventually_some(&format!("node {name} is reported"), found).await
}

fn amounts(resources: &BTreeMap<String, Quantity>) -> Value {
    resources.iter().map(|(name, amount)| (name.clone(), amount.string())).collect()
}

/// Of the highest priority.
fn taken_by_others(node: &NodeInfo) -> Value {
    let highest = node.non_armada_allocated_resources.values().last();
    highest.map_or(Value::Null, |taken| amounts(&taken.resources))
}

fn requesting(name: &str, cpu: &str, memory: &str) -> Value {
    json!({"name": name, "image": lab::IMAGE, "resources": {"requests": {"cpu": cpu, "memory": memory}}})
}

#[tokio::test]
async fn labels_and_taints_decide_a_nodes_pool_its_type_and_whether_it_takes_work() {
    let settings = json!({
        "application": {"pool": "cpu"},
        "kubernetes": {"toleratedTaints": ["gpu", "spot"], "trackedNodeLabels": ["zone"]},
    });
    let stack = Stack::configured(harness::simulated(1).await, settings).await;
    let taint =
        |key: &str, value: &str| json!({"key": key, "value": value, "effect": "NoSchedule"});
    let labels =
        json!({"armadaproject.io/pool": "gpu", "armadaproject.io/node-type": "a100", "zone": "z1"});
    let cases = [
        ("labelled", &labels, json!({"taints": [taint("gpu", "")]}), ("gpu", "a100", false)),
        (
            "tolerated",
            &json!({}),
            json!({"taints": [taint("spot", ""), taint("gpu", "")]}),
            ("cpu", "gpu,spot", false),
        ),
        (
            "reserved",
            &labels,
            json!({"taints": [taint(RESERVATION, "team")]}),
            ("gpu-reserved", "a100", false),
        ),
        (
            "reserved-blank",
            &json!({}),
            json!({"taints": [taint(RESERVATION, "")]}),
            ("cpu-reserved", RESERVATION, false),
        ),
        (
            "reserved-for-none",
            &json!({}),
            json!({"taints": [taint(RESERVATION, "none")]}),
            ("cpu", RESERVATION, false),
        ),
        ("cordoned", &json!({}), json!({"unschedulable": true}), ("cpu", "none", true)),
        ("tainted", &json!({}), json!({"taints": [taint("other", "")]}), ("cpu", "none", true)),
        (
            "evicting",
            &json!({}),
            json!({"taints": [{"key": "other", "effect": "NoExecute"}]}),
            ("cpu", "none", false),
        ),
    ];
    for (name, labels, spec, expected) in cases {
        add_node(&stack, name, labels.clone(), spec).await;
        let node = reported(&stack, name, |_| true).await;
        assert_eq!((&*node.pool, &*node.node_type, node.unschedulable), expected, "{name}");
    }
    assert_eq!(json!(reported(&stack, "labelled", |_| true).await.labels), json!({"zone": "z1"}));
}

#[tokio::test]
async fn the_pods_of_others_are_added_up_and_topped_up_to_the_minimum() {
    let minimum = json!({"cpu": 1, "memory": "200Mi"});
    let settings =
        json!({"kubernetes": {"minimumResourcesMarkedAllocatedToNonArmadaPodsPerNode": minimum}});
    let stack = Stack::configured(harness::simulated(1).await, settings).await;
    stack.lab.kubectl(&["create", "priorityclass", "high", "--value=1000"]).unwrap();
    for (name, class, cpu) in [("plain", "", "100m"), ("important", "high", "300m")] {
        let spec = json!({"nodeName": "node-1", "priorityClassName": class, "containers": [requesting("a", cpu, "150Mi")]});
        // The priority class takes a moment to reach admission.
        eventually_some("the pod is admitted", async || {
            stack.lab.api().create_pod(name, spec.clone()).await.ok()
        })
        .await;
    }

    let expected = json!({"cpu": "1", "memory": "300Mi", "pods": "2"});
    let node = reported(&stack, "node-1", |node| taken_by_others(node) == expected).await;
    assert_eq!(node.non_armada_allocated_resources.len(), 1);
}

#[tokio::test]
async fn a_pod_takes_its_largest_init_container_or_its_app_plus_its_sidecars() {
    let stack = Stack::start(harness::simulated(1).await).await;
    let (mut init, mut sidecar) =
        (requesting("init", "2", "1Gi"), requesting("sidecar", "100m", "1Gi"));
    (init["command"], sidecar["restartPolicy"]) = (json!(["sh", "-c", "exit 0"]), json!("Always"));
    let spec = json!({
        "nodeName": "node-1", "initContainers": [init, sidecar],
        "containers": [requesting("app", "250m", "2Gi")],
    });
    stack.lab.api().create_pod("other", spec).await.unwrap();

    let node = reported(&stack, "node-1", |node| taken_by_others(node)["pods"] == "1").await;
    assert_eq!(taken_by_others(&node), json!({"cpu": "2100m", "memory": "3Gi", "pods": "1"}));
}

#[tokio::test]
async fn a_cluster_too_large_for_one_request_keeps_its_heartbeat_and_its_jobs_and_says_so() {
    let stack = Stack::start(harness::simulated(1).await).await;
    // Each of these takes a megabyte of the request, as 1,250 usual nodes would.
    let taint = |number| {
        let key = format!("{}.example.com/t{number}", "a".repeat(200));
        json!({"key": key, "value": "v".repeat(15), "effect": "NoSchedule"})
    };
    let spec = json!({"taints": (0..4000).map(taint).collect::<Value>()});
    let names = ["big-1", "big-2", "big-3", "big-4", "big-5"];
    for name in names {
        add_node(&stack, name, json!({}), spec.clone()).await;
    }
    stack.status_when("it knows them all", |status| status["nodes"] == 6).await;
    stack.settle().await;

    let id = stack.submit("exit 0").await;
    stack.succeeded_once(&id).await;
    assert_eq!(stack.scheduler.last_request().unwrap().nodes.len(), 5);
    assert_eq!(stack.metric("slipway_lease_request_omitted_nodes"), Some(1.0));
    assert!(stack.metric("slipway_lease_request_bytes") > Some(4e6));
    assert_eq!(stack.metric("slipway_scheduler_reachable"), Some(1.0));
    let warning = "Lease requests leave out 1 of the nodes";
    assert!(stack.slipway(&["status"]).contains(warning));
    stack.executor.logged(warning).await;

    stack.lab.kubectl(&["delete", "node", names[0]]).unwrap();
    stack.executor.logged("fit the scheduler's 4 MiB whole").await;
    assert_eq!(stack.metric("slipway_lease_request_omitted_nodes"), Some(0.0));
    assert_eq!(stack.executor.log().matches("Lease requests leave out").count(), 1);
}
