//! The wave debugger. The emulator records a whole wave, so stepping either way is only moving along that record.

use std::collections::BTreeSet;

use base::run::{Debugged, Step, Watch, WaveTrace, Write as RegisterWrite};
use base::{Part, Stage};
use leptos::prelude::*;
use model::Shared;
use model::protocol::{Reply, RunJob};
use model::sheet::Sheet;
use model::text::LineIndex;
use web_sys::KeyboardEvent;

use super::preview::number_field;
use super::viewer::{Margin, Viewer};
use super::{Content, Handle};
use crate::focus::Focus;
use crate::lane::Lane;
use crate::state::App;
use crate::widgets::{Icon, button, diagnostic_list, icon_button, picker, source_link};

#[derive(Clone, Copy)]
struct Debugger {
    app: App,
    record: RwSignal<Shared<Debugged>>,
    sheets: RwSignal<Vec<Shared<Sheet>>>,
    /// How many steps have run.
    position: RwSignal<usize>,
    /// By executable and byte offset.
    breakpoints: RwSignal<BTreeSet<(Part, u32)>>,
    lane: RwSignal<usize>,
    shows_floats: RwSignal<bool>,
}

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let this = Debugger {
        app,
        record: RwSignal::default(),
        sheets: RwSignal::default(),
        position: RwSignal::default(),
        breakpoints: RwSignal::default(),
        lane: RwSignal::default(),
        shows_floats: RwSignal::new(true),
    };
    let watch = Memo::new(move |_| watch(app));
    let family = pane.watch(|pane| pane.family);
    let lane = Lane::runner(app, move |reply| this.receive(reply));
    Effect::new(move || {
        if let Some(request) = app.run_request(family.get()) {
            lane.run(RunJob::Debug(request, watch.get()));
        }
    });

    let sheet = Memo::new(move |_| {
        let (sheets, part) = (this.sheets.read(), this.with_step(|step| step.part));
        sheets.iter().find(|sheet| sheet.parts.first() == part.as_ref()).cloned().unwrap_or_default()
    });
    let viewer = Viewer::new(pane, sheet);
    let margin = this.margin(viewer);
    let press = move |event: KeyboardEvent| match event.key().as_str() {
        _ if event_target::<web_sys::Element>(&event).tag_name() == "INPUT" => {}
        "ArrowRight" => this.step(1),
        "ArrowLeft" => this.step(-1),
        "b" => viewer.selection.get().into_iter().for_each(|rows| margin.toggle.run(rows.start)),
        _ => {}
    };
    let body = view! {
        <div class="stack" on:keydown=press>
            <div class="strip">{watch_fields(app, watch)}</div>
            {move || diagnostic_list(app, this.record.get().error.iter().cloned().collect())}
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

/// What the user chose, if the pipeline still has that stage; else something of the stage on show.
fn watch(app: App) -> Watch {
    let answer = app.good.get();
    let chosen = app.view.read().watch.filter(|&watch| answer.stages().contains(&stage_of(watch)));
    chosen.unwrap_or_else(|| first_of(app, answer.stage.unwrap_or(Stage::Fragment)))
}

fn stage_of(watch: Watch) -> Stage {
    match watch {
        Watch::Pixel(_) => Stage::Fragment,
        Watch::Invocation(_) => Stage::Compute,
        Watch::Vertex { stage, .. } => stage,
    }
}

fn first_of(app: App, stage: Stage) -> Watch {
    match stage {
        Stage::Fragment => Watch::Pixel(app.inputs.read().size.map(|length| length / 2)),
        Stage::Compute => Watch::Invocation([0; 3]),
        stage => Watch::Vertex { stage, index: 0 },
    }
}

fn coordinates(watch: &mut Watch) -> &mut [u32] {
    match watch {
        Watch::Pixel(pixel) => pixel,
        Watch::Invocation(id) => id,
        Watch::Vertex { index, .. } => std::slice::from_mut(index),
    }
}

fn watch_fields(app: App, watch: Memo<Watch>) -> AnyView {
    let stage = Memo::new(move |_| stage_of(watch.get()));
    let stages = move || {
        let label =
            |stage: Stage| if stage == Stage::Fragment { "Pixel".to_owned() } else { format!("{stage} invocation") };
        app.good.get().stages().into_iter().map(|stage| (stage, label(stage))).collect()
    };
    let follow = move |watch| app.view.write().watch = Some(watch);
    let field = move |axis: usize| {
        let value = Signal::derive(move || coordinates(&mut watch.get()).get(axis).map_or(0.0, |&value| value.into()));
        number_field(["x", "y", "z"][axis].to_owned(), value, move |value| {
            let mut changed = watch.get();
            coordinates(&mut changed).get_mut(axis).into_iter().for_each(|coordinate| *coordinate = value as u32);
            follow(changed);
        })
    };
    let fields = move || (0..coordinates(&mut untrack(|| first_of(app, stage.get()))).len()).map(field).collect_view();
    (picker("Invocation", stages, move || stage.get(), move |stage| follow(first_of(app, stage))), move || {
        stage.track();
        fields()
    })
        .into_any()
}

impl Debugger {
    fn receive(self, reply: Reply) {
        let (record, sheets) = match reply {
            Reply::Debugged(record, sheets) => (record, sheets),
            Reply::Refused(why) => (Shared::new(Debugged { trace: None, error: Some(why) }), Vec::new()),
            _ => return,
        };
        self.lane.set(record.trace.as_ref().map_or(0, |trace| trace.lane.into()));
        self.position.set(0);
        self.sheets.set(sheets);
        self.record.set(record);
    }

    fn with_trace<T>(self, look: impl FnOnce(&WaveTrace) -> T) -> Option<T> {
        self.record.get().trace.as_ref().map(look)
    }

    /// The step that is about to run, or the last one.
    fn with_step<T>(self, look: impl FnOnce(&Step) -> T) -> Option<T> {
        self.with_trace(|trace| trace.steps.get(self.position.get()).or(trace.steps.last()).map(look))?
    }

    fn len(self) -> usize {
        self.with_trace(|trace| trace.steps.len()).unwrap_or(0)
    }

    fn step(self, by: isize) {
        self.position.set(self.position.get().saturating_add_signed(by).min(self.len()));
    }

    fn run(self, is_forward: bool) {
        let (position, breakpoints) = (self.position.get(), self.breakpoints.get());
        let stop = self.with_trace(|trace| {
            let mut stops = (0..trace.steps.len())
                .filter(|&at| breakpoints.contains(&(trace.steps[at].part, trace.steps[at].offset)));
            if is_forward {
                stops.find(|&at| at > position).unwrap_or(trace.steps.len())
            } else {
                stops.rfind(|&at| at < position).unwrap_or(0)
            }
        });
        self.position.set(stop.unwrap_or(0));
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
            self.app.hovered.set(Some(Focus::of_rows(&sheet.get(), row..row + 1)));
        });
        let breakpoints = Memo::new(move |_| {
            let (sheet, all) = (sheet.get(), self.breakpoints.read());
            all.iter()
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
            let Some(place) = sheet.parts.first().copied().zip(first.and_then(|line| line.address)) else { return };
            let mut all = self.breakpoints.write();
            if !all.remove(&place) {
                all.insert(place);
            }
        });
        Margin { current, breakpoints, toggle }
    }

    fn transport(self) -> AnyView {
        let count = move || {
            let is_cut = self.with_trace(|trace| trace.truncated) == Some(true);
            format!("{} / {}{}", self.position.get(), self.len(), if is_cut { "+" } else { "" })
        };
        let slide = move |event| self.position.set(event_target_value(&event).parse().unwrap_or(0));
        view! {
            <div class="strip">
                {icon_button(Icon::Rewind, "Run back to a breakpoint", move || self.run(false))}
                {button("Back", move || self.step(-1))} {button("Step", move || self.step(1))}
                {icon_button(Icon::Play, "Run to a breakpoint", move || self.run(true))}
                <input type="range" aria-label="Steps run" min="0" max=move || self.len() prop:value=move || self.position.get() on:input=slide />
                <small class="count">{count}</small>
            </div>
        }
        .into_any()
    }

    fn exec_mask(self) -> Option<AnyView> {
        let (exec, lanes) = (self.with_step(|step| step.exec)?, self.with_trace(|trace| usize::from(trace.wave_size))?);
        let cell = |lane: usize| {
            view! { <i class:on={exec >> lane & 1 == 1} class:chosen={lane == self.lane.get()} title=format!("Lane {lane}") on:click=move |_| self.lane.set(lane) /> }
        };
        let label = format!("{} of {lanes} lanes are active", exec.count_ones());
        let choose = move |lane: f64| self.lane.set((lane as usize).min(lanes - 1));
        let mask = view! {
            <code>"exec"</code><div class="lanes" role="img" aria-label=label>{(0..lanes).map(cell).collect_view()}</div>
            {number_field("Lane".into(), Signal::stored(self.lane.get() as f64), choose)}
        };
        Some(mask.into_any())
    }

    fn source_line(self, sheet: &Sheet, row: Option<usize>) -> Option<AnyView> {
        let origin = sheet.origin(sheet.line(row?)?)?;
        let Some(&span) = origin.spans.first() else {
            return origin.reason.as_ref().map(|reason| reason.to_string().into_any());
        };
        let text = self.app.with_file(span.file, |_, text| LineIndex::new(text).line_at(span.start).trim().to_owned());
        Some(view! { {source_link(self.app, span)}<code>{text}</code> }.into_any())
    }

    fn registers(self) -> Option<AnyView> {
        let (position, lane, as_floats) = (self.position.get(), self.lane.get(), self.shows_floats.get());
        // The chosen lane's quad, since derivatives are taken within it.
        let quad = lane & !3..(lane & !3) + 4;
        self.with_trace(|trace| {
            let just_written = position.checked_sub(1).and_then(|last| trace.steps.get(last)).map_or(&[][..], |step| &step.writes);
            let mut written: Vec<_> = trace.registers.iter().zip(trace.registers_after(position)).filter_map(|(name, write)| Some((name, write?))).collect();
            written.sort_by_key(|&(name, write)| (write.values.len() == 1, name.chars().next(), name.len(), name));
            let row = |(name, write): (&String, &RegisterWrite)| {
                let lanes = if write.values.len() == 1 { 0..1 } else { quad.clone() };
                let cell = |at: usize| view! { <td class:chosen={at == lane && write.values.len() > 1}>{format_value(write, at, as_floats)}</td> };
                let is_new = just_written.iter().any(|other| other.register == write.register);
                view! { <tr class:added=is_new><th scope="row">{name.clone()}</th>{lanes.map(cell).collect_view()}</tr> }
            };
            let switch = button(if as_floats { "float" } else { "hex" }, move || self.shows_floats.set(!as_floats));
            view! {
                <table>
                    <thead><tr><th>{switch}</th>{quad.clone().map(|lane| view! { <th>{format!("lane {lane}")}</th> }).collect_view()}</tr></thead>
                    <tbody>{written.into_iter().map(row).collect_view()}</tbody>
                </table>
            }
            .into_any()
        })
    }
}

fn format_value(write: &RegisterWrite, lane: usize, as_float: bool) -> String {
    let Some(&bits) = write.values.get(lane).filter(|_| write.poison >> lane & 1 == 0) else {
        return "poison".to_owned();
    };
    match f32::from_bits(bits) {
        _ if !as_float => format!("{bits:08x}"),
        float if (1e-4..1e7).contains(&float.abs()) => format!("{float:.4}"),
        // Bits that would be a denormal or a NaN are nearly always a small integer.
        _ if (bits as i32).unsigned_abs() < 1 << 20 => (bits as i32).to_string(),
        _ => format!("{bits:08x}"),
    }
}
