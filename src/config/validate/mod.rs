//! Checks that a type alone cannot make: ranges, and keys that depend on one another.

mod armada;
pub mod names;
mod slipway;

use std::collections::HashSet;
use std::fmt::Display;
use std::time::Duration;

use self::names::Syntax;
use super::Config;
use super::problem::{Location, Problem, ancestors, quoted};
use super::read::Reader;

pub fn config(config: &Config, reader: &mut Reader) {
    let invalid: HashSet<_> = reader.found.errors.iter().map(|error| error.key.clone()).collect();
    let incomplete = invalid.iter().flat_map(|key| ancestors(key)).map(String::from).collect();
    let mut checks = Checks { reader, invalid, incomplete };
    armada::check(config, &mut checks);
    slipway::check(&config.slipway, &mut checks);
}

struct Checks<'a> {
    reader: &'a mut Reader,
    /// Keys that could not be read. They hold placeholder values, which are not worth checking.
    invalid: HashSet<String>,
    /// The sections and list items that hold those keys.
    incomplete: HashSet<String>,
}

impl Checks<'_> {
    fn is_readable(&self, key: &str) -> bool {
        !self.incomplete.contains(key) && !ancestors(key).any(|key| self.invalid.contains(key))
    }

    /// The problem to report for a check that failed, unless the key has one already.
    fn problem(&self, holds: bool, key: impl Display, message: impl Display) -> Option<Problem> {
        let key = key.to_string();
        let source = self.reader.sources.of(&key).into();
        (!holds && self.is_readable(&key)).then(|| Location { source, key }.problem(message))
    }

    fn require(&mut self, holds: bool, key: impl Display, message: impl Display) {
        let problem = self.problem(holds, key, message);
        self.reader.found.errors.extend(problem);
    }

    fn warn_unless(&mut self, holds: bool, key: impl Display, message: impl Display) {
        let problem = self.problem(holds, key, message);
        self.reader.found.warnings.extend(problem);
    }

    fn optional_name(&mut self, syntax: Syntax, text: &str, key: impl Display) {
        self.require(text.is_empty() || syntax.allows(text), key, syntax.error_message(text));
    }

    /// For a name without which a feature fails, while the rest of the executor works.
    fn needed_name(&mut self, syntax: Syntax, text: &str, key: impl Display) {
        let problem = self.problem(syntax.allows(text), key, syntax.error_message(text));
        self.reader.tolerated.extend(problem);
    }

    /// For a name that is only looked up on nodes, where an invalid one matches nothing.
    fn node_key(&mut self, syntax: Syntax, text: &str, key: impl Display) {
        self.warn_unless(syntax.allows(text), key, syntax.error_message(text));
    }

    fn node_keys(&mut self, syntax: Syntax, texts: &[String], list: &str) {
        for (i, text) in texts.iter().enumerate() {
            self.node_key(syntax, text, format!("{list}[{i}]"));
        }
    }

    fn not_empty(&mut self, text: &str, key: impl Display) {
        self.require(!text.trim().is_empty(), &key, "must not be empty");
        self.warn_unless(text.trim() == text, &key, "begins or ends with a space or a line break");
    }

    fn count(&mut self, count: usize, key: impl Display) {
        self.require(count > 0, key, "must be at least 1");
    }

    fn interval(&mut self, interval: Duration, key: impl Display) {
        self.require(interval >= Duration::from_millis(1), key, "must be at least 1ms");
    }

    fn fraction(&mut self, share: f64, key: impl Display) {
        self.require(share > 0.0 && share <= 1.0, key, "must be above 0 and at most 1");
    }

    fn url(&mut self, text: &str, key: impl Display) {
        let is_url = reqwest::Url::parse(text)
            .is_ok_and(|url| matches!(url.scheme(), "http" | "https") && url.has_host());
        self.require(is_url, key, "must be a URL that begins with http:// or https://");
    }

    fn one_of(&mut self, text: &str, allowed: &[&str], key: &str) {
        let message = format!("must be {}, not {}", allowed.join(" or "), quoted(text));
        self.require(allowed.contains(&text), key, message);
    }

    /// Two keys of which the first must not exceed the second. The one that a user set is blamed.
    fn ordered(&mut self, (low, low_key): (Duration, &str), (high, high_key): (Duration, &str)) {
        if low > high && self.is_readable(low_key) && self.is_readable(high_key) {
            if self.reader.sources.of(low_key) == super::load::DEFAULTS_NAME {
                let low = super::format_duration(low);
                self.require(false, high_key, format!("must be at least `{low_key}`, {low}"));
            } else {
                let high = super::format_duration(high);
                self.require(false, low_key, format!("must be at most `{high_key}`, {high}"));
            }
        }
    }

    fn unique<'n>(&mut self, names: impl Iterator<Item = &'n String>, list: &str) {
        let mut seen = HashSet::new();
        for (index, name) in names.enumerate().filter(|(_, name)| !name.is_empty()) {
            let message = format!("{} is already the name of an earlier entry", quoted(name));
            self.require(seen.insert(name), format!("{list}[{index}].name"), message);
        }
    }
}
