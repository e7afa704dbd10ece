//! Opcodes of texture fetches, of the local and global data shares, and of RAT writes.

use core_pipeline::on;

use super::PerGeneration;
use crate::{Chip, Generation};

opcodes! {
    /// Column: encoding on each generation.
    TexOp: PerGeneration<u32> {
    Sample "SAMPLE" on![R700 Evergreen Cayman: 0x10], "Samples a texture, with the level of detail from neighbouring pixels.";
    SampleL "SAMPLE_L" on![R700 Evergreen Cayman: 0x11], "Samples at the level of detail in w.";
    SampleLb "SAMPLE_LB" on![R700 Evergreen Cayman: 0x12], "Samples with the bias in w added to the level of detail.";
    SampleLz "SAMPLE_LZ" on![R700 Evergreen Cayman: 0x13], "Samples at level of detail zero.";
    SampleG "SAMPLE_G" on![R700 Evergreen Cayman: 0x14], "Samples with the gradients set before.";
    SampleC "SAMPLE_C" on![R700 Evergreen Cayman: 0x18], "Samples and compares with the reference in w.";
    SampleCL "SAMPLE_C_L" on![R700 Evergreen Cayman: 0x19], "Samples at the level of detail in w and compares with the reference in z.";
    SampleCLb "SAMPLE_C_LB" on![R700 Evergreen Cayman: 0x1A], "Samples with the bias in w and compares with the reference in z.";
    SampleCLz "SAMPLE_C_LZ" on![R700 Evergreen Cayman: 0x1B], "Samples at level of detail zero and compares with the reference in w.";
    SampleCG "SAMPLE_C_G" on![R700 Evergreen Cayman: 0x1C], "Samples with the gradients set before and compares with the reference in w.";
    Gather4 "GATHER4" on![Evergreen Cayman: 0x15], "Gives one component (MOD) of the four texels that bilinear filtering would blend.";
    Gather4O "GATHER4_O" on![Evergreen Cayman: 0x17], "GATHER4 with the offsets set before.";
    Gather4C "GATHER4_C" on![Evergreen Cayman: 0x1D], "Compares four texels with the reference in w.";
    Gather4CO "GATHER4_C_O" on![Evergreen Cayman: 0x1F], "GATHER4_C with the offsets set before.";
    Ld "LD" on![R700 Evergreen Cayman: 0x03], "Reads one texel at integer coordinates; w is the level, or the sample. With MOD 1 it reads a multisampled texel's FMASK.";
    GetTextureResinfo "GET_TEXTURE_RESINFO" on![R700 Evergreen Cayman: 0x04], "Gives a level's width, height and depth or layers, and the number of levels.";
    GetNumberOfSamples "GET_NUMBER_OF_SAMPLES" on![R700 Evergreen Cayman: 0x05], "Gives the number of samples in w.";
    GetLod "GET_LOD" on![R700 Evergreen Cayman: 0x06], "Gives the level of detail that sampling would use: unclamped in x, clamped in y.";
    GetGradientsH "GET_GRADIENTS_H" on![R700 Evergreen Cayman: 0x07], "The change from the left pixel of the quad to the right; per row if MOD is 1.";
    GetGradientsV "GET_GRADIENTS_V" on![R700 Evergreen Cayman: 0x08], "The change from the upper pixel of the quad to the lower; per column if MOD is 1.";
    SetTextureOffsets "SET_TEXTURE_OFFSETS" on![Evergreen Cayman: 0x09], "Sets integer texel offsets for the next gather in the clause.";
    KeepGradients "KEEP_GRADIENTS" on![R700 Evergreen Cayman: 0x0A], "Keeps the quad's gradients for the next fetch in the clause.";
    SetGradientsH "SET_GRADIENTS_H" on![R700 Evergreen Cayman: 0x0B], "Sets the horizontal gradients for the next SAMPLE_G in the clause.";
    SetGradientsV "SET_GRADIENTS_V" on![R700 Evergreen Cayman: 0x0C], "Sets the vertical gradients for the next SAMPLE_G in the clause.";
    }
}

impl TexOp {
    pub fn encoding(self, chip: &Chip) -> Option<u32> {
        self.row()[chip.generation as usize]
    }

    pub(crate) fn decode(chip: &Chip, code: u32) -> Option<TexOp> {
        Self::ALL.iter().copied().find(|op| op.encoding(chip) == Some(code))
    }
}

opcodes! {
    /// An operation on LDS or GDS, printed after `LDS_` or `GDS_`. Columns: encoding, number of
    /// sources.
    DsOp: (u32, usize) {
    Add "ADD" (0x00, 2), "Adds b to the word at byte address a.";
    Sub "SUB" (0x01, 2), "Subtracts b from the word at byte address a.";
    Rsub "RSUB" (0x02, 2), "Puts b minus the old value in the word at byte address a.";
    Inc "INC" (0x03, 2), "Counts up, wrapping after b, the word at byte address a.";
    Dec "DEC" (0x04, 2), "Counts down, wrapping to b, the word at byte address a.";
    MinInt "MIN_INT" (0x05, 2), "Takes the signed minimum with the word at byte address a.";
    MaxInt "MAX_INT" (0x06, 2), "Takes the signed maximum with the word at byte address a.";
    MinUint "MIN_UINT" (0x07, 2), "Takes the unsigned minimum with the word at byte address a.";
    MaxUint "MAX_UINT" (0x08, 2), "Takes the unsigned maximum with the word at byte address a.";
    And "AND" (0x09, 2), "Ands b into the word at byte address a.";
    Or "OR" (0x0A, 2), "Ors b into the word at byte address a.";
    Xor "XOR" (0x0B, 2), "Exclusive-ors b into the word at byte address a.";
    Write "WRITE" (0x0D, 2), "Writes b at byte address a.";
    WriteRel "WRITE_REL" (0x0E, 3), "Writes b at byte address a, and c the instruction's offset in words further on.";
    Write2 "WRITE2" (0x0F, 3), "Writes b at byte address a, and c 64 times the instruction's offset in words further on.";
    CmpStore "CMP_STORE" (0x10, 3), "Writes c at byte address a if b is there.";
    ByteWrite "BYTE_WRITE" (0x12, 2), "Writes b's low byte at byte address a.";
    ShortWrite "SHORT_WRITE" (0x13, 2), "Writes b's low half at byte address a.";
    AddRet "ADD_RET" (0x20, 2), "Adds b to the word at byte address a, and returns the old value.";
    SubRet "SUB_RET" (0x21, 2), "Subtracts b from the word at byte address a, and returns the old value.";
    RsubRet "RSUB_RET" (0x22, 2), "Puts b minus the old value in the word at byte address a, and returns the old value.";
    IncRet "INC_RET" (0x23, 2), "Counts up, wrapping after b, the word at byte address a, and returns the old value.";
    DecRet "DEC_RET" (0x24, 2), "Counts down, wrapping to b, the word at byte address a, and returns the old value.";
    MinIntRet "MIN_INT_RET" (0x25, 2), "Takes the signed minimum with the word at byte address a, and returns the old value.";
    MaxIntRet "MAX_INT_RET" (0x26, 2), "Takes the signed maximum with the word at byte address a, and returns the old value.";
    MinUintRet "MIN_UINT_RET" (0x27, 2), "Takes the unsigned minimum with the word at byte address a, and returns the old value.";
    MaxUintRet "MAX_UINT_RET" (0x28, 2), "Takes the unsigned maximum with the word at byte address a, and returns the old value.";
    AndRet "AND_RET" (0x29, 2), "Ands b into the word at byte address a, and returns the old value.";
    OrRet "OR_RET" (0x2A, 2), "Ors b into the word at byte address a, and returns the old value.";
    XorRet "XOR_RET" (0x2B, 2), "Exclusive-ors b into the word at byte address a, and returns the old value.";
    XchgRet "XCHG_RET" (0x2D, 2), "Writes b at byte address a and returns the old value.";
    CmpXchgRet "CMP_XCHG_RET" (0x30, 3), "Writes c at byte address a if b is there, and returns the old value.";
    ReadRet "READ_RET" (0x32, 1), "Returns the word at byte address a; in LDS, through queue A.";
    Read2Ret "READ2_RET" (0x34, 2), "Returns the words at byte addresses a and b, through queues A and B.";
    }
}

coded_by_row!(DsOp, |row| row.0);

impl DsOp {
    pub fn source_count(self) -> usize {
        self.row().1
    }

    /// Whether it gives the value that was in memory, as the upper half of the encodings do.
    pub fn returns(self) -> bool {
        self.row().0 >= 0x20
    }
}

opcodes! {
    /// What `MEM_RAT` does. Column: encoding.
    RatOp: u32 {
    Nop "NOP" 0, "Does nothing.";
    StoreTyped "STORE_TYPED" 1, "Stores one element in the target's format.";
    StoreRaw "STORE_RAW" 2, "Stores the masked words as they are.";
    Add "ADD" 7, "Adds x to the element.";
    Sub "SUB" 8, "Subtracts x from the element.";
    Rsub "RSUB" 9, "Puts x minus the old value in the element.";
    MinInt "MIN_INT" 10, "Takes the signed minimum with the element.";
    MinUint "MIN_UINT" 11, "Takes the unsigned minimum with the element.";
    MaxInt "MAX_INT" 12, "Takes the signed maximum with the element.";
    MaxUint "MAX_UINT" 13, "Takes the unsigned maximum with the element.";
    And "AND" 14, "Ands x into the element.";
    Or "OR" 15, "Ors x into the element.";
    Xor "XOR" 16, "Exclusive-ors x into the element.";
    IncUint "INC_UINT" 18, "Counts up, wrapping after x, the element.";
    DecUint "DEC_UINT" 19, "Counts down, wrapping to x, the element.";
    CmpxchgInt "CMPXCHG_INT" 4, "If it equals w (z on Cayman), puts x in the element.";
    NopRtn "NOP_RTN" 32, "Copies the element to the return buffer: a read that sees what RATs have written.";
    XchgRtn "XCHG_RTN" 34, "Stores x; the old value goes to the return buffer.";
    AddRtn "ADD_RTN" 39, "Adds x to the element; the old value goes to the return buffer.";
    SubRtn "SUB_RTN" 40, "Subtracts x from the element; the old value goes to the return buffer.";
    RsubRtn "RSUB_RTN" 41, "Puts x minus the old value in the element; the old value goes to the return buffer.";
    MinIntRtn "MIN_INT_RTN" 42, "Takes the signed minimum with the element; the old value goes to the return buffer.";
    MinUintRtn "MIN_UINT_RTN" 43, "Takes the unsigned minimum with the element; the old value goes to the return buffer.";
    MaxIntRtn "MAX_INT_RTN" 44, "Takes the signed maximum with the element; the old value goes to the return buffer.";
    MaxUintRtn "MAX_UINT_RTN" 45, "Takes the unsigned maximum with the element; the old value goes to the return buffer.";
    AndRtn "AND_RTN" 46, "Ands x into the element; the old value goes to the return buffer.";
    OrRtn "OR_RTN" 47, "Ors x into the element; the old value goes to the return buffer.";
    XorRtn "XOR_RTN" 48, "Exclusive-ors x into the element; the old value goes to the return buffer.";
    IncUintRtn "INC_UINT_RTN" 50, "Counts up, wrapping after x, the element; the old value goes to the return buffer.";
    DecUintRtn "DEC_UINT_RTN" 51, "Counts down, wrapping to x, the element; the old value goes to the return buffer.";
    CmpxchgIntRtn "CMPXCHG_INT_RTN" 36, "If it equals w (z on Cayman), puts x in the element; the old value goes to the return buffer.";
    }
}

coded_by_row!(RatOp, |row| *row);

impl RatOp {
    /// Whether it leaves the old value in the return buffer, as the upper half of the encodings do.
    pub fn returns(self) -> bool {
        *self.row() >= 32
    }
}
