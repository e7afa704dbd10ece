//! The cycles of each pixel over the picture, or those of each workgroup.

use leptos::html::Canvas;
use leptos::prelude::*;
use model::Shared;
use model::measured::{HeatMap, whole};
use run_data::Picture;
use web_sys::{Element, KeyboardEvent, MouseEvent};

use super::{length, small};
use crate::host;
use crate::widgets::checkbox;

/// How many cells an arrow key moves the cursor while Shift is held.
const LONG_STRIDE: i32 = 10;

pub fn map(map: Option<Shared<HeatMap>>) -> AnyView {
    let Some(map) = map else { return small("The run has no pixels and no workgroups.") };
    let Picture { width, height, .. } = map.alone;
    let [least, most] = map.range.map(|cycles| whole(cycles.into()));
    let shows_picture = RwSignal::new(true);
    let switch = map.over_picture.is_some().then(|| {
        checkbox("Show the picture below it", shows_picture.into(), move |on| shows_picture.set(on))
    });
    let canvas = NodeRef::<Canvas>::new();
    let painted = map.clone();
    Effect::new(move || {
        let over_picture = painted.over_picture.as_ref().filter(|_| shows_picture.get());
        if let Some(canvas) = canvas.get() {
            host::paint(&canvas, width, height, &over_picture.unwrap_or(&painted.alone).rgba);
        }
    });

    let cursor = RwSignal::new(None::<[u32; 2]>);
    let put_cursor = move |x: i32, y: i32| {
        cursor.set(Some([(x.max(0) as u32).min(width - 1), (y.max(0) as u32).min(height - 1)]));
    };
    let point = move |event: MouseEvent| {
        let area = event_target::<Element>(&event).get_bounding_client_rect();
        let x = f64::from(event.offset_x()) / area.width() * f64::from(width);
        let y = f64::from(event.offset_y()) / area.height() * f64::from(height);
        put_cursor(x as i32, y as i32);
    };
    let press = move |event: KeyboardEvent| {
        let [x, y] = cursor.get_untracked().unwrap_or([width / 2, height / 2]).map(|it| it as i32);
        let stride = if event.shift_key() { LONG_STRIDE } else { 1 };
        match event.key().as_str() {
            "ArrowLeft" => put_cursor(x - stride, y),
            "ArrowRight" => put_cursor(x + stride, y),
            "ArrowUp" => put_cursor(x, y - stride),
            "ArrowDown" => put_cursor(x, y + stride),
            _ => return,
        }
        event.prevent_default();
    };
    let ring = move || {
        let [x, y] = cursor.get()?;
        let middle = |cell: u32, count: u32| length((cell as f32 + 0.5) / count as f32);
        Some(view! { <i style=("left", middle(x, width)) style=("top", middle(y, height)) /> })
    };
    let reading = move || match cursor.get() {
        Some(cell) => map.describe_cell(cell),
        None => "Point at the map to read it.".to_owned(),
    };
    view! {
        <div class="heat-map">
            <div class="frame" style=("--aspect", format!("{width} / {height}"))>
                <canvas
                    node_ref=canvas
                    tabindex="0"
                    role="img"
                    aria-label="Heat map of estimated cycles. The arrow keys move a cursor over it."
                    on:mousemove=point
                    on:keydown=press
                />
                {ring}
            </div>
            <div class="line">
                {small(least)}<span class="ramp" />{small(format!("{most} estimated cycles"))}
            </div>
            <small role="status">{reading}</small>
            {switch}
        </div>
    }
    .into_any()
}
