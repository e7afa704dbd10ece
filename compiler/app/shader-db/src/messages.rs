//! Reads the output of shader-db's `run`: a line for each message of the driver, after the name of
//! the file that it was compiling.
//!
//! ```text
//! a.shader_test - FS shader: 84 dw, 5 gprs, 10 alu_groups, 1 loops     r600, and most others
//! a.shader_test - Shader Stats: SGPRS: 24 VGPRS: 16 (PS, W64)          radeonsi
//! a.shader_test - type: 1, local: 0, gpr: 4, inst: 7                   nouveau
//! ```

use std::collections::BTreeMap;

use core_source::Diagnostic;

use crate::{Run, figure_value};

/// A message with a shader's figures.
struct Message<'a> {
    file: &'a str,
    stage: &'a str,
    /// Empty if they cannot be read, as when two threads' lines ran into each other.
    figures: Vec<(&'a str, f64)>,
    /// A file has several shaders of this description, which only their order tells apart.
    is_numbered: bool,
}

pub fn read(text: &str) -> Result<Run, Diagnostic> {
    let mut run = Run::default();
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for (line, number) in text.lines().zip(1..) {
        let Some(message) = message(line.trim()) else { continue };
        if message.figures.is_empty() {
            run.damaged_lines.push(number);
            continue;
        }
        let mut name = format!("{} {}", message.file, message.stage).trim_end().to_owned();
        if message.is_numbered {
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                name += &format!(" #{count}");
            }
        }
        run.add(name, &message.figures, None)?;
    }
    Ok(run)
}

fn message(line: &str) -> Option<Message<'_>> {
    if let Some((file, rest)) = line.split_once(" - Shader Stats: ") {
        // The wave size is no part of the name, since a change may choose another.
        let (figures, kind) = rest.split_once(" (").unwrap_or((rest, ""));
        let stage = kind.split([',', ')']).next().unwrap_or_default();
        let figures = named_first(figures).unwrap_or_default();
        return Some(Message { file, stage, figures, is_numbered: true });
    }
    if let Some((file, rest)) = line.split_once(" - type: ") {
        let (stage, figures) = rest.split_once(", ")?;
        let figures = named_first(figures).unwrap_or_default();
        return Some(Message { file, stage, figures, is_numbered: false });
    }
    let (head, figures) = line.split_once(" shader: ")?;
    let (file, stage) = head.rsplit_once(" - ")?;
    // Other messages have this form too, such as a compiler's errors.
    if !figures.starts_with(|digit: char| digit.is_ascii_digit()) {
        return None;
    }
    let figures = if figures.contains(" - ") { Vec::new() } else { numbers_first(figures) };
    Some(Message { file, stage, figures, is_numbered: false })
}

/// Reads `Code Size: 32 LDS: 0`, with or without commas.
fn named_first(mut text: &str) -> Option<Vec<(&str, f64)>> {
    let mut figures = Vec::new();
    while !text.is_empty() {
        let (name, rest) = text.split_once(": ").filter(|(name, _)| !name.contains(" - "))?;
        let (value, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        figures.push((full_name(name), figure_value(value.trim_end_matches(','))?));
        text = rest;
    }
    Some(figures)
}

/// Reads `12 inst, 0:1 spills:fills`. A remark such as `Promoted 0 constants` is no figure.
fn numbers_first(text: &str) -> Vec<(&str, f64)> {
    let mut figures = Vec::new();
    for item in text.trim_end_matches('.').split(", ") {
        let Some((values, names)) = item.trim().split_once(' ') else { continue };
        for (value, name) in values.split(':').zip(names.split(':')) {
            figures.extend(figure_value(value).map(|value| (full_name(name), value)));
        }
    }
    figures
}

fn full_name(figure: &str) -> &str {
    if figure == "inst" { "instructions" } else { figure }
}
