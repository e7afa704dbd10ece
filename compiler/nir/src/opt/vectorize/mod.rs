//! Covers the dwords that a block really loads or stores with as few instructions as possible.
//!
//! This merges neighbours, drops components that nothing reads and stores that are overwritten, and moves constant
//! terms of the offset into `base`.

mod groups;

use std::collections::BTreeMap;

use core_session::pass;

use self::groups::Group;
use crate::analysis::address::{Address, Space};
use crate::analysis::{divergence, range};
use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Indices, InstrId, Intrinsic, Op, Shader, Shape, Src, Srcs, Value};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_load_store_vectorize", "Merges neighbouring loads and stores, and trims what is never read."),
    run,
};

/// A run of dwords that one new instruction covers.
struct Piece {
    start: i64,
    dwords: u8,
    loaded: Option<Value>,
}

struct Plan {
    members: Group,
    pieces: Vec<Piece>,
    /// The constant that stays in the offset source, because adding it to the root may wrap round.
    addend: i64,
    /// The end of the push constants that any member may read.
    reach: u32,
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let groups = groups::find(shader.main());
    if groups
        .iter()
        .any(|group| group[0].1.stem.space == Space::ReadOnly && is_dynamic(&group[0].1))
    {
        divergence::analyze(shader.main_mut());
    }
    let read = shader.main().components_read();
    let mut plans: Vec<Plan> =
        groups.into_iter().filter_map(|group| plan(shader, context, &read, group)).collect();
    if plans.is_empty() {
        return Ok(false);
    }
    let mut places = vec![None; read.len()];
    for (number, plan) in plans.iter().enumerate() {
        plan.members
            .iter()
            .enumerate()
            .for_each(|(position, (value, _))| places[value.index()] = Some((number, position)));
    }
    rewrite(shader, |b, _, value| match places[value.index()] {
        None => Change::Keep,
        Some((number, position)) if b.func[value].shape == Shape::NONE => {
            plans[number].store(b, position)
        }
        Some((number, position)) => plans[number].load(b, position, read[value.index()]),
    })
}

fn is_dynamic(address: &Address) -> bool {
    address.stem.root.is_some()
        || matches!(address.stem.selector, Some(crate::analysis::address::Operand::Value(_)))
}

/// `None` if the group is as good as it gets.
fn plan(shader: &Shader, context: &Context, read: &[u16], members: Group) -> Option<Plan> {
    let (func, (first_value, first)) = (shader.main(), &members[0]);
    // Their `base` and `range` name an array, which the back end may keep apart from the others.
    if matches!(first.stem.load, Intrinsic::LoadScratch | Intrinsic::LoadConstant) {
        return None;
    }
    let mut needed = Vec::new();
    for (value, address) in &members {
        let mask = if address.stored.is_some() { u16::MAX } else { read[value.index()] };
        needed.extend(
            address
                .dword_offsets()
                .enumerate()
                .filter(|(bit, _)| mask >> bit & 1 != 0)
                .map(|(_, offset)| offset),
        );
    }
    needed.sort_unstable();
    needed.dedup();
    let is_uniform = !is_dynamic(first) || !func[*first_value].divergent;
    let pieces = cover(&needed, first, is_uniform, context);

    let lowest = members.iter().map(|(_, address)| address.addend).min()?;
    let cannot_wrap =
        |root| lowest >= 0 && range::upper_bound(func, shader.info.workgroup_size, root) < 1 << 31;
    let is_address = first.stem.load == Intrinsic::LoadGlobal && lowest >= 0;
    let addend = if is_address || first.stem.root.is_none_or(cannot_wrap) { 0 } else { lowest };
    let is_unchanged = |(piece, (_, old)): (&Piece, &(Value, Address))| {
        (piece.start, piece.dwords, addend) == (old.start, old.dwords, old.addend)
    };
    let is_same = pieces.len() == members.len() && pieces.iter().zip(&members).all(is_unchanged);
    let is_splittable = members.iter().all(|(_, address)| address.dwords <= 4);
    let reach = members
        .iter()
        .map(|(_, address)| address.indices.base.saturating_add(address.indices.range))
        .max()?;
    (!is_same && is_splittable).then_some(Plan { members, pieces, addend, reach })
}

/// Picks the pieces from the lowest dword up, each as long as pays.
fn cover(mut needed: &[i64], first: &Address, is_uniform: bool, context: &Context) -> Vec<Piece> {
    let is_scalar = is_uniform && first.stem.space == Space::ReadOnly;
    let longest = if is_scalar { context.options.max_uniform_load } else { 4 };
    let mut pieces = Vec::new();
    while let Some(&start) = needed.first() {
        let within =
            |dwords: u8| needed.partition_point(|offset| *offset < start + 4 * i64::from(dwords));
        let span = |dwords: u8| ((needed[within(dwords) - 1] - start) / 4 + 1) as u8;
        let pays = |dwords: &u8| match *dwords {
            _ if *dwords > longest
                || !may_cover(first, start, *dwords, span(*dwords) == *dwords, context) =>
            {
                false
            }
            8 | 16 => span(*dwords) > dwords / 2 && within(*dwords) >= usize::from(dwords * 3 / 8),
            // A hole costs a register, which only matters for those that are per lane.
            _ if is_scalar => span(*dwords) == *dwords,
            _ => {
                within(*dwords) + usize::from(first.stored.is_none()) >= (*dwords).into()
                    && span(*dwords) == *dwords
            }
        };
        let dwords = [16, 8, 4, 3, 2].into_iter().find(pays).unwrap_or(1);
        pieces.push(Piece { start, dwords, loaded: None });
        needed = &needed[within(dwords)..];
    }
    pieces
}

fn may_cover(first: &Address, start: i64, dwords: u8, is_full: bool, context: &Context) -> bool {
    let (bytes, Indices { align_mul, desc_set, binding, .. }) =
        (4 * u32::from(dwords), first.indices);
    let layout = &context.pipeline.layout;
    let size = match first.stem.load {
        Intrinsic::LoadUbo => layout.binding(desc_set, binding).map(|binding| binding.buffer.size),
        Intrinsic::LoadPushConstant => Some(layout.push_constants.size),
        _ => None,
    };
    let in_vec4 = (i64::from(first.indices.align_offset) + start - first.start)
        .rem_euclid(align_mul.clamp(1, 16).into()) as u32;
    let may_cross =
        !(context.options.ubo_vec4 && size.is_some()) || in_vec4 + bytes <= align_mul.min(16);
    // Only long pieces reach past the last dword that is needed, and only within a buffer whose size is known.
    may_cross
        && (dwords <= 4
            || is_full
            || size
                .is_some_and(|size| start + i64::from(bytes) <= 16 * i64::from(size.div_ceil(16))))
}

impl Plan {
    /// The sources and indices of a piece, modelled on the member at `position`.
    fn operands(&self, b: &mut Builder, position: usize, piece: &Piece) -> (Srcs, Indices) {
        let (value, model) = &self.members[position];
        let covered = |(_, address): &&(Value, Address)| {
            address.start < piece.start + 4 * i64::from(piece.dwords)
                && address.start >= piece.start
        };
        let nearby = self.members[position.saturating_sub(16)..].iter().take(32);
        let parents: Vec<InstrId> = std::iter::once(*value)
            .chain(nearby.filter(covered).map(|(other, _)| *other).filter(|other| other != value))
            .map(|own| b.func[own].id)
            .collect();
        let mut srcs = b.func[*value].srcs.clone();
        let mut indices = model.indices.advanced_by((piece.start - model.start) as u32);
        if let Some(offset) = srcs.last_mut() {
            indices.base = (piece.start - self.addend) as u32;
            indices.range = match (model.stem.load, model.stem.root) {
                (Intrinsic::LoadPushConstant, None) => 4 * u32::from(piece.dwords),
                (Intrinsic::LoadPushConstant, _) => self.reach.saturating_sub(indices.base),
                _ => 0,
            };
            *offset = self.offset(b, model, *offset);
        }
        b.set_origins(&parents);
        (srcs, indices)
    }

    /// `current` is the member's own offset source, which has the up-to-date name of the root.
    fn offset(&self, b: &mut Builder, model: &Address, current: Src) -> Src {
        if model.addend == self.addend {
            return current;
        }
        if model.stem.root.is_none() {
            return b.uint(0);
        }
        let terms = b.func[current.value].srcs.clone();
        match terms.into_iter().find(|term| b.func.constant(*term).is_none()) {
            _ if model.addend == 0 => b.alu_imm(AluOp::Iadd, current, self.addend),
            Some(root) if self.addend == 0 => root,
            Some(root) => b.alu_imm(AluOp::Iadd, root, self.addend),
            None => b.alu_imm(AluOp::Iadd, current, self.addend - model.addend),
        }
    }

    fn load(&mut self, b: &mut Builder, position: usize, read: u16) -> Change {
        let (value, address) = self.members[position];
        let mut scalars = [None; 4];
        for (component, offset) in
            address.dword_offsets().enumerate().filter(|(bit, _)| read >> bit & 1 != 0)
        {
            let number = self.pieces.partition_point(|piece| piece.start <= offset) - 1;
            let loaded = self.pieces[number].loaded.unwrap_or_else(|| {
                let (srcs, indices) = self.operands(b, position, &self.pieces[number]);
                b.intrinsic(
                    address.stem.load,
                    &srcs,
                    indices,
                    Shape::new(self.pieces[number].dwords, 32),
                )
                .value
            });
            self.pieces[number].loaded = Some(loaded);
            scalars[component] =
                Some(Src::component_of(loaded, ((offset - self.pieces[number].start) / 4) as u8));
        }
        let Some(any) = scalars.iter().flatten().next() else { return Change::Remove };
        b.set_origin(b.func[value].id);
        Change::Replace(
            b.vec(&scalars.map(|scalar| scalar.unwrap_or(*any))[..usize::from(address.dwords)]),
        )
    }

    /// The last member stores for all.
    fn store(&self, b: &mut Builder, position: usize) -> Change {
        let (true, Op::Intrinsic(store, _)) =
            (position + 1 == self.members.len(), b.func[self.members[position].0].op)
        else {
            return Change::Remove;
        };
        let stored = |(value, address): &(Value, Address)| {
            address.dword_offsets().zip(b.func[*value].srcs[0].scalars())
        };
        let latest: BTreeMap<i64, Src> = self.members.iter().flat_map(stored).fold(
            BTreeMap::new(),
            |mut latest, (offset, scalar)| {
                latest.insert(offset, scalar);
                latest
            },
        );
        for piece in &self.pieces {
            let data = b.vec_from(piece.dwords, |b, component| {
                b.func.chase(latest[&(piece.start + 4 * i64::from(component))])
            });
            let (mut srcs, indices) = self.operands(b, position, piece);
            srcs[0] = data;
            b.intrinsic(store, &srcs, indices, Shape::NONE);
        }
        Change::Remove
    }
}
