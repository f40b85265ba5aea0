//! Imports run one way, and the pure modules do no I/O.

use std::path::{Path, PathBuf};

use regex::Regex;

/// Each may import only those before it.
const LAYERS: [&str; 10] = [
    "model",
    "web",
    "config",
    "telemetry",
    "rules",
    "armada",
    "kubernetes",
    "core",
    "executor",
    "cli",
];
const PURE: [&str; 5] = ["model", "rules", "armada/messages", "kubernetes/codec", "core"];
/// What reads a clock, a file, the environment or the network, or leads to code that does.
const IMPURE: &str = concat!(
    r"\b(tokio|kube|tonic::(transport|client)|reqwest|axum|tracing|prometheus|fastrand)::",
    r"|std::(fs|net|env|io|process|thread)\b|\b(Instant|SystemTime|Timestamp)::now|\be?println!",
    r"|crate::(web|telemetry|executor|cli)\b|::client\b|armada::scheduler|input::read",
);

/// The code of each file at or under the path, less its comments and tests.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        return Vec::new();
    }
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|it| sources(&it.unwrap().path())).collect();
    }
    let file = path.with_extension("rs");
    let Ok(text) = std::fs::read_to_string(&file) else { return Vec::new() };
    let shipped = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = shipped.lines().filter(|line| !line.trim_start().starts_with("//"));
    vec![(file, code.collect::<Vec<_>>().join("\n"))]
}

fn assert_free_of(module: &str, forbidden: &str) {
    let files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module));
    assert!(!files.is_empty(), "there is no module {module}");
    let forbidden = Regex::new(forbidden).unwrap();
    for (file, code) in files {
        assert_eq!(forbidden.find(&code).map(|it| it.as_str()), None, "in {}", file.display());
    }
}

#[test]
fn imports_run_one_way() {
    for (index, layer) in LAYERS.iter().enumerate() {
        let later = [&LAYERS[index + 1..], &["testing", "harness"]].concat().join("|");
        // A group of imports could hide a layer from this test.
        assert_free_of(layer, &format!(r"crate::(\{{|({later})\b)"));
    }
}

#[test]
fn the_pure_modules_do_no_io() {
    PURE.iter().for_each(|module| assert_free_of(module, IMPURE));
}
