//! Decides whether a loop is unrolled, and how.
//!
//! People read our figures to foresee their driver's, so the rules are those of Mesa's
//! `nir_opt_loop_unroll`, even where unrolling more would give faster code:
//!
//! - Only innermost loops are unrolled. Not even `[[unroll]]` copies a loop that holds another.
//! - Besides the exit that gives the trip count there may be one more, but not two.
//! - The iterations, and their cost together, must be within limits. `[[unroll]]` lifts both. A
//!   loop that walks a whole local array may cost more, since that can then live in registers.
//! - A loop of unknown length that walks an array is guessed to run to the array's end.

use std::fmt;

use super::arrays::Walk;
use super::body::Body;
use crate::analysis::trip_count::{LoopAnalysis, Terminator, Trips, leaving_side};
use crate::{
    Builder, CompilerOptions, Function, Hint, Loop, Node, Op, Region, Src, Value, Variables, limits,
};

/// The cost that unrolling may produce, for each iteration that the options allow.
const COST_PER_ITERATION: u64 = 26;

pub enum Decision {
    Unroll(Plan),
    /// The loop stays, for a reason that the user is told.
    Keep(Reason),
    /// A later round may decide otherwise.
    Wait,
}

#[derive(Clone, Copy)]
pub enum Reason {
    Marked,
    TangledExit,
    ManyExits,
    UnknownCount,
    ManyIterations,
    InnerLoop,
    Cost { iterations: u32, cost: u64, limit: u64 },
    LargeShader,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Reason::Marked => "it is marked [[dont_unroll]]",
            Reason::TangledExit => "it has an exit that is more than a plain `if (c) break`",
            Reason::ManyExits => "it has too many other exits",
            Reason::UnknownCount => "the trip count is unknown",
            Reason::ManyIterations => "it runs too many times",
            Reason::InnerLoop => "it holds another loop",
            Reason::LargeShader => "the shader is too large already",
            Reason::Cost { iterations, cost, limit } => {
                let sum = format_args!("{iterations} times {cost} instructions is over {limit}");
                return write!(f, "the copies would be too much code ({sum})");
            }
        })
    }
}

pub struct Plan {
    /// How many times the whole body is copied.
    pub full_iterations: u32,
    /// The positions of the terminators that those copies are sure to pass.
    pub idle_tests: Vec<usize>,
    pub ending: Ending,
}

/// What follows the whole copies.
pub enum Ending {
    /// One more iteration, which leaves by the terminator at this position.
    Leave { terminator: usize },
    /// The loop itself, in case the guess was short. There, these accesses are out of bounds.
    Remainder { overruns: Vec<Walk> },
}

impl Plan {
    pub fn remark(&self, repeat: &Loop) -> String {
        let count = self.full_iterations;
        let Ending::Leave { terminator } = self.ending else {
            return format!(
                "unrolled {count} times, the length of an array that it indexes; \
                 a loop marked [[dont_unroll]] does any more"
            );
        };
        // With its test at the bottom, the loop does all its work in the last iteration too.
        let times = count + u32::from(terminator + 1 == repeat.body.nodes.len());
        let is_exact = self.idle_tests.contains(&terminator);
        format!("unrolled: it runs {}{times} times", if is_exact { "" } else { "at most " })
    }
}

pub struct Planner<'a> {
    options: &'a CompilerOptions,
    variables: &'a Variables,
    /// How many values there were when the pass began. Those after them are its own copies.
    old_values: usize,
    /// The shader's instructions, with the copies so far.
    shader_size: usize,
    /// Some loop has been told to wait, so the loops round it cannot be judged yet.
    is_waiting: bool,
}

impl<'a> Planner<'a> {
    pub fn new(
        func: &Function,
        body: &Region,
        variables: &'a Variables,
        options: &'a CompilerOptions,
    ) -> Self {
        Planner {
            options,
            variables,
            old_values: func.instrs.len(),
            shader_size: body.instruction_count(),
            is_waiting: false,
        }
    }

    /// The builder holds what comes before the loop in its region.
    pub fn decide(&mut self, b: &Builder, repeat: &Loop) -> Decision {
        let decision = self.judge(b, repeat);
        self.is_waiting |= matches!(decision, Decision::Wait);
        decision
    }

    fn judge(&mut self, b: &Builder, repeat: &Loop) -> Decision {
        if repeat.hint == Hint::DontUnroll {
            return Decision::Keep(Reason::Marked);
        }
        let Some(analysis) = LoopAnalysis::of(&b.func, repeat) else {
            return Decision::Keep(Reason::TangledExit);
        };
        let body = Body::of(&b.func, self.variables, self.options, repeat, &analysis);
        if body.newest.is_some_and(|value| self.is_copy(value)) {
            // An inner loop has just been unrolled, and its real size shows only once it is
            // optimised.
            return Decision::Wait;
        }
        let plan = match self.plan(&b.func, repeat, &analysis, &body) {
            Ok(plan) => plan,
            Err(reason) => return Decision::Keep(reason),
        };

        let refusal = |iterations| self.refusal(b, repeat, &body, &plan, iterations);
        if let Some(reason) = refusal(plan.full_iterations) {
            // Rotation takes one off the count, since the last iteration then leaves at its end.
            let may_fit =
                !is_rotated(repeat) && refusal(plan.full_iterations.saturating_sub(1)).is_none();
            let may_change = may_fit || (body.has_loop && self.is_waiting);
            return if may_change { Decision::Wait } else { Decision::Keep(reason) };
        }
        let added = body.instructions * plan.full_iterations as usize;
        if self.shader_size + added > limits::UNROLLED_INSTRUCTIONS {
            return Decision::Keep(Reason::LargeShader);
        }
        self.shader_size += added;
        Decision::Unroll(plan)
    }

    fn is_copy(&self, value: Value) -> bool {
        value.index() >= self.old_values
    }

    /// How the loop could be unrolled, whatever that would cost.
    fn plan(
        &self,
        func: &Function,
        repeat: &Loop,
        analysis: &LoopAnalysis,
        body: &Body,
    ) -> Result<Plan, Reason> {
        let most = match repeat.hint {
            Hint::Unroll => limits::HINTED_ITERATIONS,
            _ => self.options.max_unroll_iterations.max(self.options.max_unroll_for_loads) + 1,
        };
        let mut limiting: Option<(u32, usize)> = None;
        let mut idle_tests = Vec::new();
        let mut open_exits = Vec::new();
        let mut is_too_long = false;
        for terminator in &analysis.terminators {
            let trips = analysis.trips(terminator, most);
            if let Some(count) = trips.bound()
                && limiting.is_none_or(|(least, _)| count < least)
            {
                limiting = Some((count, terminator.position));
            }
            is_too_long |= trips == Trips::TooMany;
            match trips {
                Trips::Exactly(_) | Trips::TooMany => idle_tests.push(terminator.position),
                Trips::AtMost(_) | Trips::Unknown => open_exits.push(terminator),
            }
        }
        if !act_as_one(func, repeat, &open_exits) {
            let is_counted = limiting.is_some() || is_too_long;
            return Err(if is_counted { Reason::ManyExits } else { Reason::UnknownCount });
        }
        match limiting {
            Some((full_iterations, terminator)) => {
                Ok(Plan { full_iterations, idle_tests, ending: Ending::Leave { terminator } })
            }
            None if is_too_long => Err(Reason::ManyIterations),
            None => guess(analysis, body, most).ok_or(Reason::UnknownCount),
        }
    }

    /// Why so many copies are too many, if they are.
    fn refusal(
        &self,
        b: &Builder,
        repeat: &Loop,
        body: &Body,
        plan: &Plan,
        iterations: u32,
    ) -> Option<Reason> {
        let is_guess = matches!(plan.ending, Ending::Remainder { .. });
        // Mesa excepts a count of exactly one. Rotation makes that none, and the loop then stays.
        let is_too_short = iterations == 0 && is_rotated(repeat);
        if body.has_loop && (iterations > 1 || is_too_short || is_guess) {
            return Some(Reason::InnerLoop);
        }
        if repeat.hint == Hint::Unroll {
            return None;
        }
        // Loads overlap only in straight-line code, so the one branch must be the loop's test.
        let constructs = repeat.body.nodes.iter().filter(|node| !matches!(node, Node::Instr(_)));
        let is_straight = constructs.count() == 1 && plan.idle_tests.len() == 1;
        let mut most = self.options.max_unroll_iterations;
        if is_straight && body.has_slow_load {
            most = most.max(self.options.max_unroll_for_loads);
        }
        if iterations > most {
            return Some(Reason::ManyIterations);
        }
        let limit = u64::from(most) * COST_PER_ITERATION;
        let is_cheap = body.cost * u64::from(iterations) <= limit;
        if is_cheap || (!is_guess && self.frees_array(b, repeat, body, plan)) {
            return None;
        }
        Some(Reason::Cost { iterations, cost: body.cost, limit })
    }

    /// Whether the loop runs once for each element of an array that is better kept in registers.
    ///
    /// Mesa unrolls one loop of a region in each round, and rotates the others in between. Their
    /// counts are then one short of the array's length, so it misses them, and so do we.
    fn frees_array(&self, b: &Builder, repeat: &Loop, body: &Body, plan: &Plan) -> bool {
        let is_whole = body.local_arrays.iter().any(|walk| walk.length == plan.full_iterations);
        let is_copy = |node: &Node| matches!(*node, Node::Instr(value) if self.is_copy(value));
        (is_whole || (body.indexes_interface && !is_rotated(repeat)))
            && !b.nodes.iter().any(is_copy)
    }
}

/// Whether the loop has its test at the bottom.
fn is_rotated(repeat: &Loop) -> bool {
    matches!(repeat.body.nodes.last(), Some(Node::If(_)))
}

/// Whether the exits count as one at most. Mesa joins neighbouring terminators that do nothing but
/// leave with the same values.
fn act_as_one(func: &Function, repeat: &Loop, exits: &[&Terminator]) -> bool {
    let &[first, .., last] = exits else { return true };
    let results = |terminator: &Terminator| -> Option<Vec<Src>> {
        let (leaving, _) = leaving_side(terminator.branch)?;
        leaving.nodes.is_empty().then(|| leaving.exit.args.clone())
    };
    let between = &repeat.body.nodes[first.position..=last.position];
    let constructs = between.iter().filter(|node| !matches!(node, Node::Instr(_))).count();
    let is_plain = |node: &Node| match *node {
        Node::Instr(value) => func[value].can_eliminate() && !matches!(func[value].op, Op::Tex(_)),
        _ => true,
    };
    let mut all_agree = results(first).is_some();
    repeat.for_each_break(&mut |exit| all_agree &= Some(&exit.args) == results(first).as_ref());
    all_agree
        && constructs == exits.len()
        && between.iter().all(is_plain)
        && exits.iter().all(|exit| results(exit).is_some())
}

/// Takes the length of the shortest array that a counter indexes for the limit of the test.
fn guess(analysis: &LoopAnalysis, body: &Body, most: u32) -> Option<Plan> {
    let test = analysis.terminators.iter().find_map(|terminator| analysis.test(terminator))?;
    let local_lengths = body.local_arrays.iter().map(|walk| walk.length);
    let length = local_lengths.chain(body.buffer_arrays.iter().copied()).min()?;
    let full_iterations = analysis.run(&test, length.into(), most).bound().filter(|&it| it > 0)?;

    let mut overruns = Vec::new();
    for walk in &body.local_arrays {
        // An index that counts up from 0 in ones is past the end once the copies have run.
        let counts_up = analysis.values(walk.counter).is_some_and(|it| it.take(3).eq([0, 1, 2]));
        if walk.reads_phi && counts_up && walk.length <= full_iterations {
            overruns.push(*walk);
        }
    }
    Some(Plan { full_iterations, idle_tests: Vec::new(), ending: Ending::Remainder { overruns } })
}
