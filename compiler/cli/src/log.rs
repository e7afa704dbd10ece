//! `shaderscope log`, which splits a debug log of real Mesa into shaders and steps.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use link::{PaneKind, View, Workspace};
use shaderscope::{Diagnostic, SourceFile};

use crate::failure::Outcome;
use crate::files::read_text;

#[derive(Args)]
pub struct Log {
    /// What Mesa printed under RADV_DEBUG, AMD_DEBUG, R600_DEBUG or R600_NIR_DEBUG
    file: PathBuf,
    /// Print only this shader, by its number in the list
    #[arg(long, value_name = "N")]
    shader: Option<usize>,
    /// Print only this step of that shader
    #[arg(long, value_name = "N", requires = "shader")]
    step: Option<usize>,
    /// Print a permalink to the choice, for the page at this URL
    #[arg(long, value_name = "URL")]
    link: Option<String>,
}

impl Log {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let text = read_text(&self.file)?;
        let log = shaderscope::read_log(&text)?;
        if log.shaders.is_empty() {
            let message = format!("{} holds no output of Mesa", self.file.display());
            return Err(Diagnostic::error(message).into());
        }

        let mut chosen: Option<String> = None;
        if let Some(number) = self.shader {
            let mut steps = &pick(&log.shaders, number, "shader")?.steps[..];
            if let Some(number) = self.step {
                steps = std::slice::from_ref(pick(steps, number, "step")?);
            }
            chosen = Some(steps.iter().map(|step| &text[step.range.clone()]).collect());
        }

        if let Some(base) = &self.link {
            writeln!(out, "{}", self.link_to(chosen.unwrap_or(text), base))?;
        } else if let Some(chosen) = chosen {
            write!(out, "{chosen}")?;
        } else {
            for (shader, number) in log.shaders.iter().zip(1..) {
                let note = if shader.internal { " (internal)" } else { "" };
                writeln!(out, "{number}. {}{note}", shader.title)?;
                for (step, number) in shader.steps.iter().zip(1..) {
                    let lines = step.listing.lines.len();
                    writeln!(out, "     {number}. {} ({lines} lines)", step.title)?;
                }
            }
        }
        Ok(())
    }

    /// A link that opens the page with only this text, in the log's pane.
    fn link_to(&self, text: String, base: &str) -> String {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let workspace = Workspace {
            log: Some(SourceFile::new(name, text)),
            view: View::of(&[&[PaneKind::Log]]),
            ..Workspace::default()
        };
        link::url(base, &workspace)
    }
}

/// `number` counts from 1, as the list does.
fn pick<'a, T>(items: &'a [T], number: usize, what: &str) -> Result<&'a T, Diagnostic> {
    let found = number.checked_sub(1).and_then(|index| items.get(index));
    found.ok_or_else(|| {
        Diagnostic::error(format!("there is no {what} {number}; they go from 1 to {}", items.len()))
    })
}
