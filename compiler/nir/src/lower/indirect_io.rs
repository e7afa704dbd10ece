//! Removes the slot offsets of inputs and outputs: a constant goes into the slot, and anything else
//! tries every slot.
//!
//! Most inputs and outputs are in registers, which cannot be indexed. Those between the
//! tessellation stages and those of a mesh shader are in memory, and may keep their offsets.
//!
//! ```example lower_indirect_io
//! %5 = @load_interpolated_input (%4, %1) (location=VARYING_SLOT_VAR1, component=0, slots=2,
//! =>
//! %9 = @load_interpolated_input (%4, %8 (0x0)) (location=VARYING_SLOT_VAR1,
//! %10 = @load_interpolated_input (%4, %8 (0x0)) (location=VARYING_SLOT_VAR2,
//! %12 = ieq %1, %11 (0x1)
//! %13 = bcsel %12, %10, %9
//! ```

use std::iter::StepBy;
use std::ops::Range;

use core_pipeline::Stage;
use core_session::pass;

use crate::edit::{Change, rewrite_matching};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Function, Indices, Instr, Mode, Op, Shader, Shape, Src};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_indirect_io",
        "Replaces dynamic indexing of inputs and outputs by access to each slot and selects."
    ),
    run,
);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    rewrite_matching(shader, has_offset, |b, shader, value| {
        if !has_offset(&b.func, &b.func[value]) {
            return Change::Keep;
        }
        let Instr { op, mut srcs, shape, .. } = b.func[value].clone();
        let Op::Intrinsic(intrinsic, indices) = op else { return Change::Keep };
        let offset = srcs.pop().expect("every input and output has an offset");
        let constant = b.func.constant(offset);
        let is_in_memory = matches!(
            (shader.stage(), intrinsic.io_mode()),
            (Stage::TessControl | Stage::Mesh, _) | (Stage::TessEval, Some(Mode::ShaderIn))
        );
        if constant.is_none() && is_in_memory && context.options.indirect_tess_io {
            return Change::Keep;
        }

        srcs.push(b.uint(0));
        let access_at = |b: &mut Builder, slots: u32| {
            let slot = indices.slot.map(|slot| slot.offset(slots));
            b.intrinsic(intrinsic, &srcs, Indices { slot, range: 1, ..indices }, shape)
        };
        let is_store = shape == Shape::NONE;
        match constant {
            Some(slots) if slots < indices.range.into() => {
                Change::Replace(access_at(b, slots as u32))
            }
            // The constant is out of range.
            Some(_) if is_store => Change::Remove,
            Some(_) => Change::Replace(b.undef(shape)),
            None if is_store => {
                for slots in 0..indices.range {
                    b.if_index_is(offset, slots, |b| {
                        access_at(b, slots);
                    });
                }
                Change::Remove
            }
            None => {
                let (index, reachable) = reachable_slots(b, offset, indices.range.max(1));
                let candidates: Vec<Src> = reachable.map(|slots| access_at(b, slots)).collect();
                Change::Replace(b.select(index, &candidates))
            }
        }
    })
}

/// Whether it is an access to an input or output that does not yet name its one slot.
fn has_offset(func: &Function, instr: &Instr) -> bool {
    let Some((intrinsic, indices)) = instr.intrinsic() else { return false };
    let is_zero = |offset: &Src| func.constant(*offset) == Some(0);
    intrinsic.io_mode().is_some() && (indices.range != 1 || !instr.srcs.last().is_some_and(is_zero))
}

/// The slots that `offset` can name, and an index among them. One column of an array of matrices is
/// every fourth slot.
fn reachable_slots(b: &mut Builder, offset: Src, range: u32) -> (Src, StepBy<Range<u32>>) {
    // Take `offset` apart as `index * stride + addend`, where the product may be a shift.
    let (scaled, addend) = with_constant(&b.func, offset, AluOp::Iadd).unwrap_or((offset, 0));
    let shifted = with_constant(&b.func, scaled, AluOp::Ishl)
        .map(|(index, count)| (index, 1 << (count & 31)));
    match shifted.or_else(|| with_constant(&b.func, scaled, AluOp::Imul)) {
        Some((index, stride)) if stride > 1 && stride <= range as i32 => {
            let index = b.alu_imm(AluOp::Iadd, index, addend.div_euclid(stride).into());
            (index, (addend.rem_euclid(stride) as u32..range).step_by(stride as usize))
        }
        _ => (offset, (0..range).step_by(1)),
    }
}

/// The two sources of `src`, if it is `op` of a variable and a constant.
fn with_constant(func: &Function, src: Src, op: AluOp) -> Option<(Src, i32)> {
    let instr = &func[src.value];
    if instr.alu() != Some(op) || instr.shape != Shape::WORD {
        return None;
    }
    let &[first, second] = &instr.srcs[..] else { return None };
    match (func.constant(first), func.constant(second)) {
        (_, Some(constant)) => Some((first, constant as i32)),
        (Some(constant), None) if op.is_commutative() => Some((second, constant as i32)),
        _ => None,
    }
}
