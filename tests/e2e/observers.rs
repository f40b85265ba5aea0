//! Clients of the executor's ports, and readers of its log, cannot stop it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use serde_json::{Value, json};
use slipway::harness::{Job, JobStatus, SchedulerServer};

use crate::harness::{self, Lab, Process, eventually};

const DROPPED: &str = "slipway_log_messages_dropped_total";
/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);

struct Executor {
    process: Process,
    scheduler: SchedulerServer,
    http_port: u16,
    metrics_port: u16,
}

impl Executor {
    /// Starts it from a shell in the cluster's directory, after the shell has run `setup`.
    async fn start(lab: &Lab, setup: &str, mut config: Value) -> Self {
        let scheduler = SchedulerServer::start().unwrap();
        let [http_port, metrics_port] = [(); 2].map(|()| lab::free_port().unwrap());
        config["httpPort"] = json!(http_port);
        config["metric"] = json!({"port": metrics_port});
        config["executorApiConnection"] =
            json!({"armadaUrl": scheduler.address(), "forceNoTls": true});
        config["task"] = json!({"jobLeaseRenewalInterval": "250ms"});
        std::fs::write(lab.dir().join("config.json"), config.to_string()).unwrap();
        let mut command = lab.command("sh");
        command.arg("-c").arg(format!("{setup} && exec \"$0\" --config config.json"));
        command.arg(lab.slipway().get_program()).current_dir(lab.dir());
        let process = Process::spawn(lab, command);
        eventually("the executor asks for leases", async || scheduler.last_request().is_some())
            .await;
        Self { process, scheduler, http_port, metrics_port }
    }

    async fn runs_a_job(&self, lab: &Lab) {
        let job = Job::from_pod_spec(&lab.api().client(), "default", lab.pod_spec("exit 0")).await;
        let id = self.scheduler.submit(&job.unwrap());
        let succeeded = async || self.scheduler.job(&id).unwrap().status == JobStatus::Succeeded;
        eventually("a job succeeds", succeeded).await;
    }
}

fn connect(port: u16) -> TcpStream {
    let stream = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), TIMEOUT);
    let stream = stream.expect("the port accepts connections");
    stream.set_read_timeout(Some(TIMEOUT)).unwrap();
    stream
}

/// The status code and the body. The connection stays open.
fn get(mut stream: &TcpStream, path: &str) -> (u16, String) {
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").as_bytes()).unwrap();
    let mut reply = BufReader::new(stream);
    let lines = reply.by_ref().lines().map(|line| line.expect("the executor answers"));
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reply.read_exact(&mut body).unwrap();
    let status = head.first().expect("the connection is still open").split(' ').nth(1);
    (status.unwrap().parse().unwrap(), String::from_utf8(body).unwrap())
}

fn metric(scraper: &TcpStream, series: &str) -> f64 {
    let (_, page) = get(scraper, "/metrics");
    page.lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok()).expect(series)
}

#[tokio::test]
async fn idle_and_slow_clients_leave_room_for_probes_scrapes_and_jobs() {
    let own = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: own.maximum, ..own }).unwrap();
    let lab = harness::simulated(1).await;
    let executor = Executor::start(&lab, "ulimit -n 1024", json!({})).await;
    let ports = [executor.metrics_port, executor.http_port];
    let is_healthy = || get(&connect(executor.http_port), "/health").0 == 204;
    let scraper = connect(executor.metrics_port);
    let files_at_rest = metric(&scraper, "process_open_fds");

    for behaviour in ["silent", "stops within a request", "idle after a request"] {
        let mut clients = Vec::new();
        for count in 1..=1100 {
            for port in ports {
                let mut client = connect(port);
                match behaviour {
                    "silent" => {}
                    "stops within a request" => client.write_all(b"GET / HTTP/1.1\r\nHo").unwrap(),
                    _ => assert_eq!(get(&client, "/absent").0, 404),
                }
                clients.push(client);
            }
            // Only clients that send requests compete with the scraper for a place.
            if count % if behaviour == "idle after a request" { 50 } else { 275 } == 0 {
                assert!(is_healthy(), "{behaviour}");
                assert_eq!(get(&connect(executor.metrics_port), "/metrics").0, 200);
                let files = metric(&scraper, "process_open_fds");
                assert!(files < files_at_rest + 400.0, "{behaviour}: {files} files");
            }
        }
        executor.runs_a_job(&lab).await;
    }
}

#[tokio::test]
async fn a_log_that_nobody_reads_stops_neither_jobs_nor_the_exit() {
    let lab = harness::simulated(1).await;
    let path = lab.dir().join("pipe");
    assert!(lab.command("mkfifo").arg(&path).status().unwrap().success());
    let _never_read = File::options().read(true).write(true).open(&path).unwrap();
    // Each unknown key earns a warning: more of them than the pipe and the queue hold.
    let config = (0..10_000).map(|n| (format!("unknown{n}"), 0)).collect();
    let mut executor = Executor::start(&lab, "exec >pipe 2>&1", config).await;

    executor.runs_a_job(&lab).await;
    assert_eq!(get(&connect(executor.http_port), "/health").0, 204);
    let scraper = connect(executor.metrics_port);
    assert!(metric(&scraper, DROPPED) > 0.0);
    assert!(metric(&scraper, r#"log_messages{level="warn"}"#) >= 10_000.0);
    executor.process.signal(Signal::TERM);
    assert!(executor.process.exited().await.success());
}

#[tokio::test]
async fn a_log_that_is_read_loses_nothing_up_to_the_last_line() {
    let lab = harness::simulated(1).await;
    let config = (0..1000).map(|n| (format!("unknown{n}"), 0)).collect();
    let mut executor = Executor::start(&lab, "export LOG_FORMAT=json", config).await;
    assert_eq!(metric(&connect(executor.metrics_port), DROPPED), 0.0);
    executor.process.signal(Signal::TERM);
    assert!(executor.process.exited().await.success());

    let log = executor.process.log();
    assert_eq!(log.matches("is not a known key").count(), 1000);
    let last: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert_eq!(last, json!({"level": "info", "time": last["time"], "message": "Stopped"}));
    assert_eq!(executor.process.stdout(), "");
}
