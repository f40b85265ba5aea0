//! The results as Markdown: a row for each scene, a column for each executor, and sums over the seeds.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use super::results::{Cost, LONGEST_START, LONGEST_TIMER_LAG, LONGEST_WRITE, Results, Trial};

/// Whether it is Armada's, which puts it after Slipway's, and its title.
type Column<'a> = (bool, &'a str);

/// The four figures of a cell, rounded as they are shown.
fn figures(cost: &Cost) -> [f64; 4] {
    let tenths = |value: f64| (value * 10.0).round() / 10.0;
    let undone = cost.failed + cost.unfinished;
    [undone as f64, cost.attempts as f64, tenths(cost.gpu_hours), cost.closed_minutes.round()]
}

/// A figure is bold where it is above that of one of the rivals.
fn cell(cost: &Cost, rivals: &[Cost]) -> String {
    let own = figures(cost);
    let failed = match cost.unfinished {
        0 => cost.failed.to_string(),
        unfinished => format!("{}+{unfinished}", cost.failed),
    };
    let texts = [failed, own[1].to_string(), format!("{:.1}", own[2]), own[3].to_string()];
    let mark = |(index, text): (usize, String)| {
        let is_worse = rivals.iter().any(|rival| figures(rival)[index] < own[index]);
        if is_worse { format!("**{text}**") } else { text }
    };
    texts.into_iter().enumerate().map(mark).collect::<Vec<_>>().join(" / ")
}

fn under<'a>(trials: &[&'a Trial], (_, executor): Column) -> Vec<&'a Trial> {
    trials.iter().copied().filter(|trial| trial.executor == executor).collect()
}

fn sum(trials: &[&Trial]) -> Cost {
    trials.iter().map(|trial| trial.cost()).sum()
}

fn row(f: &mut Formatter, title: &str, trials: &[&Trial], columns: &[Column]) -> fmt::Result {
    let each: Vec<_> = columns.iter().map(|&column| under(trials, column)).collect();
    let most = each.iter().max_by_key(|own| own.len()).map_or(&[][..], Vec::as_slice);
    let is_whole = |own: &&Vec<&Trial>| own.len() == most.len();
    let armadas = each.iter().filter(is_whole).filter(|own| own.iter().all(|it| it.is_armada));
    let armadas: Vec<_> = armadas.map(|own| sum(own)).collect();
    write!(f, "| {title} | {} |", sum(most).jobs)?;
    for (own, (is_armada, _)) in each.iter().zip(columns) {
        let rivals = if *is_armada { &[][..] } else { &armadas };
        let slow = if own.iter().any(|it| it.was_too_slow()) { " †" } else { "" };
        match is_whole(&own) {
            true => write!(f, " {}{slow} |", cell(&sum(own), rivals))?,
            false => write!(f, " {} of {} trials |", own.len(), most.len())?,
        }
    }
    writeln!(f)
}

fn conditions(f: &mut Formatter, trials: &[&Trial], columns: &[Column]) -> fmt::Result {
    let list = |items: BTreeSet<String>| Vec::from_iter(items).join(", ");
    let worst = |of: fn(&Trial) -> f64| trials.iter().map(|it| of(it)).fold(0.0, f64::max);
    let flawed = |&column: &Column| {
        format!("{:.1} under {}", sum(&under(trials, column)).flawed_gpu_hours, column.1)
    };
    let flawed: Vec<_> = columns.iter().map(flawed).collect();
    writeln!(f, "\nGPU-hours that flawed jobs held: {}.", flawed.join("; "))?;
    writeln!(
        f,
        "\nSeeds: {}. Machine: {}. At worst, a trial's timers lagged {:.2} s (p99), its writes took {:.2} s \
         and its starts {:.2} s (p95).",
        list(trials.iter().map(|it| it.seed.to_string()).collect()),
        list(trials.iter().map(|it| it.conditions.machine.clone()).collect()),
        worst(|it| it.conditions.timer_lag),
        worst(|it| it.conditions.write_time),
        worst(|it| it.conditions.start_time),
    )?;
    let slow = trials.iter().filter(|it| it.was_too_slow()).count();
    if slow > 0 {
        writeln!(
            f,
            "\n† THE MACHINE WAS TOO SLOW in {slow} of {} trials: timers lagged over {LONGEST_TIMER_LAG} s, \
             writes took over {LONGEST_WRITE} s, or starts over {LONGEST_START} s. \
             Run those scenes again before you trust them.",
            trials.len()
        )?;
    }
    for Trial { seed, scene, executor, conditions, .. } in trials {
        let trial = format!("{scene} under {executor}, seed {seed}");
        if conditions.crashes > 0 {
            writeln!(f, "\nIn {trial}, the executor crashed {} times.", conditions.crashes)?;
        }
        if conditions.unmet_faults > 0 {
            writeln!(f, "\nIn {trial}, a fault never began, since no pod met it.")?;
        }
    }
    Ok(())
}

impl Display for Results {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut trials: Vec<_> = self.trials.iter().collect();
        trials.sort_by_key(|trial| (trial.order, &trial.scene));
        let columns = trials.iter().map(|trial| (trial.is_armada, trial.executor.as_str()));
        let columns = Vec::from_iter(columns.collect::<BTreeSet<Column>>());
        let titles: Vec<_> = columns.iter().map(|(_, title)| *title).collect();

        writeln!(
            f,
            "Each cell: sound jobs failed (+ unfinished) / attempts spent / GPU-hours lost / node-minutes closed."
        )?;
        writeln!(f, "A figure of Slipway's is bold where it is worse than either Armada's.")?;
        for group in trials.chunk_by(|a, b| a.group == b.group) {
            writeln!(f, "\n| {} | Sound jobs | {} |", group[0].group, titles.join(" | "))?;
            writeln!(f, "|---|--:|{}", "---|".repeat(columns.len()))?;
            for scene in group.chunk_by(|a, b| a.scene == b.scene) {
                row(f, &format!("`{}`: {}", scene[0].scene, scene[0].title), scene, &columns)?;
            }
            row(f, "All of these", group, &columns)?;
        }
        conditions(f, &trials, &columns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_is_bold_if_any_rival_has_less_and_unfinished_jobs_count_against_it() {
        let cost = |failed, unfinished, attempts, gpu_hours| Cost {
            failed,
            unfinished,
            attempts,
            gpu_hours,
            ..Cost::default()
        };
        let rivals = [cost(1, 0, 9, 0.21), cost(5, 0, 2, 3.0)];
        assert_eq!(cell(&cost(1, 1, 3, 0.24), &rivals), "**1+1** / **3** / 0.2 / 0");
    }
}
