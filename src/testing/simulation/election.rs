//! The Lease, and each replica's real [`Election`] on a monotonic clock that may run fast or slow.

use std::time::Duration;

use smol_str::format_smolstr;

use super::sabotage::Sabotage;
use super::watches::Stream;
use super::world::{Happening, World};
use crate::core::election::{Election, LeaseCall, Role};
use crate::core::io::Input;
use crate::model::{Lease, Time};

const RELEASE_TIME: Duration = Duration::from_millis(500);

pub struct Ballot {
    election: Election,
    /// The zero of its clock.
    pub started: Time,
    rate: f64,
    /// It has won, and its pod watch has yet to catch up.
    pub awaits_barrier: bool,
    /// Set once it leads.
    acts_until: Option<Duration>,
    is_resigning: bool,
}

impl Ballot {
    fn clock(&self, now: Time) -> Duration {
        now.since(self.started).mul_f64(self.rate)
    }

    /// It has led, and may not act until a renewal is answered.
    pub fn is_paused(&self, now: Time) -> bool {
        self.acts_until.is_some_and(|until| until <= self.clock(now))
    }

    pub fn deadline(&self) -> Option<Time> {
        let rounding = Duration::from_micros(2);
        Some(self.started + self.election.deadline()?.div_f64(self.rate) + rounding)
    }
}

impl World {
    pub fn new_ballot(&mut self, id: u32) -> Ballot {
        let settings = self.scenario.config.slipway.leader_election.clone();
        let is_off = self.dice.percent(self.weather.clock_skew);
        Ballot {
            election: Election::new(settings, format_smolstr!("executor-{id}")),
            started: self.now,
            rate: if is_off { self.dice.pick(&[0.85, 1.15]) } else { 1.0 },
            awaits_barrier: false,
            acts_until: None,
            is_resigning: false,
        }
    }

    /// Returns whether the process may go on to poll its core.
    pub fn poll_election(&mut self, id: u32) -> bool {
        let (now, is_unfenced) = (self.now, self.sabotage == Some(Sabotage::SkipFence));
        let Some(process) = self.process(id) else { return false };
        let Some(ballot) = &mut process.ballot else { return true };
        if process.core.is_listed() && process.last_moment.is_none() {
            ballot.election.stand();
        }
        let (sent, is_resigning) = (ballot.clock(now), ballot.is_resigning);
        let (call, role) = (ballot.election.poll(sent, now), ballot.election.role(sent));
        if let Role::Leader { acts_until, .. } = role {
            ballot.acts_until = Some(acts_until);
        }
        let is_paused = ballot.is_paused(now) && !is_resigning;
        let is_over =
            (is_resigning || is_paused) && process.last_moment.is_some_and(|last| last <= now);
        if is_over || (role == Role::Retired && (is_resigning || !is_unfenced)) {
            self.referee.count(if is_resigning {
                "resignations"
            } else {
                "leaders that stepped down"
            });
            self.crash(id);
            return false;
        }
        if matches!(role, Role::Leader { .. }) && process.term == 0 {
            ballot.awaits_barrier = true;
            trace!(self, "EXECUTOR {id} leads");
            self.begin_term(id);
            self.pass_barrier(id);
        }
        let is_lost = self.is_cut_off(id) || self.dice.percent(self.weather.failed_call / 2);
        if let Some(call) = call.filter(|_| !is_lost) {
            let travel = self.dice.lag(self.weather.late_call);
            self.after(travel, Happening::LeaseCall(id, sent, call));
        }
        if is_paused && role != Role::Retired {
            self.referee.count("pauses for a late renewal");
        }
        !is_resigning && (!is_paused || is_unfenced)
    }

    /// The executor's write to its own pod comes down the pod watch, behind all earlier changes.
    pub fn pass_barrier(&mut self, id: u32) {
        let process = self.process(id).unwrap();
        let is_due = process.ballot.as_ref().is_some_and(|ballot| ballot.awaits_barrier);
        if is_due && process.watches[Stream::Pods as usize].is_open() {
            self.note_what_a_list_misses();
            self.emit_to(id, Stream::Pods, Input::Activate);
        }
    }

    /// Returns whether the process stays for that.
    pub fn resign(&mut self, id: u32) -> bool {
        let now = self.now;
        let process = self.process(id).unwrap();
        let Some(ballot) = &mut process.ballot else { return false };
        ballot.election.resign();
        (ballot.is_resigning, process.wake) = (true, Some(now));
        process.last_moment = Some(now + RELEASE_TIME);
        true
    }

    pub fn land_lease_call(&mut self, id: u32, sent: Duration, call: LeaseCall) {
        let answer = match call {
            LeaseCall::Read => Some(self.lease.clone()),
            LeaseCall::Write(lease) if lease.version != self.lease.version => None,
            LeaseCall::Write(lease) => {
                if lease.holder.is_empty() {
                    trace!(self, "EXECUTOR {id} releases the Lease");
                    for other in self.process_ids() {
                        let lag = self.dice.lag(self.weather.stale_watch);
                        self.after(lag, Happening::LeaseChange(other));
                    }
                }
                self.lease = Lease { version: self.next_version(), ..lease };
                Some(self.lease.clone())
            }
        };
        if !self.dice.percent(self.weather.failed_call / 2) {
            let travel = self.dice.lag(self.weather.late_call);
            self.after(travel, Happening::LeaseAnswer(id, sent, answer.map(Box::new)));
        }
    }

    pub fn tell_election(&mut self, id: u32, tell: impl FnOnce(&mut Election, Duration)) {
        let now = self.now;
        if let Some(process) = self.process(id)
            && let Some(ballot) = &mut process.ballot
        {
            let clock = ballot.clock(now);
            tell(&mut ballot.election, clock);
            process.wake = Some(now);
        }
    }
}
