//! Values of 64 bits. Each is a low and a high dword, and only doubles have arithmetic of their
//! own: NIR has split that of integers.

use core_pipeline::float::FloatControls;
use nir::AluOp as Nir;
use r600_isa::{AluOp, Unit};

use super::Selector;
use super::emit::{Selected, Vector, vector};
use crate::ir::{Op, Src};

/// The opcodes that are one operation of the hardware's.
fn direct(op: Nir) -> Option<AluOp> {
    Some(match op {
        Nir::Fadd => AluOp::Add64,
        Nir::Fmul => AluOp::Mul64,
        Nir::Ffma => AluOp::Fma64,
        Nir::Fmin => AluOp::Min64,
        Nir::Fmax => AluOp::Max64,
        Nir::Ffract => AluOp::Fract64,
        Nir::Frcp => AluOp::Recip64,
        Nir::Frsq => AluOp::Recipsqrt64,
        Nir::Fsqrt => AluOp::Sqrt64,
        Nir::Flt => AluOp::Setgt64,
        Nir::Fge => AluOp::Setge64,
        Nir::Feq => AluOp::Sete64,
        Nir::Fneu => AluOp::Setne64,
        Nir::F2f32 => AluOp::Flt64ToFlt32,
        Nir::F2f64 => AluOp::Flt32ToFlt64,
        _ => return None,
    })
}

impl Selector<'_> {
    /// The chips round to nearest, flush denormal floats and keep denormal doubles.
    pub(super) fn check_float_controls(&self) -> Selected {
        let FloatControls { single, double, .. } = self.shader.info.float_controls;
        if single.truncates() || double.truncates() {
            return self.out.lacks("the execution mode RoundingModeRTZ");
        }
        if single.preserves() {
            return self.out.lacks("the execution mode DenormPreserve for 32-bit floats");
        }
        if double.flushes() {
            return self.out.lacks("the execution mode DenormFlushToZero for doubles");
        }
        Ok(())
    }

    /// The high dword of a source's first component.
    pub(super) fn high(&self, src: nir::Src) -> Src {
        self.high_dwords[&src.value][usize::from(src.swizzle[0])]
    }

    pub(super) fn is_wide(&self, instr: &nir::Instr) -> bool {
        let has_wide_source = instr.srcs.first().is_some_and(|&src| self.function.bits(src) == 64);
        instr.shape.bits == 64 || has_wide_source
    }

    /// Selects an instruction that reads or gives 64 bits.
    pub(super) fn wide_instr(&mut self, value: nir::Value) -> Selected {
        let instr = &self.function[value];
        let [low, high] = match instr.op {
            _ if !self.out.chip().has_doubles => return self.out.lacks("64-bit values"),
            nir::Op::Const(bits) => {
                [0, 32].map(|shift| bits.map(|bits| Src::int((bits >> shift) as u32)))
            }
            nir::Op::Undef => [[Src::ZERO; 4]; 2],
            nir::Op::Alu(op) if op.is_copy() => self.gather_dwords(instr),
            nir::Op::Alu(op) => self.wide_alu(op, instr)?.map(|dword| vector([dword])),
            _ => return self.out.lacks(format_args!("`{}` of 64-bit values", instr.op.name())),
        };
        self.values[value.index()] = low;
        self.high_dwords.insert(value, high);
        Ok(())
    }

    fn gather_dwords(&self, copy: &nir::Instr) -> [Vector; 2] {
        let scalars = || copy.srcs.iter().flat_map(|src| src.scalars());
        [vector(scalars().map(|it| self.src(it))), vector(scalars().map(|it| self.high(it)))]
    }

    /// The low and the high dword of the result. A result of one dword is the first.
    fn wide_alu(&mut self, op: Nir, instr: &nir::Instr) -> Selected<[Src; 2]> {
        let first = instr.srcs[0];
        let low = self.src(first);
        let mut operands: Vec<[Src; 2]> = match op {
            Nir::Pack64_2x32Split => return Ok([low, self.src(instr.srcs[1])]),
            Nir::Unpack64_2x32SplitX => return Ok([low, Src::UNUSED]),
            Nir::Unpack64_2x32SplitY => return Ok([self.high(first), Src::UNUSED]),
            Nir::Fneg => return Ok([low, self.out.copy(self.high(first).negated())]),
            Nir::Fabs => return Ok([low, self.out.copy(self.high(first).absolute())]),
            // The float stands where a high dword would.
            Nir::F2f64 => vec![[Src::ZERO, low]],
            _ => instr.srcs.iter().map(|&src| [self.src(src), self.high(src)]).collect(),
        };
        let Some(hardware) = direct(op) else {
            return self.out.lacks(format_args!("the operation `{}` on 64 bits", op.name()));
        };
        // The hardware has "greater" but not "less".
        if op == Nir::Flt {
            operands.reverse();
        }
        let dwords = |half: usize| operands.iter().map(move |operand| operand[half]);
        let srcs: Vec<Src> = dwords(1).chain(dwords(0)).collect();

        let channel = self.first_channel_for(hardware);
        let written = match instr.shape.bits {
            // With three sources a slot cannot help writing, so all four need a register.
            _ if hardware.has_three_sources() => 0b1111,
            64 => 0b11,
            _ => 0b01,
        };
        let dsts = self.out.channel_results(written << channel);
        self.out.emit(Op::Double(hardware), &dsts, &srcs);
        Ok([channel, channel + 1].map(|channel| dsts[channel].map_or(Src::UNUSED, Src::from)))
    }

    /// Operations that take only two slots use xy and zw in turn, so that two fit one group.
    fn first_channel_for(&mut self, op: AluOp) -> usize {
        if op.unit(self.out.chip()) != Unit::Vector {
            return 0;
        }
        self.pairs_used += 1;
        self.pairs_used % 2 * 2
    }
}
