//! Barycentric coordinates and per-vertex inputs, in the order of the vertices that the API
//! promises.
//!
//! The rasteriser may rotate a triangle, so that the vertex which it calls first is any of the
//! three. Interpolation does not care, but `gl_BaryCoordEXT` and `pervertexEXT` inputs count from
//! the provoking vertex. So the shader finds out which of the hardware's vertices that is, and
//! rotates them back.
//!
//! RDNA 2 and later tell it in an SGPR, and rotate per-vertex inputs back themselves. On older
//! chips the shader reads the position twice: as a flat input, which is the provoking vertex's, and
//! for each vertex. No two corners of a triangle that covers a pixel have the same x, y and w.

use aco::Operand;
use core_pipeline::Slot;
use core_pipeline::executable::gcn::{Arg, PsInputMode};
use gcn_isa::Chip;
use nir::{AluOp, Intrinsic, Op, Shader};

use super::fragment::{attribute, stored_value};
use crate::emit::{Dwords, Emitter};

/// The components of the position that tell a triangle's corners apart: x, y and w.
pub const IDENTIFYING_COMPONENTS: u8 = 0b1011;

/// How a fragment shader learns the order of its primitive's vertices.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum VertexOrder {
    /// It does not ask, or draws points or lines, which are never rotated.
    #[default]
    Unneeded,
    FromSgpr,
    FromPositions,
}

impl VertexOrder {
    /// `corners` is 1 for points, 2 for lines and 3 for triangles.
    pub fn of(fragment: &Shader, corners: u32, chip: &Chip) -> Self {
        use Intrinsic::*;
        let reads_coordinates =
            [LoadBarycentricCoord, LoadBarycentricCoordCentroid, LoadBarycentricCoordSample]
                .into_iter()
                .any(|intrinsic| fragment.info.reads(intrinsic));
        let reads_vertices = || {
            let mut found = false;
            fragment.main().for_each_instr(|_, instr| {
                found |= matches!(instr.op, Op::Intrinsic(LoadPerVertexInput, _))
            });
            found
        };
        if corners != 3 {
            Self::Unneeded
        } else if chip.reports_provoking_vertex && reads_coordinates {
            Self::FromSgpr
        } else if !chip.reports_provoking_vertex && (reads_coordinates || reads_vertices()) {
            Self::FromPositions
        } else {
            Self::Unneeded
        }
    }

    pub fn find_rotation(self, e: &mut Emitter) -> Option<Rotation> {
        let [by_one, by_two] = match self {
            Self::Unneeded => return None,
            Self::FromSgpr => {
                e.because("provoking vertex");
                // The SGPR has two bits for each quad.
                let lane = e.lane_id();
                let quad = e.shr(lane, 2);
                let first_bit = e.shl(quad, 1);
                let vertex =
                    e.alu(AluOp::Ubfe, &[e.arg(Arg::ProvokingVertex), first_bit, 2.into()]);
                [1, 2].map(|candidate: u32| e.alu(AluOp::Ieq, &[vertex, candidate.into()]))
            }
            Self::FromPositions => {
                e.because("provoking vertex");
                [1, 2].map(|candidate| has_provoking_position(e, candidate))
            }
        };
        Some(Rotation { by_one, by_two })
    }
}

fn has_provoking_position(e: &mut Emitter, vertex: u8) -> Operand {
    let mut all_equal = Operand::c32(1);
    for channel in (0..4).filter(|channel| IDENTIFYING_COMPONENTS >> channel & 1 != 0) {
        let flat = attribute(e, Slot::Position, PsInputMode::Flat, channel);
        let per_vertex = attribute(e, Slot::Position, PsInputMode::PerVertex, channel);
        let provoking = stored_value(e, flat, 0);
        let own = stored_value(e, per_vertex, vertex);
        let is_equal = e.alu(AluOp::Ieq, &[provoking, own]);
        all_equal = e.logic(AluOp::Iand, all_equal, is_equal);
    }
    all_equal
}

/// The lanes whose provoking vertex is the hardware's second, and those where it is the third.
#[derive(Clone, Copy)]
pub struct Rotation {
    by_one: Operand,
    by_two: Operand,
}

impl Rotation {
    /// From a value for each of the hardware's vertices to one for each of the API's.
    pub fn undo(self, e: &mut Emitter, values: [Operand; 3]) -> [Operand; 3] {
        [0, 1, 2].map(|vertex| {
            let chosen = e.select(self.by_one, values[(vertex + 1) % 3], values[vertex]);
            e.select(self.by_two, values[(vertex + 2) % 3], chosen)
        })
    }
}

/// `gl_BaryCoordEXT`, from the hardware's weights of its second and third vertices.
pub fn coordinates(
    e: &mut Emitter,
    weights: &[Operand],
    corners: u32,
    rotation: Option<Rotation>,
) -> Dwords {
    let one = Operand::f32(1.0);
    let coordinates = match corners {
        1 => [one, Operand::ZERO, Operand::ZERO],
        2 => {
            // A line's second vertex stands in for the third too.
            let second = e.alu(AluOp::Fadd, weights);
            [e.alu(AluOp::Fsub, &[one, second]), second, Operand::ZERO]
        }
        _ => {
            let rest = e.alu(AluOp::Fsub, &[one, weights[0]]);
            let first = e.alu(AluOp::Fsub, &[rest, weights[1]]);
            [first, weights[0], weights[1]]
        }
    };
    Dwords::from_slice(&rotation.map_or(coordinates, |rotation| rotation.undo(e, coordinates)))
}
