//! Plain data about running a shader.

use serde::{Deserialize, Serialize};

/// Everything that one wave did, for the debugger to step through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WaveTrace {}
