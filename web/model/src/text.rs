//! Places in source text. The compiler counts UTF-8 bytes, the editor UTF-16 units, and people
//! lines.

use core_source::{Content, Source};

pub fn to_utf16(text: &str, bytes: u32) -> u32 {
    let before = &text[..text.floor_char_boundary(bytes as usize)];
    if before.is_ascii() { before.len() as u32 } else { before.encode_utf16().count() as u32 }
}

pub fn from_utf16(text: &str, units: u32) -> u32 {
    let mut seen = 0;
    for (offset, character) in text.char_indices() {
        seen += character.len_utf16() as u32;
        if seen > units {
            return offset as u32;
        }
    }
    text.len() as u32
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
    const MARKS: [&str; 6] = [
        "MESA_SHADER_",
        "SHADER STATS",
        "s_endpgm",
        ".shader_test - ",
        "Shader Stats: ",
        "Pipeline hash",
    ];
    let mut code = text.lines().map(|line| line.split("//").next().unwrap_or(line));
    code.any(|line| {
        STARTS.iter().any(|start| line.starts_with(start))
            || MARKS.iter().any(|mark| line.contains(mark))
    })
}

/// Whether the text has a function, or as SPIR-V assembly an entry point, of each of these names.
/// They have commas between them.
pub fn declares_entry_point(text: &str, names: &str) -> bool {
    names.split(',').all(|name| declares(text, name.trim()))
}

fn declares(text: &str, name: &str) -> bool {
    let in_line = |line: &str| {
        let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
        let words: Vec<&str> = line.split(is_separator).filter(|word| !word.is_empty()).collect();
        let opens_parameters =
            |(start, _): (usize, &str)| line[start + name.len()..].trim_start().starts_with('(');
        let is_function = words.contains(&name) && line.match_indices(name).any(opens_parameters);
        let is_entry_point = words.first() == Some(&"OpEntryPoint") && words.contains(&name);
        is_function || is_entry_point
    };
    text.lines().any(in_line)
}

/// The whole line that holds the offset, without its ending.
pub fn line_at(text: &str, offset: u32) -> &str {
    let before = &text[..text.floor_char_boundary(offset as usize)];
    let start = before.rfind('\n').map_or(0, |newline| newline + 1);
    text[start..].lines().next().unwrap_or_default()
}

/// Where an offset of an earlier text is in a later one. What lies in the part that changed goes to
/// its start.
pub fn follow_offset(offset: u32, earlier: &str, later: &str) -> u32 {
    // The texts have `head` bytes in common at their start, and `tail` at their end.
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
