mod released;

use super::*;
use crate::model::Time;

fn read(annotations: &[(&str, &str)]) -> Annotations {
    Annotations::read(
        |key| annotations.iter().find(|(name, _)| *name == key).map(|(_, value)| *value),
        "u",
        false,
    )
}

// Format 1 as pods carry it. Every later release has to read these very texts.
const VERDICT: &str = concat!(
    r#"{"fate":{"kind":"handBack","attempted":true},"pod":"u","at":"2025-01-01T00:00:01Z","due":"2025-01-01T00:00:02Z","#,
    r#""ended":"2025-01-01T00:00:00Z","rule":"r","blame":"Node","ran":"InitOnly","summary":"s","message":"m","#,
    r#""node":"n","category":"c","subcategory":"d","cause":"OutOfMemory","#,
    r#""containers":[{"name":"init","exitCode":42,"reason":"Error","message":"t"}],"debug":"{}","stopped":true,"#,
    r#""proviso":{"ranAtMost":"InitOnly","despiteSilence":true}}"#,
);
const LINEAGE: &str = concat!(
    r#"{"trail":{"attempts":[{"node":"n","time":"2025-01-01T00:00:00Z","rule":"r","message":"m"}],"omitted":3},"#,
    r#""tally":{"restarts":1,"uncounted":2},"series":{"since":"2025-01-01T00:00:00Z","retries":4,"appRan":true},"#,
    r#""reported":"Running"}"#,
);
const FATES: [&str; 7] = [
    r#"{"kind":"fail"}"#,
    r#"{"kind":"failGang"}"#,
    r#"{"kind":"failForRetryPolicy"}"#,
    r#"{"kind":"preempted"}"#,
    r#"{"kind":"handBack","attempted":false}"#,
    r#"{"kind":"replace","tally":{"restarts":1,"uncounted":2}}"#,
    r#"{"kind":"restart","tally":{"restarts":1,"uncounted":2}}"#,
];

#[test]
fn format_1_is_read_whole() {
    let annotations = read(&[
        ("slipway/format", "1"),
        ("slipway/ran", "InitOnly"),
        ("slipway/verdict", VERDICT),
        ("slipway/lineage", LINEAGE),
    ]);
    assert_eq!((annotations.ran, annotations.unreadable), (Ran::InitOnly, false));
    assert_eq!(encode(&annotations.decision), VERDICT);
    assert_eq!(encode(&annotations.lineage), LINEAGE);
    for outcome in FATES {
        assert_eq!(encode(&serde_json::from_str::<Outcome>(outcome).unwrap()), outcome);
    }
    assert_eq!(keys::FINALIZER, "slipway.armadaproject.io/hold");
}

#[test]
fn a_field_from_a_later_release_is_skipped() {
    let annotations = read(&[(keys::VERDICT, &VERDICT.replacen('{', r#"{"new":[1],"#, 1))]);
    assert_eq!(encode(&annotations.decision), VERDICT);
}

#[test]
fn a_corrupt_or_newer_mark_counts_as_a_start_of_the_app() {
    for mark in
        [(keys::FORMAT, "2"), (keys::RAN, "Far"), (keys::VERDICT, "{}"), (keys::LINEAGE, "[1")]
    {
        let annotations = read(&[mark, (keys::FAILED_REPORTED, "")]);
        assert!(
            annotations.unreadable && annotations.ran == Ran::App && annotations.failed_reported,
            "{mark:?}"
        );
    }
}

#[test]
fn a_trail_numbers_its_attempts_across_the_gap() {
    let mut history = AttemptHistory::default();
    for n in 1..=5 {
        history.push(
            Attempt {
                blames_node: false,
                node: format!("n{n}").into(),
                time: Time::EPOCH,
                rule: "r".into(),
                message: "m".into(),
            },
            1,
        );
    }
    let expected = "\n  1. 1970-01-01T00:00:00Z on n1 (r): m\n  ... 3 more\n  5. 1970-01-01T00:00:00Z on n5 (r): m";
    assert_eq!(history.to_string(), expected);
}
