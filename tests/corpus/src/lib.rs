//! What the tests of the assemblers and of the reader of ACO IR share: the repository's shaders,
//! and seeded changes to a listing.

mod mutate;

use std::fs;
use std::path::{Path, PathBuf};

use core_source::{Diagnostic, Position, Source};

pub use mutate::{mutate, rounds};

/// Names a folder whose shaders take the place of the repository's.
const OTHER_FOLDER: &str = "SHADERSCOPE_CORPUS";
const FOLDERS: [&str; 5] =
    ["assets/examples", "assets/projects", "tests/shaders", "tests/features", "tests/passes/gcn"];

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The files of each pipeline, which are those of a folder whose names agree up to the first dot.
pub fn pipelines() -> Vec<Vec<Source>> {
    let mut pipelines = Vec::new();
    match std::env::var_os(OTHER_FOLDER) {
        Some(folder) => add_pipelines(folder.as_ref(), &mut pipelines),
        None => {
            for folder in FOLDERS {
                add_pipelines(&in_repository(folder), &mut pipelines);
            }
        }
    }
    pipelines
}

fn add_pipelines(folder: &Path, pipelines: &mut Vec<Vec<Source>>) {
    let mut paths: Vec<PathBuf> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            add_pipelines(&path, pipelines);
            continue;
        }
        let name = path.file_name().unwrap().to_str().unwrap();
        files.push(match fs::read_to_string(&path) {
            Ok(text) => Source::text(name, text),
            Err(_) => Source::binary(name, fs::read(&path).unwrap()),
        });
    }

    let (headers, files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.name.ends_with(".glsl"));
    let stem = |file: &Source| file.name.split('.').next().map(str::to_owned);
    for stages in files.chunk_by(|a, b| stem(a) == stem(b)) {
        let is_named =
            |header: &&Source| stages.iter().any(|it| it.content.text().contains(&header.name));
        pipelines.push(stages.iter().chain(headers.iter().filter(is_named)).cloned().collect());
    }
}

/// The line of `text` that an error is at, trimmed.
pub fn line_of<'a>(text: &'a str, error: &Diagnostic) -> &'a str {
    let Some(span) = error.span else { return "" };
    let index = Position::in_text(text, span.start).line as usize - 1;
    text.lines().nth(index).unwrap_or_default().trim()
}

/// The same text as editors and terminals may leave it.
pub fn as_users_save_it(text: &str) -> [String; 5] {
    [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.to_uppercase(),
        text.to_lowercase().replace('\t', "\u{a0}"),
        format!("# a title\n/* of two\nlines */\n{}", text.replace('\n', " ; é\n\n// more\n")),
    ]
}
