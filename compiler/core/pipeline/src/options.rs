//! The switches of one compilation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Fault, PipelineState, Placement, RegisterBudget, Target};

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
    /// Optional passes to run somewhere else, or once more.
    pub order: Vec<Placement>,
    /// Algebraic rules of the user's own, one on each line. They are applied even if they are wrong.
    pub rules: String,
    /// Names of built-in algebraic rules to leave out, such as `float.mul_one`.
    pub skip_rules: Vec<String>,
    /// Picks among the entry points of a module. For HLSL it may be several names between commas.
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
    pub hlsl: HlslOptions,
    pub budget: RegisterBudget,
}

impl Options {
    #[doc(hidden)]
    pub fn has_fault(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }

    /// Appends a line to the user's rules, unless they have it.
    pub fn add_rule(&mut self, rule: &str) {
        if self.rules.lines().any(|line| line.trim() == rule.trim()) {
            return;
        }
        if !self.rules.is_empty() && !self.rules.ends_with('\n') {
            self.rules.push('\n');
        }
        self.rules += rule;
        self.rules.push('\n');
    }

    pub fn wave_size(&self, target: Target) -> u8 {
        if target.has_wave32() && self.wave == Some(32) { 32 } else { 64 }
    }

    pub fn uses_ngg(&self, target: Target) -> bool {
        target.has_ngg() && (self.ngg != Some(false) || !target.has_legacy_geometry())
    }
}

/// The flags of DXC that bear on what a shader means. Slang shares those about buffers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HlslOptions {
    /// From `-T`; 6.6 when unset. It only sets macros.
    pub shader_model: Option<(u8, u8)>,
    /// `-HV`; 2021 when unset.
    pub version: Option<u16>,
    /// `-enable-16bit-types`. A type such as `float16_t` in the text implies it.
    pub enable_16bit_types: bool,
    /// `-Zpr`
    pub row_major: bool,
    /// The compiler's own for Vulkan when unset.
    pub layout: Option<BufferLayoutRules>,
    pub register_shifts: Vec<RegisterShift>,
    /// `-fvk-invert-y`
    pub invert_y: bool,
    /// `-fvk-use-dx-position-w`
    pub reciprocal_position_w: bool,
}

/// `-fvk-use-dx-layout`, `-fvk-use-gl-layout` or `-fvk-use-scalar-layout`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BufferLayoutRules {
    Direct3d,
    OpenGl,
    Scalar,
}

/// `-fvk-t-shift 10 0` and its like: what is added to a register's number to give its binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegisterShift {
    /// `b`, `s`, `t` or `u`.
    pub class: char,
    pub amount: u32,
    /// All spaces when unset.
    pub space: Option<u32>,
}

impl HlslOptions {
    #[doc(hidden)]
    pub fn shift(&self, class: char, space: u32) -> u32 {
        let applies =
            |it: &&RegisterShift| it.class == class && it.space.is_none_or(|it| it == space);
        self.register_shifts.iter().rfind(applies).map_or(0, |shift| shift.amount)
    }
}
