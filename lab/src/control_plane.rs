//! etcd and the API server.

use std::collections::BTreeSet;
use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use serde_json::json;

use crate::api::Api;
use crate::background::lock;
use crate::process::{Daemon, output};
use crate::real::{GATEWAY, Sandbox};
use crate::tools::{program, sha256};
use crate::workspace::Workspace;

/// A loopback port that is free and that this process has not handed out before.
///
/// It lies below the kernel's range for outgoing connections, so none of those takes it while its server restarts.
pub fn free_port() -> Result<u16> {
    static TAKEN: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    std::iter::repeat_with(|| fastrand::u16(12_000..32_000))
        .take(1000)
        .find(|&port| {
            lock(&TAKEN).insert(port) && TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok()
        })
        .context("no free port on loopback")
}

/// Where a cluster's servers run: in private namespaces if it has real nodes, else beside the caller.
pub struct Host {
    pub sandbox: Option<Arc<Sandbox>>,
    pub workspace: Workspace,
}

impl Host {
    pub fn start(&self, name: &str, args: &[String]) -> Result<Daemon> {
        let dir = self.workspace.dir();
        let log = dir.join(format!("{name}.log"));
        match &self.sandbox {
            Some(sandbox) => sandbox.start(sandbox.command(program(name)?).args(args), log),
            None => Daemon::spawn(
                self.workspace.command(program(name)?).current_dir(dir).args(args),
                log,
            ),
        }
    }
}

pub struct ControlPlane {
    pub api: Api,
    pub kubeconfig: PathBuf,
    pub etcd_url: String,
    args: Vec<String>,
    api_server: Mutex<Option<Daemon>>,
    etcd_args: Vec<String>,
    etcd: Mutex<Option<Daemon>>,
}

impl ControlPlane {
    pub async fn start(host: &Host, port: u16, extra_args: Vec<String>) -> Result<Self> {
        let kubeconfig = write_credentials(host, port)?;
        let [clients, peers] =
            [free_port()?, free_port()?].map(|port| format!("http://127.0.0.1:{port}"));
        let etcd_args = [
            "--data-dir=etcd".to_owned(),
            "--unsafe-no-fsync".to_owned(),
            "--quota-backend-bytes=8000000000".to_owned(),
            format!("--listen-client-urls={clients}"),
            format!("--advertise-client-urls={clients}"),
            format!("--listen-peer-urls={peers}"),
            format!("--initial-advertise-peer-urls={peers}"),
            format!("--initial-cluster=default={peers}"),
        ];
        let etcd = host.start("etcd", &etcd_args)?;

        let mut args = vec![format!("--etcd-servers={clients}"), format!("--secure-port={port}")];
        args.extend(API_SERVER_ARGS.iter().map(ToString::to_string));
        args.extend(extra_args);
        let api = Api::connect(&kubeconfig).await?;
        let control_plane = Self {
            api,
            kubeconfig,
            etcd_url: clients,
            args,
            api_server: Mutex::default(),
            etcd_args: etcd_args.into(),
            etcd: Mutex::new(Some(etcd)),
        };
        control_plane.start_api_server(host).await?;
        Ok(control_plane)
    }

    pub fn stop_api_server(&self) {
        lock(&self.api_server).take();
    }

    /// Replaces one directory by a copy of another while etcd and the API server are stopped.
    pub async fn copy_etcd_data(&self, host: &Host, from: &str, to: &str) -> Result<()> {
        self.stop_api_server();
        lock(&self.etcd).take();
        let dir = host.workspace.dir();
        output(Command::new("rm").arg("-rf").arg(dir.join(to)))?;
        output(Command::new("cp").arg("-a").args([dir.join(from), dir.join(to)]))?;
        *lock(&self.etcd) = Some(host.start("etcd", &self.etcd_args)?);
        self.start_api_server(host).await
    }

    pub async fn start_api_server(&self, host: &Host) -> Result<()> {
        self.stop_api_server();
        let mut server = host.start("kube-apiserver", &self.args)?;
        let probe = || async {
            self.api.text("/readyz").await?;
            self.api.text("/api/v1/namespaces/default").await
        };
        server.ready("the API server", probe).await?;
        *lock(&self.api_server) = Some(server);
        Ok(())
    }
}

const API_SERVER_ARGS: &[&str] = &[
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--tls-cert-file=server.crt",
    "--tls-private-key-file=server.key",
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--service-account-key-file=accounts.pub",
    "--service-account-signing-key-file=accounts.key",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-cluster-ip-range=203.0.113.0/24",
    "--kubelet-preferred-address-types=InternalIP",
    // Both wait for controllers, which a simulated cluster lacks.
    "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
];

fn write_credentials(host: &Host, port: u16) -> Result<PathBuf> {
    let dir = host.workspace.dir();
    let write = |name: &str, text: String| -> Result<PathBuf> {
        let path = dir.join(name);
        fs::write(&path, "")?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600))?;
        fs::write(&path, text)?;
        Ok(path)
    };
    let server = rcgen::generate_simple_self_signed([
        "127.0.0.1".to_owned(),
        "localhost".to_owned(),
        GATEWAY.to_string(),
    ])?;
    let certificate = write("server.crt", server.cert.pem())?;
    write("server.key", server.signing_key.serialize_pem())?;
    let accounts = rcgen::KeyPair::generate()?;
    write("accounts.pub", accounts.public_key_pem())?;
    write("accounts.key", accounts.serialize_pem())?;
    // It grants root on real nodes, so it comes from a secret rather than from a seeded generator.
    let token = sha256(accounts.serialized_der());
    write("tokens.csv", format!("{token},admin,1,system:masters\n"))?;
    let server = json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority": certificate});
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "lab", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "admin"}}],
        "current-context": "lab",
    });
    write("kubeconfig", kubeconfig.to_string())
}
