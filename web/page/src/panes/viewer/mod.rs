//! Shows a listing as text, a diff, a graph, a picture or a grid of slots, with selection and search.

mod comparison;
mod details;
mod graph;
mod grid;
mod halves;
mod inspecting;
mod line;
mod matrices;
mod picture;
mod rows;
mod text;
mod viewport;

use std::ops::Range;

use leptos::prelude::*;
use link::Presentation;
use model::Shared;
use model::lazy_listing::{LazyListing, name_parts};
use model::script::Expectation;
use web_sys::KeyboardEvent;

pub(super) use inspecting::inspect;
pub(super) use text::Gutter;

use super::{Handle, search};
use crate::focus::Focus;
use crate::state::Status;
use crate::widgets::{Icon, icon_button};
use crate::{export, host};

#[derive(Clone, Copy)]
pub(super) struct Viewer {
    pub pane: Handle,
    pub listing: Memo<Shared<LazyListing>>,
    pub selection: Memo<Option<Range<usize>>>,
    /// A row to bring into view.
    pub wanted: RwSignal<Option<usize>>,
    /// The SSA value under the pointer.
    value: RwSignal<Option<u32>>,
    /// The rows that hold the text in the search field.
    matches: Memo<Vec<usize>>,
}

impl Viewer {
    pub fn new(pane: Handle, listing: Memo<Shared<LazyListing>>) -> Self {
        let selection = pane.watch(|pane| {
            let (anchor, moving_end) = pane.lines?;
            let last = anchor.max(moving_end) as usize;
            Some(anchor.min(moving_end) as usize..last.saturating_add(1))
        });
        let needle = search::needle(pane);
        let matches = Memo::new(move |_| {
            if needle.read().is_empty() { Vec::new() } else { listing.get().find(&needle.read()) }
        });
        let this = Self {
            pane,
            listing,
            selection,
            wanted: RwSignal::default(),
            value: RwSignal::default(),
            matches,
        };
        Effect::new(move || {
            if !needle.get().is_empty() {
                this.wanted.set(matches.read_untracked().first().copied());
            }
        });
        Effect::new(move || this.announce_selection());
        Effect::new(move || this.reveal_relevant_row());
        Effect::new(move || this.check_expectation());
        this
    }

    /// Brings this pane's selection into view, and tells the other panes of it.
    fn announce_selection(self) {
        let Some(rows) = self.selection.get() else { return };
        let listing = self.listing.get();
        self.pane.scroll_into_view();
        self.wanted.set(self.moving_end());
        let focus = Some(Focus::of_rows(&listing, rows));
        if *self.pane.app.selected.read_untracked() != focus {
            self.pane.app.selected.set(focus);
        }
    }

    /// The end of the selection that the arrow keys move.
    fn moving_end(self) -> Option<usize> {
        let (_, row) = self.pane.config.read_untracked().lines?;
        Some(row as usize)
    }

    /// Brings into view the relatives of what is selected elsewhere, or else a diff's first change.
    /// It does so again for each new listing, so that a line can be followed through the passes.
    fn reveal_relevant_row(self) {
        let app = self.pane.app;
        let has_selection = app.selected.read().is_some();
        let listing = self.listing.get();
        if self.selection.read_untracked().is_some() {
            return;
        }
        let mut rows = 0..listing.len();
        let wanted = if let Some(focus) = untrack(|| app.in_listings(app.selected)) {
            let relatives: Vec<usize> =
                rows.filter(|&row| focus.highlights(&listing, row)).collect();
            densest(&relatives)
        } else if listing.comparison.is_some() && !has_selection {
            rows.find(|&row| listing.change(row).counts())
        } else {
            None
        };
        if wanted.is_some() {
            self.wanted.set(wanted);
        }
    }

    /// Selects the line that a lesson points at, once the answer to its set-up is in.
    fn check_expectation(self) {
        let app = self.pane.app;
        let Some(Expectation { pane, text, present }) = app.expectation.get() else { return };
        if pane != self.pane.config.read_untracked().kind || app.status.get() == Status::Compiling {
            return;
        }
        app.expectation.set(None);
        let found = self.listing.get_untracked().find(&text).first().copied();
        // Selecting in a pane that is still concealed would light up the answer in the others.
        if let Some(row) = found.filter(|_| !self.pane.config.read_untracked().concealed) {
            self.select(row..row + 1);
        }
        if found.is_some() != present {
            let expects = if present { "expects" } else { "does not expect" };
            app.warn(format!(
                "The lesson {expects} “{text}” here. \
                 If you changed the example, start the lesson again."
            ));
        }
    }

    pub fn select(self, rows: Range<usize>) {
        self.set_selection(rows.start, rows.end.saturating_sub(1).max(rows.start));
    }

    /// The anchor stays put while the selection is extended.
    fn set_selection(self, anchor: usize, moving_end: usize) {
        self.pane.app.clear_selection();
        self.pane.change(|pane| pane.lines = Some((anchor as u32, moving_end as u32)));
        untrack(|| self.announce_selection());
    }

    fn select_or_extend(self, row: usize, extends: bool) {
        let anchor = match self.pane.config.read_untracked().lines {
            Some((anchor, _)) if extends => anchor as usize,
            _ => row,
        };
        self.set_selection(anchor, row);
    }

    fn hover(self, rows: Option<Range<usize>>) {
        let focus = rows.map(|rows| Focus::of_rows(&self.listing.get_untracked(), rows));
        if *self.pane.app.hovered.read_untracked() != focus {
            self.pane.app.hovered.set(focus);
        }
    }

    fn emphasis(self) -> Emphasis {
        let app = self.pane.app;
        let focuses = [app.in_listings(app.hovered), app.in_listings(app.selected)];
        Emphasis { listing: self.listing.get(), selection: self.selection.get(), focuses }
    }

    /// Selects the next or the previous of `rows`, wrapping round.
    fn go_to_next(self, rows: &[usize], is_forward: bool) {
        let here = self.selection.get_untracked().map(|rows| rows.start);
        let next = if is_forward {
            rows.iter().find(|&&row| Some(row) > here).or(rows.first())
        } else {
            rows.iter().rfind(|&&row| Some(row) < here).or(rows.last())
        };
        if let Some(&row) = next {
            self.select(row..row + 1);
        }
    }

    pub fn tools(self) -> AnyView {
        let app = self.pane.app;
        let file_name = move || {
            let program = name_parts(&self.listing.get().parts).replace(' ', "");
            format!("{program}.{}.txt", self.pane.config.read().kind)
        };
        let copy = move || {
            let rows = self.selection.get().filter(|rows| rows.len() > 1).unwrap_or(0..usize::MAX);
            export::copy(app, file_name(), self.listing.get().text(rows));
        };
        (
            search::toggle(self.pane),
            icon_button(Icon::Copy, "Copy", copy),
            icon_button(Icon::Download, "Download", move || {
                host::download(&file_name(), self.listing.get().whole_text().as_bytes())
            }),
        )
            .into_any()
    }

    pub fn view(self) -> AnyView {
        let presentation = self.pane.watch(|pane| pane.presentation);
        let main = move || match presentation.get() {
            Presentation::Graph => graph::graph(self),
            Presentation::Dominators | Presentation::Dependences | Presentation::Interference => {
                picture::picture(self)
            }
            Presentation::Grid => grid::grid(self),
            Presentation::Text | Presentation::Diff => text::text(self, None),
        };
        view! {
            {self.search_bar()}
            {move || comparison::bar(self)}
            {main}
            {move || details::details(self)}
        }
        .into_any()
    }

    /// The text alone, with the debugger's marks beside it.
    pub fn view_with_gutter(self, gutter: Gutter) -> AnyView {
        (self.search_bar(), text::text(self, Some(gutter))).into_any()
    }

    fn search_bar(self) -> AnyView {
        let go = Callback::new(move |is_forward| self.go_to_next(&self.matches.get(), is_forward));
        search::bar(self.pane, Signal::derive(move || self.matches.read().len()), go)
    }

    /// The keys that every presentation has.
    fn press(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            "Escape" => self.pane.app.clear_selection(),
            key if key == "/" || (key == "f" && (event.ctrl_key() || event.meta_key())) => {
                event.prevent_default();
                self.pane.change(|pane| pane.search = Some(String::new()));
            }
            _ => {}
        }
    }
}

/// How rows stand to the selection and the pointer.
struct Emphasis {
    listing: Shared<LazyListing>,
    selection: Option<Range<usize>>,
    focuses: [Option<Focus>; 2],
}

impl Emphasis {
    fn class_of(&self, rows: Range<usize>) -> &'static str {
        let overlaps = |selected: &Range<usize>| {
            rows.contains(&selected.start) || selected.contains(&rows.start)
        };
        let highlights =
            |focus: &Focus| rows.clone().any(|row| focus.highlights(&self.listing, row));
        if self.selection.as_ref().is_some_and(overlaps) {
            "selected"
        } else if self.focuses.iter().flatten().any(highlights) {
            "related"
        } else {
            ""
        }
    }
}

/// The middle of the closest cluster among rising rows. The first row is often just a load that was
/// hoisted far up.
fn densest(rows: &[usize]) -> Option<usize> {
    const CLUSTER: usize = 8;
    let cluster =
        |start: usize| &rows[start..rows.partition_point(|&row| row < rows[start] + CLUSTER)];
    // Backwards, since the last of several equals wins.
    let largest = (0..rows.len()).rev().map(cluster).max_by_key(|cluster| cluster.len())?;
    Some(largest[largest.len() / 2])
}
