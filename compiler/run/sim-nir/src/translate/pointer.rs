//! Derefs: gives variables a place in memory, and follows paths into them.
//!
//! A deref emits only the arithmetic for its indices. What it stands for is a [`Pointer`]: a type,
//! and a place that is a register plus a constant.

use core_pipeline::{Slot, Stage};
use nir::{AluOp, BindingRef, Deref, Instr, Mode, ScalarType, Src, Type, VarId};
use sim::Result;

use super::{Meaning, Translator};
use crate::bytecode::*;

/// The most memory for one invocation's variables, or one workgroup's.
const MAX_MEBIBYTES: u32 = 1;
const MAX_WORDS: u32 = (MAX_MEBIBYTES << 20) / 4;
pub const SLOT_BYTES: u32 = 16;

/// How the parts of a type lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Packing {
    /// As the type's strides and offsets say.
    Explicit,
    /// One word for each scalar, or two for 64 bits.
    Words,
    /// A slot for each vector.
    Slots,
}

#[derive(Clone)]
pub struct Pointer {
    pub var: VarId,
    pub ty: Type,
    pub place: Place,
    packing: Packing,
    /// Set where a vector is the column of a row-major matrix.
    component_stride: Option<u32>,
    /// The next index picks a vertex.
    awaits_vertex: bool,
}

/// An input or output of 8 or 16 bits is widened to 32 in its slot, where vertex fetch, the
/// rasteriser and the framebuffer know no smaller numbers.
pub fn in_slot(scalar: ScalarType) -> ScalarType {
    if matches!(scalar.bits, 8 | 16) { ScalarType::new(scalar.base, 32) } else { scalar }
}

impl Pointer {
    /// The type of the numbers that it points at.
    pub fn scalar(&self) -> ScalarType {
        self.ty.without_arrays().scalar_type().unwrap_or(ScalarType::UINT)
    }

    /// The type that they have in memory.
    pub fn stored_scalar(&self) -> ScalarType {
        if self.packing == Packing::Slots { in_slot(self.scalar()) } else { self.scalar() }
    }

    fn scalar_bytes(&self, scalar: ScalarType) -> u32 {
        if self.packing == Packing::Explicit { scalar.bytes() } else { scalar.bytes().max(4) }
    }

    /// Of a type that has no explicit layout.
    fn size_of(&self, ty: &Type) -> u32 {
        if self.packing == Packing::Slots {
            ty.slot_count().saturating_mul(SLOT_BYTES)
        } else {
            packed_bytes(ty)
        }
    }

    /// The place of each component of the vector that it points at, and the bytes of one.
    pub fn components(&self) -> impl Iterator<Item = (Place, u32)> + use<> {
        let (scalar, count) = match self.ty {
            Type::Vector(scalar, count) => (scalar, count),
            // An atomic counter.
            _ => (ScalarType::UINT, 1),
        };
        let place = self.place;
        let bytes = self.scalar_bytes(scalar);
        let stride = self.component_stride.unwrap_or(bytes);
        (0..u32::from(count)).map(move |at| (place.advanced(at * stride), bytes))
    }

    /// Whether an index picks among the resources of a binding, and not within one of them. Such an
    /// array has no stride. Nor has one of atomic counters, which lie side by side in one buffer.
    fn is_descriptor_array(&self) -> bool {
        let Type::Array(array) = &self.ty else { return false };
        self.packing == Packing::Explicit
            && array.stride.is_none()
            && *array.element.without_arrays() != Type::AtomicUint
    }

    pub fn descriptor(&self) -> DescriptorRef {
        let binding = match self.place.space {
            Space::Buffer(binding) => binding,
            _ => BindingRef::default(),
        };
        DescriptorRef { binding, element: self.place.element }
    }
}

/// The size of a type with [`Packing::Words`].
pub fn packed_bytes(ty: &Type) -> u32 {
    match ty {
        Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => {
            scalar.bytes().max(4) * ty.scalar_count()
        }
        Type::Array(array) => packed_bytes(&array.element).saturating_mul(array.length),
        Type::Struct(structure) => {
            let sizes = structure.fields.iter().map(|field| packed_bytes(&field.ty));
            sizes.fold(0, u32::saturating_add)
        }
        _ => 4,
    }
}

/// The size of each scalar, in the order in which initialisers list them.
fn scalar_sizes(ty: &Type, sizes: &mut Vec<u32>) {
    match ty {
        Type::Vector(scalar, count) => sizes.extend((0..*count).map(|_| scalar.bytes().max(4))),
        _ => {
            for child in (0..ty.length()).filter_map(|at| ty.child(at)) {
                scalar_sizes(&child, sizes);
            }
        }
    }
}

impl Translator<'_> {
    pub(super) fn pointer(&self, src: Src) -> Result<Pointer> {
        match self.meaning(src) {
            Meaning::Pointer(pointer) => Ok(*pointer),
            _ => Err(self.invalid("a pointer that is no deref")),
        }
    }

    pub(super) fn deref(&mut self, deref: Deref, instr: &Instr) -> Result<Pointer> {
        match deref {
            Deref::Var(var) => self.variable(var),
            Deref::Cast(var) => {
                let pointer = self.variable(var)?;
                Ok(Pointer { place: global_place(self.scalars(instr.srcs[0])[0], 0), ..pointer })
            }
            Deref::Struct(field) => self.field(self.pointer(instr.srcs[0])?, field),
            Deref::Array => self.element(self.pointer(instr.srcs[0])?, self.word(instr.srcs[1])),
        }
    }

    /// Where a component of a slot is in the first record.
    pub(super) fn io_place(&self, mode: Mode, slot: Option<Slot>, component: u8) -> Result<Place> {
        let word = slot
            .and_then(|slot| self.interface.word(slot))
            .ok_or_else(|| self.invalid("a varying with no slot"))?;
        let space = match mode {
            Mode::ShaderIn => Space::Input,
            _ if self.shader.stage() == Stage::TessControl => Space::Shared,
            _ if self.shader.stage() == Stage::Mesh => Space::Meshlet,
            _ => Space::Private,
        };
        Ok(Place::at(space, 4 * (word as u32 + u32::from(component))))
    }

    /// From a place in the first record to the same in the record of a vertex.
    pub(super) fn of_vertex(&mut self, place: Place, vertex: Reg) -> Place {
        let record = 4 * self.interface.words() as u32;
        self.indexed(place.advanced(record), vertex, record)
    }

    /// `place + index * stride`, with no step if the index is constant.
    pub(super) fn indexed(&mut self, place: Place, index: Reg, stride: u32) -> Place {
        if let Some(index) = self.constant_values.get(&index) {
            return place.advanced(index.wrapping_mul(stride));
        }
        let scaled = if stride == 1 { index } else { self.alu_with(AluOp::Imul, index, stride) };
        let offset = if place.offset == ZERO {
            scaled
        } else {
            self.alu(AluOp::Iadd, &[place.offset, scaled])
        };
        Place { offset, ..place }
    }

    /// `index`, made undefined where it is not below `length`.
    pub(super) fn bounded(&mut self, index: Reg, length: u32) -> Reg {
        let in_range = self.constant_values.get(&index).is_some_and(|&index| index < length);
        if in_range { index } else { self.compute(|dst| Step::Index { dst, src: index, length }) }
    }

    pub(super) fn variable(&mut self, id: VarId) -> Result<Pointer> {
        let var = &self.shader.variables[id];
        let (place, packing) = match var.mode {
            Mode::ShaderIn | Mode::ShaderOut => {
                let packing = if var.compact { Packing::Words } else { Packing::Slots };
                (self.io_place(var.mode, var.location, var.component)?, packing)
            }
            Mode::Uniform | Mode::Ubo | Mode::Ssbo => {
                let binding =
                    var.binding.ok_or_else(|| self.invalid("a resource with no binding"))?;
                let space = Space::Buffer(BindingRef { desc_set: var.desc_set, binding });
                (Place::at(space, var.offset), Packing::Explicit)
            }
            Mode::PushConst => (Place::at(Space::PushConstants, var.offset), Packing::Explicit),
            Mode::Global => (Place::at(Space::Global, 0), Packing::Explicit),
            Mode::TaskPayload => (Place::at(Space::Payload, 0), Packing::Explicit),
            Mode::Shared if var.is_shared_block => (Place::at(Space::Shared, 0), Packing::Explicit),
            Mode::Shared => (self.allocate(id, Space::Shared)?, Packing::Explicit),
            Mode::ShaderTemp | Mode::FunctionTemp => {
                (self.allocate(id, Space::Private)?, Packing::Words)
            }
        };
        let awaits_vertex = var.per_vertex && matches!(var.mode, Mode::ShaderIn | Mode::ShaderOut);
        // A cooperative matrix may read shared memory as bytes, so that lies as it will on a chip.
        // The two stages must agree on the payload, even when only one of them has been laid out.
        let ty = match var.mode {
            Mode::Shared => nir::shared_layout(var).0,
            Mode::TaskPayload => var.ty.as_payload().0,
            _ => var.ty.clone(),
        };
        Ok(Pointer { var: id, ty, place, packing, component_stride: None, awaits_vertex })
    }

    /// The place of a variable in private or shared memory, which its first mention gives it.
    fn allocate(&mut self, id: VarId, space: Space) -> Result<Place> {
        let used = if space == Space::Shared {
            &mut self.code.shared_words
        } else {
            &mut self.code.private_words
        };
        let base = *self.allocations.entry(id).or_insert_with(|| {
            let first_word = *used;
            let var = &self.shader.variables[id];
            let bytes = if space == Space::Shared {
                nir::shared_layout(var).1
            } else {
                packed_bytes(&var.ty)
            };
            *used = used.saturating_add(bytes.div_ceil(4));
            first_word.wrapping_mul(4)
        });
        // Private memory starts with the outputs, which are not among the variables.
        let outputs = if space == Space::Private { self.interface.words() as u32 } else { 0 };
        if *used > MAX_WORDS + outputs {
            let excess = format!(
                "the variables take more than the interpreter's limit of {MAX_MEBIBYTES} MiB"
            );
            return Err(self.shader.trace.error(self.id, excess));
        }
        Ok(Place::at(space, base))
    }

    pub(super) fn field(&self, parent: Pointer, field: u32) -> Result<Pointer> {
        let Type::Struct(structure) = &parent.ty else {
            return Err(self.invalid("a field of something that has none"));
        };
        let earlier = &structure.fields[..field as usize];
        let field = &structure.fields[field as usize];
        let offset = match field.offset {
            Some(offset) if parent.packing == Packing::Explicit => offset,
            _ => earlier.iter().map(|it| parent.size_of(&it.ty)).fold(0, u32::saturating_add),
        };
        Ok(Pointer { ty: field.ty.clone(), place: parent.place.advanced(offset), ..parent })
    }

    /// An element of an array, a column of a matrix or a component of a vector.
    pub(super) fn element(&mut self, parent: Pointer, index: Reg) -> Result<Pointer> {
        let Some(ty) = parent.ty.child(0) else {
            return Err(self.invalid("an element of something that has none"));
        };
        // An array without a size has a length of 0, and only its buffer's end to stop at.
        let length = parent.ty.length();
        let index = if length == 0 { index } else { self.bounded(index, length) };
        let mut child = Pointer { ty, awaits_vertex: false, component_stride: None, ..parent };
        if parent.awaits_vertex {
            child.place = self.of_vertex(parent.place, index);
            return Ok(child);
        }
        if parent.is_descriptor_array() {
            // An array of arrays is one binding, with its elements numbered row by row.
            let outer = parent.place.element;
            child.place.element = if outer == ZERO {
                index
            } else {
                let first = self.alu_with(AluOp::Imul, outer, length);
                self.alu(AluOp::Iadd, &[first, index])
            };
            return Ok(child);
        }

        let explicit = parent.packing == Packing::Explicit;
        let packed = || parent.size_of(&child.ty);
        let stride = match &parent.ty {
            Type::Array(array) if explicit => array.stride.unwrap_or_else(packed),
            // The columns of a row-major matrix are interleaved.
            Type::Matrix { scalar, layout: Some(layout), .. } if explicit && layout.row_major => {
                child.component_stride = Some(layout.stride);
                scalar.bytes()
            }
            Type::Matrix { layout: Some(layout), .. } if explicit => layout.stride,
            Type::Vector(scalar, _) => {
                parent.component_stride.unwrap_or(parent.scalar_bytes(*scalar))
            }
            _ => packed(),
        };
        child.place = self.indexed(parent.place, index, stride);
        Ok(child)
    }

    pub(super) fn initialise_globals(&mut self) -> Result<()> {
        for (id, var) in self.shader.variables.iter() {
            let has_memory = match var.mode {
                Mode::ShaderTemp | Mode::Shared => true,
                // An output that no stage mentions has no place in the records.
                Mode::ShaderOut if !var.per_vertex => {
                    var.location.is_some_and(|slot| self.interface.word(slot).is_some())
                }
                _ => false,
            };
            if has_memory {
                self.initialise(id)?;
            }
        }
        Ok(())
    }

    /// A local variable starts afresh in each call.
    pub(super) fn begin_local(&mut self, id: VarId) -> Result<()> {
        let Some(var) = self.shader.variables.get(id) else { return Ok(()) };
        let first = self.variable(id)?.place.base / 4;
        // The entry point's variables are undefined from the launch.
        if self.depth > 1 {
            self.emit(Step::Forget(first..first + packed_bytes(&var.ty) / 4));
        }
        self.initialise(id)
    }

    fn initialise(&mut self, id: VarId) -> Result<()> {
        let var = &self.shader.variables[id];
        let Some(values) = &var.initializer else { return Ok(()) };
        let pointer = self.variable(id)?;
        let mut place = pointer.place;
        let mut sizes = Vec::new();
        scalar_sizes(&var.ty, &mut sizes);
        let values = values.iter().map(|&bits| self.wide_constant(bits)).collect();
        let values = self.resized(values, pointer.scalar(), pointer.stored_scalar());
        for (value, bytes) in values.into_iter().zip(sizes) {
            self.store(place, bytes, value);
            place = place.advanced(bytes);
        }
        Ok(())
    }

    pub(super) fn load(&mut self, place: Place, bytes: u32) -> Scalar {
        let mut half =
            |place| self.compute(|dst| Step::Load { dst, place, bytes: bytes.min(4) as u8 });
        Scalar { low: half(place), high: if bytes == 8 { half(place.advanced(4)) } else { ZERO } }
    }

    pub(super) fn store(&mut self, place: Place, bytes: u32, value: Scalar) {
        self.emit(Step::Store { src: value.low, place, bytes: bytes.min(4) as u8 });
        if bytes == 8 {
            self.emit(Step::Store { src: value.high, place: place.advanced(4), bytes: 4 });
        }
    }
}

/// The shared memory whose layout is settled: by the passes, or before those by its blocks.
pub fn laid_out_shared_bytes(shader: &nir::Shader) -> u32 {
    let blocks = shader.variables.values().filter(|var| var.is_shared_block);
    let sizes = blocks.map(|block| nir::shared_layout(block).1.min(4 * MAX_WORDS));
    sizes.fold(shader.info.shared_size, u32::max)
}

/// The place `base` bytes after a device address.
pub fn global_place(address: Scalar, base: u32) -> Place {
    Place { space: Space::Global, element: address.high, offset: address.low, base }
}
