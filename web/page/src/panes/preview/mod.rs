//! The preview pane: the picture, buffers and probe results that the compiled bytes give in the
//! emulator.

mod inputs;
mod tables;

use core_pipeline::Stage;
use leptos::html::Canvas;
use leptos::prelude::*;
use link::PaneKind;
use model::Shared;
use model::protocol::{Reply, RunJob};
use run_data::{Picture, Preview, Watch};
use web_sys::MouseEvent;

pub(super) use tables::table;

use super::{Content, Handle, search};
use crate::edit::Edit;
use crate::host;
use crate::widgets::{Icon, diagnostic_list, icon_toggle};
use crate::worker::Worker;

/// Playing moves time on by this much for each picture, however long that took.
const FRAME_SECONDS: f64 = 0.1;

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let preview = RwSignal::new(Shared::<Preview>::default());
    let is_playing = RwSignal::new(false);
    // A new time starts a run, whose end moves the time on again. That is all that playing is.
    let advance = move || {
        let seconds = f64::from(app.inputs.read_untracked().time) + FRAME_SECONDS;
        inputs::set_time(app, &preview.get_untracked(), (seconds * 100.0).round() / 100.0);
    };
    let worker = Worker::runner(app, move |reply| {
        let next = match reply {
            Reply::Previewed(next) => next,
            Reply::Refused(why) => {
                Shared::new(Preview { progress: 1.0, diagnostics: vec![why], ..Preview::default() })
            }
            _ => return,
        };
        // Without a clock there is no button to stop it with.
        is_playing.edit(|is_playing| *is_playing &= next.uses_time());
        let is_done = next.progress >= 1.0;
        // While playing, a coarse picture would only flicker.
        if is_done || !is_playing.get_untracked() {
            preview.set(next);
        }
        if is_done && is_playing.get_untracked() {
            advance();
        }
    });
    let family = pane.watch(|pane| pane.family);
    Effect::new(move || {
        if let Some(request) = app.run_request(family.get()) {
            worker.run(RunJob::Preview(request));
        }
    });

    let play = move |is_on| {
        is_playing.set(is_on);
        if is_on {
            advance();
        }
    };
    let uses_time = Memo::new(move |_| preview.get().uses_time());
    let time = move || {
        (icon_toggle(Icon::Play, "Play", is_playing.into(), play), inputs::time_field(app, preview))
    };
    let most_rows = RwSignal::new(tables::FIRST_ROWS);
    let is_dispatch = Memo::new(move |_| {
        app.last_good.get().stages() == [Stage::Compute] && preview.get().probes.is_empty()
    });
    let picture = canvas(
        Signal::derive(move || preview.get().picture.clone()),
        "The rendered picture. Click a pixel to debug it.",
        move |pixel| debug(pane, pixel),
    );
    let is_waiting = move || preview.get().progress == 0.0 && preview.get().picture.is_none();
    let why_waiting = move || match *app.compiled.read() {
        Some(_) => "Starting the emulator…",
        None => "Nothing has compiled yet.",
    };
    let body = view! {
        <progress
            aria-label="Progress"
            value=move || preview.get().progress
            data-done=move || !worker.busy.get()
        />
        {move || diagnostic_list(app, app.last_good, preview.get().diagnostics.clone())}
        <div
            class="scroll-area preview"
            class:stale=move || app.is_stale()
            tabindex="0"
            role="group"
            aria-label="Preview"
        >
            {picture}
            {move || is_waiting().then(|| view! { <p class="empty">{why_waiting}</p> })}
            <div class="inputs">
                {move || is_dispatch.get().then(|| inputs::workgroups(app))}
                {inputs::uniforms(app, preview)}
                {move || tables::probes(&preview.get().probes)}
                {move || tables::buffers(&preview.get().buffers, most_rows)}
            </div>
        </div>
    };
    let controls = (pane.family_picker(), move || uses_time.get().then(time));
    search::with_tools(pane, controls.into_any(), body.into_any())
}

fn debug(pane: Handle, pixel: [u32; 2]) {
    let family = pane.config.read().family;
    pane.app.view.edit(|view| view.watch = Some(Watch::Pixel(pixel)));
    pane.app.show_pane(PaneKind::Debugger, |debugger| {
        debugger.family = family;
        debugger.debugging.steps = 0;
        debugger.debugging.lane = None;
    });
}

/// Shows a picture at any size. `pick` is told which of its pixels was clicked.
pub(super) fn canvas(
    picture: Signal<Option<Picture>>,
    label: &'static str,
    pick: impl Fn([u32; 2]) + 'static,
) -> AnyView {
    let node = NodeRef::<Canvas>::new();
    let is_empty = RwSignal::new(true);
    Effect::new(move || {
        let picture = picture.get();
        is_empty.set(picture.is_none());
        if let (Some(canvas), Some(picture)) = (node.get(), picture) {
            host::paint(&canvas, picture.width, picture.height, &picture.rgba);
        }
    });
    let click = move |event: MouseEvent| {
        let Some(canvas) = node.get() else { return };
        let scale = |offset: i32, shown: i32, pixels: u32| {
            (offset.max(0) as u32 * pixels / shown.max(1) as u32).min(pixels - 1)
        };
        pick([
            scale(event.offset_x(), canvas.client_width(), canvas.width()),
            scale(event.offset_y(), canvas.client_height(), canvas.height()),
        ]);
    };
    view! {
        <canvas
            node_ref=node
            hidden=is_empty
            role="img"
            aria-label=label
            title=label
            on:click=click
        />
    }
    .into_any()
}
