//! Stops work at the moment that the right to do it ends, whichever task wakes first after a freeze.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use tokio::sync::watch;
use tokio::time::Instant;

/// Holds the time at which it shuts, if there is one.
#[derive(Clone, Default)]
pub struct Fence(watch::Sender<Option<Instant>>);

impl Fence {
    pub fn shut_at(&self, time: Instant) {
        self.0.send_replace(Some(time));
    }

    /// The work makes no step while the fence is shut.
    pub fn guard<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        let fence = self.0.clone();
        let is_open = |until: &Option<Instant>| until.is_none_or(|until| Instant::now() < until);
        async move {
            let mut work = pin!(work);
            loop {
                let step = poll_fn(|context| match is_open(&{ *fence.borrow() }) {
                    true => work.as_mut().poll(context).map(Some),
                    false => Poll::Ready(None),
                });
                if let Some(output) = step.await {
                    return output;
                }
                drop(fence.subscribe().wait_for(is_open).await);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::time::{sleep, timeout};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn work_that_is_under_way_stops_when_the_time_is_up_unless_that_is_renewed() {
        let (fence, second) = (Fence::default(), Duration::from_secs(1));
        fence.shut_at(Instant::now() + second * 2);
        fence.guard(sleep(second)).await;
        let mut late = tokio::spawn(fence.guard(sleep(second * 2)));
        assert!(timeout(second * 60, &mut late).await.is_err());
        fence.shut_at(Instant::now() + second);
        late.await.unwrap();
    }
}
