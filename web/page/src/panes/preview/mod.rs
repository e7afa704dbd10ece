//! The preview pane: the picture, buffers and probe results that the compiled bytes give in the
//! emulator, and the controls for what they are run on. It plays on the visitor's GPU if it can.

mod buffers;
mod caption;
mod controls;
mod inputs;
mod live;
mod long_run;
mod player;
mod scene;
mod tables;

use std::cell::Cell;
use std::collections::BTreeMap;

use core_pipeline::Stage;
use core_source::Diagnostic;
use leptos::html::Canvas;
use leptos::prelude::*;
use link::PaneKind;
use model::Shared;
use model::data_job::DataJob;
use model::protocol::{Reply, RunJob};
use run_data::{Inputs, Picture, Playback, Preview, RunRequest, Watch};
use web_sys::MouseEvent;

use controls::when;
use player::Player;
pub(super) use tables::table;

use super::{Content, Handle, search};
use crate::edit::Edit;
use crate::host;
use crate::state::{App, project};
use crate::widgets::{Icon, checkbox, diagnostic_list, icon_button, icon_toggle};
use crate::worker::{Module, Timeouts, Worker};

/// What the parts of one pane share.
#[derive(Clone, Copy)]
struct Run {
    app: App,
    /// `None` until something has compiled.
    request: Memo<Option<RunRequest>>,
    /// By a buffer's key, the first row that is listed.
    first_rows: RwSignal<BTreeMap<String, u32>>,
    preview: RwSignal<Shared<Preview>>,
}

impl Run {
    fn receive(self, player: Player, mut next: Preview, is_newest: bool) {
        let is_done = next.progress >= 1.0;
        let shown = self.preview.get_untracked();
        // In a drag every run is out of date when it ends, and its picture is still the best.
        if !is_newest {
            if is_done && next.picture.is_some() && shown.picture.is_some() {
                self.preview
                    .set(Shared::new(Preview { picture: next.picture, ..Preview::clone(&shown) }));
            }
            return;
        }
        // Without a clock there is no button to stop it with.
        let has_failed = next.diagnostics.iter().any(Diagnostic::is_error);
        let must_stop = is_done && (has_failed || !next.uses_time());
        player.is_playing.edit(|is_playing| *is_playing &= !must_stop);
        // What a run has yet to say stays as the last one said it, so that fields keep the focus.
        if !is_done {
            next.buffers = shown.buffers.clone();
            // While playing, a coarse picture would only flicker.
            if next.picture.is_none() || player.is_playing.get_untracked() {
                next.picture = shown.picture.clone();
                next.uniforms = shown.uniforms.clone();
            }
        }
        self.preview.set(Shared::new(next));
        if is_done {
            player.live.is_emulated.set(true);
            player.is_waiting.set_value(false);
            player.go_on();
        }
    }

    fn start_worker(self, player: Player) -> Worker {
        let on_reply = move |reply, is_newest| match reply {
            Reply::Previewed(next) => self.receive(player, Preview::clone(&next), is_newest),
            Reply::Refused(why) => {
                let refusal =
                    Preview { progress: 1.0, diagnostics: vec![why], ..Preview::default() };
                self.receive(player, refusal, is_newest);
            }
            _ => {}
        };
        let on_crash = move |failure: String| self.app.report_crash(&failure);
        let worker = Worker::new(Module::Runner, Timeouts::Run, on_reply, on_crash);
        let listed_rows = Cell::new(BTreeMap::new());
        Effect::new(move |last: Option<Option<RunRequest>>| {
            let is_live = player.live.plays.get();
            let mut request = self.request.get()?;
            let first_rows = self.first_rows.get();
            // After an edit, a project would have to draw all its frames again before it played on.
            let has_feedback = !self.preview.get_untracked().slots.feedback.is_empty();
            let is_edited = last.flatten().is_some_and(|last| {
                let inputs = Inputs { playback: request.inputs.playback.clone(), ..last.inputs };
                RunRequest { inputs, ..last } != request
            });
            if has_feedback && is_edited && player.is_playing.get_untracked() {
                self.app.inputs.edit(|inputs| inputs.playback = Playback::default());
                request.inputs.playback = Playback::default();
            }
            player.live.is_emulated.set(false);
            // While the GPU plays, the emulator only keeps the controls and the tables up to date.
            let has_new_rows = listed_rows.replace(first_rows.clone()) != first_rows;
            if !is_live || is_edited || has_new_rows {
                player.is_waiting.set_value(true);
                worker.run(RunJob::Data(DataJob::Preview(request.clone(), first_rows)));
            }
            Some(request)
        });
        worker
    }
}

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let preview = RwSignal::new(Shared::<Preview>::default());
    let family = pane.watch(|pane| pane.family);
    let shows_tab = RwSignal::new(false);
    let request = Memo::new(move |_| {
        let mut request = app.run_request(family.get())?;
        // As on Shadertoy, the picture is the Image tab's, whichever tab is being edited.
        if !shows_tab.get() && project(&request.sources).is_some() {
            request.options.entry = app.options.read().entry.clone();
        }
        Some(request)
    });
    let run = Run { app, request, first_rows: RwSignal::default(), preview };
    let player = Player::new(run);
    player.live.start(player);
    let worker = run.start_worker(player);

    let play = move |is_on| if is_on { player.play() } else { player.pause() };
    let time = move || {
        let rewind = move || inputs::set_time(app, &preview.get(), 0.0);
        let frame = move || {
            let has_feedback = !preview.get().slots.feedback.is_empty();
            has_feedback
                .then(|| controls::note(format!("frame {}", app.inputs.read().playback.frame)))
        };
        (
            icon_button(Icon::Rewind, "Rewind", rewind),
            icon_toggle(Icon::Play, "Play", player.is_playing.into(), play),
            inputs::time_field(app, preview),
            frame,
        )
            .into_any()
    };
    let is_dispatch =
        move || app.last_good.get().stages() == [Stage::Compute] && preview.get().probes.is_empty();
    let draws_meshlets = move || app.last_good.get().stages().contains(&Stage::Mesh);
    let is_other_tab_open = move || app.variant.read().options.entry != app.options.read().entry;
    let tab_switch = move || {
        checkbox("Show what this tab draws", shows_tab.into(), move |is_on| shows_tab.set(is_on))
    };
    let (picture, caption) = caption::choose(run, player);
    let picture =
        canvas(picture, "The rendered picture. Click a pixel to debug it.", move |pixel| {
            if !player.has_dragged.get_value() {
                player.pause();
                debug(pane, pixel);
            }
        });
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
            <figure>{player.around(picture)}{caption}</figure>
            {move || is_waiting().then(|| view! { <p class="empty">{why_waiting}</p> })}
            <div class="inputs">
                {when(is_other_tab_open, tab_switch)}
                {when(is_dispatch, move || inputs::workgroups(app))}
                {when(draws_meshlets, move || inputs::meshlets(app))}
                {scene::mesh(run)}
                {scene::textures(run)}
                {inputs::uniforms(app, preview)}
                {move || tables::probes(&preview.get().probes)}
                {buffers::all(run)}
                {scene::size(run)}
                {scene::unused(run)}
            </div>
        </div>
    };
    let controls = (pane.family_picker(), when(move || preview.get().uses_time(), time));
    search::with_tools(
        pane,
        (controls, long_run::attend(run, player, worker)).into_any(),
        body.into_any(),
    )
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
