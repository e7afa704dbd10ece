//! A dump of an IR as plain data: lines of typed tokens, with their ids, origins and blocks.
//!
//! Every IR prints itself in this form. So the page colours, links and draws all of them with the
//! same code, and need not parse their text.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};
use std::ops::Range;

use core_pipeline::chips::gcn::MatrixProduct;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Access, InstrId, Origin, RegisterAccess, Registers};

/// Room for most lines, so that their buffers are allocated once.
const USUAL_BYTES: usize = 80;
const USUAL_TOKENS: usize = 8;

/// The role of a piece of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TokenKind {
    Keyword,
    Opcode,
    /// Defines the SSA value with this number.
    Def(u32),
    /// Reads the SSA value with this number.
    Use(u32),
    Register,
    /// An R600 value that lives in a clause temporary, or could.
    ClauseLocal,
    Constant,
    Type,
    /// Names the block with this id.
    Block(u32),
    BlockKind,
    Modifier,
    Name,
    Comment,
}

/// A range of bytes in the line's text. Text outside every token is plain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

/// Registers in use at an instruction. R600 counts GPR channels as `vector`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pressure {
    pub vector: u32,
    pub scalar: u32,
}

/// Where an R600 ALU instruction sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VliwSlot {
    /// Unique within the listing.
    pub group: u32,
    /// 0 to 4 for x, y, z, w and t.
    pub slot: u8,
}

/// A run of bits in an instruction's words, counted from bit 0 of the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BitField {
    pub name: Cow<'static, str>,
    pub first_bit: u8,
    pub bits: u8,
    pub value: u32,
}

/// An instruction, or a line without one, such as a label or a declaration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    #[doc(hidden)]
    pub tokens: Vec<Token>,
    #[doc(hidden)]
    pub id: Option<InstrId>,
    /// The id of the block that holds the line.
    #[doc(hidden)]
    pub block: Option<u32>,
    /// The byte offset of `words` in the executable's code.
    pub address: Option<u32>,
    /// The machine words of the instruction. They are not part of `text`.
    pub words: Vec<u32>,
    #[doc(hidden)]
    pub fields: Vec<BitField>,
    /// What the register tokens name, in their order. It is kept apart from them because most
    /// tokens name no register.
    #[doc(hidden)]
    pub registers: Vec<RegisterAccess>,
    /// The bytes of `text` that say only where something was put: an address, an ALU instruction's
    /// group and slot, or the register that a value was given.
    #[doc(hidden)]
    pub numbering: Vec<Range<u32>>,
    #[doc(hidden)]
    pub pressure: Option<Pressure>,
    #[doc(hidden)]
    pub vliw: Option<VliwSlot>,
    /// What a matrix instruction multiplies, which says how its registers hold the elements.
    #[doc(hidden)]
    pub matrix: Option<MatrixProduct>,
    /// Whether the value that the line defines differs between lanes, where that is known.
    #[doc(hidden)]
    pub divergent: Option<bool>,
    /// Why it is divergent, why it missed the group before, and the like.
    #[doc(hidden)]
    pub note: Option<String>,
    /// An index into [`Listing::origins`]. [`Trace::annotate`](crate::Trace::annotate) sets it and
    /// `made_by`.
    #[doc(hidden)]
    pub origin: Option<u32>,
    #[doc(hidden)]
    pub made_by: Option<Cow<'static, str>>,
}

#[doc(hidden)]
impl Line {
    /// An empty line for this instruction.
    pub fn of(id: InstrId) -> Self {
        Self { id: Some(id), ..Self::default() }
    }

    /// Appends text that has no role, such as punctuation.
    pub fn plain(&mut self, text: impl Display) -> &mut Self {
        // Writing to a String cannot fail.
        let _ = write!(self.reserved_text(), "{text}");
        self
    }

    /// Appends text as a token of this kind.
    pub fn token(&mut self, kind: TokenKind, text: impl Display) -> &mut Self {
        let start = self.text.len() as u32;
        self.plain(text).end_token(kind, start)
    }

    /// States which registers the last token names.
    pub fn naming(&mut self, registers: Registers, access: Access) -> &mut Self {
        if let Some(token) = self.tokens.last() {
            self.registers.push(RegisterAccess { name: token.start..token.end, registers, access });
        }
        self
    }

    /// Appends text to the last token, which must end the line.
    pub fn extend_token(&mut self, text: impl Display) -> &mut Self {
        self.plain(text);
        if let Some(token) = self.tokens.last_mut() {
            token.end = self.text.len() as u32;
        }
        self
    }

    /// Marks the text from this byte on as mere numbering.
    pub fn numbering_from(&mut self, start: usize) -> &mut Self {
        self.numbering.push(start as u32..self.text.len() as u32);
        self
    }

    fn reserved_text(&mut self) -> &mut String {
        if self.text.capacity() == 0 {
            self.text.reserve(USUAL_BYTES);
        }
        &mut self.text
    }

    fn end_token(&mut self, kind: TokenKind, start: u32) -> &mut Self {
        if self.tokens.capacity() == 0 {
            self.tokens.reserve(USUAL_TOKENS);
        }
        self.tokens.push(Token { kind, start, end: self.text.len() as u32 });
        self
    }

    /// Appends spaces up to this column.
    pub fn pad_to(&mut self, column: usize) -> &mut Self {
        let missing = column.saturating_sub(self.text.len());
        self.reserved_text().extend(std::iter::repeat_n(' ', missing));
        self
    }

    pub fn text_of(&self, token: Token) -> &str {
        &self.text[token.start as usize..token.end as usize]
    }

    pub fn registers_of(&self, token: Token) -> Option<&RegisterAccess> {
        self.registers.iter().find(|access| access.name.start == token.start)
    }

    pub fn is_numbering(&self, token: Token) -> bool {
        self.numbering.iter().any(|bytes| bytes.contains(&token.start))
    }

    pub fn first_token(&self, kind: TokenKind) -> Option<Token> {
        self.tokens.iter().copied().find(|token| token.kind == kind)
    }

    pub fn opcode(&self) -> Option<&str> {
        self.first_token(TokenKind::Opcode).map(|token| self.text_of(token))
    }

    /// The SSA values that the line defines.
    pub fn definitions(&self) -> impl Iterator<Item = u32> {
        self.tokens.iter().filter_map(|token| match token.kind {
            TokenKind::Def(value) => Some(value),
            _ => None,
        })
    }

    /// The SSA values that the line reads.
    pub fn uses(&self) -> impl Iterator<Item = u32> {
        self.tokens.iter().filter_map(|token| match token.kind {
            TokenKind::Use(value) => Some(value),
            _ => None,
        })
    }

    /// The address of the line's machine words. A label may have an address too, but has no words.
    pub fn address_of_words(&self) -> Option<u32> {
        self.address.filter(|_| !self.words.is_empty())
    }
}

/// A basic block, or an R600 clause.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub id: u32,
    pub label: String,
    /// The index of its first line.
    pub first_line: u32,
    /// ACO's block kinds, or the type of an R600 clause.
    pub kinds: Vec<Cow<'static, str>>,
    /// The edges that one invocation follows. NIR has only these.
    pub logical_preds: Vec<u32>,
    /// The edges that the whole wave follows.
    pub linear_preds: Vec<u32>,
    pub loop_depth: u32,
    /// The block that the R600 scheduler made this one from.
    pub old_id: Option<u32>,
}

/// Where a value holds registers, by the liveness analysis that the allocator uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiveRange {
    /// As in [`TokenKind::Def`].
    pub value: u32,
    pub size: Pressure,
    /// The lines after which it is live, in order. There are gaps where a path has no use for it.
    pub lines: Vec<Range<u32>>,
}

impl LiveRange {
    /// Adds lines that start no earlier than those before.
    pub fn extend(&mut self, lines: Range<u32>) {
        match self.lines.last_mut() {
            _ if lines.is_empty() => {}
            Some(last) if lines.start <= last.end => last.end = last.end.max(lines.end),
            _ => self.lines.push(lines),
        }
    }

    pub fn covers(&self, line: u32) -> bool {
        self.lines.iter().any(|lines| lines.contains(&line))
    }
}

/// Tooltips by the text of the token that they explain.
pub type Glossary = FxHashMap<String, Cow<'static, str>>;

/// One program in one form, at one moment of its compilation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub lines: Vec<Line>,
    #[doc(hidden)]
    pub blocks: Vec<Block>,
    #[doc(hidden)]
    pub origins: Vec<Origin>,
    /// Empty unless a back end made the listing, while it still had its values.
    #[doc(hidden)]
    pub live_ranges: Vec<LiveRange>,
    #[doc(hidden)]
    pub glossary: Glossary,
}

#[doc(hidden)]
impl Listing {
    /// Starts a line and returns it to be filled.
    pub fn line(&mut self) -> &mut Line {
        self.push(Line::default())
    }

    pub fn push(&mut self, line: Line) -> &mut Line {
        let index = self.lines.len();
        self.lines.push(line);
        &mut self.lines[index]
    }

    /// Gives every token with this text a tooltip.
    pub fn explain(&mut self, token: &str, about: &'static str) {
        if !self.glossary.contains_key(token) {
            self.glossary.insert(token.to_owned(), about.into());
        }
    }

    /// Gives every token of these kinds the tooltip that `glossary` has for it.
    pub fn explain_all(
        &mut self,
        kinds: &[TokenKind],
        glossary: &dyn Fn(&str) -> Option<&'static str>,
    ) {
        let mut words = BTreeSet::new();
        for line in &self.lines {
            for &token in &line.tokens {
                if kinds.contains(&token.kind) {
                    words.insert(line.text_of(token));
                }
            }
        }
        for word in words {
            if let Some(about) = glossary(word) {
                self.glossary.insert(word.to_owned(), about.into());
            }
        }
    }
}

/// The text of the lines alone, without machine words.
impl Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.lines {
            writeln!(f, "{}", line.text)?;
        }
        Ok(())
    }
}
