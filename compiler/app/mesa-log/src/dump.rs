//! Tells the lines of a dump from whatever else lies in its step.
//!
//! A step reaches to the start of the next, so it also has what the application and the driver
//! printed in between. Those lines must neither count as differences nor get into a link. The same
//! goes for the dump's own lines that only say which shader it is, such as a hash or a number.

use crate::code::{label_name, repeats};
use crate::outline::StepOutline;
use crate::sections::Dialect;
use crate::tokens::{block_label, machine_word};

/// The lines of NIR's header that identify the source, and say nothing of the program.
const NIR_IDENTITIES: [&str; 4] = ["source_blake3", "source_sha1", "name", "label"];

#[derive(Clone, Copy)]
pub struct DumpLine<'a> {
    /// Its index in the step's listing.
    pub row: usize,
    pub text: &'a str,
}

/// Where in a dump a line is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Header,
    /// In a function or a block.
    Code,
    /// After one, where only the start of another continues the dump.
    Outside,
}

impl StepOutline {
    /// The lines that tell what the program is, without their trailing spaces.
    pub fn dump<'a>(&self, text: &'a str) -> Vec<DumpLine<'a>> {
        let first_row = text[self.range.start..self.first_line].matches('\n').count();
        let mut place = if self.is_excerpt { Place::Code } else { Place::Header };
        let mut lines = Vec::new();
        for (row, line) in text[self.range.clone()].lines().enumerate().skip(first_row) {
            let line = line.trim_end();
            let belongs = match self.dialect {
                Dialect::Spirv => is_spirv(line),
                Dialect::Nir => is_nir(line, &mut place),
                Dialect::Aco => is_aco(line, &mut place),
                Dialect::Sfn => is_sfn(line, &mut place),
                Dialect::Gcn => is_gcn(line),
                Dialect::Bytecode => is_bytecode(line),
                Dialect::Statistics => is_statistic(line, &mut place),
            };
            if belongs {
                lines.push(DumpLine { row, text: line });
            }
        }
        lines
    }
}

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

fn is_spirv(line: &str) -> bool {
    let line = line.trim_start();
    let operation = match line.strip_prefix('%') {
        Some(definition) => definition.split_once(" = ").map_or("", |(_, rest)| rest),
        None => line,
    };
    operation.strip_prefix("Op").is_some_and(|name| name.starts_with(char::is_uppercase))
}

fn is_nir(line: &str, place: &mut Place) -> bool {
    if line.starts_with("impl ") {
        *place = Place::Code;
        return true;
    }
    if line.starts_with("decl_") || (line == "}" && *place == Place::Code) {
        *place = Place::Outside;
        return true;
    }
    match (*place, line.split_once(": ")) {
        (Place::Header, Some((key, _))) => {
            !key.contains(|letter: char| letter == ' ' || letter.is_uppercase())
                && !NIR_IDENTITIES.contains(&key)
        }
        (Place::Code, _) => is_indented(line),
        _ => false,
    }
}

fn is_aco(line: &str, place: &mut Place) -> bool {
    if block_label(line).is_some() {
        *place = Place::Code;
        return true;
    }
    if line.is_empty() {
        *place = Place::Outside;
    }
    // What is live follows from the instructions.
    let is_liveness = ["live in:", "demand:"].iter().any(|it| line.trim_start().starts_with(it));
    let is_code = line.starts_with("/* ") || (is_indented(line) && !is_liveness);
    (*place == Place::Code && is_code)
        || line.starts_with("ACO shader stage:")
        || is_constant_data(line)
}

/// Such as `[000032] 3f800000 40000000`.
fn is_constant_data(line: &str) -> bool {
    let row = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    row.is_some_and(|(offset, words)| {
        offset.parse::<u32>().is_ok() && words.split(' ').all(|word| machine_word(word).is_some())
    })
}

fn is_sfn(line: &str, place: &mut Place) -> bool {
    match line.trim_start() {
        "BLOCK START" => *place = Place::Code,
        "BLOCK END" | "SHADER" => *place = Place::Outside,
        _ if *place == Place::Code => return is_indented(line),
        _ => {
            let keyword = line.split(' ').next().unwrap_or_default();
            let is_keyword = keyword.bytes().all(|letter| letter.is_ascii_uppercase());
            return *place == Place::Header && !keyword.is_empty() && is_keyword;
        }
    }
    true
}

fn is_gcn(line: &str) -> bool {
    let code = line.trim_start();
    let first_word = code.split(' ').next().unwrap_or_default();
    let comment = code.rsplit_once("; ").map_or("", |(_, comment)| comment);
    let has_words = comment.split(' ').all(|word| machine_word(word).is_some());
    let is_mnemonic = first_word == "exp"
        || (first_word.contains('_') && !first_word.contains(['.', ':']) && !code.contains(" = "));
    has_words
        || (line.starts_with('\t') && is_mnemonic)
        || first_word.strip_suffix(':').and_then(label_name).is_some()
        || repeats(code).is_some()
        || is_constant_data(line)
}

fn is_bytecode(line: &str) -> bool {
    let mut fields = line.split_whitespace();
    fields.next().is_some_and(|address| address.parse::<u32>().is_ok())
        && fields.next().and_then(machine_word).is_some()
}

fn is_statistic(line: &str, place: &mut Place) -> bool {
    if line.starts_with("****") {
        *place = Place::Outside;
    }
    let has_figure = |(name, value): (&str, &str)| {
        name != "Driver pipeline hash" && value.starts_with(|digit: char| digit.is_ascii_digit())
    };
    *place != Place::Outside && line.split_once(": ").is_some_and(has_figure)
}
