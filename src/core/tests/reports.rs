use std::cell::Cell;
use std::rc::Rc;

use prost::Message;

use super::rig::{Rig, error, lease};
use super::statuses::*;
use crate::core::io::{ApiError, Call, ReportError};

#[test]
fn nothing_is_reported_before_its_verdict_is_on_the_pod() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.api_fault = Box::new(|_| Some(ApiError::default()));
    rig.status("a", refused);
    rig.pass(600);
    assert_eq!(rig.told("a"), "assigned");
    rig.api_fault = Box::new(|_| None);
    rig.pass(10);
    assert_eq!(rig.told("a"), "assigned returned");
}

#[test]
fn a_run_whose_marks_are_refused_for_good_still_ends() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.api_fault = Box::new(|call| {
        matches!(call, Call::Patch { .. }).then(|| error(400, "a webhook denied it"))
    });
    rig.status("a", refused);
    rig.pass(700);
    assert_eq!((rig.told("a").as_str(), rig.pods.len()), ("assigned returned", 0));
}

#[test]
fn a_repeat_after_a_crash_is_the_same_event() {
    let mut rig = Rig::new(1, "");
    rig.ingests = false;
    rig.api_fault = Box::new(|call| {
        matches!(call, Call::Patch { patch, .. } if patch.decision.is_none())
            .then(ApiError::default)
    });
    rig.launch("a", "n1", &[]);
    rig.status("a", refused);
    rig.pass(30);
    // As the kubelet does once a refused pod is annotated.
    rig.edit("a", |pod| {
        pod["status"]["containerStatuses"] =
            never_started(Default::default())["containerStatuses"].take()
    });
    rig.restart();
    assert_eq!(rig.told("a"), "assigned returned assigned returned");
    assert_eq!(rig.events[..2], rig.events[2..]);
}

#[test]
fn an_hour_without_the_scheduler_loses_nothing_and_adds_nothing() {
    let mut rig = Rig::new(1, "");
    rig.report_fault = Box::new(|_| Some(ReportError::Away));
    rig.launch("a", "n1", &[]);
    rig.status("a", running);
    rig.status("a", exited(0));
    rig.pass(3600);
    assert_eq!(rig.core.status().unsent_events, 3);
    rig.report_fault = Box::new(|_| None);
    rig.pass(5);
    assert_eq!(rig.told("a"), "assigned running succeeded");
}

#[test]
fn batches_stay_within_the_limit_and_a_huge_message_is_cut_to_fit() {
    let mut rig = Rig::new(1, "client: {maxMessageSizeBytes: 1500}");
    let largest = Rc::new(Cell::new(0));
    let seen = largest.clone();
    rig.report_fault = Box::new(move |list| {
        seen.set(seen.get().max(list.encoded_len()));
        None
    });
    rig.offer((0..50).map(|n| lease(&format!("j{n}"), "n1", &[])));
    rig.status("j0", |now| {
        let mut status = exited(1)(now);
        status["containerStatuses"][0]["state"]["terminated"]["message"] = "é".repeat(5000).into();
        status
    });
    rig.pass(3);
    assert_eq!((rig.events.len(), rig.told("j0").as_str()), (52, "assigned running failed"));
    assert!((1000..=1500).contains(&largest.get()), "{}", largest.get());
}

#[test]
fn an_event_that_the_scheduler_will_not_take_blocks_no_other() {
    for fault in [ReportError::Refused, ReportError::Failed] {
        let mut rig = Rig::new(1, "");
        rig.report_fault =
            Box::new(move |list| format!("{list:?}").contains("poison").then_some(fault));
        rig.offer(["a", "b", "c", "poison", "x", "y", "z"].map(|run| lease(run, "n1", &[])));
        rig.status("poison", exited(0));
        rig.pass(20);
        assert_eq!(rig.events.len(), 6, "{fault:?}");
        rig.report_fault = Box::new(|_| None);
        rig.pass(70);
        assert!(rig.told("poison").ends_with("succeeded"), "{fault:?}");
    }
}

#[test]
fn marks_are_written_again_once_they_are_no_longer_refused() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.strips_marks = true;
    rig.status("a", running);
    rig.pass(600);
    assert!(rig.calls.len() < 100);
    rig.strips_marks = false;
    rig.pass(70);
    rig.status("a", exited(1));
    assert!(rig.pod("a").marks.running_reported && rig.pod("a").marks.decision.is_some());
}

#[test]
fn a_verdict_that_is_not_for_this_pod_is_ignored() {
    let mut rig = Rig::new(1, "");
    rig.offer([lease("a", "n1", &[]), lease("b", "n1", &[])]);
    rig.status("a", refused);
    let verdict = rig.pods["a"]["metadata"]["annotations"][crate::model::keys::VERDICT].clone();
    rig.edit("b", |pod| pod["metadata"]["annotations"][crate::model::keys::VERDICT] = verdict);
    rig.status("b", exited(0));
    assert_eq!(rig.told("b"), "assigned running succeeded");
}

#[test]
fn a_run_that_was_set_aside_gets_its_turn_while_others_keep_coming() {
    use crate::core::outbox::{Outbox, Receipt};
    use crate::model::{Identity, Time};
    let mut outbox = Outbox::new(1000);
    let mut send = |run: &str, result, now| {
        outbox.push(
            &Identity { run: run.into(), ..Default::default() },
            Receipt::Nothing,
            Default::default(),
        );
        outbox.next_batch(now).unwrap();
        outbox.settle(result, now)
    };
    send("aside", Err(ReportError::Failed), Time::EPOCH);
    let later = Time::EPOCH + std::time::Duration::from_secs(1);
    assert_eq!(send("new", Ok(()), later), [("aside".into(), Receipt::Nothing)]);
}
