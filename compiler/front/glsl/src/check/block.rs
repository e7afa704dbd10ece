//! Interface blocks: `uniform`, `buffer`, `in` and `out`, and the blocks that buffer references point to.

use core_source::Span;

use super::Checker;
use super::interface::VARYING_LOCATIONS;
use super::qualifier::Kinds;
use super::scope::Symbol;
use super::variable::allowed_kinds;
use crate::extension::Extension::EXT_scalar_block_layout;
use crate::hir::{Referent, Storage, Variable};
use crate::language::*;
use crate::memory_layout::Rules;
use crate::qualifiers::Key::{self, *};
use crate::qualifiers::{self, Layout, Memory, Qualifiers, Value};
use crate::syntax::ast::{Block, Name, Qualifier, StorageWord, TypeName, Variables};
use crate::types::{Contents, Member, Struct, Type};

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        let span = block.name.span;
        let Some((storage, mut qualifiers)) = self.block_qualifiers(block) else { return };
        let reference =
            qualifiers.layout.has(BufferReference).then(|| self.reference_type(&block.name));
        let mut members = self.members(&block.members, |checker, group| {
            checker.member_qualifiers(group, storage, &qualifiers)
        });
        self.place_captured_members(&mut members, &mut qualifiers.layout, span);
        if &*block.name.text == "gl_PerVertex" && storage.is_io() {
            return self.redeclare_per_vertex(block, storage, &members);
        }
        for member in &members {
            self.check_name(&Name { text: member.name.clone(), span: member.span });
            self.forbid(
                member.span,
                &[(
                    member.ty.contains(Contents::OPAQUE),
                    "a block cannot contain samplers, images or counters",
                )],
            );
        }
        if storage.is_io() {
            self.check_io_members(&mut members, storage, &qualifiers, block);
        }
        let structure = self.program.new_struct(block.name.text.clone(), members, true);
        let mut ty = self.within_limits(Type::Struct(structure.clone()), span);
        if !storage.is_io() && !ty.is_error() {
            self.check_buffer_members(&structure, storage, &qualifiers);
        }
        if let Some(index) = reference {
            self.forbid(
                span,
                &[(
                    self.program.references[index].is_some(),
                    "this buffer reference is already defined",
                )],
            );
            self.program.references[index] =
                Some(Referent { block: structure.clone(), qualifiers: qualifiers.clone() });
            // With an instance name it is an ordinary buffer too.
            if block.instance.is_none() {
                return;
            }
        }
        if let Some(earlier) = self.state.blocks.insert((block.name.text.clone(), storage), span) {
            self.report.conflict(
                span,
                format!("there is already a block called `{}`", block.name.text),
                earlier,
            );
        }
        if !self.language.is_vulkan()
            && block.instance.as_ref().is_none_or(|it| it.name.text != block.name.text)
        {
            self.declare(&block.name, Symbol::BlockName);
        }
        let mut name = Name { text: "".into(), span };
        if let Some(instance) = &block.instance {
            self.require(since(150, 300), instance.name.span, "an instance name on a block");
            (name, ty) = (instance.name.clone(), self.with_dimensions(ty, &instance.dimensions));
        }
        self.block_instance(
            Variable::new(name.text, ty, storage, qualifiers, name.span),
            &structure,
        );
    }

    /// A block's `xfb_offset` is that of its first member, and the others follow on.
    fn place_captured_members(&mut self, members: &mut [Member], block: &mut Layout, span: Span) {
        let Some(start) = block.number(XfbOffset).map(u64::from) else { return };
        block.settings.retain(|setting| setting.key != XfbOffset);
        let mut next = start;
        for member in members {
            let (size, align) = member.ty.captured_extent();
            let message =
                "`xfb_offset` must be a multiple of the size of the block's widest component";
            self.forbid(span, &[(!start.is_multiple_of(align), message)]);
            let layout = &mut member.qualifiers.layout;
            let offset = layout.number(XfbOffset).map_or(next.next_multiple_of(align), u64::from);
            layout.assign(
                XfbOffset,
                Value::Number(u32::try_from(offset).unwrap_or(u32::MAX)),
                member.span,
            );
            next = offset + size;
        }
    }

    fn block_instance(&mut self, mut variable: Variable, block: &Struct) {
        let name = Name { text: variable.name.clone(), span: variable.span };
        if variable.storage.is_io() {
            self.make_per_vertex(&mut variable);
        } else if !variable.qualifiers.layout.has(PushConstant) {
            self.check_binding(&variable);
        }
        let own = variable.vertex_type();
        self.forbid(
            name.span,
            &[
                (
                    own.is_array() && variable.qualifiers.layout.has(PushConstant),
                    "push constants cannot be an array",
                ),
                (
                    own.is_unsized_array() && !self.language.is_vulkan(),
                    "an array of blocks needs a size",
                ),
                (
                    own.is_array() && own.part(0).is_unsized_array(),
                    "only the first size of an array can be left out",
                ),
            ],
        );
        let id = self.add_variable(variable);
        if !name.text.is_empty() {
            return self.declare(&name, Symbol::Variable(id));
        }
        for (index, member) in (0..).zip(&block.members) {
            self.declare(
                &Name { text: member.name.clone(), span: member.span },
                Symbol::Member(id, index),
            );
        }
    }

    fn block_qualifiers(&mut self, block: &Block) -> Option<(Storage, Qualifiers)> {
        let span = block.name.span;
        let storage = self.storage(&block.qualifiers, span);
        let (gate, keys): (Gate, &[Key]) = match storage {
            Storage::Uniform => {
                (UNIFORM_BLOCKS, &[Packing, MatrixOrder, Binding, Set, Align, PushConstant])
            }
            Storage::Buffer => (
                STORAGE_BLOCKS,
                &[Packing, MatrixOrder, Binding, Set, Align, BufferReference, ReferenceAlign],
            ),
            Storage::Input | Storage::Output if self.is_varying(storage) => {
                (IO_BLOCKS, self.io_keys(storage))
            }
            Storage::Input | Storage::Output => {
                return self.fail(span, "vertex inputs and fragment outputs cannot be blocks").ok();
            }
            _ => {
                return self
                    .fail(span, "a block must be `uniform`, `buffer`, `in` or `out`, and outside all functions")
                    .ok();
            }
        };
        let place = format!("{} block", super::variable::a_noun(storage));
        self.require(gate, span, &place);
        let mut kinds = allowed_kinds(storage) - Kinds::PRECISION - Kinds::INVARIANT;
        kinds.set(Kinds::MEMORY, self.takes_memory_qualifiers(storage));
        kinds.set(Kinds::INTERPOLATION, storage.is_io() && self.language.since(420, 310));
        let mut qualifiers = self.qualifiers(&block.qualifiers, kinds, &place);
        let keys: Vec<Key> = keys.iter().copied().filter(|&key| key != Component).collect();
        self.restrict_layout(&mut qualifiers.layout, &keys, &place);
        self.forbid(
            span,
            &[(
                qualifiers.storage == Some(StorageWord::Varying),
                "a block must be `in` or `out`, not `varying`",
            )],
        );
        let layout = &mut qualifiers.layout;
        self.check_packing(layout, storage);
        if let Some(defaults) =
            self.state.default_layouts.get(&storage).filter(|_| !layout.has(PushConstant))
        {
            layout.inherit(defaults, &[Packing, MatrixOrder, Stream, XfbBuffer]);
        }
        if !storage.is_io() && !layout.has(Packing) {
            let packing = match self.language.is_vulkan() {
                true if storage == Storage::Buffer || layout.has(PushConstant) => {
                    qualifiers::Packing::Std430
                }
                true => qualifiers::Packing::Std140,
                false => qualifiers::Packing::Unspecified,
            };
            layout.assign(Packing, Value::Packing(packing), span);
        }
        Some((storage, qualifiers))
    }

    /// glslang takes them on a uniform block too, where they change nothing.
    fn takes_memory_qualifiers(&self, storage: Storage) -> bool {
        storage == Storage::Buffer || storage == Storage::Uniform && self.language.is_vulkan()
    }

    pub(super) fn check_packing(&mut self, layout: &Layout, storage: Storage) {
        if let Some(setting) = layout
            .setting(Packing)
            .filter(|it| it.value == Value::Packing(qualifiers::Packing::Std430))
            && storage == Storage::Uniform
            && !layout.has(PushConstant)
        {
            self.require(
                with(&[EXT_scalar_block_layout]),
                setting.name.span,
                "`std430` on a uniform block",
            );
        }
    }

    /// A member's own qualifiers, with those that it takes from its block.
    fn member_qualifiers(
        &mut self,
        group: &Variables,
        storage: Storage,
        block: &Qualifiers,
    ) -> Qualifiers {
        let span = group.ty.span;
        let place = format!("a member of {} block", super::variable::a_noun(storage));
        let mut kinds = allowed_kinds(storage);
        kinds.set(Kinds::MEMORY, self.takes_memory_qualifiers(storage));
        let mut own = self.qualifiers(&group.qualifiers, kinds, &place);
        let keys: &[Key] =
            if storage.is_io() { self.io_keys(storage) } else { &[MatrixOrder, Offset, Align] };
        self.restrict_layout(&mut own.layout, keys, &place);
        if own.layout.has(Offset) && !self.language.is_vulkan() {
            self.require(ENHANCED_LAYOUTS, span, "an offset on a block's member");
        }
        let differs = |key| {
            own.layout
                .number(key)
                .is_some_and(|value| value != block.layout.number(key).unwrap_or(0))
        };
        self.forbid(
            span,
            &[
                (
                    matches!(group.ty.name, TypeName::Struct(..)),
                    "a structure cannot be defined inside a block; define it first",
                ),
                (
                    own.storage.is_some() && own.storage != block.storage,
                    "a member's storage must be that of its block",
                ),
                (differs(Stream), "a member's stream must be that of its block"),
                (differs(XfbBuffer), "a member's `xfb_buffer` must be that of its block"),
            ],
        );
        own.layout.inherit(&block.layout, &[MatrixOrder, Align, XfbBuffer, XfbStride]);
        own.memory |= block.memory;
        if storage == Storage::Uniform {
            own.memory = Memory::empty();
        }
        own.interpolation = own.interpolation.or(block.interpolation);
        own.auxiliary = own.auxiliary.or(block.auxiliary);
        own
    }

    fn check_io_members(
        &mut self,
        members: &mut [Member],
        storage: Storage,
        qualifiers: &Qualifiers,
        block: &Block,
    ) {
        let span = block.name.span;
        let located =
            members.iter().filter(|member| member.qualifiers.layout.has(Location)).count();
        let has_location = qualifiers.layout.has(Location);
        if located > 0 && !self.language.is_vulkan() {
            self.require(
                since(440, 320).or(&[crate::extension::Extension::ARB_enhanced_layouts]),
                span,
                "a location on a block's member",
            );
        } else if has_location && !self.language.is_vulkan() {
            self.require(VARYING_LOCATIONS, span, "a location on a block");
        }
        let dimensions = block.instance.as_ref().map_or(0, |instance| instance.dimensions.len());
        let is_array =
            dimensions > usize::from(self.has_vertex_arrays(storage) && !qualifiers.is_patch());
        let is_user_block = !block.name.text.starts_with("gl_");
        self.forbid(
            span,
            &[
                (
                    !has_location && located > 0 && located < members.len(),
                    "give a location to the block, or to all its members, or to none",
                ),
                (
                    located > 0 && is_array,
                    "the members of an array of blocks cannot have locations",
                ),
                (
                    self.language.is_vulkan() && !has_location && located == 0 && is_user_block,
                    "in Vulkan, this block needs a location",
                ),
            ],
        );
        // Once one member has a location, the others follow on from the one before.
        let mut next = qualifiers.layout.number(Location).unwrap_or(0);
        for member in members {
            self.check_io_qualifiers(&member.qualifiers, storage, member.span);
            self.check_io_type(&member.ty, &member.qualifiers, storage, member.span);
            let layout = &mut member.qualifiers.layout;
            self.forbid(
                member.span,
                &[(
                    layout.has(Component) && !has_location && located == 0,
                    "this needs a `location` too",
                )],
            );
            if located > 0 {
                let location = layout.number(Location).unwrap_or(next);
                layout.assign(Location, Value::Number(location), member.span);
                next = location.saturating_add(member.ty.summary().locations);
            }
        }
    }

    fn check_buffer_members(&mut self, block: &Struct, storage: Storage, qualifiers: &Qualifiers) {
        let rules = Rules::of_block(&qualifiers.layout);
        let (mut end, mut ranges) = (0, Vec::new());
        for (index, (member, offset)) in
            block.members.iter().zip(rules.place_members(block).0).enumerate()
        {
            let (layout, extent) =
                (&member.qualifiers.layout, rules.for_member(member).extent(&member.ty));
            let (given, is_unsized) =
                (layout.number(Offset).map(u64::from), member.ty.is_unsized_array());
            let is_last = index + 1 == block.members.len();
            let may_be_unsized =
                if storage == Storage::Buffer { is_last } else { !self.language.is_es() };
            let is_placed = layout.has(Offset) || layout.has(Align);
            self.forbid(
                member.span,
                &[
                    (
                        is_unsized && !may_be_unsized,
                        "this array needs a size; only the last member of a buffer can do without",
                    ),
                    (
                        member.ty.is_array() && member.ty.part(0).contains(Contents::UNSIZED),
                        "only the first size of an array can be left out",
                    ),
                    (
                        is_placed && rules.packing == qualifiers::Packing::Unspecified,
                        "`offset` and `align` need a `std140` or `std430` block",
                    ),
                    (
                        layout.number(Align).is_some_and(|align| !align.is_power_of_two()),
                        "`align` must be a power of two",
                    ),
                    (
                        given.is_some_and(|given| !given.is_multiple_of(extent.align)),
                        &format!("this member's offset must be a multiple of {}", extent.align),
                    ),
                    (
                        given.is_some_and(|given| given < end) && !self.language.is_vulkan(),
                        &format!(
                            "this offset lies before the end of the previous member, at {end}"
                        ),
                    ),
                    (offset + extent.size > u32::MAX.into(), "this member ends beyond 4 GiB"),
                ],
            );
            end = offset + extent.size;
            ranges.push((offset, end, member.span));
        }
        // Vulkan takes offsets in any order.
        ranges.sort_unstable();
        if let Some([earlier, later]) =
            ranges.array_windows().find(|[a, b]| b.0 < a.1 && self.language.is_vulkan())
        {
            self.report.conflict(later.2, "this member overlaps another", earlier.2);
        }
        let align = qualifiers
            .layout
            .setting(ReferenceAlign)
            .filter(|it| !matches!(it.value, Value::Number(n) if n.is_power_of_two()));
        align.into_iter().for_each(|setting| {
            self.report.error(setting.name.span, "an alignment must be a power of two")
        });
    }

    /// The index of the buffer reference with this name, which is declared now unless it was declared ahead.
    fn reference_type(&mut self, name: &Name) -> usize {
        if let Some(Symbol::Type(Type::Reference(index, _))) =
            self.scopes.find_here(&name.text).map(|entry| &entry.symbol)
        {
            return *index;
        }
        let index = self.program.references.len();
        self.program.references.push(None);
        self.declare(name, Symbol::Type(Type::Reference(index, name.text.clone())));
        index
    }

    pub(super) fn declare_reference_ahead(&mut self, written: &[Qualifier], name: &Name) {
        let span: Span = name.span;
        if self
            .qualifiers(written, allowed_kinds(Storage::Buffer), "a buffer reference")
            .layout
            .has(BufferReference)
        {
            self.reference_type(name);
        } else {
            self.report.error(span, "this block needs its members, in `{ }`");
        }
    }
}
