//! How an emulator tells of its accesses to memory. A profile counts their cache lines and bank
//! conflicts (`meter`), and work that is shared among cores notes what it touched (`sharing`).

use std::ops::Range;

use run_data::Storage;

use crate::mask::lanes;
use crate::simd::{Lanes, MAX_LANES};
use crate::{Context, Lookups, Texel};

/// In [`Access::offsets`] and in an extent, every texel of a texture counts as this many bytes.
pub const TEXEL_BYTES: u32 = size_of::<Texel>() as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Lds,
    /// Memory that outlives the wave, and that other workgroups can reach.
    Stored(Storage),
    /// Any other that is reached through the caches, such as vertices, scratch and rings.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Load,
    Store,
    Atomic,
}

/// Each of the `lanes` touches `bytes` from its offset on, all of which are in range.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub space: Space,
    pub kind: AccessKind,
    pub lanes: u64,
    pub offsets: &'a Lanes,
    pub bytes: u32,
}

impl Context {
    /// False if nobody needs to be told of accesses.
    #[inline]
    pub fn is_observed(&self) -> bool {
        self.meter.is_some() || self.footprint.is_some()
    }

    pub fn note_access(&mut self, access: Access) {
        if access.lanes == 0 {
            return;
        }
        if let Some(meter) = &mut self.meter {
            meter.count_access(&access);
        }
        if let Some(footprint) = &mut self.footprint {
            footprint.add(&access);
        }
    }

    /// A read for the wave as a whole, which does not pass through the vector caches.
    pub fn note_scalar_load(&mut self, buffer: usize, bytes: Range<u32>) {
        if let Some(footprint) = &mut self.footprint {
            footprint.add_read(Storage::Buffer(buffer as u32), bytes);
        }
    }

    /// An atomic on a dword of a buffer that the chip keeps outside the caches.
    pub fn note_counter(&mut self, buffer: usize, offset: u32) {
        if let Some(footprint) = &mut self.footprint {
            footprint.add_read(Storage::Buffer(buffer as u32), offset..offset + 4);
            footprint.add_write(Storage::Buffer(buffer as u32), offset..offset + 4);
        }
    }

    /// A filtered read of a texture; for a gather, `sampler` is used only for its wrap modes.
    pub fn note_samples(&mut self, texture: usize, sampler: usize, all: &Lookups, gathers: bool) {
        if let Some(meter) = &mut self.meter {
            let resources = &self.resources;
            meter.count_samples(
                &resources.textures[texture],
                &resources.samplers[sampler],
                all,
                gathers,
            );
        }
        self.note_texture_read(texture);
    }

    /// An access to single texels. `place` gives a lane's coordinates and its level.
    pub fn note_texels(
        &mut self,
        texture: usize,
        kind: AccessKind,
        mask: u64,
        place: impl Fn(usize) -> ([i32; 3], u32),
    ) {
        let image = &self.resources.textures[texture];
        if let Some(meter) = &mut self.meter {
            meter.count_texels(image, kind, mask, &place);
        }
        let Some(footprint) = &mut self.footprint else { return };
        // Stores go to the first level, so only there can a read meet one.
        let mut offsets = [0; MAX_LANES];
        let mut inside = 0;
        for lane in lanes(mask) {
            if let Some(index) = image.levels[0].index(place(lane).0) {
                offsets[lane] = index as u32 * TEXEL_BYTES;
                inside |= 1 << lane;
            }
        }
        let space = Space::Stored(Storage::Texture(texture as u32));
        footprint.add(&Access {
            space,
            kind,
            lanes: inside,
            offsets: &offsets,
            bytes: TEXEL_BYTES,
        });
    }

    fn note_texture_read(&mut self, texture: usize) {
        if let Some(footprint) = &mut self.footprint {
            footprint.add_read(Storage::Texture(texture as u32), 0..u32::MAX);
        }
    }

    /// The running instruction has gone out of range in these lanes.
    #[inline]
    pub fn note_miss(&mut self, lanes: u64) {
        if let Some(meter) = &mut self.meter {
            meter.suspect(lanes);
        }
    }

    /// What a shader's clock shows: the steps so far.
    pub fn clock(&mut self) -> u64 {
        if let Some(footprint) = &mut self.footprint {
            footprint.reads_clock = true;
        }
        // A read takes a step, so that no two give the same time. Should that be one too many,
        // the next step reports it.
        let _ = self.budget.spend(1);
        self.budget.spent()
    }
}
