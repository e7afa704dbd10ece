//! Global variables and constant buffers.
//!
//! A global that is neither `static` nor `groupshared` is set by the application. Its resources get
//! descriptors, and its data becomes a member of a block: that of its `cbuffer`, or else `$Globals`.

use std::rc::Rc;

use core_source::Span;
use cranelift_entity::{PrimaryMap, entity_impl};
use hir::{Contents, ExprId, ExprKind, Key, Memory, Packing, Stmt, Storage, Type, VariableId};

use super::binding::Placement;
use super::scope::{Data, Named, Symbol};
use super::{Checked, Checker, Link, Place, Value};
use crate::limits::MAX_BUFFER_MEMBERS;
use crate::syntax::ast::{
    self, Declaration, Declarator, Modifiers, Name, Variables, find_attribute,
};
use crate::types::{ResourceKind, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BlockId(u32);
entity_impl!(BlockId);

/// A block gains members as declarations are read, and may be used in between.
struct Block {
    name: Rc<str>,
    variable: VariableId,
    members: Vec<hir::Member>,
    /// How many of them the variable's type has so far.
    built: usize,
}

#[derive(Default)]
pub struct Globals {
    blocks: PrimaryMap<BlockId, Block>,
    loose: Option<BlockId>,
    push_constants: Option<BlockId>,
    /// What gives each `static` variable its first value.
    pub initializers: Vec<(VariableId, Vec<Stmt>)>,
    /// Those of the `static` variables that functions can give a resource, which makes the order of
    /// calls matter.
    pub slots: Vec<Link>,
    next_constant_id: u32,
}

impl Checker<'_> {
    fn new_block(&mut self, name: &Name, storage: Storage, packing: Packing) -> BlockId {
        let variable = self.new_variable("", Type::UINT, storage, name.span);
        self.program[variable].qualifiers.layout.assign(
            Key::Packing,
            hir::Value::Packing(packing),
            name.span,
        );
        self.globals.blocks.push(Block {
            name: name.text.clone(),
            variable,
            members: Vec::new(),
            built: 0,
        })
    }

    fn build_block(&mut self, id: BlockId) {
        let block = &mut self.globals.blocks[id];
        if block.built < block.members.len() {
            block.built = block.members.len();
            let structure =
                self.program.new_struct(block.name.clone(), block.members.clone(), true);
            self.program[block.variable].ty = Type::Struct(structure);
        }
    }

    pub(super) fn block_member(&mut self, id: BlockId, index: u32, span: Span) -> ExprId {
        if self.globals.blocks[id].built <= index as usize {
            self.build_block(id);
        }
        let block = &self.globals.blocks[id];
        let ty = block.members[index as usize].ty.clone();
        let whole = self.program.add_use(block.variable, span);
        self.program.add_operation(ExprKind::Member(index), vec![whole], ty, span)
    }

    /// Settles what had to wait for the end. Gives the code that must run before the entry point.
    pub fn finish_globals(&mut self) -> Vec<Stmt> {
        for id in self.globals.blocks.keys().collect::<Vec<_>>() {
            self.build_block(id);
        }
        self.complete_referents();
        self.assign_bindings();
        let initializers = std::mem::take(&mut self.globals.initializers).into_iter();
        initializers
            .filter(|(id, _)| self.program[*id].is_used)
            .flat_map(|(_, code)| code)
            .collect()
    }

    pub(super) fn constant_buffer(&mut self, buffer: &ast::Buffer) -> Checked<()> {
        let block = if is_push_constant(&buffer.attributes) {
            self.push_constant_block(None, buffer.name.span)
        } else {
            let kind = if buffer.is_texture_buffer {
                ResourceKind::TextureConstants
            } else {
                ResourceKind::Constants
            };
            let (storage, packing) = self.buffer_storage(kind);
            let block = self.new_block(&buffer.name, storage, packing);
            let mut placement = self.placement(&buffer.attributes, buffer.register)?;
            let binding = self.request_binding(&mut placement);
            self.bind(binding, self.globals.blocks[block].variable);
            block
        };
        for member in &buffer.members {
            let check = |checker: &mut Self| match member {
                Declaration::Variables(variables) => {
                    checker.global_variables(variables, Some(block))
                }
                _ => checker.outer_declaration(member),
            };
            self.nested(buffer.name.span, check).ok();
        }
        Ok(())
    }

    fn push_constant_block(&mut self, packing: Option<Packing>, span: Span) -> BlockId {
        let block = self.new_block(
            &Name { text: "PushConstants".into(), span },
            Storage::Uniform,
            packing.unwrap_or(self.storage_packing()),
        );
        let variable = self.globals.blocks[block].variable;
        self.program[variable].qualifiers.layout.assign(Key::PushConstant, hir::Value::Flag, span);
        block
    }

    fn loose_block(&mut self, span: Span) -> BlockId {
        if let Some(block) = self.globals.loose {
            return block;
        }
        let (storage, packing) = self.buffer_storage(ResourceKind::Constants);
        let block = self.new_block(&Name { text: "$Globals".into(), span }, storage, packing);
        // Slang gives it the first binding, and DXC the next.
        let binding = self
            .request_binding(&mut Placement { is_first: self.is_slang(), ..Placement::default() });
        self.bind(binding, self.globals.blocks[block].variable);
        *self.globals.loose.insert(block)
    }

    pub(super) fn global_variables(
        &mut self,
        variables: &Variables,
        block: Option<BlockId>,
    ) -> Checked<()> {
        let (base, modifiers) = self.shared_type(variables);
        for declarator in &variables.declarators {
            if self.global_variable(variables, base.clone(), modifiers, declarator, block).is_err()
            {
                self.declare_wrong(&declarator.name);
            }
        }
        Ok(())
    }

    fn global_variable(
        &mut self,
        variables: &Variables,
        base: Option<Ty>,
        modifiers: Modifiers,
        declarator: &Declarator,
        block: Option<BlockId>,
    ) -> Checked<()> {
        let attributes = &variables.attributes;
        let mut constant_id = None;
        if let Some(attribute) = find_attribute(attributes, "vk_constant_id") {
            constant_id = self.attribute_number(attribute, 0)?;
        } else if find_attribute(attributes, "specializationconstant").is_some() {
            constant_id = Some(self.globals.next_constant_id);
        }
        let storage = if modifiers.contains(Modifiers::GROUPSHARED) {
            Storage::Shared
        } else {
            Storage::Global
        };
        let is_own = modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED);
        let (Some(base), false, None) = (base.clone(), is_own, constant_id) else {
            let modifiers =
                if constant_id.is_some() { modifiers | Modifiers::CONST } else { modifiers };
            let variable =
                self.own_variable(base, modifiers, declarator, storage, &mut Vec::new())?;
            let Some(id) = constant_id else { return Ok(()) };
            self.globals.next_constant_id = self.globals.next_constant_id.max(id.saturating_add(1));
            return self.specialise_constant(&variable, id);
        };
        let ty = self.with_dimensions(base, &declarator.dimensions, declarator.name.span)?;
        if let (Some(value), true) = (&declarator.initializer, self.has_data(&ty)) {
            let message = "the application sets this variable, so this value is ignored; for a constant, write `static const`";
            self.report.warning(value.span, message);
        }
        let named = self.uniform(variables, declarator, ty, modifiers, block)?;
        self.declare(&declarator.name, Symbol::Variable(Rc::new(named)));
        Ok(())
    }

    /// A `uniform` parameter of the entry point. In Slang its data is a push constant.
    pub fn uniform_parameter(&mut self, parameter: &super::Parameter) -> Checked<Value> {
        let declarator = &parameter.written.declarators[0];
        if self.is_slang() && self.globals.push_constants.is_none() {
            self.globals.push_constants =
                Some(self.push_constant_block(None, declarator.name.span));
        }
        let block = self.globals.push_constants;
        let named = self.uniform(
            &parameter.written,
            declarator,
            parameter.ty.clone(),
            parameter.modifiers,
            block,
        )?;
        self.value_of(Symbol::Variable(Rc::new(named)), &declarator.name)
    }

    fn uniform(
        &mut self,
        variables: &Variables,
        declarator: &Declarator,
        mut ty: Ty,
        mut modifiers: Modifiers,
        mut block: Option<BlockId>,
    ) -> Checked<Named> {
        let name = &declarator.name;
        if is_push_constant(&variables.attributes) {
            let packing = ty.resource().and_then(|resource| resource.packing);
            block = Some(self.push_constant_block(packing, name.span));
            if let Some(resource) = ty.resource().filter(|it| it.kind.is_constants()) {
                modifiers |= resource.order;
                ty = resource.element.clone();
            }
        }
        self.require_complete(&ty, name.span)?;
        let mut data = Data::None;
        if self.has_data(&ty) {
            if let (Ty::Array(element, hir::Length::Unsized), Some(list)) =
                (&ty, &declarator.initializer)
            {
                ty = self
                    .contained(|it| {
                        it.initializer(list, &Ty::Array(element.clone(), hir::Length::Unsized))
                    })?
                    .ty;
            }
            let mut member = self.member(&name.text, &ty, modifiers, name.span);
            if member.ty.contains(Contents::UNSIZED) {
                return self.fail(name.span, "an array in a constant buffer needs a size");
            }
            self.apply_offset(variables, declarator, Some(&mut member))?;
            // `register(c4)` places a loose global as `packoffset` would.
            if let Some(ast::Register { slot: Some(('c', register)), .. }) =
                declarator.annotations.register.filter(|_| block.is_none())
            {
                member.qualifiers.layout.assign(
                    Key::Offset,
                    hir::Value::Number(register.saturating_mul(ast::REGISTER_BYTES)),
                    name.span,
                );
            }
            let block = block.unwrap_or_else(|| self.loose_block(name.span));
            let Block { variable, members, .. } = &mut self.globals.blocks[block];
            if self.program[*variable].storage == Storage::Buffer {
                member.qualifiers.memory = Memory::READONLY;
            }
            data = Data::Member(block, members.len() as u32);
            members.push(member);
            if members.len() > MAX_BUFFER_MEMBERS {
                return self.stop(
                    name.span,
                    format!("this buffer has more than the limit of {MAX_BUFFER_MEMBERS} members"),
                );
            }
        }
        let mut placement =
            self.placement(&variables.attributes, declarator.annotations.register)?;
        placement.modifiers = modifiers;
        let links = self.declare_resources(name, &ty, &mut placement)?;
        Ok(Named {
            data,
            ty,
            links,
            place: Place::ReadOnly("the application sets it; a `static` variable could be changed"),
        })
    }
}

fn is_push_constant(attributes: &[ast::Attribute]) -> bool {
    find_attribute(attributes, "vk_push_constant")
        .or(find_attribute(attributes, "push_constant"))
        .is_some()
}
