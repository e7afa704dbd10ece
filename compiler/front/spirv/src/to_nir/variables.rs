//! Global variables. Inputs and outputs are split into one variable for each member of a struct or block.

use core_pipeline::{Slot, Stage};
use nir::{Access, Interpolation, Mode, Sampling, Type, Variable};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};

use super::Translator;
use super::built_ins::{self, Home, SystemValue};
use super::value::{Pointer, Root, Storage};
use crate::Result;
use crate::module::{Id, Inst, Subject};

/// NIR packs varyings later, so they may start out wider than the hardware allows.
const MAX_LOCATIONS: u32 = 128;

const ACCESS: [(Decoration, Access); 6] = [
    (Decoration::Coherent, Access::COHERENT),
    (Decoration::Volatile, Access::VOLATILE),
    (Decoration::Restrict, Access::RESTRICT),
    (Decoration::Aliased, Access::ALIASED),
    (Decoration::NonWritable, Access::NON_WRITEABLE),
    (Decoration::NonReadable, Access::NON_READABLE),
];

/// Where the next member of an input or output goes.
struct Cursor {
    location: Option<u32>,
    /// The lengths of the arrays around the member, outermost first.
    arrays: Vec<u32>,
}

impl Translator<'_, '_> {
    /// Reads the types, constants and variables that come before the functions.
    pub(super) fn declare_globals(&mut self, entry_point: Inst) -> Result<()> {
        let interface: rustc_hash::FxHashSet<Id> =
            entry_point.string(2).1.iter().copied().collect();
        for inst in self.module.insts.iter().take_while(|inst| inst.op != Op::Function) {
            match inst.op {
                Op::Variable => self.declare_variable(inst, interface.contains(&inst.result)),
                Op::Undef if self.value_type(inst.ty).is_err() => Ok(()),
                op if op.is_constant() || op == Op::Undef => self.declare_constant(inst),
                op if op.is_type() || op == Op::TypeForwardPointer => self.declare_type(inst),
                _ => Ok(()),
            }
            .map_err(|error| error.at(inst.span))?;
        }
        Ok(())
    }

    pub(super) fn access(&self, subject: Subject) -> Access {
        ACCESS
            .iter()
            .filter(|(decoration, _)| self.module.decoration(subject, *decoration).is_some())
            .map(|row| row.1)
            .collect()
    }

    /// The definition of a type without its outer arrays.
    fn innermost(&self, type_id: Id) -> Result<Inst<'_>> {
        let inst = self.module.definition(type_id)?;
        if matches!(inst.op, Op::TypeArray | Op::TypeRuntimeArray) {
            self.innermost(inst.arg(0))
        } else {
            Ok(inst)
        }
    }

    /// What all the members of a block promise.
    pub(super) fn block_access(&self, type_id: Id) -> Result<Access> {
        let block = self.innermost(type_id)?;
        let members =
            (0..block.args.len() as u32).map(|member| self.access((block.result, Some(member))));
        Ok(members.reduce(Access::intersection).unwrap_or_default())
    }

    fn declare_variable(&mut self, inst: &Inst, in_interface: bool) -> Result<()> {
        let (module, type_id) = (self.module, self.pointee(inst.ty)?);
        let mut ty = self.ty(type_id)?;
        let class = StorageClass::from_u32(inst.arg(0))
            .ok_or_else(|| inst.error("unknown storage class"))?;
        let mode = match class {
            StorageClass::Input | StorageClass::Output if !in_interface => return Ok(()),
            StorageClass::Input => Mode::ShaderIn,
            StorageClass::Output => Mode::ShaderOut,
            StorageClass::Uniform
                if module.has(self.innermost(type_id)?.result, Decoration::BufferBlock) =>
            {
                Mode::Ssbo
            }
            StorageClass::Uniform => Mode::Ubo,
            StorageClass::StorageBuffer => Mode::Ssbo,
            StorageClass::PushConstant => Mode::PushConst,
            StorageClass::UniformConstant | StorageClass::AtomicCounter => Mode::Uniform,
            StorageClass::Workgroup => Mode::Shared,
            StorageClass::Private => Mode::ShaderTemp,
            _ => return Err(inst.error(format!("the storage class {class:?} is not supported"))),
        };
        if class == StorageClass::AtomicCounter {
            ty = as_counters(&ty);
        }
        let subject = (inst.result, None);
        let decoration = |decoration| module.decoration(subject, decoration);
        let access = self.access(subject) | self.block_access(type_id)?;
        let initializer = inst.args.get(1).map(|&id| self.constant(id).cloned()).transpose()?;
        self.count_copied(initializer.as_ref().map_or(0, |constant| constant.scalars.len()))?;
        let variable = Variable {
            id: Some(self.shader.trace.at(inst.span)),
            desc_set: decoration(Decoration::DescriptorSet).unwrap_or(0),
            binding: decoration(Decoration::Binding),
            access,
            initializer: initializer.map(|constant| constant.scalars.to_vec()),
            ..Variable::new(module.name(subject), mode, ty)
        };
        let storage = if matches!(mode, Mode::ShaderIn | Mode::ShaderOut) {
            self.declare_interface(variable, subject, type_id)?
        } else {
            let offset = decoration(Decoration::Offset).unwrap_or(0);
            let uniform_location = decoration(Decoration::Location);
            Storage::Variable(self.shader.variables.add(Variable {
                offset,
                uniform_location,
                ..variable
            }))
        };
        self.globals.insert(inst.result, Pointer::to(Root::Storage(storage), access));
        Ok(())
    }

    fn declare_interface(
        &mut self,
        mut variable: Variable,
        subject: Subject,
        type_id: Id,
    ) -> Result<Storage> {
        let has = |subject, decoration| self.module.decoration(subject, decoration).is_some();
        variable.patch = has(subject, Decoration::Patch)
            || has((self.innermost(type_id)?.result, Some(0)), Decoration::Patch);
        let built_in =
            self.module.decoration(subject, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        variable.patch |=
            matches!(built_in, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
        let has_vertices = match self.shader.stage() {
            Stage::TessControl => true,
            Stage::TessEval | Stage::Geometry => variable.mode == Mode::ShaderIn,
            _ => has(subject, Decoration::PerVertexKHR),
        };
        variable.per_vertex =
            has_vertices && !variable.patch && matches!(variable.ty, Type::Array(_));
        self.declare_member(
            variable,
            subject,
            type_id,
            &mut Cursor { location: None, arrays: Vec::new() },
        )
    }

    /// Declares an input or output, or a member of one. `variable` has its type and what it inherits.
    fn declare_member(
        &mut self,
        mut variable: Variable,
        subject: Subject,
        type_id: Id,
        cursor: &mut Cursor,
    ) -> Result<Storage> {
        self.qualify(&mut variable, subject);
        let decoration = |decoration| self.module.decoration(subject, decoration);
        let copies = cursor
            .arrays
            .iter()
            .skip(variable.per_vertex.into())
            .fold(1u32, |n, length| n.saturating_mul(*length));
        // In an array of blocks each member takes the slots of all its copies, so only the first location counts.
        if copies == 1 || cursor.location.is_none() {
            cursor.location = decoration(Decoration::Location).or(cursor.location);
        }
        let is_captured =
            variable.mode == Mode::ShaderOut && decoration(Decoration::Offset).is_some();
        if is_captured && self.has_mode(ExecutionMode::Xfb) {
            let message = format!(
                "transform feedback is not supported, and `{}` is captured by it",
                variable.name
            );
            let error = self.shader.trace.error(variable.id.unwrap_or_default(), message);
            return Err(error.with_help(
                "without its xfb_offset, or the decoration Offset, the rest will compile",
            ));
        }
        if let Type::Struct(_) = variable.ty.without_arrays() {
            return self.declare_struct(variable, type_id, cursor);
        }
        let own_type = variable.ty.clone();
        variable.ty = cursor
            .arrays
            .iter()
            .rev()
            .fold(variable.ty, |ty, &length| Type::array(ty, length, None));
        let stage = self.shader.stage();
        let error =
            |message: String| self.shader.trace.error(variable.id.unwrap_or_default(), message);
        if let Some(number) = decoration(Decoration::BuiltIn) {
            let built_in = BuiltIn::from_u32(number)
                .ok_or_else(|| error(format!("{number} is no built-in")))?;
            match built_ins::home(built_in, stage, variable.mode) {
                Home::Slot(slot) => built_ins::place(&mut variable, slot, stage),
                Home::SystemValue => {
                    let value = SystemValue { built_in, ty: own_type, sampling: variable.sampling };
                    return Ok(Storage::SystemValue(value));
                }
            }
        } else {
            let name = &variable.name;
            let first = cursor
                .location
                .ok_or_else(|| error(format!("the input or output `{name}` has no location")))?;
            let end = first.saturating_add(variable.slot_count());
            if end > MAX_LOCATIONS && !name.contains("gl_") {
                return Err(error(format!(
                    "`{name}` goes past the last location, {}",
                    MAX_LOCATIONS - 1
                )));
            }
            cursor.location = Some(end);
            let source = decoration(Decoration::Index).unwrap_or(0);
            self.shader.info.fragment.color_is_dual_source |=
                source != 0 && stage == Stage::Fragment;
            let index = first.saturating_add(source);
            variable.location = Some(first_user_slot(&variable, stage).offset(index));
            variable.component =
                decoration(Decoration::Component).unwrap_or(0).min(u8::MAX.into()) as u8;
        }
        Ok(Storage::Variable(self.shader.variables.add(variable)))
    }

    fn declare_struct(
        &mut self,
        variable: Variable,
        type_id: Id,
        cursor: &mut Cursor,
    ) -> Result<Storage> {
        let (outer_arrays, mut ty) = (cursor.arrays.len(), &variable.ty);
        while let Type::Array(array) = ty {
            cursor.arrays.push(array.length);
            ty = &array.element;
        }
        let (Type::Struct(structure), block) = (ty, self.innermost(type_id)?.result) else {
            unreachable!()
        };
        let member_types = self.module.definition(block)?.args;
        let copies: Vec<&[u64]> = variable
            .initializer
            .iter()
            .flat_map(|all| all.chunks(ty.scalar_count().max(1) as usize))
            .collect();
        let (mut members, mut scalars) = (Vec::new(), 0..0);
        for ((field, &member_type), index) in structure.fields.iter().zip(member_types).zip(0..) {
            scalars = scalars.end..scalars.end + field.ty.scalar_count() as usize;
            let initializer = copies
                .iter()
                .filter_map(|copy| copy.get(scalars.clone()))
                .flatten()
                .copied()
                .collect();
            let is_plain = variable.name.is_empty() || field.name.starts_with("gl_");
            let member = Variable {
                name: if is_plain {
                    field.name.clone()
                } else {
                    format!("{}.{}", variable.name, field.name)
                },
                ty: field.ty.clone(),
                initializer: variable.initializer.is_some().then_some(initializer),
                ..variable.clone()
            };
            members.push(self.declare_member(member, (block, Some(index)), member_type, cursor)?);
        }
        cursor.arrays.truncate(outer_arrays);
        Ok(Storage::Split(variable.ty, members.into()))
    }

    fn qualify(&self, variable: &mut Variable, subject: Subject) {
        let has = |decoration| self.module.decoration(subject, decoration).is_some();
        let interpolations = [
            (Decoration::PerVertexKHR, Interpolation::Explicit),
            (Decoration::Flat, Interpolation::Flat),
            (Decoration::NoPerspective, Interpolation::Noperspective),
        ];
        let samplings =
            [(Decoration::Sample, Sampling::Sample), (Decoration::Centroid, Sampling::Centroid)];
        variable.interpolation = interpolations
            .iter()
            .find(|row| has(row.0))
            .map_or(variable.interpolation, |row| row.1);
        variable.sampling =
            samplings.iter().find(|row| has(row.0)).map_or(variable.sampling, |row| row.1);
        // SPIR-V has no decoration for `smooth`, so our GLSL front end gives such a colour this semantic.
        let semantic = self.module.decoration(subject, Decoration::UserSemantic);
        variable.always_smooth |= semantic == Some(u32::from_le_bytes(*b"smoo"));
        variable.invariant |= has(Decoration::Invariant);
        variable.stream = self
            .module
            .decoration(subject, Decoration::Stream)
            .map_or(variable.stream, |s| s.min(u8::MAX.into()) as u8);
    }

    /// Drops the unused members of `gl_PerVertex`, and the resources of the module's other entry points.
    pub(super) fn remove_foreign_variables(&mut self) {
        let mut used = vec![false; self.shader.variables.id_bound()];
        for instr in self.shader.functions.iter().flat_map(|function| &function.instrs) {
            if let nir::Op::Deref(nir::Deref::Var(var) | nir::Deref::Cast(var)) = instr.op {
                used[var.0 as usize] = true;
            }
        }
        self.shader
            .functions
            .iter()
            .flat_map(|function| &function.locals)
            .for_each(|var| used[var.0 as usize] = true);
        let is_alone = self.module.declared(Op::EntryPoint).count() == 1;
        self.shader.variables.retain(|id, variable| {
            used[id.0 as usize]
                || match variable.location {
                    Some(
                        Slot::Attribute(_) | Slot::Var(_) | Slot::Patch(_) | Slot::FragData(_),
                    ) => true,
                    Some(_) => variable.initializer.is_some(),
                    None => is_alone && variable.mode != Mode::FunctionTemp,
                }
        });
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

fn as_counters(ty: &Type) -> Type {
    match ty {
        Type::Array(array) => Type::array(as_counters(&array.element), array.length, None),
        _ => Type::AtomicUint,
    }
}
