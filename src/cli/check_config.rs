//! `slipway check-config`: validates the configuration and prints the merged result.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;

use super::{Global, Output, converted};
use crate::config::{Config, Errors, Loaded};
use crate::model::text::printable;
use crate::rules::convert_checks;

#[derive(clap::Args)]
pub struct Args {
    /// Print Armada's pod checks as `slipway.rules` instead, and say which have no equivalent
    #[arg(long)]
    as_rules: bool,
}

pub fn run(args: &Args, global: &Global) -> anyhow::Result<ExitCode> {
    let (config, found) = match Config::load(&global.config, std::env::vars_os()) {
        Ok(mut loaded) => {
            crate::rules::lint(&loaded.config)?.into_iter().for_each(|it| loaded.warn(it));
            let Loaded { config, warnings, tolerated, .. } = loaded;
            (tolerated.is_empty().then_some(config), Errors { errors: tolerated, warnings })
        }
        Err(found) => (None, found),
    };
    let valid = config.is_some();
    let conversion = config.as_ref().filter(|_| args.as_rules).map(convert_checks).transpose()?;
    let mut out = io::stdout().lock();
    match global.output {
        Output::Json => {
            let Errors { errors, warnings } = found;
            let mut report =
                json!({"valid": valid, "errors": errors, "warnings": warnings, "config": config});
            if let Some(conversion) = &conversion {
                report["config"] = converted::overlay(conversion)?;
                report["notes"] = json!(conversion.notes);
            }
            writeln!(out, "{report}")?;
        }
        Output::Text => {
            let Some(config) = config else { return Err(found.into()) };
            let text = match &conversion {
                Some(conversion) => converted::text(conversion)?,
                None => serde_saphyr::to_string(&config)?,
            };
            write!(out, "{}", printable(&text))?;
            if conversion.is_some_and(|it| it.config == config && it.notes.is_empty()) {
                eprintln!(
                    "The configuration has no `failedPodChecks` or `pendingPodChecks` lists."
                );
            }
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
