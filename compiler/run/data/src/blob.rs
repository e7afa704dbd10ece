//! Large data, which is named by its hash so that copies cost nothing and it is stored once.

use std::fmt;
use std::sync::Arc;

use core_source::Diagnostic;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The most bytes of one data file, of all those in a workspace, and of a run's buffers.
pub const MAX_DATA_BYTES: usize = 256 << 20;

/// Bytes that never change. Cloning, comparing and serialising touch only the hash.
///
/// Whatever carries a workspace, such as a link or the browser's storage, carries the bytes beside
/// it, and hands them back with [`Blob::attach`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Blob {
    hash: String,
    size: u32,
    #[serde(skip)]
    bytes: Option<Arc<Vec<u8>>>,
}

impl Blob {
    pub fn new(bytes: Vec<u8>) -> Self {
        let digest = Sha256::digest(&bytes);
        let half = digest.iter().take(16).fold(0, |half, &byte| half << 8 | u128::from(byte));
        Self { hash: format!("{half:032x}"), size: bytes.len() as u32, bytes: Some(bytes.into()) }
    }

    /// The first half of the SHA-256, in hexadecimal.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    pub fn size(&self) -> usize {
        self.size as usize
    }

    /// `None` until they are attached.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref().map(Vec::as_slice)
    }

    /// Shares the bytes of an equal blob among these, and tells whether it now has any.
    pub fn attach(&mut self, among: &[Blob]) -> bool {
        if let Some(whole) = among.iter().find(|other| *other == self && other.bytes.is_some()) {
            self.bytes = whole.bytes.clone();
        }
        self.bytes.is_some()
    }

    /// The bytes of a file of this name, or what to tell the user if they were lost.
    pub fn contents_of(&self, name: &str) -> Result<&[u8], Diagnostic> {
        let error = || Diagnostic::error(format!("the data of {name} is missing"));
        self.bytes().ok_or_else(|| error().with_help("choose that file again"))
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.size == other.size
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({}, {} bytes)", self.hash, self.size)
    }
}
