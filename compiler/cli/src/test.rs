//! `shaderscope test`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::TypedValueParser;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use shaderscope::run::{self, RunRequest};
use shaderscope::{Options, Target};

use crate::arguments::{CompilerFlags, one_of};
use crate::failure::{Failure, Outcome};
use crate::files;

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

/// A chip, or the interpreter on the default chip's last NIR.
#[derive(Clone, Copy)]
struct Machine(Option<Target>);

fn machine_parser() -> impl TypedValueParser<Value = Machine> {
    let chips = Target::ALL.map(|target| (target.to_string(), target.about()));
    one_of::<String>(chips.into_iter().chain([("nir".to_owned(), "the NIR interpreter")]))
        .map(|name| Machine(name.parse().ok()))
}

impl Test {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let target = self.target.0.unwrap_or_default();
        let options = self.flags.apply(Options::default(), target)?;
        let request = RunRequest {
            options,
            target,
            interpret: self.target.0.is_none(),
            ..RunRequest::default()
        };
        let progress = if self.files.len() > 1 {
            ProgressBar::new(self.files.len() as u64)
        } else {
            ProgressBar::hidden()
        };
        progress.set_style(
            ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}")
                .unwrap_or(progress.style()),
        );
        let mut has_failed = false;
        for paths in self.files.chunks(BATCH) {
            let test = |path: &PathBuf| test_file(path, &request);
            let outcomes: Vec<_> =
                paths.par_iter().map(test).inspect(|_| progress.inc(1)).collect();
            has_failed |= outcomes.iter().any(|outcome| matches!(outcome, run::Outcome::Fail(_)));
            progress.suspend(|| {
                paths
                    .iter()
                    .zip(&outcomes)
                    .try_for_each(|(path, outcome)| print(out, path, outcome))?;
                out.flush()
            })?;
        }
        progress.finish_and_clear();
        if has_failed { Err(Failure::Refused) } else { Ok(()) }
    }
}

fn test_file(path: &Path, request: &RunRequest) -> run::Outcome {
    match files::read_source(path) {
        Ok(source) => run::run_test(&RunRequest { sources: vec![source], ..request.clone() }),
        Err(error) => run::Outcome::Fail(error.message),
    }
}

fn print(out: &mut impl Write, path: &Path, outcome: &run::Outcome) -> std::io::Result<()> {
    let path = path.display();
    match outcome {
        run::Outcome::Pass => writeln!(out, "pass {path}"),
        run::Outcome::Fail(why) => writeln!(out, "fail {path}: {}", why.replace('\n', " ")),
        run::Outcome::Skip(why) => writeln!(out, "skip {path}: {}", why.replace('\n', " ")),
    }
}
