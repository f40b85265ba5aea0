use std::collections::BTreeMap;

use ::config::{Value, ValueKind};
use serde_json::Value as Json;

use super::Reader;
use crate::config::problem::Location;
use crate::config::schema::{Setting, Shape};

/// The limit on a file's values cannot see those that are packed into one text.
const MAX_SPLIT_ITEMS: usize = 1000;

impl<T: Setting> Setting for Option<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn read(value: &Value, at: &Location, reader: &mut Reader) -> Option<Self> {
        T::read(value, at, reader).map(Some)
    }

    fn show(&self) -> Json {
        self.as_ref().map_or(Json::Null, T::show)
    }
}

impl<T: Setting> Setting for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn read(value: &Value, at: &Location, reader: &mut Reader) -> Option<Self> {
        let items = match &value.kind {
            ValueKind::Array(items) => items.clone(),
            ValueKind::String(text) if text.is_empty() => Vec::new(),
            ValueKind::String(text) if !matches!(T::shape(), Shape::Section(_)) => {
                if text.matches(',').count() >= MAX_SPLIT_ITEMS {
                    return reader.reject(
                        at,
                        format!("splits into more than the limit of {MAX_SPLIT_ITEMS} items"),
                    );
                }
                if text.contains(", ") {
                    reader.found.error_or_warn(
                        at,
                        "is split at commas, and keeps the spaces after them; write it as a list",
                    );
                }
                text.split(',').map(Value::from).collect()
            }
            _ => vec![value.clone()],
        };
        // An item at fault keeps its place, so that later messages give the right index.
        let read = items.iter().enumerate().map(|(index, item)| {
            if matches!(item.kind, ValueKind::Nil) {
                reader.found.error(&at.item(index), "is empty");
            }
            reader.value(item, at.item(index)).unwrap_or_default()
        });
        Some(read.collect())
    }

    fn show(&self) -> Json {
        self.iter().map(T::show).collect()
    }
}

impl<T: Setting> Setting for BTreeMap<String, T> {
    fn shape() -> Shape {
        Shape::Map(Box::new(T::shape()))
    }

    /// A null entry removes the one that an earlier layer gave.
    fn read(value: &Value, at: &Location, reader: &mut Reader) -> Option<Self> {
        let sorted = BTreeMap::from_iter(reader.table(value, at)?);
        let entries = sorted
            .into_iter()
            .filter_map(|(key, value)| Some((key.clone(), reader.value(value, at.field(key))?)));
        Some(entries.collect())
    }

    fn show(&self) -> Json {
        self.iter().map(|(key, value)| (key.clone(), value.show())).collect()
    }
}
