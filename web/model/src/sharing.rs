//! Two wrappers that keep large answers cheap for the page's main thread.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{pack, unpack};

/// Clones and compares by identity, so that a signal can tell at once whether it changed.
#[derive(Default)]
pub struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Serialize> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize(self, serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::new)
    }
}

/// A list that travels as bytes and is decoded only if someone looks at it.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Lazy<T> {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    #[serde(skip)]
    items: OnceLock<Vec<T>>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { bytes: Vec::new(), items: OnceLock::new() }
    }
}

impl<T: Serialize> Lazy<T> {
    pub fn new(items: &[T]) -> Self {
        Self { bytes: pack(&items), items: OnceLock::new() }
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items.get_or_init(|| if self.bytes.is_empty() { Vec::new() } else { unpack(&self.bytes) })
    }
}
