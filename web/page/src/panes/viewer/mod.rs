//! Shows a sheet as text, a diff, a graph or a grid of slots, with selection and search.

mod comparison;
mod details;
mod graph;
mod grid;
mod line;
mod rows;
mod text;
mod viewport;

use std::ops::Range;

use leptos::prelude::*;
use link::Presentation;
use model::Shared;
use model::sheet::{Sheet, name_parts};
use web_sys::KeyboardEvent;

pub(super) use text::Margin;

use super::{Handle, search};
use crate::focus::Focus;
use crate::state::Status;
use crate::widgets::{Icon, icon_button};
use crate::{export, host};

#[derive(Clone, Copy)]
pub(super) struct Viewer {
    pub pane: Handle,
    pub sheet: Memo<Shared<Sheet>>,
    pub selection: Memo<Option<Range<usize>>>,
    /// A row to bring into view.
    pub wanted: RwSignal<Option<usize>>,
    /// The SSA value under the pointer.
    value: RwSignal<Option<u32>>,
    /// The rows that hold the text in the search field.
    matches: Memo<Vec<usize>>,
}

impl Viewer {
    pub fn new(pane: Handle, sheet: Memo<Shared<Sheet>>) -> Self {
        let selection = pane.watch(|pane| {
            pane.lines
                .map(|(from, to)| from.min(to) as usize..(from.max(to) as usize).saturating_add(1))
        });
        let needle = search::needle(pane);
        let matches = Memo::new(move |_| {
            if needle.read().is_empty() { Vec::new() } else { sheet.get().find(&needle.read()) }
        });
        let this = Self {
            pane,
            sheet,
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
        Effect::new(move || this.find_what_matters());
        Effect::new(move || this.follow_pointer());
        this
    }

    fn announce_selection(self) {
        if let Some(rows) = self.selection.get() {
            let sheet = self.sheet.get();
            self.pane.scroll_into_view();
            self.wanted.set(
                self.pane.config.read_untracked().lines.map(|(_, moving_end)| moving_end as usize),
            );
            let focus = Some(Focus::of_rows(&sheet, rows));
            if *self.pane.app.selected.read_untracked() != focus {
                self.pane.app.selected.set(focus);
            }
        }
    }

    /// Brings into view the relatives of what is selected elsewhere, or else a diff's first change. It does so again
    /// for each new sheet, so that a line can be followed through the passes.
    fn find_what_matters(self) {
        let app = self.pane.app;
        let has_selection = app.selected.read().is_some();
        let sheet = self.sheet.get();
        if self.selection.read_untracked().is_some() {
            return;
        }
        let rows = 0..sheet.len();
        let focus = untrack(|| app.in_listings(app.selected));
        let lit: Vec<usize> = focus.map_or_else(Vec::new, |focus| {
            rows.clone().filter(|&row| focus.lights(&sheet, row)).collect()
        });
        let is_new_diff = sheet.comparison.is_some() && !has_selection;
        let first_change = || rows.clone().find(|&row| sheet.change(row).counts());
        if let Some(row) = densest(&lit).or_else(|| is_new_diff.then(first_change)?) {
            self.wanted.set(Some(row));
        }
    }

    /// Selects the line that a lesson points at, once the answer to its set-up is in.
    fn follow_pointer(self) {
        let app = self.pane.app;
        let Some(pointer) = app
            .pointer
            .get()
            .filter(|pointer| pointer.pane == self.pane.config.read_untracked().kind)
        else {
            return;
        };
        if app.status.get() == Status::Compiling {
            return;
        }
        app.pointer.set(None);
        let found = self.sheet.get_untracked().find(&pointer.text).first().copied();
        // Selecting in a pane that is still concealed would light up the answer in the others.
        if let Some(row) = found.filter(|_| !self.pane.config.read_untracked().concealed) {
            self.select(row..row + 1);
        }
        if found.is_some() != pointer.present {
            let expectation = if pointer.present { "expects" } else { "does not expect" };
            app.warn(format!(
                "The lesson {expectation} “{}” here. If you changed the example, start the lesson again.",
                pointer.text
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
        let anchor = self
            .pane
            .config
            .read_untracked()
            .lines
            .filter(|_| extends)
            .map_or(row, |(anchor, _)| anchor as usize);
        self.set_selection(anchor, row);
    }

    fn hover(self, rows: Option<Range<usize>>) {
        let focus = rows.map(|rows| Focus::of_rows(&self.sheet.get_untracked(), rows));
        if *self.pane.app.hovered.read_untracked() != focus {
            self.pane.app.hovered.set(focus);
        }
    }

    fn emphasis(self) -> Emphasis {
        let foci = [self.pane.app.hovered, self.pane.app.selected]
            .map(|focus| self.pane.app.in_listings(focus));
        Emphasis { sheet: self.sheet.get(), selection: self.selection.get(), foci }
    }

    /// Selects the next or the previous of `rows`, wrapping round.
    fn go_to_next(self, rows: &[usize], is_forward: bool) {
        let here = self.selection.get_untracked().map(|rows| rows.start);
        let next = if is_forward {
            rows.iter().find(|&&row| Some(row) > here).or(rows.first())
        } else {
            rows.iter().rfind(|&&row| Some(row) < here).or(rows.last())
        };
        next.inspect(|&&row| self.select(row..row + 1));
    }

    pub fn tools(self) -> AnyView {
        let app = self.pane.app;
        let file_name = move || {
            format!(
                "{}.{}.txt",
                name_parts(&self.sheet.get().parts).replace(' ', ""),
                self.pane.config.read().kind
            )
        };
        let copy = move || {
            let rows = self.selection.get().filter(|rows| rows.len() > 1).unwrap_or(0..usize::MAX);
            export::copy(app, file_name(), self.sheet.get().text(rows));
        };
        (
            search::toggle(self.pane),
            icon_button(Icon::Copy, "Copy", copy),
            icon_button(Icon::Download, "Download", move || {
                host::download(&file_name(), self.sheet.get().text(0..usize::MAX).as_bytes())
            }),
        )
            .into_any()
    }

    pub fn view(self) -> AnyView {
        let presentation = self.pane.watch(|pane| pane.presentation);
        let main = move || match presentation.get() {
            Presentation::Graph => graph::graph(self),
            Presentation::Grid => grid::grid(self),
            Presentation::Text | Presentation::Diff => text::text(self, None),
        };
        view! { {self.search_bar()} {move || comparison::bar(self)} {main} {move || details::details(self)} }.into_any()
    }

    /// The text alone, with the debugger's marks beside it.
    pub fn view_with_margin(self, margin: Margin) -> AnyView {
        (self.search_bar(), text::text(self, Some(margin))).into_any()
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
    sheet: Shared<Sheet>,
    selection: Option<Range<usize>>,
    foci: [Option<Focus>; 2],
}

impl Emphasis {
    fn class_of(&self, rows: Range<usize>) -> &'static str {
        let overlaps = |selected: &Range<usize>| {
            rows.contains(&selected.start) || selected.contains(&rows.start)
        };
        let lights = |focus: &Focus| rows.clone().any(|row| focus.lights(&self.sheet, row));
        if self.selection.as_ref().is_some_and(overlaps) {
            "selected"
        } else if self.foci.iter().flatten().any(lights) {
            "related"
        } else {
            ""
        }
    }
}

/// The middle of the closest cluster among rising rows. The first row is often just a load that was hoisted far up.
fn densest(rows: &[usize]) -> Option<usize> {
    const CLUSTER: usize = 8;
    let cluster =
        |start: usize| &rows[start..rows.partition_point(|&row| row < rows[start] + CLUSTER)];
    (0..rows.len())
        .rev()
        .map(cluster)
        .max_by_key(|cluster| cluster.len())
        .map(|cluster| cluster[cluster.len() / 2])
}
