//! Panning and zooming a graph or a picture. The camera is part of the pane's settings, and so of a
//! link.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use link::Camera;
use web_sys::{KeyboardEvent, PointerEvent, WheelEvent};

use super::Viewer;
use crate::widgets::{Icon, button, icon_button, size_of};

const ZOOM_STEP: f64 = 1.25;
/// Turning the wheel by so many pixels zooms by a factor of e.
const WHEEL_PER_ZOOM: f64 = 300.0;
const PAN_STEP: f64 = 60.0;
/// A graph that is too wide for its pane starts no smaller than this, so that it can be read.
const LEGIBLE_ZOOM: f64 = 0.6;
const LEAST_ZOOM: f64 = 0.05;
const MOST_ZOOM: f64 = 3.0;
/// The room on each side of a graph that fits its pane.
const MARGIN: f64 = 12.0;

/// What the camera must know of a graph, whose middle is at x = 0.
#[derive(Default, PartialEq)]
pub struct Map {
    pub half_width: f64,
    pub height: f64,
    /// Where it looks first if the graph is too wide for the pane.
    pub opening_x: f64,
    pub stops: Vec<Stop>,
    /// The rows that Page Down goes through, in order.
    pub steps: Vec<usize>,
}

/// Where some rows of the listing are drawn.
#[derive(PartialEq)]
pub struct Stop {
    pub rows: Range<usize>,
    pub centre: f64,
    pub top: f64,
}

/// Shows `world` through a camera, above a foot with `legend` and the buttons that zoom.
pub fn canvas(
    viewer: Viewer,
    map: Memo<Map>,
    name: &str,
    world: AnyView,
    legend: AnyView,
) -> AnyView {
    let frame = NodeRef::<Div>::new();
    let viewport = Viewport::new(viewer, map, frame);
    // What was wanted before the graph was drawn must not move a camera that came with a link.
    Effect::watch(
        move || viewer.wanted.get(),
        move |row, _, _| row.and_then(|row| viewport.reveal(row)),
        false,
    );

    let drag = move |event: PointerEvent| {
        if event.buttons() == 1 {
            viewport.pan(f64::from(event.movement_x()), f64::from(event.movement_y()));
        }
    };
    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        match frame.get().map(|frame| frame.get_bounding_client_rect()) {
            Some(bounds) if event.ctrl_key() || event.meta_key() => {
                let x = f64::from(event.client_x()) - bounds.left() - bounds.width() / 2.0;
                let y = f64::from(event.client_y()) - bounds.top();
                viewport.zoom_about((-event.delta_y() / WHEEL_PER_ZOOM).exp(), (x, y));
            }
            _ => viewport.pan(-event.delta_x(), -event.delta_y()),
        }
    };
    let transform = move || {
        let (x, y, zoom) = viewport.get();
        format!("translate({x}px, {y}px) scale({zoom})")
    };
    view! {
        <div
            class="graph"
            node_ref=frame
            tabindex="0"
            role="group"
            aria-label=format!("{name}. Arrows pan; plus and minus zoom; Page Down selects.")
            on:pointermove=drag
            on:wheel=wheel
            on:keydown=move |event| viewport.press(&event)
            on:mouseleave=move |_| viewer.point_away()
        >
            <div class="world" style:transform=transform>{world}</div>
        </div>
        <div class="foot legend">
            {legend}
            {icon_button(Icon::Remove, "Zoom out", move || viewport.zoom(1.0 / ZOOM_STEP))}
            {icon_button(Icon::Add, "Zoom in", move || viewport.zoom(ZOOM_STEP))}
            {button("Fit", move || viewport.fit())}
        </div>
    }
    .into_any()
}

/// The part of the graph that the pane shows.
#[derive(Clone, Copy)]
struct Viewport {
    viewer: Viewer,
    map: Memo<Map>,
    size: RwSignal<(f64, f64)>,
    camera: Memo<Option<Camera>>,
}

impl Viewport {
    fn new(viewer: Viewer, map: Memo<Map>, frame: NodeRef<Div>) -> Self {
        Self { viewer, map, size: size_of(frame), camera: viewer.pane.watch(|pane| pane.camera) }
    }

    /// The camera's x, y and zoom.
    fn get(self) -> (f64, f64, f64) {
        match self.camera.get() {
            Some(Camera { x, y, zoom }) => (x.into(), y.into(), clamp_zoom(zoom.into())),
            None if self.zoom_for_width() >= LEGIBLE_ZOOM => (0.0, 0.0, self.zoom_for_width()),
            None => (-self.map.read().opening_x * LEGIBLE_ZOOM, 0.0, LEGIBLE_ZOOM),
        }
    }

    fn set(self, x: f64, y: f64, zoom: f64) {
        self.viewer.pane.change(|pane| {
            pane.camera = Some(Camera { x: x as f32, y: y as f32, zoom: zoom as f32 })
        });
    }

    fn zoom_for_width(self) -> f64 {
        let (width, _) = self.size.get();
        let needed = 2.0 * (self.map.read().half_width + MARGIN);
        (width / needed).min(1.0)
    }

    fn fit(self) {
        let for_height = self.size.get().1 / self.map.read().height.max(1.0);
        self.set(0.0, 0.0, clamp_zoom(self.zoom_for_width().min(for_height)));
    }

    fn pan(self, right: f64, down: f64) {
        let (x, y, zoom) = self.get();
        self.set(x + right, y + down, zoom);
    }

    /// Keeps the point at `still` where it is.
    fn zoom_about(self, factor: f64, still: (f64, f64)) {
        let (x, y, zoom) = self.get();
        let factor = clamp_zoom(zoom * factor) / zoom;
        self.set(still.0 - (still.0 - x) * factor, still.1 - (still.1 - y) * factor, zoom * factor);
    }

    fn zoom(self, factor: f64) {
        self.zoom_about(factor, (0.0, self.size.get().1 / 2.0));
    }

    /// Brings the node that holds a row to the middle, unless its top is in view.
    fn reveal(self, row: usize) -> Option<()> {
        let stop = |map: &Map| {
            map.stops.iter().find(|stop| stop.rows.contains(&row)).map(|it| (it.centre, it.top))
        };
        let (centre, top) = self.map.with(stop)?;
        let (x, y, zoom) = self.get();
        let (width, height) = self.size.get();
        let centre = centre * zoom;
        let top = top * zoom;
        let is_across = (x + centre).abs() < width / 2.0;
        if !is_across || !(0.0..height * 0.8).contains(&(y + top)) {
            self.set(if is_across { x } else { -centre }, height / 4.0 - top, zoom);
        }
        Some(())
    }

    fn press(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            "ArrowLeft" => self.pan(PAN_STEP, 0.0),
            "ArrowRight" => self.pan(-PAN_STEP, 0.0),
            "ArrowUp" => self.pan(0.0, PAN_STEP),
            "ArrowDown" => self.pan(0.0, -PAN_STEP),
            "+" | "=" => self.zoom(ZOOM_STEP),
            "-" => self.zoom(1.0 / ZOOM_STEP),
            key @ ("PageUp" | "PageDown") => {
                let rows = self.map.read().steps.clone();
                self.viewer.go_to_next(&rows, key == "PageDown");
            }
            _ => return self.viewer.press(event),
        }
        event.prevent_default();
    }
}

fn clamp_zoom(zoom: f64) -> f64 {
    zoom.clamp(LEAST_ZOOM, MOST_ZOOM)
}
