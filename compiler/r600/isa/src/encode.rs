//! From a program that has been laid out to its words.

use crate::codec::Codec;
use crate::program::{FETCH_WORDS, SLOT_WORDS};
use crate::{AluClause, Cf, CfKind, Chip, DecodeError, FetchClause, Program};

/// One encoded instruction, or one literal.
pub(crate) struct Encoded {
    /// In words from the start of the program.
    pub address: usize,
    pub length: usize,
    pub codec: Codec,
}

impl Program {
    /// Fails if a value does not fit its field, or the chip lacks an opcode.
    pub fn encode(&self) -> Result<Vec<u32>, DecodeError> {
        let mut words = Vec::new();
        for Encoded { address, length, codec } in self.encoded(false) {
            codec.check(address)?;
            let end = address + length;
            if words.len() < end {
                words.resize(end.next_multiple_of(SLOT_WORDS), 0);
            }
            words[address..end].copy_from_slice(&codec.words[..length]);
        }
        Ok(words)
    }

    /// The words that each line of the listing has.
    pub fn extents(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.encoded(false).into_iter().map(|it| it.address..it.address + it.length)
    }

    /// Every instruction and literal in the order of a listing: each clause after the control-flow
    /// instruction that runs it. With `describe`, each notes its bit fields.
    pub(crate) fn encoded(&self, describe: bool) -> Vec<Encoded> {
        let mut encoder = Encoder { chip: self.chip, describe, out: Vec::new() };
        for (index, cf) in self.cf.iter().enumerate() {
            encoder.cf(SLOT_WORDS * index, cf);
        }
        encoder.out
    }
}

/// The `fields` methods serve for decoding too and so want to change their instruction. They are
/// given copies.
struct Encoder {
    chip: &'static Chip,
    describe: bool,
    out: Vec<Encoded>,
}

impl Encoder {
    /// Adds `length` words of zeros, for the caller to write fields into.
    fn add(&mut self, address: usize, length: usize) -> &mut Codec {
        let index = self.out.len();
        self.out.push(Encoded { address, length, codec: Codec::writer(self.describe) });
        &mut self.out[index].codec
    }

    fn cf(&mut self, address: usize, cf: &Cf) {
        let length = match &cf.kind {
            CfKind::Alu(clause) => clause.size(),
            CfKind::Fetch(clause) => clause.fetches.len(),
            _ => 1,
        };
        // For an empty clause this wraps round, and is refused as too large.
        let mut length_field = (length as u32).wrapping_sub(1);
        cf.clone().fields(self.chip, &mut length_field, self.add(address, SLOT_WORDS));

        match &cf.kind {
            CfKind::Alu(clause) => self.alu_clause(clause),
            CfKind::Fetch(clause) => self.fetch_clause(clause),
            _ => {}
        }
    }

    fn alu_clause(&mut self, clause: &AluClause) {
        let mut address = SLOT_WORDS * clause.address as usize;
        for group in &clause.groups {
            for (position, mut alu) in group.instrs.iter().copied().enumerate() {
                let mut is_last = position + 1 == group.instrs.len();
                alu.fields(self.chip, &mut is_last, self.add(address, SLOT_WORDS));
                address += SLOT_WORDS;
            }
            for &literal in &group.literals {
                self.add(address, 1).fixed("LITERAL", (0, 31, 0), literal);
                address += 1;
            }
            address = address.next_multiple_of(SLOT_WORDS);
        }
    }

    fn fetch_clause(&mut self, clause: &FetchClause) {
        let mut address = SLOT_WORDS * clause.address as usize;
        for mut fetch in clause.fetches.iter().copied() {
            fetch.fields(self.chip, self.add(address, FETCH_WORDS));
            address += FETCH_WORDS;
        }
    }
}
