//! Places: where an expression such as `a[i].b.xy` lives, and loads and stores there.

use rspirv::dr::Operand;
use rspirv::spirv::{MemoryAccess, Op, StorageClass, Word};

use super::Emitter;
use super::module::{ids, literal};
use crate::hir::{ExprId, ExprKind};
use crate::memory_layout::Rules;
use crate::qualifiers::{Key, Memory, Qualifiers};
use crate::scalar::Scalar;
use crate::types::{Contents, Numeric, Type};

#[derive(Clone)]
pub struct Pointer {
    pub base: Word,
    /// The indices that lead on from `base`; they become one access chain when the place is used.
    pub path: Vec<Word>,
    pub ty: Type,
    pub class: StorageClass,
    pub rules: Option<Rules>,
    /// What the address is known to be a multiple of, behind a buffer reference.
    pub align: Option<u64>,
    /// It was reached through a buffer reference that is `coherent` or `volatile`.
    pub is_volatile: bool,
}

impl Pointer {
    pub fn new(base: Word, ty: Type, class: StorageClass) -> Pointer {
        Pointer { base, path: Vec::new(), ty, class, rules: None, align: None, is_volatile: false }
    }
}

#[derive(Clone)]
pub enum Place {
    /// Not in memory: the result of a computation, or a parameter that is never written.
    Value(Word, Type),
    Pointer(Pointer),
    /// Several components of a vector.
    Swizzle(Pointer, Vec<u8>),
}

impl Place {
    pub fn ty(&self) -> Type {
        match self {
            Place::Value(_, ty) | Place::Pointer(Pointer { ty, .. }) => ty.clone(),
            Place::Swizzle(vector, components) => vector
                .ty
                .numeric()
                .map_or(Type::Error, |it| Type::vector(it.scalar, components.len() as u8)),
        }
    }
}

/// A member, element, column or component.
#[derive(Clone, Copy)]
pub enum Part {
    Fixed(u32),
    Computed(Word),
}

impl Emitter<'_> {
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.program[id];
        let outer = self.module.span.replace(expr.span);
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
        self.module.span = outer;
        place
    }

    fn non_uniform_place(&mut self, inner: ExprId) -> Place {
        let place = self.place(inner);
        match &place {
            Place::Pointer(pointer) if !pointer.path.is_empty() => {
                let address = self.address(pointer);
                self.mark_non_uniform(address);
                return Place::Pointer(Pointer {
                    base: address,
                    path: Vec::new(),
                    ..pointer.clone()
                });
            }
            Place::Value(value, _) => self.mark_non_uniform(*value),
            _ => {}
        }
        place
    }

    fn element(&mut self, base: ExprId, index: ExprId) -> Place {
        let mut place = self.place(base);
        let index_expr = &self.program[index];
        if let Some(fixed) = index_expr.folded().and(index_expr.integer()) {
            return self.select(place, Part::Fixed(fixed as u32));
        }
        if let (Place::Value(value, ty), Some(_)) =
            (&place, self.program[base].folded().filter(|_| !is_vector(&place.ty())))
        {
            let table = self.cache.tables.get(value).copied().unwrap_or_else(|| {
                self.allocate(ty.clone(), StorageClass::Private, None, Some(*value)).base
            });
            self.cache.tables.insert(*value, table);
            place = Place::Pointer(Pointer::new(table, ty.clone(), StorageClass::Private));
        }
        let mut word = self.value(index);
        // A counter's indices may be passed to a function, which takes them as `int`.
        let is_counter = *place.ty().without_arrays() == Type::AtomicCounter;
        if let Some(other) =
            index_expr.ty.numeric().filter(|it| it.scalar.bits() != 32 || is_counter)
        {
            word = self.convert(word, other, Scalar::Int);
        }
        self.select(place, Part::Computed(word))
    }

    fn dereference(&mut self, reference: ExprId) -> Place {
        let (base, program) = (self.value(reference), self.program);
        let Type::Reference(index, _) = program[reference].ty else {
            return Place::Value(base, Type::Error);
        };
        program.references[index].as_ref().map_or(Place::Value(base, Type::Error), |referent| {
            let layout = &referent.qualifiers.layout;
            let (rules, align) = (
                Some(Rules::of_block(layout)),
                Some(layout.number(Key::ReferenceAlign).unwrap_or(16).into()),
            );
            // Without Vulkan's memory model, a volatile access is the only way to say coherent here.
            let is_shared =
                |it: &Qualifiers| it.memory.intersects(Memory::COHERENT | Memory::VOLATILE);
            Place::Pointer(Pointer {
                rules,
                align,
                is_volatile: self.declared_qualifiers(reference).is_some_and(is_shared),
                ..Pointer::new(
                    base,
                    Type::Struct(referent.block.clone()),
                    StorageClass::PhysicalStorageBuffer,
                )
            })
        })
    }

    /// Those of the variable that holds a reference. A block's say how the reference itself is read.
    fn declared_qualifiers(&self, reference: ExprId) -> Option<&Qualifiers> {
        let variable = &self.program[self.program.root_variable(reference)?];
        matches!(variable.ty.without_arrays(), Type::Reference(..)).then_some(&variable.qualifiers)
    }

    pub(super) fn select(&mut self, place: Place, part: Part) -> Place {
        match (place, part) {
            (Place::Pointer(pointer), _) => Place::Pointer(self.step(pointer, part)),
            (Place::Swizzle(vector, components), Part::Fixed(index)) => {
                Place::Pointer(self.step(vector, Part::Fixed(components[index as usize].into())))
            }
            (Place::Swizzle(vector, components), Part::Computed(index)) => {
                let table: Vec<Word> =
                    components.iter().map(|&component| self.uint(component.into())).collect();
                let table = self.op(
                    Op::CompositeConstruct,
                    &Type::vector(Scalar::Uint, table.len() as u8),
                    &table,
                );
                let component = self.op(Op::VectorExtractDynamic, &Type::UINT, &[table, index]);
                Place::Pointer(self.step(vector, Part::Computed(component)))
            }
            (Place::Value(value, ty), Part::Fixed(index)) => {
                Place::Value(self.extract(value, &ty, index), ty.part(index))
            }
            (Place::Value(value, ty), Part::Computed(index)) if is_vector(&ty) => Place::Value(
                self.op(Op::VectorExtractDynamic, &ty.part(0), &[value, index]),
                ty.part(0),
            ),
            (Place::Value(value, ty), Part::Computed(_)) => {
                let copy = self.temporary(&ty);
                self.store_pointer(&copy, value);
                Place::Pointer(self.step(copy, part))
            }
        }
    }

    fn step(&mut self, mut pointer: Pointer, part: Part) -> Pointer {
        let (index, word) = match part {
            Part::Fixed(index) => {
                (index, self.filled(Numeric::vector(Scalar::Int, 1), index.into()))
            }
            Part::Computed(word) => (0, word),
        };
        if let (Some(rules), Some(align)) = (pointer.rules, &mut pointer.align) {
            let step = if let Part::Fixed(index) = part { index.into() } else { 1 };
            let offset = match &pointer.ty {
                Type::Struct(structure) => rules.place_members(structure).0[index as usize],
                Type::Array(element, _) => rules.element(element).stride() * step,
                other => other.numeric().map_or(4, |numeric| numeric.scalar.bits() / 8).into(),
            };
            *align = 1 << (*align | offset).trailing_zeros();
        }
        if let Some(structure) = pointer.ty.as_struct() {
            pointer.rules =
                pointer.rules.map(|rules| rules.for_member(&structure.members[index as usize]));
        }
        pointer.ty = pointer.ty.part(index);
        pointer.path.push(word);
        pointer
    }

    fn swizzle(&mut self, place: Place, components: &[u8]) -> Place {
        let ty = place.ty();
        match (place, components) {
            (place, [_]) if ty.as_scalar().is_some() => place,
            (place, &[only]) => self.select(place, Part::Fixed(only.into())),
            (Place::Swizzle(vector, outer), _) => Place::Swizzle(
                vector,
                components.iter().map(|&it| outer[usize::from(it)]).collect(),
            ),
            (Place::Pointer(vector), _) if is_vector(&ty) => {
                Place::Swizzle(vector, components.to_vec())
            }
            (place, _) => {
                let (value, shape) =
                    (self.load(&place), ty.numeric().unwrap_or(Numeric::vector(Scalar::Float, 1)));
                Place::Value(
                    self.shuffle(value, shape, components),
                    Type::vector(shape.scalar, components.len() as u8),
                )
            }
        }
    }

    pub(super) fn extract(&mut self, value: Word, ty: &Type, index: u32) -> Word {
        let part = self.type_id(&ty.part(index));
        self.raw(Op::CompositeExtract, part, vec![Operand::IdRef(value), literal(index)])
    }

    /// The scalar or vector that has these components of `value`.
    pub(super) fn shuffle(&mut self, value: Word, shape: Numeric, components: &[u8]) -> Word {
        let result = Numeric::vector(shape.scalar, components.len() as u8);
        match components {
            _ if components.iter().copied().eq(0..shape.rows) => value,
            _ if shape.is_scalar() => self.splat(value, result),
            &[only] => self.extract(value, &shape.into(), only.into()),
            _ => {
                let ty = self.type_id(&result.into());
                self.raw(
                    Op::VectorShuffle,
                    ty,
                    ids(&[value, value])
                        .into_iter()
                        .chain(components.iter().map(|&it| literal(it.into())))
                        .collect(),
                )
            }
        }
    }

    pub(super) fn address(&mut self, pointer: &Pointer) -> Word {
        if pointer.path.is_empty() {
            return pointer.base;
        }
        let pointee = self.stored_type_id(&pointer.ty, pointer.rules);
        let ty = self.pointer_type(pointer.class, pointee);
        self.raw(
            Op::AccessChain,
            ty,
            ids(&[pointer.base]).into_iter().chain(ids(&pointer.path)).collect(),
        )
    }

    pub(super) fn load(&mut self, place: &Place) -> Word {
        match place {
            Place::Value(value, _) => *value,
            Place::Pointer(pointer) => self.load_pointer(pointer),
            Place::Swizzle(vector, components) => {
                let value = self.load_pointer(vector);
                vector.ty.numeric().map_or(value, |shape| self.shuffle(value, shape, components))
            }
        }
    }

    fn load_pointer(&mut self, pointer: &Pointer) -> Word {
        if let Some(count) = self.parts_to_copy(pointer) {
            let load_part = |index| {
                let part = self.step(pointer.clone(), Part::Fixed(index));
                self.load_pointer(&part)
            };
            let parts: Vec<Word> = (0..count).map(load_part).collect();
            return self.op(Op::CompositeConstruct, &pointer.ty, &parts);
        }
        let (address, ty) =
            (self.address(pointer), self.stored_type_id(&pointer.ty, pointer.rules));
        let value = self.raw(Op::Load, ty, access_operands(&[address], pointer));
        stored_boolean(pointer).map_or(value, |shape| {
            self.convert(value, shape.with_scalar(Scalar::Uint), Scalar::Bool)
        })
    }

    pub(super) fn store(&mut self, place: &Place, value: Word) {
        match place {
            Place::Value(..) => self.refuse("this cannot be assigned to"),
            Place::Pointer(pointer) => self.store_pointer(pointer, value),
            // Each component alone, since other invocations may be writing the others.
            Place::Swizzle(vector, components) => {
                for (index, &component) in (0..).zip(components) {
                    let (part, value) = (
                        self.step(vector.clone(), Part::Fixed(component.into())),
                        self.extract(value, &place.ty(), index),
                    );
                    self.store_pointer(&part, value);
                }
            }
        }
    }

    fn store_pointer(&mut self, pointer: &Pointer, value: Word) {
        let Some(count) = self.parts_to_copy(pointer) else {
            let value = stored_boolean(pointer)
                .map_or(value, |shape| self.convert(value, shape, Scalar::Uint));
            let address = self.address(pointer);
            return self.effect(Op::Store, access_operands(&[address, value], pointer));
        };
        for index in 0..count {
            let (part, value) = (
                self.step(pointer.clone(), Part::Fixed(index)),
                self.extract(value, &pointer.ty, index),
            );
            self.store_pointer(&part, value);
        }
    }

    /// An aggregate in a buffer has a type of its own, so it is copied part by part.
    fn parts_to_copy(&mut self, pointer: &Pointer) -> Option<u32> {
        let is_laid_out = pointer.rules.is_some() && pointer.ty.numeric().is_none();
        if is_laid_out && pointer.ty.contains(Contents::SPECIALISED) {
            self.refuse("an array in a buffer that a specialisation constant sizes cannot be copied as a whole");
        }
        pointer.ty.part_count().filter(|_| is_laid_out && !self.is_exhausted())
    }
}

fn is_vector(ty: &Type) -> bool {
    ty.numeric().is_some_and(|numeric| !numeric.is_scalar() && !numeric.is_matrix())
}

fn stored_boolean(pointer: &Pointer) -> Option<Numeric> {
    pointer.ty.numeric().filter(|numeric| numeric.scalar == Scalar::Bool && pointer.rules.is_some())
}

fn access_operands(words: &[Word], pointer: &Pointer) -> Vec<Operand> {
    // SPIR-V wants at least a scalar's own alignment, whatever the block promises.
    let least = pointer.ty.numeric().map_or(8, |numeric| numeric.scalar.bits() / 8);
    let access = if pointer.is_volatile {
        MemoryAccess::ALIGNED | MemoryAccess::VOLATILE
    } else {
        MemoryAccess::ALIGNED
    };
    let alignment = pointer
        .align
        .into_iter()
        .flat_map(|align| [access.into(), literal(least.max(align as u32))]);
    ids(words).into_iter().chain(alignment).collect()
}
