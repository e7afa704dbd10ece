//! Gives every texture and image instruction sources and results of 32 bits, with conversions around
//! it. `opt_16bit_tex_image` later takes those in again, as far as the chip can.
//!
//! Only NIR text has other sizes here: a dump, which may have been made for another chip.
//!
//! ```example lower_16bit_tex_image
//! 16x4 %2 = tex
//! =>
//! 32x4 %5 = tex
//! 16 %6 = f2f16 %5.x
//! ```

use core_session::pass;

use crate::edit::{Change, rewrite_matching};
use crate::pass::{Context, Outcome, Pass};
use crate::{BaseType, Function, Instr, Intrinsic, Op, Shader, Shape, Src, TexOp, TexSrc};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_16bit_tex_image",
        "Makes the 16-bit coordinates and texels of images 32 bits wide, as every chip has them."
    ),
    run,
);

/// The type of the texels that an instruction reads or writes, if it is such an instruction.
pub fn texel_type(instr: &Instr) -> Option<BaseType> {
    use Intrinsic::*;
    match instr.op {
        Op::Tex(tex) => Some(tex.dest_type),
        Op::Intrinsic(ImageLoad | ImageSparseLoad | ImageStore, indices) => Some(indices.ty),
        Op::Intrinsic(ImageAtomic | ImageAtomicSwap, indices) => Some(indices.ty),
        _ => None,
    }
}

/// The type of source `position` of a texture or image instruction.
pub fn source_type(instr: &Instr, position: usize) -> BaseType {
    match instr.op {
        Op::Tex(tex) => {
            let takes_integers = matches!(tex.op, TexOp::Txf | TexOp::TxfMs | TexOp::Txs);
            let is_offset = tex.position(TexSrc::Offset) == Some(position);
            if takes_integers || is_offset { BaseType::Int } else { BaseType::Float }
        }
        Op::Intrinsic(intrinsic, indices) if intrinsic.src_position("value") == Some(position) => {
            indices.ty
        }
        _ => BaseType::Int,
    }
}

fn is_narrow(func: &Function, instr: &Instr) -> bool {
    let has_narrow_source = || instr.srcs.iter().any(|&src| func.bits(src) == 16);
    texel_type(instr).is_some() && (instr.shape.bits == 16 || has_narrow_source())
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    rewrite_matching(shader, is_narrow, |b, _, value| {
        let mut instr = b.func[value].clone();
        let Some(texel) = texel_type(&instr).filter(|_| is_narrow(&b.func, &instr)) else {
            return Change::Keep;
        };
        for position in 0..instr.srcs.len() {
            let src = instr.srcs[position];
            if b.bits(src) == 16 {
                instr.srcs[position] = b.resize(src, source_type(&instr, position), 32);
            }
        }
        if instr.shape.bits != 16 {
            b.func[value].srcs = instr.srcs;
            return Change::Edited;
        }
        let components = instr.shape.components;
        let is_sparse =
            matches!(instr.op, Op::Tex(tex) if tex.sparse) || instr.is(Intrinsic::ImageSparseLoad);
        if components > 4 {
            return Change::Refuse("a sparse read of four 16-bit channels is not supported".into());
        }
        let wide = b.emit(instr.op, &instr.srcs, Shape::new(components, 32)).value;
        Change::Replace(b.vec_from(components, |b, component| {
            let is_residency = is_sparse && component + 1 == components;
            let base = if is_residency { BaseType::Uint } else { texel };
            b.resize(Src::component_of(wide, component), base, 16)
        }))
    })
}
