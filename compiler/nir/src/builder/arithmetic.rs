//! Short names for common ALU instructions, and conversions between types.

use smallvec::SmallVec;

use super::Builder;
use crate::{AluOp, BaseType, ScalarType, Src};

macro_rules! shorthands {
    ($($op:ident: $name:ident($($src:ident),*);)*) => {
        impl Builder {
            $(pub fn $name(&mut self, $($src: Src),*) -> Src {
                self.alu(AluOp::$op, &[$($src),*])
            })*
        }
    };
}

shorthands! {
    Bcsel: bcsel(condition, a, b);
    Fneg: fneg(a); Fabs: fabs(a); Fsat: fsat(a); Frcp: frcp(a); Frsq: frsq(a); Fsqrt: fsqrt(a);
    Fexp2: fexp2(a); Flog2: flog2(a); Ffloor: ffloor(a);
    Fadd: fadd(a, b); Fsub: fsub(a, b); Fmul: fmul(a, b); Fdiv: fdiv(a, b); Ffma: ffma(a, b, c);
    Fmin: fmin(a, b); Fmax: fmax(a, b);
    Flt: flt(a, b); Fge: fge(a, b); Feq: feq(a, b); Fneu: fneu(a, b);
    Ilt: ilt(a, b); Ige: ige(a, b); Ult: ult(a, b); Uge: uge(a, b); Ieq: ieq(a, b); Ine: ine(a, b);
    Ineg: ineg(a); Iadd: iadd(a, b); Isub: isub(a, b); Imul: imul(a, b);
    Inot: inot(a); Iand: iand(a, b); Ior: ior(a, b); Ixor: ixor(a, b);
    Ishl: ishl(a, count); Ishr: ishr(a, count); Ushr: ushr(a, count);
}

impl Builder {
    /// A two-source instruction whose second source is an integer constant.
    pub fn alu_imm(&mut self, op: AluOp, a: Src, constant: i64) -> Src {
        let bits = op.info().inputs[1].bits_or(self.bits(a));
        let constant = self.int(constant, bits);
        self.alu(op, &[a, constant])
    }

    /// A two-source instruction whose second source is a float constant.
    pub fn alu_float(&mut self, op: AluOp, a: Src, constant: f32) -> Src {
        let constant = self.float(constant, self.bits(a));
        self.alu(op, &[a, constant])
    }

    /// The candidate at a dynamic `index`, or the first if the index is out of range.
    pub fn select(&mut self, index: Src, candidates: &[Src]) -> Src {
        let mut selected = candidates[0];
        for (position, &candidate) in (1..).zip(&candidates[1..]) {
            let is_this = self.alu_imm(AluOp::Ieq, index, position);
            selected = self.bcsel(is_this, candidate, selected);
        }
        selected
    }

    /// `first * second + addend`, for a formula that does not say how it rounds. `precise` code
    /// gets two instructions, so that it rounds alike on every chip.
    pub fn multiply_add(&mut self, first: Src, second: Src, addend: Src) -> Src {
        if !self.exact {
            return self.ffma(first, second, addend);
        }
        let product = self.fmul(first, second);
        self.fadd(product, addend)
    }

    /// Adds a term to a sum that may have none yet.
    pub(crate) fn add_term(&mut self, sum: Option<Src>, term: Src) -> Src {
        match sum {
            Some(sum) => self.iadd(sum, term),
            None => term,
        }
    }

    pub fn fdot(&mut self, a: Src, b: Src) -> Src {
        let by_length = [AluOp::Fmul, AluOp::Fdot2, AluOp::Fdot3, AluOp::Fdot4];
        self.alu(by_length[usize::from(a.components) - 1], &[a, b])
    }

    /// Combines the components of a vector with a two-source opcode, as `any` and `all` do.
    pub fn reduce(&mut self, op: AluOp, vector: Src) -> Src {
        let mut result = vector.channel(0);
        for next in vector.scalars().skip(1) {
            result = self.alu(op, &[result, next]);
        }
        result
    }

    /// Converts a value, read as `from`, to another type.
    pub fn convert(&mut self, src: Src, from: BaseType, to: ScalarType) -> Src {
        use AluOp::*;
        use BaseType::{Bool, Float, Int, Uint};
        // Signed and unsigned integers of one size are the same bits.
        if to.bits == self.bits(src) && (from == Float) == (to.base == Float) {
            return src;
        }
        match (from, to.base) {
            (Float, Bool) => self.alu_float(Fneu, src, 0.0),
            (_, Bool) => self.alu_imm(Ine, src, 0),
            (Bool, Int | Uint) => {
                let word = self.alu(B2i32, &[src]);
                self.convert(word, Uint, to)
            }
            _ => self.alu(AluOp::converting(from, to), &[src]),
        }
    }

    /// Widens or narrows a value of type `base`.
    pub fn resize(&mut self, src: Src, base: BaseType, bits: u8) -> Src {
        self.convert(src, base, ScalarType::new(base, bits))
    }

    /// The same bits as components of another size, four at most; the first component is the
    /// lowest.
    pub fn bitcast(&mut self, src: Src, bits: u8) -> Src {
        let scalars: SmallVec<[Src; 4]> = src.scalars().collect();
        let scalars = self.regroup(&scalars, bits);
        self.vec(&scalars)
    }

    /// Splits or joins scalars of one size into scalars of another.
    pub fn regroup(&mut self, scalars: &[Src], bits: u8) -> Vec<Src> {
        let mut scalars = scalars.to_vec();
        while self.bits(scalars[0]) > bits {
            scalars = scalars.iter().flat_map(|scalar| self.halves(*scalar)).collect();
        }
        while self.bits(scalars[0]) < bits {
            // An odd scalar at the end is joined with itself.
            scalars =
                scalars.chunks(2).map(|pair| self.join(pair[0], pair[pair.len() - 1])).collect();
        }
        scalars
    }

    /// The low and high half of a scalar.
    pub fn halves(&mut self, src: Src) -> [Src; 2] {
        use AluOp::*;
        match self.bits(src) {
            64 => [Unpack64_2x32SplitX, Unpack64_2x32SplitY].map(|op| self.alu(op, &[src])),
            32 => [Unpack32_2x16SplitX, Unpack32_2x16SplitY].map(|op| self.alu(op, &[src])),
            // There are no opcodes that pack and unpack bytes.
            _ => {
                let shifted = self.alu_imm(Ushr, src, 8);
                [src, shifted].map(|half| self.alu(U2u8, &[half]))
            }
        }
    }

    /// One scalar from its low and high half.
    pub fn join(&mut self, low: Src, high: Src) -> Src {
        match self.bits(low) {
            32 => self.alu(AluOp::Pack64_2x32Split, &[low, high]),
            16 => self.alu(AluOp::Pack32_2x16Split, &[low, high]),
            _ => {
                let [low, high] = [low, high].map(|half| self.alu(AluOp::U2u16, &[half]));
                let high = self.alu_imm(AluOp::Ishl, high, 8);
                self.ior(low, high)
            }
        }
    }
}

impl AluOp {
    /// The conversion between two kinds of number, or from a boolean to a float.
    pub fn converting(from: BaseType, to: ScalarType) -> AluOp {
        use AluOp::*;
        use BaseType::{Bool, Float, Int, Uint};
        // The opcodes for a result of 8, 16, 32 and 64 bits.
        let by_size = match (from, to.base) {
            (Bool, _) => [B2f16, B2f16, B2f32, B2f64],
            (Float, Float) => [F2f16, F2f16, F2f32, F2f64],
            (Float, Int) => [F2i8, F2i16, F2i32, F2i64],
            (Float, _) => [F2u8, F2u16, F2u32, F2u64],
            (Int, Float) => [I2f16, I2f16, I2f32, I2f64],
            (Uint, Float) => [U2f16, U2f16, U2f32, U2f64],
            (Int, _) => [I2i8, I2i16, I2i32, I2i64],
            (Uint, _) => [U2u8, U2u16, U2u32, U2u64],
        };
        by_size[(to.bits / 8).ilog2() as usize]
    }
}
