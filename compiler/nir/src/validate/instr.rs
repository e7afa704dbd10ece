//! Checks one instruction against the opcode tables. Its sources are already known to be in scope.

use cranelift_entity::EntityRef;

use super::{Check, sizes};
use crate::{
    AluOp, BaseType, Deref, Function, FunctionId, IndexKind, Indices, Instr, Intrinsic,
    IntrinsicFlags, Op, Param, Shader, Shape, Src, Tex, TexOp, TexSrc, Type, Value, eval, limits,
};

pub fn is_deref(func: &Function, src: Src) -> bool {
    matches!(func[src.value].op, Op::Deref(_))
}

pub fn check(shader: &Shader, func: &Function, value: Value) -> Check {
    let instr = &func[value];
    let checker = Checker { shader, func, instr };
    let shape = instr.shape;
    match &instr.op {
        Op::Const(values) => {
            ensure!(
                (1..=4).contains(&shape.components) && shape.bits > 0,
                "it has 1 to 4 components"
            );
            ensure!(
                values.iter().all(|&value| value <= eval::mask(shape.bits)),
                "a value is too large"
            );
            Ok(())
        }
        Op::Undef | Op::Phi => {
            ensure!((1..=4).contains(&shape.components), "it has 1 to 4 components");
            Ok(())
        }
        Op::Alu(op) => checker.alu(*op),
        Op::Intrinsic(intrinsic, indices) => checker.intrinsic(*intrinsic, indices),
        Op::Tex(tex) => checker.tex(tex),
        Op::Deref(deref) => checker.deref(*deref, value),
        Op::Call(callee) => checker.call(*callee),
    }
}

struct Checker<'a> {
    shader: &'a Shader,
    func: &'a Function,
    instr: &'a Instr,
}

impl Checker<'_> {
    /// The type that a source points at; `None` if it is no pointer.
    fn pointee(&self, src: Src) -> Option<Type> {
        self.func.deref_type(&self.shader.variables, src.value)
    }

    fn deref(&self, deref: Deref, value: Value) -> Check {
        let is_struct = |parent| matches!(self.pointee(parent), Some(Type::Struct(_)));
        let fits = match (deref, &self.instr.srcs[..]) {
            (Deref::Var(_), []) => true,
            (Deref::Cast(_), &[address]) => self.func.shape(address) == Shape::new(1, 64),
            (Deref::Struct(_), &[parent]) => is_struct(parent),
            (Deref::Array, &[parent, index]) => {
                let is_number =
                    self.func.shape(index) == Shape::WORD && self.pointee(index).is_none();
                is_number && !is_struct(parent)
            }
            _ => false,
        };
        ensure!(fits && self.instr.shape == Shape::POINTER, "its sources do not fit it");
        ensure!(self.pointee(self.func.src(value)).is_some(), "it points at nothing");
        Ok(())
    }

    fn call(&self, callee: FunctionId) -> Check {
        let callee =
            self.shader.functions.get(callee.index()).ok_or("the function does not exist")?;
        let args = &self.instr.srcs;
        ensure!(args.len() == callee.params.len(), "the number of arguments is wrong");
        for (param, &arg) in callee.params.iter().zip(args) {
            let fits = match param {
                Param::Value(shape) => self.func.shape(arg) == *shape && !is_deref(self.func, arg),
                Param::Pointer(ty) => {
                    self.pointee(arg).is_some_and(|given| same_structure(&given, ty))
                }
            };
            ensure!(fits, "an argument does not fit its parameter");
        }
        Ok(())
    }

    fn alu(&self, op: AluOp) -> Check {
        let Checker { func, instr, .. } = *self;
        let info = op.info();
        ensure!(instr.srcs.len() == info.inputs.len(), "the number of sources is wrong");
        let bits = func.operation_bits(op, &instr.srcs);
        let (src_components, components) = match op.dot_length() {
            Some(length) => (length, 1),
            None if op.is_vec() => (1, instr.srcs.len() as u8),
            None => (instr.srcs[0].components, instr.srcs[0].components),
        };
        for (&src, input) in instr.srcs.iter().zip(info.inputs) {
            let shape = Shape::new(src_components, input.bits_or(bits));
            ensure!(func.shape(src) == shape, "a source has the wrong size");
            if input.base == BaseType::Float {
                ensure!(shape.bits >= 16, "floats have 16, 32 or 64 bits");
            }
            ensure!(!is_deref(func, src), "a source is a pointer");
        }
        ensure!(bits != 1 || op.takes_booleans(), "it does not take booleans");
        let shape = Shape::new(components, info.output.bits_or(bits));
        ensure!(instr.shape == shape, "the result has the wrong size");
        Ok(())
    }

    /// What follows from the intrinsic's row in the table.
    fn intrinsic(&self, intrinsic: Intrinsic, indices: &Indices) -> Check {
        let Checker { func, instr, .. } = *self;
        let info = intrinsic.info();
        let has_result = instr.shape != Shape::NONE;
        ensure!(instr.srcs.len() == info.srcs.len(), "the number of sources is wrong");
        ensure!(
            has_result == intrinsic.has(IntrinsicFlags::HAS_RESULT),
            "its result is missing or extra"
        );
        for (&src, &name) in instr.srcs.iter().zip(info.srcs) {
            let fits = sizes::source_fits(intrinsic, name, func.shape(src), instr.shape);
            ensure!(fits, "its {name} has the wrong size");
            let is_pointer = self.pointee(src).is_some();
            ensure!(is_pointer == (name == "deref"), "its {name} is or is not a pointer wrongly");
        }
        if intrinsic.has_index(IndexKind::Align) {
            let Indices { align_mul, align_offset, .. } = *indices;
            ensure!(
                align_mul.is_power_of_two() && align_offset < align_mul,
                "its alignment is wrong"
            );
        }
        if intrinsic.has_index(IndexKind::WriteMask)
            && let Some(position) = intrinsic.src_position("value")
        {
            let mask = indices.write_mask;
            let fits = mask != 0 && mask >> instr.srcs[position].components == 0;
            ensure!(fits, "its write mask does not fit the value");
        }
        ensure!(sizes::result_fits(intrinsic, instr.shape), "the result has the wrong size");
        if intrinsic.io_mode().is_some() {
            let shape = if has_result { instr.shape } else { func.shape(instr.srcs[0]) };
            ensure!(
                shape == Shape::WORD && indices.component < 4,
                "it moves one 32-bit component of a slot"
            );
            ensure!(indices.range <= limits::IO_SLOTS, "it covers too many slots");
        }
        self.intrinsic_types(intrinsic, indices)
    }

    /// What depends on the variable, parameter or operation that the intrinsic names.
    fn intrinsic_types(&self, intrinsic: Intrinsic, indices: &Indices) -> Check {
        use Intrinsic::*;
        let Checker { func, instr, .. } = *self;
        let pointee_shape = || self.pointee(instr.srcs[0])?.shape();
        match intrinsic {
            LoadDeref
            | DerefAtomic
            | DerefAtomicSwap
            | InterpDerefAtCentroid
            | InterpDerefAtSample
            | InterpDerefAtOffset => {
                let fits = pointee_shape() == Some(instr.shape);
                ensure!(fits, "the result does not fit the variable's type");
            }
            StoreDeref => {
                let fits = pointee_shape() == Some(func.shape(instr.srcs[1]));
                ensure!(fits, "the value does not fit the variable");
            }
            LoadDerefOffset | StoreDerefOffset => {
                let var = func.deref_variable(instr.srcs[0].value);
                let mode = var.and_then(|var| self.shader.variables.get(var)).map(|var| var.mode);
                let is_in_memory = matches!(
                    mode,
                    None | Some(crate::Mode::Ssbo | crate::Mode::Shared | crate::Mode::Global)
                );
                ensure!(is_in_memory, "it needs a storage buffer or shared memory");
                let moved = if intrinsic == LoadDerefOffset {
                    instr.shape
                } else {
                    func.shape(instr.srcs[1])
                };
                ensure!(
                    matches!(moved.bytes(), 1 | 2 | 4) && moved.components == 1,
                    "it moves one scalar of up to 32 bits"
                );
            }
            CmatMuladdAmd => {
                let shapes: Vec<Shape> = instr.srcs.iter().map(|&src| func.shape(src)).collect();
                let fits = sizes::fit_matrix_product(indices.matrix, &shapes, instr.shape);
                ensure!(fits, "its matrices do not have the registers that their layout needs");
            }
            _ if intrinsic.is_ray_query() => {
                let is_query = self.pointee(instr.srcs[0]) == Some(Type::RayQuery);
                ensure!(is_query, "it needs a ray query");
                let value = indices.ray_value;
                let fits = instr.shape == value.shape() && indices.component < value.columns();
                ensure!(intrinsic != RqLoad || fits, "the result does not fit what it asks for");
            }
            LoadParam => {
                let shape = func.params.get(indices.base as usize).map(Param::shape);
                ensure!(shape == Some(instr.shape), "there is no such parameter");
            }
            Reduce | InclusiveScan | ExclusiveScan => {
                let combines =
                    indices.reduction.is_some_and(|op| sizes::can_combine(op, instr.shape.bits));
                ensure!(combines, "it needs an operation that combines values of its size");
            }
            _ if intrinsic.has_index(IndexKind::Image)
                && intrinsic.src_position("deref").is_some() =>
            {
                let is_image = matches!(self.pointee(instr.srcs[0]), Some(Type::Image(_)));
                ensure!(is_image, "it needs an image");
            }
            _ => {}
        }
        Ok(())
    }

    fn tex(&self, tex: &Tex) -> Check {
        let instr = self.instr;
        ensure!(tex.roles().count() == instr.srcs.len(), "the number of sources is wrong");
        ensure!(sizes::is_texel(instr.shape, tex.sparse), "the result has the wrong size");
        for (role, &src) in tex.roles().zip(&instr.srcs) {
            let name: &str = role.into();
            ensure!(self.tex_src_fits(tex, role, src), "its {name} does not fit the image");
        }
        ensure!(tex.component < 4, "it gathers a component past the limit of 3");

        let needed: &[TexSrc] = match tex.op {
            TexOp::Txb => &[TexSrc::Coord, TexSrc::Bias],
            TexOp::Txl => &[TexSrc::Coord, TexSrc::Lod],
            TexOp::Txd => &[TexSrc::Coord, TexSrc::Ddx, TexSrc::Ddy],
            TexOp::TxfMs => &[TexSrc::Coord, TexSrc::MsIndex],
            TexOp::Tex | TexOp::Txf | TexOp::Lod | TexOp::Tg4 => &[TexSrc::Coord],
            TexOp::Txs | TexOp::QueryLevels | TexOp::TextureSamples => &[],
        };
        ensure!(needed.iter().all(|role| tex.has(*role)), "a source is missing");
        ensure!(
            tex.has(TexSrc::TextureDeref) != tex.has(TexSrc::TextureIndex),
            "it needs one image"
        );
        let has_sampler = tex.has(TexSrc::SamplerDeref) || tex.has(TexSrc::SamplerIndex);
        ensure!(has_sampler || !tex.op.needs_sampler(), "it needs a sampler");
        Ok(())
    }

    fn tex_src_fits(&self, tex: &Tex, role: TexSrc, src: Src) -> bool {
        let pointee = self.pointee(src);
        let coordinates = tex.dim.coordinates();
        match role {
            TexSrc::TextureDeref => matches!(pointee, Some(Type::Image(_))),
            TexSrc::SamplerDeref => matches!(pointee, Some(Type::Image(_) | Type::Sampler)),
            _ if pointee.is_some() || !matches!(self.func.bits(src), 16 | 32) => false,
            // A query of the level of detail needs no layer.
            TexSrc::Coord => {
                tex.op == TexOp::Lod || src.components == coordinates + u8::from(tex.arrayed)
            }
            TexSrc::Offset | TexSrc::Ddx | TexSrc::Ddy => src.components == coordinates,
            _ => src.components == 1,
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
