//! Carries breakpoints over to other machine code, after an edit or a change of chip.
//!
//! A breakpoint is an address, which means another instruction once the code changes. So each
//! instruction is known by its opcode and the text of its source line, and among those alike by its
//! place.

use core_source::Source;

use crate::lazy_listing::LazyListing;
use crate::text::line_at;

/// One program's listing, with the sources that it was made from.
pub struct Code<'a> {
    pub listing: &'a LazyListing,
    pub sources: &'a [Source],
}

#[derive(PartialEq)]
struct InstructionKey<'a> {
    opcode: &'a str,
    source_line: &'a str,
}

impl Code<'_> {
    /// Each instruction's address and key.
    fn instructions(&self) -> Vec<(u32, InstructionKey<'_>)> {
        let mut instructions = Vec::new();
        for (row, line) in self.listing.lines().enumerate() {
            if let Some(address) = line.address_of_words() {
                let opcode = line.opcode().unwrap_or_default();
                let source_line = self.source_line(row).unwrap_or_default();
                instructions.push((address, InstructionKey { opcode, source_line }));
            }
        }
        instructions
    }

    fn source_line(&self, row: usize) -> Option<&str> {
        let span = self.listing.spans(row).first()?;
        let source = self.sources.get(span.file.index())?;
        Some(line_at(source.content.text(), span.start).trim())
    }
}

/// Where the instruction at `address` in the old code is in the new, unless that is in doubt.
pub fn follow(address: u32, old: &Code, new: &Code) -> Option<u32> {
    let old_instructions = old.instructions();
    let (_, wanted) = old_instructions.iter().find(|(at, _)| *at == address)?;
    let addresses_alike = |instructions: &[(u32, InstructionKey)]| -> Vec<u32> {
        instructions.iter().filter(|(_, key)| key == wanted).map(|&(at, _)| at).collect()
    };
    let before = addresses_alike(&old_instructions);
    let after = addresses_alike(&new.instructions());
    let place = before.iter().position(|&at| at == address)?;
    (before.len() == after.len()).then(|| after[place])
}

#[cfg(test)]
mod tests {
    use core_listing::{Listing, TokenKind};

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
            LazyListing::new(&listing)
        });
        follow(
            address,
            &Code { listing: &old, sources: &[] },
            &Code { listing: &new, sources: &[] },
        )
    }

    #[test]
    fn a_breakpoint_moves_with_its_instruction_or_goes() {
        assert_eq!(followed(8, "add sin add", "mul add sin add"), Some(12));
        assert_eq!(followed(4, "add sin add", "add cos add"), None);
        assert_eq!(followed(8, "add sin add", "add sin add add"), None);
    }
}
