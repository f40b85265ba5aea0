use super::rig::{Rig, error, lease};
use super::statuses::*;
use crate::core::io::{Note, StoreCall};
use crate::model::state::State;

const SETTINGS: &str = "{application: {maxLeasedJobs: 1000}, slipway: {state: {configMap: state}}}";

/// Every create is refused, and the scheduler acts on no report.
fn refusing(message: &str) -> Rig {
    let (mut rig, refusal) = (Rig::new(3, SETTINGS), error(422, message));
    rig.pass(1);
    rig.api_fault = Box::new(move |_| Some(refusal.clone()));
    rig.ingests = false;
    rig
}

fn stored(rig: &Rig) -> usize {
    State::decode(&rig.state.text).unwrap().verdicts.len()
}

fn complaints(rig: &Rig) -> Vec<&str> {
    let problems = rig.notes.iter().filter_map(|note| match note {
        Note::Store { problem } => Some(problem.as_deref().unwrap_or("none")),
        _ => None,
    });
    problems.collect()
}

#[test]
fn a_verdict_with_no_pod_is_stored_before_it_is_reported_and_repeated_after_a_crash() {
    let mut rig = refusing("invalid");
    rig.store_fault = Box::new(|_| Some(error(503, "away")));
    rig.launch("a", "n1", &[]);
    rig.pass(60);
    assert_eq!(rig.reported("a"), "");
    rig.store_fault = Box::new(|_| None);
    rig.pass(1);

    rig.api_fault = Box::new(|_| None);
    rig.restart();
    rig.pass(5);
    assert_eq!(rig.reported("a"), "failed failed");
    assert!(rig.events[0] == rig.events[1] && rig.pods.is_empty());
    rig.cancel("a");
    rig.pass(11);
    assert_eq!(stored(&rig), 0);
}

#[test]
fn a_verdict_on_a_run_that_ended_while_no_executor_was_up_is_removed() {
    let mut rig = refusing("invalid");
    rig.ingests = true;
    rig.launch("a", "n1", &[]);
    assert_eq!((stored(&rig), rig.reported("a").as_str()), (1, "failed"));
    rig.restart();
    rig.pass(11);
    assert_eq!((stored(&rig), rig.reported("a").as_str()), (0, "failed"));
}

#[test]
fn a_burst_costs_few_writes_and_what_does_not_fit_is_reported_all_the_same() {
    let mut rig = refusing(&"x".repeat(1000));
    rig.offer((0..1000).map(|n| lease(&format!("j{n}"), "n1", &[])));
    rig.pass(2);
    assert_eq!(rig.events.len(), 1000);
    assert!(rig.state_writes <= 3 && stored(&rig) > 300 && rig.state.text.len() < 520 << 10);
    assert_eq!(complaints(&rig)[0], "it is full, at 512 KiB");
}

#[test]
fn a_store_that_is_corrupt_newer_or_not_writable_is_named_once_and_left_as_it_is() {
    for (text, cause) in [("{", "corrupt"), (r#"{"format": 2}"#, "format 2"), ("", "forbidden")] {
        let mut rig = refusing("invalid");
        rig.state.text = text.into();
        rig.store_fault =
            Box::new(|call| matches!(call, StoreCall::Write(_)).then(|| error(403, "forbidden")));
        rig.restart();
        rig.launch("a", "n1", &[]);
        rig.pass(300);
        assert_eq!((rig.reported("a").as_str(), rig.state.text.as_str()), ("failed", text));
        assert!(matches!(complaints(&rig)[..], [only] if only.contains(cause)), "{text}");

        rig.state.text.clear();
        rig.store_fault = Box::new(|_| None);
        rig.pass(61);
        rig.launch("b", "n1", &[]);
        assert_eq!((stored(&rig), rig.core.status().state_error), (1, None));
    }
}

#[test]
fn a_verdict_on_a_pod_that_is_about_to_vanish_is_stored_too_and_no_other() {
    let mut rig = Rig::new(3, SETTINGS);
    rig.ingests = false;
    for job in ["drained", "kept"] {
        rig.pass(1);
        rig.launch(job, "n1", &[]);
        rig.status(job, running);
    }
    rig.edit("drained", |pod| pod["metadata"]["finalizers"] = serde_json::json!(["other"]));
    rig.delete("drained", false);
    rig.status("drained", exited(137));
    rig.status("kept", exited(1));
    rig.pass(1);
    assert_eq!(stored(&rig), 1);

    rig.pods.remove("drained");
    rig.restart();
    rig.pass(5);
    assert_eq!(rig.reported("drained"), "assigned running failed failed");
    assert_eq!(rig.creates("drained").len(), 1);
}
