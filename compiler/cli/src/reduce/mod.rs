//! `shaderscope reduce`, which shrinks the sources while a fault, an error or a pattern stays.

mod command;
mod folder;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use indicatif::ProgressBar;
use shaderscope::run::{Check, Predicate, Reducer, Reduction, RunRequest};
use shaderscope::{Content, IrKind, Source};

use crate::arguments::PipelineArguments;
use crate::data::DataFlags;
use crate::failure::{Failure, Outcome};
use crate::output::Stream;
use crate::requests::run_request;
use crate::values::one_of;
use command::OutsideCheck;
use folder::{check_is_free, relative_names, write_files};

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
    #[command(flatten)]
    data: DataFlags,
    /// Keep this command succeeding; the paths of a candidate's files are added to its arguments
    #[arg(last = true, value_name = "COMMAND", group = "predicate")]
    command: Vec<OsString>,
}

impl Reduce {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let request = run_request(&self.data.add_to(self.pipeline.workspace()?)?);
        let names = relative_names(&request.sources);
        if let Some(folder) = &self.output {
            check_is_free(folder, &names)?;
        }
        let mut reducer = self.reducer(request, &names)?;

        let progress = ProgressBar::new_spinner();
        let mut state = Reduction::default();
        while !state.done {
            state = reducer.advance();
            progress.set_message(summary(&state));
            // A long reduction may be interrupted, and then keeps what it has gained.
            if let Some(folder) = &self.output {
                write_files(folder, &names, &state.sources)?;
            }
        }
        progress.finish_and_clear();

        if self.output.is_none() {
            print(out, &state.sources)?;
        }
        Ok(writeln!(Stream(io::stderr()), "{}", summary(&state))?)
    }

    fn reducer(&self, request: RunRequest, names: &[PathBuf]) -> Outcome<Reducer> {
        if !self.command.is_empty() {
            let check = self.command_check(&request.sources, names)?;
            return Ok(Reducer::with_check(request.sources, check)?);
        }
        let predicate = match (&self.error, &self.pattern) {
            (Some(text), _) => Predicate::Error(text.clone()),
            (None, Some(text)) => Predicate::Pattern(self.emit, text.clone()),
            (None, None) => Predicate::Mismatch,
        };
        Ok(Reducer::new(request, predicate)?)
    }

    fn command_check(&self, first: &[Source], names: &[PathBuf]) -> Outcome<Check> {
        let check = OutsideCheck {
            words: self.command.clone(),
            timeout: Duration::from_secs(self.timeout),
            folder: tempfile::tempdir()?,
            names: names.to_vec(),
        };
        // A command that can't even be started is a mistake in the arguments, and no verdict.
        if let Err(error) = check.succeeds(first) {
            let message = format!("cannot run {}: {error}", self.command[0].display());
            return Err(Failure::Usage(message));
        }
        Ok(Box::new(move |sources| check.succeeds(sources).unwrap_or(false)))
    }
}

fn summary(Reduction { original_lines, lines, attempts, .. }: &Reduction) -> String {
    format!("{original_lines} lines to {lines} in {attempts} attempts")
}

fn print(out: &mut impl Write, sources: &[Source]) -> io::Result<()> {
    for source in sources {
        let Content::Text(text) = &source.content else { continue };
        if sources.len() > 1 {
            writeln!(out, "==> {} <==", source.name)?;
        }
        writeln!(out, "{}", text.trim_end())?;
    }
    Ok(())
}
