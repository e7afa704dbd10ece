//! Declarations of built-in variables, which size them, qualify them or leave some out.

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;

use super::Checker;
use super::builtin_variable::VERTEX_ARRAYS;
use super::layout::CONSERVATIVE_DEPTH;
use crate::builtin::variables::{BuiltinVariable, VARIABLES};
use crate::extension::Extension::*;
use crate::hir::{PerVertex, Storage, Variable, VariableId};
use crate::language::{NEVER, since, with};
use crate::qualifiers::{Key, Qualifiers};
use crate::syntax::ast::{Block, Name};
use crate::types::{Member, Type};

impl Checker<'_> {
    /// Takes `new` as the redeclaration of a built-in, if it has the name of one.
    pub(super) fn redeclare_builtin(&mut self, new: &Variable) -> bool {
        let Some(id) = self.builtin_variable(&new.name, new.span) else { return false };
        let (old, span) = (self.program[id].clone(), new.span);
        let is_color = new.name.ends_with("Color")
            && self.is_varying(old.storage)
            && self.language.since(130, NEVER);
        let (keys, gate): (&[Key], _) = match &*new.name {
            "gl_FragCoord" => (
                &[Key::Origin, Key::PixelCenter],
                since(150, NEVER).or(&[ARB_fragment_coord_conventions]),
            ),
            "gl_FragDepth" => (&[Key::Depth], CONSERVATIVE_DEPTH),
            "gl_Position" | "gl_PointSize" => {
                (&[], with(&[ARB_separate_shader_objects, EXT_separate_shader_objects]))
            }
            "gl_FragStencilRefARB"
            | "gl_TexCoord"
            | "gl_ClipDistance"
            | "gl_CullDistance"
            | "gl_SampleMask"
            | "gl_SampleMaskIn" => (&[], crate::language::ALWAYS),
            _ if is_color => (&[], crate::language::ALWAYS),
            _ => return false,
        };
        self.require(gate, span, &format!("redeclaring `{}`", new.name));
        let mut layout = new.qualifiers.layout.clone();
        self.restrict_layout(&mut layout, keys, &format!("`{}`", new.name));
        let is_first = !old.is_redeclared;
        self.program[id].is_redeclared = true;
        self.forbid(
            span,
            &[
                (
                    new.storage != old.storage,
                    &format!(
                        "`{}` is {}, and must stay one",
                        new.name,
                        super::variable::a_noun(old.storage)
                    ),
                ),
                (
                    !keys.is_empty() && is_first && old.is_used,
                    "a built-in must be redeclared before it is used",
                ),
                (
                    !is_first && layout != old.qualifiers.layout,
                    "this contradicts an earlier redeclaration",
                ),
            ],
        );
        self.check_io_qualifiers(&new.qualifiers, old.storage, span);
        self.retype_builtin(id, &new.ty, span);
        self.program[id].qualifiers = Qualifiers {
            layout,
            invariant: old.qualifiers.invariant || new.qualifiers.invariant,
            ..new.qualifiers.clone()
        };
        true
    }

    /// A redeclaration may only give an unsized array its size.
    fn retype_builtin(&mut self, id: VariableId, new: &Type, span: Span) {
        let mut variable = self.program[id].clone();
        let old = variable.vertex_type();
        let has_same_element = old.is_array() && new.is_array() && old.part(0) == new.part(0);
        if has_same_element && old.is_unsized_array() {
            let max = variable.builtin.map_or(0, BuiltinVariable::max_length);
            self.forbid(
                span,
                &[(
                    new.part_count() > Some(max),
                    &format!("`{}` can have at most {max} elements", variable.name),
                )],
            );
            variable.set_vertex_type(new.clone());
            self.give_size(id, variable.ty, span);
        } else if old != *new && !new.is_error() && !(has_same_element && new.is_unsized_array()) {
            self.report.error(
                span,
                format!("`{}` is a `{old}`, and cannot be redeclared as a `{new}`", variable.name),
            );
        }
    }

    fn note_per_vertex(
        &mut self,
        storage: Storage,
        mut members: Vec<Rc<str>>,
        is_redeclared: bool,
        span: Span,
    ) {
        members.sort();
        self.shader.per_vertex.push(PerVertex { storage, members, is_redeclared, span });
    }

    /// A unit that uses `gl_PerVertex` without redeclaring it has all its members.
    pub(super) fn note_implicit_per_vertex(&mut self) {
        for storage in [Storage::Input, Storage::Output] {
            let is_member = |it: &&Variable| {
                it.storage == storage && it.builtin.is_some_and(|it| it.per_vertex)
            };
            let used = self.shader.globals.iter().map(|&id| &self.program[id]).find(is_member);
            if let Some(span) = used.map(|member| member.span)
                && self.stage != Stage::Fragment
                && !self.state.vertex_members.contains_key(&storage)
            {
                let members =
                    VARIABLES.iter().filter(|it| it.per_vertex && self.language.has(it.gate));
                self.note_per_vertex(
                    storage,
                    members.map(|it| it.name.into()).collect(),
                    false,
                    span,
                );
            }
        }
    }

    pub(super) fn redeclare_per_vertex(
        &mut self,
        block: &Block,
        storage: Storage,
        members: &[Member],
    ) {
        let span = block.name.span;
        let array = VERTEX_ARRAYS
            .iter()
            .find(|row| row.1 == storage && self.has_vertex_arrays(storage))
            .map(|row| row.0);
        let instance = block.instance.as_ref();
        let is_named_right =
            instance.map(|it| (&*it.name.text, it.dimensions.len())) == array.map(|name| (name, 1));
        let wanted = array
            .map_or("no instance name".to_owned(), |name| format!("the instance name `{name}[]`"));
        let is_member = |variable: &Variable| {
            variable.builtin.is_some_and(|it| it.per_vertex) && variable.storage == storage
        };
        let is_used = self.state.builtins.values().any(|&id| is_member(&self.program[id]));
        self.forbid(
            span,
            &[
                (self.stage == Stage::Fragment, "a fragment shader has no `gl_PerVertex`"),
                (!is_named_right, &format!("here `gl_PerVertex` must have {wanted}")),
                (
                    self.state.vertex_members.contains_key(&storage),
                    "`gl_PerVertex` is already redeclared",
                ),
                (
                    is_used,
                    "`gl_PerVertex` must be redeclared before its members are used or redeclared",
                ),
            ],
        );
        // AMD's extensions put these in the block, and Khronos's beside it.
        let is_outside = |member: &Member| matches!(&*member.name, "gl_Layer" | "gl_ViewportIndex");
        for member in members {
            if is_outside(member)
                && self.stage == Stage::Vertex
                && self.builtin_variable(&member.name, span).is_some()
            {
                continue;
            }
            let Ok(id) =
                self.vertex_member(storage, &Name { text: member.name.clone(), span: member.span })
            else {
                continue;
            };
            self.forbid(
                member.span,
                &[(
                    member.qualifiers.layout.has(Key::Location),
                    "a built-in cannot have a location",
                )],
            );
            self.retype_builtin(id, &member.ty, member.span);
            self.program[id].qualifiers = member.qualifiers.clone();
        }
        self.state
            .vertex_members
            .insert(storage, members.iter().map(|member| member.name.clone()).collect());
        self.note_per_vertex(storage, self.state.vertex_members[&storage].clone(), true, span);
        if let (Some(name), Some(instance), true) = (array, instance, is_named_right) {
            let id = self.vertex_array(name, storage, instance.name.span);
            let ty = self.with_dimensions(self.program[id].ty.part(0), &instance.dimensions);
            if ty.is_array() {
                self.give_size(id, ty, span);
            }
        }
    }
}
