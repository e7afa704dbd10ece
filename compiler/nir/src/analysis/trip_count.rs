//! Finds how often a loop runs, by running the few instructions that its exit condition depends on.

use crate::{Function, If, Jump, Loop, Node, Op, Src, Value, eval};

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
pub fn leaving_side(branch: &If) -> Option<(&crate::Region, bool)> {
    let leaves = |own: &crate::Region, other: &crate::Region| {
        own.exit.jump == Jump::Break && other.is_empty() && branch.phis.is_empty()
    };
    let then = leaves(&branch.then, &branch.otherwise).then_some((&branch.then, true));
    then.or(leaves(&branch.otherwise, &branch.then).then_some((&branch.otherwise, false)))
}

/// The earliest exit that is sure to be taken, if it comes within `most` iterations. The loop has no `continue`.
pub fn find(func: &Function, repeat: &Loop, most: u32) -> Result<TripCount, Unknown> {
    let mut best: Result<TripCount, Unknown> = Err(Unknown::NotConstant);
    for (terminator, node) in repeat.body.nodes.iter().enumerate() {
        let Node::If(branch) = node else { continue };
        let (Some((_, leaves_on)), mut slice) =
            (leaving_side(branch), Slice { func, repeat, steps: Vec::new(), counters: Vec::new() })
        else {
            continue;
        };
        if slice.collect(branch.condition).is_none() {
            continue;
        }
        best = match (slice.run(branch.condition, leaves_on, most), best) {
            (Some(count), Ok(known)) if count >= known.full_iterations => Ok(known),
            (Some(full_iterations), _) => {
                Ok(TripCount { full_iterations, terminator, induction: slice.steps })
            }
            (None, known) => known.map_err(|_| Unknown::TooMany),
        };
    }
    best
}

struct Slice<'a> {
    func: &'a Function,
    repeat: &'a Loop,
    /// Each after its sources.
    steps: Vec<Value>,
    /// For each header phi among the steps, its position there and in the loop's list.
    counters: Vec<(usize, usize)>,
}

impl Slice<'_> {
    fn collect(&mut self, condition: Src) -> Option<()> {
        self.add(condition, 0)?;
        let mut done = 0;
        while let Some(&(_, phi)) = self.counters.get(done) {
            self.add(self.repeat.body.exit.args[phi], 0)?;
            done += 1;
        }
        Some(())
    }

    fn add(&mut self, src: Src, depth: usize) -> Option<()> {
        let value = self.func.chase(src).value;
        let instr = &self.func[value];
        if matches!(instr.op, Op::Const(_)) || self.steps.contains(&value) {
            return Some(());
        }
        (instr.shape.components == 1 && self.steps.len() + depth < MAX_SLICE).then_some(())?;
        match instr.op {
            Op::Alu(op) if op.dot_length().is_none() => {
                instr.srcs.iter().try_for_each(|src| self.add(*src, depth + 1))?
            }
            Op::Phi => {
                let phi = self.repeat.header_phis.iter().position(|phi| *phi == value)?;
                self.func.constant(self.repeat.initial[phi])?;
                self.counters.push((self.steps.len(), phi));
            }
            _ => return None,
        }
        self.steps.push(value);
        Some(())
    }

    fn read(&self, values: &[u64], src: Src) -> u64 {
        let step = || {
            self.steps
                .iter()
                .position(|step| *step == self.func.chase(src).value)
                .map(|step| values[step])
        };
        self.func.constant(src).or_else(step).unwrap_or(0)
    }

    fn run(&self, condition: Src, leaves_on: bool, most: u32) -> Option<u32> {
        let (mut values, mut incoming) = (vec![0; self.steps.len()], &self.repeat.initial);
        (0..=most).find(|_| {
            let next: Vec<u64> =
                self.counters.iter().map(|(_, phi)| self.read(&values, incoming[*phi])).collect();
            self.counters.iter().zip(next).for_each(|((step, _), value)| values[*step] = value);
            incoming = &self.repeat.body.exit.args;
            for (step, instr) in self.steps.iter().map(|value| &self.func[*value]).enumerate() {
                if let Some(op) = instr.alu() {
                    let srcs = std::array::from_fn(|position| {
                        instr.srcs.get(position).map_or(0, |src| self.read(&values, *src))
                    });
                    values[step] =
                        eval::alu(op, self.func.bits(instr.srcs[op.sizing_input()]), srcs);
                }
            }
            (self.read(&values, condition) != 0) == leaves_on
        })
    }
}
