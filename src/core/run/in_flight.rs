//! A run's one call to the API server at a time, and the pause before its next.

use std::time::Duration;

use crate::core::backoff::{doubled, jittered};
use crate::model::{RunId, Time};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RequestKind {
    /// `listed` is the version of a list of pods that was completed while the call was under way.
    Create {
        listed: u64,
    },
    /// `version` is that of the pod when the call was made.
    Patch {
        version: u64,
    },
    Delete {
        version: u64,
        force: bool,
    },
    Attach {
        with_objects: bool,
    },
    Detach,
    /// It was about a pod that has since given way to another.
    Obsolete,
}

#[derive(Default)]
pub struct InFlight {
    request: Option<RequestKind>,
    failures: u32,
    not_before: Time,
}

impl InFlight {
    pub fn is_idle(&self) -> bool {
        self.request.is_none()
    }

    pub fn not_before(&self) -> Time {
        self.not_before
    }

    pub fn is_first_try(&self) -> bool {
        self.failures == 0
    }

    pub fn begin(&mut self, request: RequestKind) {
        debug_assert!(self.is_idle(), "{request:?} was sent beside {:?}", self.request);
        self.request = Some(request);
    }

    pub fn finish(&mut self) -> Option<RequestKind> {
        self.request.take()
    }

    pub fn make_obsolete(&mut self) {
        self.request = self.request.map(|_| RequestKind::Obsolete);
    }

    pub fn see_list(&mut self, version: u64) {
        if let Some(RequestKind::Create { listed }) = &mut self.request {
            *listed = version;
        }
    }

    pub fn succeed(&mut self) {
        self.failures = 0;
    }

    pub fn pause_until(&mut self, time: Time) {
        self.not_before = time;
    }

    pub fn back_off(&mut self, run: &RunId, now: Time) {
        let pause = doubled(FIRST_PAUSE, self.failures, MAX_PAUSE);
        self.not_before = now + jittered(pause, (run, self.failures));
        self.failures = self.failures.saturating_add(1);
    }
}
