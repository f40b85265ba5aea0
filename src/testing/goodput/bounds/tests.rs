use std::collections::{BTreeMap, HashMap};

use super::super::executors::Executor;
use super::super::faults::Stage;
use super::super::history::History;
use super::referee::{Check, Findings, judge};
use super::sabotage::Sabotage;
use super::scene::Trial;
use crate::armada::scheduler::RunEnd;
use crate::testing::simulation::chosen_seeds;

/// Reads each set of settings once, since that takes longer than most scenes do.
#[derive(Default)]
struct Player(HashMap<String, Executor>);

impl Player {
    fn play(&mut self, trial: &Trial, sabotage: Option<Sabotage>, logs: bool) -> History {
        let mut settings = trial.settings();
        sabotage.iter().for_each(|it| it.tamper_with_settings(&mut settings));
        let executor =
            self.0.entry(settings.to_string()).or_insert_with_key(|it| Executor::slipway(it));
        trial.scene.record(executor, sabotage, logs)
    }

    fn breaks(&mut self, seed: u64, sabotage: Option<Sabotage>, check: Check) -> bool {
        let mut trial = Trial::draw(seed);
        trial.scene.length = trial.scene.length.min(Sabotage::serving(check).longest_scene());
        let findings = judge(&trial, &self.play(&trial, sabotage, false));
        findings.violations.iter().any(|(broken, _)| *broken == check)
    }
}

#[derive(Default)]
struct Summary {
    judged: BTreeMap<Check, usize>,
    /// Each seed that breaks a check, with its first violation.
    broken: BTreeMap<Check, Vec<(u64, String)>>,
    waived: Vec<u64>,
    /// The number of seeds that reach each mechanism.
    reached: BTreeMap<&'static str, usize>,
}

fn mechanisms(history: &History) -> [(&'static str, bool); 11] {
    let History { runs, probes, failures, .. } = history;
    let has_end = |end| runs.iter().any(|it| it.end.is_some_and(|(_, it)| it == end));
    [
        ("a free hand-back", has_end(RunEnd::Returned { attempted: false })),
        ("a spent attempt", has_end(RunEnd::Returned { attempted: true })),
        ("a failed run", has_end(RunEnd::Failed)),
        ("a retry in place", runs.iter().any(|it| it.pods > 1)),
        ("a requeue", runs.iter().any(|it| it.is_requeued)),
        ("haste", runs.iter().flat_map(|it| &it.given_up).any(|it| it.is_early())),
        ("a whole wait", runs.iter().flat_map(|it| &it.given_up).any(|it| !it.is_early())),
        ("a second hold", history.holds.iter().any(|it| it.len() > 1)),
        ("a passed probe", probes.iter().any(|it| it.met.is_none())),
        ("a failed probe", probes.iter().any(|it| it.met.is_some())),
        ("an app's death", failures.iter().any(|it| it.symptom.stage == Stage::App)),
    ]
}

impl Summary {
    fn of(seeds: impl Iterator<Item = u64>) -> Self {
        let (mut summary, mut player) = (Self::default(), Player::default());
        for seed in seeds {
            let trial = Trial::draw(seed);
            let history = player.play(&trial, None, false);
            let Findings { judged, violations, has_waiver } = judge(&trial, &history);
            summary.waived.extend(has_waiver.then_some(seed));
            judged
                .into_iter()
                .for_each(|(it, count)| *summary.judged.entry(it).or_default() += count);
            for (check, what) in violations {
                let seeds = summary.broken.entry(check).or_default();
                if seeds.last().is_none_or(|(last, _)| *last != seed) {
                    seeds.push((seed, what));
                }
            }
            for (name, is_reached) in mechanisms(&history) {
                *summary.reached.entry(name).or_default() += usize::from(is_reached);
            }
        }
        summary
    }

    fn assert_clean(&self) {
        for check in Check::ALL {
            let broken = self.broken.get(&check).map_or(&[][..], Vec::as_slice);
            let judged = self.judged.get(&check).unwrap_or(&0);
            println!("{check:?}: judged {judged} times, broken by {} seeds", broken.len());
            broken.iter().take(50).for_each(|(seed, what)| println!("    seed {seed}: {what}"));
        }
        println!("Seeds whose bad jobs closed healthy nodes beyond the cap: {:?}", self.waived);
        println!("Seeds that reach {:?}", self.reached);
        assert!(self.broken.is_empty(), "bounds are broken: {:?}", self.broken.keys());
    }
}

#[test]
fn the_bounds_hold_on_a_fixed_set_of_seeds_that_reaches_every_check() {
    let summary = Summary::of((100..220).chain(Check::ALL.map(first_seed)));
    summary.assert_clean();
    for check in Check::ALL {
        assert!(summary.judged.contains_key(&check), "{check:?} had nothing to judge");
    }
    for (mechanism, seeds) in summary.reached {
        assert!(seeds > 0, "no seed reaches {mechanism}");
    }
}

#[test]
fn the_bounds_hold_on_seeds_that_need_a_rare_order_of_events() {
    let seeds = [
        830, 1634, 2465, 3133, 3634, 3668, 3858, 4911, 5783, 6574, 9096, 9153, 9606, 10401, 18485,
        20039, 20588, 20885, 36250, 46822, 49103, 58512, 62116, 68373, 74695, 78975, 79661, 104710,
        112080, 113676, 114333, 118714, 119515, 129693, 145648, 149934, 151089, 170641, 173719,
        187803, 189606,
    ];
    Summary::of(seeds.into_iter()).assert_clean();
}

#[test]
#[ignore = "takes half an hour, optimised"]
fn the_bounds_hold_on_many_seeds() {
    Summary::of(chosen_seeds(0..200_000)).assert_clean();
}

#[test]
#[ignore = "prints the seeds in SLIPWAY_SEEDS"]
fn print_scenes_and_histories() {
    for seed in chosen_seeds(0..1) {
        let trial = Trial::draw(seed);
        let history = Player::default().play(&trial, None, true);
        println!("Seed {seed}: {trial}\n{}", history.log.as_ref().unwrap());
        for (check, what) in judge(&trial, &history).violations {
            println!("BROKEN {check:?}: {what}");
        }
    }
}

/// A seed that reaches the check. The search for one that catches its sabotage begins there.
fn first_seed(check: Check) -> u64 {
    match check {
        Check::FailFastFailsAtOnce => 48,
        Check::LastChanceIsKept => 28,
        Check::EveryJobEnds => 62,
        Check::OneQueueClosesNoNode => 510,
        Check::OutageSpendsNoAttempt => 504,
        Check::OutageHurriesNothing => 217,
        Check::OutageLeavesNodesOpen => 948,
        Check::OutageEndsWithItsHolds => 131,
        Check::ProbeFailureNeedsProof => 414,
        Check::ProbeClearsWhatItTried => 34,
        _ => 0,
    }
}

#[test]
fn each_sabotage_is_caught_by_the_check_that_it_serves() {
    let (mut player, mut missed) = (Player::default(), Vec::new());
    for check in Check::ALL {
        let sabotage = Sabotage::serving(check);
        let is_caught = |seed: &u64| {
            player.breaks(*seed, Some(sabotage), check) && !player.breaks(*seed, None, check)
        };
        match (first_seed(check)..).take(3000).find(is_caught) {
            Some(seed) => println!("{check:?} catches {sabotage:?} with seed {seed}"),
            None => missed.push((check, sabotage)),
        }
    }
    assert!(missed.is_empty(), "not caught: {missed:?}");
}
