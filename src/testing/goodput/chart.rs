//! Lost GPU-hours as one stacked bar for each executor.

use super::benchmark::CAUSES;
use super::ledger::Ledger;

const COLOURS: [&str; 5] = ["#bc4c00", "#e0a36a", "#0969da", "#8c959f", "#8250df"];
const LEFT: f64 = 190.0;
const LONGEST_BAR: f64 = 520.0;

pub fn draw(names: &[&str], ledgers: &[Ledger]) -> String {
    let most = ledgers.iter().map(|it| it.lost(|_, _| true)).fold(f64::MIN_POSITIVE, f64::max);
    let mut parts = vec![
        r#"<text x="16" y="26" font-weight="bold">GPU-hours lost, by cause</text>"#.to_owned(),
    ];
    for ((name, ledger), y) in names.iter().zip(ledgers).zip((58..).step_by(30)) {
        parts.push(format!(r#"<text x="16" y="{y}">{name}</text>"#));
        let mut x = LEFT;
        for ((cause, _), colour) in CAUSES.iter().zip(COLOURS) {
            let (top, width) = (y - 15, ledger.lost(|it, _| it == *cause) / most * LONGEST_BAR);
            parts.push(format!(
                r#"<rect x="{x:.1}" y="{top}" width="{width:.1}" height="20" fill="{colour}"/>"#
            ));
            x += width;
        }
        parts.push(format!(
            r#"<text x="{:.1}" y="{y}">{:.0}</text>"#,
            x + 6.0,
            ledger.lost(|_, _| true)
        ));
    }
    let legend = 53 + 30 * names.len();
    let (baseline, height) = (legend + 11, legend + 29);
    for (((_, title), colour), x) in CAUSES.iter().zip(COLOURS).zip((16..).step_by(150)) {
        parts.push(format!(
            r#"<rect x="{x}" y="{legend}" width="12" height="12" fill="{colour}"/>"#
        ));
        parts.push(format!(r#"<text x="{}" y="{baseline}">{title}</text>"#, x + 17));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 800 {height}\" width=\"800\" \
         font-family=\"sans-serif\" font-size=\"13\" fill=\"#1f2328\">\n\
         <rect width=\"800\" height=\"{height}\" fill=\"#fff\"/>\n{}\n</svg>\n",
        parts.join("\n")
    )
}
