use crate::config::Config;
use crate::model::{Event, Pod, Ran};
use crate::rules::{Case, Rules};

#[test]
fn every_case_gets_its_verdict_and_its_ran() {
    let rules = Rules::new(&Config::default()).unwrap();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    for line in std::fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
        let [name, at, ran, action, _] = line.split('\t').collect::<Vec<_>>()[..] else { panic!() };
        let text = std::fs::read_to_string(folder.join(format!("{name}.json"))).unwrap();
        let list: serde_json::Value = serde_json::from_str(&text).unwrap();
        let items = list["items"].as_array().unwrap();
        let pod: Pod = serde_json::from_value(items[0].clone()).unwrap();
        let events: Vec<Event> = serde_json::from_value(items[1..].into()).unwrap();
        let now = at.parse().unwrap();
        let verdict = rules.judge(&Case {
            pod: &pod,
            events: &events,
            floor: Ran::Nothing,
            policy: None,
            now,
        });
        println!("{name} {} {} {} {}", verdict.action, verdict.rule, verdict.blame, verdict.ran);
        assert_eq!(verdict.action.to_string(), action, "{name}");
        assert!(ran == "-" || ran == verdict.ran.to_string(), "{name}");
    }
}
