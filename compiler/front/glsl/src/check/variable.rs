//! Declarations of variables and constants, with their initialisers.

use core_pipeline::Stage;
use core_source::Span;

use super::qualifier::{Kinds, storage_word};
use super::scope::Symbol;
use super::{Checked, Checker};
use crate::extension::Extension::*;
use crate::hir::{Dimension, ExprId, ExprKind, Stmt, StmtKind, Storage, Variable, VariableId};
use crate::language::{Gate, NEVER, PACK_420, V120, V130, since};
use crate::qualifiers::{Key, Qualifiers};
use crate::syntax::ast::{self, Declarator, Name, Qualifier, StorageWord, TypeName, Variables};
use crate::types::{Contents, Type};

const IN_AND_OUT: Gate = V130.or(&[
    ARB_explicit_attrib_location,
    ARB_separate_shader_objects,
    ARB_fragment_coord_conventions,
    EXT_gpu_shader4,
]);

/// The qualifiers that go with this storage.
pub fn allowed_kinds(storage: Storage) -> Kinds {
    let common = Kinds::PRECISION | Kinds::PRECISE | Kinds::NON_UNIFORM;
    common
        | match storage {
            Storage::Local => Kinds::CONST | Kinds::MEMORY,
            Storage::Parameter => Kinds::CONST | Kinds::STORAGE | Kinds::MEMORY,
            Storage::Global => Kinds::CONST | Kinds::LAYOUT | Kinds::MEMORY,
            Storage::Input | Storage::Output => {
                Kinds::STORAGE
                    | Kinds::LAYOUT
                    | Kinds::INVARIANT
                    | Kinds::INTERPOLATION
                    | Kinds::AUXILIARY
            }
            Storage::Uniform | Storage::Buffer => Kinds::STORAGE | Kinds::LAYOUT | Kinds::MEMORY,
            Storage::Shared => Kinds::STORAGE | Kinds::MEMORY,
        }
}

/// "a uniform", "an input"
pub fn a_noun(storage: Storage) -> String {
    format!("{} {}", if storage.is_io() { "an" } else { "a" }, storage.noun())
}

/// `declared`, with the sizes that it leaves open taken from `value`.
pub fn complete_sizes(declared: &Type, value: &Type) -> Type {
    match (declared, value) {
        (Type::Array(element, length), Type::Array(value_element, value_length)) => {
            complete_sizes(element, value_element).array(if declared.is_unsized_array() {
                *value_length
            } else {
                *length
            })
        }
        _ => declared.clone(),
    }
}

impl Checker<'_> {
    pub(super) fn storage(&mut self, written: &[Qualifier], span: Span) -> Storage {
        let Some(word) = storage_word(written).filter(|_| self.scopes.is_global()) else {
            return if self.scopes.is_global() { Storage::Global } else { Storage::Local };
        };
        if matches!(word, StorageWord::In | StorageWord::Out) {
            self.require(IN_AND_OUT, span, &format!("`{word}` outside a function's parameters"));
        }
        if matches!(word, StorageWord::Attribute | StorageWord::Varying)
            && (self.language.since(NEVER, 300) || self.language.is_vulkan())
        {
            self.report.error_with_help(
                span,
                format!("`{word}` is gone from this version of GLSL"),
                "use `in` and `out`",
            );
        }
        match (word, self.stage) {
            (StorageWord::In | StorageWord::Out, Stage::Compute) => {}
            (StorageWord::In, _)
            | (StorageWord::Attribute, Stage::Vertex)
            | (StorageWord::Varying, Stage::Fragment) => return Storage::Input,
            (StorageWord::Out, _) | (StorageWord::Varying, Stage::Vertex) => {
                return Storage::Output;
            }
            (StorageWord::VaryingOut, Stage::Fragment) => return Storage::Output,
            (StorageWord::Varying, Stage::Geometry) if self.language.compatibility => {
                return Storage::Output;
            }
            (StorageWord::InOut, Stage::Fragment) => {
                self.report
                    .error(span, "`inout` outputs need `GL_EXT_shader_framebuffer_fetch`, which is not supported");
                return Storage::Output;
            }
            (StorageWord::Uniform, _) => return Storage::Uniform,
            (StorageWord::Buffer, _) => return Storage::Buffer,
            (StorageWord::Shared, Stage::Compute) => return Storage::Shared,
            _ => {}
        }
        self.report.error(
            span,
            format!("a {} shader cannot have `{word}` variables", self.stage.long_name()),
        );
        Storage::Shared
    }

    pub(super) fn variables(&mut self, group: &Variables, code: &mut Vec<Stmt>) {
        let storage = self.storage(&group.qualifiers, group.ty.span);
        let mut qualifiers =
            self.qualifiers(&group.qualifiers, allowed_kinds(storage), &a_noun(storage));
        if let (TypeName::Named(name), true) = (&group.ty.name, group.declarators.is_empty()) {
            self.forbid(
                name.span,
                &[(self.scopes.find(&name.text).is_some(), "this declaration needs a name")],
            );
        }
        let base = self.resolve_type(&group.ty);
        if group.declarators.is_empty() {
            let is_idle =
                matches!(group.ty.name, TypeName::Struct(..)) && qualifiers.precision.is_some();
            self.forbid(group.ty.span, &[(is_idle, "a structure cannot have a precision")]);
            if let (Some(binding), Some(offset)) =
                (qualifiers.layout.number(Key::Binding), qualifiers.layout.number(Key::Offset))
            {
                self.state.counter_offsets.insert(binding, offset);
            }
            return;
        }
        self.check_precision(&qualifiers, &base, group.ty.span);
        qualifiers.precision = qualifiers.precision.or(self.precision_by_default(&base));
        for declarator in &group.declarators {
            let ty = self.with_dimensions(base.clone(), &declarator.dimensions);
            let Name { text, span } = declarator.name.clone();
            self.variable(
                Variable::new(text, ty, storage, qualifiers.clone(), span),
                declarator,
                code,
            );
            // The offset is that of the first counter in a list. As in Mesa, the others follow it.
            if base == Type::AtomicCounter {
                qualifiers.layout.settings.retain(|setting| setting.key != Key::Offset);
            }
        }
    }

    fn variable(&mut self, mut variable: Variable, declarator: &Declarator, code: &mut Vec<Stmt>) {
        let mut value = None;
        if let Some(initializer) = &declarator.initializer {
            value = self.initial_value(&variable, initializer).ok();
            match value {
                Some(value) => variable.ty = self.program[value].ty.clone(),
                None if variable.qualifiers.is_const || variable.ty.contains(Contents::UNSIZED) => {
                    variable.ty = Type::Error
                }
                None => {}
            }
        } else if variable.qualifiers.is_const {
            self.report
                .error(variable.span, format!("the constant `{}` needs a value", variable.name));
            variable.ty = Type::Error;
        }
        if variable.name.starts_with("gl_") && self.redeclare_builtin(&variable) {
            return;
        }
        let id = self.redeclare_with_size(&variable).unwrap_or_else(|| {
            self.check_variable(&mut variable);
            let id = self.add_variable(variable);
            self.declare(&declarator.name, Symbol::Variable(id));
            id
        });
        if let Some(zero) = value.filter(|_| self.program[id].storage == Storage::Shared) {
            code.extend(self.zero_shared(id, zero));
        } else if let Some(value) = value {
            self.initialize(id, value, &declarator.name, code);
        } else if matches!(self.program[id].storage, Storage::Local | Storage::Global) {
            code.extend(self.zero_variable(id));
        }
    }

    /// A constant value stays with the variable. Any other is assigned when the declaration runs.
    fn initialize(&mut self, id: VariableId, value: ExprId, name: &Name, code: &mut Vec<Stmt>) {
        let (variable, is_folded) = (&self.program[id], self.program[value].folded().is_some());
        let is_fixed = variable.qualifiers.is_const || variable.storage == Storage::Uniform;
        let is_constant = is_fixed && self.is_constant_expression(value);
        let (span, ty) = (name.span.to(self.program[value].span), variable.ty.clone());
        self.program[id].initializer = (is_constant || ty.is_array() && is_folded).then_some(value);
        if !is_constant || !is_folded && !self.program[id].qualifiers.layout.has(Key::ConstantId) {
            let target = self.node(ExprKind::Variable(id), Vec::new(), ty.clone(), name.span);
            code.push(Stmt {
                kind: StmtKind::Expr(self.node(ExprKind::Assign, vec![target, value], ty, span)),
                span,
            });
        }
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        let (is_global, per_vertex) =
            (!matches!(variable.storage, Storage::Local | Storage::Parameter), variable.per_vertex);
        let id = self.program.add_variable(variable);
        self.shader.globals.extend(is_global.then_some(id));
        if per_vertex {
            self.size_vertex_array(id);
        }
        id
    }

    fn initial_value(&mut self, variable: &Variable, initializer: &ast::Expr) -> Checked<ExprId> {
        let span = initializer.span;
        match variable.storage {
            Storage::Local | Storage::Global => {}
            Storage::Uniform => {
                self.require(since(120, NEVER), span, "an initialiser on a uniform")
            }
            Storage::Shared if matches!(&initializer.kind, ast::ExprKind::List(items) if items.is_empty()) =>
                {}
            other => {
                return self.fail(span, format!("{} cannot have an initialiser", a_noun(other)));
            }
        }
        if variable.ty.contains(Contents::OPAQUE) {
            return self.fail(span, format!("`{}` cannot have an initialiser", variable.ty));
        }
        if variable.ty.is_array() {
            self.require(V120, span, "an initialiser on an array");
        }
        let value = self.initializer(initializer, &variable.ty)?;
        let must_be_constant = match variable.storage {
            Storage::Local => variable.qualifiers.is_const && !self.language.has(PACK_420),
            Storage::Global => {
                variable.qualifiers.is_const
                    || self.language.is_es() && !self.state.allows_computed_globals
            }
            _ => true,
        };
        if must_be_constant && !self.is_constant_expression(value) {
            return self.fail(
                span,
                format!("the value of `{}` must be a constant expression", variable.name),
            );
        }
        Ok(value)
    }

    fn check_variable(&mut self, variable: &mut Variable) {
        let (ty, span, storage) = (variable.ty.clone(), variable.span, variable.storage);
        if ty == Type::Void {
            self.report.error(span, "a variable cannot be `void`");
            variable.ty = Type::Error;
        }
        match storage {
            Storage::Input | Storage::Output => self.check_interface_variable(variable),
            Storage::Uniform => self.check_uniform(variable),
            Storage::Buffer => {
                self.report.error(span, "a `buffer` variable must be inside a block")
            }
            _ => self.check_constant_id(variable),
        }
        if matches!(storage, Storage::Local | Storage::Global) {
            self.check_memory_qualifiers(&variable.qualifiers, &ty, span);
        }
        let own = variable.vertex_type();
        self.forbid(
            span,
            &[
                (
                    ty.contains(Contents::OPAQUE) && storage != Storage::Uniform,
                    "a sampler, image or counter must be a `uniform` or a parameter",
                ),
                (
                    own.is_array() && own.part(0).contains(Contents::UNSIZED),
                    "only the first size of an array can be left out",
                ),
                (
                    own.is_unsized_array() && self.language.is_es(),
                    "in GLSL ES an array needs a size",
                ),
            ],
        );
    }

    fn check_constant_id(&mut self, variable: &mut Variable) {
        let is_scalar_constant = variable.qualifiers.is_const
            && (variable.ty.as_scalar().is_some() || variable.ty.is_error());
        let allowed: &[Key] = if is_scalar_constant { &[Key::ConstantId] } else { &[] };
        self.restrict_layout(&mut variable.qualifiers.layout, allowed, "this variable");
    }

    /// `float a[]; float a[4];`
    fn redeclare_with_size(&mut self, new: &Variable) -> Option<VariableId> {
        let Symbol::Variable(id) = self.scopes.find_here(&new.name)?.symbol else { return None };
        let old = &self.program[id];
        let gives_size = old.ty.is_unsized_array()
            && new.ty.is_array()
            && old.ty.part(0) == new.ty.part(0)
            && old.storage == new.storage;
        if gives_size {
            self.give_size(id, new.ty.clone(), new.span);
        }
        gives_size.then_some(id)
    }

    /// Replaces the type of an unsized array, which earlier code may have indexed already.
    pub(super) fn give_size(&mut self, id: VariableId, ty: Type, span: Span) {
        let variable = &mut self.program[id];
        let needed = variable.needed_lengths.get(&Dimension::Own).copied().unwrap_or(0);
        if ty.part_count().is_some_and(|size| size < needed) {
            self.report.error(
                span,
                format!(
                    "element {} of `{}` is used before this, so the size is too small",
                    needed - 1,
                    variable.name
                ),
            );
        }
        variable.ty = ty;
        if variable.per_vertex {
            self.size_vertex_array(id);
        }
    }

    /// `invariant gl_Position;`, `precise x;`, and `layout(buffer_reference) buffer Node;`
    pub(super) fn requalify(&mut self, written: &[Qualifier], names: &[Name]) {
        if storage_word(written) == Some(StorageWord::Buffer) {
            return self.declare_reference_ahead(written, &names[0]);
        }
        let added =
            self.qualifiers(written, Kinds::INVARIANT | Kinds::PRECISE, "a name without a type");
        for name in names {
            match self.lookup(name) {
                Ok(Symbol::Variable(id)) => self.add_qualifiers(id, &added, name),
                // The block's type is already made, so the whole block takes them. That only forbids more.
                Ok(Symbol::Member(id, _)) => {
                    let block = &mut self.program[id];
                    block.qualifiers.invariant |= added.invariant && block.storage.is_io();
                    block.qualifiers.precise |= added.precise;
                }
                Ok(_) => {
                    return self
                        .report
                        .error(name.span, format!("`{}` is not a variable", name.text));
                }
                Err(_) => {}
            }
        }
    }

    fn add_qualifiers(&mut self, id: VariableId, added: &Qualifiers, name: &Name) {
        let Variable { storage, is_used, builtin, .. } = self.program[id];
        let is_outer = !self.scopes.is_global()
            && (builtin.is_some() || self.scopes.find_here(&name.text).is_none());
        self.forbid(
            name.span,
            &[
                (
                    added.invariant && self.program[id].ty == Type::BOOL,
                    "a `bool` cannot be `invariant`",
                ),
                (is_used, "a variable cannot get a new qualifier after it has been used"),
                (is_outer, "a variable can only get a new qualifier in the scope that declared it"),
            ],
        );
        if added.invariant {
            self.check_invariant(storage, name.span);
        }
        self.program[id].qualifiers.invariant |= added.invariant;
        self.program[id].qualifiers.precise |= added.precise;
    }
}
