//! The main results as small bar charts, each on a linear scale of its own.

use super::Measure::{self, *};
use super::report::number;
use super::{Results, Who};

const PANELS: [Measure; 6] =
    [HandBackMedianMs, LaunchesPerSecond, BurstSeconds, CpuMsPerJob, PeakMib, IdleMillicores];
const BARS: [(Who, &str); 4] = [
    (Who::Floor, "#8c959f"),
    (Who::Slipway, "#0969da"),
    (Who::ArmadaTuned, "#e0a36a"),
    (Who::Armada, "#bc4c00"),
];
const PANEL_WIDTH: usize = 400;
const PANEL_HEIGHT: usize = 130;
const ROW_HEIGHT: usize = 22;
const LONGEST_BAR: f64 = 220.0;

pub fn draw(results: &Results) -> String {
    let (width, height) = (2 * PANEL_WIDTH, PANELS.len() / 2 * PANEL_HEIGHT + 10);
    let panels = PANELS.iter().enumerate().map(|(index, measure)| {
        let (x, y) = (index % 2 * PANEL_WIDTH + 16, index / 2 * PANEL_HEIGHT + 26);
        format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", panel(results, *measure))
    });
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" \
         font-family=\"sans-serif\" font-size=\"13\" fill=\"#1f2328\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
        panels.collect::<String>()
    )
}

fn panel(results: &Results, measure: Measure) -> String {
    let measured = |&(who, colour)| Some((who, colour, results.get(measure, who)?.median));
    let bars: Vec<(Who, &str, f64)> = BARS.iter().filter_map(measured).collect();
    let most = bars.iter().map(|bar| bar.2).fold(f64::MIN_POSITIVE, f64::max);
    let better = if measure == LaunchesPerSecond { "more" } else { "less" };
    let title = format!(
        "<text><tspan font-weight=\"bold\">{}</tspan>, {better} is better</text>\n",
        measure.title()
    );
    let rows = bars.iter().zip(1..).map(|((who, colour, value), row)| {
        let (y, length) = (row * ROW_HEIGHT, (value / most * LONGEST_BAR).max(1.0));
        format!(
            "<text y=\"{y}\">{}</text>\
             <rect x=\"104\" y=\"{}\" width=\"{length:.1}\" height=\"15\" fill=\"{colour}\"/>\
             <text x=\"{:.1}\" y=\"{y}\">{}</text>\n",
            who.title(),
            y - 12,
            length + 110.0,
            number(*value)
        )
    });
    title + &rows.collect::<String>()
}
