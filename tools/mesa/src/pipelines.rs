//! Finds the pipelines and the tests in a folder, and runs the `shaderscope` program on them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;
use walkdir::WalkDir;

const STAGES: [&str; 6] = ["vert", "tesc", "tese", "geom", "frag", "comp"];

/// What a folder has to measure.
pub struct Shaders {
    /// The SPIR-V modules of each.
    pub pipelines: Vec<Vec<PathBuf>>,
    pub tests: Vec<PathBuf>,
    /// Holds the modules that were made from GLSL.
    _scratch: TempDir,
}

impl Shaders {
    pub fn find(shaderscope: &Path, folder: &Path) -> Result<Self> {
        let files = files_in(folder)?;
        let scratch = tempfile::tempdir()?;
        let mut pipelines = Vec::new();
        for (index, sources) in find(&files).iter().enumerate() {
            match as_spirv(shaderscope, sources, &scratch.path().join(index.to_string())) {
                Ok(modules) => pipelines.push(modules),
                Err(error) => eprintln!("{} is left out: {error}", sources[0].display()),
            }
        }
        let is_test = |file: &PathBuf| file.extension().is_some_and(|it| it == "shader_test");
        let tests: Vec<PathBuf> = files.into_iter().filter(is_test).collect();
        ensure!(!pipelines.is_empty() || !tests.is_empty(), "{} has no shaders", folder.display());
        Ok(Self { pipelines, tests, _scratch: scratch })
    }
}

pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.map(|entry| Ok(entry?.into_path())).collect()
}

/// Files such as `a.vert.spv` and `a.frag.spv`, or `a.vert` and `a.frag`, make one pipeline. So
/// does a compute shader alone. Where both forms are there, the SPIR-V is taken.
pub fn find(files: &[PathBuf]) -> Vec<Vec<PathBuf>> {
    let mut pipelines: BTreeMap<_, BTreeMap<usize, PathBuf>> = BTreeMap::new();
    for file in files {
        let is_spirv = file.extension().is_some_and(|extension| extension == "spv");
        let source = if is_spirv { file.with_extension("") } else { file.clone() };
        let extension = source.extension().unwrap_or_default();
        let Some(stage) = STAGES.iter().position(|&stage| extension == stage) else { continue };
        let is_compute = extension == "comp";
        let stages = pipelines.entry((source.with_extension(""), is_compute)).or_default();
        if is_spirv || !stages.contains_key(&stage) {
            stages.insert(stage, file.clone());
        }
    }
    // Vulkan builds no graphics pipeline without a vertex shader.
    pipelines.retain(|&(_, is_compute), stages| is_compute || stages.contains_key(&0));
    pipelines.into_values().map(|stages| stages.into_values().collect()).collect()
}

/// A pipeline as SPIR-V. GLSL goes through our front end, into files that start with `prefix`.
pub fn as_spirv(shaderscope: &Path, files: &[PathBuf], prefix: &Path) -> Result<Vec<PathBuf>> {
    if files.iter().all(|file| file.extension().is_some_and(|extension| extension == "spv")) {
        return Ok(files.to_vec());
    }
    let mut command = Command::new(shaderscope);
    command.arg("compile").args(files).args(["--api", "vulkan", "--save-spirv"]).arg(prefix);
    let output = command.output()?;
    ensure_success(&output)?;
    let saved = STAGES.map(|stage| prefix.with_extension(format!("{stage}.spv")));
    Ok(saved.into_iter().filter(|file| file.exists()).collect())
}

/// The JSON of `shaderscope compile`.
#[derive(Deserialize)]
pub struct Ours {
    pub compile_ms: f64,
    pub executables: Vec<Executable>,
}

#[derive(Deserialize)]
pub struct Executable {
    pub stages: Vec<String>,
    pub asm: String,
    pub code: String,
    pub stats: BTreeMap<String, u64>,
}

pub fn compile(shaderscope: &Path, files: &[PathBuf], chip: &str, repeats: u32) -> Result<Ours> {
    let output = Command::new(shaderscope)
        .arg("compile")
        .args(files)
        .args(["--target", chip, "--emit", "json", "--repeat", &repeats.to_string()])
        .output()?;
    ensure_success(&output)?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The error is the first line of what the program said.
fn ensure_success(output: &Output) -> Result<()> {
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", errors.lines().next().unwrap_or_default());
    Ok(())
}
