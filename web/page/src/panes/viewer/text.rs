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
    // NIR opens on its code, since its header alone would fill a small pane.
    let is_empty = Memo::new(move |_| sheet.get().is_empty());
    Effect::new(move || {
        let is_nir = !is_empty.get() && viewer.pane.config.read_untracked().kind == link::PaneKind::Nir;
        let sheet = sheet.get_untracked();
        let first_block = sheet
            .blocks
            .first()
            .filter(|_| is_nir && sheet.len() <= SHORT_LISTING && viewer.wanted.get_untracked().is_none());
        first_block.inspect(|block| list.start_at(block.first_line.saturating_sub(1) as usize));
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
    let html = move || {
        let sheet = sheet.get();
        let draw = |line| pressure(&sheet, line) + &words(&sheet, line) + &line::html(line, 0, viewer.value.get());
        sheet.line(index).map(draw).unwrap_or_default()
    };
    let fill = move || {
        let sheet = sheet.get();
        let live = sheet.line(index).and_then(|line| line.pressure).map_or(0, |pressure| pressure.vector);
        format!("{}%", u64::from(live) * 100 / u64::from(sheet.peak.vector.max(1)))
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
            style=("--fill", fill)
            on:mouseover=move |event| viewer.point_at(index, &event)
            on:click=move |event| viewer.select_or_extend(index, event.shift_key())
        >
            {breakpoint}<span inner_html=html />
        </div>
    }
    .into_any()
}

/// The live vector registers, as a number on a bar. The style sheet draws it, so that it is never copied with the text.
fn pressure(sheet: &Sheet, line: &Line) -> String {
    let live = line.pressure.map(|pressure| pressure.vector.to_string()).unwrap_or_default();
    let title = "Live VGPRs; on R600, live channels, of which a GPR has four";
    if sheet.peak.vector == 0 {
        String::new()
    } else {
        format!(r#"<span class="pressure" title="{title}" data-live="{live}"></span>"#)
    }
}

fn words(sheet: &Sheet, line: &Line) -> String {
    if sheet.most_words == 0 {
        return String::new();
    }
    let words: String = line.words.iter().map(|word| format!("{word:08x} ")).collect();
    let address =
        line.address.filter(|_| !line.words.is_empty()).map(|address| format!(r#" data-address="{address:04x}""#));
    format!(r#"<span class="address"{}></span><span class="words">{words}</span>"#, address.unwrap_or_default())
}
