//! A cgroup of the cluster's own in every hierarchy, so that all that its containers make can be removed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{Access, access};

use crate::workspace::Workspace;

/// Under cgroup v2, a cgroup that hands controllers to containers may hold no process itself.
const DAEMONS: &str = "daemons";

pub struct Hierarchy {
    pub mount_point: String,
    pub filesystem: String,
    pub options: String,
    parent: PathBuf,
}

pub struct Cgroups {
    pub hierarchies: Vec<Hierarchy>,
    roots: Vec<PathBuf>,
}

pub fn check() -> Result<()> {
    for Hierarchy { parent, .. } in hierarchies()? {
        access(&parent, Access::WRITE_OK)
            .with_context(|| format!("cannot write to {}", parent.display()))?;
    }
    Ok(())
}

impl Cgroups {
    pub fn create(workspace: &Workspace) -> Result<Self> {
        let name = workspace.dir().file_name().context("the workspace has no name")?;
        let hierarchies = hierarchies()?;
        let roots: Vec<_> =
            hierarchies.iter().map(|hierarchy| hierarchy.parent.join(name)).collect();
        for root in &roots {
            workspace.remove_cgroup_later(root)?;
            create(root)?;
            create(&root.join(DAEMONS))?;
        }
        Ok(Self { hierarchies, roots })
    }

    /// Moves a process to where the cgroup namespace is to be rooted.
    pub fn move_to_root(&self, pid: u32) -> Result<()> {
        self.roots.iter().try_for_each(|root| join(root, pid))
    }

    pub fn move_all_to_daemons(&self) -> Result<()> {
        let root = self.roots.first().context("no cgroups")?;
        fs::read_to_string(root.join("cgroup.procs"))?
            .lines()
            .try_for_each(|pid| self.move_to_daemons(pid.parse()?))
    }

    pub fn move_to_daemons(&self, pid: u32) -> Result<()> {
        self.roots.iter().try_for_each(|root| join(&root.join(DAEMONS), pid))
    }
}

fn join(cgroup: &Path, pid: u32) -> Result<()> {
    fs::write(cgroup.join("cgroup.procs"), pid.to_string())
        .with_context(|| format!("cannot join {}", cgroup.display()))
}

fn create(cgroup: &Path) -> Result<()> {
    fs::create_dir(cgroup).with_context(|| format!("cannot make {}", cgroup.display()))?;
    // A new v1 cpuset is empty, and takes no process until it is filled.
    if cgroup.join("tasks").exists() {
        for setting in ["cpuset.cpus", "cpuset.mems"] {
            if let Ok(value) = fs::read(cgroup.with_file_name(setting)) {
                fs::write(cgroup.join(setting), value)?;
            }
        }
    }
    Ok(())
}

fn hierarchies() -> Result<Vec<Hierarchy>> {
    let memberships = fs::read_to_string("/proc/self/cgroup")?;
    let mounts = fs::read_to_string("/proc/self/mounts")?;
    let hierarchies: Vec<_> =
        mounts.lines().filter_map(|mount| hierarchy(mount, &memberships)).collect();
    ensure!(!hierarchies.is_empty(), "none is mounted");
    Ok(hierarchies)
}

fn hierarchy(mount: &str, memberships: &str) -> Option<Hierarchy> {
    let [_, mount_point, filesystem, options, ..] = mount.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let own = match filesystem {
        // Staying below the caller's cgroup keeps the cluster within the caller's limits.
        "cgroup" => memberships.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            controllers
                .split(',')
                .all(|name| options.split(',').any(|option| option == name))
                .then_some(path)
        })?,
        // There the caller's cgroup holds processes, so it has no controllers to hand down.
        "cgroup2" => "/",
        _ => return None,
    };
    let parent = Path::new(mount_point).join(own.trim_start_matches('/'));
    Some(Hierarchy {
        mount_point: mount_point.into(),
        filesystem: filesystem.into(),
        options: options.into(),
        parent,
    })
}
