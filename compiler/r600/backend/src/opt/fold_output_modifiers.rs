//! Lets an instruction clamp, scale or negate its own result, in place of a second instruction.
//!
//! The ALU can multiply a float result by 2, 4 or 0.5 and clamp it for free. It has no modifier to
//! negate a result, but for some opcodes negating a source does the same. The second instruction
//! becomes a plain copy, which copy propagation then removes.
//!
//! ```example fold_output_modifiers
//! ADD S2 : S0.x S1.y
//! MUL_IEEE S3 : S2 L[2.0]
//! =>
//! ADD S2 : S0.x S1.y *2
//! MOV S3 : S2
//! ```

use core_listing::Trace;
use core_session::PassInfo;
use r600_isa::{AluOp, OutputScale};

use crate::ir::{Instr, Op, Program, Src};
use crate::properties::AS_SELECTED;

pub static PASS: PassInfo = core_session::pass!(
    optional "fold_output_modifiers",
    "Turns a clamp, a negation, or a multiplication by 2, 4 or 0.5 into a modifier of the instruction before."
).needs(&[AS_SELECTED]);

pub fn run(program: &mut Program, trace: &Trace) -> bool {
    let is_single = program.single_assignments();
    let read_counts = program.read_counts();
    // The block, and the place in it, of each register's last write.
    let mut defined_at = program.regs.new_map::<Option<(usize, usize)>>();
    let mut changed = false;
    for (block_index, block) in program.blocks.iter_mut().enumerate() {
        for index in 0..block.instrs.len() {
            let (earlier, rest) = block.instrs.split_at_mut(index);
            let instr = &mut rest[0];
            // The producer's result will change, so nothing else may read it.
            if let Some(modifier) = Modifier::done_by(instr)
                && let Some(dst) = instr.dst()
                && let Some(reg) = modifier.src.reg()
                && is_single[reg]
                && read_counts[reg] == 1
                && let Some((producer_block, producer_index)) = defined_at[reg]
                && producer_block == block_index
                && modifier.fits(&earlier[producer_index])
            {
                let producer = &mut earlier[producer_index];
                modifier.apply_to(producer);
                trace.merge(producer.id, instr.id);
                trace.remark(instr.id, || {
                    "became a modifier of the instruction that computes its source".into()
                });
                *instr = Instr::mov(instr.id, dst, reg.into());
                changed = true;
            }
            for reg in instr.written() {
                defined_at[reg] = Some((block_index, index));
            }
        }
    }
    changed
}

/// All that some instruction does: it takes one source, perhaps negated, then scales and clamps it.
struct Modifier {
    src: Src,
    scale: OutputScale,
    clamp: bool,
}

impl Modifier {
    fn done_by(instr: &Instr) -> Option<Modifier> {
        let (src, scale) = match (instr.alu()?, &instr.srcs[..]) {
            (AluOp::Mov, &[src]) if instr.clamp || src.neg => (src, instr.scale),
            // Nothing promises that a scale keeps the sign of zero, or overflows where a
            // multiplication would.
            (AluOp::MulIeee, &[a, b]) if instr.scale == OutputScale::None && !instr.exact => {
                match scale_of(b) {
                    Some(scale) => (a, scale),
                    None => (b, scale_of(a)?),
                }
            }
            _ => return None,
        };
        Some(Modifier { src, scale, clamp: instr.clamp })
    }

    /// Whether the instruction that computes the source can do this too.
    fn fits(&self, producer: &Instr) -> bool {
        let has_scale_field = match producer.op {
            Op::Alu(op) if op.gives_float() && op != AluOp::Mov => !op.has_three_sources(),
            Op::Dot => true,
            _ => return false,
        };
        let can_scale = has_scale_field || self.scale == OutputScale::None;
        let can_negate = !self.src.neg || !negating_sources(producer).is_empty();
        can_scale && can_negate && !self.src.abs && !producer.has_output_modifiers()
    }

    fn apply_to(&self, producer: &mut Instr) {
        if self.src.neg {
            for &position in negating_sources(producer) {
                producer.srcs[position] = producer.srcs[position].negated();
            }
        }
        producer.scale = self.scale;
        producer.clamp = self.clamp;
    }
}

fn scale_of(factor: Src) -> Option<OutputScale> {
    match f32::from_bits(factor.constant()?) {
        2.0 => Some(OutputScale::Times2),
        4.0 => Some(OutputScale::Times4),
        0.5 => Some(OutputScale::Half),
        _ => None,
    }
}

/// The sources whose negation negates the result. Sums are missing because `-a + -b` is +0 where `a
/// + b` is.
fn negating_sources(producer: &Instr) -> &'static [usize] {
    match producer.alu() {
        Some(AluOp::MulIeee | AluOp::RecipIeee | AluOp::Trunc | AluOp::Rndne) => &[0],
        Some(AluOp::Cnde | AluOp::Cndgt | AluOp::Cndge) => &[1, 2],
        _ => &[],
    }
}
