//! Lists that travel beside a message, as its payload, and are decoded only if someone looks at
//! them. The message itself has only each list's range of bytes in the payload.
//!
//! The listings of a shader of 4,500 lines take 13 MB. The page leaves them in the buffer that the
//! worker handed over, since copying them into its own memory would hold up typing for a frame or
//! two.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{pack, unpack};

/// The packed lists of one message, wherever they are kept.
pub trait Payload: Send + Sync + 'static {
    fn read(&self, bytes: Range<usize>) -> Cow<'_, [u8]>;
}

impl Payload for Vec<u8> {
    fn read(&self, bytes: Range<usize>) -> Cow<'_, [u8]> {
        self[bytes].into()
    }
}

// The payload of the message that is being packed or unpacked. serde's derived code has no way to
// pass it down to the lists.
thread_local! {
    static OUTGOING: RefCell<Vec<u8>> = RefCell::default();
    static INCOMING: RefCell<Option<Arc<dyn Payload>>> = RefCell::default();
}

/// The bytes of a message that holds [`Lazy`] lists, and then those of its payload.
pub fn pack_with_payload(message: &impl Serialize) -> (Vec<u8>, Vec<u8>) {
    let bytes = pack(message);
    (bytes, OUTGOING.take())
}

pub fn unpack_with_payload<T: DeserializeOwned>(bytes: &[u8], payload: impl Payload) -> T {
    INCOMING.set(Some(Arc::new(payload)));
    let message = unpack(bytes);
    INCOMING.set(None);
    message
}

/// Dereferences to its items, which are decoded the first time.
pub struct Lazy<T> {
    payload: Arc<dyn Payload>,
    bytes: Range<usize>,
    items: OnceLock<Vec<T>>,
}

impl<T: Serialize> Lazy<T> {
    pub fn new(items: &[T]) -> Self {
        let packed = pack(&items);
        Self { bytes: 0..packed.len(), payload: Arc::new(packed), items: OnceLock::new() }
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { payload: Arc::new(Vec::new()), bytes: 0..0, items: OnceLock::new() }
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        let decode = || unpack(&self.payload.read(self.bytes.clone()));
        self.items.get_or_init(|| if self.bytes.is_empty() { Vec::new() } else { decode() })
    }
}

impl<T> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let append = |outgoing: &mut Vec<u8>| {
            let start = outgoing.len();
            outgoing.extend_from_slice(&self.payload.read(self.bytes.clone()));
            start..outgoing.len()
        };
        OUTGOING.with_borrow_mut(append).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let payload = INCOMING
            .with_borrow(Clone::clone)
            .expect("a message with lists is unpacked with its payload");
        Ok(Self { payload, bytes: Range::deserialize(deserializer)?, items: OnceLock::new() })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    struct Metered(Vec<u8>, Arc<AtomicUsize>);

    impl Payload for Metered {
        fn read(&self, bytes: Range<usize>) -> Cow<'_, [u8]> {
            self.1.fetch_add(bytes.len(), Ordering::Relaxed);
            self.0.read(bytes)
        }
    }

    #[test]
    fn only_a_list_that_is_looked_at_is_read_and_only_once() {
        let sent = [Lazy::new(&[7_u8; 10_000]), Lazy::default(), Lazy::new(&[1, 2, 3])];
        let (bytes, payload) = pack_with_payload(&sent);
        assert!(bytes.len() < 20);
        let bytes_read = Arc::new(AtomicUsize::new(0));
        let [_, empty, short]: [Lazy<u8>; 3] =
            unpack_with_payload(&bytes, Metered(payload, bytes_read.clone()));
        assert_eq!((&*empty, &*short, short.len()), (&[][..], &[1, 2, 3][..], 3));
        assert_eq!(bytes_read.load(Ordering::Relaxed), pack(&&*short).len());
    }

    #[test]
    fn each_message_keeps_its_own_payload() {
        let packed = [1_u8, 2].map(|item| pack_with_payload(&Lazy::new(&[item])));
        assert_eq!(packed[0].1.len(), packed[1].1.len());
        let [first, second]: [Lazy<u8>; 2] =
            packed.map(|(bytes, payload)| unpack_with_payload(&bytes, payload));
        assert_eq!((&*first, &*second), (&[1][..], &[2][..]));
    }
}
