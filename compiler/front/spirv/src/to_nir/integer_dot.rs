//! The dot products of integers, with or without a saturating accumulator.
//!
//! Factors that fit a dword are packed into one, for which NIR has opcodes. Longer ones are
//! multiplied component by component.

use nir::{AluOp, BaseType, PackedDot, Shape, Src, eval};
use rspirv::spirv::Op;

use super::Translator;
use super::value::Val;
use crate::Result;
use crate::module::Inst;

fn base_type(is_signed: bool) -> BaseType {
    if is_signed { BaseType::Int } else { BaseType::Uint }
}

impl Translator<'_, '_> {
    /// `None` if the instruction is not of this group.
    pub(super) fn integer_dot(&mut self, inst: &Inst) -> Result<Option<Val>> {
        let are_signed = match inst.op {
            Op::SDot | Op::SDotAccSat => [true, true],
            Op::UDot | Op::UDotAccSat => [false, false],
            Op::SUDot | Op::SUDotAccSat => [true, false],
            _ => return Ok(None),
        };
        let bits = self.number_bits(inst)?;
        let factors: [Src; 2] = self.vectors(inst.args)?;
        let shape = self.b.shape(factors[0]);
        let is_packed = shape == Shape::WORD;
        let is_vector = shape.components > 1 && shape.bits > 1;
        if shape != self.b.shape(factors[1]) || !(is_packed || is_vector) {
            return Err(inst.error(format!("{} needs two integer vectors alike", inst.name())));
        }

        let dot = PackedDot { bits: if is_packed { 8 } else { shape.bits }, are_signed };
        // A sum of products of bytes always fits 32 bits, but one of 16-bit products may not.
        let fits_a_dword = shape.bytes() <= 4 && (dot.bits == 8 || bits <= 32);
        let sum = match dot.opcode() {
            Some(op) if fits_a_dword => {
                let [first, second] = factors.map(|factor| self.pack_factor(factor));
                let zero = self.b.uint(0);
                let sum = self.b.alu(op, &[first, second, zero]);
                self.b.resize(sum, base_type(are_signed[0]), bits)
            }
            _ => {
                let first = self.b.resize(factors[0], base_type(are_signed[0]), bits);
                let second = self.b.resize(factors[1], base_type(are_signed[1]), bits);
                let products = self.b.imul(first, second);
                self.b.reduce(AluOp::Iadd, products)
            }
        };
        if matches!(inst.op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(Some(Val::Vector(sum)));
        }
        let accumulator = self.vector(inst.arg(2))?;
        Ok(Some(Val::Vector(self.saturating_add(sum, accumulator, are_signed[0]))))
    }

    /// The components in one dword, with zeros for those that a short vector lacks.
    fn pack_factor(&mut self, factor: Src) -> Src {
        let bits = self.b.bits(factor);
        let mut components: Vec<Src> = factor.scalars().collect();
        components.resize_with(usize::from(32 / bits), || self.b.int(0, bits));
        self.b.regroup(&components, 32)[0]
    }

    fn saturating_add(&mut self, first: Src, second: Src, is_signed: bool) -> Src {
        let b = &mut self.b;
        let bits = b.bits(first);
        if bits == 32 {
            let op = if is_signed { AluOp::IaddSat } else { AluOp::UaddSat };
            return b.alu(op, &[first, second]);
        }
        // NIR has no opcode for the other sizes. The second term is cut down to the room that the
        // first leaves, so that the sum cannot wrap.
        let term = if is_signed {
            let highest = b.constant(&[eval::mask(bits) >> 1], bits);
            let lowest = b.inot(highest);
            let negative_part = b.alu_imm(AluOp::Imin, first, 0);
            let positive_part = b.alu_imm(AluOp::Imax, first, 0);
            let least = b.isub(lowest, negative_part);
            let most = b.isub(highest, positive_part);
            let raised = b.alu(AluOp::Imax, &[second, least]);
            b.alu(AluOp::Imin, &[raised, most])
        } else {
            let most = b.inot(first);
            b.alu(AluOp::Umin, &[second, most])
        };
        b.iadd(first, term)
    }
}
