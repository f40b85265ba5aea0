//! Serves HTTP with a bound on connections, so that clients cannot use up the process's files.
//!
//! A full port closes an old connection and still accepts the new one. If it stopped accepting
//! instead, idle clients would keep the kubelet's probes out.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};

/// Connections that have not sent a request yet. They have a limit of their own, so that they
/// never displace a scraper's connection.
const MAX_NEW: usize = 128;
const MAX_USED: usize = 64;
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// From one request to the next, so it also covers a client that does not read its reply.
/// Prometheus scrapes once a minute by default.
const NEXT_REQUEST_TIMEOUT: Duration = Duration::from_secs(150);
const MAX_BUFFER_BYTES: usize = 64 << 10;

struct Connection {
    task: JoinHandle<()>,
    last_request: watch::Receiver<Option<Instant>>,
}

pub async fn serve(mut listener: impl Listener, routes: Router) {
    // In the order of their arrival.
    let mut open: Vec<Connection> = Vec::new();
    loop {
        let (stream, _) = listener.accept().await;
        let (requests, last_request) = watch::channel(None);
        let task = tokio::spawn(answer(stream, routes.clone(), requests));
        open.push(Connection { task, last_request });
        // In a burst, each connection gets to read its request before later ones displace it.
        tokio::task::yield_now().await;
        open.retain(|connection| !connection.task.is_finished());
        while let Some(index) = surplus(&open) {
            let task = open.remove(index).task;
            task.abort();
            // The socket is closed only when the task has ended.
            let _ = task.await;
        }
    }
}

/// The connection that has been silent longest, among those of a kind that is over its limit.
fn surplus(open: &[Connection]) -> Option<usize> {
    let requests = open.iter().map(|connection| *connection.last_request.borrow()).zip(0..);
    let (used, new): (Vec<_>, Vec<_>) = requests.partition(|(at, _)| at.is_some());
    let over = [(new, MAX_NEW), (used, MAX_USED)].into_iter().find(|(all, max)| all.len() > *max);
    over?.0.into_iter().min().map(|(_, index)| index)
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    routes: Router,
    requests: watch::Sender<Option<Instant>>,
) {
    let mut next_request = requests.subscribe();
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(move |request| {
        requests.send_replace(Some(Instant::now()));
        routes.call(request)
    });
    let connection = http1::Builder::new()
        .max_buf_size(MAX_BUFFER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    let silence = async {
        let mut limit = FIRST_REQUEST_TIMEOUT;
        while let Ok(Ok(())) = timeout(limit, next_request.changed()).await {
            limit = NEXT_REQUEST_TIMEOUT;
        }
    };
    tokio::select! {
        _ = connection => {}
        () = silence => {}
    }
}

#[cfg(test)]
mod tests {
    use axum::routing::get;
    use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
    use tokio::time::sleep;

    use super::*;

    fn connect() -> (DuplexStream, JoinHandle<()>) {
        let routes = Router::new()
            .route("/", get(async || "ok"))
            .route("/large", get(async || "x".repeat(1 << 20)));
        let (client, server) = duplex(1024);
        (client, tokio::spawn(answer(server, routes, watch::Sender::new(None))))
    }

    #[tokio::test(start_paused = true)]
    async fn a_client_that_is_silent_or_slow_is_disconnected() {
        for (sent, limit) in [
            ("", FIRST_REQUEST_TIMEOUT),
            ("GET / HTTP/1.1\r\nslow: ", FIRST_REQUEST_TIMEOUT),
            ("GET / HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\nslow: ", NEXT_REQUEST_TIMEOUT),
            ("GET /large HTTP/1.1\r\n\r\n", NEXT_REQUEST_TIMEOUT),
        ] {
            let ((mut client, server), started) = (connect(), Instant::now());
            client.write_all(sent.as_bytes()).await.unwrap();
            sleep(limit - Duration::from_secs(1)).await;
            client.write_all(b"x").await.unwrap();
            timeout(limit, server).await.expect(sent).unwrap();
            assert_eq!(started.elapsed().as_secs(), limit.as_secs(), "{sent:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_scraper_keeps_its_connection() {
        let (mut client, _) = connect();
        for _ in 0..10 {
            client.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
            let mut reply = Vec::new();
            while !reply.ends_with(b"\r\n\r\nok") {
                reply.push(client.read_u8().await.unwrap());
            }
            sleep(Duration::from_secs(120)).await;
        }
    }
}
