//! A scheduler that has little work to give and takes every run for granted. Like Armada's, it refuses
//! a request of more than 4 MiB.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use anyhow::Result;
use futures::stream;
use prost::Message;
use slipway::harness::proto::executor_api_server::{ExecutorApi, ExecutorApiServer};
use slipway::harness::proto::lease_stream_message::Event;
use slipway::harness::proto::{
    EndMarker, EventList, JobRunLease, LeaseRequest, LeaseStreamMessage, MAX_REQUEST_BYTES,
};
use tonic::codec::CompressionEncoding::Gzip;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

use crate::background::{Task, lock};

pub struct Listener {
    pub address: SocketAddr,
    heard: Arc<Heard>,
    _server: Task,
}

#[derive(Default)]
struct Heard {
    requests: Mutex<Vec<Snapshot>>,
    on_offer: Mutex<Option<JobRunLease>>,
    first_report: OnceLock<Instant>,
}

/// One lease request.
#[derive(Clone, Copy)]
pub struct Snapshot {
    pub began: Instant,
    /// After decompression.
    pub bytes: usize,
    nodes: usize,
    runs: usize,
}

impl Snapshot {
    pub fn is_refused(&self) -> bool {
        self.bytes > MAX_REQUEST_BYTES
    }
}

impl Listener {
    pub async fn start() -> Result<Self> {
        let heard = Arc::<Heard>::default();
        // The limit is applied after decoding, so that a refused request is measured too.
        let service = ExecutorApiServer::from_arc(heard.clone())
            .accept_compressed(Gzip)
            .max_decoding_message_size(usize::MAX);
        let socket = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = socket.local_addr()?;
        let incoming = TcpIncoming::from(socket).with_nodelay(Some(true));
        let server = Task::spawn(Server::builder().serve_with_incoming(service, incoming));
        Ok(Self { address, heard, _server: server })
    }

    /// The next reply has this lease.
    pub fn offer(&self, lease: JobRunLease) {
        *lock(&self.heard.on_offer) = Some(lease);
    }

    pub fn first_report(&self) -> Option<Instant> {
        self.heard.first_report.get().copied()
    }

    /// The first request that had just so many nodes, and so many runs on them.
    pub fn first_heard(&self, nodes: usize, runs: usize) -> Option<Snapshot> {
        lock(&self.heard.requests).iter().find(|it| (it.nodes, it.runs) == (nodes, runs)).copied()
    }
}

#[tonic::async_trait]
impl ExecutorApi for Heard {
    type LeaseJobRunsStream = stream::Iter<std::vec::IntoIter<Result<LeaseStreamMessage, Status>>>;

    async fn lease_job_runs(
        &self,
        stream: Request<Streaming<LeaseRequest>>,
    ) -> Result<Response<Self::LeaseJobRunsStream>, Status> {
        let began = Instant::now();
        let request = stream.into_inner().message().await?.unwrap_or_default();
        let runs = request.nodes.iter().map(|node| node.run_ids_by_state.len()).sum();
        let snapshot =
            Snapshot { began, bytes: request.encoded_len(), nodes: request.nodes.len(), runs };
        lock(&self.requests).push(snapshot);
        if snapshot.is_refused() {
            return Err(Status::resource_exhausted("the request is larger than 4 MiB"));
        }
        let lease = lock(&self.on_offer).take().map(Event::Lease);
        let events = lease.into_iter().chain([Event::End(EndMarker {})]);
        let messages = events.map(|event| Ok(LeaseStreamMessage { event: Some(event) }));
        Ok(Response::new(stream::iter(messages.collect::<Vec<_>>())))
    }

    async fn report_events(&self, _: Request<EventList>) -> Result<Response<()>, Status> {
        self.first_report.get_or_init(Instant::now);
        Ok(Response::new(()))
    }
}

#[cfg(test)]
mod tests {
    use slipway::harness::proto::executor_api_client::ExecutorApiClient;

    use super::*;

    #[tokio::test]
    async fn it_takes_4_mib_after_decompression_and_not_a_byte_more() {
        let listener = Listener::start().await.unwrap();
        let client = ExecutorApiClient::connect(format!("http://{}", listener.address));
        let mut client = client.await.unwrap().send_compressed(Gzip);
        for (bytes, is_accepted) in [(4 << 20, true), ((4 << 20) + 1, false)] {
            let request = LeaseRequest { pool: "p".repeat(bytes - 5), ..Default::default() };
            assert_eq!(client.lease_job_runs(stream::iter([request])).await.is_ok(), is_accepted);
        }
    }
}
