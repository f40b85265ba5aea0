//! What a lease request says about nodes.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway::harness::proto::{JobState, NodeInfo, Quantity};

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
async fn the_pods_of_others_count_by_priority_and_are_topped_up_to_the_minimum() {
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

    let node =
        reported(&stack, "node-1", |node| node.non_armada_allocated_resources.contains_key(&1000))
            .await;
    let by_priority = node.non_armada_allocated_resources.iter();
    let expected = json!({
        "0": {"cpu": "100m", "memory": "150Mi", "pods": "1"},
        "1000": {"cpu": "300m", "memory": "150Mi", "pods": "1"},
        "2000001000": {"cpu": "600m"},
    });
    assert_eq!(
        by_priority
            .map(|(priority, it)| (priority.to_string(), amounts(&it.resources)))
            .collect::<Value>(),
        expected
    );
    assert_eq!(amounts(&node.available_resources)["cpu"], "63600m");
}

#[tokio::test]
async fn a_run_takes_its_largest_init_container_or_its_app_plus_its_sidecars() {
    let stack = Stack::start(harness::simulated(1).await).await;
    let (mut init, mut sidecar) =
        (requesting("init", "2", "1Gi"), requesting("sidecar", "100m", "1Gi"));
    (init["command"], sidecar["restartPolicy"]) = (json!(["sh", "-c", "exit 0"]), json!("Always"));
    let spec = json!({"initContainers": [init, sidecar], "containers": [requesting("app", "250m", "2Gi")]});
    let id = stack.scheduler.submit(&stack.job_from(spec).await);

    let run = stack.running(&id).await.runs.remove(0).id;
    let node = reported(&stack, "node-1", |node| {
        node.run_ids_by_state.get(&run) == Some(&JobState::Running.into())
    })
    .await;
    let available = amounts(&node.available_resources);
    assert_eq!([&available["cpu"], &available["memory"]], ["61900m", "509Gi"]);
}
