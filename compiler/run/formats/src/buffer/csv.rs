//! Numbers as text, the way that people and spreadsheets save them.
//!
//! Cells may be separated by commas, semicolons, tabs, bars or spaces. Before the first row of
//! numbers there may be titles and a header. Empty rows and `#` comments are skipped anywhere.

use std::borrow::Cow;

use core_source::Diagnostic;
use run_data::{Column, Number, NumberType, Table};

use super::MAX_COLUMNS;
use crate::{Result, check_size, text, unreadable};

/// A comma comes last, since beside any of the others it is a decimal comma.
const SEPARATORS: [u8; 4] = *b";\t|,";
/// The separator is sought in so many lines at the end, where no title can be.
const SAMPLED_LINES: usize = 16;
/// What stands for a value that is missing.
const GAPS: [&str; 6] = ["n/a", "na", "null", "none", "-", "?"];

struct Sheet<'a> {
    name: &'a str,
    text: &'a str,
    separator: u8,
}

/// What a first reading finds out.
#[derive(Default)]
struct Survey {
    header: Vec<String>,
    /// The first column only numbers the rows, as pandas saves it.
    has_index: bool,
    first_line: u64,
    rows: u32,
    width: usize,
    /// For each column, or for all as one if there are too many.
    ranges: Vec<Range>,
    /// The first row of numbers is `0,1,2` and so on, which is how pandas heads unnamed columns.
    starts_with_count: bool,
    /// Some later cell is written as an integer.
    has_later_integers: bool,
    has_decimal_commas: bool,
    /// The first cell such as `1.234`, with its line.
    maybe_grouped: Option<(u64, String)>,
}

/// What a column's type must be able to hold.
#[derive(Clone, Copy, Default)]
struct Range {
    has_fractions: bool,
    lowest: i128,
    highest: i128,
}

/// Reads the text twice, since the numbers' types are known only at its end.
pub fn read(name: &str, bytes: &[u8]) -> Result<(Table, Vec<u8>)> {
    let mut text = text(bytes);
    // In a text with no line feed at all, carriage returns end the lines.
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    let sheet = Sheet { name, text: &text, separator: separator(&text) };
    let survey = sheet.survey()?;
    if survey.rows == 0 {
        return Err(unreadable(name, "it has no row of numbers"));
    }
    let table = survey.table();
    check_size(name, table.size())?;

    let mut numbers = Vec::with_capacity(table.size() as usize);
    let mut types = table.record_types().cycle();
    sheet.for_each_row(|line, cells| {
        if line < survey.first_line {
            return Ok(());
        }
        for (cell, ty) in cells[usize::from(survey.has_index)..].iter().zip(&mut types) {
            let bits = ty.bits_of(sheet.number(line, cell)?).unwrap_or_default();
            numbers.extend_from_slice(&bits.to_le_bytes()[..ty.size()]);
        }
        Ok(())
    })?;
    drop(types);
    Ok((table, numbers))
}

fn separator(text: &str) -> u8 {
    let has_numbers = |line: &&str| {
        !line.trim_start().starts_with('#') && line.contains(|it: char| it.is_ascii_digit())
    };
    let sample: Vec<&str> = text.lines().rev().filter(has_numbers).take(SAMPLED_LINES).collect();
    let is_in = |line: &str, separator: u8| line.trim().as_bytes().contains(&separator);
    let is_in_last = |&separator: &u8| sample.first().is_some_and(|line| is_in(line, separator));
    let is_in_most = |&separator: &u8| {
        2 * sample.iter().filter(|line| is_in(line, separator)).count() > sample.len()
    };
    let likeliest = SEPARATORS.into_iter().find(is_in_most);
    likeliest.or_else(|| SEPARATORS.into_iter().find(is_in_last)).unwrap_or(b' ')
}

/// Whether the mark between these two parts of a number could be one of thousands.
fn may_group(whole: &str, fraction: &str) -> bool {
    let digits = whole.trim_start_matches('-');
    fraction.len() == 3 && digits.len() <= 3 && !digits.starts_with('0')
}

impl Sheet<'_> {
    /// Visits each row that has any cells, with its line's number.
    fn for_each_row(&self, mut visit: impl FnMut(u64, &[&str]) -> Result<()>) -> Result<()> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .from_reader(self.text.as_bytes());
        let mut record = csv::StringRecord::new();
        let mut line = 1;
        let mut counted = 0;
        while reader.read_record(&mut record).map_err(|why| unreadable(self.name, why))? {
            // The reader's own count of lines leaves out the empty ones before a row.
            let end = self.text[..reader.position().byte() as usize].trim_end().len().max(counted);
            line += self.text[counted..end].matches('\n').count() as u64;
            counted = end;

            // This is no empty line but `""`, which is a gap in a lone column.
            if record.len() == 1 && record[0].is_empty() {
                return Err(self.error(line, "a cell is empty"));
            }
            let mut cells: Vec<&str> = record.iter().map(str::trim).collect();
            if self.separator == b' ' {
                cells.retain(|cell| !cell.is_empty());
            }
            while cells.last() == Some(&"") {
                cells.pop();
            }
            // A spreadsheet's errors, such as `#DIV/0!` and `#N/A`, are no comments.
            let is_comment = |first: &str| {
                first.starts_with('#') && !first.ends_with(['!', '?']) && first != "#N/A"
            };
            if cells.first().is_some_and(|first| !is_comment(first)) {
                visit(line, &cells)?;
            }
        }
        Ok(())
    }

    fn survey(&self) -> Result<Survey> {
        let mut survey = Survey::default();
        self.for_each_row(|line, cells| {
            if survey.rows == 0 {
                // pandas leaves the index without a name, and may number the other columns.
                let heads_index = cells[0].is_empty() && survey.header.is_empty();
                if heads_index || self.is_heading(cells, &survey) {
                    survey.has_index = cells[0].is_empty();
                    survey.header = cells.iter().map(|&cell| cell.to_owned()).collect();
                    return Ok(());
                }
                survey.first_line = line;
                survey.width = cells.len();
                survey.starts_with_count =
                    cells.iter().enumerate().all(|(column, cell)| cell.parse() == Ok(column));
                let columns = cells.len() - usize::from(survey.has_index);
                let kept = if columns > MAX_COLUMNS { 1 } else { columns };
                survey.ranges = vec![Range::default(); kept];
            }
            if cells.len() != survey.width {
                let Survey { first_line, width, .. } = survey;
                let found = cells.len();
                let why = format!("it has {found} cells, and line {first_line} has {width}");
                return Err(self.error(line, why));
            }
            let kept = survey.ranges.len();
            for (column, cell) in cells[usize::from(survey.has_index)..].iter().enumerate() {
                let number = self.number(line, cell)?;
                survey.ranges[column % kept].add(number);
                survey.note_spelling(line, cell, number);
            }
            survey.rows += 1;
            Ok(())
        })?;
        if survey.has_index && survey.header.len() != survey.width && survey.rows > 0 {
            return Err(self.error(survey.first_line, "the row above starts with an empty cell"));
        }
        self.check_is_unambiguous(&survey)?;
        Ok(survey)
    }

    fn check_is_unambiguous(&self, survey: &Survey) -> Result<()> {
        // `1,5` is one number where commas are decimal, and then a header has one cell.
        let are_whole = survey.ranges.iter().all(|range| !range.has_fractions);
        if self.separator == b',' && survey.width == 2 && are_whole && survey.header.len() == 1 {
            let why = "its commas may be decimal, since the line above has one cell";
            let help = "save it with decimal points, or name both columns";
            return Err(self.error(survey.first_line, why).with_help(help));
        }
        let stands_out = survey.rows > 1 && survey.width > 1 && !survey.has_later_integers;
        if survey.starts_with_count && survey.header.is_empty() && stands_out {
            let why = "it may be a header that numbers the columns, as pandas saves one";
            let help = "delete it if it is; if it is data, write its 0 as 0.0";
            return Err(self.error(survey.first_line, why).with_help(help));
        }
        if let Some((line, cell)) = &survey.maybe_grouped
            && survey.has_decimal_commas
        {
            let why = format!("the point in `{cell}` may mark thousands, since commas are decimal");
            return Err(self.error(*line, why).with_help("save the numbers without grouping"));
        }
        Ok(())
    }

    /// A row of numbers with a slip in it must not pass for a title, and be dropped.
    fn is_heading(&self, cells: &[&str], survey: &Survey) -> bool {
        let looks_numeric = |cell: &&str| {
            let digits = cell.trim_start_matches(['-', '+', '−', '.', '(']);
            digits.starts_with(|first: char| first.is_numeric())
                || cell.starts_with('#')
                || GAPS.iter().any(|gap| cell.eq_ignore_ascii_case(gap))
                || Number::parse(cell).is_some()
        };
        // Where spaces separate the cells, a title such as `Run 3` falls apart. But below a
        // header of one cell, such a row is likelier a value with a remark.
        let is_title = self.separator == b' ' && survey.header.len() != 1;
        let telling = if is_title { &cells[..1] } else { cells };
        !telling.iter().any(looks_numeric)
    }

    fn number(&self, line: u64, cell: &str) -> Result<Number> {
        if let Some(number) = Number::parse(cell) {
            return Ok(number);
        }
        let mut plain = Cow::from(cell);
        if let Some(magnitude) = cell.strip_prefix('−') {
            plain = format!("-{magnitude}").into();
        }
        if let Some((whole, fraction)) = plain.split_once(',') {
            // Spreadsheets separate cells by semicolons just where the comma is decimal.
            if self.separator == b' ' {
                let why = format!("the comma in `{cell}` may be decimal, or separate two cells");
                return Err(self.error(line, why).with_help("save it with decimal points"));
            }
            if may_group(whole, fraction) && self.separator != b';' {
                let why = format!("the comma in `{cell}` may be decimal, or mark thousands");
                let help = "save the numbers with a decimal point and without grouping";
                return Err(self.error(line, why).with_help(help));
            }
            plain = format!("{whole}.{fraction}").into();
        }
        Number::parse(&plain).ok_or_else(|| match cell {
            "" => self.error(line, "a cell is empty"),
            _ => self.error(line, format!("`{cell:.40}` is not a number")),
        })
    }

    fn error(&self, line: u64, why: impl std::fmt::Display) -> Diagnostic {
        unreadable(self.name, format!("line {line}: {why}"))
    }
}

impl Survey {
    fn note_spelling(&mut self, line: u64, cell: &str, number: Number) {
        self.has_later_integers |= self.rows > 0 && matches!(number, Number::Integer(_));
        self.has_decimal_commas |= cell.contains(',');
        if self.maybe_grouped.is_none()
            && cell.split_once('.').is_some_and(|(whole, fraction)| may_group(whole, fraction))
        {
            self.maybe_grouped = Some((line, cell.to_owned()));
        }
    }

    fn table(&self) -> Table {
        let skipped = usize::from(self.has_index);
        let width = self.width - skipped;
        if self.ranges.len() < width {
            return Table::plain(self.ranges[0].number_type(), vec![self.rows, width as u32]);
        }
        let has_names = self.header.len() == self.width;
        let column = |(index, range): (usize, &Range)| Column {
            name: if has_names { self.header[skipped + index].clone() } else { String::new() },
            ty: range.number_type(),
            count: 1,
        };
        let columns = self.ranges.iter().enumerate().map(column).collect();
        Table { columns, shape: vec![self.rows] }
    }
}

impl Range {
    fn add(&mut self, number: Number) {
        match number {
            Number::Float(_) => self.has_fractions = true,
            Number::Integer(integer) => {
                self.lowest = self.lowest.min(integer);
                self.highest = self.highest.max(integer);
            }
        }
    }

    fn number_type(&self) -> NumberType {
        let holds_all = |ty: &NumberType| {
            let holds = |integer| ty.bits_of(Number::Integer(integer)).is_some();
            !self.has_fractions && holds(self.lowest) && holds(self.highest)
        };
        let integers = [NumberType::Int32, NumberType::Int64, NumberType::Uint64];
        integers.into_iter().find(holds_all).unwrap_or(NumberType::Float64)
    }
}

/// A line for each value of the first index, and no header.
pub fn write(table: &Table, mut numbers: &[u8], separator: char) -> Vec<u8> {
    let mut text = String::new();
    let width = table.numbers_in_row();
    for (ty, count) in table.record_types().cycle().zip(1..=table.numbers()) {
        text += &ty.show(numbers);
        text.push(if count % width == 0 { '\n' } else { separator });
        numbers = &numbers[ty.size()..];
    }
    text.into_bytes()
}
