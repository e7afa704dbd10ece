//! Reads back what the printer wrote, after any pass and perhaps edited.

mod body;
mod cursor;
mod declarations;
mod instr;

use core_listing::{InstrId, Trace};
use core_pipeline::Stage;
use core_session::{Ir, PassInfo, pass};
use core_source::{Diagnostic, FileId, Span};
use rustc_hash::FxHashSet;

use self::cursor::{Cursor, Parsed, set_field};
use self::declarations::{Declarations, look_up};
use super::{fields, names};
use crate::Shader;

pub static PARSE: PassInfo = pass!("parse_nir", "Reads NIR from the text of a dump.");

/// The valid shaders of a text, which has one after each `shader:` line. Every instruction's origin is its line.
pub fn parse(text: &str, file: FileId, trace: &Trace) -> Result<Vec<Shader>, Diagnostic> {
    let lines = text.lines().map(without_comment).filter(|line| !line.is_empty()).collect();
    let (mut lines, mut shaders) = (Lines { text, file, trace, lines, position: 0 }, Vec::new());
    while shaders.is_empty() || lines.position < lines.lines.len() {
        let first = lines.position;
        let shader = shader(&mut lines).map_err(|problem| {
            Diagnostic::error(problem).at(lines.span(lines.position.saturating_sub(1)))
        })?;
        shader.validate().map_err(|problem| {
            Diagnostic::error(format!("this NIR is not valid: {problem}")).at(lines.span(first))
        })?;
        shaders.push(shader);
    }
    Ok(shaders)
}

fn without_comment(line: &str) -> &str {
    line.split("//").next().unwrap_or_default().trim()
}

/// The lines that are not blank. An error belongs to the one read last.
struct Lines<'a> {
    text: &'a str,
    file: FileId,
    trace: &'a Trace,
    lines: Vec<&'a str>,
    position: usize,
}

impl<'a> Lines<'a> {
    fn next_line(&mut self) -> Option<Cursor<'a>> {
        let rest = self.lines.get(self.position)?;
        self.position += 1;
        Some(Cursor { rest })
    }

    fn next_in(&mut self, what: &str) -> Parsed<Cursor<'a>> {
        self.next_line().ok_or_else(|| format!("the text ends inside {what}"))
    }

    fn span(&self, position: usize) -> Option<Span> {
        let line = self.lines.get(position)?;
        let start = line.as_ptr().addr() - self.text.as_ptr().addr();
        Some(Span::new(self.file, start..start + line.len()))
    }

    fn id(&self) -> InstrId {
        self.trace.at(self.span(self.position - 1))
    }
}

fn shader(lines: &mut Lines) -> Parsed<Shader> {
    let mut line = lines.next_in("a shader")?;
    line.expect("shader:")?;
    let stage = names::STAGES.iter().position(|name| line.eat_name(name));
    let stage = Stage::ALL
        [stage.map_or_else(|| line.expected("a stage such as MESA_SHADER_VERTEX"), Ok)?];
    let (mut shader, mut declarations, mut defined) =
        (Shader::new(stage, lines.trace.clone()), Declarations::default(), FxHashSet::default());
    while lines.lines.get(lines.position).is_some_and(|line| !line.starts_with("shader:")) {
        let mut line = lines.next_in("a shader")?;
        match line.name() {
            "decl_struct" => declarations.structure(&mut line)?,
            "decl_var" => _ = declarations.variable(&mut line, &mut shader, lines.id())?,
            "decl_function" => declarations.function(&mut line, &mut shader)?,
            "constant_data" => shader
                .constant_data
                .extend(bytes(line.name()).ok_or("constant data is pairs of hexadecimal digits")?),
            "impl" => {
                let id = look_up(&declarations.functions, line.name())?;
                line.expect("{")?;
                if !defined.insert(id.0) {
                    return Err("this function has a body already".to_owned());
                }
                let func = std::mem::take(&mut shader.functions[id.0 as usize]);
                shader.functions[id.0 as usize] =
                    body::parse(lines, &mut declarations, &mut shader, func)?;
            }
            "name" => shader.info.name = line.expect(":").map(|()| line.name().to_owned())?,
            key => line.expect(":").and_then(|()| {
                set_field(fields::INFO, &mut shader.info, key, line.take_while(|_| true))
            })?,
        }
        line.end()?;
    }
    // The text's `div` and `con` are not trusted: the analysis runs again.
    shader.info.divergence_analysis_run = false;
    if defined.len() == shader.functions.len() {
        Ok(shader)
    } else {
        Err("a function is declared but has no `impl`".to_owned())
    }
}

fn bytes(digits: &str) -> Option<Vec<u8>> {
    (0..digits.len())
        .step_by(2)
        .map(|start| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok())
        .collect()
}
