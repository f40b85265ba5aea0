//! One file's settings, with each key spelt as the schema spells it, so that layers can merge.

use ::config::{Map, Value, ValueKind};
use serde_json::Value as Json;

use super::problem::{Errors, Location, closest_match};
use super::schema::{Field, Shape};

pub type Table = Map<String, Value>;

/// Spells keys as the schema does, and reports the keys that are unknown or missing.
pub struct Normalizer<'a> {
    /// Every key's path, for suggesting where a misplaced key belongs.
    paths: Vec<String>,
    found: &'a mut Errors,
}

impl<'a> Normalizer<'a> {
    pub fn new(schema: &Shape, found: &'a mut Errors) -> Self {
        Self { paths: schema.keys("").into_iter().map(|(path, _)| path).collect(), found }
    }

    /// A value of the wrong kind passes through: it is a mistake only if no later layer replaces it.
    pub fn normalize(&mut self, json: &Json, shape: &Shape, at: &Location) -> Value {
        let kind = match (json, shape) {
            (Json::Object(map), Shape::Section(fields)) => self.section(map, fields, at).into(),
            (Json::Array(items), Shape::List(item)) => self.list(items, item, at),
            (Json::Object(map), Shape::List(_)) if map.is_empty() => ValueKind::Array(Vec::new()),
            (Json::Object(_), Shape::List(item)) => self.list(std::slice::from_ref(json), item, at),
            (Json::Array(items), Shape::Section(_) | Shape::Map(_)) if items.is_empty() => {
                Table::new().into()
            }
            (Json::Array(items), _) => self.list(items, &Shape::Anything, at),
            (Json::Object(map), _) => ValueKind::Table(
                map.iter()
                    .map(|(key, value)| (key.clone(), self.normalize(value, &Shape::Anything, at)))
                    .collect(),
            ),
            (Json::Null, _) => ValueKind::Nil,
            (Json::Bool(value), _) => ValueKind::Boolean(*value),
            (Json::String(text), _) => ValueKind::String(text.clone()),
            (Json::Number(number), _) => match number.as_i128() {
                Some(whole) => ValueKind::I128(whole),
                None => ValueKind::Float(number.as_f64().unwrap_or(f64::NAN)),
            },
        };
        Value::new(Some(&at.source), kind)
    }

    fn list(&mut self, items: &[Json], shape: &Shape, at: &Location) -> ValueKind {
        let items =
            items.iter().enumerate().map(|(i, item)| self.normalize(item, shape, &at.item(i)));
        ValueKind::Array(items.collect())
    }

    fn section(
        &mut self,
        map: &serde_json::Map<String, Json>,
        fields: &[Field],
        at: &Location,
    ) -> Table {
        let mut table = Table::new();
        let mut meant = Vec::new();
        for (key, json) in map {
            let Some(field) = fields.iter().find(|field| field.key.eq_ignore_ascii_case(key))
            else {
                meant.extend(self.unknown(key, json, fields, at));
                continue;
            };
            let at = at.field(&field.key);
            if json.is_null() && ignores_null(field, &at) {
                continue;
            }
            // In a section, each key gets its own warning.
            if let Some(why) = field.no_effect.filter(|_| !matches!(field.shape, Shape::Section(_)))
            {
                self.found.warn(&at, format!("has no effect: {why}"));
            }
            if table.insert(field.key.clone(), self.normalize(json, &field.shape, &at)).is_some() {
                self.found.error(&at, "is given twice, in different letter case");
            }
        }
        // Only list items have required keys, and lists do not merge: no other layer can help.
        for field in fields.iter().filter(|field| field.required) {
            let at = at.field(&field.key);
            let already_reported = at.is_under_slipway() && meant.contains(&field.key.as_str());
            if table.get(&field.key).is_none_or(is_blank) && !already_reported {
                self.found.error(&at, missing(field));
            }
        }
        table
    }

    /// Returns the key that was probably meant.
    fn unknown<'f>(
        &mut self,
        key: &str,
        json: &Json,
        fields: &'f [Field],
        at: &Location,
    ) -> Option<&'f str> {
        let keys = fields.iter().map(|field| field.key.as_str());
        let meant = closest_match(key, keys.clone());
        let at = at.field(key);
        let advice = match (meant, self.other_path(key)) {
            (Some(meant), _) => format!("; did you mean `{meant}`?"),
            (None, Some(path)) => format!("; did you mean `{path}`?"),
            _ if at.is_under_slipway() => {
                format!("; the keys here are {}", Vec::from_iter(keys).join(", "))
            }
            _ => String::new(),
        };
        if at.is_under_slipway() {
            self.found.error(&at, format!("is not a known key{advice}"));
        } else if at.key.eq_ignore_ascii_case("apiConnection") && json.is_object() {
            // Armada's own chart passes this key.
            self.found.warn(
                &at,
                "is ignored, as by Armada's executor: `executorApiConnection` is what counts",
            );
        } else {
            self.found.warn(&at, format!("is not a known key, and is ignored{advice}"));
        }
        meant
    }

    /// The one other place where a key of this name exists.
    fn other_path(&self, key: &str) -> Option<&str> {
        let name = key.rsplit(['.', ':']).next()?.trim();
        let is_named = |path: &&String| {
            path.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(name))
        };
        let mut paths = self.paths.iter().filter(is_named);
        paths.next().filter(|_| paths.next().is_none()).map(String::as_str)
    }
}

/// Armada ignores a null over a map, and lets one clear anything else. Slipway's own scalars keep
/// their defaults, so that a blank `enabled:` turns no safeguard off.
fn ignores_null(field: &Field, at: &Location) -> bool {
    match field.shape {
        Shape::Section(_) | Shape::Map(_) | Shape::Anything => true,
        Shape::List(_) => false,
        Shape::Scalar(_) | Shape::Integer { .. } | Shape::Choice(_) => at.is_under_slipway(),
    }
}

pub fn is_blank(value: &Value) -> bool {
    match &value.kind {
        ValueKind::Nil => true,
        ValueKind::String(text) => text.is_empty(),
        ValueKind::Array(items) => items.is_empty(),
        _ => false,
    }
}

fn missing(field: &Field) -> String {
    match field.shape {
        Shape::Choice(names) => format!("is required: {}", names.join(" or ")),
        Shape::List(_) => "needs at least one entry".into(),
        Shape::Scalar(kind) => format!("is required ({kind})"),
        Shape::Integer { .. } => "is required (integer)".into(),
        _ => "is required".into(),
    }
}
