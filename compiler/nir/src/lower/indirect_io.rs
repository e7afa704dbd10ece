//! Removes the slot offsets of inputs and outputs: a constant goes into the slot, and anything else tries every slot.

use base::{Stage, pass};

use super::array_deref_of_vec::when_index_is;
use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{Builder, Indices, Mode, Op, Shader, Shape, Src};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_indirect_io",
        "Replaces dynamic indexing of inputs and outputs by access to each slot and selects."
    ),
    run,
};

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    rewrite(shader, |b, shader, value| {
        let Op::Intrinsic(intrinsic, indices) = b.func[value].op else { return Change::Keep };
        let (Some(mode), Some(&offset)) = (intrinsic.io_mode(), b.func[value].srcs.last()) else { return Change::Keep };
        let constant = b.func.constant(offset);
        let is_in_memory =
            matches!((shader.stage(), mode), (Stage::TessControl, _) | (Stage::TessEval, Mode::ShaderIn));
        let may_stay = constant.is_none() && is_in_memory && context.options.indirect_tess_io;
        if may_stay || (constant == Some(0) && indices.range == 1) {
            return Change::Keep;
        }
        let (mut srcs, shape) = (b.func[value].srcs.clone(), b.func[value].shape);
        srcs.pop();
        srcs.push(b.uint(0));
        let at_slot = |b: &mut Builder, slots: u32| {
            let indices = Indices { slot: indices.slot.map(|slot| slot.offset(slots)), range: 1, ..indices };
            b.intrinsic(intrinsic, &srcs, indices, shape)
        };
        match constant {
            Some(slots) if slots < indices.range.into() => Change::Replace(at_slot(b, slots as u32)),
            Some(_) if shape == Shape::NONE => Change::Remove,
            Some(_) => Change::Replace(b.undef(shape)),
            None if shape == Shape::NONE => {
                (0..indices.range).for_each(|slots| when_index_is(b, offset, slots, |b| _ = at_slot(b, slots)));
                Change::Remove
            }
            None => {
                let candidates: Vec<Src> = (0..indices.range.max(1)).map(|slots| at_slot(b, slots)).collect();
                Change::Replace(b.select(offset, &candidates))
            }
        }
    })
}
