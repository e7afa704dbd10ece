//! Finds the pipelines in folders, files and lists of links.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use shaderscope::Diagnostic;

use crate::files;

const GRAPHICS_SUFFIXES: [&str; 5] = ["vert", "tesc", "tese", "geom", "frag"];
const WHOLE_PIPELINE_SUFFIXES: [&str; 9] =
    ["comp", "shader_test", "wgsl", "hlsl", "slang", "spv", "spvasm", "nir", "shaderscope"];
/// What may come between a name and its link.
const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

/// Each pipeline's name, and its files or its link.
pub type Pipelines = BTreeMap<String, Vec<PathBuf>>;

pub fn gather(inputs: &[PathBuf]) -> Result<Pipelines, Diagnostic> {
    let mut pipelines = Pipelines::new();
    for input in inputs {
        if link::is_link(&input.to_string_lossy()) {
            pipelines.insert(format!("link {}", pipelines.len() + 1), vec![input.clone()]);
        } else if input.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("txt")) {
            add_links(files::read_source(input)?.content.text(), &mut pipelines);
        } else {
            add_files(input, &mut pipelines)?;
        }
    }
    if pipelines.is_empty() {
        return Err(Diagnostic::error("the inputs hold no shaders"));
    }
    Ok(pipelines)
}

fn add_links(list: &str, pipelines: &mut Pipelines) {
    for (line, number) in list.lines().map(str::trim).zip(1..) {
        // A comment needs its space, since a link may start with `#`.
        if line.is_empty() || line.starts_with("# ") {
            continue;
        }
        let (name, url) = line.rsplit_once(SEPARATORS).unwrap_or(("", line));
        let name = name.trim_end_matches(|last| SEPARATORS.contains(&last) || last == ':');
        // The padding sorts the lines in their order.
        pipelines.insert(format!("line {number:>3} {name}"), vec![url.into()]);
    }
}

fn add_files(root: &Path, pipelines: &mut Pipelines) -> Result<(), Diagnostic> {
    for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
        let path = entry.map_err(|error| Diagnostic::error(error.to_string()))?.into_path();
        if path.is_file()
            && let Some(name) = pipeline_name(&path.to_string_lossy())
        {
            pipelines.entry(name).or_default().push(path);
        }
    }
    Ok(())
}

/// The name that the stages of a file's pipeline share; `None` if it is no shader.
fn pipeline_name(path: &str) -> Option<String> {
    let is_stage = |suffix: &str| GRAPHICS_SUFFIXES.contains(&suffix.to_lowercase().as_str());
    let (stem, suffix) = path.rsplit_once('.')?;
    let suffix = suffix.to_lowercase();
    if is_stage(&suffix) {
        return Some(stem.to_owned());
    }
    // `a.vert.spv` and `a.frag.spv` make `a (spv)`, apart from the GLSL that they came from.
    if let Some((name, stage)) = stem.rsplit_once('.')
        && is_stage(stage)
    {
        return Some(format!("{name} ({suffix})"));
    }
    WHOLE_PIPELINE_SUFFIXES.contains(&suffix.as_str()).then(|| path.to_owned())
}
