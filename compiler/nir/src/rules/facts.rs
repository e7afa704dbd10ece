//! Decides whether a rule's conditions hold of a value.

use super::Condition;
use crate::analysis::{float_range, range};
use crate::{AluOp, Function, Node, Region, Shader, Src, Value, ValueMap, eval};

/// What conditions need to know about the shader as it was when the pass began.
#[derive(Default)]
pub struct Facts {
    /// How many sources read each value.
    uses: Vec<u32>,
    /// Empty unless the pass fuses.
    unfusable: ValueMap<bool>,
    workgroup_size: Option<[u32; 3]>,
}

impl Facts {
    pub fn new(shader: &Shader) -> Facts {
        Facts {
            uses: shader.main().use_counts(),
            unfusable: ValueMap::new(),
            workgroup_size: shader.info.workgroup_size,
        }
    }

    /// Also finds the values that something other than an addition reads, or that a loop reads from
    /// outside it. Fusing there would keep both factors alive through the loop.
    pub fn with_fusion(mut self, func: &Function) -> Facts {
        let mut loop_depths = func.value_map();
        note_loop_depths(&func.body, 0, &mut loop_depths);
        self.unfusable = func.value_map();
        func.body.for_each_control_src(&mut |src| self.unfusable[src.value] = true);
        // Backwards, so that the readers of a negation are known before the product under it.
        for reader in func.body.values().into_iter().rev() {
            let can_fuse = match func[reader].alu() {
                Some(AluOp::Fadd) => !func[reader].exact,
                Some(AluOp::Fneg | AluOp::Fabs) => !self.unfusable[reader],
                _ => false,
            };
            for src in &func[reader].srcs {
                let is_repeated = loop_depths[src.value] < loop_depths[reader];
                self.unfusable[src.value] |= !can_fuse || is_repeated;
                // A use that a loop repeats is not a sole use.
                self.uses[src.value.index()] += u32::from(is_repeated);
            }
        }
        self
    }

    /// `new` takes over the readers of `old`.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.uses.resize(self.uses.len().max(new.index() + 1), 0);
        self.uses[new.index()] += self.uses[old.index()];
    }

    /// A value that this pass has just made has no count, and one reader so far.
    pub fn is_read_once(&self, value: Value) -> bool {
        self.uses.get(value.index()).is_none_or(|uses| *uses <= 1)
    }

    pub(super) fn holds(&self, func: &Function, condition: Condition, src: Src) -> bool {
        let signed = || func.constant(src).map(|value| eval::to_signed(value, func.bits(src)));
        let is_pow2 = |value: i64| value > 0 && value.count_ones() == 1;
        let bound = || range::upper_bound(func, self.workgroup_size, src);
        match condition {
            Condition::Once => self.is_read_once(src.value),
            Condition::Fusable => self.unfusable.get(src.value) == Some(&false),
            Condition::Varying => func.constant(src).is_none(),
            Condition::NoProduct => !is_product(func, src),
            Condition::Pow2 => signed().is_some_and(is_pow2),
            Condition::NegPow2 => signed().and_then(i64::checked_neg).is_some_and(is_pow2),
            Condition::Below32 => bound() < 32,
            Condition::U24 => bound() < 1 << 24,
            Condition::U31 => bound() <= eval::mask(func.bits(src)) >> 1,
            Condition::Number => !float_range::of(func, src).may_be_nan,
            Condition::Ordinary => float_range::of(func, src).is_ordinary(),
            Condition::NonNegative => float_range::of(func, src).low >= 0.0,
            Condition::AtMostOne => float_range::of(func, src).high <= 1.0,
            Condition::Unit => float_range::of(func, src).is_within(0.0, 1.0),
            Condition::Whole => float_range::of(func, src).whole,
        }
    }
}

fn is_product(func: &Function, src: Src) -> bool {
    let instr = &func[src.value];
    match instr.alu() {
        Some(AluOp::Fneg) => func[instr.srcs[0].value].alu() == Some(AluOp::Fmul),
        op => op == Some(AluOp::Fmul),
    }
}

fn note_loop_depths(region: &Region, depth: u32, depths: &mut ValueMap<u32>) {
    for node in &region.nodes {
        match node {
            Node::Instr(value) => depths[*value] = depth,
            Node::If(branch) => {
                note_loop_depths(&branch.then, depth, depths);
                note_loop_depths(&branch.otherwise, depth, depths);
            }
            Node::Loop(repeat) => note_loop_depths(&repeat.body, depth + 1, depths),
        }
    }
}
