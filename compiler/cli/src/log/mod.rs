//! `shaderscope log`, which splits a debug log of real Mesa into shaders and steps, or compares two.

mod run;
mod two;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use link::{PaneKind, View, Workspace};
use log_pair::Content;
use shaderscope::{Diagnostic, SourceFile};

use crate::failure::Outcome;
use crate::files::read_up_to;

#[derive(Args)]
pub struct Log {
    /// What Mesa printed under RADV_DEBUG, AMD_DEBUG, R600_DEBUG or R600_NIR_DEBUG. Of two files,
    /// this is the good one
    file: PathBuf,
    /// The bad log, to compare with the good one. The two may also be runs of shader-db or fossil-db
    bad: Option<PathBuf>,
    /// Print only this shader, by its number in the list
    #[arg(long, value_name = "N")]
    shader: Option<usize>,
    /// Print only this step of that shader
    #[arg(long, value_name = "N", requires = "shader")]
    step: Option<usize>,
    /// List all that differs, and not only the first in rank
    #[arg(long, requires = "bad")]
    all: bool,
    /// Print a permalink to the choice, for the page at this URL. Of two logs it holds only one
    /// step's difference and the new findings
    #[arg(long, value_name = "URL")]
    link: Option<String>,
    #[command(flatten)]
    running: run::RunFlags,
}

/// A log may be far larger than a source.
pub(crate) fn read_log_file(path: &Path) -> Result<SourceFile, Diagnostic> {
    let name = path.to_string_lossy();
    let text = foreign::log_text(&name, &read_up_to(path, foreign::MAX_LOG_BYTES)?)?;
    Ok(SourceFile::new(name, text))
}

impl Log {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let file = read_log_file(&self.file)?;
        match &self.bad {
            Some(bad) => self.compare(file, read_log_file(bad)?, out),
            None if self.running.run => self.running.run_code(file, self.shader, out),
            None => self.split(file, out),
        }
    }

    fn split(&self, SourceFile { name, text }: SourceFile, out: &mut impl Write) -> Outcome {
        let shaders = match Content::of(&text)? {
            Content::Shaders(shaders) => shaders,
            Content::Run(run) => {
                let error = Diagnostic::error(format!("{name} is {}", run.describe()));
                return Err(error.with_help("compare two: shaderscope log BEFORE AFTER").into());
            }
            Content::Nothing => {
                return Err(Diagnostic::error(format!("{name} holds no output of Mesa")).into());
            }
        };

        let mut chosen: Option<String> = None;
        if let Some(number) = self.shader {
            let mut steps = &pick(&shaders, number, "shader")?.steps[..];
            if let Some(number) = self.step {
                steps = std::slice::from_ref(pick(steps, number, "step")?);
            }
            chosen = Some(steps.iter().map(|step| &text[step.range.clone()]).collect());
        }

        if let Some(base) = &self.link {
            let log = SourceFile::new(name, chosen.unwrap_or(text));
            writeln!(out, "{}", link_to_logs(base, None, log)?)?;
        } else if let Some(chosen) = chosen {
            write!(out, "{chosen}")?;
        } else {
            for (shader, number) in shaders.iter().zip(1..) {
                let note = if shader.internal { " (internal)" } else { "" };
                writeln!(out, "{number}. {}{note}", shader.title)?;
                for (step, number) in shader.steps.iter().zip(1..) {
                    let lines = step.line_count(&text);
                    writeln!(out, "     {number}. {} ({lines} lines)", step.title)?;
                }
            }
        }
        Ok(())
    }
}

/// A link that opens the page with only these texts, in the log's pane.
fn link_to_logs(
    base: &str,
    good: Option<SourceFile>,
    log: SourceFile,
) -> Result<String, Diagnostic> {
    let without_folders = |file: SourceFile| {
        SourceFile::new(
            Path::new(&file.name).file_name().unwrap_or_default().to_string_lossy(),
            file.text,
        )
    };
    let workspace = Workspace {
        good_log: good.map(without_folders),
        log: Some(without_folders(log)),
        view: View::of(&[&[PaneKind::Log]]),
        ..Workspace::default()
    };
    if !link::can_hold_logs(workspace.logs()) {
        let limit = link::MAX_LINKED_LOG_BYTES >> 20;
        return Err(Diagnostic::error(format!(
            "a link holds up to the limit of {limit} MiB of logs"
        )));
    }
    Ok(link::url(base, &workspace))
}

/// `number` counts from 1, as the list does.
fn pick<'a, T>(items: &'a [T], number: usize, what: &str) -> Result<&'a T, Diagnostic> {
    let found = number.checked_sub(1).and_then(|index| items.get(index));
    found.ok_or_else(|| {
        Diagnostic::error(format!("there is no {what} {number}; they go from 1 to {}", items.len()))
    })
}
