//! The times in the annotations that say that a phase was reported.

use crate::model::{Time, keys};

/// When the run's end was reported, if it was and the time can be read.
pub fn end_reported_at<'a>(annotation: impl Fn(&str) -> Option<&'a str>) -> Option<Time> {
    [keys::SUCCEEDED_REPORTED, keys::FAILED_REPORTED]
        .into_iter()
        .filter_map(|key| read(annotation(key)?))
        .max()
}

/// Slipway writes RFC 3339, and Armada's executor `2025-01-02 03:04:05.6 +0000 UTC m=+7.8`.
fn read(stamp: &str) -> Option<Time> {
    stamp.parse().ok().or_else(|| {
        let mut words = stamp.split(' ');
        format!("{}T{}{}", words.next()?, words.next()?, words.next()?).parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamps_of_both_executors_are_read() {
        let time = "2025-01-02T02:04:05.6Z".parse().ok();
        assert_eq!(read("2025-01-02T02:04:05.6Z"), time);
        assert_eq!(read("2025-01-02 03:04:05.600000001 +0100 CET m=+7.8"), time);
        assert_eq!(read("true"), None);
    }
}
