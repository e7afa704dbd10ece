//! Checks one instruction against the opcode tables. Its sources are already known to be in scope.

use super::{Check, require, sizes};
use crate::{
    AluOp, BaseType, Deref, Function, IndexKind, Indices, Instr, Intrinsic, IntrinsicFlags, Op,
    Param, Shader, Shape, Src, Tex, TexOp, TexSrc, Type, Value,
};

fn ensure(holds: bool, problem: &str) -> Check {
    require(holds, || problem.to_owned())
}

pub fn is_deref(func: &Function, src: Src) -> bool {
    matches!(func[src.value].op, Op::Deref(_))
}

pub fn check(shader: &Shader, func: &Function, value: Value) -> Check {
    let instr = &func[value];
    let pointee = |src: Src| func.deref_type(&shader.variables, src.value);
    match instr.op {
        Op::Const(values) => {
            ensure(
                (1..=4).contains(&instr.shape.components) && instr.shape.bits > 0,
                "it has 1 to 4 components",
            )?;
            ensure(
                values.iter().all(|value| value & !crate::eval::mask(instr.shape.bits) == 0),
                "a value is too large",
            )
        }
        Op::Undef | Op::Phi => {
            ensure((1..=4).contains(&instr.shape.components), "it has 1 to 4 components")
        }
        Op::Alu(op) => check_alu(func, instr, op),
        Op::Intrinsic(intrinsic, indices) => {
            check_intrinsic(func, instr, intrinsic, &indices, pointee)
        }
        Op::Tex(tex) => check_tex(func, instr, &tex, pointee),
        Op::Deref(deref) => {
            let fits = match (deref, &instr.srcs[..]) {
                (Deref::Var(_), []) => true,
                (Deref::Cast(_), [address]) => func.shape(*address) == Shape::new(1, 64),
                (Deref::Struct(_), [parent]) => matches!(pointee(*parent), Some(Type::Struct(_))),
                (Deref::Array, [parent, index]) => {
                    let is_number = func.shape(*index) == Shape::WORD && pointee(*index).is_none();
                    is_number && !matches!(pointee(*parent), Some(Type::Struct(_)))
                }
                _ => false,
            };
            ensure(fits && instr.shape == Shape::POINTER, "its sources do not fit it")?;
            ensure(pointee(func.src(value)).is_some(), "it points at nothing")
        }
        Op::Call(callee) => {
            let callee =
                shader.functions.get(callee.0 as usize).ok_or("the function does not exist")?;
            let fits = |(param, arg): (&Param, &Src)| match param {
                Param::Value(shape) => func.shape(*arg) == *shape && !is_deref(func, *arg),
                Param::Pointer(ty) => pointee(*arg).is_some_and(|given| same_structure(&given, ty)),
            };
            ensure(instr.srcs.len() == callee.params.len(), "the number of arguments is wrong")?;
            ensure(
                callee.params.iter().zip(&instr.srcs).all(fits),
                "an argument does not fit its parameter",
            )
        }
    }
}

/// Whether the same derefs, loads and stores fit both types.
fn same_structure(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Array(a), Type::Array(b)) => same_structure(&a.element, &b.element),
        (Type::Struct(a), Type::Struct(b)) => {
            a.fields.len() == b.fields.len()
                && a.fields.iter().zip(&b.fields).all(|(a, b)| same_structure(&a.ty, &b.ty))
        }
        (Type::Matrix { .. }, Type::Matrix { .. }) => a.child(0) == b.child(0),
        _ => std::mem::discriminant(a) == std::mem::discriminant(b) && a.shape() == b.shape(),
    }
}

fn check_alu(func: &Function, instr: &Instr, op: AluOp) -> Check {
    use AluOp::*;
    let info = op.info();
    ensure(instr.srcs.len() == info.inputs.len(), "the number of sources is wrong")?;
    let bits = func.bits(instr.srcs[op.sizing_input()]);
    let (src_components, components) = match op.dot_length() {
        Some(length) => (length, 1),
        None if op.is_vec() => (1, instr.srcs.len() as u8),
        None => (instr.srcs[0].components, instr.srcs[0].components),
    };
    let size = |declared: u8| if declared == 0 { bits } else { declared };
    for (src, input) in instr.srcs.iter().zip(info.inputs) {
        ensure(
            func.shape(*src) == Shape::new(src_components, size(input.bits)),
            "a source has the wrong size",
        )?;
        ensure(
            input.base != BaseType::Float || matches!(func.bits(*src), 16 | 32),
            "floats have 16 or 32 bits",
        )?;
        ensure(!is_deref(func, *src), "a source is a pointer")?;
    }
    let takes_booleans = op.is_vec()
        || matches!(op, Mov | Bcsel | Inot | Iand | Ior | Ixor | Ieq | Ine | B2f16 | B2f32 | B2i32);
    ensure(bits != 1 || takes_booleans, "it does not take booleans")?;
    ensure(
        instr.shape == Shape::new(components, size(info.output.bits)),
        "the result has the wrong size",
    )
}

fn check_intrinsic(
    func: &Function,
    instr: &Instr,
    intrinsic: Intrinsic,
    indices: &Indices,
    pointee: impl Fn(Src) -> Option<Type>,
) -> Check {
    use Intrinsic::*;
    let info = intrinsic.info();
    ensure(instr.srcs.len() == info.srcs.len(), "the number of sources is wrong")?;
    ensure(
        intrinsic.has(IntrinsicFlags::HAS_RESULT) == (instr.shape != Shape::NONE),
        "its result is missing or extra",
    )?;
    for (src, &name) in instr.srcs.iter().zip(info.srcs) {
        require(sizes::source_fits(intrinsic, name, func.shape(*src), instr.shape), || {
            format!("its {name} has the wrong size")
        })?;
        require((name == "deref") == pointee(*src).is_some(), || {
            format!("its {name} is or is not a pointer wrongly")
        })?;
    }
    if info.indices.contains(&IndexKind::Align) {
        ensure(
            indices.align_mul.is_power_of_two() && indices.align_offset < indices.align_mul,
            "its alignment is wrong",
        )?;
    }
    if let (true, Some(position)) =
        (info.indices.contains(&IndexKind::WriteMask), intrinsic.src_position("value"))
    {
        let fits =
            indices.write_mask != 0 && indices.write_mask >> instr.srcs[position].components == 0;
        ensure(fits, "its write mask does not fit the value")?;
    }
    ensure(sizes::result_fits(intrinsic, instr.shape), "the result has the wrong size")?;
    if intrinsic.io_mode().is_some() {
        let shape =
            if instr.shape == Shape::NONE { func.shape(instr.srcs[0]) } else { instr.shape };
        ensure(
            shape == Shape::WORD && indices.component < 4,
            "it moves one 32-bit component of a slot",
        )?;
        ensure(indices.range <= crate::limits::IO_SLOTS, "it covers too many slots")?;
    }
    let pointee_shape = || pointee(instr.srcs[0]).and_then(|ty| ty.shape());
    match intrinsic {
        LoadDeref
        | DerefAtomic
        | DerefAtomicSwap
        | InterpDerefAtCentroid
        | InterpDerefAtSample
        | InterpDerefAtOffset => ensure(
            pointee_shape() == Some(instr.shape),
            "the result does not fit the variable's type",
        ),
        StoreDeref => ensure(
            pointee_shape() == Some(func.shape(instr.srcs[1])),
            "the value does not fit the variable",
        ),
        LoadParam => {
            let shape = func.params.get(indices.base as usize).map(|param| match param {
                Param::Value(shape) => *shape,
                Param::Pointer(_) => Shape::POINTER,
            });
            ensure(shape == Some(instr.shape), "there is no such parameter")
        }
        Reduce | InclusiveScan | ExclusiveScan => {
            let combines =
                indices.reduction.is_some_and(|op| sizes::can_combine(op, instr.shape.bits));
            ensure(combines, "it needs an operation that combines values of its size")
        }
        _ if info.indices.contains(&IndexKind::Image) && info.srcs[0] == "deref" => {
            ensure(matches!(pointee(instr.srcs[0]), Some(Type::Image(_))), "it needs an image")
        }
        _ => Ok(()),
    }
}

fn check_tex(
    func: &Function,
    instr: &Instr,
    tex: &Tex,
    pointee: impl Fn(Src) -> Option<Type>,
) -> Check {
    ensure(tex.roles().count() == instr.srcs.len(), "the number of sources is wrong")?;
    ensure(sizes::is_texel(instr.shape, tex.sparse), "the result has the wrong size")?;
    for (role, src) in tex.roles().zip(&instr.srcs) {
        let fits = match role {
            TexSrc::TextureDeref => matches!(pointee(*src), Some(Type::Image(_))),
            TexSrc::SamplerDeref => matches!(pointee(*src), Some(Type::Image(_) | Type::Sampler)),
            _ if pointee(*src).is_some() || !matches!(func.bits(*src), 16 | 32) => false,
            TexSrc::Coord => {
                src.components == tex.dim.coordinates() + u8::from(tex.arrayed)
                    || tex.op == TexOp::Lod
            }
            TexSrc::Offset | TexSrc::Ddx | TexSrc::Ddy => src.components == tex.dim.coordinates(),
            _ => src.components == 1,
        };
        require(fits, || format!("its {} does not fit the image", <&str>::from(role)))?;
    }
    ensure(tex.component < 4, "it gathers a component past the limit of 3")?;
    let needed: &[TexSrc] = match tex.op {
        TexOp::Txb => &[TexSrc::Coord, TexSrc::Bias],
        TexOp::Txl => &[TexSrc::Coord, TexSrc::Lod],
        TexOp::Txd => &[TexSrc::Coord, TexSrc::Ddx, TexSrc::Ddy],
        TexOp::TxfMs => &[TexSrc::Coord, TexSrc::MsIndex],
        TexOp::Tex | TexOp::Txf | TexOp::Lod | TexOp::Tg4 => &[TexSrc::Coord],
        TexOp::Txs | TexOp::QueryLevels | TexOp::TextureSamples => &[],
    };
    ensure(needed.iter().all(|role| tex.has(*role)), "a source is missing")?;
    ensure(tex.has(TexSrc::TextureDeref) != tex.has(TexSrc::TextureIndex), "it needs one image")?;
    let has_sampler = tex.has(TexSrc::SamplerDeref) || tex.has(TexSrc::SamplerIndex);
    ensure(has_sampler || !tex.op.needs_sampler(), "it needs a sampler")
}
