//! The level and format, from Armada's logging file and environment variables.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use serde_json::Value;
use tracing::Level;
use tracing_subscriber::filter::LevelFilter;

use super::format::Format;
use crate::config::input;

/// Where Armada's image keeps the file, relative to its working directory.
const DEFAULT_FILE: &str = "config/logging.yaml";

#[derive(Debug, PartialEq)]
pub struct Settings {
    pub level: LevelFilter,
    pub format: Format,
    pub warnings: Vec<String>,
}

impl Settings {
    /// As in Armada, a bad file is an error and a bad variable is ignored.
    pub fn read(level: Level, variable: impl Fn(&str) -> Option<String>) -> anyhow::Result<Self> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let mut settings = Self { level: level.into(), format: Format::Text, warnings: Vec::new() };
        let default = || Some(PathBuf::from(DEFAULT_FILE)).filter(|path| path.is_file());
        if let Some(path) = variable("ARMADA_LOG_CONFIG").map(PathBuf::from).or_else(default) {
            let applied = settings.apply_file(&path);
            applied.with_context(|| format!("logging configuration {}", path.display()))?;
        }
        match variable("LOG_LEVEL").as_deref().map(parse_level) {
            Some(Ok(level)) => settings.level = level,
            Some(Err(error)) => settings.warnings.push(format!("Ignoring LOG_LEVEL: {error}")),
            None => {}
        }
        match variable("LOG_FORMAT").as_deref().map(parse_format) {
            Some(Ok(format)) => settings.format = format,
            Some(Err(error)) => settings.warnings.push(format!("Ignoring LOG_FORMAT: {error}")),
            None => {}
        }
        Ok(settings)
    }

    fn apply_file(&mut self, path: &Path) -> anyhow::Result<()> {
        let text = input::read(path, input::CONFIG_BYTES)?;
        let file = input::documents(&text)?.into_iter().next().unwrap_or_default();
        let text = |pointer| file.pointer(pointer).and_then(Value::as_str);
        if let Some(level) = text("/console/level") {
            self.level = parse_level(level).context("console.level")?;
        }
        if let Some(format) = text("/console/format") {
            self.format = parse_format(format).context("console.format")?;
        }
        if file.pointer("/file/enabled") == Some(&Value::Bool(true)) {
            self.warnings.push("Ignoring file.enabled: logs go to standard error only".into());
        }
        Ok(())
    }
}

fn parse_level(name: &str) -> anyhow::Result<LevelFilter> {
    match name.to_ascii_lowercase().as_str() {
        "fatal" | "panic" => Ok(LevelFilter::ERROR),
        "warning" => Ok(LevelFilter::WARN),
        "disabled" => Ok(LevelFilter::OFF),
        known @ ("trace" | "debug" | "info" | "warn" | "error") => Ok(known.parse()?),
        _ => Err(anyhow!("expected debug, info, warn or error, found {name:?}")),
    }
}

fn parse_format(name: &str) -> anyhow::Result<Format> {
    Ok(match name.to_ascii_lowercase().as_str() {
        "text" => Format::Text,
        "colourful" => Format::Colourful,
        "json" => Format::Json,
        _ => bail!("expected text, colourful or json, found {name:?}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &str, variables: &[(&str, &str)]) -> anyhow::Result<Settings> {
        let path = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&path, file).unwrap();
        let file = [("ARMADA_LOG_CONFIG", path.path().to_str().unwrap())];
        Settings::read(Level::INFO, |name| {
            variables.iter().chain(&file).find(|pair| pair.0 == name).map(|pair| pair.1.into())
        })
    }

    #[test]
    fn variables_override_the_file() {
        let file = "console: {level: WARN, format: JSON}";
        let settings = read(file, &[]).unwrap();
        assert_eq!((settings.level, settings.format), (LevelFilter::WARN, Format::Json));
        let settings = read(file, &[("LOG_LEVEL", "Debug"), ("LOG_FORMAT", "text")]).unwrap();
        assert_eq!((settings.level, settings.format), (LevelFilter::DEBUG, Format::Text));
    }

    #[test]
    fn what_cannot_be_honoured_is_named() {
        let settings = read("file: {enabled: true}", &[("LOG_LEVEL", "loud")]).unwrap();
        assert_eq!((settings.level, settings.warnings.len()), (LevelFilter::INFO, 2));
        let error = format!("{:#}", read("console: {format: xml}", &[]).unwrap_err());
        assert!(error.ends_with("console.format: expected text, colourful or json, found \"xml\""));
    }
}
