//! Removes the slot offsets of inputs and outputs: a constant goes into the slot, and anything else tries every slot.

use std::iter::StepBy;
use std::ops::Range;

use core_pipeline::Stage;
use core_session::pass;

use super::array_deref_of_vec::when_index_is;
use crate::edit::{Change, rewrite_rarely};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Function, Indices, Instr, Mode, Op, Shader, Shape, Src};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_indirect_io",
        "Replaces dynamic indexing of inputs and outputs by access to each slot and selects."
    ),
    run,
};

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let has_offset = |func: &Function, instr: &Instr| {
        let access = instr
            .intrinsic()
            .filter(|(intrinsic, _)| intrinsic.io_mode().is_some())
            .zip(instr.srcs.last());
        access.is_some_and(|((_, indices), offset)| {
            indices.range != 1 || func.constant(*offset) != Some(0)
        })
    };
    rewrite_rarely(shader, has_offset, |b, shader, value| {
        let Op::Intrinsic(intrinsic, indices) = b.func[value].op else { return Change::Keep };
        let (Some(mode), Some(&offset)) = (intrinsic.io_mode(), b.func[value].srcs.last()) else {
            return Change::Keep;
        };
        let constant = b.func.constant(offset);
        let is_in_memory = matches!(
            (shader.stage(), mode),
            (Stage::TessControl, _) | (Stage::TessEval, Mode::ShaderIn)
        );
        let may_stay = constant.is_none() && is_in_memory && context.options.indirect_tess_io;
        if may_stay || (constant == Some(0) && indices.range == 1) {
            return Change::Keep;
        }
        let (mut srcs, shape) = (b.func[value].srcs.clone(), b.func[value].shape);
        srcs.pop();
        srcs.push(b.uint(0));
        let at_slot = |b: &mut Builder, slots: u32| {
            let indices =
                Indices { slot: indices.slot.map(|slot| slot.offset(slots)), range: 1, ..indices };
            b.intrinsic(intrinsic, &srcs, indices, shape)
        };
        match constant {
            Some(slots) if slots < indices.range.into() => {
                Change::Replace(at_slot(b, slots as u32))
            }
            Some(_) if shape == Shape::NONE => Change::Remove,
            Some(_) => Change::Replace(b.undef(shape)),
            None if shape == Shape::NONE => {
                (0..indices.range)
                    .for_each(|slots| when_index_is(b, offset, slots, |b| _ = at_slot(b, slots)));
                Change::Remove
            }
            None => {
                let (index, reachable) = reachable_slots(b, offset, indices.range.max(1));
                let candidates: Vec<Src> = reachable.map(|slots| at_slot(b, slots)).collect();
                Change::Replace(b.select(index, &candidates))
            }
        }
    })
}

/// The slots that `offset` can name, and an index among them. One column of an array of matrices is every fourth slot.
fn reachable_slots(b: &mut Builder, offset: Src, range: u32) -> (Src, StepBy<Range<u32>>) {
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
    let instr = Some(&func[src.value])
        .filter(|instr| instr.alu() == Some(op) && instr.shape == Shape::WORD)?;
    let split = |variable: usize| {
        Some((instr.srcs[variable], func.constant(instr.srcs[1 - variable])? as i32))
    };
    split(0).or_else(|| split(1).filter(|_| op.is_commutative()))
}
