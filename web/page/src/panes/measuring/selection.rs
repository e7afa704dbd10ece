//! Links the profile's lines and instructions with the editor and the listings.

use core_pipeline::Part;
use core_session::IrKind;
use core_source::Span;
use leptos::prelude::*;
use link::PaneKind;
use model::Shared;
use model::lazy_listing::LazyListing;
use model::protocol::{Moment, Query};
use run_data::SourceLine;

use super::link_button;
use crate::compiler::query_of;
use crate::edit::Edit;
use crate::focus::Focus;
use crate::panes::Handle;
use crate::state::App;

/// From the start of the span's first line to the end of its last.
fn whole_lines(app: App, span: Span) -> Option<Span> {
    untrack(|| {
        app.with_file(span.file, |_, text| {
            let last = span.end.saturating_sub(1).max(span.start) as usize;
            let before = text.get(..span.start as usize)?;
            let last = text.floor_char_boundary(last);
            let start = before.rfind('\n').map_or(0, |newline| newline + 1);
            let end = text[last..].find('\n').map_or(text.len(), |newline| last + newline);
            Some(Span::new(span.file, start..end))
        })?
    })
}

/// The line in which the span starts, as the editor selects it for a bare cursor.
fn line_of(app: App, span: Span) -> Option<Span> {
    whole_lines(app, Span { end: span.start, ..span })
}

/// The whole lines that a focus is on.
#[derive(Clone, Default, PartialEq)]
pub struct Lines(Vec<Span>);

impl Lines {
    pub fn of(app: App, focus: RwSignal<Option<Focus>>) -> Self {
        Self(match focus.get() {
            Some(Focus::Source(span)) => Vec::from_iter(whole_lines(app, span)),
            Some(Focus::Code { spans, .. }) => {
                spans.into_iter().filter_map(|span| line_of(app, span)).collect()
            }
            None => Vec::new(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hold(&self, span: Option<Span>) -> bool {
        let holds = |lines: &Span, span: Span| {
            lines.file == span.file && (lines.start..=lines.end).contains(&span.start)
        };
        span.is_some_and(|span| self.0.iter().any(|lines| holds(lines, span)))
    }
}

pub fn span_of(place: &Option<SourceLine>) -> Option<Span> {
    place.as_ref().map(|place| place.span)
}

pub fn hover_line(app: App, span: Option<Span>) {
    app.hovered.edit(|focus| *focus = span.and_then(|span| line_of(app, span)).map(Focus::Source));
}

/// The editor turns to the line's file.
pub fn select_line(app: App, span: Option<Span>) {
    app.select_source(span.and_then(|span| line_of(app, span)));
    if let Some(span) = span {
        app.view.edit(|view| view.file = span.file.0);
    }
}

/// Leads to the line in the editor.
pub fn line_link(app: App, place: &SourceLine) -> AnyView {
    let span = place.span;
    let go = move || {
        select_line(app, Some(span));
        app.destination.set(Some(span));
        app.show_pane(PaneKind::Source, |_| ());
    };
    (link_button(format!("{}:{}", place.file, place.line), Box::new(go)), " ").into_any()
}

/// The listings show one executable. An instruction of another is known to them only by its line.
pub fn select_instruction(pane: Handle, address: (Part, u32), line: Option<Span>) {
    let app = pane.app;
    pane.change(|pane| pane.profiling.instruction = Some(address));
    let Some(focus) = untrack(|| focus_on(pane, address)) else { return select_line(app, line) };
    app.clear_selection();
    app.selected.set(Some(focus));
}

fn isa_query(pane: Handle) -> Query {
    Query::at(IrKind::Isa, pane.config.read().family, Moment::Last)
}

fn isa_listing(pane: Handle) -> Option<Shared<LazyListing>> {
    pane.app.last_good.get().listing(&isa_query(pane)).flatten()
}

fn focus_on(pane: Handle, (part, offset): (Part, u32)) -> Option<Focus> {
    let listing = isa_listing(pane).filter(|listing| listing.parts.first() == Some(&part))?;
    let row = listing.lines().position(|line| line.address_of_words() == Some(offset))?;
    Some(Focus::of_rows(&listing, row..row + 1))
}

/// The instruction that is selected in an ISA pane for the same chip.
fn selected_in_listing(pane: Handle) -> Option<(Part, u32)> {
    let query = Some(isa_query(pane));
    let view = pane.app.view.get();
    let (_, row) = view.panes().filter(|it| query_of(it) == query).find_map(|it| it.lines)?;
    let listing = isa_listing(pane)?;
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
        let is_current = is_current.get();
        if was_current == Some(true) && !is_current {
            choose(None);
        }
        is_current
    });
}
