//! Removes one kind of jump from a region by rearranging its `if`s.
//!
//! What follows `if (c) { jump }` moves into the `else`. Where the jump is nested deeper, a phi
//! says whether it was taken, and what follows goes under a new `if` on that phi:
//!
//! ```text
//! if a {                       if a {
//!     if b { return }              if b { } else { first }
//!     first              =>    }
//! }                            jumped = phi: true after `a` and `b`, or else false
//! second                       if jumped { } else { second }
//! ```

use crate::{Builder, Exit, Hint, If, Jump, Node, Region, Shape, Src, limits};

/// Each removed jump can nest the code one level deeper, so callers leave regions with more alone.
pub const MAX_JUMPS: usize = 40;

/// The jumps of one kind in a region, outside nested loops.
pub fn count(region: &Region, jump: Jump) -> usize {
    let mut count = 0;
    region.for_each_exit(&mut |exit| count += usize::from(exit.jump == jump));
    count
}

/// Whether removing the region's jumps of one kind keeps its nesting within bounds.
pub fn can_remove(region: &Region, jump: Jump) -> bool {
    let count = count(region, jump);
    count <= MAX_JUMPS && nests_within(region, limits::NESTING - count)
}

fn nests_within(region: &Region, levels: usize) -> bool {
    let mut inner_regions = region.inner_regions();
    inner_regions.all(|inner| levels > 0 && nests_within(inner, levels - 1))
}

/// Makes every `jump` in `region`, outside nested loops, fall through to the region's end with its
/// arguments. The region's own end must lead where the jump does, unless it is another kind of
/// jump.
pub fn remove(b: &mut Builder, mut region: Region, jump: Jump) -> Region {
    if region.falls_through() {
        region.exit.jump = jump;
    }
    let ending = Remover { jump }.region(b, &mut region);
    if let Some(args) = ending.jumped {
        region.exit.args = args;
    }
    region
}

/// The ways in which control now reaches the end of a region. If it never does, there are none.
#[derive(Default)]
struct Ending {
    /// The arguments of the removed jump, if it may have been taken.
    jumped: Option<Vec<Src>>,
    /// The arguments of the region's own end, if control may have got there.
    fell: Option<Vec<Src>>,
    /// Whether the jump was taken, if both may be.
    has_jumped: Option<Src>,
}

struct Remover {
    jump: Jump,
}

impl Remover {
    /// Removes the jumps. The arguments that the region hands on move into the result.
    fn region(&self, b: &mut Builder, region: &mut Region) -> Ending {
        let has_jump = |node: &Node| {
            matches!(node, Node::If(_)) && node.regions().any(|side| side.has_jump(self.jump))
        };
        let Some(position) = region.nodes.iter().position(has_jump) else {
            let mut ending = Ending::default();
            if region.exit.jump == self.jump {
                ending.jumped = Some(std::mem::take(&mut region.exit).args);
            } else if region.falls_through() {
                ending.fell = Some(std::mem::take(&mut region.exit.args));
            }
            return ending;
        };
        let rest = Region {
            nodes: region.nodes.split_off(position + 1),
            exit: std::mem::take(&mut region.exit),
        };
        let Some(Node::If(branch)) = region.nodes.pop() else {
            unreachable!("`has_jump` finds only ifs")
        };
        self.branch(b, region, *branch, rest)
    }

    /// Appends `branch`, and `rest` which follows it, to `region`.
    fn branch(
        &self,
        b: &mut Builder,
        region: &mut Region,
        mut branch: If,
        mut rest: Region,
    ) -> Ending {
        let phis = std::mem::take(&mut branch.phis);

        // If only one side goes on to the rest, the rest can move into that side.
        let then_goes_on = branch.then.falls_through();
        if then_goes_on != branch.otherwise.falls_through() {
            let open = if then_goes_on { &mut branch.then } else { &mut branch.otherwise };
            let args = std::mem::take(&mut open.exit.args);
            b.append(open, |b| b.copy_into_phis(&phis, &args));
            open.nodes.append(&mut rest.nodes);
            open.exit = rest.exit;
            return self.merge(b, region, branch);
        }

        let id = branch.id;
        let ending = self.merge(b, region, branch);
        // If every path has jumped, the rest is never reached.
        let Some(fell) = ending.fell else { return ending };
        b.append(region, |b| b.copy_into_phis(&phis, &fell));

        // If no path has, the rest simply follows.
        let (Some(has_jumped), Some(args)) = (ending.has_jumped, ending.jumped) else {
            let ending = self.region(b, &mut rest);
            region.nodes.append(&mut rest.nodes);
            region.exit = rest.exit;
            return ending;
        };

        // Only some have: they jump again from a new `if`, which has the rest on its other side.
        let mut guard = If::new(has_jumped, Hint::None, b.trace.derive(id));
        guard.then.exit = Exit { jump: self.jump, args, id: None };
        guard.otherwise = rest;
        self.merge(b, region, guard)
    }

    /// Removes the jumps from both sides, and appends the `if` with phis for all that its sides
    /// hand on.
    fn merge(&self, b: &mut Builder, region: &mut Region, mut branch: If) -> Ending {
        let then = self.region(b, &mut branch.then);
        let otherwise = self.region(b, &mut branch.otherwise);

        b.set_origin(branch.id);
        let jumped =
            add_phis(b, &mut branch, [then.jumped.as_deref(), otherwise.jumped.as_deref()]);
        let fell = add_phis(b, &mut branch, [then.fell.as_deref(), otherwise.fell.as_deref()]);
        let mut has_jumped = None;
        if jumped.is_some() && fell.is_some() {
            let then_flag = jump_flag(b, &mut branch.then, &then);
            let else_flag = jump_flag(b, &mut branch.otherwise, &otherwise);
            let phis = add_phis(b, &mut branch, [Some(&[then_flag]), Some(&[else_flag])]);
            has_jumped = phis.map(|phis| phis[0]);
        }

        let other_jump = branch.then.exit.jump;
        let other_args: Vec<Shape> = shapes_of(b, &branch.then.exit.args);
        region.nodes.push(Node::If(Box::new(branch)));
        if jumped.is_none() && fell.is_none() {
            // Both sides leave by other jumps, so the region's end is never reached. Ending in such
            // a jump too keeps the region out of the phis after it.
            let args = undefined_values(b, region, &other_args);
            region.exit = Exit { jump: other_jump, args, id: None };
        }
        Ending { jumped, fell, has_jumped }
    }
}

/// Whether the jump has been taken at the end of a side.
fn jump_flag(b: &mut Builder, side: &mut Region, ending: &Ending) -> Src {
    match ending.has_jumped {
        Some(flag) => flag,
        None => b.append(side, |b| b.boolean(ending.jumped.is_some())),
    }
}

fn shapes_of(b: &Builder, args: &[Src]) -> Vec<Shape> {
    args.iter().map(|arg| b.shape(*arg)).collect()
}

fn undefined_values(b: &mut Builder, region: &mut Region, shapes: &[Shape]) -> Vec<Src> {
    b.append(region, |b| shapes.iter().map(|shape| b.undef(*shape)).collect())
}

/// Adds a phi for each value that a side has. A side that has none gives undefined values.
fn add_phis(b: &mut Builder, branch: &mut If, args: [Option<&[Src]>; 2]) -> Option<Vec<Src>> {
    let shapes = shapes_of(b, args[0].or(args[1])?);
    for (side, args) in branch.sides_mut().into_iter().zip(args) {
        if side.falls_through() {
            let args = match args {
                Some(args) => args.to_vec(),
                None => undefined_values(b, side, &shapes),
            };
            side.exit.args.extend(args);
        }
    }
    let mut results = Vec::new();
    for shape in shapes {
        let phi = b.phi(shape);
        branch.phis.push(phi);
        results.push(b.func.src(phi));
    }
    Some(results)
}
