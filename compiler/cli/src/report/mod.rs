//! `shaderscope report`: statistics over many pipelines, or how they change between two sets of
//! options; or a sweep of one pipeline.

mod figures;
mod listing;
mod pipelines;
pub(crate) mod sweep;

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, Parser};
use indicatif::ProgressBar;
use itertools::{Itertools, izip};
use link::Workspace;
use rayon::prelude::*;
use shaderscope::{Diagnostic, Options, Target};

use self::sweep::SweepFlags;
use crate::arguments::CompilerFlags;
use crate::failure::{Failure, Outcome};
use crate::{files, values};
use figures::{Change, Figures};
use pipelines::Pipelines;

#[derive(Args)]
pub struct Report {
    /// Folders of shaders, single files, permalinks, or .txt files with a link on each line (after
    /// a name, if you like). Graphics stages with one name in one folder make a pipeline
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The options before, as in --before='--skip opt_algebraic'
    #[arg(long, value_name = "OPTIONS", default_value = "", allow_hyphen_values = true)]
    #[arg(conflicts_with = "sweep")]
    before: String,
    /// The options after. Without them, each pipeline's figures are listed
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true, conflicts_with = "sweep")]
    after: Option<String>,
    /// The chip, where the options name none [default: gfx1030, or a link's own]
    #[arg(long, value_parser = values::targets())]
    target: Option<Target>,
    #[command(flatten)]
    flags: CompilerFlags,
    #[command(flatten)]
    sweep: SweepFlags,
}

#[derive(Parser)]
#[command(name = "--before and --after take", no_binary_name = true)]
struct OptionSet {
    #[arg(long, value_parser = values::targets())]
    target: Option<Target>,
    #[command(flatten)]
    flags: CompilerFlags,
}

/// A pipeline's figures, or why it was not compiled.
type Measurement = Result<Figures, String>;

impl Report {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        if !self.sweep.sweep.is_empty() {
            return self.sweep.run(self.swept_workspace()?, out);
        }
        if self.sweep.has_data() {
            return Err(Failure::Usage(
                "only a --sweep runs the shaders, and takes data".to_owned(),
            ));
        }
        let pipelines = pipelines::gather(&self.inputs)?;
        let before = self.measure(&pipelines, &self.before)?;
        let names = pipelines.keys().map(String::as_str);
        let mut has_failed = before.iter().any(Result::is_err);
        match &self.after {
            None => listing::print(&names.zip(&before).collect_vec(), out)?,
            Some(options) => {
                let after = self.measure(&pipelines, options)?;
                has_failed |= after.iter().any(Result::is_err);
                let mut changes = Vec::new();
                for (pipeline, before, after) in izip!(names, &before, &after) {
                    match (before, after) {
                        (Ok(before), Ok(after)) => changes.push(Change { pipeline, before, after }),
                        (Err(why), _) | (_, Err(why)) => {
                            writeln!(out, "{pipeline}: not compiled: {why}")?;
                        }
                    }
                }
                figures::compare(&changes, out)?;
            }
        }
        if has_failed { Err(Failure::Refused) } else { Ok(()) }
    }

    /// In a sweep, the inputs are the stages of one pipeline.
    fn swept_workspace(&self) -> Outcome<Workspace> {
        let mut workspace = files::open(&self.inputs)?;
        if let Some(target) = self.target {
            workspace.chips.choose(target);
        }
        workspace.options = self.flags.apply(workspace.options, workspace.chips.main_target())?;
        Ok(workspace)
    }

    /// Compiles all pipelines, on all cores. `options` are written as on a command line.
    fn measure(&self, pipelines: &Pipelines, options: &str) -> Outcome<Vec<Measurement>> {
        let Some(words) = shlex::split(options) else {
            return Err(Failure::Usage(format!("a quote in `{options}` is never closed")));
        };
        let mut set =
            OptionSet::try_parse_from(words).map_err(|error| Failure::Usage(error.to_string()))?;
        set.target = set.target.or(self.target);
        // Mistakes and warnings are told once here, and not for each pipeline.
        for flags in [&self.flags, &set.flags] {
            flags.apply(Options::default(), set.target.unwrap_or_default())?;
        }

        let progress = ProgressBar::new(pipelines.len() as u64);
        let measure = |(_, inputs): (_, &Vec<PathBuf>)| {
            progress.inc(1);
            set.measure(inputs, &self.flags)
        };
        let measurements = pipelines.par_iter().map(measure).collect();
        progress.finish_and_clear();
        Ok(measurements)
    }
}

impl OptionSet {
    /// `common` are the options that apply both before and after.
    fn measure(&self, inputs: &[PathBuf], common: &CompilerFlags) -> Measurement {
        let workspace = files::open(inputs).map_err(|error| error.message)?;
        let target = self.target.unwrap_or(workspace.chips.main_target());
        let options = self.flags.add_to(common.add_to(workspace.options));
        match shaderscope::compile(&workspace.sources, target, &options) {
            Ok(executables) => Ok(Figures::of(&executables)),
            Err(diagnostics) => {
                let first = diagnostics.into_iter().find(Diagnostic::is_error);
                Err(first.map(|error| error.message).unwrap_or_default())
            }
        }
    }
}
