//! Sorts the lines of the text into control-flow instructions, each with the lines of its clause.

use core_scan::{Result, Scanner, Text, suggest, try_each};
use core_source::{Diagnostic, Span};
use r600_isa::{Cf, CfKind, Chip, Fetch};
use rustc_hash::FxHashMap;

use crate::alu::{self, WrittenAlu};
use crate::control::{self, Address};
use crate::fetch;

/// Where something is written.
#[derive(Clone, Copy)]
pub struct Origin {
    pub line: u32,
    pub span: Span,
}

impl Origin {
    /// Of all that has been taken from `line` since `start`.
    pub fn of(line: &Scanner, start: usize) -> Self {
        Self { line: line.line, span: line.span_from(start) }
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span)
    }
}

pub struct WrittenCf<'a> {
    /// Its clause is still empty.
    pub cf: Cf,
    pub address: Address<'a>,
    pub origin: Origin,
    /// Those that stand before it.
    pub labels: Vec<(&'a str, Origin)>,
    pub groups: Vec<WrittenGroup>,
    pub fetches: Vec<(Fetch, Origin)>,
}

#[derive(Default)]
pub struct WrittenGroup {
    pub instrs: Vec<WrittenAlu>,
    /// The lines under the instructions. They say only in which order the literals lie.
    pub listed_literals: Vec<u32>,
}

#[derive(Clone)]
enum Mnemonic {
    Control(CfKind),
    Fetch(Fetch),
}

struct Reader<'a> {
    chip: &'a Chip,
    /// In lower case.
    mnemonics: FxHashMap<String, Mnemonic>,
    program: Vec<WrittenCf<'a>>,
    /// Those that wait for their instruction.
    labels: Vec<(&'a str, Origin)>,
    /// The last line outside a clause was wrong, so it is not known which clause follows.
    is_lost: bool,
}

pub fn read<'a>(text: &'a Text, chip: &'a Chip) -> Result<Vec<WrittenCf<'a>>, Vec<Diagnostic>> {
    let controls = control::mnemonics().map(|(name, kind)| (name.into(), Mnemonic::Control(kind)));
    let fetches = fetch::mnemonics().map(|(name, fetch)| (name, Mnemonic::Fetch(fetch)));
    let mnemonics =
        controls.chain(fetches).map(|(name, it): (String, _)| (name.to_lowercase(), it));
    let mnemonics = mnemonics.collect();
    let mut reader =
        Reader { chip, mnemonics, program: Vec::new(), labels: Vec::new(), is_lost: false };
    try_each(text.lines(), |mut line| {
        skip_address_and_words(&mut line);
        reader.read_line(&mut line)?;
        line.expect_end()
    })?;
    match reader.labels.first() {
        Some((_, origin)) => Err(vec![origin.error("no instruction follows this label")]),
        None => Ok(reader.program),
    }
}

/// Mesa's logs have these before each instruction, as in `0028 00000CFB 0F805B90`.
fn skip_address_and_words(line: &mut Scanner) {
    const WORD_DIGITS: usize = 8;
    let is_hexadecimal = |word: &str| word.bytes().all(|digit| digit.is_ascii_hexdigit());
    let mut ahead = *line;
    let address = ahead.peek_word();
    if address.is_empty() || !is_hexadecimal(address) {
        return;
    }
    ahead.eat(address);
    while let word = ahead.peek_word()
        && word.len() == WORD_DIGITS
        && is_hexadecimal(word)
    {
        ahead.eat(word);
        *line = ahead;
    }
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: &mut Scanner<'a>) -> Result {
        let start = line.position();
        let mut ahead = *line;
        if self.is_lost
            && (line.rest().ends_with(')') || line.is_at_digit() || alu::slot(&mut ahead).is_some())
        {
            line.take_while(|_| true);
            return Ok(());
        }
        if line.rest().ends_with(')') && !line.rest().contains(':') {
            return self.read_literal(line);
        }
        let is_numbered = line.is_at_digit();
        if is_numbered {
            line.integer("the number of a group", 0..=u32::MAX)?;
            self.groups(line, start)?.push(WrittenGroup::default());
            if line.is_at_end() {
                return Ok(());
            }
        }
        let slot_start = line.position();
        if let Some(slot) = alu::slot(line) {
            let instr = alu::read(line, slot_start, slot, self.chip)?;
            return self.add_to_group(line, instr);
        }
        if is_numbered {
            return Err(line.expected("a slot such as `x:`"));
        }

        let word = line.word("an instruction")?;
        if line.eat(":") {
            self.labels.push((word, Origin::of(line, start)));
            return Ok(());
        }
        self.read_instruction(line, start, word)
    }

    fn read_instruction(&mut self, line: &mut Scanner<'a>, start: usize, name: &str) -> Result {
        match self.mnemonics.get(name).cloned() {
            Some(Mnemonic::Control(kind)) => {
                self.is_lost = true;
                let (cf, address) = control::read(line, start, kind, self.chip)?;
                let origin = Origin::of(line, start);
                let labels = std::mem::take(&mut self.labels);
                let (groups, fetches) = Default::default();
                self.program.push(WrittenCf { cf, address, origin, labels, groups, fetches });
                self.is_lost = false;
                Ok(())
            }
            Some(Mnemonic::Fetch(blank)) => {
                let fetch = fetch::read(line, start, blank, self.chip)?;
                let origin = Origin::of(line, start);
                match self.program.last_mut() {
                    _ if self.is_lost => {}
                    Some(last)
                        if matches!(last.cf.kind, CfKind::Fetch(_)) && self.labels.is_empty() =>
                    {
                        last.fetches.push((fetch, origin));
                    }
                    _ => {
                        return Err(
                            origin.error("a fetch belongs in a clause, such as under `TEX`")
                        );
                    }
                }
                Ok(())
            }
            None => {
                self.is_lost = true;
                Err(unknown_mnemonic(line, start, name))
            }
        }
    }

    /// The groups of the ALU clause that a line belongs to.
    fn groups(&mut self, line: &Scanner, start: usize) -> Result<&mut Vec<WrittenGroup>> {
        let last = self.program.last_mut().filter(|_| self.labels.is_empty());
        match last {
            Some(last) if matches!(last.cf.kind, CfKind::Alu(_)) => Ok(&mut last.groups),
            _ => Err(line.error_from(start, "this belongs in a clause, under an `ALU`")),
        }
    }

    fn add_to_group(&mut self, line: &Scanner, instr: WrittenAlu) -> Result {
        let groups = self.groups(line, instr.origin.span.start as usize)?;
        // Literals end a group, so what follows them needs no number.
        match groups.last_mut().filter(|group| group.listed_literals.is_empty()) {
            Some(group) => group.instrs.push(instr),
            None => groups.push(WrittenGroup { instrs: vec![instr], listed_literals: Vec::new() }),
        }
        Ok(())
    }

    /// `0.900000 (1063675494)`
    fn read_literal(&mut self, line: &mut Scanner) -> Result {
        let start = line.position();
        let as_float = line.take_while(|next| next != '(').trim_end();
        line.expect("(")?;
        let bits = line.integer("a literal", i32::MIN..=i32::MAX)? as u32;
        line.expect(")")?;
        if !alu::shows(as_float, bits) {
            let error = line.error_from(start, "these two are not the same number");
            return Err(error.with_help(
                "to change a literal, change the source that reads it, and delete this line",
            ));
        }
        if let Some(group) = self.groups(line, start)?.last_mut() {
            group.listed_literals.push(bits);
        }
        Ok(())
    }
}

fn unknown_mnemonic(line: &Scanner, start: usize, name: &str) -> Diagnostic {
    let error = line.error_from(
        start,
        format!("`{}` is no control-flow instruction or fetch", line.quote_from(start)),
    );
    if r600_isa::AluOp::ALL.iter().any(|op| op.name().eq_ignore_ascii_case(name)) {
        return error.with_help("an ALU instruction starts with its slot, as in `x: MOV R0.x, 0`");
    }
    let controls = control::mnemonics().map(|(name, _)| name.to_owned());
    suggest(error, name, controls.chain(fetch::mnemonics().map(|(name, _)| name)))
}
