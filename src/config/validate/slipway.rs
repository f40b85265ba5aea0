use super::Checks;
use crate::config::problem::quoted;
use crate::config::{LabelOperator, RemoveFailedPods, Rule, Slipway};

/// The trail is an annotation, and a pod's annotations must fit in 256 KiB.
const MAX_KEPT_ATTEMPTS: usize = 100;
const MAX_HINT_BYTES: usize = 1024;

pub fn check(slipway: &Slipway, checks: &mut Checks) {
    let Slipway { retry, quarantine, breaker, .. } = slipway;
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

    checks.count(quarantine.failures, "slipway.quarantine.failures");
    checks.interval(quarantine.window, "slipway.quarantine.window");
    checks.interval(quarantine.duration, "slipway.quarantine.duration");
    checks.ordered(
        (quarantine.duration, "slipway.quarantine.duration"),
        (quarantine.max_duration, "slipway.quarantine.maxDuration"),
    );
    checks.fraction(quarantine.max_fraction, "slipway.quarantine.maxFraction");

    checks.count(breaker.failures, "slipway.breaker.failures");
    checks.fraction(breaker.fraction, "slipway.breaker.fraction");
    checks.interval(breaker.window, "slipway.breaker.window");
    checks.count(breaker.probes, "slipway.breaker.probes");
    checks.interval(breaker.probe_interval, "slipway.breaker.probeInterval");

    if let Some(sweep) = &slipway.remove_failed_pods {
        remove_failed_pods(sweep, checks);
    }
}

pub fn rules(rules: &[Rule], checks: &mut Checks) {
    checks.unique(rules.iter().map(|rule| &rule.name), "slipway.rules");
    for (i, rule) in rules.iter().enumerate() {
        checks.require(
            rule.name.is_empty() || is_name(&rule.name),
            format!("slipway.rules[{i}].name"),
            "must be at most 63 letters, digits, dots, dashes and underscores",
        );
        checks.require(
            rule.hint.len() <= MAX_HINT_BYTES,
            format!("slipway.rules[{i}].hint"),
            format!("must be at most {MAX_HINT_BYTES} bytes long"),
        );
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
            let valid = is_name(name)
                && !name.contains(|c: char| c.is_ascii_uppercase() || "._".contains(c));
            let message = format!("{} cannot be the name of a namespace", quoted(name));
            checks.require(valid, format!("{KEY}.namespaces.{list}[{i}]"), message);
        }
    }
    checks.advise(
        !sweep.including_init_containers
            || !sweep.reasons.is_empty()
            || !sweep.exit_codes.is_empty(),
        format!("{KEY}.includingInitContainers"),
        "has no effect without `reasons` or `exitCodes`",
    );

    let selector = &sweep.label_selector;
    for (label, value) in &selector.match_labels {
        let key = format!("{KEY}.labelSelector.matchLabels.{label}");
        checks.require(is_label_key(label), &key, "is not a valid label");
        checks.require(is_label_value(value), &key, "has a value that no label can have");
    }
    for (i, requirement) in selector.match_expressions.iter().enumerate() {
        let key = format!("{KEY}.labelSelector.matchExpressions[{i}]");
        checks.require(
            is_label_key(&requirement.key),
            format!("{key}.key"),
            "is not a valid label",
        );
        let (operator, values) = (requirement.operator, &requirement.values);
        let (holds, message) = match operator {
            LabelOperator::In | LabelOperator::NotIn => (!values.is_empty(), "needs `values`"),
            _ => (values.is_empty(), "takes no `values`"),
        };
        checks.require(holds, format!("{key}.operator"), format!("{operator} {message}"));
        let valid = values.iter().all(|value| is_label_value(value));
        checks.require(valid, format!("{key}.values"), "has a value that no label can have");
    }
}

/// Kubernetes' syntax for a label's value, or the last part of its key.
fn is_name(text: &str) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_end)
        && text.ends_with(is_end)
        && text.chars().all(|c| is_end(c) || "-_.".contains(c))
}

fn is_label_value(text: &str) -> bool {
    text.is_empty() || is_name(text)
}

fn is_label_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((domain, name)) => {
            domain.len() <= 253 && domain.split('.').all(is_name) && is_name(name)
        }
        None => is_name(text),
    }
}
