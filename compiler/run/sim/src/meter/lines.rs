//! The distinct cache lines that one instruction touches.
//!
//! A buffer is taken to start on a line. Chips keep textures in *tiles*, so that a line holds a
//! block of texels that is about as high as it is wide. The order of the tiles differs from chip to
//! chip, but does not change how many are touched.

use itertools::Itertools;

use super::Meter;
use crate::mask::lanes;
use crate::simd::MAX_LANES;
use crate::wave_sampler::Pass;
use crate::{Access, AccessKind, Lookups, Sampler, Space, Texture};

/// Over twice the most lines of one instruction: eight texels in each of two levels for each lane.
const SLOTS: usize = 4096;
/// Fibonacci hashing.
const GOLDEN_RATIO: u32 = 0x9e37_79b9;

/// A set of line numbers that is emptied without being wiped: a slot counts only if it has the
/// current stamp.
#[derive(Debug, Default)]
pub struct LineSet {
    slots: Vec<(u32, u64)>,
    stamp: u64,
    count: u32,
}

impl LineSet {
    fn clear(&mut self) {
        self.slots.resize(SLOTS, (0, 0));
        self.stamp += 1;
        self.count = 0;
    }

    #[inline]
    fn insert(&mut self, line: u32) {
        let mut at = (line.wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - SLOTS.ilog2())) as usize;
        while self.slots[at] != (line, self.stamp) {
            if self.slots[at].1 != self.stamp {
                self.slots[at] = (line, self.stamp);
                self.count += 1;
                return;
            }
            at = (at + 1) % SLOTS;
        }
    }

    pub fn lines_of(&mut self, access: &Access, line_bytes: u32) -> u32 {
        self.clear();
        let shift = line_bytes.ilog2();
        for lane in lanes(access.lanes) {
            // No access is longer than a line.
            let offset = access.offsets[lane];
            self.insert(offset >> shift);
            self.insert(offset.wrapping_add(access.bytes - 1) >> shift);
        }
        self.count
    }
}

/// Where the texels of one level are taken to lie. All sizes are logarithms.
struct Tiling {
    texel_bytes: u32,
    width: u32,
    height: u32,
    /// In tiles.
    first: u32,
    columns: u32,
    rows: u32,
}

impl Tiling {
    fn new(texture: &Texture, level: usize, line_bytes: u32) -> Self {
        let format = texture.format;
        let bits: u32 = format.bits[..format.channels.into()].iter().map(|&it| u32::from(it)).sum();
        let texel_bytes = bits.div_ceil(8).next_power_of_two().ilog2();
        let texels = line_bytes.ilog2() - texel_bytes;
        let height = if texture.axes() == 1 { 0 } else { texels / 2 };
        let mut tiling =
            Self { texel_bytes, width: texels - height, height, first: 0, columns: 0, rows: 0 };
        let mut tiles = 0;
        for level in &texture.visible_levels()[..=level] {
            let [width, height, layers] = level.size;
            tiling.first += tiles;
            tiling.columns = width.div_ceil(1 << tiling.width);
            tiling.rows = height.div_ceil(1 << tiling.height);
            tiles = tiling.columns * tiling.rows * layers;
        }
        tiling
    }

    #[inline]
    fn line(&self, [x, y, z]: [u32; 3]) -> u32 {
        self.first + (z * self.rows + (y >> self.height)) * self.columns + (x >> self.width)
    }

    #[inline]
    fn address(&self, at @ [x, y, _]: [u32; 3]) -> u32 {
        let row = self.line(at) << self.height | y & ((1 << self.height) - 1);
        (row << self.width | x & ((1 << self.width) - 1)) << self.texel_bytes
    }
}

impl Meter {
    /// The sample that is kept has each lane's first texel alone.
    pub(crate) fn count_samples(
        &mut self,
        texture: &Texture,
        sampler: &Sampler,
        lookups: &Lookups,
        gathers: bool,
    ) {
        let line_bytes = self.prices.memory.line_bytes;
        let set = &mut self.scratch;
        set.clear();
        let mut offsets = [0; MAX_LANES];
        let mut seen = 0;
        let mut count = |pass: Pass| {
            let level = &texture.visible_levels()[pass.level];
            let tiling = Tiling::new(texture, pass.level, line_bytes);
            let along = |axis: usize| {
                let size = level.size[axis];
                (axis < texture.axes())
                    .then(|| lookups.neighbours(axis, size, sampler.wrap[axis], pass))
            };
            let axes = [along(0), along(1), along(2)];
            let mut previous = None;
            for lane in lanes(pass.lanes) {
                // The two opposite corners of the texels that the lane mixes. A border is not in
                // memory, and counts as the edge.
                let corner = |side: usize| {
                    let on = |axis: usize, otherwise| match &axes[axis] {
                        Some(found) => (found.texels[side][lane] as i32)
                            .min(level.size[axis] as i32 - 1)
                            .max(0) as u32,
                        None => otherwise,
                    };
                    [on(0, 0), on(1, 0), on(2, lookups.layer_in(level, lane))]
                };
                let (near, far) = (corner(0), corner(pass.is_linear.into()));
                if seen >> lane & 1 == 0 {
                    offsets[lane] = tiling.address(near);
                }
                let ends = Some([tiling.line(near), tiling.line(far)]);
                if std::mem::replace(&mut previous, ends) == ends {
                    continue;
                }
                for z in [near[2], far[2]].into_iter().dedup() {
                    for [x, y] in
                        [[near[0], near[1]], [far[0], near[1]], [near[0], far[1]], [far[0], far[1]]]
                    {
                        set.insert(tiling.line([x, y, z]));
                    }
                }
            }
            seen |= pass.lanes;
        };
        if gathers {
            count(Pass::of_gather(lookups.lanes));
        } else {
            texture.for_each_pass(sampler, lookups, |pass, _| count(pass));
        }
        let bytes = 1 << Tiling::new(texture, 0, line_bytes).texel_bytes;
        let kind = AccessKind::Load;
        let access = Access { space: Space::Other, kind, lanes: seen, offsets: &offsets, bytes };
        self.record(&access, self.scratch.count);
    }

    pub(crate) fn count_texels(
        &mut self,
        texture: &Texture,
        kind: AccessKind,
        mask: u64,
        place: &impl Fn(usize) -> ([i32; 3], u32),
    ) {
        let line_bytes = self.prices.memory.line_bytes;
        let mut tiled_level = 0;
        let mut tiling = Tiling::new(texture, 0, line_bytes);
        let mut offsets = [0; MAX_LANES];
        let mut inside = 0;
        for lane in lanes(mask) {
            let (at, level) = place(lane);
            let found = texture.visible_levels().get(level as usize);
            if found.is_none_or(|found| found.index(at).is_none()) {
                continue;
            }
            if level != tiled_level {
                tiled_level = level;
                tiling = Tiling::new(texture, level as usize, line_bytes);
            }
            offsets[lane] = tiling.address(at.map(i32::cast_unsigned));
            inside |= 1 << lane;
        }
        if inside != 0 {
            let bytes = 1 << tiling.texel_bytes;
            let space = Space::Other;
            self.count_access(&Access { space, kind, lanes: inside, offsets: &offsets, bytes });
        }
    }
}
