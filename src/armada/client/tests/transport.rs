//! What lies under the calls: proxies and pings.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tonic::transport::Endpoint;

use super::*;
use crate::armada::messages::proto::executor_api_client::ExecutorApiClient;

fn with_variables(variables: &[(&'static str, &str)]) -> Environment {
    let variables =
        variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Environment { variables, ..outside_a_pod() }
}

/// Tunnels one connection to `target`, whatever it asks for, and hands over its request.
async fn proxy_to(target: SocketAddr) -> (SocketAddr, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let serve = async move {
        let mut client = BufReader::new(listener.accept().await.unwrap().0);
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            assert!(client.read_line(&mut request).await.unwrap() > 0);
        }
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
        let mut server = TcpStream::connect(target).await.unwrap();
        tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut server).await });
        request
    };
    (address, tokio::spawn(serve))
}

fn client_of_name(scheduler: &Scheduler, env: &Environment) -> anyhow::Result<Client> {
    let config = Config::from_yaml("executorApiConnection: {armadaUrl: scheduler.test}").unwrap();
    let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(&scheduler.certificate));
    Client::with(&config, tls, env)
}

#[tokio::test]
async fn calls_go_through_https_proxy_with_its_credentials_and_tls_from_end_to_end() {
    let scheduler = Scheduler::named("scheduler.test").await;
    let (proxy, request) = proxy_to(scheduler.address).await;
    let env = with_variables(&[("https_proxy", &format!("http://me:pw@{proxy}"))]);
    assert!(client_of_name(&scheduler, &env).unwrap().lease(Bytes::new()).await.complete);
    let request = request.await.unwrap();
    assert!(request.starts_with("CONNECT scheduler.test:443 "), "{request}");
    assert!(request.contains("Basic bWU6cHc="), "{request}");
}

#[tokio::test]
async fn a_scheduler_that_the_proxy_does_not_reach_is_tried_directly() {
    let scheduler = Scheduler::named("scheduler.test").await;
    let refusing = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let env = with_variables(&[("HTTPS_PROXY", &refusing.local_addr().unwrap().to_string())]);
    // This spelling resolves to loopback, and is not known to.
    let address = format!("127.1:{}", scheduler.address.port());
    let certificate = Certificate::from_pem(&scheduler.certificate);
    let tls = ClientTlsConfig::new().ca_certificate(certificate).domain_name("scheduler.test");
    let endpoint = Endpoint::from_shared(format!("https://{address}")).unwrap().tls_config(tls);
    let channel = Route::new(endpoint.unwrap(), &env).channel();
    let refuse = async { drop(refusing.accept().await.unwrap()) };
    let mut client = ExecutorApiClient::new(channel);
    let (reply, ()) = tokio::join!(client.report_events(EventList::default()), refuse);
    reply.unwrap();
}

#[tokio::test]
async fn a_silent_scheduler_is_pinged_and_then_hung_up_on() {
    const PREFACE_BYTES: usize = 24;
    const EMPTY_SETTINGS: [u8; 9] = [0, 0, 0, 4, 0, 0, 0, 0, 0];
    const PING: u8 = 6;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = Config::from_yaml(&format!(
        "application: {{jobLeaseRequestTimeout: 2m}}\nexecutorApiConnection: {{armadaUrl: '{}', \
         forceNoTls: true, grpcKeepAliveTime: 10s, grpcKeepAliveTimeout: 100ms}}",
        listener.local_addr().unwrap()
    ));
    let client = Client::with(&config.unwrap(), ClientTlsConfig::new(), &outside_a_pod()).unwrap();
    let listen = async {
        let mut connection = listener.accept().await.unwrap().0;
        connection.write_all(&EMPTY_SETTINGS).await.unwrap();
        let mut received = Vec::new();
        connection.read_to_end(&mut received).await.unwrap();
        received
    };
    let (reply, received) = tokio::join!(client.lease(Bytes::new()), listen);
    let (mut frames, mut kinds) = (&received[PREFACE_BYTES..], Vec::new());
    while let [a, b, c, kind, ..] = *frames {
        kinds.push(kind);
        frames = &frames[EMPTY_SETTINGS.len() + u32::from_be_bytes([0, a, b, c]) as usize..];
    }
    assert!(!reply.complete && kinds.contains(&PING), "{kinds:?}");
}
