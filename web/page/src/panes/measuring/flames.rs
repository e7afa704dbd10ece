//! The cost by inlined function, as a flame graph that can be zoomed.

use leptos::prelude::*;
use model::Shared;
use model::measured::{Flame, MEASURES, ProfileReport};

use super::length;
use super::profile::ProfilePane;
use super::selection::{hover_line, select_line, span_of};
use crate::widgets::button;

/// A bar that is a smaller share of the view could not be seen. Zooming in on its caller shows it.
const LEAST_WIDTH: f32 = 0.004;

#[derive(Clone, Copy)]
struct Graph {
    profile: ProfilePane,
    /// Both are places in the report's `flames`.
    picked: RwSignal<Option<usize>>,
    zoomed: RwSignal<Option<usize>>,
}

pub fn graph(profile: ProfilePane, report: Shared<ProfileReport>) -> AnyView {
    let this = Graph { profile, picked: RwSignal::default(), zoomed: RwSignal::default() };
    let for_bars = report.clone();
    let caption = move || {
        let measure = profile.measure.get();
        let unit = MEASURES[measure].unit;
        match this.picked.get() {
            Some(picked) => format!("{}.", report.flames[picked].bars[measure].description),
            None if report.flames.iter().all(|flame| flame.bars[measure].width == 0.0) => {
                format!("The run has no {unit}.")
            }
            None => format!(
                "Each inlined call is below its caller, as wide as its {unit}. \
                 The more of that is its own code, the stronger its colour."
            ),
        }
    };
    let zoom = move || {
        let picked = this.picked.get()?;
        let is_zoomed = this.zoomed.get() == Some(picked);
        let label = if is_zoomed { "Show all" } else { "Zoom in" };
        Some(button(label, move || this.zoomed.set((!is_zoomed).then_some(picked))))
    };
    view! {
        {move || this.bars(&for_bars.flames)}
        <div class="line"><small role="status">{caption}</small>{zoom}</div>
    }
    .into_any()
}

impl Graph {
    fn bars(self, flames: &[Flame]) -> AnyView {
        let measure = self.profile.measure.get();
        let zoomed = self.zoomed.get().map(|index| &flames[index].bars[measure]);
        let (view_start, view_width) =
            zoomed.filter(|bar| bar.width > 0.0).map_or((0.0, 1.0), |bar| (bar.start, bar.width));
        let mut bars = Vec::new();
        let mut rows = 0;
        for (index, flame) in flames.iter().enumerate() {
            // The callers of the zoomed call reach beyond the view on both sides.
            let bar = &flame.bars[measure];
            let [left, right] = [bar.start, bar.start + bar.width]
                .map(|edge| ((edge - view_start) / view_width).clamp(0.0, 1.0));
            if right - left > LEAST_WIDTH {
                bars.push(self.bar(index, flame, left, right - left));
                rows = rows.max(flame.depth + 1);
            }
        }
        let height = ("--rows", rows.to_string());
        view! {
            <div class="flames" role="group" aria-label="Flame graph" style=height>
                {bars}
            </div>
        }
        .into_any()
    }

    fn bar(self, index: usize, flame: &Flame, left: f32, width: f32) -> AnyView {
        let app = self.profile.pane.app;
        let bar = &flame.bars[self.profile.measure.get()];
        let site = span_of(&flame.site);
        let pick = move |_| {
            self.picked.set(Some(index));
            select_line(app, site);
        };
        view! {
            <button
                type="button"
                class=move || format!("heat {}", self.profile.emphasis(site))
                title=bar.description.clone()
                aria-label=bar.description.clone()
                style=("--row", flame.depth.to_string())
                style=("--heat", bar.heat.to_string())
                style=("left", length(left))
                style=("width", length(width))
                on:click=pick
                on:dblclick=move |_| self.zoomed.set(Some(index))
                on:mouseenter=move |_| hover_line(app, site)
                on:mouseleave=move |_| hover_line(app, None)
            >
                {flame.function.clone()}
            </button>
        }
        .into_any()
    }
}
