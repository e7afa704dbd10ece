//! Global variables: resources, shared and private memory. `interface` has inputs and outputs.

use core_pipeline::Slot;
use nir::{Access, Mode, Type, Variable};
use rspirv::spirv::{Decoration, Op, SourceLanguage, StorageClass};
use rustc_hash::FxHashSet;

use super::Translator;
use super::value::{Pointer, Root, Storage};
use crate::Result;
use crate::entry_point::EntryPoint;
use crate::module::{Id, Inst, Subject};

const ACCESS: [(Decoration, Access); 6] = [
    (Decoration::Coherent, Access::COHERENT),
    (Decoration::Volatile, Access::VOLATILE),
    (Decoration::Restrict, Access::RESTRICT),
    (Decoration::Aliased, Access::ALIASED),
    (Decoration::NonWritable, Access::NON_WRITEABLE),
    (Decoration::NonReadable, Access::NON_READABLE),
];

impl Translator<'_, '_> {
    /// Reads the types, constants and variables that come before the functions.
    pub(super) fn declare_globals(&mut self) -> Result<()> {
        let interface = self.entry_point.interface().iter().copied().collect();
        for inst in self.module.declarations() {
            self.declare_global(inst, &interface).map_err(|error| error.at(inst.span))?;
        }
        Ok(())
    }

    fn declare_global(&mut self, inst: &Inst, interface: &FxHashSet<Id>) -> Result<()> {
        match inst.op {
            Op::Variable => self.declare_variable(inst, interface.contains(&inst.result)),
            // An undefined pointer, say, is an error only if it is used.
            Op::Undef if self.value_type(inst.ty).is_err() => Ok(()),
            op if op.is_constant() || op == Op::Undef => self.declare_constant(inst),
            op if op.is_type() || op == Op::TypeForwardPointer => self.declare_type(inst),
            _ => Ok(()),
        }
    }

    /// The flags that a variable's or a member's decorations give to accesses of it.
    pub(super) fn access(&self, subject: Subject) -> Access {
        let mut access = Access::empty();
        for (decoration, flag) in ACCESS {
            access.set(flag, self.module.decoration(subject, decoration).is_some());
        }
        access
    }

    /// The definition of a type without its outer arrays.
    pub(super) fn innermost(&self, type_id: Id) -> Result<Inst<'_>> {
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
        let module = self.module;
        let type_id = self.pointee(inst.ty)?;
        let mut ty = self.variable_type(inst.ty)?;
        let class = StorageClass::from_u32(inst.arg(0))
            .ok_or_else(|| inst.error("unknown storage class"))?;
        let mode = match class {
            // It belongs to another entry point.
            StorageClass::Input | StorageClass::Output if !in_interface => return Ok(()),
            StorageClass::Input => Mode::ShaderIn,
            StorageClass::Output => Mode::ShaderOut,
            StorageClass::Uniform => {
                // This is how a storage buffer was declared before it had a class of its own.
                let block = self.innermost(type_id)?.result;
                if module.has(block, Decoration::BufferBlock) { Mode::Ssbo } else { Mode::Ubo }
            }
            StorageClass::StorageBuffer => Mode::Ssbo,
            StorageClass::PushConstant => Mode::PushConst,
            StorageClass::UniformConstant | StorageClass::AtomicCounter => Mode::Uniform,
            StorageClass::Workgroup => Mode::Shared,
            // It belongs to another entry point.
            StorageClass::TaskPayloadWorkgroupEXT if !self.shader.stage().is_mesh_shading() => {
                return Ok(());
            }
            StorageClass::TaskPayloadWorkgroupEXT => Mode::TaskPayload,
            StorageClass::Private => Mode::ShaderTemp,
            _ => return Err(inst.error(format!("the storage class {class:?} is not supported"))),
        };
        if class == StorageClass::AtomicCounter {
            ty = as_counters(&ty);
        }

        let subject = (inst.result, None);
        let decoration = |decoration| module.decoration(subject, decoration);
        let access = self.access(subject) | self.block_access(type_id)?;
        let initializer = self.initializer(inst)?;
        let mut variable = Variable {
            id: Some(self.shader.trace.at(inst.span)),
            desc_set: decoration(Decoration::DescriptorSet).unwrap_or(0),
            binding: decoration(Decoration::Binding),
            read_only_view: mode == Mode::Ssbo
                && access.contains(Access::NON_WRITEABLE)
                && self.is_from_hlsl(),
            is_shared_block: mode == Mode::Shared
                && module.has(self.innermost(type_id)?.result, Decoration::Block),
            access,
            initializer,
            ..Variable::new(module.name(subject), mode, ty)
        };
        let is_explicit = self.shader.stage() == core_pipeline::Stage::Fragment
            && mode == Mode::ShaderIn
            && self.is_explicit_input(inst.result);
        if is_explicit {
            variable.ty = Type::array(variable.ty, 3, None);
        }
        let storage = if matches!(mode, Mode::ShaderIn | Mode::ShaderOut) {
            self.declare_interface(variable, subject, type_id)?
        } else {
            variable.offset = decoration(Decoration::Offset).unwrap_or(0);
            variable.uniform_location = decoration(Decoration::Location);
            Storage::Variable(self.shader.variables.add(variable))
        };
        let pointer = Pointer::to(Root::Storage(storage), access);
        self.globals.insert(inst.result, if is_explicit { pointer.child(0) } else { pointer });
        Ok(())
    }

    fn is_from_hlsl(&self) -> bool {
        let languages = [SourceLanguage::HLSL as u32, SourceLanguage::Slang as u32];
        self.module.declared(Op::Source).any(|inst| languages.contains(&inst.arg(0)))
    }

    fn initializer(&mut self, variable: &Inst) -> Result<Option<Vec<u64>>> {
        let Some(&id) = variable.args.get(1) else { return Ok(None) };
        let scalars = self.constant(id)?.scalars.to_vec();
        self.count_copied(scalars.len())?;
        Ok(Some(scalars))
    }

    /// Drops the unused members of `gl_PerVertex`, and the resources of the module's other entry
    /// points.
    pub(super) fn remove_foreign_variables(&mut self) {
        let mut used = vec![false; self.shader.variables.id_bound()];
        for function in &self.shader.functions {
            for instr in &function.instrs {
                if let nir::Op::Deref(nir::Deref::Var(var) | nir::Deref::Cast(var)) = instr.op {
                    used[var.0 as usize] = true;
                }
            }
            for var in &function.locals {
                used[var.0 as usize] = true;
            }
        }
        let is_only_entry_point = EntryPoint::all(self.module).count() == 1;
        let stays_unused = |variable: &Variable| match variable.location {
            // The user's own inputs and outputs are part of the interface, used or not.
            Some(Slot::Attribute(_) | Slot::Var(_) | Slot::Patch(_) | Slot::FragData(_)) => true,
            // An initialiser writes a built-in, and a captured one takes room in its buffer.
            Some(_) => variable.initializer.is_some() || !variable.xfb_places.is_empty(),
            // A local that no function lists is left from an abandoned attempt at one.
            None => is_only_entry_point && variable.mode != Mode::FunctionTemp,
        };
        self.shader.variables.retain(|id, variable| used[id.0 as usize] || stays_unused(variable));
    }
}

/// SPIR-V gives an atomic counter the type of a plain integer.
fn as_counters(ty: &Type) -> Type {
    match ty {
        Type::Array(array) => Type::array(as_counters(&array.element), array.length, None),
        _ => Type::AtomicUint,
    }
}
