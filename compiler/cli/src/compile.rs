//! `shaderscope compile`, which compiles one pipeline and prints one form of it.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum, value_parser};
use link::{Provenance, Workspace};
use shaderscope::{
    Diagnostic, Dump, DumpRequest, IrKind, PassRef, Position, Report, Request, Target,
};

use crate::arguments::PipelineArguments;
use crate::assembly::AssemblyInput;
use crate::failure::{Failure, Outcome, show_message, show_report};
use crate::listings::{print_code, print_listing};
use crate::output::{Stream, check_is_no_input, write_file};
use crate::requests::request;
use crate::{json, passes, watch};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    Spirv,
    Nir,
    Aco,
    Clauses,
    Isa,
    Json,
}

#[derive(Args)]
pub struct Compile {
    /// What to print [default: isa, or what --after's pass makes]
    #[arg(long)]
    emit: Option<Emit>,
    /// Print the result of this pass; PASS:N picks its Nth run
    #[arg(long, value_name = "PASS")]
    after: Option<PassRef>,
    /// Add the passes' remarks: to the JSON, or else on standard error
    #[arg(long)]
    remarks: bool,
    /// Compile N times and give the best time
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    repeat: u32,
    /// Also write each stage's SPIR-V binary, as PREFIX.vert.spv and so on
    #[arg(long, value_name = "PREFIX")]
    save_spirv: Option<PathBuf>,
    /// Compile again whenever an input or one of its includes is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    pipeline: PipelineArguments,
}

impl Compile {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        if !self.watch {
            return self.compile(&mut Vec::new(), out);
        }
        let PipelineArguments { inputs, include_folders, .. } = &self.pipeline;
        watch::repeat(inputs, include_folders, out, |read, out| self.compile(read, out))
    }

    /// Adds the files that it reads to `read`.
    fn compile(&self, read: &mut Vec<PathBuf>, out: &mut impl Write) -> Outcome {
        if let Some(input) = self.pipeline.assembly()? {
            return self.assemble(&input, out);
        }
        let workspace = self.pipeline.workspace()?;
        read.extend(self.pipeline.files(&workspace));
        let target = workspace.chips.main_target();
        let kind = self.kind(target).map_err(Failure::Usage)?;
        let dump = DumpRequest { after: self.after.clone(), ..DumpRequest::new(target, kind) };
        let mut request = Request {
            dumps: vec![dump],
            timeline: self.remarks,
            remarks: self.remarks,
            spirv: self.save_spirv.is_some(),
            ..request(&workspace)
        };
        // SPIR-V is the same for all chips, so no chip gets to refuse it.
        if kind == IrKind::Spirv {
            request.targets.clear();
        }

        let report = shaderscope::explore(&request);
        // Listings from before an error help to understand it, so a refusal does not end this yet.
        let verdict = show_report(&report, &workspace.sources);
        self.save_spirv(&workspace, &report)?;
        if self.emit != Some(Emit::Json) {
            print_dumps(&report, self.after.as_ref(), out)?;
            print_remarks(&report, &request)?;
        } else if verdict.is_ok() {
            writeln!(out, "{}", json::describe(&report, &request, self.best_time(&workspace)))?;
        }
        warn_of_changed_output(&workspace, &report);
        verdict
    }

    fn assemble(&self, input: &AssemblyInput, out: &mut impl Write) -> Outcome {
        let wants_a_pass = self.after.is_some() || self.save_spirv.is_some();
        match self.emit {
            None | Some(Emit::Isa) if !wants_a_pass => input.print_listing(out),
            Some(Emit::Json) if !wants_a_pass => input.print_json(self.repeat, out),
            _ => Err(Failure::Usage(
                "assembly goes through no pass, so it has only --emit isa and json".to_owned(),
            )),
        }
    }

    /// The form to print, on which `--emit`, `--after` and the chip must agree.
    fn kind(&self, target: Target) -> Result<IrKind, String> {
        let default = match &self.after {
            Some(pass) => passes::kind_after(&pass.name, target)?,
            None => IrKind::Isa,
        };
        let kind = match self.emit {
            None => default,
            Some(Emit::Spirv) => IrKind::Spirv,
            Some(Emit::Nir) => IrKind::Nir,
            Some(Emit::Aco) => IrKind::Aco,
            Some(Emit::Clauses) => IrKind::Clauses,
            Some(Emit::Isa | Emit::Json) => IrKind::Isa,
        };
        if !passes::exists_on(kind, target) {
            return Err(format!("--emit {kind} is for the other family, not {target}"));
        }
        if let Some(PassRef { name, .. }) = &self.after
            && !shaderscope::passes().iter().any(|pass| pass.name == *name && pass.kind == kind)
        {
            return Err(format!("the pass `{name}` does not make {kind}"));
        }
        Ok(kind)
    }

    /// Listings are no part of compiling, so the timed runs make none.
    fn best_time(&self, workspace: &Workspace) -> Duration {
        let target = workspace.chips.main_target();
        let mut best = Duration::MAX;
        for _ in 0..self.repeat {
            let start = Instant::now();
            let _ = shaderscope::compile(&workspace.sources, target, &workspace.options);
            best = best.min(start.elapsed());
        }
        best
    }

    fn save_spirv(&self, workspace: &Workspace, report: &Report) -> Outcome {
        let Some(prefix) = &self.save_spirv else { return Ok(()) };
        let path_of = |stage| prefix.with_added_extension(format!("{stage}.spv"));
        // All names are checked before any file is written.
        let inputs = self.pipeline.files(workspace);
        for (stage, _) in &report.spirv {
            check_is_no_input(&path_of(stage), &inputs)?;
        }
        for (stage, words) in &report.spirv {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            write_file(&path_of(stage), &bytes)?;
        }
        Ok(())
    }
}

/// Prints the listings of the report's first dump request.
fn print_dumps(report: &Report, after: Option<&PassRef>, out: &mut impl Write) -> Outcome {
    let mut dumps: Vec<&Dump> = report.dumps.first().into_iter().flatten().collect();
    // A program on which the pass did not run is listed in its last form, which was not asked for.
    if let Some(after) = after
        && !dumps.is_empty()
    {
        dumps.retain(|dump| dump.after == *after);
        if dumps.is_empty() {
            let message = format!("the pass `{after}` did not run on this pipeline");
            return Err(Diagnostic::error(message).into());
        }
    }
    for (index, dump) in dumps.into_iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        match dump.executable {
            Some(index) => print_code(&dump.listing, &report.targets[0].executables[index], out)?,
            None => print_listing(&dump.listing, out)?,
        }
    }
    Ok(())
}

fn print_remarks(report: &Report, request: &Request) -> io::Result<()> {
    let mut errors = BufWriter::new(Stream(io::stderr()));
    let steps = report.targets.iter().flat_map(|target| &target.timeline);
    for remark in steps.flat_map(|step| &step.remarks) {
        write!(errors, "remark: ")?;
        if let Some((file, Position { line, column })) = json::locate(report, request, remark) {
            write!(errors, "{file}:{line}:{column}: ")?;
        }
        writeln!(errors, "{}: {}", remark.pass, remark.message)?;
    }
    errors.flush()
}

/// A link notes what code its sender got, and a later compiler may make other code.
fn warn_of_changed_output(workspace: &Workspace, report: &Report) {
    let Some(shared) = &workspace.provenance else { return };
    let [compiled] = &report.targets[..] else { return };
    if shared.changed_chips(&Provenance::of(&compiled.executables)).contains(&compiled.target) {
        show_message(Diagnostic::warning(format!(
            "the code differs from what was shared, which version {} made",
            shared.compiler_version
        )));
    }
}
