//! Writes a reduction's sources into a folder, without harm to any file that is there.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use shaderscope::{Diagnostic, Language, Source};

use crate::failure::{Failure, Outcome};
use crate::files::{have_distinct_names, without_common_folder};
use crate::output::write_file;

/// Where each file goes within a folder. Its own folders stay only if includes or equal names need
/// them, and then from the one that holds all the files.
pub fn relative_names(sources: &[Source]) -> Vec<PathBuf> {
    let paths: Vec<PathBuf> = sources.iter().map(|source| plain_path(&source.name)).collect();
    let has_headers = sources.iter().any(|source| source.language.is_some_and(Language::is_header));
    let keeps_folders = has_headers || !have_distinct_names(&paths);
    let shorten = |path: &PathBuf| {
        without_common_folder(path, &paths, keeps_folders).unwrap_or(path).to_owned()
    };
    paths.iter().map(shorten).collect()
}

/// A link may bring any name, so this has no root and no `..` that could lead out of a folder.
fn plain_path(name: &str) -> PathBuf {
    let real = std::fs::canonicalize(name).unwrap_or_else(|_| PathBuf::from(name));
    let mut plain: PathBuf =
        real.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    // An input may be a symbolic link, and its own name tells its stage.
    plain.set_file_name(Path::new(name).file_name().unwrap_or("shader".as_ref()));
    plain
}

/// A reduction must never take the place of its input, or of any other file.
pub fn check_is_free(folder: &Path, names: &[PathBuf]) -> Outcome {
    let mut taken = HashSet::new();
    for name in names {
        let path = folder.join(name);
        // Where a path such as `new/..` leads is known only once its folders exist.
        create_folder_of(&path)?;
        if path.symlink_metadata().is_ok() {
            let message = format!("{} exists already; choose another folder", path.display());
            return Err(Failure::Usage(message));
        }
        if !taken.insert(name) {
            let message = format!("two of the files would be saved as {}", path.display());
            return Err(Failure::Usage(message));
        }
    }
    Ok(())
}

fn create_folder_of(path: &Path) -> Result<(), Diagnostic> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).map_err(|error| {
        Diagnostic::error(format!("cannot make the folder {}: {error}", folder.display()))
    })
}

/// Gives the paths that it wrote.
pub fn write_files(
    folder: &Path,
    names: &[PathBuf],
    sources: &[Source],
) -> Result<Vec<PathBuf>, Diagnostic> {
    let paths: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
    for (path, source) in paths.iter().zip(sources) {
        create_folder_of(path)?;
        write_file(path, source.content.bytes())?;
    }
    Ok(paths)
}
