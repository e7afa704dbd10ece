//! Messages as bytes.

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A chunk of a sheet fits.
const USUAL_BYTES: usize = 4096;

pub fn pack(message: &impl Serialize) -> Vec<u8> {
    postcard::serialize_with_flavor(message, Buffer(Vec::with_capacity(USUAL_BYTES)))
        .expect("messages are plain data")
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the page and its workers are of one release")
}

/// Most of a message is numbers of a byte or two, for which wasm's block copy is far slower than a loop.
struct Buffer(Vec<u8>);

impl Flavor for Buffer {
    type Output = Vec<u8>;

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [only] => self.0.push(only),
            [low, high] => self.0.extend([low, high]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}
