//! `shaderscope log FILE --run`, which runs RADV's code and compares it with the log's SPIR-V.

use std::io::{self, Write};

use clap::Args;
use indicatif::ProgressBar;
use shaderscope::run::{DriverRun, DriverRunRequest, DriverVerdict, LogRunner};
use shaderscope::{SourceFile, Target};

use super::pick;
use crate::arguments::parse_spec_constant;
use crate::failure::{Failure, Outcome};
use crate::lint::gcn_targets;

const PROGRESS_STEPS: u64 = 1000;

#[derive(Args)]
pub struct RunFlags {
    /// Run the code of each compute and fragment shader in a log of RADV, and compare it with the
    /// SPIR-V. Fails if they disagree
    #[arg(long, conflicts_with_all = ["bad", "step", "link"])]
    pub run: bool,
    /// The value that the application gave to a specialisation constant
    #[arg(long, value_name = "ID=VALUE", value_parser = parse_spec_constant, requires = "run")]
    spec: Vec<(u32, String)>,
    /// The chip [default: what the log shows]
    #[arg(long, value_parser = gcn_targets(), requires = "run")]
    target: Option<Target>,
}

impl RunFlags {
    /// `number` is that of the one shader to run, from 1.
    pub fn run_code(
        &self,
        file: SourceFile,
        number: Option<usize>,
        out: &mut impl Write,
    ) -> Outcome {
        let log = foreign::read_log_code(&file.text)?;
        if let Some(number) = number {
            pick(&log.shaders, number, "shader")?;
        }
        let request = DriverRunRequest {
            shader: number.map(|number| number - 1),
            target: self.target,
            spec_constants: self.spec.iter().cloned().collect(),
        };
        let mut runner = LogRunner::new(log, file.text, request)?;
        let progress = ProgressBar::new(PROGRESS_STEPS);
        let mut has_found_fault = false;
        while !runner.is_done() {
            if let Some(run) = runner.advance() {
                has_found_fault |= run.verdict.is_against_the_code();
                let title = &runner.log().shaders[run.shader].title;
                progress.suspend(|| print(&run, title, out))?;
            }
            progress.set_position((runner.progress() * PROGRESS_STEPS as f32) as u64);
        }
        progress.finish_and_clear();
        if has_found_fault { Err(Failure::Refused) } else { Ok(()) }
    }
}

fn print(run: &DriverRun, title: &str, out: &mut impl Write) -> io::Result<()> {
    let machine = run.machine.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    writeln!(out, "{}. {title}{machine}", run.shader + 1)?;
    writeln!(out, "   {}", run.verdict.headline())?;
    if let DriverVerdict::Disagrees { source, code, .. } = &run.verdict {
        writeln!(out, "     the source:  {source}")?;
        writeln!(out, "     Mesa's code: {code}")?;
    }
    for note in &run.notes {
        writeln!(out, "   note: {note}")?;
    }
    if matches!(run.verdict, DriverVerdict::CannotTell(_)) && !run.assumed_constants.is_empty() {
        writeln!(out, "   help: give the application's values with --spec ID=VALUE")?;
    }
    out.flush()
}
