//! What became of every job in every trial, and the measures that follow from it. Times are a scene's seconds.

use std::path::{Path, PathBuf};
use std::{fmt, fs, iter};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// A job that starts at its first try, this soon after its placement, has lost nothing.
const PROMPT_START: f64 = 15.0;
/// Beyond these, the machine's own delays could decide a short fault.
pub const LONGEST_TIMER_LAG: f64 = 1.0;
pub const LONGEST_WRITE: f64 = 1.0;
pub const LONGEST_START: f64 = 3.0;

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    pub trials: Vec<Trial>,
}

/// One scene under one executor.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    pub seed: u64,
    pub scene: String,
    pub title: String,
    pub group: String,
    /// The scene's place in its file.
    pub order: usize,
    pub executor: String,
    pub is_armada: bool,
    pub seconds: f64,
    /// Summed over the healthy nodes.
    pub closed_seconds: u32,
    pub conditions: Conditions,
    pub jobs: Vec<JobResult>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Conditions {
    pub machine: String,
    /// How late the trial's own timer was, at the 99th percentile.
    pub timer_lag: f64,
    /// How long the executor's writes to the API server took, at the 95th percentile.
    pub write_time: f64,
    /// How long the nodes took to start a pod that met no fault, at the 95th percentile. It is 1 s at best.
    pub start_time: f64,
    pub crashes: usize,
    pub unmet_faults: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// It succeeded, or every member runs an app that will.
    Ran,
    /// It was rejected, or a member failed.
    Failed,
    Unfinished,
}

/// A lone job or a whole gang.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobResult {
    pub is_sound: bool,
    /// For each member.
    pub gpus: u32,
    pub outcome: Outcome,
    pub arrived: u32,
    /// How long it waited for its first placement while healthy nodes had room for it.
    pub shut_out: u32,
    /// For the first time.
    pub placed: Option<f64>,
    /// When the last member of a job that ran started its app.
    pub started: Option<f64>,
    /// For each member.
    pub ended: Vec<Option<f64>>,
    /// A member had more than one run or pod.
    pub was_retried: bool,
    /// Runs that failed, or were handed back as attempted.
    pub attempts: usize,
    pub story: Vec<String>,
}

/// All but the last are of sound jobs and healthy nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub jobs: usize,
    pub failed: usize,
    pub unfinished: usize,
    pub attempts: usize,
    pub gpu_hours: f64,
    pub closed_minutes: f64,
    pub flawed_gpu_hours: f64,
}

impl JobResult {
    fn lost_gpu_hours(&self, scene_end: f64) -> f64 {
        let delay = |ended: &Option<f64>| match (self.placed, self.started) {
            (None, _) => 0.0,
            (Some(from), Some(to)) if !self.was_retried && to - from <= PROMPT_START => 0.0,
            (Some(from), started) => started.or(*ended).unwrap_or(scene_end) - from,
        };
        let seconds: f64 = self.ended.iter().map(|it| delay(it) + f64::from(self.shut_out)).sum();
        seconds * f64::from(self.gpus) / 3600.0
    }
}

impl Trial {
    pub fn cost(&self) -> Cost {
        let closed_minutes = f64::from(self.closed_seconds) / 60.0;
        let of_job = |job: &JobResult| match job.is_sound {
            true => Cost {
                jobs: 1,
                failed: (job.outcome == Outcome::Failed).into(),
                unfinished: (job.outcome == Outcome::Unfinished).into(),
                attempts: job.attempts,
                gpu_hours: job.lost_gpu_hours(self.seconds),
                ..Cost::default()
            },
            false => Cost { flawed_gpu_hours: job.lost_gpu_hours(self.seconds), ..Cost::default() },
        };
        self.jobs.iter().map(of_job).chain([Cost { closed_minutes, ..Cost::default() }]).sum()
    }

    pub fn was_too_slow(&self) -> bool {
        let Conditions { timer_lag, write_time, start_time, .. } = self.conditions;
        timer_lag > LONGEST_TIMER_LAG || write_time > LONGEST_WRITE || start_time > LONGEST_START
    }
}

impl iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |a, b| Self {
            jobs: a.jobs + b.jobs,
            failed: a.failed + b.failed,
            unfinished: a.unfinished + b.unfinished,
            attempts: a.attempts + b.attempts,
            gpu_hours: a.gpu_hours + b.gpu_hours,
            closed_minutes: a.closed_minutes + b.closed_minutes,
            flawed_gpu_hours: a.flawed_gpu_hours + b.flawed_gpu_hours,
        })
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { jobs, failed, unfinished, attempts, gpu_hours, closed_minutes, .. } = self;
        write!(
            f,
            "{failed} of {jobs} sound jobs failed, {unfinished} unfinished, {attempts} attempts, \
             {gpu_hours:.2} GPU-hours, {closed_minutes:.1} node-minutes closed"
        )
    }
}

impl Results {
    pub(super) fn read(files: &[PathBuf]) -> Result<Self> {
        let mut all = Self::default();
        for file in files {
            let read = || anyhow::Ok(serde_json::from_slice::<Self>(&fs::read(file)?)?);
            let earlier = read().with_context(|| format!("cannot read {}", file.display()))?;
            earlier.trials.into_iter().for_each(|trial| all.add(trial));
        }
        Ok(all)
    }

    pub(super) fn add(&mut self, new: Trial) {
        self.trials.retain(|old| {
            (old.seed, &old.scene, &old.executor) != (new.seed, &new.scene, &new.executor)
        });
        self.trials.push(new);
    }

    pub(super) fn write(&self, file: &Path) -> Result<()> {
        fs::write(file, serde_json::to_vec(self)?)
            .with_context(|| format!("cannot write {}", file.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The GPU-seconds that a job of one GPU for each member loses, if it is placed at 10 s of 600.
    fn lost(started: Option<f64>, ended: &[Option<f64>], edit: impl FnOnce(&mut JobResult)) -> f64 {
        let mut job = JobResult {
            is_sound: true,
            gpus: 1,
            outcome: Outcome::Ran,
            arrived: 0,
            shut_out: 0,
            placed: Some(10.0),
            started,
            ended: ended.to_vec(),
            was_retried: false,
            attempts: 0,
            story: Vec::new(),
        };
        edit(&mut job);
        (job.lost_gpu_hours(600.0) * 3600.0).round()
    }

    #[test]
    fn a_job_loses_the_time_from_its_placement_to_its_start_or_its_end() {
        assert_eq!(lost(Some(20.0), &[None], |_| ()), 0.0);
        assert_eq!(lost(Some(20.0), &[None], |it| it.was_retried = true), 10.0);
        assert_eq!(lost(Some(20.0), &[None], |it| it.shut_out = 30), 30.0);
        assert_eq!(lost(Some(70.0), &[Some(90.0), None], |_| ()), 120.0);
        assert_eq!(lost(None, &[Some(15.0), Some(110.0)], |_| ()), 105.0);
        assert_eq!(lost(None, &[None], |_| ()), 590.0);
        assert_eq!(lost(None, &[Some(0.0)], |it| it.placed = None), 0.0);
    }
}
