//! Lines a shader up with the form that it had before a pass, so that a run can follow the earlier
//! form's rounding.
//!
//! An instruction that is in both forms is a *survivor*. Where a survivor reads something other
//! than it did, the pass has replaced one expression by another, both made of survivors. Each such
//! operand gets a `mov`, a *sync point*, at which the interpreter works out both expressions and
//! how far rounding could take them apart. If they are no further apart than that, the earlier
//! value goes on:
//!
//! ```text
//! %2 = fsin %1                 %5 = fmul %1, 0.159
//! %3 = fmul %2, 43758.5   =>   %6 = fsin_amd %5
//!                              %7 = mov %6       // the sync point: fsin %1, if near enough
//!                              %3 = fmul %7, 43758.5
//! ```
//!
//! So rounding ends where it arises, before a hash or a loop can magnify it, and a correct pass
//! gives the same results bit for bit. A real change is too large for its sync point, and goes on
//! to the results.

use core_listing::InstrId;
use nir::{AluOp, Function, Instr, Node, Op, Region, Shader, Src, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::options::{is_approximate, values_in_order};

/// What reads a list of sources, by a name that it has in both forms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reader {
    Instr(InstrId),
    /// A branch's condition, or the first values of a loop's phis.
    Construct(InstrId),
    /// The end of a construct's first or second region.
    Exit(InstrId, usize),
}

pub struct Alignment<'a> {
    pub earlier: &'a Function,
    /// The later form, with the sync points.
    pub shader: Shader,
    /// What each sync point's reader read in the earlier form.
    pub sync_points: FxHashMap<Value, Src>,
    /// For each earlier value, the later one if it has survived.
    pub survivors: Vec<Option<Value>>,
    /// For each later value.
    is_survivor: Vec<bool>,
    use_counts: Vec<u32>,
}

impl<'a> Alignment<'a> {
    pub fn new(earlier: &'a Shader, later: &Shader) -> Self {
        let earlier = earlier.main();
        let survivors = survivors(earlier, later.main());
        let mut is_survivor = vec![false; later.main().instrs.len()];
        for survivor in survivors.iter().flatten() {
            is_survivor[survivor.index()] = true;
        }
        let use_counts = live_use_counts(later.main());
        let mut shader = later.clone();
        let main = &mut shader.functions[later.entry.0 as usize];
        let sync_points = add_sync_points(earlier, &survivors, main);
        Self { earlier, shader, sync_points, survivors, is_survivor, use_counts }
    }

    /// Whether the pass made this later value.
    pub fn is_new(&self, later: Value) -> bool {
        self.is_survivor.get(later.index()) == Some(&false)
    }

    /// Whether the pass removed this earlier value, or left it without a use.
    pub fn is_replaced(&self, earlier: Value) -> bool {
        self.survivors[earlier.index()].is_none_or(|later| self.use_counts[later.index()] == 0)
    }
}

/// The instructions of a function, in the order in which it has them.
fn instructions(function: &Function) -> impl Iterator<Item = (Value, &Instr)> {
    values_in_order(function).into_iter().map(|value| (value, &function[value]))
}

/// Whether all that the pass can have rounded differently is arithmetic, which is what sync points
/// take care of.
pub fn can_follow(earlier: &Shader, later: &Shader) -> bool {
    let kept: FxHashSet<_> = instructions(later.main()).map(|(_, it)| (it.id, it.op)).collect();
    instructions(earlier.main())
        .filter(|(_, instr)| is_approximate(instr))
        .all(|(_, instr)| kept.contains(&(instr.id, instr.op)))
}

/// An instruction has survived if its id is still there, with the same opcode and shape.
fn survivors(earlier: &Function, later: &Function) -> Vec<Option<Value>> {
    let by_id: FxHashMap<_, _> = instructions(later).map(|(value, it)| (it.id, value)).collect();
    let mut survivors = vec![None; earlier.instrs.len()];
    for (value, instr) in instructions(earlier) {
        let is_alike =
            |other: &Value| later[*other].op == instr.op && later[*other].shape == instr.shape;
        survivors[value.index()] = by_id.get(&instr.id).copied().filter(is_alike);
    }
    survivors
}

/// Leaves out the uses by arithmetic that is itself unused.
fn live_use_counts(function: &Function) -> Vec<u32> {
    let mut counts = function.use_counts();
    for value in values_in_order(function).into_iter().rev() {
        if counts[value.index()] == 0 && function[value].alu().is_some() {
            for src in &function[value].srcs {
                counts[src.value.index()] -= 1;
            }
        }
    }
    counts
}

/// Gives each new `mov` with the earlier source that it stands in for.
fn add_sync_points(
    earlier: &Function,
    survivors: &[Option<Value>],
    later: &mut Function,
) -> FxHashMap<Value, Src> {
    // An edit of a copy that changes nothing, only to list the readers.
    let mut earlier_reads = FxHashMap::default();
    edit_readers(&mut earlier.clone(), &mut |_, reader, srcs| {
        earlier_reads.insert(reader, srcs.to_vec());
        Vec::new()
    });

    let mut sync_points = FxHashMap::default();
    edit_readers(later, &mut |later, reader, srcs| {
        let Some(old_srcs) = earlier_reads.get(&reader) else { return Vec::new() };
        // Where a pass has added or removed phis, positions in the two lists mean different things.
        if old_srcs.len() != srcs.len() {
            return Vec::new();
        }
        let mut added = Vec::new();
        for (src, &old) in srcs.iter_mut().zip(old_srcs) {
            let is_unchanged =
                survivors[old.value.index()] == Some(src.value) && old.swizzle == src.swizzle;
            let shape = later.shape(*src);
            if is_unchanged || earlier[old.value].alu().is_none() || earlier.shape(old) != shape {
                continue;
            }
            let mov = later.add(Instr {
                op: Op::Alu(AluOp::Mov),
                srcs: [*src][..].into(),
                shape,
                ..earlier[old.value].clone()
            });
            sync_points.insert(mov, old);
            added.push(mov);
            *src = later.src(mov);
        }
        added
    });
    sync_points
}

/// May change a reader's sources, and gives the instructions to put before it.
type Edit<'a> = dyn FnMut(&mut Function, Reader, &mut [Src]) -> Vec<Value> + 'a;

fn edit_readers(function: &mut Function, edit: &mut Edit) {
    let mut body = std::mem::take(&mut function.body);
    edit_region(function, &mut body, edit);
    function.body = body;
}

fn edit_region(function: &mut Function, region: &mut Region, edit: &mut Edit) {
    for mut node in std::mem::take(&mut region.nodes) {
        let id = match &node {
            Node::Instr(value) => function[*value].id,
            Node::If(branch) => branch.id,
            Node::Loop(repeat) => repeat.id,
        };
        let before_node = match &mut node {
            Node::Instr(value) => {
                let mut srcs = function[*value].srcs.clone();
                let added = edit(function, Reader::Instr(id), &mut srcs);
                function[*value].srcs = srcs;
                added
            }
            Node::If(branch) => {
                edit(function, Reader::Construct(id), std::slice::from_mut(&mut branch.condition))
            }
            Node::Loop(repeat) => edit(function, Reader::Construct(id), &mut repeat.initial),
        };
        for (side, inner) in node.regions_mut().enumerate() {
            edit_region(function, inner, edit);
            let before_exit = edit(function, Reader::Exit(id, side), &mut inner.exit.args);
            inner.nodes.extend(before_exit.into_iter().map(Node::Instr));
        }
        region.nodes.extend(before_node.into_iter().map(Node::Instr));
        region.nodes.push(node);
    }
}
