//! What a back end makes and an emulator runs: bytes, register configuration and argument layout.

pub mod gcn;
pub mod r600;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Part, Target};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Executable {
    pub target: Target,
    /// The API stages in it, or the one extra program that it is.
    pub parts: Vec<Part>,
    pub wave_size: u8,
    pub code: Vec<u8>,
    #[doc(hidden)]
    pub hardware: Hardware,
    pub stats: Stats,
}

impl Executable {
    pub fn words(&self) -> Vec<u32> {
        self.code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hardware {
    Gcn(gcn::Config),
    R600(r600::Config),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stat {
    /// The key in the JSON output, such as `vgprs`.
    pub name: Cow<'static, str>,
    pub value: u32,
    pub about: Cow<'static, str>,
}

/// Figures about the code, the most important first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// The hardware stage that runs the code, such as `NGG` or `PS`.
    pub hardware_stage: Cow<'static, str>,
    pub figures: Vec<Stat>,
    /// Sentences, such as what limits occupancy.
    pub notes: Vec<String>,
}

impl Stats {
    #[doc(hidden)]
    pub fn add(&mut self, name: &'static str, value: u32, about: &'static str) {
        self.figures.push(Stat { name: name.into(), value, about: about.into() });
    }

    pub fn get(&self, name: &str) -> Option<u32> {
        self.figures.iter().find(|stat| stat.name == name).map(|stat| stat.value)
    }
}
