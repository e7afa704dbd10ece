//! When something that holds one value at a time is in use: a GPR's channel, or a merged register.

use std::collections::BTreeMap;

use crate::liveness::{Interval, Point};

/// Intervals that don't overlap.
#[derive(Clone, Debug, Default)]
pub struct Occupancy {
    ends_by_start: BTreeMap<Point, Point>,
}

impl Occupancy {
    pub fn is_free(&self, intervals: impl IntoIterator<Item = Interval>) -> bool {
        intervals.into_iter().all(|wanted| {
            // Of those that start before the wanted one ends, the last reaches furthest.
            let nearest = self.ends_by_start.range(..wanted.end).next_back();
            nearest.is_none_or(|(_, &end)| end <= wanted.start)
        })
    }

    pub fn occupy(&mut self, intervals: impl IntoIterator<Item = Interval>) {
        for Interval { start, end } in intervals {
            self.ends_by_start.insert(start, end);
        }
    }

    pub fn intervals(&self) -> impl ExactSizeIterator<Item = Interval> {
        self.ends_by_start.iter().map(|(&start, &end)| Interval { start, end })
    }
}
