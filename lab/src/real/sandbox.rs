//! The namespaces that hold a cluster with real nodes. Only the API server's port leads in, and nothing leads out unasked.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;

use super::cgroups::Cgroups;
use crate::background::{Task, lock};
use crate::process::{Daemon, output};
use crate::tools::program;
use crate::workspace::Workspace;

/// Where pods reach the API server, and the ports that a test has admitted.
pub const GATEWAY: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);

pub const NAMESPACES: [&str; 8] =
    ["--net", "--mount", "--uts", "--pid", "--cgroup", "--fork", "--mount-proc", "--kill-child"];

/// The kubelet insists on these values, which are not namespaced. Files mounted over them keep the host as it is.
const SYSCTLS: [(&str, &str); 6] = [
    ("vm/overcommit_memory", "1"),
    ("vm/panic_on_oom", "0"),
    ("kernel/panic", "10"),
    ("kernel/panic_on_oops", "1"),
    ("kernel/keys/root_maxkeys", "1000000"),
    ("kernel/keys/root_maxbytes", "25000000"),
];

/// Keeps namespaces alive for as long as its input is open.
pub struct Holder {
    child: Child,
    dir: PathBuf,
}

impl Holder {
    /// `cat` ends with its input and proves by its echo that the namespaces stand. Where it is process 1, ignoring
    /// SIGCHLD makes it reap orphans.
    fn command(mut unshare: Command) -> Command {
        unshare
            .args(["env", "--ignore-signal=CHLD", "cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        unshare
    }

    fn send_line(&mut self) -> Result<()> {
        Ok(self.child.stdin.as_mut().context("no input")?.write_all(b"\n")?)
    }

    fn wait_until_ready(&mut self) -> Result<()> {
        self.send_line()?;
        self.child
            .stdout
            .as_mut()
            .context("no output")?
            .read_exact(&mut [0])
            .context("cannot make namespaces")
    }

    fn namespace(&self, kind: &str) -> Result<File> {
        Ok(File::open(format!("/proc/{}/ns/{kind}", self.child.id()))?)
    }

    /// A command in the holder's namespaces, but for the PID namespace, which [`Sandbox`] adds.
    pub fn enter(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("nsenter");
        command
            .arg(format!("--target={}", self.child.id()))
            .args(["--net", "--mount", "--uts", "--cgroup", "--"]);
        command.args(["env", "--chdir"]).arg(&self.dir).arg(program).process_group(0);
        command
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.child.wait();
    }
}

pub struct Sandbox {
    forwarders: Mutex<Vec<Task>>,
    processes: File,
    cgroups: Cgroups,
    holder: Holder,
}

impl Sandbox {
    /// Loopback's `port` outside leads to the same port inside, so one kubeconfig serves both.
    pub fn create(workspace: &Workspace, port: u16) -> Result<Self> {
        let cgroups = Cgroups::create(workspace)?;
        // A cgroup namespace is rooted where its maker is, so the maker waits for a line until it has been moved.
        let mut unshare = workspace.command("sh");
        unshare.args(["-c", r#"read -r _ && exec unshare "$@""#, "lab"]).args(NAMESPACES);
        let mut holder =
            Holder { child: Holder::command(unshare).spawn()?, dir: workspace.dir().to_owned() };
        cgroups.move_to_root(holder.child.id())?;
        holder.send_line()?;
        holder.wait_until_ready()?;
        cgroups.move_all_to_daemons()?;

        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let forwarder = Task::spawn(forward(
            TcpListener::from_std(listener)?,
            holder.namespace("net")?,
            address,
        ));
        let sandbox = Self {
            forwarders: Mutex::new(vec![forwarder]),
            processes: holder.namespace("pid_for_children")?,
            cgroups,
            holder,
        };
        sandbox.furnish()?;
        sandbox.admit(port)?;
        Ok(sandbox)
    }

    /// The [`GATEWAY`]'s `port` inside leads to loopback's outside.
    pub fn admit(&self, port: u16) -> Result<()> {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let bind = || Ok(std::net::TcpListener::bind((GATEWAY, port))?);
        let listener = within(&self.holder.namespace("net")?, bind)?;
        listener.set_nonblocking(true)?;
        let outside = File::open("/proc/self/ns/net")?;
        lock(&self.forwarders).push(Task::spawn(async move {
            if let Ok(listener) = TcpListener::from_std(listener) {
                forward(listener, outside, address).await;
            }
        }));
        Ok(())
    }

    fn furnish(&self) -> Result<()> {
        self.run(self.command(program("busybox")?).args(["ip", "link", "set", "lo", "up"]))?;
        let gateway = format!("{GATEWAY}/32");
        self.run(
            self.command(program("busybox")?).args(["ip", "address", "add", &gateway, "dev", "lo"]),
        )?;
        // Mounted afresh, each shows only the cluster's own part.
        for hierarchy in &self.cgroups.hierarchies {
            self.run(self.command("umount").arg(&hierarchy.mount_point))?;
            let kind = ["-t", &hierarchy.filesystem, "-o", &hierarchy.options];
            self.run(self.command("mount").args(kind).args(["cgroup", &hierarchy.mount_point]))?;
        }
        for (setting, value) in SYSCTLS {
            let file = self.holder.dir.join(setting.replace('/', "."));
            fs::write(&file, value)?;
            self.run(
                self.command("mount").arg("--bind").arg(file).arg(format!("/proc/sys/{setting}")),
            )?;
        }
        Ok(())
    }

    /// Mount and UTS namespaces for one node, whose commands start in `dir`.
    pub fn compartment(&self, dir: &Path) -> Result<Holder> {
        let mut unshare = self.command("unshare");
        unshare.args(["--mount", "--uts"]);
        let mut command = Holder::command(unshare);
        let mut holder = Holder {
            child: within(&self.processes, || Ok(command.spawn()?))?,
            dir: dir.to_owned(),
        };
        holder.wait_until_ready()?;
        Ok(holder)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.holder.enter(program)
    }

    pub fn run(&self, command: &mut Command) -> Result<String> {
        within(&self.processes, || output(command))
    }

    pub fn start(&self, command: &mut Command, log: PathBuf) -> Result<Daemon> {
        let daemon = within(&self.processes, || Daemon::spawn(command, log))?;
        self.cgroups.move_to_daemons(daemon.id())?;
        Ok(daemon)
    }
}

/// Runs `work` on a thread that has entered a namespace. The sockets or children that it makes stay there.
fn within<T: Send>(namespace: &File, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let entered = || {
        rustix::thread::move_into_link_name_space(namespace.as_fd(), None)
            .context("cannot enter a namespace")?;
        work()
    };
    std::thread::scope(|scope| scope.spawn(entered).join())
        .map_err(|_| anyhow!("a thread panicked"))?
}

async fn forward(listener: TcpListener, network: File, address: SocketAddr) {
    let mut connections = JoinSet::new();
    while let Ok((outside, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        if let Ok(socket) = within(&network, || Ok(TcpSocket::new_v4()?)) {
            connections.spawn(relay(outside, socket, address));
        }
    }
}

async fn relay(mut outside: TcpStream, socket: TcpSocket, address: SocketAddr) -> Result<()> {
    let mut inside = socket.connect(address).await?;
    inside.set_nodelay(true)?;
    outside.set_nodelay(true)?;
    tokio::io::copy_bidirectional(&mut outside, &mut inside).await?;
    Ok(())
}
