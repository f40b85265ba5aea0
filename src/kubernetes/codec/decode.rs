//! The API server's replies. What is watched comes in protobuf, and other lists come in JSON.

use bytes::{Buf, Bytes, BytesMut};

use crate::model::protobuf::{self, Merge, View, content, messages, repeated};
use crate::model::{ApiError, ErrorKind, Text};

pub const JSON: &str = "application/json";
pub const PROTOBUF: &str = "application/vnd.kubernetes.protobuf";

// Field numbers, from Kubernetes' `generated.proto` files.
const LIST_METADATA: u32 = 1;
const LIST_ITEMS: u32 = 2;
const WATCH_EVENT_TYPE: u32 = 1;
const WATCH_EVENT_OBJECT: u32 = 2;
const EXTENSION_RAW: u32 = 1;

messages! {
    pub struct AnyObject {
        pub metadata: ObjectMeta = 1,
    }

    pub struct ObjectMeta {
        pub namespace: Text = 3,
        pub name: Text = 1,
        pub uid: Text = 5,
        pub resource_version: Text = 6,
    }

    pub struct ListMeta {
        pub resource_version: Text = 2,
        pub r#continue: String = 3,
    }

    /// What the API server says when it will not do something.
    pub struct Status {
        pub code: u16 = 6,
        pub message: String = 3,
    }
}

impl View for AnyObject {
    type Message = AnyObject;
}

impl View for Status {
    type Message = Status;
}

/// A refusal that a proxy wrote is in JSON, whatever was asked for.
pub fn object<T: View>(body: &[u8]) -> Result<T, ApiError> {
    Ok(match protobuf::unwrap(body) {
        Some(message) => T::from_protobuf(message?)?,
        None => serde_json::from_slice(body)?,
    })
}

fn message(body: &[u8]) -> Result<&[u8], ApiError> {
    let other = || ApiError::new(ErrorKind::Inconclusive, "the reply is not in protobuf");
    Ok(protobuf::unwrap(body).ok_or_else(other)??)
}

/// An object that is known to exist, even if it does not decode.
pub struct Item<T> {
    pub meta: ObjectMeta,
    pub object: Result<T, ApiError>,
}

impl<T: View> Item<T> {
    pub fn read(message: &[u8]) -> Result<Self, ApiError> {
        let meta = AnyObject::decode(message)?.metadata;
        Ok(Self { meta, object: T::from_protobuf(message).map_err(ApiError::from) })
    }
}

pub struct Page<T> {
    pub meta: ListMeta,
    pub items: Vec<Item<T>>,
}

impl<T: View> Page<T> {
    pub fn read(body: &[u8]) -> Result<Self, ApiError> {
        let list = message(body)?;
        let meta = ListMeta::decode(content(list, LIST_METADATA)?)?;
        let items = repeated(list, &[LIST_ITEMS])?.into_iter().map(Item::read);
        Ok(Self { meta, items: items.collect::<Result<_, _>>()? })
    }
}

/// One change, with its object out of its envelope and still encoded.
pub struct Frame {
    pub kind: Text,
    pub object: Bytes,
}

impl Frame {
    /// Takes the first frame off `buffer`, if all of it is there.
    pub fn split(buffer: &mut BytesMut) -> Result<Option<Self>, ApiError> {
        let Some((length, rest)) = buffer.split_first_chunk() else { return Ok(None) };
        let length = u32::from_be_bytes(*length) as usize;
        if rest.len() < length {
            return Ok(None);
        }
        buffer.advance(size_of::<u32>());
        let frame = buffer.split_to(length).freeze();
        let kind = Text::decode(content(&frame, WATCH_EVENT_TYPE)?)?;
        let object = content(content(&frame, WATCH_EVENT_OBJECT)?, EXTENSION_RAW)?;
        Ok(Some(Self { kind, object: frame.slice_ref(message(object)?) }))
    }
}
