//! One replica's part in the election of a leader, with client-go's meaning of a Lease.
//!
//! All its times are on the process's own monotonic clock. Others wait `leaseDuration` from when they
//! see a renewal, and the leader acts only until `renewDeadline` after it sent one, so their clocks may
//! differ in rate by the ratio of the two. A leader whose next renewal is answered later than that
//! pauses meanwhile: if the renewal succeeds, nobody else has held the Lease.

use std::time::Duration;

use crate::config::LeaderElection;
use crate::model::{Lease, Text, Time};

pub struct Election {
    settings: LeaderElection,
    name: Text,
    role: Role,
    /// The Lease, and when it was first seen to be so.
    seen: Option<(Lease, Duration)>,
    /// A write may have changed it since, or someone else has.
    is_stale: bool,
    /// When each call under way was sent, and whether it is a write. Oldest first.
    calls: Vec<(Duration, bool)>,
    next_try: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It follows the Lease, and may not take it yet.
    Observer,
    Candidate,
    Leader {
        acts_until: Duration,
        /// When client-go would give up on the next renewal.
        retires_at: Duration,
    },
    Resigning,
    /// It has led, and never does again.
    Retired,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LeaseCall {
    Read,
    /// On condition that the version still holds.
    Write(Lease),
}

impl Election {
    /// No other process may have this name.
    pub fn new(settings: LeaderElection, name: Text) -> Self {
        let (role, next_try) = (Role::Observer, Duration::ZERO);
        Self { settings, name, role, seen: None, is_stale: true, calls: Vec::new(), next_try }
    }

    pub fn role(&mut self, now: Duration) -> Role {
        if matches!(self.role, Role::Leader { retires_at, .. } if retires_at <= now) {
            self.role = Role::Retired;
        }
        self.role
    }

    pub fn holder(&self) -> Option<&Text> {
        self.seen.as_ref().map(|(lease, _)| &lease.holder).filter(|holder| !holder.is_empty())
    }

    pub fn stand(&mut self) {
        if self.role == Role::Observer {
            self.role = Role::Candidate;
        }
    }

    /// Only once it has stopped acting. A candidate resigns too: its last write may have won.
    pub fn resign(&mut self) {
        if self.role != Role::Retired {
            (self.role, self.next_try) = (Role::Resigning, Duration::ZERO);
            self.is_stale |= !std::mem::take(&mut self.calls).is_empty();
        }
    }

    /// A watch says that the Lease has changed.
    pub fn see_change(&mut self) {
        if matches!(self.role, Role::Observer | Role::Candidate) {
            (self.is_stale, self.next_try) = (true, Duration::ZERO);
        }
    }

    /// The answer to a call is of no use after this long.
    pub fn call_timeout(&self) -> Duration {
        self.settings.renew_deadline
    }

    fn free_at(&self) -> Option<Duration> {
        let (lease, since) = self.seen.as_ref().filter(|_| !self.is_stale)?;
        let is_free = lease.holder.is_empty() || lease.holder == self.name;
        Some(if is_free { Duration::ZERO } else { since.saturating_add(lease.duration) })
    }

    pub fn deadline(&self) -> Option<Duration> {
        // A call may hang or only be slow, so a second one is sent while the first goes on.
        let next = self.calls.last().map_or(self.next_try, |it| it.0 + self.call_timeout() / 2);
        match self.role {
            Role::Candidate if self.calls.is_empty() => {
                Some(next.min(self.free_at().unwrap_or(next)))
            }
            Role::Leader { retires_at, .. } => Some(next.min(retires_at)),
            Role::Retired => None,
            _ => Some(next),
        }
    }

    /// `wall` is only written into the Lease.
    pub fn poll(&mut self, now: Duration, wall: Time) -> Option<LeaseCall> {
        let role = self.role(now);
        self.deadline().filter(|deadline| *deadline <= now)?;
        self.is_stale |= !self.calls.is_empty();
        self.calls.retain(|(sent, _)| now < *sent + self.settings.renew_deadline);
        let is_free = self.free_at().is_some_and(|at| at <= now);
        let may_write = match role {
            Role::Observer => false,
            Role::Resigning => self.holder() == Some(&self.name),
            _ => true,
        };
        let write = self.seen.as_ref().filter(|_| is_free && may_write);
        self.calls.push((now, write.is_some()));
        let Some((lease, _)) = write else { return Some(LeaseCall::Read) };
        let is_new = lease.holder != self.name;
        // The Lease counts in whole seconds.
        let duration =
            Duration::from_secs(self.settings.lease_duration.as_secs_f64().ceil() as u64);
        Some(LeaseCall::Write(Lease {
            version: lease.version.clone(),
            holder: if role == Role::Resigning { Text::default() } else { self.name.clone() },
            duration,
            acquired: if is_new { wall } else { lease.acquired },
            renewed: wall,
            transitions: lease.transitions.saturating_add(i32::from(is_new)),
        }))
    }

    /// The Lease that the call sent at this time has read or written, unless it failed.
    pub fn see_answer(&mut self, sent: Duration, lease: Option<Lease>, now: Duration) {
        let Some(index) = self.calls.iter().position(|it| it.0 == sent) else { return };
        let (_, is_write) = self.calls.remove(index);
        let (role, period) = (self.role(now), self.settings.retry_period);
        self.is_stale = lease.is_none();
        let Some(mut lease) = lease else { return self.next_try = sent + period / 4 };
        self.calls.clear();
        match &self.seen {
            // Its holder may not have noticed that it was deleted.
            Some((earlier, _)) if lease.version.is_empty() => {
                lease = Lease { version: lease.version, ..earlier.clone() };
            }
            _ => {}
        }
        let is_own = lease.holder == self.name;
        self.role = match role {
            Role::Leader { .. } | Role::Resigning if !is_own => Role::Retired,
            Role::Candidate | Role::Leader { .. } if is_own && is_write => {
                let (deadline, is_leader) = (self.settings.renew_deadline, role != Role::Candidate);
                let (acts_until, retires_at) = (sent + deadline, now + period + deadline);
                if acts_until > now || is_leader {
                    Role::Leader { acts_until, retires_at }
                } else {
                    role
                }
            }
            role => role,
        };
        self.next_try = if is_own && !is_write { now } else { sent + period };
        if self.seen.as_ref().is_none_or(|(earlier, _)| *earlier != lease) {
            self.seen = Some((lease, now));
        }
    }
}

#[cfg(test)]
mod tests;
