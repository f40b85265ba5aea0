//! Durations as Go writes them: `300ms`, `1.5h`, `2h45m`.

use std::time::Duration;

use jiff::fmt::friendly::{Spacing, SpanPrinter};

const SECOND: u64 = 1_000_000_000;
const MAX_NANOS: u64 = i64::MAX as u64;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("not a duration such as 90s or 1h30m (the units are h, m, s, ms, us and ns)")]
    Malformed,
    #[error("a negative duration")]
    Negative,
    #[error("longer than the longest duration, 292 years")]
    TooLong,
}

/// Accepts what Go's `time.ParseDuration` does, except a duration below zero.
pub fn parse_duration(text: &str) -> Result<Duration, Error> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Ok(Duration::ZERO);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: u64 = 0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c)).ok_or(Error::Malformed)?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        let sum = total.checked_add(nanoseconds(number, unit)?);
        total = sum.filter(|sum| *sum <= MAX_NANOS).ok_or(Error::TooLong)?;
        rest = tail;
        if rest.is_empty() {
            let negative = total > 0 && text.starts_with('-');
            return if negative { Err(Error::Negative) } else { Ok(Duration::from_nanos(total)) };
        }
    }
}

fn nanoseconds(number: &str, unit: &str) -> Result<u64, Error> {
    let unit = match unit {
        "h" => 3600 * SECOND,
        "m" => 60 * SECOND,
        "s" => SECOND,
        "ms" => 1_000_000,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1000,
        "ns" => 1,
        _ => return Err(Error::Malformed),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return Err(Error::Malformed);
    }
    let whole: u64 = if whole.is_empty() { 0 } else { whole.parse().or(Err(Error::TooLong))? };
    let digits = fraction.bytes().rev().map(|digit| u64::from(digit - b'0'));
    let part = digits.fold(0, |below, digit| (digit * unit + below) / 10);
    whole.checked_mul(unit).and_then(|nanos| nanos.checked_add(part)).ok_or(Error::TooLong)
}

/// The short form, which Go reads too: `5m` rather than `5m0s`.
pub fn format_duration(duration: Duration) -> String {
    let printer = SpanPrinter::new().spacing(Spacing::None);
    printer.unsigned_duration_to_string(&duration).replace('\u{b5}', "u")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_that_go_accepts_is_read() {
        for (text, nanos) in [
            ("0", 0),
            ("-0", 0),
            ("-0s", 0),
            ("+5s", 5 * SECOND),
            ("1.5h", 5400 * SECOND),
            ("1m1h1m", 3720 * SECOND),
            (".5s", SECOND / 2),
            ("1.s", SECOND),
            ("1\u{b5}s1\u{3bc}s1us", 3000),
            ("1.9ns", 1),
            ("0.100000000000000000000000h", 360 * SECOND),
            ("9223372036854775807ns", MAX_NANOS),
        ] {
            assert_eq!(parse_duration(text), Ok(Duration::from_nanos(nanos)), "{text}");
        }
    }

    #[test]
    fn what_go_refuses_is_refused() {
        for text in
            ["", "5", "s", ".s", "-", "1d", "1 s", " 1s", "1S", "1.2.3s", "1h-5m", "1e3s", "1h5"]
        {
            assert_eq!(parse_duration(text), Err(Error::Malformed), "{text}");
        }
        for text in ["9223372036854775808ns", "2562048h", "99999999999999999999s", "2562047h1h"] {
            assert_eq!(parse_duration(text), Err(Error::TooLong), "{text}");
        }
        assert_eq!(parse_duration("-1ns"), Err(Error::Negative));
    }

    #[test]
    fn durations_are_written_without_empty_units() {
        for text in ["0s", "5m", "1h30s", "1s500ms", "1ms2us", "100h1ns"] {
            assert_eq!(format_duration(parse_duration(text).unwrap()), text);
        }
    }
}
