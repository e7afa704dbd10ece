//! Walks that replace instructions or constructs.
//!
//! There are no lists of uses. Definitions come before their uses in walk order, so one walk can note a
//! replacement and apply it to every later source.

use base::Diagnostic;

use crate::pass::Outcome;
use crate::{Builder, FunctionId, Node, Region, Shader, Src, Value};

/// What becomes of an instruction. Whatever the visitor built goes before it.
pub enum Change {
    Keep,
    /// It stays, but the visitor changed it or added something.
    Edited,
    Remove,
    Replace(Src),
    /// The shader cannot be compiled, for this reason.
    Refuse(String),
}

/// The values that have been replaced so far.
#[derive(Default)]
pub struct Remap(Vec<Option<Src>>);

impl Remap {
    pub fn set(&mut self, old: Value, new: Src) {
        if self.0.len() <= old.index() {
            self.0.resize((old.index() + 1).next_power_of_two().max(256), None);
        }
        self.0[old.index()] = Some(new);
    }

    /// Components past the replacement's swizzle keep their numbers, which lets a long vector replace another.
    #[inline]
    pub fn apply(&self, src: &mut Src) {
        if let Some(Some(new)) = self.0.get(src.value.index()) {
            src.value = new.value;
            for channel in &mut src.swizzle[..usize::from(src.components)] {
                *channel = new.swizzle.get(usize::from(*channel)).copied().unwrap_or(*channel);
            }
        }
    }

    #[inline]
    pub fn apply_all(&self, srcs: &mut [Src]) {
        srcs.iter_mut().for_each(|src| self.apply(src));
    }
}

/// Takes a function out of the shader for `edit`, which gets a builder and the body apart from it.
pub fn edit_function<T>(
    shader: &mut Shader,
    id: FunctionId,
    edit: impl FnOnce(&mut Builder, &mut Shader, &mut Region) -> T,
) -> T {
    let mut func = std::mem::take(&mut shader.functions[id.0 as usize]);
    let mut body = std::mem::take(&mut func.body);
    let mut builder = Builder::new(func, shader.trace.clone());
    let result = edit(&mut builder, shader, &mut body);
    builder.func.body = body;
    shader.functions[id.0 as usize] = builder.func;
    result
}

pub fn edit_main<T>(shader: &mut Shader, edit: impl FnOnce(&mut Builder, &mut Shader, &mut Region) -> T) -> T {
    edit_function(shader, shader.entry, edit)
}

/// Shows `visit` every instruction of the entry point but the phis, with its sources up to date.
pub fn rewrite(shader: &mut Shader, visit: impl FnMut(&mut Builder, &mut Shader, Value) -> Change) -> Outcome {
    rewrite_function(shader, shader.entry, visit)
}

pub fn rewrite_function(
    shader: &mut Shader,
    id: FunctionId,
    mut visit: impl FnMut(&mut Builder, &mut Shader, Value) -> Change,
) -> Outcome {
    edit_function(shader, id, |b, shader, body| {
        let visit = &mut |b: &mut Builder, value| visit(b, shader, value);
        let mut walk = Walk { visit, remap: Remap::default(), changed: false, refusal: None };
        walk.region(b, body);
        walk.refusal.map_or(Ok(walk.changed), Err)
    })
}

struct Walk<'a> {
    visit: &'a mut dyn FnMut(&mut Builder, Value) -> Change,
    remap: Remap,
    changed: bool,
    refusal: Option<Diagnostic>,
}

impl Walk<'_> {
    fn region(&mut self, b: &mut Builder, region: &mut Region) {
        let fresh = Vec::with_capacity(region.nodes.len());
        let old = std::mem::replace(&mut region.nodes, fresh);
        b.append(region, |b| old.into_iter().for_each(|node| self.node(b, node)));
        self.remap.apply_all(&mut region.exit.args);
    }

    fn node(&mut self, b: &mut Builder, mut node: Node) {
        match &mut node {
            Node::Instr(value) => return self.instr(b, *value),
            Node::If(branch) => self.remap.apply(&mut branch.condition),
            Node::Loop(repeat) => self.remap.apply_all(&mut repeat.initial),
        }
        node.regions_mut().for_each(|region| self.region(b, region));
        b.nodes.push(node);
    }

    fn instr(&mut self, b: &mut Builder, value: Value) {
        let instr = &mut b.func[value];
        self.remap.apply_all(&mut instr.srcs);
        let id = instr.id;
        b.exact = instr.exact;
        b.set_origin(id);
        match (self.visit)(b, value) {
            Change::Keep => return b.nodes.push(Node::Instr(value)),
            Change::Edited => b.nodes.push(Node::Instr(value)),
            Change::Remove => {}
            Change::Replace(new) => self.remap.set(value, new),
            Change::Refuse(reason) => {
                self.refusal.get_or_insert_with(|| b.trace.error(id, reason));
                b.nodes.push(Node::Instr(value));
            }
        }
        self.changed = true;
    }
}

/// Hands each `if` and loop to `visit`, innermost first, to put it or its replacement into the builder.
/// A replacement may end the region early with a jump.
pub fn rewrite_constructs(b: &mut Builder, region: &mut Region, visit: &mut dyn FnMut(&mut Builder, Node)) {
    if !region.has_control_flow() {
        return;
    }
    let Region { nodes, exit } = std::mem::take(region);
    *region = b.region(nodes.len(), |b| {
        for mut node in nodes {
            match &node {
                Node::Instr(_) => {
                    b.nodes.push(node);
                    continue;
                }
                Node::If(branch) => b.set_origin(branch.id),
                Node::Loop(repeat) => b.set_origin(repeat.id),
            }
            let origin = b.origin();
            node.regions_mut().for_each(|inner| rewrite_constructs(b, inner, visit));
            if let Node::Loop(repeat) = &mut node {
                repeat.drop_final_continue();
            }
            b.set_origin(origin);
            visit(b, node);
            if b.has_jumped() {
                return;
            }
        }
        b.end_with(exit);
    });
}
