//! The instructions that sum many products: dot products of packed integers within a lane, and
//! matrix products across a wave.

use gcn_isa::chip::{MatrixRole, MatrixTypes, MatrixUnit};
use gcn_isa::{Instruction, Opcode, Operand, Type};
use sim::mask::{first_lanes, lanes};
use sim::matrix;

use super::kernels::bit_field;
use super::{Core, Outcome, constant, not_emulated};
use crate::program::{Op, first_register, registers_of};
use crate::registers::{MAX_LANES, Word};

/// The bit of `op_sel` that puts RDNA 3's 16-bit accumulator in the high halves of its registers.
const HIGH_ACCUMULATOR: u8 = 1 << 2;

/// What a dot product of integers does.
pub struct Dot {
    /// Of each component.
    bits: u32,
    are_signed: [bool; 2],
    saturates: bool,
}

impl Dot {
    /// `None` for any other instruction, and for one that picks halves of its sources.
    pub fn of(instruction: &Instruction) -> Option<Dot> {
        use Opcode::*;
        let valu = instruction.valu();
        let (bits, are_signed) = match instruction.opcode {
            v_dot4_u32_u8 => (8, [false; 2]),
            v_dot4_i32_i8 | v_dot4c_i32_i8 => (8, [true; 2]),
            v_dot4_i32_iu8 => (8, [valu.neg & 1 != 0, valu.neg & 2 != 0]),
            v_dot2_u32_u16 => (16, [false; 2]),
            v_dot2_i32_i16 => (16, [true; 2]),
            _ => return None,
        };
        let picks_halves = bits == 16 && (valu.opsel != 0 || valu.opsel_hi & 3 != 3);
        let is_plain = !picks_halves && valu.extension == gcn_isa::Extension::None;
        is_plain.then_some(Dot { bits, are_signed, saturates: valu.clamp })
    }

    fn apply(&self, factors: [u64; 2], addend: u64, result: Type) -> u32 {
        let mut sum = if result.is_signed() { (addend as i32).into() } else { addend as i64 };
        for first_bit in (0..32).step_by(self.bits as usize) {
            let [a, b] = [0, 1]
                .map(|side| bit_field(factors[side], first_bit, self.bits, self.are_signed[side]));
            sum += a as i64 * b as i64;
        }
        match (self.saturates, result.is_signed()) {
            (true, true) => sum.clamp(i32::MIN.into(), i32::MAX.into()) as u32,
            (true, false) => sum.min(u32::MAX.into()) as u32,
            (false, _) => sum as u32,
        }
    }
}

impl Core<'_, '_> {
    #[inline(never)]
    pub(super) fn dot_product(&mut self, op: &Op, dot: &Dot) {
        let sources = [0, 1, 2].map(|index| self.read_wide(op.src(index), Type::B32));
        let register = &mut self.wave.registers.vgprs[first_register(op.def(0))];
        for lane in lanes(self.exec) {
            let [a, b, c] = sources.each_ref().map(|source| source.get(lane));
            let value = dot.apply([a.value, b.value], c.value, op.info.defs[0]);
            register.set(lane, Word { value, poison: a.poison | b.poison | c.poison != 0 });
        }
    }

    #[inline(never)]
    pub(super) fn matrix_product(&mut self, op: &Op) -> Outcome {
        let wave_size = self.wave.registers.wave_size;
        let product = op.instruction.matrix_product(self.chip, wave_size as u32);
        let product = product.ok_or_else(not_emulated)?;
        let valu = op.instruction.valu();
        let is_float = product.types != MatrixTypes::BytesToIntegers;
        let negates = is_float && valu.neg | valu.neg_hi != 0;
        if negates || valu.opsel & HIGH_ACCUMULATOR != 0 {
            return Err(not_emulated());
        }
        if self.exec == 0 {
            return Ok(());
        }
        if self.exec != first_lanes(wave_size) {
            let active = self.exec.count_ones();
            return Err(format!(
                "a matrix product needs all {wave_size} lanes of its wave, but only {active} are \
                 active; the workgroup's size must be a multiple of the wave's"
            ));
        }

        let has_halves = product.types == MatrixTypes::HalvesToHalves;
        let [a, b, c] = MatrixRole::ALL.map(|role| {
            let count = product.layout(role).registers();
            self.matrix_operand(op.src(role as usize), count, has_halves)
        });
        let result = matrix::multiply(product, [&a, &b, &c]);
        let keeps_high_halves = has_halves && product.unit == MatrixUnit::Repeating;
        let kept = if keeps_high_halves { 0xffff_0000 } else { 0 };
        let vgprs = &mut self.wave.registers.vgprs[registers_of(op.def(0))];
        for (vgpr, new) in vgprs.iter_mut().zip(result) {
            let values = std::array::from_fn(|lane| vgpr.values[lane] & kept | new.values[lane]);
            vgpr.merge(&values, new.poison, self.exec);
        }
        Ok(())
    }

    /// The accumulator may be an inline constant, which then stands for every element.
    fn matrix_operand(
        &self,
        operand: Operand,
        count: u8,
        has_halves: bool,
    ) -> Vec<matrix::Register> {
        if operand.is_vgpr() {
            let vgprs = self.wave.registers.vgprs[registers_of(operand)].iter();
            return vgprs
                .map(|it| matrix::Register { values: it.values, poison: it.poison })
                .collect();
        }
        let word = if has_halves {
            let half = constant(operand, Type::F16) as u32 & 0xffff;
            half << 16 | half
        } else {
            constant(operand, Type::B32) as u32
        };
        vec![matrix::Register { values: [word; MAX_LANES], poison: 0 }; count.into()]
    }
}
