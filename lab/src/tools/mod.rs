//! Finds the programs that a cluster is made of, and fetches those that are missing.

mod conda;
mod debian;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

/// The path of one of the lab's programs, such as `kubectl` or `helm`. It blocks while it fetches.
///
/// The directories in `SLIPWAY_LAB_PATH` come first. Those from conda-forge are also taken from `PATH`;
/// the container runtime is not, since its parts must fit each other.
pub fn program(name: &str) -> Result<PathBuf> {
    if let Some(path) = search("SLIPWAY_LAB_PATH", name) {
        return Ok(path);
    }
    if let Some(package) = conda::package_with(name) {
        return match search("PATH", name) {
            Some(path) => Ok(path),
            None => Ok(cached(package.file, |dir| package.install(dir))?.join(name)),
        };
    }
    if debian::PROGRAMS.contains(&name) {
        return Ok(cached("debian-container-runtime", debian::install)?.join(name));
    }
    bail!("the lab has no program named {name}")
}

/// `PATH`, led by the directories that hold these programs.
pub fn path_with(names: &[&str]) -> Result<std::ffi::OsString> {
    let mut dirs = Vec::new();
    for name in names {
        dirs.extend(program(name)?.parent().map(Path::to_owned));
    }
    dirs.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    Ok(env::join_paths(dirs)?)
}

pub fn sha256(data: &[u8]) -> String {
    Sha256::digest(data).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn search(variable: &str, name: &str) -> Option<PathBuf> {
    let found = env::split_paths(&env::var_os(variable)?)
        .map(|dir| dir.join(name))
        .find(|path| path.is_file())?;
    std::path::absolute(found).ok()
}

/// An entry appears whole or not at all, and one process at a time fills it.
fn cached(entry: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    let cache = cache
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("no home directory for a cache")?;
    let cache = cache.join("slipway-lab");
    let dir = cache.join(entry);
    if dir.exists() {
        return Ok(dir);
    }
    fs::create_dir_all(&cache).with_context(|| format!("cannot make {}", cache.display()))?;
    let lock = File::create(cache.join(format!("{entry}.lock")))?;
    lock.lock()?;
    if !dir.exists() {
        eprintln!("lab: fetching {entry} into {}", cache.display());
        let partial = cache.join(format!("{entry}.partial"));
        let _ = fs::remove_dir_all(&partial);
        fs::create_dir(&partial)?;
        fill(&partial).with_context(|| {
            format!("cannot fetch {entry}; SLIPWAY_LAB_PATH can name installed programs")
        })?;
        fs::rename(&partial, &dir)?;
    }
    Ok(dir)
}
