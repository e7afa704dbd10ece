//! Makes texture look-ups give what they give in the emulator, where naga or WGSL would not.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op as Math, ImageOperands, Op, Word};

use crate::Result;
use crate::editor::{Editor, result_type, word};
use crate::textures::IS_ARRAYED;

const IMAGE: usize = 0;
const COORDINATE: usize = 1;
/// No texture has a later level, and a shift by this much is still defined.
const LAST_LEVEL: u32 = 31;

pub fn spell_out(editor: &mut Editor) -> Result<()> {
    editor.rewrite(|editor, mut inst| {
        use Op::*;
        match inst.class.opcode {
            ImageFetch => {
                let texel = fetch(editor, &inst);
                editor.replace(&inst, texel);
                return Ok(());
            }
            ImageSampleImplicitLod
            | ImageSampleExplicitLod
            | ImageSampleDrefImplicitLod
            | ImageSampleDrefExplicitLod
            | ImageGather
            | ImageDrefGather => round_layer(editor, &mut inst),
            _ => {}
        }
        editor.keep(inst);
        Ok(())
    })
}

/// The last component of an array's coordinate picks the nearest layer. naga would round it down.
fn round_layer(editor: &mut Editor, lookup: &mut Instruction) {
    let image_type = editor.parameter(editor.type_of(word(lookup, IMAGE)), 0);
    if editor.parameter(image_type, IS_ARRAYED) == 0 {
        return;
    }
    let coordinate = word(lookup, COORDINATE);
    let mut components = editor.parts(coordinate);
    if let Some(layer) = components.last_mut() {
        *layer = editor.math(Math::RoundEven, *layer);
    }
    let rounded = editor.compose(editor.type_of(coordinate), &components);
    lookup.operands[COORDINATE] = Operand::IdRef(rounded);
}

/// A fetch outside the texture or its levels gives zeros, where a GPU may give any texel. Its
/// offset goes into the coordinate, since naga would drop that.
fn fetch(editor: &mut Editor, inst: &Instruction) -> Word {
    let image = word(inst, IMAGE);
    let mut coordinate = word(inst, COORDINATE);
    let coordinate_type = editor.type_of(coordinate);
    let (scalar, count) = editor.components(coordinate_type);
    let mut level = editor.constant(scalar, 0);
    if let Some((Operand::ImageOperands(mask), values)) = inst.operands[2..].split_first() {
        for (kind, value) in mask.iter().zip(values.iter().filter_map(Operand::id_ref_any)) {
            if kind == ImageOperands::LOD {
                level = value;
            } else if kind == ImageOperands::CONST_OFFSET {
                coordinate = moved(editor, coordinate, value);
            }
        }
    }
    let ty = result_type(inst);
    let [image_operand, at, of_level] = [image, coordinate, level].map(Operand::IdRef);
    let operands = vec![image_operand, at, ImageOperands::LOD.into(), of_level];
    let texel = editor.emit(Op::ImageFetch, ty, operands);

    // As an unsigned number a negative coordinate is huge, so one comparison checks both ends.
    let uint = editor.uint();
    let size_type = editor.vector(uint, count);
    let size = editor.op(Op::ImageQuerySizeLod, size_type, &[image, level]);
    let unsigned = editor.bitcast(coordinate, size_type);
    let boolean = editor.boolean();
    let by_axis_type = editor.vector(boolean, count);
    let by_axis = editor.op(Op::ULessThan, by_axis_type, &[unsigned, size]);
    let is_in_level = editor.op(Op::All, boolean, &[by_axis]);
    let has_level = has_level(editor, image, level, size_type);
    let is_inside = editor.op(Op::LogicalAnd, boolean, &[is_in_level, has_level]);
    let zero = editor.constant(ty, 0);
    editor.op(Op::Select, ty, &[is_inside, texel, zero])
}

/// GLSL ES cannot count a texture's levels, but mipmaps end where halving leaves no texel.
fn has_level(editor: &mut Editor, image: Word, level: Word, size_type: Word) -> Word {
    let uint = editor.uint();
    let boolean = editor.boolean();
    let [zero, last] = [0, LAST_LEVEL].map(|number| editor.uint_constant(number));
    let size = editor.op(Op::ImageQuerySizeLod, size_type, &[image, zero]);
    let sides = editor.parts(size);
    let longest = editor.op(Op::BitwiseOr, uint, &sides[..2]);

    let level = editor.bitcast(level, uint);
    let is_possible = editor.op(Op::ULessThan, boolean, &[level, last]);
    let shift = editor.op(Op::Select, uint, &[is_possible, level, last]);
    let halved = editor.op(Op::ShiftRightLogical, uint, &[longest, shift]);
    editor.op(Op::INotEqual, boolean, &[halved, zero])
}

/// An offset has no component for an array's layer.
fn moved(editor: &mut Editor, coordinate: Word, offset: Word) -> Word {
    let mut components = editor.parts(coordinate);
    for (component, distance) in components.iter_mut().zip(editor.parts(offset)) {
        let ty = editor.type_of(*component);
        let distance = editor.bitcast(distance, ty);
        *component = editor.op(Op::IAdd, ty, &[*component, distance]);
    }
    editor.compose(editor.type_of(coordinate), &components)
}
