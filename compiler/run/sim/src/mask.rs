//! Masks with a bit for each lane of a wave.

/// The lanes of a mask, from the lowest.
#[inline]
pub fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        // Clears the lowest bit that is set.
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The mask of lanes 0 up to `count`.
#[inline]
pub fn first_lanes(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The lanes of all the quads that have a lane in `mask`.
#[inline]
pub fn whole_quads(mask: u64) -> u64 {
    const FIRST_OF_EACH_QUAD: u64 = 0x1111_1111_1111_1111;
    // Gathers each quad's bits into its lowest, and then spreads that over all four.
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & FIRST_OF_EACH_QUAD) * 0xf
}
