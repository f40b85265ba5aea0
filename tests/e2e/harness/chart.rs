//! Slipway's chart, installed on real nodes.

use std::process::Command;

use lab::GATEWAY;
use serde_json::{Value, json};
use slipway::harness::SchedulerServer;

use super::Lab;

const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../charts/slipway");

/// What helm printed, or its complaint.
pub fn helm(mut command: Command, args: &[&str], layers: &[&Value]) -> Result<String, String> {
    let home = tempfile::tempdir().unwrap();
    command.env("HOME", home.path()).args(args).args(["slipway", CHART]);
    for (index, values) in layers.iter().enumerate() {
        let file = home.path().join(format!("{index}.json"));
        std::fs::write(&file, values.to_string()).unwrap();
        command.arg("--values").arg(file);
    }
    outcome(command)
}

/// Runs any helm command, in the namespace `armada`.
pub fn helm_line(lab: &Lab, line: &str) -> Result<String, String> {
    let mut command = lab.command(lab::program("helm").unwrap());
    command.env("HOME", lab.dir()).args(line.split(' ')).arg("--namespace=armada");
    outcome(command)
}

fn outcome(mut command: Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// The binary and its libraries, laid out as in the Dockerfile.
fn import_image(lab: &Lab, tag: &str) {
    let (root, binary) = (lab.dir().join("image"), super::binary());
    let place = |from: &str, to: &str| {
        let to = root.join(to.trim_start_matches('/'));
        std::fs::create_dir_all(to.parent().unwrap()).unwrap();
        std::fs::copy(from, to).unwrap();
    };
    place(binary.to_str().unwrap(), "/usr/local/bin/slipway");
    let libraries = String::from_utf8(Command::new("ldd").arg(binary).output().unwrap().stdout);
    for library in libraries.unwrap().split_whitespace().filter(|word| word.starts_with('/')) {
        place(library, library);
    }
    std::fs::create_dir(root.join("app")).unwrap();
    std::os::unix::fs::symlink("/usr/local/bin/slipway", root.join("app/executor")).unwrap();
    lab.kubelets().import_directory(tag, &root, &["/app/executor"]).unwrap();
}

/// What an executor's pod needs in the lab, under the names that the chart's values have.
/// Its image is this build.
pub fn lab_values(lab: &Lab, scheduler: &SchedulerServer) -> Value {
    let server = lab.kubectl(&["config", "view", "-o", "jsonpath={..server}"]).unwrap();
    let port = scheduler.address().port();
    lab.admit(port).unwrap();
    import_image(lab, "lab.local/slipway:1");
    let identity = json!([
        {"serviceAccountToken": {"path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt"}},
        {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]}},
    ]);
    json!({
        "image": {"repository": "lab.local/slipway", "tag": "1"},
        "applicationConfig": {
            "executorApiConnection": {"armadaUrl": format!("{GATEWAY}:{port}"), "forceNoTls": true},
            "kubernetes": {"minimumResourcesMarkedAllocatedToNonArmadaPodsPerNode": {"cpu": 0}},
        },
        // The lab routes no Services, and mounts no tokens by itself.
        "env": [
            {"name": "KUBERNETES_SERVICE_HOST", "value": GATEWAY},
            {"name": "KUBERNETES_SERVICE_PORT", "value": server.rsplit(':').next()},
        ],
        "additionalVolumes": [{"name": "identity", "projected": {"sources": identity}}],
        "additionalVolumeMounts":
            [{"name": "identity", "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}],
    })
}

/// Installs this build as `slipway` in the namespace `armada`, and waits until it is ready.
pub fn install(lab: &Lab, scheduler: &SchedulerServer, values: &Value) {
    let in_lab = lab_values(lab, scheduler);
    let args = ["install", "--namespace=armada", "--create-namespace"];
    helm(lab.command(lab::program("helm").unwrap()), &args, &[&in_lab, values]).unwrap();
    lab.kubectl(&["-n", "armada", "rollout", "status", "deployment/slipway", "--timeout=4m"])
        .unwrap();
}
