//! The text of a link: `#v1.DATA.end`, where DATA is JSON, compressed with zlib, in URL-safe
//! base64. Format 2 adds each piece of large data, packed in the same way: `#v2.DATA.BLOB.BLOB.end`.
//!
//! The closing `.end` tells a link that was cut short from one that was garbled, and keeps chat
//! programs from taking a last `-` or `_` for punctuation.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use run_data::{Blob, MAX_DATA_BYTES};

use crate::{LinkError, Workspace, from_json, to_json};

pub const FORMAT_VERSION: u32 = 2;
pub const MAX_DECODED_BYTES: usize = 16 << 20;
/// Of the longest link, whose data did not compress at all and grew by a third in base64.
pub const MAX_LINK_BYTES: usize = (MAX_DECODED_BYTES + MAX_DATA_BYTES) / 2 * 3;
/// Many chat programs and bug trackers cut or refuse a longer link.
pub const MAX_PASTEABLE_CHARS: usize = 8000;

/// How a link that is wrapped over lines can begin.
const STARTS: [&str; 5] = ["http", "file:", "<http", "#v1", "#v2"];
const END: &str = ".end";
const COMPRESSION_LEVEL: u8 = 9;
/// Megabytes of numbers take many times as long at the higher levels, for a few per cent.
const BLOB_COMPRESSION_LEVEL: u8 = 1;

/// The fragment for a workspace, without the `#`. Its large data must be attached.
pub fn encode(workspace: &Workspace) -> String {
    // A reader of format 1 would ignore the data, and show a run on made-up inputs as the sender's.
    let version = if workspace.inputs.has_data() { FORMAT_VERSION } else { 1 };
    let mut fragment = format!("v{version}");
    let mut add = |bytes: &[u8], level| {
        fragment.push('.');
        URL_SAFE_NO_PAD.encode_string(compress_to_vec_zlib(bytes, level), &mut fragment);
    };
    add(to_json(workspace).as_bytes(), COMPRESSION_LEVEL);
    for bytes in workspace.inputs.blobs().iter().filter_map(Blob::bytes) {
        add(bytes, BLOB_COMPRESSION_LEVEL);
    }
    fragment + END
}

/// The link to a workspace on the page at `base`.
pub fn url(base: &str, workspace: &Workspace) -> String {
    let page = base.split_once('#').map_or(base, |(page, _)| page);
    format!("{page}#{}", encode(workspace))
}

/// Whether the text is meant as a link, be it whole or damaged. A shader that quotes a link is not.
pub fn is_link(text: &str) -> bool {
    let text = text.trim_start_matches(is_wrapping).trim_end();
    if !text.contains(char::is_whitespace) {
        return text.contains('#') && split_version(text).is_some();
    }
    // Text with white space in it is a link only if all of it is one, wrapped over lines.
    if !STARTS.iter().any(|start| text.starts_with(start)) {
        return false;
    }
    let is_in_link =
        |character: char| character.is_ascii_alphanumeric() || "-_.%".contains(character);
    split_version(&unwrapped(text))
        .is_some_and(|(_, rest)| rest.contains(END) || rest.chars().all(is_in_link))
}

/// Mail programs wrap long lines, and put `>` before those that they quote.
fn is_wrapping(character: char) -> bool {
    character.is_whitespace() || character == '>'
}

/// The link on one line. An address bar escapes the line breaks of what is pasted into it, so their
/// escapes go too.
fn unwrapped(link: &str) -> String {
    let mut link = link.replace(is_wrapping, "");
    for escape in ["%20", "%0A", "%0D", "%3E"] {
        link = link.replace(escape, "");
    }
    link
}

/// Reads a whole URL, or its fragment with or without the `#`.
pub fn decode(link: &str) -> Result<Workspace, LinkError> {
    let link = unwrapped(link);
    let (version, rest) = split_version(&link).ok_or(LinkError::NotALink)?;
    if version > FORMAT_VERSION {
        return Err(LinkError::Newer(version));
    }
    let (data, _) = rest.split_once(END).ok_or(LinkError::CutShort)?;
    let mut parts = data.split('.');
    let mut workspace = from_json(&unpack(parts.next().unwrap_or_default(), MAX_DECODED_BYTES)?)?;

    // A blob is known by the hash of what it holds, so a link cannot pass one off as another.
    let mut blobs = Vec::new();
    let mut room = MAX_DATA_BYTES;
    for part in parts.take(workspace.inputs.blobs().len()) {
        let blob = Blob::new(unpack(part, room)?);
        room -= blob.size();
        blobs.push(blob);
    }
    if !workspace.inputs.attach(&blobs) {
        return Err(LinkError::Damaged("some of its data is missing".to_owned()));
    }
    Ok(workspace)
}

fn unpack(part: &str, most_bytes: usize) -> Result<Vec<u8>, LinkError> {
    let damaged = |why: &str| LinkError::Damaged(why.to_owned());
    let compressed = URL_SAFE_NO_PAD
        .decode(part)
        .map_err(|_| damaged("characters were added, lost or changed"))?;
    decompress_to_vec_zlib_with_limit(&compressed, most_bytes).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => LinkError::TooLarge,
        _ => damaged("its content does not match its checksum"),
    })
}

/// The number in `#v1.`, and all that follows the dot.
fn split_version(link: &str) -> Option<(u32, &str)> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    let (version, rest) = fragment.strip_prefix('v')?.split_once('.')?;
    let version: u32 = version.parse().ok()?;
    (version > 0).then_some((version, rest))
}
