use std::collections::BTreeSet;

use serde_json::json;

use super::scene::{DEFAULTS, GPU_LOST, HOUR, REFUSED, RUNC, Scene, at, rules};
use crate::config::{Pattern, RuleAction};
use crate::model::{Blame, Ran};
use crate::rules::lint::samples;
use crate::rules::matcher::passes;
use crate::rules::{Action, BUILTIN};

const MINUTE: u64 = 60;

fn unknown_gpu(id: &str) -> String {
    format!(
        "{RUNC}error running prestart hook #0: exit status 1, stdout: , stderr: \
         nvidia-container-cli: device error: {id}: unknown device: unknown"
    )
}

fn missing_path(path: &str) -> String {
    format!(
        "failed to create containerd task: failed to fulfil mount request: open {path}: \
         no such file or directory"
    )
}

#[test]
fn every_rule_decides_some_pod() {
    let mut scenes = Vec::new();
    for sample in samples::all() {
        let scene = Scene::showing(sample.place, sample.reason, sample.message);
        assert_eq!(scene.judged(&DEFAULTS, HOUR).rule, sample.rule);
        scenes.push(scene);
        if sample.place == "ended" {
            scenes.push(Scene::showing("waiting", "CreateContainerError", sample.message));
        }
    }
    let unstarted = || Scene::failed().never_created("main");
    let stuck = [
        Scene::pending(),
        Scene::pending().warns("Novel", "", 9, 9),
        Scene::silent().waits("main", "NovelError", ""),
    ];
    scenes.extend(stuck.iter().map(|scene| scene.clone().runs("other", 1)).chain(stuck.clone()));
    scenes.extend([
        unstarted().because("DeadlineExceeded", ""),
        unstarted().because("Preempting", ""),
        Scene::refused(
            "UnexpectedAdmissionError",
            "maximum request size for shared resources is 1",
        ),
        unstarted().because("Evicted", "The node was low on resource: a. Container b was using 2"),
        unstarted().condition("DisruptionTarget", "True", "PreemptionByScheduler", 1),
        Scene::pending().exits("sidecar", 1),
        Scene::pending().mounting("/data"),
    ]);
    for (place, reason) in [("ended", "StartError"), ("waiting", "CreateContainerError")] {
        scenes.push(Scene::showing(place, reason, &unknown_gpu("7")).with_visible_gpus("7"));
        scenes.push(Scene::showing(place, reason, &missing_path("/data")).mounting("/data"));
    }
    let decided: BTreeSet<_> = scenes.iter().map(|it| it.judged(&DEFAULTS, HOUR).rule).collect();
    let idle = BUILTIN.iter().filter(|rule| !decided.contains(rule.name.as_str()));
    assert_eq!(idle.map(|rule| rule.name.as_str()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_rule_retries_what_ran_or_what_it_blames_on_the_job() {
    for rule in BUILTIN.iter() {
        assert!(!rule.hint.is_empty(), "{}", rule.name);
        if rule.action != RuleAction::Fail {
            assert!(rule.ran_at_most < Ran::App && rule.blame != Blame::Job, "{}", rule.name);
        }
    }
}

#[test]
fn no_catch_all_blames_the_node() {
    // Each of these matches a reason that a kubelet gives for one fault of the node alone.
    let by_reason = [
        "node-out-of-resources",
        "node-shutting-down",
        "node-no-longer-fits",
        "node-lacks-feature",
        "node-refused",
        "network-not-ready",
    ];
    let openings = [
        "",
        "Pod was rejected: ",
        "Failed to create pod sandbox: rpc error: code = Unknown desc = ",
        "failed to setup network for sandbox \"0123\": plugin type=\"cni\" failed (add): ",
        "MountVolume.SetUp failed for volume \"v\" : rpc error: code = Internal desc = ",
        "failed to pull and unpack image \"a\": ",
        "container create failed: ",
        &format!("{RUNC}error during container init: error running prestart hook #0: "),
    ];
    let is_choosy =
        |test: &Option<Pattern>| !openings.iter().any(|it| passes(test, &format!("{it}novel")));
    let mut catch_alls = Vec::new();
    for rule in BUILTIN.iter().filter(|rule| rule.blame == Blame::Node) {
        let tests = [
            rule.pod.as_ref().map(|it| &it.message),
            rule.container.as_ref().map(|it| &it.message),
            rule.event.as_ref().map(|it| &it.message),
        ];
        if !tests.into_iter().flatten().any(is_choosy) {
            catch_alls.push(rule.name.as_str());
        }
    }
    assert_eq!(catch_alls, by_reason);
    for reason in ["UnexpectedAdmissionError", "UnknownReason", "Novel"] {
        let verdict = Scene::refused(reason, "Pod was rejected: novel").judged(&DEFAULTS, 0);
        assert_eq!(verdict.blame, Blame::Cluster, "{reason}");
    }
}

#[test]
fn a_completed_init_container_changes_no_verdict() {
    for sample in samples::all().filter(|it| matches!(it.place, "ended" | "refused")) {
        let scene = Scene::showing(sample.place, sample.reason, sample.message);
        let expected = scene.outcome(&DEFAULTS, 5);
        assert_eq!(scene.exits("init", 0).outcome(&DEFAULTS, 5), expected);
    }
}

#[test]
fn an_init_container_that_fails_is_the_jobs_fault_unless_it_was_stopped() {
    let scene = Scene::pending().phase("Failed").exits("init", 143);
    let verdict = scene.judged(&DEFAULTS, 5);
    assert_eq!((verdict.action, verdict.blame), (Action::Fail, Blame::Job));
    let drained = scene.condition("DisruptionTarget", "True", "EvictionByEvictionAPI", 1);
    assert_eq!(drained.outcome(&DEFAULTS, 5), "Retry disrupted-before-start");
}

/// The changelog gives this rule.
#[test]
fn one_rule_keeps_a_failed_pod_from_running_its_init_containers_again() {
    let strict = rules(
        "slipway: {rules: [{name: init-ran, phase: Failed, ranAtMost: InitOnly, \
         event: {reason: ^Started$}, action: Fail}]}",
    );
    assert_eq!(Scene::case("start-gpu-lost-after-init").outcome(&strict, HOUR), "Fail init-ran");
    let outcome = Scene::case("report-start-nvidia-driver-mismatch").outcome(&strict, HOUR);
    assert_eq!(outcome, "Retry gpu-driver-broken");
}

#[test]
fn a_pod_that_ran_too_far_for_a_retry_keeps_its_rules_hint_and_blame() {
    for sample in samples::all().filter(|it| it.place != "refused") {
        let scene = Scene::showing(sample.place, sample.reason, sample.message);
        let plain = scene.judged(&DEFAULTS, HOUR);
        let late = scene.annotated("slipway/ran", "App").judged(&DEFAULTS, HOUR);
        assert_eq!((late.action, late.blame), (Action::Fail, plain.blame), "{}", sample.rule);
        assert!(late.hint.starts_with(&*plain.hint), "{}: {}", sample.rule, late.hint);
    }
    let unknown = Scene::showing("ended", "StartError", "a fault at /data").exits("init", 0);
    assert!(unknown.judged(&DEFAULTS, 5).hint.starts_with("No rule knows"));
}

#[test]
fn a_start_that_was_cut_off_may_have_run() {
    let retrying = rules(
        "slipway: {rules: [{name: r, phase: Failed, container: {reason: Error}, action: Retry}]}",
    );
    for message in [
        "failed to start containerd task \"0123\": context deadline exceeded",
        "failed to start containerd task \"0123\": ttrpc: closed",
        "failed to update container \"0123\" state: write /var/lib/0123: no space left on device",
    ] {
        let scene = Scene::showing("ended", "StartError", message);
        assert_eq!(scene.judged(&DEFAULTS, 5).ran, Ran::App, "{message}");
        assert_eq!(scene.outcome(&DEFAULTS, 5), "Fail start-interrupted");
        assert_eq!(scene.outcome(&retrying, 5), "Fail start-interrupted");
    }
}

#[test]
fn an_unknown_gpu_is_the_jobs_fault_if_the_job_named_it() {
    let scene = || Scene::showing("ended", "StartError", &unknown_gpu("7"));
    assert_eq!(scene().outcome(&DEFAULTS, 5), "Retry gpu-missing");
    assert_eq!(scene().with_visible_gpus("all").outcome(&DEFAULTS, 5), "Retry gpu-missing");
    for named in [scene().with_visible_gpus("0,7"), scene().with_visible_gpus(7)] {
        assert_eq!(named.outcome(&DEFAULTS, 5), "Fail gpu-named-by-job");
    }
    let by_cdi = Scene::case("nvidia-jit-cdi-gpu-not-found").with_visible_gpus("GPU-0123");
    assert_eq!(by_cdi.outcome(&DEFAULTS, 5), "Fail gpu-named-by-job");
}

#[test]
fn a_missing_path_is_the_jobs_fault_if_the_job_mounts_it() {
    let scene = || Scene::showing("ended", "StartError", &missing_path("/opt/nvidia"));
    assert_eq!(scene().mounting("/opt").outcome(&DEFAULTS, 5), "Retry gpu-files-missing");
    for path in ["/opt/nvidia", "/opt//nvidia/"] {
        assert_eq!(scene().mounting(path).outcome(&DEFAULTS, 5), "Fail host-path-missing");
    }
}

/// As kubelet 1.34 and containerd word it, with and without a type that asks for creation.
#[test]
fn a_host_path_that_cannot_be_made_is_the_jobs_fault() {
    let by_kubelet = |fault: &str| {
        let message = format!("MountVolume.SetUp failed for volume \"v\" : {fault}");
        Scene::showing("event", "FailedMount", &message).outcome(&DEFAULTS, HOUR)
    };
    let by_runtime = |fault: &str| {
        let message = format!("failed to generate container \"0123\" spec: {fault}");
        Scene::showing("waiting", "CreateContainerError", &message).outcome(&DEFAULTS, HOUR)
    };
    for fault in [
        "mkdir /proc/nope: no such file or directory",
        "mkdir /etc/passwd: not a directory",
        "mkdir /sys/nope: operation not permitted",
        "open /sys/nope: permission denied",
    ] {
        assert_eq!(by_kubelet(fault), "Fail host-path-uncreatable");
        let fault = format!("failed to mkdir \"/a/b\": {fault}");
        assert_eq!(by_runtime(&fault), "Fail mount-invalid-pending");
    }
    let below_a_file = "failed to stat \"/etc/passwd/x\": stat /etc/passwd/x: not a directory";
    assert_eq!(by_runtime(below_a_file), "Fail mount-invalid-pending");
    let own = "mkdir /var/lib/kubelet/pods/0/volumes/kubernetes.io~secret: read-only file system";
    assert_eq!(by_kubelet(own), "Retry volume-node-broken");
}

#[test]
fn an_unknown_start_error_is_retried_only_if_it_can_echo_nothing() {
    let outcome = |message| Scene::showing("ended", "StartError", message).outcome(&DEFAULTS, 5);
    assert_eq!(outcome("a fault of a later runtime"), "Retry start-failed");
    for message in ["a fault at /data", "a fault in \"this\"", "a fault in `this`", ""] {
        assert_eq!(outcome(message), "Fail default");
    }
    assert_eq!(outcome("context deadline exceeded"), "Fail start-interrupted");
}

#[test]
fn a_pod_that_is_about_to_fail_is_left_to_the_rules_for_failed_pods() {
    let message = format!("{RUNC}exec: \"x\": permission denied");
    for name in ["main", "init"] {
        let scene = Scene::pending().ends(name, 128, "StartError", &message);
        assert_eq!(scene.outcome(&DEFAULTS, 10), "Wait command-invalid-pending");
        assert_eq!(scene.outcome(&DEFAULTS, 6 * MINUTE), "Fail command-invalid-pending");
    }
    let one_of_two = Scene::pending().ends("other", 128, "StartError", &message);
    assert_eq!(one_of_two.outcome(&DEFAULTS, 10), "Fail command-invalid-pending");
}

#[test]
fn a_grace_period_runs_from_when_the_fault_began() {
    let scene = Scene::silent().waits("main", "ErrImagePull", REFUSED).warns(
        "Failed",
        &format!("Failed to pull image \"a\": {REFUSED}"),
        20 * MINUTE,
        21 * MINUTE,
    );
    let verdict = scene.judged(&DEFAULTS, 21 * MINUTE);
    assert_eq!((verdict.action, verdict.then), (Action::Wait, Some(Action::Retry)));
    assert_eq!(verdict.until, Some(at(20 * MINUTE + 200)));
    assert_eq!(scene.outcome(&DEFAULTS, 20 * MINUTE + 200), "Retry registry-unreachable");
}

#[test]
fn a_slow_pull_gets_its_hour_whatever_was_overcome_before_it() {
    let pulling = |scene: Scene| scene.notes("Pulling", "Pulling image \"big\"", 30);
    let missing = r#"MountVolume.SetUp failed for volume "v" : secret "late" not found"#;
    let failed_once = Scene::silent().waits("main", "ErrImagePull", REFUSED);
    for scene in [
        Scene::pending(),
        Scene::pending().warns("FailedScheduling", "0/3 nodes are available", 0, 5),
        Scene::pending().warns("FailedMount", missing, 0, 45),
        Scene::pending().warns("FailedCreatePodSandBox", "no IP addresses", 0, 30),
        Scene::pending().warns("DNSConfigForming", "Nameserver limits were exceeded", 30, 30),
        failed_once.warns("Failed", &format!("Failed to pull image \"big\": {REFUSED}"), 9, 9),
    ] {
        let scene = pulling(scene);
        assert_eq!(scene.outcome(&DEFAULTS, HOUR + 29), "Wait silent-wait", "{scene:?}");
        assert_eq!(scene.outcome(&DEFAULTS, HOUR + 30), "Retry silent-wait");
    }
}

#[test]
fn a_mount_that_hangs_without_a_word_is_retried_and_is_no_evidence_against_its_node() {
    let scene = Scene::pending().mounting("/data");
    assert_eq!(scene.outcome(&DEFAULTS, 449), "Wait volume-mount-hangs");
    assert_eq!(scene.outcome(&DEFAULTS, 450), "Retry volume-mount-hangs");
    assert_eq!(scene.judged(&DEFAULTS, 450).obstacle, None);
    for scene in [
        Scene::pending(),
        scene.clone().notes("Pulling", "Pulling image \"big\"", 30),
        scene.condition("PodReadyToStartContainers", "True", "", 30),
    ] {
        assert_eq!(scene.outcome(&DEFAULTS, 450), "Wait silent-wait", "{scene:?}");
    }
}

#[test]
fn a_secret_that_has_come_fails_no_job_while_another_volume_cannot_be_mounted() {
    let secret = r#"MountVolume.SetUp failed for volume "token" : secret "token" not found"#;
    let server = r#"MountVolume.SetUp failed for volume "data" : mount.nfs: Connection timed out"#;
    for (secret_last_seen, expected) in
        [(64, "Retry volume-not-mounted"), (370, "Fail volume-source-missing")]
    {
        let scene = Scene::pending().warns("FailedMount", secret, 0, secret_last_seen);
        let scene = scene.warns("FailedMount", server, 0, 440).repeated(9);
        assert_eq!(scene.outcome(&DEFAULTS, 450), expected);
    }
}

#[test]
fn an_error_whose_event_trails_its_status_gets_its_whole_wait_after_a_slow_step() {
    for (step, reason, message, wait) in [
        ("Pulling", "ErrImagePull", "failed to resolve reference: 403 Forbidden", 200),
        ("Pulled", "CreateContainerConfigError", r#"secret "token" not found"#, 330),
    ] {
        let scene = Scene::pending().waits("main", reason, message).notes(step, "", 400);
        let verdict = scene.judged(&DEFAULTS, 401);
        assert_eq!((verdict.until, verdict.then), (Some(at(400 + wait)), Some(Action::Fail)));
    }
}

#[test]
fn a_pull_that_keeps_failing_gets_no_credit_for_trying_again() {
    let scene = (Scene::silent().waits("main", "ErrImagePull", REFUSED))
        .warns("Failed", &format!("Failed to pull image \"a\": {REFUSED}"), 0, 190)
        .repeated(5)
        .notes("Pulling", "Pulling image \"a\"", 240);
    assert_eq!(scene.outcome(&DEFAULTS, 250), "Retry registry-unreachable");
}

#[test]
fn a_backoff_is_judged_by_the_latest_failed_pull_of_its_own_container() {
    let pull = |cause: &str| format!("Failed to pull image \"a\": {cause}");
    let scene = (Scene::silent().waits("main", "ImagePullBackOff", "Back-off pulling image \"a\""))
        .warns("Failed", &pull("manifest unknown"), 0, 5)
        .about("spec.containers{main}")
        .warns("Failed", &pull(REFUSED), 9, 9);
    assert_eq!(
        scene.clone().about("spec.containers{main}").outcome(&DEFAULTS, HOUR),
        "Retry registry-unreachable"
    );
    assert_eq!(
        scene.about("spec.containers{other}").outcome(&DEFAULTS, HOUR),
        "Fail image-missing"
    );
}

#[test]
fn a_running_init_container_is_left_to_its_own_deadline() {
    let scene = Scene::pending().runs("init", 0).warns("DNSConfigForming", "", 9, 2 * HOUR);
    let patient = rules("kubernetes: {pendingPodChecks: {deadlineForInitContainers: 3h}}");
    assert_eq!(scene.outcome(&patient, 2 * HOUR), "Wait deadlineForInitContainers");
}

#[test]
fn flapping_conditions_and_restarting_sidecars_put_off_no_deadline() {
    let scene = Scene::pending().condition("PodReadyToStartContainers", "False", "", HOUR - 5);
    assert_eq!(scene.runs("sidecar", HOUR - 5).outcome(&DEFAULTS, HOUR), "Retry silent-wait");
}

#[test]
fn a_sidecar_that_backs_off_is_judged_by_how_it_last_ended() {
    let backing_off = |code, reason, message: &str| {
        let last = json!({"terminated": {"exitCode": code, "reason": reason, "message": message}});
        let state = json!({"waiting": {"reason": "CrashLoopBackOff"}});
        Scene::pending()
            .status("sidecar", json!({"state": state, "lastState": last, "restartCount": 4}))
    };
    let broken = format!("{RUNC}unable to apply cgroup configuration");
    assert_eq!(backing_off(1, "Error", &broken).outcome(&DEFAULTS, HOUR), "Fail container-failed");
    let verdict = backing_off(128, "StartError", &broken).outcome(&DEFAULTS, HOUR);
    assert_eq!(verdict, "Retry runtime-failed-pending");
}

#[test]
fn the_rules_can_be_turned_off() {
    let none = rules("slipway: {builtinRules: false}");
    assert_eq!(
        Scene::refused("UnexpectedAdmissionError", GPU_LOST).outcome(&none, 0),
        "Fail default"
    );
    let waiting = Scene::pending().judged(&none, 9 * HOUR);
    assert_eq!((waiting.action, waiting.until), (Action::Wait, None));
}

#[test]
fn the_message_begins_as_armadas_would_and_then_explains() {
    let verdict = Scene::refused("UnexpectedAdmissionError", GPU_LOST).judged(&DEFAULTS, 0);
    let expected = format!(
        "{GPU_LOST}\n\n\
         Verdict: Retry, by the built-in rule device-allocation-failed. Blame: Node.\n\
         Ran: Nothing (the kubelet refused the pod).\n{}",
        verdict.hint
    );
    assert_eq!(verdict.message, expected);
}

#[test]
fn a_hostile_termination_message_is_cut_and_disarmed() {
    let message = format!("\0\x1b[2J{}the end", "é\n".repeat(100_000));
    let verdict = Scene::failed().ends("main", 1, "Error", &message).judged(&DEFAULTS, 5);
    assert!(verdict.message.len() < 5000 && verdict.summary.len() <= 200);
    assert!(verdict.message.contains("the end") && !verdict.message.contains(['\0', '\x1b']));
    assert!(!verdict.summary.contains('\n'));
}

#[test]
fn only_what_cannot_heal_is_given_less_than_its_patience_and_the_kubelets_next_try() {
    let rules = crate::config::parse_rules(include_str!("../../../config/rules.yaml")).unwrap();
    let is_hasty = |rule: &&crate::config::Rule| {
        let container = rule.container.as_ref().and_then(|it| it.reason.as_ref());
        let event = rule.event.as_ref().and_then(|it| it.reason.as_ref());
        let is_mount = event.is_some_and(|it| it.is_match("FailedMount"));
        let is_pull = container.is_some_and(|it| it.is_match("ErrImagePull"));
        let least = if is_mount {
            300 + 122
        } else if is_pull {
            90 + 80 + 15
        } else if container.is_some_and(|it| it.is_match("StartError")) {
            90 + 15
        } else {
            300 + 15
        };
        rule.phase == crate::model::Phase::Pending && rule.after.as_secs() < least
    };
    let hasty = Vec::from_iter(rules.iter().filter(is_hasty).map(|it| it.name.as_str()));
    let final_ones = "image-name-invalid runs-as-root subpath-invalid volume-sidecar-missing \
        volume-definition-invalid sandbox-limits-invalid sandbox-spec-invalid start-unconfirmed \
        command-invalid-pending security-context-invalid-pending gpu-named-by-job-pending \
        gpu-request-invalid-pending limits-invalid-pending mount-invalid-pending image-wrong-platform";
    assert_eq!(hasty.join(" "), final_ones);
}
