//! `shaderscope reduce`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::Args;
use indicatif::ProgressBar;
use shaderscope::run::{Check, Predicate, Reducer};
use shaderscope::{Content, IrKind, Source};
use wait_timeout::ChildExt;

use crate::arguments::{PipelineArguments, one_of};
use crate::bisect::run_request;
use crate::failure::{Failure, Outcome};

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
        self.check_output(&request.sources)?;
        let mut reducer = match (&self.error, &self.pattern) {
            (Some(text), _) => Reducer::new(request, Predicate::Error(text.clone())),
            (_, Some(text)) => Reducer::new(request, Predicate::Pattern(self.emit, text.clone())),
            _ if self.command.is_empty() => Reducer::new(request, Predicate::Mismatch),
            _ => Reducer::with_check(request.sources.clone(), self.command_check(&request.sources)?),
        }?;
        let progress = ProgressBar::new_spinner();
        loop {
            let state = reducer.advance();
            let summary = format!("{} lines to {} in {} attempts", state.original_lines, state.lines, state.attempts);
            progress.set_message(summary.clone());
            if let Some(folder) = &self.output {
                write_files(folder, &state.sources)?;
            }
            if state.done {
                progress.finish_and_clear();
                writeln!(io::stderr(), "{summary}")?;
                return Ok(print(out, if self.output.is_some() { &[] } else { &state.sources })?);
            }
        }
    }

    /// A reduction must never take the place of its input.
    fn check_output(&self, sources: &[Source]) -> Outcome {
        let mut paths = self.output.iter().flat_map(|folder| sources.iter().map(|source| path_in(folder, source)));
        match paths.find(|path| path.exists()) {
            Some(path) => Err(Failure::Usage(format!("{} exists already; choose another folder", path.display()))),
            None => Ok(()),
        }
    }

    fn command_check(&self, first: &[Source]) -> Outcome<Check> {
        let (folder, words, timeout) = (tempfile::tempdir()?, self.command.clone(), Duration::from_secs(self.timeout));
        let succeeds = move |sources: &[Source]| -> io::Result<bool> {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).args(write_files(folder.path(), sources)?);
            let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            match child.wait_timeout(timeout)? {
                Some(status) => Ok(status.success()),
                None => child.kill().and_then(|()| child.wait()).map(|_| false),
            }
        };
        succeeds(first)
            .map_err(|error| Failure::Usage(format!("cannot run {}: {error}", self.command[0].display())))?;
        Ok(Box::new(move |sources| succeeds(sources).unwrap_or(false)))
    }
}

/// Only the last part of the name is used, since a link may bring any.
fn path_in(folder: &Path, source: &Source) -> PathBuf {
    folder.join(Path::new(&source.name).file_name().unwrap_or("shader".as_ref()))
}

fn write_files(folder: &Path, sources: &[Source]) -> io::Result<Vec<PathBuf>> {
    std::fs::create_dir_all(folder)?;
    let write = |source: &Source| {
        let bytes = match &source.content {
            Content::Text(text) => text.as_bytes(),
            Content::Binary(bytes) => bytes,
        };
        std::fs::write(path_in(folder, source), bytes).map(|()| path_in(folder, source))
    };
    sources.iter().map(write).collect()
}

fn print(out: &mut impl Write, sources: &[Source]) -> io::Result<()> {
    for source in sources {
        if let Content::Text(text) = &source.content {
            let heading = if sources.len() > 1 { format!("==> {} <==\n", source.name) } else { String::new() };
            writeln!(out, "{heading}{}", text.trim_end())?;
        }
    }
    Ok(())
}
