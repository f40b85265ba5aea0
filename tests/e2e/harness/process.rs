//! A process under test.

use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use super::{eventually, eventually_some};

/// Its output is kept, and printed if the test fails. It is killed when dropped.
pub struct Process {
    command: Command,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    /// Keeps the output in the cluster's directory, so that it goes even if the test is killed.
    pub fn spawn(cluster: &lab::Cluster, mut command: Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new_in(cluster.dir()).unwrap());
        command
            .stdin(Stdio::null())
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap());
        Self { child: command.spawn().expect("the process starts"), command, stdout, stderr }
    }

    pub fn stdout(&self) -> String {
        read(&self.stdout)
    }

    /// Its standard error, across restarts.
    pub fn log(&self) -> String {
        read(&self.stderr)
    }

    pub async fn logged(&self, text: &str) {
        eventually(&format!("the log says {text:?}"), async || self.log().contains(text)).await;
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub async fn exited(&mut self) -> ExitStatus {
        eventually_some("the process exits", async || self.child.try_wait().unwrap()).await
    }

    /// Sends SIGKILL, and waits.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Kills it if it still runs, and starts the same command again.
    pub fn restart(&mut self) {
        self.kill();
        self.child = self.command.spawn().expect("the process starts again");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("---- {:?}\n{}{}", self.command, self.log(), self.stdout());
        }
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}
