//! From words to a program. The words may come from anywhere, so nothing in them is trusted.

use crate::codec::Codec;
use crate::program::{FETCH_WORDS, SLOT_WORDS};
use crate::{
    Alu, AluClause, Cf, CfKind, CfOp, Chip, DecodeError, Fetch, FetchClause, Group, Program, Slot,
};

type Result<T> = std::result::Result<T, DecodeError>;

impl Program {
    pub fn from_bytes(chip: &'static Chip, bytes: &[u8]) -> Result<Program> {
        let (chunks, _) = bytes.as_chunks();
        let words: Vec<u32> = chunks.iter().copied().map(u32::from_le_bytes).collect();
        Program::decode(chip, &words)
    }

    /// Reads control-flow instructions until one ends the program or the clauses begin.
    pub fn decode(chip: &'static Chip, words: &[u32]) -> Result<Program> {
        let mut decoder = Decoder { chip, words, first_clause: words.len(), clause_words: 0 };
        let mut program = Program { chip, cf: Vec::new() };
        loop {
            let address = SLOT_WORDS * program.cf.len();
            let cf = decoder.cf(address, program.cf.last())?;
            let ends_program = cf.end_of_program || cf.op() == Some(CfOp::CfEnd);
            // A fetch clause is aligned, so padding may follow a fetch shader's return.
            let padding = if cf.op() == Some(CfOp::Ret) { SLOT_WORDS } else { 0 };
            program.cf.push(cf);
            if ends_program || address + SLOT_WORDS + padding >= decoder.first_clause {
                return Ok(program);
            }
        }
    }
}

/// Its addresses and lengths count words.
struct Decoder<'a> {
    chip: &'static Chip,
    words: &'a [u32],
    /// The lowest address of any clause so far.
    first_clause: usize,
    /// Counted so that many instructions that run one clause can't make the result huge.
    clause_words: usize,
}

impl Decoder<'_> {
    fn words_at(&self, address: usize, length: usize) -> Result<&[u32]> {
        let end = address + length;
        self.words.get(address..end).ok_or(DecodeError::Truncated(end))
    }

    fn cf(&mut self, address: usize, previous: Option<&Cf>) -> Result<Cf> {
        let mut codec = Codec::reader(self.words_at(address, SLOT_WORDS)?);
        let Some(mut cf) = Cf::blank(self.chip, &codec) else {
            return Err(DecodeError::Invalid { word: address, field: "CF_INST" });
        };
        if let CfKind::Alu(clause) = &mut cf.kind
            && let Some(Cf { kind: CfKind::AluExtension(kcache), .. }) = previous
        {
            clause.kcache = *kcache;
        }
        let mut length_field = 0;
        cf.fields(self.chip, &mut length_field, &mut codec);
        codec.check(address)?;

        let length = length_field as usize + 1;
        match &mut cf.kind {
            CfKind::Alu(clause) => self.alu_clause(clause, SLOT_WORDS * length)?,
            CfKind::Fetch(clause) => self.fetch_clause(clause, FETCH_WORDS * length)?,
            _ => {}
        }
        Ok(cf)
    }

    /// Checks that the words have room for a clause that starts at this slot, and gives its
    /// address.
    fn enter_clause(&mut self, slot: u32, length: usize) -> Result<usize> {
        let start = SLOT_WORDS * slot as usize;
        self.words_at(start, length)?;
        self.first_clause = self.first_clause.min(start);
        self.clause_words += length;
        if self.clause_words > self.words.len() {
            return Err(DecodeError::Overlap(start + length));
        }
        Ok(start)
    }

    fn fetch_clause(&mut self, clause: &mut FetchClause, length: usize) -> Result<()> {
        let start = self.enter_clause(clause.address, length)?;
        for address in (start..start + length).step_by(FETCH_WORDS) {
            let mut codec = Codec::reader(self.words_at(address, FETCH_WORDS)?);
            let mut fetch = Fetch::blank(self.chip, &codec);
            fetch.fields(self.chip, &mut codec);
            codec.check(address)?;
            clause.fetches.push(fetch);
        }
        Ok(())
    }

    fn alu_clause(&mut self, clause: &mut AluClause, length: usize) -> Result<()> {
        let mut address = self.enter_clause(clause.address, length)?;
        let end = address + length;
        while address < end {
            let group = self.group(address)?;
            let next = address + SLOT_WORDS * group.size();
            if next > end {
                return Err(DecodeError::OpenGroup(address));
            }
            clause.groups.push(group);
            address = next;
        }
        Ok(())
    }

    fn group(&self, start: usize) -> Result<Group> {
        let mut group = Group::default();
        for address in (start..).step_by(SLOT_WORDS).take(Slot::ALL.len()) {
            let mut codec = Codec::reader(self.words_at(address, SLOT_WORDS)?);
            let mut alu = Alu::default();
            let mut is_last = false;
            alu.fields(self.chip, &mut is_last, &mut codec);
            codec.check(address)?;
            alu.slot = Group::slot_for(self.chip, &group.instrs, &alu);
            group.instrs.push(alu);
            if is_last {
                // Only the sources tell how many literals follow.
                let literals = self.words_at(address + SLOT_WORDS, group.literals_used())?;
                group.literals = literals.to_vec();
                return Ok(group);
            }
        }
        Err(DecodeError::OpenGroup(start))
    }
}
