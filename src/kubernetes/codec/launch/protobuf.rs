//! Reads and writes protobuf field by field, so that fields unknown to this program pass through untouched.

use prost::encoding::{WireType, decode_key, decode_varint, encode_key, encode_varint};

/// The bytes are not a protobuf message.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed;

/// One field of a message.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub number: u32,
    /// The field as it was written, key included.
    pub raw: &'a [u8],
    delimited: Option<&'a [u8]>,
}

impl<'a> Field<'a> {
    /// The content of a field that must be a string or a message.
    pub fn content(&self) -> Result<&'a [u8], Malformed> {
        self.delimited.ok_or(Malformed)
    }
}

/// The fields of `message` in order. It ends after the first error.
pub fn fields(mut message: &[u8]) -> impl Iterator<Item = Result<Field<'_>, Malformed>> {
    std::iter::from_fn(move || {
        if message.is_empty() {
            return None;
        }
        let split = split_field(message);
        message = split.as_ref().map_or(&[], |(_, rest)| rest);
        Some(split.map(|(field, _)| field))
    })
}

fn split_field(message: &[u8]) -> Result<(Field<'_>, &[u8]), Malformed> {
    let mut cursor = message;
    let (number, wire_type) = decode_key(&mut cursor).map_err(|_| Malformed)?;
    let mut varint = || decode_varint(&mut cursor).map_err(|_| Malformed);
    let length = match wire_type {
        WireType::Varint => varint().map(|_| 0)?,
        WireType::SixtyFourBit => 8,
        WireType::ThirtyTwoBit => 4,
        WireType::LengthDelimited => usize::try_from(varint()?).map_err(|_| Malformed)?,
        // Kubernetes has no groups.
        WireType::StartGroup | WireType::EndGroup => return Err(Malformed),
    };
    let (content, rest) = cursor.split_at_checked(length).ok_or(Malformed)?;
    let raw = message.get(..message.len() - rest.len()).ok_or(Malformed)?;
    let delimited = (wire_type == WireType::LengthDelimited).then_some(content);
    Ok((Field { number, raw, delimited }, rest))
}

/// A string field as Go would decode it: the last one wins, and an absent one is empty.
pub fn string(message: &[u8], number: u32) -> Result<&[u8], Malformed> {
    let mut value: &[u8] = &[];
    for field in fields(message) {
        let field = field?;
        if field.number == number {
            value = field.content()?;
        }
    }
    Ok(value)
}

/// A message being written.
#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    /// Starts from `message`, less the fields with these numbers.
    pub fn without(message: &[u8], numbers: &[u32]) -> Result<Self, Malformed> {
        let mut writer = Self(Vec::with_capacity(message.len()));
        for field in fields(message) {
            let field = field?;
            if !numbers.contains(&field.number) {
                writer.copy(field);
            }
        }
        Ok(writer)
    }

    pub fn copy(&mut self, field: Field<'_>) {
        self.0.extend_from_slice(field.raw);
    }

    /// Adds a string or a nested message.
    pub fn put(&mut self, number: u32, content: impl AsRef<[u8]>) {
        let content = content.as_ref();
        self.open(number, content.len());
        self.0.extend_from_slice(content);
    }

    /// Adds a message of two strings numbered 1 and 2: a map entry, an `EnvVar` or a `TypeMeta`.
    pub fn put_pair(&mut self, number: u32, first: &str, second: &str) {
        let size = |text: &str| 1 + prost::length_delimiter_len(text.len()) + text.len();
        self.open(number, size(first) + size(second));
        self.put(1, first);
        self.put(2, second);
    }

    fn open(&mut self, number: u32, length: usize) {
        encode_key(number, WireType::LengthDelimited, &mut self.0);
        encode_varint(length as u64, &mut self.0);
    }

    pub fn finish(self) -> Vec<u8> {
        self.0
    }
}

impl AsRef<[u8]> for Writer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
