//! Finds the settings in a file: a plain configuration, Helm values, or armada-operator's resource.

use std::ffi::OsString;

use serde_json::Value as Json;

use super::problem::{Errors, Location};
use super::schema::KEYS;

/// Under this key, both the charts and the operator hold the executor's configuration.
const CONFIG: &str = "applicationConfig";

pub struct Settings {
    pub config: Json,
    /// The environment that the file gives the executor, if it says anything of that.
    pub variables: Option<Vec<(OsString, OsString)>>,
}

pub fn settings(documents: Vec<Json>, at: &Location, found: &mut Errors) -> Option<Settings> {
    // A manifest often holds all of Armada's components, and `kubectl get` prints a list.
    let listed = documents.iter().filter_map(|it| it["items"].as_array()).flatten();
    let executors = documents.iter().chain(listed).filter(|it| it["kind"] == "Executor");
    let mistake = match (&Vec::from_iter(executors)[..], documents.first()) {
        ([executor], _) => {
            return Some(deployed(&executor["spec"], "environment", at, found));
        }
        ([_, _, ..], _) => "holds several Executor resources; give one of them",
        (_, None) => {
            found.warn(at, "is empty");
            return None;
        }
        (_, Some(first)) if first["apiVersion"].is_string() && first["kind"].is_string() => {
            "is a Kubernetes object, and not armada-operator's Executor"
        }
        (_, Some(first)) if first.is_object() || *first == Json::Array(Vec::new()) => {
            if documents.len() > 1 {
                found.warn(at, "holds several documents; as in Armada, only the first is read");
            }
            return Some(match first.get(CONFIG) {
                Some(_) => deployed(first, "env", at, found),
                None => Settings { config: first.clone(), variables: None },
            });
        }
        _ => "must be YAML or JSON with keys such as `application` at the top",
    };
    found.error(at, mistake);
    None
}

/// The settings of Helm values, or of a resource's `spec`. Their other keys are not checked.
fn deployed(values: &Json, env_key: &str, at: &Location, found: &mut Errors) -> Settings {
    for (key, _) in KEYS.iter().filter(|(key, _)| values.get(key).is_some()) {
        found.warn(&at.field(key), format!("is ignored, since it is not under `{CONFIG}`"));
    }
    if !values[CONFIG].is_object() {
        found.warn(at, format!("has no settings under `{CONFIG}`"));
    }
    // One that comes from a Secret or a ConfigMap has no `value`, and cannot be known here.
    let variable = |it: &Json| Some((it["name"].as_str()?.into(), it["value"].as_str()?.into()));
    Settings {
        config: values[CONFIG].as_object().cloned().unwrap_or_default().into(),
        variables: values[env_key].as_array().map(|all| all.iter().filter_map(variable).collect()),
    }
}
