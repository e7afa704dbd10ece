//! Fault switches: options that break the compiler on purpose, to teach and to prove that checks can fail.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

#[derive(
    Clone,
    Copy,
    Debug,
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
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Fault {
    AssumeFragmentStage,
    StaleInterpFlag,
    NoExportEnd,
    TcsEpilogAfterEndif,
    StaleBlockIds,
    WrongAlgebraicRule,
}

impl Fault {
    #[doc(hidden)]
    pub const ALL: [Fault; 6] = [
        Self::AssumeFragmentStage,
        Self::StaleInterpFlag,
        Self::NoExportEnd,
        Self::TcsEpilogAfterEndif,
        Self::StaleBlockIds,
        Self::WrongAlgebraicRule,
    ];

    pub fn all() -> &'static [Self] {
        &Self::ALL
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::AssumeFragmentStage => "Every SPIR-V module is taken as a fragment shader.",
            Self::StaleInterpFlag => {
                "gather_info leaves uses_interp_var_at_offset alone, so unused set-up stays."
            }
            Self::NoExportEnd => "No block is marked export_end, so no export gets its done bit.",
            Self::TcsEpilogAfterEndif => {
                "The jump to the TCS epilog follows the merged-wave if, so all lanes take it."
            }
            Self::StaleBlockIds => {
                "The R600 scheduler reuses block ids, so values wrongly look clause-local."
            }
            Self::WrongAlgebraicRule => {
                "opt_algebraic gains a wrong rule: signed division by 2^n becomes a shift."
            }
        }
    }
}
