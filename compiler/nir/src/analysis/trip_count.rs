//! Finds how often a loop runs, by running the few instructions that its exit condition depends on.
//!
//! Those instructions are the condition's *slice*. Running them needs no formula for each kind of
//! counter: one that doubles, or that is a float, works like any other.

use crate::{Function, If, Jump, Loop, Node, Op, Region, Src, Value, eval};

/// A condition that depends on more instructions than this is not followed.
const MAX_SLICE: usize = 24;

pub struct TripCount {
    /// How many times the whole body runs before the pass in which the loop leaves.
    pub full_iterations: u32,
    /// The position in the body of the `if` that leaves then.
    pub terminator: usize,
    /// The instructions that are constants in each iteration, counters included.
    pub induction: Vec<Value>,
}

pub enum Unknown {
    /// No exit depends on constants alone.
    NotConstant,
    /// It is constant, but more than was asked for.
    TooMany,
}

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

/// The earliest exit that is sure to be taken, if it comes within `max_iterations`. The loop has no
/// `continue`.
pub fn find(func: &Function, repeat: &Loop, max_iterations: u32) -> Result<TripCount, Unknown> {
    let mut earliest: Option<TripCount> = None;
    let mut why_unknown = Unknown::NotConstant;
    for (terminator, node) in repeat.body.nodes.iter().enumerate() {
        let Node::If(branch) = node else { continue };
        let Some((_, leaves_on)) = leaving_side(branch) else { continue };
        let Some(slice) = Slice::of(func, repeat, branch.condition) else { continue };
        let Some(full_iterations) = slice.run(branch.condition, leaves_on, max_iterations) else {
            why_unknown = Unknown::TooMany;
            continue;
        };
        if earliest.as_ref().is_none_or(|known| full_iterations < known.full_iterations) {
            earliest = Some(TripCount { full_iterations, terminator, induction: slice.steps });
        }
    }
    earliest.ok_or(why_unknown)
}

/// A header phi that a condition depends on.
#[derive(Clone, Copy)]
struct Counter {
    /// Its position in the slice, and among the loop's header phis.
    step: usize,
    phi: usize,
}

struct Slice<'a> {
    func: &'a Function,
    repeat: &'a Loop,
    /// Its instructions, each after its sources.
    steps: Vec<Value>,
    counters: Vec<Counter>,
}

impl<'a> Slice<'a> {
    /// `None` unless the condition follows from constants alone, in a few instructions.
    fn of(func: &'a Function, repeat: &'a Loop, condition: Src) -> Option<Self> {
        let mut slice = Slice { func, repeat, steps: Vec::new(), counters: Vec::new() };
        slice.add(condition, 0)?;
        // Each counter also needs its next value, which may bring in more counters.
        let mut done = 0;
        while let Some(&counter) = slice.counters.get(done) {
            slice.add(repeat.body.exit.args[counter.phi], 0)?;
            done += 1;
        }
        Some(slice)
    }

    /// Adds a value after all that it reads. `depth` instructions are waiting for it.
    fn add(&mut self, src: Src, depth: usize) -> Option<()> {
        let value = self.func.chase(src).value;
        let instr = &self.func[value];
        if matches!(instr.op, Op::Const(_)) || self.steps.contains(&value) {
            return Some(());
        }
        if instr.shape.components != 1 || self.steps.len() + depth >= MAX_SLICE {
            return None;
        }
        match instr.op {
            Op::Alu(op) if op.dot_length().is_none() => {
                for &src in &instr.srcs {
                    self.add(src, depth + 1)?;
                }
            }
            Op::Phi => {
                // It must be this loop's, and start from a constant.
                let phi = self.repeat.header_phis.iter().position(|phi| *phi == value)?;
                self.func.constant(self.repeat.initial[phi])?;
                self.counters.push(Counter { step: self.steps.len(), phi });
            }
            _ => return None,
        }
        self.steps.push(value);
        Some(())
    }

    /// The first iteration, counted from 0, in which the condition is `leaves_on`.
    fn run(&self, condition: Src, leaves_on: bool, max_iterations: u32) -> Option<u32> {
        let mut values = vec![0; self.steps.len()];
        let mut incoming = &self.repeat.initial;
        for iteration in 0..=max_iterations {
            self.run_iteration(&mut values, incoming);
            if (self.read(&values, condition) != 0) == leaves_on {
                return Some(iteration);
            }
            incoming = &self.repeat.body.exit.args;
        }
        None
    }

    /// `values` has one for each step, and `incoming` an argument for each header phi.
    fn run_iteration(&self, values: &mut [u64], incoming: &[Src]) {
        // Phis all change at once, since one may take another's old value.
        let next: Vec<u64> =
            self.counters.iter().map(|counter| self.read(values, incoming[counter.phi])).collect();
        for (counter, value) in self.counters.iter().zip(next) {
            values[counter.step] = value;
        }
        for (step, &value) in self.steps.iter().enumerate() {
            let instr = &self.func[value];
            let Some(op) = instr.alu() else { continue };
            let mut operands = [0; 4];
            for (operand, &src) in operands.iter_mut().zip(&instr.srcs) {
                *operand = self.read(values, src);
            }
            values[step] = eval::alu(op, self.func.operation_bits(op, &instr.srcs), operands);
        }
    }

    fn read(&self, values: &[u64], src: Src) -> u64 {
        if let Some(constant) = self.func.constant(src) {
            return constant;
        }
        let value = self.func.chase(src).value;
        self.steps.iter().position(|step| *step == value).map_or(0, |step| values[step])
    }
}
