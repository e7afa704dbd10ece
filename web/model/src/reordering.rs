//! What the timeline asks about moving one pass, and the changes that it is offered.

use core_pipeline::{Place, Placement};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ReorderJob {
    pub placements: Vec<Placement>,
    /// The pass to move.
    pub place: Place,
    /// The place of each step of the timeline, and whether the step is listed.
    pub steps: Vec<(Place, bool)>,
}

/// The placements after a change and the place that it is about, or why it is refused.
pub type Offer = Result<(Vec<Placement>, Place), String>;

#[derive(Serialize, Deserialize)]
pub struct Reorderings {
    /// Past the nearest listed pass that it can get past.
    pub earlier: Offer,
    pub later: Offer,
    pub again: Offer,
    /// Set if the pass is moved or added.
    pub back: Option<Offer>,
    /// For each other place that this program has come by, in order.
    pub after: Vec<(Place, Offer)>,
}
