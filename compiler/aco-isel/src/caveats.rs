//! Warns of code that is right in the emulator, but lacks a workaround that the real chip needs.

use base::{Diagnostic, Target};
use gcn_isa::GfxLevel;
use nir::{BaseType, Dim, Instr, Intrinsic, Op, Shader, TexOp};

const ROTATED: &str = "a real chip may rotate a triangle's vertices, and with them these barycentric coordinates; \
    this code does not rotate them back";
const MISPLACED: &str = "a real gfx803 misplaces an integer gather from a cube with 8-bit channels, \
    and this code does not make up for that";

/// At the first instruction of each kind.
pub fn caveats(shader: &Shader, target: Target) -> Vec<Diagnostic> {
    let shifts_gathers = GfxLevel::of(target).is_some_and(|level| level.chip().shifts_integer_gathers);
    let caveat = |instr: &Instr| match instr.op {
        Op::Intrinsic(Intrinsic::LoadBarycentricCoord, _) => Some(ROTATED),
        Op::Tex(tex) if tex.op == TexOp::Tg4 && tex.dim == Dim::Cube && tex.dest_type != BaseType::Float => {
            shifts_gathers.then_some(MISPLACED)
        }
        _ => None,
    };
    let mut warnings: Vec<Diagnostic> = Vec::new();
    if shader.info.uses_texture_gather || shader.info.reads(Intrinsic::LoadBarycentricCoord) {
        shader.main().for_each_instr(|_, instr| {
            let new = caveat(instr).filter(|message| warnings.iter().all(|known| known.message != *message));
            warnings.extend(new.map(|message| Diagnostic::warning(message).at(shader.trace.span(instr.id))));
        });
    }
    warnings
}
