//! R600 clauses as the hardware sees them: one row for each ALU group, one column for each slot.

use core_listing::{Line, TokenKind};
use core_pipeline::Target;
use leptos::prelude::*;
use link::PaneKind;
use model::sheet::Sheet;
use web_sys::KeyboardEvent;

use super::{Viewer, line};
use crate::widgets::VirtualList;

const ROW_HEIGHT: f64 = 46.0;
const SLOTS: [&str; 5] = ["x", "y", "z", "w", "t"];

#[derive(Clone, PartialEq)]
enum GridRow {
    /// The index of a block that starts here.
    Clause(usize),
    /// The sheet's row in each slot.
    Group([Option<usize>; 5]),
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

fn arrange(sheet: &Sheet) -> Vec<GridRow> {
    let (mut rows, mut group) = (Vec::new(), None);
    let mut blocks = sheet.blocks.iter().enumerate().peekable();
    for (row, line) in sheet.lines().enumerate() {
        while let Some((index, _)) = blocks.next_if(|(_, block)| block.first_line as usize <= row) {
            rows.push(GridRow::Clause(index));
            group = None;
        }
        let Some(place) = line.vliw else {
            let is_instruction = line.id.is_some()
                || line.tokens.iter().any(|token| token.kind == TokenKind::Opcode);
            rows.extend(is_instruction.then_some(GridRow::Other(row)));
            continue;
        };
        if group.replace(place.group) != Some(place.group)
            || !matches!(rows.last(), Some(GridRow::Group(_)))
        {
            rows.push(GridRow::Group([None; 5]));
        }
        if let Some(GridRow::Group(slots)) = rows.last_mut() {
            slots[usize::from(place.slot).min(4)] = Some(row);
        }
    }
    rows
}

pub fn grid(viewer: Viewer) -> AnyView {
    let rows = Memo::new(move |_| arrange(&viewer.sheet.get()));
    // Cayman has no t slot. A log is not of the chip that the page has chosen.
    let is_ours = viewer.pane.config.read_untracked().kind != PaneKind::Log;
    let slot_count = Memo::new(move |_| {
        if is_ours && viewer.pane.app.chips.get().r600 == Target::Cayman { 4 } else { 5 }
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
        let wanted = viewer.wanted.get().and_then(|wanted| {
            rows.read_untracked().iter().position(|row| row.instructions().contains(&wanted))
        });
        wanted.inspect(|&index| list.reveal(index));
    });
    let draw = move |index: usize| {
        let content = move || {
            let sheet = viewer.sheet.get();
            rows.read().get(index).map(|row| match *row {
                GridRow::Clause(block) => clause(&sheet, block),
                GridRow::Group(slots) => slots[..slot_count.get()]
                    .iter()
                    .map(|&row| cell(viewer, &sheet, row))
                    .collect_view()
                    .into_any(),
                GridRow::Other(row) => cell(viewer, &sheet, Some(row)),
            })
        };
        view! { <div class="slots">{content}</div> }.into_any()
    };
    view! {
        <div class="stack grid" class:roomy=!is_ours on:mouseleave=move |_| viewer.point_away() on:keydown=press>
            <div class="slots heading">{move || SLOTS[..slot_count.get()].iter().map(|&slot| view! { <b>{slot}</b> }).collect_view()}</div>
            <div class="listing">{list.view("ALU groups", draw, |_| String::new())}</div>
        </div>
        <div class="foot legend" hidden=!is_ours>
            <small><span class="t-local">"clause-local"</span>" · "<span class="t-constant">"kcache or literal"</span>" · select an instruction to see why it waits"</small>
        </div>
    }
    .into_any()
}

fn clause(sheet: &Sheet, index: usize) -> AnyView {
    let block = &sheet.blocks[index];
    let constants = |line: &Line| -> Vec<String> {
        let tokens = line.tokens.iter().filter(|token| token.kind == TokenKind::Constant);
        tokens.map(|&token| line.text_of(token).to_owned()).collect()
    };
    // Only our own blocks have a header line, whose constants are the kcache lines that the clause locks.
    let kcache =
        block.old_id.and(sheet.line(block.first_line as usize)).map(constants).unwrap_or_default();
    view! {
        <div class="clause">
            <b>{format!("Block {}", block.id)}</b>
            {line::badges(sheet, block)}
            <small>{block.old_id.map(|old| format!("from block {old}"))}</small>
            <code class="t-constant">{kcache.join(" ")}</code>
        </div>
    }
    .into_any()
}

fn cell(viewer: Viewer, sheet: &Sheet, row: Option<usize>) -> AnyView {
    let Some((row, line)) = row.and_then(|row| Some((row, sheet.line(row)?))) else {
        return view! { <div class="cell vacant" /> }.into_any();
    };
    let opcode = |line: &Line| {
        line.tokens
            .iter()
            .find(|token| token.kind == TokenKind::Opcode)
            .map_or(0, |token| token.start as usize)
    };
    let is_local = line.tokens.last().is_some_and(|&token| line.text_of(token) == "{local}");
    let local = if is_local { "local" } else { "" };
    view! {
        <div class=move || format!("cell {local} {}", viewer.emphasis().class_of(row..row + 1))
            on:mouseover=move |event| viewer.point_at(row, &event) on:click=move |_| viewer.select(row..row + 1)
            inner_html=line::html(line, opcode(line)) />
    }
    .into_any()
}
