//! A run's frames, and what the mouse and the keyboard did in them.
//!
//! A Shadertoy's buffers remember all earlier frames. So the mouse and the keyboard are a recording,
//! and anybody who replays it, be it a link's reader or the debugger, gets the same picture.

use std::collections::BTreeMap;

use core_source::Diagnostic;
use serde::{Deserialize, Serialize};

pub const FRAMES_PER_SECOND: u32 = 60;
/// A little over eighteen minutes.
pub const MAX_FRAMES: u32 = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Playback {
    /// The frame that is shown, from 0.
    pub frame: u32,
    /// Shadertoy's `iMouse` from each frame on: where the button last was down, then where it was
    /// pressed, negated once it is up. They count pixels from the bottom left.
    pub mouse: BTreeMap<u32, [f32; 4]>,
    /// The keys that are down from each frame on, by JavaScript's `keyCode`.
    pub keys: BTreeMap<u32, Vec<u8>>,
}

/// What Shadertoy's keyboard texture says of one key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeyState {
    pub is_down: bool,
    /// In this very frame.
    pub was_pressed: bool,
    /// Each press turns it on or off.
    pub is_toggled: bool,
}

impl Playback {
    /// For a run that must draw every frame up to the one that is shown.
    pub fn check_length(&self) -> Result<(), Diagnostic> {
        if self.frame >= MAX_FRAMES {
            return Err(Diagnostic::error(format!("a run may have at most {MAX_FRAMES} frames")));
        }
        Ok(())
    }

    /// `iMouse` in the frame that is shown.
    pub fn mouse_now(&self) -> [f32; 4] {
        let mut earlier = self.mouse.range(..=self.frame);
        let Some((&since, &[x, y, press_x, press_y])) = earlier.next_back() else {
            return [0.0; 4];
        };
        // The last component is positive only in the frame of the press.
        [x, y, press_x, if since == self.frame { press_y } else { -press_y.abs() }]
    }

    /// `iMouse` once the button is down at this place, or is let go.
    pub fn moved_mouse([x, y, press_x, press_y]: [f32; 4], place: Option<[f32; 2]>) -> [f32; 4] {
        match place {
            None => [x, y, -press_x.abs(), -press_y.abs()],
            Some([x, y]) if press_x > 0.0 => [x, y, press_x, -press_y.abs()],
            Some([x, y]) => [x, y, x, y],
        }
    }

    /// Each key in the frame that is shown.
    pub fn keys_now(&self) -> [KeyState; 256] {
        let mut states = [KeyState::default(); 256];
        for (&since, down) in self.keys.range(..=self.frame) {
            for (code, state) in (0..=u8::MAX).zip(&mut states) {
                let is_down = down.contains(&code);
                let is_press = is_down && !state.is_down;
                let is_toggled = state.is_toggled != is_press;
                let was_pressed = is_press && since == self.frame;
                *state = KeyState { is_down, was_pressed, is_toggled };
            }
        }
        states
    }

    /// Whether both recordings are the same before this frame.
    pub fn agrees_before(&self, other: &Self, frame: u32) -> bool {
        self.mouse.range(..frame).eq(other.mouse.range(..frame))
            && self.keys.range(..frame).eq(other.keys.range(..frame))
    }
}
