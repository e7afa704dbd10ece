//! Playing, and what the pointer and the keyboard do in the picture.
//!
//! In the emulator each frame is a run, whose end starts the next. What the user does meanwhile
//! waits for that, since a run that is cut short takes a Shadertoy's buffers with it. On the GPU,
//! [`Live`] sets the pace.

use std::collections::VecDeque;

use leptos::prelude::*;
use run_data::{Inputs, Playback, TextureSource};
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent, PointerEvent, WheelEvent};

use super::Run;
use super::live::Live;
use crate::edit::Edit;

/// A picture that builds on no earlier one moves on by a tenth of a second, however long it took.
const SKIPPED_FRAMES: u32 = 6;
/// In CSS pixels. A press that moves less is a click.
const DRAG_DISTANCE: i32 = 4;
const DEGREES_PER_PIXEL: f32 = 0.6;
const ZOOM_STEP: f32 = 1.1;

#[derive(Clone, PartialEq)]
enum Action {
    /// Where the button is down, or that it is up.
    Mouse(Option<[f32; 2]>),
    Keys(Vec<u8>),
}

#[derive(Clone, Copy)]
pub struct Player {
    run: Run,
    pub is_playing: RwSignal<bool>,
    pub live: Live,
    /// A run has yet to end.
    pub is_waiting: StoredValue<bool>,
    /// Each gets a frame, so that no quick press is lost.
    actions: StoredValue<VecDeque<Action>>,
    keys: StoredValue<Vec<u8>>,
    /// Where the pointer was last, while it is down.
    pointer: StoredValue<Option<[i32; 2]>>,
    pub has_dragged: StoredValue<bool>,
}

impl Player {
    pub fn new(run: Run) -> Self {
        let is_playing = RwSignal::new(false);
        Self {
            run,
            is_playing,
            live: Live::new(run, is_playing),
            is_waiting: StoredValue::default(),
            actions: StoredValue::default(),
            keys: StoredValue::default(),
            pointer: StoredValue::default(),
            has_dragged: StoredValue::default(),
        }
    }

    /// Each press of Play gives the GPU another try.
    pub fn play(self) {
        self.live.refusal.set(None);
        self.is_playing.set(true);
    }

    pub fn pause(self) {
        self.is_playing.edit(|is_playing| *is_playing = false);
    }

    pub fn has_actions(self) -> bool {
        !self.actions.read_value().is_empty()
    }

    /// Goes on by so many frames, the last of which gets the next action.
    pub fn move_on(self, frames: u32) {
        let action = self.actions.write_value().pop_front();
        self.run.app.inputs.edit(|inputs| self.advance(inputs, frames, action));
    }

    /// Starts the emulator's next frame, if one is due.
    pub fn go_on(self) {
        let is_playing = self.is_playing.get_untracked();
        while !self.is_waiting.get_value() && !self.live.plays.get_untracked() {
            let action = self.actions.write_value().pop_front();
            if action.is_none() && !is_playing {
                return;
            }
            let mut inputs = self.run.app.inputs.get_untracked();
            let frames = match action {
                _ if !self.run.preview.get_untracked().slots.feedback.is_empty() => 1,
                _ if is_playing => SKIPPED_FRAMES,
                Some(Action::Keys(_)) => 1,
                _ => 0,
            };
            self.advance(&mut inputs, frames, action);
            if inputs == *self.run.app.inputs.read_untracked() {
                if is_playing {
                    return;
                }
                continue;
            }
            self.is_waiting.set_value(true);
            self.run.app.inputs.set(inputs);
        }
    }

    fn advance(self, inputs: &mut Inputs, frames: u32, action: Option<Action>) {
        let preview = self.run.preview.get_untracked();
        let has_feedback = !preview.slots.feedback.is_empty();
        let playback = &mut inputs.playback;
        let mouse = playback.mouse_now();
        playback.frame = playback.frame.saturating_add(frames);
        match action {
            Some(Action::Mouse(place)) => {
                if !has_feedback {
                    playback.mouse.clear();
                }
                playback.mouse.insert(playback.frame, Playback::moved_mouse(mouse, place));
            }
            Some(Action::Keys(keys)) => drop(playback.keys.insert(playback.frame, keys)),
            None => {}
        }
        if frames > 0 {
            super::inputs::free_clocks(inputs, &preview);
        }
    }

    fn act(self, action: Action) {
        self.actions.update_value(|actions| {
            // Of the moves that wait, only the last matters.
            if let (Some(Action::Mouse(Some(_))), Action::Mouse(Some(_))) =
                (actions.back(), &action)
            {
                actions.pop_back();
            }
            actions.push_back(action);
        });
        self.go_on();
    }

    /// In the picture's pixels, from its bottom left.
    fn place_of(self, event: &PointerEvent) -> Option<[f32; 2]> {
        let bounds = event.current_target()?.unchecked_into::<Element>().get_bounding_client_rect();
        let [width, height] = self.run.app.inputs.read_untracked().size.map(f64::from);
        let across = (f64::from(event.client_x()) - bounds.left()) / bounds.width();
        let up = (bounds.bottom() - f64::from(event.client_y())) / bounds.height();
        // A 0 would say that the button is up.
        Some(
            [(across * width).round().clamp(1.0, width), (up * height).round().clamp(1.0, height)]
                .map(|it| it as f32),
        )
    }

    fn reads_mouse(self) -> bool {
        self.run.preview.get().slots.reads_mouse
    }

    fn orbits(self) -> bool {
        self.run.preview.get().slots.takes_mesh
    }

    fn press(self, event: PointerEvent) {
        if event.button() != 0 {
            return;
        }
        self.pointer.set_value(Some([event.client_x(), event.client_y()]));
        self.has_dragged.set_value(false);
        // A drag goes on outside the picture.
        if let Some(target) = event.target() {
            let _ = target.unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
        }
        // While it is paused, a click is for the debugger.
        if self.reads_mouse() && self.is_playing.get_untracked() {
            self.has_dragged.set_value(true);
            self.act(Action::Mouse(self.place_of(&event)));
        }
    }

    fn drag(self, event: PointerEvent) {
        let Some([x, y]) = self.pointer.get_value() else { return };
        let [right, down] = [event.client_x() - x, event.client_y() - y];
        let has_begun = self.has_dragged.get_value() || right.abs() + down.abs() >= DRAG_DISTANCE;
        if !has_begun || !(self.reads_mouse() || self.orbits()) {
            return;
        }
        self.has_dragged.set_value(true);
        self.pointer.set_value(Some([event.client_x(), event.client_y()]));
        if self.reads_mouse() {
            self.act(Action::Mouse(self.place_of(&event)));
        }
        // A toy with a vertex shader of its own is flat until the user chooses a mesh.
        if self.orbits() && (!self.reads_mouse() || self.run.app.inputs.read().orbit().is_some()) {
            self.run.app.inputs.edit(|inputs| {
                let camera = inputs.camera.get_or_insert_default();
                camera.yaw = (camera.yaw - right as f32 * DEGREES_PER_PIXEL) % 360.0;
                camera.pitch = (camera.pitch + down as f32 * DEGREES_PER_PIXEL).clamp(-89.0, 89.0);
            });
        }
    }

    fn release(self) {
        let was_down = self.pointer.write_value().take().is_some();
        if was_down && self.has_dragged.get_value() && self.reads_mouse() {
            self.act(Action::Mouse(None));
        }
    }

    /// Until the user has moved the camera, the wheel scrolls the pane.
    fn zoom(self, event: WheelEvent) {
        self.run.app.inputs.edit(|inputs| {
            if let Some(camera) = inputs.camera.as_mut().filter(|_| self.orbits()) {
                event.prevent_default();
                let factor = if event.delta_y() > 0.0 { ZOOM_STEP } else { 1.0 / ZOOM_STEP };
                camera.distance = (camera.distance * factor).clamp(0.2, 50.0);
            }
        });
    }

    fn reads_keys(self) -> bool {
        let is_keyboard =
            |slot: &run_data::TextureSlot| slot.input.source == TextureSource::Keyboard;
        self.run.preview.get().slots.textures.iter().any(is_keyboard)
    }

    /// Tab and the browser's own shortcuts are left alone.
    fn key(self, event: KeyboardEvent, is_down: bool) {
        let is_shortcut = is_down && (event.key() == "Tab" || event.ctrl_key() || event.meta_key());
        let Ok(code) = u8::try_from(event.key_code()) else { return };
        if self.reads_keys() && !is_shortcut {
            event.prevent_default();
            let mut keys = self.keys.get_value();
            keys.retain(|&other| other != code);
            keys.extend(is_down.then_some(code));
            keys.sort_unstable();
            self.hold_keys(keys);
        }
    }

    fn hold_keys(self, keys: Vec<u8>) {
        if self.keys.try_get_value().is_some_and(|held| held != keys) {
            self.keys.set_value(keys.clone());
            self.act(Action::Keys(keys));
        }
    }

    /// Puts the picture where the pointer and the keyboard reach it.
    pub fn around(self, picture: AnyView) -> AnyView {
        view! {
            <div
                class="stage"
                class:drags=move || self.reads_mouse() || self.orbits()
                tabindex=move || self.reads_keys().then_some("0")
                on:pointerdown=move |event| self.press(event)
                on:pointermove=move |event| self.drag(event)
                on:pointerup=move |_| self.release()
                on:pointercancel=move |_| self.release()
                on:wheel=move |event| self.zoom(event)
                on:keydown=move |event| self.key(event, true)
                on:keyup=move |event| self.key(event, false)
                on:blur=move |_| self.hold_keys(Vec::new())
            >
                {picture}
            </div>
        }
        .into_any()
    }
}
