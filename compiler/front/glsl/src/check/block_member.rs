//! The members of interface blocks: what they take from their block, and where they lie.

use core_source::Span;
use hir::{
    Contents, Extent, Key, Layout, Member, Memory, Packing, Qualifiers, Rules, Storage, Struct,
    Value, captured_extent,
};

use super::Checker;
use super::interface::ASSIGNS_LOCATION;
use super::qualifier::{a_noun, last_storage_word};
use crate::extension::Extension::ARB_enhanced_layouts;
use crate::gate::{ENHANCED_LAYOUTS, Gate, VARYING_LOCATIONS, since};
use crate::syntax::ast::{Block, TypeName, Variables};

const MEMBER_LOCATIONS: Gate = since(440, 320).or(&[ARB_enhanced_layouts]);
const INHERITED_KEYS: &[Key] = &[Key::MatrixOrder, Key::Align, Key::XfbBuffer, Key::XfbStride];

impl Checker<'_> {
    /// A member's own qualifiers, with those that it takes from the `outer` ones of its block.
    pub(super) fn member_qualifiers(
        &mut self,
        group: &Variables,
        storage: Storage,
        block: &Block,
        outer: &Qualifiers,
    ) -> Qualifiers {
        let span = group.ty.span;
        let place = format!("a member of {} block", a_noun(storage));
        let mut own = self.qualifiers(&group.qualifiers, self.member_kinds(storage), &place);
        let keys: &[Key] = if storage.is_io() {
            self.io_keys(storage)
        } else {
            &[Key::MatrixOrder, Key::Offset, Key::Align]
        };
        self.restrict_layout(&mut own.layout, keys, &place);
        if own.layout.has(Key::Offset) && !self.language.is_vulkan() {
            self.require(ENHANCED_LAYOUTS, span, "an offset on a block's member");
        }
        let word = last_storage_word(&group.qualifiers);
        let differs = |key| {
            let of_block = outer.layout.number(key).unwrap_or(0);
            own.layout.number(key).is_some_and(|number| number != of_block)
        };
        if matches!(group.ty.name, TypeName::Struct(..)) {
            self.error(span, "a structure cannot be defined inside a block; define it first");
        } else if word.is_some() && word != last_storage_word(&block.qualifiers) {
            self.error(span, "a member's storage must be that of its block");
        } else if differs(Key::Stream) {
            self.error(span, "a member's stream must be that of its block");
        } else if differs(Key::XfbBuffer) {
            self.error(span, "a member's `xfb_buffer` must be that of its block");
        }
        own.layout.inherit(&outer.layout, INHERITED_KEYS);
        own.memory =
            if storage == Storage::Uniform { Memory::empty() } else { own.memory | outer.memory };
        own.interpolation = own.interpolation.or(outer.interpolation);
        own.auxiliary = own.auxiliary.or(outer.auxiliary);
        own
    }

    /// A block's `xfb_offset` is that of its first member, and the others follow on.
    pub(super) fn place_captured_members(
        &mut self,
        members: &mut [Member],
        block: &mut Layout,
        span: Span,
    ) {
        let Some(start) = block.number(Key::XfbOffset).map(u64::from) else { return };
        block.remove(Key::XfbOffset);
        let mut next = start;
        for member in members {
            let Extent { size, align } = captured_extent(&member.ty);
            if !start.is_multiple_of(align) {
                let message =
                    "`xfb_offset` must be a multiple of the size of the block's widest component";
                self.error(span, message);
            }
            let layout = &mut member.qualifiers.layout;
            let offset =
                layout.number(Key::XfbOffset).map_or(next.next_multiple_of(align), u64::from);
            let number = u32::try_from(offset).unwrap_or(u32::MAX);
            layout.assign(Key::XfbOffset, Value::Number(number), member.span);
            next = offset + size;
        }
    }

    /// The members of an `in` or `out` block, whose own qualifiers are `outer`.
    pub(super) fn check_io_members(
        &mut self,
        members: &mut [Member],
        storage: Storage,
        outer: &Qualifiers,
        block: &Block,
    ) {
        let located =
            members.iter().filter(|member| member.qualifiers.layout.has(Key::Location)).count();
        self.check_block_location(block, storage, outer, located, members.len());
        let has_any_location = outer.layout.has(Key::Location) || located > 0;
        // Each declarator has made one member.
        let words = block.members.iter().flat_map(|group| {
            std::iter::repeat_n(last_storage_word(&group.qualifiers), group.declarators.len())
        });
        let mut next = outer.layout.number(Key::Location).unwrap_or(0);
        for (member, word) in members.iter_mut().zip(words) {
            self.check_io_qualifiers(&member.qualifiers, word, storage, member.span);
            self.check_io_type(&member.ty, &member.qualifiers, storage, member.span);
            let layout = &mut member.qualifiers.layout;
            if layout.has(Key::Component) && !has_any_location {
                self.error(member.span, "this needs a `location` too");
            }
            // Once one member has a location, the others follow on from the one before.
            if located > 0 {
                let location = layout.number(Key::Location).unwrap_or(next);
                layout.assign(Key::Location, Value::Number(location), member.span);
                next = location.saturating_add(member.ty.summary().locations);
            }
        }
    }

    /// `located` of the block's `total` members have locations of their own.
    fn check_block_location(
        &mut self,
        block: &Block,
        storage: Storage,
        qualifiers: &Qualifiers,
        located: usize,
        total: usize,
    ) {
        let span = block.name.span;
        let is_vulkan = self.language.is_vulkan();
        let has_location = qualifiers.layout.has(Key::Location);
        if !is_vulkan && located > 0 {
            self.require(MEMBER_LOCATIONS, span, "a location on a block's member");
        } else if !is_vulkan && has_location {
            self.require(VARYING_LOCATIONS, span, "a location on a block");
        }
        // The array with an element for each vertex does not count.
        let is_per_vertex = self.has_vertex_arrays(storage) && !qualifiers.is_patch();
        let dimensions = block.instance.as_ref().map_or(0, |instance| instance.dimensions.len());
        let is_array = dimensions > usize::from(is_per_vertex);
        let is_users = !block.name.text.starts_with("gl_");
        if !has_location && located > 0 && located < total {
            self.error(span, "give a location to the block, or to all its members, or to none");
        } else if located > 0 && is_array {
            self.error(span, "the members of an array of blocks cannot have locations");
        } else if is_vulkan && is_users && !has_location && located == 0 {
            self.report.tolerate(span, "in Vulkan, this block needs a location", ASSIGNS_LOCATION);
        }
    }

    /// The members of a `uniform` or `buffer` block, whose own layout is `layout`.
    pub(super) fn check_buffer_members(
        &mut self,
        block: &Struct,
        storage: Storage,
        layout: &Layout,
    ) {
        let rules = Rules::of_block(layout);
        let offsets = rules.member_offsets(block);
        let mut previous_end = 0;
        let mut ranges = Vec::new();
        for (index, (member, offset)) in block.members.iter().zip(offsets).enumerate() {
            let extent = rules.for_member(member).extent(&member.ty);
            let end = offset + extent.size;
            let is_last = index + 1 == block.members.len();
            // In a uniform block, the linker gives it a size.
            let may_be_unsized =
                if storage == Storage::Buffer { is_last } else { !self.language.is_es() };
            let span = member.span;
            if member.ty.is_unsized_array() && !may_be_unsized {
                let message =
                    "this array needs a size; only the last member of a buffer can do without";
                self.error(span, message);
            } else if member.ty.is_array() && member.ty.part(0).contains(Contents::UNSIZED) {
                self.error(span, "only the first size of an array can be left out");
            } else if let Some(message) = self.misplacement(member, rules, extent, previous_end) {
                self.error(span, message);
            } else if end > u32::MAX.into() {
                self.error(span, "this member ends beyond 4 GiB");
            }
            ranges.push((offset, end, span));
            previous_end = end;
        }
        // Vulkan takes offsets in any order, so there it is overlaps that are sought.
        if self.language.is_vulkan() {
            self.check_overlaps(ranges);
        }
        if let Some(setting) = layout.setting(Key::ReferenceAlign)
            && !layout.number(Key::ReferenceAlign).is_some_and(u32::is_power_of_two)
        {
            self.error(setting.span, "an alignment must be a power of two");
        }
    }

    /// What is wrong with the `offset` or the `align` that a member gives.
    fn misplacement(
        &self,
        member: &Member,
        rules: Rules,
        extent: Extent,
        previous_end: u64,
    ) -> Option<String> {
        let layout = &member.qualifiers.layout;
        if (layout.has(Key::Offset) || layout.has(Key::Align))
            && rules.packing == Packing::Unspecified
        {
            return Some("`offset` and `align` need a `std140` or `std430` block".into());
        }
        if layout.number(Key::Align).is_some_and(|align| !align.is_power_of_two()) {
            return Some("`align` must be a power of two".into());
        }
        let offset = u64::from(layout.number(Key::Offset)?);
        if !offset.is_multiple_of(extent.align) {
            return Some(format!("this member's offset must be a multiple of {}", extent.align));
        }
        if offset < previous_end && !self.language.is_vulkan() {
            return Some(format!(
                "this offset lies before the end of the previous member, at {previous_end}"
            ));
        }
        None
    }

    /// Takes each member's start, end and declaration, and reports the first overlap.
    fn check_overlaps(&mut self, mut ranges: Vec<(u64, u64, Span)>) {
        ranges.sort_unstable();
        for &[(_, earlier_end, earlier), (start, _, span)] in ranges.array_windows() {
            if start < earlier_end {
                return self.report.conflict(span, "this member overlaps another", earlier);
            }
        }
    }
}
