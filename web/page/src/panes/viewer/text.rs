//! A sheet as scrolling lines of text.

use std::collections::BTreeSet;
use std::ops::Range;

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::Viewer;
use super::rows::Rows;
use crate::widgets::VirtualList;

const ROW_HEIGHT: f64 = 17.0;
/// A listing up to this long is in the document whole, as plain text where it is out of view.
const SHORT_LISTING: usize = 400;

/// The debugger's marks, by row.
#[derive(Clone, Copy)]
pub struct Margin {
    pub current: Memo<Option<usize>>,
    pub breakpoints: Memo<BTreeSet<usize>>,
    pub toggle: Callback<usize>,
}

pub fn text(viewer: Viewer, margin: Option<Margin>) -> AnyView {
    let sheet = viewer.sheet;
    let list = VirtualList::new(ROW_HEIGHT, Signal::derive(move || sheet.get().len()));
    Effect::new(move || {
        if let Some(row) = viewer.wanted.get() {
            list.reveal(row);
        }
    });
    // NIR opens on its code, since its header alone would fill a small pane.
    let is_empty = Memo::new(move |_| sheet.get().is_empty());
    Effect::new(move || {
        let is_nir =
            !is_empty.get() && viewer.pane.config.read_untracked().kind == link::PaneKind::Nir;
        let sheet = sheet.get_untracked();
        let first_block = sheet.blocks.first().filter(|_| {
            is_nir && sheet.len() <= SHORT_LISTING && viewer.wanted.get_untracked().is_none()
        });
        first_block.inspect(|block| list.start_at(block.first_line.saturating_sub(1) as usize));
    });
    let rows = Rows::new(viewer, margin);
    let shows_words = viewer.pane.watch(|pane| pane.words);
    let filler = move |rows: Range<usize>| {
        Some(sheet.get())
            .filter(|sheet| sheet.len() <= SHORT_LISTING)
            .map(|sheet| sheet.text(rows))
            .unwrap_or_default()
    };
    view! {
        <div
            class="listing"
            class:wordless=move || !shows_words.get() || sheet.get().most_words == 0
            class:diff=move || sheet.get().comparison.is_some()
            class:weightless=move || sheet.get().peak.vector == 0
            style=("--words", move || sheet.get().most_words.to_string())
            style=("--width", move || sheet.get().width.to_string())
            on:mouseleave=move |_| viewer.point_away()
            on:keydown=move |event| press(viewer, list, &event)
        >
            {list.view("Listing", move |index| rows.view(index), filler)}
        </div>
    }
    .into_any()
}

fn press(viewer: Viewer, list: VirtualList, event: &KeyboardEvent) {
    let (visible, last) = (list.visible(), viewer.sheet.get_untracked().len().saturating_sub(1));
    let here = viewer.pane.config.read_untracked().lines.map(|(_, moving_end)| moving_end as usize);
    let moved = |by: isize| here.map_or(visible.start, |row| row.saturating_add_signed(by));
    let row = match event.key().as_str() {
        "ArrowUp" => moved(-1),
        "ArrowDown" => moved(1),
        "PageUp" => moved(-(visible.len() as isize)),
        "PageDown" => moved(visible.len() as isize),
        "Home" => 0,
        "End" => last,
        _ => return viewer.press(event),
    };
    event.prevent_default();
    viewer.select_or_extend(row.min(last), event.shift_key());
}
