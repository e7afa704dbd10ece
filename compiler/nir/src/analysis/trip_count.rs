//! Finds a loop's counters and exits, and from them how often it runs.
//!
//! A *counter*, or basic induction variable, is a header phi that starts at a constant, and that
//! each iteration steps by another. A *terminator* is an `if (c) break` directly in the body. Where
//! `c` compares a counter with a constant, stepping the counter tells when the loop leaves.
//!
//! This understands just the loops that Mesa's `nir_loop_analyze` does, since a loop that only we
//! could unroll would give figures unlike the driver's. So `i * i < 9` has no trip count, and nor
//! has a float that doubles.

use crate::edit::jumps;
use crate::{AluOp, Function, If, Jump, Loop, Node, Op, Region, Src, Value};

/// The side of an `if (c) { break }` that leaves, and the value of the condition that takes it.
pub fn leaving_side(branch: &If) -> Option<(&Region, bool)> {
    let only_leaves = |own: &Region, other: &Region| {
        own.exit.jump == Jump::Break && other.is_empty() && branch.phis.is_empty()
    };
    if only_leaves(&branch.then, &branch.otherwise) {
        Some((&branch.then, true))
    } else if only_leaves(&branch.otherwise, &branch.then) {
        Some((&branch.otherwise, false))
    } else {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Counter {
    pub phi: Value,
    /// The instruction that gives the next iteration's value.
    pub next: Value,
    initial: u64,
}

pub struct Terminator<'a> {
    /// Its position in the body.
    pub position: usize,
    pub branch: &'a If,
    leaves_on: bool,
}

/// When a terminator leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trips {
    /// After so many whole iterations.
    Exactly(u32),
    /// Then or sooner, as with `i < 8 && !found` or `i < min(n, 8)`.
    AtMost(u32),
    /// It counts against a constant, but past the number that was asked about.
    TooMany,
    Unknown,
}

impl Trips {
    pub fn bound(self) -> Option<u32> {
        if let Trips::Exactly(count) | Trips::AtMost(count) = self { Some(count) } else { None }
    }
}

/// A comparison of a counter with a limit.
#[derive(Clone, Copy)]
pub struct Test {
    op: AluOp,
    counter: Counter,
    /// Which operand is the counter, and whether it is read after its step.
    counter_position: usize,
    is_stepped: bool,
    pub limit: Src,
    /// The result that leaves the loop.
    leaves_on: bool,
}

pub struct LoopAnalysis<'a> {
    func: &'a Function,
    pub counters: Vec<Counter>,
    pub terminators: Vec<Terminator<'a>>,
}

impl<'a> LoopAnalysis<'a> {
    /// `None` if the loop has a jump that is no terminator's, or a terminator that tests a phi.
    pub fn of(func: &'a Function, repeat: &'a Loop) -> Option<Self> {
        if !repeat.has_single_back_edge() {
            return None;
        }
        let mut terminators = Vec::new();
        for (position, node) in repeat.body.nodes.iter().enumerate() {
            let Node::If(branch) = node else { continue };
            let breaks: usize = node.regions().map(|side| jumps::count(side, Jump::Break)).sum();
            if breaks == 0 {
                continue;
            }
            let (_, leaves_on) = leaving_side(branch)?;
            if breaks > 1 || func[func.chase(branch.condition).value].op == Op::Phi {
                return None;
            }
            terminators.push(Terminator { position, branch, leaves_on });
        }
        Some(LoopAnalysis { func, counters: find_counters(func, repeat), terminators })
    }

    /// The counter that `src` reads, before or after its step.
    pub fn counter(&self, src: Src) -> Option<Counter> {
        let value = self.func.chase(src).value;
        self.counters.iter().copied().find(|counter| value == counter.phi || value == counter.next)
    }

    /// When the terminator leaves, if that is within `max_iterations`.
    pub fn trips(&self, terminator: &Terminator, max_iterations: u32) -> Trips {
        let condition = terminator.branch.condition;
        if let Some(test) = self.test(terminator)
            && let Some(limit) = self.func.constant(test.limit)
        {
            return self.run(&test, limit, max_iterations);
        }
        match self.upper_bound(condition, terminator.leaves_on, max_iterations) {
            Some(count) => Trips::AtMost(count),
            None => Trips::Unknown,
        }
    }

    /// The terminator's condition, if that is one comparison of a counter.
    pub fn test(&self, terminator: &Terminator) -> Option<Test> {
        self.comparison(terminator.branch.condition, terminator.leaves_on)
    }

    fn comparison(&self, condition: Src, leaves_on: bool) -> Option<Test> {
        let (condition, leaves_on) = self.without_negation(condition, leaves_on);
        let instr = &self.func[condition];
        let op = instr.alu().filter(|op| op.is_comparison() && instr.srcs.len() == 2)?;
        let counter_position = instr.srcs.iter().position(|&src| self.counter(src).is_some())?;
        let counted = instr.srcs[counter_position];
        let counter = self.counter(counted)?;
        let is_stepped = self.func.chase(counted).value == counter.next;
        let limit = instr.srcs[1 - counter_position];
        Some(Test { op, counter, counter_position, is_stepped, limit, leaves_on })
    }

    fn without_negation(&self, condition: Src, leaves_on: bool) -> (Value, bool) {
        let value = self.func.chase(condition).value;
        match self.func[value].alu() {
            Some(AluOp::Inot) => (self.func.chase(self.func[value].srcs[0]).value, !leaves_on),
            _ => (value, leaves_on),
        }
    }

    /// The iterations after which a condition is sure to leave, whatever its other parts do.
    fn upper_bound(&self, condition: Src, leaves_on: bool, max_iterations: u32) -> Option<u32> {
        let bound_of = |test: Test| {
            let limit = self.func.constant(test.limit).or_else(|| self.furthest_limit(&test))?;
            self.run(&test, limit, max_iterations).bound()
        };
        let (joined, joined_leaves_on) = self.without_negation(condition, leaves_on);
        let either_part_leaves = if joined_leaves_on { AluOp::Ior } else { AluOp::Iand };
        if self.func[joined].alu() != Some(either_part_leaves) {
            return bound_of(self.comparison(condition, leaves_on)?);
        }
        let parts = self.func[joined].srcs.iter();
        parts.filter_map(|&part| self.comparison(part, joined_leaves_on)).filter_map(bound_of).min()
    }

    /// The constant in a limit like `min(n, 8)`, if reaching it is sure to leave.
    fn furthest_limit(&self, test: &Test) -> Option<u64> {
        use AluOp::*;
        // Floats are left out: a NaN would make the comparison and the minimum disagree.
        let (is_less, min, max) = match test.op {
            Ilt | Ige => (test.op == Ilt, Imin, Imax),
            Ult | Uge => (test.op == Ult, Umin, Umax),
            _ => return None,
        };
        let first_is_smaller_on_leaving = is_less == test.leaves_on;
        let leaves_below_limit = first_is_smaller_on_leaving == (test.counter_position == 0);
        let limit = &self.func[self.func.chase(test.limit).value];
        if limit.alu()? != if leaves_below_limit { max } else { min } {
            return None;
        }
        limit.srcs.iter().find_map(|&src| self.func.constant(src))
    }

    /// Steps the counter until the test would leave against `limit`.
    pub fn run(&self, test: &Test, limit: u64, max_iterations: u32) -> Trips {
        let Some(values) = self.values(test.counter) else { return Trips::Unknown };
        let bits = self.func[test.counter.phi].shape.bits;
        let leaves = |value: u64| {
            let mut operands = [limit; 4];
            operands[test.counter_position] = value;
            (self.func.evaluate(test.op, bits, operands) != 0) == test.leaves_on
        };
        let tested = values.skip(test.is_stepped.into());
        match tested.take(max_iterations as usize + 1).position(leaves) {
            Some(count) => Trips::Exactly(count as u32),
            None => Trips::TooMany,
        }
    }

    /// The counter's value in each iteration, unless it is a float that is multiplied.
    pub fn values(&self, counter: Counter) -> Option<impl Iterator<Item = u64>> {
        let step = &self.func[counter.next];
        let op = step.alu().filter(|&op| op != AluOp::Fmul)?;
        let amount = step.srcs.iter().find_map(|&src| self.func.constant(src))?;
        let bits = step.shape.bits;
        let advance = move |&value: &u64| Some(self.func.evaluate(op, bits, [value, amount, 0, 0]));
        Some(std::iter::successors(Some(counter.initial), advance))
    }
}

fn find_counters(func: &Function, repeat: &Loop) -> Vec<Counter> {
    use AluOp::*;
    let mut counters = Vec::new();
    for (position, &phi) in repeat.header_phis.iter().enumerate() {
        let Some(initial) = func.constant(repeat.initial[position]) else { continue };
        let next = func.chase(repeat.body.exit.args[position]).value;
        let Some(op @ (Iadd | Fadd | Imul | Fmul | Ishl | Ishr | Ushr)) = func[next].alu() else {
            continue;
        };
        let steps = |counted: Src, amount: Src| {
            func.chase(counted).value == phi && func.constant(amount).is_some()
        };
        let [first, second] = [func[next].srcs[0], func[next].srcs[1]];
        let is_stepped = steps(first, second) || (op.is_commutative() && steps(second, first));
        if is_stepped && func[phi].shape.components == 1 && func[next].shape.components == 1 {
            counters.push(Counter { phi, next, initial });
        }
    }
    counters
}
