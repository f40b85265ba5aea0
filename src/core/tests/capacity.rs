use serde_json::json;

use super::rig::Rig;
use super::statuses::*;
use crate::armada::messages::proto::{JobState, NodeInfo};
use crate::core::Input;

fn first_node(rig: &mut Rig) -> NodeInfo {
    rig.offer([]);
    rig.requests.last().unwrap().nodes[0].clone()
}

#[test]
fn a_run_is_under_its_node_from_creation() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    assert_eq!(first_node(&mut rig).run_ids_by_state["a"], JobState::Pending as i32);
    rig.status("a", running);
    assert_eq!(first_node(&mut rig).run_ids_by_state["a"], JobState::Running as i32);
}

#[test]
fn what_the_scheduler_never_reads_is_left_out() {
    let mut rig = Rig::new(1, "");
    let node = first_node(&mut rig);
    assert_eq!(node.total_resources["cpu"].string(), "8");
    assert!(node.allocatable_resources.is_empty() && node.available_resources.is_empty());
    assert!(rig.requests.last().unwrap().resources.is_empty());
}

#[test]
fn the_runs_of_a_node_that_is_gone_are_still_listed() {
    let mut rig = Rig::new(1, "");
    rig.launch("bound", "n1", &[]);
    rig.launch("unbound", "n1", &[]);
    rig.status("bound", running);
    rig.input(Input::NodeDeleted("n1".into()));
    rig.offer([]);
    assert_eq!(rig.requests.last().unwrap().unassigned_job_run_ids, ["bound", "unbound"]);
}

#[test]
fn the_pods_of_others_are_added_up_and_topped_up_to_the_minimum() {
    let mut rig = Rig::new(1, "");
    let cpu = |amount: &str| json!({"resources": {"requests": {"cpu": amount}}});
    let mut sidecar = cpu("50m");
    sidecar["restartPolicy"] = "Always".into();
    let spec = json!({"nodeName": "n1", "priority": 7, "containers": [cpu("100m")], "initContainers": [cpu("1200m"), sidecar]});
    rig.input(Input::Pod(
        serde_json::from_value(json!({"metadata": {"uid": "other"}, "spec": spec})).unwrap(),
    ));
    let allocated = |rig: &mut Rig| {
        let by_priority = first_node(rig).non_armada_allocated_resources;
        assert_eq!(Vec::from_iter(by_priority.keys()), [&2000001000]);
        let amounts = by_priority[&2000001000].resources.iter();
        amounts.map(|(name, it)| format!("{name}={}", it.string())).collect::<Vec<_>>()
    };
    assert_eq!(allocated(&mut rig), ["cpu=1250m", "memory=200Mi", "pods=1"]);
    rig.relist();
    assert_eq!(allocated(&mut rig), ["cpu=1", "memory=200Mi"]);
}

#[test]
fn taints_give_a_node_its_type_its_pool_and_whether_it_is_schedulable() {
    let mut rig = Rig::new(1, "kubernetes: {toleratedTaints: [gpu]}");
    let mut tainted = |keys: &[&str]| {
        let taints: Vec<_> =
            keys.iter().map(|key| json!({"key": key, "effect": "NoSchedule"})).collect();
        rig.edit_node("n1", |node| node["spec"]["taints"] = taints.into());
        let node = first_node(&mut rig);
        format!("{} {} {}", node.node_type, node.pool, node.unschedulable)
    };
    assert_eq!(tainted(&["gpu"]), "gpu default false");
    assert_eq!(tainted(&["other"]), "none default true");
    assert_eq!(
        tainted(&["gpu", "armadaproject.io/reservation"]),
        "armadaproject.io/reservation,gpu default-reserved false"
    );
}
