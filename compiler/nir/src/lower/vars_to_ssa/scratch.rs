//! Keeps a scalar in scratch memory if it would cost far more phis than it has loads and stores.
//!
//! Every way out of a loop hands on every variable that the loop changes, and so does each level of
//! nested `if`s. A loop with 700 variables and 700 `break`s would have half a million phi sources,
//! though its text is short. That many variables are spilled in the end anyway, and in memory they
//! cost nothing at a branch.

use cranelift_entity::SecondaryMap;

use super::survey::{CellId, Survey};
use crate::lower::memory::MemoryAccess;
use crate::{Builder, Indices, Intrinsic, Shader, Shape, Src, VEC4_BYTES, limits};

/// A shader that needs no more phi sources than this keeps all its scalars as values.
const AFFORDABLE_SOURCES: usize = 50_000;
/// In a larger one, a scalar may have so many for each time that it is loaded or stored.
const SOURCES_PER_ACCESS: usize = 8;

/// Gives the costly cells their places in scratch memory.
pub fn place_costly_cells(survey: &mut Survey, shader: &mut Shader) {
    let edges: usize = survey.constructs.iter().map(|construct| construct.edges).sum();
    // Nearly every shader is affordable even if each cell had a phi everywhere.
    if survey.cells.len().saturating_mul(edges) <= AFFORDABLE_SOURCES {
        return;
    }
    let sources = phi_sources(survey);
    let is_costly = |&cell: &CellId| {
        let own = &survey.cells[cell];
        // Back ends take no access to scratch memory that is narrower than a dword.
        sources[cell] > SOURCES_PER_ACCESS * own.accesses && !matches!(own.bits, 8 | 16)
    };
    let costly: Vec<CellId> = survey.cells.keys().filter(is_costly).collect();
    if costly.iter().map(|cell| sources[*cell]).sum::<usize>() <= AFFORDABLE_SOURCES {
        return;
    }
    shader.info.scratch_size = shader.info.scratch_size.next_multiple_of(VEC4_BYTES);
    for cell in costly {
        let cell = &mut survey.cells[cell];
        let base = shader.info.scratch_size.next_multiple_of(bytes(cell.bits));
        if base + bytes(cell.bits) > limits::SCRATCH_BYTES {
            break;
        }
        cell.scratch_offset = Some(base);
        shader.info.scratch_size = base + bytes(cell.bits);
        let var = &shader.variables[cell.var];
        let remark =
            || format!("`{}` passes so many branches that it stays in scratch memory", var.name);
        shader.trace.remark(var.origin(), remark);
    }
}

/// For each cell, the most phi sources that it can need.
fn phi_sources(survey: &Survey) -> SecondaryMap<CellId, usize> {
    let mut sources = SecondaryMap::new();
    // A construct counts once for a cell, however often it stores it.
    let mut last_counted_in = SecondaryMap::new();
    for construct in &survey.constructs {
        let start = construct.start;
        for cell in survey.cells_stored_between(start, construct.end) {
            if last_counted_in[cell] != Some(start) && survey.is_needed(cell, start, start) {
                sources[cell] += construct.edges;
            }
            last_counted_in[cell] = Some(start);
        }
    }
    sources
}

/// A boolean takes a dword.
fn bytes(bits: u8) -> u32 {
    u32::from(bits.max(32) / 8)
}

/// All the scalars count as one array, which ends at `end`, so that a back end can pack them into
/// rows.
fn indices(offset: u32, end: u32) -> Indices {
    Indices {
        base: offset,
        range: end - offset,
        align_mul: VEC4_BYTES,
        align_offset: offset % VEC4_BYTES,
        ..Indices::default()
    }
}

pub fn load(b: &mut Builder, offset: u32, end: u32, shape: Shape) -> Src {
    let memory = MemoryAccess { srcs: &[b.uint(0)], indices: indices(offset, end) };
    memory.load(b, Intrinsic::LoadScratch, shape, false)
}

pub fn store(b: &mut Builder, offset: u32, end: u32, scalar: Src) {
    let memory = MemoryAccess { srcs: &[b.uint(0)], indices: indices(offset, end) };
    memory.store(b, Intrinsic::StoreScratch, scalar, 1);
}
