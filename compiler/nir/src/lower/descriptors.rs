//! Replaces the derefs of images and samplers by a set, a binding and an array element.

use core_session::pass;

use crate::edit::{Change, Path, rewrite_rarely};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BindingRef, Builder, Dim, Function, Indices, Instr, Intrinsic, Op, Shader, Shape, Src,
    Tex, TexSrc, Value, Variable,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_descriptors",
        "Names each image and sampler by its set, binding and array element."
    ),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let has_descriptor = |_: &Function, instr: &Instr| {
        matches!(instr.op, Op::Tex(_))
            || instr.intrinsic().is_some_and(|(intrinsic, _)| with_binding(intrinsic).is_some())
    };
    rewrite_rarely(shader, has_descriptor, |b, shader, value| {
        let lowered = match b.func[value].op {
            Op::Tex(tex) if tex.has(TexSrc::TextureDeref) => lower_tex(b, shader, value, tex),
            Op::Intrinsic(intrinsic, indices) => match with_binding(intrinsic) {
                Some(lowered) => lower_image(b, shader, value, lowered, indices),
                None => return Change::Keep,
            },
            _ => return Change::Keep,
        };
        let refusal = || {
            Change::Refuse("an image or sampler must be a uniform, not a local variable".to_owned())
        };
        lowered.map_or_else(refusal, Change::Replace)
    })
}

fn with_binding(intrinsic: Intrinsic) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match intrinsic {
        ImageDerefLoad => ImageLoad,
        ImageDerefSparseLoad => ImageSparseLoad,
        ImageDerefStore => ImageStore,
        ImageDerefAtomic => ImageAtomic,
        ImageDerefAtomicSwap => ImageAtomicSwap,
        ImageDerefSize => ImageSize,
        ImageDerefSamples => ImageSamples,
        _ => return None,
    })
}

fn resolve<'a>(
    b: &mut Builder,
    shader: &'a Shader,
    deref: Src,
) -> Option<(&'a Variable, BindingRef, Src)> {
    let path = Path::of(&b.func, deref.value)?;
    let var = Some(&shader.variables[path.var]).filter(|var| var.mode == crate::Mode::Uniform)?;
    let element =
        b.flat_index(path.steps.iter().filter_map(|step| step.index()).zip(var.ty.array_lengths()));
    Some((var, BindingRef { desc_set: var.desc_set, binding: var.binding.unwrap_or(0) }, element))
}

fn lower_tex(b: &mut Builder, shader: &Shader, value: Value, mut tex: Tex) -> Option<Src> {
    let (instr, mut srcs) = (b.func[value].clone(), Vec::new());
    for (role, src) in tex.roles().zip(instr.srcs) {
        let (binding, role) = match role {
            TexSrc::TextureDeref => (&mut tex.texture, TexSrc::TextureIndex),
            TexSrc::SamplerDeref if tex.op.needs_sampler() => {
                (&mut tex.sampler, TexSrc::SamplerIndex)
            }
            TexSrc::SamplerDeref => continue,
            _ => {
                srcs.push((role, src));
                continue;
            }
        };
        let (_, resolved, element) = resolve(b, shader, src)?;
        *binding = resolved;
        srcs.push((role, element));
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
    let (var, BindingRef { desc_set, binding }, element) = resolve(b, shader, instr.srcs[0])?;
    instr.srcs[0] = element;
    if lowered == Intrinsic::ImageLoad && matches!(indices.dim, Dim::Subpass | Dim::SubpassMs) {
        let position = b.simple(Intrinsic::LoadFragCoord, &[], Shape::new(4, 32));
        let pixel = b.alu(AluOp::F2i32, &[position.first(2)]);
        instr.srcs[1] = b.iadd(pixel, instr.srcs[1].first(2));
    }
    let indices = Indices { desc_set, binding, access: indices.access | var.access, ..indices };
    Some(b.intrinsic(lowered, &instr.srcs, indices, instr.shape))
}
