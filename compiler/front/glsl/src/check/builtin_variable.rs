//! Built-in variables and constants. Each is added to the program when the shader first names it.
//!
//! `gl_PerVertex` is not kept as a block: each of its members is a variable of its own, and an
//! array where the stage has `gl_in` or `gl_out`.

use core_pipeline::Stage;
use core_source::Span;
use hir::{
    Auxiliary, Builtin, Dimension, ExprId, ExprKind, Key, Length, Qualifiers, Scalar, Storage,
    Type, Value, Variable, VariableId,
};
use preprocess::Reported;
use rspirv::spirv::BuiltIn;

use super::{Checked, Checker};
use crate::builtin::Stages;
use crate::builtin::constants::{self, MAX_CLIP_DISTANCES};
use crate::builtin::rays;
use crate::builtin::variables::{self, BuiltinVariable};
use crate::syntax::ast::Name;

const WORKGROUP_AXES: [&str; 3] =
    ["gl_WorkGroupSize.x", "gl_WorkGroupSize.y", "gl_WorkGroupSize.z"];

impl Checker<'_> {
    /// `None` if this stage does not have it.
    fn storage_of_builtin(&self, builtin: &BuiltinVariable) -> Option<Storage> {
        if builtin.meaning == Builtin::Uniform {
            Some(Storage::Uniform)
        } else if builtin.reads.includes(self.stage) {
            Some(Storage::Input)
        } else if builtin.writes.includes(self.stage) {
            Some(Storage::Output)
        } else {
            None
        }
    }

    /// Whether a redeclaration of `gl_PerVertex` has left it out.
    fn is_left_out(&self, builtin: &BuiltinVariable, storage: Storage) -> bool {
        let Some(kept) = self.state.vertex_members.get(&storage) else { return false };
        builtin.per_vertex && !kept.iter().any(|name| &**name == builtin.name)
    }

    /// The name of this stage's array of `gl_PerVertex` inputs or outputs, if it has one.
    pub(super) fn vertex_array_name(&self, storage: Storage) -> Option<&'static str> {
        let name = match (storage, self.stage) {
            (Storage::Input, _) => "gl_in",
            (_, Stage::Mesh) => super::mesh::VERTEX_ARRAY,
            _ => "gl_out",
        };
        self.has_vertex_arrays(storage).then_some(name)
    }

    /// The built-in variable with this name, if this shader has it.
    pub(super) fn builtin_variable(&mut self, name: &str, span: Span) -> Option<VariableId> {
        for storage in [Storage::Input, Storage::Output] {
            if let Some(array) = self.vertex_array_name(storage)
                && array == name
            {
                return Some(self.vertex_array(array, storage, span));
            }
        }
        if let Some(array) = self.primitive_array(name, span) {
            return Some(array);
        }
        for builtin in variables::named(name) {
            if let Some(storage) = self.storage_of_builtin(builtin)
                && self.language.has(builtin.gate)
                && !self.is_left_out(builtin, storage)
            {
                return Some(self.instantiate(builtin, storage, false, span));
            }
        }
        None
    }

    /// The variable for a row of the table, which is made now if this is its first mention.
    fn instantiate(
        &mut self,
        builtin: &BuiltinVariable,
        storage: Storage,
        per_vertex: bool,
        span: Span,
    ) -> VariableId {
        let key = (builtin.name, per_vertex.then_some(storage));
        if let Some(&id) = self.state.builtins.get(&key) {
            return id;
        }
        let mut ty = builtin.make_type(self.program, span);
        if per_vertex {
            ty = ty.array(Length::Unsized);
        }
        let mut variable =
            Variable::new(builtin.name.into(), ty, storage, Qualifiers::default(), span);
        variable.builtin = Some(builtin.meaning);
        variable.per_vertex = per_vertex;
        if variable.is_builtin(BuiltIn::TessLevelOuter)
            || variable.is_builtin(BuiltIn::TessLevelInner)
        {
            variable.qualifiers.auxiliary = Some(Auxiliary::Patch);
        }
        let id = self.add_variable(variable);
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
        let block = self.program.new_struct("gl_PerVertex".into(), Vec::new(), true);
        let ty = Type::Struct(block).array(Length::Unsized);
        let mut variable = Variable::new(name.into(), ty, storage, Qualifiers::default(), span);
        variable.per_vertex = true;
        let id = self.add_variable(variable);
        self.state.builtins.insert((name, None), id);
        id
    }

    /// The variable that stands for this member of `gl_PerVertex`.
    pub(super) fn vertex_member(&mut self, storage: Storage, name: &Name) -> Checked<VariableId> {
        let Name { text, span } = name;
        let Some(builtin) = variables::vertex_members().find(|row| row.name == &**text) else {
            let message = format!("`gl_PerVertex` has no member `{text}`");
            let known = variables::vertex_members().map(|row| row.name);
            self.report.unknown(*span, message, text, known);
            return Err(Reported);
        };
        if self.is_left_out(builtin, storage) {
            return self.fail(*span, left_out(text));
        }
        self.require(builtin.gate, *span, &format!("`{text}`"));
        Ok(self.instantiate(builtin, storage, self.has_vertex_arrays(storage), *span))
    }

    /// `gl_MaxDrawBuffers` and its like, and `gl_WorkGroupSize`. `None` for any other name.
    pub(super) fn builtin_constant(&mut self, name: &Name) -> Option<Checked<ExprId>> {
        if &*name.text == "gl_WorkGroupSize" && self.stage.has_workgroups() {
            return Some(self.workgroup_size(name.span));
        }
        let (scalar, (values, gate)) = match rays::constant(&name.text) {
            Some(found) => (Scalar::Uint, found),
            None => (Scalar::Int, constants::find(&name.text)?),
        };
        self.require(gate, name.span, &format!("`{}`", name.text));
        let ty = Type::vector(scalar, values.len() as u8);
        let scalars = values.iter().map(|&value| value.into()).collect();
        Some(Ok(self.program.add_literal(ty, scalars, name.span)))
    }

    fn workgroup_size(&mut self, span: Span) -> Checked<ExprId> {
        if self.shader.input_layout.settings.is_empty() && !self.language.is_vulkan() {
            let message =
                "`gl_WorkGroupSize` can only be used after `layout(local_size_x = ...) in;`";
            return self.fail(span, message);
        }
        let axes = (0..3).map(|axis| self.workgroup_axis(axis, span)).collect();
        Ok(self.node(ExprKind::Construct, axes, Type::vector(Scalar::Uint, 3), span))
    }

    /// A number, or after `local_size_x_id` and its like a specialisation constant.
    fn workgroup_axis(&mut self, axis: u8, span: Span) -> ExprId {
        let layout = &self.shader.input_layout;
        let constant_id = layout.number(Key::LocalSizeId(axis));
        let size = layout.number(Key::LocalSize(axis)).unwrap_or(1);
        let size = self.literal(Scalar::Uint, size.into(), span);
        let Some(constant_id) = constant_id else { return size };
        let name = WORKGROUP_AXES[usize::from(axis)];
        let id = *self.state.builtins.entry((name, None)).or_insert_with(|| {
            let mut qualifiers = Qualifiers { is_const: true, ..Qualifiers::default() };
            qualifiers.layout.assign(Key::ConstantId, Value::Number(constant_id), span);
            let mut variable =
                Variable::new(name.into(), Type::UINT, Storage::Global, qualifiers, span);
            variable.initializer = Some(size);
            self.program.variables.push(variable)
        });
        self.program.add_use(id, span)
    }

    /// Why there is no such built-in here, if there is one elsewhere.
    pub(super) fn explain_missing_builtin(&self, name: &str) -> Option<String> {
        if name.starts_with("gl_") && name.contains("OpacityMicromap") {
            return Some(format!("`{name}` is for opacity micromaps, which are not supported"));
        }
        let mut elsewhere = Stages::empty();
        for builtin in variables::named(name) {
            if self.storage_of_builtin(builtin).is_none() {
                elsewhere |= builtin.reads | builtin.writes;
            } else if self.language.has(builtin.gate) {
                return Some(left_out(name));
            } else {
                return Some(format!("`{name}` {}", self.language.explain(builtin.gate)));
            }
        }
        if elsewhere.is_empty() {
            return None;
        }
        let stages = elsewhere.describe();
        let stage = self.stage.long_name();
        Some(format!("`{name}` exists only in {stages}, and this is a {stage} shader"))
    }

    /// A fragment shader writes `gl_FragColor`, `gl_FragData` or its own outputs, and only one
    /// kind.
    pub(super) fn check_color_outputs(&mut self) {
        if self.stage != Stage::Fragment {
            return;
        }
        let is_written_output = |it: &&Variable| it.storage == Storage::Output && it.is_written;
        let written = || self.shader.variables(self.program).filter(is_written_output);
        let color = written().find(|variable| &*variable.name == "gl_FragColor");
        let data = written().find(|variable| &*variable.name == "gl_FragData");
        let own = written().find(|variable| variable.builtin.is_none());
        let kinds: Vec<&Variable> = [color, data, own].into_iter().flatten().collect();
        if let [first, second, ..] = kinds[..] {
            let message =
                format!("a shader cannot write both `{}` and `{}`", first.name, second.name);
            self.report.conflict(second.span, message, first.span);
        }
    }

    pub(super) fn check_distance_count(&mut self) {
        let is_distance = |it: &&Variable| {
            it.storage == Storage::Output
                && matches!(&*it.name, "gl_ClipDistance" | "gl_CullDistance")
        };
        let arrays: Vec<&Variable> =
            self.shader.variables(self.program).filter(is_distance).collect();
        let mut count = 0;
        for array in &arrays {
            let declared = array.vertex_type().part_count();
            count += declared.or(array.needed_length(Dimension::Own)).unwrap_or(0);
        }
        if count > MAX_CLIP_DISTANCES {
            let message = format!(
                "there can be at most {MAX_CLIP_DISTANCES} clip and cull distances together"
            );
            self.error(arrays[0].span, message);
        }
    }
}

fn left_out(name: &str) -> String {
    format!("`{name}` was left out of this shader's `gl_PerVertex`")
}
