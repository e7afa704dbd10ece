//! Draws interference as the lower half of a matrix, with each value's name on the diagonal.
//!
//! A graph of a hundred values is a tangle. Here a value's row has a cell for each earlier value
//! that it interferes with, and its column one for each later. A cell has the colour of its column's
//! register, so in a right allocation no row has its own colour in it.

use std::fmt::Write;

use core_listing::facts::{Interference, Placed};
use core_listing::{Line, TokenKind};

use super::{Picture, Shape, Stroke, count, keys, list};
use crate::lazy_listing::LazyListing;
use crate::naming::Names;

/// A cell with its gap. The style sheet's dashes follow these.
const COLUMN_WIDTH: f32 = 10.0;
const ROW_HEIGHT: f32 = 19.0;
const MARGIN: f32 = 10.0;
const LONGEST_NAME: usize = 24;
/// The left edge starts so far from the middle of a pane that is too narrow for the whole.
const OPENING_OFFSET: f32 = 260.0;
/// Turning by the golden angle keeps the hues of nearby numbers far apart.
const GOLDEN_ANGLE: f32 = 137.5;

/// `what` names the file's values, as in `VGPR value`.
pub fn draw(listing: &LazyListing, names: &Names, facts: &Interference, what: &str) -> Picture {
    let hues = hues(facts);
    let defining_rows = listing.definitions();
    let mut picture = Picture {
        caption: caption(facts, what),
        keys: keys(&[("below", "interferes with it")]),
        height: 2.0 * MARGIN + ROW_HEIGHT * facts.values.len() as f32,
        ..Picture::default()
    };
    for (index, (value, range)) in facts.values.iter().enumerate() {
        let row = defining_rows.get(&value.value).map_or(range.lines[0].start, |&row| row as u32);
        let name = listing.line(row as usize).and_then(|line| name_in(line, value.value));
        let purpose = names.of_value(value.value).unwrap_or_default();
        let mut shape = Shape {
            left: COLUMN_WIDTH * index as f32,
            top: MARGIN + ROW_HEIGHT * index as f32,
            rows: row..row + 1,
            class: "flat".to_owned(),
            hue: Some(hues[index]),
            label: label(value, name.unwrap_or_default()),
            detail: purpose.chars().take(LONGEST_NAME).collect(),
            marks: vec![("below".to_owned(), facts.neighbours[index].clone())],
            ..Shape::default()
        };
        // Its colour takes the room of a character, and so does the space after the label.
        shape.fit_to(shape.label.chars().count() + shape.detail.chars().count() + 2);
        picture.half_width = picture.half_width.max((shape.left + shape.width) / 2.0);
        picture.shapes.push(shape);
    }
    for index in 0..facts.values.len() {
        picture.shapes[index].left -= picture.half_width;
        picture.shapes[index].about = about(&picture.shapes, index, facts);
        picture.strokes.extend(cells(&picture.shapes[index], index, &facts.neighbours[index]));
    }
    picture.opening_x = (OPENING_OFFSET - picture.half_width).min(0.0);
    picture
}

/// One for each first register once there are registers, and one for each class before.
fn hues(facts: &Interference) -> Vec<u16> {
    let key = |value: &Placed| match value.places.first() {
        Some(place) => (place.units.start, String::new()),
        None => (0, value.class.clone()),
    };
    let mut keys: Vec<_> = facts.values.iter().map(|(value, _)| key(value)).collect();
    keys.sort_unstable();
    keys.dedup();
    let hue = |value| {
        let rank = keys.partition_point(|other| *other < key(value));
        ((210.0 + rank as f32 * GOLDEN_ANGLE) % 360.0) as u16
    };
    facts.values.iter().map(|(value, _)| hue(value)).collect()
}

fn caption(facts: &Interference, what: &str) -> String {
    if facts.values.is_empty() {
        return format!(
            "No {what} is known after this pass. Choose one up to register allocation."
        );
    }
    let shown = match facts.values.len() {
        shown if shown < facts.total => {
            format!("The {shown} of {} that are nearest the peak", count(facts.total, what))
        }
        shown => count(shown, what),
    };
    let is_allocated = facts.values.iter().any(|(value, _)| !value.places.is_empty());
    format!(
        "{shown}. A cell joins the value to its right with the one above it: they are live \
         together, so cannot share a register. Colours are {}.",
        if is_allocated { "registers" } else { "register classes" }
    )
}

/// Such as `%7`.
pub(super) fn name_in(line: &Line, value: u32) -> Option<&str> {
    let is_value = |kind| kind == TokenKind::Def(value) || kind == TokenKind::Use(value);
    line.tokens.iter().find(|token| is_value(token.kind)).map(|&token| line.text_of(token))
}

/// Such as `%7 v4 v[0-3]`.
fn label(value: &Placed, name: &str) -> String {
    let places = match &value.places[..] {
        [] => String::new(),
        [only] => only.name.clone(),
        [first, .., last] => format!("{}→{}", first.name, last.name),
    };
    let words = [name, &value.class, &places];
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn about(shapes: &[Shape], index: usize, facts: &Interference) -> String {
    let name = |&index: &usize| shapes[index].label.split(' ').next().unwrap_or("").to_owned();
    let mut about = match &facts.neighbours[index][..] {
        [] => format!("{} interferes with none of these values.", name(&index)),
        others => format!(
            "{} interferes with {}: {}.",
            name(&index),
            count(others.len(), "value"),
            list(others.iter().map(name))
        ),
    };
    if facts.values[index].0.places.len() > 1 {
        about += " Its live range was split, so others may have its first register later.";
    }
    about
}

/// The value's column, as one dashed line with a dash for each cell, and a guide along its row.
fn cells(shape: &Shape, index: usize, neighbours: &[usize]) -> [Stroke; 2] {
    let x = shape.left + COLUMN_WIDTH / 2.0;
    let (earlier, later) = neighbours.split_at(neighbours.partition_point(|&it| it < index));
    let mut column = String::new();
    for run in later.chunk_by(|a, b| a + 1 == *b) {
        let top = MARGIN + ROW_HEIGHT * run[0] as f32;
        // Writing to a String cannot fail.
        let _ = write!(column, "M{x} {top}v{}", ROW_HEIGHT * run.len() as f32);
    }
    let reach = COLUMN_WIDTH * earlier.first().map_or(0, |first| index - first) as f32;
    let row = format!("M{} {}h-{reach}", shape.left, shape.top + ROW_HEIGHT / 2.0 - 1.0);
    let stroke = |path, class: &str| Stroke {
        path,
        class: class.to_owned(),
        hue: shape.hue,
        ends: [index; 2],
        ..Stroke::default()
    };
    [stroke(column, "cells"), stroke(row, "guide")]
}
