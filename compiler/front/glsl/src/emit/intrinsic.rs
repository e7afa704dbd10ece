//! Built-in functions, but for those on images.

use core_pipeline::Stage;
use rspirv::dr::Operand;
use rspirv::spirv::{
    Capability, GlslStd450Op as Ext, GroupOperation, MemorySemantics, Op, Scope, StorageClass, Word,
};

use super::Emitter;
use super::expression::shape;
use super::module::{ids, literal};
use super::place::{Part, Place};
use super::widen::needs_32_bits;
use crate::builtin::intrinsic::Intrinsic;
use crate::hir::{ExprId, ExprKind, Signature};
use crate::scalar::{Class, Scalar};
use crate::types::{Numeric, Type};

pub fn math_for_class(op: Ext, class: Class) -> Ext {
    let (signed, unsigned) = match op {
        Ext::FAbs => (Ext::SAbs, op),
        Ext::FSign => (Ext::SSign, op),
        Ext::FMin => (Ext::SMin, Ext::UMin),
        Ext::FMax => (Ext::SMax, Ext::UMax),
        Ext::FClamp => (Ext::SClamp, Ext::UClamp),
        Ext::FindSMsb => (op, Ext::FindUMsb),
        _ => return op,
    };
    match class {
        Class::Signed => signed,
        Class::Unsigned => unsigned,
        _ => op,
    }
}

pub fn core_for_class(op: Op, class: Class) -> Op {
    use Op::*;
    match (op, class) {
        (BitFieldSExtract, Class::Unsigned) => BitFieldUExtract,
        (AtomicIAdd, Class::Float) => AtomicFAddEXT,
        (AtomicSMin, Class::Float) => AtomicFMinEXT,
        (AtomicSMax, Class::Float) => AtomicFMaxEXT,
        (AtomicSMin, Class::Unsigned) => AtomicUMin,
        (AtomicSMax, Class::Unsigned) => AtomicUMax,
        (GroupNonUniformFAdd, Class::Signed | Class::Unsigned) => GroupNonUniformIAdd,
        (GroupNonUniformFMul, Class::Signed | Class::Unsigned) => GroupNonUniformIMul,
        (GroupNonUniformFMin, Class::Signed) => GroupNonUniformSMin,
        (GroupNonUniformFMin, Class::Unsigned) => GroupNonUniformUMin,
        (GroupNonUniformFMax, Class::Signed) => GroupNonUniformSMax,
        (GroupNonUniformFMax, Class::Unsigned) => GroupNonUniformUMax,
        (GroupNonUniformBitwiseAnd, Class::Bool) => GroupNonUniformLogicalAnd,
        (GroupNonUniformBitwiseOr, Class::Bool) => GroupNonUniformLogicalOr,
        (GroupNonUniformBitwiseXor, Class::Bool) => GroupNonUniformLogicalXor,
        _ => op,
    }
}

impl Emitter<'_> {
    /// Declares the first of the capabilities that the grammar gives for `op`.
    pub(super) fn require_for(&mut self, op: Op) {
        let capabilities = rspirv::grammar::INSTRUCTION_TABLE.get(op).capabilities;
        let capability =
            capabilities.iter().find(|&&it| !matches!(it, Capability::Kernel | Capability::Matrix));
        capability.into_iter().for_each(|&capability| self.module.require(capability));
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Word {
        let result = &signature.result;
        let first = shape(signature.parameter_types().next().unwrap_or(result));
        match intrinsic {
            _ if needs_32_bits(intrinsic) && first.scalar.bits() != 32 => {
                self.through_32_bits(intrinsic, shape(result), arguments)
            }
            Intrinsic::Math(op) => {
                let (values, ty) = (self.values(arguments), self.type_id(result));
                self.math(math_for_class(op, first.scalar.class()), ty, &values)
            }
            Intrinsic::OfThree(_) | Intrinsic::Median => {
                self.of_three(intrinsic, result, arguments)
            }
            Intrinsic::Core(op) => {
                self.core(core_for_class(op, first.scalar.class()), result, arguments)
            }
            Intrinsic::Componentwise(op) => {
                let (a, b) = (self.shaped(arguments[0]), self.shaped(arguments[1]));
                self.componentwise(op, a, b, shape(result))
            }
            Intrinsic::Select => {
                let values = self.values(arguments);
                self.op(Op::Select, result, &[values[2], values[1], values[0]])
            }
            Intrinsic::MathPair(_) | Intrinsic::CorePair(_) => {
                self.pair(intrinsic, signature, arguments)
            }
            Intrinsic::Interpolate(op) => self.interpolate(op, arguments),
            Intrinsic::Atomic(op) => self.memory_atomic(op, result, arguments),
            Intrinsic::ControlBarrier(scope) => {
                self.barrier(Some(scope), scope, MemorySemantics::WORKGROUP_MEMORY)
            }
            Intrinsic::MemoryBarrier(scope, semantics) => self.barrier(None, scope, semantics),
            Intrinsic::Subgroup(op, operation) => {
                let values = self.values(arguments);
                self.subgroup(core_for_class(op, first.scalar.class()), operation, result, &values)
            }
            Intrinsic::Ballot64 => {
                let (vote, lanes) = (self.value(arguments[0]), Numeric::vector(Scalar::Uint, 4));
                let ballot = self.subgroup(Op::GroupNonUniformBallot, None, &lanes.into(), &[vote]);
                let halves = self.shuffle(ballot, lanes, &[0, 1]);
                self.op(Op::Bitcast, result, &[halves])
            }
            Intrinsic::QuadSwap(direction) => {
                let values = [self.value(arguments[0]), self.uint(direction)];
                self.subgroup(Op::GroupNonUniformQuadSwap, None, result, &values)
            }
            Intrinsic::Sample(features) => self.sample(features, signature, arguments),
            Intrinsic::Image(op) => self.image_access(op, signature, arguments),
            Intrinsic::ImageAtomic(op) => self.image_atomic(op, result, arguments),
            Intrinsic::Noise | Intrinsic::FixedTransform => {
                self.values(arguments);
                self.filled(shape(result), 0)
            }
        }
    }

    pub(super) fn math(&mut self, op: Ext, ty: Word, values: &[Word]) -> Word {
        self.raw(
            Op::ExtInst,
            ty,
            [
                vec![Operand::IdRef(self.math), Operand::LiteralExtInstInteger(op as u32)],
                ids(values),
            ]
            .concat(),
        )
    }

    fn of_three(&mut self, intrinsic: Intrinsic, result: &Type, arguments: &[ExprId]) -> Word {
        let ([a, b, c], ty) =
            ([0, 1, 2].map(|index| self.value(arguments[index])), self.type_id(result));
        let mut apply = |op, left, right| {
            self.math(math_for_class(op, shape(result).scalar.class()), ty, &[left, right])
        };
        if let Intrinsic::OfThree(op) = intrinsic {
            let first_two = apply(op, a, b);
            return apply(op, first_two, c);
        }
        let (low, high) = (apply(Ext::FMin, a, b), apply(Ext::FMax, a, b));
        let capped = apply(Ext::FMin, high, c);
        apply(Ext::FMax, low, capped)
    }

    fn core(&mut self, op: Op, result: &Type, arguments: &[ExprId]) -> Word {
        self.require_for(op);
        let values = self.values(arguments);
        if *result == Type::Void {
            self.effect(op, ids(&values));
            return 0;
        }
        self.op(op, result, &values)
    }

    /// The type of an instruction's two results.
    pub(super) fn pair_type(&mut self, first: &Type, second: &Type) -> Word {
        let members = [self.type_id(first), self.type_id(second)];
        self.module.intern(Op::TypeStruct, None, ids(&members))
    }

    pub(super) fn half_of_pair(&mut self, pair: Word, index: u32, ty: &Type) -> Word {
        let ty = self.type_id(ty);
        self.raw(Op::CompositeExtract, ty, vec![Operand::IdRef(pair), literal(index)])
    }

    /// The second result goes to the first `out` argument. The first is returned, or goes to the other.
    fn pair(&mut self, intrinsic: Intrinsic, signature: &Signature, arguments: &[ExprId]) -> Word {
        let inputs = signature.parameters.iter().filter(|(_, mode)| !mode.writes()).count();
        let first = &signature.parameters[0].0;
        let second = &match intrinsic {
            // SPIR-V's exponent has 32 bits, whatever the argument that takes it.
            Intrinsic::MathPair(Ext::FrexpStruct) => shape(first).with_scalar(Scalar::Int).into(),
            _ => signature.parameters[inputs].0.clone(),
        };
        let (values, ty) = (self.values(&arguments[..inputs]), self.pair_type(first, second));
        let targets: Vec<Place> =
            arguments[inputs..].iter().map(|&argument| self.place(argument)).collect();
        let pair = match intrinsic {
            Intrinsic::MathPair(op) => self.math(op, ty, &values),
            Intrinsic::CorePair(op) => self.raw(op, ty, ids(&values)),
            _ => return 0,
        };
        let results = [
            (self.half_of_pair(pair, 1, second), second),
            (self.half_of_pair(pair, 0, first), first),
        ];
        targets
            .iter()
            .zip(results)
            .for_each(|(target, (value, ty))| self.store_output(target, value, ty));
        results[1].0
    }

    /// Interpolates the whole vector, and only then picks components from it.
    fn interpolate(&mut self, op: Ext, arguments: &[ExprId]) -> Word {
        let expr = &self.program[arguments[0]];
        let vector = expr.operands.first().and_then(|&base| {
            Some((base, self.program[base].ty.numeric().filter(|it| !it.is_matrix())?))
        });
        if let Some((base, vector)) = vector {
            let whole = self.interpolate(op, &[&[base], &arguments[1..]].concat());
            if let ExprKind::Swizzle(components) = &expr.kind {
                return self.shuffle(whole, vector, components);
            }
            let index = self.value(expr.operands[1]);
            let component = self.select(Place::Value(whole, vector.into()), Part::Computed(index));
            return self.load(&component);
        }
        self.module.require(Capability::InterpolationFunction);
        let Place::Pointer(input) = self.place(arguments[0]) else { return 0 };
        let (values, ty) = (
            [vec![self.address(&input)], self.values(&arguments[1..])].concat(),
            self.type_id(&expr.ty),
        );
        self.math(op, ty, &values)
    }

    fn memory_atomic(&mut self, op: Op, result: &Type, arguments: &[ExprId]) -> Word {
        let Place::Pointer(target) = self.place(arguments[0]) else { return 0 };
        if target.class == StorageClass::AtomicCounter && arguments.len() > 1 {
            self.module.require(Capability::AtomicStorageOps);
        }
        let (values, address) = (self.values(&arguments[1..]), self.address(&target));
        let previous = self.atomic(op, result, address, values);
        if op != Op::AtomicIDecrement {
            return previous;
        }
        // Unlike all the others, `atomicCounterDecrement` gives the new value.
        let one = self.filled(shape(result), 1);
        self.op(Op::ISub, result, &[previous, one])
    }

    pub(super) fn atomic(
        &mut self,
        op: Op,
        result: &Type,
        address: Word,
        mut values: Vec<Word>,
    ) -> Word {
        let relaxed = self.uint(MemorySemantics::empty().bits());
        let mut operands = vec![address, self.uint(Scope::Device as u32), relaxed];
        if op == Op::AtomicCompareExchange {
            operands.push(relaxed);
            values.reverse();
        }
        let op = core_for_class(op, shape(result).scalar.class());
        match op {
            Op::AtomicFAddEXT => self.module.require(Capability::AtomicFloat32AddEXT),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                self.module.require(Capability::AtomicFloat32MinMaxEXT)
            }
            _ if shape(result).scalar.bits() == 64 => self.module.require(Capability::Int64Atomics),
            _ => {}
        }
        self.op(op, result, &[operands, values].concat())
    }

    fn barrier(
        &mut self,
        execution: Option<Scope>,
        memory: Scope,
        semantics: MemorySemantics,
    ) -> Word {
        let (memory, semantics) = match (self.shader.stage, memory) {
            // Its outputs are synchronised by the control barrier itself.
            (Stage::TessControl, Scope::Workgroup) => (Scope::Invocation, MemorySemantics::empty()),
            _ => (memory, semantics | MemorySemantics::ACQUIRE_RELEASE),
        };
        if memory == Scope::Subgroup {
            self.module.require(Capability::GroupNonUniform);
        }
        let values = execution
            .into_iter()
            .chain([memory])
            .map(|scope| scope as u32)
            .chain([semantics.bits()]);
        let operands: Vec<Word> = values.map(|value| self.uint(value)).collect();
        self.effect(
            if execution.is_some() { Op::ControlBarrier } else { Op::MemoryBarrier },
            ids(&operands),
        );
        0
    }

    fn subgroup(
        &mut self,
        mut op: Op,
        operation: Option<GroupOperation>,
        result: &Type,
        values: &[Word],
    ) -> Word {
        // Before SPIR-V 1.5 a broadcast's lane must be a constant. A shuffle does the same for any lane.
        if op == Op::GroupNonUniformBroadcast && !self.module.is_constant(values[1]) {
            op = Op::GroupNonUniformShuffle;
        }
        self.module.require(Capability::GroupNonUniform);
        match operation {
            Some(GroupOperation::ClusteredReduce) => {
                self.module.require(Capability::GroupNonUniformClustered)
            }
            _ => self.require_for(op),
        }
        let (scope, ty) = (self.uint(Scope::Subgroup as u32), self.type_id(result));
        self.raw(
            op,
            ty,
            [Operand::IdRef(scope)]
                .into_iter()
                .chain(operation.map(Operand::from))
                .chain(ids(values))
                .collect(),
        )
    }
}
