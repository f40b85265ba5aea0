//! The goodput benchmark: 400 nodes of 8 GPUs under each executor, as Markdown tables.

use std::collections::BTreeSet;
use std::env;
use std::time::Duration;

use fastrand::Rng;

use super::executors::{Executor, PROBES, REQUEUE};
use super::faults::{self, Assumptions, Cause, Fault, KNOWN_WORDS, UNKNOWN_WORDS};
use super::ledger::Ledger;
use super::workload::busy_mix;
use super::world::Scene;

const NODES: usize = 400;
/// Of 48 public reports of failed starts, the rules' wording got 56% of the blames right.
const ASSUMED: Assumptions =
    Assumptions { known_words: 0.56, cordon_after: Duration::from_mins(30) };
const ARMADA: &str = "Armada's defaults (a model)";
const ORACLE: &str = "Oracle";
pub const CAUSES: [(Cause, &str); 5] = [
    (Cause::Node, "bad nodes"),
    (Cause::Blip, "faults that heal"),
    (Cause::Outage, "outages"),
    (Cause::Job, "bad jobs"),
    (Cause::Nothing, "false alarms"),
];

/// `SLIPWAY_TRACE` is the path of a fault trace, and `SLIPWAY_HOURS` cuts the run short.
fn scene(assumed: Assumptions) -> Scene {
    let hours =
        env::var("SLIPWAY_HOURS").ok().map(|it| it.parse().expect("SLIPWAY_HOURS is a number"));
    let length = hours.map_or(faults::trace_length(), Duration::from_hours);
    let downtimes = match env::var("SLIPWAY_TRACE") {
        Ok(path) => (std::fs::read_to_string(&path).map_err(Into::into))
            .and_then(|text| faults::read_trace(&text, NODES))
            .unwrap_or_else(|error| panic!("{path}: {error}")),
        Err(_) => faults::draw_downtimes(&mut Rng::with_seed(1), NODES),
    };
    let mut faults = faults::node_faults(&mut Rng::with_seed(2), &downtimes, assumed);
    faults.extend(faults::other_faults(&mut Rng::with_seed(3), NODES, length));
    faults.retain(|fault| fault.from < length);
    Scene {
        pools: vec![NODES],
        sets: busy_mix(&mut Rng::with_seed(4), NODES, length),
        faults,
        // Armada's executor hands a pod with no node back without end, and such jobs would fill the cluster.
        owners_patience: Some(Duration::from_hours(1)),
        length,
    }
}

fn executor(name: &str) -> Executor {
    match name {
        ARMADA => Executor::Armada,
        ORACLE => Executor::Oracle,
        "Continue, no probes" => Executor::slipway(""),
        "Continue" => Executor::slipway(PROBES),
        setting => Executor::slipway(&REQUEUE.replace("Requeue", setting)),
    }
}

fn play_each(scene: &Scene, names: &[&str]) -> Vec<Ledger> {
    std::thread::scope(|scope| {
        let plays =
            Vec::from_iter(names.iter().map(|it| scope.spawn(|| scene.play(&executor(it)))));
        plays.into_iter().map(|it| it.join().unwrap()).collect()
    })
}

fn cells(ledgers: &[Ledger], cell: impl Fn(&Ledger) -> String) -> String {
    Vec::from_iter(ledgers.iter().map(cell)).join(" | ")
}

/// How much of the gap between the first, Armada's defaults, and the last, the oracle, the last but one closes.
fn gap_closed(ledgers: &[Ledger], counts: impl Fn(Cause, bool) -> bool) -> String {
    let [armada, .., slipway, oracle] = ledgers else { unreachable!() };
    let [armada, slipway, oracle] = [armada, slipway, oracle].map(|it| it.lost(&counts));
    if armada < oracle + 10.0 {
        "no gap".into()
    } else {
        percent(armada - slipway, armada - oracle)
    }
}

fn gangs_started(ledger: &Ledger) -> String {
    let (started, all) =
        (ledger.gangs_hurt.values().filter(|it| **it).count(), ledger.gangs_hurt.len());
    format!("{} of {all}", percent(started as f64, all as f64))
}

fn percent(part: f64, whole: f64) -> String {
    format!("{:.1}%", 100.0 * part / whole)
}

fn right_blames(ledger: &Ledger) -> String {
    match ledger.node_blames {
        0 => "-".into(),
        all => format!("{} of {all}", percent(ledger.right_node_blames as f64, all as f64)),
    }
}

fn wait(ledger: &Ledger, with_peers_only: bool) -> String {
    ledger
        .median_wait(with_peers_only)
        .map_or("-".into(), |it| format!("{:.0} s", it.as_secs_f64()))
}

#[test]
#[ignore = "a benchmark, which takes minutes"]
fn compare_executors() {
    let scene = scene(ASSUMED);
    let names = [ARMADA, "Continue, no probes", "Continue", "Stop", "Requeue", ORACLE];
    let ledgers = play_each(&scene, &names);
    let faults = scene.faults.iter().filter(|it| it.cause == Cause::Node).count();
    let (hours, jobs) = (scene.length.as_secs() / 3600, ledgers[1].jobs.len());
    println!("\n{hours} hours, {jobs} jobs, {faults} faults of nodes\n");
    println!("| | {} | Gap closed |\n|---|{}--:|", names.join(" | "), "--:|".repeat(names.len()));
    let row = |title: &str, cell: &dyn Fn(&Ledger) -> String, last: &str| {
        println!("| {title} | {} | {last} |", cells(&ledgers, cell));
    };
    let lost = |title: &str, counts: &dyn Fn(Cause, bool) -> bool| {
        row(title, &|it| format!("{:.0}", it.lost(counts)), &gap_closed(&ledgers, counts));
    };
    lost("**GPU-hours lost**", &|_, _| true);
    for (cause, title) in CAUSES {
        lost(&format!("... to {title}"), &|it, _| it == cause);
    }
    lost("**GPU-hours lost to all but bad jobs**", &|cause, _| cause != Cause::Job);
    lost("... held by gangs", &|cause, in_gang| cause != Cause::Job && in_gang);
    lost("... all others", &|cause, in_gang| cause != Cause::Job && !in_gang);
    row("... on healthy nodes that were closed", &|it| format!("{:.0}", it.on_closed_nodes), "");
    row("Jobs failed through no fault of their own", &|it| it.failed_jobs.to_string(), "");
    row("Gangs that met a bad node, and started", &gangs_started, "");
    row("Jobs hurt for each fault of a node", &|it| format!("{:.1}", it.jobs_hurt()), "");
    row("... that were not yet on their way", &|it| format!("{:.1}", it.jobs_hurt_late()), "");
    let all_time = scene.length.as_secs_f64() * NODES as f64;
    let share = |time: Duration| format!("{:.3}%", 100.0 * time.as_secs_f64() / all_time);
    let title = "Time that nodes were closed while healthy";
    row(title, &|it| share(it.closed_while_healthy.values().sum()), "");
    let closers = ledgers.iter().flat_map(|it| it.closed_while_healthy.keys().flatten());
    for closer in BTreeSet::from_iter(closers) {
        let time = |it: &Ledger| it.closed_while_healthy.get(&Some(closer)).copied();
        row(&format!("... by {closer}"), &|it| share(time(it).unwrap_or_default()), "");
    }
    row("Verdicts that blame a node rightly", &right_blames, "");
    row(
        "Quarantines of healthy nodes",
        &|it| format!("{} of {}", it.healthy_quarantines, it.quarantines),
        "",
    );
    row("Median wait of a pod stuck on a bad node", &|it| wait(it, false), "");
    row("... where it has peers", &|it| wait(it, true), "");
    if let Ok(path) = env::var("SLIPWAY_PLOT") {
        std::fs::write(path, super::chart::draw(&names, &ledgers)).unwrap();
    }
}

#[test]
#[ignore = "a benchmark, which takes minutes"]
fn vary_assumptions() {
    let names = [ARMADA, "Continue", "Requeue", ORACLE];
    println!(
        "\n| Known words | Cordoned after | {} | Gap closed | Right blames |",
        names.join(" | ")
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
    for assumed in [
        ASSUMED,
        Assumptions { known_words: 0.2, ..ASSUMED },
        Assumptions { known_words: 0.9, ..ASSUMED },
        Assumptions { cordon_after: Duration::from_mins(5), ..ASSUMED },
        Assumptions { cordon_after: Duration::from_mins(120), ..ASSUMED },
    ] {
        let (ledgers, counts) =
            (play_each(&scene(assumed), &names), |cause, _| cause != Cause::Job);
        println!(
            "| {:.0}% | {} min | {} | {} | {} |",
            assumed.known_words * 100.0,
            assumed.cordon_after.as_secs() / 60,
            cells(&ledgers, |it| format!("{:.0}", it.lost(counts))),
            gap_closed(&ledgers, counts),
            right_blames(&ledgers[2]),
        );
    }
}

/// One fault at a time, of the median length, on a node that nobody cordons.
#[test]
#[ignore = "a benchmark, which takes minutes"]
fn long_faults() {
    const NODES: usize = 50;
    let (from, until, length) =
        (Duration::from_hours(1), Duration::from_hours(21), Duration::from_hours(22));
    let sets = busy_mix(&mut Rng::with_seed(4), NODES, length);
    let names = [ARMADA, "Continue, no probes", "Continue", ORACLE];
    println!("\n| Fails at | Words | {} |\n|---|---|--:|--:|--:|--:|", names.join(" | "));
    let mut symptoms = [&KNOWN_WORDS[..], &UNKNOWN_WORDS].concat();
    symptoms.sort_by_key(|symptom| symptom.stage);
    for symptom in symptoms {
        let (sets, faults) = (sets.clone(), vec![Fault::of_node(0, symptom, from, until)]);
        let owners_patience = Some(Duration::from_hours(1));
        let ledgers =
            play_each(&Scene { pools: vec![NODES], sets, faults, owners_patience, length }, &names);
        let hurt = cells(&ledgers, |it| format!("{} ({})", it.jobs_hurt(), it.jobs_hurt_late()));
        let words = if KNOWN_WORDS.contains(&symptom) { "Known" } else { "Unknown" };
        println!("| {:?} | {words} | {hurt} |", symptom.stage);
    }
}
