//! A value is live where a path leads to a use of it, and interferes with all else that is live
//! there.

use std::collections::BTreeSet;

use core_listing::{Line, Listing, TokenKind};
use core_pipeline::Target;
use core_session::IrKind;
use shaderscope_inspect::Moment;

use crate::{preds, rows_of, snapshots};

fn is_phi(line: &Line) -> bool {
    line.opcode().is_some_and(|opcode| opcode.ends_with("phi"))
}

/// Which of a phi's operands are the value. An operand may be a constant, or undefined.
fn edges_with(phi: &Line, value: u32) -> Vec<usize> {
    let opcode = phi.first_token(TokenKind::Opcode).unwrap();
    let uses = phi.tokens.iter().filter(|token| token.kind == TokenKind::Use(value));
    uses.map(|it| phi.text[opcode.end as usize..it.start as usize].matches(',').count()).collect()
}

/// The lines after which the value needs registers. It walks back from each use.
fn live_after(listing: &Listing, value: u32, is_scalar: bool) -> BTreeSet<usize> {
    let preds = preds(listing, is_scalar);
    let defines = |row: usize| listing.lines[row].definitions().any(|other| other == value);
    let end_of = |block: usize| (block, rows_of(listing, block).end - 1);
    let mut live = BTreeSet::new();
    let mut pending = Vec::new();
    for (block, preds) in preds.iter().enumerate() {
        for row in rows_of(listing, block) {
            let line = &listing.lines[row];
            if is_phi(line) {
                pending.extend(edges_with(line, value).into_iter().map(|it| end_of(preds[it])));
            } else if line.uses().any(|read| read == value) {
                pending.push((block, row - 1));
            }
        }
    }
    while let Some((block, row)) = pending.pop() {
        if !live.insert(row) || defines(row) {
            continue;
        }
        if row > rows_of(listing, block).start {
            pending.push((block, row - 1));
        } else {
            pending.extend(preds[block].iter().map(|&pred| end_of(pred)));
        }
    }
    // A result is written even if nothing reads it.
    let is_written = |line: &Line| !is_phi(line) && line.opcode() != Some("p_split_vector");
    let rows = 0..listing.lines.len();
    live.extend(rows.filter(|&row| defines(row) && is_written(&listing.lines[row])));
    live
}

#[test]
fn values_interfere_if_both_are_live_at_once() {
    let files = [
        (Target::Gfx1030, IrKind::Aco, false),
        (Target::Gfx1030, IrKind::Aco, true),
        (Target::Cypress, IrKind::Clauses, false),
    ];
    for (target, kind, is_scalar) in files {
        let mut pairs = 0;
        let mut needless = 0;
        for [snapshot] in snapshots(target, kind, [Moment::BeforeScheduling]) {
            let found = snapshot.interference(is_scalar);
            let values = found.values.iter().map(|(placed, _)| placed.value);
            let live: Vec<_> =
                values.map(|it| live_after(&snapshot.listing, it, is_scalar)).collect();
            for (index, neighbours) in found.neighbours.iter().enumerate() {
                let meets =
                    |&other: &usize| other != index && !live[index].is_disjoint(&live[other]);
                let expected: Vec<usize> = (0..live.len()).filter(meets).collect();
                let missing = expected.iter().find(|other| !neighbours.contains(other));
                assert_eq!(
                    missing, None,
                    "{:?}
{}",
                    found.values[index], snapshot.listing
                );
                needless += neighbours.len() - expected.len();
                pairs += expected.len();
            }
        }
        assert!(pairs > 500, "{target}: {pairs}");
        // R600's liveness strides over an `if` that does not touch a value, even if it breaks.
        let allowed = if kind == IrKind::Clauses { pairs / 50 } else { 0 };
        assert!(needless <= allowed, "{target}: {needless} of {pairs}");
    }
}

#[test]
fn values_that_interfere_have_different_registers() {
    let mut moved = 0;
    for (target, kind) in [(Target::Gfx900, IrKind::Aco), (Target::Cayman, IrKind::Clauses)] {
        for [snapshot] in snapshots(target, kind, [Moment::Allocated]) {
            for found in [false, true].map(|is_scalar| snapshot.interference(is_scalar)) {
                for ((value, _), neighbours) in found.values.iter().zip(&found.neighbours) {
                    assert!(!value.places.is_empty(), "{value:?}");
                    moved += usize::from(value.places.len() > 1);
                    for (other, _) in neighbours.iter().map(|&index| &found.values[index]) {
                        // Two that are moved may use one register in turn.
                        let are_apart = value.places.iter().any(|a| {
                            let mut others = other.places.iter().map(|b| &b.units);
                            others.any(|b| a.units.end <= b.start || b.end <= a.units.start)
                        });
                        assert!(are_apart, "{value:?} {other:?}\n{}", snapshot.listing);
                    }
                }
            }
        }
    }
    assert!(moved > 0);
}
