//! `shaderscope bisect`.

use std::io::Write;

use clap::Args;
use link::Workspace;
use shaderscope::run::{self, Finding, RunRequest, Symptom, Verdict};
use shaderscope::{DumpRequest, PassRef, Request};

use crate::arguments::PipelineArguments;
use crate::compile::request;
use crate::failure::{Failure, Outcome, show_report};

#[derive(Args)]
pub struct Bisect {
    /// Run the NIR passes only, not the chip
    #[arg(long)]
    nir_only: bool,
    #[command(flatten)]
    pipeline: PipelineArguments,
}

pub fn run_request(workspace: &Workspace) -> RunRequest {
    let Request { sources, options, .. } = request(workspace);
    let (target, inputs) = (workspace.chips.main_target(), workspace.inputs.clone());
    RunRequest { sources, options, target, inputs, interpret: false }
}

impl Bisect {
    /// Fails if it finds a fault, so that a script can ask.
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let workspace = self.pipeline.workspace()?;
        let result =
            run::bisect(&RunRequest { interpret: self.nir_only, ..run_request(&workspace) });
        if result.is_err() {
            show_report(&shaderscope::explore(&request(&workspace)), &workspace.sources)?;
        }
        let bisection = result?;
        bisection.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        let finding = match bisection.verdict {
            Verdict::NoFault => {
                return Ok(writeln!(out, "no fault found in {} runs", bisection.runs)?);
            }
            Verdict::CannotTell(reason) => return Ok(writeln!(out, "cannot tell: {reason}")?),
            Verdict::Fault(finding) => finding,
        };
        print_finding(out, &finding)?;
        write!(out, "{}", pass_diff(&workspace, &finding).unwrap_or_default())?;
        Err(Failure::Refused)
    }
}

fn print_finding(out: &mut impl Write, finding: &Finding) -> std::io::Result<()> {
    let stage =
        finding.stage.map(|stage| format!(" ({} shader)", stage.long_name())).unwrap_or_default();
    let symptom = match finding.symptom {
        Symptom::Invalid => "a validator objects",
        Symptom::Trapped => "running it fails",
        Symptom::Mismatch => "the result changes",
    };
    writeln!(out, "first bad pass: {}{stage}\n{symptom}: {}", finding.pass, finding.message)?;
    let mut differences = finding.differences.iter();
    differences.try_for_each(|at| {
        writeln!(out, "  {}: expected {}, found {}", at.place, at.expected, at.found)
    })
}

/// What the blamed pass did, if it changed one form of the shader in place.
fn pass_diff(workspace: &Workspace, finding: &Finding) -> Option<String> {
    let (target, kind, stage) = (workspace.chips.main_target(), finding.kind, finding.stage?);
    let report = shaderscope::explore(&Request { timeline: true, ..request(workspace) });
    let own = report
        .targets
        .first()?
        .timeline
        .iter()
        .filter(|step| step.kind == kind && step.parts.contains(&stage.into()));
    let before = own.take_while(|step| step.pass != finding.pass).last()?.pass.clone();
    let dump = |after: &PassRef| DumpRequest {
        target,
        kind,
        stage: Some(stage),
        after: Some(after.clone()),
    };
    let report = shaderscope::explore(&Request {
        dumps: vec![dump(&before), dump(&finding.pass)],
        ..request(workspace)
    });
    let [old, new] = [0, 1].map(|at| Some(report.dumps.get(at)?.first()?.listing.to_string()));
    let (old, new) = (old?, new?);
    let names = [before, finding.pass.clone()].map(|pass| format!("after {pass}"));
    Some(format!(
        "\n{}",
        similar::TextDiff::from_lines(&old, &new).unified_diff().header(&names[0], &names[1])
    ))
}
