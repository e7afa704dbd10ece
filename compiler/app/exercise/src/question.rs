//! A question that is answered by picking an instruction of the original.

use core_listing::Listing;
use core_source::{Source, Span};
use link::Pick;
use request::Dump;

use crate::compiled::Compiled;
use crate::freedom::code;
use crate::notation::Problem;
use crate::pattern::{Level, Selector, spans_of};
use crate::verdict::Condition;

pub struct Question {
    level: Level,
    dumps: Vec<Dump>,
    /// For each dump, the rows that are right. `None` if the lesson does not say.
    right_rows: Option<Vec<Vec<usize>>>,
}

/// The opcode and the first span of a row that holds an instruction.
fn describe(listing: &Listing, row: usize) -> Option<(&str, Option<Span>)> {
    let line = listing.lines.get(row)?;
    Some((line.opcode()?, spans_of(listing, line).first().copied()))
}

impl Question {
    /// `line` is the exercise's, and `answer` comes with its own.
    pub fn new(
        original: &Compiled,
        line: usize,
        level: &Level,
        answer: Option<&(usize, Selector)>,
    ) -> Result<Self, Problem> {
        let listings = original.check_pass(level).and_then(|()| original.listings(level));
        let dumps = listings.map_err(|why| Problem::new(line, why))?.to_vec();
        let mut right_rows = None;
        if let Some((line, selector)) = answer {
            let rows_of = |dump: &Dump| selector.rows(&dump.listing, &original.variant.sources);
            let rows: Vec<Vec<usize>> = dumps.iter().map(rows_of).collect();
            let right: usize = rows.iter().map(Vec::len).sum();
            let lines = dumps.iter().flat_map(|dump| &dump.listing.lines);
            if right == 0 || right == lines.filter(|line| line.opcode().is_some()).count() {
                let how_many = if right == 0 { "no" } else { "every" };
                let message = format!("{how_many} instruction in {level} fits this answer");
                return Err(Problem::new(*line, message));
            }
            right_rows = Some(rows);
        }
        Ok(Self { level: level.clone(), dumps, right_rows })
    }

    pub fn has_answer(&self) -> bool {
        self.right_rows.is_some()
    }

    /// The first instruction that the selector finds, as the page would record it.
    pub fn pick(&self, selector: &Selector, sources: &[Source]) -> Option<Pick> {
        self.dumps.iter().find_map(|Dump { parts, listing, .. }| {
            let &row = selector.rows(listing, sources).first()?;
            Pick::of_row(self.level.ir, parts, row, |row| describe(listing, row))
        })
    }

    pub fn judge(&self, pick: Option<&Pick>) -> Condition {
        let goal = format!("The right instruction is picked in {}", self.level);
        let Some(pick) = pick else { return Condition::judged(goal, "none is picked", false) };
        let Some((dump, row)) = self.find(pick) else {
            let found = format!("the picked {} is from another listing", code(&pick.opcode));
            return Condition::judged(goal, found, false);
        };
        let picked = code(&self.dumps[dump].listing.lines[row].text);
        match &self.right_rows {
            Some(rows) if rows[dump].contains(&row) => Condition::judged(goal, picked, true),
            Some(_) => Condition::judged(goal, format!("it is not {picked}"), false),
            None => Condition::unjudged(goal, format!("{picked} will be marked once handed in")),
        }
    }

    /// The index of its dump, and its row.
    fn find(&self, pick: &Pick) -> Option<(usize, usize)> {
        if pick.ir != self.level.ir {
            return None;
        }
        let dump = self.dumps.iter().position(|dump| dump.parts == pick.parts)?;
        let listing = &self.dumps[dump].listing;
        let is_alike = |&row: &usize| describe(listing, row) == Some((&pick.opcode, pick.span));
        let row = (0..listing.lines.len()).filter(is_alike).nth(pick.ordinal as usize)?;
        Some((dump, row))
    }
}
