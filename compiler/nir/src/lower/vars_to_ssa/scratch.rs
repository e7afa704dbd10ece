//! Keeps a scalar in scratch memory if it would cost far more phis than it has loads and stores.
//!
//! Every way out of a loop hands on every variable that the loop changes, and so does each level of nested `if`s. A
//! loop with 700 variables and 700 `break`s would have half a million phi sources, though its text is short. That many
//! variables are spilled in the end anyway, and in memory they cost nothing at a branch.

use super::survey::Survey;
use crate::lower::memory::MemoryAccess;
use crate::{Builder, Indices, Intrinsic, Shader, Shape, Src, limits};

/// A shader that needs no more phi sources than this keeps all its scalars as values.
const AFFORDABLE_SOURCES: usize = 50_000;
/// In a larger one, a scalar may have so many for each time that it is loaded or stored.
const SOURCES_PER_ACCESS: usize = 8;

/// Gives the costly cells their places in scratch memory.
pub fn place_costly_cells(survey: &mut Survey, shader: &mut Shader) {
    let edges: usize = survey.constructs.iter().map(|construct| construct.edges).sum();
    if survey.cells.len().saturating_mul(edges) <= AFFORDABLE_SOURCES {
        return;
    }
    let sources = phi_sources(survey);
    let is_costly = |cell: &usize| {
        let own = &survey.cells[*cell];
        // Back ends take no access to scratch memory that is narrower than a dword.
        sources[*cell] > SOURCES_PER_ACCESS * own.accesses && !matches!(own.bits, 8 | 16)
    };
    let costly: Vec<usize> = (0..sources.len()).filter(is_costly).collect();
    if costly.iter().map(|cell| sources[*cell]).sum::<usize>() <= AFFORDABLE_SOURCES {
        return;
    }
    shader.info.scratch_size = shader.info.scratch_size.next_multiple_of(16);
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
        shader.trace.remark(var.id.unwrap_or_default(), remark);
    }
}

/// For each cell, the most phi sources that it can need.
fn phi_sources(survey: &Survey) -> Vec<usize> {
    let mut sources = vec![0; survey.cells.len()];
    let mut last_counted_in = vec![None; survey.cells.len()];
    for construct in &survey.constructs {
        for cell in survey.cells_stored_between(construct.start, construct.end) {
            let is_new =
                last_counted_in[cell as usize].replace(construct.start) != Some(construct.start);
            if is_new && survey.is_needed(cell, construct.start, construct.start) {
                sources[cell as usize] += construct.edges;
            }
        }
    }
    sources
}

/// A boolean takes a dword.
fn bytes(bits: u8) -> u32 {
    u32::from(bits.max(32) / 8)
}

/// All the scalars count as one array, which ends at `end`, so that a back end can pack them into rows.
fn indices(offset: u32, end: u32) -> Indices {
    Indices {
        base: offset,
        range: end - offset,
        align_mul: 16,
        align_offset: offset % 16,
        ..Indices::default()
    }
}

pub fn load(b: &mut Builder, offset: u32, end: u32, bits: u8) -> Src {
    let memory = MemoryAccess { srcs: &[b.uint(0)], indices: indices(offset, end) };
    memory.load(b, Intrinsic::LoadScratch, Shape::new(1, bits), false)
}

pub fn store(b: &mut Builder, offset: u32, end: u32, scalar: Src) {
    let memory = MemoryAccess { srcs: &[b.uint(0)], indices: indices(offset, end) };
    memory.store(b, Intrinsic::StoreScratch, scalar, 1);
}
