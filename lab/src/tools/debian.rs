//! The container runtime, from the machine's own Debian release. Nothing is installed on the system.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::output;

const PACKAGES: [&str; 4] = ["containerd", "runc", "containernetworking-plugins", "busybox-static"];
pub const PROGRAMS: [&str; 8] = [
    "containerd",
    "containerd-shim-runc-v2",
    "ctr",
    "runc",
    "ptp",
    "host-local",
    "loopback",
    "busybox",
];

pub fn install(dir: &Path) -> Result<()> {
    let work = dir.join("work");
    let (lists, debs, root) = (work.join("lists"), work.join("debs"), work.join("root"));
    fs::create_dir_all(lists.join("partial"))?;
    fs::create_dir_all(&debs)?;
    let apt = || {
        let mut apt = Command::new("apt-get");
        apt.current_dir(&debs).arg("-qq").arg(format!("-oDir::State::Lists={}", lists.display()));
        apt.arg(format!("-oDir::Cache={}", work.display()));
        apt
    };
    output(apt().arg("update"))?;
    output(apt().arg("download").args(PACKAGES))?;
    for deb in fs::read_dir(&debs)? {
        output(Command::new("dpkg-deb").arg("--extract").arg(deb?.path()).arg(&root))?;
    }
    for name in PROGRAMS {
        let mut places = ["usr/bin", "usr/sbin", "bin", "usr/lib/cni"]
            .iter()
            .map(|dir| root.join(dir).join(name));
        let found = places
            .find(|path| path.is_file())
            .with_context(|| format!("Debian's packages lack {name}"))?;
        fs::copy(found, dir.join(name))?;
    }
    Ok(fs::remove_dir_all(work)?)
}
