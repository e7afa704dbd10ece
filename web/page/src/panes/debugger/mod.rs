//! The wave debugger: one moment of a wave, in its machine code and in its source.

mod controls;
pub mod editor;
mod jobs;
mod lanes;
mod painting;
mod variables;
mod watch;

use core_pipeline::Part;
use core_source::{Source, Span};
use leptos::prelude::*;
use link::Debugging;
use model::Shared;
use model::breakpoints::Code;
use model::lazy_listing::LazyListing;
use run_data::{Debugged, Declaration, FileLine, Moment, Move, RunRequest, Watch};
use web_sys::KeyboardEvent;

use super::viewer::{Gutter, Viewer};
use super::{Content, Handle};
use crate::focus::Focus;
use crate::widgets::{diagnostic_list, source_link};

#[derive(Clone, Copy)]
struct Debugger {
    pane: Handle,
    state: Memo<Debugging>,
    request: Memo<Option<Shared<RunRequest>>>,
    watch: Memo<Watch>,
    /// Those whose outcome has yet to be shown.
    moves: RwSignal<Vec<Move>>,
    debugged: RwSignal<Shared<Debugged>>,
    /// The last code that was listed, which is what the breakpoints' addresses are in.
    listed: RwSignal<Listed>,
    /// The variables that show all their lanes.
    open_rows: RwSignal<Vec<variables::RowKey>>,
    variables_area: NodeRef<leptos::html::Div>,
}

#[derive(Clone, Default)]
struct Listed {
    listings: Vec<Shared<LazyListing>>,
    declarations: Shared<Vec<Declaration>>,
    sources: Shared<Vec<Source>>,
}

impl Listed {
    fn listing(&self, part: Part) -> Option<&Shared<LazyListing>> {
        self.listings.iter().find(|listing| listing.parts.first() == Some(&part))
    }

    fn code(&self, part: Part) -> Option<Code<'_>> {
        Some(Code { listing: self.listing(part)?, sources: &self.sources })
    }
}

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let family = pane.watch(|pane| pane.family);
    let this = Debugger {
        pane,
        state: pane.watch(|pane| pane.debugging.clone()),
        request: Memo::new(move |_| app.run_request(family.get()).map(Shared::new)),
        watch: Memo::new(move |_| watch::chosen(app)),
        moves: RwSignal::default(),
        debugged: RwSignal::default(),
        listed: RwSignal::default(),
        open_rows: RwSignal::default(),
        variables_area: NodeRef::new(),
    };
    let is_busy = this.start_jobs();

    let listing = Memo::new(move |_| {
        let part = this.with_moment(|moment| moment.address.0);
        part.and_then(|part| this.listed.read().listing(part).cloned()).unwrap_or_default()
    });
    let viewer = Viewer::new(pane, listing);
    let gutter = this.gutter(viewer);
    let press = move |event: KeyboardEvent| {
        // A field has its own use for these keys.
        let target = event_target::<web_sys::Element>(&event).tag_name();
        if target == "INPUT" || target == "SELECT" {
            return;
        }
        if let Some(step) = controls::move_of_key(&event) {
            this.make_move(step);
        } else if let Some(rows) = viewer.selection.get().filter(|_| event.key() == "b") {
            gutter.toggle.run(rows.start);
        }
    };
    let error = move || {
        diagnostic_list(app, app.last_good, this.debugged.get().error.iter().cloned().collect())
    };
    let body = view! {
        <div
            class="stack debugging"
            class:stale=move || app.is_stale()
            aria-busy=move || is_busy.get().to_string()
            on:keydown=press
        >
            <div class="strip">{watch::fields(pane, this.watch)}</div>
            {error}
            {this.controls()}
            <div class="strip">{move || this.with_moment(|moment| this.exec_mask(moment))}</div>
            <div class="strip where">{move || this.with_moment(|moment| this.place(moment))}</div>
            <div class="debugger">
                <div
                    class="scroll-area variables"
                    node_ref=this.variables_area
                    tabindex="0"
                    role="group"
                    aria-label="Variables"
                >
                    {this.painting()}
                    <div>{move || this.with_moment(|moment| this.variables(moment))}</div>
                </div>
                <div class="stack">{viewer.view_with_gutter(gutter)}</div>
                <div class="scroll-area" tabindex="0" role="group" aria-label="Registers">
                    {move || this.with_moment(|moment| this.registers(moment))}
                </div>
            </div>
        </div>
    };
    Content { controls: pane.family_picker(), tools: viewer.tools(), body: body.into_any() }
}

impl Debugger {
    fn with_moment<T>(self, look: impl FnOnce(&Moment) -> T) -> Option<T> {
        self.debugged.get().moment.as_ref().map(look)
    }

    fn gutter(self, viewer: Viewer) -> Gutter {
        let listing = viewer.listing;
        let row_at = |listing: &LazyListing, offset| {
            listing.lines().position(|line| line.address_of_words() == Some(offset))
        };
        let current = Memo::new(move |_| {
            row_at(&listing.get(), self.with_moment(|moment| moment.address.1)?)
        });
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

    /// The line that is about to run, and the debugger's remark.
    fn place(self, moment: &Moment) -> AnyView {
        let line = moment.line.and_then(|line| self.source_line(line));
        view! { {line}<small>{moment.remark.clone()}</small> }.into_any()
    }

    fn source_line(self, at: FileLine) -> Option<AnyView> {
        let app = self.pane.app;
        let answer = app.last_good.get_untracked();
        let listed = self.listed.read();
        let (_, text) = answer.report.file(&listed.sources, at.file)?;
        let mut lines = text.split_inclusive('\n');
        let start = lines.by_ref().take(at.line as usize - 1).map(str::len).sum();
        let link = source_link(app, app.last_good, Span::new(at.file, start..start + 1));
        Some(view! { {link}<code>{lines.next()?.trim().to_owned()}</code> }.into_any())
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
