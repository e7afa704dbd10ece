//! Calls of built-in functions. The arithmetic ones are here, and the others are handed on.

use features::AmdInstruction;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, GlslStd450Op as Ext, MemorySemantics, Op, Scope, Word};

use super::expression::shape;
use super::module::ids;
use super::opcode::{core_for_class, math_for_class};
use super::place::{Part, Place};
use super::widen::needs_32_bits;
use super::{Lowering, NO_VALUE};
use crate::{ExprId, ExprKind, Intrinsic, Scalar, Signature, Storage, Type};

impl Lowering<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Word {
        let result = &signature.result;
        // The first parameter says which opcode of a family is meant.
        let scalar = shape(signature.parameter_types().next().unwrap_or(result)).scalar;
        if needs_32_bits(intrinsic) && scalar.bits() != 32 {
            return self.through_32_bits(intrinsic, shape(result), arguments);
        }
        match intrinsic {
            // A bias still has a meaning without quads, and the other derivatives are 0.
            Intrinsic::Core(_) | Intrinsic::Image(_)
                if intrinsic.takes_derivatives() && !self.has_quads() =>
            {
                self.values(arguments);
                self.filled(shape(result), 0)
            }
            Intrinsic::Math(op) => {
                let values = self.values(arguments);
                self.math(math_for_class(op, scalar.class()), result, &values)
            }
            Intrinsic::OfThree(op) => self.of_three(op, result, arguments),
            Intrinsic::Median => self.median(result, arguments),
            Intrinsic::Core(Op::EmitMeshTasksEXT) => self.emit_mesh_tasks(arguments),
            Intrinsic::Core(op) => self.core(core_for_class(op, scalar.class()), result, arguments),
            Intrinsic::Componentwise(op) => {
                let left = self.shaped(arguments[0]);
                let right = self.shaped(arguments[1]);
                self.componentwise(op, left, right, shape(result))
            }
            Intrinsic::Select => {
                // `OpSelect` takes the condition first, then the value for true.
                let mut values = self.values(arguments);
                values.reverse();
                self.op(Op::Select, result, &values)
            }
            Intrinsic::MathPair(_) | Intrinsic::CorePair(_) => {
                self.pair(intrinsic, signature, arguments)
            }
            Intrinsic::Interpolate(_) | Intrinsic::Amd(AmdInstruction::InterpolateAtVertex) => {
                self.interpolate(intrinsic, arguments[0], &arguments[1..])
            }
            Intrinsic::Amd(op) => {
                let values = self.values(arguments);
                self.amd(op, result, &values)
            }
            Intrinsic::Clock(scope) => self.clock(scope, result),
            Intrinsic::Interlock(op) => self.interlock(op),
            Intrinsic::Atomic(op) | Intrinsic::ImageAtomic(op) => {
                let (arguments, ordering) = self.split_ordering(signature, arguments);
                // A store has no result, but its last argument has the same type.
                let last = &self.program[arguments[arguments.len() - 1]].ty;
                let ty = if op == Op::AtomicStore { last } else { result };
                if intrinsic == Intrinsic::Atomic(op) {
                    self.memory_atomic(op, ty, arguments, ordering)
                } else {
                    self.image_atomic(op, ty, arguments, ordering)
                }
            }
            Intrinsic::ScopedBarrier => self.scoped_barrier(arguments),
            Intrinsic::IntegerDot => self.integer_dot(result, arguments),
            Intrinsic::Matrix(op) => self.matrix_operation(op, result, arguments),
            Intrinsic::ControlBarrier(scope) => {
                self.barrier(Some(scope), scope, MemorySemantics::WORKGROUP_MEMORY);
                NO_VALUE
            }
            Intrinsic::SynchronisingBarrier(semantics) => {
                self.barrier(Some(Scope::Workgroup), Scope::Device, semantics);
                NO_VALUE
            }
            Intrinsic::MemoryBarrier(scope, semantics) => {
                self.barrier(None, scope, semantics);
                NO_VALUE
            }
            Intrinsic::Subgroup(op, operation) => {
                let values = self.values(arguments);
                self.subgroup(core_for_class(op, scalar.class()), operation, result, &values)
            }
            Intrinsic::Ballot64 => self.ballot_64(arguments[0]),
            Intrinsic::QuadSwap(direction) => {
                let value = self.value(arguments[0]);
                let direction = self.uint(direction);
                self.subgroup(Op::GroupNonUniformQuadSwap, None, result, &[value, direction])
            }
            Intrinsic::Sample(features) => self.sample(features, signature, arguments),
            Intrinsic::Image(op) => self.image_access(op, signature, arguments),
            Intrinsic::RayQuery(op) => self.ray_query(op, signature, arguments),
            Intrinsic::Zero => {
                self.values(arguments);
                self.filled(shape(result), 0)
            }
        }
    }

    /// Declares a capability that allows `op`, if it needs one. `Kernel` is for OpenCL, and
    /// `Matrix` comes with `Shader`.
    pub(super) fn require_for(&mut self, op: Op) {
        let alternatives = rspirv::grammar::INSTRUCTION_TABLE.get(op).capabilities;
        let is_useful = |it: &&Capability| !matches!(it, Capability::Kernel | Capability::Matrix);
        if let Some(&capability) = alternatives.iter().find(is_useful) {
            self.module.require(capability);
        }
    }

    /// An instruction of GLSL.std.450.
    pub(super) fn math(&mut self, op: Ext, result: &Type, values: &[Word]) -> Word {
        let ty = self.type_id(result);
        self.math_instruction(op, ty, values)
    }

    fn math_instruction(&mut self, op: Ext, ty: Word, values: &[Word]) -> Word {
        let mut operands =
            vec![Operand::IdRef(self.math_library), Operand::LiteralExtInstInteger(op as u32)];
        operands.extend(ids(values));
        self.instruction(Op::ExtInst, ty, operands)
    }

    fn of_three(&mut self, op: Ext, result: &Type, arguments: &[ExprId]) -> Word {
        let values = self.values(arguments);
        let op = math_for_class(op, shape(result).scalar.class());
        let of_first_two = self.math(op, result, &values[..2]);
        self.math(op, result, &[of_first_two, values[2]])
    }

    /// The median of three is the third, clamped between the other two.
    fn median(&mut self, result: &Type, arguments: &[ExprId]) -> Word {
        let values = self.values(arguments);
        let class = shape(result).scalar.class();
        let min = math_for_class(Ext::FMin, class);
        let max = math_for_class(Ext::FMax, class);
        let low = self.math(min, result, &values[..2]);
        let high = self.math(max, result, &values[..2]);
        let capped = self.math(min, result, &[high, values[2]]);
        self.math(max, result, &[low, capped])
    }

    fn core(&mut self, op: Op, result: &Type, arguments: &[ExprId]) -> Word {
        self.require_for(op);
        let values = self.values(arguments);
        if *result == Type::Void {
            self.effect(op, ids(&values));
            return NO_VALUE;
        }
        self.op(op, result, &values)
    }

    /// It ends the invocation, so whatever follows goes into a block that is never reached.
    fn emit_mesh_tasks(&mut self, grid: &[ExprId]) -> Word {
        let mut operands = self.values(grid);
        let mut declared = self.entry.declared.iter().copied();
        if let Some(payload) = declared.find(|&id| self.program[id].storage == Storage::Payload)
            && let Place::Pointer(pointer) = self.variable(payload)
        {
            operands.push(pointer.base);
        }
        self.terminate(Op::EmitMeshTasksEXT, ids(&operands));
        let after = self.module.new_id();
        self.label(after);
        NO_VALUE
    }

    /// The structure in which an instruction gives two results.
    pub(super) fn pair_type(&mut self, first: &Type, second: &Type) -> Word {
        let members = [self.type_id(first), self.type_id(second)];
        self.module.intern(Op::TypeStruct, None, ids(&members))
    }

    /// The second result goes to the first `out` argument. The first is returned, or goes to the
    /// other `out` argument if there is one.
    fn pair(&mut self, intrinsic: Intrinsic, signature: &Signature, arguments: &[ExprId]) -> Word {
        let input_count = signature.parameters.iter().filter(|(_, mode)| !mode.writes()).count();
        let (inputs, outputs) = arguments.split_at(input_count);
        let (first_type, _) = &signature.parameters[0];
        let second_type = match intrinsic {
            // SPIR-V's exponent has 32 bits, whatever the argument that takes it.
            Intrinsic::MathPair(Ext::FrexpStruct) => {
                Type::from(shape(first_type).with_scalar(Scalar::Int))
            }
            _ => signature.parameters[input_count].0.clone(),
        };
        let values = self.values(inputs);
        let ty = self.pair_type(first_type, &second_type);
        let targets: Vec<Place> = outputs.iter().map(|&output| self.place(output)).collect();
        let pair = match intrinsic {
            Intrinsic::MathPair(op) => self.math_instruction(op, ty, &values),
            Intrinsic::CorePair(op) => self.instruction(op, ty, ids(&values)),
            _ => unreachable!("{intrinsic:?} has one result"),
        };
        let second = self.extract_as(pair, 1, &second_type);
        let first = self.extract_as(pair, 0, first_type);
        self.store_output(&targets[0], second, &second_type);
        if let Some(target) = targets.get(1) {
            self.store_output(target, first, first_type);
        }
        first
    }

    /// `position` is the sample, the offset or the vertex to interpolate at, if `op` takes one.
    fn interpolate(&mut self, op: Intrinsic, input: ExprId, position: &[ExprId]) -> Word {
        let expr = &self.program[input];
        // The instruction takes a pointer, and a swizzle has none. So a whole vector is
        // interpolated, and only then are components picked from it.
        if let Some(&base) = expr.operands.first()
            && let Some(vector) = self.program[base].ty.as_scalar_or_vector()
        {
            let whole = self.interpolate(op, base, position);
            if let ExprKind::Swizzle(components) = &expr.kind {
                return self.shuffle(whole, vector, components);
            }
            let index = self.value(expr.operands[1]);
            let component = self.select(Place::Value(whole, vector.into()), Part::Computed(index));
            return self.load(&component);
        }

        let Place::Pointer(pointer) = self.place(input) else { return NO_VALUE };
        let mut values = vec![self.address(&pointer)];
        values.extend(self.values(position));
        self.module.require(Capability::InterpolationFunction);
        match op {
            Intrinsic::Interpolate(op) => self.math(op, &expr.ty, &values),
            _ => self.amd(AmdInstruction::InterpolateAtVertex, &expr.ty, &values),
        }
    }
}
