//! The chip table: every chip that we compile for, and all that differs between them.
//!
//! A row has a part for its family, a [`gcn::Chip`] or an [`r600::Chip`], with a named field for
//! each hardware fact. Other code asks for such a fact, and never which chip it has. A chip
//! that refines another lists only what differs, and takes the rest with `..`.

pub mod gcn;
mod names;
pub mod r600;

pub use names::UnknownTarget;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

/// Declares [`Target`] with a variant for each row, so that the list of chips is written once.
macro_rules! chip_table {
    ($($(#[$attribute:meta])* $target:ident: $about:literal, $family:ident($part:path),
        $products:expr;)*) => {
        /// A chip. Within a family, ordered by age.
        ///
        /// It parses from its name, such as `gfx1201`, or from a product's, such as `RX 9070`.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, Display, IntoStaticStr)]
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
                    $(Self::$target => Row {
                        about: $about,
                        products: &$products,
                        part: FamilyPart::$family(&$part),
                    },)*
                }
            }
        }
    };
}

chip_table! {
    Gfx803: "GCN 4, Radeon RX 580", Gcn(gcn::GFX803),
        ["RX 580", "RX 590", "RX 570", "RX 560", "RX 550", "RX 480", "RX 470", "RX 460"];
    Gfx900: "GCN 5, Radeon RX Vega", Gcn(gcn::GFX900), ["RX Vega 64", "RX Vega 56"];
    #[default]
    Gfx1030: "RDNA 2, Radeon RX 6800", Gcn(gcn::GFX1030),
        ["RX 6800", "RX 6800 XT", "RX 6900 XT", "RX 6950 XT", "Pro W6800"];
    Gfx1031: "RDNA 2, Radeon RX 6700", Gcn(gcn::GFX1031),
        ["RX 6700 XT", "RX 6700", "RX 6750 XT", "RX 6800M", "RX 6700M"];
    Gfx1032: "RDNA 2, Radeon RX 6600", Gcn(gcn::GFX1032),
        ["RX 6600", "RX 6600 XT", "RX 6650 XT", "RX 6600M", "Pro W6600"];
    Gfx1033: "RDNA 2, Steam Deck", Gcn(gcn::GFX1033),
        ["Steam Deck", "Steam Deck OLED", "ROG Xbox Ally"];
    Gfx1034: "RDNA 2, Radeon RX 6500 XT", Gcn(gcn::GFX1034), ["RX 6500 XT", "RX 6400"];
    Gfx1035: "RDNA 2, Radeon 680M", Gcn(gcn::GFX1035), ["680M", "660M"];
    Gfx1100: "RDNA 3, Radeon RX 7900", Gcn(gcn::GFX1100),
        ["RX 7900 XTX", "RX 7900 XT", "RX 7900 GRE", "Pro W7900", "Pro W7800"];
    Gfx1101: "RDNA 3, Radeon RX 7800 XT", Gcn(gcn::GFX1101),
        ["RX 7800 XT", "RX 7700 XT", "RX 7700", "Pro W7700"];
    Gfx1102: "RDNA 3, Radeon RX 7600", Gcn(gcn::GFX1102),
        ["RX 7600", "RX 7600 XT", "RX 7700S", "RX 7600S", "RX 7600M XT", "Pro W7600"];
    Gfx1103: "RDNA 3, ROG Ally", Gcn(gcn::GFX1103),
        ["ROG Ally", "ROG Ally X", "Legion Go", "Ryzen Z1 Extreme", "780M", "760M", "740M"];
    Gfx1150: "RDNA 3.5, Radeon 890M", Gcn(gcn::GFX1150),
        ["890M", "880M", "ROG Xbox Ally X", "Ryzen Z2 Extreme", "Ryzen AI 9 HX 370"];
    Gfx1151: "RDNA 3.5, Radeon 8060S", Gcn(gcn::GFX1151), ["8060S", "8050S", "Ryzen AI Max+ 395"];
    Gfx1200: "RDNA 4, Radeon RX 9060 XT", Gcn(gcn::GFX1200), ["RX 9060 XT", "RX 9060"];
    Gfx1201: "RDNA 4, Radeon RX 9070", Gcn(gcn::GFX1201),
        ["RX 9070", "RX 9070 XT", "RX 9070 GRE", "AI Pro R9700"];
    Rv770: "R700, Radeon HD 4870", R600(r600::RV770), ["HD 4870", "HD 4850", "HD 4830"];
    Cypress: "Evergreen, Radeon HD 5870", R600(r600::CYPRESS),
        ["HD 5870", "HD 5850", "HD 5830", "HD 5970"];
    Cayman: "Northern Islands, Radeon HD 6970", R600(r600::CAYMAN),
        ["HD 6970", "HD 6950", "HD 6990"];
}

struct Row {
    about: &'static str,
    products: &'static [&'static str],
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

    /// Such as "RDNA 4".
    pub fn architecture(self) -> &'static str {
        self.about().split(',').next().unwrap_or_default()
    }

    /// The graphics cards, processors and handhelds that have the chip, without "Radeon".
    pub fn products(self) -> &'static [&'static str] {
        self.row().products
    }

    /// Whether it has the instructions of another chip, and differs in little but its sizes.
    #[doc(hidden)]
    pub fn is_variant(self) -> bool {
        gcn::Chip::of(self).is_some_and(|chip| chip.is_variant)
    }

    pub fn has_wave32(self) -> bool {
        gcn::Chip::of(self).is_some_and(|chip| chip.has_wave32)
    }

    pub fn has_mesh_shaders(self) -> bool {
        gcn::Chip::of(self).is_some_and(|chip| chip.has_mesh_shaders)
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
