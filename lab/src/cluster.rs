//! A running cluster, and how to ask for one.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::Api;
use crate::background::RUNTIME;
use crate::control_plane::{ControlPlane, Host, free_port};
use crate::gpu::{GpuFault, GpuFaults};
use crate::process::output;
use crate::real::{IMAGE, Kubelets, Sandbox, check_real_nodes};
use crate::simulated::Simulation;
use crate::tools::{path_with, program};
use crate::workspace::Workspace;

/// What the nodes of either kind have in common. They are named `node-1`, `node-2` and so on.
#[derive(Clone)]
pub struct Fleet {
    pub size: usize,
    pub gpus: u32,
    pub labels: BTreeMap<String, String>,
    pub faults: GpuFaults,
}

impl Fleet {
    pub fn names(&self) -> impl Iterator<Item = String> + use<> {
        (1..=self.size).map(|number| format!("node-{number}"))
    }
}

#[must_use]
pub struct Builder {
    real: bool,
    bare: bool,
    fleet: Fleet,
    api_server_args: Vec<String>,
}

impl Builder {
    fn new(real: bool, size: usize) -> Self {
        let fleet = Fleet { size, gpus: 8, labels: BTreeMap::new(), faults: GpuFaults::default() };
        Self { real, bare: false, fleet, api_server_args: Vec::new() }
    }

    /// The number of GPUs on each node, instead of 8.
    pub fn gpus(mut self, count: u32) -> Self {
        self.fleet.gpus = count;
        self
    }

    pub fn node_label(mut self, key: &str, value: &str) -> Self {
        self.fleet.labels.insert(key.to_owned(), value.to_owned());
        self
    }

    pub fn api_server_arg(mut self, arg: impl Into<String>) -> Self {
        self.api_server_args.push(arg.into());
        self
    }

    /// Returns once every node is ready and offers its GPUs.
    pub async fn start(self) -> Result<Cluster> {
        // Much of starting up blocks.
        RUNTIME.spawn_blocking(|| RUNTIME.block_on(self.boot())).await?
    }

    async fn boot(self) -> Result<Cluster> {
        let workspace = Workspace::create()?;
        let port = free_port()?;
        let sandbox = if self.real {
            check_real_nodes()?;
            Some(Arc::new(Sandbox::create(&workspace, port)?))
        } else {
            None
        };
        let host = Host { sandbox, workspace };
        let control_plane = ControlPlane::start(&host, port, self.api_server_args).await?;
        // A connection of their own, which no test's runtime drives.
        let api = Api::connect(&control_plane.kubeconfig).await?;
        let nodes = match &host.sandbox {
            Some(sandbox) => Nodes::Real(Kubelets::start(&host, sandbox, api, &self.fleet).await?),
            None if self.bare => Nodes::Absent,
            None => Nodes::Simulated(Simulation::start(api, &self.fleet).await?),
        };
        Ok(Cluster { faults: self.fleet.faults, nodes, control_plane, host })
    }
}

enum Nodes {
    Real(Kubelets),
    Simulated(Simulation),
    Absent,
}

/// Dropping it ends its processes and removes its files.
pub struct Cluster {
    faults: GpuFaults,
    // Dropped in this order: each rests on the next.
    nodes: Nodes,
    control_plane: ControlPlane,
    host: Host,
}

impl Cluster {
    /// Nodes that this process plays, each with 64 CPUs and 512 GiB. They need no privileges.
    pub fn simulated(nodes: usize) -> Builder {
        Builder::new(false, nodes)
    }

    /// Real kubelets with containerd, kube-scheduler and the controller manager. See [`check_real_nodes`].
    pub fn real(nodes: usize) -> Builder {
        Builder::new(true, nodes)
    }

    /// The control plane alone: nothing watches it, and nothing runs its pods.
    pub fn bare() -> Builder {
        Builder { bare: true, ..Builder::new(false, 0) }
    }

    pub fn api(&self) -> &Api {
        &self.control_plane.api
    }

    pub fn kubeconfig(&self) -> &Path {
        &self.control_plane.kubeconfig
    }

    /// Holds the servers' logs, and any file of the caller's that should go with the cluster.
    pub fn dir(&self) -> &Path {
        self.host.workspace.dir()
    }

    /// A command that talks to this cluster, and is killed with it.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.host.workspace.command(program);
        self.direct(&mut command);
        command
    }

    /// Points a command at this cluster and at no other, and keeps an executor's ports on loopback.
    pub fn direct<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for variable in
            ["KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT", "HTTPS_PROXY", "https_proxy"]
        {
            command.env_remove(variable);
        }
        command.env("ARMADA_SLIPWAY_LISTENADDRESS", "127.0.0.1");
        command.env("XDG_RUNTIME_DIR", self.dir());
        command.env("KUBECONFIG", self.kubeconfig()).env("KUBECACHEDIR", self.dir().join("kubectl"))
    }

    /// `PATH` with kubectl and helm on it.
    pub fn path_with_clients() -> Result<OsString> {
        path_with(&["kubectl", "helm"])
    }

    /// Runs kubectl and returns what it printed.
    pub fn kubectl(&self, args: &[&str]) -> Result<String> {
        output(self.command(program("kubectl")?).args(args))
    }

    pub fn break_gpus(&self, node: &str, fault: GpuFault) {
        self.faults.set(node, fault);
    }

    /// On the caller's loopback only if the nodes are simulated.
    pub fn etcd_url(&self) -> &str {
        &self.control_plane.etcd_url
    }

    /// Lets real pods reach the caller's server on this loopback port, at [`crate::GATEWAY`].
    pub fn admit(&self, port: u16) -> Result<()> {
        self.host.sandbox.as_ref().map_or(Ok(()), |sandbox| sandbox.admit(port))
    }

    /// Kills the API server. etcd keeps the state.
    pub fn stop_api_server(&self) {
        self.control_plane.stop_api_server();
    }

    /// Starts the API server anew on the same port, and waits until it is ready.
    pub async fn restart_api_server(&self) -> Result<()> {
        self.control_plane.start_api_server(&self.host).await
    }

    /// Restarts etcd and the API server, and keeps a copy of the state between.
    pub async fn back_up_etcd(&self) -> Result<()> {
        self.control_plane.copy_etcd_data(&self.host, "etcd", "etcd-backup").await
    }

    /// Restarts them with that copy, so that resourceVersions go backwards.
    pub async fn restore_etcd(&self) -> Result<()> {
        self.control_plane.copy_etcd_data(&self.host, "etcd-backup", "etcd").await
    }

    /// The spec of a pod that runs a shell script and counts toward [`Self::executions`].
    ///
    /// On real nodes the script finds [`Self::shared_dir`] at `/lab`.
    pub fn pod_spec(&self, script: &str) -> Value {
        let resources = json!({"cpu": "50m", "memory": "64Mi"});
        json!({
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 1,
            "volumes": [{"name": "lab", "hostPath": {"path": self.shared_dir(), "type": "DirectoryOrCreate"}}],
            "containers": [{
                "name": "main",
                "image": IMAGE,
                "command": ["sh", "-c", format!("echo >>/lab/$HOSTNAME.executions; {script}")],
                "resources": {"requests": resources, "limits": resources},
                "volumeMounts": [{"name": "lab", "mountPath": "/lab"}],
            }],
        })
    }

    pub fn shared_dir(&self) -> std::path::PathBuf {
        self.dir().join(crate::real::SHARED_DIR)
    }

    /// How often pods of this name have started their app. On real nodes the container itself keeps the count, so it
    /// must come from [`Self::pod_spec`].
    pub fn executions(&self, pod: &str) -> usize {
        match &self.nodes {
            Nodes::Simulated(simulation) => simulation.executions(pod),
            Nodes::Absent => 0,
            Nodes::Real(_) => std::fs::read(self.shared_dir().join(format!("{pod}.executions")))
                .map_or(0, |marks| marks.len()),
        }
    }

    /// # Panics
    /// If the nodes are real.
    pub fn simulation(&self) -> &Simulation {
        match &self.nodes {
            Nodes::Simulated(simulation) => simulation,
            _ => panic!("this cluster has no simulated nodes"),
        }
    }

    /// # Panics
    /// If the nodes are simulated.
    pub fn kubelets(&self) -> &Kubelets {
        match &self.nodes {
            Nodes::Real(kubelets) => kubelets,
            _ => panic!("this cluster has no real nodes"),
        }
    }
}
