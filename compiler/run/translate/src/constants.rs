//! Turns specialisation constants into plain ones, and infinities into numbers.

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use crate::Result;
use crate::editor::{Editor, ids, result, result_type, word};

/// WGSL has no way to write an infinity. Nor does it take the largest float as naga prints that,
/// with its digits rounded up.
const LARGEST_FLOAT: f32 = 3.4e38;

/// Declares all globals again, in their order. `values` are as the compiler worked them out.
pub fn freeze(editor: &mut Editor, values: &[(Word, Vec<u32>)]) -> Result<()> {
    for inst in editor.take_globals() {
        let given = values.iter().find(|(id, _)| *id == result(&inst));
        let ty = result_type(&inst);
        let frozen = match (inst.class.opcode, given) {
            (Op::SpecConstantComposite, _) => {
                Instruction::new(Op::ConstantComposite, Some(ty), None, inst.operands.clone())
            }
            (_, Some((_, components))) => of_components(editor, ty, components)?,
            (Op::Constant, None) => scalar(editor, ty, word(&inst, 0)),
            _ => inst.clone(),
        };
        editor.declare(Instruction { result_id: inst.result_id, ..frozen });
    }
    Ok(())
}

fn of_components(editor: &mut Editor, ty: Word, components: &[u32]) -> Result<Instruction> {
    match (editor.kind(ty), components) {
        (Op::TypeBool | Op::TypeInt | Op::TypeFloat, &[bits]) => Ok(scalar(editor, ty, bits)),
        (Op::TypeVector, _) => {
            let mut parts = Vec::new();
            for &bits in components {
                let part = scalar(editor, editor.parameter(ty, 0), bits);
                parts.push(editor.intern(part.class.opcode, part.result_type, part.operands));
            }
            Ok(Instruction::new(Op::ConstantComposite, Some(ty), None, ids(&parts)))
        }
        _ => Err("it computes an array or a structure from specialisation constants".to_owned()),
    }
}

fn scalar(editor: &Editor, ty: Word, bits: u32) -> Instruction {
    let (op, operands) = match editor.kind(ty) {
        Op::TypeBool if bits == 0 => (Op::ConstantFalse, Vec::new()),
        Op::TypeBool => (Op::ConstantTrue, Vec::new()),
        Op::TypeFloat => {
            let finite = f32::from_bits(bits).clamp(-LARGEST_FLOAT, LARGEST_FLOAT);
            (Op::Constant, vec![finite.to_bits().into()])
        }
        _ => (Op::Constant, vec![bits.into()]),
    };
    Instruction::new(op, Some(ty), None, operands)
}
