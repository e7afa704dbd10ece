//! Shares work among cores or workers, with exactly the results that one alone would give.
//!
//! Each *share* runs on its own copy of the memory, as if it came first, and notes what it reads
//! and writes. The shares are then taken in their true order. One that read nothing that an earlier
//! one wrote would have done the same in its turn, so its writes are copied over. Any other is
//! thrown away, and the work goes on from there on one core. That is what becomes of atomics on
//! one counter, and of workgroups that wait for one another.

mod footprint;
#[cfg(not(target_arch = "wasm32"))]
mod team;

use std::collections::BTreeMap;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use run_data::{Extent, Share, Storage};

pub use footprint::Footprint;
#[cfg(not(target_arch = "wasm32"))]
pub use team::on_all_cores;

use crate::{Context, Resources, TEXEL_BYTES};

/// A module of wasm has one thread.
#[cfg(target_arch = "wasm32")]
pub fn on_all_cores(engine: impl crate::Engine + 'static) -> Box<dyn crate::Engine> {
    Box::new(engine)
}

/// What has come of the work that a copy has done since it was given a footprint and a budget.
pub(crate) fn finish_share(copy: &mut Context, has_failed: bool) -> Share {
    let footprint = copy.footprint.take().unwrap_or_default();
    let is_void = has_failed || footprint.reads_clock;
    let (reads, writes) = footprint.into_extents();
    let mut written = Vec::new();
    for extent in &writes {
        copy.resources.read_extent(extent, &mut written);
    }
    Share {
        reads,
        writes,
        written,
        steps: copy.budget.spent(),
        longest_wave: copy.budget.longest_wave(),
        warnings: std::mem::take(&mut copy.warnings),
        saw_undefined: std::mem::take(&mut copy.saw_undefined),
        is_void,
    }
}

/// What has been written since the copies were made: a bit for each byte, or for each texel.
#[derive(Default)]
pub(crate) struct Ledger(BTreeMap<Storage, FixedBitSet>);

impl Ledger {
    /// Whether the share would have done the same after all that is in the ledger.
    pub fn allows(&self, share: &Share) -> bool {
        let was_written = |extent: &Extent| {
            let Some(written) = self.0.get(&extent.storage) else { return false };
            let Range { start, end } = units_of(extent);
            start < written.len() && written.contains_any_in_range(start..end.min(written.len()))
        };
        !share.is_void && !share.reads.iter().any(was_written)
    }

    pub fn enter(&mut self, writes: &[Extent]) {
        for extent in writes {
            let units = units_of(extent);
            let written = self.0.entry(extent.storage).or_default();
            written.grow(units.end.next_power_of_two());
            written.insert_range(units);
        }
    }
}

/// The bytes of a buffer, or the texels of a texture.
fn units_of(extent: &Extent) -> Range<usize> {
    let unit = if let Storage::Texture(_) = extent.storage { TEXEL_BYTES } else { 1 };
    (extent.bytes.start / unit) as usize..extent.bytes.end.div_ceil(unit) as usize
}

impl Context {
    /// Makes it as if the share had run here. False, with nothing changed, if it would pass the
    /// run's limit.
    pub(crate) fn adopt(&mut self, share: &Share) -> bool {
        if !self.budget.count_share(share.steps, share.longest_wave) {
            return false;
        }
        let mut written = &share.written[..];
        for extent in &share.writes {
            self.resources.write_extent(extent, &mut written);
        }
        for warning in &share.warnings {
            self.warn(warning.clone());
        }
        self.saw_undefined |= share.saw_undefined;
        true
    }
}

impl Resources {
    fn read_extent(&self, extent: &Extent, bytes: &mut Vec<u8>) {
        match extent.storage {
            Storage::Buffer(index) => bytes.extend(&self.buffers[index as usize][units_of(extent)]),
            Storage::Texture(index) => {
                let texels = &self.textures[index as usize].levels[0].texels[units_of(extent)];
                bytes.extend(texels.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
            }
        }
    }

    /// Takes the extent's contents off the front of `bytes`.
    fn write_extent(&mut self, extent: &Extent, bytes: &mut &[u8]) {
        let units = units_of(extent);
        let taken = match extent.storage {
            Storage::Buffer(index) => {
                let place = &mut self.buffers[index as usize][units];
                place.copy_from_slice(&bytes[..place.len()]);
                place.len()
            }
            Storage::Texture(index) => {
                let texels = &mut self.textures[index as usize].levels[0].texels[units];
                for (word, &new) in texels.as_flattened_mut().iter_mut().zip(bytes.as_chunks().0) {
                    *word = u32::from_le_bytes(new);
                }
                size_of_val(texels)
            }
        };
        *bytes = &bytes[taken..];
    }
}
