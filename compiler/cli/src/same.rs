//! `shaderscope same`, which tells whether two pipelines compute the same.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};

use clap::{Args, Parser, ValueEnum};
use indicatif::ProgressBar;
use itertools::Itertools;
use link::Workspace;
use shaderscope::run::{
    Comparer, Cost, Dispatch, Divergence, Inputs, Likeness, Refusal, SameRequest, Sameness,
    TextureInput,
};
use sweep::Measurement;

use crate::arguments::PipelineArguments;
use crate::data::{DataFlags, DispatchFlag};
use crate::failure::{Failure, Outcome, show_message, show_report};
use crate::report::sweep::{change, cycles, describe_cost};
use crate::requests::{request, variant};

const PROGRESS_STEPS: u64 = 100;
/// Unless the user chose a size: enough for a ratio, and quick even for a heavy shader.
const COST_PICTURE: [u32; 2] = [64, 64];
/// Nor is the cost then worth more steps than this, which are about a second.
const COST_STEPS: u64 = 1 << 22;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    Text,
    Json,
}

/// What may stand on either side of `--as`. Data is for both pipelines, wherever it stands.
#[derive(Parser)]
#[command(name = "shaderscope same INPUT... --as", no_binary_name = true)]
struct Half {
    /// How to print the verdict [default: text]
    #[arg(long)]
    emit: Option<Emit>,
    #[command(flatten)]
    pipeline: PipelineArguments,
    #[command(flatten)]
    data: Option<DataFlags>,
    #[command(flatten)]
    dispatch: DispatchFlag,
}

#[derive(Args)]
#[command(override_usage = "shaderscope same INPUT... [OPTIONS] --as INPUT... [OPTIONS]")]
pub struct Same {
    /// The second pipeline, with options of its own. Its chip is the first's, unless it names one
    #[arg(long = "as", value_name = "INPUT", required = true)]
    #[arg(num_args = 1.., allow_hyphen_values = true)]
    second: Vec<OsString>,
    #[command(flatten)]
    first: Half,
}

impl Same {
    /// Fails unless they are the same, so that a script can ask.
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let second = Half::try_parse_from(&self.second).unwrap_or_else(|error| error.exit());
        let halves = [&self.first, &second];
        let mut first_workspace = self.first.pipeline.workspace()?;
        let first_textures = first_workspace.inputs.textures.clone();
        for data in halves.iter().filter_map(|half| half.data.as_ref()) {
            first_workspace = data.add_to(first_workspace)?;
        }
        // A link has a number of workgroups whether or not its sender chose one.
        let workgroups = first_workspace.inputs.workgroups;
        let of_link = (workgroups != [1; 3]).then_some(Dispatch::Workgroups(workgroups));
        let dispatch = halves.iter().rev().find_map(|half| half.dispatch.of(half.data.as_ref()));
        let second_workspace = second.pipeline.workspace_on(first_workspace.chips.main_target())?;
        let workspaces = [first_workspace, second_workspace];
        let asked = SameRequest {
            variants: workspaces.each_ref().map(variant),
            inputs: workspaces[0].inputs.clone(),
            dispatch: dispatch.or(of_link),
        };
        let mut sameness = match Comparer::new(&asked) {
            Ok(comparer) => finish(comparer),
            Err(refusal) => explain(refusal, &workspaces),
        };
        if sameness.verdict == Likeness::Same
            && let Some(name) = differing_texture(&first_textures, &workspaces[1].inputs.textures)
        {
            sameness.verdict = Likeness::CannotTell(format!(
                "the code agrees, but the two inputs put different things into `{name}`"
            ));
        }
        if second.emit.or(self.first.emit) == Some(Emit::Json) {
            let mut object = serde_json::json!(sameness);
            object["cost"] = serde_json::json!(costs(&asked).map(|both| both.map(describe_cost)));
            writeln!(out, "{object}")?;
        } else {
            print(&sameness, out)?;
            // The verdict need not wait for the cost.
            out.flush()?;
            if let Some([first, second]) = costs(&asked) {
                let change = change(first, second);
                writeln!(out, "cost: {} -> {} cycles ({change})", cycles(first), cycles(second))?;
            }
        }
        if sameness.verdict == Likeness::Same { Ok(()) } else { Err(Failure::Refused) }
    }
}

/// Both pipelines run on the same data. But what a Shadertoy's channels hold, and how they are
/// read, is as much a part of it as its code.
fn differing_texture<'a>(
    first: &'a BTreeMap<String, TextureInput>,
    second: &BTreeMap<String, TextureInput>,
) -> Option<&'a String> {
    first.keys().find(|&name| second.get(name).is_some_and(|other| *other != first[name]))
}

fn finish(mut comparer: Comparer) -> Sameness {
    let progress = ProgressBar::new(PROGRESS_STEPS);
    loop {
        if let Some(sameness) = comparer.advance() {
            progress.finish_and_clear();
            return sameness;
        }
        progress.set_position((comparer.progress() * PROGRESS_STEPS as f32) as u64);
    }
}

/// Of one run of each, on the data that `run` would give it; `None` if either cannot be run.
fn costs(asked: &SameRequest) -> Option<[Cost; 2]> {
    let mut inputs = asked.inputs.clone();
    let has_own_size = asked.dispatch.is_some() || inputs.size != Inputs::default().size;
    if !has_own_size {
        inputs.size = COST_PICTURE;
    }
    let cost = |variant| {
        let mut measurement = Measurement::new(variant, &inputs, asked.dispatch).ok()?;
        if !has_own_size {
            measurement = measurement.with_step_limit(COST_STEPS);
        }
        loop {
            if let Some(cost) = measurement.advance().ok()? {
                return Some(cost);
            }
        }
    };
    Some([cost(&asked.variants[0])?, cost(&asked.variants[1])?])
}

/// Shows the errors, and gives the verdict that nothing ran.
fn explain(Refusal { side, error }: Refusal, workspaces: &[Workspace; 2]) -> Sameness {
    // If the input does not compile, a report has all its errors, with their places.
    let report = shaderscope::explore(&request(&workspaces[side]));
    let reason = format!("the {} pipeline cannot be run: {}", Sameness::SIDES[side], error.message);
    if show_report(&report, &workspaces[side].sources).is_ok() {
        show_message(error);
    }
    Sameness::cannot_tell(reason)
}

fn print(sameness: &Sameness, out: &mut impl Write) -> io::Result<()> {
    let Sameness { rounds, compared, .. } = sameness;
    match &sameness.verdict {
        Likeness::Same => {
            let code =
                if sameness.ran_machine_code { "machine code agrees" } else { "sources agree" };
            writeln!(out, "same: the {code} in {compared} values, on {rounds} sets of data")?;
        }
        Likeness::CannotTell(reason) => writeln!(out, "cannot tell: {reason}")?,
        Likeness::Differs(divergence) => print_divergence(divergence, out)?,
    }
    for note in &sameness.notes {
        writeln!(out, "note: {note}")?;
    }
    Ok(())
}

fn print_divergence(divergence: &Divergence, out: &mut impl Write) -> io::Result<()> {
    write!(out, "differs: {}", divergence.what)?;
    if let Some(invocation) = &divergence.invocation {
        write!(out, ", in {invocation}")?;
    }
    writeln!(out)?;
    for (side, name) in Sameness::SIDES.into_iter().enumerate() {
        let mut lines = divergence.lines[side].iter().map(|it| format!("{}:{}", it.file, it.line));
        let lines = lines.join(", ");
        let origin = if lines.is_empty() { lines } else { format!("  (from {lines})") };
        writeln!(out, "  {:<7} {}{origin}", format!("{name}:"), divergence.values[side])?;
    }
    Ok(())
}
