//! Replaces derefs into buffers, push constants, shared and global memory by byte offsets.

use core_session::pass;
use core_source::Diagnostic;

use super::memory::MemoryAccess;
use crate::edit::{Change, Path, Step, rewrite};
use crate::link::Packing;
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BaseType, Builder, Indices, Instr, Intrinsic, Mode, Op, Shader, Shape, Src, Type,
    Variable, limits,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_explicit_io",
        "Replaces derefs into buffers and shared memory by loads and stores at byte offsets."
    ),
    run,
};

/// Buffers and shared variables are taken to start on a multiple of this.
const BASE_ALIGNMENT: u32 = 16;

/// Where a path leads.
struct Place {
    /// The descriptor's element, if there is a descriptor, and then the offset or address.
    srcs: Vec<Src>,
    indices: Indices,
    ty: Type,
    /// The distance between components, where this is a column of a row-major matrix.
    component_stride: Option<u32>,
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    place_shared_variables(shader)?;
    rewrite(shader, |b, shader, value| {
        let Some(path) = Path::accessed_by(&b.func, value) else { return Change::Keep };
        let (var, access) = (&shader.variables[path.var], b.func[value].clone());
        let (Some(intrinsics), Op::Intrinsic(intrinsic, indices)) =
            (intrinsics_of(var.mode), access.op)
        else {
            return Change::Keep;
        };
        let Some(mut place) = locate(b, var, &path) else {
            return Change::Refuse(format!(
                "`{}` lacks the Offset, ArrayStride or MatrixStride of a buffer",
                var.name
            ));
        };
        place.indices.access = indices.access | var.access;
        let within_vec4 =
            context.options.ubo_vec4 && matches!(var.mode, Mode::Ubo | Mode::PushConst);
        match (intrinsic, intrinsics) {
            (Intrinsic::LoadDeref, (load, _)) => {
                Change::Replace(place.load(b, load, access.shape, within_vec4))
            }
            (Intrinsic::StoreDeref, (_, Some([store, ..]))) => {
                place.store(b, store, access.srcs[1], indices.write_mask)
            }
            (Intrinsic::DerefAtomic, (_, Some([_, atomic, _]))) => {
                place.atomic(b, atomic, &access, &indices)
            }
            (Intrinsic::DerefAtomicSwap, (_, Some([.., swap]))) => {
                place.atomic(b, swap, &access, &indices)
            }
            (Intrinsic::DerefBufferArrayLength, (Intrinsic::LoadSsbo, _)) => place.array_length(b),
            (Intrinsic::DerefAddress, (Intrinsic::LoadGlobal, _)) => {
                Change::Replace(b.alu_imm(AluOp::Iadd, place.srcs[0], place.indices.base.into()))
            }
            _ => Change::Refuse(format!(
                "`{}` is in memory that does not allow {}",
                var.name,
                intrinsic.name()
            )),
        }
    })
}

/// A mode's load and, if it can be written, its store, atomic and compare-and-swap.
fn intrinsics_of(mode: Mode) -> Option<(Intrinsic, Option<[Intrinsic; 3]>)> {
    use Intrinsic::*;
    Some(match mode {
        Mode::Ubo => (LoadUbo, None),
        Mode::PushConst => (LoadPushConstant, None),
        Mode::Ssbo => (LoadSsbo, Some([StoreSsbo, SsboAtomic, SsboAtomicSwap])),
        Mode::Shared => (LoadShared, Some([StoreShared, SharedAtomic, SharedAtomicSwap])),
        Mode::Global => (LoadGlobal, Some([StoreGlobal, GlobalAtomic, GlobalAtomicSwap])),
        _ => return None,
    })
}

fn place_shared_variables(shader: &mut Shader) -> Result<(), Diagnostic> {
    for (_, var) in shader.variables.iter_mut().filter(|(_, var)| var.mode == Mode::Shared) {
        let (ty, size) = Packing::Tight.lay_out(&var.ty);
        (var.ty, var.offset) = (ty, shader.info.shared_size.next_multiple_of(BASE_ALIGNMENT));
        shader.info.shared_size = var.offset.saturating_add(size);
        if shader.info.shared_size > limits::SHARED_BYTES {
            let message =
                format!("with `{}` shared memory exceeds {} bytes", var.name, limits::SHARED_BYTES);
            return Err(shader.trace.error(var.id.unwrap_or_default(), message));
        }
    }
    Ok(())
}

fn locate(b: &mut Builder, var: &Variable, path: &Path) -> Option<Place> {
    let (mut ty, mut steps, mut srcs) = (var.ty.clone(), &path.steps[..], Vec::new());
    if matches!(var.mode, Mode::Ubo | Mode::Ssbo) {
        let lengths;
        (lengths, ty) = crate::link::descriptor_arrays(var);
        let outer = steps.split_off(..lengths.len())?;
        srcs.push(b.flat_index(outer.iter().filter_map(|step| step.index()).zip(lengths)));
    }
    let (mut base, mut dynamic, mut component_stride) = (var.offset, path.address, None);
    let mut align_mul = BASE_ALIGNMENT;
    for step in steps {
        let distance = match (&ty, step) {
            (Type::Struct(structure), Step::Field(field)) => {
                structure.fields[*field as usize].offset?
            }
            (Type::Array(array), _) => array.stride?,
            (Type::Matrix { scalar, layout, .. }, _) => {
                let layout = (*layout)?;
                component_stride = layout.row_major.then_some(layout.stride);
                if layout.row_major { scalar.bytes() } else { layout.stride }
            }
            (ty, _) => component_stride.take().unwrap_or(ty.scalar_type()?.bytes()),
        };
        // `base` cannot be negative, which a step back from an address would need.
        match (
            *step,
            step.constant(&b.func).filter(|index| path.address.is_none() || *index as i32 >= 0),
        ) {
            (Step::Index(index), None) => {
                let scaled = scale(b, index, distance, path.address.is_some());
                dynamic = Some(dynamic.map_or(scaled, |sum| b.iadd(sum, scaled)));
                align_mul = align_mul.min(1 << distance.trailing_zeros().min(31));
            }
            (Step::Index(_), Some(index)) => base = base.wrapping_add(index.wrapping_mul(distance)),
            (Step::Field(_), _) => base = base.wrapping_add(distance),
        }
        ty = step.type_in(&ty);
    }
    if path.address.is_some() {
        align_mul = align_mul.min(widest_scalar(&var.ty));
    }
    let mut indices =
        Indices { base, align_mul, align_offset: base % align_mul, ..Indices::default() };
    (indices.desc_set, indices.binding) = (var.desc_set, var.binding.unwrap_or(0));
    if var.mode == Mode::PushConst {
        indices.range = crate::link::size_of(if dynamic.is_some() { &var.ty } else { &ty });
        indices.range = indices.range.saturating_sub(if dynamic.is_some() { base } else { 0 });
    }
    srcs.push(dynamic.unwrap_or_else(|| b.uint(0)));
    Some(Place { srcs, indices, ty, component_stride })
}

/// In bytes. A pointer is aligned to the widest scalar of what it points at.
fn widest_scalar(ty: &Type) -> u32 {
    match ty.without_arrays() {
        Type::Struct(structure) => {
            structure.fields.iter().map(|field| widest_scalar(&field.ty)).max().unwrap_or(1)
        }
        leaf => leaf.scalar_type().map_or(4, |scalar| scalar.bytes()),
    }
}

fn scale(b: &mut Builder, index: Src, stride: u32, to_address: bool) -> Src {
    let index = if to_address { b.resize(index, BaseType::Int, 64) } else { index };
    b.alu_imm(AluOp::Imul, index, stride.into())
}

impl Place {
    fn at(&self, bytes: u32) -> MemoryAccess<'_> {
        let range = self.indices.range.saturating_sub(bytes).max(self.indices.range.min(4));
        MemoryAccess {
            srcs: &self.srcs,
            indices: Indices { range, ..self.indices.advanced_by(bytes) },
        }
    }

    fn load(&self, b: &mut Builder, load: Intrinsic, shape: Shape, within_vec4: bool) -> Src {
        let Some(stride) = self.component_stride else {
            return self.at(0).load(b, load, shape, within_vec4);
        };
        let scalar = Shape::new(1, shape.bits);
        b.vec_from(shape.components, |b, row| {
            self.at(u32::from(row).wrapping_mul(stride)).load(b, load, scalar, within_vec4)
        })
    }

    fn store(&self, b: &mut Builder, store: Intrinsic, value: Src, write_mask: u8) -> Change {
        match self.component_stride {
            None => self.at(0).store(b, store, value, write_mask),
            Some(stride) => (0..).zip(value.scalars()).for_each(|(row, scalar): (u32, _)| {
                self.at(row.wrapping_mul(stride)).store(b, store, scalar, write_mask >> row & 1);
            }),
        }
        Change::Remove
    }

    fn atomic(
        &self,
        b: &mut Builder,
        atomic: Intrinsic,
        access: &Instr,
        original: &Indices,
    ) -> Change {
        let indices = Indices { atomic_op: original.atomic_op, ..self.indices };
        Change::Replace(b.intrinsic(
            atomic,
            &[&self.srcs[..], &access.srcs[1..]].concat(),
            indices,
            access.shape,
        ))
    }

    fn array_length(&self, b: &mut Builder) -> Change {
        let Type::Array(array) = &self.ty else {
            return Change::Refuse("only an array has a length".to_owned());
        };
        let size = b.intrinsic(Intrinsic::GetSsboSize, &self.srcs[..1], self.indices, Shape::WORD);
        let size = b.alu_imm(AluOp::Umax, size, self.indices.base.into());
        let bytes = b.alu_imm(AluOp::Isub, size, self.indices.base.into());
        Change::Replace(b.alu_imm(AluOp::Udiv, bytes, array.stride.unwrap_or(1).into()))
    }
}
