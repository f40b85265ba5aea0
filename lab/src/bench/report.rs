//! The results as two Markdown tables: the figures, and the goals.

use std::fmt;

use super::Measure::{self, *};
use super::Who::{self, *};
use super::results::{Results, Spread};

/// What Slipway's figure is held against.
#[derive(Clone, Copy)]
enum Against {
    Nothing,
    /// The same measure of another, as Slipway's over theirs.
    ShareOf(Who),
    /// The same, as theirs over Slipway's.
    TimesLessThan(Who),
    /// Slipway's own figure at a tenth of the size.
    Tenth(Measure),
    /// Slipway's own figure without the fault.
    Undisturbed(Measure),
}

#[derive(Clone, Copy)]
enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

use Against::*;
use Bound::*;

const GOALS: &[(Measure, Against, Bound)] = &[
    (HandBackMedianMs, TimesLessThan(Armada), AtLeast(100.0)),
    (HandBackMedianMs, TimesLessThan(ArmadaTuned), AtLeast(5.0)),
    (HandBackMedianMs, ShareOf(Floor), AtMost(3.0)),
    (HandBackP99Ms, TimesLessThan(Armada), AtLeast(100.0)),
    (HandBackP99Ms, TimesLessThan(ArmadaTuned), AtLeast(5.0)),
    (BurstSeconds, ShareOf(Floor), AtMost(1.5)),
    (LaunchesPerSecond, ShareOf(Floor), AtLeast(0.85)),
    (LaunchesPerSecond, ShareOf(Armada), AtLeast(20.0)),
    (LaunchesPerSecond, ShareOf(ArmadaTuned), AtLeast(1.0)),
    (LaunchesBesideHungWebhook, Undisturbed(LaunchesPerSecond), AtLeast(0.8)),
    (WritesPerJob, Nothing, AtMost(5.0)),
    (CpuMsPerJob, TimesLessThan(Armada), AtLeast(3.0)),
    (CpuMsPerJob, TimesLessThan(ArmadaTuned), AtLeast(3.0)),
    (IdleMillicores, TimesLessThan(Armada), AtLeast(10.0)),
    (PeakMib, TimesLessThan(Armada), AtLeast(5.0)),
    (PeakMib, Nothing, AtMost(200.0)),
    (StartSeconds, TimesLessThan(Armada), AtLeast(1.0)),
    (StartSeconds, ShareOf(Floor), AtMost(1.5)),
    (RolloutGapSeconds, Nothing, AtMost(1.0)),
    (KillGapSeconds, Nothing, AtMost(20.0)),
    (CpuUsPerChange, Tenth(TenthCpuUsPerChange), AtMost(1.5)),
    (PeakMib, Tenth(TenthPeakMib), AtMost(10.0)),
];

/// Three significant digits, or all that stand before the point.
pub fn number(value: f64) -> String {
    let decimals = [100.0, 10.0].iter().position(|&least| value >= least).unwrap_or(2);
    format!("{value:.decimals$}")
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, median, most] = [self.least, self.median, self.most].map(number);
        if least == most { f.write_str(&median) } else { write!(f, "{median} ({least}–{most})") }
    }
}

impl Spread {
    /// Its ends pair the best run of each with the worst of the other.
    fn over(self, other: Self) -> Self {
        Self {
            least: self.least / other.most,
            median: self.median / other.median,
            most: self.most / other.least,
        }
    }
}

impl Results {
    fn figures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let took_part = |who: &Who| Measure::ALL.iter().any(|it| self.get(*it, *who).is_some());
        let columns: Vec<Who> = Who::ALL.into_iter().filter(took_part).collect();
        let titles: Vec<_> = columns.iter().map(|who| who.title()).collect();
        writeln!(f, "| Median (range) | {} |", titles.join(" | "))?;
        writeln!(f, "|---|{}", "---|".repeat(columns.len()))?;
        for &measure in Measure::ALL {
            let cell = |who: &Who| self.get(measure, *who).map(|it| it.to_string());
            let cells: Vec<_> = columns.iter().map(|who| cell(who).unwrap_or_default()).collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                writeln!(f, "| {} | {} |", measure.title(), cells.join(" | "))?;
            }
        }
        Ok(())
    }

    fn goal(&self, measure: Measure, against: Against, bound: Bound) -> Option<String> {
        let own = self.get(measure, Slipway)?;
        let (ratio, value) = match against {
            Nothing => ("Slipway".to_owned(), own),
            ShareOf(who) => {
                (format!("Slipway / {}", who.title()), own.over(self.get(measure, who)?))
            }
            TimesLessThan(who) => {
                (format!("{} / Slipway", who.title()), self.get(measure, who)?.over(own))
            }
            Undisturbed(alone) => {
                ("Beside it / alone".to_owned(), own.over(self.get(alone, Slipway)?))
            }
            Tenth(small) => ("Full size / a tenth".to_owned(), own.over(self.get(small, Slipway)?)),
        };
        let (goal, met) = match bound {
            AtLeast(least) => (format!("≥ {least}"), value.median >= least),
            AtMost(most) => (format!("≤ {most}"), value.median <= most),
        };
        let verdict = if met { "met" } else { "**missed**" };
        Some(format!("| {} | {ratio} | {goal} | {value} | {verdict} |", measure.title()))
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "On {}.\n", self.machine)?;
        self.figures(f)?;
        writeln!(f, "\n| Measure | Compared | Goal | Result | |\n|---|---|---|---|---|")?;
        let mut goals =
            GOALS.iter().filter_map(|&(it, against, bound)| self.goal(it, against, bound));
        goals.try_for_each(|line| writeln!(f, "{line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_is_judged_by_the_medians_and_only_against_those_who_took_part() {
        let mut results = Results::default();
        for (who, samples) in [(Floor, [1000.0, 1000.0, 1000.0]), (Slipway, [900.0, 700.0, 800.0])]
        {
            samples.into_iter().for_each(|rate| results.add(LaunchesPerSecond, who, rate));
        }
        let text = results.to_string();
        assert!(text.contains("| Launches a second | 1000 | 800 (700–900) |"), "{text}");
        assert!(text.ends_with("| Slipway / Floor | ≥ 0.85 | 0.80 (0.70–0.90) | **missed** |\n"));
        assert!(!text.contains("Armada"));
    }
}
