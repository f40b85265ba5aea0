//! Amounts of named resources.

use std::collections::BTreeMap;
use std::ops::{AddAssign, SubAssign};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Quantity, Text};

/// A short list, sorted by name: smaller and faster than a map at this size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resources(Vec<(Text, Quantity)>);

impl Resources {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Zero for a resource that is not listed.
    pub fn get(&self, name: &str) -> Quantity {
        self.0.iter().find(|(listed, _)| listed == name).map_or(Quantity::ZERO, |entry| entry.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Text, Quantity)> {
        self.0.iter().map(|(name, quantity)| (name, *quantity))
    }

    /// The extended resources: those that a device plugin offers.
    pub fn devices(&self) -> impl Iterator<Item = (&Text, Quantity)> {
        self.iter().filter(|(name, amount)| name.contains('/') && *amount > Quantity::ZERO)
    }

    /// Raises each amount to at least that of `other`.
    pub fn raise_to(&mut self, other: &Self) {
        other.iter().for_each(|(name, amount)| self.update(name, |own| own.max(amount)));
    }

    fn update(&mut self, name: &Text, change: impl FnOnce(Quantity) -> Quantity) {
        match self.0.binary_search_by(|(listed, _)| listed.cmp(name)) {
            Ok(index) => self.0[index].1 = change(self.0[index].1),
            Err(index) => {
                self.0.reserve_exact(1);
                self.0.insert(index, (name.clone(), change(Quantity::ZERO)));
            }
        }
    }
}

impl AddAssign<&Self> for Resources {
    fn add_assign(&mut self, other: &Self) {
        other.iter().for_each(|(name, amount)| self.update(name, |own| own + amount));
    }
}

impl SubAssign<&Self> for Resources {
    fn sub_assign(&mut self, other: &Self) {
        other.iter().for_each(|(name, amount)| self.update(name, |own| own - amount));
    }
}

/// Amounts of the same name add up.
impl Extend<(Text, Quantity)> for Resources {
    fn extend<I: IntoIterator<Item = (Text, Quantity)>>(&mut self, amounts: I) {
        amounts.into_iter().for_each(|(name, amount)| self.update(&name, |own| own + amount));
    }
}

impl FromIterator<(Text, Quantity)> for Resources {
    fn from_iter<I: IntoIterator<Item = (Text, Quantity)>>(amounts: I) -> Self {
        let mut resources = Self::default();
        resources.extend(amounts);
        resources
    }
}

impl Serialize for Resources {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Resources {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(BTreeMap::deserialize(deserializer)?.into_iter().collect()))
    }
}
