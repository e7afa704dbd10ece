//! What task and mesh shaders add: outputs with an element for each primitive, and the payload.
//!
//! Like `gl_PerVertex`, the block `gl_MeshPerPrimitiveEXT` is not kept as one. Each of its members
//! is an array of its own.

use core_pipeline::Stage;
use core_source::Span;
use hir::{Auxiliary, Key, Length, Member, Qualifiers, Storage, Type, Variable, VariableId};
use preprocess::Reported;

use super::{Checked, Checker};
use crate::builtin::mesh::{INDICES, PRIMITIVE_MEMBERS};
use crate::builtin::variables::BuiltinVariable;
use crate::syntax::ast::{Block, Name};

pub const VERTEX_BLOCK: &str = "gl_MeshPerVertexEXT";
pub const VERTEX_ARRAY: &str = "gl_MeshVerticesEXT";
pub const PRIMITIVE_BLOCK: &str = "gl_MeshPerPrimitiveEXT";
const PRIMITIVE_ARRAY: &str = "gl_MeshPrimitivesEXT";

impl Checker<'_> {
    /// `gl_MeshPrimitivesEXT` or an array of indices, if `name` is one and this shader has it.
    pub(super) fn primitive_array(&mut self, name: &str, span: Span) -> Option<VariableId> {
        if self.stage != Stage::Mesh {
            return None;
        }
        if name == PRIMITIVE_ARRAY {
            return Some(self.primitive_output(PRIMITIVE_ARRAY, None, span));
        }
        let (row, _) = INDICES.iter().find(|(row, _)| row.name == name)?;
        Some(self.primitive_output(row.name, Some(row), span))
    }

    /// The variable that stands for a member of `gl_MeshPerPrimitiveEXT`.
    pub(super) fn primitive_member(&mut self, name: &Name) -> Checked<VariableId> {
        let Name { text, span } = name;
        let Some(row) = PRIMITIVE_MEMBERS.iter().find(|row| row.name == &**text) else {
            let message = format!("`{PRIMITIVE_BLOCK}` has no member `{text}`");
            self.report.unknown(*span, message, text, PRIMITIVE_MEMBERS.iter().map(|row| row.name));
            return Err(Reported);
        };
        let id = self.primitive_output(row.name, Some(row), *span);
        if !self.program[id].is_redeclared {
            self.require(row.gate, *span, &format!("`{text}`"));
        }
        Ok(id)
    }

    /// Made at its first mention. Without a row it is the block's array, which has only a length.
    fn primitive_output(
        &mut self,
        name: &'static str,
        row: Option<&BuiltinVariable>,
        span: Span,
    ) -> VariableId {
        let key = (name, Some(Storage::Output));
        if let Some(&id) = self.state.builtins.get(&key) {
            return id;
        }
        let element = match row {
            Some(row) => row.make_type(self.program, span),
            None => Type::Struct(self.program.new_struct(PRIMITIVE_BLOCK.into(), Vec::new(), true)),
        };
        let qualifiers =
            Qualifiers { auxiliary: Some(Auxiliary::PerPrimitive), ..Default::default() };
        let ty = element.array(Length::Unsized);
        let mut variable = Variable::new(name.into(), ty, Storage::Output, qualifiers, span);
        variable.builtin = row.map(|row| row.meaning);
        variable.per_vertex = true;
        let id = self.add_variable(variable);
        self.state.builtins.insert(key, id);
        id
    }

    pub(super) fn redeclare_primitive_block(&mut self, block: &Block, members: &[Member]) {
        let span = block.name.span;
        let instance = block.instance.as_ref().filter(|instance| {
            &*instance.name.text == PRIMITIVE_ARRAY && instance.dimensions.len() == 1
        });
        let Some(instance) = instance else {
            let wanted = format!("the instance name `{PRIMITIVE_ARRAY}[]`");
            return self.error(span, format!("`{PRIMITIVE_BLOCK}` must have {wanted}"));
        };
        for member in members {
            if let Some(row) = PRIMITIVE_MEMBERS.iter().find(|row| row.name == &*member.name) {
                let id = self.primitive_output(row.name, Some(row), member.span);
                self.program[id].is_redeclared = true;
            }
            if let Ok(id) = self.primitive_member(&Name::new(&member.name, member.span)) {
                self.retype_builtin(id, &member.ty, member.span);
            }
        }
        let id = self.primitive_output(PRIMITIVE_ARRAY, None, span);
        let ty = self.with_dimensions(self.program[id].ty.part(0), &instance.dimensions);
        if ty.is_array() {
            self.give_size(id, ty, span);
        }
    }

    /// Takes `new` as the redeclaration of an array of indices if it is one, and says whether it
    /// was.
    pub(super) fn redeclare_indices(&mut self, new: &Variable) -> bool {
        let found = self.primitive_array(&new.name, new.span);
        let Some(id) = found.filter(|&id| self.program[id].builtin.is_some()) else { return false };
        if new.storage == Storage::Output && new.ty.is_array() {
            self.retype_builtin(id, &new.ty.part(0), new.span);
            self.give_size(id, new.ty.clone(), new.span);
        } else {
            self.error(new.span, format!("`{}` must stay an `out` array", new.name));
        }
        true
    }

    /// What can be checked only when the whole unit has been read.
    pub(super) fn check_mesh_interface(&mut self) {
        let payloads = self.shader.globals_in(Storage::Payload, self.program);
        if let [first, second, ..] = payloads[..] {
            let message = "a shader can have only one `taskPayloadSharedEXT` variable";
            self.report.conflict(self.program[second].span, message, self.program[first].span);
        }
        let Some(primitive) = self.shader.output_layout.setting(Key::Primitive) else { return };
        for (row, mode) in &INDICES {
            if let Some(array) = self.shader.find(Storage::Output, row.name, self.program)
                && primitive.value != hir::Value::Mode(*mode)
            {
                let message = format!("`{}` does not go with `{}`", row.name, primitive.name);
                self.report.conflict(array.span, message, primitive.span);
            }
        }
    }
}
