//! The few edits that an executor makes to a lease's specs.

use super::protobuf::{Malformed, Writer, fields, string};

// Field numbers, from Kubernetes' `generated.proto` files.
const POD_CONTAINERS: u32 = 2;
const POD_RESTART_POLICY: u32 = 3;
const POD_NODE_SELECTOR: u32 = 7;
const POD_SCHEDULER_NAME: u32 = 19;
const POD_INIT_CONTAINERS: u32 = 20;
const CONTAINER_NAME: u32 = 1;
const CONTAINER_ENV: u32 = 7;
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
    let own_scheduler = string(pod, POD_SCHEDULER_NAME)?;
    let mut edited = Writer::without(pod, &[POD_RESTART_POLICY, POD_SCHEDULER_NAME])?;
    edited.put(POD_RESTART_POLICY, "Never");
    edited.put(
        POD_SCHEDULER_NAME,
        if own_scheduler.is_empty() { default_scheduler.as_bytes() } else { own_scheduler },
    );
    Ok(edited.finish())
}

/// The pod spec with `variables` added to every container and init container.
pub fn with_env(
    pod: &[u8],
    variables: &[(&str, &str)],
    winner: Winner,
) -> Result<Vec<u8>, Malformed> {
    let mut edited = Writer::default();
    for field in fields(pod) {
        let field = field?;
        match field.number {
            POD_CONTAINERS | POD_INIT_CONTAINERS => {
                edited.put(field.number, container_with_env(field.content()?, variables, winner)?);
            }
            _ => edited.copy(field),
        }
    }
    Ok(edited.finish())
}

fn container_with_env(
    container: &[u8],
    variables: &[(&str, &str)],
    winner: Winner,
) -> Result<Writer, Malformed> {
    let mut edited = Writer::default();
    let mut to_add = variables.to_vec();
    for field in fields(container) {
        let field = field?;
        if field.number == CONTAINER_ENV {
            let name = string(field.content()?, ENV_NAME)?;
            match winner {
                Winner::Job => to_add.retain(|(ours, _)| ours.as_bytes() != name),
                Winner::Executor if variables.iter().any(|(ours, _)| ours.as_bytes() == name) => {
                    continue;
                }
                Winner::Executor => {}
            }
        }
        edited.copy(field);
    }
    for (name, value) in to_add {
        edited.put_pair(CONTAINER_ENV, name, value);
    }
    Ok(edited)
}

/// The value that the pod's node selector asks of `label`; empty if it asks for none.
pub fn selected<'a>(pod: &'a [u8], label: &str) -> Result<&'a [u8], Malformed> {
    let mut value: &[u8] = &[];
    for field in fields(pod) {
        let field = field?;
        if field.number == POD_NODE_SELECTOR
            && string(field.content()?, ENTRY_KEY)? == label.as_bytes()
        {
            value = string(field.content()?, ENTRY_VALUE)?;
        }
    }
    Ok(value)
}

/// The service spec, selecting by `selector` alone.
pub fn with_selector(service: &[u8], selector: &[(&str, &str)]) -> Result<Vec<u8>, Malformed> {
    let mut edited = Writer::without(service, &[SERVICE_SELECTOR])?;
    for (key, value) in selector {
        edited.put_pair(SERVICE_SELECTOR, key, value);
    }
    Ok(edited.finish())
}

/// The ingress spec with the cluster's suffixes on its hosts and certificate names. As in Armada, nothing is put
/// between a name and its suffix, and an empty name gets the suffix too.
pub fn with_suffixes(
    ingress: &[u8],
    host_suffix: &str,
    certificate_suffix: &str,
) -> Result<Vec<u8>, Malformed> {
    let mut edited = Writer::default();
    for field in fields(ingress) {
        let field = field?;
        match field.number {
            INGRESS_RULES => {
                edited.put(INGRESS_RULES, suffixed(field.content()?, RULE_HOST, host_suffix)?)
            }
            INGRESS_TLS => {
                let tls = each_suffixed(field.content()?, TLS_HOSTS, host_suffix)?;
                edited
                    .put(INGRESS_TLS, suffixed(tls.as_ref(), TLS_SECRET_NAME, certificate_suffix)?);
            }
            _ => edited.copy(field),
        }
    }
    Ok(edited.finish())
}

fn suffixed(message: &[u8], number: u32, suffix: &str) -> Result<Writer, Malformed> {
    let mut edited = Writer::without(message, &[number])?;
    edited.put(number, [string(message, number)?, suffix.as_bytes()].concat());
    Ok(edited)
}

fn each_suffixed(message: &[u8], number: u32, suffix: &str) -> Result<Writer, Malformed> {
    let mut edited = Writer::default();
    for field in fields(message) {
        let field = field?;
        if field.number == number {
            edited.put(number, [field.content()?, suffix.as_bytes()].concat());
        } else {
            edited.copy(field);
        }
    }
    Ok(edited)
}

/// The names of the pod's containers and init containers.
pub fn container_names(pod: &[u8]) -> Result<Vec<&str>, Malformed> {
    let mut names = Vec::new();
    for field in fields(pod) {
        let field = field?;
        if matches!(field.number, POD_CONTAINERS | POD_INIT_CONTAINERS) {
            names.extend(str::from_utf8(string(field.content()?, CONTAINER_NAME)?));
        }
    }
    Ok(names)
}
