//! Finds what lowering would have removed, in a shader that the user has edited since.

use crate::pass::Context;
use crate::{AluOp, Angles, CompilerOptions, Function, Instr, IntrinsicFlags, Op, Shader};

pub fn has_any(shader: &Shader, context: &Context) -> bool {
    let function = shader.main();
    let mut is_found = shader.functions.len() > 1 || !shader.info.io_lowered;
    function.for_each_instr(|_, instr| is_found |= is_left_over(function, instr, context.options));
    is_found
}

fn is_left_over(function: &Function, instr: &Instr, options: &CompilerOptions) -> bool {
    let shape = instr.shape;
    match instr.op {
        Op::Deref(_) | Op::Call(_) => true,
        Op::Intrinsic(intrinsic, _) => intrinsic.has(IntrinsicFlags::LOWERED),
        Op::Phi => shape.components > 1,
        // Hardware that counts angles in turns has opcodes of its own for them.
        Op::Alu(AluOp::Fsin | AluOp::Fcos)
            if !matches!(options.angles, Angles::Radians | Angles::CenteredRadians) =>
        {
            true
        }
        Op::Alu(op) if op.is_vec() || op == AluOp::Mov => false,
        Op::Alu(op) if shape.components > 1 => {
            !(shape.components == 2 && shape.bits == 16 && options.packed16.contains(&op))
        }
        Op::Alu(op) => !options.supports(op, function.operation_bits(op, &instr.srcs)),
        Op::Const(_) | Op::Undef | Op::Tex(_) => false,
    }
}
