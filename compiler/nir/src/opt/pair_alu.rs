//! Joins pairs of 16-bit operations into operations on two components, which a chip with packed
//! arithmetic does in one instruction.
//!
//! Two operations make a pair for either of the reasons that they do in Mesa:
//!
//! - They are [`Twin`]s: x and y, or z and w, of what the source wrote as a vector.
//! - They read the same dwords, such as the two halves of one load, so that nothing has to be packed
//!   for them.
//!
//! Scalar code with operands from all over stays scalar, however alike its lines are.
//!
//! ```example opt_vectorize
//! 16 %23 = fmul %21, %15
//! 16 %24 = fmul %22, %16
//! =>
//! 16x2 %41 = vec2 %21, %22
//! 16x2 %42 = vec2 %15, %16
//! 16x2 %43 = fmul %41, %42
//! ```
//!
//! A pair is computed where its first operation was. Whatever the second needs is moved up with it.

use core_session::pass;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::edit::edit_main;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, SUPPORTED};
use crate::{
    AluOp, Builder, Function, Node, Op, Region, Shader, Shape, Src, Srcs, Twin, Value, ValueMap,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_vectorize",
        "Joins pairs of 16-bit operations, for the instructions that compute two at once."
    )
    .needs(&[LOWERED, SCALAR, SUPPORTED])
    .ends(&[SCALAR]),
    run,
);

/// The most instructions that move up for one pair, and the most that wait for a twin. Both keep
/// the pass linear.
const MAX_MOVED: usize = 16;
const MAX_WAITING: usize = 16;

/// The register that a 16-bit scalar is found in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Dword {
    /// Any two constants make one.
    Constant,
    /// A 32-bit scalar, or the first of two 16-bit components.
    At(Src),
}

/// Where a 16-bit scalar is, and whether in the high half.
pub(super) fn locate(func: &Function, src: Src) -> (Dword, bool) {
    let src = func.chase(src);
    let instr = &func[src.value];
    match instr.op {
        Op::Const(_) => (Dword::Constant, false),
        Op::Alu(AluOp::Unpack32_2x16SplitX) => (Dword::At(func.chase(instr.srcs[0])), false),
        Op::Alu(AluOp::Unpack32_2x16SplitY) => (Dword::At(func.chase(instr.srcs[0])), true),
        _ => {
            let channel = src.swizzle[0];
            (Dword::At(Src::component_of(src.value, channel & !1)), channel & 1 != 0)
        }
    }
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let ops = context.options.packed16;
    if ops.is_empty() || !shader.main().may_have(|instr| instr.shape.bits == 16) {
        return Ok(false);
    }
    Ok(edit_main(shader, |b, _, body| {
        let mut pairing = Pairing {
            ranks: b.func.value_map(),
            b,
            ops,
            now: 0,
            twins: FxHashMap::default(),
            by_sources: FxHashMap::default(),
            added: Vec::new(),
            changed: false,
        };
        pairing.region(body);
        pairing.changed
    }))
}

/// Operations that wait for their twins.
#[derive(Default)]
struct Waiting {
    firsts: Vec<Value>,
    /// A second has come, so the next first belongs to another copy of the code.
    is_stale: bool,
}

struct Pairing<'a> {
    b: &'a mut Builder,
    ops: &'a [AluOp],
    /// The order that the instructions are to have. Each starts with an even rank, and one that
    /// moves up gets the odd rank before its pair's.
    ranks: ValueMap<u32>,
    now: u32,
    /// The operations of the current block that have no partner yet.
    twins: FxHashMap<u8, Waiting>,
    by_sources: FxHashMap<(AluOp, SmallVec<[Dword; 3]>), Value>,
    /// The new instructions of the open regions.
    added: Vec<Value>,
    changed: bool,
}

impl Pairing<'_> {
    fn end_block(&mut self) {
        self.twins = FxHashMap::default();
        self.by_sources = FxHashMap::default();
    }

    fn region(&mut self, region: &mut Region) {
        self.end_block();
        let first_added = self.added.len();
        let mut original_ranks = Vec::with_capacity(region.nodes.len());
        for node in &mut region.nodes {
            self.now += 2;
            original_ranks.push(self.now);
            if let Node::Instr(value) = *node {
                self.ranks[value] = self.now;
                self.visit(value);
            }
            for inner in node.regions_mut() {
                self.region(inner);
            }
        }
        self.end_block();
        if self.added.len() == first_added {
            return;
        }
        // The sort is stable, so what has moved up stays before the pair that needs it.
        let added = self.added.drain(first_added..).map(|value| (0, Node::Instr(value)));
        let mut nodes: Vec<_> =
            original_ranks.into_iter().zip(region.nodes.drain(..)).chain(added).collect();
        nodes.sort_by_key(|(rank, node)| match node {
            Node::Instr(value) => self.ranks[*value],
            _ => *rank,
        });
        region.nodes = nodes.into_iter().map(|(_, node)| node).collect();
    }

    fn visit(&mut self, value: Value) {
        let instr = &self.b.func[value];
        let Some(op) = instr.alu().filter(|op| self.ops.contains(op)) else { return };
        if instr.shape != Shape::new(1, 16) {
            return;
        }
        match instr.twin {
            Some(Twin { pair, is_second: false }) => {
                let waiting = self.twins.entry(pair).or_default();
                if waiting.is_stale || waiting.firsts.len() == MAX_WAITING {
                    *waiting = Waiting::default();
                }
                waiting.firsts.push(value);
            }
            Some(Twin { pair, is_second: true }) => self.join_twin(pair, value),
            None => self.join_neighbour(op, value),
        }
    }

    /// One vector operation may have become several of a kind. They come in the same order for both
    /// twins, unless a rule has dropped one, so the sources have the first word.
    fn join_twin(&mut self, pair: u8, second: Value) {
        let Some(waiting) = self.twins.get_mut(&pair) else { return };
        waiting.is_stale = true;
        let func = &self.b.func;
        let candidates = waiting.firsts.iter().enumerate();
        let best = candidates.filter(|&(_, &first)| func[first].op == func[second].op).min_by_key(
            |&(_, &first)| packs_needed(func, first, &matched_srcs(func, first, second)),
        );
        let Some((index, &first)) = best else { return };
        waiting.firsts.remove(index);
        self.join(first, second, false);
    }

    fn join_neighbour(&mut self, op: AluOp, second: Value) {
        let func = &self.b.func;
        let key = (op, func[second].srcs.iter().map(|&src| locate(func, src).0).collect());
        // The one that reads high halves should write the high half.
        let high_halves =
            |value: Value| func[value].srcs.iter().filter(|&&src| locate(func, src).1).count();
        let is_joined = self
            .by_sources
            .remove(&key)
            .map(|first| (first, high_halves(first) > high_halves(second)));
        if !is_joined.is_some_and(|(first, is_reversed)| self.join(first, second, is_reversed)) {
            self.by_sources.insert(key, second);
        }
    }

    /// Makes both operations copies of a new one's components. False if `second` cannot move up.
    fn join(&mut self, first: Value, second: Value, is_reversed: bool) -> bool {
        let rank = self.ranks[first];
        let mut moved = Vec::new();
        let has_moved_up = rank % 2 == 1;
        if has_moved_up || !self.collect_late_sources(second, first, &mut moved) {
            return false;
        }
        for value in moved {
            self.ranks[value] = rank - 1;
        }
        self.ranks[second] = rank;

        let [one, other] = [first, second].map(|value| self.b.func[value].clone());
        self.b.set_origins(&[one.id, other.id]);
        self.b.exact = one.exact || other.exact;
        self.b.preserve = one.preserve | other.preserve;
        let mut srcs = Srcs::new();
        for (&ours, theirs) in one.srcs.iter().zip(matched_srcs(&self.b.func, first, second)) {
            let halves = if is_reversed { [theirs, ours] } else { [ours, theirs] };
            srcs.push(self.add(Op::Alu(AluOp::Vec2), &halves, rank - 1));
        }
        let pair = self.add(one.op, &srcs, rank - 1);
        for (value, is_high) in [(first, is_reversed), (second, !is_reversed)] {
            self.b.func[value].op = Op::Alu(AluOp::Mov);
            self.b.func[value].srcs = Srcs::from_slice(&[pair.channel(is_high.into())]);
        }
        self.changed = true;
        true
    }

    fn add(&mut self, op: Op, srcs: &[Src], rank: u32) -> Src {
        let value = self.b.create(op, srcs, Shape::new(2, 16));
        self.ranks[value] = rank;
        self.added.push(value);
        self.b.func.src(value)
    }

    /// Lists what `value` depends on but is not computed before `first`. False if any of that must
    /// stay where it is.
    fn collect_late_sources(&self, value: Value, first: Value, late: &mut Vec<Value>) -> bool {
        let func = &self.b.func;
        for src in &func[value].srcs {
            if self.ranks[src.value] < self.ranks[first] || late.contains(&src.value) {
                continue;
            }
            let instr = &func[src.value];
            let can_move = matches!(instr.op, Op::Alu(_) | Op::Const(_) | Op::Undef)
                && instr.shape.components == 1;
            if !can_move || src.value == first || late.len() == MAX_MOVED {
                return false;
            }
            late.push(src.value);
            if !self.collect_late_sources(src.value, first, late) {
                return false;
            }
        }
        true
    }
}

/// How many of the sources of `first` lie in another dword than their partners in `srcs`.
fn packs_needed(func: &Function, first: Value, srcs: &[Src]) -> usize {
    let pairs = func[first].srcs.iter().zip(srcs);
    pairs.filter(|&(&ours, &theirs)| locate(func, ours).0 != locate(func, theirs).0).count()
}

/// The sources of `second`, in the order that best suits those of `first`.
fn matched_srcs(func: &Function, first: Value, second: Value) -> Srcs {
    let srcs = func[second].srcs.clone();
    if !func[second].alu().is_some_and(AluOp::is_commutative) {
        return srcs;
    }
    let mut exchanged = srcs.clone();
    exchanged.swap(0, 1);
    let is_better = packs_needed(func, first, &exchanged) < packs_needed(func, first, &srcs);
    if is_better { exchanged } else { srcs }
}
