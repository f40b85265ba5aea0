//! Removes what an invocation created. It goes by the invocation's label, so it works whatever became of the executor.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Duration;

use anyhow::bail;
use futures::StreamExt;
use tokio::time::Instant;

use crate::armada::scheduler::Job;
use crate::kubernetes::client::{Cluster, Query};
use crate::kubernetes::codec::call::PodRef;
use crate::kubernetes::codec::patch::Patch;
use crate::model::{ApiError, ErrorKind, Pod, keys};

const CONCURRENCY: usize = 16;
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long nothing may go, beyond the pods' own grace periods, before giving up.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

/// Returns once everything is gone, or with an error that says what is left and how to remove it.
pub async fn remove(
    cluster: &Cluster,
    invocation: &str,
    jobs: &[Job],
    keep_finished: bool,
    interrupt: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let selector = format!("{}={invocation}", keys::INVOCATION);
    let exposed =
        jobs.iter().filter(|job| job.is_exposed()).map(|job| job.namespace.as_str()).collect();
    let cleanup = Cleanup { cluster, selector: &selector, keep_finished, exposed };
    let obstacle = tokio::select! {
        outcome = cleanup.until_gone() => outcome.err(),
        () = interrupt => Some("interrupted".to_owned()),
    };
    let command = format!("kubectl delete pods --all-namespaces -l {selector}");
    if let Some(obstacle) = obstacle {
        bail!("the clean-up did not finish ({obstacle}); to remove what is left: {command}");
    }
    if keep_finished {
        let _ = writeln!(io::stderr(), "The finished pods are kept. To remove them: {command}");
    }
    Ok(())
}

struct Cleanup<'a> {
    cluster: &'a Cluster,
    selector: &'a str,
    keep_finished: bool,
    /// The namespaces of jobs with Services or Ingresses.
    exposed: BTreeSet<&'a str>,
}

/// What a pass found still to be done.
struct Left {
    pods: usize,
    longest_grace: Duration,
}

impl Cleanup<'_> {
    async fn until_gone(&self) -> Result<(), String> {
        let (mut fewest, mut deadline) = (usize::MAX, Instant::now() + STALL_TIMEOUT);
        loop {
            let obstacle = match self.pass().await {
                Ok(Left { pods: 0, .. }) => return Ok(()),
                Ok(Left { pods, longest_grace }) => {
                    if pods < fewest {
                        (fewest, deadline) = (pods, Instant::now() + longest_grace + STALL_TIMEOUT);
                    }
                    format!("pods still terminating: {pods}")
                }
                Err(error) => error.to_string(),
            };
            if Instant::now() > deadline {
                return Err(obstacle);
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn pass(&self) -> Result<Left, ApiError> {
        let mut pods = self.cluster.list::<Pod>(&Query::pods().labels(self.selector)).await?;
        pods.retain(|pod| pod.annotations.has_finalizer || !self.keeps(pod));
        let removals = futures::stream::iter(&pods)
            .map(|pod| self.remove_pod(pod))
            .buffer_unordered(CONCURRENCY);
        removals.collect::<Vec<_>>().await.into_iter().try_for_each(unless_gone)?;
        if pods.is_empty() {
            // The garbage collector would get to these in time; the next invocation may need their names sooner.
            for namespace in &self.exposed {
                self.cluster.delete_attachments(namespace, self.selector).await?;
            }
        }
        let longest_grace =
            pods.iter().filter_map(|pod| pod.termination_grace_seconds).max().unwrap_or_default();
        Ok(Left { pods: pods.len(), longest_grace: Duration::from_secs(longest_grace.min(3600)) })
    }

    fn keeps(&self, pod: &Pod) -> bool {
        self.keep_finished && pod.phase.is_terminal()
    }

    async fn remove_pod(&self, pod: &Pod) -> Result<(), ApiError> {
        let target = PodRef::to(pod);
        if pod.annotations.has_finalizer {
            let patch = Patch { finalizer: Some(false), ..Patch::default() };
            self.cluster.patch_pod(&target, &patch).await?;
        }
        if pod.deletion.is_none() && !self.keeps(pod) {
            self.cluster.delete_pod(&target, None, false).await?;
        }
        Ok(())
    }
}

fn unless_gone(outcome: Result<(), ApiError>) -> Result<(), ApiError> {
    outcome.or_else(|error| if error.kind == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
