//! The pods and messages under `tests/cases`, judged by the default configuration.

use super::scene::{DEFAULTS, HOUR, Scene, outcome, project};

pub fn table<const COLUMNS: usize>(name: &str) -> Vec<[String; COLUMNS]> {
    let text = std::fs::read_to_string(project(&format!("tests/cases/{name}"))).unwrap();
    let cells =
        |line: &str| line.split('\t').map(|cell| cell.replace('⏎', "\n")).collect::<Vec<_>>();
    let rows: Vec<_> = text.lines().skip(1).map(|line| cells(line).try_into().unwrap()).collect();
    assert!(!rows.is_empty());
    rows
}

#[test]
fn every_case_gets_its_verdict_its_blame_and_its_ran() {
    for [name, at, ran, action, blame, _source] in table("expected.tsv") {
        let verdict = Scene::case(&name).judged_at(&DEFAULTS, None, at.parse().unwrap());
        assert_eq!(verdict.action.to_string(), action, "{name}: {verdict:#?}");
        assert!(blame == "-" || blame == verdict.blame.to_string(), "{name}: {verdict:#?}");
        assert!(ran == "-" || ran == verdict.ran.to_string(), "{name}: {verdict:#?}");
    }
}

/// Reports that take more than their message to show have places of their own.
fn reported(place: &str, reason: &str, message: &str) -> Scene {
    let ended = Scene::failed().because(reason, message);
    match place {
        "bare" => ended,
        "stopped" => ended.exits("main", 137),
        "killed" => ended.notes("Killing", "Stopping container main", 2),
        "exited" => Scene::failed().ends("main", 137, reason, message),
        "host-path" => {
            let path = message.split([' ', ':', '"', '`']).find(|word| word.starts_with('/'));
            path.into_iter().fold(Scene::showing("waiting", reason, message), Scene::mounting)
        }
        _ => Scene::showing(place, reason, message),
    }
}

#[test]
fn public_reports_get_their_verdicts() {
    let mut wrong = Vec::new();
    for [action, place, reason, message, source] in table("reports.tsv") {
        let verdict = reported(&place, &reason, &message).judged(&DEFAULTS, HOUR);
        if verdict.action.to_string() != action {
            wrong.push(format!("{source}: {}", outcome(&verdict)));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn the_errors_in_the_source_of_runtimes_and_drivers_get_their_verdict_and_blame() {
    let mut wrong = Vec::new();
    for [action, blame, place, reason, message, _program] in table("runtimes.tsv") {
        let verdict = reported(&place, &reason, &message).judged(&DEFAULTS, HOUR);
        if (verdict.action.to_string(), verdict.blame.to_string()) != (action, blame) {
            wrong.push(format!("{}, {}: {message}", outcome(&verdict), verdict.blame));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Keeps the list that the manual points to true: a report that is no longer missed moves out.
#[test]
fn the_known_misses_are_still_missed() {
    for [action, place, reason, message, source, _why] in table("missed.tsv") {
        let verdict = reported(&place, &reason, &message).judged(&DEFAULTS, HOUR);
        assert_ne!(verdict.action.to_string(), action, "{source} belongs in reports.tsv");
    }
}
