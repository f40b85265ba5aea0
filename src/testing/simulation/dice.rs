//! The one source of chance in a run.

use std::time::Duration;

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        chance > 0 && self.0.u32(..100) < chance
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn millis(&mut self, least: u64, most: u64) -> Duration {
        Duration::from_micros(self.0.u64(least * 1000..=most * 1000))
    }

    /// A few milliseconds as a rule. With the given chance it is late, by up to one of three orders of magnitude.
    pub fn lag(&mut self, chance_of_late: u32) -> Duration {
        let most = if self.percent(chance_of_late) { self.pick(&[500, 4000, 25_000]) } else { 20 };
        self.millis(1, most)
    }
}
