//! Uses what an `if` knows about its condition: inside a side the condition is a constant, and the
//! next `if` on the same condition takes the same side.
//!
//! ```example opt_merge_ifs
//! if %2 {
//!     @store_ssbo
//! }
//! if %2 {
//!     @store_ssbo
//! =>
//! if %2 {
//!     @store_ssbo
//!     @store_ssbo
//! ```

use core_session::pass;
use rustc_hash::FxHashMap;

use crate::edit::{edit_main, simplify_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{Builder, If, Node, Op, Region, Shader, Src, Value};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_merge_ifs",
        "Joins neighbouring ifs that test the same condition, and decides repeated tests inside."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

/// Each merge looks at all the phis gathered so far, so a limit keeps a long run of `if`s linear.
const MAX_PHIS: usize = 256;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.main().body.has_control_flow() {
        return Ok(false);
    }
    let merged = simplify_constructs(shader, |b, node| match node {
        Node::If(branch) => push_merged(b, branch),
        other => {
            b.nodes.push(other);
            false
        }
    });
    let decided = edit_main(shader, |b, _, body| {
        let mut walk = Conditions::default();
        walk.region(b, body);
        walk.changed
    });
    Ok(merged || decided)
}

/// Appends the `if`, or makes it part of the one before. Says whether it did the latter.
fn push_merged(b: &mut Builder, mut second: Box<If>) -> bool {
    let Some(mut first) = b.nodes.pop_if(|node| match node {
        Node::If(first) => can_merge(first, &second),
        _ => false,
    }) else {
        b.nodes.push(Node::If(second));
        return false;
    };
    let Node::If(branch) = &mut first else { unreachable!("only an if is merged into") };
    let phis = branch.phis.clone();
    for (side, addition) in branch.sides_mut().into_iter().zip(second.sides_mut()) {
        // Within one side, each phi of the first `if` is simply that side's argument.
        let known: FxHashMap<Value, Src> =
            phis.iter().copied().zip(side.exit.args.clone()).collect();
        b.func.update_region_srcs(addition, &mut |_, src| {
            Some(known.get(&src.value)?.select(src.channels()))
        });
        side.nodes.append(&mut addition.nodes);
        side.exit.args.append(&mut addition.exit.args);
    }
    branch.phis.append(&mut second.phis);
    b.nodes.push(first);
    true
}

fn can_merge(first: &If, second: &If) -> bool {
    first.condition == second.condition
        && first.hint == second.hint
        && first.phis.len() <= MAX_PHIS
        && first.sides().into_iter().chain(second.sides()).all(Region::falls_through)
}

/// Replaces the uses of a condition within the `if` that tests it.
#[derive(Default)]
struct Conditions {
    /// The conditions of the `if`s that the walk is in, and what each must be here.
    known: Vec<(Src, bool)>,
    changed: bool,
}

impl Conditions {
    fn region(&mut self, b: &mut Builder, region: &mut Region) {
        let outer_nodes = std::mem::take(&mut b.nodes);
        for node in &mut region.nodes {
            match node {
                Node::Instr(value) if !self.known.is_empty() => {
                    for position in 0..b.func[*value].srcs.len() {
                        if let Some(constant) = self.decide(b, b.func[*value].srcs[position]) {
                            b.func[*value].srcs[position] = constant;
                        }
                    }
                }
                Node::Instr(_) => {}
                Node::If(branch) => self.branch(b, branch),
                Node::Loop(repeat) => self.region(b, &mut repeat.body),
            }
        }
        b.prepend_to(region);
        b.nodes = outer_nodes;
    }

    fn branch(&mut self, b: &mut Builder, branch: &mut If) {
        if let Some(constant) = self.decide(b, branch.condition) {
            branch.condition = constant;
        }
        let condition = branch.condition;
        b.set_origin(branch.id);
        for (side, holds) in branch.sides_mut().into_iter().zip([true, false]) {
            self.known.push((condition, holds));
            self.region(b, side);
            self.known.pop();
        }
    }

    fn decide(&mut self, b: &mut Builder, src: Src) -> Option<Src> {
        let instr = &b.func[src.value];
        if instr.shape.bits != 1 || matches!(instr.op, Op::Const(_)) {
            return None;
        }
        let &(_, holds) = self.known.iter().find(|(condition, _)| *condition == src)?;
        self.changed = true;
        Some(b.boolean(holds))
    }
}
