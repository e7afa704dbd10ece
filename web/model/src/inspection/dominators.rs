//! Draws the dominator tree. A selected block shows what it dominates, and its frontier.

use core_listing::Listing;
use core_listing::facts::Dominators;

use super::layers::{self, Link};
use super::{Picture, Shape, count, keys, list};

pub const MAX_BLOCKS: usize = 400;

pub fn draw(listing: &Listing, tree: &Dominators) -> Picture {
    // A block that the graph does not reach has no shape.
    let drawn: Vec<usize> =
        (0..tree.blocks.len()).filter(|&it| tree.blocks[it].is_some()).collect();
    let shape_of = |block: usize| drawn.partition_point(|&other| other < block);
    let facts = || tree.blocks.iter().flatten();
    let parents: Vec<Option<usize>> = facts().map(|it| it.parent.map(shape_of)).collect();
    let ancestors = |shape: usize| std::iter::successors(parents[shape], |&above| parents[above]);
    let mut descendants = vec![Vec::new(); drawn.len()];
    for shape in 0..drawn.len() {
        for above in ancestors(shape) {
            descendants[above].push(shape);
        }
    }

    let mut picture = Picture {
        caption: caption(drawn.len(), listing.blocks.len()),
        keys: keys(&[
            ("above", "its dominators"),
            ("below", "dominated by it"),
            ("frontier", "its frontier"),
        ]),
        ..Picture::default()
    };
    let name = |shape: usize| listing.blocks[drawn[shape]].label.clone();
    for (index, (facts, below)) in facts().zip(descendants).enumerate() {
        let frontier: Vec<usize> = facts.frontier.iter().copied().map(shape_of).collect();
        let about = format!(
            "{} {} It dominates {}. {}",
            name(index),
            parents[index].map_or("is the entry.".to_owned(), |parent| {
                format!("has the immediate dominator {}.", name(parent))
            }),
            count(below.len(), "other block"),
            describe_frontier(frontier.iter().map(|&member| name(member))),
        );
        let marks = vec![
            ("above".to_owned(), ancestors(index).collect()),
            ("below".to_owned(), below),
            ("frontier".to_owned(), frontier),
        ];
        picture.shapes.push(Shape { about, marks, ..shape(listing, drawn[index]) });
    }

    let link = |(to, parent): (usize, &Option<usize>)| {
        Some(Link { from: (*parent)?, to, class: "", weight: 1.0 })
    };
    layers::lay_out(&mut picture, &parents.iter().enumerate().filter_map(link).collect::<Vec<_>>());
    picture.opening_x = picture.shapes.first().map_or(0.0, |root| root.left + root.width / 2.0);
    picture
}

fn caption(drawn: usize, all: usize) -> String {
    let mut caption = "Every path to a block passes through those above it.".to_owned();
    if drawn < all {
        caption += &format!(" This graph does not reach {}.", count(all - drawn, "block"));
    }
    caption + " Select a block for its frontier."
}

fn describe_frontier(members: impl ExactSizeIterator<Item = String>) -> String {
    if members.len() == 0 {
        return "Its frontier is empty.".to_owned();
    }
    format!("Its frontier is {}: a variable that is set here may need a phi there.", list(members))
}

fn shape(listing: &Listing, index: usize) -> Shape {
    let block = &listing.blocks[index];
    let next = listing.blocks.get(index + 1);
    let rows = block.first_line..next.map_or(listing.lines.len() as u32, |next| next.first_line);
    let lines = &listing.lines[rows.start as usize..rows.end as usize];
    let instructions = lines.iter().filter(|line| line.opcode().is_some()).count();
    let mut shape = Shape {
        rows,
        class: if block.loop_depth > 0 { "looping" } else { "" }.to_owned(),
        label: block.label.clone(),
        detail: format!("{instructions} instr."),
        ..Shape::default()
    };
    shape.fit_to(shape.label.len().max(shape.detail.len()));
    shape
}
