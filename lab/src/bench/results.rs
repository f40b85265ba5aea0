//! The samples.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Who {
    Floor,
    Slipway,
    SlipwayTuned,
    Armada,
    ArmadaTuned,
}

impl Who {
    pub const ALL: [Self; 5] =
        [Self::Floor, Self::Slipway, Self::SlipwayTuned, Self::Armada, Self::ArmadaTuned];

    pub fn title(self) -> &'static str {
        match self {
            Self::Floor => "Floor",
            Self::Slipway => "Slipway",
            Self::SlipwayTuned => "Slipway, tuned",
            Self::Armada => "Armada",
            Self::ArmadaTuned => "Armada, tuned",
        }
    }
}

macro_rules! measures {
    ($($measure:ident: $title:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub enum Measure { $($measure,)* }

        impl Measure {
            pub const ALL: &[Self] = &[$(Self::$measure,)*];

            pub fn title(self) -> &'static str {
                match self { $(Self::$measure => $title,)* }
            }
        }
    };
}

measures! {
    HandBackMedianMs: "Hand-back, median (ms)",
    HandBackP99Ms: "Hand-back, p99 (ms)",
    BurstSeconds: "Burst of failures (s)",
    LaunchesPerSecond: "Launches a second",
    LaunchesBesideHungWebhook: "Launches a second, beside a hung webhook",
    WritesPerJob: "API writes a job",
    CpuMsPerJob: "CPU a job (ms)",
    StartSeconds: "Start to first request (s)",
    IdleMillicores: "Idle CPU (millicores)",
    CpuUsPerChange: "CPU a pod change (µs)",
    PeakMib: "Peak memory (MiB)",
    RolloutGapSeconds: "Gap in a rollout (s)",
    KillGapSeconds: "Gap after a SIGKILL (s)",
    ReplicaPeakMib: "Peak memory of a standby that took over (MiB)",
    TenthStartSeconds: "At a tenth: start (s)",
    TenthIdleMillicores: "At a tenth: idle CPU (millicores)",
    TenthCpuUsPerChange: "At a tenth: CPU a pod change (µs)",
    TenthPeakMib: "At a tenth: peak memory (MiB)",
}

pub type Samples = Vec<(Measure, f64)>;

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    pub machine: String,
    /// One for each run.
    samples: BTreeMap<Measure, BTreeMap<Who, Vec<f64>>>,
    #[serde(skip)]
    file: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
}

impl Results {
    pub(super) fn open(file: &Path, append: bool) -> Result<Self> {
        let earlier = match append && file.exists() {
            true => serde_json::from_slice(&fs::read(file)?)?,
            false => Self { machine: machine(), ..Self::default() },
        };
        Ok(Self { file: file.into(), ..earlier })
    }

    pub(super) fn record(&mut self, who: Who, samples: &[(Measure, f64)]) -> Result<()> {
        for &(measure, value) in samples {
            eprintln!("{}: {}: {value:.2}", who.title(), measure.title());
            self.add(measure, who, value);
        }
        fs::write(&self.file, serde_json::to_string_pretty(self)? + "\n")
            .with_context(|| format!("cannot write {}", self.file.display()))
    }

    pub(super) fn add(&mut self, measure: Measure, who: Who, value: f64) {
        self.samples.entry(measure).or_default().entry(who).or_default().push(value);
    }

    pub fn get(&self, measure: Measure, who: Who) -> Option<Spread> {
        let samples = self.samples.get(&measure)?.get(&who).filter(|all| !all.is_empty())?;
        let [least, median, most] = [0.0, 0.5, 1.0].map(|share| quantile(samples, share));
        Some(Spread { least, median, most })
    }
}

/// Between two samples, it interpolates.
pub fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let position = (sorted.len() - 1) as f64 * share;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

pub fn machine() -> String {
    let field = |file, name| {
        let text = fs::read_to_string(file).ok()?;
        Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim().to_owned())
    };
    let cores = std::thread::available_parallelism().map_or(0, usize::from);
    let model = field("/proc/cpuinfo", "model name").unwrap_or_default();
    let memory = field("/proc/meminfo", "MemTotal").unwrap_or_default();
    let kib: u64 = memory.trim_end_matches(" kB").parse().unwrap_or(0);
    format!("{cores} cores ({model}), {} GiB", kib >> 20)
}
