//! The stack of nodes that a ray has yet to visit.
//!
//! A tree may be of any depth, but the stack is a ring of fixed size, in which a new entry
//! overwrites the oldest. `Height` counts the entries as if none were lost, and `Floor` counts
//! those that are. `traversal` finds the lost ones again.

use std::collections::BTreeMap;

use core_pipeline::Stage;

use super::state::{Part, Query};
use crate::layout::Packing;
use crate::{
    Access, AluOp, Builder, Intrinsic, Mode, ScalarType, Shader, Shape, Src, Type, VEC4_BYTES,
    VarId, Variable, limits,
};

/// Too many for registers, so they go to scratch memory. RADV has 76, but with a power of two a mask
/// finds the slot, where a remainder takes eight instructions.
pub const PRIVATE_ENTRIES: u32 = 128;
// These are RADV's sizes.
const SHARED_ENTRIES_IF_ALONE: u32 = 16;
const SHARED_ENTRIES_OF_SEVERAL: u32 = 8;

#[derive(Clone, Copy)]
pub enum Stack {
    /// An array in the query's state.
    Private,
    /// A variable in shared memory, indexed by entry and then by invocation. So neighbouring lanes
    /// use neighbouring banks.
    Shared { var: VarId, entries: u32 },
}

/// The queries whose stacks are not private.
#[derive(Default)]
pub struct Stacks(BTreeMap<VarId, Stack>);

impl Stacks {
    /// Shared memory is much quicker than scratch, so a compute shader's stacks go there for as
    /// long as they fit.
    pub fn place(shader: &mut Shader) -> Stacks {
        let mut stacks = Stacks::default();
        let (Stage::Compute, Some(size)) = (shader.stage(), shader.info.workgroup_size) else {
            return stacks;
        };
        let invocations = size.into_iter().fold(1, u32::saturating_mul);
        let holders = shader.variables.iter().filter(|(_, var)| var.ty.holds_ray_queries());
        let holders: Vec<VarId> = holders.map(|(id, _)| id).collect();
        let is_alone = holders.len() == 1;
        let entries = if is_alone { SHARED_ENTRIES_IF_ALONE } else { SHARED_ENTRIES_OF_SEVERAL };
        let row = Type::array(Type::scalar(ScalarType::UINT), invocations, None);
        let ty = Type::array(row, entries, None);

        let mut used = shader.info.shared_size;
        for (_, var) in shader.variables.with_mode(Mode::Shared) {
            used = used.saturating_add(room_for(&var.ty));
        }
        for holder in holders {
            let query = &shader.variables[holder];
            let with_stack = used.saturating_add(room_for(&ty));
            if query.ty != Type::RayQuery || with_stack > limits::SHARED_BYTES {
                continue;
            }
            used = with_stack;
            let remark = || format!("`{}` keeps a stack of {entries} nodes in LDS", query.name);
            shader.trace.remark(query.origin(), remark);
            let name = format!("{}_stack", query.name);
            let stack = Variable { id: query.id, ..Variable::new(name, Mode::Shared, ty.clone()) };
            stacks.0.insert(holder, Stack::Shared { var: shader.variables.add(stack), entries });
        }
        stacks
    }

    /// The stack of a query in this variable. A function's parameter is in none.
    pub fn of(&self, holder: Option<VarId>) -> Stack {
        holder.and_then(|var| self.0.get(&var).copied()).unwrap_or(Stack::Private)
    }
}

/// The bytes of shared memory that a variable takes, with the padding after it.
fn room_for(ty: &Type) -> u32 {
    let (_, bytes) = Packing::Tight.lay_out(ty);
    bytes.checked_next_multiple_of(VEC4_BYTES).unwrap_or(u32::MAX)
}

impl Stack {
    fn entries(self) -> u32 {
        match self {
            Stack::Private => PRIVATE_ENTRIES,
            Stack::Shared { entries, .. } => entries,
        }
    }

    /// The deref of the entry that has so many below it.
    fn entry(self, b: &mut Builder, query: Query, height: Src) -> Src {
        let slot = b.alu_imm(AluOp::Umod, height, self.entries().into());
        let Stack::Shared { var, .. } = self else {
            let ring = query.deref(b, Part::Stack);
            return b.deref_array(ring, slot);
        };
        let rings = b.deref_var(var);
        let row = b.deref_array(rings, slot);
        let invocation = b.simple(Intrinsic::LoadLocalInvocationIndex, &[], Shape::WORD);
        b.deref_array(row, invocation)
    }

    /// Call [`Stack::count_losses`] after the last of several.
    pub fn push(self, b: &mut Builder, query: Query, node: Src) {
        let height = query.get(b, Part::Height);
        let entry = self.entry(b, query, height);
        b.store_deref(entry, node, Access::empty());
        let height = b.alu_imm(AluOp::Iadd, height, 1);
        query.set(b, Part::Height, height);
    }

    /// Raises the floor past the entries that have been overwritten.
    pub fn count_losses(self, b: &mut Builder, query: Query) {
        let height = query.get(b, Part::Height);
        let oldest_kept = b.alu_imm(AluOp::Isub, height, self.entries().into());
        let floor = query.get(b, Part::Floor);
        let floor = b.alu(AluOp::Imax, &[floor, oldest_kept]);
        query.set(b, Part::Floor, floor);
    }

    /// The stack must be higher than its floor.
    pub fn pop(self, b: &mut Builder, query: Query) -> Src {
        let height = query.get(b, Part::Height);
        let height = b.alu_imm(AluOp::Isub, height, 1);
        query.set(b, Part::Height, height);
        let entry = self.entry(b, query, height);
        b.load_deref(entry, Shape::WORD, Access::empty())
    }
}
