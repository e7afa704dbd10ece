//! Places: where an expression such as `a[i].b.xy` lives.
//!
//! Finding a place computes its indices, but touches no memory yet. So `a[i++] += 1` can load and
//! store one place with `i++` done once, and `a[i].b` loads one member and not the whole array.

use rspirv::spirv::{Op, StorageClass, Word};

use super::Lowering;
use super::expression::shape;
use crate::memory_layout::scalar_bytes;
use crate::{Contents, ExprId, ExprKind, Memory, Rules, Scalar, Type};

#[derive(Clone)]
pub struct Pointer {
    pub base: Word,
    /// The indices that lead on from `base`. They become one access chain when the place is used.
    pub path: Vec<Word>,
    /// The type at the end of the path.
    pub ty: Type,
    pub class: StorageClass,
    /// How that type is laid out, if it is in a buffer.
    pub rules: Option<Rules>,
    /// What the address is known to be a multiple of, behind a buffer reference.
    pub align: Option<u64>,
    /// The qualifiers that no decoration says, so that each access must.
    pub memory: Memory,
}

impl Pointer {
    pub fn new(base: Word, ty: Type, class: StorageClass) -> Pointer {
        let memory = Memory::empty();
        Pointer { base, path: Vec::new(), ty, class, rules: None, align: None, memory }
    }
}

#[derive(Clone)]
pub enum Place {
    /// Not in memory: the result of a computation, or a parameter that is never written.
    Value(Word, Type),
    Pointer(Pointer),
    /// Several components of a vector in memory.
    Swizzle(Pointer, Vec<u8>),
}

impl Place {
    pub fn ty(&self) -> Type {
        match self {
            Place::Value(_, ty) | Place::Pointer(Pointer { ty, .. }) => ty.clone(),
            Place::Swizzle(vector, components) => {
                Type::vector(shape(&vector.ty).scalar, components.len() as u8)
            }
        }
    }
}

/// A member, element, column or component.
#[derive(Clone, Copy)]
pub enum Part {
    Fixed(u32),
    /// By the id of its index.
    Computed(Word),
}

impl Lowering<'_> {
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.program[id];
        let outer_span = self.module.span.replace(expr.span);
        let place = match (&expr.kind, &expr.operands[..]) {
            _ if expr.folded().is_some() => Place::Value(self.value(id), expr.ty.clone()),
            (ExprKind::Variable(variable), _) => self.variable(*variable),
            (ExprKind::Member(index), &[base]) => {
                let base = self.place(base);
                self.select(base, Part::Fixed(*index))
            }
            (ExprKind::Index, &[base, index]) => self.element(base, index),
            (ExprKind::Swizzle(components), &[base]) => {
                let base = self.place(base);
                self.swizzle(base, components)
            }
            (ExprKind::Dereference, &[reference]) => self.dereference(reference),
            (ExprKind::NonUniform, &[inner]) if expr.ty.contains(Contents::OPAQUE) => {
                self.non_uniform_place(inner)
            }
            _ => Place::Value(self.value(id), expr.ty.clone()),
        };
        self.module.span = outer_span;
        place
    }

    /// A descriptor that is marked non-uniform as a whole, rather than by its index.
    fn non_uniform_place(&mut self, inner: ExprId) -> Place {
        let mut place = self.place(inner);
        match &mut place {
            Place::Pointer(pointer) if !pointer.path.is_empty() => {
                pointer.base = self.address(pointer);
                pointer.path.clear();
                self.mark_non_uniform(pointer.base);
            }
            Place::Value(value, _) => self.mark_non_uniform(*value),
            _ => {}
        }
        place
    }

    /// `base[index]`
    fn element(&mut self, base: ExprId, index: ExprId) -> Place {
        let mut place = self.place(base);
        if let Some(fixed) = self.program[index].folded_integer() {
            return self.select(place, Part::Fixed(fixed as u32));
        }
        if let Place::Value(constant, ty) = &place
            && self.program[base].folded().is_some()
            && !is_vector(ty)
        {
            place = Place::Pointer(self.table(*constant, ty));
        }
        let mut value = self.value(index);
        let index_shape = shape(&self.program[index].ty);
        // A counter's indices may be passed to a function, which takes them as signed integers.
        if index_shape.scalar.bits() != 32 || place.ty().holds_counters() {
            value = self.convert(value, index_shape, Scalar::Int);
        }
        self.select(place, Part::Computed(value))
    }

    /// Only what is in memory can be indexed by a variable, so a constant gets a variable that
    /// starts with its value.
    fn table(&mut self, constant: Word, ty: &Type) -> Pointer {
        if let Some(&table) = self.cache.tables.get(&constant) {
            return Pointer::new(table, ty.clone(), StorageClass::Private);
        }
        let table = self.allocate(ty.clone(), StorageClass::Private, None, Some(constant));
        self.cache.tables.insert(constant, table.base);
        table
    }

    fn dereference(&mut self, reference: ExprId) -> Place {
        let program = self.program;
        let address = self.value(reference);
        let Type::Reference(id, _) = program[reference].ty else {
            return Place::Value(address, Type::Error);
        };
        let Some(referent) = &program[id] else { return Place::Value(address, Type::Error) };
        let mut block = Pointer::new(address, referent.ty(), StorageClass::PhysicalStorageBuffer);
        block.rules = Some(referent.rules());
        block.align = Some(referent.align());
        // The qualifiers of a variable that holds references are about what they point to. Those
        // of a block with a reference in it are only about how the reference itself is read.
        if let Some(holder) = program.root_variable(reference)
            && program[holder].ty.holds_references()
        {
            block.memory = program[holder].qualifiers.memory;
        }
        Place::Pointer(block)
    }

    /// The place of one part of `place`.
    pub(super) fn select(&mut self, place: Place, part: Part) -> Place {
        match (place, part) {
            (Place::Pointer(pointer), _) => Place::Pointer(self.step(pointer, part)),
            (Place::Swizzle(vector, components), Part::Fixed(index)) => {
                let component = components[index as usize];
                Place::Pointer(self.step(vector, Part::Fixed(component.into())))
            }
            (Place::Swizzle(vector, components), Part::Computed(index)) => {
                let component = self.look_up_component(&components, index);
                Place::Pointer(self.step(vector, Part::Computed(component)))
            }
            (Place::Value(value, ty), Part::Fixed(index)) => {
                Place::Value(self.extract(value, &ty, index), ty.part(index))
            }
            (Place::Value(value, ty), Part::Computed(index)) if is_vector(&ty) => {
                let scalar = ty.part(0);
                let component = self.op(Op::VectorExtractDynamic, &scalar, &[value, index]);
                Place::Value(component, scalar)
            }
            // No other value can be indexed by a variable, so it is copied to memory.
            (Place::Value(value, ty), Part::Computed(_)) => {
                let copy = self.temporary(&ty);
                self.store_pointer(&copy, value);
                Place::Pointer(self.step(copy, part))
            }
        }
    }

    /// `v.zx[i]` is `v[(2, 0)[i]]`, and this gives the inner index.
    fn look_up_component(&mut self, components: &[u8], index: Word) -> Word {
        let numbers: Vec<Word> =
            components.iter().map(|&component| self.uint(component.into())).collect();
        let ty = Type::vector(Scalar::Uint, numbers.len() as u8);
        let table = self.op(Op::CompositeConstruct, &ty, &numbers);
        self.op(Op::VectorExtractDynamic, &Type::UINT, &[table, index])
    }

    /// Extends a pointer's path by one part.
    pub(super) fn step(&mut self, mut pointer: Pointer, part: Part) -> Pointer {
        if let (Some(rules), Some(align)) = (pointer.rules, pointer.align) {
            let offset = offset_multiple(&pointer.ty, part, rules);
            // The greatest power of two that divides both.
            pointer.align = Some(1 << (align | offset).trailing_zeros());
        }
        match part {
            Part::Fixed(index) => {
                if let (Some(rules), Some(structure)) = (pointer.rules, pointer.ty.as_struct()) {
                    let member = &structure.members[index as usize];
                    pointer.rules = Some(rules.for_member(member));
                    if self.program.uses_memory_model {
                        pointer.memory |= member.qualifiers.memory;
                    }
                }
                pointer.ty = pointer.ty.part(index);
                pointer.path.push(self.number(Scalar::Int, index.into()));
            }
            Part::Computed(index) => {
                pointer.ty = pointer.ty.part(0);
                pointer.path.push(index);
            }
        }
        pointer
    }

    fn swizzle(&mut self, place: Place, components: &[u8]) -> Place {
        let shape = shape(&place.ty());
        match (place, components) {
            (place, [_]) if shape.is_scalar() => place,
            (place, &[only]) => self.select(place, Part::Fixed(only.into())),
            (Place::Swizzle(vector, inner), _) => {
                let composed = components.iter().map(|&index| inner[usize::from(index)]);
                Place::Swizzle(vector, composed.collect())
            }
            (Place::Pointer(vector), _) if !shape.is_scalar() => {
                Place::Swizzle(vector, components.to_vec())
            }
            (place, _) => {
                let value = self.load(&place);
                let shuffled = self.shuffle(value, shape, components);
                Place::Value(shuffled, Type::vector(shape.scalar, components.len() as u8))
            }
        }
    }
}

fn is_vector(ty: &Type) -> bool {
    ty.as_scalar_or_vector().is_some_and(|numeric| !numeric.is_scalar())
}

/// A number that the offset of `part` within `ty` is known to be a multiple of.
fn offset_multiple(ty: &Type, part: Part, rules: Rules) -> u64 {
    match (ty, part) {
        (Type::Struct(structure), Part::Fixed(index)) => {
            rules.member_offsets(structure)[index as usize]
        }
        (Type::Array(element, _), Part::Fixed(index)) => {
            rules.element(element).stride() * u64::from(index)
        }
        (Type::Array(element, _), Part::Computed(_)) => rules.element(element).stride(),
        _ => scalar_bytes(ty).into(),
    }
}
