//! The walk that replaces instructions.
//!
//! A visitor looks at one instruction, builds whatever should come before it, and answers with a
//! [`Change`]. The walk does the rest: it places the new code, and redirects later uses.

use core_source::Diagnostic;

use super::{Remap, edit_function};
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

/// Shows `visit` every instruction of the entry point but the phis, with its sources up to date.
pub fn rewrite(
    shader: &mut Shader,
    visit: impl FnMut(&mut Builder, &mut Shader, Value) -> Change,
) -> Outcome {
    rewrite_function(shader, shader.entry, visit)
}

/// Like [`rewrite`], but saves the walk if no instruction passes `test`. If one does, `visit` sees
/// them all.
pub fn rewrite_matching(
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
    fn region(&mut self, b: &mut Builder, region: &mut Region) {
        let outer_nodes = std::mem::take(&mut b.nodes);
        // Most passes change few regions, so the list of nodes is left as it is up to the first one
        // that goes or gets new code before it.
        for (position, node) in region.nodes.iter_mut().enumerate() {
            let stays = self.node(b, node);
            if !stays || !b.nodes.is_empty() {
                self.rebuild_from(b, region, position, stays);
                break;
            }
        }
        b.nodes = outer_nodes;
        self.remap.apply_all(&mut region.exit.args);
    }

    /// Goes on after the node at `position`, which has been visited, and whose new code is in the
    /// builder.
    fn rebuild_from(&mut self, b: &mut Builder, region: &mut Region, position: usize, stays: bool) {
        let mut rest = region.nodes.split_off(position).into_iter();
        let visited = rest.next();
        region.nodes.append(&mut b.nodes);
        if stays {
            region.nodes.extend(visited);
        }
        b.append(region, |b| {
            for mut node in rest {
                if self.node(b, &mut node) {
                    b.nodes.push(node);
                }
            }
        });
    }

    /// Says whether the node stays.
    #[inline(always)]
    fn node(&mut self, b: &mut Builder, node: &mut Node) -> bool {
        match node {
            Node::Instr(value) => return self.instr(b, *value),
            Node::If(branch) => {
                self.remap.apply(&mut branch.condition);
                self.region(b, &mut branch.then);
                self.region(b, &mut branch.otherwise);
            }
            Node::Loop(repeat) => {
                self.remap.apply_all(&mut repeat.initial);
                self.region(b, &mut repeat.body);
            }
        }
        true
    }

    #[inline(always)]
    fn instr(&mut self, b: &mut Builder, value: Value) -> bool {
        let instr = &mut b.func[value];
        self.remap.apply_all(&mut instr.srcs);
        // What the visitor builds comes from the same source line, and is `precise` if this is.
        let id = instr.id;
        b.exact = instr.exact;
        b.preserve = instr.preserve;
        b.twin = instr.twin;
        b.set_origin(id);
        let Some(visit) = &mut self.visit else { return true };
        match visit(b, value) {
            Change::Keep => true,
            change => self.carry_out(b, value, change),
        }
    }

    /// Says whether the instruction stays.
    fn carry_out(&mut self, b: &Builder, value: Value, change: Change) -> bool {
        self.changed = true;
        let id = b.func[value].id;
        if limits::is_too_large(&b.func) {
            self.refuse(limits::too_many_instructions().at(b.trace.span(id)));
        }
        match change {
            Change::Keep | Change::Edited => true,
            Change::Remove => false,
            Change::Replace(new) => {
                self.remap.set(&b.func, value, new);
                false
            }
            Change::Refuse(reason) => {
                self.refuse(b.trace.error(id, reason));
                true
            }
        }
    }

    fn refuse(&mut self, refusal: Diagnostic) {
        self.refusal = Some(refusal);
        self.visit = None;
    }
}
