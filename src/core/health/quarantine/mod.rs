//! Keeps new work away from a bad node until it is well. See `docs/nodes.md`.

mod case;
mod history;
mod probation;
mod report;
mod room;

use std::collections::BTreeMap;
use std::time::Duration;

use self::case::{Case, Seen};
use self::history::History;
use self::probation::Probations;
use self::room::Room;
use super::{Apps, Failure, Record};
use crate::config;
use crate::core::io::Note;
use crate::core::scheduler::Capacity;
use crate::model::episode::{Ending, Episode, Grounds, Test};
use crate::model::state::Episodes;
use crate::model::{JobId, NodeName, Time};
use crate::rules::{ProbeResult, Signal};

/// Ends the reason for something that was decided and not done.
pub(super) const OBSERVED: &str = " (observeOnly: nothing is closed)";
/// Over a fifth of repairs are followed by another fault within this time.
const RECENT: Duration = Duration::from_hours(24);
/// For each node.
const MAX_RECALLED: usize = 32;

pub struct Quarantine {
    settings: config::Quarantine,
    /// The nodes against which anything speaks now.
    cases: BTreeMap<NodeName, Case>,
    history: History,
    pub probations: Probations,
    next_review: Option<Time>,
    next_probe: Option<Time>,
    /// An episode has begun, changed or ended since this was last taken.
    pub has_changed: bool,
}

/// All that a review reads.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub record: &'a Record,
    pub apps: &'a Apps,
    pub capacity: &'a Capacity,
}

/// A probe that is wanted. The first is for a node that is not held yet.
pub struct WantedProbe {
    pub node: NodeName,
    pub test: Test,
    pub is_first: bool,
}

/// What goes in.
impl Quarantine {
    pub fn new(settings: config::Quarantine) -> Self {
        Self {
            settings,
            cases: BTreeMap::new(),
            history: History::default(),
            probations: Probations::default(),
            next_review: Some(Time::EPOCH),
            next_probe: None,
            has_changed: false,
        }
    }

    fn case(&mut self, node: &NodeName) -> &mut Case {
        self.next_review = Some(Time::EPOCH);
        self.cases.entry(node.clone()).or_default()
    }

    /// What the node's conditions, labels and taints now say. Returns whether that is news.
    pub fn see_signal(&mut self, node: &NodeName, signal: Option<&Signal>) -> bool {
        let is_news = self.cases.get(node).and_then(|it| it.signal.as_ref()) != signal;
        if is_news {
            let case = self.case(node);
            (case.signal, case.has_hunch) = (signal.cloned(), signal.is_some());
        }
        is_news
    }

    /// A signal that nothing takes back, and that so counts for one window. Returns whether it is news.
    pub fn see_alert(&mut self, node: &NodeName, signal: &Signal, at: Time, now: Time) -> bool {
        let until = at.min(now) + self.settings.window;
        if until <= now {
            return false;
        }
        let case = self.case(node);
        let is_news = case.alert.is_none();
        if case.alert.as_ref().is_none_or(|(it, _)| signal.quarantines || !it.quarantines) {
            case.alert = Some((signal.clone(), until));
        }
        case.has_hunch |= is_news;
        is_news
    }

    /// A pod's attempt history shows that its job failed there, before this executor started.
    pub fn recall(&mut self, node: &NodeName, job: &JobId, at: Time, now: Time) {
        if at + RECENT > now {
            // A standby finds every pod this way, and reviews nothing.
            let recalled = &mut self.case(node).recalled;
            recalled.retain(|_, at| *at + RECENT > now);
            if recalled.len() < MAX_RECALLED {
                recalled.insert(job.clone(), at);
            }
        }
    }

    /// Takes in what an earlier executor stored.
    pub fn restore(&mut self, stored: Episodes, now: Time) {
        for (node, mut episodes) in stored {
            let own = self.held(&node).or(self.history.of(&node).last());
            if own.map(|it| it.from) > episodes.last().map(|it| it.from) {
                continue;
            }
            let (open, latest) =
                (episodes.pop_if(|it| it.ending.is_none()), self.settings.max_duration);
            let open = open.map(|it| Episode { until: it.until.min(now + latest), ..it });
            self.case(&node).resume(open, now);
            self.history.replace(node, episodes);
        }
        self.has_changed = true;
    }

    pub fn see_probe_begin(&mut self, node: &NodeName, now: Time) {
        self.case(node).see_probe_begin(now);
    }

    pub fn see_probe_end(&mut self, node: &NodeName, test: Test, result: ProbeResult, now: Time) {
        let duration = self.settings.duration;
        self.has_changed |= self.case(node).see_probe_end(test, result, duration, now);
    }

    /// An operator has seen to the node, or it is gone.
    pub fn clear(&mut self, node: &NodeName, ending: Ending, now: Time) -> Option<Note> {
        let mut case = self.cases.remove(node);
        if self.probations.end(node) || case.is_some() {
            self.next_review = Some(Time::EPOCH);
        }
        if let Some(signal) =
            case.as_mut().and_then(|it| it.signal.take()).filter(|_| ending != Ending::Gone)
        {
            self.case(node).signal = Some(signal);
        }
        let note =
            case.and_then(|mut it| it.release()).map(|(it, _)| self.end(node, it, ending, now));
        self.has_changed |= self.history.see_operator(node);
        note
    }

    fn end(&mut self, node: &NodeName, episode: Episode, ending: Ending, now: Time) -> Note {
        self.history.push(node, Episode { until: now, ending: Some(ending), ..episode });
        self.has_changed = true;
        Note::Released { node: node.clone(), reason: ending.as_str() }
    }
}

/// What comes out.
impl Quarantine {
    fn held(&self, node: &NodeName) -> Option<&Episode> {
        self.cases.get(node)?.episode()
    }

    /// The quarantine that keeps work off the node.
    pub fn closing(&self, node: &NodeName) -> Option<&Episode> {
        self.held(node).filter(|_| !self.settings.observe_only)
    }

    pub fn episodes(&self) -> impl Iterator<Item = (&NodeName, &Episode)> {
        self.cases.iter().filter_map(|(node, case)| Some((node, case.episode()?)))
    }

    pub fn to_store(&self) -> Episodes {
        self.history.to_store(self.episodes())
    }

    /// The nodes on which any error is taken for the node's, each with the reason.
    pub fn suspects(&self) -> BTreeMap<NodeName, String> {
        let probations = self.probations.nodes().map(|node| (node, "is on probation".to_owned()));
        let cases = self.cases.iter().filter_map(|(node, case)| match case.gravest_signal() {
            Some(signal) => Some((node, format!("has the signal {}", signal.name))),
            None => case.is_confirmed().then(|| (node, "has failed a probe".to_owned())),
        });
        let acts = self.settings.enabled && !self.settings.observe_only;
        probations.chain(cases).filter(|_| acts).map(|(node, why)| (node.clone(), why)).collect()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.next_review
    }

    pub fn next_probe(&self) -> Option<Time> {
        self.next_probe
    }

    /// First ones first, then those that have waited longest.
    pub fn wanted_probes(&self, now: Time) -> Vec<WantedProbe> {
        let cases =
            self.cases.iter().filter_map(|(node, case)| Some((node, case, case.probe.as_ref()?)));
        let mut due: Vec<_> = cases.filter(|(.., (at, _))| *at <= now).collect();
        due.sort_by_key(|(_, case, (at, _))| (case.episode().is_some(), *at));
        let wanted = due.into_iter().map(|(node, case, (_, test))| WantedProbe {
            node: node.clone(),
            test: test.clone(),
            is_first: case.episode().is_none(),
        });
        wanted.collect()
    }
}

/// Drawing the conclusions.
impl Quarantine {
    pub fn review(&mut self, sources: Sources, now: Time) -> Vec<Note> {
        let Sources { record, apps, capacity } = sources;
        let mut failures = BTreeMap::<&NodeName, Vec<&Failure>>::new();
        for failure in
            record.failures(now).filter(|it| it.counts_against_node() || it.calls_for_probe())
        {
            failures.entry(&failure.start.place.node).or_default().push(failure);
        }
        for node in failures.keys().copied().chain(apps.dying()) {
            self.cases.entry(node.clone()).or_default();
        }
        let settings = self.settings.clone();
        let mut room = Room::new(&settings, capacity);
        let (mut notes, mut cases) = (Vec::new(), Vec::from_iter(std::mem::take(&mut self.cases)));
        // The nodes that are held have the first claim to the room.
        cases.sort_by_key(|(_, case)| case.episode().is_none());
        for (node, mut case) in cases {
            let failures = failures.remove(&node).unwrap_or_default();
            let seen = Seen { node: &node, failures, sources, settings: &settings, now };
            notes.extend(self.review_node(&mut case, &seen, &mut room));
            if !seen.failures.is_empty() || case.is_open(&seen) {
                self.cases.insert(node, case);
            }
        }
        self.probations.review(sources, now);
        self.history.expire(now);
        let deadlines = self.cases.values().filter_map(|case| case.deadline(&settings));
        self.next_review =
            deadlines.chain(self.probations.deadline(now)).filter(|it| *it > now).min();
        self.next_probe = self.cases.values().filter_map(|it| Some(it.probe.as_ref()?.0)).min();
        notes
    }

    fn review_node(&mut self, case: &mut Case, seen: &Seen, room: &mut Room) -> Option<Note> {
        let (node, now, capacity) = (seen.node, seen.now, seen.sources.capacity);
        case.alert.take_if(|(_, until)| *until <= now);
        let excuse = match capacity.node(node) {
            None => Some(Ending::Gone),
            Some(known) if known.is_exempt_from_quarantine() => Some(Ending::Exempt),
            Some(_) => None,
        };
        if excuse.is_some() || !self.settings.enabled {
            let episode = case.release();
            *case = Case { signal: case.signal.take(), ..Case::default() };
            return Some(self.end(node, episode?.0, excuse?, now));
        }
        if let Some(episode) = case.recollect(seen, self.history.of(node)) {
            self.history.push(node, episode);
        }
        let (is_schedulable, mut note) = (capacity.is_schedulable(node), None);
        if case.episode().is_some() {
            let no_room = || (is_schedulable && !room.take(node)).then_some(Ending::NoRoom);
            if let Some(ending) = case.ending(seen).or_else(no_room) {
                let (episode, step) = case.release()?;
                if ending == Ending::TimeUp && !self.settings.observe_only {
                    let step = (episode.grounds != Grounds::FailingApps).then_some(step);
                    self.probations.begin(node, step, self.settings.duration, now);
                }
                note = Some(self.end(node, episode, ending, now));
            }
        } else if let Some(hold) = case.charge(seen, self.history.of(node))
            && is_schedulable
            && room.take(node)
        {
            let Episode { until, reason, .. } = case.hold(hold, now).clone();
            self.probations.end(node);
            self.has_changed = true;
            note =
                Some(Note::Quarantined { node: node.clone(), duration: until.since(now), reason });
        }
        let is_worth_it = is_schedulable && (case.episode().is_some() || room.has_some(node));
        case.probe = case.plan_probe(seen, self.history.of(node)).filter(|_| is_worth_it);
        note
    }
}
