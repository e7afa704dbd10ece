//! `shaderscope copy`, which writes a listing as a file that can be edited and compiled onward. Such
//! files are opened here too.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use link::Workspace;
use shaderscope::{CopyHeader, Diagnostic, DumpRequest, IrKind, Part, PassRef, Source, Stage};

use crate::arguments::PipelineArguments;
use crate::failure::{Failure, Outcome, show_report};
use crate::files::read_source;
use crate::link::hide_folders;
use crate::output::write_file;
use crate::requests::request;
use crate::{passes, values};

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Nir,
    Aco,
    Isa,
}

#[derive(Clone, Copy, ValueEnum)]
enum Extra {
    Epilog,
    GsCopy,
    Fetch,
}

#[derive(Args)]
pub struct Copy {
    /// What to copy [default: isa, or what --after's pass makes]
    #[arg(long)]
    emit: Option<Form>,
    /// Copy the result of this pass; PASS:N picks its Nth run [default: the last]
    #[arg(long, value_name = "PASS")]
    after: Option<PassRef>,
    /// The stage whose program is copied [default: the last]
    #[arg(long, value_name = "STAGE", value_parser = values::stages())]
    of: Option<Stage>,
    /// Copy this small program that serves the stage, and not its own
    #[arg(long, value_name = "PROGRAM")]
    extra: Option<Extra>,
    /// Write to this new file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pipeline: PipelineArguments,
}

impl Copy {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        // It may well be an earlier copy, with edits that are nowhere else.
        if let Some(path) = self.output.as_ref().filter(|path| path.is_file()) {
            let path = path.display();
            return Err(Failure::Usage(format!("{path} exists; remove it or choose another name")));
        }
        let mut workspace = self.pipeline.workspace()?;
        let target = workspace.chips.main_target();
        let kind = match (self.emit, &self.after) {
            (Some(Form::Nir), _) => IrKind::Nir,
            (Some(Form::Aco), _) => IrKind::Aco,
            (Some(Form::Isa), _) | (None, None) => IrKind::Isa,
            (None, Some(pass)) => passes::kind_after(&pass.name, target).map_err(Failure::Usage)?,
        };
        if !passes::exists_on(kind, target) {
            return Err(Failure::Usage(format!(
                "--emit {kind} is for the other family, not {target}"
            )));
        }
        let wanted = DumpRequest {
            stage: self.of,
            after: self.after.clone(),
            ..DumpRequest::new(target, kind)
        };
        let extra = self.extra.map(|extra| match extra {
            Extra::Epilog => Part::Epilog,
            Extra::GsCopy => Part::GsCopy,
            Extra::Fetch => Part::Fetch,
        });

        let made = shaderscope::copy::make(&workspace.sources, &workspace.options, &wanted, extra);
        let copy = match made {
            Ok(copy) => copy,
            Err(error) => {
                // If the pipeline itself is at fault, this shows all its errors at their lines.
                show_report(&shaderscope::explore(&request(&workspace)), &workspace.sources)?;
                return Err(error.into());
            }
        };
        hide_folders(&mut workspace.sources);
        workspace.sources.push(copy);
        let text = workspace.copy_as_file(workspace.sources.len() - 1);
        match &self.output {
            Some(path) => Ok(write_file(path, text.as_bytes())?),
            None => Ok(out.write_all(text.as_bytes())?),
        }
    }
}

/// A file that cannot be read is none, and whoever reads it next says why. Nor is a pipe looked
/// into, since that would use it up.
pub fn is_copy(path: &Path) -> bool {
    path.is_file() && read_source(path).is_ok_and(|source| source.is_copy())
}

/// Completes a workspace that was opened from files. Its copies bring their pipeline, unless shaders
/// came with them, and the chip and the wave size that they are for.
pub fn with_pipeline(mut opened: Workspace) -> Result<Workspace, Diagnostic> {
    let sources = std::mem::take(&mut opened.sources);
    let (mut copies, shaders): (Vec<_>, Vec<_>) = sources.into_iter().partition(Source::is_copy);
    let mut workspace = Workspace { sources: shaders, ..opened };
    for copy in &mut copies {
        let pipeline = link::take_pipeline(copy);
        if let Some(pipeline) = pipeline.filter(|_| workspace.sources.is_empty()) {
            let pipeline = pipeline.map_err(|error| {
                let message =
                    format!("the pipeline in the last line of {} is lost: {error}", copy.name);
                Diagnostic::error(message).with_help("give the original's shaders with the copy")
            })?;
            workspace = Workspace { view: workspace.view, ..pipeline };
        }
    }
    for copy in copies {
        let header = copy.copy_header().and_then(|line| line.parse::<CopyHeader>().ok());
        if let Some((chip, wave_size)) = header.and_then(|header| header.machine) {
            workspace.chips.choose(chip);
            if workspace.options.wave_size(chip) != wave_size {
                workspace.options.wave = Some(wave_size);
            }
        }
        workspace.add_copy(copy);
    }
    Ok(workspace)
}
