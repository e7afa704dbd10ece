//! Finds on disk the files that the inputs include or import. The compiler reports those not found.

use std::path::{Path, PathBuf};

use shaderscope::{Diagnostic, Source};

use crate::files::{MAX_FILES, read_source};

/// Looks beside the including file, then beside the inputs, and then in `folders`.
pub fn add_includes(sources: &mut Vec<Source>, folders: &[PathBuf]) -> Result<(), Diagnostic> {
    let folder_of =
        |source: &Source| Path::new(&source.name).parent().unwrap_or(Path::new("")).to_owned();
    let further: Vec<PathBuf> =
        sources.iter().map(folder_of).chain(folders.iter().cloned()).collect();
    let mut seen: Vec<PathBuf> =
        sources.iter().filter_map(|source| std::fs::canonicalize(&source.name).ok()).collect();
    // The list grows as it is walked, since an included file may include others.
    let mut next = 0;
    while let Some(source) = sources.get(next) {
        let own = folder_of(source);
        let language = Some(shaderscope::header_language(source));
        for name in shaderscope::included_names(source.content.text()) {
            let Some(path) = [&own].into_iter().chain(&further).find_map(|it| find(it, &name))
            else {
                continue;
            };
            let Ok(real) = path.canonicalize() else { continue };
            if seen.contains(&real) {
                continue;
            }
            if sources.len() >= MAX_FILES {
                return Err(Diagnostic::error(format!(
                    "the includes are over the limit of {MAX_FILES} files"
                )));
            }
            seen.push(real);
            sources.push(Source { language, ..read_source(&path)? });
        }
        next += 1;
    }
    Ok(())
}

/// The name may have been written on Windows: with backslashes, and in any letter case.
fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(&name.replace('\\', "/")) {
        if path.join(part).exists() {
            path.push(part);
            continue;
        }
        let entries = Path::new(".").join(&path).read_dir().ok()?.flatten();
        path.push(
            entries.map(|it| it.file_name()).filter(|it| it.eq_ignore_ascii_case(part)).min()?,
        );
    }
    path.is_file().then_some(path)
}
