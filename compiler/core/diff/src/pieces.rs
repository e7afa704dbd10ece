//! Cuts two long sequences into pieces that are compared one by one.
//!
//! A diff takes time for the length of its input times the number of changes, which is minutes for
//! two huge and unlike programs. A cut at a stretch that both have only once costs no good match.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::normalise::hash;

/// The items of both sides of a piece, together.
const MOST_ITEMS: usize = 8000;
/// One instruction is seldom the only one of its shape, but so many in a row often are.
const STRETCH: usize = 6;

/// Some of the old items, and the new ones to compare them with.
pub struct Piece {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The pieces cover both sequences, in order.
pub fn cut(old: &[u64], new: &[u64]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut pending = vec![Piece { old: 0..old.len(), new: 0..new.len() }];
    while let Some(piece) = pending.pop() {
        if piece.old.len() + piece.new.len() <= MOST_ITEMS {
            pieces.push(piece);
            continue;
        }
        let middles = (piece.old.len() / 2, piece.new.len() / 2);
        let landmark = landmark(&old[piece.old.clone()], &new[piece.new.clone()]);
        let (old_offset, new_offset) = landmark.unwrap_or(middles);
        let old_cut = piece.old.start + old_offset;
        let new_cut = piece.new.start + new_offset;
        pending.push(Piece { old: old_cut..piece.old.end, new: new_cut..piece.new.end });
        pending.push(Piece { old: piece.old.start..old_cut, new: piece.new.start..new_cut });
    }
    pieces
}

/// Where a stretch starts that each side has once, away from the ends.
fn landmark(old: &[u64], new: &[u64]) -> Option<(usize, usize)> {
    let in_new = lone_stretches(new);
    let total = old.len() + new.len();
    let middle = total / 8..total - total / 8;
    let mut landmarks = Vec::new();
    for (stretch, old_start) in lone_stretches(old) {
        if let Some(&new_start) = in_new.get(&stretch)
            && middle.contains(&(old_start + new_start))
        {
            landmarks.push((old_start, new_start));
        }
    }
    // A stretch that was moved far would part everything between its two places. The median of the
    // shifts is that of the code which stayed.
    landmarks.sort_by_key(|&(old, new)| (new as isize - old as isize, old));
    landmarks.get(landmarks.len() / 2).copied()
}

/// The start of each stretch that occurs only once, by its hash.
fn lone_stretches(items: &[u64]) -> BTreeMap<u64, usize> {
    let mut starts = BTreeMap::new();
    for (start, stretch) in items.windows(STRETCH).enumerate() {
        starts.entry(hash(stretch)).and_modify(|known| *known = None).or_insert(Some(start));
    }
    starts.into_iter().filter_map(|(stretch, start)| Some((stretch, start?))).collect()
}

#[cfg(test)]
mod tests {
    use crate::common_items;

    #[test]
    fn cutting_loses_no_match_around_a_long_insertion() {
        let old: Vec<u64> = (0..20_000u64).map(|index| super::hash(index) % 50).collect();
        let mut new = old.clone();
        new.splice(100..100, 1000..1300);
        new.remove(19_000);
        assert_eq!(common_items(&old, &new).len(), old.len() - 1);
    }
}
