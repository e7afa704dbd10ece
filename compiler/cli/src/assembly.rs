//! Assembly as an input: what `compile` prints for it, and what `lint` shares of that.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use gcn_asm::Assembly;
use itertools::Itertools;
use serde_json::{Map, Value, json};
use shaderscope::{Source, Target};

use crate::failure::{Failure, Outcome, show_in_source};
use crate::listings::print_with_words;

pub fn is_assembly(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("s"))
}

/// A file of assembly, and what it is for.
pub struct AssemblyInput {
    pub source: Source,
    pub target: Target,
    pub wave_size: u8,
}

impl AssemblyInput {
    /// Shows the errors, if there are any.
    pub fn assemble(&self) -> Outcome<Assembly> {
        let text = self.source.content.text();
        gcn_asm::assemble(text, self.target, self.wave_size).map_err(|errors| {
            for error in &errors {
                show_in_source(error, &self.source);
            }
            Failure::Refused
        })
    }

    pub fn print_listing(&self, out: &mut impl Write) -> Outcome {
        let assembly = self.assemble()?;
        writeln!(out, "; assembly on {}, wave{}", self.target, self.wave_size)?;
        print_with_words(&assembly.listing(), self.target, out)?;
        let figures = figures(&assembly).map(|(name, value)| format!("{name} {value}"));
        Ok(writeln!(out, "; {}", figures.iter().join(", "))?)
    }

    /// The time is the best of `repeat`. The text does not say which stage it is.
    pub fn print_json(&self, repeat: u32, out: &mut impl Write) -> Outcome {
        let assembly = self.assemble()?;
        let mut best_seconds = f64::MAX;
        for _ in 0..repeat {
            let start = Instant::now();
            self.assemble()?;
            best_seconds = best_seconds.min(start.elapsed().as_secs_f64());
        }
        let stats = figures(&assembly).map(|(name, value)| (name.to_owned(), Value::from(value)));
        let executable = json!({
            "stages": [],
            "hardware_stage": "",
            "wave_size": self.wave_size,
            "asm": assembly.listing().to_string(),
            "code": hex::encode(&assembly.code),
            "stats": Map::from_iter(stats),
            "notes": [],
        });
        let report = json!({ "compile_ms": best_seconds * 1e3, "executables": [executable] });
        Ok(writeln!(out, "{report}")?)
    }
}

/// Those of a compiled shader's figures that the code alone decides.
fn figures(assembly: &Assembly) -> [(&'static str, usize); 4] {
    [
        ("instructions", assembly.instructions.len()),
        ("code_bytes", assembly.code_bytes()),
        ("used_vgprs", assembly.used_vgprs()),
        ("used_sgprs", assembly.used_sgprs()),
    ]
}
