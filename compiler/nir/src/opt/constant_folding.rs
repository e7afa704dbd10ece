//! Computes at compile time what depends only on constants.

use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::rules::fold;
use crate::{
    AluOp, Builder, Function, Indices, Instr, Intrinsic, Op, Shader, Shape, Srcs, TexOp, TexSrc,
    Value, eval,
};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_constant_folding", "Replaces operations on constants by their results."),
    run,
};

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

fn fold_alu(func: &Function, instr: &Instr, op: AluOp) -> Option<[u64; 4]> {
    func.constant(instr.srcs[0])?;
    func.constant(instr.srcs[instr.srcs.len() - 1])?;
    let mut values = [0; 4];
    if op.dot_length().is_some() {
        let pairs = instr.srcs[0]
            .scalars()
            .zip(instr.srcs[1].scalars())
            .map(|(a, b)| func.constant(a).zip(func.constant(b)));
        values[0] = eval::dot(instr.shape.bits, pairs.collect::<Option<Vec<_>>>()?);
        return Some(values);
    }
    for (component, value) in (0..instr.shape.components).zip(&mut values) {
        *value = match op.is_vec() {
            true => func.constant(instr.srcs[usize::from(component)])?,
            false => {
                fold(
                    func,
                    op,
                    &instr.srcs.iter().map(|src| src.channel(component)).collect::<Srcs>(),
                )?
                .0
            }
        };
    }
    Some(values)
}

fn fold_intrinsic(
    b: &mut Builder,
    shader: &Shader,
    value: Value,
    intrinsic: Intrinsic,
    indices: Indices,
) -> Option<Change> {
    use Intrinsic::*;
    let (first, shape) = (*b.func[value].srcs.first()?, b.func[value].shape);
    let constant = b.func.constant(first).filter(|_| first.components == 1)?;
    Some(match intrinsic {
        DemoteIf | TerminateIf if constant == 0 => Change::Remove,
        DemoteIf | TerminateIf => Change::Replace(b.simple(
            if intrinsic == DemoteIf { Demote } else { Terminate },
            &[],
            Shape::NONE,
        )),
        VoteAny | VoteAll | ReadInvocation | ReadFirstInvocation | Shuffle | QuadBroadcast => {
            Change::Replace(first)
        }
        Ddx | Ddy | DdxFine | DdyFine | DdxCoarse | DdyCoarse => {
            Change::Replace(b.int(0, shape.bits))
        }
        LoadConstant if shape.bits == 32 && shape.components <= 4 => {
            let bytes = shader
                .constant_data
                .get(indices.base.wrapping_add(constant as u32) as usize..)?
                .get(..shape.bytes() as usize)?;
            let dwords: Vec<u64> =
                bytes.as_chunks().0.iter().map(|dword| u32::from_le_bytes(*dword).into()).collect();
            Change::Replace(b.constant(&dwords, 32))
        }
        _ => return None,
    })
}

/// A bias or an offset of zero changes nothing.
fn drop_zero_source(b: &mut Builder, value: Value) -> Option<Change> {
    let Op::Tex(mut tex) = b.func[value].op else { return None };
    let is_zero = |role| {
        tex.src(&b.func[value], role)
            .is_some_and(|src| src.scalars().all(|c| b.func.constant(c) == Some(0)))
    };
    let role = [TexSrc::Bias, TexSrc::Offset].into_iter().find(|role| is_zero(*role))?;
    b.func[value].srcs.remove(tex.position(role)?);
    tex.src_mask &= !(1 << role as u16);
    if role == TexSrc::Bias {
        tex.op = TexOp::Tex;
    }
    b.func[value].op = Op::Tex(tex);
    Some(Change::Edited)
}
