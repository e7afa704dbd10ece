//! Replaces the derefs of images, samplers and acceleration structures by a set, a binding and an
//! array element, from which a back end finds the descriptor.
//!
//! ```example lower_descriptors
//! %2 = deref_var &image  // layout(set = 1, binding = 2)
//! %3 = tex %2 (texture_deref), %2 (sampler_deref), %1 (coord) (dim=2D)
//! =>
//! %10 (0x0) (texture_index), %11 (0x0) (sampler_index), %1 (coord) (dim=2D, texture=1.2,
//! ```

use core_session::pass;

use crate::edit::{Change, Path, rewrite_matching};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BindingRef, Builder, Dim, Function, Indices, Instr, Intrinsic, Mode, Op, Shader, Shape,
    Src, Tex, TexSrc, Type, Value, Variable,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_descriptors",
        "Names each image and sampler by its set, binding and array element."
    ),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let has_descriptor = |_: &Function, instr: &Instr| {
        matches!(instr.op, Op::Tex(_))
            || may_load_structure(instr)
            || instr.intrinsic().is_some_and(|(intrinsic, _)| with_binding(intrinsic).is_some())
    };
    rewrite_matching(shader, has_descriptor, |b, shader, value| {
        let lowered = match b.func[value].op {
            Op::Tex(tex) if tex.has(TexSrc::TextureDeref) => lower_tex(b, shader, value, tex),
            _ if may_load_structure(&b.func[value]) => return lower_structure(b, shader, value),
            Op::Intrinsic(intrinsic, indices) => match with_binding(intrinsic) {
                Some(lowered) => lower_image(b, shader, value, lowered, indices),
                None => return Change::Keep,
            },
            _ => return Change::Keep,
        };
        match lowered {
            Some(lowered) => Change::Replace(lowered),
            None => Change::Refuse(
                "an image or sampler must be a uniform, not a local variable".to_owned(),
            ),
        }
    })
}

/// The intrinsic that does the same to an image named by its binding.
fn with_binding(intrinsic: Intrinsic) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match intrinsic {
        ImageDerefLoad => ImageLoad,
        ImageDerefSparseLoad => ImageSparseLoad,
        ImageDerefStore => ImageStore,
        ImageDerefAtomic => ImageAtomic,
        ImageDerefAtomicSwap => ImageAtomicSwap,
        ImageDerefFragmentMask => ImageFragmentMask,
        ImageDerefFragmentLoad => ImageFragmentLoad,
        ImageDerefSize => ImageSize,
        ImageDerefSamples => ImageSamples,
        _ => return None,
    })
}

/// The uniform that a deref leads to, and the element of it. `None` if it is no uniform.
fn resolve<'a>(b: &mut Builder, shader: &'a Shader, deref: Src) -> Option<(&'a Variable, Src)> {
    let path = Path::of(&b.func, deref.value)?;
    let var = &shader.variables[path.var];
    if var.mode != Mode::Uniform {
        return None;
    }
    let element = b.flat_index(path.indices().zip(var.ty.array_lengths()));
    Some((var, element))
}

/// The value of an acceleration structure is its address.
fn may_load_structure(instr: &Instr) -> bool {
    instr.is(Intrinsic::LoadDeref) && instr.shape == Shape::new(1, 64)
}

fn lower_structure(b: &mut Builder, shader: &Shader, value: Value) -> Change {
    let deref = b.func[value].srcs[0];
    if b.func.deref_type(&shader.variables, deref.value) != Some(Type::AccelerationStructure) {
        return Change::Keep;
    }
    let Some((var, element)) = resolve(b, shader, deref) else {
        return Change::Refuse("an acceleration structure must be a uniform".to_owned());
    };
    let BindingRef { desc_set, binding } = var.binding_ref();
    let indices = Indices { desc_set, binding, ..Indices::default() };
    let shape = b.func[value].shape;
    Change::Replace(b.intrinsic(Intrinsic::LoadAccelerationStructure, &[element], indices, shape))
}

fn lower_tex(b: &mut Builder, shader: &Shader, value: Value, mut tex: Tex) -> Option<Src> {
    let instr = b.func[value].clone();
    let mut srcs = Vec::new();
    for (role, src) in tex.roles().zip(instr.srcs) {
        match role {
            TexSrc::TextureDeref => {
                let (var, element) = resolve(b, shader, src)?;
                tex.texture = var.binding_ref();
                srcs.push((TexSrc::TextureIndex, element));
            }
            TexSrc::SamplerDeref if tex.op.needs_sampler() => {
                let (var, element) = resolve(b, shader, src)?;
                tex.sampler = var.binding_ref();
                srcs.push((TexSrc::SamplerIndex, element));
            }
            TexSrc::SamplerDeref => {}
            _ => srcs.push((role, src)),
        }
    }
    Some(b.tex(tex, &srcs, instr.shape))
}

fn lower_image(
    b: &mut Builder,
    shader: &Shader,
    value: Value,
    lowered: Intrinsic,
    indices: Indices,
) -> Option<Src> {
    let mut instr = b.func[value].clone();
    let (var, element) = resolve(b, shader, instr.srcs[0])?;
    instr.srcs[0] = element;
    // The coordinates of an input attachment are relative to the fragment.
    let has_coordinates = lowered.src_position("coord").is_some();
    if has_coordinates && matches!(indices.dim, Dim::Subpass | Dim::SubpassMs) {
        let position = b.simple(Intrinsic::LoadFragCoord, &[], Shape::new(4, 32));
        let pixel = b.alu(AluOp::F2i32, &[position.first(2)]);
        instr.srcs[1] = b.iadd(pixel, instr.srcs[1].first(2));
    }
    let BindingRef { desc_set, binding } = var.binding_ref();
    let indices = Indices { desc_set, binding, access: indices.access | var.access, ..indices };
    Some(b.intrinsic(lowered, &instr.srcs, indices, instr.shape))
}
