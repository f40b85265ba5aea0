//! Reads merged values with Armada's weak typing: `"8080"` is a number, and `"a,b"` a list.

mod collections;
mod scalars;

use std::fmt::Display;

use ::config::{Value, ValueKind};

use super::layer::Table;
use super::pattern::Budget;
use super::problem::{Errors, Location, Problem, Sources, closest_match, quoted};
use super::schema::Setting;

#[derive(Default)]
pub struct Reader {
    pub found: Errors,
    /// Mistakes that do not keep the executor from starting.
    pub tolerated: Vec<Problem>,
    /// The source of each key that was read.
    pub sources: Sources,
    pub patterns: Budget,
}

impl Reader {
    pub fn field<T: Setting>(&mut self, table: &Table, key: &str, parent: &Location) -> T {
        table.get(key).and_then(|value| self.value(value, parent.field(key))).unwrap_or_default()
    }

    pub fn value<T: Setting>(&mut self, value: &Value, mut at: Location) -> Option<T> {
        if let Some(source) = value.origin() {
            source.clone_into(&mut at.source);
            self.sources.0.insert(at.key.clone(), at.source.clone());
        }
        if matches!(value.kind, ValueKind::Nil) { None } else { T::read(value, &at, self) }
    }

    pub fn reject<T>(&mut self, at: &Location, message: impl Display) -> Option<T> {
        self.found.error(at, message);
        None
    }

    /// Names the kind of value that was found but not the value, which may be a misplaced secret.
    fn mismatch<T>(&mut self, value: &Value, at: &Location, expected: &str) -> Option<T> {
        let found = match value.kind {
            ValueKind::Table(_) => "a map",
            ValueKind::Array(_) => "a list",
            _ => "a single value",
        };
        self.reject(at, format!("must be {expected}, not {found}"))
    }

    pub fn table<'v>(&mut self, value: &'v Value, at: &Location) -> Option<&'v Table> {
        match &value.kind {
            ValueKind::Table(table) => Some(table),
            _ => self.mismatch(value, at, "a map of keys to values"),
        }
    }

    pub fn scalar(&mut self, value: &Value, at: &Location, expected: &str) -> Option<String> {
        value.clone().into_string().ok().or_else(|| self.mismatch(value, at, expected))
    }

    /// Parses a scalar. An empty one is unset.
    fn parse<T>(
        &mut self,
        value: &Value,
        at: &Location,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.scalar(value, at, expected).filter(|text| !text.is_empty())?;
        parse(text.trim())
            .or_else(|| self.reject(at, format!("must be {expected}, not {}", quoted(&text))))
    }

    pub fn choose(&mut self, value: &Value, at: &Location, names: &[&str]) -> Option<usize> {
        let expected = names.join(" or ");
        let text = self.scalar(value, at, &expected).filter(|text| !text.is_empty())?;
        names.iter().position(|name| name.eq_ignore_ascii_case(text.trim())).or_else(|| {
            let advice =
                closest_match(&text, names).map(|name| format!("; did you mean `{name}`?"));
            let (text, advice) = (quoted(&text), advice.unwrap_or_default());
            self.reject(at, format!("must be {expected}, not {text}{advice}"))
        })
    }
}
