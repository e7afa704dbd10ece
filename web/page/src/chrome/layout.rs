//! Columns of panes, with splitters between them that the pointer and the arrow keys move.

use leptos::prelude::*;
use link::{Column, PaneKind, View};
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::edit::Edit;
use crate::state::App;

const SMALLEST_FRACTION: f64 = 0.08;
const KEY_STEP: f64 = 0.04;

/// Columns and panes are known by their keys, so each keeps its state while others come and go.
pub fn layout(app: App, pane: fn(App, u32, PaneKind) -> AnyView) -> AnyView {
    let columns = Memo::new(move |_| {
        app.view.read().columns.iter().map(|column| column.key.0).collect::<Vec<_>>()
    });
    view! {
        <main class:focused=move || app.view.read().panes().any(|pane| pane.maximised)>
            <For each=move || columns.get() key=|&key| key children=move |key| column(app, key, columns, pane) />
            {move || columns.read().is_empty().then(|| view! { <p class="empty">"No pane is open. Add one from the Panes menu."</p> })}
        </main>
    }
    .into_any()
}

fn column(
    app: App,
    key: u32,
    columns: Memo<Vec<u32>>,
    pane: fn(App, u32, PaneKind) -> AnyView,
) -> AnyView {
    let is_this = move |column: &&Column| column.key.0 == key;
    let panes = Memo::new(move |_| {
        let view = app.view.read();
        let panes = view.columns.iter().filter(is_this).flat_map(|column| &column.panes);
        panes.map(|pane| (pane.key.0, pane.kind)).collect::<Vec<_>>()
    });
    let cell = move |(key, kind)| {
        let is_first = Memo::new(move |_| panes.read().first() == Some(&(key, kind)));
        (move || (!is_first.get()).then(|| splitter(app, Border::Above(key))), pane(app, key, kind))
    };
    let is_first = Memo::new(move |_| columns.read().first() == Some(&key));
    let share = move || {
        app.view
            .read()
            .columns
            .iter()
            .find(is_this)
            .map_or(1, |column| column.share.max(1))
            .to_string()
    };
    view! {
        {move || (!is_first.get()).then(|| splitter(app, Border::LeftOf(key)))}
        <div class="column" style=("--share", share)><For each=move || panes.get() key=|&cell| cell children=cell /></div>
    }
    .into_any()
}

/// Beside the column, or the pane, with this key.
#[derive(Clone, Copy)]
enum Border {
    LeftOf(u32),
    Above(u32),
}

impl Border {
    /// The shares of what lies before and after the border.
    fn shares(self, view: &mut View) -> Option<[&mut u16; 2]> {
        match self {
            Self::LeftOf(key) => {
                let after = view.columns.iter().position(|column| column.key.0 == key)?;
                Some(
                    view.columns
                        .get_disjoint_mut([after.checked_sub(1)?, after])
                        .ok()?
                        .map(|column| &mut column.share),
                )
            }
            Self::Above(key) => view.columns.iter_mut().find_map(|column| {
                let after = column.panes.iter().position(|pane| pane.key.0 == key)?;
                Some(
                    column
                        .panes
                        .get_disjoint_mut([after.checked_sub(1)?, after])
                        .ok()?
                        .map(|pane| &mut pane.share),
                )
            }),
        }
    }

    /// How much of the two neighbours' room the first has.
    fn fraction(self, app: App) -> f64 {
        let fraction = |[before, after]: [&mut u16; 2]| {
            f64::from(*before) / (f64::from(*before) + f64::from(*after)).max(1.0)
        };
        self.shares(&mut app.view.get()).map_or(0.5, fraction)
    }

    fn set_fraction(self, app: App, fraction: f64) {
        app.view.edit(|view| {
            let Some([before, after]) = self.shares(view) else { return };
            let total = before.saturating_add(*after);
            *before = (f64::from(total)
                * fraction.clamp(SMALLEST_FRACTION, 1.0 - SMALLEST_FRACTION))
            .round() as u16;
            *after = total - *before;
        });
    }

    fn fraction_at(self, event: &PointerEvent) -> Option<f64> {
        let splitter = event_target::<Element>(event);
        let before = splitter.previous_element_sibling()?.get_bounding_client_rect();
        let after = splitter.next_element_sibling()?.get_bounding_client_rect();
        Some(match self {
            Self::LeftOf(_) => {
                (f64::from(event.client_x()) - before.left()) / (after.right() - before.left())
            }
            Self::Above(_) => {
                (f64::from(event.client_y()) - before.top()) / (after.bottom() - before.top())
            }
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
