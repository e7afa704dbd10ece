//! Lets texture and image instructions take and give 16-bit values, in place of the conversions
//! around them. Two then share a register.
//!
//! | What | AMD's name | When |
//! |---|---|---|
//! | The texel that is read | D16 | It is of floats, and every use converts it to 16 bits |
//! | The texel that is stored | D16 | Each channel is a widened 16-bit value, or a constant that fits |
//! | Coordinates, level and bias | A16 | The same holds for all of them together |
//! | Derivatives | G16 | The same holds for both. They may all be constants |
//!
//! Cubes, texel buffers and multisampled images keep addresses of 32 bits.
//!
//! ```example opt_16bit_tex_image
//! 32x4 %7 = tex
//! 16 %8 = f2f16 %7.x
//! 16 %12 = fmul %8, %8
//! =>
//! 16x4 %7 = tex
//! 16 %12 = fmul %7.x, %7.x
//! ```

use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::lower::wide_images::{source_type, texel_type};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, SUPPORTED};
use crate::{
    AluOp, BaseType, Builder, CompilerOptions, Dim, Function, Instr, Intrinsic, Op, Shader, Src,
    TexOp, TexSrc, Value, eval,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_16bit_tex_image",
        "Lets images take 16-bit coordinates and give 16-bit texels, without conversions."
    )
    .needs(&[LOWERED, SCALAR, SUPPORTED]),
    run,
);

/// A 32-bit scalar as it would be in 16 bits.
enum Narrow {
    Value(Src),
    Constant(u64),
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let func = shader.main();
    let has_derivatives = |instr: &Instr| matches!(instr.op, Op::Tex(tex) if tex.has(TexSrc::Ddx));
    if !context.options.images16 || !func.may_have(|it| it.shape.bits == 16 || has_derivatives(it))
    {
        return Ok(false);
    }
    let uses = func.use_counts();
    let mut other_uses = uses.clone();
    // The texture unit may round either way, which `precise` and the float controls do not allow.
    let may_round = shader.info.float_controls.half == Default::default();
    func.for_each_instr(|_, instr| {
        if instr.alu() == Some(AluOp::F2f16) && !instr.exact && may_round {
            other_uses[instr.srcs[0].value.index()] -= 1;
        }
    });
    rewrite(shader, |b, _, value| {
        let instr = &b.func[value];
        if instr.alu() == Some(AluOp::F2f16) && b.bits(instr.srcs[0]) == 16 {
            return Change::Replace(instr.srcs[0]);
        }
        if texel_type(instr).is_none() {
            return Change::Keep;
        }
        let is_only_narrowed = uses[value.index()] > 0 && other_uses[value.index()] == 0;
        let mut changed = is_only_narrowed && can_give_halves(instr);
        let groups = source_groups(instr, context.options);
        if changed {
            b.func[value].shape.bits = 16;
        }
        for positions in groups {
            changed |= narrow_sources(b, value, &positions).is_some();
        }
        if changed { Change::Edited } else { Change::Keep }
    })
}

fn can_give_halves(instr: &Instr) -> bool {
    let reads_texels = match instr.op {
        Op::Tex(tex) => {
            let has_texels = tex.op.needs_sampler() || matches!(tex.op, TexOp::Txf | TexOp::TxfMs);
            has_texels && tex.op != TexOp::Lod && !tex.sparse && tex.dim != Dim::Buffer
        }
        Op::Intrinsic(Intrinsic::ImageLoad, indices) => indices.dim != Dim::Buffer,
        _ => false,
    };
    reads_texels && texel_type(instr) == Some(BaseType::Float)
}

/// The positions of the sources that must have 16 bits all together or not at all.
fn source_groups(instr: &Instr, options: &CompilerOptions) -> Vec<Vec<usize>> {
    use TexSrc::*;
    let has_narrow_addresses = |dim: Dim| matches!(dim, Dim::D1 | Dim::D2 | Dim::D3);
    let mut groups = Vec::new();
    match instr.op {
        Op::Tex(tex) if tex.has(Coord) && has_narrow_addresses(tex.dim) => {
            let positions = |roles: &[TexSrc]| -> Vec<usize> {
                roles.iter().filter_map(|&role| tex.position(role)).collect()
            };
            if options.derivatives16 {
                groups.push(positions(&[Ddx, Ddy]));
            }
            if options.derivatives16 || !tex.has(Ddx) {
                groups.push(positions(&[Coord, Bias, Lod, MinLod]));
            }
        }
        Op::Intrinsic(intrinsic, indices) if indices.dim != Dim::Buffer => {
            if has_narrow_addresses(indices.dim) {
                groups.push(Vec::from_iter(intrinsic.src_position("coord")));
            }
            groups.push(Vec::from_iter(intrinsic.src_position("value")));
        }
        _ => {}
    }
    groups
}

/// Changes nothing unless each scalar has a 16-bit form.
fn narrow_sources(b: &mut Builder, value: Value, positions: &[usize]) -> Option<()> {
    let instr = &b.func[value];
    let mut sources = Vec::new();
    for &position in positions {
        let base = source_type(instr, position);
        let scalars = instr.srcs[position].scalars().map(|src| narrowed(&b.func, src, base));
        sources.push(scalars.collect::<Option<Vec<Narrow>>>()?);
    }
    // Derivatives of zero are how GLSL asks for level 0 of some images, and are worth packing.
    let first = *positions.first()?;
    let are_derivatives =
        matches!(instr.op, Op::Tex(tex) if tex.position(TexSrc::Ddx) == Some(first));
    let has_value = sources.iter().flatten().any(|scalar| matches!(scalar, Narrow::Value(_)));
    if !has_value && !are_derivatives {
        return None;
    }
    for (&position, scalars) in positions.iter().zip(sources) {
        let mut srcs = Vec::new();
        for scalar in scalars {
            srcs.push(match scalar {
                Narrow::Value(src) => src,
                Narrow::Constant(bits) => b.constant(&[bits], 16),
            });
        }
        b.func[value].srcs[position] = b.vec(&srcs);
    }
    Some(())
}

fn narrowed(func: &Function, src: Src, base: BaseType) -> Option<Narrow> {
    if func.bits(src) != 32 {
        return None;
    }
    let (widen, narrow) = match base {
        BaseType::Float => (AluOp::F2f32, AluOp::F2f16),
        BaseType::Int => (AluOp::I2i32, AluOp::U2u16),
        _ => (AluOp::U2u32, AluOp::U2u16),
    };
    if let Some(bits) = func.constant(src).or(func.is_undef(src).then_some(0)) {
        let short = eval::alu(narrow, 32, [bits, 0, 0, 0]);
        return (eval::alu(widen, 16, [short, 0, 0, 0]) == bits).then_some(Narrow::Constant(short));
    }
    let instr = &func[func.chase(src).value];
    let is_widened = instr.alu() == Some(widen) && func.bits(instr.srcs[0]) == 16;
    is_widened.then(|| Narrow::Value(instr.srcs[0]))
}
