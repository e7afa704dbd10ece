//! Reuses a value instead of computing it again, wherever the first one is in scope.

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use core_listing::Trace;
use core_session::pass;
use rustc_hash::{FxHashMap, FxHasher};

use crate::edit::Remap;
use crate::pass::{Context, Outcome, Pass};
use crate::{Function, Instr, Node, Op, Region, Shader, Src, Value};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_cse", "Replaces an instruction by an earlier one that computes the same."),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let (trace, func) = (&shader.trace, &mut shader.functions[shader.entry.0 as usize]);
    let mut body = std::mem::take(&mut func.body);
    let available = FxHashMap::with_capacity_and_hasher(body.nodes.len(), Default::default());
    let mut walk = Walk {
        func,
        trace,
        available,
        added: Vec::with_capacity(body.nodes.len()),
        remap: Remap::default(),
        changed: false,
    };
    walk.region(&mut body);
    walk.func.body = body;
    Ok(walk.changed)
}

struct Walk<'a> {
    func: &'a mut Function,
    trace: &'a Trace,
    /// By hash. Two different instructions with one hash only cost a missed chance.
    available: FxHashMap<u64, Value>,
    added: Vec<u64>,
    remap: Remap,
    changed: bool,
}

/// The sources, with commutative ones in a fixed order.
fn ordered_srcs(instr: &Instr) -> impl Iterator<Item = Src> {
    let swap = instr.alu().is_some_and(|op| op.is_commutative()) && instr.srcs[0] > instr.srcs[1];
    (0..instr.srcs.len())
        .map(move |position| instr.srcs[if swap && position < 2 { 1 - position } else { position }])
}

fn hash(instr: &Instr) -> u64 {
    let mut hasher = FxHasher::default();
    match &instr.op {
        Op::Intrinsic(intrinsic, indices) => {
            (
                intrinsic,
                indices.base,
                indices.desc_set,
                indices.binding,
                indices.slot,
                indices.component,
                indices.interpolation,
            )
                .hash(&mut hasher);
        }
        op => op.hash(&mut hasher),
    }
    instr.shape.hash(&mut hasher);
    let words =
        |src: &Src| u64::from(src.value.0) << 32 | u64::from(u32::from_le_bytes(src.swizzle));
    let mut srcs = &instr.srcs[..];
    if let [first, second, rest @ ..] = srcs
        && instr.alu().is_some_and(|op| op.is_commutative())
    {
        (words(first).min(words(second)), words(first).max(words(second))).hash(&mut hasher);
        srcs = rest;
    }
    srcs.iter().for_each(|src| hasher.write_u64(words(src)));
    hasher.finish()
}

impl Walk<'_> {
    fn region(&mut self, region: &mut Region) {
        region.nodes.retain_mut(|node| {
            match node {
                Node::Instr(value) => return self.is_new(*value),
                Node::If(branch) => self.remap.apply(&mut branch.condition),
                Node::Loop(repeat) => self.remap.apply_all(&mut repeat.initial),
            }
            node.regions_mut().for_each(|inner| self.nested_region(inner));
            true
        });
        self.remap.apply_all(&mut region.exit.args);
    }

    fn nested_region(&mut self, region: &mut Region) {
        let mark = self.added.len();
        self.region(region);
        self.added.drain(mark..).for_each(|hash| _ = self.available.remove(&hash));
    }

    fn is_new(&mut self, value: Value) -> bool {
        self.remap.apply_all(&mut self.func[value].srcs);
        let instr = &self.func[value];
        if !instr.can_reorder() {
            return true;
        }
        let earlier = match self.available.entry(hash(instr)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                self.added.push(*entry.key());
                entry.insert(value);
                return true;
            }
        };
        let kept = &self.func[earlier];
        if kept.op != instr.op
            || kept.shape != instr.shape
            || !ordered_srcs(kept).eq(ordered_srcs(instr))
        {
            return true;
        }
        if !matches!(instr.op, Op::Const(_) | Op::Undef) {
            self.trace.merge(kept.id, instr.id);
        }
        self.func[earlier].exact |= instr.exact;
        self.remap.reserve(self.func);
        self.remap.set(value, Src::new(earlier, 4));
        self.changed = true;
        false
    }
}
