//! Follows the pods of a cluster, and says when the verdict on one changes.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Explainer, Report};
use crate::model::{Event, Pod, Ran, Text, Time, Uid};
use crate::rules::{Action, progress};

const EVENTS_PER_POD: usize = 64;

pub struct Tracker {
    explainer: Explainer,
    pods: HashMap<Uid, Followed>,
    /// By the UID of their pod, which may not have been seen yet.
    events: HashMap<Uid, Vec<Event>>,
    /// When each pod is to be judged next. One that has changed is due at the epoch.
    agenda: BTreeSet<(Time, Uid)>,
}

#[derive(Default)]
struct Followed {
    pod: Pod,
    ran: Ran,
    due: Option<Time>,
    shown: Option<(Action, Text)>,
}

impl Tracker {
    pub fn new(explainer: Explainer) -> Self {
        Self { explainer, pods: HashMap::new(), events: HashMap::new(), agenda: BTreeSet::new() }
    }

    pub fn pod_changed(&mut self, pod: Pod) {
        let uid = pod.uid.clone();
        let followed = self.pods.entry(uid.clone()).or_default();
        followed.ran = progress(&pod, &[], followed.ran).ran;
        followed.pod = pod;
        self.schedule(&uid, Some(Time::EPOCH));
    }

    pub fn pod_gone(&mut self, uid: &Uid) {
        self.schedule(uid, None);
        self.pods.remove(uid);
        self.events.remove(uid);
    }

    /// A list shows deletions only as absences.
    pub fn pods_listed(&mut self, present: &HashSet<Text>) {
        let gone: Vec<_> =
            self.pods.keys().filter(|uid| !present.contains(uid.as_str())).cloned().collect();
        gone.iter().for_each(|uid| self.pod_gone(uid));
    }

    pub fn event_changed(&mut self, event: Event) {
        let uid = event.subject.uid.clone();
        let events = self.events.entry(uid.clone()).or_default();
        events.retain(|other| other.uid != event.uid);
        if events.len() == EVENTS_PER_POD {
            events.remove(0);
        }
        events.push(event);
        self.schedule(&uid, Some(Time::EPOCH));
    }

    /// An expired event is still true of its pod, so it is forgotten only if there is no such pod.
    pub fn event_expired(&mut self, event: &Event) {
        if !self.pods.contains_key(&event.subject.uid) {
            self.events.remove(&event.subject.uid);
        }
    }

    /// Drops the events of pods that are gone, whose expiry a broken watch may have missed.
    pub fn events_listed(&mut self) {
        self.events.retain(|uid, _| self.pods.contains_key(uid));
    }

    pub fn next_due(&self) -> Option<Time> {
        self.agenda.first().map(|(due, _)| *due)
    }

    /// The next verdict that is news: a fault, a change in one, or the recovery from one.
    pub fn poll(&mut self, now: Time) -> Option<Report> {
        while let Some((_, uid)) = self.agenda.first().filter(|(due, _)| *due <= now).cloned() {
            self.schedule(&uid, None);
            let followed = self.pods.get_mut(&uid)?;
            let events = self.events.get(&uid).map_or(&[][..], Vec::as_slice);
            followed.ran = progress(&followed.pod, events, followed.ran).ran;
            let report = self.explainer.explain(&followed.pod, events, followed.ran, now);
            // Its executor is stopping it, most often because the job was cancelled.
            let dismissed =
                followed.pod.annotations.deletion_requested && report.recorded.is_none();
            let recovered = report.verdict == Action::None && followed.shown.is_some();
            let gist = Some((report.verdict, report.rule.clone()));
            let is_news =
                !dismissed && (report.is_notable() || recovered) && followed.shown != gist;
            if is_news {
                followed.shown = gist;
            }
            self.schedule(&uid, report.until);
            if is_news {
                return Some(report);
            }
        }
        None
    }

    fn schedule(&mut self, uid: &Uid, due: Option<Time>) {
        let Some(followed) = self.pods.get_mut(uid) else { return };
        if let Some(earlier) = std::mem::replace(&mut followed.due, due) {
            self.agenda.remove(&(earlier, uid.clone()));
        }
        self.agenda.extend(due.map(|due| (due, uid.clone())));
    }
}
