//! The cost of each source line or each instruction. A selected line opens to its instructions.

use leptos::prelude::*;
use model::Shared;
use model::measured::{CostRow, Figure, MEASURES, MeasureInfo, ProfileReport};
use web_sys::KeyboardEvent;

use super::profile::ProfilePane;
use super::selection::{hover_line, select_instruction, select_line, span_of};
use super::small;
use crate::widgets::button;
use crate::{host, panes};

/// A large shader has tens of thousands of instructions.
const ROWS_IN_PAGE: usize = 200;

/// By its place in the report.
#[derive(Clone, Copy, PartialEq)]
enum Row {
    Line(usize),
    Instruction(usize),
}

impl Row {
    fn of(self, report: &ProfileReport) -> &CostRow {
        match self {
            Self::Line(index) => &report.lines[index],
            Self::Instruction(index) => &report.instructions[index],
        }
    }
}

#[derive(Clone, Copy)]
struct Table {
    profile: ProfilePane,
    report: StoredValue<Shared<ProfileReport>>,
    is_of_lines: bool,
    rows: Memo<Vec<Row>>,
    /// The selected instruction, or else the first row of a selected line.
    current: Memo<Option<Row>>,
    page: RwSignal<usize>,
}

pub fn table(profile: ProfilePane, report: Shared<ProfileReport>, wants_lines: bool) -> AnyView {
    // SPIR-V without debug information has no lines.
    let is_of_lines = wants_lines && !report.lines.is_empty();
    let report = StoredValue::new(report);
    let listed = Memo::new(move |_| list(profile, &report.get_value(), is_of_lines));
    let current = Memo::new(move |_| {
        let report = report.get_value();
        let selected = profile.selected.get();
        let is_selected = |row: &Row| selected.hold(span_of(&row.of(&report).place));
        let instruction = profile.instruction.get().map(Row::Instruction);
        instruction.or_else(|| listed.get().into_iter().find(is_selected))
    });
    let rows = Memo::new(move |_| with_open_line(&report.get_value(), listed.get(), current.get()));
    let this = Table { profile, report, is_of_lines, rows, current, page: RwSignal::new(0) };
    Effect::new(move || this.reveal_current());

    let heading = move |(index, info): (usize, &MeasureInfo)| {
        let is_chosen = move || profile.measure.get() == index;
        view! { <th title=info.about class:chosen=is_chosen>{info.heading}</th> }
    };
    let shown_rows = move || this.shown().into_iter().map(|row| this.row(row)).collect_view();
    view! {
        <table class="costs" aria-label="Costs">
            <thead>
                <tr>
                    <th>{if is_of_lines { "Line" } else { "Line and instruction" }}</th>
                    {MEASURES.iter().enumerate().map(heading).collect_view()}
                </tr>
            </thead>
            <tbody on:mouseleave=move |_| hover_line(profile.pane.app, None)>{shown_rows}</tbody>
        </table>
        {move || this.pager()}
    }
    .into_any()
}

fn list(profile: ProfilePane, report: &ProfileReport, is_of_lines: bool) -> Vec<Row> {
    let mut rows: Vec<Row> = if is_of_lines {
        (0..report.lines.len()).map(Row::Line).collect()
    } else {
        (0..report.instructions.len()).map(Row::Instruction).collect()
    };
    if profile.pane.config.read().profiling.is_ranked {
        let measure = profile.measure.get();
        let heat = |row: &Row| row.of(report).figures[measure].heat;
        rows.sort_by(|first, second| heat(second).total_cmp(&heat(first)));
    }
    rows
}

/// Puts the instructions of the current row's line below that line, if it is listed.
fn with_open_line(report: &ProfileReport, mut rows: Vec<Row>, current: Option<Row>) -> Vec<Row> {
    let open = current.and_then(|row| match row {
        Row::Line(line) => Some(line),
        Row::Instruction(_) => row.of(report).line.map(|line| line as usize),
    });
    if let Some(line) = open
        && let Some(place) = rows.iter().position(|&row| row == Row::Line(line))
    {
        let instructions = (0..report.instructions.len()).map(Row::Instruction);
        let members = instructions.filter(|row| row.of(report).line == Some(line as u32));
        rows.splice(place + 1..place + 1, members);
    }
    rows
}

impl Table {
    fn shown(self) -> Vec<Row> {
        let start = self.page.get() * ROWS_IN_PAGE;
        self.rows.get().into_iter().skip(start).take(ROWS_IN_PAGE).collect()
    }

    fn current_selector(self) -> String {
        format!("{} .costs [aria-current=true]", panes::selector(self.profile.pane.key))
    }

    fn reveal_current(self) {
        let current = self.current.get();
        let place = self.rows.read().iter().position(|&row| Some(row) == current);
        self.page.set(place.unwrap_or(0) / ROWS_IN_PAGE);
        host::reveal_in_pane_later(&self.current_selector());
    }

    fn select(self, row: Row) {
        let pane = self.profile.pane;
        let report = self.report.get_value();
        let CostRow { address, place, .. } = row.of(&report);
        match *address {
            Some(address) => select_instruction(pane, address, span_of(place)),
            None => {
                pane.change(|pane| pane.profiling.instruction = None);
                select_line(pane.app, span_of(place));
            }
        }
        host::focus_later(&self.current_selector());
    }

    fn press(self, row: Row, event: &KeyboardEvent) {
        let rows = self.rows.get_untracked();
        let here = rows.iter().position(|&other| other == row).unwrap_or(0);
        let goal = match event.key().as_str() {
            "ArrowUp" => here.saturating_sub(1),
            "ArrowDown" => here + 1,
            "Home" => 0,
            "End" => rows.len() - 1,
            "Escape" => {
                self.profile.pane.change(|pane| pane.profiling.instruction = None);
                return self.profile.pane.app.clear_selection();
            }
            _ => return,
        };
        event.prevent_default();
        if let Some(&goal) = rows.get(goal) {
            self.select(goal);
        }
    }

    fn row(self, row: Row) -> AnyView {
        let profile = self.profile;
        let report = self.report.get_value();
        let CostRow { text, place, label, figures, address, .. } = row.of(&report);
        let line = span_of(place);
        let is_instruction = address.is_some();
        let is_member = is_instruction && self.is_of_lines;
        let is_current = move || self.current.get() == Some(row);
        let class = move || {
            let has_instruction = profile.instruction.get().is_some();
            match profile.emphasis(line) {
                _ if has_instruction && is_current() => "selected",
                _ if is_member => "",
                "selected" if has_instruction || is_instruction => "related",
                of_line => of_line,
            }
        };
        // The table is one stop for the Tab key, and the arrow keys move within it.
        let is_first = self.rows.read().get(self.page.get() * ROWS_IN_PAGE) == Some(&row);
        let tab_index = move || if is_current() || is_first { "0" } else { "-1" };
        let measure = profile.measure.get();
        let cell = |(index, Figure { text, heat, .. }): (usize, &Figure)| {
            // An opened line's instructions are on another scale than the lines around them.
            let heat = if index == measure && !is_member { *heat } else { 0.0 };
            let class = match text.as_str() {
                _ if index == measure => "chosen heat",
                "0" | "–" => "zero",
                _ => "",
            };
            view! { <td class=class style=("--heat", heat.to_string())>{text.clone()}</td> }
        };
        view! {
            <tr
                class=class
                data-kind=if is_instruction { "instruction" } else { "line" }
                on:click=move |_| self.select(row)
                on:keydown=move |event| self.press(row, &event)
                on:mouseenter=move |_| hover_line(profile.pane.app, line)
            >
                <td>
                    <button
                        type="button"
                        title=text.clone()
                        tabindex=tab_index
                        aria-current=move || is_current().to_string()
                    >
                        {small(if is_member { "" } else { label })}" "<code>{text.clone()}</code>
                    </button>
                </td>
                {figures.iter().enumerate().map(cell).collect_view()}
            </tr>
        }
        .into_any()
    }

    fn pager(self) -> Option<AnyView> {
        let pages = self.rows.read().len().div_ceil(ROWS_IN_PAGE);
        let turn = move |by| self.page.set((self.page.get_untracked() + by) % pages);
        let place = move || small(format!("Page {} of {pages}", self.page.get() + 1));
        (pages > 1).then(|| {
            let previous = button("Previous", move || turn(pages - 1));
            view! { <div class="line">{previous}{button("Next", move || turn(1))}{place}</div> }
                .into_any()
        })
    }
}
