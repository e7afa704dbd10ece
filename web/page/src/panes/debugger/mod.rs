//! The wave debugger. The emulator records a whole wave, so stepping either way is only moving
//! along that record.

mod lanes;
mod watch;

use core_pipeline::Part;
use core_source::Source;
use leptos::prelude::*;
use link::Debugging;
use model::Shared;
use model::breakpoints::{self, Code};
use model::lazy_listing::LazyListing;
use model::protocol::{Reply, RunJob};
use model::text::line_at;
use run_data::{Debugged, Step, Watch, WaveTrace};
use web_sys::KeyboardEvent;

use super::viewer::{Gutter, Viewer};
use super::{Content, Handle};
use crate::edit::Edit;
use crate::focus::Focus;
use crate::widgets::{Icon, button, diagnostic_list, icon_button, source_link};
use crate::worker::Worker;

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
    listings: Vec<Shared<LazyListing>>,
    sources: Vec<Source>,
}

impl Listed {
    fn code(&self, part: Part) -> Option<Code<'_>> {
        let listing = self.listings.iter().find(|listing| listing.parts.first() == Some(&part))?;
        Some(Code { listing, sources: &self.sources })
    }
}

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let state = pane.watch(|pane| pane.debugging.clone());
    let this = Debugger { pane, state, record: RwSignal::default(), listed: RwSignal::default() };
    let watch = Memo::new(move |_| watch::chosen(app));
    let family = pane.watch(|pane| pane.family);
    // The sources of the job that is under way, which its reply's spans refer to.
    let running = StoredValue::new(Vec::new());
    let worker = Worker::runner(app, move |reply| this.receive(reply, running.get_value()));
    Effect::new(move || {
        if let Some(request) = app.run_request(family.get()) {
            running.set_value(request.sources.clone());
            worker.run(RunJob::Debug(request, watch.get()));
        }
    });

    let listing = Memo::new(move |_| {
        let part = this.with_step(|step| step.part);
        let listed = this.listed.read();
        let listing = listed.listings.iter().find(|listing| listing.parts.first() == part.as_ref());
        listing.cloned().unwrap_or_default()
    });
    let viewer = Viewer::new(pane, listing);
    let gutter = this.gutter(viewer);
    let press = move |event: KeyboardEvent| {
        let target = event_target::<web_sys::Element>(&event).tag_name();
        match event.key().as_str() {
            // A field has its own use for these keys.
            _ if target == "INPUT" || target == "SELECT" => {}
            "ArrowRight" => this.step(1),
            "ArrowLeft" => this.step(-1),
            "b" => {
                if let Some(rows) = viewer.selection.get() {
                    gutter.toggle.run(rows.start);
                }
            }
            _ => {}
        }
    };
    let error = move || {
        diagnostic_list(app, app.last_good, this.record.get().error.iter().cloned().collect())
    };
    let body = view! {
        <div class="stack" class:stale=move || app.is_stale() on:keydown=press>
            <div class="strip">{watch::fields(pane, watch)}</div>
            {error}
            {this.step_controls()}
            <div class="strip">{move || this.exec_mask()}</div>
            <div class="strip where">
                {move || this.source_line(&listing.get(), gutter.current.get())}
            </div>
            <div class="split debugger">
                <div class="stack">{viewer.view_with_gutter(gutter)}</div>
                <div class="scroll-area" tabindex="0" role="group" aria-label="Registers">
                    {move || this.with_trace(|trace| this.registers(trace))}
                </div>
            </div>
        </div>
    };
    Content { controls: pane.family_picker(), tools: viewer.tools(), body: body.into_any() }
}

impl Debugger {
    fn receive(self, reply: Reply, sources: Vec<Source>) {
        match reply {
            Reply::Debugged(record, listings) => {
                let listed = Listed { listings, sources };
                self.move_breakpoints(&self.listed.get_untracked(), &listed);
                self.listed.set(listed);
                // A pixel of a compute shader's image has led to the invocation that wrote it.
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
        if old.listings.is_empty() {
            return;
        }
        let before = self.state.get_untracked().breakpoints;
        let follow = |&(part, address): &(Part, u32)| {
            Some((part, breakpoints::follow(address, &old.code(part)?, &new.code(part)?)?))
        };
        let after: Vec<_> = before.iter().filter_map(follow).collect();
        if after.len() < before.len() {
            self.pane.app.show_toast("A breakpoint went with its instruction");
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

    /// Goes to the next or the previous breakpoint, or else to that end of the record.
    fn run(self, is_forward: bool) {
        let position = self.position();
        let breakpoints = self.state.get().breakpoints;
        let is_stop = |step: &Step| breakpoints.contains(&(step.part, step.offset));
        let stop = self.with_trace(|trace| {
            let mut stops = (0..trace.steps.len()).filter(|&at| is_stop(&trace.steps[at]));
            if is_forward {
                stops.find(|&at| at > position).unwrap_or(trace.steps.len())
            } else {
                stops.rfind(|&at| at < position).unwrap_or(0)
            }
        });
        self.go_to(stop.unwrap_or(0));
    }

    fn gutter(self, viewer: Viewer) -> Gutter {
        let listing = viewer.listing;
        let row_at = |listing: &LazyListing, offset| {
            listing.lines().position(|line| line.address_of_words() == Some(offset))
        };
        let current =
            Memo::new(move |_| row_at(&listing.get(), self.with_step(|step| step.offset)?));
        // The current instruction comes into view, and its relatives light up in the other panes.
        Effect::new(move || {
            let Some(row) = current.get() else { return };
            viewer.wanted.set(Some(row));
            self.pane.app.hovered.set(Some(Focus::of_rows(&listing.get(), row..row + 1)));
        });
        let breakpoints = Memo::new(move |_| {
            let listing = listing.get();
            let state = self.state.read();
            let own =
                state.breakpoints.iter().filter(|(part, _)| listing.parts.first() == Some(part));
            own.filter_map(|&(_, offset)| row_at(&listing, offset)).collect()
        });
        let toggle = Callback::new(move |row| {
            if let Some(breakpoint) = breakpoint_at(&listing.get(), row) {
                self.toggle_breakpoint(breakpoint);
            }
        });
        Gutter { current, breakpoints, toggle }
    }

    fn toggle_breakpoint(self, breakpoint: (Part, u32)) {
        self.pane.change(|pane| {
            let all = &mut pane.debugging.breakpoints;
            if all.contains(&breakpoint) {
                all.retain(|&other| other != breakpoint);
            } else {
                all.push(breakpoint);
            }
        });
    }

    fn step_controls(self) -> AnyView {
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
                <input
                    type="range"
                    aria-label="Steps run"
                    min="0"
                    max=move || self.len()
                    prop:value=move || self.position()
                    on:input=slide
                />
                <small class="count">{count}</small>
            </div>
        }
        .into_any()
    }

    fn source_line(self, listing: &LazyListing, row: Option<usize>) -> Option<AnyView> {
        let origin = listing.origin(row?)?;
        let Some(&span) = origin.spans.first() else {
            return origin.reason.as_ref().map(|reason| reason.to_string().into_any());
        };
        let app = self.pane.app;
        let answer = app.last_good.get_untracked();
        let listed = self.listed.read();
        let file = answer.report.file(&listed.sources, span.file);
        let text = file.map(|(_, text)| line_at(text, span.start).trim().to_owned());
        Some(view! { {source_link(app, app.last_good, span)}<code>{text}</code> }.into_any())
    }
}

/// An ALU group runs as one step, at the address of its first instruction.
fn breakpoint_at(listing: &LazyListing, row: usize) -> Option<(Part, u32)> {
    let mut line = listing.line(row)?;
    if let Some(own) = line.vliw {
        line = listing.lines().find(|line| line.vliw.is_some_and(|it| it.group == own.group))?;
    }
    Some((*listing.parts.first()?, line.address?))
}
