use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

use ::config::Value;

use super::layer::{Table, normalize};
use super::problem::{Errors, Location, Problem, Sources};
use super::read::Reader;
use super::schema::{SCHEMA, Setting};
use super::{Config, Rule, environment, file, validate};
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
    let mut reader = Reader::default();
    let found = &mut reader.found;
    let (mut layers, mut deployed) = (Vec::new(), Vec::new());
    for (source, text) in [(DEFAULTS_NAME.into(), Ok(DEFAULTS.into()))].into_iter().chain(files) {
        let at = Location::top(source);
        let documents = text.and_then(|text| input::documents_within(&text, MAX_VALUES));
        let documents = documents.map_err(|error| found.error(&at, error)).ok();
        let Some(file) = documents.and_then(|all| file::settings(all, &at, found)) else {
            continue;
        };
        layers.push(normalize(&file.config, &SCHEMA, &at, found));
        // As in Helm, a later list replaces an earlier one.
        deployed = file.variables.unwrap_or(deployed);
    }
    let from_files = merge(&layers, found);
    let variables = deployed.into_iter().chain(variables);
    layers.extend(environment::layers(variables, &from_files, found));
    let merged = merge(&layers, found);

    let config: Config = reader.value(&merged, Location::default()).unwrap_or_default();
    validate::config(&config, &mut reader);
    let Reader { mut found, mut tolerated, sources, .. } = reader;
    if !found.errors.is_empty() {
        found.errors.append(&mut tolerated);
        return Err(found);
    }
    Ok(Loaded { config, warnings: found.warnings, tolerated, sources })
}

/// Reads a list in the form of `slipway.rules`.
pub fn parse_rules(text: &str) -> Result<Vec<Rule>, Errors> {
    let nested = format!("slipway:\n rules:\n  {}", text.replace('\n', "\n  "));
    Ok(Config::from_yaml(&nested)?.slipway.rules)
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
