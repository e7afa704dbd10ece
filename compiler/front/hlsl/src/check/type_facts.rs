//! Questions about a type that need the tables of structures and enumerations.

use std::rc::Rc;

use core_source::Span;
use cranelift_entity::PrimaryMap;
use hir::{Key, Length, Packing, Qualifiers, ReferenceId, Referent, Scalar, Type};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::scope::ScopeId;
use super::structure::Struct;
use super::{Checked, Checker};
use crate::builtin::type_names::{MATRIX_TYPE, element_name};
use crate::limits::{MAX_TYPE_NESTING, check_type};
use crate::syntax::ast::Modifiers;
use crate::types::{Argument, EnumId, Flavour, ResourceKind, Shape, StructId, Ty};

/// A type's name is cut off here, since templates can double its length at each level.
const MAX_NAME_BYTES: usize = 200;

pub struct Enum {
    pub name: Rc<str>,
    pub scope: ScopeId,
}

#[derive(Default)]
pub struct Types {
    pub structs: PrimaryMap<StructId, Struct>,
    pub enums: PrimaryMap<EnumId, Enum>,
    references: FxHashMap<(Ty, Packing), ReferenceId>,
    /// What each of the program's references points to.
    referents: Vec<(Ty, Packing)>,
}

impl Checker<'_> {
    /// The type of a value's data in the typed tree. A value without data is a dummy integer.
    pub fn lowered(&mut self, ty: &Ty) -> Type {
        match ty {
            Ty::Error => Type::Error,
            Ty::Void => Type::Void,
            Ty::Null => Scalar::Uint64.into(),
            Ty::Numeric(numeric) => numeric.lowered(),
            Ty::CooperativeMatrix(matrix) => Type::CooperativeMatrix(*matrix),
            _ if !self.has_data(ty) => Type::UINT,
            Ty::Array(element, length) => self.lowered(element).array(*length),
            Ty::Struct(id) => self.types.structs[*id].data.clone().unwrap_or(Type::UINT),
            Ty::Pointer(pointee, packing) => {
                let key = (Ty::clone(pointee), *packing);
                let id = *self.types.references.entry(key.clone()).or_insert_with(|| {
                    self.types.referents.push(key);
                    self.program.references.push(None)
                });
                Type::Reference(id, "pointer".into())
            }
            _ => Type::UINT,
        }
    }

    /// The tree's pointers are to blocks, so this is a block whose one member is the pointee.
    pub(super) fn referent(&mut self, id: ReferenceId) -> Type {
        if let Some(referent) = &self.program[id] {
            return referent.ty();
        }
        let (pointee, packing) = self.types.referents[id.as_u32() as usize].clone();
        let span = Span::default();
        let member = self.member("value", &pointee, Modifiers::empty(), span);
        let block = self.program.new_struct("Pointee".into(), vec![member], true);
        let ty = Type::Struct(block.clone());
        let mut qualifiers = Qualifiers::default();
        qualifiers.layout.assign(Key::Packing, hir::Value::Packing(packing), span);
        let align = hir::Rules::of_block(&qualifiers.layout).extent(&ty).align;
        qualifiers.layout.assign(Key::ReferenceAlign, hir::Value::Number(align as u32), span);
        self.program[id] = Some(Referent { block, qualifiers });
        ty
    }

    /// A structure may point to itself, so a pointee gets its block only once all are complete.
    pub(super) fn complete_referents(&mut self) {
        let mut next = 0;
        while next < self.types.referents.len() {
            self.referent(ReferenceId::from_u32(next as u32));
            next += 1;
        }
    }

    /// A member of a structure or a block.
    pub(super) fn member(
        &mut self,
        name: &str,
        ty: &Ty,
        modifiers: Modifiers,
        span: Span,
    ) -> hir::Member {
        let precise = modifiers.contains(Modifiers::PRECISE);
        let mut qualifiers = Qualifiers { precise, ..Qualifiers::default() };
        let is_row_major = self.is_row_major(modifiers);
        if ty.has_matrices() {
            // The tree's matrix is the transpose of HLSL's.
            qualifiers.layout.assign(Key::MatrixOrder, hir::Value::RowMajor(!is_row_major), span);
        }
        let stored = self.stored_type(ty, is_row_major);
        let ty = self.lowered(stored.as_ref().unwrap_or(ty));
        hir::Member { name: name.into(), ty, qualifiers, span }
    }

    /// Whether there is more to it than resources.
    pub fn has_data(&self, ty: &Ty) -> bool {
        match ty.without_arrays() {
            Ty::Numeric(_) | Ty::Pointer(..) | Ty::Null | Ty::CooperativeMatrix(_) => true,
            Ty::Struct(id) => self.types.structs[*id].data.is_some(),
            Ty::Resource(resource) => resource.kind == ResourceKind::Heap,
            _ => false,
        }
    }

    /// How many resources it has. Those of an array's elements count once.
    pub fn link_count(&self, ty: &Ty) -> usize {
        match ty.without_arrays() {
            Ty::Struct(id) => self.types.structs[*id].link_count,
            Ty::Resource(resource) if resource.kind == ResourceKind::Heap => 0,
            Ty::Resource(resource) if resource.kind.is_constants() => {
                1 + self.link_count(&resource.element)
            }
            Ty::Resource(_) => 1,
            _ => 0,
        }
    }

    /// How many numbers, pointers and resources it has, which is what a list in braces must give.
    pub fn leaf_count(&self, ty: &Ty) -> u64 {
        match ty {
            Ty::Numeric(numeric) => numeric.shape.count().into(),
            Ty::Array(element, length) => {
                self.leaf_count(element).saturating_mul(length.known().unwrap_or(1).into())
            }
            Ty::Struct(id) => self.types.structs[*id].leaf_count,
            _ => 1,
        }
    }

    pub(super) fn depth_of(&self, ty: &Ty) -> u32 {
        match ty {
            Ty::Array(inner, _) | Ty::Pointer(inner, _) => 1 + self.depth_of(inner),
            Ty::Resource(resource) => 1 + self.depth_of(&resource.element),
            Ty::Struct(id) => self.types.structs[*id].depth,
            _ => 0,
        }
    }

    /// The type itself, unless it is too large.
    pub(super) fn within_limits(&mut self, ty: Ty, span: Span) -> Checked<Ty> {
        if self.depth_of(&ty) > MAX_TYPE_NESTING {
            let limit = MAX_TYPE_NESTING;
            return self
                .fail(span, format!("this type nests deeper than the limit of {limit} levels"));
        }
        match check_type(&self.lowered(&ty)) {
            Ok(()) => Ok(ty),
            Err(message) => self.fail(span, message),
        }
    }

    pub fn spell(&self, ty: &Ty) -> String {
        match ty {
            Ty::Error | Ty::Unsupported(_) => "?".to_owned(),
            Ty::Void => "void".to_owned(),
            Ty::String => "string".to_owned(),
            Ty::Null => "nullptr".to_owned(),
            Ty::Numeric(numeric) => {
                let element = match numeric.element.flavour {
                    Flavour::Enum(id) => &self.types.enums[id].name,
                    _ => element_name(numeric.element),
                };
                match numeric.shape {
                    Shape::Scalar => element.to_owned(),
                    Shape::Vector(size) => format!("{element}{size}"),
                    Shape::Matrix(rows, columns) => format!("{element}{rows}x{columns}"),
                }
            }
            Ty::Array(..) => {
                let mut text = self.spell(ty.without_arrays());
                let mut inner = ty;
                while let Ty::Array(element, length) = inner {
                    match length {
                        Length::Unsized => text += "[]",
                        _ => text += &format!("[{}]", length.known().unwrap_or(0)),
                    }
                    inner = element;
                }
                text
            }
            Ty::Struct(id) => self.types.structs[*id].name.to_string(),
            _ if let Some(ResourceKind::RayQuery { flags }) = ty.resource_kind() => {
                format!("RayQuery<{flags:#x}>")
            }
            Ty::Resource(resource) if resource.element == Ty::Void => resource.name.to_owned(),
            Ty::Resource(resource) => {
                format!("{}<{}>", resource.name, self.spell(&resource.element))
            }
            Ty::Pointer(pointee, _) => format!("{}*", self.spell(pointee)),
            Ty::CooperativeMatrix(matrix) => {
                let arguments = super::cooperative::arguments_of(*matrix);
                self.spell_instance(MATRIX_TYPE, &arguments).to_string()
            }
        }
    }

    pub(super) fn spell_instance(&self, name: &str, arguments: &[Argument]) -> Rc<str> {
        let spell = |argument: &Argument| match argument {
            Argument::Type(ty) => self.spell(ty),
            Argument::Integer(value) => value.to_string(),
        };
        let list = arguments.iter().map(spell).join(", ");
        format!("{name}<{}>", if list.len() > MAX_NAME_BYTES { "..." } else { &list }).into()
    }
}
