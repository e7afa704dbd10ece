//! The one floating tooltip, which explains an opcode or takes a machine word apart.

use core_listing::BitField;
use leptos::prelude::*;

use crate::state::App;

/// The room that the style sheet gives it.
const WIDTH: f64 = 380.0;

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
                view! { <div class="fields">{fields.into_iter().rev().map(field).collect_view()}</div> }.into_any()
            }
        }
    }
}

fn field(BitField { name, first_bit, bits, value }: BitField) -> AnyView {
    let last_bit = u32::from(first_bit) + u32::from(bits.max(1)) - 1;
    let range = if bits > 1 { format!("{last_bit}:{first_bit}") } else { first_bit.to_string() };
    view! { <span><small>{range}</small><b>{name.into_owned()}</b><code>{format!("{value:#x}")}</code></span> }
        .into_any()
}

pub fn tooltip(app: App) -> AnyView {
    let draw = |Tooltip { tip, anchor: (left, top, bottom) }| {
        let page = document().document_element();
        let (width, height) =
            page.map_or((0, 0), |page| (page.client_width(), page.client_height()));
        let is_above = bottom > f64::from(height) * 0.7;
        let left = format!("{}px", left.min(f64::from(width) - WIDTH - 8.0).max(4.0));
        let top = format!("{}px", if is_above { top - 4.0 } else { bottom + 4.0 });
        view! { <div class="tooltip" role="tooltip" class:above=is_above style:left=left style:top=top>{tip.view()}</div> }
    };
    (move || app.tooltip.get().map(draw)).into_any()
}
