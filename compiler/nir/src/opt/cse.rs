//! Common subexpression elimination: reuses a value instead of computing it again.
//!
//! The walk keeps a hash table of the values in scope. What a nested region adds is dropped when
//! the region ends, since it does not dominate the code after it. This is dominator-based value
//! numbering (Briggs, Cooper and Simpson, "Value Numbering", 1997).
//!
//! ```example opt_cse
//! %6 = fadd %2, %5  // a + b
//! ...  // %9 and %12 load b and a again
//! %13 = fadd %9, %12  // b + a
//! %14 = fmul %6, %13
//! =>
//! %6 = fadd %2, %5
//! %14 = fmul %6, %6
//! ```

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use core_listing::Trace;
use core_session::pass;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use crate::edit::{Remap, edit_main};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::LOWERED;
use crate::{AluOp, Function, Instr, Node, Op, Region, Shader, Src, Value};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_cse",
        "Replaces an instruction by an earlier one that computes the same."
    )
    .needs(&[LOWERED]),
    run,
)
.leaving_gaps();

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    edit_main(shader, |b, _, body| {
        let mut walk = Walk {
            func: &mut b.func,
            trace: &b.trace,
            in_scope: FxHashMap::with_capacity_and_hasher(body.nodes.len(), FxBuildHasher),
            added: Vec::with_capacity(body.nodes.len()),
            remap: Remap::default(),
            changed: false,
        };
        walk.region(body);
        Ok(walk.changed)
    })
}

struct Walk<'a> {
    func: &'a mut Function,
    trace: &'a Trace,
    /// By hash. Two different instructions with one hash only cost a missed chance.
    in_scope: FxHashMap<u64, Value>,
    /// The keys of `in_scope` in the order in which they came, so that a region can take its own
    /// out again.
    added: Vec<u64>,
    remap: Remap,
    changed: bool,
}

impl Walk<'_> {
    fn region(&mut self, region: &mut Region) {
        region.nodes.retain_mut(|node| self.node(node));
        self.remap.apply_all(&mut region.exit.args);
    }

    fn nested_region(&mut self, region: &mut Region) {
        let outer_count = self.added.len();
        self.region(region);
        for hash in self.added.drain(outer_count..) {
            self.in_scope.remove(&hash);
        }
    }

    /// Says whether the node stays.
    fn node(&mut self, node: &mut Node) -> bool {
        match node {
            Node::Instr(value) => {
                self.remap.apply_all(&mut self.func[*value].srcs);
                if let Some(earlier) = self.find_or_insert(*value) {
                    self.replace(*value, earlier);
                    return false;
                }
            }
            Node::If(branch) => {
                self.remap.apply(&mut branch.condition);
                self.nested_region(&mut branch.then);
                self.nested_region(&mut branch.otherwise);
            }
            Node::Loop(repeat) => {
                self.remap.apply_all(&mut repeat.initial);
                self.nested_region(&mut repeat.body);
            }
        }
        true
    }

    /// An equal value that is in scope. If there is none, this one is in scope from now on.
    fn find_or_insert(&mut self, value: Value) -> Option<Value> {
        let instr = &self.func[value];
        // A load may see a store between the two, so only pure instructions qualify.
        if !instr.can_reorder() {
            return None;
        }
        match self.in_scope.entry(hash(instr)) {
            Entry::Occupied(entry) => {
                let earlier = *entry.get();
                are_equal(&self.func[earlier], instr).then_some(earlier)
            }
            Entry::Vacant(entry) => {
                self.added.push(*entry.key());
                entry.insert(value);
                None
            }
        }
    }

    fn replace(&mut self, value: Value, earlier: Value) {
        let instr = &self.func[value];
        // The earlier instruction now does the work of both source lines.
        if !matches!(instr.op, Op::Const(_) | Op::Undef) {
            self.trace.merge(self.func[earlier].id, instr.id);
        }
        // If either was `precise`, the one that is left must be.
        let preserve = instr.preserve;
        self.func[earlier].exact |= instr.exact;
        self.func[earlier].preserve |= preserve;
        self.remap.rename(self.func, value, earlier);
        self.changed = true;
    }
}

fn is_commutative(instr: &Instr) -> bool {
    instr.alu().is_some_and(AluOp::is_commutative)
}

fn are_equal(a: &Instr, b: &Instr) -> bool {
    let are_swapped = || {
        is_commutative(a)
            && a.srcs[0] == b.srcs[1]
            && a.srcs[1] == b.srcs[0]
            && a.srcs[2..] == b.srcs[2..]
    };
    a.op == b.op && a.shape == b.shape && (a.srcs == b.srcs || are_swapped())
}

/// Instructions that [`are_equal`] have the same hash.
fn hash(instr: &Instr) -> u64 {
    let mut hasher = FxHasher::default();
    match &instr.op {
        // `Indices` is large, and a few of its fields tell nearly all intrinsics apart.
        Op::Intrinsic(intrinsic, indices) => {
            (intrinsic, indices.base, indices.desc_set, indices.binding).hash(&mut hasher);
            (indices.slot, indices.component, indices.interpolation).hash(&mut hasher);
        }
        op => op.hash(&mut hasher),
    }
    instr.shape.hash(&mut hasher);

    let mut srcs = &instr.srcs[..];
    if let [first, second, rest @ ..] = srcs
        && is_commutative(instr)
    {
        // In a fixed order, so that `a + b` and `b + a` meet.
        let [first, second] = [first, second].map(as_word);
        (first.min(second), first.max(second)).hash(&mut hasher);
        srcs = rest;
    }
    for src in srcs {
        hasher.write_u64(as_word(src));
    }
    hasher.finish()
}

fn as_word(src: &Src) -> u64 {
    u64::from(src.value.0) << 32 | u64::from(u32::from_le_bytes(src.swizzle))
}
