//! The Rust side of the worker that draws on the GPU, which is web/glue/live/worker.ts.

use std::cell::RefCell;

use core_source::Diagnostic;
use live::Player;
use live::command::Device;
use run_data::RunRequest;

struct Playing {
    request: RunRequest,
    player: Player,
    device: Option<Device>,
}

thread_local! {
    static PLAYING: RefCell<Option<Playing>> = const { RefCell::new(None) };
}

fn with_playing<T>(act: impl FnOnce(&mut Playing) -> T) -> T {
    PLAYING.with_borrow_mut(|playing| act(playing.as_mut().expect("`aim` comes first")))
}

/// Says what to draw next, and tells whether that has other shaders than the last.
pub fn aim(packed: &[u8]) -> Result<bool, Diagnostic> {
    let mut request: RunRequest = model::unpack(packed);
    crate::data::attach(&mut request.inputs);
    let earlier = PLAYING.take().filter(|earlier| earlier.request.has_same_code(&request));
    let is_new = earlier.is_none();
    PLAYING.set(Some(match earlier {
        Some(earlier) => Playing { request, ..earlier },
        None => Playing { player: Player::new(&request)?, request, device: None },
    }));
    Ok(is_new)
}

/// The frames from now on are for this device, which holds nothing.
pub fn use_device(api: &str, filters_floats: bool) {
    let api = serde_json::from_value(api.into()).expect("both sides have the same names");
    with_playing(|playing| {
        playing.device = Some(Device { api, filters_floats });
        playing.player.change_device();
    });
}

/// The frame as JSON, and its payload.
pub fn next_frame() -> Result<(String, Vec<u8>), Diagnostic> {
    with_playing(|Playing { request, player, device }| {
        let frame =
            player.next_frame(device.expect("`use_device` comes first"), &request.inputs)?;
        Ok((serde_json::to_string(&frame).expect("commands are plain data"), frame.payload))
    })
}

pub fn raise_limit(milliseconds: f64) -> Result<(), Diagnostic> {
    with_playing(|playing| playing.player.raise_limit(milliseconds))
}
