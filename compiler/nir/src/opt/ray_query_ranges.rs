//! Lets ray queries that are never alive together share one variable, and so one stack.
//!
//! A stack takes LDS or scratch memory for the whole run of the shader. Without this pass, every
//! inlined call of a function that traces a ray would have its own.
//!
//! ```example opt_ray_query_ranges
//! deref_var &first
//! deref_var &second
//! =>
//! deref_var &first
//! deref_var &first
//! ```

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use core_session::pass;
use itertools::Itertools;

use crate::lower::ray_queries::operation;
use crate::pass::{Context, Outcome, Pass};
use crate::{Deref, Function, Intrinsic, Node, Op, Region, Shader, Type, VarId};

pub static PASS: Pass = Pass::new(
    pass!("opt_ray_query_ranges", "Merges ray queries that are never alive at the same time."),
    run,
);

/// From one node to another, which are numbered in program order.
#[derive(Clone, Copy)]
struct Range {
    first: u32,
    last: u32,
}

struct Uses {
    range: Range,
    /// If the first use starts a new ray, the last node that cannot be reached without passing it.
    fresh_until: Option<u32>,
}

#[derive(Default)]
struct Survey {
    uses: BTreeMap<VarId, Uses>,
    loops: Vec<Range>,
    position: u32,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut survey = Survey::default();
    survey.region(shader.main(), &shader.main().body);
    let single = survey.uses.iter().filter(|(var, _)| shader.variables[**var].ty == Type::RayQuery);
    let lives = single.map(|(&var, uses)| (var, survey.life(uses)));

    // Each query takes over the variable that became free first, if one is free.
    let mut ends = BinaryHeap::new();
    let mut replacements = BTreeMap::new();
    for (var, life) in lives.sorted_by_key(|(_, life)| life.first) {
        let mut home = var;
        if let Some(&Reverse((end, earlier))) = ends.peek()
            && end < life.first
        {
            ends.pop();
            home = earlier;
            replacements.insert(var, earlier);
        }
        ends.push(Reverse((life.last, home)));
    }

    for instr in &mut shader.main_mut().instrs {
        if let Op::Deref(Deref::Var(var)) = &mut instr.op
            && let Some(&earlier) = replacements.get(var)
        {
            *var = earlier;
        }
    }
    Ok(!replacements.is_empty())
}

impl Survey {
    fn region(&mut self, func: &Function, region: &Region) {
        let mut started_here = Vec::new();
        for node in &region.nodes {
            self.position += 1;
            let first = self.position;
            if let Node::Instr(value) = node
                && let Some(intrinsic) = operation(&func[*value])
                && let Some(var) = func.deref_variable(func[*value].srcs[0].value)
            {
                let new = Uses { range: Range { first, last: first }, fresh_until: None };
                let range = &mut self.uses.entry(var).or_insert(new).range;
                range.last = first;
                if range.first == first && intrinsic == Intrinsic::RqInitialize {
                    started_here.push(var);
                }
            }
            for inner in node.regions() {
                self.region(func, inner);
            }
            if let Node::Loop(_) = node {
                self.loops.push(Range { first, last: self.position });
            }
        }
        for var in started_here {
            self.uses.entry(var).and_modify(|uses| uses.fresh_until = Some(self.position));
        }
    }

    /// A query that a loop uses is alive all through it, since the next iteration may go on with
    /// the same ray. The exception is a query that every iteration starts afresh.
    fn life(&self, &Uses { range, fresh_until }: &Uses) -> Range {
        let starts_afresh = fresh_until.is_some_and(|end| range.last <= end);
        let mut life = range;
        for repeat in &self.loops {
            let overlaps = repeat.first <= range.last && range.first <= repeat.last;
            let is_restarted = starts_afresh && repeat.first < range.first;
            if overlaps && !is_restarted {
                life.first = life.first.min(repeat.first);
                life.last = life.last.max(repeat.last);
            }
        }
        life
    }
}
