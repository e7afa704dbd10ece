//! `shaderscope test`, which runs `.shader_test` files on all cores.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValue, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use shaderscope::run::{self, RunRequest};
use shaderscope::{Options, Target};

use crate::arguments::CompilerFlags;
use crate::colour::{BAD, GOOD, paint};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::values;

/// Results are printed in the order of the arguments, each time that this many are ready.
const BATCH: usize = 64;

#[derive(Args)]
pub struct Test {
    /// Files in the format of piglit's shader_runner
    #[arg(required = true, value_name = "FILE.shader_test")]
    files: Vec<PathBuf>,
    /// The chip to emulate, or `nir` for the interpreter
    #[arg(long, default_value = "gfx1030", value_parser = machine_parser())]
    target: Machine,
    #[command(flatten)]
    flags: CompilerFlags,
}

#[derive(Clone, Copy)]
enum Machine {
    Chip(Target),
    /// It runs the default chip's last NIR.
    Interpreter,
}

fn machine_parser() -> impl TypedValueParser<Value = Machine> {
    let interpreter = PossibleValue::new("nir").help("the NIR interpreter");
    let listed = Target::ALL.map(values::chip).into_iter().chain([interpreter]);
    values::listing(listed, |name| match name {
        "nir" => Ok(Machine::Interpreter),
        _ => name.parse().map(Machine::Chip),
    })
}

impl Test {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let mut request = RunRequest::default();
        match self.target {
            Machine::Chip(target) => request.target = target,
            Machine::Interpreter => request.interpret = true,
        }
        request.options = self.flags.apply(Options::default(), request.target)?;

        let progress = progress_bar(self.files.len());
        let mut has_failed = false;
        for paths in self.files.chunks(BATCH) {
            let test = |path: &PathBuf| {
                let outcome = test_file(path, &request);
                progress.inc(1);
                outcome
            };
            let outcomes: Vec<_> = paths.par_iter().map(test).collect();
            has_failed |= outcomes.iter().any(|outcome| matches!(outcome, run::Outcome::Fail(_)));
            progress.suspend(|| {
                for (path, outcome) in paths.iter().zip(&outcomes) {
                    print(out, path, outcome)?;
                }
                out.flush()
            })?;
        }
        progress.finish_and_clear();
        if has_failed { Err(Failure::Refused) } else { Ok(()) }
    }
}

fn progress_bar(tests: usize) -> ProgressBar {
    if tests <= 1 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}");
    ProgressBar::new(tests as u64).with_style(style.expect("the template is valid"))
}

fn test_file(path: &Path, request: &RunRequest) -> run::Outcome {
    match files::read_source(path) {
        Ok(source) => run::run_test(&RunRequest { sources: vec![source], ..request.clone() }),
        Err(error) => run::Outcome::Fail(error.message),
    }
}

fn print(out: &mut impl Write, path: &Path, outcome: &run::Outcome) -> io::Result<()> {
    let path = path.display();
    // Scripts count on one line for each test.
    match outcome {
        run::Outcome::Pass => writeln!(out, "{} {path}", paint(GOOD, "pass")),
        run::Outcome::Fail(why) => {
            writeln!(out, "{} {path}: {}", paint(BAD, "fail"), why.replace('\n', " "))
        }
        run::Outcome::Skip(why) => writeln!(out, "skip {path}: {}", why.replace('\n', " ")),
    }
}
