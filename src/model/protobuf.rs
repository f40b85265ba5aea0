//! Reads Kubernetes' protobuf into the same structs as its JSON.
//!
//! The API server encodes it several times faster, and what is not wanted is skipped by its length.

use std::collections::BTreeMap;

use prost::encoding::{WireType, decode_key, decode_varint};

use super::{Quantity, Resources, Text, Time};

/// Begins every object that Kubernetes has encoded so.
const MAGIC: &[u8] = b"k8s\0";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed protobuf: {0}")]
pub struct Malformed(&'static str);

/// One occurrence of a field.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

/// What a field can be read into.
pub trait Merge<'a>: Default {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed>;

    /// Whether JSON would have `null` for this.
    fn is_null(_: Value<'a>) -> bool {
        false
    }

    fn decode(message: &'a [u8]) -> Result<Self, Malformed> {
        Self::read(Value::Bytes(message))
    }

    fn read(value: Value<'a>) -> Result<Self, Malformed> {
        let mut fresh = Self::default();
        fresh.merge(value)?;
        Ok(fresh)
    }
}

/// Gives each field of a struct its number. One that is left out does not compile, so JSON and
/// protobuf cannot drift apart.
macro_rules! field_numbers {
    ($($message:ty { $($field:ident = $number:literal),* $(,)? })*) => {$(
        impl<'a> $crate::model::protobuf::Merge<'a> for $message {
            fn merge(
                &mut self,
                value: $crate::model::protobuf::Value<'a>,
            ) -> Result<(), $crate::model::protobuf::Malformed> {
                let Self { $($field),* } = self;
                value.for_each_field(|number, value| match number {
                    $($number => $crate::model::protobuf::Merge::merge($field, value),)*
                    _ => Ok(()),
                })
            }
        }
    )*};
}
pub(crate) use field_numbers;

/// The message within an object's envelope. `None` if this is not protobuf.
pub fn unwrap(object: &[u8]) -> Option<Result<&[u8], Malformed>> {
    #[derive(Default)]
    struct Envelope<'a> {
        raw: &'a [u8],
    }
    field_numbers!(Envelope<'a> { raw = 2 });
    Some(Envelope::decode(object.strip_prefix(MAGIC)?).map(|envelope| envelope.raw))
}

impl<'a> Value<'a> {
    pub fn for_each_field(
        self,
        mut visit: impl FnMut(u32, Value<'a>) -> Result<(), Malformed>,
    ) -> Result<(), Malformed> {
        let mut rest = self.bytes()?;
        while !rest.is_empty() {
            let (number, wire_type) = decode_key(&mut rest).map_err(|_| Malformed("a bad key"))?;
            let mut varint = || decode_varint(&mut rest).map_err(|_| Malformed("a bad number"));
            let length = match wire_type {
                WireType::Varint => {
                    visit(number, Value::Number(varint()?))?;
                    continue;
                }
                WireType::LengthDelimited => usize::try_from(varint()?).unwrap_or(usize::MAX),
                WireType::SixtyFourBit => 8,
                WireType::ThirtyTwoBit => 4,
                WireType::StartGroup | WireType::EndGroup => return Err(Malformed("a group")),
            };
            let content = rest.split_off(..length).ok_or(Malformed("it is cut short"))?;
            visit(number, Value::Bytes(content))?;
        }
        Ok(())
    }

    fn bytes(self) -> Result<&'a [u8], Malformed> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            Self::Number(_) => Err(Malformed("a number in place of text")),
        }
    }

    fn number(self) -> Result<u64, Malformed> {
        match self {
            Self::Number(number) => Ok(number),
            Self::Bytes(_) => Err(Malformed("text in place of a number")),
        }
    }
}

macro_rules! scalars {
    ($($scalar:ty: |$value:ident| $read:expr;)*) => {$(
        impl<'a> Merge<'a> for $scalar {
            fn merge(&mut self, $value: Value<'a>) -> Result<(), Malformed> {
                *self = $read;
                Ok(())
            }
        }
    )*};
}

scalars! {
    bool: |value| value.number()? != 0;
    u16: |value| value.number()? as u16;
    i32: |value| value.number()? as i32;
    i64: |value| value.number()? as i64;
    &'a [u8]: |value| value.bytes()?;
    String: |value| String::from_utf8_lossy(value.bytes()?).into_owned();
    Text: |value| text(value.bytes()?);
}

/// Go's strings need not be UTF-8, and a termination message often is not.
fn text(bytes: &[u8]) -> Text {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), Text::new)
}

impl<'a, T: Merge<'a>> Merge<'a> for Option<T> {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        if T::is_null(value) { Ok(()) } else { self.get_or_insert_default().merge(value) }
    }
}

impl<'a, T: Merge<'a>> Merge<'a> for Vec<T> {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        self.push(T::read(value)?);
        Ok(())
    }
}

fn entry<'a, V: Merge<'a>>(entry: Value<'a>) -> Result<(Text, V), Malformed> {
    let (mut key, mut value) = (Text::default(), V::default());
    entry.for_each_field(|number, field| match number {
        1 => key.merge(field),
        2 => value.merge(field),
        _ => Ok(()),
    })?;
    Ok((key, value))
}

impl<'a> Merge<'a> for BTreeMap<Text, Text> {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        self.extend([entry(value)?]);
        Ok(())
    }
}

impl<'a> Merge<'a> for Resources {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        self.extend([entry::<Quantity>(value)?]);
        Ok(())
    }
}

impl<'a> Merge<'a> for Quantity {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        value.for_each_field(|number, value| {
            if number == 1 {
                *self = text(value.bytes()?).parse().map_err(|_| Malformed("a bad quantity"))?;
            }
            Ok(())
        })
    }
}

impl<'a> Merge<'a> for Time {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        #[derive(Default)]
        struct Timestamp {
            seconds: i64,
            nanos: i64,
        }
        field_numbers!(Timestamp { seconds = 1, nanos = 2 });
        let Timestamp { seconds, nanos } = Timestamp::read(value)?;
        *self = Self::from_micros(seconds.saturating_mul(1_000_000).saturating_add(nanos / 1000));
        Ok(())
    }

    fn is_null(value: Value<'a>) -> bool {
        matches!(value, Value::Bytes([]))
    }
}

/// A view that can be read from protobuf as well as from JSON.
pub trait FromProtobuf: Sized {
    fn from_protobuf(message: &[u8]) -> Result<Self, Malformed>;
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::{Event, Node, Pod};

    fn field(number: u8, content: &[u8]) -> Vec<u8> {
        let mut field = Vec::new();
        prost::encoding::bytes::encode(number.into(), &content.to_vec(), &mut field);
        field
    }

    #[test]
    fn a_message_that_is_not_utf_8_is_still_read() {
        let pod = Pod::from_protobuf(&field(3, &field(3, b"caf\xe9"))).unwrap();
        assert_eq!(pod.message, "caf\u{fffd}");
    }

    #[test]
    fn an_empty_time_is_no_time() {
        let deletion = |time| Pod::from_protobuf(&field(1, &field(9, time))).unwrap().deletion;
        assert_eq!(deletion(&[]), None);
        assert_eq!(deletion(&[8, 5]), Some(Time::from_micros(5_000_000)));
    }

    /// Well-formed messages of arbitrary fields, which reach deeper than random bytes would.
    fn message() -> impl Strategy<Value = Vec<u8>> {
        let number = (1..16u8, any::<u64>()).prop_map(|(number, value)| {
            let mut field = Vec::new();
            prost::encoding::uint64::encode(number.into(), &value, &mut field);
            field
        });
        prop_oneof![number, prop::collection::vec(any::<u8>(), 0..4)].prop_recursive(
            6,
            40,
            3,
            |inner| {
                let nested = (1..12u8, inner).prop_map(|(number, content)| field(number, &content));
                prop::collection::vec(nested, 1..3).prop_map(|fields| fields.concat())
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_message_panics_and_none_decodes_with_a_field_cut_short(message in message()) {
            let _ = (Pod::from_protobuf(&message), Node::from_protobuf(&message), Event::from_protobuf(&message));
            let whole = field(1, &message);
            prop_assert!(Pod::from_protobuf(&whole[..whole.len() - 1]).is_err());
        }
    }
}
