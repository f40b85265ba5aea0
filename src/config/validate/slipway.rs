use super::Checks;
use super::names::Syntax::{LabelKey, LabelValue, Namespace, ObjectName};
use super::names::is_name;
use crate::config::{
    LabelOperator, LeaderElection, NodeSignal, Probe, RemoveFailedPods, Rule, Slipway,
};

/// The attempt history is an annotation, and a pod's annotations must fit in 256 KiB.
const MAX_KEPT_ATTEMPTS: usize = 100;
const MAX_HINT_BYTES: usize = 1024;
const NAME_SYNTAX: &str = "must be at most 63 letters, digits, dots, dashes and underscores";

pub fn check(slipway: &Slipway, checks: &mut Checks) {
    let Slipway { retry, evidence, quarantine, breaker, .. } = slipway;
    rules(&slipway.rules, checks);
    let address = &slipway.listen_address;
    let is_address = address.is_empty() || address.parse::<std::net::IpAddr>().is_ok();
    checks.require(is_address, "slipway.listenAddress", "must be an IP address, with no port");

    let max_interval = (retry.max_interval, "slipway.retry.maxInterval");
    checks.ordered((retry.min_interval, "slipway.retry.minInterval"), max_interval);
    checks.interval(retry.in_place.initial_interval, "slipway.retry.inPlace.initialInterval");
    checks.interval(retry.max_interval, "slipway.retry.maxInterval");
    checks.require(
        retry.keep_attempts <= MAX_KEPT_ATTEMPTS,
        "slipway.retry.keepAttempts",
        format!("must be at most {MAX_KEPT_ATTEMPTS}"),
    );

    let (election, state) = (&slipway.leader_election, &slipway.state);
    checks.optional_name(Namespace, &election.namespace, "slipway.leaderElection.namespace");
    checks.optional_name(ObjectName, &election.name, "slipway.leaderElection.name");
    checks.optional_name(Namespace, &state.namespace, "slipway.state.namespace");
    checks.optional_name(ObjectName, &state.config_map, "slipway.state.configMap");
    leader_election(election, checks);

    checks.interval(evidence.after, "slipway.evidence.after");
    checks.interval(evidence.window, "slipway.evidence.window");

    checks.count(quarantine.failures, "slipway.quarantine.failures");
    checks.interval(quarantine.window, "slipway.quarantine.window");
    checks.interval(quarantine.duration, "slipway.quarantine.duration");
    checks.ordered(
        (quarantine.duration, "slipway.quarantine.duration"),
        (quarantine.max_duration, "slipway.quarantine.maxDuration"),
    );
    checks.fraction(quarantine.max_fraction, "slipway.quarantine.maxFraction");
    probe(&quarantine.probe, checks);
    signals(&slipway.node_signals, checks);

    checks.count(breaker.failures, "slipway.breaker.failures");
    checks.fraction(breaker.fraction, "slipway.breaker.fraction");
    checks.interval(breaker.window, "slipway.breaker.window");
    checks.count(breaker.probes, "slipway.breaker.probes");
    checks.interval(breaker.probe_interval, "slipway.breaker.probeInterval");

    if let Some(sweep) = &slipway.remove_failed_pods {
        remove_failed_pods(sweep, checks);
    }
}

fn rules(rules: &[Rule], checks: &mut Checks) {
    checks.unique(rules.iter().map(|rule| &rule.name), "slipway.rules");
    for (i, rule) in rules.iter().enumerate() {
        checks.require(
            rule.name.is_empty() || is_name(&rule.name),
            format!("slipway.rules[{i}].name"),
            NAME_SYNTAX,
        );
        checks.require(
            rule.hint.len() <= MAX_HINT_BYTES,
            format!("slipway.rules[{i}].hint"),
            format!("must be at most {MAX_HINT_BYTES} bytes long"),
        );
    }
}

fn probe(probe: &Probe, checks: &mut Checks) {
    let key = |name| format!("slipway.quarantine.probe.{name}");
    checks.optional_name(Namespace, &probe.namespace, key("namespace"));
    checks.optional_name(ObjectName, &probe.runtime_class_name, key("runtimeClassName"));
    checks.interval(probe.timeout, key("timeout"));
    checks.require(probe.timeout.as_secs() <= 3600, key("timeout"), "must be at most 1h");
    checks.warn_unless(
        !matches!(&probe.command[..], [only] if only.contains(' ')),
        key("command"),
        "is one word with a space in it; give the program and each argument as an item of its own",
    );
}

fn signals(signals: &[NodeSignal], checks: &mut Checks) {
    checks.unique(signals.iter().map(|signal| &signal.name), "slipway.nodeSignals");
    for (i, NodeSignal { name, condition, label, taint, event, .. }) in signals.iter().enumerate() {
        let key = format!("slipway.nodeSignals[{i}]");
        checks.require(name.is_empty() || is_name(name), format!("{key}.name"), NAME_SYNTAX);
        let given = [condition.is_some(), label.is_some(), taint.is_some(), event.is_some()];
        checks.require(
            given.into_iter().filter(|it| *it).count() == 1,
            &key,
            "needs exactly one of `condition`, `label`, `taint` and `event`",
        );
        // Either would match every node.
        checks.require(
            condition.iter().all(|it| it.r#type.is_some() || it.reason.is_some()),
            format!("{key}.condition"),
            "needs `type` or `reason`",
        );
        checks.require(
            event.iter().all(|it| it.reason.is_some() || it.message.is_some()),
            format!("{key}.event"),
            "needs `reason` or `message`",
        );
        for (matcher, kind) in [(label, "label"), (taint, "taint")] {
            let key = format!("{key}.{kind}.key");
            matcher.iter().for_each(|it| checks.node_key(LabelKey, &it.key, &key));
        }
    }
}

fn remove_failed_pods(sweep: &RemoveFailedPods, checks: &mut Checks) {
    const KEY: &str = "slipway.removeFailedPods";
    let namespaces = &sweep.namespaces;
    checks.require(
        namespaces.include.is_empty() || namespaces.exclude.is_empty(),
        format!("{KEY}.namespaces.exclude"),
        "contradicts `include`; give only one of the two",
    );
    for (list, names) in [("include", &namespaces.include), ("exclude", &namespaces.exclude)] {
        for (i, name) in names.iter().enumerate() {
            let key = format!("{KEY}.namespaces.{list}[{i}]");
            checks.require(Namespace.allows(name), key, Namespace.error_message(name));
        }
    }
    checks.warn_unless(
        !sweep.including_init_containers
            || !sweep.reasons.is_empty()
            || !sweep.exit_codes.is_empty(),
        format!("{KEY}.includingInitContainers"),
        "has no effect without `reasons` or `exitCodes`",
    );

    let selector = &sweep.label_selector;
    for (label, value) in &selector.match_labels {
        let key = format!("{KEY}.labelSelector.matchLabels.{label}");
        selector_key(label, &key, checks);
        checks.optional_name(LabelValue, value, &key);
    }
    for (i, requirement) in selector.match_expressions.iter().enumerate() {
        let key = format!("{KEY}.labelSelector.matchExpressions[{i}]");
        selector_key(&requirement.key, &format!("{key}.key"), checks);
        let (operator, values) = (requirement.operator, &requirement.values);
        let (holds, message) = match operator {
            LabelOperator::In | LabelOperator::NotIn => (!values.is_empty(), "needs `values`"),
            _ => (values.is_empty(), "takes no `values`"),
        };
        checks.require(holds, format!("{key}.operator"), format!("{operator} {message}"));
        for value in values {
            checks.optional_name(LabelValue, value, format!("{key}.values"));
        }
    }
}

/// Capitals or underscores in the prefix only make the API server refuse the sweep's list. Any other
/// mistake, such as a comma, could change which pods are deleted, and so stops the executor.
fn selector_key(label: &str, key: &str, checks: &mut Checks) {
    if LabelKey.allows(&label.to_ascii_lowercase().replace('_', "-")) {
        checks.needed_name(LabelKey, label, key);
    } else {
        checks.require(false, key, LabelKey.error_message(label));
    }
}

fn leader_election(election: &LeaderElection, checks: &mut Checks) {
    checks.not_empty(&election.name, "slipway.leaderElection.name");
    let key = |name| format!("slipway.leaderElection.{name}");
    checks.interval(election.retry_period, key("retryPeriod"));
    for (shorter, longer, [short_key, long_key]) in [
        (election.retry_period, election.renew_deadline, ["retryPeriod", "renewDeadline"]),
        (election.renew_deadline, election.lease_duration, ["renewDeadline", "leaseDuration"]),
    ] {
        let message = format!("must be longer than `{}`", key(short_key));
        checks.require(
            shorter < longer || !checks.is_readable(&key(short_key)),
            key(long_key),
            message,
        );
    }
    let is_bounded = election.lease_duration <= std::time::Duration::from_secs(3600);
    checks.require(is_bounded, key("leaseDuration"), "must be at most 1h");
}
