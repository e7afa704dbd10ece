//! Moves cheap instructions down to just before their first use, which shortens the lives of their
//! results.
//!
//! An instruction goes into the innermost side of an `if` that holds all its uses, but never into a
//! loop, which would repeat it. A backward walk picks the region for each instruction. A forward
//! walk then takes the instructions out, and puts each back when something first needs it.
//!
//! Only arithmetic moves, and loads of what cannot change while the shader runs. A load from a
//! storage buffer stays, since a store might lie in between.
//!
//! ```example opt_sink
//! %23 = ishl %0.x, %22 (0x1)
//! %13 = @load_ssbo
//! if %15 {
//!     @store_ssbo (%23,  // the only use of %23
//! =>
//! %13 = @load_ssbo
//! if %15 {
//!     %23 = ishl %0.x, %22 (0x1)
//!     @store_ssbo (%23,
//! ```

use core_session::pass;
use cranelift_entity::{PrimaryMap, entity_impl};
use itertools::Itertools;

use crate::edit::edit_main;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::LOWERED;
use crate::{
    Function, Instr, Intrinsic, IntrinsicFlags, Node, Op, Region, Shader, Src, Value, ValueMap,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_sink",
        "Moves constants, comparisons and input loads down to their first use, to save \
         registers."
    )
    .needs(&[LOWERED]),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    edit_main(shader, |b, _, body| {
        let func = &b.func;
        let mut planner = Planner {
            func,
            regions: PrimaryMap::new(),
            region_of_uses: func.value_map(),
            target_depths: func.value_map(),
        };
        planner.region(body, None, false);

        let old_order = body.values();
        let target_depths = planner.target_depths;
        Mover { func, target_depths, open: Vec::new(), stack: Vec::new() }.region(body);
        Ok(body.values() != old_order)
    })
}

/// Moving arithmetic should not keep more values alive than it frees. A comparison moves even so:
/// beside its use, its result can stay in the chip's condition flag.
fn is_worth_moving(func: &Function, instr: &Instr) -> bool {
    use Intrinsic::*;
    let is_variable = |src: &&Src| !matches!(func[src.value].op, Op::Const(_));
    match instr.op {
        Op::Const(_) | Op::Undef => true,
        Op::Alu(op) if op.is_vec() || op.is_comparison() => true,
        Op::Alu(_) => instr.srcs.iter().filter(is_variable).all_equal(),
        Op::Intrinsic(LoadInput | LoadInterpolatedInput | LoadPerVertexInput, _) => true,
        Op::Intrinsic(LoadUbo | LoadPushConstant | LoadConstant, _) => true,
        Op::Intrinsic(intrinsic, _) => {
            intrinsic.has(IntrinsicFlags::SYSTEM_VALUE) && instr.srcs.is_empty()
        }
        _ => false,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct RegionId(u32);
entity_impl!(RegionId);

struct RegionInfo {
    /// The function's body is its own parent.
    parent: RegionId,
    depth: usize,
    is_loop: bool,
}

/// Finds where each instruction should go, last first, so that it follows the users that move.
struct Planner<'a> {
    func: &'a Function,
    regions: PrimaryMap<RegionId, RegionInfo>,
    /// The innermost region that holds all the uses seen so far.
    region_of_uses: ValueMap<Option<RegionId>>,
    /// For the instructions that move, the depth of the region that they go to.
    target_depths: ValueMap<Option<usize>>,
}

impl Planner<'_> {
    fn region(&mut self, region: &Region, parent: Option<RegionId>, is_loop: bool) {
        let id = self.regions.next_key();
        let depth = parent.map_or(0, |parent| self.regions[parent].depth + 1);
        self.regions.push(RegionInfo { parent: parent.unwrap_or(id), depth, is_loop });

        self.note_uses(&region.exit.args, id);
        for node in region.nodes.iter().rev() {
            match node {
                Node::Instr(value) => self.instr(*value, id),
                Node::If(branch) => {
                    self.note_uses(&[branch.condition], id);
                    self.region(&branch.then, Some(id), false);
                    self.region(&branch.otherwise, Some(id), false);
                }
                Node::Loop(repeat) => {
                    self.note_uses(&repeat.initial, id);
                    self.region(&repeat.body, Some(id), true);
                }
            }
        }
    }

    fn instr(&mut self, value: Value, own: RegionId) {
        let instr = &self.func[value];
        let mut target = own;
        if let Some(uses) = self.region_of_uses[value]
            && is_worth_moving(self.func, instr)
        {
            target = self.outside_loops(uses, own);
            self.target_depths[value] = Some(self.regions[target].depth);
        }
        self.note_uses(&instr.srcs, target);
    }

    fn note_uses(&mut self, srcs: &[Src], region: RegionId) {
        for src in srcs {
            let known = self.region_of_uses[src.value].unwrap_or(region);
            self.region_of_uses[src.value] = Some(self.common_ancestor(known, region));
        }
    }

    fn common_ancestor(&self, mut a: RegionId, mut b: RegionId) -> RegionId {
        while a != b {
            if self.regions[a].depth > self.regions[b].depth {
                a = self.regions[a].parent;
            } else {
                b = self.regions[b].parent;
            }
        }
        a
    }

    /// The deepest region on the way from `outer` in to `inner` that can be reached without
    /// entering a loop.
    fn outside_loops(&self, inner: RegionId, outer: RegionId) -> RegionId {
        let mut target = inner;
        let mut region = inner;
        while self.regions[region].depth > self.regions[outer].depth {
            let RegionInfo { parent, is_loop, .. } = self.regions[region];
            if is_loop {
                target = parent;
            }
            region = parent;
        }
        target
    }
}

/// Takes the instructions that move out of the code, and puts each back when something first needs
/// it.
struct Mover<'a> {
    func: &'a Function,
    /// `Some` for the instructions that are not yet back.
    target_depths: ValueMap<Option<usize>>,
    /// The new nodes of the regions that the walk is in, by depth. A construct joins its region
    /// only once it has been walked, so what it needs lands before it.
    open: Vec<Vec<Node>>,
    /// Instructions that are waiting for their sources. A chain can be too long for recursion.
    stack: Vec<Value>,
}

impl Mover<'_> {
    fn region(&mut self, region: &mut Region) {
        let depth = self.open.len();
        self.open.push(Vec::with_capacity(region.nodes.len()));
        for mut node in std::mem::take(&mut region.nodes) {
            match &mut node {
                Node::Instr(value) if self.is_out(*value) => continue,
                Node::Instr(value) => self.need(&self.func[*value].srcs),
                Node::If(branch) => {
                    self.region(&mut branch.then);
                    self.region(&mut branch.otherwise);
                    // The condition comes last, so that it can stay in the flag that the branch
                    // reads.
                    self.need(&[branch.condition]);
                }
                Node::Loop(repeat) => {
                    self.region(&mut repeat.body);
                    self.need(&repeat.initial);
                }
            }
            self.open[depth].push(node);
        }
        self.need(&region.exit.args);
        region.nodes = self.open.pop().unwrap_or_default();
    }

    fn is_out(&self, value: Value) -> bool {
        self.target_depths[value].is_some()
    }

    fn need(&mut self, srcs: &[Src]) {
        for src in srcs {
            if self.is_out(src.value) {
                self.put_back(src.value);
            }
        }
    }

    /// Puts an instruction back, after those of its sources that are still out.
    fn put_back(&mut self, value: Value) {
        self.stack.push(value);
        while let Some(&value) = self.stack.last() {
            if let Some(missing) = self.func[value].srcs.iter().find(|src| self.is_out(src.value)) {
                self.stack.push(missing.value);
                continue;
            }
            self.stack.pop();
            if let Some(depth) = self.target_depths[value].take() {
                self.open[depth].push(Node::Instr(value));
            }
        }
    }
}
