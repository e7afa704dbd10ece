//! Walks that replace instructions or constructs.
//!
//! There are no lists of uses. Definitions come before their uses in walk order, so one walk can note a
//! replacement and apply it to every later source.

use core_source::Diagnostic;

use crate::pass::Outcome;
use crate::{Builder, Function, FunctionId, Instr, Node, Region, Shader, Src, Value, limits};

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
    /// Makes room for all of a function's values at once.
    pub fn reserve(&mut self, func: &Function) {
        if self.0.is_empty() {
            self.0.resize(func.instrs.len(), None);
        }
    }

    pub fn set(&mut self, old: Value, new: Src) {
        if self.0.len() <= old.index() {
            self.0.resize(old.index() + 1, None);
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
        if !self.0.is_empty() {
            srcs.iter_mut().for_each(|src| self.apply(src));
        }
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

pub fn edit_main<T>(
    shader: &mut Shader,
    edit: impl FnOnce(&mut Builder, &mut Shader, &mut Region) -> T,
) -> T {
    edit_function(shader, shader.entry, edit)
}

/// Shows `visit` every instruction of the entry point but the phis, with its sources up to date.
pub fn rewrite(
    shader: &mut Shader,
    visit: impl FnMut(&mut Builder, &mut Shader, Value) -> Change,
) -> Outcome {
    rewrite_function(shader, shader.entry, visit)
}

/// Like [`rewrite`], for a pass that most shaders give nothing to do. It can only change instructions that pass `test`.
pub fn rewrite_rarely(
    shader: &mut Shader,
    test: impl Fn(&Function, &Instr) -> bool,
    visit: impl FnMut(&mut Builder, &mut Shader, Value) -> Change,
) -> Outcome {
    let func = shader.main();
    if func.may_have(|instr| test(func, instr)) { rewrite(shader, visit) } else { Ok(false) }
}

pub fn rewrite_function(
    shader: &mut Shader,
    id: FunctionId,
    mut visit: impl FnMut(&mut Builder, &mut Shader, Value) -> Change,
) -> Outcome {
    edit_function(shader, id, |b, shader, body| {
        let visit = &mut |b: &mut Builder, value| visit(b, shader, value);
        let mut walk =
            Walk { visit: Some(visit), remap: Remap::default(), changed: false, refusal: None };
        walk.region(b, body);
        walk.refusal.map_or(Ok(walk.changed), Err)
    })
}

type Visitor<'a> = &'a mut dyn FnMut(&mut Builder, Value) -> Change;

struct Walk<'a> {
    /// Gone once the shader has been refused.
    visit: Option<Visitor<'a>>,
    remap: Remap,
    changed: bool,
    refusal: Option<Diagnostic>,
}

impl Walk<'_> {
    /// Most passes change few regions, so a list of nodes is left as it is up to the first change.
    fn region(&mut self, b: &mut Builder, region: &mut Region) {
        let (outer, mut stays) = (std::mem::take(&mut b.nodes), true);
        let first_change = region.nodes.iter_mut().position(|node| {
            stays = self.node(b, node);
            !stays || !b.nodes.is_empty()
        });
        if let Some(position) = first_change {
            let mut rest = region.nodes.split_off(position).into_iter();
            region.nodes.append(&mut b.nodes);
            region.nodes.extend(rest.next().filter(|_| stays));
            b.append(region, |b| {
                for mut node in rest {
                    if self.node(b, &mut node) {
                        b.nodes.push(node);
                    }
                }
            });
        }
        b.nodes = outer;
        self.remap.apply_all(&mut region.exit.args);
    }

    /// Says whether the node stays.
    #[inline(always)]
    fn node(&mut self, b: &mut Builder, node: &mut Node) -> bool {
        match node {
            Node::Instr(value) => return self.instr(b, *value),
            Node::If(branch) => self.remap.apply(&mut branch.condition),
            Node::Loop(repeat) => self.remap.apply_all(&mut repeat.initial),
        }
        node.regions_mut().for_each(|region| self.region(b, region));
        true
    }

    #[inline(always)]
    fn instr(&mut self, b: &mut Builder, value: Value) -> bool {
        let instr = &mut b.func[value];
        self.remap.apply_all(&mut instr.srcs);
        let id = instr.id;
        b.exact = instr.exact;
        b.set_origin(id);
        match self.visit.as_mut().map_or(Change::Keep, |visit| visit(b, value)) {
            Change::Keep => true,
            change => self.carry_out(b, value, change),
        }
    }

    fn carry_out(&mut self, b: &Builder, value: Value, change: Change) -> bool {
        self.changed = true;
        if limits::is_too_large(&b.func) {
            self.refuse(limits::too_many_instructions().at(b.trace.span(b.func[value].id)));
        }
        let stays = !matches!(change, Change::Remove | Change::Replace(_));
        match change {
            Change::Replace(new) => {
                self.remap.reserve(&b.func);
                self.remap.set(value, new);
            }
            Change::Refuse(reason) => self.refuse(b.trace.error(b.func[value].id, reason)),
            Change::Keep | Change::Edited | Change::Remove => {}
        }
        stays
    }

    fn refuse(&mut self, refusal: Diagnostic) {
        self.refusal = Some(refusal);
        self.visit = None;
    }
}

/// Hands each `if` and loop to `visit`, innermost first, to put it or its replacement into the builder.
/// A replacement may end the region early with a jump.
pub fn rewrite_constructs(
    b: &mut Builder,
    region: &mut Region,
    visit: &mut dyn FnMut(&mut Builder, Node),
) {
    let Some(first) = region.nodes.iter().position(|node| !matches!(node, Node::Instr(_))) else {
        return;
    };
    // The instructions before the first construct stay where they are.
    let Region { mut nodes, exit } = std::mem::take(region);
    let rest = nodes.split_off(first);
    *region = b.region(0, |b| {
        b.nodes = nodes;
        for mut node in rest {
            let origin = match &node {
                Node::Instr(_) => {
                    b.nodes.push(node);
                    continue;
                }
                Node::If(branch) => branch.id,
                Node::Loop(repeat) => repeat.id,
            };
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
