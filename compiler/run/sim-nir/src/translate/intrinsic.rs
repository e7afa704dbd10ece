//! Intrinsics that reach memory, inputs and outputs, through derefs or lowered.

use core_pipeline::Stage;
use nir::{
    AluOp, BaseType, Indices, Instr, Interpolation, Intrinsic, IntrinsicFlags, MemoryModes,
    ScalarType, Scope, Shape, Src, Type,
};
use sim::Result;

use super::Translator;
use super::pointer::{Pointer, SLOT_BYTES, global_place, in_slot};
use crate::bytecode::*;
use crate::execute::Synchronisation;

/// Registers of up to 32 bits as the components of a value.
fn components(registers: &[Reg]) -> Vec<Scalar> {
    registers.iter().map(|&register| register.into()).collect()
}

/// The source that the table of intrinsics calls `name`.
pub fn named(instr: &Instr, name: &str) -> Option<Src> {
    instr.srcs.get(instr.intrinsic()?.0.src_position(name)?).copied()
}

impl Translator<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        instr: &Instr,
    ) -> Result<Vec<Scalar>> {
        use Intrinsic::*;
        if let Some(result) = self.cross_lane(intrinsic, indices, instr) {
            return Ok(result);
        }
        if indices.access.contains(nir::Access::ATOMIC) {
            self.code.atomic_moves.push(self.id);
        }
        let first = instr.srcs.first().copied();
        let one = |register: Reg| vec![register.into()];
        Ok(match intrinsic {
            _ if intrinsic.info().indices.contains(&nir::IndexKind::Image) => {
                self.image(intrinsic, indices, instr)?
            }
            LoadDeref | InterpDerefAtCentroid | InterpDerefAtSample | InterpDerefAtOffset => {
                self.load_deref(instr)?
            }
            StoreDeref => self.store_deref(instr, indices.write_mask)?,
            LoadDerefOffset | StoreDerefOffset => self.access_at_offset(indices, instr)?,
            CmatMuladdAmd => self.matrix_product(indices.matrix, instr),
            DerefAtomic | DerefAtomicSwap => {
                self.memory_atomic(self.pointer(instr.srcs[0])?.place, indices, instr)
            }
            DerefBufferArrayLength => one(self.array_length(&self.pointer(instr.srcs[0])?)),
            DerefAddress => {
                let place = self.pointer(instr.srcs[0])?.place;
                let low = self.alu_with(AluOp::Iadd, place.offset, place.base);
                vec![Scalar { low, high: place.element }]
            }
            LoadBarycentricAtOffset => components(&self.barycentrics(indices.interpolation, first)),
            LoadBarycentricCentroid | LoadBarycentricSample | LoadBarycentricAtSample => {
                components(&self.barycentrics(indices.interpolation, None))
            }
            LoadBarycentricCoordCentroid | LoadBarycentricCoordSample => {
                components(&self.system_value(LoadBarycentricCoord, indices.interpolation))
            }
            _ if intrinsic.has(IntrinsicFlags::SYSTEM_VALUE) => {
                components(&self.system_value(intrinsic, indices.interpolation))
            }
            LoadAccelerationStructure => {
                let element = self.word(instr.srcs[0]);
                self.structure_address(DescriptorRef { binding: indices.binding_ref(), element })
            }
            BvhIntersectRay => self.ray_test(instr),
            GetSsboSize => {
                let element = self.word(instr.srcs[0]);
                let buffer = DescriptorRef { binding: indices.binding_ref(), element };
                one(self.compute(|dst| Step::BufferSize { dst, buffer }))
            }
            CubeFace => components(&self.cube_face(instr.srcs[0])),
            ShaderClock | DeviceClock => {
                let dst = [self.register(), self.register()];
                self.emit(Step::Clock { dst });
                components(&dst)
            }
            // The rasteriser shades a pixel's fragments one after another.
            BeginInvocationInterlock | EndInvocationInterlock => Vec::new(),
            IsHelperInvocation => one(self.compute(|dst| Step::IsHelper { dst })),
            IsSparseTexelsResident => one(self.alu(AluOp::Ieq, &[self.word(instr.srcs[0]), ZERO])),
            Demote | DemoteIf | Terminate | TerminateIf => {
                let condition = match first {
                    Some(src) => self.word(src),
                    None => self.constant(1),
                };
                let terminate = matches!(intrinsic, Terminate | TerminateIf);
                self.effect(Step::Control(Control::Discard { condition, terminate }))
            }
            Barrier => self.barrier(indices),
            SetVertexAndPrimitiveCount | LaunchMeshWorkgroups => self.set_counts(instr),
            EmitVertex => self.effect(Step::Stop(Stop::EmitVertex { stream: indices.stream })),
            EndPrimitive => self.effect(Step::Stop(Stop::EndPrimitive { stream: indices.stream })),
            _ => self.access(intrinsic, indices, instr)?,
        })
    }

    /// The lanes of a wave are always in step, and every store is seen at once. So only a barrier
    /// of the workgroup has anything to do.
    fn barrier(&mut self, indices: &Indices) -> Vec<Scalar> {
        let is_wide = indices.memory_scope > Scope::Workgroup;
        if is_wide && indices.modes.intersects(MemoryModes::SSBO | MemoryModes::GLOBAL) {
            self.emit(Step::Fence(Synchronisation::Buffers));
        }
        match indices.execution_scope {
            Scope::None | Scope::Invocation => Vec::new(),
            Scope::Subgroup => self.effect(Step::Fence(Synchronisation::Subgroup)),
            _ => {
                self.code.has_barrier = true;
                self.effect(Step::Stop(Stop::Barrier))
            }
        }
    }

    /// Emits a step that has no result.
    fn effect(&mut self, step: Step) -> Vec<Scalar> {
        self.emit(step);
        Vec::new()
    }

    /// A lowered load, store or atomic.
    fn access(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        instr: &Instr,
    ) -> Result<Vec<Scalar>> {
        let place = self.lowered_place(intrinsic, indices, instr)?;
        let value = named(instr, "value");
        let shape = value.map_or(instr.shape, |value| self.function.shape(value));
        let is_io = intrinsic.io_mode().is_some();
        // A boolean takes a word, and so does a narrow input or output.
        let is_padded = shape.bits == 1 || (is_io && shape.bits < 32);
        let bytes = if is_padded { 4 } else { u32::from(shape.bits) / 8 };
        let places = (0..u32::from(shape.components)).map(|at| (place.advanced(at * bytes), bytes));
        let scalar = ScalarType::new(indices.ty, shape.bits);
        let stored = if is_io { in_slot(scalar) } else { scalar };
        if let Some(value) = value {
            let values = self.resized(self.scalars(value), scalar, stored);
            let write_mask = if is_io { indices.write_mask } else { u8::MAX };
            return Ok(self.store_all(places, values, write_mask));
        }
        if named(instr, "data").is_some() {
            return Ok(self.memory_atomic(place, indices, instr));
        }
        let values = if let Some(barycentrics) = named(instr, "barycentrics") {
            let [i, j, ..] = self.words(barycentrics);
            places.map(|(place, _)| self.interpolate(place, [i, j])).collect()
        } else {
            self.load_all(places, shape)
        };
        Ok(self.resized(values, stored, scalar))
    }

    fn lowered_place(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        instr: &Instr,
    ) -> Result<Place> {
        use Intrinsic::*;
        let word = |name| named(instr, name).map(|src| self.word(src));
        let element = word("element").unwrap_or(ZERO);
        let vertex = word("vertex").or(word("primitive"));
        let mut offset = word("offset").unwrap_or(ZERO);
        if let Some(mode) = intrinsic.io_mode() {
            let place = self.io_place(mode, indices.slot, indices.component)?;
            // Here the offset counts slots.
            let offset = self.bounded(offset, indices.range.max(1));
            let place = self.indexed(place, offset, SLOT_BYTES);
            return Ok(vertex.map_or(place, |vertex| self.of_vertex(place, vertex)));
        }
        if let Some(address) = named(instr, "address") {
            return Ok(global_place(self.scalars(address)[0], indices.base));
        }
        let (space, start) = match intrinsic {
            LoadUbo | LoadSsbo | StoreSsbo | SsboAtomic | SsboAtomicSwap => {
                (Space::Buffer(indices.binding_ref()), 0)
            }
            LoadPushConstant => (Space::PushConstants, 0),
            LoadConstant => (Space::ConstantData, 0),
            LoadShared | StoreShared | SharedAtomic | SharedAtomicSwap => (Space::Shared, 0),
            LoadTaskPayload | StoreTaskPayload | TaskPayloadAtomic | TaskPayloadAtomicSwap => {
                (Space::Payload, 0)
            }
            // Scratch follows the record of outputs.
            LoadScratch | StoreScratch => (Space::Private, 4 * self.interface.words() as u32),
            _ => return Err(self.invalid(&format!("`{}`, which it can't run", intrinsic.name()))),
        };
        if space == Space::Private && indices.range > 0 {
            offset = self.bounded(offset, indices.range);
        }
        let place = Place { element, ..Place::at(space, start).advanced(indices.base) };
        Ok(self.indexed(place, offset, 1))
    }

    fn load_all(
        &mut self,
        places: impl Iterator<Item = (Place, u32)>,
        shape: Shape,
    ) -> Vec<Scalar> {
        let load = |(at, (place, bytes)): (usize, (Place, u32))| {
            if self.wanted_components >> at & 1 == 0 {
                return ZERO.into();
            }
            let value = self.load(place, bytes);
            // A boolean in a buffer may be any number.
            if shape.bits == 1 && place.space != Space::Private {
                self.alu(AluOp::Ine, &[value.low, ZERO]).into()
            } else {
                value
            }
        };
        places.enumerate().map(load).collect()
    }

    fn store_all(
        &mut self,
        places: impl Iterator<Item = (Place, u32)>,
        values: Vec<Scalar>,
        write_mask: u8,
    ) -> Vec<Scalar> {
        for (at, ((place, bytes), scalar)) in places.zip(values).enumerate() {
            if write_mask >> at & 1 != 0 {
                self.store(place, bytes, scalar);
            }
        }
        Vec::new()
    }

    fn store_deref(&mut self, instr: &Instr, write_mask: u8) -> Result<Vec<Scalar>> {
        let pointer = self.pointer(instr.srcs[0])?;
        let scalar = pointer.scalar();
        let values = self.resized(self.scalars(instr.srcs[1]), scalar, pointer.stored_scalar());
        Ok(self.store_all(pointer.components(), values, write_mask))
    }

    fn load_deref(&mut self, instr: &Instr) -> Result<Vec<Scalar>> {
        let pointer = self.pointer(instr.srcs[0])?;
        Ok(self.load_pointer(&pointer, instr.shape, named(instr, "offset")))
    }

    /// A fragment shader's input is interpolated, at `offset` from the pixel's centre.
    pub(super) fn load_pointer(
        &mut self,
        pointer: &Pointer,
        shape: Shape,
        offset: Option<Src>,
    ) -> Vec<Scalar> {
        if pointer.ty == Type::AccelerationStructure {
            return self.structure_address(pointer.descriptor());
        }
        let var = &self.shader.variables[pointer.var];
        let is_interpolated = self.shader.stage() == Stage::Fragment
            && pointer.place.space == Space::Input
            && matches!(var.interpolation, Interpolation::Smooth | Interpolation::Noperspective)
            && matches!(pointer.ty, Type::Vector(scalar, _) if scalar.base == BaseType::Float)
            && !var.per_vertex;
        let values = if is_interpolated {
            let barycentrics = self.barycentrics(var.interpolation, offset);
            pointer.components().map(|(place, _)| self.interpolate(place, barycentrics)).collect()
        } else {
            self.load_all(pointer.components(), shape)
        };
        let scalar = pointer.scalar();
        self.resized(values, pointer.stored_scalar(), scalar)
    }

    /// With one sample in a pixel, the centroid and the sample are its centre.
    fn barycentrics(&mut self, interpolation: Interpolation, offset: Option<Src>) -> [Reg; 2] {
        let Some([x, y, ..]) = offset.map(|offset| self.words(offset)) else {
            let [i, j, ..] = self.system_value(Intrinsic::LoadBarycentricPixel, interpolation);
            return [i, j];
        };
        let dst = [self.register(), self.register()];
        self.emit(Step::Barycentrics { dst, offset: [x, y], interpolation });
        dst
    }

    fn interpolate(&mut self, place: Place, barycentrics: [Reg; 2]) -> Scalar {
        self.compute(|dst| Step::Interpolate { dst, place, barycentrics }).into()
    }

    /// Converts each of `values` between two sizes of one kind of number.
    pub(super) fn resized(
        &mut self,
        values: Vec<Scalar>,
        from: ScalarType,
        to: ScalarType,
    ) -> Vec<Scalar> {
        if from == to {
            return values;
        }
        let op = AluOp::converting(from.base, to);
        values.into_iter().map(|value| self.sized_alu(op, from.bits, &[value])).collect()
    }

    pub(super) fn atomic(&mut self, indices: &Indices, instr: &Instr) -> Atomic {
        let scalar = |name| named(instr, name).map(|src| self.scalars(src)[0]);
        let data = scalar("data").unwrap_or(ZERO.into());
        let compare = scalar("compare");
        let op = if compare.is_some() { nir::AtomicOp::Cmpxchg } else { indices.atomic_op };
        let bits = instr.shape.bits;
        Atomic {
            op,
            bits,
            dst: self.new_scalar(bits),
            data,
            compare: compare.unwrap_or(ZERO.into()),
        }
    }

    fn memory_atomic(&mut self, place: Place, indices: &Indices, instr: &Instr) -> Vec<Scalar> {
        let atomic = self.atomic(indices, instr);
        self.emit(Step::Atomic(place, atomic));
        vec![atomic.dst]
    }

    /// How many elements fit between the array's start and its buffer's end.
    fn array_length(&mut self, array: &Pointer) -> Reg {
        let stride = if let Type::Array(array) = &array.ty { array.stride } else { None };
        let size = self.compute(|dst| Step::BufferSize { dst, buffer: array.descriptor() });
        let end = self.alu_with(AluOp::Umax, size, array.place.base);
        let bytes = self.alu_with(AluOp::Isub, end, array.place.base);
        self.alu_with(AluOp::Udiv, bytes, stride.unwrap_or(1))
    }
}
