//! Serves the scheduler model over gRPC on loopback.

mod service;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use tokio::{
    net::TcpSocket,
    sync::{oneshot, watch},
};

pub use self::service::{Faults, LeaseCall};
use super::{Job, JobRecord, Scheduler, SchedulerSettings};
use crate::armada::messages::proto::{JobRunLease, LeaseRequest};

/// A running scheduler. It has a thread of its own, so a busy caller does not distort the times that it records.
pub struct SchedulerServer {
    shared: Arc<Shared>,
    address: SocketAddr,
    port: Mutex<Port>,
}

enum Port {
    Serving(oneshot::Sender<()>, JoinHandle<()>),
    /// Bound but not listening: connections are refused, and nobody else is given the port.
    Held(TcpSocket),
    Lost,
}

struct Shared {
    started: Instant,
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    scheduler: Scheduler,
    faults: Faults,
    injected: Vec<JobRunLease>,
    last_request: Option<Arc<LeaseRequest>>,
    first_call: Option<LeaseCall>,
    recent_calls: std::collections::VecDeque<LeaseCall>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn bind(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}

impl SchedulerServer {
    /// Starts with Armada's defaults, except that events and placements take effect at once.
    pub fn start() -> io::Result<Self> {
        Self::start_with(SchedulerSettings::default())
    }

    /// Listens on a free port. An `id_seed` of 0 is replaced by a random one.
    pub fn start_with(mut settings: SchedulerSettings) -> io::Result<Self> {
        if settings.id_seed == 0 {
            settings.id_seed = fastrand::u64(1..);
        }
        let state = Mutex::new(State { scheduler: Scheduler::new(settings), ..State::default() });
        let shared =
            Arc::new(Shared { started: Instant::now(), state, changed: watch::Sender::new(()) });
        let socket = bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let server =
            Self { shared, address: socket.local_addr()?, port: Mutex::new(Port::Held(socket)) };
        server.resume()?;
        Ok(server)
    }

    /// It speaks plain text, so an executor needs `forceNoTls`.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The moment from which the times in its records count.
    pub fn started(&self) -> Instant {
        self.shared.started
    }

    /// Drops every connection at once and refuses new ones. Jobs and runs are kept.
    pub fn stop(&self) {
        let mut port = lock(&self.port);
        *port = match std::mem::replace(&mut *port, Port::Lost) {
            Port::Serving(stop, thread) => {
                drop(stop);
                // The thread has nothing to say: if it panicked, the panic is already printed.
                thread.join().ok();
                bind(self.address).map_or(Port::Lost, Port::Held)
            }
            stopped => stopped,
        };
    }

    /// Listens again, on the same port.
    pub fn resume(&self) -> io::Result<()> {
        let mut port = lock(&self.port);
        *port = match std::mem::replace(&mut *port, Port::Lost) {
            Port::Held(socket) => self.serve(socket)?,
            Port::Lost => self.serve(bind(self.address)?)?,
            serving => serving,
        };
        Ok(())
    }

    fn serve(&self, socket: TcpSocket) -> io::Result<Port> {
        let shared = self.shared.clone();
        let (stop, stopped) = oneshot::channel::<()>();
        let (listening, outcome) = std::sync::mpsc::channel();
        let thread = std::thread::Builder::new().name("scheduler".to_owned()).spawn(move || {
            let served = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .and_then(|runtime| {
                    runtime.block_on(async {
                    let listener = socket.listen(128)?;
                    listening.send(Ok(())).ok();
                    tokio::select! {
                        _ = stopped => Ok(()),
                        ended = service::serve(shared, listener) => ended.map_err(io::Error::other),
                    }
                })
                });
            listening.send(served).ok();
        })?;
        outcome.recv().map_err(io::Error::other)??;
        Ok(Port::Serving(stop, thread))
    }

    /// Returns the job's id.
    pub fn submit(&self, job: &Job) -> String {
        self.submit_all([job]).swap_remove(0)
    }

    /// Submits in one step, so that the first placement pass sees them all.
    pub fn submit_all<'a>(&self, jobs: impl IntoIterator<Item = &'a Job>) -> Vec<String> {
        self.submit_shared(jobs.into_iter().map(|job| Arc::new(job.clone())))
    }

    pub fn submit_copies(&self, job: &Job, count: usize) -> Vec<String> {
        self.submit_shared(std::iter::repeat_n(Arc::new(job.clone()), count))
    }

    fn submit_shared(&self, jobs: impl Iterator<Item = Arc<Job>>) -> Vec<String> {
        self.with(|scheduler| {
            let submit = |job| {
                let id = ulid::Ulid::generate().to_string().to_lowercase();
                scheduler.submit(id.clone(), job);
                id
            };
            jobs.map(submit).collect()
        })
    }

    /// Reads or changes the model. Calls wait meanwhile.
    pub fn with<T>(&self, act: impl FnOnce(&mut Scheduler) -> T) -> T {
        act(&mut lock(&self.shared.state).scheduler)
    }

    /// A copy of a job's record.
    pub fn job(&self, id: &str) -> Option<JobRecord> {
        self.with(|scheduler| scheduler.job(id).cloned())
    }

    /// Waits until `probe` finds something, looking again after each call from the executor.
    pub async fn wait_for<T>(
        &self,
        limit: Duration,
        mut probe: impl FnMut(&Scheduler) -> Option<T>,
    ) -> Option<T> {
        let mut changes = self.changes();
        let wait = async {
            loop {
                if let Some(found) = self.with(|scheduler| probe(scheduler)) {
                    return found;
                }
                // A probe may scan every job, which must not happen for each of thousands of calls.
                tokio::time::sleep(Duration::from_millis(10)).await;
                tokio::time::timeout(Duration::from_millis(200), changes.changed()).await.ok();
            }
        };
        tokio::time::timeout(limit, wait).await.ok()
    }

    /// Wakes after each call from the executor.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.shared.changed.subscribe()
    }

    pub fn set_faults(&self, change: impl FnOnce(&mut Faults)) {
        change(&mut lock(&self.shared.state).faults);
    }

    /// Adds a lease to the next reply. The model does not know its run: it cancels it, and keeps its events as strays.
    pub fn inject(&self, lease: JobRunLease) {
        lock(&self.shared.state).injected.push(lease);
    }

    pub fn last_request(&self) -> Option<Arc<LeaseRequest>> {
        lock(&self.shared.state).last_request.clone()
    }

    pub fn first_lease_call(&self) -> Option<LeaseCall> {
        lock(&self.shared.state).first_call.clone()
    }

    /// The latest few thousand, oldest first.
    pub fn lease_calls(&self) -> Vec<LeaseCall> {
        lock(&self.shared.state).recent_calls.iter().cloned().collect()
    }
}

impl Drop for SchedulerServer {
    fn drop(&mut self) {
        self.stop();
    }
}
