//! Serves the scheduler model over gRPC on loopback.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use futures::{StreamExt, stream::BoxStream};
use tokio::{net::TcpListener, task::JoinSet};
use tonic::{
    Request, Response, Status, Streaming,
    codec::CompressionEncoding,
    transport::{self, server::TcpIncoming},
};

use super::{Reply, Scheduler};
use crate::armada::messages::proto::{
    CancelRuns, EndMarker, EventList, LeaseRequest, LeaseStreamMessage, MAX_REQUEST_BYTES,
    PreemptRuns,
    executor_api_server::{ExecutorApi, ExecutorApiServer},
    lease_stream_message::Event,
};

/// It accepts connections until it is dropped.
pub struct Server {
    /// It speaks plain text, so an executor needs `forceNoTls`.
    pub address: SocketAddr,
    service: Arc<Service>,
    _task: JoinSet<Result<(), transport::Error>>,
}

struct Service {
    scheduler: Mutex<Scheduler>,
    authorization: String,
    started: Instant,
}

impl Server {
    /// Listens on a free port, and refuses calls with any other `authorization` header.
    pub async fn start(scheduler: Scheduler, authorization: String) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let service = Arc::new(Service {
            scheduler: scheduler.into(),
            authorization,
            started: Instant::now(),
        });
        let mut task = JoinSet::new();
        task.spawn(serve(service.clone(), listener));
        Ok(Self { address, service, _task: task })
    }

    /// Reads or changes the model. Calls wait meanwhile.
    pub fn with<T>(&self, act: impl FnOnce(&mut Scheduler) -> T) -> T {
        act(&mut lock(&self.service.scheduler))
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// With the compression and the size limit of Armada's scheduler.
pub async fn serve(
    api: Arc<impl ExecutorApi>,
    listener: TcpListener,
) -> Result<(), transport::Error> {
    let service = ExecutorApiServer::from_arc(api)
        .accept_compressed(CompressionEncoding::Gzip)
        .send_compressed(CompressionEncoding::Gzip)
        .max_decoding_message_size(MAX_REQUEST_BYTES);
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    transport::Server::builder().serve_with_incoming(service, incoming).await
}

pub async fn first_message(call: Request<Streaming<LeaseRequest>>) -> Result<LeaseRequest, Status> {
    let request = call.into_inner().message().await?;
    request.ok_or_else(|| Status::invalid_argument("the stream held no request"))
}

/// A reply as it is streamed, up to its end marker.
pub fn messages(
    Reply { cancel, preempt, leases }: Reply,
) -> Vec<Result<LeaseStreamMessage, Status>> {
    let cancel = (!cancel.is_empty()).then_some(CancelRuns { job_run_ids_to_cancel: cancel });
    let preempt = (!preempt.is_empty()).then_some(PreemptRuns { job_run_ids_to_preempt: preempt });
    (cancel.map(Event::CancelRuns).into_iter())
        .chain(preempt.map(Event::PreemptRuns))
        .chain(leases.into_iter().map(Event::Lease))
        .chain([Event::End(EndMarker {})])
        .map(|event| Ok(LeaseStreamMessage { event: Some(event) }))
        .collect()
}

impl Service {
    fn authorize<T>(&self, call: &Request<T>) -> Result<(), Status> {
        match call.metadata().get("authorization") {
            Some(offered) if *offered == self.authorization => Ok(()),
            _ => Err(Status::unauthenticated("wrong credentials")),
        }
    }
}

#[tonic::async_trait]
impl ExecutorApi for Service {
    type LeaseJobRunsStream = BoxStream<'static, Result<LeaseStreamMessage, Status>>;

    async fn lease_job_runs(
        &self,
        call: Request<Streaming<LeaseRequest>>,
    ) -> Result<Response<Self::LeaseJobRunsStream>, Status> {
        self.authorize(&call)?;
        let request = first_message(call).await?;
        let mut scheduler = lock(&self.scheduler);
        scheduler.update_nodes(&request.nodes);
        Ok(Response::new(futures::stream::iter(messages(scheduler.lease(&request))).boxed()))
    }

    async fn report_events(&self, call: Request<EventList>) -> Result<Response<()>, Status> {
        self.authorize(&call)?;
        let mut scheduler = lock(&self.scheduler);
        for (run, kind) in scheduler.record(call.into_inner(), self.started.elapsed()) {
            scheduler.ingest(run, kind);
        }
        Ok(Response::new(()))
    }
}
