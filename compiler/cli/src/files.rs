//! Reads the inputs of a command: files, the files that they include, and permalinks.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use link::Workspace;
use shaderscope::{Content, Diagnostic, Language, MAX_SOURCE_BYTES, Source};

const MAX_FILES: usize = 256;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse the file.
    let read = File::open(path)
        .and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes)
        .map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", path.display())))
}

pub fn read_source(path: &Path) -> Result<Source, Diagnostic> {
    shaderscope::open_file(&path.to_string_lossy(), read_bytes(path)?)
}

/// The workspace of a link (typed out, or saved in a file), or a new one that holds the files.
pub fn open(inputs: &[PathBuf]) -> Result<Workspace, Diagnostic> {
    if inputs.len() > MAX_FILES {
        return Err(Diagnostic::error(format!(
            "the inputs are over the limit of {MAX_FILES} files"
        )));
    }
    let mut sources = Vec::new();
    for path in inputs {
        let argument = path.to_string_lossy();
        let is_url = link::is_link(&argument) && !path.exists();
        let source = if is_url { Source::text("the link", argument) } else { read_source(path)? };
        match &source.content {
            Content::Text(text) if link::is_link(text) && inputs.len() > 1 => {
                return Err(Diagnostic::error("a link is a whole pipeline, so give it alone"));
            }
            Content::Text(text) if link::is_link(text) => {
                return link::decode(text).map_err(|error| Diagnostic::error(error.to_string()));
            }
            _ => sources.push(source),
        }
    }
    add_includes(&mut sources)?;
    Ok(Workspace { sources, ..Workspace::default() })
}

/// Adds the files that `#include` lines name, from beside the including file. The compiler reports those not found.
fn add_includes(sources: &mut Vec<Source>) -> Result<(), Diagnostic> {
    let mut seen: Vec<PathBuf> =
        sources.iter().filter_map(|source| std::fs::canonicalize(&source.name).ok()).collect();
    let mut next = 0;
    while let Some(source) = sources.get(next) {
        let folder = Path::new(&source.name).parent().unwrap_or(Path::new(""));
        let names = shaderscope::included_names(source.content.text());
        let paths: Vec<PathBuf> = names.map(|name| folder.join(name)).collect();
        for path in paths {
            let Some(real) =
                path.canonicalize().ok().filter(|real| real.is_file() && !seen.contains(real))
            else {
                continue;
            };
            if sources.len() >= MAX_FILES {
                return Err(Diagnostic::error(format!(
                    "the includes are over the limit of {MAX_FILES} files"
                )));
            }
            seen.push(real);
            sources.push(Source { language: Some(Language::GlslHeader), ..read_source(&path)? });
        }
        next += 1;
    }
    Ok(())
}
