//! Child processes.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::background::wait_for;

/// Runs a command to its end and returns what it printed. A failure carries its standard error.
pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A server that writes to a log file and is killed when dropped.
pub struct Daemon {
    child: Child,
    log: PathBuf,
}

impl Daemon {
    pub fn spawn(command: &mut Command, log: PathBuf) -> Result<Self> {
        let file = File::options().create(true).append(true).open(&log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        Ok(Self {
            child: command.spawn().with_context(|| format!("cannot start {command:?}"))?,
            log,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits until `probe` succeeds, but not for a server that has exited.
    pub async fn ready<T, F: Future<Output = Result<T>>>(
        &mut self,
        what: &str,
        probe: impl FnMut() -> F,
    ) -> Result<T> {
        let log = self.log.clone();
        let exit = async {
            while self.child.try_wait()?.is_none() {
                tokio::time::sleep(std::time::Duration::from_millis(200)).await;
            }
            bail!("{what} exited as it started")
        };
        let result =
            tokio::select! { result = wait_for(what, probe) => result, result = exit => result };
        result.with_context(|| {
            let text = fs::read_to_string(&log).unwrap_or_default();
            let lines: Vec<_> = text.lines().collect();
            format!(
                "{what} did not start; its log ends:\n{}",
                lines[lines.len().saturating_sub(15)..].join("\n")
            )
        })
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
