//! Links the profile's lines and instructions with the editor and the listings.

use core_pipeline::Part;
use core_session::IrKind;
use core_source::{FileId, Position, Span};
use leptos::prelude::*;
use link::PaneKind;
use model::protocol::{Moment, Query};

use crate::compiler::query_of;
use crate::edit::Edit;
use crate::focus::Focus;
use crate::panes::Handle;
use crate::state::App;

/// Finding a span's line takes a pass over the text, and a long selection has very many spans.
const MOST_SPANS: usize = 32;

/// The line in which the span starts, as the editor selects it for a bare cursor.
pub fn whole_line(app: App, span: Span) -> Option<Span> {
    app.with_file(span.file, |_, text| {
        let (before, after) = text.split_at_checked(span.start as usize)?;
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let end = before.len() + after.find('\n').unwrap_or(after.len());
        Some(Span::new(span.file, start..end))
    })?
}

/// For each stretch of text that the focus is on: its file, and its first and last line from 1.
pub fn lines_of(app: App, focus: RwSignal<Option<Focus>>) -> Vec<(FileId, u32, u32)> {
    let stretches = match focus.get() {
        Some(Focus::Source(span)) => vec![span],
        Some(Focus::Code { spans, .. }) => {
            spans.iter().take(MOST_SPANS).map(|&span| Span { end: span.start, ..span }).collect()
        }
        None => Vec::new(),
    };
    let lines = |span: Span| {
        app.with_file(span.file, |_, text| {
            let last = span.end.saturating_sub(1).max(span.start);
            (span.file, Position::in_text(text, span.start).line, Position::in_text(text, last).line)
        })
    };
    stretches.into_iter().filter_map(lines).collect()
}

/// The editor turns to the line's file.
pub fn select_line(app: App, line: Option<Span>) {
    app.select_source(line);
    if let Some(line) = line {
        app.view.edit(|view| view.file = line.file.0);
    }
}

/// The listings show one executable. An instruction of another can only be known by its `line`.
pub fn select_instruction(pane: Handle, line: Option<Span>) {
    let app = pane.app;
    let Some(focus) = focus_on_instruction(pane) else { return select_line(app, line) };
    app.clear_selection();
    app.selected.set(Some(focus));
}

fn focus_on_instruction(pane: Handle) -> Option<Focus> {
    let config = pane.config.get();
    let (part, offset) = config.profiling.instruction?;
    let query = Query::at(IrKind::Isa, config.family, Moment::Last);
    let listing = pane.app.last_good.get().listing(&query).flatten()?;
    if listing.parts.first() != Some(&part) {
        return None;
    }
    let row = listing.lines().position(|line| line.address_of_words() == Some(offset))?;
    Some(Focus::of_rows(&listing, row..row + 1))
}

/// The instruction that is selected in an ISA pane for the same chip.
fn selected_in_listing(pane: Handle) -> Option<(Part, u32)> {
    let query = Query::at(IrKind::Isa, pane.config.read().family, Moment::Last);
    let view = pane.app.view.get();
    let listings = view.panes().filter(|it| it.kind == PaneKind::Isa);
    let (_, row) = listings.filter(|it| query_of(it).as_ref() == Some(&query)).find_map(|it| it.lines)?;
    let listing = pane.app.last_good.get().listing(&query).flatten()?;
    Some((*listing.parts.first()?, listing.line(row as usize)?.address_of_words()?))
}

/// Keeps the pane's selected instruction in step with what is selected elsewhere.
pub fn follow_listings(pane: Handle, is_current: RwSignal<bool>) {
    let choose = move |instruction| pane.change(|pane| pane.profiling.instruction = instruction);
    let in_listing = Memo::new(move |_| selected_in_listing(pane));
    Effect::new(move || {
        if let Some(instruction) = in_listing.get() {
            choose(Some(instruction));
        }
    });
    // In other code, the same offset is another instruction.
    Effect::new(move |was_current: Option<bool>| {
        if was_current == Some(true) && !is_current.get() {
            choose(None);
        }
        is_current.get()
    });
}
