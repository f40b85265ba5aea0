//! Runs `docs/walkthrough.md`, and checks that each command prints what the page shows.

use std::os::unix::fs::symlink;
use std::path::Path;

use regex::Regex;
use serde_json::json;
use slipway::harness::{Job, SchedulerServer};

use crate::harness::chart::install;
use crate::harness::{self, Lab, eventually, in_checkout};

/// What the page calls the job that was last submitted.
const JOB: &str = "01jx7c2k9qv4m8t3w5y6z0b1de";

/// `...` stands for any text, or on a line of its own for any lines. Ages, hours and spacing vary.
fn pattern(shown: &str) -> Regex {
    let varying = Regex::new(r"\b\d+\\\.\d\d\b|\b\d+s\b").unwrap();
    let line = |line: &str| match line {
        "..." => r"(?:.*\n)*".to_owned(),
        _ => {
            let words: Vec<_> = line.split_whitespace().map(regex::escape).collect();
            let line = words.join(" +").replace(r"\.\.\.", ".*");
            format!(r" *{} *\n", varying.replace_all(&line, r"\S+"))
        }
    };
    Regex::new(&format!("^{}$", shown.lines().map(line).collect::<String>())).unwrap()
}

/// Returns the job's id, once it has ended.
async fn submit(lab: &Lab, scheduler: &SchedulerServer, file: &Path) -> String {
    eventually("no executor is on its way out", async || {
        lab.api().list("/api/v1/namespaces/armada/pods").await.unwrap().len() == 2
    })
    .await;
    let text = std::fs::read_to_string(file).unwrap();
    let id = scheduler.submit(&Job::from_job_file(&lab.api().client(), &text).await.unwrap()[0]);
    eventually("the job ends", async || scheduler.job(&id).unwrap().is_finished()).await;
    id
}

#[tokio::test]
async fn an_unknown_failure_leads_to_a_report_a_test_a_rule_and_a_rollout() {
    let Some(lab) = harness::real(2).await else { return };
    let scheduler = SchedulerServer::start().unwrap();
    let config = json!({"task": {"jobLeaseRenewalInterval": "1s"}});
    let resources = json!({"requests": {"cpu": "50m", "memory": "128Mi"}, "limits": {"cpu": "1"}});
    install(&lab, &scheduler, &json!({"applicationConfig": config, "resources": resources}));
    let dir = lab.dir().join("walkthrough");
    std::fs::create_dir_all(dir.join("bin")).unwrap();
    symlink(harness::binary(), dir.join("bin/slipway")).unwrap();
    for folder in ["charts", "config", "examples"] {
        symlink(in_checkout(folder), dir.join(folder)).unwrap();
    }

    let page = std::fs::read_to_string(in_checkout("docs/walkthrough.md")).unwrap();
    let blocks = Regex::new(r"(?s)(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```").unwrap();
    let (mut job, mut preamble, mut checked) = (String::new(), "PATH=$PWD/bin:$PATH".to_owned(), 0);
    for block in blocks.captures_iter(&page) {
        if &block[2] == "yaml" {
            std::fs::write(dir.join(&block[1]), &block[3]).unwrap();
            continue;
        }
        for step in format!("\n{}", &block[3]).split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if let Some(file) = command.strip_prefix("armadactl submit ") {
                job = submit(&lab, &scheduler, &dir.join(file)).await;
                continue;
            }
            if command.contains("() {") {
                preamble += &format!("\n{command}");
                continue;
            }
            let mut shell = lab.command("bash");
            shell.current_dir(&dir).env("HOME", &dir);
            shell.env("PATH", lab::Cluster::path_with_clients().unwrap());
            shell.args(["-c", &format!("exec 2>&1\n{preamble}\n{}", command.replace(JOB, &job))]);
            // Events and the report trail the job's end, so a command that only looks is repeated.
            let only_looks = command.contains("describe") || command.contains("slipway report");
            let mut last = None;
            eventually(command, async || {
                let output = shell.output().unwrap();
                let printed = String::from_utf8_lossy(&output.stdout).replace(&job, JOB);
                let is_as_shown = pattern(shown).is_match(&printed);
                if last.replace(printed.len()) != Some(printed.len()) {
                    println!("$ {command}\n{printed}");
                }
                assert!(is_as_shown || only_looks, "the page shows:\n{shown}");
                let finds_a_difference = shown.contains(", got ") || shown.contains("CHANGED");
                is_as_shown && output.status.code() == Some(finds_a_difference.into())
            })
            .await;
            checked += 1;
        }
    }
    assert!(checked >= 10, "{checked}");
}
