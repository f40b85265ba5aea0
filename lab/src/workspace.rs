//! What a cluster puts on the machine, and its removal.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

/// Collects cgroup paths until its input closes, which also happens when the lab is killed. Then it ends the process
/// group `$1` and removes the cgroups and the directory `$2`, trying again while dying processes still hold them.
const JANITOR: &str = r#"
group=$1 dir=$2; shift 2
while read -r cgroup; do set -- "$@" "$cgroup"; done
kill -9 "-$group"
for _ in $(seq 600); do
  busy=
  for cgroup; do [ ! -d "$cgroup" ] || find "$cgroup" -depth -type d -delete || busy=1; done
  [ -z "$busy" ] && { [ -n "$SLIPWAY_LAB_KEEP" ] || rm -rf "$dir"; } && exit
  sleep 0.1
done"#;

/// A directory and a process group that last no longer than this value or this process.
pub struct Workspace {
    dir: PathBuf,
    /// Leads the process group, so that its id is not reused before the janitor has acted.
    leader: Child,
    janitor: Child,
}

impl Workspace {
    pub fn create() -> Result<Self> {
        let dir = tempfile::Builder::new()
            .prefix("slipway-lab-")
            .tempdir()
            .context("cannot make a directory")?;
        // In groups of their own, so that Ctrl-C reaches neither.
        let detached = |command: &mut Command| {
            command
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
        };
        let leader =
            detached(Command::new("sleep").arg("2147483647")).context("cannot run sleep")?;
        let janitor = detached(
            Command::new("sh")
                .args(["-c", JANITOR, "lab", &leader.id().to_string()])
                .arg(dir.path()),
        )
        .context("cannot run sh")?;
        Ok(Self { dir: dir.keep(), leader, janitor })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// A command whose process ends with the workspace.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.process_group(self.leader.id().cast_signed());
        command
    }

    pub fn remove_cgroup_later(&self, cgroup: &Path) -> Result<()> {
        let mut input = self.janitor.stdin.as_ref().context("the janitor has no input")?;
        Ok(writeln!(input, "{}", cgroup.display())?)
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // Waiting closes the janitor's input.
        let _ = self.janitor.wait();
        let _ = self.leader.kill();
        let _ = self.leader.wait();
        if self.dir.exists() {
            eprintln!("lab: kept {}", self.dir.display());
        }
    }
}
