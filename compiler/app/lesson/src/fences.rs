//! Finds Markdown's fenced blocks, by CommonMark's rules for those outside quotes and lists.

use core_source::Source;
use link::MAX_SOURCES;

/// With more, a line is indented code.
const MOST_INDENT: usize = 3;
const SHORTEST_FENCE: usize = 3;

pub struct Fence<'a> {
    /// Of its opening, from 1.
    pub line: usize,
    /// The first word after the opening, such as `exercise`.
    pub kind: &'a str,
    /// The words after that.
    pub name: &'a str,
    pub body: Vec<&'a str>,
}

/// A line that starts with a run of backticks or tildes.
struct Marker<'a> {
    indent: usize,
    run: &'a str,
    rest: &'a str,
}

impl<'a> Marker<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let text = line.trim_start_matches(' ');
        let indent = line.len() - text.len();
        let character = text.chars().next().filter(|first| matches!(first, '`' | '~'))?;
        let rest = text.trim_start_matches(character);
        let run = &text[..text.len() - rest.len()];
        let is_inline_code = character == '`' && rest.contains('`');
        let is_marker = indent <= MOST_INDENT && run.len() >= SHORTEST_FENCE && !is_inline_code;
        is_marker.then(|| Self { indent, run, rest: rest.trim() })
    }

    fn is_closed_by(&self, line: &str) -> bool {
        Marker::of(line).is_some_and(|end| end.run.starts_with(self.run) && end.rest.is_empty())
    }

    fn without_indent<'line>(&self, line: &'line str) -> &'line str {
        let spaces = line.bytes().take(self.indent).take_while(|&byte| byte == b' ').count();
        &line[spaces..]
    }
}

/// A block that is never closed runs to the end.
pub fn fences(markdown: &str) -> Vec<Fence<'_>> {
    let mut fences = Vec::new();
    let mut lines = markdown.lines().zip(1..);
    while let Some((text, line)) = lines.next() {
        let Some(opening) = Marker::of(text) else { continue };
        let (kind, name) = opening.rest.split_once([' ', '\t']).unwrap_or((opening.rest, ""));
        let inside = lines.by_ref().take_while(|(text, _)| !opening.is_closed_by(text));
        let body = inside.map(|(text, _)| opening.without_indent(text)).collect();
        fences.push(Fence { line, kind, name: name.trim(), body });
    }
    fences
}

/// The shaders in the `file` blocks with these names, which have commas between them.
pub fn files(names: &str, fences: &[Fence]) -> Result<Vec<Source>, String> {
    let mut sources: Vec<Source> = Vec::new();
    for name in names.split(',').map(str::trim) {
        if sources.len() == MAX_SOURCES || sources.iter().any(|source| source.name == name) {
            return Err(format!("name each file once, and up to the limit of {MAX_SOURCES}"));
        }
        let mut blocks = fences.iter().filter(|fence| fence.kind == "file" && fence.name == name);
        let (Some(block), None) = (blocks.next(), blocks.next()) else {
            return Err(format!(
                "the lesson needs exactly one block that opens with `file {name}`"
            ));
        };
        sources.push(Source::text(name, block.body.join("\n") + "\n"));
    }
    Ok(sources)
}
