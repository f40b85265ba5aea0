//! Takes out of a pod's messages what names the pod or its cluster, and what its app wrote.

use regex::Regex;

use crate::cli::explain::Pasted;
use crate::model::{ContainerState, Pod, Text};
use crate::rules::has_app_text;

pub const LEFT_OUT: &str = "left-out";

/// All of it, or else each line, or else each word. In every pattern, the first group is replaced.
const APP_TEXT: [&str; 3] = [r"(?s)(.+)", r"(.+)", r"(\S+)"];
const NAMES: [&str; 5] = [
    // Kubernetes and the runtimes quote images, commands, volumes and Secrets.
    r#""([^"\s\\]+)\\?""#,
    r#"(\w+://[^"\s]*[^"\s:])"#,
    // UIDs, digests and the ids of containers and jobs.
    r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0[0-9a-z]{25}\b|[0-9a-f]{12,})",
    // IPv4 and IPv6 addresses.
    r"(\d+(?:\.\d+){3})",
    r"((?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4})",
];

/// Replaces each such text, unless the pod would then no longer pass `is_judged_alike`. Also says
/// whether any had to stay.
pub fn redact(
    original: &Pasted,
    keeps_app_text: bool,
    is_judged_alike: impl Fn(&Pasted) -> bool,
) -> anyhow::Result<(Pasted, bool)> {
    let own = format!("({})", own_names(&original.pod).join("|"));
    let compile = |patterns: &[&str]| patterns.iter().map(|it| Regex::new(it)).collect();
    let names: Result<Vec<_>, _> = compile(&[&NAMES[..], &[&own]].concat());
    let (names, app_text) = (names?, compile(&APP_TEXT)?);
    let (mut pasted, mut has_kept) = (original.clone(), false);
    // They are not saved, so no message has to go on naming them.
    pasted.pod.containers.iter_mut().for_each(|it| it.image = Text::default());
    for index in 0..messages(&mut pasted).len() {
        let is_apps = messages(&mut pasted)[index].1 && !keeps_app_text;
        for pattern in app_text.iter().filter(|_| is_apps).chain(&names) {
            let text = messages(&mut pasted)[index].0.clone();
            let found = Vec::from_iter(pattern.captures_iter(&text).filter_map(|it| it.get(1)));
            // From the end, so that the earlier ones stay where they are.
            for range in found.iter().rev().map(|it| it.range()) {
                let is_in_a_word = text[..range.start].ends_with(char::is_alphanumeric)
                    || text[range.end..].starts_with(char::is_alphanumeric);
                if is_in_a_word || range.is_empty() {
                    continue;
                }
                let mut tried = pasted.clone();
                let message = messages(&mut tried).swap_remove(index).0;
                *message =
                    [&message[..range.start], LEFT_OUT, &message[range.end..]].concat().into();
                match is_judged_alike(&tried) {
                    true => pasted = tried,
                    false => has_kept = true,
                }
            }
        }
    }
    Ok((pasted, has_kept))
}

/// As patterns, longest first.
fn own_names(pod: &Pod) -> Vec<String> {
    let mut names = vec![pod.name.as_str(), &pod.namespace, &pod.uid];
    names.extend(pod.node.as_deref());
    if let Some(id) = &pod.identity {
        names.extend::<[&str; 4]>([&id.job, &id.run, &id.queue, &id.job_set]);
    }
    for image in pod.containers.iter().map(|it| it.image.as_str()) {
        // A runtime also gives the registry and the repository apart.
        let (registry, repository) = image.split_once('/').unwrap_or(("", image));
        let untagged =
            [registry, repository].into_iter().filter_map(|it| it.split([':', '@']).next());
        names.extend(untagged.chain([image]));
    }
    names.retain(|name| !["", "default"].contains(name));
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    names.into_iter().map(regex::escape).collect()
}

/// Each with whether the app may have written it.
fn messages(Pasted { pod, events }: &mut Pasted) -> Vec<(&mut Text, bool)> {
    let mut all = vec![(&mut pod.message, false)];
    all.extend(pod.conditions.iter_mut().map(|it| (&mut it.message, false)));
    for container in &mut pod.containers {
        let is_apps =
            has_app_text(&Pod { containers: vec![container.clone()], ..Pod::default() }, &[]);
        let Some(status) = &mut container.status else { continue };
        for state in
            [Some(&mut status.state), status.last_state.as_deref_mut()].into_iter().flatten()
        {
            match state {
                ContainerState::Waiting { message, .. } => all.push((message, is_apps)),
                ContainerState::Terminated(end) => all.push((&mut end.message, is_apps)),
                ContainerState::Running { .. } | ContainerState::Unset => {}
            }
        }
    }
    for event in events {
        let is_apps = has_app_text(&Pod::default(), std::slice::from_ref(event));
        all.push((&mut event.message, is_apps));
    }
    all
}
