//! `slipway schema` and `slipway completion`: what editors and shells need to know.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;

/// A test generates it from the settings.
const SCHEMA: &str = include_str!("../../config/schema.json");

pub fn schema() -> anyhow::Result<ExitCode> {
    print(SCHEMA.as_bytes())
}

pub fn completion(shell: Shell) -> anyhow::Result<ExitCode> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "slipway", &mut script);
    print(&script)
}

fn print(bytes: &[u8]) -> anyhow::Result<ExitCode> {
    io::stdout().write_all(bytes)?;
    Ok(ExitCode::SUCCESS)
}
