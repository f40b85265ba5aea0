use serde_json::json;

use super::rig::Rig;
use super::statuses::*;
use crate::core::Input;
use crate::proto::{JobState, NodeInfo};

fn first_node(rig: &mut Rig) -> NodeInfo {
    rig.offer([]);
    rig.requests.last().unwrap().nodes[0].clone()
}

fn free_cpu(rig: &mut Rig) -> String {
    first_node(rig).available_resources["cpu"].string().into()
}

#[test]
fn a_run_is_under_its_node_from_creation_and_takes_room_while_bound_and_live() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    assert_eq!(first_node(&mut rig).run_ids_by_state["a"], JobState::Pending as i32);
    assert_eq!(free_cpu(&mut rig), "8");
    rig.status("a", running);
    assert_eq!(first_node(&mut rig).run_ids_by_state["a"], JobState::Running as i32);
    assert_eq!(free_cpu(&mut rig), "7");
    rig.status("a", exited(0));
    assert_eq!(free_cpu(&mut rig), "8");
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
fn the_pods_of_others_count_by_priority_and_are_topped_up_to_the_minimum() {
    let mut rig = Rig::new(1, "");
    let cpu = |amount: &str| json!({"resources": {"requests": {"cpu": amount}}});
    let mut sidecar = cpu("50m");
    sidecar["restartPolicy"] = "Always".into();
    let spec = json!({"nodeName": "n1", "priority": 7, "containers": [cpu("100m")], "initContainers": [cpu("200m"), sidecar]});
    rig.input(Input::Pod(
        serde_json::from_value(json!({"metadata": {"uid": "other"}, "spec": spec})).unwrap(),
    ));
    let allocated = first_node(&mut rig).non_armada_allocated_resources;
    let amount = |priority, name: &str| allocated[&priority].resources[name].string();
    assert_eq!([amount(7, "cpu"), amount(7, "pods")], ["250m", "1"]);
    assert_eq!([amount(2000001000, "cpu"), amount(2000001000, "memory")], ["750m", "200Mi"]);
    rig.relist();
    assert_eq!(free_cpu(&mut rig), "8");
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
