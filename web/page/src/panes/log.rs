//! The pane for a log from real Mesa: split into shaders and steps, and shown as our own listings
//! are. With two logs, `log_pair` takes over.

mod run;

use std::ops::Range;

use core_source::{Source, SourceFile};
use leptos::prelude::*;
use link::{Pane, PaneKind, Presentation};
use model::Shared;
use model::protocol::{LogAnswer, LogQuestion, Reply, RunJob};

use super::log_pair::Comparer;
use super::viewer::Viewer;
use super::{Content, Handle, findings};
use crate::edit::Edit;
use crate::files::{self, OpenMode};
use crate::state::App;
use crate::widgets::{button, file_item, picker};
use crate::worker::Worker;
use crate::{export, logs};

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
    let worker = Worker::runner(app, move |reply| match reply {
        Reply::ReadLog(read) => {
            if !read.presentations.contains(&pane.config.read_untracked().presentation) {
                pane.change(|pane| pane.presentation = Presentation::Text);
            }
            answer.set(read);
        }
        Reply::Refused(why) => app.warn(why.message),
        _ => {}
    });
    let step = pane.watch(|pane| pane.log_step);
    let diff = pane.watch(|pane| pane.presentation == Presentation::Diff);
    let comparer = Comparer::new(pane);
    let is_comparing = Memo::new(move |_| comparer.is_active());
    let log = Memo::new(move |_| app.log.get().filter(|_| !is_comparing.get()));
    // What was read of another log must not show under this one's name.
    Effect::new(move || {
        log.track();
        answer.set(Shared::default());
    });
    Effect::new(move || {
        if let Some(log) = log.get() {
            worker.run(RunJob::ReadLog(LogQuestion {
                text: log.text.clone(),
                step: step.get(),
                diff: diff.get(),
            }));
        } else {
            worker.stop();
        }
    });

    let listing = Memo::new(move |_| {
        if is_comparing.get() {
            comparer.answer.get().listing.clone()
        } else {
            answer.get().listing.clone()
        }
    });
    let viewer = Viewer::new(pane, listing);
    let run = Memo::new(move |_| answer.get().run.clone());
    let has_log = Memo::new(move |_| log.read().is_some());
    let lint = move || {
        let answer = answer.get();
        answer.lint.as_ref().map(|result| findings::view(pane, answer.step.0, result))
    };
    let body = move || {
        if is_comparing.get() {
            comparer.view(viewer)
        } else if let Some(run) = run.get() {
            lone_run(app, &run)
        } else if has_log.get() {
            let checks = (lint, run::view(app, answer));
            (navigation(pane, answer), checks, viewer.view(), actions(viewer, answer)).into_any()
        } else {
            instructions(pane)
        }
    };
    let controls = move || {
        let name = if is_comparing.get() { String::new() } else { log.get()?.name.clone() };
        Some(view! { <span class="badge">"Mesa's output"</span><small>{name}</small> })
    };
    accept_pastes(app);
    Content { controls: controls.into_any(), tools: viewer.tools(), body: body.into_any() }
}

/// Opens a log that is pasted where nothing else takes text.
fn accept_pastes(app: App) {
    let listener = window_event_listener(leptos::ev::paste, move |event| {
        let field = "input:not([type=file], [type=checkbox]), textarea, [contenteditable]";
        let target = event_target::<web_sys::Element>(&event);
        // The editor may have taken the paste, as may another log pane.
        if event.default_prevented() || target.closest(field).is_ok_and(|found| found.is_some()) {
            return;
        }
        let text = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
        if let Some(text) = text.filter(|text| model::text::may_be_log(text)) {
            event.prevent_default();
            open_pasted(app, text);
        }
    });
    on_cleanup(move || listener.remove());
}

fn open_pasted(app: App, text: String) {
    files::open_pasted_log(app, text, move || {
        app.warn("No shader from Mesa was found in that text.")
    })
}

pub(super) fn opener(app: App, label: &'static str) -> AnyView {
    let about = "Or drop it on the page, or paste it";
    view! { <span title=about>{file_item(app, label, OpenMode::Replace)}</span> }.into_any()
}

/// `run` says what the file is.
fn lone_run(app: App, run: &str) -> AnyView {
    let news = format!(
        "This is {run}. Drop, paste or open the run after your change, to see what it helped and hurt."
    );
    view! {
        <div class="scroll-area prose"><p>{news}</p>{opener(app, "Compare with another run…")}</div>
        <div class="foot">
            <span class="spacer" />{button("Unload", move || logs::keep_only(app, None))}
        </div>
    }
    .into_any()
}

fn instructions(pane: Handle) -> AnyView {
    let app = pane.app;
    let recipe = |(driver, variables)| view! { <dt>{driver}</dt><dd><code>{variables}</code></dd> };
    let paste = move |event| open_pasted(app, event_target_value(&event));
    view! {
        <div class="scroll-area prose">
            <p>
                "Run your program with one of these and "
                <code>"MESA_SHADER_CACHE_DISABLE=true"</code>
                ", and save its output with "<code>"> mesa.log 2>&1"</code>"."
            </p>
            <dl>{RECIPES.into_iter().map(recipe).collect_view()}</dl>
            <p>
                "Give two logs, a good one and a bad one, to see where they first differ. \
                 Two runs of shader-db or fossil-db get a table of what was helped and hurt."
            </p>
            <textarea
                aria-label="Paste a log"
                placeholder="Paste the log here, or drop the file on the page"
                on:input=paste
            />
            {file_item(app, "Open a log file…", OpenMode::Replace)}
        </div>
    }
    .into_any()
}

fn navigation(pane: Handle, answer: RwSignal<Shared<LogAnswer>>) -> AnyView {
    let shows_internal = pane.watch(|pane| pane.internal_shaders);
    let shader = move || answer.get().step.0;
    let shaders = move || {
        let mut choices = Vec::new();
        for (index, found) in (0..).zip(&answer.get().shaders) {
            if !found.internal || shows_internal.get() || index == shader() {
                let warning = if found.breaks_rules { " (lint fails)" } else { "" };
                choices.push((index, format!("{}. {}{warning}", index + 1, found.title)));
            }
        }
        choices
    };
    let steps = move || {
        let answer = answer.get();
        let Some(shader) = answer.shown_shader() else { return Vec::new() };
        let numbered = (0..).zip(&shader.steps);
        numbered.map(|(index, (title, _))| (index, format!("{}. {title}", index + 1))).collect()
    };
    let views = move || {
        let rows = [
            (Presentation::Text, "Text"),
            (Presentation::Graph, "Graph"),
            (Presentation::Grid, "Slots"),
            (Presentation::Diff, "Diff: step"),
        ];
        let offered =
            rows.into_iter().filter(|(view, _)| answer.get().presentations.contains(view));
        offered.map(|(view, label)| (view, label.to_owned())).collect()
    };
    let internal = move || {
        let count = answer.get().shaders.iter().filter(|shader| shader.internal).count();
        (count > 0).then(|| {
            pane.checkbox(
                format!("List the driver's own {count}"),
                |pane| pane.internal_shaders,
                |pane, is_on| pane.internal_shaders = is_on,
            )
        })
    };
    let go = move |step| pane.change_content(|pane| pane.log_step = Some(step));
    let choose_view = move |view| pane.change_content(|pane| pane.presentation = view);
    view! {
        <div class="strip wrapping">
            {picker("Shader", shaders, shader, move |shader| go((shader, 0)))}
            {picker("Step", steps, move || answer.get().step.1, move |step| go((shader(), step)))}
            {picker("View", views, move || pane.config.read().presentation, choose_view)}
            {internal}
        </div>
    }
    .into_any()
}

/// Copies a link to a part of the log alone.
fn share(app: App, text: String, pane: Pane) {
    let log = app.log.read().as_ref().map(|log| SourceFile::new(log.name.clone(), text));
    let view = link::View { columns: vec![link::Column::of(vec![pane])], ..link::View::default() };
    let workspace =
        link::Workspace { log, view, note: app.note.get(), ..link::Workspace::default() };
    export::copy_link(app, &workspace);
}

fn actions(viewer: Viewer, answer: RwSignal<Shared<LogAnswer>>) -> AnyView {
    let pane = viewer.pane;
    let app = pane.app;
    // The bytes of each step of the shader that is shown.
    let steps = move || -> Vec<Range<usize>> {
        let answer = answer.get();
        let steps = answer.shown_shader().into_iter().flat_map(|shader| &shader.steps);
        steps.map(|(_, bytes)| bytes.clone()).collect()
    };
    let text_of = move |bytes: Range<usize>| {
        app.log.read().as_ref().and_then(|log| log.text.get(bytes).map(str::to_owned))
    };
    let this_step = move || {
        steps().get(answer.get().step.1 as usize).cloned().and_then(text_of).unwrap_or_default()
    };
    // Drivers interleave their shaders, so a shader is not one stretch of the log.
    let of_shader = move || {
        let shown = Pane { log_step: Some((0, answer.get().step.1)), ..pane.config.get() };
        share(app, steps().into_iter().filter_map(text_of).collect(), shown);
    };
    let of_step = move || {
        let mut shown = Pane { log_step: None, ..pane.config.get() };
        // One step alone has nothing to be compared with.
        if shown.presentation == Presentation::Diff {
            shown = Pane::of(PaneKind::Log);
        }
        share(app, this_step(), shown);
    };
    let of_lines = move || {
        let rows = viewer.selection.get().filter(|_| viewer.listing.get().comparison.is_none())?;
        let lines =
            move || this_step().split_inclusive('\n').skip(rows.start).take(rows.len()).collect();
        Some(button("these lines", move || share(app, lines(), Pane::of(PaneKind::Log))))
    };
    let spirv = move || {
        let text = answer.get().shown_shader()?.spirv.clone()?;
        Some(button("Open its SPIR-V as source", move || {
            add_our_panes(app);
            let source = Source::text("from-log.spvasm", text.clone());
            files::show_sources(app, vec![source], OpenMode::Replace)
        }))
    };
    let close = move || logs::keep_only(app, None);
    view! {
        <div class="foot">
            <small>"Copy a link to"</small>
            {button("this shader", of_shader)}{button("this step", of_step)}{of_lines}
            <span class="spacer" />{spirv}{beside_button(pane)}
            {opener(app, "Compare with another log…")}{button("Unload", close)}
        </div>
    }
    .into_any()
}

/// A link to a part of a log has no other pane.
fn add_our_panes(app: App) {
    app.view.edit(|view| {
        if view.columns.len() == 1 {
            view.columns.splice(0..0, link::View::default().columns);
        }
    });
}

pub(super) fn beside_button(pane: Handle) -> AnyView {
    let app = pane.app;
    let unfold = move || {
        pane.change(|pane| pane.maximised = false);
        add_our_panes(app);
    };
    let if_alone = move || {
        let is_alone = pane.config.read().maximised || app.view.read().columns.len() == 1;
        is_alone.then(|| button("Show beside our output", unfold))
    };
    if_alone.into_any()
}
