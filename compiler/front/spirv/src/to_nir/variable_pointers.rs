//! Variable pointers: those into a storage buffer or shared memory that a shader selects, keeps in
//! a variable, compares or steps along an array.
//!
//! A NIR deref must name its variable, so such a pointer becomes numbers, which can go wherever a
//! value can. Every place in the variables' types has a *tag*, counted depth first. A pointer is
//! its place's tag, and then its index in each array around that place, innermost first:
//!
//! ```text
//! buffer { uint count; vec2 points[]; } a;     a: 1    a.count: 2    a.points: 3
//!                                              a.points[i]: 4, i     a.points[i].y: 5, 1, i
//! ```
//!
//! The null pointer has the tag 0. An access through a pointer is translated once for each place
//! that has the right type, under a test of the tag. The tag is mostly a constant by the time that
//! functions are inlined, and then only one copy stays.

use core_source::Diagnostic;
use nir::{AluOp, BaseType, Hint, ScalarType, Src, Type, VarId};
use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::Translator;
use super::value::{Index, Pointer, Root, Storage, Val};
use crate::Result;
use crate::module::{Id, Inst, Module};

/// All empty for a module that has no variable pointers.
#[derive(Default)]
pub struct VariablePointers {
    sizes: FxHashMap<Id, Size>,
    /// How many indices a pointer holds.
    depth: u32,
    /// The variables that a pointer may lead into.
    targets: Vec<Target>,
    /// What each pointer stands for in the copy of an access that is being translated.
    chosen: FxHashMap<Id, Pointer>,
}

#[derive(Clone, Copy)]
struct Size {
    /// The places in a type, itself included.
    places: u32,
    /// The most arrays, matrices and vectors that lie around one of them.
    depth: u32,
}

#[derive(Clone, Copy)]
struct Target {
    variable: Id,
    tag: u32,
}

/// A pointer as numbers, with the type that it points at.
struct Encoded {
    tag: Src,
    indices: Vec<Src>,
    pointee: Id,
}

/// A place that a pointer may lead to.
#[derive(Clone)]
struct Candidate {
    tag: u32,
    ty: Id,
    /// Its path has `Index::Constant` for members, and a placeholder for each element.
    pointer: Pointer,
    /// The positions of those placeholders, outermost first.
    elements: Vec<usize>,
    /// That of the array of which it is an element.
    stride: Option<u32>,
}

fn is_variable_class(class: u32) -> bool {
    class == StorageClass::StorageBuffer as u32 || class == StorageClass::Workgroup as u32
}

fn may_be_variable(module: &Module, ty: Id) -> bool {
    module.definition(ty).is_ok_and(|ty| ty.op == Op::TypePointer && is_variable_class(ty.arg(0)))
}

fn makes_variable_pointer(module: &Module, inst: &Inst) -> bool {
    use Op::*;
    match inst.op {
        Select | Phi | ConstantNull | Load | FunctionCall | PtrAccessChain => {
            may_be_variable(module, inst.ty)
        }
        Store => module.type_of(inst.arg(1)).is_ok_and(|ty| may_be_variable(module, ty)),
        PtrEqual | PtrNotEqual | PtrDiff => true,
        _ => false,
    }
}

/// The types of a struct's members, or the one type of all the elements of anything else.
fn part_types<'a>(ty: &Inst<'a>) -> &'a [Id] {
    match ty.op {
        Op::TypeStruct => ty.args,
        Op::TypeArray | Op::TypeRuntimeArray | Op::TypeMatrix | Op::TypeVector => {
            ty.args.get(..1).unwrap_or_default()
        }
        _ => &[],
    }
}

impl VariablePointers {
    pub fn survey(module: &Module) -> Self {
        let mut found = Self::default();
        if !module.insts.iter().any(|inst| makes_variable_pointer(module, inst)) {
            return found;
        }
        let mut next_tag = 1u32;
        for inst in module.declarations() {
            if inst.op.is_type() {
                let size = found.measure(inst);
                found.sizes.insert(inst.result, size);
            } else if inst.op == Op::Variable
                && is_variable_class(inst.arg(0))
                && let Ok(pointer_type) = module.definition(inst.ty)
            {
                let size = found.size(pointer_type.arg(1));
                found.targets.push(Target { variable: inst.result, tag: next_tag });
                found.depth = found.depth.max(size.depth);
                next_tag = next_tag.saturating_add(size.places);
            }
        }
        found
    }

    fn size(&self, ty: Id) -> Size {
        self.sizes.get(&ty).copied().unwrap_or(Size { places: 1, depth: 0 })
    }

    fn measure(&self, ty: &Inst) -> Size {
        let mut size = Size { places: 1, depth: 0 };
        for &part in part_types(ty) {
            let part = self.size(part);
            size.places = size.places.saturating_add(part.places);
            size.depth = size.depth.max(part.depth + u32::from(ty.op != Op::TypeStruct));
        }
        size
    }

    /// The type of the numbers that stand for a pointer of this storage class, if any do.
    pub fn value_type(&self, class: u32) -> Option<Type> {
        let is_value = !self.targets.is_empty() && is_variable_class(class);
        is_value.then(|| Type::array(Type::scalar(ScalarType::UINT), 1 + self.depth, None))
    }

    pub fn chosen(&self, id: Id) -> Option<&Pointer> {
        self.chosen.get(&id)
    }
}

impl Encoded {
    fn into_value(self) -> Val {
        Val::of_vectors([self.tag].into_iter().chain(self.indices))
    }
}

impl Translator<'_, '_> {
    /// Whether the value's type is one that variable pointers have in this module.
    pub(super) fn may_be_variable_pointer(&self, id: Id) -> bool {
        !self.variable_pointers.targets.is_empty()
            && self.module.type_of(id).is_ok_and(|ty| may_be_variable(self.module, ty))
    }

    /// Whether only the run can tell which variable this pointer leads into.
    fn is_variable_pointer(&mut self, id: Id) -> Result<bool> {
        let is_open =
            self.may_be_variable_pointer(id) && self.variable_pointers.chosen(id).is_none();
        Ok(is_open && matches!(self.value(id)?, Val::Composite(_)))
    }

    /// Translates an instruction that makes or uses a variable pointer, and says whether it is one.
    pub(super) fn variable_pointer_instruction(&mut self, inst: &Inst) -> Result<bool> {
        let result = match inst.op {
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => self.compare_pointers(inst)?,
            _ if self.variable_pointers.targets.is_empty() => return Ok(false),
            Op::PtrAccessChain if self.may_be_variable_pointer(inst.arg(0)) => {
                self.step_along_array(inst)?
            }
            Op::AccessChain | Op::InBoundsAccessChain
                if self.is_variable_pointer(inst.arg(0))? =>
            {
                let base = self.encoded(inst.arg(0))?;
                self.select_parts(base, inst.args_from(1))?
            }
            _ => return self.access_each_candidate(inst),
        };
        self.define(inst, result)?;
        Ok(true)
    }

    /// The numbers for a pointer whose variable is known.
    pub(super) fn encode_pointer(&mut self, var: VarId, path: &[Index]) -> Result<Val> {
        let is_its_target = |target: &&Target| {
            let root = self.globals.get(&target.variable).map(|pointer| &pointer.root);
            matches!(root, Some(Root::Storage(Storage::Variable(own))) if *own == var)
        };
        let Some(&target) = self.variable_pointers.targets.iter().find(is_its_target) else {
            return Err(Diagnostic::error("a pointer's storage class is not its variable's"));
        };
        let mut encoded = Encoded {
            tag: self.b.uint(target.tag),
            indices: vec![self.b.uint(0); self.variable_pointers.depth as usize],
            pointee: self.pointee_of(target.variable)?,
        };
        for &index in path {
            self.select_part(&mut encoded, index)?;
        }
        Ok(encoded.into_value())
    }

    fn encoded(&mut self, id: Id) -> Result<Encoded> {
        let value = self.data(id)?;
        let number = |position| value.child(position)?.vector();
        Ok(Encoded {
            tag: number(0)?,
            indices: (1..=self.variable_pointers.depth).map(number).collect::<Result<_>>()?,
            pointee: self.pointee_of(id)?,
        })
    }

    fn select_parts(&mut self, mut pointer: Encoded, indices: &[Id]) -> Result<Val> {
        for &id in indices {
            let index = self.index(id)?;
            self.select_part(&mut pointer, index)?;
        }
        Ok(pointer.into_value())
    }

    /// Moves the pointer to a member or an element of what it points at.
    fn select_part(&mut self, pointer: &mut Encoded, index: Index) -> Result<()> {
        let ty = self.module.definition(pointer.pointee)?;
        let part = match index {
            Index::Constant(member) if ty.op == Op::TypeStruct => member as usize,
            _ => {
                let index = self.index_value(index)?;
                pointer.indices.insert(0, index);
                pointer.indices.pop();
                0
            }
        };
        let Some((earlier, &[chosen, ..])) = part_types(&ty).split_at_checked(part) else {
            return Err(Diagnostic::error("an index selects nothing in this type"));
        };
        let skipped = earlier.iter().map(|&ty| i64::from(self.variable_pointers.size(ty).places));
        pointer.tag = self.b.alu_imm(AluOp::Iadd, pointer.tag, 1 + skipped.sum::<i64>());
        pointer.pointee = chosen;
        Ok(())
    }

    /// `OpPtrAccessChain`, whose first index moves from one element of an array to another.
    fn step_along_array(&mut self, inst: &Inst) -> Result<Val> {
        let [base, steps] = inst.first_args();
        let mut pointer = self.encoded(base)?;
        let steps = self.index(steps)?;
        if !matches!(steps, Index::Constant(0)) {
            self.check_stride(inst)?;
            let steps = self.index_value(steps)?;
            if let Some(innermost) = pointer.indices.first_mut() {
                *innermost = self.b.iadd(*innermost, steps);
            }
        }
        self.select_parts(pointer, inst.args_from(2))
    }

    /// A step is one element, so the pointer's own stride must not say otherwise.
    fn check_stride(&mut self, inst: &Inst) -> Result<()> {
        let pointer_type = self.module.type_of(inst.arg(0))?;
        let own = self.module.decoration((pointer_type, None), Decoration::ArrayStride);
        let candidates = self.candidates(pointer_type)?;
        let mut strides = candidates.iter().filter_map(|candidate| candidate.stride);
        if own.is_some_and(|own| strides.any(|stride| stride != own)) {
            let message = "OpPtrAccessChain is not supported with an ArrayStride that differs \
                           from that of an array that it may point into";
            return Err(inst.error(message));
        }
        Ok(())
    }

    fn compare_pointers(&mut self, inst: &Inst) -> Result<Val> {
        if !self.may_be_variable_pointer(inst.arg(0)) {
            return self.compare_addresses(inst);
        }
        let left = self.encoded(inst.arg(0))?;
        let right = self.encoded(inst.arg(1))?;
        if inst.op == Op::PtrDiff {
            let Some((&left, &right)) = left.indices.first().zip(right.indices.first()) else {
                return Err(inst.error("OpPtrDiff needs pointers into an array"));
            };
            let elements = self.b.isub(left, right);
            let bits = self.number_bits(inst)?;
            return Ok(Val::Vector(self.b.resize(elements, BaseType::Int, bits)));
        }
        let mut equal = self.b.ieq(left.tag, right.tag);
        for (&left, &right) in left.indices.iter().zip(&right.indices) {
            let same_index = self.b.ieq(left, right);
            equal = self.b.iand(equal, same_index);
        }
        Ok(Val::Vector(if inst.op == Op::PtrEqual { equal } else { self.b.inot(equal) }))
    }

    /// The same instructions on buffer device addresses.
    fn compare_addresses(&mut self, inst: &Inst) -> Result<Val> {
        let [left, right] = self.vectors(inst.args)?;
        Ok(Val::Vector(match inst.op {
            Op::PtrEqual => self.b.alu(AluOp::Ieq, &[left, right]),
            Op::PtrNotEqual => self.b.alu(AluOp::Ine, &[left, right]),
            _ => return Err(inst.error("OpPtrDiff on buffer device addresses is not supported")),
        }))
    }

    /// The places that a pointer of this type may lead to.
    fn candidates(&mut self, pointer_type: Id) -> Result<Vec<Candidate>> {
        let [class, wanted] = self.module.definition(pointer_type)?.first_args();
        let mut waiting = Vec::new();
        for &Target { variable, tag } in &self.variable_pointers.targets {
            if self.module.definition(variable)?.arg(0) == class {
                let pointer = self.globals[&variable].clone();
                let ty = self.pointee_of(variable)?;
                waiting.push(Candidate { tag, ty, pointer, elements: Vec::new(), stride: None });
            }
        }
        let mut found = Vec::new();
        while let Some(place) = waiting.pop() {
            self.count_copied(1)?;
            if place.ty == wanted {
                found.push(place);
            } else {
                waiting.extend(self.parts_of(&place)?);
            }
        }
        Ok(found)
    }

    fn parts_of(&self, whole: &Candidate) -> Result<Vec<Candidate>> {
        let definition = self.module.definition(whole.ty)?;
        let stride = self.module.decoration((whole.ty, None), Decoration::ArrayStride);
        let mut tag = whole.tag.saturating_add(1);
        let mut parts = Vec::new();
        for (&ty, member) in part_types(&definition).iter().zip(0..) {
            let mut pointer = whole.pointer.child(member);
            let mut elements = whole.elements.clone();
            if definition.op == Op::TypeStruct {
                pointer.access |= self.access((whole.ty, Some(member)));
            } else {
                elements.push(whole.pointer.path.len());
            }
            parts.push(Candidate { tag, ty, pointer, elements, stride });
            tag = tag.saturating_add(self.variable_pointers.size(ty).places);
        }
        Ok(parts)
    }

    /// The operand through which an instruction reaches memory, if that is a variable pointer.
    fn followed_pointer(&mut self, inst: &Inst) -> Result<Option<Id>> {
        let operands = match inst.op {
            Op::CopyMemory => inst.args.get(..2),
            // `Modf` and `Frexp` store their second result.
            Op::ExtInst if self.module.instruction_set(inst.arg(0))? == "GLSL.std.450" => {
                inst.args.get(3..4)
            }
            Op::Load | Op::Store | Op::ArrayLength => inst.args.get(..1),
            op if super::atomics::is_atomic(op) => inst.args.get(..1),
            _ => None,
        };
        for &id in operands.unwrap_or_default() {
            if self.is_variable_pointer(id)? {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Translates an access once for each place that its pointer may lead to. Says whether the
    /// instruction is such an access.
    fn access_each_candidate(&mut self, inst: &Inst) -> Result<bool> {
        let Some(id) = self.followed_pointer(inst)? else { return Ok(false) };
        let encoded = self.encoded(id)?;
        let mut result = None;
        if !matches!(inst.op, Op::Store | Op::CopyMemory | Op::AtomicStore) {
            let variable = self.local("pointed_at".into(), self.value_type(inst.ty)?);
            result = Some(Pointer::to_variable(variable));
        }
        for Candidate { tag, mut pointer, elements, .. } in
            self.candidates(self.module.type_of(id)?)?
        {
            for (&position, &index) in elements.iter().rev().zip(&encoded.indices) {
                pointer.path[position] = Index::Computed(index);
            }
            pointer.access |= self.uniformity(id);
            self.variable_pointers.chosen.insert(id, pointer);
            let is_here = self.b.alu_imm(AluOp::Ieq, encoded.tag, tag.into());
            self.b.push_if(is_here, Hint::None);
            self.in_region(|this| this.access_into(inst, result.as_ref()))?;
            self.b.push_else();
            self.b.pop_if();
        }
        self.variable_pointers.chosen.remove(&id);
        if let Some(result) = result {
            let value = self.load(&result)?;
            self.define(inst, value)?;
        }
        Ok(true)
    }

    fn access_into(&mut self, inst: &Inst, result: Option<&Pointer>) -> Result<()> {
        self.instruction(inst)?;
        let Some(result) = result else { return Ok(()) };
        let value = self.data(inst.result)?;
        self.store(result, &value)
    }
}
