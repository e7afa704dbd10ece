//! What the page shows of measured runs: a profile, a sweep, or the verdict on a pinned variant.
//!
//! The runner does the arranging, with the constructors here, so that the panes have only to draw.

mod access;
mod flames;
mod heat_map;
mod likeness;
mod measures;
mod profile;
mod sweep;

use serde::{Deserialize, Serialize};

pub use access::{Access, Touched};
pub use flames::{Flame, FlameBar};
pub use heat_map::HeatMap;
pub use likeness::{CostChange, LikenessReport};
pub use measures::{ByMeasure, MEASURES, MeasureInfo, counted, whole};
pub use profile::{CostRow, Figure, ProfileReport};
pub use sweep::{SweepCell, SweepColumn, SweepLine, SweepReport, SweepTable};

use crate::Shared;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Measured {
    /// It fails if nothing ran.
    Profile(Result<Shared<ProfileReport>, String>),
    Likeness(Shared<LikenessReport>),
    Sweep(Shared<SweepReport>),
}
