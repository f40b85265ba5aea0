//! `execAuth`: a program prints the token.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::MAX_REPLY_BYTES;
use super::token::{Token, remaining_life};
use crate::config::ExecAuth;

/// Armada runs the program for every call. Reusing a token briefly spares a process per event.
const REUSE: Duration = Duration::from_secs(10);

pub async fn fetch(config: &ExecAuth) -> anyhow::Result<Token> {
    let program = &config.cmd;
    let mut child = Command::new(program)
        .args(config.args.iter().map(|argument| argument.expose()))
        .envs(config.env.iter().map(|variable| (&variable.name, variable.value.expose())))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .with_context(|| format!("cannot run {program}"))?;
    let mut output = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        stdout.take(MAX_REPLY_BYTES as u64).read_to_end(&mut output).await?;
    }
    ensure!(output.len() < MAX_REPLY_BYTES, "{program} printed too much for a token");
    let status = child.wait().await?;
    ensure!(status.success(), "{program} failed: {status}");
    let output = String::from_utf8_lossy(&output);
    let token = output.trim();
    Token::new("Bearer", token, remaining_life(token).unwrap_or(REUSE))
        .with_context(|| format!("{program} printed no usable token"))
}
