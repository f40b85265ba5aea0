//! Parts of a spec that are only ever compared between pods, reduced to a hash as they are read.
//!
//! JSON and protobuf give different hashes. No process compares pods from both.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::model::digest;
use crate::model::protobuf::{Malformed, Merge, Value};

#[derive(Clone, Copy, Default, Hash)]
pub struct Digest(u64);

/// A part that is also read.
#[derive(Default)]
pub struct Digested<T>(pub T, pub Digest);

impl Digest {
    pub fn add(&mut self, part: impl std::hash::Hash) {
        self.0 = digest((self.0, part));
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(digest(Json::deserialize(deserializer)?)))
    }
}

impl<'a> Merge<'a> for Digest {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        self.add(value);
        Ok(())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Digested<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        Ok(Self(T::deserialize(&json).map_err(D::Error::custom)?, Digest(digest(&json))))
    }
}

impl<'a, T: Merge<'a>> Merge<'a> for Digested<T> {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        self.1.merge(value)?;
        self.0.merge(value)
    }
}
