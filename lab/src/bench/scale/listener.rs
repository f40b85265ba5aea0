//! A scheduler that has no work to give and takes every run for granted.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::Result;
use futures::stream;
use slipway::harness::proto::executor_api_server::{ExecutorApi, ExecutorApiServer};
use slipway::harness::proto::lease_stream_message::Event;
use slipway::harness::proto::{EndMarker, EventList, LeaseRequest, LeaseStreamMessage};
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

/// When each lease request began, and how many nodes and runs it had.
#[derive(Default)]
struct Heard(Mutex<Vec<(Instant, usize, usize)>>);

impl Listener {
    pub async fn start() -> Result<Self> {
        let heard = Arc::<Heard>::default();
        let service = ExecutorApiServer::from_arc(heard.clone())
            .accept_compressed(Gzip)
            .max_decoding_message_size(usize::MAX);
        let socket = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = socket.local_addr()?;
        let incoming = TcpIncoming::from(socket).with_nodelay(Some(true));
        let server = Task::spawn(Server::builder().serve_with_incoming(service, incoming));
        Ok(Self { address, heard, _server: server })
    }

    /// When a request first had just so many nodes and runs.
    pub fn first_heard(&self, nodes: usize, runs: usize) -> Option<Instant> {
        let heard = lock(&self.heard.0);
        heard
            .iter()
            .find(|request| (request.1, request.2) == (nodes, runs))
            .map(|request| request.0)
    }
}

#[tonic::async_trait]
impl ExecutorApi for Heard {
    type LeaseJobRunsStream =
        stream::Iter<std::array::IntoIter<Result<LeaseStreamMessage, Status>, 1>>;

    async fn lease_job_runs(
        &self,
        stream: Request<Streaming<LeaseRequest>>,
    ) -> Result<Response<Self::LeaseJobRunsStream>, Status> {
        let began = Instant::now();
        let request = stream.into_inner().message().await?.unwrap_or_default();
        let runs = request.nodes.iter().map(|node| node.run_ids_by_state.len()).sum();
        lock(&self.0).push((began, request.nodes.len(), runs));
        let end = LeaseStreamMessage { event: Some(Event::End(EndMarker {})) };
        Ok(Response::new(stream::iter([Ok(end)])))
    }

    async fn report_events(&self, _: Request<EventList>) -> Result<Response<()>, Status> {
        Ok(Response::new(()))
    }
}
