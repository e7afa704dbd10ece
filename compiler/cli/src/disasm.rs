//! `shaderscope disasm` and `shaderscope log`, which read what other compilers made.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use link::{PaneKind, View, Workspace};
use shaderscope::{Content, Diagnostic, SourceFile, Target};

use crate::arguments::{one_of, target_parser};
use crate::compile::print_with_words;
use crate::failure::Outcome;
use crate::files::{read_bytes, read_source};

#[derive(Args)]
pub struct Disasm {
    /// Raw machine code
    file: PathBuf,
    #[arg(long, value_parser = target_parser(), default_value = "gfx1030")]
    target: Target,
    #[arg(long, value_name = "LANES", default_value = "64", value_parser = one_of::<u8>([(32, ""), (64, "")]))]
    wave: u8,
    /// The file is text: 32-bit words in hexadecimal with spaces between, or bytes run together as in the JSON
    #[arg(long)]
    hex: bool,
}

fn from_hex(text: &str) -> Result<Vec<u8>, Diagnostic> {
    let fields: Vec<&str> =
        text.split([' ', ',', '\t', '\r', '\n']).filter(|field| !field.is_empty()).collect();
    let mut code = Vec::new();
    for field in &fields {
        let wrong = |_| Diagnostic::error(format!("`{field:.20}` is not hexadecimal bytes"));
        let mut bytes = hex::decode(field.trim_start_matches("0x")).map_err(wrong)?;
        if bytes.len() == 4 && (fields.len() > 1 || field.starts_with("0x")) {
            bytes.reverse();
        }
        code.extend(bytes);
    }
    Ok(code)
}

pub(crate) fn read_text(path: &std::path::Path) -> Result<String, Diagnostic> {
    match read_source(path)?.content {
        Content::Text(text) => Ok(text),
        Content::Binary(_) => {
            Err(Diagnostic::error(format!("{} is a SPIR-V binary, not text", path.display())))
        }
    }
}

impl Disasm {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let code =
            if self.hex { from_hex(&read_text(&self.file)?)? } else { read_bytes(&self.file)? };
        print_with_words(
            &shaderscope::disassemble(&code, self.target, self.wave)?,
            self.target,
            out,
        )
    }
}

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

fn pick<'a, T>(items: &'a [T], number: Option<usize>, what: &str) -> Result<&'a [T], Diagnostic> {
    let Some(number) = number else { return Ok(items) };
    let missing = || {
        Diagnostic::error(format!("there is no {what} {number}; they go from 1 to {}", items.len()))
    };
    items.get(number.wrapping_sub(1)..number).ok_or_else(missing)
}

impl Log {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let text = read_text(&self.file)?;
        let unknown =
            || Diagnostic::error(format!("{} holds no output of Mesa", self.file.display()));
        let log = Some(shaderscope::read_log(&text)?)
            .filter(|log| !log.shaders.is_empty())
            .ok_or_else(unknown)?;
        let chosen = match (self.shader, pick(&log.shaders, self.shader, "shader")?) {
            (Some(_), [shader]) => pick(&shader.steps, self.step, "step")?
                .iter()
                .map(|step| &text[step.range.clone()])
                .collect(),
            _ => text.clone(),
        };
        if let Some(base) = &self.link {
            let name = self.file.file_name().unwrap_or_default().to_string_lossy();
            let (log, view) = (Some(SourceFile::new(name, chosen)), View::of(&[&[PaneKind::Log]]));
            return Ok(writeln!(
                out,
                "{}",
                link::url(base, &Workspace { log, view, ..Workspace::default() })
            )?);
        }
        if self.shader.is_some() {
            return Ok(write!(out, "{chosen}")?);
        }
        for (shader, number) in log.shaders.iter().zip(1..) {
            writeln!(
                out,
                "{number}. {}{}",
                shader.title,
                if shader.internal { " (internal)" } else { "" }
            )?;
            for (step, number) in shader.steps.iter().zip(1..) {
                writeln!(
                    out,
                    "     {number}. {} ({} lines)",
                    step.title,
                    step.listing.lines.len()
                )?;
            }
        }
        Ok(())
    }
}
