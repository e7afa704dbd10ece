//! Dead-code elimination: removes instructions, phis and `if`s whose results nothing observes.
//!
//! It marks and then sweeps. Marking goes backwards through the code: an instruction with a side
//! effect is live, and so is whatever a live one reads. Since nothing is live until it is shown to
//! be, a cycle of phis that only feed one another goes too.
//!
//! ```example opt_dce
//! %18 = @load_interpolated_input  // only the next line reads it
//! %2 = fsqrt %18  // nothing reads it
//! %21 = @load_interpolated_input
//! =>
//! %21 = @load_interpolated_input
//! ```

use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::properties::LOWERED;
use crate::{Function, If, Jump, Loop, Node, Region, Shader, Src, Value, ValueMap, limits};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_dce",
        "Removes instructions whose results are never used."
    )
    .needs(&[LOWERED]),
    run,
)
.leaving_gaps();

type Liveness = ValueMap<bool>;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let func = shader.main_mut();
    let mut marker = Marker { func, is_live: func.value_map() };
    marker.region(&func.body, &[], None);
    let is_live = marker.is_live;
    Ok(sweep(&mut func.body, &is_live))
}

struct Marker<'a> {
    func: &'a Function,
    is_live: Liveness,
}

impl Marker<'_> {
    fn mark(&mut self, src: Src) {
        self.is_live[src.value] = true;
    }

    /// What an edge hands to a phi is live only if the phi is.
    fn mark_args(&mut self, phis: &[Value], args: &[Src]) {
        for (&phi, &arg) in phis.iter().zip(args) {
            if self.is_live[phi] {
                self.mark(arg);
            }
        }
    }

    fn count_live(&self, phis: &[Value]) -> usize {
        phis.iter().filter(|&&phi| self.is_live[phi]).count()
    }

    /// Says whether anything in the region must stay. `next` are the phis that it falls through to,
    /// and `innermost` is the loop that its jumps belong to.
    fn region(&mut self, region: &Region, next: &[Value], innermost: Option<&Loop>) -> bool {
        let phis = match (region.exit.jump, innermost) {
            (Jump::Break, Some(repeat)) => &repeat.exit_phis,
            (Jump::Continue, Some(repeat)) => &repeat.header_phis,
            _ => next,
        };
        self.mark_args(phis, &region.exit.args);

        // A jump is a side effect.
        let mut is_needed = !region.falls_through();
        for node in region.nodes.iter().rev() {
            match node {
                Node::Instr(value) => is_needed |= self.instr(*value),
                Node::If(branch) => is_needed |= self.branch(branch, innermost),
                Node::Loop(repeat) => {
                    self.repeat(repeat);
                    // Whether a loop is needed at all is for `opt_dead_cf` to say.
                    is_needed = true;
                }
            }
        }
        is_needed
    }

    fn instr(&mut self, value: Value) -> bool {
        let instr = &self.func[value];
        if !self.is_live[value] && instr.can_eliminate() {
            return false;
        }
        self.is_live[value] = true;
        for &src in &instr.srcs {
            self.mark(src);
        }
        true
    }

    fn branch(&mut self, branch: &If, innermost: Option<&Loop>) -> bool {
        let needs_then = self.region(&branch.then, &branch.phis, innermost);
        let needs_else = self.region(&branch.otherwise, &branch.phis, innermost);
        let is_needed = needs_then || needs_else || self.count_live(&branch.phis) > 0;
        if is_needed {
            self.mark(branch.condition);
        }
        is_needed
    }

    /// A header phi that turns out to be live makes its value from the previous iteration live,
    /// which the walk has already passed. So the body is walked until no more phis turn up.
    fn repeat(&mut self, repeat: &Loop) {
        for walks in 1.. {
            let known = self.count_live(&repeat.header_phis);
            self.region(&repeat.body, &repeat.header_phis, Some(repeat));
            if self.count_live(&repeat.header_phis) == known {
                break;
            }
            if walks == limits::LOOP_WALKS {
                // Give up and keep them all, which makes the next walk the last.
                for &phi in &repeat.header_phis {
                    self.is_live[phi] = true;
                }
            }
        }
        self.mark_args(&repeat.header_phis, &repeat.initial);
    }
}

/// Removes what was not marked, and says whether there was any.
fn sweep(region: &mut Region, is_live: &Liveness) -> bool {
    let old_length = region.nodes.len();
    let mut changed = false;
    region.nodes.retain_mut(|node| match node {
        Node::Instr(value) => is_live[*value],
        Node::If(branch) => {
            changed |= sweep_if(branch, is_live);
            !(branch.phis.is_empty() && branch.then.is_empty() && branch.otherwise.is_empty())
        }
        Node::Loop(repeat) => {
            changed |= sweep_loop(repeat, is_live);
            true
        }
    });
    changed || region.nodes.len() < old_length
}

#[inline(never)]
fn sweep_if(branch: &mut If, is_live: &Liveness) -> bool {
    let mut changed = sweep(&mut branch.then, is_live);
    changed |= sweep(&mut branch.otherwise, is_live);
    changed |= !branch.extract_phis(|phi| !is_live[phi]).is_empty();
    changed
}

#[inline(never)]
fn sweep_loop(repeat: &mut Loop, is_live: &Liveness) -> bool {
    let mut changed = sweep(&mut repeat.body, is_live);
    changed |= !repeat.extract_header_phis(|phi| !is_live[phi]).is_empty();
    changed |= !repeat.extract_exit_phis(|phi| !is_live[phi]).is_empty();
    changed
}
