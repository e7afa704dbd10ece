//! Reads runs of Mesa's shader-db and fossil-db, and compares two of them.
//!
//! A run has the figures of thousands of shaders. `messages` reads what shader-db's `run` prints,
//! `fossils` reads Fossilize's CSV, and `table` works out who was helped and who was hurt.

mod fossils;
mod messages;
mod table;

use std::collections::BTreeMap;

use core_source::Diagnostic;

pub use table::Table;

pub const MAX_SHADERS: usize = 1_000_000;
/// Of different names. No driver prints more than about 40.
pub const MAX_FIGURES: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Source {
    #[default]
    ShaderDb,
    FossilDb,
}

#[derive(Debug, Default)]
pub struct Run {
    pub source: Source,
    /// The names of the figures, in the order in which they first came.
    pub figures: Vec<String>,
    /// By file and stage.
    pub shaders: BTreeMap<String, Shader>,
    /// How many shaders took the place of an earlier one of their name.
    pub repeats: usize,
    /// The numbers of the lines that start as a shader's does, and whose figures cannot be read.
    pub damaged_lines: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Shader {
    /// Each with its index in [`Run::figures`].
    values: Vec<(u8, f64)>,
    /// A hash of its code, which shows a change that no figure does.
    hash: Option<String>,
}

impl Shader {
    fn value(&self, figure: usize) -> Option<f64> {
        self.values.iter().find(|&&(index, _)| usize::from(index) == figure).map(|&(_, it)| it)
    }
}

/// `None` if the text is no run.
pub fn read(text: &str) -> Result<Option<Run>, Diagnostic> {
    let run = match fossils::read(text)? {
        Some(run) => run,
        None => messages::read(text)?,
    };
    Ok((!run.shaders.is_empty()).then_some(run))
}

impl Run {
    /// Such as `a run of shader-db with 512 shaders`.
    pub fn describe(&self) -> String {
        let source = if self.source == Source::ShaderDb { "shader-db" } else { "fossil-db" };
        format!("a run of {source} with {}", core_figures::counted(self.shaders.len(), "shader"))
    }

    /// Drivers' versions differ in the case of their figures' names.
    fn index_of(&self, figure: &str) -> Option<usize> {
        self.figures.iter().position(|known| known.eq_ignore_ascii_case(figure))
    }

    fn add(
        &mut self,
        name: String,
        figures: &[(&str, f64)],
        hash: Option<String>,
    ) -> Result<(), Diagnostic> {
        let too_many = |limit, what| {
            Diagnostic::error(format!("the run has more than the limit of {limit} {what}"))
        };
        let mut values = Vec::with_capacity(figures.len());
        for &(figure, value) in figures {
            let index = self.index_of(figure).unwrap_or(self.figures.len());
            if index == MAX_FIGURES || values.len() == MAX_FIGURES {
                return Err(too_many(MAX_FIGURES, "figures"));
            }
            if index == self.figures.len() {
                self.figures.push(figure.to_owned());
            }
            values.push((index as u8, value));
        }
        if self.shaders.insert(name, Shader { values, hash }).is_some() {
            self.repeats += 1;
        }
        if self.shaders.len() > MAX_SHADERS {
            return Err(too_many(MAX_SHADERS, "shaders"));
        }
        Ok(())
    }
}

/// A count or a measure. Rust would also take `inf`, `nan` and `1e999`.
fn figure_value(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    text.parse().ok().filter(|value: &f64| is_plain && value.is_finite())
}
