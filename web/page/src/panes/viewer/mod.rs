//! Shows a sheet as text, a diff, a graph or a grid of slots, with selection and search.

mod details;
mod graph;
mod grid;
mod line;
mod text;

use std::ops::Range;

use leptos::prelude::*;
use link::{PaneKind, Presentation};
use model::Shared;
use model::diff::Change;
use model::sheet::{Sheet, name_parts};
use web_sys::KeyboardEvent;

pub(super) use text::Margin;

use super::Handle;
use crate::focus::Focus;
use crate::state::Status;
use crate::widgets::{Icon, icon_button, icon_toggle};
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
    /// `Some` while the search field is open.
    search: RwSignal<Option<String>>,
}

impl Viewer {
    pub fn new(pane: Handle, sheet: Memo<Shared<Sheet>>) -> Self {
        let selection = pane.watch(|pane| {
            pane.lines.map(|(from, to)| from.min(to) as usize..(from.max(to) as usize).saturating_add(1))
        });
        let this = Self {
            pane,
            sheet,
            selection,
            wanted: RwSignal::default(),
            value: RwSignal::default(),
            search: RwSignal::default(),
        };
        Effect::new(move || this.announce_selection());
        Effect::new(move || this.follow_selection_elsewhere());
        Effect::new(move || this.follow_pointer());
        this
    }

    fn announce_selection(self) {
        if let Some(rows) = self.selection.get() {
            let sheet = self.sheet.get();
            self.wanted.set(self.pane.config.read_untracked().lines.map(|(_, moving_end)| moving_end as usize));
            let focus = Some(Focus::of_rows(&sheet, rows));
            if *self.pane.app.selected.read_untracked() != focus {
                self.pane.app.selected.set(focus);
            }
        }
    }

    fn follow_selection_elsewhere(self) {
        let Some(focus) = self.pane.app.selected.get() else { return };
        if self.selection.read_untracked().is_none() {
            let sheet = self.sheet.get_untracked();
            let lit = sheet.lines().enumerate().filter(|(_, line)| focus.lights(&sheet, line)).map(|(row, _)| row);
            densest(&lit.collect::<Vec<_>>()).inspect(|&row| self.wanted.set(Some(row)));
        }
    }

    /// Selects the line that a lesson points at, once the answer to its set-up is in.
    fn follow_pointer(self) {
        let app = self.pane.app;
        let Some(pointer) = app.pointer.get().filter(|pointer| pointer.pane == self.pane.config.read_untracked().kind)
        else {
            return;
        };
        if app.status.get() == Status::Compiling {
            return;
        }
        app.pointer.set(None);
        let found = self.sheet.get_untracked().find(&pointer.text).first().copied();
        found.inspect(|&row| self.select(row..row + 1));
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
        let anchor =
            self.pane.config.read_untracked().lines.filter(|_| extends).map_or(row, |(anchor, _)| anchor as usize);
        self.set_selection(anchor, row);
    }

    fn hover(self, rows: Option<Range<usize>>) {
        let focus = rows.map(|rows| Focus::of_rows(&self.sheet.get_untracked(), rows));
        if *self.pane.app.hovered.read_untracked() != focus {
            self.pane.app.hovered.set(focus);
        }
    }

    /// The classes that say how the rows stand to the selection and the pointer.
    fn emphasis(self, rows: Range<usize>) -> &'static str {
        let sheet = self.sheet.get();
        let lights = |focus: RwSignal<Option<Focus>>| {
            let lines = || rows.clone().filter_map(|row| sheet.line(row));
            focus.read().as_ref().is_some_and(|focus| lines().any(|line| focus.lights(&sheet, line)))
        };
        if self.selection.get().is_some_and(|selected| rows.contains(&selected.start) || selected.contains(&rows.start))
        {
            "selected"
        } else if lights(self.pane.app.hovered) || lights(self.pane.app.selected) {
            "related"
        } else {
            ""
        }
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
            format!("{}.{}.txt", name_parts(&self.sheet.get().parts).replace(' ', ""), self.pane.config.read().kind)
        };
        let copy = move || {
            let rows = self.selection.get().filter(|rows| rows.len() > 1).unwrap_or(0..usize::MAX);
            export::copy(app, file_name(), self.sheet.get().text(rows));
        };
        let is_searching = Signal::derive(move || self.search.read().is_some());
        (
            icon_toggle(Icon::Find, "Find", is_searching, move |is_on| self.search.set(is_on.then(String::new))),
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
        let details =
            (self.pane.config.read_untracked().kind != PaneKind::Log).then_some(move || details::details(self));
        view! { {self.search_bar()} {move || self.diff_bar()} {main} {details} }.into_any()
    }

    /// The text alone, with the debugger's marks beside it.
    pub fn view_with_margin(self, margin: Margin) -> AnyView {
        (self.search_bar(), text::text(self, Some(margin))).into_any()
    }

    fn search_bar(self) -> AnyView {
        let is_open = Memo::new(move |_| self.search.read().is_some());
        let bar = move || {
            let matches = Memo::new(move |_| {
                self.search
                    .get()
                    .filter(|needle| !needle.is_empty())
                    .map(|needle| self.sheet.get().find(&needle))
                    .unwrap_or_default()
            });
            let input = NodeRef::<leptos::html::Input>::new();
            Effect::new(move || drop(input.get().map(|input| input.focus())));
            let type_in = move |event| {
                self.search.set(Some(event_target_value(&event)));
                self.wanted.set(matches.read_untracked().first().copied());
            };
            let press = move |event: KeyboardEvent| match event.key().as_str() {
                "Enter" => self.go_to_next(&matches.get(), !event.shift_key()),
                "Escape" => self.search.set(None),
                _ => {}
            };
            view! {
                <div class="strip">
                    <input type="text" node_ref=input aria-label="Find in this pane" placeholder="Find" on:input=type_in on:keydown=press />
                    <small>{move || format!("{} found", matches.read().len())}</small>
                    {icon_button(Icon::Up, "Previous match", move || self.go_to_next(&matches.get(), false))}
                    {icon_button(Icon::Down, "Next match", move || self.go_to_next(&matches.get(), true))}
                </div>
            }
        };
        (move || is_open.get().then(bar)).into_any()
    }

    fn diff_bar(self) -> Option<AnyView> {
        let sheet = self.sheet.get();
        let comparison = sheet.comparison.as_ref()?;
        let changes = &comparison.changes;
        let count = |wanted| changes.iter().filter(|&&change| change == wanted).count();
        let starts_hunk = |&row: &usize| changes[row] != Change::Same && (row == 0 || changes[row - 1] == Change::Same);
        let hunks: Vec<usize> = (0..changes.len()).filter(starts_hunk).collect();
        if self.selection.read_untracked().is_none() {
            self.wanted.set(hunks.first().copied());
        }
        let summary = if hunks.is_empty() {
            "No change".to_owned()
        } else {
            format!("−{} +{}", count(Change::Removed), count(Change::Added))
        };
        let figure = |(name, old, new): &(String, u32, u32)| view! { <span class="figure">{name.replace('_', " ")}" "<b>{format!("{old} → {new}")}</b></span> };
        let step = |glyph, label, is_forward, hunks: Vec<usize>| {
            icon_button(glyph, label, move || self.go_to_next(&hunks, is_forward))
        };
        let bar = view! {
            <div class="strip comparison">
                <div>
                    <span class="removed">"− "{comparison.old_label.clone()}</span>
                    <span class="added">"+ "{comparison.new_label.clone()}</span>
                    <b class="figure">{summary}</b> {comparison.figures.iter().take(8).map(figure).collect_view()}
                </div>
                {step(Icon::Up, "Previous change", false, hunks.clone())} {step(Icon::Down, "Next change", true, hunks)}
            </div>
        };
        Some(bar.into_any())
    }
}

/// The middle of the closest cluster among rising rows. The first row is often just a load that was hoisted far up.
fn densest(rows: &[usize]) -> Option<usize> {
    const CLUSTER: usize = 8;
    let cluster = |start: usize| &rows[start..rows.partition_point(|&row| row < rows[start] + CLUSTER)];
    (0..rows.len()).rev().map(cluster).max_by_key(|cluster| cluster.len()).map(|cluster| cluster[cluster.len() / 2])
}
