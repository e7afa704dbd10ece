//! The form in which a shader is run: a list of steps on 32-bit registers that have one value for
//! each lane.
//!
//! A step computes all lanes, active or not, unless it has an effect. That is safe because a value
//! leaves its region only through a phi, and phis are [`Step::Copy`]s, which keep to the active
//! lanes.

use std::ops::Range;

use core_listing::InstrId;
use nir::{AluOp, AtomicOp, BindingRef, Interpolation, Intrinsic, Tex, TexSrc};

use crate::execute::{Probe, Synchronisation};

pub type Reg = u32;

/// Holds 0 in all lanes.
pub const ZERO: Reg = 0;
/// Is undefined in all lanes.
pub const UNDEFINED: Reg = 1;
/// Holds each lane's number.
pub const LANE: Reg = 2;
/// The number of the first register that has no such meaning.
pub const FIXED_REGISTERS: u32 = 3;

/// One component, zero-extended to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub low: Reg,
    pub high: Reg,
}

impl From<Reg> for Scalar {
    fn from(low: Reg) -> Self {
        Self { low, high: ZERO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// One invocation's outputs, then its scratch, then its variables.
    Private,
    /// A workgroup's shared memory, or a patch's outputs.
    Shared,
    /// What a task workgroup hands to its mesh workgroups.
    Payload,
    /// A mesh workgroup's outputs.
    Meshlet,
    /// Records of inputs: first what is not indexed by vertex, then each vertex.
    Input,
    Buffer(BindingRef),
    PushConstants,
    ConstantData,
    /// Device addresses; `element` is the high half.
    Global,
}

/// The byte `offset + base` of a space.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub space: Space,
    pub element: Reg,
    pub offset: Reg,
    pub base: u32,
}

impl Place {
    pub fn at(space: Space, base: u32) -> Self {
        Self { space, element: ZERO, offset: ZERO, base }
    }

    pub fn advanced(self, bytes: u32) -> Self {
        Self { base: self.base.wrapping_add(bytes), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    pub op: AtomicOp,
    pub bits: u8,
    pub dst: Scalar,
    pub data: Scalar,
    pub compare: Scalar,
}

/// A binding, and the register that says which element of it.
#[derive(Clone, Copy, Debug)]
pub struct DescriptorRef {
    pub binding: BindingRef,
    pub element: Reg,
}

#[derive(Debug)]
pub struct TextureStep {
    pub tex: Tex,
    /// The shader's workgroups are made of quads.
    pub has_derivative_group: bool,
    pub texture: DescriptorRef,
    pub sampler: DescriptorRef,
    /// By [`TexSrc`]; zeros where there is none.
    pub srcs: [[Reg; 4]; TexSrc::Ddy as usize + 1],
    pub dst: [Reg; 4],
}

#[derive(Debug)]
pub enum ImageAccess {
    Load([Reg; 4]),
    Store([Reg; 4]),
    Atomic(Atomic),
    Size([Reg; 4]),
    Samples(Reg),
}

#[derive(Debug)]
pub struct ImageStep {
    pub image: DescriptorRef,
    /// x, y, and z or layer.
    pub coord: [Reg; 3],
    pub level: Reg,
    pub access: ImageAccess,
}

/// Tests a ray against a node of an acceleration structure.
#[derive(Debug)]
pub struct RayTest {
    pub dst: [Reg; 4],
    pub srcs: [Reg; sim::rays::RAY_WORDS],
}

/// Bounds the error of an ALU operation that has given `result`, from the `errors` of its sources.
#[derive(Debug)]
pub struct ErrorBound {
    pub op: AluOp,
    pub bits: u8,
    /// A compiler need not do the operation as written.
    pub may_round: bool,
    pub dst: Reg,
    pub srcs: [Scalar; 4],
    pub errors: [Reg; 4],
    pub result: Scalar,
}

/// Takes the earlier value where the two are within their `errors` of each other, and the later one
/// elsewhere.
#[derive(Debug)]
pub struct SyncPoint {
    pub bits: u8,
    pub dst: Scalar,
    pub earlier: Scalar,
    pub later: Scalar,
    pub errors: [Reg; 2],
}

/// `A × B + C`, on the registers that each lane has of the three.
#[derive(Debug)]
pub struct MatrixStep {
    pub product: core_pipeline::chips::gcn::MatrixProduct,
    pub operands: [Vec<Reg>; 3],
    pub dst: Vec<Reg>,
}

/// Which of the active lanes a scan combines for each lane.
#[derive(Clone, Copy, Debug)]
pub enum ScanRange {
    /// Those of its own group of this many.
    Cluster(u8),
    /// Those below it, and itself.
    Inclusive,
    /// Those below it.
    Exclusive,
}

/// Why a wave hands control back to its stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Barrier,
    EmitVertex { stream: u8 },
    EndPrimitive { stream: u8 },
    Done,
}

/// A step that changes the exec mask. `frame` is how deeply the construct is nested, and `to` is
/// the position of a step.
#[derive(Clone, Copy, Debug)]
pub enum Control {
    /// Keeps the lanes in which the condition holds. If there is none, goes to the `Else`.
    If { frame: usize, condition: Reg, to: usize },
    /// Changes to the other lanes. If there is none, goes to the `Join`.
    Else { frame: usize, to: usize },
    /// Starts a loop or a function.
    Enter { frame: usize },
    /// `break` or `return`: the active lanes wait for the construct's `Join`.
    Leave { frame: usize },
    /// The active lanes wait for the loop's `Repeat`.
    Continue { frame: usize },
    /// Goes back to the top of a loop, if any lane is still in it.
    Repeat { frame: usize, to: usize },
    /// Ends any construct: the lanes that wait for that go on.
    Join { frame: usize },
    /// Skips the rest of a region, if every lane has left it.
    SkipIfIdle { to: usize },
    /// Takes away the pixels in which the condition holds.
    Discard { condition: Reg, terminate: bool },
}

#[derive(Debug)]
pub enum Step {
    /// On 32-bit values and booleans.
    Alu {
        op: AluOp,
        dst: Reg,
        srcs: [Reg; 4],
    },
    /// On any other size.
    SizedAlu {
        op: AluOp,
        bits: u8,
        dst: Scalar,
        srcs: [Scalar; 4],
    },
    ErrorBound(Box<ErrorBound>),
    SyncPoint(Box<SyncPoint>),
    Copy {
        dst: Reg,
        src: Reg,
    },
    /// An array index, which is undefined and 0 where it is not below `length`.
    Index {
        dst: Reg,
        src: Reg,
        length: u32,
    },
    Load {
        dst: Reg,
        place: Place,
        bytes: u8,
    },
    Store {
        src: Reg,
        place: Place,
        bytes: u8,
    },
    Atomic(Place, Atomic),
    /// Makes private words undefined.
    Forget(Range<u32>),
    /// Does so in the inactive lanes too. Only the debugger's code has it, and `Site`.
    Clear(Range<u32>),
    /// Marks the start of the [`Site`](crate::Site) with this index.
    Site(u32),
    BufferSize {
        dst: Reg,
        buffer: DescriptorRef,
    },
    /// The weights of the vertices, at an offset from the pixel's centre.
    Barycentrics {
        dst: [Reg; 2],
        offset: [Reg; 2],
        interpolation: Interpolation,
    },
    Interpolate {
        dst: Reg,
        place: Place,
        barycentrics: [Reg; 2],
    },
    /// How many steps have run so far.
    Clock {
        dst: [Reg; 2],
    },
    IsHelper {
        dst: Reg,
    },
    Texture(Box<TextureStep>),
    Image(Box<ImageStep>),
    /// The device address of a buffer's first byte.
    BufferAddress {
        dst: Scalar,
        buffer: DescriptorRef,
    },
    RayTest(Box<RayTest>),
    Ballot {
        dst: Scalar,
        condition: Reg,
    },
    /// Each lane gets `src` of the lane that its `lane` names.
    Shuffle {
        dst: Reg,
        src: Reg,
        lane: Reg,
    },
    /// A reduction or a prefix sum over lanes.
    Scan {
        op: AluOp,
        bits: u8,
        reach: ScanRange,
        dst: Scalar,
        src: Scalar,
    },
    Matrix(Box<MatrixStep>),
    /// A barrier that holds no wave up. Only an auditor minds it.
    Fence(Synchronisation),
    Control(Control),
    Stop(Stop),
}

/// Registers that the stage fills before the wave starts.
#[derive(Clone, Copy, Debug)]
pub struct SystemValue {
    pub intrinsic: Intrinsic,
    pub interpolation: Interpolation,
    pub registers: [Reg; 4],
}

#[derive(Debug, Default)]
pub struct Bytecode {
    pub steps: Vec<Step>,
    /// The instruction that each step came from.
    pub ids: Vec<InstrId>,
    /// For each step, whether [`crate::PerturbLevel::Hardware`] moves its result.
    pub is_left_to_hardware: Vec<bool>,
    pub fuses_interpolation: bool,
    pub float_controls: core_pipeline::float::FloatControls,
    pub register_count: u32,
    pub frame_count: usize,
    /// Registers that are filled once, and never written.
    pub constants: Vec<(Reg, u32)>,
    pub system_values: Vec<SystemValue>,
    pub private_words: u32,
    pub shared_words: u32,
    /// Where in private memory a task or mesh shader leaves the size of its launch or its meshlet.
    pub counts_word: Option<u32>,
    pub constant_data: Vec<u8>,
    pub has_barrier: bool,
    /// It writes a buffer or an image.
    pub writes_memory: bool,
    /// The loads and stores that are atomic.
    pub atomic_moves: Vec<InstrId>,
    /// The spaces that it stores to.
    pub written_spaces: Vec<Space>,
    /// The spaces in which it loads or stores less than a word, with each such size in bytes.
    pub narrow_accesses: Vec<(Space, u8)>,
    pub probe: Option<Probe>,
}
