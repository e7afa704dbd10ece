//! Lays out a tree or a graph without cycles in layers, after Sugiyama, Tagawa and Toda.
//!
//! Each node lies below its predecessors. An edge that passes a layer has a narrow place of its own
//! there, so that it crosses no node. Sweeps up and down then move everything towards the mean of
//! its neighbours, which both untangles and straightens the edges.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Picture, Stroke};

/// As in the style sheet.
pub const NODE_HEIGHT: f32 = 34.0;
const LAYER_GAP: f32 = 30.0;
const NODE_GAP: f32 = 14.0;
/// Between edges that run side by side, and between those that arrive at one node.
const TRACK_GAP: f32 = 9.0;
const ORDERING_SWEEPS: usize = 9;
const STRAIGHTENING_SWEEPS: usize = 24;
const ARROW_LENGTH: f32 = 7.0;

/// From one shape to a later one.
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub class: &'static str,
    /// How hard it pulls to be straight.
    pub weight: f32,
}

/// A node, or the place where an edge passes a layer.
#[derive(Default)]
struct Item {
    layer: usize,
    width: f32,
    x: f32,
    /// Its neighbours in the next layers, each with the weight of the edge.
    above: Vec<(usize, f32)>,
    below: Vec<(usize, f32)>,
}

/// Places the picture's shapes, which must have their widths, and adds a stroke for each link.
pub fn lay_out(picture: &mut Picture, links: &[Link]) {
    let layers_of_nodes = assign_layers(picture.shapes.len(), links);
    let mut items: Vec<Item> = Vec::new();
    for (shape, layer) in picture.shapes.iter().zip(layers_of_nodes) {
        items.push(Item { layer, width: shape.width, ..Item::default() });
    }
    let routes = add_routes(&mut items, links);
    arrange(&mut items);

    let left = items.iter().map(|item| item.x - item.width / 2.0).fold(f32::MAX, f32::min);
    let right = items.iter().map(|item| item.x + item.width / 2.0).fold(f32::MIN, f32::max);
    for item in &mut items {
        item.x = (item.x - left.midpoint(right)).round();
        picture.half_width = (right - left) / 2.0;
        picture.height = picture.height.max(top_of(item.layer + 1));
    }
    for (shape, item) in picture.shapes.iter_mut().zip(&items) {
        shape.left = item.x - item.width / 2.0;
        shape.top = top_of(item.layer);
    }
    for (index, link) in links.iter().enumerate() {
        let port = port(&items, &routes, index);
        picture.strokes.push(stroke(&items, &routes[index], port, link));
    }
}

fn top_of(layer: usize) -> f32 {
    LAYER_GAP / 2.0 + layer as f32 * (NODE_HEIGHT + LAYER_GAP)
}

fn assign_layers(count: usize, links: &[Link]) -> Vec<usize> {
    let mut preds = vec![Vec::new(); count];
    let mut succs = vec![Vec::new(); count];
    for link in links {
        preds[link.to].push(link.from);
        succs[link.from].push(link.to);
    }
    let mut layers = vec![0; count];
    for node in 0..count {
        layers[node] = preds[node].iter().map(|&pred| layers[pred] + 1).max().unwrap_or(0);
    }
    // A node sinks to its successors if that shortens no fewer edges than it lengthens.
    for node in (0..count).rev().filter(|&node| succs[node].len() >= preds[node].len()) {
        if let Some(highest) = succs[node].iter().map(|&succ| layers[succ]).min() {
            layers[node] = highest - 1;
        }
    }
    layers
}

/// The items that each link passes, with its ends. Links of one class from one node share theirs.
fn add_routes(items: &mut Vec<Item>, links: &[Link]) -> Vec<Vec<usize>> {
    let mut shared = BTreeMap::new();
    let mut routes = Vec::new();
    for link in links {
        let mut route = vec![link.from];
        for layer in items[link.from].layer + 1..items[link.to].layer {
            let passing = shared.entry((link.from, link.class, layer)).or_insert_with(|| {
                items.push(Item { layer, ..Item::default() });
                items.len() - 1
            });
            route.push(*passing);
        }
        route.push(link.to);
        for step in route.windows(2) {
            if items[step[1]].above.iter().all(|&(known, _)| known != step[0]) {
                items[step[0]].below.push((step[1], link.weight));
                items[step[1]].above.push((step[0], link.weight));
            }
        }
        routes.push(route);
    }
    routes
}

fn arrange(items: &mut [Item]) {
    let mut layers = vec![Vec::new(); items.iter().map(|item| item.layer + 1).max().unwrap_or(0)];
    for (index, item) in items.iter().enumerate() {
        layers[item.layer].push(index);
    }
    for sweep in 0..ORDERING_SWEEPS + STRAIGHTENING_SWEEPS {
        let is_ordering = sweep < ORDERING_SWEEPS;
        let is_downwards = sweep % 2 == 0;
        for layer in &mut layers {
            // An ordering sweep looks only at the layer that it comes from.
            let wish = |index: usize| {
                let item = &items[index];
                let above = item.above.iter().filter(|_| is_downwards || !is_ordering);
                let below = item.below.iter().filter(|_| !is_downwards || !is_ordering);
                mean(above.chain(below).map(|&(other, weight)| (items[other].x, weight)))
                    .unwrap_or((item.x, f32::EPSILON))
            };
            if is_ordering {
                layer.sort_by(|&a, &b| wish(a).0.total_cmp(&wish(b).0));
            }
            let wishes: Vec<(f32, f32)> = layer.iter().map(|&index| wish(index)).collect();
            pack(items, layer, &wishes);
        }
        layers.reverse();
    }
}

/// The weighted mean, and the sum of the weights.
fn mean(values: impl Iterator<Item = (f32, f32)>) -> Option<(f32, f32)> {
    let mut sum = 0.0;
    let mut total = 0.0;
    for (value, weight) in values {
        sum += value * weight;
        total += weight;
    }
    (total > 0.0).then(|| (sum / total, total))
}

/// Puts a layer's items as near their wishes as they can be without overlapping. Neighbours that
/// would overlap form a run, which moves as one; statisticians call this pooling adjacent violators.
fn pack(items: &mut [Item], layer: &[usize], wishes: &[(f32, f32)]) {
    // Where each would be if all were pushed together.
    let mut offsets = vec![0.0];
    for pair in layer.windows(2) {
        let widths = [items[pair[0]].width, items[pair[1]].width];
        let gap = if widths == [0.0; 2] { TRACK_GAP } else { NODE_GAP };
        offsets.push(offsets[offsets.len() - 1] + (widths[0] + widths[1]) / 2.0 + gap);
    }
    // Each with its shift from there and its weight, and its length.
    let mut runs: Vec<((f32, f32), usize)> = Vec::new();
    for (&(x, weight), offset) in wishes.iter().zip(&offsets) {
        let mut run = ((x - offset, weight), 1);
        while let Some((wish, length)) = runs.pop_if(|((shift, _), _)| *shift > run.0.0) {
            run = (mean([wish, run.0].into_iter()).unwrap_or(wish), length + run.1);
        }
        runs.push(run);
    }
    let shifts = runs.iter().flat_map(|&((shift, _), length)| std::iter::repeat_n(shift, length));
    for ((&index, offset), shift) in layer.iter().zip(offsets).zip(shifts) {
        items[index].x = offset + shift;
    }
}

/// How far from its target's middle a route arrives. Routes keep their order from left to right.
fn port(items: &[Item], routes: &[Vec<usize>], index: usize) -> f32 {
    let last_step = |route: &[usize]| [route[route.len() - 2], route[route.len() - 1]];
    let [before, target] = last_step(&routes[index]);
    let arrivals = &items[target].above;
    let further_left = arrivals.iter().filter(|&&(other, _)| items[other].x < items[before].x);
    let gap = TRACK_GAP.min(items[target].width / arrivals.len() as f32);
    (gap * (further_left.count() as f32 - (arrivals.len() - 1) as f32 / 2.0)).round()
}

/// It is straight beside the nodes of a layer, and bends in the gaps.
fn stroke(items: &[Item], route: &[usize], port: f32, link: &Link) -> Stroke {
    let source = &items[link.from];
    let mut x = source.x;
    let mut path = format!("M{x} {}", top_of(source.layer) + NODE_HEIGHT);
    for &index in &route[1..] {
        let is_end = index == link.to;
        let next_x = items[index].x + if is_end { port } else { 0.0 };
        let top = top_of(items[index].layer);
        if next_x != x || is_end {
            let [start, middle] = [top - LAYER_GAP, top - LAYER_GAP / 2.0];
            let end = if is_end { top - ARROW_LENGTH } else { top };
            // Writing to a String cannot fail.
            let _ = write!(path, "V{start}C{x} {middle} {next_x} {} {next_x} {end}", middle - 4.0);
        }
        x = next_x;
    }
    let tip = top_of(items[link.to].layer);
    Stroke {
        path,
        arrowhead: format!("M{x} {tip}l-4 -{ARROW_LENGTH}h8z"),
        class: link.class.to_owned(),
        hue: None,
        ends: [link.from, link.to],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inspection::Shape;

    #[test]
    fn nodes_lie_apart_and_below_their_predecessors() {
        let mut picture = Picture::default();
        let mut links = Vec::new();
        for to in 0..60 {
            picture.shapes.push(Shape { width: 40.0 + (to * 37 % 90) as f32, ..Shape::default() });
            let preds = (0..to).filter(|from| (from * 31 + to * 17) % 13 == 0);
            links.extend(preds.map(|from| Link { from, to, class: "", weight: 1.0 }));
        }
        lay_out(&mut picture, &links);
        let shapes = &picture.shapes;
        for link in &links {
            assert!(shapes[link.from].top + NODE_HEIGHT < shapes[link.to].top);
        }
        for (index, a) in shapes.iter().enumerate() {
            assert!(a.left.abs() <= picture.half_width + 1.0 && a.top < picture.height);
            for b in shapes[..index].iter().filter(|b| b.top == a.top) {
                assert!(a.left + a.width < b.left || b.left + b.width < a.left, "{a:?} {b:?}");
            }
        }
    }
}
