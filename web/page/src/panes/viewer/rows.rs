//! The rows in view of a listing that is shown as text.
//!
//! A keystroke redraws them all. So they share one effect, which touches only the parts that
//! changed.

use std::collections::BTreeMap;

use leptos::html::{Div, Span};
use leptos::prelude::*;
use model::diff::Change;
use model::lazy_listing::LazyListing;
use web_sys::{Element, MouseEvent};

use super::{Emphasis, Gutter, Viewer, line};
use crate::host;
use crate::panes::findings;

const PRESSURE_TITLE: &str = "Live VGPRs; on R600, live channels, of which a GPR has four";

#[derive(Clone, Copy)]
pub struct Rows {
    viewer: Viewer,
    gutter: Option<Gutter>,
    in_view: StoredValue<BTreeMap<usize, Row>>,
    added: Trigger,
}

impl Rows {
    pub fn new(viewer: Viewer, gutter: Option<Gutter>) -> Self {
        let this = Self { viewer, gutter, in_view: StoredValue::default(), added: Trigger::new() };
        Effect::new(move || this.redraw());
        this
    }

    pub fn view(self, index: usize) -> AnyView {
        let Self { viewer, gutter, in_view, added } = self;
        let row = Row::default();
        let Row { whole, pressure, address, words, text, .. } = row;
        in_view.write_value().insert(index, row);
        added.notify();
        on_cleanup(move || {
            in_view.try_update_value(|rows| rows.remove(&index));
        });
        let breakpoint = gutter.map(|gutter| {
            let toggle = move |event: MouseEvent| {
                event.stop_propagation();
                gutter.toggle.run(index);
            };
            let is_set = move || gutter.breakpoints.read().contains(&index);
            view! { <span class="breakpoint" class:set=is_set on:click=toggle /> }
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
        let context = RowContext {
            listing: &viewer.listing.get(),
            emphasis: viewer.emphasis(),
            matches: &viewer.matches.read(),
            current: self.gutter.and_then(|gutter| gutter.current.get()),
            marked: viewer.value.get(),
            is_aco: viewer.pane.config.read_untracked().kind == link::PaneKind::Aco,
        };
        for (&index, row) in self.in_view.write_value().iter_mut() {
            row.draw(context.appearance(index));
        }
    }
}

/// All that decides how the rows look.
struct RowContext<'a> {
    listing: &'a LazyListing,
    emphasis: Emphasis,
    matches: &'a [usize],
    current: Option<usize>,
    marked: Option<u32>,
    is_aco: bool,
}

/// The style sheet draws `kinds`, `finding`, `live` and `address`, so that they are never copied
/// with the text.
#[derive(Default)]
struct Appearance {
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

impl RowContext<'_> {
    fn appearance(&self, row: usize) -> Appearance {
        let listing = self.listing;
        let change = match listing.change(row) {
            Change::Same => "",
            Change::Reallocated => "reallocated",
            Change::Removed => "removed",
            Change::Added => "added",
        };
        let found = if self.matches.binary_search(&row).is_ok() { "found" } else { "" };
        let current = if self.current == Some(row) { "current" } else { "" };
        let flag = listing.flag(row);
        let verdict = flag.map_or("", |flag| findings::class_of(flag.verdict));
        let classes =
            ["row", change, found, current, verdict, self.emphasis.class_of(row..row + 1)];
        let Some(line) = listing.line(row) else {
            return Appearance { classes, ..Appearance::default() };
        };
        let percent = |count: u32| u64::from(count) * 100 / u64::from(listing.peak.vector.max(1));
        Appearance {
            classes,
            kinds: if self.is_aco { self.block_kinds(row) } else { None },
            finding: flag.map(|flag| flag.message.clone()),
            live: line.pressure.map(|pressure| (pressure.vector, percent(pressure.vector))),
            address: line.address_of_words(),
            words: line.words.clone(),
            pieces: line::pieces(line, self.marked),
        }
    }

    /// Those of the block that starts at this row.
    fn block_kinds(&self, row: usize) -> Option<String> {
        let blocks = &self.listing.blocks;
        let index = blocks.binary_search_by_key(&(row as u32), |block| block.first_line).ok()?;
        let kinds = &blocks[index].kinds;
        (!kinds.is_empty()).then(|| kinds.join(" · "))
    }
}

#[derive(Default)]
struct Row {
    whole: NodeRef<Div>,
    pressure: NodeRef<Span>,
    address: NodeRef<Span>,
    words: NodeRef<Span>,
    text: NodeRef<Span>,
    appearance: Appearance,
}

impl Row {
    /// `None` if its elements are not in the document.
    fn draw(&mut self, new: Appearance) -> Option<()> {
        let old = &self.appearance;
        let whole = || self.whole.try_get_untracked().flatten();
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
            let address = new.address.map(|address| format!("{address:04x}"));
            set_data(&*part(self.address)?, "data-address", address);
        }
        if new.words != old.words {
            let digits: String = new.words.iter().map(|word| format!("{word:08x} ")).collect();
            host::draw_line(&*part(self.words)?, &digits);
        }
        if new.pieces != old.pieces {
            host::draw_line(&*part(self.text)?, &new.pieces);
        }
        self.appearance = new;
        Some(())
    }
}

fn set_data(element: &Element, name: &str, value: Option<String>) {
    let _ = match value {
        Some(value) => element.set_attribute(name, &value),
        None => element.remove_attribute(name),
    };
}
