//! The switches of one compilation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Fault, PipelineState, Target};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Api {
    #[default]
    Vulkan,
    OpenGl,
}

/// A switch that a chip does not have is ignored for that chip, since one request may name several.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// 32 or 64; 64 when unset.
    pub wave: Option<u8>,
    /// On when unset.
    pub ngg: Option<bool>,
    pub epilogs: bool,
    pub faults: Vec<Fault>,
    /// Names of optional passes to leave out.
    pub skip: Vec<String>,
    /// Picks among the entry points of a SPIR-V or WGSL module.
    pub entry: Option<String>,
    /// Runs the IR's validator after every pass.
    pub validate: bool,
    /// The dialect of GLSL; inferred when unset.
    pub api: Option<Api>,
    /// Preprocessor macros, as name and replacement.
    pub defines: Vec<(String, String)>,
    /// Values of specialisation constants by their id, as the user typed them.
    pub spec_constants: BTreeMap<u32, String>,
    pub state: PipelineState,
}

impl Options {
    #[doc(hidden)]
    pub fn has_fault(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }

    pub fn wave_size(&self, target: Target) -> u8 {
        if target.has_wave32() && self.wave == Some(32) { 32 } else { 64 }
    }

    pub fn uses_ngg(&self, target: Target) -> bool {
        target.has_ngg() && (self.ngg != Some(false) || !target.has_legacy_geometry())
    }
}
