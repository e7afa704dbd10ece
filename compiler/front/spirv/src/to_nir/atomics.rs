//! Atomic operations and barriers.
//!
//! In SPIR-V an atomic operation may also order the accesses around it. In NIR only a barrier does,
//! so such an operation gets a barrier that releases before it, and one that acquires after it.

use core_pipeline::Stage;
use nir::{Access, AtomicOp, Indices, Intrinsic, MemoryModes, Scope, Semantics, Shape, Src};
use rspirv::spirv::{MemorySemantics, Op, StorageClass};

use super::Translator;
use super::annotations::{self, MEMORY_SEMANTICS};
use super::value::Val;
use crate::Result;
use crate::module::{Id, Inst};

const BUFFERS: MemoryModes = MemoryModes::SSBO.union(MemoryModes::GLOBAL);

const ORDERS: [(MemorySemantics, Semantics); 6] = [
    (MemorySemantics::ACQUIRE, Semantics::ACQUIRE),
    (MemorySemantics::RELEASE, Semantics::RELEASE),
    (MemorySemantics::ACQUIRE_RELEASE, Semantics::ACQUIRE_RELEASE),
    (MemorySemantics::SEQUENTIALLY_CONSISTENT, Semantics::ACQUIRE_RELEASE),
    (MemorySemantics::MAKE_AVAILABLE, Semantics::MAKE_AVAILABLE),
    (MemorySemantics::MAKE_VISIBLE, Semantics::MAKE_VISIBLE),
];

const MEMORY: [(MemorySemantics, MemoryModes); 5] = [
    (MemorySemantics::UNIFORM_MEMORY, BUFFERS),
    (MemorySemantics::ATOMIC_COUNTER_MEMORY, MemoryModes::SSBO),
    (MemorySemantics::WORKGROUP_MEMORY, MemoryModes::SHARED),
    (MemorySemantics::IMAGE_MEMORY, MemoryModes::IMAGE),
    (MemorySemantics::OUTPUT_MEMORY, MemoryModes::SHADER_OUT),
];

pub fn is_atomic(op: Op) -> bool {
    matches!(op, Op::AtomicLoad | Op::AtomicStore) || atomic_op(op).is_some()
}

/// `None` unless it both reads and writes.
fn atomic_op(op: Op) -> Option<AtomicOp> {
    Some(match op {
        Op::AtomicIAdd | Op::AtomicISub | Op::AtomicIIncrement | Op::AtomicIDecrement => {
            AtomicOp::Iadd
        }
        Op::AtomicExchange => AtomicOp::Xchg,
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => AtomicOp::Cmpxchg,
        Op::AtomicSMin => AtomicOp::Imin,
        Op::AtomicUMin => AtomicOp::Umin,
        Op::AtomicSMax => AtomicOp::Imax,
        Op::AtomicUMax => AtomicOp::Umax,
        Op::AtomicAnd => AtomicOp::Iand,
        Op::AtomicOr => AtomicOp::Ior,
        Op::AtomicXor => AtomicOp::Ixor,
        Op::AtomicFAddEXT => AtomicOp::Fadd,
        Op::AtomicFMinEXT => AtomicOp::Fmin,
        Op::AtomicFMaxEXT => AtomicOp::Fmax,
        _ => return None,
    })
}

impl Translator<'_, '_> {
    /// The value that was in memory, or `None` if the instruction is not of this group. The
    /// operands of all of them start with a pointer, a scope and memory semantics.
    pub(super) fn atomic(&mut self, inst: &Inst) -> Result<Option<Val>> {
        if !is_atomic(inst.op) {
            return Ok(None);
        }
        // The operation also orders the kind of memory that it works on.
        let ordering = self.ordering(inst, 1, self.memory_of(inst.arg(0))?)?;
        self.fence(ordering, Semantics::RELEASE | Semantics::MAKE_AVAILABLE);
        let old = match atomic_op(inst.op) {
            Some(op) => {
                let data = self.atomic_data(inst)?;
                self.update(inst, op, &data)?
            }
            None => self.load_or_store(inst)?,
        };
        self.fence(ordering, Semantics::ACQUIRE | Semantics::MAKE_VISIBLE);
        Ok(Some(Val::Vector(old)))
    }

    /// Every aligned load or store is indivisible, so an atomic one only has to pass the caches.
    /// Returns the value that moved.
    fn load_or_store(&mut self, inst: &Inst) -> Result<Src> {
        let target = self.module.definition(inst.arg(0))?;
        let mut access = Access::ATOMIC | Access::COHERENT | Access::VOLATILE;
        access |= self.uniformity(target.result);
        let is_store = inst.op == Op::AtomicStore;
        if target.op == Op::ImageTexelPointer {
            let [image, coordinates, sample] = target.first_args();
            let sample = self.word(sample)?;
            let mut texel = self.texel(image, coordinates, Some(sample))?;
            texel.indices.access |= access;
            if is_store {
                self.write_texel(texel, inst.arg(3))?;
                return self.vector(inst.arg(3));
            }
            let scalar = self.vector_type(inst.ty)?.0;
            texel.indices.ty = scalar.base;
            let shape = Shape::new(4, 32);
            let read =
                self.b.intrinsic(Intrinsic::ImageDerefLoad, &texel.srcs, texel.indices, shape);
            return Ok(self.b.bitcast(read.first(scalar.bits.div_ceil(32)), scalar.bits));
        }
        let pointer = self.pointer(inst.arg(0))?;
        let deref = self.deref(&pointer)?;
        if is_store {
            let value = self.vector(inst.arg(3))?;
            self.b.store_deref(deref, value, pointer.access | access);
            return Ok(value);
        }
        let shape = self.shape(inst.ty)?;
        Ok(self.b.load_deref(deref, shape, pointer.access | access))
    }

    /// What is combined with the value in memory.
    fn atomic_data(&mut self, inst: &Inst) -> Result<Vec<Src>> {
        let mut constant = |value| {
            let bits = self.number_bits(inst)?;
            Ok(vec![self.b.int(value, bits)])
        };
        match inst.op {
            Op::AtomicIIncrement => constant(1),
            Op::AtomicIDecrement => constant(-1),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                // NIR takes these two in the other order.
                let [.., value, comparator] = inst.first_args::<6>();
                Ok(vec![self.vector(comparator)?, self.vector(value)?])
            }
            Op::AtomicISub => {
                let value = self.vector(inst.arg(3))?;
                Ok(vec![self.b.ineg(value)])
            }
            _ => Ok(vec![self.vector(inst.arg(3))?]),
        }
    }

    /// Emits the operation itself, on a texel or through a deref.
    fn update(&mut self, inst: &Inst, atomic_op: AtomicOp, data: &[Src]) -> Result<Src> {
        use Intrinsic::*;
        let target = self.module.definition(inst.arg(0))?;
        let shape = self.b.shape(data[0]);
        let compares = atomic_op == AtomicOp::Cmpxchg;
        let (intrinsic, mut srcs, mut indices) = if target.op == Op::ImageTexelPointer {
            let [image, coordinates, sample] = target.first_args();
            let sample = self.word(sample)?;
            let texel = self.texel(image, coordinates, Some(sample))?;
            let intrinsic = if compares { ImageDerefAtomicSwap } else { ImageDerefAtomic };
            (intrinsic, texel.srcs, texel.indices)
        } else {
            let pointer = self.pointer(inst.arg(0))?;
            let deref = self.deref(&pointer)?;
            let intrinsic = if compares { DerefAtomicSwap } else { DerefAtomic };
            (intrinsic, vec![deref], Indices { access: pointer.access, ..Indices::default() })
        };
        indices.atomic_op = atomic_op;
        indices.access |= self.uniformity(target.result);
        srcs.extend(data);
        Ok(self.b.intrinsic(intrinsic, &srcs, indices, shape))
    }

    pub(super) fn scope_of(&self, id: Id) -> Result<Scope> {
        annotations::scope(self.integer(id)?)
    }

    /// The memory that an atomic operation's pointer is in.
    pub(super) fn memory_of(&self, pointer: Id) -> Result<MemoryModes> {
        let pointer_type = self.module.definition(self.module.type_of(pointer)?)?;
        Ok(match StorageClass::from_u32(pointer_type.arg(0)) {
            Some(StorageClass::Workgroup) => MemoryModes::SHARED,
            Some(StorageClass::TaskPayloadWorkgroupEXT) => MemoryModes::TASK_PAYLOAD,
            Some(StorageClass::Image) => MemoryModes::IMAGE,
            _ => BUFFERS,
        })
    }

    /// The memory half of a barrier; the default where it orders nothing. `first` is the operand
    /// that has its scope, and the next has its semantics. `implied` is the memory that it orders
    /// whatever those say.
    fn ordering(&self, inst: &Inst, first: usize, implied: MemoryModes) -> Result<Indices> {
        let memory_scope = self.scope_of(inst.arg(first))?;
        let given = MEMORY_SEMANTICS.read(inst, self.integer(inst.arg(first + 1))?)?;
        let named: MemoryModes = translate_flags(given, &MEMORY).collect();
        let semantics: Semantics = translate_flags(given, &ORDERS).collect();
        let mut modes = named | implied;
        if modes.contains(MemoryModes::SHARED) {
            modes |= self.workgroup_memory();
        }
        if modes.is_empty() || semantics.is_empty() {
            return Ok(Indices::default());
        }
        Ok(Indices { memory_scope, semantics, modes, ..Indices::default() })
    }

    /// All that only the invocations of one workgroup write.
    fn workgroup_memory(&self) -> MemoryModes {
        match self.shader.stage() {
            Stage::Task => MemoryModes::SHARED | MemoryModes::TASK_PAYLOAD,
            Stage::Mesh => MemoryModes::SHARED | MemoryModes::SHADER_OUT,
            _ => MemoryModes::SHARED,
        }
    }

    /// Emits a memory barrier for as much of `ordering` as is in `half`, if there is any.
    pub(super) fn fence(&mut self, ordering: Indices, half: Semantics) {
        if ordering.semantics.intersects(half) {
            let indices = Indices { semantics: ordering.semantics & half, ..ordering };
            self.b.intrinsic(Intrinsic::Barrier, &[], indices, Shape::NONE);
        }
    }

    /// `OpMemoryBarrier`, and `OpControlBarrier`, which also makes invocations wait for each other.
    pub(super) fn barrier_instruction(&mut self, inst: &Inst) -> Result<()> {
        if inst.op == Op::MemoryBarrier {
            let ordering = self.ordering(inst, 0, MemoryModes::empty())?;
            self.fence(ordering, Semantics::all());
            return Ok(());
        }
        let mut indices = self.ordering(inst, 1, MemoryModes::empty())?;
        indices.execution_scope = self.scope_of(inst.arg(0))?;
        // In these stages a barrier also orders the memory that the invocations share, whatever it
        // says.
        let implied = match self.shader.stage() {
            Stage::TessControl => MemoryModes::SHADER_OUT,
            stage if stage.has_workgroups() && indices.execution_scope >= Scope::Workgroup => {
                self.workgroup_memory()
            }
            _ => MemoryModes::empty(),
        };
        if !implied.is_empty() {
            indices.modes |= implied;
            indices.semantics |= Semantics::ACQUIRE_RELEASE;
            indices.memory_scope = indices.memory_scope.max(Scope::Workgroup);
        }
        self.b.intrinsic(Intrinsic::Barrier, &[], indices, Shape::NONE);
        Ok(())
    }
}

/// What the flags in `given` stand for, by a table.
fn translate_flags<T: Copy>(
    given: MemorySemantics,
    table: &[(MemorySemantics, T)],
) -> impl Iterator<Item = T> {
    table.iter().filter(move |&&(flag, _)| given.contains(flag)).map(|&(_, meaning)| meaning)
}
