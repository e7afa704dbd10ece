//! `shaderscope reduce`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::Args;
use indicatif::ProgressBar;
use shaderscope::run::{Check, Predicate, Reducer};
use shaderscope::{Content, Diagnostic, IrKind, Language, Source};
use wait_timeout::ChildExt;

use crate::arguments::{PipelineArguments, one_of};
use crate::bisect::run_request;
use crate::failure::{Failure, Outcome};
use crate::output::{Stream, write_file};

const LISTINGS: [(IrKind, &str); 5] = [
    (IrKind::Spirv, "the SPIR-V"),
    (IrKind::Nir, "the last NIR"),
    (IrKind::Aco, "the last ACO IR"),
    (IrKind::Clauses, "the last R600 clauses"),
    (IrKind::Isa, "the machine code"),
];

/// With no predicate given, `bisect` must go on blaming the same pass.
#[derive(Args)]
pub struct Reduce {
    /// Keep a compiler error whose message has this text
    #[arg(long, value_name = "TEXT", group = "predicate")]
    error: Option<String>,
    /// Keep this text in the output
    #[arg(long, value_name = "TEXT", group = "predicate")]
    pattern: Option<String>,
    /// Where --pattern looks
    #[arg(long, default_value = "isa", value_parser = one_of::<IrKind>(LISTINGS))]
    emit: IrKind,
    /// Seconds after which the command is stopped and counts as failed
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u64,
    /// Write the reduced files into this folder as they shrink, rather than print them at the end
    #[arg(long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pipeline: PipelineArguments,
    /// Keep this command succeeding; the paths of a candidate's files are added to its arguments
    #[arg(last = true, value_name = "COMMAND", group = "predicate")]
    command: Vec<OsString>,
}

impl Reduce {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let request = run_request(&self.pipeline.workspace()?);
        let names = relative_names(&request.sources);
        if let Some(folder) = &self.output {
            check_is_free(folder, &names)?;
        }
        let mut reducer = match (&self.error, &self.pattern) {
            (Some(text), _) => Reducer::new(request, Predicate::Error(text.clone())),
            (_, Some(text)) => Reducer::new(request, Predicate::Pattern(self.emit, text.clone())),
            _ if self.command.is_empty() => Reducer::new(request, Predicate::Mismatch),
            _ => Reducer::with_check(
                request.sources.clone(),
                self.command_check(&request.sources, &names)?,
            ),
        }?;
        let progress = ProgressBar::new_spinner();
        loop {
            let state = reducer.advance();
            let summary = format!(
                "{} lines to {} in {} attempts",
                state.original_lines, state.lines, state.attempts
            );
            progress.set_message(summary.clone());
            if let Some(folder) = &self.output {
                write_files(folder, &names, &state.sources)?;
            }
            if state.done {
                progress.finish_and_clear();
                print(out, if self.output.is_some() { &[] } else { &state.sources })?;
                return Ok(writeln!(Stream(io::stderr()), "{summary}")?);
            }
        }
    }

    fn command_check(&self, first: &[Source], names: &[PathBuf]) -> Outcome<Check> {
        let names = names.to_vec();
        let (folder, words, timeout) =
            (tempfile::tempdir()?, self.command.clone(), Duration::from_secs(self.timeout));
        let succeeds = move |sources: &[Source]| -> io::Result<bool> {
            let mut command = Command::new(&words[0]);
            let paths = write_files(folder.path(), &names, sources)
                .map_err(|error| io::Error::other(error.message))?;
            command.args(&words[1..]).args(paths);
            let mut child =
                command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            match child.wait_timeout(timeout)? {
                Some(status) => Ok(status.success()),
                None => child.kill().and_then(|()| child.wait()).map(|_| false),
            }
        };
        succeeds(first).map_err(|error| {
            Failure::Usage(format!("cannot run {}: {error}", self.command[0].display()))
        })?;
        Ok(Box::new(move |sources| succeeds(sources).unwrap_or(false)))
    }
}

/// Where each file goes within a folder. Its own folders stay only if includes or equal names need them, and then from
/// the one that holds all the files. A link may bring any name, so none leads out of the folder.
fn relative_names(sources: &[Source]) -> Vec<PathBuf> {
    let plain = |source: &Source| {
        let path =
            std::fs::canonicalize(&source.name).unwrap_or_else(|_| PathBuf::from(&source.name));
        let mut plain: PathBuf =
            path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        // An input may be a symbolic link, and its own name tells its stage.
        plain.set_file_name(Path::new(&source.name).file_name().unwrap_or("shader".as_ref()));
        plain
    };
    let paths: Vec<PathBuf> = sources.iter().map(plain).collect();
    let are_names_enough = paths.iter().map(|path| path.file_name()).collect::<HashSet<_>>().len()
        == paths.len()
        && sources.iter().all(|source| source.language != Some(Language::GlslHeader));
    let holds_all =
        |folder: &&Path| are_names_enough || paths.iter().all(|path| path.starts_with(folder));
    let relative = |path: &PathBuf| {
        let folder = path.ancestors().skip(1).find(holds_all);
        folder.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path).to_owned()
    };
    paths.iter().map(relative).collect()
}

/// A reduction must never take the place of its input, or of any other file.
fn check_is_free(folder: &Path, names: &[PathBuf]) -> Outcome {
    let mut taken = HashSet::new();
    for path in names.iter().map(|name| folder.join(name)) {
        // Where a path such as `new/..` leads is known only once its folders exist.
        create_folder_of(&path)?;
        if path.symlink_metadata().is_ok() {
            return Err(Failure::Usage(format!(
                "{} exists already; choose another folder",
                path.display()
            )));
        }
        if !taken.insert(path.clone()) {
            return Err(Failure::Usage(format!(
                "two of the files would be saved as {}",
                path.display()
            )));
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

fn write_files(
    folder: &Path,
    names: &[PathBuf],
    sources: &[Source],
) -> Result<Vec<PathBuf>, Diagnostic> {
    let paths: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
    for (path, source) in paths.iter().zip(sources) {
        let bytes = match &source.content {
            Content::Text(text) => text.as_bytes(),
            Content::Binary(bytes) => bytes,
        };
        create_folder_of(path)?;
        write_file(path, bytes)?;
    }
    Ok(paths)
}

fn print(out: &mut impl Write, sources: &[Source]) -> io::Result<()> {
    for source in sources {
        if let Content::Text(text) = &source.content {
            let heading = if sources.len() > 1 {
                format!("==> {} <==\n", source.name)
            } else {
                String::new()
            };
            writeln!(out, "{heading}{}", text.trim_end())?;
        }
    }
    Ok(())
}
