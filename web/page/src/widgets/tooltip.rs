//! The one floating tooltip, which explains an opcode or takes a machine word apart.

use core_listing::BitField;
use leptos::prelude::*;

use crate::state::App;

/// The room that the style sheet gives it.
const WIDTH: f64 = 380.0;
/// From what it explains, and from the edge of the page.
const GAP: f64 = 4.0;
/// Below this share of the page's height, it goes above what it explains.
const LOW_ON_PAGE: f64 = 0.7;

#[derive(Clone, PartialEq)]
pub enum Tip {
    Term { name: String, about: String },
    Fields(Vec<BitField>),
}

#[derive(Clone, PartialEq)]
pub struct Tooltip {
    pub tip: Tip,
    /// The left end of the element that it explains, and that element's top and bottom.
    pub anchor: (f64, f64, f64),
}

impl Tip {
    pub fn view(self) -> AnyView {
        match self {
            Tip::Term { name, about } => view! { <p><code>{name}</code>" "{about}</p> }.into_any(),
            Tip::Fields(fields) => {
                // The highest bits are on the left, as a number is written.
                let fields = fields.into_iter().rev().map(field).collect_view();
                view! { <div class="fields">{fields}</div> }.into_any()
            }
        }
    }
}

fn field(BitField { name, first_bit, bits, value }: BitField) -> AnyView {
    let last_bit = u32::from(first_bit) + u32::from(bits.max(1)) - 1;
    let range = if bits > 1 { format!("{last_bit}:{first_bit}") } else { first_bit.to_string() };
    let value = format!("{value:#x}");
    view! { <span><small>{range}</small><b>{name.into_owned()}</b><code>{value}</code></span> }
        .into_any()
}

pub fn tooltip(app: App) -> AnyView {
    let draw = |Tooltip { tip, anchor: (left, top, bottom) }| {
        let page = document().document_element();
        let (width, height) =
            page.map_or((0, 0), |page| (page.client_width(), page.client_height()));
        let is_above = bottom > f64::from(height) * LOW_ON_PAGE;
        let left = left.min(f64::from(width) - WIDTH - 2.0 * GAP).max(GAP);
        let top = if is_above { top - GAP } else { bottom + GAP };
        view! {
            <div
                class="tooltip"
                role="tooltip"
                class:above=is_above
                style:left=format!("{left}px")
                style:top=format!("{top}px")
            >
                {tip.view()}
            </div>
        }
    };
    (move || app.tooltip.get().map(draw)).into_any()
}
