//! A limit on registers that the user sets, below what the chip has.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::Family;

/// The most registers that each program's code may name. Where one is unset, only the chip limits
/// it. A chip ignores the files that it does not have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RegisterBudget {
    pub vgprs: Option<u16>,
    /// Without vcc, exec and the other special registers.
    pub sgprs: Option<u16>,
    /// R600's registers of four channels, without the clause temporaries.
    pub gprs: Option<u16>,
}

/// A register file that can have a budget. It displays as the name of that budget in a lesson or a
/// sweep.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
pub enum BudgetFile {
    #[strum(serialize = "max_vgprs")]
    Vgprs,
    #[strum(serialize = "max_sgprs")]
    Sgprs,
    #[strum(serialize = "max_gprs")]
    Gprs,
}

impl BudgetFile {
    pub fn family(self) -> Family {
        match self {
            Self::Vgprs | Self::Sgprs => Family::Gcn,
            Self::Gprs => Family::R600,
        }
    }

    /// What one of its registers is called.
    pub fn register(self) -> &'static str {
        match self {
            Self::Vgprs => "VGPR",
            Self::Sgprs => "SGPR",
            Self::Gprs => "GPR",
        }
    }

    /// The name of the statistic that its budget limits.
    pub fn figure(self) -> &'static str {
        match self {
            Self::Vgprs => "used_vgprs",
            Self::Sgprs => "used_sgprs",
            Self::Gprs => "gprs",
        }
    }

    /// Such as `1 VGPR` or `24 VGPRs`.
    pub fn count(self, registers: u32) -> String {
        format!("{registers} {}{}", self.register(), if registers == 1 { "" } else { "s" })
    }
}

impl RegisterBudget {
    pub fn of(mut self, file: BudgetFile) -> Option<u16> {
        *self.limit_mut(file)
    }

    pub fn with(mut self, file: BudgetFile, limit: Option<u16>) -> Self {
        *self.limit_mut(file) = limit;
        self
    }

    /// Sets a limit as the user typed it: a number, or `off`. `None` if it is neither.
    pub fn with_typed(self, file: BudgetFile, text: &str) -> Option<Self> {
        let limit = if text == "off" { None } else { Some(text.parse().ok()?) };
        Some(self.with(file, limit))
    }

    /// The limits that are set.
    pub fn limits(self) -> impl Iterator<Item = (BudgetFile, u16)> {
        BudgetFile::VARIANTS.iter().filter_map(move |&file| Some((file, self.of(file)?)))
    }

    fn limit_mut(&mut self, file: BudgetFile) -> &mut Option<u16> {
        match file {
            BudgetFile::Vgprs => &mut self.vgprs,
            BudgetFile::Sgprs => &mut self.sgprs,
            BudgetFile::Gprs => &mut self.gprs,
        }
    }
}
