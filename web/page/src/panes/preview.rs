//! The preview pane: the picture, buffers and probe results that the compiled bytes give in the emulator.

use base::Stage;
use base::run::{BufferRow, BufferTable, Picture, Preview, ProbeResult, Uniform, Watch};
use leptos::html::Canvas;
use leptos::prelude::*;
use link::PaneKind;
use model::Shared;
use model::protocol::{Reply, RunJob};
use web_sys::MouseEvent;

use super::{Content, Handle, search};
use crate::host;
use crate::lane::Lane;
use crate::state::App;
use crate::widgets::{Icon, diagnostic_list, icon_toggle, number_field};

/// Playing moves time on by this much for each picture, however long that took.
const FRAME_SECONDS: f32 = 0.1;

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let (preview, is_playing) = (RwSignal::new(Shared::<Preview>::default()), RwSignal::new(false));
    let advance =
        move || app.inputs.update(|inputs| inputs.time = ((inputs.time + FRAME_SECONDS) * 100.0).round() / 100.0);
    let lane = Lane::runner(app, move |reply| match reply {
        Reply::Previewed(next) => {
            let is_done = next.progress >= 1.0;
            // While playing, a coarse picture would only flicker.
            if is_done || !is_playing.get_untracked() {
                preview.set(next);
            }
            if is_done && is_playing.get_untracked() {
                advance();
            }
        }
        Reply::Refused(why) => {
            preview.set(Shared::new(Preview { progress: 1.0, diagnostics: vec![why], ..Preview::default() }))
        }
        _ => {}
    });
    let family = pane.watch(|pane| pane.family);
    Effect::new(move || {
        if let Some(request) = app.run_request(family.get()) {
            lane.run(RunJob::Preview(request));
        }
    });

    let play = move |is_on| {
        is_playing.set(is_on);
        advance();
    };
    let uses_time = Memo::new(move |_| preview.get().uses_time);
    let time = move || {
        let set = move |seconds: f64| app.inputs.write().time = seconds as f32;
        let shown = Signal::derive(move || (f64::from(app.inputs.read().time) * 1000.0).round() / 1000.0);
        (icon_toggle(Icon::Play, "Play", is_playing.into(), play), number_field("Time in seconds".into(), shown, set))
    };
    let names = Memo::new(move |_| {
        preview.get().uniforms.iter().map(|uniform| (uniform.name.clone(), uniform.values.len())).collect::<Vec<_>>()
    });
    let is_dispatch =
        Memo::new(move |_| app.good.get().stages() == [Stage::Compute] && preview.get().probes.is_empty());
    let body = view! {
        <progress aria-label="Progress" value=move || preview.get().progress data-done=move || !lane.busy.get() />
        {move || diagnostic_list(app, preview.get().diagnostics.clone())}
        <div class="sheet preview" tabindex="0" role="group" aria-label="Preview">
            {canvas(Signal::derive(move || preview.get().picture.clone()), "The rendered picture. Click a pixel to debug it.", move |pixel| debug(pane, pixel))}
            {move || (preview.get().progress == 0.0 && preview.get().picture.is_none()).then(|| view! { <p class="empty">"Starting the emulator…"</p> })}
            <div class="inputs">
                {move || is_dispatch.get().then(|| workgroups(app))}
                {move || names.get().into_iter().map(|(name, count)| uniform(app, preview, name, count)).collect_view()}
                {move || probes(&preview.get().probes)}
                {move || buffers(&preview.get().buffers)}
            </div>
        </div>
    };
    let controls = (pane.family_picker(), move || uses_time.get().then(time));
    search::with_tools(pane, controls.into_any(), body.into_any())
}

fn debug(pane: Handle, pixel: [u32; 2]) {
    let family = pane.config.read().family;
    // On a phone the debugger may open below the screen.
    request_animation_frame(|| {
        let debugger = document().query_selector("[data-pane=debugger]").ok().flatten();
        debugger.inspect(|debugger| debugger.scroll_into_view_with_bool(false));
    });
    let mut view = pane.app.view.write();
    view.watch = Some(Watch::Pixel(pixel));
    let debugger = model::script::ensure_pane(&mut view, PaneKind::Debugger);
    (debugger.family, debugger.debugging.steps, debugger.debugging.lane) = (family, 0, None);
}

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
        node.get()
            .zip(picture)
            .inspect(|(canvas, picture)| host::paint(canvas, picture.width, picture.height, &picture.rgba));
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
    view! { <canvas node_ref=node hidden=is_empty role="img" aria-label=label title=label on:click=click /> }.into_any()
}

fn uniform(app: App, preview: RwSignal<Shared<Preview>>, name: String, count: usize) -> AnyView {
    let key = StoredValue::new(name.clone());
    let values = move || {
        let is_this = |uniform: &&Uniform| uniform.name == *key.read_value();
        let typed = app.inputs.read().uniforms.get(&*key.read_value()).cloned().filter(|values| values.len() == count);
        typed.or_else(|| Some(preview.get().uniforms.iter().find(is_this)?.values.clone())).unwrap_or_default()
    };
    let field = |index: usize| {
        let set = move |number| {
            let mut values = values();
            values.get_mut(index).into_iter().for_each(|value| *value = number);
            app.inputs.write().uniforms.insert(key.get_value(), values);
        };
        number_field(
            format!("{name} {index}"),
            Signal::derive(move || values().get(index).copied().unwrap_or(0.0)),
            set,
        )
    };
    let fields = (0..count).map(field).collect_view();
    view! { <div class="uniform"><code>{name}</code><div>{fields}</div></div> }.into_any()
}

fn workgroups(app: App) -> AnyView {
    let field = |(axis, name): (usize, &str)| {
        let count = Signal::derive(move || app.inputs.read().workgroups[axis].into());
        number_field(format!("Workgroups in {name}"), count, move |count| {
            app.inputs.write().workgroups[axis] = (count as u32).max(1)
        })
    };
    let fields = ["x", "y", "z"].into_iter().enumerate().map(field).collect_view();
    view! { <div class="uniform"><code>"workgroups"</code><div>{fields}</div></div> }.into_any()
}

fn probes(probes: &[ProbeResult]) -> Option<AnyView> {
    let passed = probes.iter().filter(|probe| probe.failure.is_none()).count();
    let row = |probe: &ProbeResult| {
        let class = if probe.failure.is_some() { "removed" } else { "added" };
        view! { <tr class=class><td>{probe.line}</td><td>{probe.failure.clone().unwrap_or("pass".to_owned())}</td></tr> }
    };
    (!probes.is_empty()).then(|| {
        table(
            format!("{passed} of {} probes pass", probes.len()),
            &["Line", "Result"],
            probes.iter().map(row).collect_view().into_any(),
        )
    })
}

/// Those that the run changed come first.
fn buffers(all: &[BufferTable]) -> Vec<AnyView> {
    let (changed, unchanged): (Vec<_>, Vec<_>) =
        all.iter().partition(|buffer| buffer.rows.iter().any(|row| row.before != row.after));
    changed.into_iter().chain(unchanged).map(buffer).collect()
}

fn buffer(buffer: &BufferTable) -> AnyView {
    let row = |row: &BufferRow| {
        let BufferRow { name, before, after, .. } = row.clone();
        let is_changed = before != after;
        view! { <tr><td>{name}</td><td>{before}</td><td class:added=is_changed>{after}</td></tr> }
    };
    table(
        format!("{} ({} bytes)", buffer.name, buffer.bytes),
        &["Member", "Before", "After"],
        buffer.rows.iter().map(row).collect_view().into_any(),
    )
}

pub(super) fn table(caption: String, headings: &[&'static str], rows: AnyView) -> AnyView {
    let headings = headings.iter().map(|&heading| view! { <th>{heading}</th> }).collect_view();
    view! { <table><caption>{caption}</caption><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table> }
        .into_any()
}
