//! The one task that owns the core: it feeds it inputs and carries out its actions.

pub mod admin;
mod driver;
mod feeds;
mod handle;
pub mod leadership;
pub mod ledger;
mod logs;
mod queue;
pub mod tasks;

use std::sync::Arc;

use anyhow::{Context, bail};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

pub use handle::Handle;

use crate::armada::link::Link;
use crate::config::Config;
use crate::core::io::Note;
use crate::kubernetes::client::Cluster;
use crate::model::Scope;
use driver::Driver;
use tasks::events::Recorder;

/// Inputs that may wait for the core. Beyond that, the watches wait.
const INBOX: usize = 256;

pub struct Executor {
    driver: Driver,
    handle: Handle,
    barriers: mpsc::Sender<feeds::Barrier>,
    /// Each is meant to last, and returns its name if it does not.
    tasks: JoinSet<&'static str>,
}

impl Executor {
    /// `notes` gets the notes in place of the log, the metrics and Kubernetes Events, and misses
    /// those that find it full.
    pub fn new(
        config: Arc<Config>,
        scope: Scope,
        cluster: Cluster,
        scheduler: Link,
        notes: Option<mpsc::Sender<Note>>,
    ) -> Self {
        let (sender, inbox) = mpsc::channel(INBOX);
        let core = Handle(sender);
        let writes_events = config.slipway.kubernetes_events && notes.is_none();
        let driver = Driver::new(config.clone(), scope, cluster.clone(), scheduler, notes, inbox);
        let (barriers, awaited) = mpsc::channel(2);
        let mut executor = Self { driver, handle: core.clone(), barriers, tasks: JoinSet::new() };
        executor.spawn_unfenced("pod watch", feeds::pods(cluster.clone(), core.clone(), awaited));
        executor.spawn_unfenced("node watch", feeds::nodes(cluster.clone(), core.clone()));
        executor.spawn_unfenced("event watch", feeds::pod_events(cluster.clone(), core.clone()));
        if writes_events {
            let (recorder, writer) = Recorder::new(cluster.clone());
            executor.driver.recorder = Some(recorder);
            executor.spawn("writer of Events", writer);
        }
        let has_signals = config.slipway.node_signals.iter().any(|it| it.event.is_some());
        if config.application.debug_events.enabled || has_signals {
            executor.spawn_unfenced("node event watch", feeds::node_events(cluster, core));
        }
        executor
    }

    /// It only follows the cluster, until its [`leadership::Leadership`] activates it.
    pub fn standing_by(mut self) -> Self {
        self.driver.core = self.driver.core.standing_by();
        self
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    pub fn ledger(&self) -> admin::SharedLedger {
        self.driver.costs.ledger.clone()
    }

    /// Starts a background task. Should it end, so does the executor: a restart loses nothing, while
    /// running on without a part would hide the fault.
    pub fn spawn(&mut self, name: &'static str, job: impl Future<Output = ()> + Send + 'static) {
        self.spawn_unfenced(name, self.driver.fence.guard(job));
    }

    /// For a task that changes nothing, and so may go on while a leader waits for its renewal.
    pub fn spawn_unfenced(
        &mut self,
        name: &'static str,
        job: impl Future<Output = ()> + Send + 'static,
    ) {
        self.tasks.spawn(async move {
            job.await;
            name
        });
    }

    /// After `shutdown`, finishes what is under way, for a few seconds at most.
    pub async fn run(mut self, shutdown: impl Future<Output = ()>) -> anyhow::Result<()> {
        let (stop, stopped) = oneshot::channel();
        // A set of one, which ends the task if this future is dropped.
        let mut driver = JoinSet::new();
        driver.spawn(self.driver.run(stopped));
        let ask_to_stop = async {
            shutdown.await;
            let _ = stop.send(());
            std::future::pending().await
        };
        let stopped = tokio::select! {
            biased;
            Some(ended) = driver.join_next() => ended.context("the core's task died")?,
            Some(ended) = self.tasks.join_next() => {
                bail!("the {} ended", ended.context("a task died")?)
            }
            never = ask_to_stop => never,
        };
        // The process may exit before an aborted task is dropped, and one of them removes a socket.
        self.tasks.shutdown().await;
        stopped
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;
    use std::time::Duration;

    use tokio::time::Instant;

    use super::*;
    use crate::armada::messages::LeaseReply;
    use crate::armada::messages::proto::{JobRunLease, SubmitJob};
    use crate::core::io::Input;

    /// An executor whose API server and scheduler never answer.
    fn stranded() -> (Executor, TcpListener) {
        type Answer = Result<http::Response<kube::client::Body>, std::convert::Infallible>;
        let silent = tower::service_fn(|_| std::future::pending::<Answer>());
        let scheduler = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut config = Config::default();
        config.executor_api_connection.armada_url = scheduler.local_addr().unwrap().to_string();
        config.executor_api_connection.force_no_tls = true;
        let cluster =
            Cluster::new(kube::Client::new(silent, "default"), "test".into(), &config.kubernetes);
        let link = Link::Armada(crate::armada::client::Client::new(&config).unwrap());
        (Executor::new(config.into(), Scope::Armada, cluster, link, None), scheduler)
    }

    /// The error that ends an executor which has this background task.
    async fn end_with(job: impl Future<Output = ()> + Send + 'static) -> String {
        let (mut executor, _scheduler) = stranded();
        executor.spawn("background task", job);
        format!("{:#}", executor.run(std::future::pending()).await.unwrap_err())
    }

    #[tokio::test]
    async fn a_task_that_ends_or_panics_ends_the_executor() {
        assert_eq!(end_with(async {}).await, "the background task ended");
        let error = end_with(async { panic!("a defect") }).await;
        assert!(error.starts_with("a task died") && error.contains("a defect"), "{error}");
    }

    /// How long the executor takes to stop once it holds these leases, and whether it was idle.
    async fn time_to_stop(leases: Vec<JobRunLease>) -> (Duration, bool) {
        let (executor, _scheduler) = stranded();
        let (core, mut asked) = (executor.handle(), None);
        let shutdown = async {
            // The watches announce their lists first.
            tokio::time::sleep(Duration::from_millis(1)).await;
            core.send(Input::NodesListed { names: Default::default() }).await;
            core.send(Input::PodsListed { version: 0, uids: Default::default() }).await;
            core.send(Input::EventsListed).await;
            tokio::time::sleep(Duration::from_millis(1)).await;
            core.send(Input::Leased(LeaseReply { leases, complete: true, ..Default::default() }))
                .await;
            tokio::time::sleep(Duration::from_millis(1)).await;
            asked = Some((Instant::now(), core.read(|core| core.is_idle()).await.unwrap()));
        };
        executor.run(shutdown).await.unwrap();
        let (at, was_idle) = asked.unwrap();
        (at.elapsed(), was_idle)
    }

    #[tokio::test(start_paused = true)]
    async fn a_shutdown_waits_for_unsent_events_but_ends_within_five_seconds() {
        assert_eq!(time_to_stop(Vec::new()).await, (Duration::ZERO, true));

        // It has no pod spec, so its run fails, and the report of that is never acknowledged.
        let job = Some(SubmitJob { job_id: "job".into(), ..Default::default() });
        let lease = JobRunLease { job_run_id: "run".into(), job, ..Default::default() };
        let (took, was_idle) = time_to_stop(vec![lease]).await;
        assert!(!was_idle && !took.is_zero());
        // The log and the traces may then take half a second each.
        assert!(
            took + leadership::RELEASE_TIME + Duration::from_secs(1) <= Duration::from_secs(5),
            "{took:?}"
        );
    }
}
