//! What each line does apart from its numbering: its text without numbers, and the values that it writes and reads.
//!
//! Machine code has no values, so each write of a register counts as one, which lasts until the next write below it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use core_listing::{Line, Listing, Token, TokenKind};

use super::{Launch, definitions};

/// No instruction names more neighbouring registers than this.
const WIDEST: u32 = 64;
const SLOTS: [char; 5] = ['x', 'y', 'z', 'w', 't'];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Value(u32),
    /// The register write with this number.
    Write(u32),
    /// What a register held before the first line: a hash of its meaning, or of its name if that is not known.
    Preloaded(u64),
}

#[derive(Default)]
pub struct Reading {
    /// A hash of the text without its numbers.
    pub shape: u64,
    /// A hash of the hardware registers' names.
    pub registers: u64,
    pub defined: Vec<Name>,
    pub used: Vec<Name>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// One word of a register file: the file's letter, the register's number and its channel.
pub type Cell = (char, u32, char);

/// R600's `PV` and `PS`, which hold what each slot of the group before made.
fn forwarded(slot: char) -> Cell {
    ('P', 0, slot)
}

/// The words of `v4`, `s[4:7]`, `R1.x` or `R0.xy__`, and what is left of its text without the numbering.
fn cells(text: &str, is_written: bool) -> Option<(Vec<Cell>, String)> {
    let (register, swizzle) = text.split_once('.').unwrap_or((text, " "));
    if let "PV" | "PS" = register {
        return Some((
            vec![forwarded(if register == "PS" { 't' } else { swizzle.chars().next()? })],
            "R".into(),
        ));
    }
    let file = register.chars().next().filter(|&file| "vsRTS".contains(file))?;
    let mut ends = register[1..].trim_matches(['[', ']']).split([':', '-']).map(str::parse::<u32>);
    let first = ends.next()?.ok()?;
    let last =
        ends.next().unwrap_or(Ok(first)).ok().filter(|last| last.wrapping_sub(first) < WIDEST)?;
    let (channels, kept): (Vec<char>, &str) = match swizzle.len() {
        1 => (swizzle.chars().collect(), ""),
        _ if is_written => (
            SLOTS
                .into_iter()
                .zip(swizzle.chars())
                .filter(|pair| pair.1 != '_')
                .map(|pair| pair.0)
                .collect(),
            swizzle,
        ),
        _ => (swizzle.chars().filter(|letter| SLOTS.contains(letter)).collect(), swizzle),
    };
    let cells = (first..=last)
        .flat_map(|number| channels.iter().map(move |&channel| (file, number, channel)));
    Some((
        cells.collect(),
        format!(
            "{}{}{kept}",
            file.to_string().replace('T', "R"),
            "+".repeat((last - first) as usize)
        ),
    ))
}

#[derive(Default)]
struct Reader {
    /// The SSA values that some line defines. After lowering, the parts of a vector are not among them.
    defined: BTreeSet<u32>,
    held: BTreeMap<Cell, Name>,
    /// Writes that later instructions of the same ALU group do not see.
    pending: Vec<(Cell, Name)>,
    group: Option<u32>,
    writes: u32,
}

pub fn read(listing: &Listing, launch: &Launch) -> Vec<Reading> {
    let held =
        launch.0.iter().map(|(&cell, meaning)| (cell, Name::Preloaded(hash(meaning)))).collect();
    let defined = listing.lines.iter().flat_map(definitions).collect();
    let mut reader = Reader { defined, held, ..Reader::default() };
    listing.lines.iter().map(|line| reader.line(line)).collect()
}

impl Reader {
    fn line(&mut self, line: &Line) -> Reading {
        let group = line.vliw.map(|place| place.group);
        if std::mem::replace(&mut self.group, group) != group || group.is_none() {
            self.held.extend(self.pending.drain(..));
        }
        let (mut reading, mut shape) =
            (Reading::default(), String::from(if group.is_some() { "|" } else { "" }));
        // A group's number and an instruction's slot come before the first colon.
        let mut done = group.and_then(|_| line.text.find(':')).unwrap_or(0);
        let mut register_count = 0;
        let mut follows_undefined_value = false;
        for &token in &line.tokens {
            // An SSA value's register has been passed over with it.
            let is_annotation = (token.start as usize) < done;
            let erased = if let TokenKind::Register | TokenKind::ClauseLocal = token.kind {
                register_count += 1;
                let is_written = line.results.map(|results| register_count <= usize::from(results));
                // Only its register says which value that is.
                let stands_for_value = is_annotation && follows_undefined_value;
                if stands_for_value {
                    reading.used.pop();
                }
                let is_annotation = is_annotation && !stands_for_value;
                if is_written == Some(true) && accumulates(line) {
                    self.register(line.text_of(token), Some(false), is_annotation, &mut reading);
                }
                self.register(line.text_of(token), is_written, is_annotation, &mut reading)
            } else {
                value(line, token, &mut reading)
            };
            follows_undefined_value =
                matches!(token.kind, TokenKind::Use(value) if !self.defined.contains(&value));
            if !is_annotation {
                shape += &plain(line, &line.text[done..token.start as usize]);
                shape += erased.as_deref().unwrap_or(line.text_of(token));
                done = token.end as usize + annotation(line, token, &mut shape);
            }
        }
        shape += &plain(line, &line.text[done..]);
        if let Some(place) = line.vliw {
            let result =
                reading.defined.last().copied().unwrap_or_else(|| self.write(&mut reading));
            self.pending.push((forwarded(SLOTS[usize::from(place.slot).min(4)]), result));
        }
        // Columns move when numbers gain a digit.
        shape.retain(|character| character != ' ');
        Reading { shape: hash(shape), ..reading }
    }

    fn write(&mut self, reading: &mut Reading) -> Name {
        self.writes += 1;
        reading.defined.push(Name::Write(self.writes));
        Name::Write(self.writes)
    }

    /// Its text without the numbering, if it is a general register and the line says whether it is written.
    fn register(
        &mut self,
        text: &str,
        is_written: Option<bool>,
        is_annotation: bool,
        reading: &mut Reading,
    ) -> Option<String> {
        reading.registers = hash((reading.registers, text));
        let (cells, erased) = cells(text, is_written?)?;
        for cell in cells {
            if is_written? {
                let name = self.write(reading);
                self.pending.push((cell, name));
            } else if !is_annotation {
                reading
                    .used
                    .push(self.held.get(&cell).copied().unwrap_or(Name::Preloaded(hash(cell))));
            }
        }
        Some(erased)
    }
}

/// `v_mac_f32` and its kin add to their destination, which the assembly does not name again.
fn accumulates(line: &Line) -> bool {
    let opcode = line.tokens.iter().find(|token| token.kind == TokenKind::Opcode);
    opcode.is_some_and(|&token| line.text_of(token).contains("mac_"))
}

fn without_digits(text: &str) -> String {
    text.replace(|character: char| character.is_ascii_digit(), "")
}

/// The token's text without its numbering, if it has any.
fn value(line: &Line, token: Token, reading: &mut Reading) -> Option<String> {
    let (names, number) = match token.kind {
        TokenKind::Def(number) => (&mut reading.defined, number),
        TokenKind::Use(number) => (&mut reading.used, number),
        TokenKind::Block(_) | TokenKind::Comment => {
            return Some(without_digits(line.text_of(token)));
        }
        _ => return None,
    };
    names.push(Name::Value(number));
    Some(if line.vliw.is_some() {
        "%".to_owned()
    } else {
        line.text_of(token).replacen(&number.to_string(), "", 1)
    })
}

/// The length of the `:v[3]` or `@R1.x` after a value. The shape keeps only that there is one.
fn annotation(line: &Line, token: Token, shape: &mut String) -> usize {
    let rest = &line.text[token.end as usize..];
    let is_value = matches!(token.kind, TokenKind::Def(_) | TokenKind::Use(_));
    if !is_value
        || !(rest.starts_with([':', '@']) || (line.vliw.is_some() && rest.starts_with('.')))
    {
        return 0;
    }
    shape.push_str(&rest[..1]);
    rest.find([' ', ',', '|']).unwrap_or(rest.len())
}

/// Text between tokens. In machine code, what follows an `@` is an address.
fn plain(line: &Line, text: &str) -> String {
    match text.split_once('@').filter(|_| line.address.is_some()) {
        Some((before, address)) => format!("{before}@{}", without_digits(address)),
        None => text.to_owned(),
    }
}
