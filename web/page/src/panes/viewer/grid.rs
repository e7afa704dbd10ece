//! R600 clauses as the hardware sees them: one row for each ALU group, one column for each slot.

use core_listing::{Line, TokenKind};
use core_pipeline::chips::r600::Chip;
use leptos::prelude::*;
use link::PaneKind;
use model::lazy_listing::LazyListing;
use web_sys::KeyboardEvent;

use super::{Viewer, line};
use crate::widgets::VirtualList;

const ROW_HEIGHT: f64 = 46.0;
const SLOTS: [&str; 5] = ["x", "y", "z", "w", "t"];

#[derive(Clone, PartialEq)]
enum GridRow {
    /// The index of a block that starts here.
    Clause(usize),
    /// The listing's row in each slot.
    Group([Option<usize>; SLOTS.len()]),
    /// An instruction that has no slot, such as a fetch.
    Other(usize),
}

impl GridRow {
    fn instructions(&self) -> Vec<usize> {
        match self {
            Self::Clause(_) => Vec::new(),
            Self::Group(slots) => slots.iter().flatten().copied().collect(),
            Self::Other(row) => vec![*row],
        }
    }
}

fn arrange(listing: &LazyListing) -> Vec<GridRow> {
    let mut rows = Vec::new();
    let mut group = None;
    let mut blocks = listing.blocks.iter().enumerate().peekable();
    for (row, line) in listing.lines().enumerate() {
        while let Some((index, _)) = blocks.next_if(|(_, block)| block.first_line as usize <= row) {
            rows.push(GridRow::Clause(index));
            group = None;
        }
        let Some(place) = line.vliw else {
            if line::is_instruction(line) {
                rows.push(GridRow::Other(row));
            }
            continue;
        };
        if group != Some(place.group) || !matches!(rows.last(), Some(GridRow::Group(_))) {
            rows.push(GridRow::Group([None; SLOTS.len()]));
            group = Some(place.group);
        }
        if let Some(GridRow::Group(slots)) = rows.last_mut() {
            slots[usize::from(place.slot).min(SLOTS.len() - 1)] = Some(row);
        }
    }
    rows
}

pub fn grid(viewer: Viewer) -> AnyView {
    let rows = Memo::new(move |_| arrange(&viewer.listing.get()));
    // A log is not of the chip that the page has chosen.
    let is_ours = viewer.pane.config.read_untracked().kind != PaneKind::Log;
    let slot_count = Memo::new(move |_| {
        let chip = Chip::of(viewer.pane.app.chips.get().r600);
        let lacks_trans_slot = is_ours && chip.is_some_and(|chip| !chip.trans_slot);
        SLOTS.len() - usize::from(lacks_trans_slot)
    });
    let press = move |event: KeyboardEvent| match event.key().as_str() {
        key @ ("ArrowUp" | "ArrowDown") => {
            event.prevent_default();
            let instructions: Vec<usize> =
                rows.read().iter().flat_map(GridRow::instructions).collect();
            viewer.go_to_next(&instructions, key == "ArrowDown");
        }
        _ => viewer.press(&event),
    };
    let list = VirtualList::new(ROW_HEIGHT, Signal::derive(move || rows.read().len()));
    Effect::new(move || {
        let Some(wanted) = viewer.wanted.get() else { return };
        let holds_it = |row: &GridRow| row.instructions().contains(&wanted);
        if let Some(index) = rows.read_untracked().iter().position(holds_it) {
            list.reveal(index);
        }
    });
    let draw = move |index: usize| {
        let content = move || {
            let listing = viewer.listing.get();
            rows.read().get(index).map(|row| match *row {
                GridRow::Clause(block) => clause(&listing, block),
                GridRow::Group(slots) => {
                    let slots = slots[..slot_count.get()].iter();
                    slots.map(|&row| cell(viewer, &listing, row)).collect_view().into_any()
                }
                GridRow::Other(row) => cell(viewer, &listing, Some(row)),
            })
        };
        view! { <div class="slots">{content}</div> }.into_any()
    };
    let heading = |&slot: &&'static str| view! { <b>{slot}</b> };
    view! {
        <div
            class="stack grid"
            class:roomy=!is_ours
            on:mouseleave=move |_| viewer.point_away()
            on:keydown=press
        >
            <div class="slots heading">
                {move || SLOTS[..slot_count.get()].iter().map(heading).collect_view()}
            </div>
            <div class="listing">{list.view("ALU groups", draw, |_| String::new())}</div>
        </div>
        <div class="foot legend" hidden=!is_ours>
            <small>
                <span class="t-local">"clause-local"</span>
                " · "<span class="t-constant">"kcache or literal"</span>
                " · select an instruction to see why it waits"
            </small>
        </div>
    }
    .into_any()
}

fn clause(listing: &LazyListing, index: usize) -> AnyView {
    let block = &listing.blocks[index];
    let constants = |line: &Line| -> Vec<String> {
        let tokens = line.tokens.iter().filter(|token| token.kind == TokenKind::Constant);
        tokens.map(|&token| line.text_of(token).to_owned()).collect()
    };
    // Only our own blocks have a header line, whose constants are the kcache lines that the clause
    // locks.
    let kcache = block
        .old_id
        .and(listing.line(block.first_line as usize))
        .map(constants)
        .unwrap_or_default();
    view! {
        <div class="clause">
            <b>{format!("Block {}", block.id)}</b>
            {line::badges(listing, block)}
            <small>{block.old_id.map(|old| format!("from block {old}"))}</small>
            <code class="t-constant">{kcache.join(" ")}</code>
        </div>
    }
    .into_any()
}

fn cell(viewer: Viewer, listing: &LazyListing, row: Option<usize>) -> AnyView {
    let Some((row, line)) = row.and_then(|row| Some((row, listing.line(row)?))) else {
        return view! { <div class="cell vacant" /> }.into_any();
    };
    // The column already tells the slot, so the text starts at the opcode.
    let start = line.first_token(TokenKind::Opcode).map_or(0, |token| token.start as usize);
    let is_local = line.tokens.last().is_some_and(|&token| line.text_of(token) == "{local}");
    let local = if is_local { "local" } else { "" };
    view! {
        <div
            class=move || format!("cell {local} {}", viewer.emphasis().class_of(row..row + 1))
            on:mouseover=move |event| viewer.point_at(row, &event)
            on:click=move |_| viewer.select(row..row + 1)
            inner_html=line::html(line, start)
        />
    }
    .into_any()
}
