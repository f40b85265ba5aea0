//! The `lab` command.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

#[tokio::test]
async fn a_lab_that_is_killed_leaves_nothing_behind() -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lab"));
    command
        .args(["shell", "--nodes=1"])
        .args(lab::real_nodes_or_skip("the part on real kubelets").then_some("--real"));
    command.args(["--", "sh", "-c", r#"kubectl get nodes -o name && echo "$LAB_DIR" && cat"#]);
    let mut lab = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(lab.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap()?, "node/node-1");
    let dir = lines.next().unwrap()?;
    let name = dir.rsplit('/').next().unwrap();
    let servers = || {
        let dirs = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|it| it.path().join("cwd").read_link());
        dirs.filter(|cwd| cwd.to_string_lossy().contains(name)).count()
    };
    assert!(servers() >= 2);

    lab.kill()?;
    lab.wait()?;
    lab::wait_for("the janitor", || async {
        ensure!(servers() == 0, "servers still run");
        ensure!(!Path::new(&dir).exists(), "the directory is still there");
        let cgroups = Command::new("find").args(["/sys/fs/cgroup", "-name", name]).output()?;
        ensure!(cgroups.stdout.is_empty(), "cgroups are still there");
        Ok(())
    })
    .await
}

#[test]
fn the_demo_tells_its_story_and_says_which_nodes_it_used() {
    let output = Command::new(env!("CARGO_BIN_EXE_lab")).arg("demo").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    let kind = if lab::real_nodes_or_skip("the part on real kubelets") {
        "Using real kubelets"
    } else {
        "Using simulated nodes"
    };
    for part in [kind, "GPU is lost", "node-2", "train", "buggy", "gang requeued", "2 succeeded"] {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
