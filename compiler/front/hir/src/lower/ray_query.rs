//! The instructions of ray queries. A query is never loaded: each instruction takes its pointer.

use rspirv::spirv::{Capability, Op, RayFlags, Word};

use super::module::ids;
use super::place::Place;
use super::{Lowering, NO_VALUE};
use crate::{ExprId, Mode, Signature, Type};

/// Where the flags are among the arguments of `OpRayQueryInitializeKHR`.
const FLAGS_ARGUMENT: usize = 2;

impl Lowering<'_> {
    /// A constant boolean among the arguments says whether the committed hit is meant. If the last
    /// is an output, the result goes there.
    pub(super) fn ray_query(
        &mut self,
        op: Op,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Word {
        let Place::Pointer(query) = self.place(arguments[0]) else {
            self.refuse("a ray query must be a variable");
            return NO_VALUE;
        };
        let mut operands = vec![self.address(&query)];
        let mut output = None;
        for (&argument, (ty, mode)) in arguments.iter().zip(&signature.parameters).skip(1) {
            if *mode == Mode::Out {
                output = Some((self.place(argument), ty));
            } else if *ty == Type::BOOL {
                operands.push(self.intersection(argument));
            } else {
                operands.push(self.value(argument));
            }
        }
        self.require_for(op);
        if op == Op::RayQueryInitializeKHR {
            self.require_for_ray_flags(arguments[FLAGS_ARGUMENT]);
        }

        if let Some((target, ty)) = output {
            let value = self.op(op, ty, &operands);
            self.store(&target, value);
        } else if signature.result == Type::Void {
            self.effect(op, ids(&operands));
        } else {
            return self.op(op, &signature.result, &operands);
        }
        NO_VALUE
    }

    /// SPIR-V tells the two hits apart by a constant integer.
    fn intersection(&mut self, is_committed: ExprId) -> Word {
        let Some(constant) = self.program[is_committed].folded() else {
            self.refuse("which hit is meant cannot depend on a specialisation constant");
            return NO_VALUE;
        };
        self.uint(constant[0] as u32)
    }

    /// Skipping a kind of primitive is a capability of its own, which unknown flags may need.
    fn require_for_ray_flags(&mut self, flags: ExprId) {
        let skipping = RayFlags::SKIP_TRIANGLES_KHR | RayFlags::SKIP_AAB_BS_KHR;
        let known = self.program[flags].folded_integer();
        if known.is_none_or(|flags| flags as u32 & skipping.bits() != 0) {
            self.module.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
    }

    /// `OpTypeRayQueryKHR` or `OpTypeAccelerationStructureKHR`.
    pub(super) fn ray_type(&mut self, op: Op) -> Word {
        self.module.require(Capability::RayQueryKHR);
        self.module.intern(op, None, Vec::new())
    }
}
