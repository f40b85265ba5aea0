//! The executor's own connections: TLS with the system's roots, credentials, refusals, and traces.

use std::sync::{Arc, Mutex};

use axum::Router;
use bytes::Bytes;
use http::request::Parts;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_stream::wrappers::TcpListenerStream;
use tonic::Status;
use tonic::transport::{Identity, Server, ServerTlsConfig};

use crate::harness::{self, Lab, Process, Stack, eventually_some};

/// Keeps every request, over HTTP/1 or gRPC, and answers each with an empty success.
struct Recorder {
    address: String,
    requests: Arc<Mutex<Vec<(Parts, Bytes)>>>,
}

impl Recorder {
    async fn start(identity: Option<Identity>) -> Self {
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let kept = requests.clone();
        let record = async move |head: Parts, body: Bytes| {
            kept.lock().unwrap().push((head, body));
            [("content-type", "application/grpc"), ("grpc-status", "0")]
        };
        let mut server = Server::builder().accept_http1(true);
        if let Some(identity) = identity {
            server = server.tls_config(ServerTlsConfig::new().identity(identity)).unwrap();
        }
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let server = server.add_routes(Router::new().fallback(record).into());
        tokio::spawn(server.serve_with_incoming(TcpListenerStream::new(listener)));
        Self { address, requests }
    }

    async fn first_header(&self, name: &str) -> String {
        let first = async || Some(self.requests.lock().unwrap().first()?.0.headers.clone());
        eventually_some("a request arrives", first).await[name].to_str().unwrap().to_owned()
    }
}

fn executor(lab: &Lab, mut config: Value, variables: &[(&str, &str)]) -> Process {
    config["httpPort"] = json!(0);
    config["metric"] = json!({"port": 0});
    config["task"] = json!({"jobLeaseRenewalInterval": "100ms"});
    let file = lab.dir().join("config.yaml");
    std::fs::write(&file, config.to_string()).unwrap();
    let mut command = lab.slipway();
    command.arg("--config").arg(file).env_remove("SSL_CERT_DIR").envs(variables.iter().copied());
    Process::spawn(lab, command)
}

#[tokio::test]
async fn credentials_go_only_to_a_scheduler_that_the_system_trusts_and_never_to_the_log() {
    let lab = harness::simulated(1).await;
    let [(trusted, keys), (other, _)] = ["trusted.pem", "other.pem"].map(|name| {
        let keys = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        std::fs::write(lab.dir().join(name), keys.cert.pem()).unwrap();
        (lab.dir().join(name).display().to_string(), keys)
    });
    let identity = Identity::from_pem(keys.cert.pem(), keys.signing_key.serialize_pem());
    let scheduler = Recorder::start(Some(identity)).await;
    let sign_in = json!({"cmd": "echo", "args": ["hunter2"]});
    let config =
        json!({"executorApiConnection": {"armadaUrl": scheduler.address, "execAuth": sign_in}});

    let wary = executor(&lab, config.clone(), &[("SSL_CERT_FILE", &other)]);
    wary.logged("certificate is not trusted").await;
    wary.logged("invalid peer certificate").await;
    assert!(scheduler.requests.lock().unwrap().is_empty());
    drop(wary);

    let variables = [("SSL_CERT_FILE", &*trusted), ("LOG_LEVEL", "trace"), ("LOG_FORMAT", "json")];
    let mut executor = executor(&lab, config, &variables);
    assert_eq!(scheduler.first_header("authorization").await, "Bearer hunter2");
    executor.logged("the reply was cut short").await;
    executor.signal(Signal::TERM);
    assert!(executor.exited().await.success());
    let log = executor.log();
    assert!(log.contains(r#""level":"debug""#) && !log.contains("hunter2"));
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
    assert_eq!(executor.stdout(), "");
}

#[tokio::test]
async fn a_scheduler_that_refuses_lease_requests_is_not_reachable_even_while_it_takes_events() {
    // Requests are rare, so the last call that the test sees is a report that succeeded.
    let settings = json!({"task": {"jobLeaseRenewalInterval": "2s"}});
    let stack = Stack::configured(harness::simulated(1).await, settings).await;
    let id = stack.submit("sleep 600").await;
    stack.running(&id).await;
    let refuse = |status| stack.scheduler.set_faults(|faults| faults.refuse_leases = status);

    refuse(Some(Status::resource_exhausted("message after decompression larger than max")));
    stack.executor.logged("larger than max").await;
    assert_eq!(stack.metric("slipway_scheduler_reachable"), Some(0.0));
    stack.executor.logged("refuses lease requests for their size").await;

    stack.lab.simulation().finish_where(|_| true, 0);
    stack.succeeded_once(&id).await;
    let status = stack.status_when("all is reported", |status| status["unsentEvents"] == 0).await;
    assert_eq!(status["schedulerReachable"], false);
    let line = "NOT reachable (lease requests fail with ResourceExhausted)";
    assert!(stack.slipway(&["status"]).contains(line));
    // A restart would cure nothing.
    assert_eq!(stack.health(), Some(204));

    for status in [Status::unknown("the database is down"), Status::internal("a panic")] {
        refuse(Some(status.clone()));
        stack.executor.logged(status.message()).await;
        assert_eq!(stack.metric("slipway_scheduler_reachable"), Some(0.0));
    }

    refuse(None);
    let status = stack.status_when("it is back", |it| it["schedulerReachable"] == true).await;
    assert_eq!(status["leaseError"], Value::Null);
    assert_eq!(stack.executor.log().matches("for their size").count(), 1);
}

#[tokio::test]
async fn traces_reach_a_collector_by_either_protocol_and_the_scheduler_can_join_them() {
    let lab = harness::simulated(1).await;
    for (protocol, path) in [
        ("http/protobuf", "/v1/traces"),
        ("grpc", "/opentelemetry.proto.collector.trace.v1.TraceService/Export"),
    ] {
        let (scheduler, collector) = (Recorder::start(None).await, Recorder::start(None).await);
        let config = json!({
            "executorApiConnection": {"armadaUrl": scheduler.address, "forceNoTls": true},
            "observability": {
                "enabled": true,
                "exporter": {"endpoint": format!("http://{}", collector.address), "protocol": protocol},
                "traces": {"sampler": "always_on"},
                "resource": {"extra": {"site": "far-away"}},
            },
        });
        let mut executor = executor(&lab, config, &[]);
        let parent = scheduler.first_header("traceparent").await;
        let trace = u128::from_str_radix(parent.split('-').nth(1).unwrap(), 16).unwrap();
        let names = [
            "executorapi.ExecutorApi/LeaseJobRuns",
            "GET /api/v1/pods",
            "armada-executor",
            "far-away",
        ];
        let exported = |wanted: &[u8]| {
            collector.requests.lock().unwrap().iter().any(|(head, body)| {
                head.uri.path() == path && body.windows(wanted.len()).any(|part| part == wanted)
            })
        };
        harness::eventually(&format!("the spans arrive by {protocol}"), async || {
            exported(&trace.to_be_bytes()) && names.iter().all(|name| exported(name.as_bytes()))
        })
        .await;
        executor.signal(Signal::TERM);
        assert!(executor.exited().await.success());
    }
}
