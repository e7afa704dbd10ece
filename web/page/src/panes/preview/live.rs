//! Draws the preview's frames on the visitor's GPU, while it plays or is compared with that.
//!
//! The GPU is given the very request that the emulator would get. So once it is paused, the
//! emulator draws the same moment.

use leptos::prelude::*;
use leptos::task::spawn_local;
use model::{Shared, pack};
use run_data::{FRAMES_PER_SECOND, Picture, RunRequest};
use wasm_bindgen::prelude::*;

use super::Run;
use super::player::Player;
use crate::edit::Edit;

/// Each change of the workspace is saved, and starts the other panes' runs again. So while nothing
/// else happens, the workspace hears of the time only once in so many frames.
const MOST_FRAMES_AHEAD: u32 = 15;

// web/glue/live/gpu.ts has the other side.
#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[derive(Clone)]
    type Gpu;
    type GpuPicture;
    #[wasm_bindgen(js_name = openGpu, catch)]
    async fn open_gpu() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn draw(this: &Gpu, request: Vec<u8>, hashes: Vec<String>) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = awaitFrame)]
    async fn await_frame(this: &Gpu, frames_per_second: u32) -> JsValue;
    #[wasm_bindgen(method)]
    fn close(this: &Gpu);
    #[wasm_bindgen(method, getter)]
    fn api(this: &GpuPicture) -> String;
    #[wasm_bindgen(method, getter)]
    fn rgba(this: &GpuPicture) -> Vec<u8>;
    #[wasm_bindgen(method, getter, js_name = isGoal)]
    fn is_goal(this: &GpuPicture) -> bool;
}

/// What the GPU drew last.
pub struct Drawn {
    pub api: String,
    pub picture: Picture,
    /// `None` for a frame on the way to the one that was asked for.
    pub request: Option<RunRequest>,
}

#[derive(Clone, Copy)]
pub struct Live {
    run: Run,
    /// Whether it is playing, and on the GPU.
    pub plays: Memo<bool>,
    pub shows_differences: RwSignal<bool>,
    pub drawn: RwSignal<Option<Shared<Drawn>>>,
    /// Why the GPU does not draw these shaders.
    pub refusal: RwSignal<Option<String>>,
    /// Whether the emulator's picture is finished, and of the present request.
    pub is_emulated: RwSignal<bool>,
    /// By how many frames the GPU is ahead of the workspace.
    lead: StoredValue<u32>,
    gpu: StoredValue<Option<Gpu>, LocalStorage>,
    is_driving: StoredValue<bool>,
}

impl Live {
    pub fn new(run: Run, is_playing: RwSignal<bool>) -> Self {
        let refusal = RwSignal::new(None);
        let gpu = StoredValue::new_local(None::<Gpu>);
        on_cleanup(move || {
            gpu.try_with_value(|gpu| gpu.as_ref().map(Gpu::close));
        });
        Self {
            run,
            plays: Memo::new(move |_| is_playing.get() && refusal.read().is_none()),
            shows_differences: RwSignal::new(false),
            drawn: RwSignal::new(None),
            refusal,
            is_emulated: RwSignal::new(false),
            lead: StoredValue::default(),
            gpu,
            is_driving: StoredValue::default(),
        }
    }

    /// Follows the request, and sets the GPU to work whenever it is wanted.
    pub fn start(self, player: Player) {
        Effect::new(move |last: Option<Option<(bool, RunRequest)>>| {
            let plays = self.plays.get();
            if !plays {
                self.run.app.inputs.edit(|inputs| inputs.playback.frame += self.take_lead());
            }
            let request = self.run.request.get()?;
            if let Some((played, last)) = last.flatten().filter(|(_, last)| *last != request) {
                if last.inputs.now() != request.inputs.now() {
                    self.lead.set_value(0);
                }
                if !last.has_same_code(&request) {
                    self.refusal.edit(|refusal| *refusal = None);
                }
                if !plays && !played {
                    self.drawn.set(None);
                }
            }
            let compares = self.shows_differences.get() && self.refusal.read().is_none();
            if (plays || compares) && !self.is_driving.get_value() {
                self.is_driving.set_value(true);
                spawn_local(async move {
                    self.drive(player).await;
                    self.is_driving.try_set_value(false);
                });
            }
            Some((plays, request))
        });
    }

    fn take_lead(self) -> u32 {
        std::mem::take(&mut self.lead.write_value())
    }

    /// Draws for as long as there is something to draw. After each wait the pane may be closed, and
    /// then this gives `None`.
    async fn drive(self, player: Player) -> Option<()> {
        loop {
            let plays = self.plays.try_get_untracked()?;
            let is_wanted = plays || self.shows_differences.get_untracked();
            if !is_wanted || self.refusal.read_untracked().is_some() {
                return Some(());
            }
            let mut request = self.run.request.get_untracked()?;
            request.inputs.playback.frame += self.lead.get_value();
            let drawn = self.drawn.get_untracked();
            if drawn.is_none_or(|drawn| drawn.request.as_ref() != Some(&request)) {
                self.draw(request).await?;
                continue;
            }
            if !plays {
                return Some(());
            }
            let due = self.gpu.get_value()?.await_frame(FRAMES_PER_SECOND).await.as_f64()?;
            if self.plays.try_get_untracked()? {
                self.step(player, due as u32);
            }
        }
    }

    fn step(self, player: Player, due: u32) {
        // A project's buffers cannot skip a frame.
        let has_feedback = !self.run.preview.get_untracked().slots.feedback.is_empty();
        let frames = if has_feedback { 1 } else { due };
        if self.lead.get_value() + frames < MOST_FRAMES_AHEAD && !player.has_actions() {
            *self.lead.write_value() += frames;
        } else {
            player.move_on(self.take_lead() + frames);
        }
    }

    async fn draw(self, request: RunRequest) -> Option<()> {
        let packed = pack(&request);
        let hashes = crate::data::hand_over(&request.inputs);
        let outcome = match self.open().await {
            Ok(gpu) => gpu.draw(packed, hashes).await,
            Err(error) => Err(error),
        };
        let present = self.run.request.try_get_untracked()??;
        match outcome {
            Ok(drawn) => {
                let drawn: GpuPicture = drawn.unchecked_into();
                let [width, height] = request.inputs.size;
                let picture = Picture { width, height, rgba: drawn.rgba() };
                let request = drawn.is_goal().then_some(request);
                self.drawn.set(Some(Shared::new(Drawn { api: drawn.api(), picture, request })));
            }
            // The user may have mended the shader meanwhile.
            Err(_) if !present.has_same_code(&request) => {}
            Err(error) => {
                self.drawn.set(None);
                self.refusal.set(Some(error.unchecked_into::<js_sys::Error>().message().into()));
            }
        }
        Some(())
    }

    async fn open(self) -> Result<Gpu, JsValue> {
        if let Some(gpu) = self.gpu.get_value() {
            return Ok(gpu);
        }
        let gpu: Gpu = open_gpu().await?.unchecked_into();
        // If the pane was closed meanwhile, no worker must be started.
        match self.gpu.try_set_value(Some(gpu.clone())) {
            None => Ok(gpu),
            Some(_) => Err(JsValue::NULL),
        }
    }
}
