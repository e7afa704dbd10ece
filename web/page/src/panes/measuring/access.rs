//! One access to memory: a line from each lane to the LDS bank or the cache line that it touched.

use leptos::prelude::*;
use link::Measure;
use model::Shared;
use model::measured::{Access, CostRow, ProfileReport, Touched};

use super::profile::ProfilePane;
use super::selection::span_of;

/// In the drawing's own units.
const WIDTH: f32 = 480.0;
const LANES_TOP: f32 = 14.0;
const LANES_BOTTOM: f32 = 22.0;
const TOUCHED_TOP: f32 = 66.0;
const TOUCHED_BOTTOM: f32 = 82.0;
/// A cache line's box is no wider, so that a few lines look like few.
const WIDEST_BOX: f32 = 60.0;

/// That of the selected instruction, or else the costliest of the selected lines, so that a click
/// in the editor is enough to see one.
pub fn selected(profile: ProfilePane, report: Shared<ProfileReport>) -> AnyView {
    let drawing = move || {
        let selected = profile.selected.get();
        let is_candidate =
            |row: &&CostRow| row.access.is_some() && selected.hold(span_of(&row.place));
        let cycles = |row: &CostRow| row.figures[Measure::Cycles as usize].heat;
        let row = match profile.instruction.get() {
            Some(index) => report.instructions.get(index)?,
            None => {
                let candidates = report.instructions.iter().filter(is_candidate);
                candidates.rev().max_by(|first, second| cycles(first).total_cmp(&cycles(second)))?
            }
        };
        Some(figure(&row.text, row.access.as_ref()?))
    };
    drawing.into_any()
}

/// The path of a box, which leaves a gap to its neighbours.
fn outline(left: f32, width: f32, top: f32, bottom: f32) -> String {
    format!("M{} {top}h{}V{bottom}H{0}z", left + 0.5, (width - 1.0).max(0.0))
}

fn figure(instruction: &str, access: &Access) -> AnyView {
    let lane_width = WIDTH / access.addresses.len() as f32;
    let mut active = String::new();
    let mut inactive = String::new();
    let mut addresses = String::new();
    for (lane, address) in access.addresses.iter().enumerate() {
        let path = if address.is_some() { &mut active } else { &mut inactive };
        *path += &outline(lane as f32 * lane_width, lane_width, LANES_TOP, LANES_BOTTOM);
        addresses += &address.map_or("– ".to_owned(), |address| format!("{address} "));
    }

    let count = access.touched.len() as f32;
    let box_width = (WIDTH / count).min(WIDEST_BOX);
    let margin = (WIDTH - box_width * count) / 2.0;
    let boxes =
        access.touched.iter().enumerate().map(|(index, it)| {
            touched(it, margin + index as f32 * box_width, box_width, lane_width)
        });
    view! {
        <figure class="access">
            <figcaption><code>{instruction.to_owned()}</code>{access.summary.clone()}</figcaption>
            <svg viewBox="0 0 480 98" role="img" aria-label="Each lane, and what it touched">
                <text y="10">{format!("Lanes 0 to {}", access.addresses.len() - 1)}</text>
                <path class="lane" d=active />
                <path class="empty-part" d=inactive />
                {boxes.collect_view()}
                <text y="95">{access.legend.clone()}</text>
            </svg>
            <details><summary>"Byte addresses, by lane"</summary><code>{addresses}</code></details>
        </figure>
    }
    .into_any()
}

fn touched(touched: &Touched, left: f32, width: f32, lane_width: f32) -> AnyView {
    let middle = left + width / 2.0;
    let wire = |&lane: &u8| {
        format!("M{} {LANES_BOTTOM}L{middle} {TOUCHED_TOP}", (f32::from(lane) + 0.5) * lane_width)
    };
    let wires: String = touched.lanes.iter().map(wire).collect();
    let used_width = 1.0 + (width - 1.0) * touched.used;
    let label = if touched.depth > 0 { touched.depth.to_string() } else { String::new() };
    // The macro would take `<title>` for HTML's.
    let title = leptos::svg::title().child(touched.title.clone());
    view! {
        <g class=if touched.is_costly { "target costly" } else { "target" }>
            {title}
            <path class="wires" d=wires />
            <path class="empty-part" d=outline(left, width, TOUCHED_TOP, TOUCHED_BOTTOM) />
            <path d=outline(left, used_width, TOUCHED_TOP, TOUCHED_BOTTOM) />
            <text x=middle.to_string() y="78">{label}</text>
        </g>
    }
    .into_any()
}
