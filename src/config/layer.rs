//! One file's settings, with each key spelt as the schema spells it, so that layers can merge.

use ::config::{Map, Value, ValueKind};
use serde_json::Value as Json;

use super::problem::{Errors, Location, closest_match};
use super::schema::{Field, KEYS, Shape};

pub type Table = Map<String, Value>;

/// Spells keys as the schema does, and reports the keys that are unknown or missing.
/// A value of the wrong kind passes through: it is a mistake only if no later layer replaces it.
pub fn normalize(json: &Json, shape: &Shape, at: &Location, found: &mut Errors) -> Value {
    let kind = match (json, shape) {
        (Json::Object(map), Shape::Section(fields)) => section(map, fields, at, found).into(),
        (Json::Array(items), Shape::List(item)) => list(items, item, at, found),
        (Json::Object(map), Shape::List(_)) if map.is_empty() => ValueKind::Array(Vec::new()),
        (Json::Object(_), Shape::List(item)) => list(std::slice::from_ref(json), item, at, found),
        (Json::Array(items), Shape::Section(_) | Shape::Map(_)) if items.is_empty() => {
            Table::new().into()
        }
        (Json::Array(items), _) => list(items, &Shape::Anything, at, found),
        (Json::Object(map), _) => ValueKind::Table(
            map.iter()
                .map(|(key, value)| (key.clone(), normalize(value, &Shape::Anything, at, found)))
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

fn list(items: &[Json], shape: &Shape, at: &Location, found: &mut Errors) -> ValueKind {
    let items =
        items.iter().enumerate().map(|(i, item)| normalize(item, shape, &at.item(i), found));
    ValueKind::Array(items.collect())
}

fn section(
    map: &serde_json::Map<String, Json>,
    fields: &[Field],
    at: &Location,
    found: &mut Errors,
) -> Table {
    let mut table = Table::new();
    let mut meant = Vec::new();
    for (key, json) in map {
        let Some(field) = fields.iter().find(|field| field.key.eq_ignore_ascii_case(key)) else {
            meant.extend(unknown(key, json, fields, at, found));
            continue;
        };
        let at = at.field(&field.key);
        if json.is_null() && ignores_null(field, &at) {
            continue;
        }
        // In a section, each key gets its own warning.
        if let Some(why) = field.no_effect.filter(|_| !matches!(field.shape, Shape::Section(_))) {
            found.warn(&at, format!("has no effect: {why}"));
        }
        if table.insert(field.key.clone(), normalize(json, &field.shape, &at, found)).is_some() {
            found.error(&at, "is given twice, in different letter case");
        }
    }
    // Only list items have required keys, and lists do not merge: no other layer can help.
    for field in fields.iter().filter(|field| field.required) {
        let at = at.field(&field.key);
        let already_reported = at.is_under_slipway() && meant.contains(&field.key.as_str());
        if table.get(&field.key).is_none_or(is_blank) && !already_reported {
            found.error(&at, missing(field));
        }
    }
    table
}

/// Returns the key that was probably meant.
fn unknown<'f>(
    key: &str,
    json: &Json,
    fields: &'f [Field],
    at: &Location,
    found: &mut Errors,
) -> Option<&'f str> {
    let keys = fields.iter().map(|field| field.key.as_str());
    let meant = closest_match(key, keys.clone());
    let at = at.field(key);
    let advice = match (meant, other_path(key)) {
        (Some(meant), _) => format!("; did you mean `{meant}`?"),
        (None, Some(path)) => format!("; did you mean `{path}`?"),
        _ if at.is_under_slipway() => {
            format!("; the keys here are {}", Vec::from_iter(keys).join(", "))
        }
        _ => String::new(),
    };
    if at.is_under_slipway() {
        found.error(&at, format!("is not a known key{advice}"));
    } else if at.key.eq_ignore_ascii_case("apiConnection") && json.is_object() {
        // Armada's own chart passes this key.
        found.warn(
            &at,
            "is ignored, as by Armada's executor: `executorApiConnection` is what counts",
        );
    } else {
        found.warn(&at, format!("is not a known key, and is ignored{advice}"));
    }
    meant
}

/// The one other place where a key of this name exists.
fn other_path(key: &str) -> Option<&'static str> {
    let name = key.rsplit(['.', ':']).next()?.trim();
    let is_named =
        |path: &&str| path.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(name));
    let mut paths = KEYS.iter().map(|(path, _)| path.as_str()).filter(is_named);
    paths.next().filter(|_| paths.next().is_none())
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
