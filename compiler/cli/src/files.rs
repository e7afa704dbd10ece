//! Reads the inputs of a command: files, the files that they include, and permalinks.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use link::Workspace;
use shaderscope::{Content, Diagnostic, Language, MAX_SOURCE_BYTES, Source};

const MAX_FILES: usize = 256;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse the file.
    let limit = MAX_SOURCE_BYTES as u64 + 1;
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
        let text = source.content.text();
        if link::is_link(text) {
            if inputs.len() > 1 {
                return Err(Diagnostic::error("a link is a whole pipeline, so give it alone"));
            }
            return link::decode(text).map_err(|error| Diagnostic::error(error.to_string()));
        }
        sources.push(source);
    }
    add_includes(&mut sources)?;
    Ok(Workspace { sources, ..Workspace::default() })
}

/// Adds the files that `#include` lines name, from beside the including file. The compiler reports
/// those not found.
fn add_includes(sources: &mut Vec<Source>) -> Result<(), Diagnostic> {
    let mut seen: Vec<PathBuf> =
        sources.iter().filter_map(|source| std::fs::canonicalize(&source.name).ok()).collect();
    // The list grows as it is walked, since an included file may include others.
    let mut next = 0;
    while let Some(source) = sources.get(next) {
        let folder = Path::new(&source.name).parent().unwrap_or(Path::new(""));
        let names = shaderscope::included_names(source.content.text());
        let paths: Vec<PathBuf> = names.map(|name| folder.join(name)).collect();
        for path in paths {
            let Ok(real) = path.canonicalize() else { continue };
            if !real.is_file() || seen.contains(&real) {
                continue;
            }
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
