//! The wave debugger. The emulator records a whole wave, so stepping either way is only moving along that record.

mod lanes;
mod watch;

use core_pipeline::Part;
use core_source::Source;
use leptos::prelude::*;
use link::Debugging;
use model::Shared;
use model::breakpoints::{self, Code};
use model::protocol::{Reply, RunJob};
use model::sheet::Sheet;
use model::text::LineIndex;
use run_data::{Debugged, Step, Watch, WaveTrace};
use web_sys::KeyboardEvent;

use super::viewer::{Margin, Viewer};
use super::{Content, Handle};
use crate::edit::Edit;
use crate::focus::Focus;
use crate::lane::Lane;
use crate::widgets::{Icon, button, diagnostic_list, icon_button, source_link};

#[derive(Clone, Copy)]
struct Debugger {
    pane: Handle,
    state: Memo<Debugging>,
    record: RwSignal<Shared<Debugged>>,
    /// The last code that was listed, which is what the breakpoints' addresses are in.
    listed: RwSignal<Listed>,
}

#[derive(Clone, Default)]
struct Listed {
    sheets: Vec<Shared<Sheet>>,
    sources: Vec<Source>,
}

impl Listed {
    fn code(&self, part: Part) -> Option<Code<'_>> {
        let sheet = self.sheets.iter().find(|sheet| sheet.parts.first() == Some(&part))?;
        Some(Code { sheet, sources: &self.sources })
    }
}

pub(super) fn content(pane: Handle) -> Content {
    let (app, state) = (pane.app, pane.watch(|pane| pane.debugging.clone()));
    let this = Debugger { pane, state, record: RwSignal::default(), listed: RwSignal::default() };
    let watch = Memo::new(move |_| watch::chosen(app));
    let family = pane.watch(|pane| pane.family);
    let running = StoredValue::new(Vec::new());
    let lane = Lane::runner(app, move |reply| this.receive(reply, running.get_value()));
    Effect::new(move || {
        if let Some(request) = app.run_request(family.get()) {
            running.set_value(request.sources.clone());
            lane.run(RunJob::Debug(request, watch.get()));
        }
    });

    let sheet = Memo::new(move |_| {
        let part = this.with_step(|step| step.part);
        this.listed
            .read()
            .sheets
            .iter()
            .find(|sheet| sheet.parts.first() == part.as_ref())
            .cloned()
            .unwrap_or_default()
    });
    let viewer = Viewer::new(pane, sheet);
    let margin = this.margin(viewer);
    let press = move |event: KeyboardEvent| match event.key().as_str() {
        _ if matches!(
            &*event_target::<web_sys::Element>(&event).tag_name(),
            "INPUT" | "SELECT"
        ) => {}
        "ArrowRight" => this.step(1),
        "ArrowLeft" => this.step(-1),
        "b" => viewer.selection.get().into_iter().for_each(|rows| margin.toggle.run(rows.start)),
        _ => {}
    };
    let body = view! {
        <div class="stack" class:stale=move || app.is_stale() on:keydown=press>
            <div class="strip">{watch::fields(pane, watch)}</div>
            {move || diagnostic_list(app, app.good, this.record.get().error.iter().cloned().collect())}
            {this.transport()}
            <div class="strip">{move || this.exec_mask()}</div>
            <div class="strip where">{move || this.source_line(&sheet.get(), margin.current.get())}</div>
            <div class="split debugger">
                <div class="stack">{viewer.view_with_margin(margin)}</div>
                <div class="sheet" tabindex="0" role="group" aria-label="Registers">{move || this.registers()}</div>
            </div>
        </div>
    };
    Content { controls: pane.family_picker(), tools: viewer.tools(), body: body.into_any() }
}

impl Debugger {
    fn receive(self, reply: Reply, sources: Vec<Source>) {
        match reply {
            Reply::Debugged(record, sheets) => {
                let listed = Listed { sheets, sources };
                self.move_breakpoints(&self.listed.get_untracked(), &listed);
                self.listed.set(listed);
                if let Some(writer) = record.writer {
                    self.pane.app.view.edit(|view| view.watch = Some(Watch::Invocation(writer)));
                }
                self.record.set(record);
            }
            Reply::Refused(why) => {
                self.record.set(Shared::new(Debugged { error: Some(why), ..Debugged::default() }))
            }
            _ => {}
        }
    }

    fn move_breakpoints(self, old: &Listed, new: &Listed) {
        // Those that came with the workspace are in the first code.
        if old.sheets.is_empty() {
            return;
        }
        let before = self.state.get_untracked().breakpoints;
        let follow = |&(part, address): &(Part, u32)| {
            Some((part, breakpoints::follow(address, &old.code(part)?, &new.code(part)?)?))
        };
        let after: Vec<_> = before.iter().filter_map(follow).collect();
        if after.len() < before.len() {
            self.pane.app.flash("A breakpoint went with its instruction");
        }
        self.pane.change(|pane| pane.debugging.breakpoints = after);
    }

    fn with_trace<T>(self, look: impl FnOnce(&WaveTrace) -> T) -> Option<T> {
        self.record.get().trace.as_ref().map(look)
    }

    /// The step that is about to run, or the last one.
    fn with_step<T>(self, look: impl FnOnce(&Step) -> T) -> Option<T> {
        self.with_trace(|trace| trace.steps.get(self.position()).or(trace.steps.last()).map(look))?
    }

    fn len(self) -> usize {
        self.with_trace(|trace| trace.steps.len()).unwrap_or(0)
    }

    /// How many steps have run.
    fn position(self) -> usize {
        (self.state.read().steps as usize).min(self.len())
    }

    fn go_to(self, position: usize) {
        let steps = position.min(self.len()) as u32;
        self.pane.change(|pane| pane.debugging.steps = steps);
    }

    fn step(self, by: isize) {
        self.go_to(self.position().saturating_add_signed(by));
    }

    fn run(self, is_forward: bool) {
        let (position, breakpoints) = (self.position(), self.state.get().breakpoints);
        let stop = self.with_trace(|trace| {
            let mut stops = (0..trace.steps.len()).filter(|&at| {
                breakpoints.contains(&(trace.steps[at].part, trace.steps[at].offset))
            });
            if is_forward {
                stops.find(|&at| at > position).unwrap_or(trace.steps.len())
            } else {
                stops.rfind(|&at| at < position).unwrap_or(0)
            }
        });
        self.go_to(stop.unwrap_or(0));
    }

    fn margin(self, viewer: Viewer) -> Margin {
        let sheet = viewer.sheet;
        let row_at = |sheet: &Sheet, offset| {
            sheet.lines().position(|line| line.address == Some(offset) && !line.words.is_empty())
        };
        let current = Memo::new(move |_| row_at(&sheet.get(), self.with_step(|step| step.offset)?));
        Effect::new(move || {
            let Some(row) = current.get() else { return };
            viewer.wanted.set(Some(row));
            self.pane.app.hovered.set(Some(Focus::of_rows(&sheet.get(), row..row + 1)));
        });
        let breakpoints = Memo::new(move |_| {
            let (sheet, all) = (sheet.get(), self.state.read());
            all.breakpoints
                .iter()
                .filter(|(part, _)| sheet.parts.first() == Some(part))
                .filter_map(|&(_, offset)| row_at(&sheet, offset))
                .collect()
        });
        let toggle = Callback::new(move |row| {
            let sheet = sheet.get();
            // A group of instructions runs as one step, at the address of its first.
            let group = sheet.line(row).and_then(|line| line.vliw).map(|place| place.group);
            let first = sheet
                .lines()
                .find(|line| group.is_some() && line.vliw.map(|place| place.group) == group)
                .or(sheet.line(row));
            let Some(place) = sheet.parts.first().copied().zip(first.and_then(|line| line.address))
            else {
                return;
            };
            self.pane.change(|pane| {
                let all = &mut pane.debugging.breakpoints;
                if all.contains(&place) {
                    all.retain(|&other| other != place)
                } else {
                    all.push(place)
                }
            });
        });
        Margin { current, breakpoints, toggle }
    }

    fn transport(self) -> AnyView {
        let count = move || {
            let is_cut = self.with_trace(|trace| trace.truncated) == Some(true);
            format!("{} / {}{}", self.position(), self.len(), if is_cut { "+" } else { "" })
        };
        let slide = move |event| self.go_to(event_target_value(&event).parse().unwrap_or(0));
        view! {
            <div class="strip">
                {icon_button(Icon::Rewind, "Run back to a breakpoint", move || self.run(false))}
                {button("Back", move || self.step(-1))} {button("Step", move || self.step(1))}
                {icon_button(Icon::Play, "Run to a breakpoint", move || self.run(true))}
                <input type="range" aria-label="Steps run" min="0" max=move || self.len() prop:value=move || self.position() on:input=slide />
                <small class="count">{count}</small>
            </div>
        }
        .into_any()
    }

    fn source_line(self, sheet: &Sheet, row: Option<usize>) -> Option<AnyView> {
        let origin = sheet.origin(row?)?;
        let Some(&span) = origin.spans.first() else {
            return origin.reason.as_ref().map(|reason| reason.to_string().into_any());
        };
        let app = self.pane.app;
        let quote =
            |(_, text): (&str, &str)| LineIndex::new(text).line_at(span.start).trim().to_owned();
        let text =
            app.good.get_untracked().report.file(&self.listed.read().sources, span.file).map(quote);
        Some(view! { {source_link(app, app.good, span)}<code>{text}</code> }.into_any())
    }
}
