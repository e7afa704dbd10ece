//! Declarations of variables that exist already. They give an array its size, add qualifiers, or
//! leave members out of `gl_PerVertex`.

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;
use hir::{Dimension, Key, Member, Qualifiers, Scalar, Storage, Type, Variable, VariableId};

use super::Checker;
use super::qualifier::{Kinds, a_noun, storage_words};
use super::scope::Symbol;
use crate::builtin::constants;
use crate::builtin::variables::{is_vertex_member, max_length, vertex_members};
use crate::extension::Extension::*;
use crate::gate::{ALWAYS, CONSERVATIVE_DEPTH, COORD_CONVENTIONS, Gate, NEVER, with};
use crate::shader::PerVertex;
use crate::syntax::ast::{Block, Expr, Name, Qualifier, QualifierKind, StorageWord};
use crate::type_names::spell;

const SEPARATE_SHADERS: Gate = with(&[ARB_separate_shader_objects, EXT_separate_shader_objects]);

/// The user's variables.
impl Checker<'_> {
    /// `float a[]; float a[4];` Gives the first variable, if `new` is such a second declaration.
    pub(super) fn redeclare_with_size(&mut self, new: &Variable) -> Option<VariableId> {
        let Symbol::Variable(id) = self.scopes.find_here(&new.name)?.symbol else { return None };
        let old = &self.program[id];
        let gives_size = old.ty.is_unsized_array()
            && new.ty.is_array()
            && old.ty.part(0) == new.ty.part(0)
            && old.storage == new.storage;
        if !gives_size {
            return None;
        }
        self.give_size(id, new.ty.clone(), new.span);
        Some(id)
    }

    /// Replaces the type of an unsized array, which earlier code may have indexed already.
    pub(super) fn give_size(&mut self, id: VariableId, ty: Type, span: Span) {
        let variable = &mut self.program[id];
        let needed = variable.needed_length(Dimension::Own).unwrap_or(0);
        if ty.part_count().is_some_and(|size| size < needed) {
            let last = needed - 1;
            let name = &variable.name;
            let message =
                format!("element {last} of `{name}` is used before this, so the size is too small");
            self.report.error(span, message);
        }
        variable.ty = ty;
        if variable.per_vertex {
            self.size_vertex_array(id);
        }
    }

    /// `invariant gl_Position;`, `precise x;`, and `layout(buffer_reference) buffer Node;`
    pub(super) fn requalify(&mut self, written: &[Qualifier], names: &[Name]) {
        if storage_words(written).next() == Some(StorageWord::Buffer) {
            return self.declare_reference_ahead(written, &names[0]);
        }
        if let ([Qualifier { kind: QualifierKind::Layout(items), .. }], [name]) = (written, names)
            && let Some((&[default], _)) = constants::find(&name.text)
        {
            return self.specialise_limit(items, name, default);
        }
        let added =
            self.qualifiers(written, Kinds::INVARIANT | Kinds::PRECISE, "a name without a type");
        for name in names {
            let Ok(symbol) = self.lookup(name) else { continue };
            match symbol {
                Symbol::Variable(id) => self.add_qualifiers(id, &added, name),
                // The block's type is already made, so the whole block takes them. That only
                // forbids more optimisations.
                Symbol::Member(id, _) => {
                    let block = &mut self.program[id];
                    block.qualifiers.invariant |= added.invariant && block.storage.is_io();
                    block.qualifiers.precise |= added.precise;
                }
                _ => return self.error(name.span, format!("`{}` is not a variable", name.text)),
            }
        }
    }

    /// `layout(constant_id = 7) gl_MaxImageUnits;` lets the application give a limit its value.
    fn specialise_limit(&mut self, items: &[(Name, Option<Expr>)], name: &Name, default: u32) {
        let mut qualifiers = Qualifiers { is_const: true, ..Qualifiers::default() };
        self.layout_items(items, &mut qualifiers.layout);
        self.restrict_layout(&mut qualifiers.layout, &[Key::ConstantId], "a built-in constant");
        let mut constant =
            Variable::new(name.text.clone(), Type::INT, Storage::Global, qualifiers, name.span);
        constant.initializer = Some(self.literal(Scalar::Int, default.into(), name.span));
        let id = self.add_variable(constant);
        self.declare_any(name, Symbol::Variable(id));
    }

    fn add_qualifiers(&mut self, id: VariableId, added: &Qualifiers, name: &Name) {
        let Variable { storage, is_used, builtin, .. } = self.program[id];
        let span = name.span;
        let is_from_outer_scope = !self.scopes.is_global()
            && (builtin.is_some() || self.scopes.find_here(&name.text).is_none());
        if added.invariant && self.program[id].ty == Type::BOOL {
            self.error(span, "a `bool` cannot be `invariant`");
        } else if is_used {
            self.error(span, "a variable cannot get a new qualifier after it has been used");
        } else if is_from_outer_scope {
            self.error(
                span,
                "a variable can only get a new qualifier in the scope that declared it",
            );
        }
        if added.invariant {
            self.check_invariant(storage, span);
        }
        let qualifiers = &mut self.program[id].qualifiers;
        qualifiers.invariant |= added.invariant;
        qualifiers.precise |= added.precise;
    }
}

/// Built-in variables.
impl Checker<'_> {
    /// Where a built-in may be redeclared, and the layout qualifiers that it may get by that.
    fn redeclaration_rule(&self, builtin: &Variable) -> Option<(Gate, &'static [Key])> {
        Some(match &*builtin.name {
            "gl_FragCoord" => (COORD_CONVENTIONS, &[Key::Origin, Key::PixelCenter]),
            "gl_FragDepth" => (CONSERVATIVE_DEPTH, &[Key::Depth]),
            "gl_Position" | "gl_PointSize" => (SEPARATE_SHADERS, &[]),
            "gl_TexCoord" | "gl_ClipDistance" | "gl_CullDistance" => (ALWAYS, &[]),
            "gl_SampleMask" | "gl_SampleMaskIn" => (ALWAYS, &[]),
            "gl_FragStencilRefARB" => (ALWAYS, &[Key::StencilFront, Key::StencilBack]),
            // A colour may be given an interpolation.
            name if name.ends_with("Color")
                && self.is_varying(builtin.storage)
                && self.language.since(130, NEVER) =>
            {
                (ALWAYS, &[])
            }
            _ => return None,
        })
    }

    /// Takes `new` as the redeclaration of a built-in if it can be one, and says whether it did.
    pub(super) fn redeclare_builtin(&mut self, new: &Variable, word: Option<StorageWord>) -> bool {
        let Variable { ref name, span, .. } = *new;
        if self.redeclare_indices(new) {
            return true;
        }
        let Some(id) = self.builtin_variable(name, span) else { return false };
        let old = self.program[id].clone();
        let Some((gate, keys)) = self.redeclaration_rule(&old) else { return false };
        self.require(gate, span, &format!("redeclaring `{name}`"));
        let mut qualifiers = new.qualifiers.clone();
        self.restrict_layout(&mut qualifiers.layout, keys, &format!("`{name}`"));
        if new.storage != old.storage {
            self.error(span, format!("`{name}` is {}, and must stay one", a_noun(old.storage)));
        } else if !keys.is_empty() && !old.is_redeclared && old.is_used {
            self.error(span, "a built-in must be redeclared before it is used");
        } else if old.is_redeclared && qualifiers.layout != old.qualifiers.layout {
            self.error(span, "this contradicts an earlier redeclaration");
        }
        self.check_io_qualifiers(&qualifiers, word, old.storage, span);
        self.retype_builtin(id, &new.ty, span);
        qualifiers.invariant |= old.qualifiers.invariant;
        self.program[id].qualifiers = qualifiers;
        self.program[id].is_redeclared = true;
        true
    }

    /// A redeclaration may only give an unsized array its size.
    pub(super) fn retype_builtin(&mut self, id: VariableId, new: &Type, span: Span) {
        let mut variable = self.program[id].clone();
        let name = variable.name.clone();
        let old = variable.vertex_type();
        let has_same_element = old.is_array() && new.is_array() && old.part(0) == new.part(0);
        if has_same_element && old.is_unsized_array() {
            let max = variable.builtin.map_or(0, max_length);
            if new.part_count().is_some_and(|length| length > max) {
                self.error(span, format!("`{name}` can have at most {max} elements"));
            }
            variable.set_vertex_type(new.clone());
            return self.give_size(id, variable.ty, span);
        }
        let leaves_size_open = has_same_element && new.is_unsized_array();
        if old != *new && !new.is_error() && !leaves_size_open {
            let old = spell(&old);
            let new = spell(new);
            self.error(
                span,
                format!("`{name}` is a `{old}`, and cannot be redeclared as a `{new}`"),
            );
        }
    }

    pub(super) fn redeclare_per_vertex(
        &mut self,
        block: &Block,
        storage: Storage,
        members: &[Member],
    ) {
        let span = block.name.span;
        let array_name = self.vertex_array_name(storage);
        let is_named_right = match &block.instance {
            Some(instance) => {
                array_name == Some(&instance.name.text) && instance.dimensions.len() == 1
            }
            None => array_name.is_none(),
        };
        if self.stage == Stage::Fragment {
            self.error(span, "a fragment shader has no `gl_PerVertex`");
        } else if !is_named_right {
            let wanted = match array_name {
                Some(name) => format!("the instance name `{name}[]`"),
                None => "no instance name".to_owned(),
            };
            self.error(span, format!("here `gl_PerVertex` must have {wanted}"));
        } else if self.state.vertex_members.contains_key(&storage) {
            self.error(span, "`gl_PerVertex` is already redeclared");
        } else if self.first_vertex_member(storage).is_some() {
            let message =
                "`gl_PerVertex` must be redeclared before its members are used or redeclared";
            self.error(span, message);
        }
        for member in members {
            self.redeclare_vertex_member(member, storage, span);
        }
        let names: Vec<Rc<str>> = members.iter().map(|member| member.name.clone()).collect();
        self.state.vertex_members.insert(storage, names.clone());
        self.note_per_vertex(storage, names, true, span);
        if is_named_right
            && let Some(name) = array_name
            && let Some(instance) = &block.instance
        {
            let id = self.vertex_array(name, storage, instance.name.span);
            let ty = self.with_dimensions(self.program[id].ty.part(0), &instance.dimensions);
            if ty.is_array() {
                self.give_size(id, ty, span);
            }
        }
    }

    fn redeclare_vertex_member(&mut self, member: &Member, storage: Storage, block_span: Span) {
        // AMD's extensions put these in the block, and Khronos's beside it.
        if matches!(&*member.name, "gl_Layer" | "gl_ViewportIndex")
            && self.stage == Stage::Vertex
            && self.builtin_variable(&member.name, block_span).is_some()
        {
            return;
        }
        let name = Name::new(&member.name, member.span);
        let Ok(id) = self.vertex_member(storage, &name) else { return };
        if member.qualifiers.layout.has(Key::Location) {
            self.error(member.span, "a built-in cannot have a location");
        }
        self.retype_builtin(id, &member.ty, member.span);
        self.program[id].qualifiers = member.qualifiers.clone();
    }

    /// Where the unit first names a member of its input or output `gl_PerVertex`.
    fn first_vertex_member(&self, storage: Storage) -> Option<Span> {
        let mut variables = self.shader.variables(self.program);
        let member = variables.find(|it| it.storage == storage && is_vertex_member(it))?;
        Some(member.span)
    }

    /// A unit that uses `gl_PerVertex` without redeclaring it has all its members.
    pub(super) fn note_implicit_per_vertex(&mut self) {
        if self.stage == Stage::Fragment {
            return;
        }
        for storage in [Storage::Input, Storage::Output] {
            if !self.state.vertex_members.contains_key(&storage)
                && let Some(span) = self.first_vertex_member(storage)
            {
                let members = vertex_members().filter(|row| self.language.has(row.gate));
                let names = members.map(|row| row.name.into()).collect();
                self.note_per_vertex(storage, names, false, span);
            }
        }
    }

    /// Records the block for the linker.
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
}
