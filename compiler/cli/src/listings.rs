//! How listings look on a terminal.

use std::io::{self, Write};

use itertools::Itertools;
use shaderscope::{Executable, Family, Listing, Target};

use crate::colour::{COMMENT, HEADING, paint, paint_line};

/// The column at which a line's machine words start. R600's lines are longer.
const GCN_WORDS_COLUMN: usize = 60;
const R600_WORDS_COLUMN: usize = 90;

/// Machine code between comments that say what it is and what it costs.
pub fn print_code(
    listing: &Listing,
    executable: &Executable,
    out: &mut impl Write,
) -> io::Result<()> {
    let Executable { parts, target, stats, .. } = executable;
    let title = format!("; {} on {target} as {}", parts.iter().join("+"), stats.hardware_stage);
    writeln!(out, "{}", paint(HEADING, &title))?;
    print_with_words(listing, *target, out)?;
    let mut figures = stats.figures.iter().map(|stat| format!("{} {}", stat.name, stat.value));
    writeln!(out, "{}", paint(HEADING, &format!("; {}", figures.join(", "))))?;
    for note in &stats.notes {
        writeln!(out, "; {note}")?;
    }
    Ok(())
}

pub fn print_listing(listing: &Listing, out: &mut impl Write) -> io::Result<()> {
    for line in &listing.lines {
        writeln!(out, "{}", paint_line(line))?;
    }
    Ok(())
}

/// Each instruction has its encoding in a comment.
pub fn print_with_words(listing: &Listing, target: Target, out: &mut impl Write) -> io::Result<()> {
    let width = match target.family() {
        Family::Gcn => GCN_WORDS_COLUMN,
        Family::R600 => R600_WORDS_COLUMN,
    };
    for line in &listing.lines {
        if line.words.is_empty() {
            writeln!(out, "{}", paint_line(line))?;
        } else {
            let words = line.words.iter().map(|word| format!("{word:08x}")).join(" ");
            let padding = " ".repeat(width.saturating_sub(line.text.chars().count()));
            let comment = paint(COMMENT, &format!("; {words}"));
            writeln!(out, "{}{padding} {comment}", paint_line(line))?;
        }
    }
    Ok(())
}
