//! The one task that owns the core: it feeds it inputs and carries out its actions.

pub mod admin;
mod driver;
mod feeds;
mod handle;
mod queue;
pub mod tasks;

use std::sync::Arc;

use anyhow::{Context, bail};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

pub use handle::Handle;

use crate::config::Config;
use crate::core::io::Note;
use crate::kubernetes::client::Cluster;
use crate::model::Scope;
use driver::Driver;

/// Inputs that may wait for the core. Beyond that, the watches wait.
const INBOX: usize = 256;

pub struct Executor {
    driver: Driver,
    handle: Handle,
    /// Each is meant to last, and returns its name if it does not.
    tasks: JoinSet<&'static str>,
}

impl Executor {
    /// `notes` gets the notes in place of the log and the metrics, and misses those that find it full.
    pub fn new(
        config: Arc<Config>,
        scope: Scope,
        cluster: Cluster,
        notes: Option<mpsc::Sender<Note>>,
    ) -> anyhow::Result<Self> {
        let (sender, inbox) = mpsc::channel(INBOX);
        let core = Handle(sender);
        let driver = Driver::new(config.clone(), scope, cluster.clone(), notes, inbox)?;
        let mut executor = Self { driver, handle: core.clone(), tasks: JoinSet::new() };
        executor.spawn("pod watch", feeds::pods(cluster.clone(), core.clone()));
        executor.spawn("node watch", feeds::nodes(cluster.clone(), core.clone()));
        executor.spawn("event watch", feeds::pod_events(cluster.clone(), core.clone()));
        if config.application.debug_events.enabled {
            executor.spawn("node event watch", feeds::node_events(cluster, core));
        }
        Ok(executor)
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    pub fn scheduler(&self) -> crate::armada::client::Client {
        self.driver.scheduler.clone()
    }

    /// Starts a background task. Should it end, so does the executor: a restart loses nothing, while
    /// running on without a part would hide the fault.
    pub fn spawn(&mut self, name: &'static str, job: impl Future<Output = ()> + Send + 'static) {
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
        tokio::select! {
            biased;
            Some(ended) = driver.join_next() => ended.context("the core's task died")?,
            Some(ended) = self.tasks.join_next() => {
                bail!("the {} ended", ended.context("a task died")?)
            }
            never = ask_to_stop => never,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The error that ends an executor whose API server never answers, and which has this background task.
    async fn end_with(job: impl Future<Output = ()> + Send + 'static) -> String {
        type Answer = Result<http::Response<kube::client::Body>, std::convert::Infallible>;
        let silent = tower::service_fn(|_| std::future::pending::<Answer>());
        let config = Arc::new(Config::default());
        let cluster =
            Cluster::new(kube::Client::new(silent, "default"), "test".into(), &config.kubernetes);
        let mut executor = Executor::new(config, Scope::Armada, cluster, None).unwrap();
        executor.spawn("background task", job);
        format!("{:#}", executor.run(std::future::pending()).await.unwrap_err())
    }

    #[tokio::test]
    async fn a_task_that_ends_or_panics_ends_the_executor() {
        assert_eq!(end_with(async {}).await, "the background task ended");
        let error = end_with(async { panic!("a defect") }).await;
        assert!(error.starts_with("a task died") && error.contains("a defect"), "{error}");
    }
}
