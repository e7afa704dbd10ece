//! Names what a shader uses that a browser's GPU lacks, or would do otherwise than the emulator.
//!
//! naga refuses much more, in its own words. These are the common cases, and those that it would
//! pass over in silence.

use rspirv::dr::{Module, Operand};
use rspirv::spirv::Capability::{self, *};

use crate::Result;

const LACKING: &[(&[Capability], &str)] = &[
    (&[Float64, Int64], "64-bit numbers"),
    (&[Float16, Int16, StorageBuffer16BitAccess, StorageInputOutput16], "16-bit numbers"),
    (&[UniformAndStorageBuffer16BitAccess, StoragePushConstant16], "16-bit numbers"),
    (&[Int8, StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess], "8-bit numbers"),
    (&[GroupNonUniform, GroupNonUniformVote, GroupNonUniformBallot], "subgroups"),
    (&[GroupNonUniformArithmetic, GroupNonUniformShuffle, GroupNonUniformQuad], "subgroups"),
    (&[SubgroupBallotKHR, SubgroupVoteKHR], "subgroups"),
    (&[PhysicalStorageBufferAddresses], "buffer addresses"),
    (&[RayQueryKHR], "ray queries"),
    (&[AtomicStorage], "atomic counters"),
    (&[ClipDistance, CullDistance], "clip or cull distances"),
    (&[SparseResidency, MinLod], "sparse textures"),
    (&[ImageGatherExtended], "texture offsets that are not constant"),
];

pub fn check(module: &Module) -> Result<()> {
    for declaration in &module.capabilities {
        let Some(Operand::Capability(capability)) = declaration.operands.first() else { continue };
        if let Some((_, what)) = LACKING.iter().find(|(group, _)| group.contains(capability)) {
            return Err(format!("it uses {what}"));
        }
    }
    Ok(())
}
