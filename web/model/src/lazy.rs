//! Lists that travel beside a message, as its cargo, and are decoded only if someone looks at them.
//!
//! A large shader's listings have many megabytes. The page leaves them in the buffer that the worker handed over,
//! since even one copy into fresh memory can hold up typing.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{pack, unpack};

pub trait Cargo: Send + Sync + 'static {
    fn read(&self, bytes: Range<usize>) -> Cow<'_, [u8]>;
}

impl Cargo for Vec<u8> {
    fn read(&self, bytes: Range<usize>) -> Cow<'_, [u8]> {
        self[bytes].into()
    }
}

// serde has no way to pass these down to the lists.
thread_local! {
    static OUTGOING: RefCell<Vec<u8>> = RefCell::default();
    static INCOMING: RefCell<Option<Arc<dyn Cargo>>> = RefCell::default();
}

/// The bytes of a message that holds [`Lazy`] lists, and then those of its cargo.
pub fn pack_with_cargo(message: &impl Serialize) -> (Vec<u8>, Vec<u8>) {
    (pack(message), OUTGOING.take())
}

pub fn unpack_with_cargo<T: DeserializeOwned>(bytes: &[u8], cargo: impl Cargo) -> T {
    INCOMING.set(Some(Arc::new(cargo)));
    let message = unpack(bytes);
    INCOMING.take();
    message
}

pub struct Lazy<T> {
    cargo: Arc<dyn Cargo>,
    bytes: Range<usize>,
    items: OnceLock<Vec<T>>,
}

impl<T: Serialize> Lazy<T> {
    pub fn new(items: &[T]) -> Self {
        let packed = pack(&items);
        Self { bytes: 0..packed.len(), cargo: Arc::new(packed), items: OnceLock::new() }
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { cargo: Arc::new(Vec::new()), bytes: 0..0, items: OnceLock::new() }
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        let decode = || unpack(&self.cargo.read(self.bytes.clone()));
        self.items.get_or_init(|| if self.bytes.is_empty() { Vec::new() } else { decode() })
    }
}

impl<T> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let load = |outgoing: &mut Vec<u8>| {
            let start = outgoing.len();
            outgoing.extend_from_slice(&self.cargo.read(self.bytes.clone()));
            start..outgoing.len()
        };
        OUTGOING.with_borrow_mut(load).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let cargo = INCOMING
            .with_borrow(Clone::clone)
            .expect("a message with lists is unpacked with its cargo");
        Ok(Self { cargo, bytes: Range::deserialize(deserializer)?, items: OnceLock::new() })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    struct Metered(Vec<u8>, Arc<AtomicUsize>);

    impl Cargo for Metered {
        fn read(&self, bytes: Range<usize>) -> Cow<'_, [u8]> {
            self.1.fetch_add(bytes.len(), Ordering::Relaxed);
            self.0.read(bytes)
        }
    }

    #[test]
    fn only_a_list_that_is_looked_at_is_read_and_only_once() {
        let sent = [Lazy::new(&[7_u8; 10_000]), Lazy::default(), Lazy::new(&[1, 2, 3])];
        let (bytes, cargo) = pack_with_cargo(&sent);
        assert!(bytes.len() < 20);
        let bytes_read = Arc::new(AtomicUsize::new(0));
        let [_, empty, short]: [Lazy<u8>; 3] =
            unpack_with_cargo(&bytes, Metered(cargo, bytes_read.clone()));
        assert_eq!((&*empty, &*short, short.len()), (&[][..], &[1, 2, 3][..], 3));
        assert_eq!(bytes_read.load(Ordering::Relaxed), pack(&&*short).len());
    }

    #[test]
    fn each_message_keeps_its_own_cargo() {
        let packed = [1_u8, 2].map(|item| pack_with_cargo(&Lazy::new(&[item])));
        assert_eq!(packed[0].1.len(), packed[1].1.len());
        let [first, second]: [Lazy<u8>; 2] =
            packed.map(|(bytes, cargo)| unpack_with_cargo(&bytes, cargo));
        assert_eq!((&*first, &*second), (&[1][..], &[2][..]));
    }
}
