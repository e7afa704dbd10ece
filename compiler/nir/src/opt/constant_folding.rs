//! Constant folding: computes at compile time what depends only on constants.
//!
//! Arithmetic is evaluated by [`crate::eval`]. Some intrinsics and texture instructions also become
//! simpler once a source is known.
//!
//! ```example opt_constant_folding
//! %5 = fadd %0 (2.000000), %4 (1.000000)
//! %6 = fmul %3, %5
//! =>
//! %9 = load_const (0x40400000 = 3.000000)
//! %6 = fmul %3, %9
//! ```

use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::rules::fold;
use crate::{
    AluOp, Builder, Function, Indices, Instr, Intrinsic, Op, Shader, Shape, Srcs, TexOp, TexSrc,
    Value, eval,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_constant_folding",
        "Replaces operations on constants by their results."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    rewrite(shader, |b, shader, value| match b.func[value].op {
        Op::Alu(op) => match fold_alu(&b.func, &b.func[value], op) {
            Some(values) => Change::Replace(b.emit(Op::Const(values), &[], b.func[value].shape)),
            None => Change::Keep,
        },
        Op::Intrinsic(intrinsic, indices) => {
            fold_intrinsic(b, shader, value, intrinsic, indices).unwrap_or(Change::Keep)
        }
        Op::Tex(_) => drop_zero_source(b, value).unwrap_or(Change::Keep),
        _ => Change::Keep,
    })
}

/// Each component of the result, if all the sources are constant.
fn fold_alu(func: &Function, instr: &Instr, op: AluOp) -> Option<[u64; 4]> {
    // Most instructions fail here, before any list is made.
    func.constant(instr.srcs[0])?;
    func.constant(instr.srcs[instr.srcs.len() - 1])?;

    let mut values = [0; 4];
    if op.dot_length().is_some() {
        // Its products and sums are folded one by one once it is spelt out.
        if !func.float_controls.are_default() {
            return None;
        }
        let mut pairs = Vec::new();
        for (a, b) in instr.srcs[0].scalars().zip(instr.srcs[1].scalars()) {
            pairs.push((func.constant(a)?, func.constant(b)?));
        }
        values[0] = eval::dot(instr.shape.bits, pairs);
        return Some(values);
    }
    for (component, value) in (0..instr.shape.components).zip(&mut values) {
        *value = if op.is_vec() {
            func.constant(instr.srcs[usize::from(component)])?
        } else {
            let scalars: Srcs = instr.srcs.iter().map(|src| src.channel(component)).collect();
            fold(func, op, &scalars)?
        };
    }
    Some(values)
}

/// Simplifies an intrinsic whose first source is a constant scalar.
fn fold_intrinsic(
    b: &mut Builder,
    shader: &Shader,
    value: Value,
    intrinsic: Intrinsic,
    indices: Indices,
) -> Option<Change> {
    use Intrinsic::*;
    let first = *b.func[value].srcs.first()?;
    if first.components != 1 {
        return None;
    }
    let constant = b.func.constant(first)?;
    let shape = b.func[value].shape;
    let replacement = match intrinsic {
        DemoteIf | TerminateIf if constant == 0 => return Some(Change::Remove),
        DemoteIf => b.simple(Demote, &[], Shape::NONE),
        TerminateIf => b.simple(Terminate, &[], Shape::NONE),
        // Every lane has the same constant, so it does not matter which lane is asked.
        VoteAny | VoteAll | ReadInvocation | ReadFirstInvocation | Shuffle | QuadBroadcast => first,
        _ if intrinsic.is_derivative() => b.int(0, shape.bits),
        LoadConstant if shape.bits == 32 && shape.components <= 4 => {
            let start = indices.base.wrapping_add(constant as u32) as usize;
            let bytes = shader.constant_data.get(start..)?.get(..shape.bytes() as usize)?;
            let (dwords, _) = bytes.as_chunks();
            let dwords: Vec<u64> =
                dwords.iter().map(|dword| u32::from_le_bytes(*dword).into()).collect();
            b.constant(&dwords, 32)
        }
        _ => return None,
    };
    Some(Change::Replace(replacement))
}

/// A bias or an offset of zero changes nothing.
fn drop_zero_source(b: &mut Builder, value: Value) -> Option<Change> {
    let Op::Tex(mut tex) = b.func[value].op else { return None };
    let is_zero = |role| {
        let src = tex.src(&b.func[value], role);
        src.is_some_and(|src| src.scalars().all(|scalar| b.func.constant(scalar) == Some(0)))
    };
    // It is by its bias that a gather takes derivatives at all.
    let is_needless = |role| is_zero(role) && (role, tex.op) != (TexSrc::Bias, TexOp::Tg4);
    let role = [TexSrc::Bias, TexSrc::Offset].into_iter().find(|role| is_needless(*role))?;
    b.func[value].srcs.remove(tex.position(role)?);
    tex.src_mask &= !role.bit();
    if role == TexSrc::Bias {
        tex.op = TexOp::Tex;
    }
    b.func[value].op = Op::Tex(tex);
    Some(Change::Edited)
}
