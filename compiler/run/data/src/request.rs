//! What a run is given.

use std::collections::BTreeMap;

use core_pipeline::{Options, Target};
use core_source::Source;
use serde::{Deserialize, Serialize};

/// What to run, and on what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRequest {
    pub sources: Vec<Source>,
    pub options: Options,
    pub target: Target,
    /// Runs the target's last NIR in the interpreter, in place of its machine code in the emulator.
    pub interpret: bool,
    pub inputs: Inputs,
}

/// What the user has set. Everything else gets a generated value, or the one that the `[test]`
/// section gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    /// In seconds, for uniforms such as `iTime` and `time`.
    pub time: f32,
    /// By name; a block's member is `Block.member`.
    pub uniforms: BTreeMap<String, Vec<f64>>,
    /// The picture's width and height. A `.shader_test` with commands has its own.
    pub size: [u32; 2],
    pub workgroups: [u32; 3],
}

impl Default for Inputs {
    fn default() -> Self {
        Self { time: 0.0, uniforms: BTreeMap::new(), size: [256, 256], workgroups: [1, 1, 1] }
    }
}
