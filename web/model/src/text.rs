//! Places in source text. The compiler counts UTF-8 bytes, the editor UTF-16 units, and people lines.

use core_source::{Content, Source};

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
    const STARTS: [&str; 3] = ["BB0", "bytecode ", "BLOCK START"];
    const MARKS: [&str; 3] = ["MESA_SHADER_", "SHADER STATS", "s_endpgm"];
    let mut code = text.lines().map(|line| line.split("//").next().unwrap_or(line));
    code.any(|line| {
        STARTS.iter().any(|start| line.starts_with(start))
            || MARKS.iter().any(|mark| line.contains(mark))
    })
}

/// Whether WGSL has a function of this name, or SPIR-V assembly an entry point.
pub fn declares_entry_point(text: &str, name: &str) -> bool {
    let declares = |line: &str| {
        let words: Vec<&str> = line
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|it| !it.is_empty())
            .collect();
        words.windows(2).any(|pair| pair == ["fn", name])
            || words.first() == Some(&"OpEntryPoint") && words.contains(&name)
    };
    text.lines().any(declares)
}

pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
        }
    }

    /// From 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset as usize) as u32
    }

    /// Of a line counted from 1.
    pub fn start_of(&self, line: u32) -> u32 {
        self.starts.get(line.saturating_sub(1) as usize).map_or(self.text.len(), |&start| start)
            as u32
    }

    pub fn line_at(&self, offset: u32) -> &'a str {
        self.text[self.start_of(self.line_of(offset)) as usize..].lines().next().unwrap_or_default()
    }
}

/// Where an offset of an earlier text is in a later one. What lies in the part that changed goes to its start.
pub fn follow_offset(offset: u32, earlier: &str, later: &str) -> u32 {
    let same = |(a, b): &(u8, u8)| a == b;
    let head = earlier.bytes().zip(later.bytes()).take_while(same).count();
    let tail = earlier.bytes().rev().zip(later.bytes().rev()).take_while(same).count();
    let from_end = earlier.len().saturating_sub(offset as usize);
    if (offset as usize) < head {
        offset
    } else if from_end <= tail {
        (later.len() - from_end).max(head) as u32
    } else {
        head as u32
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
    fn an_offset_follows_its_text_through_an_edit() {
        let followed =
            [1, 4, 8].map(|offset| follow_offset(offset, "one two three", "one and a half three"));
        assert_eq!(followed, [1, 4, 15]);
    }
}
