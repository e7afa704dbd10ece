//! The text of a link: `#v1.DATA.end`, where DATA is JSON, compressed with zlib, in URL-safe base64.
//!
//! The closing `.end` tells a link that was cut short from one that was garbled, and keeps chat programs from taking
//! a last `-` or `_` for punctuation.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use core_pipeline::Family;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde_json::{Value, json};

use crate::{Pane, Workspace};

pub const FORMAT_VERSION: u32 = 1;
pub const MAX_DECODED_BYTES: usize = 16 << 20;
/// Many chat programs and bug trackers cut or refuse a longer link.
pub const MAX_PASTEABLE_CHARS: usize = 8000;

pub const MAX_PANES: usize = 32;
pub const MAX_SOURCES: usize = 256;
/// Far more than the files and panes need. Two bytes of JSON can stand for a whole pane, so this is checked first.
const MAX_OBJECTS: usize = 10_000;
/// How a link that is wrapped over lines can begin.
const STARTS: [&str; 4] = ["http", "file:", "<http", "#v1"];
const END: &str = ".end";
const COMPRESSION_LEVEL: u8 = 9;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("this is not a Shaderscope link")]
    NotALink,
    #[error(
        "the link was cut short, perhaps by a chat program: a whole one ends in `.end`; ask for it as a file"
    )]
    CutShort,
    #[error("the link is from a newer Shaderscope (link format {0}); open it with that release")]
    Newer(u32),
    #[error(
        "the link is from Shaderscope {release}, and holds something that this release does not know: {what}"
    )]
    Unknown { release: String, what: String },
    #[error("the link is damaged: {0}")]
    Damaged(String),
    #[error(
        "the link holds too much: the limits are 16 MiB, {MAX_OBJECTS} JSON objects, {MAX_SOURCES} files and {MAX_PANES} panes"
    )]
    TooLarge,
}

/// The fragment for a workspace, without the `#`.
pub fn encode(workspace: &Workspace) -> String {
    let compressed = compress_to_vec_zlib(to_json(workspace).as_bytes(), COMPRESSION_LEVEL);
    format!("v{FORMAT_VERSION}.{}{END}", URL_SAFE_NO_PAD.encode(compressed))
}

/// What a link holds before it is compressed.
pub fn to_json(workspace: &Workspace) -> String {
    let mut value = json!(workspace);
    drop_defaults(&mut value, &json!(Workspace::default()));
    let columns =
        value.pointer_mut("/view/columns").and_then(Value::as_array_mut).into_iter().flatten();
    for pane in columns.filter_map(|column| column["panes"].as_array_mut()).flatten() {
        drop_defaults(pane, &json!(Pane::default()));
    }
    for source in value.get_mut("sources").and_then(Value::as_array_mut).into_iter().flatten() {
        drop_defaults(source, &json!({ "language": null, "stage": null, "pasted": false }));
    }
    value.to_string()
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

/// An address bar escapes the line breaks of what is pasted into it.
fn unwrapped(link: &str) -> String {
    ["%20", "%0A", "%0D", "%3E"]
        .into_iter()
        .fold(link.replace(is_wrapping, ""), |link, escape| link.replace(escape, ""))
}

/// Reads a whole URL, or its fragment with or without the `#`.
pub fn decode(link: &str) -> Result<Workspace, LinkError> {
    let link = unwrapped(link);
    let (version, rest) = split_version(&link).ok_or(LinkError::NotALink)?;
    if version > FORMAT_VERSION {
        return Err(LinkError::Newer(version));
    }
    let (data, _) = rest.split_once(END).ok_or(LinkError::CutShort)?;
    let damaged = |why: &str| LinkError::Damaged(why.to_owned());
    let compressed = URL_SAFE_NO_PAD
        .decode(data)
        .map_err(|_| damaged("characters were added, lost or changed"))?;
    let json =
        decompress_to_vec_zlib_with_limit(&compressed, MAX_DECODED_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => LinkError::TooLarge,
                _ => damaged("its content does not match its checksum"),
            }
        })?;
    from_json(&json)
}

pub fn from_json(json: &[u8]) -> Result<Workspace, LinkError> {
    if count_objects(json) > MAX_OBJECTS {
        return Err(LinkError::TooLarge);
    }
    #[derive(serde::Deserialize)]
    struct Sender {
        provenance: Release,
    }
    #[derive(serde::Deserialize)]
    struct Release {
        compiler_version: String,
    }
    // A later release may add a chip or a pane without a new format.
    let explain = |error: serde_json::Error| match serde_json::from_slice::<Sender>(json) {
        Ok(Sender { provenance }) if provenance.compiler_version != env!("CARGO_PKG_VERSION") => {
            LinkError::Unknown { release: provenance.compiler_version, what: error.to_string() }
        }
        _ => LinkError::Damaged(error.to_string()),
    };
    check(serde_json::from_slice(json).map_err(explain)?)
}

fn count_objects(json: &[u8]) -> usize {
    let (mut bytes, mut in_string, mut objects) = (json.iter(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'{' if !in_string => objects += 1,
            _ => {}
        }
    }
    objects
}

fn split_version(link: &str) -> Option<(u32, &str)> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    let (version, rest) = fragment.strip_prefix('v')?.split_once('.')?;
    Some((version.parse().ok().filter(|&version| version > 0)?, rest))
}

fn check(workspace: Workspace) -> Result<Workspace, LinkError> {
    let view = &workspace.view;
    let variants = || workspace.pinned.iter().chain(&workspace.previous_edit);
    let most_sources =
        variants().fold(workspace.sources.len(), |most, variant| most.max(variant.sources.len()));
    if most_sources > MAX_SOURCES || view.columns.len().max(view.panes().count()) > MAX_PANES {
        return Err(LinkError::TooLarge);
    }
    let mut all_chips = variants().map(|variant| variant.chips).chain([workspace.chips]);
    if all_chips
        .any(|chips| chips.gcn.family() != Family::Gcn || chips.r600.family() != Family::R600)
    {
        return Err(LinkError::Damaged("it names a chip of the wrong family".to_owned()));
    }
    Ok(workspace)
}

/// Leaves out the fields that decoding fills in again, which keeps links short.
pub(crate) fn drop_defaults(value: &mut Value, default: &Value) {
    let (Value::Object(fields), Value::Object(defaults)) = (value, default) else { return };
    fields.retain(|name, field| {
        let Some(default) = defaults.get(name) else { return true };
        let differs = field != default;
        drop_defaults(field, default);
        differs
    });
}
