//! What an app wrote stays on its own pod and in its own job's error.

use super::rig::{Rig, lease};
use super::statuses::*;
use crate::core::io::Note;

const SECRET: &str = "token=hunter2";

fn assert_private(rig: &Rig) {
    assert!(!rig.state.text.contains(SECRET), "{}", rig.state.text);
    for note in &rig.notes {
        if let Note::Decided { decision, .. } = note {
            assert!(!decision.summary.contains(SECRET), "{}", decision.summary);
        }
    }
}

#[test]
fn the_stored_verdict_of_a_vanished_pod_has_its_times_and_exit_code_and_not_its_words() {
    let settings = "{application: {debugEvents: {enabled: true}}, \
        slipway: {holdPods: false, state: {configMap: state}}}";
    let mut rig = Rig::new(3, settings);
    rig.ingests = false;
    rig.pass(1);
    rig.launch("a", "n1", &[]);
    rig.status("a", running);
    rig.delete("a", false);
    rig.status("a", saying(SECRET, exited(137)));
    rig.pass(1);
    rig.assert_says("a", SECRET);
    assert!(rig.pods.is_empty() && rig.state.text.contains(r#""exitCode":137"#));
    assert_private(&rig);

    rig.restart();
    rig.pass(5);
    assert_eq!(rig.reported("a"), "assigned running failed failed");
    assert_eq!(rig.events[2].1.created, rig.events[3].1.created);
    rig.assert_says("a", "container main ended with code 137");
}

#[test]
fn no_kind_of_rule_puts_an_apps_words_in_a_summary_or_on_the_jobs_next_pod() {
    let rule =
        "{name: r, phase: Failed, ranAtMost: App, container: {message: token}, action: Retry}";
    let category = "{name: c, rules: [{onTerminationMessage: {pattern: token}}]}";
    for settings in [
        String::new(),
        format!("slipway: {{rules: [{rule}]}}"),
        format!("application: {{errorCategories: {{enabled: true, categories: [{category}]}}}}"),
    ] {
        let mut rig = Rig::new(3, &settings);
        rig.launch("a", "n1", &[]);
        rig.status("a", saying(SECRET, exited(1)));
        rig.assert_says("a", SECRET);
        rig.launch("a.2", "n2", &[]);
        assert_private(&rig);
        assert!(!rig.pods["a"].to_string().contains(SECRET), "{settings}");
    }
}

#[test]
fn the_rest_of_a_gang_is_told_who_failed_and_not_what_it_wrote() {
    let mut rig = Rig::new(3, "");
    let policy =
        r#"{"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [1]}}]}"#;
    let gang = [
        ("armadaproject.io/gangId", "g"),
        ("armadaproject.io/gangCardinality", "2"),
        ("slipway/failure-policy", policy),
    ];
    rig.offer([lease("a", "n1", &gang), lease("b", "n2", &gang)]);
    ["a", "b"].into_iter().for_each(|job| rig.status(job, running));
    rig.status("a", saying(SECRET, exited(1)));
    rig.status("b", halted(137));
    rig.pass(5);
    rig.assert_says("a", SECRET);
    rig.assert_says("b", "job a failed on node n1: container main ended with code 1");
    assert!(!format!("{:?} {}", rig.error_of("b"), rig.pods["b"]).contains(SECRET));
    assert_private(&rig);
}
