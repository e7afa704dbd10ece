//! Edited copies in a workspace, and as files of their own.
//!
//! A copy means nothing without the shaders and the options that it was made from. So as a file it
//! ends in a comment that holds those as a link, and opens as that workspace with the copy added.

use core_source::{Content, Source};
use run_data::Inputs;

use crate::{LinkError, Variant, Workspace, decode, encode};

const PIPELINE_MARK: &str = "// The pipeline that this is a copy from: #";

impl Variant {
    /// Without its copies.
    pub fn original(mut self) -> Self {
        self.sources.retain(|source| !source.is_copy());
        self
    }
}

impl Workspace {
    pub fn has_copy(&self) -> bool {
        self.sources.iter().any(Source::is_copy)
    }

    /// Opens the copy in the editor, and pins the original unless other text would be lost by that.
    pub fn add_copy(&mut self, copy: Source) {
        let sources = self.sources.clone();
        let original =
            Variant { sources, chips: self.chips, options: self.options.clone() }.original();
        if self.pinned.as_ref().is_none_or(|pinned| pinned.sources == original.sources) {
            self.pinned = Some(original);
        }
        self.view.file = self.sources.len() as u32;
        self.view.stage = None;
        self.view.extra = None;
        self.sources.push(copy);
    }

    /// The text of a file for the copy with this index among the sources.
    pub fn copy_as_file(&self, index: usize) -> String {
        let mut sources = self.sources.clone();
        let copy = sources.remove(index);
        // Data may be far larger than a source is allowed to be.
        let inputs = if self.inputs.has_data() { Inputs::default() } else { self.inputs.clone() };
        let options = self.options.clone();
        let pipeline = Self { sources, chips: self.chips, options, inputs, ..Self::default() };
        format!("{}\n\n{PIPELINE_MARK}{}\n", copy.content.text().trim_end(), encode(&pipeline))
    }
}

/// Takes the pipeline out of a copy's file, if it has one.
pub fn take_pipeline(copy: &mut Source) -> Option<Result<Workspace, LinkError>> {
    let (before, rest) =
        copy.content.text().rsplit_once(PIPELINE_MARK).filter(|_| copy.is_copy())?;
    let (link, after) = rest.split_once('\n').unwrap_or((rest, ""));
    let pipeline = decode(link);
    // Lines that the user has added below it keep their numbers.
    let text = format!("{}\n", format!("{before}\n{after}").trim_end());
    copy.content = Content::Text(text);
    Some(pipeline)
}
