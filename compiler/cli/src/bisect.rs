//! `shaderscope bisect`, which names the first pass that goes wrong and shows what it did.

use std::io::{self, Write};

use clap::Args;
use link::Workspace;
use shaderscope::run::{self, Difference, Finding, RunRequest, Symptom, Verdict};
use shaderscope::{DumpRequest, Request};
use similar::TextDiff;

use crate::arguments::PipelineArguments;
use crate::data::DataFlags;
use crate::failure::{Failure, Outcome, show_report};
use crate::requests::{request, run_request};

#[derive(Args)]
pub struct Bisect {
    /// Run the NIR passes only, not the chip
    #[arg(long)]
    nir_only: bool,
    #[command(flatten)]
    pipeline: PipelineArguments,
    #[command(flatten)]
    data: DataFlags,
}

impl Bisect {
    /// Fails if it finds a fault, so that a script can ask.
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let workspace = self.data.add_to(self.pipeline.workspace()?)?;
        let asked = RunRequest { interpret: self.nir_only, ..run_request(&workspace) };
        let bisection = match run::bisect(&asked) {
            Ok(bisection) => bisection,
            Err(error) => {
                // If the input does not compile, a report has all its errors, with their places.
                show_report(&shaderscope::explore(&request(&workspace)), &workspace.sources)?;
                return Err(error.into());
            }
        };
        for note in &bisection.notes {
            writeln!(out, "note: {note}")?;
        }
        match bisection.verdict {
            Verdict::NoFault => writeln!(out, "no fault found in {} runs", bisection.runs)?,
            Verdict::CannotTell(reason) => writeln!(out, "cannot tell: {reason}")?,
            Verdict::Fault(finding) => {
                print_finding(out, &finding)?;
                if let Some(diff) = pass_diff(&workspace, &finding) {
                    write!(out, "\n{diff}")?;
                }
                return Err(Failure::Refused);
            }
        }
        Ok(())
    }
}

fn print_finding(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    write!(out, "first bad pass: {}", finding.pass)?;
    if let Some(stage) = finding.stage {
        write!(out, " ({} shader)", stage.long_name())?;
    }
    let symptom = match finding.symptom {
        Symptom::Invalid => "a validator objects",
        Symptom::Trapped => "running it fails",
        Symptom::Mismatch => "the result changes",
    };
    writeln!(out, "\n{symptom}: {}", finding.message)?;
    for Difference { place, expected, found, .. } in &finding.differences {
        writeln!(out, "  {place}: expected {expected}, found {found}")?;
    }
    Ok(())
}

/// What the blamed pass did, if it changed one form of one stage in place.
fn pass_diff(workspace: &Workspace, finding: &Finding) -> Option<String> {
    let after = DumpRequest {
        stage: Some(finding.stage?),
        after: Some(finding.pass.clone()),
        ..DumpRequest::new(workspace.chips.main_target(), finding.kind)
    };
    let before = DumpRequest { before: true, ..after.clone() };
    let dumps = vec![before, after];
    let report = shaderscope::explore(&Request { dumps, ..request(workspace) });
    let [before, after] = &report.dumps[..] else { return None };

    // A stage may have several programs, and the pass need not have run on each.
    let new = after.iter().find(|dump| dump.after == finding.pass)?;
    let old = before.iter().find(|dump| dump.parts == new.parts)?;
    let [old_text, new_text] = [old, new].map(|dump| dump.listing.to_string());
    let [old_name, new_name] = [old, new].map(|dump| format!("after {}", dump.after));
    let diff = TextDiff::from_lines(&old_text, &new_text);
    Some(diff.unified_diff().header(&old_name, &new_name).to_string())
}
