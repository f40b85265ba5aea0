use std::fmt;
use std::sync::Arc;

use ::config::Value;
use regex::{Regex, RegexBuilder};

use super::go_regexp;
use super::problem::{Location, quoted};
use super::read::Reader;
use super::schema::{Setting, Shape};

const MAX_SOURCE_BYTES: usize = 8 << 10;
const MAX_PATTERNS: usize = 1000;
/// Compiled sizes. A short pattern such as `\pL{50}` can be large, so only a few may be.
const SMALL_BYTES: usize = 64 << 10;
const LARGE_BYTES: usize = 2 << 20;
const MAX_LARGE_PATTERNS: usize = 32;

/// A regular expression with Go's syntax and meaning. Matching takes linear time.
#[derive(Clone, Default)]
pub struct Pattern {
    source: Arc<str>,
    /// `None` for the empty pattern, which matches everything.
    regex: Option<Regex>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("is not a valid regexp: {0}")]
    Syntax(String),
    #[error("is longer than the limit of {MAX_SOURCE_BYTES} bytes for a regexp")]
    TooLong,
    #[error("is too complex a regexp; use fewer counted repetitions")]
    TooComplex,
    #[error("is past the limit of {MAX_PATTERNS} regexps, {MAX_LARGE_PATTERNS} of them complex")]
    TooMany,
}

/// How much of the limits on regexps a configuration has used.
#[derive(Default)]
pub struct Budget {
    patterns: usize,
    large: usize,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, Error> {
        Self::within(source, &mut Budget::default())
    }

    fn within(source: &str, used: &mut Budget) -> Result<Self, Error> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(Error::TooLong);
        }
        used.patterns += 1;
        if used.patterns > MAX_PATTERNS {
            return Err(Error::TooMany);
        }
        let rewritten = go_regexp::rewrite(source).map_err(|cause| Error::Syntax(cause.into()))?;
        let regex = match compile(&rewritten, SMALL_BYTES) {
            Err(Error::TooComplex) if used.large == MAX_LARGE_PATTERNS => Err(Error::TooMany),
            Err(Error::TooComplex) => {
                used.large += 1;
                compile(&rewritten, LARGE_BYTES)
            }
            compiled => compiled,
        }?;
        Ok(Self { source: source.into(), regex: Some(regex) })
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex.as_ref().is_none_or(|regex| regex.is_match(text))
    }

    /// The leftmost match.
    pub fn find<'t>(&self, text: &'t str) -> Option<&'t str> {
        match &self.regex {
            Some(regex) => regex.find(text).map(|found| found.as_str()),
            None => Some(""),
        }
    }
}

fn compile(rewritten: &str, size_limit: usize) -> Result<Regex, Error> {
    RegexBuilder::new(rewritten).size_limit(size_limit).build().map_err(|error| match error {
        // The rest of the message draws the rewritten pattern, which its author never saw.
        regex::Error::Syntax(message) => {
            Error::Syntax(message.rsplit("error: ").next().unwrap_or_default().into())
        }
        _ => Error::TooComplex,
    })
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}/", self.source)
    }
}

impl Setting for Pattern {
    fn shape() -> Shape {
        Shape::Scalar("regexp")
    }

    fn read(value: &Value, at: &Location, reader: &mut Reader) -> Option<Self> {
        let source = reader.scalar(value, at, "a regexp (quote one that begins with [ or {)")?;
        match Self::within(&source, &mut reader.patterns) {
            Ok(pattern) => Some(pattern),
            Err(error) => reader.reject(at, format!("{} {error}", quoted(&source))),
        }
    }

    fn show(&self) -> serde_json::Value {
        self.as_str().into()
    }
}
