//! All that is known about the selected instruction: where it came from, its values, its history
//! and its bits.

use core_listing::{InstrId, Line, Record, Token, TokenKind};
use leptos::prelude::*;
use model::lazy_listing::LazyListing;
use model::naming::Names;
use model::text::line_at;

use super::Viewer;
use super::line::term;
use super::matrices::matrices;
use crate::state::App;
use crate::widgets::{Icon, Tip, icon_button, source_link};

const MOST_LINKS: usize = 12;

/// `None` unless just one line is selected, and something is known of it.
pub fn details(viewer: Viewer) -> Option<AnyView> {
    let app = viewer.pane.app;
    let listing = viewer.listing.get();
    let row = viewer.selection.get().filter(|rows| rows.len() == 1)?.start;
    let facts = facts(viewer, &listing, row, listing.line(row)?);
    if facts.is_empty() {
        return None;
    }
    let entry = |(name, fact)| view! { <dt>{name}</dt><dd>{fact}</dd> };
    let details = view! {
        <div class="details">
            <dl tabindex="0" aria-label="The selected line">
                {facts.into_iter().map(entry).collect_view()}
            </dl>
            {icon_button(Icon::Close, "Clear the selection", move || app.clear_selection())}
        </div>
    };
    Some(details.into_any())
}

/// Each with its heading.
fn facts(
    viewer: Viewer,
    listing: &LazyListing,
    row: usize,
    line: &Line,
) -> Vec<(&'static str, AnyView)> {
    let app = viewer.pane.app;
    let answer = app.last_good.get();
    let family = viewer.pane.config.read_untracked().effective_family();
    let history_of_chip = answer.histories.iter().find(|(of, _)| *of == family);
    let records = history_of_chip.map_or(&[][..], |(_, records)| records);
    let lineage = line.id.map(|id| lineage(records, id)).unwrap_or_default();

    let mut facts = Vec::new();
    if let Some(flag) = listing.flag(row) {
        facts.push(("Lint", flag.message.clone().into_any()));
    }
    // These are the tooltips, which the keyboard could not reach otherwise.
    for &token in &line.tokens {
        if matches!(token.kind, TokenKind::Opcode | TokenKind::BlockKind)
            && let Some(tip) = term(listing, line.text_of(token))
        {
            facts.push(("Means", tip.view()));
        }
    }
    if let Some(pictures) = model::matrix_picture::of(line) {
        facts.push(("Lanes", matrices(pictures)));
    }
    if let Some(origin) = origin(app, listing, row) {
        facts.push(("From", origin));
    }
    match line.divergent {
        Some(true) => facts.push(("Value", "Divergent: it may differ between lanes.".into_any())),
        Some(false) => facts.push(("Value", "Uniform: the same in every lane.".into_any())),
        None => {}
    }
    if let Some(note) = &line.note {
        let cause = cause_of_divergence(app, listing, row).unwrap_or_default();
        facts.push(("Why", format!("{note}{cause}").into_any()));
    }
    if let Some(links) = relatives(viewer, listing, line, Line::uses, Line::definitions) {
        facts.push(("Reads", links));
    }
    if let Some(links) = relatives(viewer, listing, line, Line::definitions, Line::uses) {
        facts.push(("Used by", links));
    }
    if let Some(passes) = history(records, &lineage).or(line.made_by.clone().map(String::from)) {
        facts.push(("History", passes.into_any()));
    }

    // What a pass said of an ancestor holds for this instruction too.
    let steps = answer.chip(family).map_or(&[][..], |chip| &chip.timeline);
    let remarks = steps.iter().flat_map(|step| &step.remarks);
    let own_remarks = remarks.filter(|remark| lineage.iter().any(|&id| remark.is_about(id)));
    for remark in own_remarks.take(MOST_LINKS) {
        facts.push(("Remark", format!("{}: {}", remark.pass, remark.message).into_any()));
    }

    if let Some(live) = line.pressure {
        facts.push(("Live", model::liveness::describe(live, family).into_any()));
    }
    if !line.fields.is_empty() {
        facts.push(("Bits", Tip::Fields(line.fields.clone()).view()));
    }
    facts
}

/// Follows a divergent value back through its operands, and says where the divergence begins.
/// `None` if the value is uniform, or the divergence begins with it.
fn cause_of_divergence(app: App, listing: &LazyListing, row: usize) -> Option<String> {
    let is_divergent = |row| listing.line(row).is_some_and(|line| line.divergent == Some(true));
    if !is_divergent(row) {
        return None;
    }
    let defining_rows = listing.definitions();
    // Only an operand from further up counts, so that a loop's phi cannot lead round in a circle.
    let divergent_operand = |&row: &usize| {
        let mut operands = listing.line(row)?.uses().filter_map(|value| defining_rows.get(&value));
        operands.find(|&&from| from < row && is_divergent(from)).copied()
    };
    let root = std::iter::successors(divergent_operand(&row), divergent_operand).last()?;
    let root = listing.line(root)?;
    let reason = root.note.as_ref()?;

    let answer = app.last_good.get();
    let names = Names::new(listing, answer.texts());
    let name = root.definitions().next().and_then(|value| names.of_value(value));
    let purpose = name.map(|name| format!(", for “{name}”")).unwrap_or_default();
    Some(format!(" It goes back to {}{purpose}. {reason}", label(root)))
}

/// Such as `%7 fmul`.
fn label(line: &Line) -> String {
    let value = line.tokens.iter().copied().find(|token| matches!(token.kind, TokenKind::Def(_)));
    let operation = line.first_token(TokenKind::Opcode).or(line.first_token(TokenKind::Keyword));
    let text = |token: Option<Token>| token.map_or("", |token| line.text_of(token));
    format!("{} {}", text(value), text(operation))
}

fn origin(app: App, listing: &LazyListing, row: usize) -> Option<AnyView> {
    let origin = listing.origin(row)?;
    let Some(&span) = origin.spans.first() else {
        let reason = origin.reason.as_ref()?;
        return Some(format!("No source line; the hardware needs it: {reason}").into_any());
    };
    let answer = app.last_good.get();
    let text = answer.file(span.file).map(|(_, text)| line_at(text, span.start).trim().to_owned());
    Some(view! { {source_link(app, app.last_good, span)}" "<code>{text}</code> }.into_any())
}

/// Links to the lines that have, on their side, a value that this line has on its own.
fn relatives<'a, Mine: Iterator<Item = u32>, Theirs: Iterator<Item = u32>>(
    viewer: Viewer,
    listing: &'a LazyListing,
    line: &'a Line,
    mine: fn(&'a Line) -> Mine,
    theirs: fn(&'a Line) -> Theirs,
) -> Option<AnyView> {
    let values: Vec<u32> = mine(line).collect();
    // This spares decoding every line.
    if values.is_empty() {
        return None;
    }
    let is_related = |line| theirs(line).any(|value| values.contains(&value));
    let mut related = listing.lines().enumerate().filter(|&(_, other)| is_related(other));
    let link = |(row, other): (usize, &Line)| {
        let select = move |_| viewer.select(row..row + 1);
        view! { <button type="button" class="link" on:click=select>{label(other)}</button> }
    };
    let links: Vec<_> = related.by_ref().take(MOST_LINKS).map(link).collect();
    let left_over = related.count();
    let unlisted = (left_over > 0).then(|| format!("and {left_over} more"));
    (!links.is_empty()).then(|| (links, unlisted).into_any())
}

/// The instruction, its first parent, that one's first parent, and so on.
fn lineage(records: &[Record], id: InstrId) -> Vec<InstrId> {
    // A merge adds later instructions as parents; only older ones are ancestors.
    let parent = |id: &InstrId| {
        let parents = &records.get(id.0 as usize)?.parents;
        parents.iter().copied().find(|parent| parent < id && *parent != InstrId::default())
    };
    std::iter::successors(Some(id), parent).collect()
}

/// The passes that made the lineage, the oldest first.
fn history(records: &[Record], lineage: &[InstrId]) -> Option<String> {
    let describe = |record: &Record| match record.parents.len() {
        0 | 1 => record.pass.to_string(),
        parents => format!("{} (of {parents})", record.pass),
    };
    let mut passes: Vec<String> =
        lineage.iter().rev().filter_map(|id| records.get(id.0 as usize)).map(describe).collect();
    passes.dedup();
    (!passes.is_empty()).then(|| passes.join(" → "))
}
