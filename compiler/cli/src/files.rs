//! Reads the inputs of a command: files, the files that they include, and permalinks.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use link::{View, Workspace};
use shaderscope::run::{Inputs, MAX_DATA_BYTES};
use shaderscope::{Content, Diagnostic, Language, MAX_SOURCE_BYTES, Source};

use crate::copy;
use crate::failure::show_message;
use crate::includes::add_includes;

pub const MAX_FILES: usize = 256;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    read_up_to(path, MAX_SOURCE_BYTES)
}

pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse the file.
    let limit = limit as u64 + 1;
    match File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
        Ok(_) => Ok(bytes),
        Err(error) => Err(Diagnostic::error(format!("cannot read {}: {error}", path.display()))),
    }
}

pub fn read_source(path: &Path) -> Result<Source, Diagnostic> {
    shaderscope::open_file(&path.to_string_lossy(), read_bytes(path)?)
}

pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    match read_source(path)?.content {
        Content::Text(text) => Ok(text),
        Content::Binary(_) => {
            Err(Diagnostic::error(format!("{} is a SPIR-V binary, not text", path.display())))
        }
    }
}

/// The workspace of a link (typed out, or saved in a file), or a new one that holds the files.
pub fn open(inputs: &[PathBuf]) -> Result<Workspace, Diagnostic> {
    open_with(inputs, &Opening::default())
}

/// What the options say about how to read the inputs.
#[derive(Default)]
pub struct Opening<'a> {
    /// Picks one of the several shaders that an export of Shadertoy's may hold.
    pub shader: Option<&'a str>,
    pub language: Option<Language>,
    pub include_folders: &'a [PathBuf],
}

pub fn open_with(inputs: &[PathBuf], opening: &Opening) -> Result<Workspace, Diagnostic> {
    if inputs.len() > MAX_FILES {
        return Err(Diagnostic::error(format!(
            "the inputs are over the limit of {MAX_FILES} files"
        )));
    }
    let mut sources = Vec::new();
    for path in inputs {
        let argument = path.to_string_lossy();
        let is_url = link::is_link(&argument) && !path.exists();
        let source = if is_url {
            Source::text("the link", argument)
        } else if formats::toy::is_export(&argument) {
            if inputs.len() > 1 {
                return Err(Diagnostic::error(
                    "a Shadertoy's JSON is a whole project, so give it alone",
                ));
            }
            return open_toy(path, opening.shader);
        } else {
            read_source_or_link(path)?
        };
        let text = source.content.text();
        if link::is_link(text) {
            if inputs.len() > 1 {
                return Err(Diagnostic::error("a link is a whole pipeline, so give it alone"));
            }
            return link::decode(text).map_err(|error| Diagnostic::error(error.to_string()));
        }
        sources.push(Source { language: opening.language, ..source });
    }
    add_includes(&mut sources, opening.include_folders)?;
    copy::with_pipeline(Workspace { sources, view: View::opening(), ..Workspace::default() })
}

/// A link with data may be far longer than any source.
fn read_source_or_link(path: &Path) -> Result<Source, Diagnostic> {
    let name = path.to_string_lossy();
    let mut bytes = read_bytes(path)?;
    if bytes.len() > MAX_SOURCE_BYTES && link::is_link(&String::from_utf8_lossy(&bytes)) {
        bytes = read_up_to(path, link::MAX_LINK_BYTES)?;
        return Ok(Source::text(name, String::from_utf8_lossy(&bytes)));
    }
    shaderscope::open_file(&name, bytes)
}

/// `wanted` is a shader's name, or its number from 1.
fn open_toy(path: &Path, wanted: Option<&str>) -> Result<Workspace, Diagnostic> {
    let mut toys = formats::toy::read(&path.to_string_lossy(), &read_up_to(path, MAX_DATA_BYTES)?)?;
    let listed = toys.iter().zip(1..).map(|(toy, number)| format!("{number} ({})", toy.name));
    let choices = format!("--shader takes {}", listed.format(", "));
    let is_wanted = |(toy, number): (&formats::toy::Toy, usize)| {
        wanted.is_none_or(|wanted| toy.name == wanted || wanted.parse() == Ok(number))
    };
    let Some(index) = toys.iter().zip(1..).position(is_wanted) else {
        let message = format!("{} has no such shader", path.display());
        return Err(Diagnostic::error(message).with_help(choices));
    };
    if wanted.is_none() && toys.len() > 1 {
        let message =
            format!("{} has {} shaders, and this is the first", path.display(), toys.len());
        show_message(Diagnostic::warning(message).with_help(choices));
    }
    let toy = toys.swap_remove(index);
    let inputs = Inputs { textures: toy.textures, ..Inputs::default() };
    Ok(Workspace { sources: toy.sources, inputs, view: View::opening(), ..Workspace::default() })
}

/// Whether the files can be told apart without their folders.
pub fn have_distinct_names(paths: &[PathBuf]) -> bool {
    paths.iter().map(|path| path.file_name()).all_unique()
}

/// The file's name alone or, if `keeps_folders`, its path from the innermost folder that holds
/// `all`.
pub fn without_common_folder<'a>(
    path: &'a Path,
    all: &[PathBuf],
    keeps_folders: bool,
) -> Option<&'a Path> {
    let holds_all = |folder: &Path| all.iter().all(|other| other.starts_with(folder));
    let folder = path.ancestors().skip(1).find(|folder| !keeps_folders || holds_all(folder))?;
    path.strip_prefix(folder).ok()
}
