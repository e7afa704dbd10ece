//! Atomic operations and barriers.

use base::Stage;
use nir::{Access, AtomicOp, Indices, Intrinsic, MemoryModes, Scope, Semantics, Shape, Src};
use rspirv::spirv::{self, MemorySemantics, Op};

use super::Translator;
use super::value::Val;
use crate::Result;
use crate::module::{Id, Inst};

const MEMORY: [(MemorySemantics, MemoryModes); 5] = [
    (MemorySemantics::UNIFORM_MEMORY, MemoryModes::SSBO.union(MemoryModes::GLOBAL)),
    (MemorySemantics::ATOMIC_COUNTER_MEMORY, MemoryModes::SSBO),
    (MemorySemantics::WORKGROUP_MEMORY, MemoryModes::SHARED),
    (MemorySemantics::IMAGE_MEMORY, MemoryModes::IMAGE),
    (MemorySemantics::OUTPUT_MEMORY, MemoryModes::SHADER_OUT),
];

fn atomic_op(op: Op) -> Option<AtomicOp> {
    Some(match op {
        Op::AtomicLoad | Op::AtomicIAdd | Op::AtomicISub | Op::AtomicIIncrement | Op::AtomicIDecrement => {
            AtomicOp::Iadd
        }
        Op::AtomicStore | Op::AtomicExchange => AtomicOp::Xchg,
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
    pub(super) fn atomic(&mut self, inst: &Inst) -> Result<Option<Val>> {
        let Some(op) = atomic_op(inst.op) else { return Ok(None) };
        let ordering = self.ordering(inst.arg(1), inst.arg(2))?;
        self.fence(ordering, Semantics::RELEASE);
        let data = self.atomic_data(inst)?;
        let old = self.update(inst, op, &data)?;
        self.fence(ordering, Semantics::ACQUIRE);
        Ok(Some(Val::Vector(old)))
    }

    /// An exchange whose result goes unused, which unlike a plain store also works on a texel.
    pub(super) fn atomic_store(&mut self, inst: &Inst) -> Result<()> {
        self.atomic(inst).map(drop)
    }

    fn atomic_data(&mut self, inst: &Inst) -> Result<Vec<Src>> {
        let step = match inst.op {
            Op::AtomicLoad => 0,
            Op::AtomicIIncrement => 1,
            Op::AtomicIDecrement => -1,
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                return Ok(vec![self.vector(inst.arg(5))?, self.vector(inst.arg(4))?]);
            }
            _ => {
                let value = self.vector(inst.arg(3))?;
                return Ok(vec![if inst.op == Op::AtomicISub { self.b.ineg(value) } else { value }]);
            }
        };
        let bits = self.number_bits(inst)?;
        Ok(vec![self.b.int(step, bits)])
    }

    fn update(&mut self, inst: &Inst, atomic_op: AtomicOp, data: &[Src]) -> Result<Src> {
        let (target, shape) = (self.module.definition(inst.arg(0))?, self.b.shape(data[0]));
        let (intrinsics, mut srcs, mut indices) = if target.op == Op::ImageTexelPointer {
            let sample = self.word(target.arg(2))?;
            let texel = self.texel(target.arg(0), target.arg(1), Some(sample))?;
            ([Intrinsic::ImageDerefAtomic, Intrinsic::ImageDerefAtomicSwap], texel.srcs, texel.indices)
        } else {
            let pointer = self.pointer(inst.arg(0))?;
            let deref = self.deref(&pointer)?;
            if inst.op == Op::AtomicLoad {
                return Ok(self.b.load_deref(deref, shape, pointer.access | Access::COHERENT | Access::VOLATILE));
            }
            let indices = Indices { access: pointer.access, ..Indices::default() };
            ([Intrinsic::DerefAtomic, Intrinsic::DerefAtomicSwap], vec![deref], indices)
        };
        indices.access |= self.uniformity(target.result);
        srcs.extend(data);
        Ok(self.b.intrinsic(intrinsics[data.len() - 1], &srcs, Indices { atomic_op, ..indices }, shape))
    }

    fn barrier_scope(&self, id: Id) -> Result<Scope> {
        Ok(match spirv::Scope::from_u32(self.integer(id)?) {
            Some(spirv::Scope::Invocation) => Scope::Invocation,
            Some(spirv::Scope::Subgroup) => Scope::Subgroup,
            Some(spirv::Scope::Workgroup) => Scope::Workgroup,
            Some(spirv::Scope::QueueFamily) => Scope::QueueFamily,
            _ => Scope::Device,
        })
    }

    /// The memory half of a barrier; the default where it orders nothing.
    fn ordering(&self, scope: Id, semantics: Id) -> Result<Indices> {
        let given = MemorySemantics::from_bits_truncate(self.integer(semantics)?);
        let modes: MemoryModes = MEMORY.iter().filter(|row| given.contains(row.0)).map(|row| row.1).collect();
        let both = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        let mut semantics = Semantics::empty();
        semantics.set(Semantics::ACQUIRE, given.intersects(both | MemorySemantics::ACQUIRE));
        semantics.set(Semantics::RELEASE, given.intersects(both | MemorySemantics::RELEASE));
        if modes.is_empty() || semantics.is_empty() {
            return Ok(Indices::default());
        }
        Ok(Indices { memory_scope: self.barrier_scope(scope)?, semantics, modes, ..Indices::default() })
    }

    fn fence(&mut self, ordering: Indices, half: Semantics) {
        if ordering.semantics.intersects(half) {
            let indices = Indices { semantics: ordering.semantics & half, ..ordering };
            self.b.intrinsic(Intrinsic::Barrier, &[], indices, Shape::NONE);
        }
    }

    pub(super) fn barrier_instruction(&mut self, inst: &Inst) -> Result<()> {
        if inst.op == Op::MemoryBarrier {
            let ordering = self.ordering(inst.arg(0), inst.arg(1))?;
            self.fence(ordering, Semantics::all());
            return Ok(());
        }
        let mut indices = self.ordering(inst.arg(1), inst.arg(2))?;
        indices.execution_scope = self.barrier_scope(inst.arg(0))?;
        // In these stages a barrier also orders the memory that the invocations share, whatever it says.
        let implied = match self.shader.stage() {
            Stage::TessControl => MemoryModes::SHADER_OUT,
            Stage::Compute if indices.execution_scope == Scope::Workgroup => MemoryModes::SHARED,
            _ => MemoryModes::empty(),
        };
        if !implied.is_empty() {
            indices.modes |= implied;
            (indices.semantics, indices.memory_scope) = (Semantics::all(), indices.memory_scope.max(Scope::Workgroup));
        }
        self.b.intrinsic(Intrinsic::Barrier, &[], indices, Shape::NONE);
        Ok(())
    }
}
