use super::rig::Rig;
use super::statuses::*;

#[test]
fn a_standby_repeats_no_report_and_keeps_no_run_whose_pod_is_gone() {
    let mut rig = Rig::new(3, "");
    rig.start_standby();
    for job in ["runs", "done", "gone"] {
        rig.launch(job, "n1", &[]);
        rig.status(job, running);
    }
    rig.status("done", exited(0));
    rig.cancel("gone");
    rig.status("gone", exited(137));
    rig.pass(10);
    let standby = rig.standby.as_ref().unwrap();
    assert_eq!((standby.runs().count(), standby.status().runs.len()), (2, 0));

    rig.fail_over();
    rig.status("runs", exited(0));
    assert_eq!(["runs", "done"].map(|run| rig.reported(run)), ["assigned running succeeded"; 2]);
    assert_eq!(rig.creates("runs").len(), 1);
}

#[test]
fn a_standby_knows_the_quarantine_and_the_attempts_of_pods_that_are_gone() {
    let mut rig = Rig::new(3, "");
    rig.start_standby();
    for job in ["a", "b", "c"] {
        rig.launch(job, "n1", &[]);
        rig.status(job, refused);
        rig.delete(job, true);
    }
    rig.fail_over();
    assert_eq!(rig.closed_nodes(), ["n1"]);
    rig.launch("a.2", "n2", &[]);
    assert_eq!(rig.pod("a").annotations.lineage.unwrap().history.attempts.len(), 1);
}
