//! A sheet as scrolling lines of text.

use std::collections::BTreeSet;
use std::ops::Range;

use base::Line;
use leptos::prelude::*;
use model::diff::Change;
use model::sheet::Sheet;
use web_sys::{KeyboardEvent, MouseEvent};

use super::{Viewer, line};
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
    let shows_words = viewer.pane.watch(|pane| pane.words);
    let filler = move |rows: Range<usize>| {
        Some(sheet.get()).filter(|sheet| sheet.len() <= SHORT_LISTING).map(|sheet| sheet.text(rows)).unwrap_or_default()
    };
    view! {
        <div
            class="listing"
            class:wordless=move || !shows_words.get()
            style=("--words", move || sheet.get().most_words.to_string())
            style=("--width", move || sheet.get().width.to_string())
            on:mouseleave=move |_| viewer.point_away()
            on:keydown=move |event| press(viewer, list, &event)
        >
            {list.view("Listing", move |index| row(viewer, index, margin), filler)}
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

fn row(viewer: Viewer, index: usize, margin: Option<Margin>) -> AnyView {
    let sheet = viewer.sheet;
    let marked = Memo::new(move |_| {
        let value = viewer.value.get()?;
        sheet.get().line(index)?.tokens.iter().any(|token| line::value_of(token.kind) == Some(value)).then_some(value)
    });
    let class = move || {
        let sheet = sheet.get();
        let change = match sheet.change(index) {
            Change::Same => "",
            Change::Reallocated => "reallocated",
            Change::Removed => "removed",
            Change::Added => "added",
        };
        let is_found = viewer.matches.read().binary_search(&index).is_ok();
        let is_current = margin.is_some_and(|margin| margin.current.get() == Some(index));
        let [found, current] =
            [(is_found, "found"), (is_current, "current")].map(|(is_so, class)| if is_so { class } else { "" });
        format!("row {change} {found} {current} {}", viewer.emphasis(index..index + 1))
    };
    let content = move || {
        let sheet = sheet.get();
        sheet.line(index).map(|line| (pressure(&sheet, line), words(&sheet, line), line::tokens(line, 0, marked.get())))
    };
    // ACO prints a block's kinds at the end of a long comment, which a narrow pane cuts off.
    let is_aco = viewer.pane.config.read_untracked().kind == link::PaneKind::Aco;
    let kinds = move || {
        let sheet = is_aco.then(|| sheet.get())?;
        let at = sheet.blocks.binary_search_by_key(&(index as u32), |block| block.first_line).ok()?;
        Some(sheet.blocks[at].kinds.join(" · ")).filter(|kinds| !kinds.is_empty())
    };
    let breakpoint = margin.map(|margin| {
        let toggle = move |event: MouseEvent| {
            event.stop_propagation();
            margin.toggle.run(index);
        };
        view! { <span class="breakpoint" class:set=move || margin.breakpoints.read().contains(&index) on:click=toggle /> }
    });
    view! {
        <div
            class=class
            data-kinds=kinds
            on:mouseover=move |event| viewer.point_at(index, &event)
            on:click=move |event| viewer.select_or_extend(index, event.shift_key())
        >
            {breakpoint}{content}
        </div>
    }
    .into_any()
}

/// The live vector registers, as a number on a bar. The style sheet draws it, so that it is never copied with the text.
fn pressure(sheet: &Sheet, line: &Line) -> Option<AnyView> {
    let live = line.pressure.map(|pressure| pressure.vector);
    let fill = format!("{}%", live.unwrap_or(0) * 100 / sheet.peak.vector.max(1));
    (sheet.peak.vector > 0).then(|| {
        view! { <span class="pressure" title="Live vector registers" data-live=live style=("--fill", fill) /> }
            .into_any()
    })
}

fn words(sheet: &Sheet, line: &Line) -> Option<AnyView> {
    (sheet.most_words > 0).then(|| {
        let words: String = line.words.iter().map(|word| format!("{word:08x} ")).collect();
        let address = line.address.filter(|_| !line.words.is_empty()).map(|address| format!("{address:04x}"));
        view! { <span class="address" data-address=address /><span class="words">{words}</span> }.into_any()
    })
}
