//! The pane for a log from real Mesa: split into shaders and steps, and shown as our own listings are.

use std::ops::Range;

use base::{Source, SourceFile};
use leptos::prelude::*;
use link::Presentation;
use model::Shared;
use model::protocol::{LogAnswer, LogQuestion, Reply, RunJob};

use super::viewer::Viewer;
use super::{Content, Handle};
use crate::files::{self, Arrival};
use crate::lane::Lane;
use crate::widgets::{button, checkbox, file_item, picker};
use crate::{export, persistence};

/// Each driver, and how to make it write a log.
const RECIPES: [(&str, &str); 4] = [
    ("RADV", "RADV_DEBUG=shaders,spirv,shaderstats,nocache"),
    ("radeonsi", "AMD_DEBUG=vs,tcs,tes,gs,ps,cs,nir,asm"),
    ("r600", "R600_DEBUG=vs,tcs,tes,gs,ps,cs"),
    ("r600, each step", "R600_NIR_DEBUG=steps,schedule"),
];

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let answer = RwSignal::new(Shared::<LogAnswer>::default());
    let lane = Lane::runner(app, move |reply| match reply {
        Reply::ReadLog(read) => answer.set(read),
        Reply::Refused(why) => app.warn(why.message),
        _ => {}
    });
    let step = pane.watch(|pane| pane.log_step);
    let diff = pane.watch(|pane| pane.presentation == Presentation::Diff);
    let text = Memo::new(move |_| app.log.get().map(|log| log.text));
    Effect::new(move || {
        if let Some(text) = text.get() {
            lane.run(RunJob::ReadLog(LogQuestion { text, step: step.get(), diff: diff.get() }));
        }
    });

    let viewer = Viewer::new(pane, Memo::new(move |_| answer.get().sheet.clone()));
    let has_log = Memo::new(move |_| text.read().is_some());
    let body = move || {
        if has_log.get() {
            (navigation(pane, answer), viewer.view(), actions(viewer, answer)).into_any()
        } else {
            instructions(pane)
        }
    };
    let controls = move || {
        app.log
            .read()
            .as_ref()
            .map(|log| view! { <span class="badge">"Mesa's output"</span><small>{log.name.clone()}</small> })
    };
    Content { controls: controls.into_any(), tools: viewer.tools(), body: body.into_any() }
}

fn instructions(pane: Handle) -> AnyView {
    let app = pane.app;
    let recipe = |(driver, variables)| view! { <dt>{driver}</dt><dd><code>{variables}</code></dd> };
    let paste = move |event| {
        files::open_pasted_log(app, event_target_value(&event), move || {
            app.warn("No shader from Mesa was found in that text.")
        })
    };
    view! {
        <div class="sheet prose">
            <p>"Run your program with one of these and "<code>"MESA_SHADER_CACHE_DISABLE=true"</code>", and save its output with "<code>"> mesa.log 2>&1"</code>"."</p>
            <dl>{RECIPES.into_iter().map(recipe).collect_view()}</dl>
            <textarea aria-label="Paste a log" placeholder="Paste the log here, or drop the file on the page" on:input=paste />
            {file_item(app, "Open a log file…", Arrival::Replace)}
        </div>
    }
    .into_any()
}

fn navigation(pane: Handle, answer: RwSignal<Shared<LogAnswer>>) -> AnyView {
    let shows_internal = RwSignal::new(false);
    let shader = move || answer.get().step.0;
    let shaders = move || {
        let answer = answer.get();
        let listed = (0..)
            .zip(&answer.shaders)
            .filter(|(index, found)| !found.internal || shows_internal.get() || *index == shader());
        listed.map(|(index, shader)| (index, shader.title.clone())).collect()
    };
    let steps = move || {
        let answer = answer.get();
        let steps = answer.shaders.get(shader() as usize).into_iter().flat_map(|shader| &shader.steps);
        (0..).zip(steps.map(|(title, _)| title.clone())).collect()
    };
    let views = || {
        let rows = [
            (Presentation::Text, "Text"),
            (Presentation::Graph, "Graph"),
            (Presentation::Grid, "Slots"),
            (Presentation::Diff, "Diff: step"),
        ];
        rows.map(|(view, label)| (view, label.to_owned())).into()
    };
    let internal = move || {
        let count = answer.get().shaders.iter().filter(|shader| shader.internal).count();
        (count > 0).then(|| {
            checkbox(format!("{count} internal"), shows_internal.into(), move |is_on| shows_internal.set(is_on))
        })
    };
    let go = move |step| pane.change_content(|pane| pane.log_step = Some(step));
    view! {
        <div class="strip">
            {picker("Shader", shaders, shader, move |shader| go((shader, 0)))}
            {picker("Step", steps, move || answer.get().step.1, move |step| go((shader(), step)))}
            {picker("View", views, move || pane.config.read().presentation, move |view| pane.change_content(|pane| pane.presentation = view))}
            {internal}
        </div>
    }
    .into_any()
}

fn actions(viewer: Viewer, answer: RwSignal<Shared<LogAnswer>>) -> AnyView {
    let (pane, app) = (viewer.pane, viewer.pane.app);
    let share = move |text: Option<String>| {
        let name = app.log.read().as_ref().map(|log| log.name.clone()).unwrap_or_default();
        let log = text.map(|text| SourceFile::new(name, text));
        let mut workspace =
            link::Workspace { log, view: link::View::of(&[&[link::PaneKind::Log]]), ..model::gallery::blank() };
        workspace.note = app.note.get();
        export::copy(app, "log.shaderscope".into(), export::url(&workspace));
    };
    let excerpt = move |bytes: Option<Range<usize>>| Some(app.log.read().as_ref()?.text.get(bytes?)?.to_owned());
    let steps = move || {
        answer.get().shaders.get(answer.get().step.0 as usize).map(|shader| shader.steps.clone()).unwrap_or_default()
    };
    let of_shader =
        move || share(excerpt(steps().first().zip(steps().last()).map(|(first, last)| first.1.start..last.1.end)));
    let of_step = move || share(excerpt(steps().get(answer.get().step.1 as usize).map(|step| step.1.clone())));
    let of_lines = move || {
        viewer
            .selection
            .get()
            .map(|rows| button("these lines", move || share(Some(viewer.sheet.get().text(rows.clone())))))
    };
    let spirv = move || {
        let text = answer.get().shaders.get(answer.get().step.0 as usize)?.spirv.clone()?;
        Some(button("Open its SPIR-V as source", move || {
            files::show_sources(app, vec![Source::text("from-log.spvasm", text.clone())], Arrival::Replace)
        }))
    };
    let beside = move || {
        let unfold = button("Show beside our output", move || pane.change(|pane| pane.maximised = false));
        pane.config.read().maximised.then_some(unfold)
    };
    let close = move || persistence::visit(app, link::Workspace { log: None, ..app.workspace() });
    view! {
        <div class="foot">
            <small>"Copy a link to"</small>{button("this shader", of_shader)}{button("this step", of_step)}{of_lines}
            <span class="spacer" />{spirv}{beside}{button("Unload", close)}
        </div>
    }
    .into_any()
}
