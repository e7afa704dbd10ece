//! Places in source text. The compiler counts UTF-8 bytes, the editor UTF-16 units, and people lines.

use base::request::Content;
use base::{Source, Span};

pub fn to_utf16(text: &str, bytes: u32) -> u32 {
    let before = &text[..text.floor_char_boundary(bytes as usize)];
    if before.is_ascii() { before.len() as u32 } else { before.encode_utf16().count() as u32 }
}

pub fn from_utf16(text: &str, units: u32) -> u32 {
    let mut seen = 0;
    let is_past = |character: char| {
        seen += character.len_utf16() as u32;
        seen > units
    };
    text.find(is_past).unwrap_or(text.len()) as u32
}

/// The editor ends every line in `\n`, and offsets must agree with it.
pub fn unify_line_ends(source: &mut Source) {
    if let Content::Text(text) = &mut source.content
        && text.contains('\r')
    {
        *text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
}

/// A quick look at pasted text, which spares ordinary pastes a trip to the log reader.
pub fn may_be_log(text: &str) -> bool {
    const MARKS: [&str; 6] = ["MESA_SHADER_", "\nBB0", "SHADER STATS", "\nbytecode ", "\nBLOCK START", "s_endpgm"];
    MARKS.iter().any(|mark| text.contains(mark))
}

pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect() }
    }

    /// From 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset as usize) as u32
    }

    /// Of a line counted from 1.
    pub fn start_of(&self, line: u32) -> u32 {
        self.starts.get(line.saturating_sub(1) as usize).map_or(self.text.len(), |&start| start) as u32
    }

    pub fn line_at(&self, offset: u32) -> &'a str {
        self.text[self.start_of(self.line_of(offset)) as usize..].lines().next().unwrap_or_default()
    }

    /// What to call the value of an expression: the variable that it is assigned to, or else its own first line.
    pub fn name_of(&self, span: Span) -> Option<&'a str> {
        let (expression, rest) =
            (self.text.get(span.start as usize..span.end as usize)?, self.text.get(span.end as usize..)?);
        let is_swizzle = |character: char| character == '.' || character.is_ascii_lowercase();
        let before = self.text[..span.start as usize].trim_end();
        let starts_value = before.ends_with('=') || expression.contains('=');
        let is_whole_value = starts_value && rest.trim_start_matches(is_swizzle).trim_start().starts_with(';');
        self.assigned_name(span.start).filter(|_| is_whole_value).or(expression.lines().next())
    }

    /// The variable that the line at `offset` assigns to, going by its text: `x` in `float x = …` or `x.y += …`.
    fn assigned_name(&self, offset: u32) -> Option<&'a str> {
        let (left, right) = self.line_at(offset).split_once('=')?;
        let is_comparison = right.starts_with('=') || left.ends_with(['<', '>', '!']);
        let target = left.trim_end_matches(|character: char| !character.is_alphanumeric() && !"_]".contains(character));
        target.rsplit([' ', '(']).next().filter(|name| !is_comparison && !name.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_convert_both_ways() {
        let text = "é😀x";
        for (bytes, units) in [(0, 0), (2, 1), (6, 3), (7, 4)] {
            assert_eq!((to_utf16(text, bytes), from_utf16(text, units)), (units, bytes));
        }
    }

    #[test]
    fn only_the_whole_value_takes_the_name_of_its_variable() {
        let text = "vec3 base = texture(albedo, uv).rgb;";
        let name = |range| LineIndex::new(text).name_of(Span::new(base::FileId(0), range));
        assert_eq!([name(12..31), name(28..30)], [Some("base"), Some("uv")]);
    }

    #[test]
    fn a_line_names_what_it_assigns() {
        let index = LineIndex::new("vec3 sum = a;\n  sum.x += b;\nif (a == b)\nif (a <= b)");
        let names = [1, 2, 3, 4].map(|line| index.assigned_name(index.start_of(line)));
        assert_eq!(names, [Some("sum"), Some("sum.x"), None, None]);
    }
}
