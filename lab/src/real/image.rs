//! Container images, made without a registry or a builder.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use tar::{Builder, EntryType, Header};

use crate::process::output;
use crate::tools::{program, sha256};

/// BusyBox: on every real node from the start, and the pause image too.
pub const IMAGE: &str = "lab.local/busybox:1";

pub fn write_busybox(archive: &Path) -> Result<()> {
    let busybox = program("busybox")?;
    let mut layer = Builder::new(Vec::new());
    layer.append_data(&mut header(EntryType::Directory, 0o755, 0), "bin", &[][..])?;
    layer.append_data(&mut header(EntryType::Directory, 0o1777, 0), "tmp", &[][..])?;
    layer.append_path_with_name(&busybox, "bin/busybox")?;
    for applet in
        output(Command::new(&busybox).arg("--list"))?.lines().filter(|&applet| applet != "busybox")
    {
        layer.append_link(
            &mut header(EntryType::Symlink, 0o777, 0),
            format!("bin/{applet}"),
            "busybox",
        )?;
    }
    write(
        archive,
        IMAGE,
        &layer.into_inner()?,
        json!({"Cmd": ["/bin/sleep", "2147483647"], "Env": ["PATH=/bin"]}),
    )
}

pub fn write_directory(archive: &Path, tag: &str, root: &Path, entrypoint: &[&str]) -> Result<()> {
    let mut layer = Builder::new(Vec::new());
    layer.follow_symlinks(false);
    layer.append_dir_all(".", root)?;
    write(archive, tag, &layer.into_inner()?, json!({"Entrypoint": entrypoint}))
}

fn write(archive: &Path, tag: &str, layer: &[u8], config: Value) -> Result<()> {
    let digest = format!("sha256:{}", sha256(layer));
    let config = json!({
        "architecture": if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" },
        "os": "linux",
        "config": config,
        "rootfs": {"type": "layers", "diff_ids": [digest]},
    })
    .to_string();
    let manifest =
        json!([{"Config": "config.json", "RepoTags": [tag], "Layers": ["layer.tar"]}]).to_string();
    let mut image = Builder::new(File::create(archive)?);
    for (name, data) in [
        ("layer.tar", layer),
        ("config.json", config.as_bytes()),
        ("manifest.json", manifest.as_bytes()),
    ] {
        image.append_data(&mut header(EntryType::Regular, 0o644, data.len()), name, data)?;
    }
    Ok(image.finish()?)
}

fn header(kind: EntryType, mode: u32, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    header
}
