//! A listing as scrolling lines of text.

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
pub struct Gutter {
    pub current: Memo<Option<usize>>,
    pub breakpoints: Memo<BTreeSet<usize>>,
    pub toggle: Callback<usize>,
}

pub fn text(viewer: Viewer, gutter: Option<Gutter>) -> AnyView {
    let listing = viewer.listing;
    let list = VirtualList::new(ROW_HEIGHT, Signal::derive(move || listing.get().len()));
    Effect::new(move || {
        if let Some(row) = viewer.wanted.get() {
            list.reveal(row);
        }
    });
    // NIR opens on its code, since its header alone would fill a small pane.
    let is_empty = Memo::new(move |_| listing.get().is_empty());
    Effect::new(move || {
        if is_empty.get() || viewer.pane.config.read_untracked().kind != link::PaneKind::Nir {
            return;
        }
        let listing = listing.get_untracked();
        if listing.len() <= SHORT_LISTING
            && viewer.wanted.get_untracked().is_none()
            && let Some(block) = listing.blocks.first()
        {
            list.start_at(block.first_line.saturating_sub(1) as usize);
        }
    });
    let rows = Rows::new(viewer, gutter);
    let shows_words = viewer.pane.watch(|pane| pane.words);
    let filler = move |rows: Range<usize>| {
        let listing = listing.get();
        if listing.len() <= SHORT_LISTING { listing.text(rows) } else { String::new() }
    };
    view! {
        <div
            class="listing"
            class:no-words=move || !shows_words.get() || listing.get().most_words == 0
            class:diff=move || listing.get().comparison.is_some()
            class:no-pressure=move || listing.get().peak.vector == 0
            style=("--words", move || listing.get().most_words.to_string())
            style=("--width", move || listing.get().width.to_string())
            on:mouseleave=move |_| viewer.point_away()
            on:keydown=move |event| press(viewer, list, &event)
        >
            {list.view("Listing", move |index| rows.view(index), filler)}
        </div>
    }
    .into_any()
}

fn press(viewer: Viewer, list: VirtualList, event: &KeyboardEvent) {
    let visible = list.visible();
    let last = viewer.listing.get_untracked().len().saturating_sub(1);
    let here = viewer.moving_end();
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
