//! What a built-in function does, in terms near to SPIR-V's.

use rspirv::spirv::{GlslStd450Op as Ext, GroupOperation, MemorySemantics, Op, Scope};

use super::textures::Sampling;
use crate::syntax::ast::BinaryOp;

/// Where an opcode depends on the operands' type, it is given for floats, or else for signed integers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intrinsic {
    /// An instruction of GLSL.std.450.
    Math(Ext),
    /// `min3` and `max3`: the instruction twice.
    OfThree(Ext),
    Median,
    /// A core instruction whose operands are the arguments.
    Core(Op),
    /// An operator applied to each component.
    Componentwise(BinaryOp),
    /// `mix` with a boolean selector.
    Select,
    /// Instructions that give two results, of which at least one goes to an `out` argument.
    MathPair(Ext),
    CorePair(Op),
    Interpolate(Ext),
    Atomic(Op),
    /// Waits for the other invocations in the scope.
    ControlBarrier(Scope),
    MemoryBarrier(Scope, MemorySemantics),
    Subgroup(Op, Option<GroupOperation>),
    /// A ballot as a 64-bit integer.
    Ballot64,
    /// `subgroupQuadSwap*`, with its direction.
    QuadSwap(u32),
    Sample(Sampling),
    /// Asks about an image, or reads or writes one without a sampler.
    Image(Op),
    ImageAtomic(Op),
    /// The noise functions, which may always give 0.
    Noise,
    FixedTransform,
}

impl Intrinsic {
    /// Whether a scalar argument stands for a vector of copies.
    pub fn splats_scalars(self) -> bool {
        use Ext::*;
        matches!(
            self,
            Intrinsic::Math(FMin | FMax | FClamp | FMix | Step | SmoothStep)
                | Intrinsic::Core(Op::FMod)
        )
    }

    /// Whether it is plain arithmetic, which may run even where the source would have skipped it.
    pub fn is_pure(self) -> bool {
        use Op::*;
        matches!(
            self,
            Intrinsic::Math(_)
                | Intrinsic::OfThree(_)
                | Intrinsic::Median
                | Intrinsic::Componentwise(_)
                | Intrinsic::Select
                | Intrinsic::Core(Dot | Any | All | LogicalNot | IsNan | IsInf | Bitcast | FMod)
        )
    }
}
