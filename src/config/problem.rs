use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use crate::model::text::{clip, one_line};

const MAX_LISTED: usize = 100;

/// A mistake in the configuration, or something to warn of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// The file or environment variable.
    pub source: String,
    /// The key's path; empty when the whole file is at fault.
    pub key: String,
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for place in [&self.source, &self.key].into_iter().filter(|place| !place.is_empty()) {
            write!(f, "{}: ", one_line(place))?;
        }
        write!(f, "{}", one_line(&self.message))
    }
}

/// Every mistake that was found, and the warnings, which often explain one.
#[derive(Debug, Default, thiserror::Error)]
pub struct Errors {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.errors.len() {
            1 => write!(f, "the configuration has a mistake:")?,
            count => write!(f, "the configuration has {count} mistakes:")?,
        }
        for (problems, label) in [(&self.errors, ""), (&self.warnings, "warning: ")] {
            for problem in problems.iter().take(MAX_LISTED) {
                write!(f, "\n  {label}{problem}")?;
            }
            if problems.len() > MAX_LISTED {
                write!(f, "\n  {label}and {} more", problems.len() - MAX_LISTED)?;
            }
        }
        Ok(())
    }
}

/// Where a value is set: its source and its key's path.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub source: String,
    pub key: String,
}

impl Location {
    pub fn top(source: impl Into<String>) -> Self {
        Self { source: source.into(), key: String::new() }
    }

    pub fn field(&self, name: &str) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self { source: self.source.clone(), key: format!("{}{dot}{}", self.key, clip(name, 100)) }
    }

    pub fn item(&self, index: usize) -> Self {
        Self { source: self.source.clone(), key: format!("{}[{index}]", self.key) }
    }

    /// Whether the key is Slipway's own, and so is read strictly.
    pub fn is_under_slipway(&self) -> bool {
        self.key.starts_with("slipway.")
    }

    pub fn problem(&self, message: impl fmt::Display) -> Problem {
        Problem { source: self.source.clone(), key: self.key.clone(), message: message.to_string() }
    }
}

/// The file or variable that gave each key its value.
#[derive(Debug, Default)]
pub struct Sources(pub(super) HashMap<String, String>);

impl Sources {
    /// A key that was left out belongs to the source of the section that holds it.
    pub fn of(&self, key: &str) -> &str {
        ancestors(key).find_map(|key| self.0.get(key)).map_or("", String::as_str)
    }
}

/// A key's path, then the paths of the sections and lists that hold it.
pub fn ancestors(key: &str) -> impl Iterator<Item = &str> {
    [key].into_iter().chain(key.rmatch_indices(['.', '[']).map(|(end, _)| &key[..end]))
}

impl Errors {
    pub(super) fn error(&mut self, at: &Location, message: impl fmt::Display) {
        self.errors.push(at.problem(message));
    }

    pub(super) fn warn(&mut self, at: &Location, message: impl fmt::Display) {
        self.warnings.push(at.problem(message));
    }

    /// An error under `slipway`, and a warning for the keys where Armada's executor accepts it.
    pub(super) fn error_or_warn(&mut self, at: &Location, message: impl fmt::Display) {
        if at.is_under_slipway() { self.error(at, message) } else { self.warn(at, message) }
    }
}

/// A user's text, short enough for a message.
pub fn quoted(text: &str) -> String {
    format!("`{}`", clip(text, 80))
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest_match<T: AsRef<str>>(
    word: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<T> {
    let plain = |text: &str| text.replace(['_', '-'], "").to_lowercase();
    let word = plain(word);
    let distance = |candidate: &str| {
        let candidate = plain(candidate);
        let allowed = (candidate.len() / 4).clamp(1, 4);
        (word.len().abs_diff(candidate.len()) <= allowed)
            .then(|| strsim::osa_distance(&word, &candidate))
            .filter(|distance| *distance <= allowed)
    };
    candidates
        .into_iter()
        .filter_map(|candidate| Some((distance(candidate.as_ref())?, candidate)))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
