//! The benchmark works. No time is asserted.

use lab::bench::{self, Measure, Options, Who};

#[tokio::test]
async fn a_brief_run_takes_every_measure() {
    let dir = tempfile::tempdir().unwrap();
    let options = Options {
        slipway: crate::harness::binary(),
        armada: None,
        armada_source: None,
        runs: 1,
        only: Vec::new(),
        brief: true,
        json: dir.path().join("bench.json"),
        append: false,
        chart: Some(dir.path().join("bench.svg")),
    };
    let results = bench::run(&options).await.unwrap();
    for &measure in Measure::ALL {
        let spread = results.get(measure, Who::Slipway);
        assert!(spread.is_some_and(|it| it.median.is_finite()), "{measure:?}");
    }
    assert!(results.to_string().contains("Slipway / Floor"));
    let writes = results.get(Measure::WritesPerJob, Who::Slipway).unwrap().median;
    // Five, and one more for a pod whose start is reported late on a busy machine.
    assert!((2.0..=6.0).contains(&writes), "{writes} writes a job");
}
