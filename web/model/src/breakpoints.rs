//! Carries breakpoints over to other machine code, after an edit or a change of chip.
//!
//! A breakpoint is an address, which means another instruction once the code changes. So each instruction is known by
//! its opcode and the text of its source line, and among those alike by its place.

use core_listing::TokenKind;
use core_source::Source;

use crate::sheet::Sheet;
use crate::text::LineIndex;

/// One program's listing, with the sources that it was made from.
pub struct Code<'a> {
    pub sheet: &'a Sheet,
    pub sources: &'a [Source],
}

#[derive(PartialEq)]
struct Landmark<'a> {
    opcode: &'a str,
    source_line: &'a str,
}

impl Code<'_> {
    /// Of each instruction, with its address.
    fn landmarks(&self) -> Vec<(u32, Landmark<'_>)> {
        let files: Vec<LineIndex> =
            self.sources.iter().map(|source| LineIndex::new(source.content.text())).collect();
        let mut landmarks = Vec::new();
        for (row, line) in self.sheet.lines().enumerate() {
            let Some(address) = line.address.filter(|_| !line.words.is_empty()) else { continue };
            let opcode = line.tokens.iter().find(|token| token.kind == TokenKind::Opcode);
            let span = self.sheet.spans(row).first();
            let source_line = span
                .and_then(|span| Some(files.get(span.file.index())?.line_at(span.start).trim()));
            let opcode = opcode.map_or("", |&token| line.text_of(token));
            landmarks
                .push((address, Landmark { opcode, source_line: source_line.unwrap_or_default() }));
        }
        landmarks
    }
}

/// Where the instruction at `address` in the old code is in the new, unless that is in doubt.
pub fn follow(address: u32, old: &Code, new: &Code) -> Option<u32> {
    let old_landmarks = old.landmarks();
    let (_, wanted) = old_landmarks.iter().find(|(at, _)| *at == address)?;
    let alike = |landmarks: &[(u32, Landmark)]| -> Vec<u32> {
        landmarks.iter().filter(|(_, landmark)| landmark == wanted).map(|&(at, _)| at).collect()
    };
    let before = alike(&old_landmarks);
    let after = alike(&new.landmarks());
    let place = before.iter().position(|&at| at == address)?;
    (before.len() == after.len()).then(|| after[place])
}

#[cfg(test)]
mod tests {
    use core_listing::Listing;

    use super::*;

    fn followed(address: u32, old: &str, new: &str) -> Option<u32> {
        let [old, new] = [old, new].map(|opcodes| {
            let mut listing = Listing::default();
            for (opcode, index) in opcodes.split(' ').zip(0..) {
                let line = listing.line();
                line.token(TokenKind::Opcode, opcode);
                line.address = Some(4 * index);
                line.words = vec![0];
            }
            Sheet::new(&listing)
        });
        follow(address, &Code { sheet: &old, sources: &[] }, &Code { sheet: &new, sources: &[] })
    }

    #[test]
    fn a_breakpoint_moves_with_its_instruction_or_goes() {
        assert_eq!(followed(8, "add sin add", "mul add sin add"), Some(12));
        assert_eq!(followed(4, "add sin add", "add cos add"), None);
        assert_eq!(followed(8, "add sin add", "add sin add add"), None);
    }
}
