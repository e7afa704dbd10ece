//! Built-in variables: finding them, and `gl_in` and `gl_out`.

use core_pipeline::Stage;
use core_source::Span;
use rspirv::spirv::BuiltIn;

use super::scope::Symbol;
use super::{Checked, Checker};
use crate::builtin::constants::{self, MAX_CLIP_DISTANCES};
use crate::builtin::variables::{BuiltinVariable, Meaning, VARIABLES};
use crate::hir::{Dimension, ExprId, ExprKind, Storage, Variable, VariableId};
use crate::qualifiers::{Auxiliary, Key, Qualifiers, Value};
use crate::report::Reported;
use crate::scalar::Scalar;
use crate::syntax::ast::Name;
use crate::types::{Length, Type};

pub const VERTEX_ARRAYS: [(&str, Storage); 2] =
    [("gl_in", Storage::Input), ("gl_out", Storage::Output)];

impl Checker<'_> {
    pub(super) fn storage_of_builtin(&self, builtin: &BuiltinVariable) -> Option<Storage> {
        match builtin.meaning {
            Meaning::Uniform => Some(Storage::Uniform),
            _ if builtin.reads.includes(self.stage) => Some(Storage::Input),
            _ => builtin.writes.includes(self.stage).then_some(Storage::Output),
        }
    }

    /// Whether a redeclaration of `gl_PerVertex` has left it out.
    fn is_dropped(&self, builtin: &BuiltinVariable, storage: Storage) -> bool {
        builtin.per_vertex
            && self
                .state
                .vertex_members
                .get(&storage)
                .is_some_and(|kept| !kept.iter().any(|it| &**it == builtin.name))
    }

    /// The built-in variable or constant with this name, if this shader has it.
    pub(super) fn builtin_variable(&mut self, name: &str, span: Span) -> Option<VariableId> {
        if let Some(&(name, storage)) =
            VERTEX_ARRAYS.iter().find(|row| row.0 == name && self.has_vertex_arrays(row.1))
        {
            return Some(self.vertex_array(name, storage, span));
        }
        let usable = |builtin: &'static BuiltinVariable| {
            let storage = self.storage_of_builtin(builtin)?;
            (self.language.has(builtin.gate) && !self.is_dropped(builtin, storage))
                .then_some((builtin, storage))
        };
        let (builtin, storage) =
            VARIABLES.iter().filter(|builtin| builtin.name == name).find_map(usable)?;
        Some(self.instantiate(builtin, storage, false, span))
    }

    pub(super) fn instantiate(
        &mut self,
        builtin: &'static BuiltinVariable,
        storage: Storage,
        per_vertex: bool,
        span: Span,
    ) -> VariableId {
        let key = (builtin.name, per_vertex.then_some(storage));
        if let Some(&id) = self.state.builtins.get(&key) {
            return id;
        }
        let ty = builtin.make_type(self.program, span);
        let ty = if per_vertex { ty.array(Length::Unsized) } else { ty };
        let is_patch = builtin.is(BuiltIn::TessLevelOuter) || builtin.is(BuiltIn::TessLevelInner);
        let qualifiers =
            Qualifiers { auxiliary: is_patch.then_some(Auxiliary::Patch), ..Qualifiers::default() };
        let id = self.add_variable(Variable {
            builtin: Some(builtin),
            per_vertex,
            ..Variable::new(builtin.name.into(), ty, storage, qualifiers, span)
        });
        self.state.builtins.insert(key, id);
        id
    }

    /// `gl_in` or `gl_out`. It has only a length: each of its members is an array of its own.
    pub(super) fn vertex_array(
        &mut self,
        name: &'static str,
        storage: Storage,
        span: Span,
    ) -> VariableId {
        if let Some(&id) = self.state.builtins.get(&(name, None)) {
            return id;
        }
        let ty = Type::Struct(self.program.new_struct("gl_PerVertex".into(), Vec::new(), true))
            .array(Length::Unsized);
        let id = self.add_variable(Variable {
            per_vertex: true,
            ..Variable::new(name.into(), ty, storage, Qualifiers::default(), span)
        });
        self.state.builtins.insert((name, None), id);
        id
    }

    /// The array that stands for this member of `gl_in` or `gl_out`.
    pub(super) fn vertex_member(&mut self, storage: Storage, name: &Name) -> Checked<VariableId> {
        let members = VARIABLES.iter().filter(|builtin| builtin.per_vertex);
        match members.clone().find(|builtin| builtin.name == &*name.text) {
            Some(builtin) if self.is_dropped(builtin, storage) => {
                self.fail(name.span, left_out(&name.text))
            }
            Some(builtin) => {
                self.require(builtin.gate, name.span, &format!("`{}`", name.text));
                Ok(self.instantiate(builtin, storage, self.has_vertex_arrays(storage), name.span))
            }
            None => {
                let message = format!("`gl_PerVertex` has no member `{}`", name.text);
                self.report.unknown(
                    name.span,
                    message,
                    &name.text,
                    members.map(|builtin| builtin.name),
                );
                Err(Reported)
            }
        }
    }

    /// `gl_MaxDrawBuffers` and its like, and `gl_WorkGroupSize`.
    pub(super) fn builtin_constant(&mut self, name: &Name) -> Option<Checked<ExprId>> {
        if &*name.text == "gl_WorkGroupSize" && self.stage == Stage::Compute {
            return Some(self.workgroup_size(name.span));
        }
        let (values, gate) = constants::find(&name.text)?;
        self.require(gate, name.span, &format!("`{}`", name.text));
        let bits = values.iter().map(|&value| value.into()).collect();
        Some(Ok(self.constant(Type::vector(Scalar::Int, values.len() as u8), bits, name.span)))
    }

    fn workgroup_size(&mut self, span: Span) -> Checked<ExprId> {
        if self.shader.input_layout.settings.is_empty() && !self.language.is_vulkan() {
            return self.fail(
                span,
                "`gl_WorkGroupSize` can only be used after `layout(local_size_x = ...) in;`",
            );
        }
        let axes =
            [(0, "gl_WorkGroupSize.x"), (1, "gl_WorkGroupSize.y"), (2, "gl_WorkGroupSize.z")].map(
                |(axis, name)| {
                    let size = self.shader.input_layout.number(Key::LocalSize(axis)).unwrap_or(1);
                    let size = self.constant(Type::UINT, [size.into()].into(), span);
                    let Some(constant_id) = self.shader.input_layout.number(Key::LocalSizeId(axis))
                    else {
                        return size;
                    };
                    let mut qualifiers = Qualifiers { is_const: true, ..Qualifiers::default() };
                    qualifiers.layout.assign(Key::ConstantId, Value::Number(constant_id), span);
                    let variable = Variable {
                        initializer: Some(size),
                        ..Variable::new(name.into(), Type::UINT, Storage::Global, qualifiers, span)
                    };
                    let id = *self
                        .state
                        .builtins
                        .entry((name, None))
                        .or_insert_with(|| self.program.add_variable(variable));
                    self.read_variable(id, span)
                },
            );
        Ok(self.node(ExprKind::Construct, axes.to_vec(), Type::vector(Scalar::Uint, 3), span))
    }

    /// Why there is no such built-in here, if there is one elsewhere.
    pub(super) fn explain_missing_builtin(&self, name: &str) -> Option<String> {
        let rows: Vec<_> = VARIABLES.iter().filter(|builtin| builtin.name == name).collect();
        Some(match rows.iter().find(|builtin| self.storage_of_builtin(builtin).is_some()) {
            Some(builtin) if self.language.has(builtin.gate) => left_out(name),
            Some(builtin) => format!("`{name}` {}", self.language.explain(builtin.gate)),
            None => {
                let stages = rows
                    .iter()
                    .map(|builtin| builtin.reads | builtin.writes)
                    .reduce(|a, b| a | b)?;
                format!(
                    "`{name}` exists only in {}, and this is a {} shader",
                    stages.describe(),
                    self.stage.long_name()
                )
            }
        })
    }

    /// Rules about built-ins that hold for the unit as a whole.
    pub(super) fn check_builtin_use(&mut self) {
        let outputs = || {
            self.shader
                .globals
                .iter()
                .map(|&id| &self.program[id])
                .filter(|it| it.storage == Storage::Output)
        };
        let written =
            |name: &str| outputs().find(|variable| &*variable.name == name && variable.is_written);
        let own_output = outputs().find(|variable| {
            variable.builtin.is_none() && variable.is_written && self.stage == Stage::Fragment
        });
        let colors: Vec<_> = [written("gl_FragColor"), written("gl_FragData"), own_output]
            .into_iter()
            .flatten()
            .collect();
        if let [first, second, ..] = colors[..] {
            self.report.conflict(
                second.span,
                format!("a shader cannot write both `{}` and `{}`", first.name, second.name),
                first.span,
            );
        }
        let length = |variable: &Variable| {
            variable
                .vertex_type()
                .part_count()
                .or(variable.needed_lengths.get(&Dimension::Own).copied())
        };
        let distances: Vec<_> = outputs()
            .filter(|it| matches!(&*it.name, "gl_ClipDistance" | "gl_CullDistance"))
            .collect();
        if distances.iter().filter_map(|variable| length(variable)).sum::<u32>()
            > MAX_CLIP_DISTANCES
        {
            self.report.error(
                distances[0].span,
                format!(
                    "there can be at most {MAX_CLIP_DISTANCES} clip and cull distances together"
                ),
            );
        }
    }

    /// What `name` means here, or an error that says why it means nothing.
    pub(super) fn lookup(&mut self, name: &Name) -> Checked<Symbol> {
        let Name { text, span } = name;
        if let Some(entry) = self.scopes.find(text) {
            return Ok(entry.symbol.clone());
        }
        if let Some(id) = self.builtin_variable(text, *span) {
            return Ok(Symbol::Variable(id));
        }
        if let Some(message) = self.explain_missing_builtin(text) {
            self.report.error(*span, message);
        } else if !self.skipped.contains(text) {
            let variables = self
                .scopes
                .names(|symbol| matches!(symbol, Symbol::Variable(_) | Symbol::Member(..)));
            let known = variables
                .chain(VARIABLES.iter().map(|builtin| builtin.name))
                .chain(["true", "false"]);
            self.report.unknown(*span, format!("`{text}` is not declared"), text, known);
        }
        Err(Reported)
    }
}

fn left_out(name: &str) -> String {
    format!("`{name}` was left out of this shader's `gl_PerVertex`")
}
