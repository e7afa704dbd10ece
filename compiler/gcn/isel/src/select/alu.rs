//! The ALU operations that are no single instruction. Those that are have a row in
//! `emit/opcodes.rs`.

use aco::{Opcode, Operand, RegClass};
use gcn_isa::Valu;
use nir::AluOp::{self, *};
use nir::{Instr, Shape, Src};

use super::pointers::BaseAndOffset;
use super::{Selected, Selector, one, scalar_floats};
use crate::emit::{Dwords, all_scalar};

/// 1.0 and -1.0 as 16-bit floats.
pub(super) const HALF_ONE: u32 = 0x3c00;
pub(super) const HALF_MINUS_ONE: u32 = 0xbc00;

const MINUS_ONE: u32 = -1i32 as u32;

/// The modifier that takes the absolute value of an instruction's second operand.
pub(super) fn abs_of_second() -> Valu {
    Valu { abs: 0b10, ..Valu::default() }
}

impl Selector<'_> {
    pub(super) fn alu(&mut self, op: AluOp, instr: &Instr) -> Selected {
        if instr.shape == Shape::new(2, 16) && op != Mov {
            let result = self.packed_alu(op, instr);
            return result.ok_or_else(|| {
                self.unsupported(instr.id, &format!("{} on two components", op.name()))
            });
        }
        // A vector is only a list of operands here, so moving and gathering take no instruction.
        if op == Mov || op.is_vec() {
            return Ok(instr
                .srcs
                .iter()
                .flat_map(|&src| self.operands_or_undefined(src))
                .collect());
        }
        if super::products::is_product(op) {
            return Ok(one(self.product_alu(op, instr)));
        }
        let bits = self.function.bits(instr.srcs[op.sizing_input()]);
        let result = if op.works_on_doubles(bits) {
            self.double_alu(op, instr)
        } else if bits == 64 || op == Pack64_2x32Split {
            self.wide_alu(op, instr)
        } else {
            let mut operands: Dwords = instr.srcs.iter().map(|&src| self.operand(src)).collect();
            // As in ACO, a uniform choice between scalars is made on the scalar unit, even if the
            // vector unit had to compare for it.
            if op == Bcsel && bits == 32 && !instr.divergent && all_scalar(&operands[1..]) {
                operands[0] = self.e.any(operands[0]);
            }
            let dword = match bits {
                1 => self.boolean_alu(op, &operands),
                // The scalar recipe only clears a bit, which flushes nothing.
                _ if self.e.suits_scalar_floats(&operands)
                    && !(op == Fabs && self.flushes(bits))
                    && scalar_floats::has_recipe(op, bits) =>
                {
                    Some(scalar_floats::recipe(self.e, op, bits, &operands))
                }
                32 => self.dword_alu(op, &operands),
                _ => self.join_bytes(instr).or_else(|| self.narrow_alu(op, bits.into(), &operands)),
            };
            dword.map(one)
        };
        result.ok_or_else(|| {
            self.unsupported(instr.id, &format!("{} on {bits}-bit values", op.name()))
        })
    }

    fn boolean_alu(&mut self, op: AluOp, operands: &[Operand]) -> Option<Operand> {
        let e = &mut *self.e;
        let x = operands[0];
        Some(match op {
            Inot => e.not(x),
            Iand | Ior | Ixor | Ieq | Ine => e.logic(op, x, operands[1]),
            Bcsel => e.select_boolean(x, operands[1], operands[2]),
            // A flag is 0 or 1 already.
            B2i32 if !e.is_mask(x) => x,
            B2i32 => e.select(x, 1.into(), Operand::ZERO),
            B2f32 => e.select(x, Operand::f32(1.0), Operand::ZERO),
            B2f16 => e.select(x, HALF_ONE.into(), Operand::ZERO),
            _ => return None,
        })
    }

    fn dword_alu(&mut self, op: AluOp, operands: &[Operand]) -> Option<Operand> {
        let needs_flush = self.flushes(32) && !self.e.chip().min_and_max_flush;
        let e = &mut *self.e;
        let x = operands[0];
        Some(match op {
            Bcsel => e.select(x, operands[1], operands[2]),
            Fsat if needs_flush => {
                let clamp = Valu { clamp: true, ..Valu::default() };
                e.valu_with(Opcode::v_mul_f32, &[Operand::f32(1.0), x], clamp)
            }
            // These three are shaped so that the optimiser can fold them into modifiers.
            Fneg => e.valu(Opcode::v_mul_f32, &[Operand::f32(-1.0), x]),
            Fabs => e.valu_with(Opcode::v_mul_f32, &[Operand::f32(1.0), x], abs_of_second()),
            Fsat => e.valu(Opcode::v_med3_f32, &[Operand::ZERO, Operand::f32(1.0), x]),
            Fmin | Fmax if needs_flush => {
                let extreme = e.alu(op, operands);
                e.valu(Opcode::v_mul_f32, &[Operand::f32(1.0), extreme])
            }
            Ffma => e.multiply_add([x, operands[1], operands[2]]),
            Fsign => {
                // Adding zero makes -0 positive; after that a float's bits have its sign as an
                // integer. It is marked as precise, lest the optimiser drop it.
                let precise = std::mem::replace(&mut e.precise, true);
                let bits = e.alu(Fadd, &[Operand::ZERO, x]);
                e.precise = precise;
                let sign = self.dword_alu(Isign, &[bits])?;
                self.e.alu(I2f32, &[sign])
            }
            // The sign is the value clamped to -1 and 1, which is the median of the three.
            Isign if x.is_vgpr() => e.valu(Opcode::v_med3_i32, &[MINUS_ONE.into(), x, 1.into()]),
            Isign => {
                let at_least = e.alu(Imax, &[x, MINUS_ONE.into()]);
                e.alu(Imin, &[at_least, 1.into()])
            }
            Ineg => e.alu(Isub, &[Operand::ZERO, x]),
            Iabs if x.is_vgpr() => {
                let negated = e.alu(Isub, &[Operand::ZERO, x]);
                e.alu(Imax, &[x, negated])
            }
            Iabs => e.salu(Opcode::s_abs_i32, &[x]),
            F2f16Rtz => e.valu(Opcode::v_cvt_pkrtz_f16_f32, &[x, Operand::ZERO]),
            PackHalf2x16Split => {
                let [low, high] = [x, operands[1]].map(|value| e.alu(F2f16, &[value]));
                e.pack_halves(low, high)
            }
            UnpackHalf2x16SplitY => {
                let high = e.shr(x, 16);
                e.alu(UnpackHalf2x16SplitX, &[high])
            }
            Unpack32_2x16SplitY => self.high_half(x),
            // The bits above a narrow value mean nothing, so narrowing takes no instruction.
            Unpack32_2x16SplitX | U2u8 | I2i8 | U2u16 | I2i16 | U2u32 | I2i32 | F2f32 => x,
            _ => return e.try_alu(op, operands),
        })
    }

    /// An operation on 64-bit values, each of which is a low and a high dword.
    fn wide_alu(&mut self, op: AluOp, instr: &Instr) -> Option<Dwords> {
        let operands: Vec<Dwords> = instr.srcs.iter().map(|&src| self.operands(src)).collect();
        let x = &operands[0];
        Some(match op {
            Pack64_2x32Split => operands.into_iter().flatten().collect(),
            Unpack64_2x32SplitX | U2u8 | I2i8 | U2u16 | I2i16 | U2u32 | I2i32 => one(x[0]),
            Unpack64_2x32SplitY => one(x[1]),
            Bcsel => (0..2)
                .map(|half| self.e.select(x[0], operands[1][half], operands[2][half]))
                .collect(),
            Iadd => self.wide_add(instr, x, &operands[1]),
            Imul => {
                let both_signed = instr.srcs.iter().all(|&src| self.is_sign_extended(src));
                self.e.multiply64(x, &operands[1], both_signed)
            }
            Isub => self.e.add64(true, x, &operands[1]),
            Ishl => self.wide_shift([Opcode::s_lshl_b64, Opcode::v_lshlrev_b64], x, operands[1][0]),
            Ishr => self.wide_shift([Opcode::s_ashr_i64, Opcode::v_ashrrev_i64], x, operands[1][0]),
            Ushr => self.wide_shift([Opcode::s_lshr_b64, Opcode::v_lshrrev_b64], x, operands[1][0]),
            _ => return None,
        })
    }

    /// A 64-bit sum is most often an address, so two forms of addresses are looked for.
    fn wide_add(&mut self, instr: &Instr, first: &[Operand], second: &[Operand]) -> Dwords {
        for (product, base) in [(instr.srcs[0], second), (instr.srcs[1], first)] {
            if let Some(sum) = self.add_product(product, base) {
                return sum;
            }
        }
        let sum = self.e.add64(false, first, second);
        // A global access may do this addition by itself, and leave the one here dead.
        let parts = BaseAndOffset::of(&sum, first, second)
            .or_else(|| BaseAndOffset::of(&sum, second, first));
        if let Some(parts) = parts {
            self.based_addresses.insert(sum[0], parts);
        }
        sum
    }

    /// `base + index * stride` in one instruction, if `product` is that of two `int`s and not
    /// scalar.
    fn add_product(&mut self, product: Src, base: &[Operand]) -> Option<Dwords> {
        let product = &self.function[self.function.chase(product).value];
        if product.alu() != Some(Imul)
            || !product.srcs.iter().all(|&src| self.is_sign_extended(src))
        {
            return None;
        }
        let factors = [self.operand(product.srcs[0]), self.operand(product.srcs[1])];
        if all_scalar(&factors) {
            return None;
        }
        let base = self.e.join(base);
        let sum = self.e.op(Opcode::v_mad_i64_i32, RegClass::V2, &[factors[0], factors[1], base]);
        Some(self.e.dwords(sum))
    }

    /// Whether a 64-bit value's high dword only repeats the sign of its low one, as with an `int`
    /// index into a buffer.
    fn is_sign_extended(&self, src: Src) -> bool {
        let function = self.function;
        if let Some(bits) = function.constant(src) {
            return i32::try_from(bits as i64).is_ok();
        }
        // NIR widens an `int` to `pack_64_2x32_split(x, x >> 31)`.
        let pair = &function[function.chase(src).value];
        if pair.alu() != Some(Pack64_2x32Split) {
            return false;
        }
        let high = &function[function.chase(pair.srcs[1]).value];
        high.alu() == Some(Ishr)
            && function.chase(high.srcs[0]) == function.chase(pair.srcs[0])
            && function.constant(high.srcs[1]) == Some(31)
    }

    fn wide_shift(
        &mut self,
        [scalar, vector]: [Opcode; 2],
        halves: &[Operand],
        count: Operand,
    ) -> Dwords {
        let value = self.e.join(halves);
        let shifted = if all_scalar(&[value, count]) {
            self.e.op(scalar, RegClass::S2, &[value, count])
        } else {
            self.e.op(vector, RegClass::V2, &[count, value])
        };
        self.e.dwords(shifted)
    }
}
