//! What a built-in function does, in terms near to SPIR-V's. A language's table of built-ins maps
//! each name and signature to one of these.

use features::AmdInstruction;
use rspirv::spirv::{GlslStd450Op as Ext, GroupOperation, MemorySemantics, Op, Scope};

use crate::cooperative::MatrixOp;
use crate::operator::BinaryOp;

/// Where an opcode depends on the operands' type, it is given for floats, or else for signed
/// integers. The lowering picks the right one of the family.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intrinsic {
    /// An instruction of GLSL.std.450, SPIR-V's library of mathematics.
    Math(Ext),
    /// The least or the greatest of three: the instruction twice.
    OfThree(Ext),
    /// The middle one of three.
    Median,
    /// A core instruction whose operands are the arguments.
    Core(Op),
    /// An operator applied to each component.
    Componentwise(BinaryOp),
    /// Takes the value for false, the value for true and a boolean, and picks by components.
    Select,
    /// Instructions that give two results, of which at least one goes to an `out` argument.
    MathPair(Ext),
    CorePair(Op),
    /// Interpolates an input again, at another point of the pixel.
    Interpolate(Ext),
    /// Constant arguments at the end, if there are any, give its scope and its semantics.
    Atomic(Op),
    /// Waits for the other invocations in the scope.
    ControlBarrier(Scope),
    /// Waits for the workgroup, and orders accesses to these kinds of memory for the whole device.
    SynchronisingBarrier(MemorySemantics),
    MemoryBarrier(Scope, MemorySemantics),
    /// Either barrier, with its scopes, kinds of memory and semantics as constant arguments.
    ScopedBarrier,
    /// Of two vectors of integers, or of two words of four bytes each. A third argument is added to
    /// it with saturation.
    IntegerDot,
    Matrix(MatrixOp),
    Subgroup(Op, Option<GroupOperation>),
    /// One of AMD's extended instructions, whose operands are the arguments.
    Amd(AmdInstruction),
    /// Reads the clock that counts for everything in the scope.
    Clock(Scope),
    /// Begins or ends the section that overlapping fragments run one after another.
    Interlock(Op),
    /// A ballot as a 64-bit integer.
    Ballot64,
    /// Swaps values within a quad: 0 horizontally, 1 vertically, 2 diagonally.
    QuadSwap(u32),
    /// A texture lookup. It takes the texture, the coordinate, and the arguments of its features.
    Sample(Sampling),
    /// Asks about an image, or reads or writes one without a sampler.
    Image(Op),
    ImageAtomic(Op),
    /// An instruction whose first argument is a ray query.
    RayQuery(Op),
    /// Evaluates its arguments, and gives zeros.
    Zero,
}

impl Intrinsic {
    /// Whether it means nothing without the neighbouring lanes of a quad.
    pub fn takes_derivatives(self) -> bool {
        use Op::*;
        match self {
            Intrinsic::Core(DPdx | DPdxFine | DPdxCoarse | DPdy | DPdyFine | DPdyCoarse)
            | Intrinsic::Core(Fwidth | FwidthFine | FwidthCoarse)
            | Intrinsic::Image(ImageQueryLod) => true,
            Intrinsic::Sample(features) => features.contains(Sampling::BIAS),
            _ => false,
        }
    }
    /// Whether it is plain arithmetic, which may run even where the source would have skipped it.
    pub(crate) fn is_pure(self) -> bool {
        use Op::*;
        matches!(
            self,
            Intrinsic::Math(_)
                | Intrinsic::OfThree(_)
                | Intrinsic::Median
                | Intrinsic::IntegerDot
                | Intrinsic::Componentwise(_)
                | Intrinsic::Select
                | Intrinsic::Core(
                    Dot | Any | All | LogicalNot | IsNan | IsInf | Bitcast | FMod | FRem
                )
        )
    }
}

bitflags::bitflags! {
    /// The features of a texture lookup. Those from `REFERENCE` on each take an argument, and are
    /// in the order of the arguments.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Sampling: u16 {
        /// The coordinate is divided by its last component.
        const PROJECT = 1;
        /// It reads one texel, by integer coordinates.
        const FETCH = 1 << 1;
        /// It gives one component of each of the four texels that filtering would blend.
        const GATHER = 1 << 2;
        /// The depth to compare with is an argument of its own, not a part of the coordinate.
        const REFERENCE = 1 << 3;
        /// The level of detail.
        const LOD = 1 << 4;
        /// Which sample of a multisampled texture.
        const SAMPLE = 1 << 5;
        /// Two arguments: the coordinate's derivatives in x and in y.
        const GRAD = 1 << 6;
        const OFFSET = 1 << 7;
        /// An offset for each of a gather's four texels.
        const OFFSETS = 1 << 8;
        /// The least level of detail.
        const CLAMP = 1 << 9;
        /// The texel goes to an `out` argument, and the result says whether it was resident.
        const SPARSE = 1 << 10;
        /// Which component a gather reads.
        const COMPONENT = 1 << 11;
        /// What to add to the level of detail.
        const BIAS = 1 << 12;
    }
}
