//! One replica's part in the election of a leader, with client-go's meaning of a Lease.
//!
//! All its times are on the process's own monotonic clock. Others wait `leaseDuration` from when they
//! see a renewal, and the leader stops `renewDeadline` after it sent one, so their clocks may differ
//! in rate by the ratio of the two.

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
    /// When the call under way was sent, and whether it is a write.
    call: Option<(Duration, bool)>,
    next_try: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It follows the Lease, and may not take it yet.
    Observer,
    Candidate,
    Leader {
        until: Duration,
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
        Self { settings, name, role, seen: None, is_stale: true, call: None, next_try }
    }

    pub fn role(&mut self, now: Duration) -> Role {
        if matches!(self.role, Role::Leader { until } if until <= now) {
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
            self.is_stale |= self.call.take().is_some();
        }
    }

    /// A watch says that the Lease has changed.
    pub fn see_change(&mut self) {
        if matches!(self.role, Role::Observer | Role::Candidate) {
            (self.is_stale, self.next_try) = (true, Duration::ZERO);
        }
    }

    /// A call that takes longer counts as failed, which leaves time for another.
    pub fn call_timeout(&self) -> Duration {
        self.settings.renew_deadline / 2
    }

    fn free_at(&self) -> Option<Duration> {
        let (lease, since) = self.seen.as_ref().filter(|_| !self.is_stale)?;
        let is_free = lease.holder.is_empty() || lease.holder == self.name;
        Some(if is_free { Duration::ZERO } else { since.saturating_add(lease.duration) })
    }

    pub fn deadline(&self) -> Option<Duration> {
        let next = self.call.map_or(self.next_try, |(sent, _)| sent + self.call_timeout());
        match self.role {
            Role::Candidate if self.call.is_none() => {
                Some(next.min(self.free_at().unwrap_or(next)))
            }
            Role::Leader { until } => Some(next.min(until)),
            Role::Retired => None,
            _ => Some(next),
        }
    }

    /// `wall` is only written into the Lease.
    pub fn poll(&mut self, now: Duration, wall: Time) -> Option<LeaseCall> {
        let role = self.role(now);
        self.deadline().filter(|deadline| *deadline <= now)?;
        self.is_stale |= self.call.is_some();
        let is_free = self.free_at().is_some_and(|at| at <= now);
        let may_write = match role {
            Role::Observer => false,
            Role::Resigning => self.holder() == Some(&self.name),
            _ => true,
        };
        let write = self.seen.as_ref().filter(|_| is_free && may_write);
        self.call = Some((now, write.is_some()));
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
        let Some((_, is_write)) = self.call.take_if(|(at, _)| *at == sent) else { return };
        let (role, period) = (self.role(now), self.settings.retry_period);
        self.is_stale = lease.is_none();
        let Some(mut lease) = lease else { return self.next_try = now + period / 4 };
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
                let until = sent + self.settings.renew_deadline;
                if until > now { Role::Leader { until } } else { role }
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
mod tests {
    use super::*;
    use crate::config::Config;

    /// Replicas that share one Lease, which answers at once unless they are cut off.
    struct Ballot {
        replicas: [Election; 2],
        cut_off: [bool; 2],
        lease: Lease,
        now: Duration,
    }

    impl Ballot {
        fn new() -> Self {
            let settings = Config::from_yaml("").unwrap().slipway.leader_election;
            let mut replicas = ["a", "b"].map(|name| Election::new(settings.clone(), name.into()));
            replicas.iter_mut().for_each(Election::stand);
            let (lease, now) = Default::default();
            let mut ballot = Self { replicas, cut_off: [false; 2], lease, now };
            assert_eq!(ballot.leaders_after(5000), [true, false]);
            ballot
        }

        fn leaders_after(&mut self, millis: u64) -> [bool; 2] {
            for _ in 0..millis / 100 {
                self.now += Duration::from_millis(100);
                for (replica, is_cut_off) in self.replicas.iter_mut().zip(self.cut_off) {
                    let answer = match replica.poll(self.now, Time::EPOCH + self.now) {
                        None => continue,
                        Some(_) if is_cut_off => continue,
                        Some(LeaseCall::Read) => Some(self.lease.clone()),
                        Some(LeaseCall::Write(lease)) if lease.version != self.lease.version => {
                            None
                        }
                        Some(LeaseCall::Write(lease)) => {
                            self.lease =
                                Lease { version: format!("{:?}", self.now).into(), ..lease };
                            Some(self.lease.clone())
                        }
                    };
                    replica.see_answer(self.now, answer, self.now);
                }
            }
            self.replicas.each_mut().map(|it| matches!(it.role(self.now), Role::Leader { .. }))
        }
    }

    #[test]
    fn a_leader_that_is_cut_off_stops_for_good_before_another_starts() {
        let mut ballot = Ballot::new();
        assert_eq!(ballot.leaders_after(60_000), [true, false]);
        ballot.cut_off[0] = true;
        assert_eq!(ballot.leaders_after(8000), [true, false]);
        assert_eq!(ballot.leaders_after(2000), [false, false]);
        ballot.cut_off[0] = false;
        assert_eq!(ballot.leaders_after(3000), [false, false]);
        assert_eq!(ballot.leaders_after(4000), [false, true]);
        assert_eq!(ballot.lease.transitions, 2);
    }

    #[test]
    fn a_leader_outlasts_one_call_that_hangs() {
        let mut ballot = Ballot::new();
        ballot.cut_off[0] = true;
        ballot.leaders_after(2000);
        ballot.cut_off[0] = false;
        assert_eq!(ballot.leaders_after(60_000), [true, false]);
    }

    #[test]
    fn a_released_lease_is_taken_at_once() {
        let mut ballot = Ballot::new();
        ballot.replicas[0].resign();
        ballot.leaders_after(100);
        ballot.replicas[1].see_change();
        assert_eq!(ballot.leaders_after(200), [false, true]);
    }

    #[test]
    fn a_deleted_lease_is_not_taken_from_its_holder() {
        let mut ballot = Ballot::new();
        ballot.lease = Lease::default();
        ballot.replicas[1].see_change();
        assert_eq!(ballot.leaders_after(300), [true, false]);
        assert_eq!(ballot.leaders_after(60_000), [true, false]);
    }
}
