//! What the editor asks about a place in the text, and what it is told.

use core_pipeline::Stage;
use core_source::{FileId, Language, SourceFile, Span};
use serde::{Deserialize, Serialize};

/// web/glue/editor-assistant.ts has the same.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Topic {
    Completions,
    Meaning,
    Definition,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Enquiry {
    pub topic: Topic,
    pub files: Vec<SourceFile>,
    pub file: FileId,
    /// In bytes.
    pub offset: u32,
    pub language: Language,
    pub stage: Stage,
}

#[derive(Serialize, Deserialize)]
pub enum Assistance {
    /// As JSON, which the page hands to the editor unread.
    Meanings(String),
    Definition(Option<Span>),
}
