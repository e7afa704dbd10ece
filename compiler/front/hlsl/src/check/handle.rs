//! Resources as values.
//!
//! HLSL lets a texture or a buffer be kept in a variable, put in a structure, passed and returned.
//! SPIR-V does not: each use must name the global variable. So the checker follows resources
//! itself. Each value has a [`Link`] for every resource in it. Which global that is must be known
//! while compiling. Only the index into an array of resources is left to the run, and a variable
//! keeps that in an integer of its own.

use core_source::Span;
use cranelift_entity::entity_impl;
use hir::{BinaryOp, ExprId, ExprKind, Length, Storage, Traits, Type, VariableId};
use itertools::izip;

use super::{Checked, Checker, DescriptorId, Value};
use crate::types::Ty;

#[derive(Clone, Copy)]
pub struct Handle {
    pub descriptor: DescriptorId,
    /// In an array of resources, the `uint` that picks the element.
    pub index: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotId(u32);
entity_impl!(SlotId);

#[derive(Clone, Copy)]
pub enum Link {
    Fixed(Handle),
    /// What a variable holds, which can be assigned to.
    Slot(SlotId),
    /// A copy of a variable that holds nothing yet.
    Empty,
}

/// What is known of a handle while compiling. A function has an instance for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    descriptor: DescriptorId,
    is_indexed: bool,
    is_non_uniform: bool,
}

impl Target {
    fn is_same_resource(self, other: Target) -> bool {
        (self.descriptor, self.is_indexed) == (other.descriptor, other.is_indexed)
    }
}

pub struct Slot {
    target: Option<Target>,
    /// It is global, so that callers and callees can hand indices to each other.
    index: VariableId,
    /// How many branches and loops its variable is declared in. `None` if its value must never
    /// change, as with a function's result.
    branches: Option<usize>,
}

impl Checker<'_> {
    /// Slots for a variable of this type, which are empty.
    pub(super) fn new_slots(&mut self, ty: &Ty, branches: Option<usize>, span: Span) -> Vec<Link> {
        let mut links = Vec::new();
        for _ in 0..self.link_count(ty) {
            let index = self.new_variable("descriptor_index", Type::UINT, Storage::Global, span);
            links.push(Link::Slot(self.resources.slots.push(Slot {
                target: None,
                index,
                branches,
            })));
            // Slots are work too, so each counts against the limit on nodes.
            self.uint(0, span);
        }
        links
    }

    /// What the link leads to at this point of the code.
    pub(super) fn follow(&mut self, link: Link, span: Span) -> Option<Handle> {
        match link {
            Link::Fixed(handle) => Some(handle),
            Link::Empty => None,
            Link::Slot(id) => {
                let Slot { target, index, .. } = self.resources.slots[id];
                let Target { descriptor, is_indexed, is_non_uniform } = target?;
                let index = is_indexed.then(|| self.program.add_use(index, span));
                if let Some(index) = index {
                    self.program[index].traits.set(Traits::NON_UNIFORM, is_non_uniform);
                }
                Some(Handle { descriptor, index })
            }
        }
    }

    /// The resource that `value` is.
    pub(super) fn handle_of(&mut self, value: &Value) -> Checked<Handle> {
        let span = self.span_of(value);
        self.emit(value.id);
        match value.links.first().and_then(|&link| self.follow(link, span)) {
            Some(handle) => Ok(handle),
            None => {
                // In a function that nothing calls, there is no caller to have given it one.
                self.has_met_unsupported = true;
                self.fail(span, "this is used before it has been given a resource")
            }
        }
    }

    pub(super) fn target_of(&mut self, link: Link, span: Span) -> Option<Target> {
        let Handle { descriptor, index } = self.follow(link, span)?;
        let is_non_uniform = index.is_some_and(|index| self.is_non_uniform(index));
        Some(Target { descriptor, is_indexed: index.is_some(), is_non_uniform })
    }

    pub(super) fn is_non_uniform(&self, id: ExprId) -> bool {
        self.program[id].traits.contains(Traits::NON_UNIFORM)
    }

    /// Says what a parameter's slot will hold.
    pub(super) fn preset(&mut self, slot: Link, target: Option<Target>) {
        if let Link::Slot(id) = slot {
            self.resources.slots[id].target = target;
        }
    }

    /// Stores the index, if there is one, in a slot that has the right target already.
    pub(super) fn pass_index(&mut self, slot: Link, source: Link, span: Span) {
        if let (Link::Slot(id), Some(Handle { index: Some(index), .. })) =
            (slot, self.follow(source, span))
        {
            let variable = self.program.add_use(self.resources.slots[id].index, span);
            let assignment = self.assign_node(variable, index, span);
            self.emit(assignment);
        }
    }

    pub(super) fn assign_links(
        &mut self,
        targets: &[Link],
        sources: &[Link],
        span: Span,
    ) -> Checked<()> {
        for (&target, &source) in targets.iter().zip(sources) {
            let Link::Slot(id) = target else {
                let help =
                    "only a whole variable or field can hold a resource, not an array's element";
                return self.fail_with_help(span, "this resource cannot be assigned to", help);
            };
            let Some(mut new) = self.target_of(source, span) else { continue };
            let slot = &mut self.resources.slots[id];
            if let Some(old) = slot.target {
                if self.frame.is_dead {
                    continue;
                }
                // Where the assignment may not run, the variable could still hold the old one.
                let always_runs = slot.branches == Some(self.frame.branches);
                if !always_runs && !old.is_same_resource(new) {
                    return self.not_one_resource(span);
                }
                new.is_non_uniform |= old.is_non_uniform && !always_runs;
            } else if self.frame.is_dead && slot.branches != Some(self.frame.branches) {
                continue;
            }
            // The index is read before the target changes, since the source may be this very slot.
            self.pass_index(target, source, span);
            self.resources.slots[id].target = Some(new);
        }
        Ok(())
    }

    /// What the `static` variables hold at this point of the code.
    pub(super) fn static_targets(&self) -> Vec<Option<Target>> {
        let target = |link: &Link| match *link {
            Link::Slot(id) => self.resources.slots[id].target,
            _ => None,
        };
        self.globals.slots.iter().map(target).collect()
    }

    /// Follows a call that finds `before` in the `static` variables, and leaves `after` there.
    pub(super) fn change_statics(
        &mut self,
        before: &[Option<Target>],
        after: &[Option<Target>],
        span: Span,
    ) -> Checked<()> {
        for (slot, &old, &new) in izip!(self.globals.slots.clone(), before, after) {
            let is_replaced = old.zip(new).is_some_and(|(old, new)| !old.is_same_resource(new));
            if is_replaced && self.frame.branches > 0 && !self.frame.is_dead {
                return self.not_one_resource(span);
            }
            self.preset(slot, if self.frame.is_dead { old.or(new) } else { new });
        }
        Ok(())
    }

    pub(super) fn not_one_resource<T>(&mut self, span: Span) -> Checked<T> {
        let message =
            "this could be one of several resources, but which must be known while compiling";
        self.fail_with_help(span, message, "put them in an array, and choose with its index")
    }

    /// Links that stay as they are, whatever is assigned or called later.
    pub(super) fn frozen(&mut self, links: &[Link], span: Span) -> Vec<Link> {
        let mut frozen = Vec::new();
        for &link in links {
            let Some(mut handle) = self.follow(link, span) else {
                frozen.push(Link::Empty);
                continue;
            };
            let index = handle.index.map(|id| Value::new(id, crate::types::Element::UINT));
            handle.index = index.map(|index| self.snapshot(&index).id);
            frozen.push(Link::Fixed(handle));
        }
        frozen
    }

    /// The links of one element of an array. An array of arrays is one long array of descriptors.
    pub(super) fn element_links(
        &mut self,
        links: &[Link],
        length: Length,
        index: ExprId,
        span: Span,
    ) -> Vec<Link> {
        let mut selected = Vec::new();
        for &link in links {
            let Some(Handle { descriptor, index: outer }) = self.follow(link, span) else {
                selected.push(Link::Empty);
                continue;
            };
            let mut flat = index;
            if let Some(outer) = outer {
                let length = self.uint(length.known().unwrap_or(1), span).id;
                let start = self.node(
                    ExprKind::Binary(BinaryOp::Mul),
                    vec![outer, length],
                    Type::UINT,
                    span,
                );
                flat = self.node(
                    ExprKind::Binary(BinaryOp::Add),
                    vec![start, index],
                    Type::UINT,
                    span,
                );
            }
            selected.push(Link::Fixed(Handle { descriptor, index: Some(flat) }));
        }
        selected
    }
}
