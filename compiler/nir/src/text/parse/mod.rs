//! Reads back what the printer wrote, after any pass and perhaps edited.
//!
//! The text has one declaration or instruction on each line. The numbers of values are only names,
//! and a constant may be written in any way.
//!
//! ```example parse_nir
//! 32 %10 = load_const (1.5)
//! 32 %20 = fmul %10, %10
//! =>
//! 32 %0 = load_const (0x3fc00000 = 1.500000)
//! 32 %1 = fmul %0 (1.500000), %0 (1.500000)
//! ```

mod body;
mod cursor;
mod declarations;
mod instr;

use core_listing::{InstrId, Trace};
use core_pipeline::Stage;
use core_session::{PassInfo, pass};
use core_source::{Diagnostic, FileId, Span};
use cranelift_entity::EntitySet;

use self::cursor::{Cursor, Parsed, set_field};
use self::declarations::{Declarations, look_up};
use super::{fields, names};
use crate::Shader;
use crate::validate::validate_and_blame;

pub static PARSE: PassInfo = pass!("parse_nir", "Reads NIR from the text of a dump.");

/// The valid shaders of a text, which has one after each `shader:` line. Every instruction's origin
/// is its line.
pub fn parse(text: &str, file: FileId, trace: &Trace) -> Result<Vec<Shader>, Diagnostic> {
    let lines = text.lines().map(without_comment).filter(|line| !line.is_empty()).collect();
    let mut lines = Lines { text, file, trace, lines, position: 0 };
    let mut shaders = Vec::new();
    while shaders.is_empty() || lines.peek().is_some() {
        let first_line = lines.span(lines.position);
        let shader = shader(&mut lines)
            .map_err(|problem| Diagnostic::error(problem).at(lines.last_span()))?;
        let mut blamed = None;
        if let Err(problem) = validate_and_blame(&shader, &mut blamed) {
            let line = blamed.and_then(|id| trace.span(id)).or(first_line);
            return Err(Diagnostic::error(format!("this NIR is not valid: {problem}")).at(line));
        }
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
    fn peek(&self) -> Option<Cursor<'a>> {
        self.lines.get(self.position).map(|rest| Cursor { rest })
    }

    fn next_line(&mut self) -> Option<Cursor<'a>> {
        let line = self.peek()?;
        self.position += 1;
        Some(line)
    }

    fn next_in(&mut self, what: &str) -> Parsed<Cursor<'a>> {
        self.next_line().ok_or_else(|| format!("the text ends inside {what}"))
    }

    fn span(&self, position: usize) -> Option<Span> {
        let line = self.lines.get(position)?;
        // Each line is a slice of the text.
        let start = line.as_ptr().addr() - self.text.as_ptr().addr();
        Some(Span::new(self.file, start..start + line.len()))
    }

    fn last_span(&self) -> Option<Span> {
        self.span(self.position.saturating_sub(1))
    }

    /// A new id, whose origin is the line read last.
    fn id(&self) -> InstrId {
        self.trace.at(self.last_span())
    }
}

fn shader(lines: &mut Lines) -> Parsed<Shader> {
    let mut line = lines.next_in("a shader")?;
    line.expect("shader:")?;
    let Some(stage) = Stage::ALL.into_iter().find(|&stage| line.eat_name(names::of_stage(stage)))
    else {
        return line.expected("a stage such as MESA_SHADER_VERTEX");
    };
    let mut shader = Shader::new(stage, lines.trace.clone());
    let mut declarations = Declarations::default();
    let mut defined = EntitySet::new();

    while lines.peek().is_some_and(|line| !line.is_at("shader:")) {
        let mut line = lines.next_in("a shader")?;
        match line.name() {
            "decl_struct" => declarations.structure(&mut line)?,
            "decl_var" => {
                declarations.variable(&mut line, &mut shader, lines.id())?;
            }
            "decl_function" => declarations.function(&mut line, &mut shader)?,
            "constant_data" => {
                let bytes =
                    bytes(line.name()).ok_or("constant data is pairs of hexadecimal digits")?;
                shader.constant_data.extend(bytes);
            }
            "impl" => {
                let id = look_up(&declarations.functions, line.name())?;
                line.expect("{")?;
                if !defined.insert(id) {
                    return Err("this function has a body already".to_owned());
                }
                let declared = std::mem::take(shader.function_mut(id));
                *shader.function_mut(id) =
                    body::parse(lines, &mut declarations, &mut shader, declared)?;
            }
            "name" => {
                line.expect(":")?;
                shader.info.name = line.name().to_owned();
            }
            key => {
                line.expect(":")?;
                set_field(fields::INFO, &mut shader.info, key, line.take_while(|_| true))?;
            }
        }
        line.end()?;
    }

    if !shader.function_ids().all(|id| defined.contains(id)) {
        return Err("a function is declared but has no `impl`".to_owned());
    }
    // The text's `div` and `con` are not trusted: the analysis runs again.
    shader.info.divergence_analysis_run = false;
    Ok(shader)
}

fn bytes(digits: &str) -> Option<Vec<u8>> {
    let byte_at = |start: usize| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte_at).collect()
}
