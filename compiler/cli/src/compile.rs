//! `shaderscope compile` and `shaderscope check`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use link::{Provenance, Workspace};
use shaderscope::{
    Diagnostic, Dump, DumpRequest, Executable, Family, IrKind, Listing, PassRef, Report, Request,
    Target,
};

use crate::arguments::PipelineArguments;
use crate::failure::{Failure, Outcome, show, show_report};
use crate::output::{Stream, check_is_no_input, write_file};
use crate::{json, passes};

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
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Also write each stage's SPIR-V binary, as PREFIX.vert.spv and so on
    #[arg(long, value_name = "PREFIX")]
    save_spirv: Option<PathBuf>,
    #[command(flatten)]
    pipeline: PipelineArguments,
}

pub fn request(workspace: &Workspace) -> Request {
    let (sources, options) = (workspace.sources.clone(), workspace.options.clone());
    Request { sources, options, targets: vec![workspace.chips.main_target()], ..Request::default() }
}

impl Compile {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let workspace = self.pipeline.workspace()?;
        let target = workspace.chips.main_target();
        let kind = self.kind(target).map_err(Failure::Usage)?;
        let mut request =
            Request { timeline: self.remarks, remarks: self.remarks, ..request(&workspace) };
        request.dumps.push(DumpRequest { target, kind, stage: None, after: self.after.clone() });
        if kind == IrKind::Spirv {
            request.targets.clear();
        }
        let report = shaderscope::explore(&request);
        let verdict = show_report(&report, &workspace.sources);
        self.save_spirv(&workspace)?;
        if self.emit != Some(Emit::Json) {
            print_dumps(&report, self.after.as_ref(), out)?;
            print_remarks(&report, &request)?;
        } else if verdict.is_ok() {
            writeln!(out, "{}", json::describe(&report, &request, self.best_time(&workspace)))?;
        }
        warn_of_changed_output(&workspace, &report);
        verdict
    }

    fn kind(&self, target: Target) -> Result<IrKind, String> {
        let after =
            self.after.as_ref().map(|pass| passes::kind_after(&pass.name, target)).transpose()?;
        let kind = match self.emit {
            None => after.unwrap_or(IrKind::Isa),
            Some(Emit::Spirv) => IrKind::Spirv,
            Some(Emit::Nir) => IrKind::Nir,
            Some(Emit::Aco) => IrKind::Aco,
            Some(Emit::Clauses) => IrKind::Clauses,
            Some(Emit::Isa | Emit::Json) => IrKind::Isa,
        };
        let is_of_kind = |name: &str| {
            shaderscope::passes().iter().any(|pass| pass.name == name && pass.kind == kind)
        };
        match &self.after {
            _ if !passes::exists_on(kind, target) => {
                Err(format!("--emit {kind} is for the other family, not {target}"))
            }
            Some(pass) if !is_of_kind(&pass.name) => {
                Err(format!("the pass `{}` does not make {kind}", pass.name))
            }
            _ => Ok(kind),
        }
    }

    /// Listings are no part of compiling, so the timed runs make none.
    fn best_time(&self, workspace: &Workspace) -> Duration {
        let time = |_| {
            let start = Instant::now();
            drop(shaderscope::compile(
                &workspace.sources,
                workspace.chips.main_target(),
                &workspace.options,
            ));
            start.elapsed()
        };
        (0..self.repeat).map(time).min().unwrap_or_default()
    }

    fn save_spirv(&self, workspace: &Workspace) -> Outcome {
        let Some(prefix) = &self.save_spirv else { return Ok(()) };
        let modules =
            shaderscope::to_spirv(&workspace.sources, &workspace.options).unwrap_or_default();
        let path = |stage| prefix.with_added_extension(format!("{stage}.spv"));
        let inputs = self.pipeline.files(workspace);
        for (stage, _) in &modules {
            check_is_no_input(&path(*stage), &inputs)?;
        }
        for (stage, words) in modules {
            let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            write_file(&path(stage), &bytes)?;
        }
        Ok(())
    }
}

fn print_remarks(report: &Report, request: &Request) -> io::Result<()> {
    let mut errors = BufWriter::new(Stream(io::stderr()));
    for remark in
        report.targets.iter().flat_map(|target| &target.timeline).flat_map(|step| &step.remarks)
    {
        writeln!(
            errors,
            "remark: {}{}: {}",
            json::place(report, request, remark),
            remark.pass,
            remark.message
        )?;
    }
    errors.flush()
}

fn warn_of_changed_output(workspace: &Workspace, report: &Report) {
    let (Some(shared), [compiled]) = (&workspace.provenance, &report.targets[..]) else { return };
    if shared.changed_chips(&Provenance::of(&compiled.executables)).contains(&compiled.target) {
        let message = format!(
            "the code differs from what was shared, which version {} made",
            shared.compiler_version
        );
        show(&[Diagnostic::warning(message)], &[]);
    }
}

/// Prints the listings of the report's first dump request.
pub fn print_dumps(report: &Report, after: Option<&PassRef>, out: &mut impl Write) -> Outcome {
    let all = report.dumps.first().map_or(&[][..], Vec::as_slice);
    let dumps: Vec<&Dump> =
        all.iter().filter(|dump| after.is_none_or(|after| dump.after == *after)).collect();
    if let Some(after) = after.filter(|_| dumps.is_empty() && !all.is_empty()) {
        return Err(
            Diagnostic::error(format!("the pass `{after}` did not run on this pipeline")).into()
        );
    }
    let executables = report.targets.first().map_or(&[][..], |target| &target.executables);
    for (index, dump) in dumps.into_iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        match dump.executable.and_then(|index| executables.get(index)) {
            Some(executable) => print_code(dump, executable, out)?,
            None => write!(out, "{}", dump.listing)?,
        }
    }
    Ok(())
}

pub fn print_with_words(listing: &Listing, target: Target, out: &mut impl Write) -> Outcome {
    let width = if target.family() == Family::Gcn { 60 } else { 90 };
    for line in &listing.lines {
        let words: Vec<String> = line.words.iter().map(|word| format!("{word:08x}")).collect();
        if words.is_empty() {
            writeln!(out, "{}", line.text)
        } else {
            writeln!(out, "{:width$} ; {}", line.text, words.join(" "))
        }?;
    }
    Ok(())
}

fn print_code(dump: &Dump, executable: &Executable, out: &mut impl Write) -> Outcome {
    let parts: Vec<String> = executable.parts.iter().map(ToString::to_string).collect();
    writeln!(
        out,
        "; {} on {} as {}",
        parts.join("+"),
        executable.target,
        executable.stats.hardware_stage
    )?;
    print_with_words(&dump.listing, executable.target, out)?;
    let figures: Vec<String> = executable
        .stats
        .figures
        .iter()
        .map(|stat| format!("{} {}", stat.name, stat.value))
        .collect();
    writeln!(out, "; {}", figures.join(", "))?;
    executable.stats.notes.iter().try_for_each(|note| Ok(writeln!(out, "; {note}")?))
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pipeline: PipelineArguments,
}

impl Check {
    pub fn run(&self) -> Outcome {
        let Workspace { sources, options, .. } = self.pipeline.workspace()?;
        show_report(&shaderscope::check(&sources, &options), &sources)
    }
}
