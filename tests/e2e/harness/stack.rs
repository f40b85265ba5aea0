//! The whole system: a cluster, the `slipway` executor as a process, and the scheduler model over real gRPC.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;

use lab::GPU;
use serde_json::{Value, json};
use slipway::harness::{EventKind, Job, JobRecord, JobStatus, SchedulerServer, SchedulerSettings};

use super::{Lab, PATIENCE, Process, eventually, eventually_some};

/// The name of every pod of a job.
pub fn pod_of(job_id: &str) -> String {
    format!("armada-{job_id}-0")
}

/// If a test fails, it prints the executor's log and what the scheduler heard.
pub struct Stack {
    pub executor: Process,
    pub scheduler: SchedulerServer,
    http_port: u16,
    metrics_port: u16,
    pub lab: Lab,
}

/// A further executor, with the same configuration and scheduler.
pub struct Replica {
    pub process: Process,
    http_port: u16,
    metrics_port: u16,
}

impl Replica {
    pub fn health(&self) -> Option<u16> {
        status_code(self.http_port, "/health")
    }

    pub fn metrics(&self) -> String {
        http_get(self.metrics_port, "/metrics").unwrap()
    }

    pub fn metrics_address(&self) -> String {
        format!("127.0.0.1:{}", self.metrics_port)
    }

    /// For `slipway status --url`.
    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.http_port)
    }
}

impl Stack {
    /// It takes the pod of this name for its own.
    pub fn replica(&self, pod: &str, kubeconfig: &Path) -> Replica {
        let [http_port, metrics_port] = [(); 2].map(|()| lab::free_port().unwrap());
        let mut command = self.lab.slipway();
        command.current_dir(self.lab.dir()).arg("--config=base.yaml,test.yaml");
        command.env("KUBECONFIG", kubeconfig).env("POD_NAME", pod);
        command.env("ARMADA_HTTPPORT", http_port.to_string());
        command.env("ARMADA_METRIC_PORT", metrics_port.to_string());
        Replica { process: Process::spawn(&self.lab, command), http_port, metrics_port }
    }

    /// Starts with the default configuration, but asks for leases far more often.
    pub async fn start(lab: Lab) -> Self {
        Self::configured(lab, json!({})).await
    }

    /// The same, with `settings` merged over it. Returns after the executor's first request.
    pub async fn configured(lab: Lab, settings: Value) -> Self {
        let kubeconfig = lab.kubeconfig().to_owned();
        Self::through(lab, &kubeconfig, SchedulerSettings::default(), settings).await
    }

    /// The same, with the executor's way to the API server and the scheduler's settings given.
    pub async fn through(
        lab: Lab,
        kubeconfig: &Path,
        scheduler: SchedulerSettings,
        settings: Value,
    ) -> Self {
        let scheduler = SchedulerServer::start_with(scheduler).unwrap();
        let [http_port, metrics_port] = [(); 2].map(|()| lab::free_port().unwrap());
        let base = json!({
            "httpPort": http_port,
            "metric": {"port": metrics_port},
            "executorApiConnection": {"armadaUrl": scheduler.address(), "forceNoTls": true},
            "task": {"jobLeaseRenewalInterval": "250ms"},
            // Real nodes have only this machine's cores.
            "kubernetes": {"minimumResourcesMarkedAllocatedToNonArmadaPodsPerNode": {"cpu": 0}},
        });
        let mut command = lab.slipway();
        command.env("KUBECONFIG", kubeconfig);
        for (name, config) in [("base.yaml", base), ("test.yaml", settings)] {
            std::fs::write(lab.dir().join(name), config.to_string()).unwrap();
            command.arg("--config").arg(lab.dir().join(name));
        }
        let mut executor = Process::spawn(&lab, command);
        eventually("the executor asks for leases", async || {
            assert!(executor.is_running(), "the executor stopped");
            scheduler.last_request().is_some()
        })
        .await;
        Self { executor, scheduler, http_port, metrics_port, lab }
    }

    /// A job that runs a shell script, and whose executions are counted.
    pub async fn job(&self, script: &str) -> Job {
        self.job_from(self.lab.pod_spec(script)).await
    }

    pub async fn gpu_job(&self, gpus: u32, script: &str) -> Job {
        let mut spec = self.lab.pod_spec(script);
        for kind in ["requests", "limits"] {
            spec["containers"][0]["resources"][kind][GPU] = json!(gpus);
        }
        self.job_from(spec).await
    }

    pub async fn job_from(&self, pod_spec: Value) -> Job {
        Job::from_pod_spec(&self.lab.api().client(), "default", pod_spec).await.unwrap()
    }

    /// Submits a job that runs a shell script, and returns its id.
    pub async fn submit(&self, script: &str) -> String {
        self.scheduler.submit(&self.job(script).await)
    }

    pub fn record(&self, id: &str) -> JobRecord {
        self.scheduler.job(id).expect("the job was submitted")
    }

    pub async fn job_when(
        &self,
        id: &str,
        what: &str,
        check: impl Fn(&JobRecord) -> bool,
    ) -> JobRecord {
        let found = async || self.scheduler.job(id).filter(&check);
        eventually_some(&format!("job {id} {what}"), found).await
    }

    /// Waits until the scheduler has heard that the job runs. A job that ends first fails the test.
    pub async fn running(&self, id: &str) -> JobRecord {
        let runs =
            |job: &JobRecord| job.runs.iter().any(|run| run.first(EventKind::Running).is_some());
        let job = self.job_when(id, "runs", |job| runs(job) || job.is_finished()).await;
        assert!(runs(&job), "job {id} is {:?} and never ran", job.status);
        job
    }

    pub async fn finished(&self, id: &str) -> JobRecord {
        let job = self.job_when(id, "finishes", JobRecord::is_finished).await;
        assert!(!job.runs.iter().any(|run| run.has_conflicting_verdicts()), "job {id}");
        job
    }

    /// Waits for the job's end, and checks that it succeeded with one execution.
    pub async fn succeeded_once(&self, id: &str) -> JobRecord {
        let job = self.finished(id).await;
        assert_eq!((&job.status, self.executions(id)), (&JobStatus::Succeeded, 1), "job {id}");
        job
    }

    /// Waits for the job's end, checks that its last run failed, and returns the executor's message.
    pub async fn failed(&self, id: &str) -> String {
        let job = self.finished(id).await;
        let verdict = job.runs.last().and_then(|run| run.verdict()).expect("a run has ended");
        assert_eq!(verdict.kind, EventKind::Failed, "job {id}");
        verdict.message().to_owned()
    }

    pub fn executions(&self, id: &str) -> usize {
        self.lab.executions(&pod_of(id))
    }

    /// Waits for a few more lease requests: time for the executor to do what a test says that it will not.
    pub async fn settle(&self) {
        let requests = || self.scheduler.with(|scheduler| scheduler.requests());
        let enough = requests() + 4;
        eventually("the executor has asked again", async || requests() >= enough).await;
    }

    /// Waits until `/status` passes the check.
    pub async fn status_when(&self, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        let status = || serde_json::from_str(&http_get(self.http_port, "/status")?).ok();
        eventually_some(what, async || status().filter(&check)).await
    }

    /// Those of `httpPort` and `metric.port`.
    pub fn addresses(&self) -> [String; 2] {
        [self.http_port, self.metrics_port].map(|port| format!("127.0.0.1:{port}"))
    }

    /// The status code of `/health`.
    pub fn health(&self) -> Option<u16> {
        status_code(self.http_port, "/health")
    }

    /// The value of a series, named with its labels as `/metrics` prints them.
    pub fn metric(&self, series: &str) -> Option<f64> {
        let text = http_get(self.metrics_port, "/metrics")?;
        text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }

    /// Runs another command of `slipway` with the executor's configuration, and returns what it printed.
    pub fn slipway(&self, args: &[&str]) -> String {
        let mut command = self.lab.slipway();
        command.current_dir(self.lab.dir()).args(args).arg("--config=base.yaml,test.yaml");
        let output = command.output().unwrap();
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The nodes that the latest lease request offered no work for.
    pub fn unschedulable_nodes(&self) -> Vec<String> {
        let request = self.scheduler.last_request().unwrap();
        request
            .nodes
            .iter()
            .filter(|node| node.unschedulable)
            .map(|node| node.name.clone())
            .collect()
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        let mut jobs = self.scheduler.with(|scheduler| scheduler.jobs().to_vec());
        jobs.sort_by_key(|job| job.status == JobStatus::Succeeded);
        for job in jobs.iter().take(20) {
            eprintln!("job {}: {:?}", job.id, job.status);
            for run in &job.runs {
                let message = run.verdict().map_or("", |verdict| verdict.message());
                eprintln!("  run {} on {}: {:?} {message}", run.id, run.node, run.phases());
            }
        }
    }
}

fn status_code(port: u16, path: &str) -> Option<u16> {
    http_reply(port, path)?.split(' ').nth(1)?.parse().ok()
}

fn http_get(port: u16, path: &str) -> Option<String> {
    Some(http_reply(port, path)?.split_once("\r\n\r\n")?.1.to_owned())
}

fn http_reply(port: u16, path: &str) -> Option<String> {
    let mut connection = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()?;
    connection.set_read_timeout(Some(PATIENCE)).ok()?;
    connection.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).ok()?;
    let mut reply = String::new();
    connection.read_to_string(&mut reply).ok()?;
    Some(reply)
}
