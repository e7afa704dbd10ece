//! Says which instructions are meant: `isa v_mul_*|v_fma_* with 0.5 in loop`.
//!
//! A pattern looks at a line's tokens, its origin and its block. So a comment or a variable's name
//! can never pass for an instruction.

use std::fmt::{self, Display};

use core_listing::{Line, Listing, TokenKind};
use core_session::{IrKind, PassRef};
use core_source::{Source, Span};
use itertools::Itertools;
use wildmatch::WildMatch;

/// Which listing: `nir`, or `nir after opt_dce:2`.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub ir: IrKind,
    pub after: Option<PassRef>,
}

/// Which of a listing's instructions.
#[derive(Clone, Debug)]
pub struct Selector {
    opcodes: Alternatives,
    filters: Vec<Filter>,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub level: Level,
    pub selector: Selector,
}

#[derive(Clone, Debug)]
enum Filter {
    /// One of its operands or modifiers.
    With(Alternatives),
    /// Its origin starts in this source text.
    From(String),
    InLoop,
    Divergent(bool),
    /// Of those that the filters before have left.
    First,
    Last,
}

/// Words with wildcards, and bars between them. Letter case does not matter.
#[derive(Clone, Debug)]
struct Alternatives {
    written: String,
    words: Vec<WildMatch>,
}

impl Alternatives {
    fn new(written: &str) -> Self {
        let words = written.split('|').map(WildMatch::new_case_insensitive).collect();
        Self { written: written.to_owned(), words }
    }

    fn matches(&self, token: &str) -> bool {
        // NIR writes `@` before an intrinsic, which a pattern may leave out.
        let bare = token.trim_start_matches('@');
        self.words.iter().any(|word| word.matches(token) || word.matches(bare))
    }
}

impl Display for Alternatives {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.written.split('|').format("` or `"))
    }
}

/// Splits at spaces outside quotes.
fn words(text: &str) -> Result<Vec<String>, String> {
    shlex::split(text).ok_or_else(|| "a quotation mark is not closed".to_owned())
}

impl Level {
    pub fn parse(text: &str) -> Result<Self, String> {
        match Self::split_off(&words(text)?)? {
            (level, []) => Ok(level),
            (_, [word, ..]) => Err(format!("`{word}` belongs in an `answer` on its own line")),
        }
    }

    /// Also gives the words that follow.
    fn split_off(words: &[String]) -> Result<(Self, &[String]), String> {
        let first = words.first().map_or("", String::as_str);
        let ir = first.to_lowercase().parse().map_err(|_| {
            format!("`{first}` is no listing; start with spirv, nir, aco, clauses or isa")
        })?;
        match &words[1..] {
            [word, pass, rest @ ..] if word == "after" => {
                let pass = pass.parse().map_err(|_| format!("`{pass}` is no pass"))?;
                Ok((Self { ir, after: Some(pass) }, rest))
            }
            rest => Ok((Self { ir, after: None }, rest)),
        }
    }
}

impl Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.ir {
            IrKind::Spirv => "the SPIR-V",
            IrKind::Nir => "the NIR",
            IrKind::Aco => "the ACO IR",
            IrKind::Clauses => "the clauses",
            IrKind::Isa => "the ISA",
        })?;
        self.after.as_ref().map_or(Ok(()), |pass| write!(f, " after `{pass}`"))
    }
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let words = words(text)?;
        let (level, rest) = Level::split_off(&words)?;
        Ok(Self { level, selector: Selector::of_words(rest)? })
    }
}

impl Selector {
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::of_words(&words(text)?)
    }

    fn of_words(words: &[String]) -> Result<Self, String> {
        let mut words = words.iter().map(String::as_str);
        let opcodes = Alternatives::new(words.next().ok_or("name an opcode, or `*` for any")?);
        let mut filters = Vec::new();
        while let Some(word) = words.next() {
            let mut argument = |what: &str| {
                let next = words.next().filter(|next| !next.is_empty());
                next.ok_or_else(|| format!("`{word}` needs {what} after it"))
            };
            filters.push(match word {
                "with" => Filter::With(Alternatives::new(argument("an operand")?)),
                "from" => Filter::From(argument("source text in quotes")?.to_owned()),
                "in" if argument("`loop`")? == "loop" => Filter::InLoop,
                "divergent" => Filter::Divergent(true),
                "uniform" => Filter::Divergent(false),
                "first" => Filter::First,
                "last" => Filter::Last,
                _ => {
                    return Err(format!(
                        "`{word}` cannot follow the opcode; there are `with OPERAND`, \
                         `from \"TEXT\"`, `in loop`, `divergent`, `uniform`, `first` and `last`"
                    ));
                }
            });
        }
        Ok(Self { opcodes, filters })
    }

    pub fn quotes_source(&self) -> bool {
        self.filters.iter().any(|filter| matches!(filter, Filter::From(_)))
    }

    /// The rows that it selects in a listing that was made of `sources`.
    pub fn rows(&self, listing: &Listing, sources: &[Source]) -> Vec<usize> {
        let has_opcode = |line: &Line| line.opcode().is_some_and(|it| self.opcodes.matches(it));
        let mut rows = listing.lines.iter().positions(has_opcode).collect_vec();
        for filter in &self.filters {
            let mut keep = |is_kept: &dyn Fn(&Line) -> bool| {
                rows.retain(|&row| is_kept(&listing.lines[row]));
            };
            match filter {
                Filter::With(operands) => keep(&|line| has_operand(line, operands)),
                Filter::From(text) => keep(&|line| {
                    spans_of(listing, line).iter().any(|&span| starts_in(span, text, sources))
                }),
                Filter::InLoop => keep(&|line| is_in_loop(listing, line)),
                Filter::Divergent(wanted) => keep(&|line| line.divergent == Some(*wanted)),
                Filter::First => rows.truncate(1),
                Filter::Last => rows = Vec::from_iter(rows.pop()),
            }
        }
        rows
    }
}

/// Such as `` `v_mul_f32` in a loop ``.
impl Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.opcodes.written.as_str() {
            "*" => f.write_str("instruction")?,
            _ => self.opcodes.fmt(f)?,
        }
        for filter in &self.filters {
            match filter {
                Filter::With(operands) => write!(f, " with {operands}")?,
                Filter::From(text) => write!(f, " from `{text}`")?,
                Filter::InLoop => f.write_str(" inside a loop")?,
                Filter::Divergent(true) => f.write_str(" that is divergent")?,
                Filter::Divergent(false) => f.write_str(" that is uniform")?,
                Filter::First => f.write_str(" (the first)")?,
                Filter::Last => f.write_str(" (the last)")?,
            }
        }
        Ok(())
    }
}

fn has_operand(line: &Line, operands: &Alternatives) -> bool {
    let is_operand = |kind| !matches!(kind, TokenKind::Opcode | TokenKind::Comment);
    line.tokens.iter().any(|&token| is_operand(token.kind) && operands.matches(line.text_of(token)))
}

pub fn spans_of<'a>(listing: &'a Listing, line: &Line) -> &'a [Span] {
    let origin = line.origin.and_then(|index| listing.origins.get(index as usize));
    origin.map_or(&[], |origin| &origin.spans)
}

/// The same rule lights up instructions on the page when that text is selected.
fn starts_in(span: Span, quoted: &str, sources: &[Source]) -> bool {
    let Some(source) = sources.get(span.file.index()) else { return false };
    let text = source.content.text().as_bytes();
    let start = span.start as usize;
    let is_quoted_at =
        |at| text.get(at..).is_some_and(|rest: &[u8]| rest.starts_with(quoted.as_bytes()));
    ((start + 1).saturating_sub(quoted.len())..=start).any(is_quoted_at)
}

fn is_in_loop(listing: &Listing, line: &Line) -> bool {
    listing.blocks.iter().any(|block| Some(block.id) == line.block && block.loop_depth > 0)
}
