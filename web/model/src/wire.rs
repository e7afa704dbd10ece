//! Messages as bytes.
//!
//! The format is postcard, which names no fields. So a message's types must not be untagged or
//! flattened, nor skip fields by their value.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn pack(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain data")
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the page and its workers are of one release")
}
