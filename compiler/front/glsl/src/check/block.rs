//! Interface blocks as a whole: `uniform`, `buffer`, `in` and `out`, and those that buffer
//! references point to.

use core_source::Span;
use hir::{
    Contents, Key, Layout, Packing, Qualifiers, Referent, Storage, Struct, Type, Value, Variable,
};

use super::mesh::{PRIMITIVE_BLOCK, VERTEX_BLOCK};
use super::qualifier::{Kinds, a_noun, allowed_kinds, last_storage_word};
use super::scope::Symbol;
use super::{Checked, Checker};
use crate::extension::Extension::EXT_scalar_block_layout;
use crate::gate::{IO_BLOCKS, SHARED_BLOCKS, STORAGE_BLOCKS, UNIFORM_BLOCKS, since, with};
use crate::syntax::ast::{Block, Name, StorageWord};

/// The layout qualifiers that uniform blocks and buffers both take.
const RESOURCE_KEYS: &[Key] = &[Key::Packing, Key::MatrixOrder, Key::Binding, Key::Set, Key::Align];
/// Those for which `layout(...) uniform;` and its like set a default.
pub const DEFAULT_KEYS: &[Key] = &[Key::Packing, Key::MatrixOrder, Key::Stream, Key::XfbBuffer];

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        let span = block.name.span;
        let storage = self.storage(&block.qualifiers, span);
        let Ok(mut qualifiers) = self.block_qualifiers(block, storage) else { return };
        // A reference type is declared before the members, which may point to it.
        let mut reference = None;
        if qualifiers.layout.has(Key::BufferReference) {
            reference = Some(self.reference_type(&block.name));
        }
        let mut members = self.members(&block.members, |checker, group| {
            checker.member_qualifiers(group, storage, block, &qualifiers)
        });
        self.place_captured_members(&mut members, &mut qualifiers.layout, span);
        let is_mesh = self.stage == core_pipeline::Stage::Mesh;
        if &*block.name.text == PRIMITIVE_BLOCK && is_mesh && storage.is_io() {
            return self.redeclare_primitive_block(block, &members);
        }
        let vertex_block = if is_mesh { VERTEX_BLOCK } else { "gl_PerVertex" };
        if &*block.name.text == vertex_block && storage.is_io() {
            return self.redeclare_per_vertex(block, storage, &members);
        }
        for member in &members {
            self.check_name(&Name::new(&member.name, member.span));
            if member.ty.contains(Contents::OPAQUE) {
                self.error(member.span, "a block cannot contain samplers, images or counters");
            }
        }
        if storage.is_io() {
            self.check_io_members(&mut members, storage, &qualifiers, block);
        }
        let structure = self.program.new_struct(block.name.text.clone(), members, true);
        let mut ty = self.within_limits(Type::Struct(structure.clone()), span);
        if !storage.is_io() && !ty.is_error() {
            self.check_buffer_members(&structure, storage, &qualifiers.layout);
        }
        if let Some(id) = reference {
            if self.program[id].is_some() {
                self.error(span, "this buffer reference is already defined");
            }
            self.program[id] =
                Some(Referent { block: structure.clone(), qualifiers: qualifiers.clone() });
            // With an instance name it is an ordinary buffer too.
            if block.instance.is_none() {
                return;
            }
        }
        self.declare_block_name(block, storage);
        let mut name = Name { text: "".into(), span };
        if let Some(instance) = &block.instance {
            self.expect(since(150, 300), instance.name.span, "an instance name on a block");
            name = instance.name.clone();
            ty = self.with_dimensions(ty, &instance.dimensions);
        }
        let variable = Variable::new(name.text, ty, storage, qualifiers, name.span);
        self.block_instance(variable, &structure);
    }

    fn declare_block_name(&mut self, block: &Block, storage: Storage) {
        let Name { text, span } = &block.name;
        if let Some(earlier) = self.state.blocks.insert((text.clone(), storage), *span) {
            let message = format!("there is already a block called `{text}`");
            self.report.conflict(*span, message, earlier);
        }
        // In OpenGL nothing else may have the name, except the block's own instance.
        let names_instance =
            block.instance.as_ref().is_some_and(|instance| instance.name.text == *text);
        if !self.language.is_vulkan() && !names_instance {
            self.declare(&block.name, Symbol::BlockName);
        }
    }

    /// Declares the block's variable. If that has no name, its members are names of their own.
    fn block_instance(&mut self, mut variable: Variable, block: &Struct) {
        let name = Name::new(&variable.name, variable.span);
        let is_push_constant = variable.qualifiers.layout.has(Key::PushConstant);
        if variable.storage.is_io() {
            self.make_per_vertex(&mut variable);
        } else if variable.storage.is_resource() && !is_push_constant {
            self.check_binding(&variable);
        }
        let ty = variable.vertex_type();
        if ty.is_unsized_array() && variable.storage == Storage::Shared {
            self.error(name.span, "an array of shared blocks needs a size");
        } else if ty.is_array() && is_push_constant {
            self.error(name.span, "push constants cannot be an array");
        } else if ty.is_unsized_array() && !self.language.is_vulkan() {
            self.error(name.span, "an array of blocks needs a size");
        } else if ty.is_array() && ty.part(0).is_unsized_array() {
            self.error(name.span, "only the first size of an array can be left out");
        }
        let id = self.add_variable(variable);
        if !name.text.is_empty() {
            return self.declare(&name, Symbol::Variable(id));
        }
        for (index, member) in (0..).zip(&block.members) {
            self.declare(&Name::new(&member.name, member.span), Symbol::Member(id, index));
        }
    }

    fn block_qualifiers(&mut self, block: &Block, storage: Storage) -> Checked<Qualifiers> {
        let span = block.name.span;
        let (gate, keys) = match storage {
            Storage::Uniform => (UNIFORM_BLOCKS, [RESOURCE_KEYS, &[Key::PushConstant]].concat()),
            Storage::Buffer => (
                STORAGE_BLOCKS,
                [RESOURCE_KEYS, &[Key::BufferReference, Key::ReferenceAlign]].concat(),
            ),
            Storage::Shared => (SHARED_BLOCKS, vec![Key::Packing, Key::MatrixOrder, Key::Align]),
            Storage::Input | Storage::Output if self.is_varying(storage) => {
                let mut keys = self.io_keys(storage).to_vec();
                keys.retain(|&key| key != Key::Component);
                (IO_BLOCKS, keys)
            }
            Storage::Input | Storage::Output => {
                return self.fail(span, "vertex inputs and fragment outputs cannot be blocks");
            }
            _ => {
                let message =
                    "a block must be `uniform`, `buffer`, `in` or `out`, and outside all functions";
                return self.fail(span, message);
            }
        };
        let place = format!("{} block", a_noun(storage));
        self.require(gate, span, &place);
        let mut kinds = self.member_kinds(storage) - Kinds::PRECISION - Kinds::INVARIANT;
        kinds.set(Kinds::INTERPOLATION, storage.is_io() && self.language.since(420, 310));
        let mut qualifiers = self.qualifiers(&block.qualifiers, kinds, &place);
        self.restrict_layout(&mut qualifiers.layout, &keys, &place);
        if last_storage_word(&block.qualifiers) == Some(StorageWord::Varying) {
            self.error(span, "a block must be `in` or `out`, not `varying`");
        }
        self.check_packing(&qualifiers.layout, storage);
        self.add_block_defaults(&mut qualifiers.layout, storage, span);
        Ok(qualifiers)
    }

    /// Fills in what the block's layout leaves open, from the unit's defaults or else the API's.
    fn add_block_defaults(&self, layout: &mut Layout, storage: Storage, span: Span) {
        let is_push_constant = layout.has(Key::PushConstant);
        if !is_push_constant && let Some(defaults) = self.state.default_layouts.get(&storage) {
            layout.inherit(defaults, DEFAULT_KEYS);
        }
        if storage.is_io() || layout.has(Key::Packing) {
            return;
        }
        let packing = if !self.language.is_vulkan() {
            Packing::Unspecified
        } else if storage != Storage::Uniform || is_push_constant {
            Packing::Std430
        } else {
            Packing::Std140
        };
        layout.assign(Key::Packing, Value::Packing(packing), span);
    }

    /// The qualifiers that the members of a block take.
    pub(super) fn member_kinds(&self, storage: Storage) -> Kinds {
        // glslang takes memory qualifiers on a uniform block too, where they change nothing.
        if storage == Storage::Uniform && !self.language.is_vulkan() {
            return allowed_kinds(storage) - Kinds::MEMORY;
        }
        if storage == Storage::Shared {
            return allowed_kinds(storage) | Kinds::LAYOUT;
        }
        allowed_kinds(storage)
    }

    pub(super) fn check_packing(&mut self, layout: &Layout, storage: Storage) {
        if storage == Storage::Uniform
            && !layout.has(Key::PushConstant)
            && let Some(setting) = layout.setting(Key::Packing)
            && setting.value == Value::Packing(Packing::Std430)
        {
            let gate = with(&[EXT_scalar_block_layout]);
            self.require(gate, setting.span, "`std430` on a uniform block");
        }
    }
}
