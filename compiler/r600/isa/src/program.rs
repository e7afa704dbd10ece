//! Whole programs: decoding, laying out and encoding.

use crate::codec::Codec;
use crate::{Alu, AluClause, Cf, CfKind, CfOp, Chip, Fetch, Group};

/// Control-flow instructions, each holding its clause. In memory the clauses follow the last of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub chip: &'static Chip,
    pub cf: Vec<Cf>,
}

/// Words that are no program, or a program that the words can't hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the code ends before word {0}")]
    Truncated(usize),
    #[error("the instruction at word {word} has no valid {field}")]
    Invalid { word: usize, field: &'static str },
    #[error(
        "the ALU group at word {0} has too many instructions, or runs past the end of its clause"
    )]
    OpenGroup(usize),
    #[error("the clauses up to word {0} overlap")]
    Overlap(usize),
}

/// One encoded instruction, or one literal.
pub(crate) struct Encoded {
    /// In 32-bit words from the start of the program.
    pub address: usize,
    pub length: usize,
    pub codec: Codec,
}

impl Program {
    pub fn from_bytes(chip: &'static Chip, bytes: &[u8]) -> Result<Program, DecodeError> {
        let words: Vec<u32> =
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        Program::decode(chip, &words)
    }

    pub fn decode(chip: &'static Chip, words: &[u32]) -> Result<Program, DecodeError> {
        let mut decoder = Decoder { chip, words, first_clause: words.len(), clause_words: 0 };
        let mut program = Program { chip, cf: Vec::new() };
        loop {
            let cf = decoder.cf(2 * program.cf.len(), program.cf.last())?;
            let ends = cf.end_of_program || cf.op() == Some(CfOp::CfEnd);
            let returns = cf.op() == Some(CfOp::Ret);
            program.cf.push(cf);
            // A fetch clause starts on a multiple of four words, so padding may follow a fetch shader's return.
            let padding = if returns { 2 } else { 0 };
            if ends || 2 * program.cf.len() + padding >= decoder.first_clause {
                return Ok(program);
            }
        }
    }

    /// Gives every clause an address after the control flow, in order.
    pub fn lay_out(&mut self) {
        let mut next = self.cf.len() as u32;
        for cf in &mut self.cf {
            match &mut cf.kind {
                CfKind::Alu(clause) => {
                    clause.address = next;
                    next += clause.size() as u32;
                }
                CfKind::Fetch(clause) => {
                    clause.address = next.next_multiple_of(2);
                    next = clause.address + 2 * clause.fetches.len() as u32;
                }
                _ => {}
            }
        }
    }

    /// Fails if a value does not fit its field, or the chip lacks an opcode.
    pub fn encode(&self) -> Result<Vec<u32>, DecodeError> {
        let mut words = Vec::new();
        for Encoded { address, length, codec } in self.encoded(false) {
            check(&codec, address)?;
            words.resize(words.len().max(address + length).next_multiple_of(2), 0);
            words[address..address + length].copy_from_slice(&codec.words[..length]);
        }
        Ok(words)
    }

    pub fn alu_groups(&self) -> impl Iterator<Item = &Group> {
        self.cf.iter().flat_map(|cf| match &cf.kind {
            CfKind::Alu(clause) => &clause.groups[..],
            _ => &[],
        })
    }

    /// Every instruction and literal, each clause after the control-flow instruction that runs it.
    pub(crate) fn encoded(&self, describe: bool) -> Vec<Encoded> {
        let mut out = Vec::new();
        let mut write = |address, length, fields: &mut dyn FnMut(&mut Codec)| {
            let mut codec = Codec::writer(describe);
            fields(&mut codec);
            out.push(Encoded { address, length, codec });
            address + length
        };
        for (index, cf) in self.cf.iter().enumerate() {
            let length = match &cf.kind {
                CfKind::Alu(clause) => clause.size(),
                CfKind::Fetch(clause) => clause.fetches.len(),
                _ => 1,
            };
            write(2 * index, 2, &mut |codec| {
                cf.clone().fields(self.chip, &mut (length as u32).wrapping_sub(1), codec)
            });
            match &cf.kind {
                CfKind::Alu(clause) => {
                    let mut at = 2 * clause.address as usize;
                    for group in &clause.groups {
                        for (position, mut alu) in group.instrs.iter().copied().enumerate() {
                            let mut last = position + 1 == group.instrs.len();
                            at = write(at, 2, &mut |codec| alu.fields(self.chip, &mut last, codec));
                        }
                        for &literal in &group.literals {
                            at = write(at, 1, &mut |codec| {
                                codec.fixed("LITERAL", (0, 31, 0), literal)
                            });
                        }
                        at = at.next_multiple_of(2);
                    }
                }
                CfKind::Fetch(clause) => {
                    for (position, mut fetch) in clause.fetches.iter().copied().enumerate() {
                        write(2 * clause.address as usize + 4 * position, 4, &mut |codec| {
                            fetch.fields(self.chip, codec)
                        });
                    }
                }
                _ => {}
            }
        }
        out
    }
}

fn check(codec: &Codec, word: usize) -> Result<(), DecodeError> {
    codec.invalid.map_or(Ok(()), |field| Err(DecodeError::Invalid { word, field }))
}

struct Decoder<'a> {
    chip: &'static Chip,
    words: &'a [u32],
    first_clause: usize,
    /// Counted so that many instructions that run one clause can't make the result huge.
    clause_words: usize,
}

impl Decoder<'_> {
    fn take(&self, at: usize, length: usize) -> Result<&[u32], DecodeError> {
        self.words.get(at..at + length).ok_or(DecodeError::Truncated(at + length))
    }

    fn enter_clause(&mut self, address: u32, words: usize) -> Result<usize, DecodeError> {
        let start = 2 * address as usize;
        self.take(start, words)?;
        self.first_clause = self.first_clause.min(start);
        self.clause_words += words;
        if self.clause_words > self.words.len() {
            Err(DecodeError::Overlap(start + words))
        } else {
            Ok(start)
        }
    }

    fn cf(&mut self, at: usize, previous: Option<&Cf>) -> Result<Cf, DecodeError> {
        let mut codec = Codec::reader(self.take(at, 2)?);
        let mut cf = Cf::blank(self.chip, &codec)
            .ok_or(DecodeError::Invalid { word: at, field: "CF_INST" })?;
        if let (CfKind::Alu(clause), Some(CfKind::AluExtension(kcache))) =
            (&mut cf.kind, previous.map(|cf| &cf.kind))
        {
            clause.kcache = *kcache;
        }
        let mut length = 0;
        cf.fields(self.chip, &mut length, &mut codec);
        check(&codec, at)?;
        let length = length as usize + 1;
        match &mut cf.kind {
            CfKind::Alu(clause) => self.alu_clause(clause, 2 * length)?,
            CfKind::Fetch(clause) => {
                let start = self.enter_clause(clause.address, 4 * length)?;
                clause.fetches = (0..length)
                    .map(|index| self.fetch(start + 4 * index))
                    .collect::<Result<_, _>>()?;
            }
            _ => {}
        }
        Ok(cf)
    }

    fn fetch(&self, at: usize) -> Result<Fetch, DecodeError> {
        let mut codec = Codec::reader(self.take(at, 4)?);
        let mut fetch = Fetch::blank(self.chip, &codec);
        fetch.fields(self.chip, &mut codec);
        check(&codec, at).map(|()| fetch)
    }

    fn alu_clause(&mut self, clause: &mut AluClause, words: usize) -> Result<(), DecodeError> {
        let mut at = self.enter_clause(clause.address, words)?;
        let end = at + words;
        while at < end {
            let group = self.group(at)?;
            if at + 2 * group.size() > end {
                return Err(DecodeError::OpenGroup(at));
            }
            at += 2 * group.size();
            clause.groups.push(group);
        }
        Ok(())
    }

    fn group(&self, start: usize) -> Result<Group, DecodeError> {
        let mut group = Group::default();
        for at in (start..start + 10).step_by(2) {
            let (mut alu, mut last) = (Alu::default(), false);
            let mut codec = Codec::reader(self.take(at, 2)?);
            alu.fields(self.chip, &mut last, &mut codec);
            check(&codec, at)?;
            alu.slot = Group::slot_for(self.chip, &group.instrs, &alu);
            group.instrs.push(alu);
            if last {
                group.literals = self.take(at + 2, group.literals_used())?.to_vec();
                return Ok(group);
            }
        }
        Err(DecodeError::OpenGroup(start))
    }
}
