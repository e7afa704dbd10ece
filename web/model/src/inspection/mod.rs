//! Pictures of the compiler's analyses, and the explanation of what it spilled.
//!
//! A worker gets the facts from the compiler and turns them into these types with the functions
//! here. The page only draws what it is sent.

pub mod decisions;
pub mod dependences;
pub mod dominators;
pub mod interference;
mod layers;

use std::ops::Range;

use core_pipeline::{Family, Part, RegisterBudget};
use core_session::{IrKind, PassRef};
use core_source::Span;
use link::Variant;
use serde::{Deserialize, Serialize};

use crate::Shared;

/// The style sheet's type is monospaced, so a label's width is known before it is drawn.
const CHARACTER_WIDTH: f32 = 6.7;
const LABEL_PADDING: f32 = 16.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct InspectJob {
    pub variant: Variant,
    pub family: Family,
    pub kind: IrKind,
    /// Those of the program's listing.
    pub parts: Vec<Part>,
    pub task: Task,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Without a pass, the picture is of the one that it says most about.
    Draw(Drawing, Option<PassRef>),
    ExplainDecisions,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Drawing {
    Dominators {
        is_linear: bool,
    },
    /// Of the block with this id, or else of the longest.
    Dependences {
        block: Option<u32>,
    },
    Interference {
        is_scalar: bool,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Inspected {
    Picture(Shared<Picture>),
    Explanation(Shared<Explanation>),
}

/// In pixels, with x = 0 in the middle and y = 0 at the top.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Picture {
    /// The pass whose listing the rows refer to.
    pub after: Option<PassRef>,
    /// What it shows, or why it shows nothing.
    pub caption: String,
    /// The classes that the legend explains, each with its words.
    pub keys: Vec<(String, String)>,
    pub shapes: Vec<Shape>,
    pub strokes: Vec<Stroke>,
    pub half_width: f32,
    pub height: f32,
    /// Where to look first if it is too wide for its pane.
    pub opening_x: f32,
    /// The blocks to choose from, each with its id and its name, and the one that is drawn.
    pub blocks: Vec<(u32, String)>,
    pub block: Option<u32>,
}

/// A box that stands for some rows of the listing.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shape {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub rows: Range<u32>,
    pub class: String,
    /// In degrees.
    pub hue: Option<u16>,
    pub label: String,
    pub detail: String,
    /// Takes the caption's place while it is selected.
    pub about: String,
    /// The classes that other shapes get meanwhile, each with their indices.
    pub marks: Vec<(String, Vec<usize>)>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Stroke {
    /// SVG paths.
    pub path: String,
    pub arrowhead: String,
    pub class: String,
    pub hue: Option<u16>,
    /// It stands out while one of these shapes is selected.
    pub ends: [usize; 2],
}

impl Picture {
    pub fn of_nothing(why: impl Into<String>) -> Self {
        Self { caption: why.into(), ..Self::default() }
    }
}

impl Shape {
    fn fit_to(&mut self, characters: usize) {
        self.width = (characters as f32 * CHARACTER_WIDTH + LABEL_PADDING).ceil();
    }
}

/// Each spill, reload and split of one program, in words.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Explanation {
    /// The pass whose listing the rows refer to.
    pub after: Option<PassRef>,
    pub summary: String,
    pub entries: Vec<Entry>,
    /// Set if the budget is too low.
    pub least_budget: Option<RegisterBudget>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Such as `Spill`.
    pub kind: String,
    /// The value, by its name in the source and in the listing.
    pub value: String,
    pub span: Option<Span>,
    pub text: String,
    /// It follows from the entry above, as a reload does from its spill.
    pub is_consequence: bool,
    /// Rows to go to, each with its words.
    pub links: Vec<(String, Range<u32>)>,
}

fn keys(keys: &[(&str, &str)]) -> Vec<(String, String)> {
    keys.iter().map(|&(class, words)| (class.to_owned(), words.to_owned())).collect()
}

/// Such as `1 cycle` or `4 cycles`.
fn count(number: impl TryInto<u32>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u32::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Such as `a, b and 7 more`.
fn list(names: impl ExactSizeIterator<Item = String>) -> String {
    const MOST_NAMED: usize = 8;
    let unnamed = names.len().saturating_sub(MOST_NAMED);
    let named = names.take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    if unnamed > 0 { format!("{named} and {unnamed} more") } else { named }
}
