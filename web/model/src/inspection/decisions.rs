//! Puts the spiller's and the allocator's decisions into a student's words.

use std::collections::BTreeMap;
use std::ops::Range;

use core_listing::decision::{Action, Criterion, Decision, Eviction, Home};
use core_listing::{InstrId, Line, TokenKind};
use core_pipeline::chips::{gcn, r600};
use core_pipeline::{BudgetFile, RegisterBudget, Target};
use core_source::{Position, Span};

use super::interference::name_in;
use super::{Entry, Explanation, count};
use crate::lazy_listing::LazyListing;
use crate::naming::Names;

pub const MAX_ENTRIES: usize = 300;

/// One form of the program.
struct Form<'a> {
    listing: &'a LazyListing,
    names: Names<'a>,
    rows: BTreeMap<InstrId, usize>,
    definitions: BTreeMap<u32, usize>,
}

struct Explainer<'a> {
    /// Before scheduling, where every value still has its own definition.
    original: Form<'a>,
    allocated: Form<'a>,
    /// By file.
    texts: &'a [&'a str],
    /// Cycles until a load from scratch memory arrives.
    latency: u32,
    /// For each reloaded copy, the value that it is a copy of.
    copies: BTreeMap<u32, u32>,
}

/// `listings` are those before scheduling and after allocation.
pub fn explain(
    decisions: &[Decision],
    listings: [&LazyListing; 2],
    texts: &[&str],
    target: Target,
    budget: RegisterBudget,
) -> Explanation {
    let [original, allocated] = listings.map(|listing| Form::new(listing, texts));
    let latency = gcn::Chip::of(target).map_or(r600::Chip::FETCH_LATENCY, |it| it.latencies.vmem);
    let mut copies = BTreeMap::new();
    for decision in decisions {
        if let Action::Reload { copy, .. } = decision.action {
            copies.insert(copy, decision.value);
        }
    }
    let explainer = Explainer { original, allocated, texts, latency, copies };

    // All that befell one value is told together, and the values in the order of their first news.
    let mut first_news = BTreeMap::new();
    let mut ordered: Vec<&Decision> = decisions.iter().collect();
    ordered.sort_by_cached_key(|decision| {
        let value = explainer.source_of(decision.value);
        let values_so_far = first_news.len();
        (*first_news.entry(value).or_insert(values_so_far), !is_spill(decision))
    });
    let mut entries = Vec::new();
    let mut previous = None;
    for decision in ordered.into_iter().take(MAX_ENTRIES) {
        let value = explainer.source_of(decision.value);
        let is_consequence = previous.replace(value) == Some(value);
        entries.push(Entry { is_consequence, ..explainer.entry(decision) });
    }
    Explanation { summary: summary(decisions, budget), entries, ..Explanation::default() }
}

fn is_spill(decision: &Decision) -> bool {
    matches!(decision.action, Action::Spill { .. })
}

fn kind(action: Action) -> &'static str {
    match action {
        Action::Spill { home: Home::Remade, .. } => "Drop",
        Action::Reload { home: Home::Remade, .. } => "Rematerialisation",
        Action::Spill { .. } | Action::StoreForPhi => "Spill",
        Action::Reload { .. } | Action::LoadForPhi => "Reload",
        Action::Split { .. } => "Split",
        Action::Rejoin => "Join",
    }
}

fn summary(decisions: &[Decision], budget: RegisterBudget) -> String {
    if decisions.is_empty() {
        return "Everything fits: nothing is spilled, and no live range is split.".to_owned();
    }
    let mut counts = Vec::new();
    for wanted in ["Spill", "Reload", "Rematerialisation", "Split"] {
        match decisions.iter().filter(|decision| kind(decision.action) == wanted).count() {
            0 => {}
            found => counts.push(count(found, &wanted.to_lowercase())),
        }
    }
    let mut summary = counts.join(", ") + ".";
    if decisions.iter().any(|decision| is_spill(decision) && decision.size > 1) {
        summary += " A vector is one spill here; the figure above counts its registers.";
    }
    for (file, limit) in budget.limits() {
        let room = decisions.iter().find_map(|decision| match decision.action {
            Action::Spill { why, .. } if decision.file == file => Some(why.room),
            _ => None,
        });
        match room {
            Some(room) if file == BudgetFile::Gprs => {
                summary += &format!(
                    " Of the budget's {} channels, {room} hold values for long. The others are to \
                     work in.",
                    4 * u32::from(limit)
                );
            }
            Some(room) if room < limit.into() => {
                summary += &format!(
                    " Of the budget's {}, the spiller fills {room}. The others are reserved, or \
                     hold addresses and values in transit.",
                    file.count(limit.into())
                );
            }
            _ => {}
        }
    }
    if decisions.len() > MAX_ENTRIES {
        summary += &format!(" The first {MAX_ENTRIES} are listed.");
    }
    summary
}

impl<'a> Form<'a> {
    fn new(listing: &'a LazyListing, texts: &[&'a str]) -> Self {
        let mut rows = BTreeMap::new();
        for (row, line) in listing.lines().enumerate() {
            if let Some(id) = line.id.filter(|&id| id != InstrId::default()) {
                rows.entry(id).or_insert(row);
            }
        }
        let names = Names::new(listing, texts.to_vec());
        Self { listing, names, rows, definitions: listing.definitions() }
    }

    /// From the first of these instructions to the last.
    fn rows_of(&self, ids: Range<InstrId>) -> Option<Range<u32>> {
        let rows = || self.rows.range(ids.clone()).map(|(_, &row)| row as u32);
        Some(rows().min()?..rows().max()? + 1)
    }
}

fn only(id: InstrId) -> Range<InstrId> {
    id..InstrId(id.0 + 1)
}

/// Such as `4 VGPRs`.
fn registers(file: BudgetFile, number: u32) -> String {
    if file == BudgetFile::Gprs { count(number, "channel") } else { file.count(number) }
}

impl Explainer<'_> {
    fn source_of(&self, value: u32) -> u32 {
        self.copies.get(&value).copied().unwrap_or(value)
    }

    /// Asks the original first, since spilling removes some phis.
    fn find<T>(&self, look: impl Fn(&Form) -> Option<T>) -> Option<T> {
        look(&self.original).or_else(|| look(&self.allocated))
    }

    fn span(&self, id: InstrId) -> Option<Span> {
        self.find(|form| form.listing.spans(*form.rows.get(&id)?).first().copied())
    }

    /// Such as `image_sample on line 14`.
    fn instruction(&self, id: InstrId) -> String {
        let opcode =
            self.find(|form| form.listing.line(*form.rows.get(&id)?)?.opcode().map(str::to_owned));
        let line = self.span(id).and_then(|span| {
            Some(Position::in_text(self.texts.get(span.file.index())?, span.start).line)
        });
        match (opcode, line) {
            (Some(opcode), Some(line)) => format!("{opcode} on line {line}"),
            (Some(opcode), None) => opcode,
            (None, _) => "the edge of a block".to_owned(),
        }
    }

    /// Such as `sum (%12)`.
    fn value(&self, value: u32) -> String {
        let value = self.source_of(value);
        let number = self.find(|form| {
            name_in(form.listing.line(*form.definitions.get(&value)?)?, value).map(str::to_owned)
        });
        let reason = |form: &Form| {
            Some(form.listing.origin(*form.definitions.get(&value)?)?.reason.as_ref()?.to_string())
        };
        match self.find(|form| form.names.of_value(value)).or_else(|| self.find(reason)) {
            Some(name) => format!("{name} ({})", number.unwrap_or_default()),
            None => number.unwrap_or_default(),
        }
    }

    fn entry(&self, decision: &Decision) -> Entry {
        let code = self.allocated.rows_of(decision.code.clone());
        let mut text = self.story(decision, code.as_ref());
        let block = code.as_ref().and_then(|it| self.allocated.listing.block_at(it.start as usize));
        if block.is_some_and(|block| self.allocated.listing.blocks[block].loop_depth > 0) {
            text += " That is in a loop, so it is paid in every iteration.";
        }

        let rows_of = |id| self.allocated.rows_of(only(id));
        let mut links = vec![("Its code", code.or_else(|| rows_of(decision.at)))];
        if let Action::Spill { why, .. } = decision.action {
            links.push(("Where room ran out", rows_of(why.at)));
            let is_last = why.criterion == Criterion::EndOfLife;
            links.push((if is_last { "Its last use" } else { "Its next use" }, rows_of(why.until)));
        }
        let links = links.into_iter().filter_map(|(words, rows)| Some((words.to_owned(), rows?)));
        Entry {
            kind: kind(decision.action).to_owned(),
            value: self.value(decision.value),
            span: self.span(decision.at),
            text,
            is_consequence: false,
            links: links.collect(),
        }
    }

    /// What happened, why, and at what cost.
    fn story(&self, decision: &Decision, code: Option<&Range<u32>>) -> String {
        let &Decision { file, size, at, .. } = decision;
        let slot = if file == BudgetFile::Sgprs { Home::Lanes } else { Home::Scratch };
        match decision.action {
            Action::Spill { home, why } => {
                format!("{} {}", self.reason(file, why), saving(home, size))
            }
            Action::Reload { home, .. } => {
                format!("{} needs it. {}", self.instruction(at), self.fetching(home, size))
            }
            Action::StoreForPhi => format!(
                "It is merged from several paths, and not all of them have it in a register. So \
                 this path hands it over through a slot. {}",
                cost_of_store(slot, size)
            ),
            Action::LoadForPhi => format!(
                "The paths have met, and each has left it in the same slot. {}",
                self.fetching(slot, size)
            ),
            Action::Split { result_size } => {
                let copy = code.and_then(|rows| self.allocated.listing.line(rows.start as usize));
                format!(
                    "{} needs {} in a place that it lay in the way of. So it moves{}, which takes \
                     up to {}.",
                    self.instruction(at),
                    registers(file, result_size),
                    copy.and_then(|line| route(line, decision.value)).unwrap_or_default(),
                    count(size, "copy instruction")
                )
            }
            Action::Rejoin => format!(
                "A split has left it in different registers on the paths that meet here. A phi \
                 brings them together, which takes up to {} on a path.",
                count(size, "copy instruction")
            ),
        }
    }

    fn reason(&self, file: BudgetFile, why: Eviction) -> String {
        let ahead = count(why.distance, "instruction");
        let until = self.instruction(why.until);
        let criterion = match why.criterion {
            Criterion::NextUse => format!("Its next use, {until}, is {ahead} ahead"),
            Criterion::EndOfLoop => {
                format!("It is not needed until the loop repeats, {ahead} ahead")
            }
            Criterion::EndOfLife => format!("Its life ends at {until}, {ahead} ahead"),
        };
        let comparison = match why.runner_up {
            Some(other) if other == why.distance => ", and no other value's is further".to_owned(),
            Some(other) => format!(", the furthest of all (then comes {other})"),
            None => ", and no other value could go".to_owned(),
        };
        format!(
            "At {} the demand was {}, with room for {}. {criterion}{comparison}.",
            self.instruction(why.at),
            registers(file, why.demand),
            why.room
        )
    }

    fn fetching(&self, home: Home, size: u32) -> String {
        match home {
            Home::Scratch => format!(
                "It is loaded from scratch memory, and takes about {} to arrive.",
                count(self.latency, "cycle")
            ),
            Home::Lanes | Home::Vgpr => {
                format!("It is read back from a VGPR, with {}.", count(size, "vector instruction"))
            }
            Home::Remade => "The constant is written again, which costs no memory.".to_owned(),
        }
    }
}

fn saving(home: Home, size: u32) -> String {
    match home {
        Home::Remade => "As it is a constant, it need not be saved.".to_owned(),
        _ => format!("So it is saved as soon as it is made. {}", cost_of_store(home, size)),
    }
}

fn cost_of_store(home: Home, size: u32) -> String {
    let instructions = count(size, "vector instruction");
    match home {
        Home::Lanes => format!("That takes {instructions}, to write lanes of a reserved VGPR."),
        Home::Vgpr => format!("That takes {instructions}, to copy it to VGPRs."),
        _ => format!("That takes a store to scratch memory, of {} bytes for each lane.", 4 * size),
    }
}

/// Such as ` from v[2] to v[7]`. In a listing, a value's registers follow its name.
fn route(copy: &Line, value: u32) -> Option<String> {
    let place_after = |kind| {
        let index = copy.tokens.iter().position(|token| token.kind == kind)?;
        copy.tokens.get(index + 1).map(|&token| copy.text_of(token))
    };
    let from = place_after(TokenKind::Use(value))?;
    Some(format!(" from {from} to {}", place_after(TokenKind::Def(value))?))
}
