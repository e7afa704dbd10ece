//! The table of ALU opcodes. What each computes, bit for bit, is in [`crate::eval`].

use bitflags::bitflags;

use crate::{BaseType, ScalarType};

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AluFlags: u8 {
        /// The first two sources may be swapped.
        const COMMUTATIVE = 1;
        /// Reaches a back end only if its [`crate::CompilerOptions::alu`] lists it.
        const OPTIONAL = 1 << 1;
    }
}

/// One row of the table. A type of zero bits is unsized: all such types of an instruction have one
/// size.
#[derive(Debug)]
pub struct AluInfo {
    pub name: &'static str,
    pub inputs: &'static [ScalarType],
    pub output: ScalarType,
    pub flags: AluFlags,
    pub about: &'static str,
}

// Short names for the table's types and flags. `F`, `I` and `U` are unsized.
const F: ScalarType = ScalarType::new(BaseType::Float, 0);
const I: ScalarType = ScalarType::new(BaseType::Int, 0);
const U: ScalarType = ScalarType::new(BaseType::Uint, 0);
const B: ScalarType = ScalarType::BOOL;
const F16: ScalarType = ScalarType::new(BaseType::Float, 16);
const F32: ScalarType = ScalarType::FLOAT;
const F64: ScalarType = ScalarType::DOUBLE;
const I8: ScalarType = ScalarType::new(BaseType::Int, 8);
const I16: ScalarType = ScalarType::new(BaseType::Int, 16);
const I32: ScalarType = ScalarType::INT;
const I64: ScalarType = ScalarType::new(BaseType::Int, 64);
const U8: ScalarType = ScalarType::new(BaseType::Uint, 8);
const U16: ScalarType = ScalarType::new(BaseType::Uint, 16);
const U32: ScalarType = ScalarType::UINT;
const U64: ScalarType = ScalarType::new(BaseType::Uint, 64);
const COMM: u8 = AluFlags::COMMUTATIVE.bits();
const OPT: u8 = AluFlags::OPTIONAL.bits();

/// Makes both the enum and its table from one list of rows.
macro_rules! alu_ops {
    ($(
        $op:ident $name:literal ($($input:ident),*) -> $output:ident [$($flag:ident)*]
        $about:literal;
    )*) => {
        /// An operation that computes a value from its sources alone.
        ///
        /// All work component by component, except `vecN` and `fdotN`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum AluOp {
            $(#[doc = $about] $op,)*
        }

        impl AluOp {
            pub const ALL: &[AluOp] = &[$(AluOp::$op),*];
        }

        static TABLE: &[AluInfo] = &[$(AluInfo {
            name: $name,
            inputs: &[$($input),*],
            output: $output,
            flags: AluFlags::from_bits_retain(0 $(| $flag)*),
            about: $about,
        }),*];
    };
}

alu_ops! {
    Mov "mov" (U) -> U [] "Copies a value, perhaps with its components rearranged.";
    Vec2 "vec2" (U, U) -> U [] "Builds a vector from two scalars.";
    Vec3 "vec3" (U, U, U) -> U [] "Builds a vector from three scalars.";
    Vec4 "vec4" (U, U, U, U) -> U [] "Builds a vector from four scalars.";
    Bcsel "bcsel" (B, U, U) -> U [] "The second source if the first is true, or else the third.";

    Fneg "fneg" (F) -> F [] "Flips a float's sign. Usually free, as a source modifier.";
    Fabs "fabs" (F) -> F [] "Clears a float's sign. Usually free, as a source modifier.";
    Fsat "fsat" (F) -> F [] "Clamps a float to the range 0 to 1; NaN gives 0.";
    Fsign "fsign" (F) -> F [OPT] "1 for a positive float, -1 for a negative one, or else 0.";
    Fadd "fadd" (F, F) -> F [COMM] "Adds two floats.";
    Fsub "fsub" (F, F) -> F [OPT] "Subtracts the second float from the first.";
    Fmul "fmul" (F, F) -> F [COMM] "Multiplies two floats.";
    Fmulz "fmulz" (F32, F32) -> F32 [COMM OPT]
        "Multiplies two floats; zero times anything, even infinity, is zero.";
    Ffma "ffma" (F, F, F) -> F [COMM OPT]
        "Multiplies two floats and adds a third, in one instruction.";
    Fdiv "fdiv" (F, F) -> F [OPT] "Divides the first float by the second.";
    Fmod "fmod" (F, F) -> F [OPT] "The float remainder that has the divisor's sign.";
    Frem "frem" (F, F) -> F [OPT] "The float remainder that has the dividend's sign.";
    Flrp "flrp" (F, F, F) -> F [OPT] "Blends from the first float to the second by the third.";
    Fmin "fmin" (F, F) -> F [COMM] "The smaller float; a NaN is ignored.";
    Fmax "fmax" (F, F) -> F [COMM] "The larger float; a NaN is ignored.";
    Frcp "frcp" (F) -> F [] "One divided by a float.";
    Frsq "frsq" (F) -> F [] "One divided by a float's square root.";
    Fsqrt "fsqrt" (F) -> F [] "A float's square root.";
    Fexp2 "fexp2" (F) -> F [] "Two to the power of a float.";
    Flog2 "flog2" (F) -> F [] "A float's logarithm to base two.";
    Fpow "fpow" (F, F) -> F [OPT] "The first float to the power of the second.";
    Fsin "fsin" (F) -> F [] "The sine of an angle in radians.";
    Fcos "fcos" (F) -> F [] "The cosine of an angle in radians.";
    FsinAmd "fsin_amd" (F) -> F [] "The sine of an angle in whole turns, as the hardware takes it.";
    FcosAmd "fcos_amd" (F) -> F []
        "The cosine of an angle in whole turns, as the hardware takes it.";
    Ffloor "ffloor" (F) -> F [] "Rounds a float down to a whole number.";
    Fceil "fceil" (F) -> F [] "Rounds a float up to a whole number.";
    Ftrunc "ftrunc" (F) -> F [] "Rounds a float towards zero.";
    FroundEven "fround_even" (F) -> F []
        "Rounds a float to the nearest whole number, a half to the even one.";
    Ffract "ffract" (F) -> F [] "What a float has above its floor.";
    Fdot2 "fdot2" (F, F) -> F [COMM OPT] "The dot product of two 2-vectors.";
    Fdot3 "fdot3" (F, F) -> F [COMM OPT] "The dot product of two 3-vectors.";
    Fdot4 "fdot4" (F, F) -> F [COMM OPT] "The dot product of two 4-vectors.";
    Ldexp "ldexp" (F, I32) -> F [OPT] "Multiplies a float by two to the power of an integer.";
    FrexpSig "frexp_sig" (F) -> F [OPT] "A float's significand, from a half up to one in size.";
    FrexpExp "frexp_exp" (F) -> I32 [OPT] "The power of two that goes with frexp_sig.";
    Fquantize2f16 "fquantize2f16" (F32) -> F32 [OPT]
        "Rounds a float to what a normal 16-bit float can hold.";

    Flt "flt" (F, F) -> B [] "Whether the first float is less; false for NaN.";
    Fge "fge" (F, F) -> B [] "Whether the first float is greater or equal; false for NaN.";
    Feq "feq" (F, F) -> B [COMM] "Whether two floats are equal; false for NaN.";
    Fneu "fneu" (F, F) -> B [COMM] "Whether two floats differ; true for NaN.";
    Ilt "ilt" (I, I) -> B [] "Whether the first signed integer is less.";
    Ige "ige" (I, I) -> B [] "Whether the first signed integer is greater or equal.";
    Ult "ult" (U, U) -> B [] "Whether the first unsigned integer is less.";
    Uge "uge" (U, U) -> B [] "Whether the first unsigned integer is greater or equal.";
    Ieq "ieq" (I, I) -> B [COMM] "Whether two integers or booleans are equal.";
    Ine "ine" (I, I) -> B [COMM] "Whether two integers or booleans differ.";

    Ineg "ineg" (I) -> I [] "Negates an integer.";
    Iabs "iabs" (I) -> I [OPT] "An integer's absolute value.";
    Isign "isign" (I) -> I [OPT] "1 for a positive integer, -1 for a negative one, or else 0.";
    Iadd "iadd" (I, I) -> I [COMM] "Adds two integers, wrapping round.";
    Isub "isub" (I, I) -> I [] "Subtracts the second integer from the first, wrapping round.";
    Imul "imul" (I, I) -> I [COMM] "The low half of the product of two integers.";
    Umul24 "umul24" (U32, U32) -> U32 [COMM OPT]
        "Multiplies the low 24 bits of two integers, which is faster.";
    ImulHigh "imul_high" (I, I) -> I [COMM] "The high half of the product of two signed integers.";
    UmulHigh "umul_high" (U, U) -> U [COMM]
        "The high half of the product of two unsigned integers.";
    UaddCarry "uadd_carry" (U, U) -> U [COMM OPT]
        "1 if adding two unsigned integers overflows, or else 0.";
    UsubBorrow "usub_borrow" (U, U) -> U [OPT]
        "1 if the second unsigned integer is the larger, or else 0.";
    IaddSat "iadd_sat" (I32, I32) -> I32 [COMM OPT]
        "Adds two signed integers, and stops at the ends of their range.";
    UaddSat "uadd_sat" (U32, U32) -> U32 [COMM OPT]
        "Adds two unsigned integers, and stops at the largest.";
    Sdot4x8Iadd "sdot_4x8_iadd" (U32, U32, I32) -> I32 [COMM OPT]
        "The dot product of the signed bytes of two dwords, plus the third source.";
    Udot4x8Uadd "udot_4x8_uadd" (U32, U32, U32) -> U32 [COMM OPT]
        "The dot product of the unsigned bytes of two dwords, plus the third source.";
    Sudot4x8Iadd "sudot_4x8_iadd" (U32, U32, I32) -> I32 [OPT]
        "The dot product of four signed bytes and four unsigned ones, plus the third source.";
    Sdot2x16Iadd "sdot_2x16_iadd" (U32, U32, I32) -> I32 [COMM OPT]
        "The dot product of the signed halves of two dwords, plus the third source.";
    Udot2x16Uadd "udot_2x16_uadd" (U32, U32, U32) -> U32 [COMM OPT]
        "The dot product of the unsigned halves of two dwords, plus the third source.";
    Idiv "idiv" (I, I) -> I [OPT] "Divides signed integers, rounding towards zero.";
    Udiv "udiv" (U, U) -> U [OPT] "Divides unsigned integers, rounding down.";
    Imod "imod" (I, I) -> I [OPT] "The signed remainder that has the divisor's sign.";
    Irem "irem" (I, I) -> I [OPT] "The signed remainder that has the dividend's sign.";
    Umod "umod" (U, U) -> U [OPT] "The remainder of an unsigned division.";
    Imin "imin" (I, I) -> I [COMM] "The smaller signed integer.";
    Imax "imax" (I, I) -> I [COMM] "The larger signed integer.";
    Umin "umin" (U, U) -> U [COMM] "The smaller unsigned integer.";
    Umax "umax" (U, U) -> U [COMM] "The larger unsigned integer.";

    Inot "inot" (U) -> U [] "Flips every bit, or a boolean.";
    Iand "iand" (U, U) -> U [COMM] "The bits that are set in both sources; for booleans, and.";
    Ior "ior" (U, U) -> U [COMM] "The bits that are set in either source; for booleans, or.";
    Ixor "ixor" (U, U) -> U [COMM] "The bits in which the sources differ.";
    Ishl "ishl" (I, U32) -> I [] "Shifts left, by the count modulo the bit size.";
    Ishr "ishr" (I, U32) -> I []
        "Shifts right and copies the sign, by the count modulo the bit size.";
    Ushr "ushr" (U, U32) -> U []
        "Shifts right and fills with zeros, by the count modulo the bit size.";
    BitfieldInsert "bitfield_insert" (U, U, I32, I32) -> U [OPT]
        "Replaces a field (base, insert, offset, bits).";
    UbitfieldExtract "ubitfield_extract" (U, I32, I32) -> U [OPT]
        "Reads an unsigned field (value, offset, bits).";
    IbitfieldExtract "ibitfield_extract" (I, I32, I32) -> I [OPT]
        "Reads a signed field (value, offset, bits).";
    Ubfe "ubfe" (U32, U32, U32) -> U32 [OPT]
        "Reads an unsigned field; offset and width count modulo 32.";
    Ibfe "ibfe" (I32, U32, U32) -> I32 [OPT]
        "Reads a signed field; offset and width count modulo 32.";
    Bfm "bfm" (U32, U32) -> U32 [OPT] "A mask of so many bits at an offset, both modulo 32.";
    BitfieldSelect "bitfield_select" (U, U, U) -> U [OPT]
        "Bits of the second source where the first has ones, of the third elsewhere.";
    BitfieldReverse "bitfield_reverse" (U) -> U [OPT] "Reverses the order of the bits.";
    BitCount "bit_count" (U) -> U32 [OPT] "The number of bits that are set.";
    FindLsb "find_lsb" (U) -> I32 [OPT] "The position of the lowest set bit, or -1.";
    UfindMsb "ufind_msb" (U) -> I32 [OPT] "The position of the highest set bit, or -1.";
    IfindMsb "ifind_msb" (I) -> I32 [OPT]
        "The position of the highest bit that differs from the sign, or -1.";
    UfindMsbRev "ufind_msb_rev" (U32) -> I32 [OPT]
        "The number of zeros above the highest set bit, or -1.";
    IfindMsbRev "ifind_msb_rev" (I32) -> I32 [OPT]
        "The number of bits above the highest that differs from the sign, or -1.";

    F2f16 "f2f16" (F) -> F16 [] "Converts a float to 16 bits, rounding to nearest.";
    F2f16Rtz "f2f16_rtz" (F32) -> F16 [OPT] "Converts a float to 16 bits, rounding towards zero.";
    F2f32 "f2f32" (F) -> F32 [] "Converts a float to 32 bits.";
    F2f64 "f2f64" (F) -> F64 [OPT] "Converts a float to a double.";
    F2i8 "f2i8" (F) -> I8 [OPT] "Converts a float to a signed 8-bit integer, towards zero.";
    F2i16 "f2i16" (F) -> I16 [OPT] "Converts a float to a signed 16-bit integer, towards zero.";
    F2i32 "f2i32" (F) -> I32 [] "Converts a float to a signed integer, towards zero.";
    F2i64 "f2i64" (F) -> I64 [OPT] "Converts a float to a signed 64-bit integer, towards zero.";
    F2u8 "f2u8" (F) -> U8 [OPT] "Converts a float to an unsigned 8-bit integer, towards zero.";
    F2u16 "f2u16" (F) -> U16 [OPT] "Converts a float to an unsigned 16-bit integer, towards zero.";
    F2u32 "f2u32" (F) -> U32 [] "Converts a float to an unsigned integer, towards zero.";
    F2u64 "f2u64" (F) -> U64 [OPT] "Converts a float to an unsigned 64-bit integer, towards zero.";
    I2f16 "i2f16" (I) -> F16 [OPT] "Converts a signed integer to a 16-bit float.";
    I2f32 "i2f32" (I) -> F32 [] "Converts a signed integer to a float.";
    I2f64 "i2f64" (I) -> F64 [OPT] "Converts a signed integer to a double.";
    U2f16 "u2f16" (U) -> F16 [OPT] "Converts an unsigned integer to a 16-bit float.";
    U2f32 "u2f32" (U) -> F32 [] "Converts an unsigned integer to a float.";
    U2f64 "u2f64" (U) -> F64 [OPT] "Converts an unsigned integer to a double.";
    I2i8 "i2i8" (I) -> I8 [OPT] "Cuts a signed integer down to 8 bits.";
    I2i16 "i2i16" (I) -> I16 [] "Makes a signed integer 16 bits wide.";
    I2i32 "i2i32" (I) -> I32 [] "Makes a signed integer 32 bits wide.";
    I2i64 "i2i64" (I) -> I64 [OPT] "Extends a signed integer to 64 bits.";
    U2u8 "u2u8" (U) -> U8 [] "Cuts an unsigned integer down to 8 bits.";
    U2u16 "u2u16" (U) -> U16 [] "Makes an unsigned integer 16 bits wide.";
    U2u32 "u2u32" (U) -> U32 [] "Makes an unsigned integer 32 bits wide.";
    U2u64 "u2u64" (U) -> U64 [OPT] "Extends an unsigned integer to 64 bits.";
    B2f16 "b2f16" (B) -> F16 [OPT] "1.0 for true and 0.0 for false, in 16 bits.";
    B2f32 "b2f32" (B) -> F32 [] "1.0 for true and 0.0 for false.";
    B2f64 "b2f64" (B) -> F64 [OPT] "1.0 for true and 0.0 for false, as a double.";
    B2i32 "b2i32" (B) -> I32 [] "1 for true and 0 for false.";

    PackHalf2x16Split "pack_half_2x16_split" (F32, F32) -> U32 []
        "Packs two floats into a dword as 16-bit floats, the first low.";
    UnpackHalf2x16SplitX "unpack_half_2x16_split_x" (U32) -> F32 []
        "Reads the low half of a dword as a 16-bit float.";
    UnpackHalf2x16SplitY "unpack_half_2x16_split_y" (U32) -> F32 []
        "Reads the high half of a dword as a 16-bit float.";
    Pack32_2x16Split "pack_32_2x16_split" (U16, U16) -> U32 []
        "Joins a low and a high half into a dword.";
    Unpack32_2x16SplitX "unpack_32_2x16_split_x" (U32) -> U16 [] "The low half of a dword.";
    Unpack32_2x16SplitY "unpack_32_2x16_split_y" (U32) -> U16 [] "The high half of a dword.";
    Pack64_2x32Split "pack_64_2x32_split" (U32, U32) -> U64 []
        "Joins a low and a high dword into 64 bits.";
    Unpack64_2x32SplitX "unpack_64_2x32_split_x" (U64) -> U32 [] "The low dword of 64 bits.";
    Unpack64_2x32SplitY "unpack_64_2x32_split_y" (U64) -> U32 [] "The high dword of 64 bits.";
}

impl AluOp {
    #[inline]
    pub fn info(self) -> &'static AluInfo {
        &TABLE[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn from_name(name: &str) -> Option<AluOp> {
        AluOp::ALL.iter().copied().find(|op| op.name() == name)
    }

    pub fn is_commutative(self) -> bool {
        self.info().flags.contains(AluFlags::COMMUTATIVE)
    }

    pub fn is_vec(self) -> bool {
        matches!(self, AluOp::Vec2 | AluOp::Vec3 | AluOp::Vec4)
    }

    /// Whether it computes nothing, and only hands on components of its sources.
    pub fn is_copy(self) -> bool {
        self == AluOp::Mov || self.is_vec()
    }

    /// The copy that makes one value of so many scalars.
    pub(crate) fn joining(scalars: usize) -> AluOp {
        [AluOp::Mov, AluOp::Vec2, AluOp::Vec3, AluOp::Vec4][scalars - 1]
    }

    pub(crate) fn is_comparison(self) -> bool {
        self.info().output == ScalarType::BOOL
    }

    /// Whether its unsized types may be booleans, or its first source is one.
    pub(crate) fn takes_booleans(self) -> bool {
        use AluOp::*;
        let is_logic = matches!(self, Bcsel | Inot | Iand | Ior | Ixor | Ieq | Ine);
        self.is_copy() || is_logic || matches!(self, B2f16 | B2f32 | B2f64 | B2i32)
    }

    /// Whether it reads or gives floats.
    pub fn meets_floats(self) -> bool {
        self.info().inputs[0].base == BaseType::Float || self.info().output.base == BaseType::Float
    }

    /// Whether it reads or gives a double, where its unsized types have so many bits.
    pub fn works_on_doubles(self, bits: u8) -> bool {
        let is_double = |ty: ScalarType| ty.base == BaseType::Float && ty.bits_or(bits) == 64;
        is_double(self.info().inputs[0]) || is_double(self.info().output)
    }

    /// Whether it gives the quotient or the remainder of two integers.
    pub(crate) fn is_integer_division(self) -> bool {
        matches!(self, AluOp::Idiv | AluOp::Udiv | AluOp::Imod | AluOp::Irem | AluOp::Umod)
    }

    /// The length of a dot product's sources, if this is one.
    pub fn dot_length(self) -> Option<u8> {
        match self {
            AluOp::Fdot2 => Some(2),
            AluOp::Fdot3 => Some(3),
            AluOp::Fdot4 => Some(4),
            _ => None,
        }
    }

    /// The source whose bit size the unsized types take, or else the first.
    pub fn sizing_input(self) -> usize {
        usize::from(self == AluOp::Bcsel)
    }
}
