//! The rows in view of a sheet that is shown as text.
//!
//! A keystroke redraws them all. So they share one effect, which touches only the parts that changed.

use std::collections::BTreeMap;

use leptos::html::{Div, Span};
use leptos::prelude::*;
use model::diff::Change;
use model::sheet::Sheet;
use web_sys::{Element, MouseEvent};

use super::{Emphasis, Margin, Viewer, line};
use crate::host;
use crate::panes::findings;

const PRESSURE_TITLE: &str = "Live VGPRs; on R600, live channels, of which a GPR has four";

#[derive(Clone, Copy)]
pub struct Rows {
    viewer: Viewer,
    margin: Option<Margin>,
    in_view: StoredValue<BTreeMap<usize, Row>>,
    added: Trigger,
}

impl Rows {
    pub fn new(viewer: Viewer, margin: Option<Margin>) -> Self {
        let this = Self { viewer, margin, in_view: StoredValue::default(), added: Trigger::new() };
        Effect::new(move || this.redraw());
        this
    }

    pub fn view(self, index: usize) -> AnyView {
        let Self { viewer, margin, in_view, added } = self;
        let row = Row::default();
        let Row { whole, pressure, address, words, text, .. } = row;
        in_view.write_value().insert(index, row);
        added.notify();
        on_cleanup(move || drop(in_view.try_update_value(|rows| rows.remove(&index))));
        let breakpoint = margin.map(|margin| {
            let toggle = move |event: MouseEvent| {
                event.stop_propagation();
                margin.toggle.run(index);
            };
            view! { <span class="breakpoint" class:set=move || margin.breakpoints.read().contains(&index) on:click=toggle /> }
        });
        view! {
            <div
                class="row"
                node_ref=whole
                on:mouseover=move |event| viewer.point_at(index, &event)
                on:click=move |event| viewer.select_or_extend(index, event.shift_key())
            >
                {breakpoint}
                <span class="pressure" title=PRESSURE_TITLE node_ref=pressure />
                <span class="address" node_ref=address />
                <span class="words" node_ref=words />
                <span node_ref=text />
            </div>
        }
        .into_any()
    }

    fn redraw(self) {
        self.added.track();
        let viewer = self.viewer;
        let scene = Scene {
            sheet: &viewer.sheet.get(),
            emphasis: viewer.emphasis(),
            matches: &viewer.matches.read(),
            current: self.margin.and_then(|margin| margin.current.get()),
            marked: viewer.value.get(),
            is_aco: viewer.pane.config.read_untracked().kind == link::PaneKind::Aco,
        };
        for (&index, row) in self.in_view.write_value().iter_mut() {
            row.draw(scene.look(index));
        }
    }
}

/// All that decides how the rows look.
struct Scene<'a> {
    sheet: &'a Sheet,
    emphasis: Emphasis,
    matches: &'a [usize],
    current: Option<usize>,
    marked: Option<u32>,
    is_aco: bool,
}

/// The style sheet draws `kinds`, `finding`, `live` and `address`, so that they are never copied with the text.
#[derive(Default)]
struct Look {
    classes: [&'static str; 6],
    /// ACO prints a block's kinds at the end of a long comment, which a narrow pane cuts off.
    kinds: Option<String>,
    finding: Option<String>,
    /// The live vector registers, and their share of the peak in percent.
    live: Option<(u32, u64)>,
    address: Option<u32>,
    words: Vec<u32>,
    pieces: String,
}

impl Scene<'_> {
    fn look(&self, row: usize) -> Look {
        let sheet = self.sheet;
        let change = match sheet.change(row) {
            Change::Same => "",
            Change::Reallocated => "reallocated",
            Change::Removed => "removed",
            Change::Added => "added",
        };
        let found = if self.matches.binary_search(&row).is_ok() { "found" } else { "" };
        let current = if self.current == Some(row) { "current" } else { "" };
        let flag = sheet.flag(row);
        let verdict = flag.map_or("", |flag| findings::class_of(flag.verdict));
        let classes =
            ["row", change, found, current, verdict, self.emphasis.class_of(row..row + 1)];
        let Some(line) = sheet.line(row) else { return Look { classes, ..Look::default() } };
        let percent = |count: u32| u64::from(count) * 100 / u64::from(sheet.peak.vector.max(1));
        Look {
            classes,
            kinds: self.is_aco.then(|| self.block_kinds(row)).flatten(),
            finding: flag.map(|flag| flag.message.clone()),
            live: line.pressure.map(|pressure| (pressure.vector, percent(pressure.vector))),
            address: line.address.filter(|_| !line.words.is_empty()),
            words: line.words.clone(),
            pieces: line::pieces(line, self.marked),
        }
    }

    fn block_kinds(&self, row: usize) -> Option<String> {
        let at =
            self.sheet.blocks.binary_search_by_key(&(row as u32), |block| block.first_line).ok()?;
        Some(self.sheet.blocks[at].kinds.join(" · ")).filter(|kinds| !kinds.is_empty())
    }
}

#[derive(Default)]
struct Row {
    whole: NodeRef<Div>,
    pressure: NodeRef<Span>,
    address: NodeRef<Span>,
    words: NodeRef<Span>,
    text: NodeRef<Span>,
    look: Look,
}

impl Row {
    /// `None` if its elements are not in the document.
    fn draw(&mut self, new: Look) -> Option<()> {
        let (old, whole) = (&self.look, || self.whole.try_get_untracked().flatten());
        let part = |span: NodeRef<Span>| span.try_get_untracked().flatten();
        if new.classes != old.classes {
            whole()?.set_class_name(&new.classes.join(" "));
        }
        if new.kinds != old.kinds {
            set_data(&*whole()?, "data-kinds", new.kinds.clone());
        }
        if new.finding != old.finding {
            set_data(&*whole()?, "data-finding", new.finding.clone());
        }
        if new.live != old.live {
            let pressure = part(self.pressure)?;
            set_data(&pressure, "data-live", new.live.map(|(count, _)| count.to_string()));
            pressure.style(("--fill", format!("{}%", new.live.map_or(0, |(_, percent)| percent))));
        }
        if new.address != old.address {
            set_data(
                &*part(self.address)?,
                "data-address",
                new.address.map(|address| format!("{address:04x}")),
            );
        }
        if new.words != old.words {
            let digits: String = new.words.iter().map(|word| format!("{word:08x} ")).collect();
            host::draw_line(&*part(self.words)?, &digits);
        }
        if new.pieces != old.pieces {
            host::draw_line(&*part(self.text)?, &new.pieces);
        }
        self.look = new;
        Some(())
    }
}

fn set_data(element: &Element, name: &str, value: Option<String>) {
    let _ = match value {
        Some(value) => element.set_attribute(name, &value),
        None => element.remove_attribute(name),
    };
}
