//! An executor's process, Slipway's or Armada's, and what the kernel knows of it.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::process::Daemon;
use crate::{Cluster, free_port};

const PATIENCE: Duration = Duration::from_secs(300);

/// It is killed when dropped.
pub struct Running {
    pub started: Instant,
    process: Daemon,
    log: PathBuf,
}

impl Running {
    /// Each layer is the text of a configuration file. A last one gives it free ports and the scheduler.
    pub fn start(
        mut command: Command,
        cluster: &Cluster,
        scheduler: SocketAddr,
        layers: impl IntoIterator<Item = String>,
    ) -> Result<Self> {
        let port = free_port()?;
        let addresses = json!({
            "httpPort": port,
            "metric": {"port": free_port()?},
            "executorApiConnection": {"armadaUrl": scheduler, "forceNoTls": true},
            "slipway": {"listenAddress": "127.0.0.1"},
        });
        for (index, layer) in layers.into_iter().chain([addresses.to_string()]).enumerate() {
            let file = cluster.dir().join(format!("executor-{port}-{index}.yaml"));
            fs::write(&file, layer)?;
            command.arg("--config").arg(file);
        }
        let log = cluster.dir().join(format!("executor-{port}.log"));
        Ok(Self {
            started: Instant::now(),
            process: Daemon::spawn(&mut command, log.clone())?,
            log,
        })
    }

    /// The time that its threads have spent on a core, in the kernel too.
    pub fn cpu(&self) -> Result<Duration> {
        let mut nanos = 0;
        for thread in fs::read_dir(format!("/proc/{}/task", self.process.id()))? {
            // A thread may have ended since.
            let text = fs::read_to_string(thread?.path().join("schedstat")).unwrap_or_default();
            nanos += text.split(' ').next().and_then(|first| first.parse().ok()).unwrap_or(0);
        }
        Ok(Duration::from_nanos(nanos).max(self.coarse_cpu()?))
    }

    /// In hundredths of a second, but with the threads that have ended.
    fn coarse_cpu(&self) -> Result<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id()))?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let ticks: Result<u64, _> = fields.skip(11).take(2).map(str::parse::<u64>).sum();
        Ok(Duration::from_millis(10 * ticks?))
    }

    /// The most that it has had resident. Fails if it has exited.
    pub fn peak_mib(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kib = kib.with_context(|| format!("the executor has exited: {}", self.last_words()))?;
        Ok(kib.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    }

    /// Waits for something that the executor brings about.
    pub async fn until<T>(
        &self,
        what: &str,
        mut probe: impl AsyncFnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        let started = Instant::now();
        loop {
            if let Some(found) = probe().await? {
                return Ok(found);
            }
            self.peak_mib()?;
            ensure!(started.elapsed() < PATIENCE, "gave up until {what}: {}", self.last_words());
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        let pid = Pid::from_raw(self.process.id().try_into()?).context("no process")?;
        Ok(kill_process(pid, signal)?)
    }

    pub fn has_logged(&self, text: &str) -> bool {
        fs::read_to_string(&self.log).is_ok_and(|log| log.contains(text))
    }

    fn last_words(&self) -> String {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(10)..].join("\n")
    }
}
