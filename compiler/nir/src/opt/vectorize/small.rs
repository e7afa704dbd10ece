//! Merges the loads or the stores of bytes and shorts that make up one aligned dword, or else one
//! aligned short. `opt_load_store_vectorize` can then join the dwords.
//!
//! ```example opt_merge_small_accesses
//! 16 %14 = @load_ssbo
//! 16 %21 = @load_ssbo  // two bytes further on
//! 16 %22 = fmul %14, %21
//! =>
//! 32 %43 = @load_ssbo
//! 16 %44 = unpack_32_2x16_split_x %43
//! 16 %45 = unpack_32_2x16_split_y %43
//! 16 %22 = fmul %44, %45
//! ```

use std::collections::BTreeMap;

use core_session::pass;

use super::groups::{self, Member};
use crate::analysis::address::{Address, Space};
use crate::analysis::range::trailing_zeros;
use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, SUPPORTED, UNMERGED};
use crate::{
    AluOp, Builder, Function, Indices, InstrId, Intrinsic, Op, Shader, Shape, Src, VEC4_BYTES,
    Value,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_merge_small_accesses",
        "Merges neighbouring loads and stores of 8 and 16 bits into shorts and dwords."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED])
    .ends(&[SUPPORTED]),
    run,
);

/// One access that replaces several.
struct Unit {
    /// In program order.
    members: Vec<Member>,
    /// Its distance from the stem.
    start: i64,
    bytes: u8,
    alignment: Alignment,
    /// Its load, once that has been built.
    loaded: Option<Src>,
}

/// The address of a group's stem leaves `remainder` when divided by `modulus`, a power of two.
#[derive(Clone, Copy)]
struct Alignment {
    modulus: i64,
    remainder: i64,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let func = shader.main();
    if !func.may_have(|instr| matches!(instr.shape.bits, 8 | 16)) {
        return Ok(false);
    }
    let mut units: Vec<Unit> =
        groups::find(func).into_iter().flat_map(|group| find_units(func, group)).collect();
    if units.is_empty() {
        return Ok(false);
    }
    // For each access, its unit and its position among that unit's members.
    let mut places = func.value_map();
    for (number, unit) in units.iter().enumerate() {
        for (position, member) in unit.members.iter().enumerate() {
            places[member.value] = Some((number, position));
        }
    }
    rewrite(shader, |b, _, value| {
        let Some((number, position)) = places[value] else { return Change::Keep };
        let unit = &mut units[number];
        let member = unit.members[position];
        if !member.address.is_store() {
            return Change::Replace(unit.load(b, member));
        }
        // The last member stores for all.
        if position + 1 == unit.members.len() {
            unit.store(b, member);
        }
        Change::Remove
    })
}

fn find_units(func: &Function, mut members: Vec<Member>) -> Vec<Unit> {
    use Intrinsic::*;
    let first = members[0].address;
    // The `base` and `range` of the others name an array, which a back end may keep apart.
    if !first.is_small() || !matches!(first.stem.load, LoadUbo | LoadSsbo | LoadShared | LoadGlobal)
    {
        return Vec::new();
    }
    let alignment = Alignment::of(func, &members);
    let mut units = Vec::new();
    for bytes in [4, 2].into_iter().filter(|&bytes| i64::from(bytes) <= alignment.modulus) {
        let mut by_start = BTreeMap::<i64, Vec<Member>>::new();
        for member in members.drain(..) {
            let start = member.address.start;
            let excess = (start + alignment.remainder).rem_euclid(bytes.into());
            by_start.entry(start - excess).or_default().push(member);
        }
        for (start, candidates) in by_start {
            let unit = Unit { members: candidates, start, bytes, alignment, loaded: None };
            if unit.can_merge() { units.push(unit) } else { members.extend(unit.members) }
        }
    }
    units
}

impl Alignment {
    /// The best of what the offset's arithmetic shows, and of what each access says of itself.
    fn of(func: &Function, members: &[Member]) -> Alignment {
        let stem = members[0].address.stem;
        let zeros = stem.root.map_or(u32::MAX, |root| trailing_zeros(func, root));
        let mut best = Alignment { modulus: 1 << zeros.min(VEC4_BYTES.ilog2()), remainder: 0 };
        for Member { address, .. } in members {
            let modulus = i64::from(address.indices.align_mul);
            if modulus > best.modulus {
                let remainder = i64::from(address.indices.align_offset) - address.start;
                best = Alignment { modulus, remainder };
            }
        }
        best
    }
}

impl Unit {
    fn offset_of(&self, address: &Address) -> u8 {
        (address.start - self.start) as u8
    }

    /// A unit never reaches past the last byte that is accessed, which may end the buffer. Only
    /// memory that nothing writes may have a hole in it.
    fn can_merge(&self) -> bool {
        let mut touched = 0u8;
        let mut has_overlap = false;
        for Member { address, .. } in &self.members {
            let own = ((1 << (address.bits / 8)) - 1) << self.offset_of(address);
            has_overlap |= touched & own != 0;
            touched |= own;
        }
        let first = &self.members[0].address;
        let is_covered = match first.stem.space {
            Space::ReadOnly => touched >> (self.bytes - 1) == 1,
            _ => touched == (1 << self.bytes) - 1,
        };
        self.members.len() > 1 && is_covered && !(has_overlap && first.is_store())
    }

    /// What `member` loaded. The whole unit is loaded where the first member was.
    fn load(&mut self, b: &mut Builder, member: Member) -> Src {
        let loaded = self.loaded.unwrap_or_else(|| self.access(b, member, None));
        self.loaded = Some(loaded);
        b.set_origin(b.func[member.value].id);
        let offset = self.offset_of(&member.address);
        match (member.address.bits, self.bytes) {
            (16, 2) => loaded,
            (16, _) if offset == 0 => b.alu(AluOp::Unpack32_2x16SplitX, &[loaded]),
            (16, _) => b.alu(AluOp::Unpack32_2x16SplitY, &[loaded]),
            _ => {
                let shifted = b.alu_imm(AluOp::Ushr, loaded, (8 * offset).into());
                b.alu(AluOp::U2u8, &[shifted])
            }
        }
    }

    fn store(&self, b: &mut Builder, last: Member) {
        let mut members = self.members.clone();
        members.sort_by_key(|member| member.address.start);
        let smallest = members.iter().map(|member| member.address.bits).min().unwrap_or(8);
        let mut scalars = Vec::new();
        for member in members {
            let data = b.func[member.value].srcs[0];
            scalars.extend(b.regroup(&[data], smallest));
        }
        let data = b.regroup(&scalars, 8 * self.bytes)[0];
        self.access(b, last, Some(data));
    }

    /// Builds the unit's load, or its store of `data`, after the model of one member.
    fn access(&self, b: &mut Builder, model: Member, data: Option<Src>) -> Src {
        let Op::Intrinsic(intrinsic, indices) = b.func[model.value].op else {
            unreachable!("an access is an intrinsic")
        };
        let mut srcs = b.func[model.value].srcs.clone();
        let back = u32::from(self.offset_of(&model.address));
        // `base` cannot be negative.
        let base = indices.base.checked_sub(back).unwrap_or_else(|| {
            let offset = srcs.last_mut().expect("every access has an offset");
            *offset = b.alu_imm(AluOp::Iadd, *offset, -i64::from(back));
            indices.base
        });
        let Alignment { modulus, remainder } = self.alignment;
        let align_offset = (self.start + remainder).rem_euclid(modulus) as u32;
        let indices = Indices { base, align_mul: modulus as u32, align_offset, ..indices };
        let mut shape = Shape::new(1, 8 * self.bytes);
        if let Some(data) = data {
            srcs[0] = data;
            shape = Shape::NONE;
        }
        let id_of = |value: Value| b.func[value].id;
        let origins: Vec<InstrId> = self.members.iter().map(|it| id_of(it.value)).collect();
        b.set_origins(&origins);
        b.intrinsic(intrinsic, &srcs, indices, shape)
    }
}
