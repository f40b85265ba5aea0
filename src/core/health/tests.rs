//! Health alone, fed with pods as the core feeds it.

use std::time::Duration;

use super::diagnose::Reason;
use super::{Health, Sighting, Spared};
use crate::config::Config;
use crate::core::scheduler::Capacity;
use crate::model::episode::{Ending, Step};
use crate::model::{Blame, Dependencies, Node, Phase, Pod, Quantity, Ran, Time, digest};
use crate::rules::Obstacle;

impl Health {
    /// It holds nothing about any pod.
    pub fn is_empty(&self) -> bool {
        self.window.starts.is_empty() && !self.window.has_attempts() && self.outages.is_empty()
    }
}

/// Nodes are named by their number. A job is `queue/kind`, and jobs of one kind are peers.
struct Bench {
    config: Config,
    health: Health,
    capacity: Capacity,
    now: Time,
    pods: usize,
}

impl Bench {
    fn new(nodes: usize, settings: &str) -> Self {
        let config = Config::from_yaml(settings).unwrap();
        let (health, now) = (Health::new(&config.slipway), "2025-01-01T00:00:00Z".parse().unwrap());
        let mut bench = Self { config, health, capacity: Capacity::default(), now, pods: 0 };
        (0..nodes).for_each(|node| bench.edit_node(node, |_| ()));
        bench
    }

    fn edit_node(&mut self, node: usize, change: impl FnOnce(&mut Node)) {
        let name = node.to_string().into();
        let mut node =
            self.capacity.node(&name).cloned().unwrap_or(Node { name, ..Node::default() });
        change(&mut node);
        self.health.see_node(&node, !node.cordoned, &self.capacity, self.now);
        self.capacity.put_node(&self.config, node);
        self.wait(0);
    }

    fn wait(&mut self, seconds: u64) {
        let end = self.now + Duration::from_secs(seconds);
        while let Some(at) = self.health.deadline().filter(|at| *at <= end) {
            self.now = self.now.max(at);
            assert!(self.health.review(&self.capacity, true, self.now));
        }
        self.now = end;
    }

    fn pod(&mut self, job: &str, node: usize) -> Pod {
        let (queue, kind) = job.split_once('/').unwrap();
        self.pods += 1;
        let gpus = Quantity::from_units((kind != "cpu").into());
        let needs = Dependencies {
            settings: digest(kind),
            storage: Some(digest(kind)),
            ..Default::default()
        };
        Pod {
            namespace: queue.into(),
            name: self.pods.to_string().into(),
            uid: self.pods.to_string().into(),
            node: Some(node.to_string().into()),
            requests: [("nvidia.com/gpu".into(), gpus)].into_iter().collect(),
            dependencies: Some(Box::new(needs)),
            ..Pod::default()
        }
    }

    fn pass(&mut self, job: &str, node: usize) {
        let (pod, now) = (self.pod(job, node), self.now);
        let seen = Sighting { pod: &pod, launched: Some(now), capacity: &self.capacity, now };
        self.health.see_progress(seen, &[], Ran::App);
        self.wait(0);
    }

    /// A mount leaves the pod stuck, and any other step fails it.
    fn fail_at(&mut self, job: &str, node: usize, step: Step, blame: Blame) -> Pod {
        let phase = if step == Step::Mount { Phase::Pending } else { Phase::Failed };
        let (pod, now) = (Pod { phase, ..self.pod(job, node) }, self.now);
        let (image, rule) = Default::default();
        let obstacle = Obstacle {
            step,
            image,
            rule,
            blame,
            is_stated: false,
            is_hard_fault: false,
            error: 1,
            words: "GPU is lost".into(),
            first_try: now,
            last_try: now,
        };
        let seen = Sighting { pod: &pod, launched: Some(now), capacity: &self.capacity, now };
        self.health.see_obstacle(seen, Some(obstacle));
        self.wait(0);
        pod
    }

    /// In words that no rule lays on the node.
    fn fail(&mut self, job: &str, node: usize) -> Pod {
        self.fail_at(job, node, Step::Start, Blame::Cluster)
    }

    /// Three jobs, in words that blame the node.
    fn refuse(&mut self, job: &str, node: usize) {
        (0..3).for_each(|_| _ = self.fail_at(job, node, Step::Start, Blame::Node));
    }

    fn finding(&self, pod: &Pod) -> (Reason, bool) {
        let failure = self.health.window.failure_of(pod).unwrap();
        let finding = self.health.facts(&self.capacity, self.now).diagnose(failure);
        (finding.reason, finding.shows_bad_node)
    }

    fn closed(&self) -> Vec<usize> {
        let closed = self.capacity.names().filter(|it| self.health.closing(it).is_some());
        closed.map(|it| it.parse().unwrap()).collect()
    }

    fn seconds_until_open(&mut self) -> usize {
        (0..4000).find(|_| self.closed().is_empty() || (self.wait(1), false).1).unwrap()
    }

    fn says(&self, node: usize) -> String {
        let reports = self.health.reports(&self.capacity, self.now);
        reports.iter().find(|it| *it.node == node.to_string()).unwrap().evidence.join("\n")
    }
}

#[test]
fn each_row_of_the_table_is_found() {
    type Play = fn(&mut Bench);
    let cases: [(Play, Play, (Reason, bool)); 9] = [
        (|_| (), |_| (), (Reason::Unknown, false)),
        (|_| (), |it| it.pass("a/x", 1), (Reason::PeersPassElsewhere, true)),
        (|it| (it.pass("a/x", 1), it.wait(5)).1, |_| (), (Reason::PeersPassElsewhere, false)),
        (|_| (), |it| (it.wait(5), it.pass("a/x", 1)).1, (Reason::PeersPassElsewhere, false)),
        (|it| it.pass("a/x", 1), |it| it.pass("a/x", 0), (Reason::PeerPassedHere, false)),
        (
            |it| _ = it.fail("a/x", 1),
            |it| (0..2).for_each(|node| it.pass("b/y", node)),
            (Reason::OthersPassThere, false),
        ),
        // Pods without a GPU start on nodes whose GPUs are broken.
        (
            |it| _ = it.fail("a/x", 1),
            |it| (0..2).for_each(|node| it.pass("b/cpu", node)),
            (Reason::Unknown, false),
        ),
        (|it| _ = it.fail("b/y", 0), |it| it.pass("c/z", 1), (Reason::UnlikeJobsFailHere, false)),
        (
            |it| (1..4).for_each(|node| _ = it.fail("a/x", node)),
            |_| (),
            (Reason::PeersFailWidely, false),
        ),
    ];
    for (number, (before, after, expected)) in cases.into_iter().enumerate() {
        let mut bench = Bench::new(20, "");
        before(&mut bench);
        let pod = bench.fail("a/x", 0);
        after(&mut bench);
        assert_eq!(bench.finding(&pod), expected, "case {number}");
    }
}

#[test]
fn peers_in_another_pool_and_failures_on_nodes_that_are_out_of_service_are_no_evidence() {
    let mut bench = Bench::new(20, "");
    bench.edit_node(19, |it| _ = it.labels.insert("armadaproject.io/pool".into(), "other".into()));
    bench.pass("a/x", 19);
    let pod = bench.fail("a/x", 0);
    assert_eq!(bench.finding(&pod).0, Reason::Unknown);

    let mut bench = Bench::new(20, "");
    for node in 10..20 {
        bench.fail("a/x", node);
        bench.edit_node(node, |it| it.cordoned = true);
    }
    bench.pass("a/x", 1);
    (0..3).for_each(|_| _ = bench.fail("a/x", 0));
    assert_eq!(bench.closed(), [0]);
}

#[test]
fn the_cap_holds_for_guesses_and_not_for_nodes_that_are_shown_to_be_bad() {
    for (nodes, most) in [(1, 0), (3, 1), (20, 2)] {
        let mut bench = Bench::new(nodes, "slipway: {breaker: {enabled: false}}");
        (0..nodes.min(5)).for_each(|node| bench.refuse("a/x", node));
        assert_eq!(bench.closed().len(), most);
        assert!(bench.says(most).contains("it stays open, since"), "{}", bench.says(most));
    }
    let mut bench = Bench::new(3, "");
    bench.pass("a/x", 2);
    (0..2).for_each(|node| bench.refuse("a/x", node));
    assert_eq!(bench.closed(), [0, 1]);
}

#[test]
fn nodes_on_which_two_queues_keep_failing_are_closed_but_for_those_that_test_an_outage() {
    let mut bench = Bench::new(8, "");
    for expected in [1, 1, 6] {
        for node in 0..8 {
            bench.refuse(["a/x", "b/y"][bench.pods / 24 % 2], node);
        }
        assert_eq!(bench.closed().len(), expected);
        bench.wait(10);
    }
    let pod = bench.fail("c/z", 7);
    assert!(bench.health.spared(&pod) == Spared::EveryAttempt);
    bench.wait(2);
    bench.pass("a/x", 7);
    bench.wait(1);
    assert!(bench.closed().is_empty() && !bench.health.has_outage_at(&"0".into(), &bench.capacity));
    assert_eq!(bench.finding(&pod).0, Reason::PastOutage);
}

#[test]
fn a_pass_just_before_a_whole_pool_fails_does_not_hide_the_outage() {
    for queues in [1, 4] {
        let mut bench = Bench::new(4, "");
        bench.pass("q0/x", 0);
        bench.now = bench.now + Duration::from_millis(200);
        (1..4).for_each(|node| bench.refuse(&format!("q{}/x", node % queues), node));
        assert!(!bench.health.has_outage_at(&"0".into(), &bench.capacity), "one node may work");
        bench.refuse("q0/x", 0);
        bench.wait(60);
        assert!(bench.health.has_outage_at(&"0".into(), &bench.capacity), "{queues} queues");
        bench.pass("q0/x", 0);
        bench.wait(1);
        assert!(!bench.health.has_outage_at(&"0".into(), &bench.capacity));
    }
}

#[test]
fn a_node_that_goes_on_failing_after_an_outage_is_closed_for_all_its_failures() {
    let mut bench = Bench::new(8, "slipway: {quarantine: {failures: 3}}");
    for node in [0, 0, 1, 1, 2, 2] {
        bench.fail_at("a/x", node, Step::Start, Blame::Node);
    }
    assert!(bench.health.has_outage_at(&"0".into(), &bench.capacity));
    bench.wait(2);
    bench.pass("a/x", 7);
    bench.wait(2);
    assert!(bench.closed().is_empty());
    bench.fail("a/x", 1);
    assert_eq!(bench.closed(), [1]);
}

#[test]
fn a_node_that_is_left_open_says_why_until_a_pod_starts_there() {
    let mut bench = Bench::new(1, "");
    let left_open = |bench: &Bench| {
        let mut status = crate::core::status::Status::default();
        bench.health.fill_status(&mut status, &bench.capacity);
        status.left_open.len()
    };
    bench.refuse("a/x", 0);
    bench.wait(300);
    let says = bench.says(0);
    assert!(says.contains(": 3 (GPU is lost)") && says.contains("the last open node"), "{says}");
    assert_eq!(left_open(&bench), 1);
    bench.pass("a/x", 0);
    bench.wait(1);
    assert_eq!(left_open(&bench), 0);
}

#[test]
fn a_quarantine_quotes_the_kubelet_and_one_for_a_signal_ends_with_the_signal() {
    let signal = "{name: burn-in, label: {key: burn-in, value: failed}, action: Quarantine}";
    let mut bench = Bench::new(20, &format!("slipway: {{nodeSignals: [{signal}]}}"));
    bench.refuse("a/x", 0);
    assert!(bench.health.closing(&"0".into()).unwrap().reason.ends_with(" (GPU is lost)"));
    let mut status = crate::core::status::Status::default();
    bench.health.fill_status(&mut status, &bench.capacity);
    assert!(!status.quarantined[0].reason.contains("GPU"), "a metric's label quotes no pod");
    bench.edit_node(1, |it| _ = it.labels.insert("burn-in".into(), "failed".into()));
    bench.edit_node(1, |it| it.labels = Default::default());
    let endings = Vec::from_iter(bench.health.episodes_of(&"1".into()).map(|it| it.ending));
    assert_eq!(endings, [Some(Ending::SignalGone)]);
}

#[test]
fn one_queues_word_closes_no_node_on_which_others_start() {
    for (other, closed) in [("b/y", 0), ("b/cpu", 1), ("a/y", 1)] {
        let mut bench = Bench::new(4, "");
        bench.pass(other, 0);
        bench.wait(5);
        bench.refuse("a/x", 0);
        assert_eq!(bench.closed().len(), closed, "{other}");
        bench.refuse("c/x", 0);
        assert_eq!(bench.closed(), [0]);
    }
}

#[test]
fn a_quarantine_grows_to_no_more_than_its_fault_has_lasted() {
    let mut bench = Bench::new(4, "slipway: {quarantine: {maxDuration: 5m}}");
    bench.refuse("a/x", 0);
    for expected in [30, 50, 82, 164, 300, 300] {
        assert_eq!(bench.seconds_until_open(), expected);
        bench.wait(1);
        bench.fail_at("a/x", 0, Step::Start, Blame::Node);
    }
    bench.seconds_until_open();
    bench.pass("a/x", 0);
    bench.wait(5);
    bench.refuse("a/x", 0);
    assert_eq!(bench.seconds_until_open(), 30);
}

#[test]
fn a_pod_that_is_stuck_closes_its_node_once_its_error_has_stood_and_only_once() {
    let mut bench = Bench::new(4, "");
    bench.fail_at("a/x", 0, Step::Mount, Blame::Cluster);
    bench.pass("a/x", 1);
    bench.wait(19);
    assert!(bench.closed().is_empty());
    bench.wait(1);
    assert_eq!(bench.seconds_until_open(), 30);
    bench.wait(300);
    assert_eq!(bench.health.episodes_of(&"0".into()).count(), 1);
}

#[test]
fn an_uncordon_or_another_machine_ends_a_quarantine_and_a_cordon_does_not() {
    let mut bench = Bench::new(4, "");
    bench.refuse("a/x", 0);
    bench.edit_node(0, |it| it.cordoned = true);
    bench.wait(7200);
    assert_eq!(bench.closed(), [0]);
    bench.edit_node(0, |it| it.cordoned = false);
    bench.refuse("a/x", 0);
    bench.edit_node(0, |it| it.machine = "another".into());
    let endings = Vec::from_iter(bench.health.episodes_of(&"0".into()).map(|it| it.ending));
    assert_eq!(endings, [Some(Ending::Cordoned), Some(Ending::Gone)]);
}

#[test]
fn a_restored_quarantine_knows_its_step_and_its_machine() {
    let mut bench = Bench::new(4, "");
    bench.edit_node(0, |it| it.machine = "first".into());
    bench.fail_at("a/x", 0, Step::Mount, Blame::Node);
    bench.wait(20);
    let text = serde_json::to_string(&bench.health.to_store()).unwrap();
    for (machine, closed) in [("first", 1), ("second", 0)] {
        let mut next = Bench { now: bench.now, ..Bench::new(4, "") };
        next.edit_node(0, |it| it.machine = machine.into());
        next.health.restore(serde_json::from_str(&text).unwrap(), next.now);
        next.wait(1);
        assert_eq!(next.closed().len(), closed);
        assert!(next.health.episodes().all(|(_, it)| it.test.step == Step::Mount));
    }
}

#[test]
fn a_clock_that_is_set_back_prolongs_neither_a_quarantine_nor_an_outage() {
    let mut bench = Bench::new(4, "");
    (0..4).for_each(|node| bench.refuse(&format!("q{node}/x"), node));
    assert!(bench.health.has_outage_at(&"0".into(), &bench.capacity));
    bench.now = bench.now - Duration::from_hours(1);
    bench.health.see_clock_step(bench.now);
    assert_eq!(bench.seconds_until_open(), 30);
    assert!(!bench.health.has_outage_at(&"0".into(), &bench.capacity));
}

#[test]
fn it_forgets_everything_in_time() {
    let mut bench = Bench::new(4, "");
    (0..4).for_each(|node| bench.refuse(&format!("q{node}/x"), node));
    bench.wait(2200);
    assert!(!bench.health.window.has_attempts() && bench.health.cases.is_empty());
    assert!(bench.health.outages.is_empty() && bench.health.deadline().is_none());
}
