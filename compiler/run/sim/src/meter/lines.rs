//! The distinct cache lines that one instruction touches.
//!
//! A buffer is taken to start on a line. Chips keep textures in *tiles*, so that a line holds a
//! block of texels that is about as high as it is wide. The order of the tiles differs from chip to
//! chip, but does not change how many are touched.

use super::Meter;
use crate::mask::lanes;
use crate::simd::{self, Lanes, MAX_LANES};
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
#[derive(Clone, Copy)]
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

    #[inline(always)]
    fn line(&self, [x, y, z]: [u32; 3]) -> u32 {
        self.first + (z * self.rows + (y >> self.height)) * self.columns + (x >> self.width)
    }

    #[inline(always)]
    fn address(&self, at @ [x, y, _]: [u32; 3]) -> u32 {
        let row = self.line(at) << self.height | y & ((1 << self.height) - 1);
        (row << self.width | x & ((1 << self.width) - 1)) << self.texel_bytes
    }
}

/// Along each axis, the first and the last of the texels that each lane mixes. A border is not in
/// memory, and counts as the edge.
fn extents(texture: &Texture, sampler: &Sampler, lookups: &Lookups, pass: Pass) -> [[Lanes; 2]; 3] {
    let mut extents = [[[0; MAX_LANES]; 2]; 3];
    extents[2] = [lookups.layers.map(i32::cast_unsigned); 2];
    let sizes = texture.visible_levels()[pass.level].size;
    for (axis, (extent, size)) in extents.iter_mut().zip(sizes).enumerate() {
        if axis < texture.axes() {
            *extent = lookups.neighbours(axis, size, sampler.wrap[axis], pass).texels;
        }
        if !pass.is_linear {
            extent[1] = extent[0];
        }
        let last = size as i32 - 1;
        for end in extent {
            simd::update(end, pass.lanes, move |at| (at as i32).min(last).max(0) as u32);
        }
    }
    extents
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
            let tiling = Tiling::new(texture, pass.level, line_bytes);
            let [x, y, z] = &extents(texture, sampler, lookups, pass);
            let mut addresses = [0; MAX_LANES];
            let address = move |x, y, z| tiling.address([x, y, z]);
            simd::map(&x[0], &y[0], &z[0], &mut addresses, pass.lanes, address);
            simd::blend(&mut offsets, &addresses, pass.lanes & !seen, |address| address);

            // A lane mostly has the lines of the one before it. Two opposite corners tell.
            let mut corners = [[0; MAX_LANES]; 2];
            for (end, lines) in corners.iter_mut().enumerate() {
                let line = move |x, y, z| tiling.line([x, y, z]);
                simd::map(&x[end], &y[end], &z[end], lines, pass.lanes, line);
            }
            let mut previous = None;
            for lane in lanes(pass.lanes) {
                let (near, far) = (corners[0][lane], corners[1][lane]);
                if previous.replace((near, far)) == Some((near, far)) {
                    continue;
                }
                set.insert(near);
                if near == far {
                    continue;
                }
                let depth = if z[0][lane] == z[1][lane] { 1 } else { 2 };
                for z in &z[..depth] {
                    for (x, y) in [(&x[0], &y[0]), (&x[1], &y[0]), (&x[0], &y[1]), (&x[1], &y[1])] {
                        set.insert(tiling.line([x[lane], y[lane], z[lane]]));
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
