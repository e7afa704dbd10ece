//! Panning and zooming a graph. The camera is part of the pane's settings, and so of a link.

use leptos::html::Div;
use leptos::prelude::*;
use link::Camera;
use model::graph::{Graph, NODE_WIDTH};
use web_sys::KeyboardEvent;

use super::Viewer;
use super::graph::shown_rows;
use crate::widgets::size_of;

pub const ZOOM_STEP: f64 = 1.25;
const PAN_STEP: f64 = 60.0;
/// A graph that is too wide for its pane starts no smaller than this, so that it can be read.
const LEGIBLE_ZOOM: f64 = 0.6;
const LEAST_ZOOM: f64 = 0.05;
const MOST_ZOOM: f64 = 3.0;
/// The room on each side of a graph that fits its pane.
const MARGIN: f64 = 12.0;

/// The part of the graph that the pane shows.
#[derive(Clone, Copy)]
pub struct Viewport {
    viewer: Viewer,
    graph: Memo<Graph>,
    size: RwSignal<(f64, f64)>,
    camera: Memo<Option<Camera>>,
}

impl Viewport {
    pub fn new(viewer: Viewer, graph: Memo<Graph>, frame: NodeRef<Div>) -> Self {
        Self { viewer, graph, size: size_of(frame), camera: viewer.pane.watch(|pane| pane.camera) }
    }

    /// The camera's x, y and zoom.
    pub fn get(self) -> (f64, f64, f64) {
        match self.camera.get() {
            Some(Camera { x, y, zoom }) => (x.into(), y.into(), clamp_zoom(zoom.into())),
            None => (0.0, 0.0, self.zoom_for_width().max(LEGIBLE_ZOOM)),
        }
    }

    fn set(self, x: f64, y: f64, zoom: f64) {
        self.viewer.pane.change(|pane| {
            pane.camera = Some(Camera { x: x as f32, y: y as f32, zoom: zoom as f32 })
        });
    }

    fn zoom_for_width(self) -> f64 {
        let (width, _) = self.size.get();
        let needed = 2.0 * (self.graph.read().half_width + MARGIN);
        (width / needed).min(1.0)
    }

    pub fn fit(self) {
        let for_height = self.size.get().1 / self.graph.read().height.max(1.0);
        self.set(0.0, 0.0, clamp_zoom(self.zoom_for_width().min(for_height)));
    }

    pub fn pan(self, right: f64, down: f64) {
        let (x, y, zoom) = self.get();
        self.set(x + right, y + down, zoom);
    }

    /// Keeps the point at `still` where it is.
    pub fn zoom_about(self, factor: f64, still: (f64, f64)) {
        let (x, y, zoom) = self.get();
        let factor = clamp_zoom(zoom * factor) / zoom;
        self.set(still.0 - (still.0 - x) * factor, still.1 - (still.1 - y) * factor, zoom * factor);
    }

    pub fn zoom(self, factor: f64) {
        self.zoom_about(factor, (0.0, self.size.get().1 / 2.0));
    }

    /// Brings the block that holds a row to the middle, unless its top is in view.
    pub fn reveal(self, row: usize) -> Option<()> {
        let block = self.viewer.listing.get().block_at(row)?;
        let node = *self.graph.read().nodes.get(block)?;
        let (x, y, zoom) = self.get();
        let (width, height) = self.size.get();
        let centre = (node.left + NODE_WIDTH / 2.0) * zoom;
        let top = node.top * zoom;
        let is_across = (x + centre).abs() < width / 2.0;
        if !is_across || !(0.0..height * 0.8).contains(&(y + top)) {
            self.set(if is_across { x } else { -centre }, height / 4.0 - top, zoom);
        }
        Some(())
    }

    pub fn press(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            "ArrowLeft" => self.pan(PAN_STEP, 0.0),
            "ArrowRight" => self.pan(-PAN_STEP, 0.0),
            "ArrowUp" => self.pan(0.0, PAN_STEP),
            "ArrowDown" => self.pan(0.0, -PAN_STEP),
            "+" | "=" => self.zoom(ZOOM_STEP),
            "-" => self.zoom(1.0 / ZOOM_STEP),
            key @ ("PageUp" | "PageDown") => {
                let listing = self.viewer.listing.get();
                let rows: Vec<usize> = (0..listing.blocks.len())
                    .flat_map(|block| shown_rows(&listing, block).0)
                    .collect();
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
