//! Lets an instruction clamp, scale or negate its own result, in place of a second instruction.

use core_listing::Trace;
use core_session::PassInfo;
use r600_isa::{AluOp, OutputScale};

use crate::ir::{Instr, Op, Program, Src};

pub static PASS: PassInfo = core_session::pass!(
    optional "fold_output_modifiers",
    "Turns a clamp, a negation, or a multiplication by 2, 4 or 0.5 into a modifier of the instruction before."
);

const SCALES: [(Src, OutputScale); 3] = [
    (Src::float(2.0), OutputScale::Times2),
    (Src::float(4.0), OutputScale::Times4),
    (Src::float(0.5), OutputScale::Half),
];

/// The source and scale of an instruction that only modifies one value.
fn as_modifier(instr: &Instr) -> Option<(Src, OutputScale)> {
    match instr.alu()? {
        AluOp::Mov if instr.clamp || instr.srcs[0].neg => Some((instr.srcs[0], instr.scale)),
        // Nothing promises that a scale keeps the sign of zero, or overflows where a multiplication would.
        AluOp::MulIeee if instr.scale == OutputScale::None && !instr.exact => {
            [(0, 1), (1, 0)].into_iter().find_map(|(value, factor)| {
                SCALES
                    .iter()
                    .find(|row| row.0 == instr.srcs[factor])
                    .map(|row| (instr.srcs[value], row.1))
            })
        }
        _ => None,
    }
}

/// The sources whose negation negates the result. Sums are missing because `-a + -b` is +0 where `a + b` is.
fn negating_sources(producer: &Instr) -> &'static [usize] {
    match producer.alu() {
        Some(AluOp::MulIeee | AluOp::RecipIeee | AluOp::Trunc | AluOp::Rndne) => &[0],
        Some(AluOp::Cnde | AluOp::Cndgt | AluOp::Cndge) => &[1, 2],
        _ => &[],
    }
}

fn can_absorb(producer: &Instr, src: Src, scale: OutputScale) -> bool {
    let (gives_float, has_scale_field) = match producer.op {
        Op::Alu(op) => (op.gives_float() && op != AluOp::Mov, !op.has_three_sources()),
        Op::Dot => (true, true),
        _ => (false, false),
    };
    gives_float
        && !producer.has_output_modifiers()
        && !src.abs
        && (has_scale_field || scale == OutputScale::None)
        && (!src.neg || !negating_sources(producer).is_empty())
}

pub fn run(program: &mut Program, trace: &Trace) -> bool {
    let (single, reads) = (program.single_assignments(), program.read_counts());
    let mut defined_at = vec![None; single.len()];
    let mut changed = false;
    for (block_index, block) in program.blocks.iter_mut().enumerate() {
        for index in 0..block.instrs.len() {
            let (earlier, [instr, ..]) = block.instrs.split_at_mut(index) else { continue };
            if let Some((src, scale)) = as_modifier(instr)
                && let Some(reg) =
                    src.reg().filter(|reg| single[reg.index()] && reads[reg.index()] == 1)
                && let Some((_, at)) =
                    defined_at[reg.index()].filter(|&(block, _)| block == block_index)
                && let (producer, Some(dst)) = (&mut earlier[at] as &mut Instr, instr.dst())
                && can_absorb(producer, src, scale)
            {
                for &position in negating_sources(producer).iter().filter(|_| src.neg) {
                    producer.srcs[position] = producer.srcs[position].negated();
                }
                (producer.clamp, producer.scale) = (instr.clamp, scale);
                trace.merge(producer.id, instr.id);
                trace.remark(instr.id, || {
                    "became a modifier of the instruction that computes its source".into()
                });
                *instr = Instr::mov(instr.id, dst, reg.into());
                changed = true;
            }
            instr.written().for_each(|reg| defined_at[reg.index()] = Some((block_index, index)));
        }
    }
    changed
}
