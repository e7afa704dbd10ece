//! Moves cheap instructions down to just before their first use, which shortens the lives of their results.
//!
//! An instruction goes into the innermost `if` that holds all its uses, but never into a loop.

use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Function, Instr, Intrinsic, Node, Op, Region, Shader, Src, Value};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_sink", "Moves constants, comparisons and input loads down to their first use, to save registers."),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let func = shader.main_mut();
    let mut body = std::mem::take(&mut func.body);
    let mut homes = Homes {
        func,
        regions: Vec::new(),
        home: vec![None; func.instrs.len()],
        depth: vec![None; func.instrs.len()],
    };
    homes.region(&body, None, false);
    let (mut before, mut after) = (Vec::new(), Vec::new());
    body.for_each_value(&mut |value| before.push(value));
    Mover { func, depth: homes.depth, open: Vec::new(), stack: Vec::new() }.region(&mut body);
    body.for_each_value(&mut |value| after.push(value));
    func.body = body;
    Ok(before != after)
}

/// Moving it must not keep more values alive than it frees.
fn is_worth_moving(func: &Function, instr: &Instr) -> bool {
    use Intrinsic::*;
    let variable_srcs =
        || instr.srcs.iter().filter(|src| !matches!(func[src.value].op, Op::Const(_))).count();
    match instr.op {
        Op::Const(_) | Op::Undef => true,
        Op::Alu(op) if op.is_vec() || (AluOp::Flt..=AluOp::Ine).contains(&op) => true,
        Op::Alu(_) => variable_srcs() <= 1,
        Op::Intrinsic(
            LoadInput
            | LoadInterpolatedInput
            | LoadPerVertexInput
            | LoadUbo
            | LoadPushConstant
            | LoadConstant,
            _,
        ) => true,
        Op::Intrinsic(intrinsic, _) => {
            intrinsic.has(crate::IntrinsicFlags::SYSTEM_VALUE) && instr.srcs.is_empty()
        }
        _ => false,
    }
}

struct RegionInfo {
    parent: Option<usize>,
    depth: usize,
    is_loop: bool,
}

/// Finds where each instruction should go, last first, so that it follows the users that move.
struct Homes<'a> {
    func: &'a Function,
    regions: Vec<RegionInfo>,
    /// The innermost region that holds all the uses seen so far.
    home: Vec<Option<usize>>,
    /// For the instructions that move, the depth of the region that they go to.
    depth: Vec<Option<usize>>,
}

impl Homes<'_> {
    fn note_use(&mut self, src: Src, mut region: usize) {
        let mut known = self.home[src.value.index()].unwrap_or(region);
        while known != region {
            let deeper = if self.regions[known].depth > self.regions[region].depth {
                &mut known
            } else {
                &mut region
            };
            *deeper = self.regions[*deeper].parent.unwrap_or(0);
        }
        self.home[src.value.index()] = Some(region);
    }

    fn region(&mut self, region: &Region, parent: Option<usize>, is_loop: bool) {
        let number = self.regions.len();
        self.regions.push(RegionInfo {
            parent,
            depth: parent.map_or(0, |parent| self.regions[parent].depth + 1),
            is_loop,
        });
        region.exit.args.iter().for_each(|arg| self.note_use(*arg, number));
        for node in region.nodes.iter().rev() {
            match node {
                Node::Instr(value) => self.instr(*value, number),
                Node::If(branch) => self.note_use(branch.condition, number),
                Node::Loop(repeat) => {
                    repeat.initial.iter().for_each(|src| self.note_use(*src, number))
                }
            }
            node.regions()
                .for_each(|inner| self.region(inner, Some(number), matches!(node, Node::Loop(_))));
        }
    }

    fn instr(&mut self, value: Value, own: usize) {
        let (instr, mut target) = (&self.func[value], own);
        if let Some(home) = self.home[value.index()].filter(|_| is_worth_moving(self.func, instr)) {
            let between = std::iter::successors(Some(home), |region| self.regions[*region].parent)
                .take_while(|region| *region != own);
            let outermost_loop = between.filter(|region| self.regions[*region].is_loop).last();
            target = outermost_loop.and_then(|body| self.regions[body].parent).unwrap_or(home);
            self.depth[value.index()] = Some(self.regions[target].depth);
        }
        instr.srcs.iter().for_each(|src| self.note_use(*src, target));
    }
}

/// Takes the instructions that move out of the code, and puts each back when something first needs it.
struct Mover<'a> {
    func: &'a Function,
    /// `Some` for the instructions that are not yet back.
    depth: Vec<Option<usize>>,
    /// The new nodes of the regions that the walk is in, outermost first.
    open: Vec<Vec<Node>>,
    stack: Vec<Value>,
}

impl Mover<'_> {
    fn need(&mut self, src: Src) {
        self.stack.extend(self.depth[src.value.index()].map(|_| src.value));
        while let Some(&value) = self.stack.last() {
            match self.func[value].srcs.iter().find(|src| self.depth[src.value.index()].is_some()) {
                Some(missing) => self.stack.push(missing.value),
                None => {
                    self.stack.pop();
                    if let Some(depth) = self.depth[value.index()].take() {
                        self.open[depth].push(Node::Instr(value));
                    }
                }
            }
        }
    }

    fn region(&mut self, region: &mut Region) {
        let depth = self.open.len();
        self.open.push(Vec::with_capacity(region.nodes.len()));
        for mut node in std::mem::take(&mut region.nodes) {
            if let Node::If(_) = node {
                // The condition comes last, so that it can stay in the flag that the branch reads.
                node.regions_mut().for_each(|inner| self.region(inner));
            }
            match &mut node {
                Node::Instr(value) if self.depth[value.index()].is_some() => continue,
                Node::Instr(value) => self.func[*value].srcs.iter().for_each(|src| self.need(*src)),
                Node::If(branch) => self.need(branch.condition),
                Node::Loop(repeat) => {
                    self.region(&mut repeat.body);
                    repeat.initial.iter().for_each(|src| self.need(*src));
                }
            }
            self.open[depth].push(node);
        }
        region.exit.args.iter().for_each(|arg| self.need(*arg));
        region.nodes = self.open.pop().unwrap_or_default();
    }
}
