use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

use ::config::Value;
use serde_json::Value as Json;

use super::layer::{Normalizer, Table};
use super::problem::{Errors, Location, Problem, Sources};
use super::read::Reader;
use super::schema::{Setting, Shape};
use super::{Config, Rule, environment, validate};
use crate::config::input;

const DEFAULTS: &str = include_str!("../../config/defaults.yaml");
pub(super) const DEFAULTS_NAME: &str = "the defaults";
const MAX_VALUES: usize = 50_000;

/// A configuration that the executor can start with, and its warnings.
#[derive(Debug)]
pub struct Loaded {
    pub config: Config,
    pub warnings: Vec<Problem>,
    /// Mistakes that break one feature. `check-config` fails on them, and the executor only warns,
    /// so that a restart does not stop a cluster whose jobs were running.
    pub tolerated: Vec<Problem>,
    sources: Sources,
}

impl Loaded {
    /// Adds a warning about the merged configuration, under the file that set its key.
    pub fn warn(&mut self, warning: Problem) {
        let source = Some(self.sources.of(&warning.key)).filter(|it| *it != DEFAULTS_NAME);
        self.warnings.push(Problem { source: source.unwrap_or_default().into(), ..warning });
    }
}

/// A source's name, and its text.
type Text = (String, Result<String, input::Error>);

impl Config {
    /// Merges the defaults, `files` in order, and then the `ARMADA_*` variables of `environment`.
    pub fn load(
        files: &[PathBuf],
        environment: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<Loaded, Errors> {
        let read =
            |file: &PathBuf| (file.display().to_string(), input::read(file, input::CONFIG_BYTES));
        load(files.iter().map(read).collect(), environment.into_iter().collect())
    }

    /// One text over the defaults.
    pub fn from_yaml(text: &str) -> Result<Self, Errors> {
        load(vec![(String::new(), Ok(text.into()))], Vec::new()).map(|loaded| loaded.config)
    }
}

impl Default for Config {
    fn default() -> Self {
        static DEFAULT: LazyLock<Config> =
            LazyLock::new(|| Config::from_yaml("").expect("the compiled-in defaults are valid"));
        DEFAULT.clone()
    }
}

/// The keys as they would be written in a file, with secrets hidden.
impl serde::Serialize for Config {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.show().serialize(serializer)
    }
}

pub(super) fn load(
    files: Vec<Text>,
    variables: Vec<(OsString, OsString)>,
) -> Result<Loaded, Errors> {
    let schema = Config::shape();
    let mut reader = Reader::default();
    let found = &mut reader.found;
    let mut layers: Vec<Value> = [(DEFAULTS_NAME.into(), Ok(DEFAULTS.into()))]
        .into_iter()
        .chain(files)
        .filter_map(|file| layer(file, &schema, found))
        .collect();
    let from_files = merge(&layers, found);
    layers.extend(environment::layers(variables, &schema, &from_files, found));
    let merged = merge(&layers, found);

    let config: Config = reader.value(&merged, Location::default()).unwrap_or_default();
    validate::config(&config, &mut reader);
    let Reader { mut found, mut tolerated, sources, .. } = reader;
    if !found.errors.is_empty() {
        found.errors.append(&mut tolerated);
    }
    let (config, warnings) = into_result(config, found)?;
    Ok(Loaded { config, warnings, tolerated, sources })
}

/// Reads a list in the form of `slipway.rules`.
pub fn parse_rules(text: &str) -> Result<Vec<Rule>, Errors> {
    let at = Location { source: String::new(), key: "slipway.rules".into() };
    let schema = Vec::<Rule>::shape();
    let mut reader = Reader::default();
    let rules: Vec<Rule> = document(Ok(text.into()), &at, &mut reader.found)
        .map(|json| Normalizer::new(&schema, &mut reader.found).normalize(&json, &schema, &at))
        .and_then(|value| reader.value(&value, at))
        .unwrap_or_default();
    validate::rules(&rules, &mut reader);
    into_result(rules, reader.found).map(|(rules, _)| rules)
}

fn into_result<T>(value: T, found: Errors) -> Result<(T, Vec<Problem>), Errors> {
    if found.errors.is_empty() { Ok((value, found.warnings)) } else { Err(found) }
}

fn document(text: Result<String, input::Error>, at: &Location, found: &mut Errors) -> Option<Json> {
    let documents = text.and_then(|text| input::documents_within(&text, MAX_VALUES));
    let documents = documents.map_err(|error| found.error(at, error)).ok()?;
    if documents.is_empty() {
        found.warn(at, "is empty");
    }
    if documents.len() > 1 {
        found.warn(at, "holds several documents; as in Armada, only the first is read");
    }
    documents.into_iter().next()
}

fn layer((source, text): Text, schema: &Shape, found: &mut Errors) -> Option<Value> {
    let at = Location::top(source);
    let json = document(text, &at, found)?;
    if json.get("applicationConfig").is_some() {
        found.error(&at, "looks like the chart's values; pass what is under `applicationConfig`");
        return None;
    }
    if json.get("apiVersion").is_some() && json.get("kind").is_some() {
        found.error(&at, "is a Kubernetes object, not an executor's configuration");
        return None;
    }
    if !json.is_object() && json != Json::Array(Vec::new()) {
        found.error(&at, "must be YAML or JSON with keys such as `application` at the top");
        return None;
    }
    Some(Normalizer::new(schema, found).normalize(&json, schema, &at))
}

/// Maps merge deeply; lists and scalars are replaced. Each value remembers its source.
fn merge(layers: &[Value], found: &mut Errors) -> Value {
    let sources = layers.iter().map(|layer| {
        let mut source = ::config::Config::default();
        source.cache = layer.clone();
        source
    });
    match sources.fold(::config::Config::builder(), |all, source| all.add_source(source)).build() {
        Ok(merged) => merged.cache,
        Err(error) => {
            found.error(&Location::default(), error);
            Table::new().into()
        }
    }
}
