//! Inputs and outputs.
//!
//! Each member of a struct or block may have its own location and interpolation, or be a built-in,
//! and a NIR variable has only one of each. So there is a variable for each member. An array of
//! structs becomes arrays of its members: `v[i].colour` is element `i` of the variable `v.colour`.

mod feedback;

use std::ops::Range;

use core_pipeline::{Slot, Stage};
use core_source::Diagnostic;
use nir::{Interpolation, Mode, Sampling, Type, Variable};
use rspirv::spirv::{BuiltIn, Decoration};

use super::Translator;
use super::built_ins::{self, SystemValue};
use super::value::Storage;
use crate::Result;
use crate::module::{Id, Subject};

/// NIR packs varyings later, so they may start out wider than the hardware allows.
const MAX_LOCATIONS: u32 = 128;

/// SPIR-V has no decoration for `smooth`, so our GLSL front end gives such a colour this
/// `UserSemantic`.
const ALWAYS_SMOOTH: u32 = u32::from_le_bytes(*b"smoo");

/// Where the next member of an input or output goes.
#[derive(Default)]
struct Cursor {
    location: Option<u32>,
    /// The lengths of the arrays around the member, outermost first.
    arrays: Vec<u32>,
}

impl Translator<'_, '_> {
    pub(super) fn declare_interface(
        &mut self,
        mut variable: Variable,
        subject: Subject,
        type_id: Id,
    ) -> Result<Storage> {
        let has = |subject, decoration| self.module.decoration(subject, decoration).is_some();
        let first_member = (self.innermost(type_id)?.result, Some(0));
        let built_in =
            self.module.decoration(subject, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        variable.patch = has(subject, Decoration::Patch)
            || has(first_member, Decoration::Patch)
            || matches!(built_in, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
        // Where a stage sees several vertices, the outermost array has an element for each.
        let has_vertices = match self.shader.stage() {
            Stage::TessControl => true,
            Stage::Mesh => variable.mode == Mode::ShaderOut,
            Stage::TessEval | Stage::Geometry => variable.mode == Mode::ShaderIn,
            _ if has(subject, Decoration::ExplicitInterpAMD) => {
                self.shader.stage() == Stage::Fragment
            }
            _ => has(subject, Decoration::PerVertexKHR),
        };
        variable.per_vertex =
            has_vertices && !variable.patch && matches!(variable.ty, Type::Array(_));
        let is_output = variable.mode == Mode::ShaderOut;
        let storage = self.declare_member(variable, subject, type_id, &mut Cursor::default())?;
        if is_output {
            self.place_captured(&storage, subject, type_id)?;
        }
        Ok(storage)
    }

    /// Declares an input or output, or a member of one. `variable` has its type and what it
    /// inherits.
    fn declare_member(
        &mut self,
        mut variable: Variable,
        subject: Subject,
        type_id: Id,
        cursor: &mut Cursor,
    ) -> Result<Storage> {
        self.qualify(&mut variable, subject);

        let decoration = |decoration| self.module.decoration(subject, decoration);
        // In an array of blocks each member takes the slots of all its copies, so only the first
        // location counts. The array of vertices takes no slots.
        let mut lengths = cursor.arrays.iter().skip(variable.per_vertex.into());
        if lengths.all(|&length| length == 1) || cursor.location.is_none() {
            cursor.location = decoration(Decoration::Location).or(cursor.location);
        }
        if let Type::Struct(_) = variable.ty.without_arrays() {
            return self.declare_struct(variable, type_id, cursor);
        }

        let own_type = variable.ty.clone();
        for &length in cursor.arrays.iter().rev() {
            variable.ty = Type::array(variable.ty, length, None);
        }
        if let Some(number) = decoration(Decoration::BuiltIn) {
            let Some(built_in) = BuiltIn::from_u32(number) else {
                return Err(self.error_at(&variable, format!("{number} is no built-in")));
            };
            let stage = self.shader.stage();
            let Some(slot) = built_ins::slot_of(built_in, stage, variable.mode) else {
                let value = SystemValue { built_in, ty: own_type, sampling: variable.sampling };
                return Ok(Storage::SystemValue(value));
            };
            built_ins::place(&mut variable, slot, stage);
        } else {
            self.place_at_cursor(&mut variable, subject, cursor)?;
        }
        Ok(Storage::Variable(self.shader.variables.add(variable)))
    }

    /// Gives a variable that is no built-in its slots, and moves the cursor past them.
    fn place_at_cursor(
        &mut self,
        variable: &mut Variable,
        subject: Subject,
        cursor: &mut Cursor,
    ) -> Result<()> {
        let name = &variable.name;
        let Some(first) = cursor.location else {
            let message = format!("the input or output `{name}` has no location");
            return Err(self.error_at(variable, message));
        };
        let end = first.saturating_add(variable.slot_count());
        if end > MAX_LOCATIONS && !name.contains("gl_") {
            let message = format!("`{name}` goes past the last location, {}", MAX_LOCATIONS - 1);
            return Err(self.error_at(variable, message));
        }
        cursor.location = Some(end);

        let decoration = |decoration| self.module.decoration(subject, decoration).unwrap_or(0);
        let stage = self.shader.stage();
        // The second colour of dual-source blending has `Index` 1, and takes the next slot.
        let source = decoration(Decoration::Index);
        self.shader.info.fragment.color_is_dual_source |= source != 0 && stage == Stage::Fragment;
        let index = first.saturating_add(source);
        variable.location = Some(first_user_slot(variable, stage).offset(index));
        variable.component = saturate(decoration(Decoration::Component));
        Ok(())
    }

    /// Declares each member of a struct, or of an array of structs.
    fn declare_struct(
        &mut self,
        variable: Variable,
        type_id: Id,
        cursor: &mut Cursor,
    ) -> Result<Storage> {
        let outer_arrays = cursor.arrays.len();
        let mut ty = &variable.ty;
        while let Type::Array(array) = ty {
            cursor.arrays.push(array.length);
            ty = &array.element;
        }
        let Type::Struct(structure) = ty else { unreachable!("the caller found a struct") };
        let block = self.innermost(type_id)?.result;
        let member_types = self.module.definition(block)?.args;
        let struct_scalars = ty.scalar_count().max(1) as usize;

        let mut members = Vec::new();
        let mut scalars = 0..0;
        for ((field, &member_type), index) in structure.fields.iter().zip(member_types).zip(0..) {
            scalars = scalars.end..scalars.end + field.ty.scalar_count() as usize;
            let initializer = variable.initializer.as_deref();
            let member = Variable {
                name: member_name(&variable.name, &field.name),
                ty: field.ty.clone(),
                initializer: initializer.map(|all| part_of_each(all, struct_scalars, &scalars)),
                ..variable.clone()
            };
            members.push(self.declare_member(member, (block, Some(index)), member_type, cursor)?);
        }
        cursor.arrays.truncate(outer_arrays);
        Ok(Storage::Split(variable.ty, members.into()))
    }

    /// Applies the subject's own qualifiers, over those that the variable inherits.
    fn qualify(&self, variable: &mut Variable, subject: Subject) {
        let decoration = |decoration| self.module.decoration(subject, decoration);
        let has = |wanted| decoration(wanted).is_some();
        variable.per_primitive |= has(Decoration::PerPrimitiveEXT);
        if has(Decoration::PerVertexKHR) || has(Decoration::ExplicitInterpAMD) {
            variable.interpolation = Interpolation::Explicit;
        } else if has(Decoration::Flat) || variable.per_primitive {
            variable.interpolation = Interpolation::Flat;
        } else if has(Decoration::NoPerspective) {
            variable.interpolation = Interpolation::Noperspective;
        }
        if has(Decoration::Sample) {
            variable.sampling = Sampling::Sample;
        } else if has(Decoration::Centroid) {
            variable.sampling = Sampling::Centroid;
        }
        variable.always_smooth |= decoration(Decoration::UserSemantic) == Some(ALWAYS_SMOOTH);
        variable.invariant |= has(Decoration::Invariant);
        if let Some(stream) = decoration(Decoration::Stream) {
            variable.stream = saturate(stream);
        }
    }

    fn error_at(&self, variable: &Variable, message: String) -> Diagnostic {
        self.shader.trace.error(variable.id.unwrap_or_default(), message)
    }
}

fn first_user_slot(variable: &Variable, stage: Stage) -> Slot {
    match (stage, variable.mode) {
        (Stage::Vertex, Mode::ShaderIn) => Slot::Attribute(0),
        (Stage::Fragment, Mode::ShaderOut) => Slot::FragData(0),
        _ if variable.patch => Slot::Patch(0),
        _ => Slot::Var(0),
    }
}

fn member_name(parent: &str, field: &str) -> String {
    if parent.is_empty() || field.starts_with("gl_") {
        field.to_owned()
    } else {
        format!("{parent}.{field}")
    }
}

/// The scalars in `part` of each struct in an array of them, where one has `stride` scalars.
fn part_of_each(scalars: &[u64], stride: usize, part: &Range<usize>) -> Vec<u64> {
    let parts = scalars.chunks(stride).filter_map(|one| one.get(part.clone()));
    parts.flatten().copied().collect()
}

/// A number too large for a byte must not wrap round to a valid one.
fn saturate(number: u32) -> u8 {
    u8::try_from(number).unwrap_or(u8::MAX)
}
