//! Reads the files that people hand to Slipway, within the limits of `docs/limits.md`.

mod documents;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use documents::{documents, documents_within};

const MIB: usize = 1 << 20;

/// As much as a ConfigMap or Secret can hold.
pub const CONFIG_BYTES: usize = MIB;
pub const JOB_FILE_BYTES: usize = 16 * MIB;
pub const EXPLAIN_BYTES: usize = 32 * MIB;

/// What is wrong with an input. The caller names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("is larger than the limit of {} MiB", .0.div_ceil(MIB))]
    TooLarge(usize),
    #[error("is not UTF-8 or UTF-16 text (see line {0})")]
    NotText(usize),
    #[error("is not valid YAML or JSON: {0}")]
    Syntax(String),
    #[error("{0}")]
    TooComplex(String),
}

/// The text of a file, or of standard input for `-`. Reading stops at the limit.
pub fn read(path: &Path, max_bytes: usize) -> Result<String, Error> {
    if path == Path::new("-") {
        return read_from(io::stdin().lock(), max_bytes);
    }
    read_from(File::open(path).map_err(Error::Unreadable)?, max_bytes)
}

fn read_from(source: impl Read, max_bytes: usize) -> Result<String, Error> {
    let mut bytes = Vec::new();
    source.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(Error::Unreadable)?;
    if bytes.len() > max_bytes {
        return Err(Error::TooLarge(max_bytes));
    }
    decode(&bytes)
}

/// UTF-8 or UTF-16, with or without a byte order mark, as text with Unix line ends.
pub fn decode(bytes: &[u8]) -> Result<String, Error> {
    // Without a mark, UTF-16 shows in the zero half of its first character, which is ASCII.
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    }?;
    if let Some((before, _)) = text.split_once('\0') {
        return Err(not_text_after(before.as_bytes()));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn utf8(bytes: &[u8]) -> Result<String, Error> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok(text.to_owned()),
        Err(error) => Err(not_text_after(&bytes[..error.valid_up_to()])),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Error> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| not_text_after(text.as_bytes()))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(not_text_after(text.as_bytes())) }
}

fn not_text_after(good: &[u8]) -> Error {
    Error::NotText(good.split(|&byte| byte == b'\n').count())
}
