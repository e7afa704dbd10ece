//! Structures and enumerations.

use std::rc::Rc;

use core_source::Span;
use hir::{Contents, Key, Type};

use super::scope::{Data, Named, ScopeId, Symbol};
use super::template::TemplateId;
use super::type_facts::Enum;
use super::{Checked, Checker, Place};
use crate::limits::MAX_FIELDS;
use crate::syntax::ast::{
    self, Declaration, Declarator, Modifiers, Name, Variables, find_attribute,
};
use crate::types::{Argument, Element, Flavour, Shape, StructId, Ty};

pub struct Struct {
    pub name: Rc<str>,
    pub scope: ScopeId,
    /// A base class is the first.
    pub fields: Rc<[Field]>,
    pub base: Option<StructId>,
    /// Its fields without the resources; `None` if that leaves nothing.
    pub data: Option<Type>,
    pub link_count: usize,
    pub leaf_count: u64,
    pub depth: u32,
    /// Its fields, with those of the structures in it.
    field_count: u64,
    pub is_complete: bool,
    pub instance_of: Option<(TemplateId, Vec<Argument>)>,
}

#[derive(Clone)]
pub struct Field {
    pub name: Name,
    pub ty: Ty,
    pub modifiers: Modifiers,
    /// Its index in the structure's data. Bit fields may share one.
    pub member: Option<u32>,
    pub bits: Option<Bits>,
    /// The index of its first resource among those of the structure.
    pub first_link: usize,
    /// Its declaration, and which declarator of that it is. A base class has none.
    pub written: Option<(Rc<Variables>, usize)>,
}

/// Where a bit field lies in its integer, from the lowest bit up.
#[derive(Clone, Copy)]
pub struct Bits {
    pub offset: u32,
    pub width: u32,
}

/// The fields of a structure so far.
#[derive(Default)]
struct Fields {
    fields: Vec<Field>,
    members: Vec<hir::Member>,
    link_count: usize,
}

impl Checker<'_> {
    pub fn fields_of(&self, id: StructId) -> Rc<[Field]> {
        self.types.structs[id].fields.clone()
    }

    pub(super) fn new_struct(&mut self, name: Rc<str>, parent: ScopeId) -> StructId {
        self.types.structs.push(Struct {
            name,
            scope: self.scopes.add(Some(parent)),
            fields: Rc::new([]),
            base: None,
            data: None,
            link_count: 0,
            leaf_count: 0,
            depth: 1,
            field_count: 0,
            is_complete: false,
            instance_of: None,
        })
    }

    /// A template gives no type yet, and nothing can be declared with it.
    pub(super) fn struct_definition(&mut self, written: &Rc<ast::Struct>) -> Checked<Ty> {
        if written.template.is_some() {
            self.declare_struct_template(written)?;
            return Ok(Ty::Error);
        }
        let name = &written.name.name;
        let id = match self.scopes.own(self.frame.scope, &name.text) {
            Some(&Symbol::Type(Ty::Struct(id), _))
                if !self.types.structs[id].is_complete || written.members.is_none() =>
            {
                id
            }
            _ => {
                let id = self.new_struct(name.text.clone(), self.frame.scope);
                self.declare(name, Symbol::Type(Ty::Struct(id), Modifiers::empty()));
                id
            }
        };
        self.complete_struct(id, written)?;
        Ok(Ty::Struct(id))
    }

    pub(super) fn complete_struct(&mut self, id: StructId, written: &ast::Struct) -> Checked<()> {
        let Some(members) = &written.members else { return Ok(()) };
        let name = &written.name.name;
        let scope = self.types.structs[id].scope;
        let own_type = Symbol::Type(Ty::Struct(id), Modifiers::empty());
        if self.is_slang() {
            self.scopes.insert(scope, &Name { text: "This".into(), span: name.span }, own_type);
        }
        let first_method = self.functions.overloads.len();
        let mut fields = Fields::default();
        let outer = std::mem::replace(&mut self.frame.scope, scope);
        if let Some(base) = &written.base {
            self.base_class(id, base, &mut fields).ok();
        }
        for member in members {
            self.nested(name.span, |checker| checker.struct_member(id, member, &mut fields)).ok();
        }
        self.frame.scope = outer;
        self.widen_horizons(first_method);
        self.finish_struct(id, fields, name.span)
    }

    fn base_class(
        &mut self,
        id: StructId,
        written: &ast::TypeName,
        fields: &mut Fields,
    ) -> Checked<()> {
        let ty = self.type_of(written)?;
        self.usable(&ty, written.span)?;
        let Ty::Struct(base) = ty else {
            return self.fail(written.span, "only a structure can be inherited from");
        };
        self.require_complete(&ty, written.span)?;
        self.types.structs[id].base = Some(base);
        self.scopes.make_use_of(self.types.structs[id].scope, self.types.structs[base].scope);
        let name = Name { text: "base".into(), span: written.span };
        self.add_field(name, ty, Modifiers::empty(), None, fields);
        Ok(())
    }

    fn struct_member(
        &mut self,
        id: StructId,
        member: &Declaration,
        fields: &mut Fields,
    ) -> Checked<()> {
        match member {
            Declaration::Function(function) => self.declare_function(function, Some(id)),
            Declaration::Variables(variables)
                if !variables.ty.modifiers.contains(Modifiers::STATIC) =>
            {
                let (base, modifiers) = self.type_or_error(&variables.ty);
                for (index, declarator) in variables.declarators.iter().enumerate() {
                    let ty = self.field_type(&base, declarator).unwrap_or(Ty::Error);
                    self.declare(&declarator.name, Symbol::Field(id, fields.fields.len()));
                    let written = Some((variables.clone(), index));
                    match &declarator.annotations.width {
                        Some(width) => {
                            self.add_bit_field(declarator, width, ty, written, fields)?
                        }
                        None => {
                            self.add_field(declarator.name.clone(), ty, modifiers, written, fields)
                        }
                    }
                    self.apply_offset(variables, declarator, fields.members.last_mut())?;
                }
                Ok(())
            }
            _ => self.outer_declaration(member),
        }
    }

    fn field_type(&mut self, base: &Ty, declarator: &Declarator) -> Checked<Ty> {
        let span = declarator.name.span;
        let ty = self.with_dimensions(base.clone(), &declarator.dimensions, span)?;
        self.require_complete(&ty, span)?;
        if self.lowered(&ty).contains(Contents::UNSIZED) {
            return self.fail(span, "an array in a structure needs a size");
        }
        Ok(ty)
    }

    pub(super) fn require_complete(&mut self, ty: &Ty, span: Span) -> Checked<()> {
        match ty.without_arrays() {
            Ty::Void => self.fail(span, "only a function can have the type `void`"),
            Ty::Struct(id) if !self.types.structs[*id].is_complete => {
                self.fail(span, format!("`{}` is not completely defined here", self.spell(ty)))
            }
            _ => Ok(()),
        }
    }

    /// Obeys `packoffset` and `[[vk::offset]]`.
    pub(super) fn apply_offset(
        &mut self,
        variables: &Variables,
        declarator: &Declarator,
        member: Option<&mut hir::Member>,
    ) -> Checked<()> {
        let offset = match find_attribute(&variables.attributes, "vk_offset") {
            Some(attribute) => self.attribute_number(attribute, 0)?,
            None => declarator.annotations.offset,
        };
        if let (Some(offset), Some(member)) = (offset, member) {
            member.qualifiers.layout.assign(Key::Offset, hir::Value::Number(offset), member.span);
        }
        Ok(())
    }

    /// One of an attribute's arguments, if it has that many.
    pub fn attribute_number(
        &mut self,
        attribute: &ast::Attribute,
        index: usize,
    ) -> Checked<Option<u32>> {
        let Some(argument) = attribute.arguments.get(index) else {
            if index == 0 {
                return self.fail(attribute.name.span, "this attribute needs a number in brackets");
            }
            return Ok(None);
        };
        match u32::try_from(self.constant_integer(argument, "this argument")?) {
            Ok(number) => Ok(Some(number)),
            Err(_) => self.fail(argument.span, "this argument is negative, or too large"),
        }
    }

    fn add_field(
        &mut self,
        name: Name,
        ty: Ty,
        modifiers: Modifiers,
        written: Option<(Rc<Variables>, usize)>,
        fields: &mut Fields,
    ) {
        let mut member = None;
        if self.has_data(&ty) {
            member = Some(fields.members.len() as u32);
            fields.members.push(self.member(&name.text, &ty, modifiers, name.span));
        }
        let first_link = fields.link_count;
        fields.link_count += self.link_count(&ty);
        fields.fields.push(Field { name, ty, modifiers, member, bits: None, first_link, written });
    }

    /// A bit field joins the one before it if their types are as wide and there is room.
    fn add_bit_field(
        &mut self,
        declarator: &Declarator,
        width: &ast::Expr,
        ty: Ty,
        written: Option<(Rc<Variables>, usize)>,
        fields: &mut Fields,
    ) -> Checked<()> {
        let name = declarator.name.clone();
        let previous = fields.fields.last().cloned();
        let scalar = self.lowered(&ty).as_scalar().filter(|scalar| !scalar.is_float());
        self.add_field(name, ty, Modifiers::empty(), written, fields);
        let Some(scalar) = scalar else {
            return self.fail(declarator.name.span, "a bit field must be an integer");
        };
        let given = self.constant_integer(width, "the width of a bit field")?;
        if !(1..=scalar.bits().into()).contains(&given) {
            return self.fail(width.span, format!("this must be from 1 to {}", scalar.bits()));
        }
        let mut bits = Bits { offset: 0, width: given as u32 };
        let unit = Type::from(scalar.with_class(hir::Class::Unsigned));
        let own = fields.members.len() - 1;
        fields.members[own].ty = unit.clone();
        if let Some(Field { bits: Some(earlier), .. }) = previous
            && fields.members[own - 1].ty == unit
            && earlier.offset + earlier.width + bits.width <= scalar.bits()
        {
            bits.offset = earlier.offset + earlier.width;
            fields.members.pop();
        }
        if let Some(field) = fields.fields.last_mut() {
            field.member = Some(fields.members.len() as u32 - 1);
            field.bits = Some(bits);
        }
        Ok(())
    }

    fn finish_struct(&mut self, id: StructId, fields: Fields, span: Span) -> Checked<()> {
        let Fields { fields, members, link_count } = fields;
        let mut leaf_count = 0u64;
        let mut field_count = 0u64;
        let mut depth = 0;
        for Field { ty, .. } in &fields {
            leaf_count = leaf_count.saturating_add(self.leaf_count(ty));
            depth = depth.max(self.depth_of(ty));
            field_count += match ty.without_arrays() {
                Ty::Struct(inner) => 1 + self.types.structs[*inner].field_count,
                _ => 1 + self.link_count(ty) as u64,
            };
        }
        if field_count > MAX_FIELDS {
            return self
                .stop(span, format!("this type has more than the limit of {MAX_FIELDS} members"));
        }
        let name = self.types.structs[id].name.clone();
        let has_data = !members.is_empty();
        let data = has_data.then(|| Type::Struct(self.program.new_struct(name, members, false)));
        let structure = &mut self.types.structs[id];
        structure.fields = fields.into();
        structure.data = data;
        structure.link_count = link_count;
        structure.leaf_count = leaf_count;
        structure.field_count = field_count;
        structure.depth = depth + 1;
        structure.is_complete = true;
        if self.within_limits(Ty::Struct(id), span).is_err() {
            return self.stop(span, "nothing that uses this type can be compiled");
        }
        Ok(())
    }

    pub(super) fn enum_definition(&mut self, written: &ast::Enum) -> Checked<Ty> {
        let mut underlying = Element::INT;
        if let Some(ty) = &written.underlying {
            match self.type_of(ty)?.numeric() {
                Some(it) if it.shape == Shape::Scalar && it.element.scalar.is_integer() => {
                    underlying = it.element;
                }
                _ => return self.fail(ty.span, "an enumeration's values must be integers"),
            }
        }
        let outer = self.frame.scope;
        let scope = self.scopes.add(Some(outer));
        let id = self.types.enums.push(Enum { name: written.name.text.clone(), scope });
        let element = Element { flavour: Flavour::Enum(id), ..underlying };
        self.declare(&written.name, Symbol::Type(element.into(), Modifiers::empty()));

        let mut next = 0;
        for (name, value) in &written.values {
            self.frame.scope = scope;
            if let Some(value) = value {
                next = self.constant_integer(value, "an enumerator").unwrap_or(next);
            }
            let data = Data::Expr(self.number(element, next, name.span).id);
            let place = Place::ReadOnly("it is an enumerator");
            let named = Rc::new(Named { data, ty: element.into(), links: Vec::new(), place });
            self.declare(name, Symbol::Variable(named.clone()));
            self.frame.scope = outer;
            // Slang's are scoped, so two of them may well have a name in common.
            let is_taken = self.is_slang() && self.scopes.own(outer, &name.text).is_some();
            if !written.is_scoped && !is_taken {
                self.declare(name, Symbol::Variable(named));
            }
            next += 1;
        }
        Ok(element.into())
    }
}
