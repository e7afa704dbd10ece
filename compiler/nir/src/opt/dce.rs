//! Removes instructions, phis and whole constructs whose results nothing observes.
//!
//! Marks from side effects backwards, so a dead cycle of phis goes too.

use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{Exit, Function, If, Jump, Loop, Node, Region, Shader, Src, Value, limits};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_dce", "Removes instructions whose results are never used."),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let func = shader.main_mut();
    let mut marker = Marker { func, live: vec![false; func.instrs.len()] };
    marker.region(&func.body, &[], None);
    let live = marker.live;
    Ok(sweep(&mut func.body, &live))
}

struct Marker<'a> {
    func: &'a Function,
    live: Vec<bool>,
}

impl Marker<'_> {
    fn mark(&mut self, src: Src) {
        self.live[src.value.index()] = true;
    }

    fn mark_args(&mut self, phis: &[Value], args: &[Src]) {
        for (phi, arg) in phis.iter().zip(args) {
            self.live[arg.value.index()] |= self.live[phi.index()];
        }
    }

    fn count_live(&self, phis: &[Value]) -> usize {
        phis.iter().filter(|phi| self.live[phi.index()]).count()
    }

    /// Says whether anything in the region must stay. `next` are the phis that it falls through to.
    fn region(&mut self, region: &Region, next: &[Value], innermost: Option<&Loop>) -> bool {
        let phis = match (region.exit.jump, innermost) {
            (Jump::Break, Some(repeat)) => &repeat.exit_phis,
            (Jump::Continue, Some(repeat)) => &repeat.header_phis,
            _ => next,
        };
        self.mark_args(phis, &region.exit.args);
        region.nodes.iter().rev().fold(!region.falls_through(), |is_needed, node| {
            is_needed
                | match node {
                    Node::Instr(value) => self.instr(*value),
                    Node::If(branch) => self.branch(branch, innermost),
                    Node::Loop(repeat) => self.repeat(repeat),
                }
        })
    }

    fn instr(&mut self, value: Value) -> bool {
        let instr = &self.func[value];
        let is_live = self.live[value.index()] || !instr.can_eliminate();
        if is_live {
            self.live[value.index()] = true;
            instr.srcs.iter().for_each(|src| self.mark(*src));
        }
        is_live
    }

    fn branch(&mut self, branch: &If, innermost: Option<&Loop>) -> bool {
        let sides = branch.sides().map(|side| self.region(side, &branch.phis, innermost));
        let is_needed = sides.contains(&true) || self.count_live(&branch.phis) > 0;
        if is_needed {
            self.mark(branch.condition);
        }
        is_needed
    }

    /// Whether the loop is needed at all is for `opt_dead_cf` to say.
    fn repeat(&mut self, repeat: &Loop) -> bool {
        for walks in 1.. {
            let known = self.count_live(&repeat.header_phis);
            self.region(&repeat.body, &repeat.header_phis, Some(repeat));
            if self.count_live(&repeat.header_phis) == known {
                break;
            } else if walks == limits::LOOP_WALKS {
                repeat.header_phis.iter().for_each(|phi| self.live[phi.index()] = true);
            }
        }
        self.mark_args(&repeat.header_phis, &repeat.initial);
        true
    }
}

/// Removes the dead phis of a list, and gives the function that removes their arguments from an edge.
fn remove_dead_phis(
    phis: &mut Vec<Value>,
    live: &[bool],
) -> Option<impl Fn(&mut Vec<Src>) + use<>> {
    let keep: Vec<bool> = phis
        .iter()
        .any(|phi| !live[phi.index()])
        .then(|| phis.iter().map(|phi| live[phi.index()]).collect())?;
    phis.retain(|phi| live[phi.index()]);
    Some(move |args: &mut Vec<Src>| {
        let mut keep = keep.iter();
        args.retain(|_| keep.next() == Some(&true));
    })
}

fn sweep(region: &mut Region, live: &[bool]) -> bool {
    let (before, mut changed) = (region.nodes.len(), false);
    region.nodes.retain_mut(|node| match node {
        Node::Instr(value) => live[value.index()],
        Node::If(branch) => {
            changed |= sweep_if(branch, live);
            !(branch.phis.is_empty() && branch.then.is_empty() && branch.otherwise.is_empty())
        }
        Node::Loop(repeat) => {
            changed |= sweep(&mut repeat.body, live) | sweep_loop_phis(repeat, live);
            true
        }
    });
    changed || region.nodes.len() < before
}

#[inline(never)]
fn sweep_if(branch: &mut If, live: &[bool]) -> bool {
    let changed = sweep(&mut branch.then, live) | sweep(&mut branch.otherwise, live);
    let Some(thin) = remove_dead_phis(&mut branch.phis, live) else { return changed };
    branch
        .sides_mut()
        .into_iter()
        .filter(|side| side.falls_through())
        .for_each(|side| thin(&mut side.exit.args));
    true
}

#[inline(never)]
fn sweep_loop_phis(repeat: &mut Loop, live: &[bool]) -> bool {
    let (header, exit) = (
        remove_dead_phis(&mut repeat.header_phis, live),
        remove_dead_phis(&mut repeat.exit_phis, live),
    );
    if let Some(thin) = &header {
        thin(&mut repeat.initial);
        repeat.for_each_back_edge_mut(&mut |edge: &mut Exit| thin(&mut edge.args));
    }
    if let Some(thin) = &exit {
        repeat.for_each_break_mut(&mut |edge| thin(&mut edge.args));
    }
    header.is_some() || exit.is_some()
}
