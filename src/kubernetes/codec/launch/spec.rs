//! The few edits that an executor makes to a lease's specs.

use super::edit::{map, put, put_pair, without};
use crate::config::IngressDefaults;
use crate::model::protobuf::{Malformed, content, for_each_field, repeated};

// Field numbers, from Kubernetes' `generated.proto` files.
const POD_CONTAINERS: u32 = 2;
const POD_RESTART_POLICY: u32 = 3;
const POD_NODE_SELECTOR: u32 = 7;
const POD_SCHEDULER_NAME: u32 = 19;
const POD_INIT_CONTAINERS: u32 = 20;
const POD_SCHEDULING_GATES: u32 = 38;
const POD_ALL_CONTAINERS: &[u32] = &[POD_CONTAINERS, POD_INIT_CONTAINERS];
const CONTAINER_NAME: u32 = 1;
const CONTAINER_ENV: u32 = 7;
const GATE_NAME: u32 = 1;
const ENV_NAME: u32 = 1;
const ENTRY_KEY: u32 = 1;
const ENTRY_VALUE: u32 = 2;
const SERVICE_SELECTOR: u32 = 2;
const INGRESS_TLS: u32 = 2;
const INGRESS_RULES: u32 = 3;
const TLS_HOSTS: u32 = 1;
const TLS_SECRET_NAME: u32 = 2;
const RULE_HOST: u32 = 1;

/// Who keeps a variable that both the job and the executor set.
#[derive(Clone, Copy)]
pub enum Winner {
    Job,
    Executor,
}

/// The pod spec with restarts off, and with `default_scheduler` unless it names its own.
pub fn with_defaults(pod: &[u8], default_scheduler: &str) -> Result<Vec<u8>, Malformed> {
    let scheduler = match content(pod, POD_SCHEDULER_NAME)? {
        b"" => default_scheduler.as_bytes(),
        own => own,
    };
    let mut edited = without(pod, &[POD_RESTART_POLICY, POD_SCHEDULER_NAME])?;
    put(&mut edited, POD_RESTART_POLICY, "Never");
    put(&mut edited, POD_SCHEDULER_NAME, scheduler);
    Ok(edited)
}

/// The pod spec with `variables` added to every container and init container.
pub fn with_env(
    pod: &[u8],
    variables: &[(&str, &str)],
    winner: Winner,
) -> Result<Vec<u8>, Malformed> {
    map(pod, POD_ALL_CONTAINERS, |container| {
        let (mut edited, mut to_add) = (Vec::new(), variables.to_vec());
        for_each_field(container, |field| {
            if field.number == CONTAINER_ENV {
                let name = content(field.value.bytes()?, ENV_NAME)?;
                let has_name = |(ours, _): &(&str, &str)| ours.as_bytes() == name;
                match winner {
                    Winner::Job => to_add.retain(|ours| !has_name(ours)),
                    Winner::Executor if variables.iter().any(has_name) => return Ok(()),
                    Winner::Executor => {}
                }
            }
            edited.extend_from_slice(field.raw);
            Ok(())
        })?;
        for (name, value) in to_add {
            put_pair(&mut edited, CONTAINER_ENV, name, value);
        }
        Ok(edited)
    })
}

pub fn with_gate(pod: &[u8], name: &str) -> Vec<u8> {
    let (mut edited, mut gate) = (pod.to_vec(), Vec::new());
    put(&mut gate, GATE_NAME, name);
    put(&mut edited, POD_SCHEDULING_GATES, gate);
    edited
}

/// The value that the pod's node selector asks of `label`; empty if it asks for none.
pub fn selected<'a>(pod: &'a [u8], label: &str) -> Result<&'a [u8], Malformed> {
    let mut value: &[u8] = &[];
    for entry in repeated(pod, &[POD_NODE_SELECTOR])? {
        if content(entry, ENTRY_KEY)? == label.as_bytes() {
            value = content(entry, ENTRY_VALUE)?;
        }
    }
    Ok(value)
}

/// The service spec, selecting by `selector` alone.
pub fn with_selector(service: &[u8], selector: &[(&str, &str)]) -> Result<Vec<u8>, Malformed> {
    let mut edited = without(service, &[SERVICE_SELECTOR])?;
    for (key, value) in selector {
        put_pair(&mut edited, SERVICE_SELECTOR, key, value);
    }
    Ok(edited)
}

/// The ingress spec with the cluster's suffixes on its hosts and certificate names. As in Armada,
/// nothing is put between a name and its suffix, and an empty name gets the suffix too.
pub fn with_suffixes(ingress: &[u8], defaults: &IngressDefaults) -> Result<Vec<u8>, Malformed> {
    let host_suffix = &defaults.hostname_suffix;
    let ingress = map(ingress, &[INGRESS_RULES], |rule| suffixed(rule, RULE_HOST, host_suffix))?;
    map(&ingress, &[INGRESS_TLS], |tls| {
        let tls = map(tls, &[TLS_HOSTS], |host| Ok([host, host_suffix.as_bytes()].concat()))?;
        suffixed(&tls, TLS_SECRET_NAME, &defaults.cert_name_suffix)
    })
}

fn suffixed(message: &[u8], number: u32, suffix: &str) -> Result<Vec<u8>, Malformed> {
    let mut edited = without(message, &[number])?;
    put(&mut edited, number, [content(message, number)?, suffix.as_bytes()].concat());
    Ok(edited)
}

/// The names of the pod's containers and init containers.
pub fn container_names(pod: &[u8]) -> Result<Vec<&str>, Malformed> {
    let mut names = Vec::new();
    for container in repeated(pod, POD_ALL_CONTAINERS)? {
        names.extend(str::from_utf8(content(container, CONTAINER_NAME)?));
    }
    Ok(names)
}
