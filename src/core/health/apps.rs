//! Finds a node on which apps die as soon as they have started, while their peers live elsewhere.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use crate::model::{NodeName, Phase, Pod, Time, digest};

/// An app that lives this long has found its node fit for use.
const QUICK: Duration = Duration::from_secs(60);
const MAX_PER_NODE: usize = 16;
/// Deaths in fewer queues than this may be one user's bugs.
const MIN_QUEUES: usize = 2;
/// On more nodes than this at once, no death waits for a review of its own.
const FEW_NODES: usize = 8;
const REVIEW_INTERVAL: Duration = Duration::from_secs(5);

pub struct Apps {
    window: Duration,
    /// The latest to have started, oldest first.
    by_node: HashMap<NodeName, VecDeque<App>>,
    /// The nodes on which deaths prevail.
    dying: BTreeSet<NodeName>,
    /// On how many other nodes the peers of those that died have lived, and died.
    peers: HashMap<u64, (usize, usize)>,
    next_review: Option<Time>,
    next_expiry: Option<Time>,
}

/// Names are hashed, since every node has a list of these.
struct App {
    pod: u64,
    /// The keys of its job set and of its queue.
    peers: [u64; 2],
    started: Time,
    has_devices: bool,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Open,
    Succeeded,
    Died,
    /// It was stopped or ran out of memory, which says nothing either way.
    Void,
}

impl App {
    fn has_lived(&self, now: Time) -> bool {
        self.fate == Fate::Succeeded || (self.fate == Fate::Open && self.started + QUICK <= now)
    }
}

fn fate(pod: &Pod, started: Time, now: Time) -> Fate {
    let ends = || pod.app_containers().filter_map(|it| it.termination());
    let is_own = pod.reason.is_empty()
        && pod.deletion.is_none()
        && ends().all(|it| it.reason != "OOMKilled");
    match pod.phase {
        Phase::Succeeded => Fate::Succeeded,
        Phase::Failed if pod.last_finished().unwrap_or(now) >= started + QUICK => Fate::Succeeded,
        Phase::Failed if is_own && ends().any(|it| it.reason == "Error") => Fate::Died,
        Phase::Failed => Fate::Void,
        _ => Fate::Open,
    }
}

impl Apps {
    pub fn new(window: Duration) -> Self {
        let (by_node, dying, peers) = Default::default();
        Self { window, by_node, dying, peers, next_review: None, next_expiry: None }
    }

    /// Takes in a pod whose phase has changed. Returns whether its verdict should wait for a review.
    pub fn see(&mut self, pod: &Pod, now: Time) -> bool {
        let (Some(node), Some(id), Some(started)) = (&pod.node, &pod.identity, pod.app_started())
        else {
            return false;
        };
        if started + self.window <= now {
            return false;
        }
        let (key, fate) = (digest(&pod.uid), fate(pod, started, now));
        let apps = self.by_node.entry(node.clone()).or_default();
        if let Some(app) = apps.iter_mut().find(|it| it.pod == key) {
            app.fate = fate;
        } else {
            apps.drain(..(apps.len() + 1).saturating_sub(MAX_PER_NODE));
            let peers = [digest((&id.queue, &id.job_set)), digest(&id.queue)];
            let has_devices = pod.requests.devices().next().is_some();
            apps.push_back(App { pod: key, peers, started: started.min(now), has_devices, fate });
        }
        self.next_expiry.get_or_insert(now + self.window);
        if fate != Fate::Died || self.deaths(node, now - self.window).is_empty() {
            return false;
        }
        self.dying.insert(node.clone());
        let is_urgent = self.dying.len() <= FEW_NODES;
        self.next_review = if is_urgent { Some(now) } else { self.next_review.or(Some(now)) };
        is_urgent
    }

    /// The latest deaths on the node, if they are of several queues and far outnumber the apps beside them.
    fn deaths(&self, node: &NodeName, since: Time) -> Vec<&App> {
        let among = |needs_devices: bool| {
            let apps = self.by_node.get(node).into_iter().flatten().rev();
            let apps = apps.filter(|it| it.started >= since && it.fate != Fate::Void);
            let (mut deaths, mut others, mut prevailing) = (Vec::new(), 0, 0);
            for app in apps.filter(|it| it.has_devices || !needs_devices) {
                match app.fate {
                    Fate::Died => deaths.push(app),
                    _ => others += 1,
                }
                prevailing = if deaths.len() > 2 * others { deaths.len() } else { prevailing };
            }
            deaths.truncate(prevailing);
            Some(deaths).filter(|deaths| distinct(deaths, 1) >= MIN_QUEUES)
        };
        // Apps that use no device live on where the devices are broken.
        among(true).or_else(|| among(false)).unwrap_or_default()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.next_review.into_iter().chain(self.next_expiry).min()
    }

    pub fn review(&mut self, now: Time) {
        let since = now - self.window;
        if self.next_expiry.take_if(|at| *at <= now).is_some() {
            self.by_node.retain(|_, apps| apps.iter().any(|it| it.started > since));
            self.next_expiry = (!self.by_node.is_empty()).then_some(now + self.window);
        }
        if self.next_review.take_if(|at| *at <= now).is_none() {
            return;
        }
        let mut dying = std::mem::take(&mut self.dying);
        dying.retain(|node| !self.deaths(node, since).is_empty());
        let deaths = dying.iter().flat_map(|node| self.deaths(node, since));
        let mut peers: HashMap<_, _> =
            deaths.flat_map(|it| it.peers).map(|key| (key, (0, 0))).collect();
        for apps in self.by_node.values() {
            // Each node counts once, by the latest of its apps whose fate is known.
            let mut fates = BTreeMap::new();
            for app in apps
                .iter()
                .filter(|it| it.started > since && (it.fate == Fate::Died || it.has_lived(now)))
            {
                fates.extend(
                    app.peers
                        .into_iter()
                        .filter(|it| peers.contains_key(it))
                        .map(|it| (it, app.fate)),
                );
            }
            for (key, fate) in fates {
                let (lived, died) = peers.entry(key).or_default();
                *(if fate == Fate::Died { died } else { lived }) += 1;
            }
        }
        self.next_review = (!dying.is_empty()).then_some(now + REVIEW_INTERVAL);
        (self.dying, self.peers) = (dying, peers);
    }

    pub fn dying(&self) -> impl Iterator<Item = &NodeName> {
        self.dying.iter()
    }

    /// Why the node is at fault, if the deaths of enough job sets since that time show it.
    pub fn charge(
        &self,
        node: &NodeName,
        since: Time,
        job_sets: usize,
        now: Time,
    ) -> Option<String> {
        let mut deaths = self.deaths(self.dying.get(node)?, since.max(now - self.window));
        deaths.retain(|app| {
            // This node is one of those on which they died. A job set that has tried no other is judged by its queue.
            let counts = app.peers.iter().filter_map(|key| self.peers.get(key));
            let mut elsewhere = counts.map(|&(lived, died)| (lived, died.saturating_sub(1)));
            elsewhere.find(|it| *it != (0, 0)).is_some_and(|(lived, died)| lived > 3 * died)
        });
        let (sets, queues) = (distinct(&deaths, 0), distinct(&deaths, 1));
        (sets >= job_sets && queues >= MIN_QUEUES).then(|| {
            format!(
                "the apps of {sets} job sets in {queues} queues died there within a minute, \
                 while their peers ran on other nodes"
            )
        })
    }

    pub fn has_died(&self, pod: &Pod) -> bool {
        let mut apps = pod.node.iter().filter_map(|node| self.by_node.get(node)).flatten();
        apps.any(|it| it.fate == Fate::Died && it.pod == digest(&pod.uid))
    }

    pub fn has_survivor(&self, node: &NodeName, since: Time, now: Time) -> bool {
        self.by_node
            .get(node)
            .into_iter()
            .flatten()
            .any(|it| it.started >= since && it.has_lived(now))
    }

    pub fn forget_node(&mut self, node: &NodeName) {
        self.by_node.remove(node);
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.by_node.is_empty() && self.dying.is_empty()
    }
}

/// How many job sets, at level 0, or queues the apps belong to.
fn distinct(apps: &[&App], level: usize) -> usize {
    apps.iter().map(|app| app.peers[level]).collect::<BTreeSet<_>>().len()
}
