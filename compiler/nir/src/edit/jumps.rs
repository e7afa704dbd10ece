//! Removes one kind of jump from a region by rearranging its `if`s.
//!
//! What follows `if (c) { jump }` moves into the `else`. Where the jump is nested deeper, a phi says whether
//! it was taken, and what follows goes under a new `if` on that phi.

use crate::{Builder, Exit, Hint, If, Jump, Node, Region, Shape, Src, Value, limits};

/// Each removed jump can nest the code one level deeper, so callers leave regions with more alone.
pub const MAX_JUMPS: usize = 32;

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
    region
        .nodes
        .iter()
        .flat_map(Node::regions)
        .all(|inner| levels > 0 && nests_within(inner, levels - 1))
}

/// Makes every `jump` in `region`, outside nested loops, fall through to the region's end with its arguments.
/// The region's own end must lead where the jump does, unless it is another kind of jump.
pub fn remove(b: &mut Builder, mut region: Region, jump: Jump) -> Region {
    if region.falls_through() {
        region.exit.jump = jump;
    }
    let (mut region, ending) = Remover { jump }.region(b, region);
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
    flag: Option<Src>,
}

struct Remover {
    jump: Jump,
}

impl Remover {
    fn region(&self, b: &mut Builder, mut region: Region) -> (Region, Ending) {
        let jumps = |node: &Node| {
            matches!(node, Node::If(_)) && node.regions().any(|side| side.has_jump(self.jump))
        };
        let Some(position) = region.nodes.iter().position(jumps) else {
            let mut ending = Ending::default();
            if region.exit.jump == self.jump {
                ending.jumped = Some(std::mem::take(&mut region.exit).args);
            } else if region.falls_through() {
                ending.fell = Some(std::mem::take(&mut region.exit.args));
            }
            return (region, ending);
        };
        let rest = Region {
            nodes: region.nodes.split_off(position + 1),
            exit: std::mem::take(&mut region.exit),
        };
        let Some(Node::If(branch)) = region.nodes.pop() else {
            unreachable!("`jumps` finds only ifs")
        };
        let ending = self.branch(b, &mut region, *branch, rest);
        (region, ending)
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
        let falls = branch.sides().map(Region::falls_through);
        if falls[0] != falls[1] {
            let open = if falls[0] { &mut branch.then } else { &mut branch.otherwise };
            let args = std::mem::take(&mut open.exit.args);
            b.append(open, |b| b.copy_into_phis(&phis, &args));
            open.nodes.append(&mut rest.nodes);
            open.exit = rest.exit;
            return self.merge(b, region, branch);
        }
        let id = branch.id;
        let ending = self.merge(b, region, branch);
        let Some(fell) = ending.fell else { return ending };
        b.append(region, |b| b.copy_into_phis(&phis, &fell));
        let (Some(condition), Some(args)) = (ending.flag, ending.jumped) else {
            let (mut rest, ending) = self.region(b, rest);
            region.nodes.append(&mut rest.nodes);
            region.exit = rest.exit;
            return ending;
        };
        let then = Region { nodes: Vec::new(), exit: Exit { jump: self.jump, args, id: None } };
        let (id, hint) = (b.trace.derive(id), Hint::None);
        self.merge(
            b,
            region,
            If { condition, then, otherwise: rest, phis: Vec::new(), hint, id, divergent: false },
        )
    }

    /// Removes the jumps from both sides, and appends the `if` with phis for all that its sides hand on.
    fn merge(&self, b: &mut Builder, region: &mut Region, mut branch: If) -> Ending {
        let endings = branch.sides_mut().map(|side| {
            let (rearranged, ending) = self.region(b, std::mem::take(side));
            *side = rearranged;
            ending
        });
        b.set_origin(branch.id);
        let [jumped, fell] = [
            endings.each_ref().map(|e| e.jumped.as_deref()),
            endings.each_ref().map(|e| e.fell.as_deref()),
        ]
        .map(|args| add_phis(b, &mut branch, args));
        let mut flag = None;
        if jumped.is_some() && fell.is_some() {
            let flags: Vec<[Src; 1]> = std::iter::zip(branch.sides_mut(), &endings)
                .map(|(side, ending)| {
                    [ending
                        .flag
                        .unwrap_or_else(|| b.append(side, |b| b.boolean(ending.jumped.is_some())))]
                })
                .collect();
            flag = add_phis(b, &mut branch, [Some(&flags[0]), Some(&flags[1])]).map(|phis| phis[0]);
        }
        region.nodes.push(Node::If(Box::new(branch)));
        if jumped.is_none() && fell.is_none() {
            // Both sides leave by other jumps. Ending in one too keeps this region out of the phis after it.
            region.exit = unreachable_exit(b, region);
        }
        Ending { jumped, fell, flag }
    }
}

/// An exit like one of those inside the region's last `if`, with undefined arguments.
fn unreachable_exit(b: &mut Builder, region: &mut Region) -> Exit {
    let Some(Node::If(branch)) = region.nodes.last() else { return Exit::default() };
    let (jump, shapes): (Jump, Vec<Shape>) =
        (branch.then.exit.jump, branch.then.exit.args.iter().map(|arg| b.shape(*arg)).collect());
    Exit {
        jump,
        args: b.append(region, |b| shapes.into_iter().map(|shape| b.undef(shape)).collect()),
        id: None,
    }
}

/// Adds a phi for each value that a side has. A side that has none gives undefined values.
fn add_phis(b: &mut Builder, branch: &mut If, args: [Option<&[Src]>; 2]) -> Option<Vec<Src>> {
    let shapes: Vec<Shape> = args[0].or(args[1])?.iter().map(|arg| b.shape(*arg)).collect();
    for (side, args) in
        branch.sides_mut().into_iter().zip(args).filter(|(side, _)| side.falls_through())
    {
        let args = match args {
            Some(args) => args.to_vec(),
            None => b.append(side, |b| shapes.iter().map(|shape| b.undef(*shape)).collect()),
        };
        side.exit.args.extend(args);
    }
    let phis: Vec<Value> = shapes.iter().map(|shape| b.phi(*shape)).collect();
    branch.phis.extend(&phis);
    Some(phis.iter().map(|phi| b.func.src(*phi)).collect())
}
