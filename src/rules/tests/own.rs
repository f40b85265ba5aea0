//! `slipway.rules`.

use super::scene::{DEFAULTS, GPU_LOST, HOUR, Scene, at, rules};
use crate::model::Blame;
use crate::rules::{Action, Layer, Rules};

fn rule(fields: &str) -> Rules {
    rules(&format!("slipway: {{rules: [{{name: mine, {fields}}}]}}"))
}

#[test]
fn a_preflight_check_sends_the_job_elsewhere_and_blames_the_node() {
    let preflight = rule(
        "phase: Failed, ranAtMost: InitOnly, container: {name: ^preflight$, exitCodes: [42]}, \
         action: Retry, blame: Node, hint: Bad GPU.",
    );
    let verdict = Scene::case("preflight-exit-42").judged(&preflight, 0);
    assert_eq!(
        (verdict.action, verdict.layer, verdict.blame),
        (Action::Retry, Layer::Operator, Blame::Node)
    );
    assert!(verdict.message.ends_with("Bad GPU."));
    assert_eq!(Scene::failed().exits("preflight", 42).outcome(&preflight, 0), "Fail default");
}

#[test]
fn the_tests_of_a_container_must_pass_on_one_container() {
    let both = rule(
        "phase: Failed, ranAtMost: App, container: {name: main, exitCodes: [2]}, action: RetryInPlace",
    );
    assert_eq!(Scene::failed().exits("main", 2).outcome(&both, 0), "RetryInPlace mine");
    assert_eq!(
        Scene::failed().exits("main", 1).exits("other", 2).outcome(&both, 0),
        "Fail default"
    );
}

#[test]
fn a_name_alone_matches_only_a_container_that_failed() {
    let named = rule("phase: Failed, ranAtMost: App, container: {name: main}, action: Retry");
    assert_eq!(
        Scene::pending().phase("Failed").exits("init", 1).outcome(&named, 0),
        "Fail default"
    );
    assert_eq!(
        Scene::failed().exits("main", 0).exits("other", 1).outcome(&named, 0),
        "Fail default"
    );
}

#[test]
fn all_matchers_of_a_rule_must_match() {
    let all = rule(
        "phase: Failed, action: Retry, pod: {reason: ^Odd$}, event: {type: Warning, message: ^odd}, \
         condition: {type: Sick, status: 'True'}",
    );
    let steps: [fn(Scene) -> Scene; 3] = [
        |scene| scene.because("Odd", ""),
        |scene| scene.warns("Any", "(combined from similar events): odd", 0, 0),
        |scene| scene.condition("Sick", "True", "", 0),
    ];
    for left_out in 0..=steps.len() {
        let taken = steps.iter().enumerate().filter(|(index, _)| *index != left_out);
        let scene =
            taken.fold(Scene::failed().never_created("main"), |scene, (_, step)| step(scene));
        assert_eq!(scene.judged(&all, 0).rule == "mine", left_out == steps.len());
    }
}

#[test]
fn an_operators_rule_comes_before_armadas_checks_and_the_builtin_rules() {
    let layered = rules(
        "slipway: {rules: [{name: mine, phase: Failed, pod: {message: GPU}, action: Fail}]}\n\
         kubernetes: {failedPodChecks: {podStatuses: [{regexp: .*}]}}",
    );
    assert_eq!(
        Scene::refused("UnexpectedAdmissionError", GPU_LOST).outcome(&layered, 0),
        "Fail mine"
    );
}

#[test]
fn a_rule_in_its_grace_period_holds_back_every_layer_below() {
    let patient =
        rule("phase: Pending, event: {reason: FailedScheduling}, after: 1h, action: Fail");
    let scene = Scene::silent().unscheduled().warns("FailedScheduling", "", 10, 20);
    assert_eq!(scene.judged(&patient, 900).until, Some(at(HOUR + 10)));
    assert_eq!(scene.outcome(&patient, HOUR + 10), "Fail mine");
}

#[test]
fn doubt_counts_as_the_app_having_run() {
    let any = |most| rule(&format!("phase: Failed, ranAtMost: {most}, pod: {{}}, action: Retry"));
    assert_eq!(Scene::failed().outcome(&any("InitOnly"), 0), "Fail default");
    assert_eq!(Scene::failed().outcome(&any("App"), 0), "Retry mine");
}

#[test]
fn events_after_a_start_are_needed_only_by_rules_that_could_read_them() {
    let on_events = |most| {
        rule(&format!("phase: Failed, ranAtMost: {most}, event: {{reason: X}}, action: Fail"))
    };
    assert!(!DEFAULTS.reads_events_after_start());
    assert!(!on_events("InitOnly").reads_events_after_start());
    assert!(on_events("App").reads_events_after_start());
}
