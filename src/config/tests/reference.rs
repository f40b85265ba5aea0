//! Keeps the table of keys in `docs/configuration.md` true.

use serde_json::{Value, json};

use crate::config::Config;
use crate::config::schema::{Field, Setting, Shape};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/configuration.md");
const MARKER: &str = " -->\n";

fn kind(shape: &Shape) -> String {
    match shape {
        Shape::Scalar(name) => (*name).into(),
        Shape::Integer { .. } => "integer".into(),
        Shape::Choice(names) => format!("`{}`", names.join("`, `")),
        Shape::List(item) if matches!(**item, Shape::Section(_)) => "list".into(),
        Shape::List(item) => format!("list of {}", kind(item)),
        Shape::Map(_) | Shape::Section(_) | Shape::Anything => "map".into(),
    }
}

fn default(path: &str, field: &Field, defaults: &Value) -> String {
    let value = path.split('.').fold(defaults, |value, key| &value[key]);
    let value = if value.is_null() { &field.unset } else { value };
    let blanks = [
        json!(null),
        json!(""),
        json!(0),
        json!(0.0),
        json!(false),
        json!("0s"),
        json!([]),
        json!({}),
    ];
    match (&field.shape, value) {
        _ if field.required => "required".into(),
        (Shape::Section(_), _) => String::new(),
        _ if blanks.contains(value) => String::new(),
        (_, Value::String(text)) => format!("`{text}`"),
        _ => format!("`{}`", value.to_string().replace("\",\"", "\", \"").trim_end_matches(".0")),
    }
}

fn description(field: &Field) -> String {
    field.no_effect.map_or(field.doc.into(), |why| format!(" No effect: {why}."))
}

fn tables() -> String {
    let (schema, defaults) = (Config::shape(), Config::default().show());
    let mut keys = schema.keys("");
    keys.retain(|(_, field)| !description(field).is_empty());
    // Lone keys at the top go first, under no heading.
    keys.sort_by_key(|(path, _)| path.contains('.'));
    let mut text = String::new();
    let mut current = None;
    for (path, field) in keys {
        let (section, key) = path.split_once('.').unwrap_or(("", &path));
        if current.replace(section.to_owned()).as_deref() != Some(section) {
            if !section.is_empty() {
                text += &format!("\n### `{section}`\n");
            }
            text += "\n| Key | Type | Default | What Slipway does with it |\n|---|---|---|---|\n";
        }
        let (kind, default) = (kind(&field.shape), default(&path, field, &defaults));
        text += &format!("| `{key}` | {kind} | {default} |{} |\n", description(field));
    }
    text
}

#[test]
fn the_docs_list_every_key() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (introduction, listed) = page.split_once(MARKER).unwrap();
    if std::env::var_os("SLIPWAY_UPDATE_DOCS").is_some() {
        return std::fs::write(PAGE, format!("{introduction}{MARKER}{}", tables())).unwrap();
    }
    assert!(listed == tables(), "out of date: run `SLIPWAY_UPDATE_DOCS=1 cargo test --lib docs`");
}

#[test]
fn every_key_that_takes_a_value_is_described() {
    for (path, field) in Config::shape().keys("") {
        assert!(
            matches!(field.shape, Shape::Section(_)) || !description(field).is_empty(),
            "{path}"
        );
        assert!(!field.doc.contains("No effect"), "{path}: use #[no_effect], which also warns");
    }
}

#[test]
fn the_example_in_the_docs_loads() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let example = page.split("```").find_map(|block| block.strip_prefix("yaml")).unwrap();
    assert_eq!(Config::from_yaml(example).unwrap().slipway.quarantine.failures, 5);
}
