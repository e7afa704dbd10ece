//! What becomes of each annotation that SPIR-V can put on a module or an instruction.
//!
//! An annotation that is dropped gives wrong code with no sign of it. So each one is *honoured* by
//! some part of the translation, or listed here with the reason why it has *no effect* on code.
//! Whatever is in neither list is refused by name, which covers all that future versions of SPIR-V
//! add.
//!
//! Loop, selection and function controls are hints by definition. Those about unrolling and
//! flattening are followed.

use std::fmt::Debug;

use bitflags::Flags;
use core_source::Diagnostic;
use rspirv::spirv::{
    Decoration, ExecutionMode, ImageOperands, MemoryAccess, MemorySemantics, Op, Scope,
};

use crate::Result;
use crate::module::{Inst, Module};

#[rustfmt::skip]
const HONOURED_DECORATIONS: &[Decoration] = {
    use Decoration::*;
    &[
        // Layout.
        BufferBlock, RowMajor, ColMajor, ArrayStride, MatrixStride, Offset, Binding, DescriptorSet,
        SpecId,
        // Inputs and outputs.
        BuiltIn, Location, Component, Index, Flat, NoPerspective, PerVertexKHR, Centroid, Sample,
        Patch, PerPrimitiveEXT, Stream, XfbBuffer, XfbStride, ExplicitInterpAMD,
        // Memory.
        Restrict, Aliased, Volatile, Coherent, NonWritable, NonReadable, NonUniform,
        // Arithmetic.
        NoContraction, Invariant, FPRoundingMode, FPFastMathMode,
    ]
};

#[rustfmt::skip]
const DECORATIONS_WITHOUT_EFFECT: &[Decoration] = {
    use Decoration::*;
    &[
        // Permissions and promises that we make no use of.
        RelaxedPrecision, NoSignedWrap, NoUnsignedWrap, Uniform, UniformId, RestrictPointer,
        Alignment, AlignmentId, MaxByteOffset, MaxByteOffsetId,
        // Any two addresses are taken to alias in any case.
        AliasedPointer,
        // The storage class and the offsets already say this.
        Block, GLSLShared, GLSLPacked,
        // An input attachment is read through its descriptor.
        InputAttachmentIndex,
        // Notes for tools.
        UserSemantic, UserTypeGOOGLE, CounterBuffer,
    ]
};

/// The modes that `preamble` does not record, and need not.
#[rustfmt::skip]
pub const MODES_WITHOUT_EFFECT: &[ExecutionMode] = {
    use ExecutionMode::*;
    &[
        // The default, or what follows from the outputs that the code writes.
        OriginLowerLeft, DepthReplacing, StencilRefReplacingEXT,
        // Lanes come together again at the end of every `if` and loop in any case.
        SubgroupUniformControlFlowKHR,
        // Derivatives are taken within a quad in any case.
        QuadDerivativesKHR,
        // The hardware has one kind of interlock, the strictest, and the code says where it is.
        PixelInterlockOrderedEXT, PixelInterlockUnorderedEXT, SampleInterlockOrderedEXT,
        SampleInterlockUnorderedEXT,
        // These let the depth unit drop some fragments sooner, with the same picture.
        EarlyAndLateFragmentTestsAMD, StencilRefUnchangedFrontAMD, StencilRefGreaterFrontAMD,
        StencilRefLessFrontAMD, StencilRefUnchangedBackAMD, StencilRefGreaterBackAMD,
        StencilRefLessBackAMD,
        // The outputs ask for this one when they are declared.
        Xfb,
    ]
};

/// A word of flags, some of which the translation knows.
pub struct Mask<F: 'static> {
    /// What the specification calls one flag.
    noun: &'static str,
    honoured: &'static [F],
    without_effect: &'static [F],
}

pub const MEMORY_OPERANDS: Mask<MemoryAccess> = Mask {
    noun: "memory operand",
    honoured: &[
        MemoryAccess::VOLATILE,
        MemoryAccess::MAKE_POINTER_AVAILABLE,
        MemoryAccess::MAKE_POINTER_VISIBLE,
    ],
    without_effect: &[
        // Vulkan demands the alignment of the type's widest scalar, and we rely on no more.
        MemoryAccess::ALIGNED,
        // A hint for the caches.
        MemoryAccess::NONTEMPORAL,
        // Barriers order every access, private or not.
        MemoryAccess::NON_PRIVATE_POINTER,
    ],
};

/// Of an instruction that samples, fetches or gathers.
pub const TEXTURE_OPERANDS: Mask<ImageOperands> = Mask {
    noun: "image operand",
    honoured: &[
        ImageOperands::BIAS,
        ImageOperands::LOD,
        ImageOperands::GRAD,
        ImageOperands::CONST_OFFSET,
        ImageOperands::OFFSET,
        ImageOperands::CONST_OFFSETS,
        ImageOperands::OFFSETS,
        ImageOperands::SAMPLE,
        ImageOperands::MIN_LOD,
    ],
    without_effect: IMAGE_OPERANDS_WITHOUT_EFFECT,
};

/// Of a read or a write of a storage image.
pub const TEXEL_OPERANDS: Mask<ImageOperands> = Mask {
    noun: "image operand",
    honoured: &[
        ImageOperands::LOD,
        ImageOperands::SAMPLE,
        ImageOperands::MAKE_TEXEL_AVAILABLE,
        ImageOperands::MAKE_TEXEL_VISIBLE,
        ImageOperands::VOLATILE_TEXEL,
    ],
    without_effect: IMAGE_OPERANDS_WITHOUT_EFFECT,
};

const IMAGE_OPERANDS_WITHOUT_EFFECT: &[ImageOperands] = &[
    // Vulkan demands that these agree with the image's format, by which the hardware extends a
    // texel.
    ImageOperands::SIGN_EXTEND,
    ImageOperands::ZERO_EXTEND,
    // As for the memory operands of these names.
    ImageOperands::NONTEMPORAL,
    ImageOperands::NON_PRIVATE_TEXEL,
];

pub const MEMORY_SEMANTICS: Mask<MemorySemantics> = Mask {
    noun: "memory semantics flag",
    honoured: &[
        MemorySemantics::ACQUIRE,
        MemorySemantics::RELEASE,
        MemorySemantics::ACQUIRE_RELEASE,
        MemorySemantics::SEQUENTIALLY_CONSISTENT,
        MemorySemantics::MAKE_AVAILABLE,
        MemorySemantics::MAKE_VISIBLE,
        MemorySemantics::UNIFORM_MEMORY,
        MemorySemantics::WORKGROUP_MEMORY,
        MemorySemantics::ATOMIC_COUNTER_MEMORY,
        MemorySemantics::IMAGE_MEMORY,
        MemorySemantics::OUTPUT_MEMORY,
    ],
    without_effect: &[
        // Shaders have no such memory, and Vulkan says to ignore these.
        MemorySemantics::SUBGROUP_MEMORY,
        MemorySemantics::CROSS_WORKGROUP_MEMORY,
        // No atomic operation is ever removed, repeated or merged.
        MemorySemantics::VOLATILE,
    ],
};

impl<F: Flags<Bits = u32> + Copy + Debug> Mask<F> {
    /// The flags in `word`, or an error that names the first that we do not know.
    pub fn read(&self, inst: &Inst, word: u32) -> Result<F> {
        let known_flags = self.honoured.iter().chain(self.without_effect);
        let known = known_flags.fold(0, |known, flag| known | flag.bits());
        let unknown = word & !known;
        if unknown == 0 {
            return Ok(F::from_bits_retain(word));
        }
        let first = 1 << unknown.trailing_zeros();
        let name = match F::FLAGS.iter().find(|flag| flag.value().bits() == first) {
            Some(flag) => spelling(flag.name()),
            None => format!("{first:#x}"),
        };
        Err(inst.error(format!("the {} {name} is not supported on {}", self.noun, inst.name())))
    }
}

/// `VOLATILE_TEXEL` as the specification spells it: `VolatileTexel`.
fn spelling(constant: &str) -> String {
    constant.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect()
}

/// Every scope that Vulkan allows outside ray tracing is honoured.
pub fn scope(number: u32) -> Result<nir::Scope> {
    match Scope::from_u32(number) {
        Some(Scope::Invocation) => Ok(nir::Scope::Invocation),
        Some(Scope::Subgroup) => Ok(nir::Scope::Subgroup),
        Some(Scope::Workgroup) => Ok(nir::Scope::Workgroup),
        Some(Scope::QueueFamily) => Ok(nir::Scope::QueueFamily),
        Some(Scope::Device) => Ok(nir::Scope::Device),
        Some(other) => Err(Diagnostic::error(format!("the scope {other:?} is not supported"))),
        None => Err(Diagnostic::error(format!("the scope {number} is not supported"))),
    }
}

/// Refuses the first decoration that is in neither list.
pub fn check_decorations(module: &Module) -> Result<()> {
    for inst in &module.insts {
        let number = match inst.op {
            Op::Decorate | Op::DecorateId | Op::DecorateString => inst.arg(1),
            Op::MemberDecorate | Op::MemberDecorateString => inst.arg(2),
            _ => continue,
        };
        let target = || module.definition(inst.arg(0));
        let is_listed = |decoration| {
            HONOURED_DECORATIONS.contains(&decoration)
                || DECORATIONS_WITHOUT_EFFECT.contains(&decoration)
        };
        let what = match Decoration::from_u32(number) {
            // Only a conversion between floats honours a rounding mode.
            Some(Decoration::FPRoundingMode) => match target()? {
                Inst { op: Op::FConvert | Op::DecorationGroup, .. } => continue,
                other => format!("FPRoundingMode on {}", other.name()),
            },
            Some(known) if is_listed(known) => continue,
            Some(other) => format!("{other:?}"),
            None => number.to_string(),
        };
        // With debug information, only the decorated instruction has a place in the source.
        let span = inst.span.or_else(|| target().ok()?.span);
        return Err(Diagnostic::error(format!("the decoration {what} is not supported")).at(span));
    }
    Ok(())
}
