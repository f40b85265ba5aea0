//! What speaks against one node, and whether that puts it in quarantine or lets it out.

use std::collections::BTreeMap;
use std::time::Duration;

use super::history::{needed_failures, relapses};
use super::{OBSERVED, RECENT, Sources};
use crate::config::{self, format_duration};
use crate::core::backoff::doubled;
use crate::core::health::Failure;
use crate::model::episode::{Ending, Episode, Grounds, Test};
use crate::model::{JobId, NodeName, Time};
use crate::rules::{Culprit, ProbeResult, Signal, Step};

/// The pause between two probes of a node, which doubles while they fail.
const FIRST_PAUSE: Duration = Duration::from_secs(15);
const MAX_PAUSE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Case {
    pub(super) signal: Option<Signal>,
    /// With the time at which it lapses.
    pub(super) alert: Option<(Signal, Time)>,
    /// Something other than a failure calls for a probe.
    pub(super) has_hunch: bool,
    pub(super) recalled: BTreeMap<JobId, Time>,
    pub(super) hold: Option<Hold>,
    /// The next one.
    pub(super) probe: Option<(Time, Test)>,
    /// When the latest began, and the latest that passed.
    pub(super) probed: Time,
    pub(super) passed: Time,
    pub(super) last_result: Option<ProbeResult>,
    /// What the next review has to hold it for.
    pub(super) failed_probe: Option<(Test, String)>,
}

pub struct Hold {
    episode: Episode,
    step: Step,
    /// The time of the first failure that it rests on, and how many it needs.
    failures: Option<(Time, usize)>,
    failed_probes: u32,
    next_probe: Option<Time>,
    /// Its time is up, and it waits this long for a last probe.
    last_check: Option<Time>,
    has_passed: bool,
}

pub struct Seen<'a> {
    pub node: &'a NodeName,
    /// Those that count against it, or call for a probe.
    pub failures: Vec<&'a Failure>,
    pub sources: Sources<'a>,
    pub settings: &'a config::Quarantine,
    pub now: Time,
}

impl Seen<'_> {
    fn has_probes(&self) -> bool {
        self.settings.probe.enabled && !self.settings.observe_only
    }

    /// The confirmed failures that count against it, oldest first.
    fn counted_since(&self, since: Time) -> Vec<(Time, &Failure)> {
        let counted = self.failures.iter().filter(|it| it.counts_against_node());
        let mut counted: Vec<_> = counted.filter_map(|it| Some((it.confirmed?, *it))).collect();
        counted.retain(|(at, _)| *at >= since);
        counted.sort_by_key(|(at, _)| *at);
        counted
    }
}

impl Hold {
    fn new(episode: Episode) -> Self {
        Self {
            episode,
            step: Step::Start,
            failures: None,
            failed_probes: 0,
            next_probe: None,
            last_check: None,
            has_passed: false,
        }
    }
}

impl Case {
    pub fn episode(&self) -> Option<&Episode> {
        self.hold.as_ref().map(|hold| &hold.episode)
    }

    pub fn is_confirmed(&self) -> bool {
        self.episode().is_some_and(|it| it.grounds == Grounds::FailedProbe)
    }

    pub fn gravest_signal(&self) -> Option<&Signal> {
        let alert = self.alert.as_ref().map(|(signal, _)| signal);
        self.signal.iter().chain(alert).min_by_key(|signal| !signal.quarantines)
    }

    pub fn is_open(&self, seen: &Seen) -> bool {
        self.hold.is_some()
            || self.gravest_signal().is_some()
            || self.probe.is_some()
            || self.probed + seen.settings.window > seen.now
    }

    pub fn deadline(&self, settings: &config::Quarantine) -> Option<Time> {
        let held = self.hold.as_ref().map(|it| it.last_check.unwrap_or(it.episode.until));
        let probed = (self.probed > Time::EPOCH).then(|| self.probed + settings.window);
        held.or(probed).into_iter().chain(self.alert.as_ref().map(|(_, until)| *until)).min()
    }

    pub fn hold(&mut self, hold: Hold, now: Time) -> &Episode {
        let pause = if hold.failed_probes > 0 { FIRST_PAUSE } else { Duration::ZERO };
        &self.hold.insert(Hold { next_probe: Some(now + pause), ..hold }).episode
    }

    pub fn resume(&mut self, episode: Option<Episode>, now: Time) {
        self.hold = episode.map(|it| Hold { next_probe: Some(now), ..Hold::new(it) });
    }

    /// Returns the episode, and the step at which jobs failed.
    pub fn release(&mut self) -> Option<(Episode, Step)> {
        self.hold.take().map(|hold| (hold.episode, hold.step))
    }

    pub fn see_probe_begin(&mut self, now: Time) {
        (self.probed, self.has_hunch, self.probe) = (now, false, None);
        self.hold.iter_mut().for_each(|hold| hold.next_probe = None);
    }

    /// Returns whether its episode has changed.
    pub fn see_probe_end(
        &mut self,
        test: Test,
        result: ProbeResult,
        duration: Duration,
        now: Time,
    ) -> bool {
        self.last_result = Some(result.clone());
        if result == ProbeResult::Passed {
            self.passed = self.probed;
        }
        let Some(hold) = &mut self.hold else {
            self.failed_probe =
                matches!(result, ProbeResult::Failed(_)).then(|| (test, result.to_string()));
            return false;
        };
        let episode = &mut hold.episode;
        if let ProbeResult::Failed(_) = result {
            let is_news = episode.grounds != Grounds::FailedProbe;
            if is_news {
                episode.reason = format!("{}, and {result}", episode.reason);
            }
            (episode.grounds, episode.ends_by_probe) = (Grounds::FailedProbe, true);
            episode.until = episode.until.max(now + duration);
            hold.next_probe = Some(now + doubled(FIRST_PAUSE, hold.failed_probes, MAX_PAUSE));
            hold.failed_probes = hold.failed_probes.saturating_add(1);
            (hold.failures, hold.last_check) = (None, None);
            return is_news;
        }
        // One that began before the quarantine did leaves the next as it is planned.
        if hold.next_probe.is_none() {
            hold.has_passed = result == ProbeResult::Passed && episode.ends_by_probe;
            hold.next_probe = episode.ends_by_probe.then_some(now + MAX_PAUSE);
            hold.last_check = hold.last_check.and(Some(now));
        }
        false
    }

    /// Makes a past quarantine of the failures that attempt histories show, if they are enough for one.
    pub fn recollect(&mut self, seen: &Seen, past: &[Episode]) -> Option<Episode> {
        let known_until = past.last().map_or(Time::EPOCH, |it| it.until).max(seen.now - RECENT);
        let mut times = Vec::from_iter(std::mem::take(&mut self.recalled).into_values());
        times.retain(|at| *at > known_until && self.hold.is_none());
        self.has_hunch |= !times.is_empty();
        // The record has the recent ones.
        times.retain(|at| *at + seen.settings.window <= seen.now);
        let (&from, &until) = times.iter().min().zip(times.iter().max())?;
        let reason = format!("the attempt histories of {} jobs blame it", times.len());
        let episode =
            Episode { from, until, reason, ending: Some(Ending::TimeUp), ..Episode::default() };
        (times.len() >= seen.settings.failures).then_some(episode)
    }

    /// The quarantine that a node which is not held deserves.
    pub fn charge(&mut self, seen: &Seen, past: &[Episode]) -> Option<Hold> {
        let (settings, now) = (seen.settings, seen.now);
        let released = past.last().map_or(Time::EPOCH, |it| it.until);
        let length =
            doubled(settings.duration, relapses(past, settings, now), settings.max_duration);
        let needed =
            if self.gravest_signal().is_some() { 1 } else { needed_failures(past, settings, now) };
        let episode = |grounds, reason| Episode {
            from: now,
            until: now + length,
            grounds,
            reason,
            ..Episode::default()
        };

        let mut hold = if let Some((test, reason)) = self.failed_probe.take() {
            let episode =
                Episode { test, ends_by_probe: true, ..episode(Grounds::FailedProbe, reason) };
            Hold { failed_probes: 1, ..Hold::new(episode) }
        } else if let Some(Signal { name, .. }) = self.gravest_signal().filter(|it| it.quarantines)
        {
            Hold::new(episode(Grounds::HealthSignal, format!("it has the signal {name}")))
        } else if let Some(reason) = seen.sources.apps.charge(seen.node, released, needed, now) {
            Hold::new(episode(Grounds::FailingApps, reason))
        } else {
            self.charge_for_failures(seen, needed, released, length)?
        };
        hold.episode.reason += if settings.observe_only { OBSERVED } else { "" };
        Some(hold)
    }

    fn charge_for_failures(
        &self,
        seen: &Seen,
        needed: usize,
        released: Time,
        length: Duration,
    ) -> Option<Hold> {
        let (window, now) = (seen.settings.window, seen.now);
        let mut counted = seen.counted_since(now - window + Duration::from_micros(1));
        let &(last, latest) = counted.last()?;
        let is_repeated = needed > 1 && latest.is_persistent();
        let needed = if is_repeated { 1 } else { needed };
        // One user's jobs can say what they like of a node, so a probe outweighs them.
        let is_corroborated = counted.iter().any(|(_, it)| {
            it.start.queue != latest.start.queue
                || it.finding.is_some_and(|it| it.culprit == Culprit::Node && !it.is_on_suspicion)
        });
        let is_cleared = |it: &Failure| it.is_met_by_probes() && it.since <= self.passed;
        counted.retain(|(_, it)| is_corroborated || !is_cleared(it));
        let &(first, _) = counted.get(counted.len().checked_sub(needed)?)?;
        if is_cleared(latest) || last < released || last + length <= now {
            return None;
        }
        let jobs = if needed == 1 { "a job".into() } else { format!("{needed} different jobs") };
        let besides = match self.gravest_signal() {
            Some(signal) => format!(", and it has the signal {}", signal.name),
            None if is_repeated => ", as on each of its earlier tries".into(),
            None if needed < seen.settings.failures => {
                ", and it has been in quarantine before".into()
            }
            None => String::new(),
        };
        let (window_text, rule) = (format_duration(window), &latest.rule);
        // Jobs go on failing where a probe has passed, so probes miss this fault.
        let is_missed = is_corroborated && self.passed + window > latest.since;
        let episode = Episode {
            from: now,
            until: last + length,
            reason: format!(
                "{jobs} failed there within {window_text}, the last by rule {rule}{besides}"
            ),
            test: latest.test(),
            ends_by_probe: latest.is_met_by_probes() && !is_missed,
            ..Episode::default()
        };
        let step = if latest.step() == Step::Bind { Step::Start } else { latest.step() };
        Some(Hold { step, failures: Some((first, needed)), ..Hold::new(episode) })
    }

    /// Why its quarantine ends now, if it does.
    pub fn ending(&mut self, seen: &Seen) -> Option<Ending> {
        let (is_signalled, now) =
            (self.gravest_signal().is_some_and(|it| it.quarantines), seen.now);
        let hold = self.hold.as_mut()?;
        let (episode, has_passed) = (&mut hold.episode, std::mem::take(&mut hold.has_passed));
        let is_withdrawn = |&(since, needed): &(Time, usize)| {
            seen.counted_since(since).len() < needed && seen.sources.record.remembers(since, now)
        };
        match episode.grounds {
            _ if is_signalled => {
                (episode.until, hold.last_check) = (now + seen.settings.duration, None);
                return None;
            }
            Grounds::FailedProbe if has_passed => return Some(Ending::Mended),
            _ if has_passed => return Some(Ending::ProbePassed),
            _ if hold.failures.as_ref().is_some_and(is_withdrawn) => {
                return Some(Ending::NotAtFault);
            }
            Grounds::HealthSignal => episode.until = episode.until.min(now),
            _ => {}
        }
        if episode.until <= now && hold.last_check.is_none() && seen.has_probes() {
            // One that fails is tried again at its own pace, however short the quarantine is.
            let next = hold.next_probe.filter(|_| hold.failed_probes > 0).unwrap_or(now);
            let patience = seen.settings.max_duration.max(seen.settings.probe.timeout * 2);
            (hold.last_check, hold.next_probe) = (Some(next.max(now) + patience), Some(next));
        }
        (hold.last_check.unwrap_or(episode.until) <= now).then_some(Ending::TimeUp)
    }

    pub fn plan_probe(&self, seen: &Seen, past: &[Episode]) -> Option<(Time, Test)> {
        if !seen.has_probes() {
            return None;
        }
        if let Some(hold) = &self.hold {
            return hold.next_probe.map(|at| (at, hold.episode.test.clone()));
        }
        let known_until = past.last().map_or(self.probed, |it| it.until.max(self.probed));
        let is_new =
            |it: &&&Failure| it.since > known_until && it.since + seen.settings.window > seen.now;
        let victims = seen.failures.iter().filter(is_new).filter(|it| it.calls_for_probe());
        let test = victims.max_by_key(|it| it.since).map(|it| it.test());
        Some((self.probed + FIRST_PAUSE, test.or_else(|| self.has_hunch.then(Test::default))?))
    }
}
