//! Decides which loads or stores are to take the place of a group.

use super::groups::{Group, Member};
use crate::analysis::address::{Address, Space};
use crate::analysis::range;
use crate::pass::Context;
use crate::{AluOp, Function, Intrinsic, Shader, VEC4_BYTES, Value};

/// The lengths in dwords that a merged access can have, longest first.
const LENGTHS: [u8; 5] = [16, 8, 4, 3, 2];
/// Longer ones exist only as scalar loads, which fetch once for the whole wave.
const MAX_VECTOR_DWORDS: u8 = 4;

/// RADV stores at most four 16-bit components at once.
const MAX_DWORDS_OF_HALVES: u8 = 2;

/// A run of dwords that one new instruction covers.
pub struct Piece {
    /// The first dword's distance from the stem, in bytes.
    pub start: i64,
    pub dwords: u8,
    /// Its load, once that has been built.
    pub loaded: Option<Value>,
}

impl Piece {
    pub fn end(&self) -> i64 {
        self.start + 4 * i64::from(self.dwords)
    }
}

pub struct Plan {
    pub members: Group,
    pub pieces: Vec<Piece>,
    /// The constant that stays in the offset source, because adding it to the root may wrap round.
    pub addend: i64,
    /// The end of the push constants that any member may read.
    pub reach: u32,
}

/// `read` has a mask for each value of the components that are read. `None` if the group is as good
/// as it gets.
pub fn plan(shader: &Shader, context: &Context, read: &[u16], members: Group) -> Option<Plan> {
    let first = &members[0].address;
    // Their `base` and `range` name an array, which the back end may keep apart from the others.
    if matches!(first.stem.load, Intrinsic::LoadScratch | Intrinsic::LoadConstant) {
        return None;
    }
    // Only NIR text has a longer load by now, and no single source could replace it.
    if members.iter().any(|member| member.address.dwords > MAX_VECTOR_DWORDS) {
        return None;
    }

    let is_uniform = !first.stem.is_dynamic() || !shader.main()[members[0].value].divergent;
    let is_scalar = is_uniform && first.stem.space == Space::ReadOnly;
    let stores_halves = members.iter().any(|member| stores_halves(shader.main(), member));
    let pieces =
        Cover { first, is_scalar, stores_halves, context }.pieces(&needed_dwords(&members, read));
    let addend = remaining_addend(shader, &members)?;

    let is_unchanged = |(piece, Member { address, .. }): (&Piece, &Member)| {
        piece.start == address.start && piece.dwords == address.dwords && addend == address.addend
    };
    if pieces.len() == members.len() && pieces.iter().zip(&members).all(is_unchanged) {
        return None;
    }
    let all_indices = members.iter().map(|member| &member.address.indices);
    let reach = all_indices.map(|indices| indices.base.saturating_add(indices.range)).max()?;
    Some(Plan { members, pieces, addend, reach })
}

fn stores_halves(func: &Function, member: &Member) -> bool {
    let is_pair = |dword| func[func.chase(dword).value].alu() == Some(AluOp::Pack32_2x16Split);
    member.address.stored.is_some_and(|data| data.scalars().any(is_pair))
}

/// The offsets of the dwords that are stored, or loaded and then read, in ascending order.
fn needed_dwords(members: &[Member], read: &[u16]) -> Vec<i64> {
    let mut needed = Vec::new();
    for Member { value, address } in members {
        for (component, offset) in address.dword_offsets().enumerate() {
            if address.is_store() || read[value.index()] >> component & 1 != 0 {
                needed.push(offset);
            }
        }
    }
    needed.sort_unstable();
    needed.dedup();
    needed
}

/// What [`Plan::addend`] is to be: zero if all of each constant term can move into `base`.
fn remaining_addend(shader: &Shader, members: &[Member]) -> Option<i64> {
    let stem = &members[0].address.stem;
    let lowest = members.iter().map(|member| member.address.addend).min()?;
    let Some(root) = stem.root else { return Some(0) };
    let is_address = stem.load == Intrinsic::LoadGlobal;
    let is_small = || range::upper_bound(shader.main(), shader.info.workgroup_size, root) < 1 << 31;
    let cannot_wrap = lowest >= 0 && (is_address || is_small());
    Some(if cannot_wrap { 0 } else { lowest })
}

/// Covers a group's dwords with pieces.
struct Cover<'a> {
    first: &'a Address,
    /// The loads can be scalar ones: all lanes read one address, which nothing writes.
    is_scalar: bool,
    stores_halves: bool,
    context: &'a Context<'a>,
}

impl Cover<'_> {
    /// Picks the pieces from the lowest dword up, each as long as pays.
    fn pieces(&self, mut needed: &[i64]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while let Some(&start) = needed.first() {
            let dwords = LENGTHS.into_iter().find(|&dwords| self.pays(needed, dwords)).unwrap_or(1);
            pieces.push(Piece { start, dwords, loaded: None });
            needed = &needed[within(needed, dwords).len()..];
        }
        pieces
    }

    /// Whether a piece of this length is allowed at the first of `needed`, and worth its registers.
    fn pays(&self, needed: &[i64], dwords: u8) -> bool {
        let longest =
            if self.is_scalar { self.context.options.max_uniform_load } else { MAX_VECTOR_DWORDS };
        if dwords > longest || self.stores_halves && dwords > MAX_DWORDS_OF_HALVES {
            return false;
        }
        let start = needed[0];
        let covered = within(needed, dwords);
        // From the first needed dword to the last, with the holes between.
        let span = ((covered[covered.len() - 1] - start) / 4 + 1) as u8;
        if self.crosses_forbidden_boundary(start, dwords) {
            return false;
        }

        if dwords > MAX_VECTOR_DWORDS {
            // Only long pieces reach past the last dword that is needed.
            let is_in_bounds = span == dwords || self.is_within_buffer(start, dwords);
            let needs_second_half = span > dwords / 2;
            return is_in_bounds
                && needs_second_half
                && covered.len() >= usize::from(dwords * 3 / 8);
        }
        // A hole costs a register, which only matters for those that are per lane. A store can have
        // none, since it would overwrite what is there.
        let holes = usize::from(dwords).saturating_sub(covered.len());
        let allowed_holes = usize::from(!self.first.is_store());
        span == dwords && (self.is_scalar || holes <= allowed_holes)
    }

    /// The size of the uniform buffer or of the push constants. That of other memory is not known.
    fn buffer_size(&self) -> Option<u32> {
        let layout = &self.context.pipeline.layout;
        let binding = self.first.stem.binding;
        match self.first.stem.load {
            Intrinsic::LoadUbo => {
                Some(layout.binding(binding.desc_set, binding.binding)?.buffer.size)
            }
            Intrinsic::LoadPushConstant => Some(layout.push_constants.size),
            _ => None,
        }
    }

    fn is_within_buffer(&self, start: i64, dwords: u8) -> bool {
        let end = start + 4 * i64::from(dwords);
        let padded = |size: u32| i64::from(size.div_ceil(VEC4_BYTES)) * i64::from(VEC4_BYTES);
        self.buffer_size().is_some_and(|size| end <= padded(size))
    }

    /// Some chips read uniforms only one `vec4` at a time.
    fn crosses_forbidden_boundary(&self, start: i64, dwords: u8) -> bool {
        if !self.context.options.ubo_vec4 || self.buffer_size().is_none() {
            return false;
        }
        let indices = self.first.indices.advanced_by((start - self.first.start) as u32);
        !indices.is_within_vec4(4 * u32::from(dwords))
    }
}

/// Those of `needed` that a piece of this length covers, if it starts at the first.
fn within(needed: &[i64], dwords: u8) -> &[i64] {
    let end = needed[0] + 4 * i64::from(dwords);
    &needed[..needed.partition_point(|&offset| offset < end)]
}
