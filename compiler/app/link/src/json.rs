//! A workspace as JSON: what a link holds before it is compressed, and what the page stores.
//!
//! Fields that have their default values are left out. A link may come from anyone, so its size is
//! checked as it is read.

use core_pipeline::Family;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Chips, Lesson, LinkError, Pane, Workspace};

pub const MAX_PANES: usize = 32;
pub const MAX_SOURCES: usize = 256;
/// Far more than the files and panes need. The two bytes `{}` can stand for a whole pane, so this
/// is checked before any is built.
pub(crate) const MAX_OBJECTS: usize = 10_000;

pub fn to_json(workspace: &Workspace) -> String {
    let mut value = json!(workspace);
    drop_defaults(&mut value, &json!(Workspace::default()));

    // That does not look into lists, whose items have defaults of their own.
    for column in items(&mut value, "/view/columns") {
        for pane in items(column, "/panes") {
            drop_defaults(pane, &json!(Pane::default()));
        }
    }
    for source in items(&mut value, "/sources") {
        drop_defaults(source, &json!({ "language": null, "stage": null, "pasted": false }));
    }
    if let Some(lesson) = value.get_mut("lesson") {
        drop_defaults(lesson, &json!(Lesson::default()));
    }
    value.to_string()
}

/// The items of the list at a JSON pointer, or none if it was left out.
fn items<'a>(value: &'a mut Value, pointer: &str) -> &'a mut [Value] {
    match value.pointer_mut(pointer) {
        Some(Value::Array(items)) => items,
        _ => &mut [],
    }
}

/// Leaves out the fields that decoding fills in again, which keeps links short.
pub(crate) fn drop_defaults(value: &mut Value, default: &Value) {
    let (Value::Object(fields), Value::Object(defaults)) = (value, default) else { return };
    fields.retain(|name, field| defaults.get(name) != Some(field));
    for (name, field) in fields {
        if let Some(default) = defaults.get(name) {
            drop_defaults(field, default);
        }
    }
}

pub fn from_json(json: &[u8]) -> Result<Workspace, LinkError> {
    if count_objects(json) > MAX_OBJECTS {
        return Err(LinkError::TooLarge);
    }
    let workspace = serde_json::from_slice(json).map_err(|error| explain(json, error))?;
    check(&workspace)?;
    Ok(workspace)
}

/// A later release may add a chip or a pane without a new format. So JSON that does not fit our
/// types is only called damaged if this release wrote it, or it does not say which did.
fn explain(json: &[u8], error: serde_json::Error) -> LinkError {
    #[derive(Deserialize)]
    struct Sender {
        provenance: Release,
    }
    #[derive(Deserialize)]
    struct Release {
        compiler_version: String,
    }
    match serde_json::from_slice::<Sender>(json) {
        Ok(Sender { provenance }) if provenance.compiler_version != env!("CARGO_PKG_VERSION") => {
            LinkError::Unknown { release: provenance.compiler_version, what: error.to_string() }
        }
        _ => LinkError::Damaged(error.to_string()),
    }
}

/// Counts the opening braces outside strings.
fn count_objects(json: &[u8]) -> usize {
    let mut objects = 0;
    let mut is_in_string = false;
    let mut is_escaped = false;
    for byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b'{' if !is_in_string => objects += 1,
            _ => {}
        }
    }
    objects
}

fn check(workspace: &Workspace) -> Result<(), LinkError> {
    let view = &workspace.view;
    let of_lesson = || workspace.lesson.iter().flat_map(Lesson::variants);
    let variants = || workspace.pinned.iter().chain(&workspace.previous_edit).chain(of_lesson());
    let has_too_many_sources = workspace.sources.len() > MAX_SOURCES
        || variants().any(|variant| variant.sources.len() > MAX_SOURCES);
    let has_too_many_panes = view.columns.len().max(view.panes().count()) > MAX_PANES;
    if has_too_many_sources || has_too_many_panes {
        return Err(LinkError::TooLarge);
    }

    let is_wrong =
        |chips: Chips| chips.gcn.family() != Family::Gcn || chips.r600.family() != Family::R600;
    if is_wrong(workspace.chips) || variants().any(|variant| is_wrong(variant.chips)) {
        return Err(LinkError::Damaged("it names a chip of the wrong family".to_owned()));
    }
    Ok(())
}
