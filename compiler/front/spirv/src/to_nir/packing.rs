//! Packing normalised floats into a dword, and back.

use nir::AluOp::{
    F2i32, F2u32, Fmax, Fmin, Fmul, FroundEven, I2f32, Iand, Ior, Ishl, Ishr, U2f32, Ushr,
};
use nir::{Builder, Src};

/// A dword of equal fields, each of which is a number from 0 to 1, or from -1 to 1 if `signed`.
/// The first component is in the lowest bits.
#[derive(Clone, Copy)]
pub struct Normalized {
    pub components: u8,
    pub signed: bool,
}

impl Normalized {
    /// The width of a field.
    fn bits(self) -> i64 {
        32 / i64::from(self.components)
    }

    /// The integer that stands for 1.0.
    fn one(self) -> f32 {
        ((1 << (self.bits() - i64::from(self.signed))) - 1) as f32
    }

    pub fn pack(self, b: &mut Builder, vector: Src) -> Src {
        let clamped = if self.signed {
            let raised = b.alu_float(Fmax, vector, -1.0);
            b.alu_float(Fmin, raised, 1.0)
        } else {
            b.fsat(vector)
        };
        let scaled = b.alu_float(Fmul, clamped, self.one());
        let rounded = b.alu(FroundEven, &[scaled]);
        let mut fields = b.alu(if self.signed { F2i32 } else { F2u32 }, &[rounded]);
        // A negative number's upper bits would spill into the next fields.
        if self.signed {
            fields = b.alu_imm(Iand, fields, (1 << self.bits()) - 1);
        }
        let placed = b.vec_from(self.components, |b, index| {
            b.alu_imm(Ishl, fields.channel(index), self.bits() * i64::from(index))
        });
        b.reduce(Ior, placed)
    }

    pub fn unpack(self, b: &mut Builder, word: Src) -> Src {
        let fields = b.vec_from(self.components, |b, index| {
            let first_bit = self.bits() * i64::from(index);
            if self.signed {
                // Down from the top, an arithmetic shift extends the sign.
                let on_top = b.alu_imm(Ishl, word, 32 - self.bits() - first_bit);
                b.alu_imm(Ishr, on_top, 32 - self.bits())
            } else {
                let at_bottom = b.alu_imm(Ushr, word, first_bit);
                b.alu_imm(Iand, at_bottom, (1 << self.bits()) - 1)
            }
        });
        let numbers = b.alu(if self.signed { I2f32 } else { U2f32 }, &[fields]);
        let scaled = b.alu_float(Fmul, numbers, 1.0 / self.one());
        // The most negative integer would come out just below -1.
        if self.signed { b.alu_float(Fmax, scaled, -1.0) } else { scaled }
    }
}
