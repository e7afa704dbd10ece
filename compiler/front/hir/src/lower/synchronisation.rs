//! The built-in functions by which invocations work together: atomics, barriers and subgroup
//! operations. SPIR-V takes their scopes and memory semantics as ids of constants.

use core_pipeline::Stage;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, GroupOperation, MemorySemantics, Op, Scope, StorageClass, Word};

use super::expression::shape;
use super::memory_model::Ordering;
use super::module::ids;
use super::opcode::core_for_class;
use super::place::Place;
use super::{Lowering, NO_VALUE};
use crate::{ExprId, Numeric, Scalar, Type};

impl Lowering<'_> {
    /// An atomic on a buffer, on shared memory or on a counter.
    pub(super) fn memory_atomic(
        &mut self,
        op: Op,
        result: &Type,
        arguments: &[ExprId],
        ordering: Ordering,
    ) -> Word {
        let Place::Pointer(target) = self.place(arguments[0]) else { return NO_VALUE };
        // Without this capability a counter can only be read, incremented and decremented.
        if target.class == StorageClass::AtomicCounter && arguments.len() > 1 {
            self.module.require(Capability::AtomicStorageOps);
        }
        let values = self.values(&arguments[1..]);
        let address = self.address(&target);
        let previous = self.atomic(op, result, address, values, ordering);
        if op != Op::AtomicIDecrement {
            return previous;
        }
        // Unlike all the others, a counter's decrement gives the new value.
        let one = self.filled(shape(result), 1);
        self.op(Op::ISub, result, &[previous, one])
    }

    pub(super) fn atomic(
        &mut self,
        op: Op,
        result: &Type,
        address: Word,
        mut values: Vec<Word>,
        ordering: Ordering,
    ) -> Word {
        let semantics = self.uint(ordering.semantics);
        let scope = self.scope_id(ordering.scope);
        let mut operands = vec![address, scope, semantics];
        if op == Op::AtomicCompareExchange {
            // It has semantics for failure too, and takes the new value before the expected one.
            operands.push(self.uint(ordering.unequal_semantics));
            values.reverse();
        }
        operands.extend(values);
        let scalar = shape(result).scalar;
        let op = core_for_class(op, scalar.class());
        let is_wide = scalar.bits() == 64;
        match op {
            Op::AtomicFAddEXT if is_wide => self.module.require(Capability::AtomicFloat64AddEXT),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT if is_wide => {
                self.module.require(Capability::AtomicFloat64MinMaxEXT);
            }
            Op::AtomicFAddEXT => self.module.require(Capability::AtomicFloat32AddEXT),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                self.module.require(Capability::AtomicFloat32MinMaxEXT);
            }
            _ if is_wide && scalar.is_integer() => self.module.require(Capability::Int64Atomics),
            _ => {}
        }
        if op == Op::AtomicStore {
            self.effect(op, ids(&operands));
            return NO_VALUE;
        }
        self.op(op, result, &operands)
    }

    /// Orders memory accesses. With an `execution` scope, it also waits for those invocations.
    pub(super) fn barrier(
        &mut self,
        execution: Option<Scope>,
        mut memory: Scope,
        mut semantics: MemorySemantics,
    ) {
        let is_of_patch = self.entry.stage == Stage::TessControl && memory == Scope::Workgroup;
        if is_of_patch && self.program.uses_memory_model {
            semantics = MemorySemantics::OUTPUT_MEMORY | MemorySemantics::ACQUIRE_RELEASE;
        } else if is_of_patch {
            // Its outputs are synchronised by the control barrier itself.
            memory = Scope::Invocation;
            semantics = MemorySemantics::empty();
        } else {
            semantics |= MemorySemantics::ACQUIRE_RELEASE;
        }
        if memory == Scope::Subgroup {
            self.module.require(Capability::GroupNonUniform);
        } else if memory == Scope::Device {
            memory = self.widest_scope();
        }
        let mut operands = Vec::new();
        if let Some(execution) = execution {
            operands.push(self.uint(execution as u32));
        }
        operands.push(self.uint(memory as u32));
        operands.push(self.uint(semantics.bits()));
        let op = if execution.is_some() { Op::ControlBarrier } else { Op::MemoryBarrier };
        self.effect(op, ids(&operands));
    }

    pub(super) fn subgroup(
        &mut self,
        mut op: Op,
        operation: Option<GroupOperation>,
        result: &Type,
        values: &[Word],
    ) -> Word {
        // Before SPIR-V 1.5 a broadcast's lane must be a constant. A shuffle takes any lane.
        if op == Op::GroupNonUniformBroadcast && !self.module.is_constant(values[1]) {
            op = Op::GroupNonUniformShuffle;
        }
        self.module.require(Capability::GroupNonUniform);
        if operation == Some(GroupOperation::ClusteredReduce) {
            self.module.require(Capability::GroupNonUniformClustered);
        } else {
            self.require_for(op);
        }
        let scope = self.uint(Scope::Subgroup as u32);
        let ty = self.type_id(result);
        let mut operands = vec![Operand::IdRef(scope)];
        if let Some(operation) = operation {
            operands.push(operation.into());
        }
        operands.extend(ids(values));
        self.instruction(op, ty, operands)
    }

    /// SPIR-V's ballot has four words, and the first two are kept.
    pub(super) fn ballot_64(&mut self, vote: ExprId) -> Word {
        let vote = self.value(vote);
        let words = Numeric::vector(Scalar::Uint, 4);
        let ballot = self.subgroup(Op::GroupNonUniformBallot, None, &words.into(), &[vote]);
        let low_words = self.shuffle(ballot, words, &[0, 1]);
        self.op(Op::Bitcast, &Scalar::Uint64.into(), &[low_words])
    }
}
