//! One declaration of each key gives its type, its reading, its printing and its documentation.
//!
//! Serde would stop at the first mistake, and knows neither Armada's weak types nor the file that
//! a value came from.

use std::sync::LazyLock;

use ::config::Value;
use heck::ToLowerCamelCase;

use super::problem::Location;
use super::read::Reader;

pub static SCHEMA: LazyLock<Shape> = LazyLock::new(super::Config::shape);
/// Every key of the configuration, by its path.
pub static KEYS: LazyLock<Vec<(String, &Field)>> = LazyLock::new(|| SCHEMA.keys(""));

/// A type that a key can have. A key that is absent or at fault has its default: Go's zero value.
pub trait Setting: Default {
    fn shape() -> Shape;
    /// `None` after reporting why the value is invalid. It is never given a null.
    fn read(value: &Value, at: &Location, reader: &mut Reader) -> Option<Self>;
    /// The value as it would be written, with secrets hidden and no keys that have no effect.
    fn show(&self) -> serde_json::Value;
}

#[cfg_attr(not(test), expect(dead_code, reason = "only the JSON Schema reads some fields"))]
pub enum Shape {
    /// With its name in messages and in the reference.
    Scalar(&'static str),
    Integer {
        min: i64,
        max: i64,
    },
    Choice(&'static [&'static str]),
    List(Box<Shape>),
    /// A map whose keys are data.
    Map(Box<Shape>),
    Section(Vec<Field>),
    /// Accepted without being read.
    Anything,
}

pub struct Field {
    pub key: String,
    pub shape: Shape,
    pub required: bool,
    /// Why the key has no effect, if it has none.
    pub no_effect: Option<&'static str>,
    /// What the key is when nothing sets it.
    #[cfg(test)]
    pub unset: serde_json::Value,
    #[cfg(test)]
    pub doc: &'static str,
}

impl Shape {
    /// Every key below this one, parents first, by its path. `[]` marks the items of a list.
    pub fn keys(&self, path: &str) -> Vec<(String, &Field)> {
        match self {
            Self::List(item) => item.keys(&format!("{path}[]")),
            Self::Section(fields) => fields
                .iter()
                .flat_map(|field| {
                    let dot = if path.is_empty() { "" } else { "." };
                    let path = format!("{path}{dot}{}", field.key);
                    let below = field.shape.keys(&path);
                    [(path, field)].into_iter().chain(below)
                })
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// The key for a field: `clusterId` for `cluster_id`.
pub fn key_of(field: &str) -> String {
    field.trim_start_matches("r#").to_lower_camel_case()
}

/// Declares a struct whose fields are keys. `= required` marks one that must be given.
/// `#[no_effect = "why"]` marks one that is accepted with a warning, and never printed.
macro_rules! keys {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {$(
            $(#[doc = $doc:literal])* $(#[no_effect = $why:literal])?
            pub $field:ident: $type:ty $(= $required:ident)?,
        )*}
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        const _: () = {
            use $crate::config::problem::Location;
            use $crate::config::read::Reader;
            use $crate::config::schema::{Field, Setting, Shape, key_of};

            impl Setting for $name {
                fn shape() -> Shape {
                    Shape::Section(vec![$(Field {
                        key: key_of(stringify!($field)),
                        shape: <$type>::shape(),
                        required: stringify!($($required)?) == "required",
                        no_effect: <[&str]>::first(&[$($why)?]).copied(),
                        #[cfg(test)]
                        unset: <$type>::default().show(),
                        #[cfg(test)]
                        doc: concat!($($doc),*),
                    }),*])
                }

                fn read(value: &::config::Value, at: &Location, reader: &mut Reader) -> Option<Self> {
                    let table = reader.table(value, at)?;
                    Some(Self { $($field: reader.field(table, &key_of(stringify!($field)), at)),* })
                }

                fn show(&self) -> serde_json::Value {
                    [$((stringify!($field), concat!($($why)?), self.$field.show())),*]
                        .into_iter()
                        .filter(|(_, no_effect, value)| !value.is_null() && no_effect.is_empty())
                        .map(|(field, _, value)| (key_of(field), value))
                        .collect()
                }
            }
        };
    };
}

/// Declares sections with [`keys`]. Their `Default` is all zeroes: only `Config::default` reads
/// `defaults.yaml`.
macro_rules! section {
    ($($(#[$meta:meta])* pub struct $name:ident $fields:tt)*) => {$(
        $crate::config::schema::keys!($(#[$meta])* #[derive(Default)] pub struct $name $fields);
    )*};
}

/// Declares enums that are written as the names of their variants. The first is the default.
macro_rules! choice {
    ($(pub enum $name:ident { $first:ident $(, $other:ident)* $(,)? })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name { #[default] $first $(, $other)* }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    Self::$first => stringify!($first),
                    $(Self::$other => stringify!($other),)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        $crate::config::schema::one_of!($name: $first $(, $other)*);
    )*};
}

/// Lets a key take these variants of an enum, by name.
macro_rules! one_of {
    ($name:ident: $($variant:ident),*) => {
        const _: () = {
            use $crate::config::problem::Location;
            use $crate::config::read::Reader;
            use $crate::config::schema::{Setting, Shape};

            const NAMES: &[&str] = &[$(stringify!($variant)),*];

            impl Setting for $name {
                fn shape() -> Shape {
                    Shape::Choice(NAMES)
                }

                fn read(value: &::config::Value, at: &Location, reader: &mut Reader) -> Option<Self> {
                    let index = reader.choose(value, at, NAMES)?;
                    [$(Self::$variant),*].get(index).copied()
                }

                fn show(&self) -> serde_json::Value {
                    format!("{self:?}").into()
                }
            }
        };
    };
}

pub(super) use {choice, keys, one_of, section};
