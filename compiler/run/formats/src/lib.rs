//! Reads and writes the files that users keep their data in.
//!
//! | Module | Files | Become |
//! |---|---|---|
//! | [`buffer`] | `.npy`, `.csv`, raw bytes | A [`run_data::BufferFile`], and back |
//! | [`picture`] | PNG, JPEG | A [`run_data::ImageFile`] and its pixels; a PNG of a run's picture |
//! | [`mesh`] | glTF, GLB, OBJ | A [`run_data::MeshFile`] |
//! | [`toy`] | Shadertoy's JSON | A file for each tab, and what its channels hold |
//! | [`spreadsheet`] | The cells of a `.csv` | Text that is no formula |
//!
//! The libraries for these are large, so only what runs shaders may depend on this crate.

pub mod buffer;
pub mod mesh;
pub mod picture;
pub mod spreadsheet;
pub mod toy;

use std::borrow::Cow;

use core_source::Diagnostic;
use run_data::MAX_DATA_BYTES;

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// The name without its folders, which are no business of whoever gets a link.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// In lower case.
fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
}

/// UTF-8, unless a byte-order mark says otherwise.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn unreadable(name: &str, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {name}: {why}"))
}

fn check_size(name: &str, bytes: u64) -> Result<()> {
    if bytes > MAX_DATA_BYTES as u64 {
        let limit = MAX_DATA_BYTES >> 20;
        return Err(Diagnostic::error(format!("{name} is over the limit of {limit} MiB of data")));
    }
    Ok(())
}
