//! What a share of the work has read and written.

use std::ops::Range;

use run_data::{Extent, Storage};

use crate::mask::lanes;
use crate::{Access, AccessKind, Space, simd};

/// Loops take turns among a few buffers, so a new extent is compared with so many of the latest.
const RECENT_EXTENTS: usize = 4;
/// A shorter list is not worth tidying.
const SHORT_LIST: usize = 4096;

#[derive(Debug, Default)]
pub struct Footprint {
    reads: Extents,
    writes: Extents,
    pub(crate) reads_clock: bool,
}

#[derive(Debug, Default)]
struct Extents {
    list: Vec<Extent>,
    /// The length of the list after it was last tidied.
    tidy_length: usize,
}

impl Footprint {
    pub(crate) fn add(&mut self, access: &Access) {
        let Space::Stored(storage) = access.space else { return };
        if access.kind != AccessKind::Store && access.lanes != 0 {
            // Claiming to have read the gaps too is safe, and much quicker.
            let [first, last] = simd::bounds(access.offsets, access.lanes);
            self.add_read(storage, first..last + access.bytes);
        }
        if access.kind != AccessKind::Load {
            for lane in lanes(access.lanes) {
                let offset = access.offsets[lane];
                self.add_write(storage, offset..offset + access.bytes);
            }
        }
    }

    pub(crate) fn add_read(&mut self, storage: Storage, bytes: Range<u32>) {
        self.reads.add(Extent { storage, bytes });
    }

    pub(crate) fn add_write(&mut self, storage: Storage, bytes: Range<u32>) {
        self.writes.add(Extent { storage, bytes });
    }

    /// The reads and the writes, each in order and with no overlap.
    pub(super) fn into_extents(mut self) -> (Vec<Extent>, Vec<Extent>) {
        self.reads.tidy();
        self.writes.tidy();
        (self.reads.list, self.writes.list)
    }
}

impl Extents {
    fn add(&mut self, new: Extent) {
        if self.list.iter_mut().rev().take(RECENT_EXTENTS).any(|old| absorb(old, &new)) {
            return;
        }
        self.list.push(new);
        // This keeps the list in proportion to the memory touched, however often that is.
        if self.list.len() > SHORT_LIST.max(2 * self.tidy_length) {
            self.tidy();
        }
    }

    fn tidy(&mut self) {
        self.list.sort_unstable_by_key(|extent| (extent.storage, extent.bytes.start));
        self.list.dedup_by(|later, earlier| absorb(earlier, later));
        self.tidy_length = self.list.len();
    }
}

/// Widens `old` to take in `new`, if the two touch.
fn absorb(old: &mut Extent, new: &Extent) -> bool {
    let touches = old.storage == new.storage
        && new.bytes.start <= old.bytes.end
        && old.bytes.start <= new.bytes.end;
    if touches {
        old.bytes = old.bytes.start.min(new.bytes.start)..old.bytes.end.max(new.bytes.end);
    }
    touches
}
