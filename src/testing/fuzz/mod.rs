//! Seeded mutation fuzzing of every parser that Slipway wrote. No input may panic, and each target
//! checks what must hold of an input that is accepted.
//!
//! `SLIPWAY_FUZZ=200 cargo test --lib fuzz::` runs 200 times as many cases, and `SLIPWAY_FUZZ_SEED`
//! chooses other ones.

mod documents;
mod protobuf;
mod values;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// What tends to break any parser.
const AWKWARD: [&str; 16] = [
    "0",
    "-1",
    "2147483648",
    "4294967295",
    "9223372036854775807",
    "99999999999999999999",
    "1e999",
    "é",
    "😀",
    "\0",
    "\n",
    " ",
    "\"",
    "\\",
    "\x1b[2J",
    "null",
];

struct Target<'a, S> {
    cases: u64,
    /// Valid inputs to start from.
    samples: &'a [S],
    /// Pieces of the format's syntax.
    tokens: &'a [&'a str],
}

impl<S: AsRef<[u8]>> Target<'_, S> {
    /// `check` says whether the parser accepted the input.
    fn bytes(&self, check: impl Fn(&[u8]) -> bool) {
        let setting =
            |name| std::env::var(name).map_or(1, |value| value.parse::<u64>().expect(name));
        let (cases, seed) = (self.cases * setting("SLIPWAY_FUZZ"), setting("SLIPWAY_FUZZ_SEED"));
        for sample in self.samples.iter().map(S::as_ref) {
            assert!(check(sample), "a sample is refused: {}", sample.escape_ascii());
        }
        let mut rng = Rng::with_seed(seed);
        let mut accepted = 0;
        for case in 0..cases {
            let mut input = rng.choice(self.samples).unwrap().as_ref().to_vec();
            for _ in 0..[1, 1, 2, 3, 8][rng.usize(..5)] {
                self.mutate(&mut input, &mut rng);
            }
            match catch_unwind(AssertUnwindSafe(|| check(&input))) {
                Ok(was_accepted) => accepted += u64::from(was_accepted),
                Err(_) => panic!("seed {seed}, case {case}: b\"{}\"", input.escape_ascii()),
            }
        }
        // A target that refuses nearly everything, or nothing, is not being exercised.
        assert!((cases / 50..cases).contains(&accepted), "{accepted} of {cases} were accepted");
    }

    fn text(&self, check: impl Fn(&str) -> bool) {
        self.bytes(|input| check(&String::from_utf8_lossy(input)));
    }

    fn mutate(&self, input: &mut Vec<u8>, rng: &mut Rng) {
        let piece = |of: &[u8], longest: usize, rng: &mut Rng| {
            let start = rng.usize(..=of.len());
            start..of.len().min(start + rng.usize(..=longest))
        };
        let mut place = piece(input, 3, rng);
        let replacement = match rng.u8(..7) {
            0 => input[place.clone()].iter().map(|byte| byte ^ (1 << rng.u8(..8))).collect(),
            1 => place.clone().map(|_| rng.u8(..)).collect(),
            2 => {
                place = piece(input, 40, rng);
                input[place.clone()].repeat(rng.usize(..4))
            }
            3 => {
                let other = rng.choice(self.samples).unwrap().as_ref();
                other[piece(other, 40, rng)].to_vec()
            }
            4 => rng.choice(AWKWARD).unwrap().into(),
            _ => (*rng.choice(self.tokens).unwrap()).into(),
        };
        input.splice(place, replacement);
    }
}
