//! Spells out the instructions that naga does not read, or that one of the languages lacks.

use rspirv::dr::Instruction;
use rspirv::spirv::{GlslStd450Op as Math, Op, Word};

use crate::Result;
use crate::editor::{Editor, result_type, word};

const ALL_BUT_SIGN: u32 = i32::MAX as u32;

pub fn spell_out(editor: &mut Editor) -> Result<()> {
    give_returns(editor)?;
    editor.rewrite(|editor, inst| {
        match replacement(editor, &inst) {
            Some(value) => editor.replace(&inst, value),
            None => editor.keep(inst),
        }
        Ok(())
    })
}

/// WGSL's `discard` does not end a function, which must still return. So each kind of discard
/// becomes a call, and what ended its block without returning now returns zero.
fn give_returns(editor: &mut Editor) -> Result<()> {
    let void = editor.void();
    editor.effect(Op::Kill, &[]);
    let discard = editor.end_function();
    editor.rewrite(|editor, inst| {
        let (discards, returns) = match inst.class.opcode {
            _ if editor.function == discard => (false, false),
            Op::Kill | Op::TerminateInvocation => (true, true),
            Op::DemoteToHelperInvocation => (true, false),
            Op::Unreachable => (false, true),
            _ => (false, false),
        };
        if discards {
            editor.op(Op::FunctionCall, void, &[discard]);
        }
        let ty = editor.type_of(editor.function);
        if returns && editor.kind(ty) == Op::TypeVoid {
            editor.effect(Op::Return, &[]);
        } else if returns {
            let zero = editor.zero(ty);
            editor.effect(Op::ReturnValue, &[zero]);
        } else if !discards {
            editor.keep(inst);
        }
        Ok(())
    })
}

fn replacement(editor: &mut Editor, inst: &Instruction) -> Option<Word> {
    let ty = result_type(inst);
    let [first, second, third] = [0, 1, 2].map(|index| word(inst, index));
    Some(match inst.class.opcode {
        Op::IsNan => compare_with_infinity(editor, Op::UGreaterThan, ty, first),
        Op::IsInf => compare_with_infinity(editor, Op::IEqual, ty, first),
        Op::OuterProduct => {
            let column_type = editor.parameter(ty, 0);
            let factors = editor.parts(second);
            let column = |factor| editor.op(Op::VectorTimesScalar, column_type, &[first, factor]);
            let columns: Vec<Word> = factors.into_iter().map(column).collect();
            editor.compose(ty, &columns)
        }
        Op::Select => select(editor, first, second, third),
        // Without their decorations, the two types are one.
        Op::CopyLogical => first,
        Op::ExtInst if first == editor.math_library => {
            math(editor, Math::from_u32(second)?, ty, [third, word(inst, 3)])?
        }
        _ => return None,
    })
}

/// WGSL has no test for either, since it lets a GPU assume that there are none.
fn compare_with_infinity(editor: &mut Editor, comparison: Op, ty: Word, value: Word) -> Word {
    let (_, count) = editor.components(ty);
    let uint = editor.uint();
    let bits_type = editor.vector(uint, count);
    let bits = editor.bitcast(value, bits_type);
    let mask = editor.constant(bits_type, ALL_BUT_SIGN);
    let magnitude = editor.op(Op::BitwiseAnd, bits_type, &[bits, mask]);
    let infinity = editor.constant(bits_type, f32::INFINITY.to_bits());
    editor.op(comparison, ty, &[magnitude, infinity])
}

/// WGSL chooses only between scalars or vectors, and GLSL ES by component only between floats.
fn select(editor: &mut Editor, condition: Word, if_true: Word, if_false: Word) -> Word {
    let ty = editor.type_of(if_true);
    let (scalar, _) = editor.components(ty);
    let is_by_component = editor.kind(editor.type_of(condition)) == Op::TypeVector;
    let is_known = match editor.kind(scalar) {
        Op::TypeStruct | Op::TypeArray | Op::TypeMatrix => false,
        Op::TypeFloat => true,
        _ => !is_by_component,
    };
    if is_known {
        return editor.op(Op::Select, ty, &[condition, if_true, if_false]);
    }
    let conditions = editor.parts(condition).into_iter().cycle();
    let pairs = editor.parts(if_true).into_iter().zip(editor.parts(if_false));
    let choose = |(condition, (if_true, if_false))| select(editor, condition, if_true, if_false);
    let parts: Vec<Word> = conditions.zip(pairs).map(choose).collect();
    editor.compose(ty, &parts)
}

fn math(editor: &mut Editor, function: Math, ty: Word, arguments: [Word; 2]) -> Option<Word> {
    let [first, second] = arguments;
    Some(match function {
        Math::Modf | Math::ModfStruct => {
            let whole = editor.math(Math::Trunc, first);
            let fraction = editor.op(Op::FSub, editor.type_of(first), &[first, whole]);
            if function == Math::ModfStruct {
                return Some(editor.compose(ty, &[fraction, whole]));
            }
            editor.effect(Op::Store, &[second, whole]);
            fraction
        }
        Math::Normalize if editor.kind(ty) == Op::TypeFloat => editor.math(Math::FSign, first),
        // A pixel has one sample, which is at its centre.
        Math::InterpolateAtCentroid | Math::InterpolateAtSample => editor.load(first),
        // This is exact where there is no perspective, and else very near.
        Math::InterpolateAtOffset => {
            let centre = editor.load(first);
            let scale =
                if editor.kind(ty) == Op::TypeVector { Op::VectorTimesScalar } else { Op::FMul };
            let mut sum = centre;
            for (derivative, distance) in [Op::DPdx, Op::DPdy].into_iter().zip(editor.parts(second))
            {
                let slope = editor.op(derivative, ty, &[centre]);
                let change = editor.op(scale, ty, &[slope, distance]);
                sum = editor.op(Op::FAdd, ty, &[sum, change]);
            }
            sum
        }
        _ => return None,
    })
}
