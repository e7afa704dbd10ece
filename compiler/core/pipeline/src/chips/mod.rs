//! The chip table: every chip that we compile for, and all that differs between them.
//!
//! A row has a part for its family, a [`gcn::Chip`] or an [`r600::Chip`], with a named field for
//! each hardware fact. Other code asks for such a fact, and never which chip it has. The parts
//! inherit nothing from each other, so a new chip does not compile until each fact is decided.

pub mod gcn;
pub mod r600;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

/// Declares [`Target`] with a variant for each row, so that the list of chips is written once.
macro_rules! chip_table {
    ($($(#[$attribute:meta])* $target:ident: $about:literal, $family:ident($part:path);)*) => {
        /// Within a family, ordered by age.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, Display, EnumString, IntoStaticStr)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase")]
        #[non_exhaustive]
        pub enum Target {
            $($(#[$attribute])* $target,)*
        }

        impl Target {
            #[doc(hidden)]
            pub const ALL: [Target; [$($about),*].len()] = [$(Self::$target),*];

            fn row(self) -> Row {
                match self {
                    $(Self::$target => Row { about: $about, part: FamilyPart::$family(&$part) },)*
                }
            }
        }
    };
}

chip_table! {
    Gfx803: "GCN 4, Radeon RX 580", Gcn(gcn::GFX803);
    Gfx900: "GCN 5, Radeon RX Vega", Gcn(gcn::GFX900);
    #[default]
    Gfx1030: "RDNA 2, Radeon RX 6800", Gcn(gcn::GFX1030);
    Gfx1100: "RDNA 3, Radeon RX 7900", Gcn(gcn::GFX1100);
    Rv770: "R700, Radeon HD 4870", R600(r600::RV770);
    Cypress: "Evergreen, Radeon HD 5870", R600(r600::CYPRESS);
    Cayman: "Northern Islands, Radeon HD 6970", R600(r600::CAYMAN);
}

struct Row {
    about: &'static str,
    part: FamilyPart,
}

enum FamilyPart {
    Gcn(&'static gcn::Chip),
    R600(&'static r600::Chip),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// GCN and RDNA, compiled by the ACO-style back end.
    Gcn,
    R600,
}

impl Target {
    pub fn all() -> &'static [Self] {
        &Self::ALL
    }

    pub fn family(self) -> Family {
        match self.row().part {
            FamilyPart::Gcn(_) => Family::Gcn,
            FamilyPart::R600(_) => Family::R600,
        }
    }

    /// The architecture and a card that has the chip.
    pub fn about(self) -> &'static str {
        self.row().about
    }

    pub fn has_wave32(self) -> bool {
        gcn::Chip::of(self).is_some_and(|chip| chip.has_wave32)
    }

    pub fn has_ngg(self) -> bool {
        gcn::Chip::of(self).is_some_and(|chip| chip.has_ngg)
    }

    /// Whether the hardware VS and GS stages that NGG replaces still exist.
    pub fn has_legacy_geometry(self) -> bool {
        gcn::Chip::of(self).is_none_or(|chip| chip.has_legacy_geometry)
    }
}

/// Names a value for some generations, as in `on![Gfx8 Gfx9: 17, Gfx11: 18]`.
///
/// Gives an array of options, indexed by the `Generation` that is in scope. A generation that is
/// not named gets `None`.
#[macro_export]
macro_rules! on {
    ($($($generation:ident)+ : $value:expr),+) => {
        const {
            let mut cells = [None; Generation::ALL.len()];
            $(
                let value = Some($value);
                $(cells[Generation::$generation as usize] = value;)+
            )+
            cells
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_has_its_own_part() {
        for target in Target::ALL {
            let name = match target.row().part {
                FamilyPart::Gcn(chip) => chip.name,
                FamilyPart::R600(chip) => chip.name,
            };
            assert_eq!(name, target.to_string());
        }
    }
}
