//! The executor's process: the real core, on a clock of its own, and liable to die at any point.

use std::time::Duration;

use super::describe;
use super::watches::Stream;
use super::world::{Happening, World};
use crate::core::Core;
use crate::core::io::{Action, Input};
use crate::model::{Scope, Time};

pub struct Process {
    pub core: Core,
    /// When the core is next polled, on the true clock.
    pub wake: Option<Time>,
    /// How far its clock is ahead, in microseconds.
    pub skew: i64,
    /// After SIGTERM: when it exits at the latest.
    pub last_moment: Option<Time>,
}

pub fn skewed(time: Time, skew: i64) -> Time {
    Time::from_micros(time.micros().saturating_add(skew))
}

impl World {
    pub fn roll_skew(&mut self) -> i64 {
        if !self.dice.percent(self.weather.clock_skew) {
            return 0;
        }
        let most = self.dice.pick(&[500, 5000, 40_000]);
        self.dice.millis(0, most).as_micros() as i64 * self.dice.pick(&[-1, 1])
    }

    pub fn boot(&mut self) {
        self.boots += 1;
        let core = Core::new(self.scenario.config.clone(), Scope::Armada).unwrap();
        let skew = self.roll_skew();
        trace!(self, "EXECUTOR {} starts, its clock {:+.1} s off", self.boots, skew as f64 / 1e6);
        self.process = Some(Process { core, wake: None, skew, last_moment: None });
        Stream::ALL.into_iter().for_each(|stream| self.relist(stream));
    }

    pub fn crash(&mut self) {
        if self.process.take().is_some() {
            trace!(self, "EXECUTOR {} is gone", self.boots);
            self.referee.count("executor restarts");
            self.tamper_with_marks_at_crash();
            Stream::ALL.into_iter().for_each(|stream| self.close(stream));
            let most = self.dice.pick(&[100, 3000, 30_000]);
            let downtime = self.dice.millis(10, most);
            self.after(downtime, Happening::Boot);
        }
    }

    pub fn terminate(&mut self) {
        trace!(self, "the executor gets SIGTERM");
        if let Some(process) = self.process.as_mut().filter(|process| process.last_moment.is_none())
        {
            process.core.shut_down();
            (process.wake, process.last_moment) =
                (Some(self.now), Some(self.now + Duration::from_secs(4)));
        }
    }

    pub fn feed(&mut self, mut input: Input) {
        if self.process.is_none() {
            return;
        }
        self.tamper_with_input(&mut input);
        if self.history.is_some()
            && let Some(line) = describe::input(&input)
        {
            trace!(self, "    <- {line}");
        }
        self.witness(&input);
        // Like the real loop, it may take in several inputs before it acts.
        let soon =
            self.now + if self.dice.percent(20) { self.dice.millis(1, 10) } else { Duration::ZERO };
        let Some(process) = &mut self.process else { return };
        process.core.handle(input, skewed(self.now, process.skew));
        process.wake = Some(process.wake.map_or(soon, |wake| wake.min(soon)));
    }

    pub fn poll(&mut self) {
        let Some(process) = &mut self.process else { return };
        let actions = process.core.poll(skewed(self.now, process.skew));
        let deadline = process.core.deadline().map(|deadline| skewed(deadline, -process.skew));
        process.wake = deadline.into_iter().chain(process.last_moment).min();
        let exits =
            process.last_moment.is_some_and(|last| last <= self.now || process.core.is_idle());
        for action in actions {
            if let Action::Note(note) = &action {
                trace!(self, "    .. {}", describe::note(note));
                self.referee.count_note(note);
                continue;
            }
            // An idle heartbeat is a dull place to die.
            let chance = if matches!(action, Action::Lease(_)) {
                self.weather.crash / 4
            } else {
                self.weather.crash
            };
            if self.dice.percent(chance / 2) {
                return self.crash();
            }
            self.send(action);
            if self.dice.percent(chance) {
                return self.crash();
            }
        }
        if exits {
            self.crash();
        }
    }
}
