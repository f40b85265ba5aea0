//! The state of one node: open, in quarantine or on probation.

use std::time::Duration;

use super::cap::Cap;
use super::window::Failure;
use super::{Facts, OBSERVED};
use crate::core::backoff::doubled;
use crate::core::probes::Probe;
use crate::model::episode::{Ending, Episode, Grounds, Step, Test};
use crate::model::{JobId, NodeName, Time};
use crate::rules::{Culprit, ProbeResult, Signal};

/// The pause between two probes of a node, which doubles while they fail.
const FIRST_PAUSE: Duration = Duration::from_secs(10);
const MAX_PAUSE: Duration = Duration::from_secs(40);
/// How long a quarantine that rests on a probe outlasts one that said nothing, or a restart.
const PROBE_GRACE: Duration = Duration::from_secs(15);
/// A quarantine may be this long however short the fault was. The scheduler then hears within a minute.
const SHORT: Duration = Duration::from_secs(50);

/// Why a node stays open, though enough has failed there.
pub type Objection = &'static str;

#[derive(Default)]
pub struct Case {
    state: State,
    /// What its conditions, labels and taints say.
    pub standing_signal: Option<Signal>,
    /// A signal that nothing takes back, with the time at which it lapses.
    pub alert: Option<(Signal, Time)>,
    /// The last to have turned bad at a known time.
    pub latest_signal: Option<Signal>,
    /// Failures that began before this time have been dealt with.
    pub cleared: Time,
    /// The latest, with its time. It stands until a pod starts there.
    pub objection: Option<(Objection, Time)>,
    /// On probation, the job that is starting there, and since when.
    pub trial: Option<(JobId, Time)>,
    /// When its latest probe was due, and when the latest that passed began.
    pub probed: Time,
    pub probe_passed: Time,
    pub last_probe: Option<ProbeResult>,
    wanted_probe: Option<Test>,
    /// A probe has failed while the node was open. It stands for a while, in case the cap makes room.
    failed_probe: Option<Hold>,
}

#[derive(Default)]
enum State {
    #[default]
    Open,
    Quarantined(Hold),
    /// After this quarantine it is open, and starts one pod at a time until one passes the step that failed.
    Probation(Hold),
}

/// A quarantine, or the call for one.
#[derive(Clone, Default)]
pub struct Hold {
    pub episode: Episode,
    /// When the fault was first met. A relapse inherits it.
    pub since: Time,
    /// It is no guess, so the cap does not apply.
    pub is_shown: bool,
    /// The last failure, from which the longer quarantine of a relapse counts.
    pub grows_from: Option<Time>,
    pub failed_probes: u32,
}

impl Case {
    pub fn hold(&self) -> Option<&Hold> {
        if let State::Quarantined(hold) = &self.state { Some(hold) } else { None }
    }

    pub fn probation(&self) -> Option<&Hold> {
        if let State::Probation(ended) = &self.state { Some(ended) } else { None }
    }

    /// The gravest.
    pub fn signal(&self) -> Option<&Signal> {
        let alert = self.alert.as_ref().map(|(signal, _)| signal);
        self.standing_signal.iter().chain(alert).max_by_key(|signal| signal.gravity())
    }

    pub fn is_sound(&self) -> bool {
        matches!(self.state, State::Open) && self.signal().is_none()
    }

    /// Takes up a quarantine that an earlier executor stored.
    pub fn resume(&mut self, mut episode: Episode, longest: Duration, now: Time) {
        let (since, is_shown) = (episode.from, episode.grounds == Grounds::FailedProbe);
        let earliest = if is_shown { now + PROBE_GRACE } else { Time::EPOCH };
        episode.until = episode.until.min(now + longest).max(earliest);
        self.want_probe(episode.test.clone(), now);
        self.state = State::Quarantined(Hold { episode, since, is_shown, ..Hold::default() });
    }

    /// Returns the episode, if a quarantine begins or ends.
    pub fn review(&mut self, node: &NodeName, facts: Facts, cap: &mut Cap) -> Option<Episode> {
        let now = facts.now;
        self.alert.take_if(|(_, until)| *until <= now);
        let has_started = |since| facts.has_passed(node, &Test::default(), since);
        self.objection
            .take_if(|(_, at)| has_started(*at) || *at + facts.settings.quarantine.window <= now);
        let cause = self.cause(node, facts);
        if let State::Quarantined(hold) = &mut self.state {
            hold.is_shown |= cause.is_some_and(|it| it.is_shown);
            let is_shown = hold.is_shown;
            let no_room = || cap.admit(node, is_shown, facts).map(|_| Ending::NoRoom);
            let ending = self.ending(node, facts).or_else(no_room)?;
            return self.release(ending, now);
        }
        if let Some(Episode { test, until, .. }) = self.probation().map(|it| &it.episode)
            && (facts.has_passed(node, test, *until)
                || *until + facts.settings.quarantine.window <= now)
        {
            self.state = State::Open;
        }
        // An app shows that it lives only by time passing.
        let step = self.probation().map(|it| it.episode.test.step);
        self.trial.take_if(|(_, since)| {
            step.is_none() || (step != Some(Step::App) && has_started(*since))
        });
        let cause = cause.filter(|_| facts.capacity.is_schedulable(node))?;
        self.objection = cap.admit(node, cause.is_shown, facts).map(|why| (why, now));
        if self.objection.is_some() {
            return None;
        }
        let hold = cause.begin(self.probation(), node, facts);
        let pause = if hold.failed_probes > 0 { FIRST_PAUSE } else { Duration::ZERO };
        self.want_probe(hold.episode.test.clone(), now + pause);
        (self.state, self.trial, self.failed_probe) =
            (State::Quarantined(hold.clone()), None, None);
        Some(hold.episode)
    }

    fn cause(&mut self, node: &NodeName, facts: Facts) -> Option<Hold> {
        let by_failures = self.weigh_failures(node, facts);
        if let (Err(why), None) = (&by_failures, self.hold()) {
            self.objection = Some((why, facts.now));
        }
        let by_signal = self.signal().filter(|it| it.quarantines).map(|it| {
            let reason = format!("it has the signal {}", it.name);
            Hold::new(Grounds::HealthSignal, reason, Test::default(), facts.now)
        });
        self.failed_probe.take_if(|it| {
            it.since + MAX_PAUSE <= facts.now || facts.has_passed(node, &it.episode.test, it.since)
        });
        self.failed_probe.clone().or(by_failures.ok().flatten()).or(by_signal)
    }

    /// Why its quarantine ends now, if it does.
    fn ending(&mut self, node: &NodeName, facts: Facts) -> Option<Ending> {
        let (signal, settings, now) =
            (self.signal().cloned(), &facts.settings.quarantine, facts.now);
        let State::Quarantined(Hold { episode, .. }) = &mut self.state else { return None };
        // No probe of Slipway's shows that a GPU is well, so the tool that reported it has to.
        let awaits_repair = episode.test.step == Step::App
            && signal.as_ref().is_some_and(|it| it.is_of_devices)
            && now + settings.duration < episode.from + settings.max_duration;
        // A repair tool may be at work on a cordoned node, and acting on its condition.
        let is_cordoned = facts.capacity.node(node).is_some_and(|it| it.cordoned);
        let is_confirmed = episode.grounds == Grounds::FailedProbe;
        if is_cordoned || awaits_repair || signal.is_some_and(|it| it.quarantines) {
            episode.until = episode.until.max(now + settings.duration);
            None
        } else if episode.ends_by_probe && self.probe_passed >= episode.from {
            Some(if is_confirmed { Ending::Mended } else { Ending::ProbePassed })
        } else if episode.grounds == Grounds::HealthSignal {
            Some(Ending::SignalGone)
        } else if episode.until <= now {
            Some(Ending::TimeUp)
        } else {
            // A job may have missed the one bad device that a probe met.
            (!is_confirmed && facts.has_passed(node, &episode.test, episode.from))
                .then_some(Ending::Mended)
        }
    }

    /// Returns the episode that this ends.
    pub fn release(&mut self, ending: Ending, now: Time) -> Option<Episode> {
        let State::Quarantined(mut ended) = std::mem::take(&mut self.state) else { return None };
        (ended.episode.until, ended.episode.ending) = (now, Some(ending));
        ended.episode.is_seen_to = matches!(ending, Ending::Cordoned | Ending::Exempt);
        let episode = ended.episode.clone();
        if ending != Ending::NoRoom {
            (self.cleared, self.probed) = (now, self.probed.min(now));
        }
        if let Ending::TimeUp | Ending::ProbePassed | Ending::NotAtFault | Ending::SignalGone =
            ending
        {
            self.state = State::Probation(ended);
        }
        Some(episode)
    }

    /// The outage that began with this failure is over. Returns the episode, if that ends a quarantine.
    pub fn see_outage_end(&mut self, first: &Failure, now: Time) -> Option<Episode> {
        if let Some(failed) = self.failed_probe.take() {
            self.want_probe(failed.episode.test, now);
        }
        let Hold { episode, since, .. } = self.hold()?;
        if episode.test.step != first.attempt.step || *since < first.node_failing_since {
            return None;
        } else if episode.grounds == Grounds::FailedJobs {
            return self.release(Ending::NotAtFault, now);
        }
        self.want_probe(episode.test.clone(), now);
        None
    }

    pub fn see_clock_step(&mut self, duration: Duration, now: Time) {
        let held =
            self.hold().map(|it| Episode { from: it.episode.from.min(now), ..it.episode.clone() });
        let alert = self.alert.take().map(|(signal, until)| (signal, until.min(now + duration)));
        *self = Self { standing_signal: self.standing_signal.take(), alert, ..Self::default() };
        held.into_iter().for_each(|episode| self.resume(episode, duration, now));
    }

    pub fn want_probe(&mut self, test: Test, at: Time) {
        (self.wanted_probe, self.probed) = (Some(test), at);
    }

    /// When the next probe is due and what it tests, if that has changed.
    pub fn take_wanted_probe(&mut self, node: &NodeName, facts: Facts) -> Option<(Time, Test)> {
        let has_command = !facts.settings.quarantine.probe.command.is_empty();
        let victim = facts.window.failures_on(node).iter().rfind(|it| {
            (it.is_met_by_probes || it.obstacle.is_hard_fault)
                && it.since > self.probed.max(self.cleared)
                && facts.is_fresh(it)
                && facts.diagnose(it).culprit() != Culprit::Job
        });
        if let Some(victim) = victim.filter(|_| self.hold().is_none()) {
            // With no command, a probe can still show that the devices are not handed over.
            let step = if has_command { victim.test.step } else { Step::Start };
            self.want_probe(
                Test { step, ..victim.test.clone() },
                facts.now.max(self.probed + FIRST_PAUSE),
            );
        }
        let test = self.wanted_probe.take().filter(|it| it.step == Step::Start || has_command)?;
        Some((self.probed, test))
    }

    /// A command that fails where apps die, and passes there later, has met their fault.
    pub fn see_unproven_failure(&mut self, now: Time) {
        if let State::Quarantined(Hold { episode, .. }) = &mut self.state
            && episode.test.step == Step::App
        {
            (episode.ends_by_probe, self.probe_passed) = (true, Time::EPOCH);
            let test = episode.test.clone();
            self.want_probe(test, now + MAX_PAUSE / 2);
        }
    }

    pub fn see_probe(&mut self, probe: Probe, result: ProbeResult, timeout: Duration, now: Time) {
        // What failed a probe without devices is shown to be mended by another such probe.
        let devices = |test: &Test| {
            if probe.devices.is_empty() { Some([].into()) } else { test.devices.clone() }
        };
        match (&result, &mut self.state) {
            (ProbeResult::Passed, _) => {
                (self.probe_passed, self.failed_probe) = (probe.began, None)
            }
            (ProbeResult::Failed { error, .. }, State::Quarantined(hold)) => {
                let (episode, next) =
                    (&mut hold.episode, now + doubled(FIRST_PAUSE, hold.failed_probes, MAX_PAUSE));
                if episode.grounds != Grounds::FailedProbe {
                    episode.reason = format!("{}, and {result}", episode.reason);
                }
                (episode.grounds, episode.test.error) = (Grounds::FailedProbe, Some(*error));
                episode.test.devices = devices(&episode.test);
                (episode.until, episode.ends_by_probe) = (next + timeout, true);
                (hold.is_shown, hold.failed_probes) = (true, hold.failed_probes.saturating_add(1));
                (self.wanted_probe, self.probed) = (Some(episode.test.clone()), next);
                self.probe_passed = Time::EPOCH;
            }
            (ProbeResult::Failed { error, .. }, _) => {
                let test =
                    Test { error: Some(*error), devices: devices(&probe.test), ..probe.test };
                let hold = Hold::new(Grounds::FailedProbe, result.to_string(), test, probe.began);
                self.failed_probe = Some(Hold { is_shown: true, failed_probes: 1, ..hold });
            }
            (_, State::Quarantined(Hold { episode, failed_probes: 1.., .. })) => {
                episode.until = episode.until.min(now + PROBE_GRACE);
                self.want_probe(probe.test, now + FIRST_PAUSE / 2);
            }
            (ProbeResult::Inconclusive(_), _) => {}
        }
        self.last_probe = Some(result);
    }
}

impl Hold {
    pub fn new(grounds: Grounds, reason: String, test: Test, since: Time) -> Self {
        Self {
            episode: Episode { grounds, reason, test, ..Episode::default() },
            since,
            ..Self::default()
        }
    }

    /// Gives it its length. `last` is the quarantine that the node's probation follows.
    fn begin(self, last: Option<&Self>, node: &NodeName, facts: Facts) -> Self {
        let (mut episode, settings, now) = (self.episode, &facts.settings.quarantine, facts.now);
        let last = last.filter(|it| {
            it.episode.test.step == episode.test.step && it.episode.grounds != Grounds::HealthSignal
        });
        let (since, is_confirmed) =
            (last.map_or(self.since, |it| it.since), self.failed_probes > 0);
        let until = match last.map(|it| &it.episode).zip(self.grows_from) {
            _ if is_confirmed => now + FIRST_PAUSE + settings.probe.timeout,
            // In an outage the short quarantines are what tests the domain.
            Some((last, failed)) if !facts.outages.is_open_in(&facts.capacity.domain_of(node)) => {
                failed + (last.until.since(last.from) * 2).min(failed.since(since).max(SHORT))
            }
            _ => now,
        };
        // Jobs go on failing where a probe has passed, so probes miss this fault.
        let is_missed =
            |it: &Self| !it.episode.ends_by_probe || it.episode.ending == Some(Ending::ProbePassed);
        let is_met = episode.ends_by_probe || (last.is_some() && episode.test.step == Step::App);
        episode.ends_by_probe = is_confirmed || (is_met && !last.is_some_and(is_missed));
        episode.from = now;
        episode.until = until.max(now + settings.duration).min(now + settings.max_duration);
        episode.reason += if settings.observe_only { OBSERVED } else { "" };
        episode.machine =
            facts.capacity.node(node).map(|it| it.machine.clone()).unwrap_or_default();
        Self { episode, since, ..self }
    }
}
