//! The chips that we compile for.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// GCN and RDNA, compiled by the ACO-style back end.
    Gcn,
    R600,
}

/// Within a family, ordered by age.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    Gfx803,
    Gfx900,
    #[default]
    Gfx1030,
    Gfx1100,
    Rv770,
    Cypress,
    Cayman,
}

impl Target {
    #[doc(hidden)]
    pub const ALL: [Target; 7] = [
        Self::Gfx803,
        Self::Gfx900,
        Self::Gfx1030,
        Self::Gfx1100,
        Self::Rv770,
        Self::Cypress,
        Self::Cayman,
    ];

    pub fn all() -> &'static [Self] {
        &Self::ALL
    }

    pub fn family(self) -> Family {
        match self {
            Self::Gfx803 | Self::Gfx900 | Self::Gfx1030 | Self::Gfx1100 => Family::Gcn,
            Self::Rv770 | Self::Cypress | Self::Cayman => Family::R600,
        }
    }

    /// The architecture and a card that has the chip.
    pub fn about(self) -> &'static str {
        match self {
            Self::Gfx803 => "GCN 4, Radeon RX 580",
            Self::Gfx900 => "GCN 5, Radeon RX Vega",
            Self::Gfx1030 => "RDNA 2, Radeon RX 6800",
            Self::Gfx1100 => "RDNA 3, Radeon RX 7900",
            Self::Rv770 => "R700, Radeon HD 4870",
            Self::Cypress => "Evergreen, Radeon HD 5870",
            Self::Cayman => "Northern Islands, Radeon HD 6970",
        }
    }

    pub fn has_wave32(self) -> bool {
        matches!(self, Self::Gfx1030 | Self::Gfx1100)
    }

    pub fn has_ngg(self) -> bool {
        matches!(self, Self::Gfx1030 | Self::Gfx1100)
    }

    /// Whether the hardware VS and GS stages that NGG replaces still exist.
    pub fn has_legacy_geometry(self) -> bool {
        self != Self::Gfx1100
    }
}
