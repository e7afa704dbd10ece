//! The gap between two panes or two columns, which the pointer and the arrow keys move.

use leptos::prelude::*;
use link::View;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::edit::Edit;
use crate::state::App;

// Both are fractions of the room that the two neighbours have together.
const SMALLEST_FRACTION: f64 = 0.08;
const KEY_STEP: f64 = 0.04;

/// Beside the column, or the pane, with this key.
#[derive(Clone, Copy)]
pub enum Border {
    LeftOf(u32),
    Above(u32),
}

/// The first item that is wanted, after the item before it.
fn with_predecessor<T>(items: &mut [T], is_wanted: impl Fn(&T) -> bool) -> Option<[&mut T; 2]> {
    let index = items.iter().position(is_wanted)?;
    items.get_disjoint_mut([index.checked_sub(1)?, index]).ok()
}

impl Border {
    /// The shares of what lies before and after the border.
    fn shares(self, view: &mut View) -> Option<[&mut u16; 2]> {
        match self {
            Self::LeftOf(key) => {
                let columns = with_predecessor(&mut view.columns, |column| column.key.0 == key)?;
                Some(columns.map(|column| &mut column.share))
            }
            Self::Above(key) => view.columns.iter_mut().find_map(|column| {
                let panes = with_predecessor(&mut column.panes, |pane| pane.key.0 == key)?;
                Some(panes.map(|pane| &mut pane.share))
            }),
        }
    }

    /// How much of the two neighbours' room the first has.
    fn fraction(self, app: App) -> f64 {
        let mut view = app.view.get();
        let Some(shares) = self.shares(&mut view) else { return 0.5 };
        let [before, after] = shares.map(|share| f64::from(*share));
        before / (before + after).max(1.0)
    }

    fn set_fraction(self, app: App, fraction: f64) {
        let fraction = fraction.clamp(SMALLEST_FRACTION, 1.0 - SMALLEST_FRACTION);
        app.view.edit(|view| {
            let Some([before, after]) = self.shares(view) else { return };
            let total = before.saturating_add(*after);
            *before = (f64::from(total) * fraction).round() as u16;
            *after = total - *before;
        });
    }

    /// The fraction that would put the border under the pointer.
    fn fraction_at(self, event: &PointerEvent) -> Option<f64> {
        let splitter = event_target::<Element>(event);
        let before = splitter.previous_element_sibling()?.get_bounding_client_rect();
        let after = splitter.next_element_sibling()?.get_bounding_client_rect();
        let (pointer, room) = match self {
            Self::LeftOf(_) => (event.client_x(), before.left()..after.right()),
            Self::Above(_) => (event.client_y(), before.top()..after.bottom()),
        };
        Some((f64::from(pointer) - room.start) / (room.end - room.start))
    }
}

pub fn splitter(app: App, border: Border) -> AnyView {
    let grab = |event: PointerEvent| {
        event.prevent_default();
        let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
    };
    let drag = move |event: PointerEvent| {
        if event_target::<Element>(&event).has_pointer_capture(event.pointer_id())
            && let Some(fraction) = border.fraction_at(&event)
        {
            border.set_fraction(app, fraction);
        }
    };
    let nudge = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => border.set_fraction(app, border.fraction(app) - KEY_STEP),
        "ArrowRight" | "ArrowDown" => border.set_fraction(app, border.fraction(app) + KEY_STEP),
        _ => {}
    };
    let orientation = match border {
        Border::LeftOf(_) => "vertical",
        Border::Above(_) => "horizontal",
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label="Resize"
            aria-orientation=orientation
            aria-valuenow=move || format!("{:.0}", border.fraction(app) * 100.0)
            on:pointerdown=grab
            on:pointermove=drag
            on:keydown=nudge
        />
    }
    .into_any()
}
