//! Which chips have a feature.

use core_pipeline::Target;
use core_pipeline::chips::{gcn, r600};

/// A question for the chip table, for each family of chips.
#[derive(Clone, Copy)]
pub struct Chips {
    gcn: fn(&gcn::Chip) -> bool,
    r600: fn(&r600::Chip) -> bool,
}

pub const ALL: Chips = gcn_and_r600_if(|_| true);
/// Every GCN and RDNA chip, and no R600 chip.
pub const GCN: Chips = gcn_if(|_| true);

/// The GCN and RDNA chips that pass the test.
pub const fn gcn_if(test: fn(&gcn::Chip) -> bool) -> Chips {
    Chips { gcn: test, r600: |_| false }
}

/// Every GCN and RDNA chip, and the R600 chips that pass the test.
pub const fn gcn_and_r600_if(test: fn(&r600::Chip) -> bool) -> Chips {
    Chips { gcn: |_| true, r600: test }
}

impl Chips {
    pub fn contains(self, target: Target) -> bool {
        gcn::Chip::of(target).is_some_and(self.gcn) || r600::Chip::of(target).is_some_and(self.r600)
    }
}
