//! What the engines share about a draw of meshlets, and how a picture shows them.

use core_source::Diagnostic;

use crate::{Result, volume};

/// Of one stage in one draw. An engine runs them all in one call, which cannot be interrupted.
const MAX_WORKGROUPS: u64 = 1 << 17;

/// Counts the workgroups that a draw launches of its task or its mesh shader.
#[derive(Default)]
pub struct Launched(u64);

impl Launched {
    /// Takes a grid that is about to run, and gives the number of its first workgroup in the draw.
    pub fn add(&mut self, grid: [u32; 3]) -> Result<u32> {
        let first = self.0;
        self.0 = first.saturating_add(volume(grid));
        if self.0 <= MAX_WORKGROUPS {
            return Ok(first as u32);
        }
        let [x, y, z] = grid;
        Err(Diagnostic::error(format!(
            "with a grid of {x} × {y} × {z}, the draw has more than the limit of {MAX_WORKGROUPS} \
             task or mesh workgroups"
        )))
    }
}

/// A colour that differs well from those of the neighbouring numbers: the golden angle spreads
/// their hues.
pub(crate) fn color_of(meshlet: u32) -> [f32; 3] {
    const GOLDEN_TURN: f32 = 0.618_034;
    let hue = meshlet as f32 * GOLDEN_TURN;
    [0.0, 2.0 / 3.0, 1.0 / 3.0].map(|phase: f32| {
        let distance = ((hue + phase).fract() * 6.0 - 3.0).abs();
        0.3 + 0.65 * (distance - 1.0).clamp(0.0, 1.0)
    })
}
