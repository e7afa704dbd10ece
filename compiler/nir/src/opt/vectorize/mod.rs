//! Covers the dwords that a block really loads or stores with as few instructions as possible.
//!
//! This merges neighbours, drops components that nothing reads and stores that are overwritten, and
//! moves constant terms of the offset into `base`. [`groups`] finds the accesses that may be
//! merged, [`mod@plan`] picks the pieces that replace them, and this file builds those.
//!
//! ```example opt_load_store_vectorize
//! 32 %2 = @load_ubo (%0 (0x0), %0 (0x0)) (desc_set=0, binding=0, base=0,
//! 32 %5 = @load_ubo (%0 (0x0), %0 (0x0)) (desc_set=0, binding=0, base=4,
//! 32 %6 = fmul %2, %5
//! =>
//! 32x2 %9 = @load_ubo (%0 (0x0), %0 (0x0)) (desc_set=0, binding=0, base=0,
//! 32 %6 = fmul %9.x, %9.y
//! ```

mod groups;
mod plan;
pub mod small;

use std::collections::BTreeMap;

use core_session::pass;

use self::groups::Member;
use self::plan::{Piece, Plan, plan};
use crate::analysis::address::{Address, Space};
use crate::analysis::divergence;
use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{
    AluOp, Builder, Indices, InstrId, Intrinsic, Op, Shader, Shape, Src, Srcs, VEC4_BYTES, Value,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_load_store_vectorize",
        "Merges neighbouring loads and stores, and trims what is never read."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED])
    .ends(&[UNMERGED]),
    run,
);

/// How many members on either side are searched for the source lines of a piece. The limit keeps
/// the pass linear.
const ORIGIN_WINDOW: usize = 16;

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let mut groups = groups::find(shader.main());
    groups.retain(|group| !group[0].address.is_small());
    // A load at a dynamic address can be a long scalar one only if that address is uniform.
    let mut stems = groups.iter().map(|group| &group[0].address.stem);
    if stems.any(|stem| stem.space == Space::ReadOnly && stem.is_dynamic()) {
        divergence::analyze(shader.main_mut());
    }
    let read = shader.main().components_read();
    let mut plans: Vec<Plan> =
        groups.into_iter().filter_map(|group| plan(shader, context, &read, group)).collect();
    if plans.is_empty() {
        return Ok(false);
    }

    // For each access, its plan and its position among that plan's members.
    let mut places = shader.main().value_map();
    for (number, plan) in plans.iter().enumerate() {
        for (position, member) in plan.members.iter().enumerate() {
            places[member.value] = Some((number, position));
        }
    }
    rewrite(shader, |b, _, value| {
        let Some((number, position)) = places[value] else { return Change::Keep };
        let plan = &mut plans[number];
        if !plan.members[position].address.is_store() {
            return plan.replace_load(b, position, read[value.index()]);
        }
        // The last member stores for all.
        if position + 1 == plan.members.len() {
            plan.store_pieces(b, position);
        }
        Change::Remove
    })
}

impl Plan {
    /// Puts together the components of a load that `read` picks, from the pieces that hold them.
    fn replace_load(&mut self, b: &mut Builder, position: usize, read: u16) -> Change {
        let Member { value, address } = self.members[position];
        let mut scalars = [None; 4];
        for (component, offset) in address.dword_offsets().enumerate() {
            if read >> component & 1 != 0 {
                let number = self.pieces.partition_point(|piece| piece.start <= offset) - 1;
                let loaded = self.load_piece(b, position, number);
                let dword = (offset - self.pieces[number].start) / 4;
                scalars[component] = Some(Src::component_of(loaded, dword as u8));
            }
        }
        b.set_origin(b.func[value].id);
        b.vec_with_holes(&scalars[..address.dwords.into()]).map_or(Change::Remove, Change::Replace)
    }

    /// A piece is loaded where the first member that needs it was.
    fn load_piece(&mut self, b: &mut Builder, position: usize, number: usize) -> Value {
        let piece = &self.pieces[number];
        if let Some(loaded) = piece.loaded {
            return loaded;
        }
        let (srcs, indices) = self.operands(b, position, piece);
        let load = self.members[position].address.stem.load;
        let loaded = b.intrinsic(load, &srcs, indices, Shape::new(piece.dwords, 32)).value;
        self.pieces[number].loaded = Some(loaded);
        loaded
    }

    fn store_pieces(&self, b: &mut Builder, position: usize) {
        let Op::Intrinsic(store, _) = b.func[self.members[position].value].op else {
            unreachable!("a store is an intrinsic")
        };
        // Where two members store the same dword, the later one wins.
        let mut latest = BTreeMap::new();
        for member in &self.members {
            let data = b.func[member.value].srcs[0];
            latest.extend(member.address.dword_offsets().zip(data.scalars()));
        }
        for piece in &self.pieces {
            let data = b.vec_from(piece.dwords, |b, dword| {
                b.func.chase(latest[&(piece.start + 4 * i64::from(dword))])
            });
            let (mut srcs, indices) = self.operands(b, position, piece);
            srcs[0] = data;
            b.intrinsic(store, &srcs, indices, Shape::NONE);
        }
    }

    /// The sources and indices of a piece, modelled on the member at `position`. This also sets the
    /// builder's origin for the piece.
    fn operands(&self, b: &mut Builder, position: usize, piece: &Piece) -> (Srcs, Indices) {
        let Member { value, address: model } = &self.members[position];
        let mut indices = model.indices.advanced_by((piece.start - model.start) as u32);
        indices.base = (piece.start - self.addend) as u32;
        indices.range = match (model.stem.load, model.stem.root) {
            (Intrinsic::LoadPushConstant, None) => 4 * u32::from(piece.dwords),
            (Intrinsic::LoadPushConstant, Some(_)) => self.reach.saturating_sub(indices.base),
            _ => 0,
        };
        // Unrolling may have made the offset a constant, whose alignment is known exactly.
        if model.stem.root.is_none() {
            indices.align_mul = VEC4_BYTES;
            indices.align_offset = piece.start as u32 % VEC4_BYTES;
        }
        let mut srcs = b.func[*value].srcs.clone();
        let offset = srcs.last_mut().expect("every access has an offset");
        *offset = self.offset(b, model, *offset);
        b.set_origins(&self.origins(b, position, piece));
        (srcs, indices)
    }

    /// The member at `position`, and those near it whose work the piece does too.
    fn origins(&self, b: &Builder, position: usize, piece: &Piece) -> Vec<InstrId> {
        let own = self.members[position].value;
        let mut origins = vec![b.func[own].id];
        let nearby = &self.members[position.saturating_sub(ORIGIN_WINDOW)..];
        for other in nearby.iter().take(2 * ORIGIN_WINDOW) {
            if other.value != own && (piece.start..piece.end()).contains(&other.address.start) {
                origins.push(b.func[other.value].id);
            }
        }
        origins
    }

    /// The root plus the plan's addend. `current` is the member's own offset source, which unlike
    /// its stem has the up-to-date name of the root.
    fn offset(&self, b: &mut Builder, model: &Address, current: Src) -> Src {
        if model.addend == self.addend {
            return current;
        }
        if model.stem.root.is_none() {
            return b.uint(0);
        }
        if model.addend == 0 {
            return b.alu_imm(AluOp::Iadd, current, self.addend);
        }
        // `current` is an addition of the root and the member's own addend.
        let mut terms = b.func[current.value].srcs.iter().copied();
        match terms.find(|term| b.func.constant(*term).is_none()) {
            Some(root) if self.addend == 0 => root,
            Some(root) => b.alu_imm(AluOp::Iadd, root, self.addend),
            None => b.alu_imm(AluOp::Iadd, current, self.addend - model.addend),
        }
    }
}
