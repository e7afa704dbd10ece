//! Columns of panes, with splitters between them that the pointer and the arrow keys move.

use leptos::prelude::*;
use link::{PaneKind, View};
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::panes::Place;
use crate::state::App;

const SMALLEST_FRACTION: f64 = 0.08;
const KEY_STEP: f64 = 0.04;

pub fn layout(app: App, pane: fn(App, Place, PaneKind) -> AnyView) -> AnyView {
    let columns = Memo::new(move |_| app.view.read().columns.len());
    let column = move |column: usize| {
        let kinds = Memo::new(move |_| {
            let view = app.view.read();
            view.columns
                .get(column)
                .iter()
                .flat_map(|column| &column.panes)
                .map(|pane| pane.kind)
                .enumerate()
                .collect::<Vec<_>>()
        });
        let cell = move |(row, kind): (usize, PaneKind)| {
            (
                (row > 0).then(|| splitter(app, Border::Above(Place { column, row }))),
                pane(app, Place { column, row }, kind),
            )
        };
        let share = move || app.view.read().columns.get(column).map_or(1, |column| column.share.max(1)).to_string();
        view! {
            {(column > 0).then(|| splitter(app, Border::LeftOf(column)))}
            <div class="column" style=("--share", share)><For each=move || kinds.get() key=|&cell| cell children=cell /></div>
        }
    };
    view! {
        <main class:focused=move || app.view.read().panes().any(|pane| pane.maximised)>
            <For each=move || 0..columns.get() key=|&index| index children=column />
            {move || (columns.get() == 0).then(|| view! { <p class="empty">"No pane is open. Add one from the Panes menu."</p> })}
        </main>
    }
    .into_any()
}

#[derive(Clone, Copy)]
enum Border {
    LeftOf(usize),
    Above(Place),
}

impl Border {
    /// The shares of what lies before and after the border.
    fn shares(self, view: &mut View) -> Option<[&mut u16; 2]> {
        Some(match self {
            Self::LeftOf(column) => {
                view.columns.get_disjoint_mut([column - 1, column]).ok()?.map(|column| &mut column.share)
            }
            Self::Above(Place { column, row }) => {
                view.columns.get_mut(column)?.panes.get_disjoint_mut([row - 1, row]).ok()?.map(|pane| &mut pane.share)
            }
        })
    }

    /// How much of the two neighbours' room the first has.
    fn fraction(self, app: App) -> f64 {
        let fraction =
            |[before, after]: [&mut u16; 2]| f64::from(*before) / (f64::from(*before) + f64::from(*after)).max(1.0);
        self.shares(&mut app.view.get()).map_or(0.5, fraction)
    }

    fn set_fraction(self, app: App, fraction: f64) {
        if let Some([before, after]) = self.shares(&mut app.view.write()) {
            let total = before.saturating_add(*after);
            *before = (f64::from(total) * fraction.clamp(SMALLEST_FRACTION, 1.0 - SMALLEST_FRACTION)).round() as u16;
            *after = total - *before;
        }
    }

    fn fraction_at(self, event: &PointerEvent) -> Option<f64> {
        let splitter = event_target::<Element>(event);
        let before = splitter.previous_element_sibling()?.get_bounding_client_rect();
        let after = splitter.next_element_sibling()?.get_bounding_client_rect();
        Some(match self {
            Self::LeftOf(_) => (f64::from(event.client_x()) - before.left()) / (after.right() - before.left()),
            Self::Above(_) => (f64::from(event.client_y()) - before.top()) / (after.bottom() - before.top()),
        })
    }
}

fn splitter(app: App, border: Border) -> AnyView {
    let grab = |event: PointerEvent| {
        event.prevent_default();
        let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
    };
    let drag = move |event: PointerEvent| {
        if event_target::<Element>(&event).has_pointer_capture(event.pointer_id()) {
            border.fraction_at(&event).inspect(|&fraction| border.set_fraction(app, fraction));
        }
    };
    let nudge = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => border.set_fraction(app, border.fraction(app) - KEY_STEP),
        "ArrowRight" | "ArrowDown" => border.set_fraction(app, border.fraction(app) + KEY_STEP),
        _ => {}
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label="Resize"
            aria-orientation=if matches!(border, Border::LeftOf(_)) { "vertical" } else { "horizontal" }
            aria-valuenow=move || format!("{:.0}", border.fraction(app) * 100.0)
            on:pointerdown=grab
            on:pointermove=drag
            on:keydown=nudge
        />
    }
    .into_any()
}
