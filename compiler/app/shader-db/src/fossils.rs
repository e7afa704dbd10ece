//! Reads the CSV that `fossilize-replay --enable-pipeline-stats` writes: a row for each executable
//! of each pipeline. fossil-db joins the files of all its databases, so the header may come again,
//! and with other columns.

use core_source::Diagnostic;
use csv::{ReaderBuilder, StringRecord, Trim};

use crate::{Run, Source, figure_value};

/// The columns that together name a shader.
const NAME_COLUMNS: [&str; 3] = ["database", "pipeline hash", "executable name"];
const CODE_HASH_COLUMN: &str = "hash";
/// Of the other columns, these and any hash measure nothing.
const LABEL_COLUMNS: [&str; 2] = ["pipeline type", "subgroup size"];
/// A spreadsheet may have saved the file again, with a title above the header.
const SEPARATORS: [u8; 3] = *b",;\t";
const MOST_LINES_ABOVE: usize = 20;

/// What the columns hold.
struct Header {
    names: Vec<usize>,
    code_hash: Option<usize>,
    figures: Vec<(usize, String)>,
}

impl Header {
    /// `None` unless the row is a header.
    fn of(row: &StringRecord) -> Option<Self> {
        let find = |title: &str| row.iter().position(|cell| cell.eq_ignore_ascii_case(title));
        let names: Vec<usize> = NAME_COLUMNS.into_iter().map(find).collect::<Option<_>>()?;
        let mut figures = Vec::new();
        for (column, title) in row.iter().enumerate() {
            let lowered = title.to_lowercase();
            let is_label = names.contains(&column) || LABEL_COLUMNS.contains(&lowered.as_str());
            if !is_label && !title.is_empty() && !lowered.contains("hash") {
                figures.push((column, title.to_owned()));
            }
        }
        Some(Self { names, code_hash: find(CODE_HASH_COLUMN), figures })
    }

    fn add_row(&self, row: &StringRecord, line: usize, run: &mut Run) -> Result<(), Diagnostic> {
        let cell = |column: usize| row.get(column).unwrap_or_default();
        let name: Vec<&str> = self.names.iter().map(|&column| cell(column)).collect();
        let is_cut_short = self.figures.last().is_some_and(|&(last, _)| row.len() <= last);
        if name.contains(&"") || is_cut_short {
            run.damaged_lines.push(line);
            return Ok(());
        }
        let mut figures = Vec::new();
        for (column, title) in &self.figures {
            let text = cell(*column);
            match figure_value(text) {
                Some(value) => figures.push((title.as_str(), value)),
                None if text.starts_with(|digit: char| digit.is_ascii_digit()) => {
                    let message = format!("line {line}: {title} is `{text}`, which is no number");
                    let help = "numbers must be plain, as Fossilize writes them";
                    return Err(Diagnostic::error(message).with_help(help));
                }
                // A statistic may also be a word, and a shader may lack one.
                None => {}
            }
        }
        let hash = self.code_hash.map(|column| cell(column).to_owned());
        run.add(name.join(" "), &figures, hash)
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    // Text that is in memory and is UTF-8 gives a flexible reader no errors.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

/// `None` if the text has no such header.
pub fn read(text: &str) -> Result<Option<Run>, Diagnostic> {
    let names_columns = |line: &&str| {
        let lowered = line.to_lowercase();
        NAME_COLUMNS.iter().all(|title| lowered.contains(title))
    };
    let Some(line) = text.lines().take(MOST_LINES_ABOVE).find(names_columns) else {
        return Ok(None);
    };
    let has_header = |&separator: &u8| rows(line, separator).any(|row| Header::of(&row).is_some());
    let Some(separator) = SEPARATORS.into_iter().find(has_header) else { return Ok(None) };

    let mut run = Run { source: Source::FossilDb, ..Run::default() };
    let mut header = None;
    for row in rows(text, separator).filter(|row| row.iter().any(|cell| !cell.is_empty())) {
        if let Some(next) = Header::of(&row) {
            header = Some(next);
        } else if let Some(header) = &header {
            let line = row.position().map_or(0, |position| position.line() as usize);
            header.add_row(&row, line, &mut run)?;
        }
    }
    Ok(Some(run))
}
