//! Replaces derefs into buffers, push constants, shared and global memory by byte offsets.
//!
//! Each step of a path adds a field's offset, or an index times a stride. What is constant goes
//! into the intrinsic's `base`, and the rest is computed.
//!
//! ```example lower_explicit_io
//! %3 = deref_struct &%2->weights#1  // at byte 16, with 16 bytes for each element
//! %4 = deref_array &(*%3)[%13]
//! %5 = @load_deref (%4)
//! =>
//! %18 = imul %13, %17 (0x10)
//! %19 = @load_ubo (%16 (0x0), %18) (desc_set=0, binding=0, base=16,
//! ```

use core_session::pass;
use core_source::Diagnostic;

use super::memory::MemoryAccess;
use crate::edit::{Change, Path, Step, rewrite};
use crate::layout::{descriptor_arrays, shared_layout, size_of, widest_scalar};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BaseType, BindingRef, Builder, Indices, Instr, Intrinsic, Mode, Op, Shader, Shape, Src,
    Type, VEC4_BYTES, Variable, limits,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_explicit_io",
        "Replaces derefs into buffers and shared memory by loads and stores at byte offsets."
    ),
    run,
);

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
        let var = &shader.variables[path.var];
        let access = b.func[value].clone();
        let Op::Intrinsic(intrinsic, indices) = access.op else { return Change::Keep };
        if !is_in_memory(var.mode) {
            return Change::Keep;
        }
        let name = &var.name;
        let Some(mut place) = locate(b, var, &path) else {
            let reason =
                format!("`{name}` lacks the Offset, ArrayStride or MatrixStride of a buffer");
            return Change::Refuse(reason);
        };
        place.indices.access = indices.access | var.access;
        if matches!(intrinsic, Intrinsic::LoadDerefOffset | Intrinsic::StoreDerefOffset) {
            place.advance(b, access.srcs[access.srcs.len() - 1], &indices);
        }

        let (intrinsic, write_mask) = match intrinsic {
            Intrinsic::LoadDerefOffset => (Intrinsic::LoadDeref, 0),
            Intrinsic::StoreDerefOffset => (Intrinsic::StoreDeref, 1),
            _ => (intrinsic, indices.write_mask),
        };
        match (intrinsic, explicit_form(intrinsic, var.mode)) {
            (Intrinsic::LoadDeref, Some(load)) => {
                let within_vec4 =
                    context.options.ubo_vec4 && matches!(var.mode, Mode::Ubo | Mode::PushConst);
                Change::Replace(place.load(b, load, access.shape, within_vec4))
            }
            (Intrinsic::StoreDeref, Some(store)) => {
                place.store(b, store, access.srcs[1], write_mask);
                Change::Remove
            }
            (_, Some(atomic)) => {
                place.indices.atomic_op = indices.atomic_op;
                Change::Replace(place.atomic(b, atomic, &access))
            }
            (Intrinsic::DerefBufferArrayLength, _) if var.mode == Mode::Ssbo => {
                place.array_length(b)
            }
            (Intrinsic::DerefAddress, _) if var.mode == Mode::Global => {
                Change::Replace(b.alu_imm(AluOp::Iadd, place.srcs[0], place.indices.base.into()))
            }
            _ => Change::Refuse(format!(
                "`{name}` is in memory that does not allow {}",
                intrinsic.name()
            )),
        }
    })
}

fn is_in_memory(mode: Mode) -> bool {
    explicit_form(Intrinsic::LoadDeref, mode).is_some()
}

/// What a load, store or atomic becomes in memory of a mode, if that memory allows it.
fn explicit_form(intrinsic: Intrinsic, mode: Mode) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match (mode, intrinsic) {
        (Mode::Ubo, LoadDeref) => LoadUbo,
        (Mode::PushConst, LoadDeref) => LoadPushConstant,
        (Mode::Ssbo, LoadDeref) => LoadSsbo,
        (Mode::Ssbo, StoreDeref) => StoreSsbo,
        (Mode::Ssbo, DerefAtomic) => SsboAtomic,
        (Mode::Ssbo, DerefAtomicSwap) => SsboAtomicSwap,
        (Mode::Shared, LoadDeref) => LoadShared,
        (Mode::Shared, StoreDeref) => StoreShared,
        (Mode::Shared, DerefAtomic) => SharedAtomic,
        (Mode::Shared, DerefAtomicSwap) => SharedAtomicSwap,
        (Mode::TaskPayload, LoadDeref) => LoadTaskPayload,
        (Mode::TaskPayload, StoreDeref) => StoreTaskPayload,
        (Mode::TaskPayload, DerefAtomic) => TaskPayloadAtomic,
        (Mode::TaskPayload, DerefAtomicSwap) => TaskPayloadAtomicSwap,
        (Mode::Global, LoadDeref) => LoadGlobal,
        (Mode::Global, StoreDeref) => StoreGlobal,
        (Mode::Global, DerefAtomic) => GlobalAtomic,
        (Mode::Global, DerefAtomicSwap) => GlobalAtomicSwap,
        _ => return None,
    })
}

/// Blocks of shared memory lie over each other. Other shared variables have no layout of their own,
/// so they are packed one after another.
fn place_shared_variables(shader: &mut Shader) -> Result<(), Diagnostic> {
    let limit = limits::SHARED_BYTES;
    let mut shared: Vec<&mut Variable> =
        shader.variables.values_mut().filter(|var| var.mode == Mode::Shared).collect();
    shared.sort_by_key(|var| !var.is_shared_block);
    for var in shared {
        let (ty, size) = shared_layout(var);
        var.ty = ty;
        if !var.is_shared_block {
            var.offset = shader.info.shared_size.next_multiple_of(VEC4_BYTES);
        }
        let end = var.offset.saturating_add(size);
        shader.info.shared_size = shader.info.shared_size.max(end);
        if shader.info.shared_size > limit {
            let message = format!("with `{}` shared memory exceeds {limit} bytes", var.name);
            return Err(var.error(&shader.trace, message));
        }
    }
    Ok(())
}

/// Builds the offset of a path. `None` if a type on the way has no explicit layout.
fn locate(b: &mut Builder, var: &Variable, path: &Path) -> Option<Place> {
    let mut ty = var.ty.clone();
    let mut steps = &path.steps[..];
    let mut srcs = Vec::new();
    // The first steps may pick one of an array of buffers.
    if matches!(var.mode, Mode::Ubo | Mode::Ssbo) {
        let (lengths, buffer_type) = descriptor_arrays(var);
        let outer = steps.split_off(..lengths.len())?;
        srcs.push(b.flat_index(outer.iter().filter_map(|step| step.index()).zip(lengths)));
        ty = buffer_type;
    }

    let is_address = path.address.is_some();
    let mut base = var.offset;
    let mut dynamic = path.address;
    // A buffer starts on a multiple of 16 bytes, and a pointer on one of the widest scalar that it
    // points at.
    let mut align_mul = if is_address { widest_scalar(&var.ty, 4) } else { VEC4_BYTES };
    let mut component_stride = None;
    // The size of each array that has a dynamic index.
    let mut indexed_sizes = Vec::new();
    for &step in steps {
        let distance = step_distance(&ty, step, &mut component_stride)?;
        match step {
            Step::Field(_) => base = base.wrapping_add(distance),
            Step::Index(index) => match step.constant(&b.func) {
                // `base` cannot be negative, which a step back from an address would need.
                Some(constant) if !is_address || constant as i32 >= 0 => {
                    base = base.wrapping_add(constant.wrapping_mul(distance));
                }
                _ => {
                    let index = if is_address { b.resize(index, BaseType::Int, 64) } else { index };
                    let scaled = b.alu_imm(AluOp::Imul, index, distance.into());
                    dynamic = Some(b.add_term(dynamic, scaled));
                    indexed_sizes.push(size_of(&ty));
                    align_mul = align_mul.min(Indices::align_mul_of_stride(distance));
                }
            },
        }
        ty = step.type_in(&ty);
    }

    let range = match (var.mode, dynamic) {
        (Mode::PushConst, None) => size_of(&ty),
        (Mode::PushConst, Some(_)) => size_of(&var.ty).saturating_sub(base),
        // The variable itself is about to go, and unrolling wants to know the array's length.
        (Mode::Shared, _) if indexed_sizes.len() == 1 => indexed_sizes[0],
        _ => 0,
    };
    let BindingRef { desc_set, binding } = var.binding_ref();
    let align_offset = base % align_mul;
    let indices =
        Indices { desc_set, binding, base, range, align_mul, align_offset, ..Indices::default() };
    srcs.push(dynamic.unwrap_or_else(|| b.uint(0)));
    Some(Place { srcs, indices, ty, component_stride })
}

/// The offset of a field, or the stride of an index. A step into a row-major matrix sets
/// `component_stride`, and the step into its column uses that up.
fn step_distance(parent: &Type, step: Step, component_stride: &mut Option<u32>) -> Option<u32> {
    match parent {
        Type::Struct(structure) => structure.fields[step.field()? as usize].offset,
        Type::Array(array) => array.stride,
        Type::Matrix { scalar, layout, .. } => {
            let layout = (*layout)?;
            *component_stride = layout.row_major.then_some(layout.stride);
            Some(if layout.row_major { scalar.bytes() } else { layout.stride })
        }
        vector => Some(component_stride.take().unwrap_or(vector.scalar_type()?.bytes())),
    }
}

impl Place {
    /// Moves on by `offset` and the `base` of an access, which knows the alignment of the result.
    fn advance(&mut self, b: &mut Builder, offset: Src, access: &Indices) {
        let Some(address) = self.srcs.last_mut() else { return };
        let offset = b.resize(offset, BaseType::Uint, b.bits(*address));
        *address = b.iadd(*address, offset);
        self.indices.base = self.indices.base.wrapping_add(access.base);
        self.indices.align_mul = access.align_mul;
        self.indices.align_offset = access.align_offset;
    }

    /// The memory so many bytes further on.
    fn at(&self, bytes: u32) -> MemoryAccess<'_> {
        let mut indices = self.indices.advanced_by(bytes);
        // The rows of a row-major column lie outside the range of its type, yet each is a dword.
        indices.range = indices.range.max(self.indices.range.min(4));
        MemoryAccess { srcs: &self.srcs, indices }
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

    fn store(&self, b: &mut Builder, store: Intrinsic, value: Src, write_mask: u8) {
        let Some(stride) = self.component_stride else {
            self.at(0).store(b, store, value, write_mask);
            return;
        };
        for (row, scalar) in (0u32..).zip(value.scalars()) {
            self.at(row.wrapping_mul(stride)).store(b, store, scalar, write_mask >> row & 1);
        }
    }

    fn atomic(&self, b: &mut Builder, atomic: Intrinsic, access: &Instr) -> Src {
        let data = &access.srcs[1..];
        b.intrinsic(atomic, &[&self.srcs[..], data].concat(), self.indices, access.shape)
    }

    /// A run-time array has as many elements as fit between its start and the buffer's end.
    fn array_length(&self, b: &mut Builder) -> Change {
        let Type::Array(array) = &self.ty else {
            return Change::Refuse("only an array has a length".to_owned());
        };
        let size = b.intrinsic(Intrinsic::GetSsboSize, &self.srcs[..1], self.indices, Shape::WORD);
        // The buffer may end before the array starts.
        let size = b.alu_imm(AluOp::Umax, size, self.indices.base.into());
        let bytes = b.alu_imm(AluOp::Isub, size, self.indices.base.into());
        Change::Replace(b.alu_imm(AluOp::Udiv, bytes, array.stride.unwrap_or(1).into()))
    }
}
