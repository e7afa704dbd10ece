//! Declarations of variables and constants, with their initialisers.

use core_source::Span;
use hir::{
    Contents, ExprId, ExprKind, Key, Qualifiers, Stmt, StmtKind, Storage, Type, Variable,
    VariableId,
};

use super::qualifier::{a_noun, allowed_kinds, last_storage_word};
use super::scope::Symbol;
use super::{Checked, Checker};
use crate::gate::{NEVER, PACK_420, V120, since};
use crate::syntax::ast::{self, Declarator, Name, StorageWord, TypeName, TypeSpecifier, Variables};
use crate::type_names::spell;

/// Whether it has an opaque part that the application provides, which a ray query is not.
pub fn is_handle(ty: &Type) -> bool {
    ty.contains(Contents::OPAQUE) && !ty.contains(Contents::RAY_QUERY)
}

impl Checker<'_> {
    /// Appends to `code` whatever must run to initialise them.
    pub(super) fn variables(&mut self, group: &Variables, code: &mut Vec<Stmt>) {
        let storage = self.storage(&group.qualifiers, group.ty.span);
        let mut qualifiers =
            self.qualifiers(&group.qualifiers, allowed_kinds(storage), &a_noun(storage));
        if group.declarators.is_empty() {
            return self.type_alone(&group.ty, &qualifiers);
        }
        let base = self.resolve_type(&group.ty);
        self.check_precision(&qualifiers, &base, group.ty.span);
        qualifiers.precision = qualifiers.precision.or(self.precision_by_default(&base));
        let word = last_storage_word(&group.qualifiers);
        for declarator in &group.declarators {
            let ty = self.with_dimensions(base.clone(), &declarator.dimensions);
            let Name { text, span } = declarator.name.clone();
            let variable = Variable::new(text, ty, storage, qualifiers.clone(), span);
            self.variable(variable, declarator, word, code);
            // The offset is that of the first counter in a list. As in Mesa, the others follow it.
            if base == Type::AtomicCounter {
                qualifiers.layout.remove(Key::Offset);
            }
        }
    }

    /// A declaration with no variable. It defines a structure, or says where the next atomic
    /// counter of a binding lies.
    fn type_alone(&mut self, specifier: &TypeSpecifier, qualifiers: &Qualifiers) {
        if let TypeName::Named(name) = &specifier.name
            && self.scopes.symbol(&name.text).is_some()
        {
            self.error(name.span, "this declaration needs a name");
        }
        self.resolve_type(specifier);
        if matches!(specifier.name, TypeName::Struct(..)) && qualifiers.precision.is_some() {
            self.error(specifier.span, "a structure cannot have a precision");
        }
        if let Some(binding) = qualifiers.layout.number(Key::Binding)
            && let Some(offset) = qualifiers.layout.number(Key::Offset)
        {
            self.state.counter_offsets.insert(binding, offset);
        }
    }

    /// `word` is the storage qualifier that it was declared with.
    fn variable(
        &mut self,
        mut variable: Variable,
        declarator: &Declarator,
        word: Option<StorageWord>,
        code: &mut Vec<Stmt>,
    ) {
        // The initialiser comes first: it may give an array its size, and the variable's own name
        // is not in scope in it.
        let mut value = None;
        if let Some(initializer) = &declarator.initializer {
            value = self.initial_value(&variable, initializer).ok();
        } else if variable.qualifiers.is_const {
            self.error(variable.span, format!("the constant `{}` needs a value", variable.name));
        }
        let lacks_size =
            declarator.initializer.is_some() && variable.ty.contains(Contents::UNSIZED);
        if let Some(value) = value {
            variable.ty = self.type_of(value);
        } else if variable.qualifiers.is_const || lacks_size {
            variable.ty = Type::Error;
        }
        self.take_builtin_decoration(&mut variable);
        let is_spelt_out = variable.builtin.is_some();
        if variable.name.starts_with("gl_")
            && !is_spelt_out
            && self.redeclare_builtin(&variable, word)
        {
            return;
        }
        let id = match self.redeclare_with_size(&variable) {
            Some(id) => id,
            None => {
                self.check_variable(&mut variable, word);
                let id = self.add_variable(variable);
                if !is_spelt_out {
                    self.check_name(&declarator.name);
                }
                self.declare_any(&declarator.name, Symbol::Variable(id));
                id
            }
        };
        match (value, self.program[id].storage) {
            (Some(zeros), Storage::Shared) => self.zero_shared(id, zeros, code),
            (Some(value), _) => self.initialize(id, value, declarator.name.span, code),
            (None, Storage::Local | Storage::Global) => self.zero_variable(id, code),
            (None, _) => {}
        }
    }

    /// A constant value stays with the variable. Any other is assigned when the declaration runs.
    fn initialize(&mut self, id: VariableId, value: ExprId, name: Span, code: &mut Vec<Stmt>) {
        let variable = &self.program[id];
        let is_folded = self.program[value].folded().is_some();
        let is_read_only = variable.qualifiers.is_const || variable.storage == Storage::Uniform;
        let is_constant = is_read_only && self.is_constant_expression(value);
        // An array gets both. If it turns out never to be written, the assignment is dropped.
        let may_be_table = variable.ty.is_array() && is_folded;
        // A constant that depends on specialisation constants is computed by code, unless it is
        // one.
        let needs_no_code =
            is_constant && (is_folded || variable.qualifiers.layout.has(Key::ConstantId));
        self.program[id].initializer = (is_constant || may_be_table).then_some(value);
        if !needs_no_code {
            let span = name.to(self.program[value].span);
            code.push(self.initial_assignment(id, name, value, span));
        }
    }

    /// `id = value`, which counts neither as a use of the variable nor as a write to it.
    pub(super) fn initial_assignment(
        &mut self,
        id: VariableId,
        name: Span,
        value: ExprId,
        span: Span,
    ) -> Stmt {
        let ty = self.program[id].ty.clone();
        let target = self.node(ExprKind::Variable(id), Vec::new(), ty.clone(), name);
        let assignment = self.node(ExprKind::Assign, vec![target, value], ty, span);
        Stmt { kind: StmtKind::Expr(assignment), span }
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        let Variable { storage, per_vertex, span, .. } = variable;
        let is_private = matches!(storage, Storage::Local | Storage::Global | Storage::Parameter);
        if !is_private && variable.ty.contains(Contents::COOPERATIVE) {
            self.error(span, format!("{} cannot hold a cooperative matrix", a_noun(storage)));
        }
        let id = self.program.variables.push(variable);
        if !matches!(storage, Storage::Local | Storage::Parameter) {
            self.shader.globals.push(id);
        }
        if per_vertex {
            self.size_vertex_array(id);
        }
        id
    }

    fn initial_value(&mut self, variable: &Variable, initializer: &ast::Expr) -> Checked<ExprId> {
        let span = initializer.span;
        let is_empty_list =
            matches!(&initializer.kind, ast::ExprKind::List(items) if items.is_empty());
        match variable.storage {
            Storage::Local | Storage::Global => {}
            Storage::Uniform => {
                self.require(since(120, NEVER), span, "an initialiser on a uniform")
            }
            Storage::Shared if is_empty_list => {}
            other => {
                return self.fail(span, format!("{} cannot have an initialiser", a_noun(other)));
            }
        }
        if variable.ty.contains(Contents::OPAQUE) {
            return self
                .fail(span, format!("`{}` cannot have an initialiser", spell(&variable.ty)));
        }
        if variable.ty.is_array() {
            self.require(V120, span, "an initialiser on an array");
        }
        let value = self.initializer(initializer, &variable.ty)?;
        let is_const = variable.qualifiers.is_const;
        let must_be_constant = match variable.storage {
            // From GLSL 4.20 on, a local `const` is merely read-only.
            Storage::Local => is_const && !self.language.has(PACK_420),
            Storage::Global => is_const || (self.language.is_es() && !self.allows_computed_globals),
            _ => true,
        };
        // A cooperative matrix has no constants here, so code makes even a `const` one.
        let can_be_constant = !variable.ty.contains(Contents::COOPERATIVE);
        if must_be_constant && can_be_constant && !self.is_constant_expression(value) {
            let message = format!("the value of `{}` must be a constant expression", variable.name);
            return self.fail(span, message);
        }
        Ok(value)
    }

    fn check_variable(&mut self, variable: &mut Variable, word: Option<StorageWord>) {
        let Variable { span, storage, .. } = *variable;
        let declared = variable.ty.clone();
        if declared == Type::Void {
            self.error(span, "a variable cannot be `void`");
            variable.ty = Type::Error;
        }
        match storage {
            Storage::Input | Storage::Output => self.check_interface_variable(variable, word),
            Storage::Uniform => self.check_uniform(variable),
            Storage::Buffer => self.error(span, "a `buffer` variable must be inside a block"),
            _ => self.check_constant_id(variable),
        }
        if matches!(storage, Storage::Local | Storage::Global) {
            self.check_memory_qualifiers(&variable.qualifiers, &declared, span);
        }
        let ty = variable.vertex_type();
        if ty.contains(Contents::RAY_QUERY) && !matches!(storage, Storage::Local | Storage::Global)
        {
            self.error(span, "a ray query must be a plain variable or a parameter");
        } else if *ty.without_arrays() == Type::AccelerationStructure && storage != Storage::Uniform
        {
            self.error(span, "an acceleration structure must be a `uniform` or a parameter");
        } else if is_handle(&ty) && storage != Storage::Uniform {
            self.error(span, "a sampler, image or counter must be a `uniform` or a parameter");
        } else if ty.is_array() && ty.part(0).contains(Contents::UNSIZED) {
            self.error(span, "only the first size of an array can be left out");
        } else if ty.is_unsized_array() && self.language.is_es() {
            self.error(span, "in GLSL ES an array needs a size");
        }
    }

    /// The only layout that a plain variable takes is `constant_id`, on a scalar constant.
    fn check_constant_id(&mut self, variable: &mut Variable) {
        let is_scalar = variable.ty.as_scalar().is_some() || variable.ty.is_error();
        let allowed: &[Key] =
            if variable.qualifiers.is_const && is_scalar { &[Key::ConstantId] } else { &[] };
        self.restrict_layout(&mut variable.qualifiers.layout, allowed, "this variable");
    }
}
