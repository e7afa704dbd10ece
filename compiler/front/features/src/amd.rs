//! AMD's extended instructions of SPIR-V. Each extension is an instruction set of the same name.

use strum::{EnumIter, IntoEnumIterator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum AmdInstruction {
    SwizzleInvocations,
    SwizzleInvocationsMasked,
    WriteInvocation,
    Mbcnt,
    FMin3,
    UMin3,
    SMin3,
    FMax3,
    UMax3,
    SMax3,
    FMid3,
    UMid3,
    SMid3,
    CubeFaceIndex,
    CubeFaceCoord,
    Time,
    InterpolateAtVertex,
}

impl AmdInstruction {
    /// Its set, and its number there.
    pub fn encoding(self) -> (&'static str, u32) {
        use AmdInstruction::*;
        let (set, first) = match self {
            SwizzleInvocations | SwizzleInvocationsMasked | WriteInvocation | Mbcnt => {
                ("SPV_AMD_shader_ballot", SwizzleInvocations)
            }
            FMin3 | UMin3 | SMin3 | FMax3 | UMax3 | SMax3 | FMid3 | UMid3 | SMid3 => {
                ("SPV_AMD_shader_trinary_minmax", FMin3)
            }
            CubeFaceIndex | CubeFaceCoord | Time => ("SPV_AMD_gcn_shader", CubeFaceIndex),
            InterpolateAtVertex => ("SPV_AMD_shader_explicit_vertex_parameter", self),
        };
        // The variants are in the order of their numbers, which start at 1 in each set.
        (set, 1 + self as u32 - first as u32)
    }

    pub fn find(set: &str, number: u32) -> Option<Self> {
        Self::iter().find(|instruction| instruction.encoding() == (set, number))
    }
}
