//! A whole text, made ready for scanning.

use core_source::{Diagnostic, FileId, Span};

use crate::{MAX_TEXT_BYTES, Result, Scanner};

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Text<'a> {
    pub(crate) original: &'a str,
    /// In lower case, and with blanks for comments. Each byte is where it is in the original.
    pub(crate) plain: String,
    pub(crate) file: FileId,
}

impl<'a> Text<'a> {
    /// Comments are `;`, `//`, `/* */`, and `#` at the start of a line. One that starts with any of
    /// `kept` is left for the reader.
    pub fn new(original: &'a str, file: FileId, kept: &[&str]) -> Result<Self> {
        if original.len() > MAX_TEXT_BYTES {
            let limit = MAX_TEXT_BYTES >> 20;
            return Err(Diagnostic::error(format!("the text is over the limit of {limit} MiB")));
        }
        let lower_case = original.to_ascii_lowercase();
        let mut plain = String::with_capacity(original.len());
        let mut starts_line = true;
        while let Some(next) = lower_case[plain.len()..].chars().next() {
            let start = plain.len();
            let rest = &lower_case[start..];
            let blank_length = if kept.iter().any(|opening| rest.starts_with(opening)) {
                0
            } else if let Some(inside) = rest.strip_prefix("/*") {
                let span = Span::new(file, start..start + 2);
                let unclosed = || Diagnostic::error("this comment has no `*/`").at(span);
                inside.find("*/").ok_or_else(unclosed)? + "/**/".len()
            } else if next == ';' || rest.starts_with("//") || (next == '#' && starts_line) {
                rest.find(is_line_end).unwrap_or(rest.len())
            } else if next.is_whitespace() || next == BYTE_ORDER_MARK {
                next.len_utf8()
            } else {
                0
            };

            if blank_length == 0 {
                plain.push(next);
            }
            let blanked = rest[..blank_length].bytes().map(char::from);
            plain.extend(blanked.map(|byte| if is_line_end(byte) { byte } else { ' ' }));
            starts_line = is_line_end(next) || (starts_line && blank_length > 0);
        }
        Ok(Self { original, plain, file })
    }

    /// The lines that are not blank.
    pub fn lines(&self) -> impl Iterator<Item = Scanner<'_>> {
        let mut start = 0;
        let mut number = 1;
        let lines = self.plain.split_inclusive(is_line_end).map(move |line| {
            let length = line.trim_end().len();
            let scanner = Scanner::new(self, start..start + length, number);
            start += line.len();
            // The two characters of a CRLF end one line between them.
            if !(line.ends_with('\r') && self.plain[start..].starts_with('\n')) {
                number += 1;
            }
            scanner
        });
        lines.filter(|line| !line.is_at_end())
    }
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}
