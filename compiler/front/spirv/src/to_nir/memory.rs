//! Pointers, loads and stores.
//!
//! An access chain emits nothing: it only makes a [`Pointer`]'s path longer. Each load or store
//! then follows the path from its root, with a `deref` instruction for each step. NIR loads only
//! scalars and vectors, so anything larger is taken apart.

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Diagnostic;
use nir::{Access, BaseType, Indices, Intrinsic, Mode, Sampling, Shape, Src, Type, Variable};
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op};

use super::Translator;
use super::built_ins::load_system_value;
use super::cooperative::PackedElement;
use super::types::child_of;
use super::value::{Index, Pointer, Root, Storage, Val};
use crate::Result;
use crate::module::{Id, Inst};

/// A pointer, followed as far as the current point of the program.
#[derive(Clone)]
enum Place {
    Deref(Src),
    /// Inside a split variable, with the array indices that its members have yet to take.
    Split(Rc<[Storage]>, Vec<Src>),
    /// A system value or a part of one.
    Value(Src),
}

impl Translator<'_, '_> {
    pub(super) fn pointer(&mut self, id: Id) -> Result<Pointer> {
        if let Some(pointer) = self.variable_pointers.chosen(id) {
            return Ok(pointer.clone());
        }
        match self.value(id)? {
            Val::Pointer(pointer) => Ok(pointer),
            // An address in a buffer, which is a 64-bit number until it is used.
            Val::Vector(_) => {
                let var = self.describe_pointee(self.module.type_of(id)?)?;
                Ok(Pointer::to(Root::Address(id, var), self.shader.variables[var].access))
            }
            _ => Err(Diagnostic::error(format!("%{id} must be a pointer"))),
        }
    }

    /// A variable that has no storage, and stands for what is at any address of this type.
    fn describe_pointee(&mut self, pointer_type: Id) -> Result<nir::VarId> {
        if let Some(&var) = self.pointees.get(&pointer_type) {
            return Ok(var);
        }
        let pointee = self.pointee(pointer_type)?;
        let name = self.module.name((pointee, None));
        let mut variable = Variable::new(name, Mode::Global, self.ty(pointee)?);
        variable.access = self.block_access(pointee)?;
        let var = self.shader.variables.add(variable);
        self.pointees.insert(pointer_type, var);
        Ok(var)
    }

    /// The place of a whole variable, or of its element at `indices`.
    fn enter(&mut self, storage: &Storage, indices: Vec<Src>, access: Access) -> Result<Place> {
        // Any mention of a per-sample input turns sample shading on, so this cannot wait for
        // `gather_info`.
        let is_per_sample = match storage {
            Storage::Variable(var) => self.shader.variables[*var].sampling == Sampling::Sample,
            Storage::SystemValue(value) => value.is_per_sample(),
            Storage::Split(..) => false,
        };
        self.shader.info.uses_sample_shading |=
            is_per_sample && self.shader.stage() == Stage::Fragment;
        Ok(match storage {
            Storage::Variable(var) => {
                let mut deref = self.b.deref_var(*var);
                for index in indices {
                    deref = self.b.deref_array(deref, index);
                }
                Place::Deref(deref)
            }
            Storage::Split(_, members) => Place::Split(members.clone(), indices),
            Storage::SystemValue(value) => {
                // Shaders that demote often leave out the `Volatile` that they need, so Mesa
                // supplies it too.
                let may_be_demoted = value.built_in == BuiltIn::HelperInvocation
                    && self.has_capability(Capability::DemoteToHelperInvocation);
                let is_volatile = access.contains(Access::VOLATILE) || may_be_demoted;
                Place::Value(load_system_value(&mut self.b, &self.shader.info, value, is_volatile)?)
            }
        })
    }

    /// Takes one step from a place of type `ty`, to a field, an element or a component.
    fn descend(&mut self, place: Place, ty: &Type, index: Index) -> Result<(Place, Type)> {
        self.check_size()?;
        if let Type::Struct(_) = ty {
            let Index::Constant(field) = index else {
                return Err(Diagnostic::error("a struct's index must be constant"));
            };
            let child_type = child_of(ty, field)?;
            let child = match place {
                Place::Deref(parent) => Place::Deref(self.b.deref_struct(parent, field)),
                Place::Split(members, indices) => {
                    self.enter(&members[field as usize], indices, Access::empty())?
                }
                Place::Value(_) => return Err(Diagnostic::error("a built-in has the wrong type")),
            };
            return Ok((child, child_type));
        }
        let index = self.index_value(index)?;
        let child = match place {
            Place::Deref(parent) => Place::Deref(self.b.deref_array(parent, index)),
            Place::Split(members, mut indices) => {
                indices.push(index);
                Place::Split(members, indices)
            }
            Place::Value(value) => Place::Value(self.pick_component(value, index)),
        };
        Ok((child, child_of(ty, 0)?))
    }

    pub(super) fn index(&self, id: Id) -> Result<Index> {
        let is_constant = self.constants.contains_key(&id);
        Ok(if is_constant { Index::Constant(self.integer(id)?) } else { Index::Value(id) })
    }

    pub(super) fn index_value(&mut self, index: Index) -> Result<Src> {
        Ok(match index {
            Index::Constant(index) => self.b.uint(index),
            Index::Computed(index) => index,
            Index::Value(id) => {
                let index = self.vector(id)?;
                self.b.resize(index, BaseType::Int, 32)
            }
        })
    }

    /// Emits the derefs for a pointer. Gives the place that it points at, and the type there.
    fn follow(&mut self, pointer: &Pointer) -> Result<(Place, Type)> {
        if pointer.element.is_some() {
            let message = "a narrow element of a cooperative matrix can only be loaded and stored";
            return Err(Diagnostic::error(message));
        }
        let (root, ty) = match &pointer.root {
            Root::Storage(storage) => {
                let ty = match storage {
                    Storage::Variable(var) => self.shader.variables[*var].ty.clone(),
                    Storage::SystemValue(value) => value.ty.clone(),
                    Storage::Split(ty, _) => ty.clone(),
                };
                (self.enter(storage, Vec::new(), pointer.access)?, ty)
            }
            Root::Param(index, ty) => (Place::Deref(self.b.load_param(*index)), ty.clone()),
            Root::Address(id, var) => {
                let address = self.vector(*id)?;
                self.enter_address(address, *var)
            }
        };
        self.walk(root, ty, &pointer.path)
    }

    fn enter_address(&mut self, address: Src, described_by: nir::VarId) -> (Place, Type) {
        let deref = self.b.deref_cast(address, described_by);
        (Place::Deref(deref), self.shader.variables[described_by].ty.clone())
    }

    fn walk(&mut self, mut place: Place, mut ty: Type, path: &[Index]) -> Result<(Place, Type)> {
        for &index in path {
            (place, ty) = self.descend(place, &ty, index)?;
        }
        Ok((place, ty))
    }

    /// The 64-bit address that a deref into a buffer stands for.
    pub(super) fn address_of(&mut self, deref: Src) -> Val {
        Val::Vector(self.b.simple(Intrinsic::DerefAddress, &[deref], Shape::new(1, 64)))
    }

    pub(super) fn typed_deref(&mut self, pointer: &Pointer) -> Result<(Src, Type)> {
        match self.follow(pointer)? {
            (Place::Deref(deref), ty) => Ok((deref, ty)),
            _ => Err(Diagnostic::error(
                "a built-in or a whole interface block cannot be used as a pointer here",
            )),
        }
    }

    pub(super) fn deref(&mut self, pointer: &Pointer) -> Result<Src> {
        Ok(self.typed_deref(pointer)?.0)
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Result<Val> {
        if let Some(element) = pointer.element {
            return self.load_element(pointer, element);
        }
        let (place, ty) = self.follow(pointer)?;
        self.load_from(place, &ty, pointer)
    }

    fn load_from(&mut self, place: Place, ty: &Type, pointer: &Pointer) -> Result<Val> {
        match (&place, ty.shape()) {
            _ if matches!(ty, Type::Image(_) | Type::Sampler) => Ok(Val::Pointer(pointer.clone())),
            _ if *ty == Type::RayQuery => Err(Diagnostic::error("a ray query cannot be copied")),
            (Place::Deref(deref), Some(shape)) => {
                Ok(Val::Vector(self.b.load_deref(*deref, shape, pointer.access)))
            }
            (Place::Value(value), Some(_)) => Ok(Val::Vector(*value)),
            _ => Val::composite(ty, |index, _| {
                let (child, child_type) =
                    self.descend(place.clone(), ty, Index::Constant(index))?;
                self.load_from(child, &child_type, &pointer.child(index))
            }),
        }
    }

    pub(super) fn store(&mut self, pointer: &Pointer, value: &Val) -> Result<()> {
        if let Some(element) = pointer.element {
            return self.store_element(pointer, element, value);
        }
        let (place, ty) = self.follow(pointer)?;
        self.store_to(place, &ty, value, pointer.access)
    }

    fn store_to(&mut self, place: Place, ty: &Type, value: &Val, access: Access) -> Result<()> {
        match (&place, value) {
            (Place::Deref(deref), Val::Vector(value)) => self.b.store_deref(*deref, *value, access),
            (_, Val::Composite(children)) => {
                for (child, index) in children.iter().zip(0..) {
                    let (place, child_type) =
                        self.descend(place.clone(), ty, Index::Constant(index))?;
                    self.store_to(place, &child_type, child, access)?;
                }
            }
            (_, Val::Vector(_)) => {
                return Err(Diagnostic::error("a system value cannot be written"));
            }
            _ => {
                let message = "storing an image, a sampler or a pointer is not supported";
                return Err(Diagnostic::error(message));
            }
        }
        Ok(())
    }

    /// The pointer operand of a load or store, with what its memory operands and the members that
    /// it covers add.
    pub(super) fn accessed(&mut self, id: Id, operands: Access) -> Result<Pointer> {
        let mut pointer = self.pointer(id)?;
        let pointee = self.pointee_of(id)?;
        pointer.access |= operands | self.member_demands(pointee)?;
        Ok(pointer)
    }

    pub(super) fn load_instruction(&mut self, inst: &Inst) -> Result<Val> {
        let operands = self.memory_operands(inst, &mut inst.args_from(1))?;
        self.make_visible(inst.arg(0), operands)?;
        let pointer = self.accessed(inst.arg(0), operands.access)?;
        self.checked_load(inst.arg(0), pointer)
    }

    /// Loads through `pointer`, which is the value of `id`, unless the result would be too large.
    fn checked_load(&mut self, id: Id, pointer: Pointer) -> Result<Val> {
        match self.value_type(self.pointee_of(id)?)? {
            Type::Image(_) | Type::Sampler => Ok(Val::Pointer(pointer)),
            _ => self.load(&pointer),
        }
    }

    /// `OpStore` and `OpCopyMemory`.
    pub(super) fn store_instruction(&mut self, inst: &Inst) -> Result<()> {
        let mut words = inst.args_from(2);
        let of_target = self.memory_operands(inst, &mut words)?;
        let value = if inst.op == Op::Store {
            self.data(inst.arg(1))?
        } else {
            // A second mask is the source's; without one, the first serves both.
            let of_source =
                if words.is_empty() { of_target } else { self.memory_operands(inst, &mut words)? };
            self.make_visible(inst.arg(1), of_source)?;
            let source = self.accessed(inst.arg(1), of_source.access)?;
            self.checked_load(inst.arg(1), source)?
        };
        let pointer = self.accessed(inst.arg(0), of_target.access)?;
        self.store(&pointer, &value)?;
        self.make_available(inst.arg(0), of_target)
    }

    /// Adds `indices` to the path of `pointer`, which is the value of `base`. The SPIR-V type is
    /// followed along, since a member's decorations are on the struct that has it.
    fn extend(&self, mut pointer: Pointer, base: Id, indices: &[Id]) -> Result<Pointer> {
        let mut ty = self.module.definition(self.pointee_of(base)?)?;
        for &id in indices {
            let index = self.index(id)?;
            match self.matrices.get(&ty.result) {
                Some(&matrix) if matrix.is_packed() => {
                    pointer.element = Some(PackedElement { matrix, index });
                }
                _ => pointer.path.push(index),
            }
            pointer.access |= self.uniformity(id);
            match (ty.op, index) {
                (Op::TypeStruct, Index::Constant(member)) => {
                    pointer.access |= self.access((ty.result, Some(member)));
                    ty = self.module.definition(ty.arg(member as usize))?;
                }
                (Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray, _) => {
                    ty = self.module.definition(ty.arg(0))?;
                }
                _ => {}
            }
        }
        Ok(pointer)
    }

    pub(super) fn access_chain(&mut self, inst: &Inst) -> Result<Val> {
        let base = self.pointer(inst.arg(0))?;
        self.extend(base, inst.arg(0), inst.args_from(1)).map(Val::Pointer)
    }

    /// `OpPtrAccessChain`, which first steps a buffer address by whole elements.
    pub(super) fn address_chain(&mut self, inst: &Inst) -> Result<Val> {
        let base_id = inst.arg(0);
        let pointer_type = self.module.type_of(base_id)?;
        // Of all pointer types only an address is the type of a value, so this refuses the rest.
        self.ty(pointer_type)?;
        let stride = self.module.decoration((pointer_type, None), Decoration::ArrayStride);
        let Some(stride) = stride else {
            return Err(inst.error("OpPtrAccessChain needs a pointer type with an ArrayStride"));
        };
        let [base, element] = self.vectors(inst.args)?;
        let element = self.b.resize(element, BaseType::Int, 64);
        let offset = self.b.alu_imm(nir::AluOp::Imul, element, stride.into());
        let address = self.b.iadd(base, offset);

        let var = self.describe_pointee(pointer_type)?;
        let (root, ty) = self.enter_address(address, var);
        let start = Pointer::to(Root::Address(base_id, var), Access::empty());
        let path = self.extend(start, base_id, inst.args_from(2))?.path;
        let (Place::Deref(deref), _) = self.walk(root, ty, &path)? else {
            unreachable!("a deref's children are derefs")
        };
        Ok(self.address_of(deref))
    }

    /// The length of the array without a size that ends a buffer.
    pub(super) fn array_length(&mut self, inst: &Inst) -> Result<Src> {
        let [buffer, member] = inst.first_args();
        let array = self.pointer(buffer)?.child(member);
        let deref = self.deref(&array)?;
        let indices = Indices { access: array.access, ..Indices::default() };
        Ok(self.b.intrinsic(Intrinsic::DerefBufferArrayLength, &[deref], indices, Shape::WORD))
    }
}
