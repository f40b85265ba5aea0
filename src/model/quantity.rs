//! Kubernetes resource quantities.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

const NANO: i128 = 1_000_000_000;
/// As in Kubernetes, nothing is larger than 2^63-1 units.
const LARGEST: i128 = i64::MAX as i128 * NANO;

/// An exact amount, in billionths: the finest that Kubernetes keeps.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a quantity such as 2, 500m, 1.5Gi or 1e6")]
pub struct QuantityError(String);

impl Quantity {
    pub const ZERO: Self = Self(0);

    pub const fn from_units(units: i64) -> Self {
        Self(units as i128 * NANO)
    }

    pub const fn from_nanos(nanos: i128) -> Self {
        Self(nanos)
    }

    pub const fn nanos(self) -> i128 {
        self.0
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / NANO as f64
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// The powers of ten and of two that a suffix stands for.
fn scale_of(suffix: &str) -> Option<(i64, u32)> {
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    if let Some((_, tens)) = DECIMAL.iter().zip((-9..).step_by(3)).find(|(s, _)| **s == suffix) {
        return Some((tens, 0));
    }
    if let Some((_, twos)) = BINARY.iter().zip((10..).step_by(10)).find(|(s, _)| **s == suffix) {
        return Some((0, twos));
    }
    Some((suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into(), 0))
}

/// `digits` x 10^`tens` x 2^`twos`, rounded up as Kubernetes does, for any number of digits.
fn magnitude(digits: &[u8], tens: i64, twos: u32) -> i128 {
    let dropped = usize::try_from(-tens).unwrap_or(0);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(dropped));
    let factor = 1i128 << twos;
    let whole =
        whole.iter().fold(0i128, |n, d| n.saturating_mul(10).saturating_add((d - b'0').into()));
    let whole = whole.saturating_mul(10i128.saturating_pow(tens.clamp(0, 40) as u32));
    // Past 20 leading zeros no factor can lift the fraction to a whole billionth.
    let zeros = std::iter::repeat_n(&b'0', (dropped - fraction.len()).min(20));
    let carried = fraction
        .iter()
        .rev()
        .chain(zeros)
        .fold(0i128, |carry, d| (carry + i128::from(d - b'0') * factor + 9) / 10);
    whole.saturating_mul(factor).saturating_add(carried).min(LARGEST)
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let invalid = || QuantityError(super::text::clip(text, 64).into_owned());
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (number, suffix) = unsigned.split_at(end.unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
            return Err(invalid());
        }
        let (tens, twos) = scale_of(suffix).ok_or_else(invalid)?;
        let digits = [whole.as_bytes(), fraction.as_bytes()].concat();
        let nanos = magnitude(&digits, tens + 9 - fraction.len() as i64, twos);
        Ok(Self(if text.starts_with('-') { -nanos } else { nanos }))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNITS: [(i128, &str); 6] = [
            (NANO << 30, "Gi"),
            (NANO << 20, "Mi"),
            (NANO << 10, "Ki"),
            (NANO, ""),
            (1_000_000, "m"),
            (1000, "u"),
        ];
        if self.0 == 0 {
            return f.write_str("0");
        }
        let (size, suffix) =
            UNITS.into_iter().find(|(size, _)| self.0 % size == 0).unwrap_or((1, "n"));
        write!(f, "{}{suffix}", self.0 / size)
    }
}

impl fmt::Debug for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    /// The API server writes strings; people also write bare numbers.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match Value::deserialize(deserializer)? {
            Value::String(text) => text,
            other => other.to_string(),
        };
        text.trim().parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        text.parse::<Quantity>().unwrap().to_string()
    }

    #[test]
    fn every_notation_is_read_exactly() {
        for (text, expected) in [
            ("0.1", "100m"),
            ("+.5", "500m"),
            ("2.", "2"),
            ("-1.5Gi", "-1536Mi"),
            ("129e3", "129000"),
            ("1E-3", "1m"),
            ("1k", "1000"),
            ("12345n", "12345n"),
            ("0.0009765625Ki", "1"),
            ("0Ei", "0"),
        ] {
            assert_eq!(canonical(text), expected, "{text}");
        }
    }

    #[test]
    fn the_tiny_rounds_up_and_the_huge_is_capped() {
        assert_eq!(canonical("0.1n"), "1n");
        assert_eq!(canonical("1e-2147483648"), "1n");
        assert_eq!(canonical("1e2147483647"), i64::MAX.to_string());
        assert_eq!(canonical("9000Ei"), i64::MAX.to_string());
    }

    #[test]
    fn what_is_no_quantity_is_refused() {
        for text in ["", ".", "-", "Gi", "1.2.3", "1GB", "1 Gi", "1e", "1e1.5", "--1", "1K"] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }
}
