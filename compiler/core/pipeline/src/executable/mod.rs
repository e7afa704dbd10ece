//! What a back end makes and an emulator runs: bytes, register configuration and argument layout.

pub mod gcn;
mod mesh;
pub mod r600;

use std::borrow::Cow;
use std::fmt::{self, Display};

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

/// What keeps more waves from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[doc(hidden)]
pub enum Limiter {
    #[strum(to_string = "the number of wave slots")]
    Slots,
    #[strum(to_string = "VGPRs")]
    Vgprs,
    #[strum(to_string = "SGPRs")]
    Sgprs,
    #[strum(to_string = "LDS")]
    Lds,
}

/// How many of a program's waves fit on a SIMD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Occupancy {
    /// Whole waves of the program's own size.
    pub waves: u32,
    /// The SIMD's wave slots.
    pub most: u32,
    pub limiter: Limiter,
}

/// A sentence.
impl Display for Occupancy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { waves, most, limiter } = self;
        write!(f, "Occupancy is {waves} of {most} waves, limited by {limiter}.")
    }
}

/// Figures about the code, the most important first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// The hardware stage that runs the code, such as `NGG` or `PS`.
    pub hardware_stage: Cow<'static, str>,
    pub figures: Vec<Stat>,
    /// Sentences, such as what limits occupancy.
    pub notes: Vec<String>,
    /// What one of the notes says in words. Only GCN and RDNA have it.
    #[doc(hidden)]
    pub occupancy: Option<Occupancy>,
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
