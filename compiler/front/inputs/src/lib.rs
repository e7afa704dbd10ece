//! Tells what each input is, and calls its front end.
//!
//! Every source language becomes SPIR-V, one module for each stage. None of this depends on the
//! chip, so one [`Front`] serves any number of compilations.
//!
//! | File | Job |
//! |---|---|
//! | `open` | A file's bytes as a source |
//! | `folder` | The shaders in a folder, each with the headers that it needs |
//! | `recognise` | A source's language and stage, from its name and its text |
//! | `front` | Reads all sources, and checks that they make a pipeline |
//! | `glsl_units` | GLSL, whose files are compiled together |
//! | `hlsl_signs`, `hlsl_files` | The same two for HLSL and Slang |
//! | `tabs` | Picks one pass of a Shadertoy project |
//! | `copies` | Edited listings, which come in later than any front end |
//! | `stage` | One stage's code, and its way into NIR |
//! | `dialects` | One useful message for a text in a language that we lack |

mod copies;
mod dialects;
mod folder;
mod front;
mod glsl_units;
#[cfg(feature = "hlsl")]
mod hlsl_files;
mod hlsl_signs;
mod open;
mod recognise;
mod stage;
mod tabs;

pub use copies::CopyInput;
pub use folder::{Folder, FolderFile};
pub use front::{Front, check, language_without_front_end, to_spirv};
pub use open::{MAX_SOURCE_BYTES, decode_text, open_file, to_editable};
pub use recognise::{header_language, included_names};
pub use stage::StageInput;
