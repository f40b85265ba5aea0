//! `slipway check-config`: validates the configuration and prints the merged result.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;

use super::{Global, Output};
use crate::config::{Config, Errors, Loaded};
use crate::model::text::printable;

pub fn run(global: &Global) -> anyhow::Result<ExitCode> {
    let (config, found) = match Config::load(&global.config, std::env::vars_os()) {
        Ok(mut loaded) => {
            crate::rules::lint(&loaded.config)?.into_iter().for_each(|it| loaded.warn(it));
            let Loaded { config, warnings, tolerated, .. } = loaded;
            (tolerated.is_empty().then_some(config), Errors { errors: tolerated, warnings })
        }
        Err(found) => (None, found),
    };
    let valid = config.is_some();
    let mut out = io::stdout().lock();
    match global.output {
        Output::Json => {
            let Errors { errors, warnings } = found;
            let report =
                json!({"valid": valid, "errors": errors, "warnings": warnings, "config": config});
            writeln!(out, "{report}")?;
        }
        Output::Text => {
            let Some(config) = config else { return Err(found.into()) };
            write!(out, "{}", printable(&serde_saphyr::to_string(&config)?))?;
            for warning in &found.warnings {
                eprintln!("warning: {warning}");
            }
            match found.warnings.len() {
                0 => eprintln!("The configuration is valid."),
                1 => eprintln!("The configuration is valid, with 1 warning."),
                count => eprintln!("The configuration is valid, with {count} warnings."),
            }
        }
    }
    Ok(if valid { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
