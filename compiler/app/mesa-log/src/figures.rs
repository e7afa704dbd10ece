//! A shader's figures: those that the driver printed, and those that its machine code shows.

use crate::outline::ShaderOutline;
use crate::sections::Dialect;

/// RADV's name for the figure, which other drivers do not print.
const INSTRUCTIONS: &str = "Instructions";
/// The units in the line that opens R600 bytecode, and what they count.
const BYTECODE_UNITS: [(&str, &str); 3] = [("dw", "Dwords"), ("gprs", "GPRs"), ("nstack", "Stack")];

impl ShaderOutline {
    /// Each figure's name and value. The number of instructions comes first, if it is known.
    pub fn figures(&self, text: &str) -> Vec<(String, u32)> {
        let mut figures = Vec::new();
        for step in &self.steps {
            match step.dialect {
                Dialect::Statistics => {
                    figures.extend(step.dump(text).iter().filter_map(|line| statistic(line.text)));
                }
                Dialect::Bytecode => {
                    let header = text[step.first_line..].lines().next().unwrap_or_default();
                    figures.extend(bytecode_figures(header));
                }
                _ => {}
            }
        }
        let instructions = match figures.iter().position(|(name, _)| name == INSTRUCTIONS) {
            Some(index) => figures.remove(index).1,
            None => self.count_instructions(text),
        };
        if instructions > 0 {
            figures.insert(0, (INSTRUCTIONS.to_owned(), instructions));
        }
        figures
    }

    fn count_instructions(&self, text: &str) -> u32 {
        let shader = self.read_code(text);
        let mut count: u32 = 0;
        for instruction in &shader.code {
            count = count.saturating_add(instruction.count);
        }
        for (outline, step) in self.steps.iter().zip(&shader.steps) {
            if outline.dialect == Dialect::Bytecode {
                // A literal has one word, and an instruction has more.
                let lines = step.listing.lines.iter().filter(|line| line.words.len() > 1);
                count = count.saturating_add(lines.count() as u32);
            }
        }
        count
    }
}

/// Reads `Code Size: 32 bytes`. A hash of the code measures nothing.
fn statistic(line: &str) -> Option<(String, u32)> {
    let (name, value) = line.split_once(": ").filter(|&(name, _)| name != "Hash")?;
    Some((name.to_owned(), value.split(' ').next()?.parse().ok()?))
}

/// Reads `bytecode 84 dw -- 5 gprs -- 2 nstack`.
fn bytecode_figures(header: &str) -> Vec<(String, u32)> {
    let words: Vec<&str> = header.split_whitespace().collect();
    let figure = |[value, unit]: &[&str; 2]| {
        let (_, name) = BYTECODE_UNITS.iter().find(|(known, _)| known == unit)?;
        Some((name.to_string(), value.parse().ok()?))
    };
    words.array_windows().filter_map(figure).collect()
}
