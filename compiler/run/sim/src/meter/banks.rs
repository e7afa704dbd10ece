//! Bank conflicts in the local data share.
//!
//! Consecutive dwords of LDS lie in consecutive *banks*, and in one *pass* each bank gives or takes
//! one dword. The lanes go through a few at a time. Those that want different dwords of one bank
//! take a pass each, while those that load or store the same dword share one.

use run_data::MemoryRules;

use crate::mask::{first_lanes, lanes};
use crate::{Access, AccessKind};

/// No chip has more, nor does a pass have more dwords.
const MAX_BANKS: usize = 32;

/// The masks of the lanes that go through together.
fn groups(access: &Access, rules: &MemoryRules) -> impl Iterator<Item = u64> + use<> {
    let size = rules.lanes_per_pass(access.bytes) as usize;
    let active = access.lanes;
    let all = (0..u64::BITS).step_by(size).map(move |first| active & first_lanes(size) << first);
    all.filter(|&group| group != 0)
}

/// The passes that the access would take if no two lanes wanted one bank.
pub fn least_passes(access: &Access, rules: &MemoryRules) -> u32 {
    groups(access, rules).count() as u32
}

/// The passes that it takes besides.
pub fn conflicts(access: &Access, rules: &MemoryRules) -> u32 {
    // Each lane's atomic must see the result of the one before.
    let shares_dwords = access.kind != AccessKind::Atomic;
    let dwords_per_lane = access.bytes.div_ceil(MemoryRules::BANK_BYTES);
    let mut wanted = [[0; MAX_BANKS]; MAX_BANKS];
    let mut conflicts = 0;
    for group in groups(access, rules) {
        let mut depths = [0u8; MAX_BANKS];
        for lane in lanes(group) {
            let first = access.offsets[lane] / MemoryRules::BANK_BYTES;
            for dword in first..first + dwords_per_lane {
                let bank = (dword & (rules.banks - 1)) as usize;
                let depth = usize::from(depths[bank]);
                if !(shares_dwords && wanted[bank][..depth].contains(&dword)) {
                    wanted[bank][depth] = dword;
                    depths[bank] += 1;
                }
            }
        }
        conflicts += u32::from(depths.into_iter().fold(1, u8::max)) - 1;
    }
    conflicts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Space;

    #[test]
    fn strides_broadcasts_and_wide_accesses() {
        let rules = MemoryRules { banks: 32, most_lanes_per_pass: 32, ..MemoryRules::default() };
        let of = |kind, stride: u32, bytes| {
            let offsets = std::array::from_fn(|lane| lane as u32 * stride);
            let access = Access { space: Space::Lds, kind, lanes: !0, offsets: &offsets, bytes };
            (least_passes(&access, &rules), conflicts(&access, &rules))
        };
        use AccessKind::*;
        assert_eq!(of(Load, 4, 4), (2, 0));
        assert_eq!(of(Load, 8, 4), (2, 2));
        assert_eq!(of(Store, 128, 4), (2, 62));
        assert_eq!(of(Store, 132, 4), (2, 0));
        assert_eq!(of(Load, 0, 4), (2, 0));
        assert_eq!(of(Load, 1, 1), (2, 0));
        assert_eq!(of(Atomic, 0, 4), (2, 62));
        assert_eq!(of(Load, 8, 8), (4, 0));
        assert_eq!(of(Load, 16, 16), (8, 0));
        assert_eq!(of(Load, 32, 16), (8, 8));
    }
}
