//! The log pane while it compares two logs or two runs of shader-db, or shows the difference that
//! came in a short link.

use core_source::SourceFile;
use leptos::prelude::*;
use link::{Presentation, Workspace};
use model::Shared;
use model::log_pair::{LogPairJob, LogPairReply, PairAnswer, PairQuestion, RankedShader};
use model::protocol::{Reply, WorkbenchJob};

use super::viewer::Viewer;
use super::{Handle, findings, log_totals};
use crate::export;
use crate::logs::{self, Logs};
use crate::widgets::{Icon, VirtualList, button, describe, icon_button, picker, single_click};
use crate::worker::Worker;

/// The style sheet gives a shader in the list this height.
const SHADER_HEIGHT: f64 = 56.0;
/// No shader has this step, so it stands for the first that differs.
const FIRST_DIFFERENCE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Comparer {
    pane: Handle,
    logs: Memo<Logs>,
    /// `None` until the worker has answered, and an error if the two can't be compared.
    outcome: RwSignal<Option<Result<Shared<PairAnswer>, String>>>,
    pub answer: Memo<Shared<PairAnswer>>,
}

impl Comparer {
    pub fn new(pane: Handle) -> Self {
        let app = pane.app;
        let logs = Memo::new(move |_| app.logs());
        let outcome = RwSignal::new(None::<Result<Shared<PairAnswer>, String>>);
        let answer = Memo::new(move |_| outcome.get().and_then(Result::ok).unwrap_or_default());
        let serial = Memo::new(move |last: Option<&u32>| {
            logs.track();
            last.map_or(0, |last| last + 1)
        });
        let is_asked_for_logs = RwSignal::new(false);
        let worker = Worker::runner(app, move |reply| match reply {
            Reply::LogPair(LogPairReply::NeedsLogs) => is_asked_for_logs.set(true),
            Reply::LogPair(LogPairReply::Compared(answer)) => outcome.set(Some(Ok(answer))),
            Reply::Refused(why) => outcome.set(Some(Err(describe(&why)))),
            _ => {}
        });

        // What was found in other logs must not show under these ones' names.
        Effect::new(move || {
            logs.track();
            outcome.set(None);
        });
        let step = pane.watch(|pane| pane.log_step);
        let presentation = pane.watch(|pane| pane.presentation);
        Effect::new(move || {
            let Logs { log, good, difference } = logs.get();
            is_asked_for_logs.track();
            let sends_logs = std::mem::take(&mut *is_asked_for_logs.write_untracked());
            let job = match (good, log, difference) {
                (Some(good), Some(bad), _) => LogPairJob::Compare(PairQuestion {
                    serial: serial.get(),
                    logs: sends_logs.then_some([good, bad]),
                    step: step.get(),
                    is_side_by_side: presentation.get() != Presentation::Diff,
                }),
                (.., Some(difference)) => LogPairJob::Show(difference),
                // The worker holds its own copy of the logs.
                _ => return worker.stop(),
            };
            if matches!(presentation.get(), Presentation::Graph | Presentation::Grid) {
                pane.change(|pane| pane.presentation = Presentation::Text);
            }
            worker.run(WorkbenchJob::LogPair(job).into());
        });
        Self { pane, logs, outcome, answer }
    }

    pub fn is_active(self) -> bool {
        let logs = self.logs.read();
        logs.good.is_some() || logs.difference.is_some()
    }

    pub fn view(self, viewer: Viewer) -> AnyView {
        let answer = self.answer;
        let message = Memo::new(move |_| match self.outcome.get() {
            None => Some("Comparing…".to_owned()),
            Some(outcome) => outcome.err(),
        });
        let is_runs = Memo::new(move |_| answer.get().report.is_some());
        let main = move || match message.get() {
            Some(message) => {
                view! { <p class="scroll-area" role="status">{message}</p> }.into_any()
            }
            None if is_runs.get() => log_totals::view(&answer.get().totals),
            None => self.shaders_and_step(viewer),
        };
        let headline = move || answer.get().headline.clone();
        view! {
            <div class="strip wrapping log-names">
                {move || self.names()}<b role="status">{headline}</b>
            </div>
            {main}
            {self.actions()}
        }
        .into_any()
    }

    fn names(self) -> Option<AnyView> {
        let app = self.pane.app;
        let Logs { log, good, .. } = self.logs.get();
        let (good, bad) = good.zip(log)?;
        let name = |class, role, label, own: &SourceFile, other: &Shared<SourceFile>| {
            let other = other.clone();
            let remove = move || logs::keep_only(app, Some(other.clone()));
            view! {
                <span class=class>
                    <small>{role}</small><span>{own.name.clone()}</span>
                    {single_click(icon_button(Icon::Close, label, remove))}
                </span>
            }
        };
        let parts = (
            name("removed", "Good", "Remove the good log", &good, &bad),
            button("Swap", move || logs::swap(app)),
            name("added", "Bad", "Remove the bad log", &bad, &good),
        );
        Some(parts.into_any())
    }

    fn shaders_and_step(self, viewer: Viewer) -> AnyView {
        let Self { pane, answer, .. } = self;
        let is_whole = !answer.get_untracked().shaders.is_empty();
        let lint = move || {
            let answer = answer.get();
            answer.lint.as_ref().map(|result| findings::view(pane, answer.step.0, result))
        };
        let has_halves = Memo::new(move |_| answer.get().beside.is_some());
        let shows_totals = pane.watch(|pane| pane.all_figures);
        let step = move || {
            if is_whole && shows_totals.get() {
                return log_totals::view(&answer.get().totals);
            }
            let listing = if has_halves.get() {
                let good = Memo::new(move |_| answer.get().beside.clone().unwrap_or_default());
                viewer.view_beside(Viewer::new(pane, good))
            } else {
                viewer.view()
            };
            (is_whole.then(|| self.navigation()), lint, listing).into_any()
        };
        view! {
            <div class="split log-pair">
                {is_whole.then(|| self.ranking())}
                <div class="stack">{step}</div>
            </div>
        }
        .into_any()
    }

    fn ranking(self) -> AnyView {
        let Self { pane, answer, .. } = self;
        let count = Signal::derive(move || answer.get().shaders.len());
        let list = VirtualList::new(SHADER_HEIGHT, count);
        let shown = Memo::new(move |_| answer.get().step.0);
        Effect::new(move || {
            let shown = shown.get();
            let shaders = &answer.get_untracked().shaders;
            list.reveal(shaders.iter().position(|it| it.index == shown).unwrap_or_default());
        });
        // The ranking stays as it is for as long as the logs do.
        let row = move |rank: usize| match answer.get_untracked().shaders.get(rank) {
            Some(shader) => ranked(pane, shader, shown),
            None => ().into_any(),
        };
        view! { <div class="ranking">{list.view("Shaders, ranked", row, |_| String::new())}</div> }
            .into_any()
    }

    fn navigation(self) -> AnyView {
        let Self { pane, answer, .. } = self;
        let steps = move || (0..).zip(answer.get().steps.iter().cloned()).collect();
        let go = move |step| {
            let shader = answer.get().step.0;
            pane.change_content(|pane| pane.log_step = Some((shader, step)));
        };
        let views = || {
            let views = [(Presentation::Text, "Side by side"), (Presentation::Diff, "One column")];
            views.map(|(view, label)| (view, label.to_owned())).into()
        };
        let choose_view = move |view| pane.change_content(|pane| pane.presentation = view);
        view! {
            <div class="strip wrapping">
                {picker("Step", steps, move || answer.get().step.1, go)}
                {picker("View", views, move || pane.config.read().presentation, choose_view)}
            </div>
        }
        .into_any()
    }

    fn actions(self) -> AnyView {
        let Self { pane, answer, .. } = self;
        let app = pane.app;
        let share = move || {
            if let Some(difference) = answer.get().difference.clone() {
                export::copy_link(app, &Workspace::of_difference(difference));
            }
        };
        let copy_report = move || {
            let report = answer.get().report.clone().unwrap_or_default();
            export::copy(app, "report.txt".to_owned(), report);
        };
        let offers = Memo::new(move |_| {
            let answer = answer.get();
            (answer.difference.is_some(), answer.report.is_some(), !answer.shaders.is_empty())
        });
        let own = move || {
            let (has_step, has_report, has_shaders) = offers.get();
            let totals = || {
                pane.checkbox("Totals", |pane| pane.all_figures, |pane, on| pane.all_figures = on)
            };
            (
                has_step.then(|| button("Copy a link to this difference", share)),
                has_report.then(|| button("Copy as text", copy_report)),
                has_shaders.then(totals),
            )
        };
        view! {
            <div class="foot">
                {own}<span class="spacer" />
                {super::log::beside_button(pane)}
                {super::log::opener(app, "Open another log…")}
                {button("Unload", move || logs::keep_only(app, None))}
            </div>
        }
        .into_any()
    }
}

fn ranked(pane: Handle, shader: &RankedShader, shown: Memo<u32>) -> AnyView {
    let index = shader.index;
    let go = move |_| {
        pane.change_content(|pane| {
            pane.log_step = Some((index, FIRST_DIFFERENCE));
            pane.all_figures = false;
        })
    };
    let findings = (shader.new_findings > 0)
        .then(|| view! { <span class="badge">{format!("lint +{}", shader.new_findings)}</span> });
    view! {
        <button
            type="button"
            class:quiet=!shader.is_notable
            aria-current=move || (shown.get() == index).to_string()
            title=format!("{}\n{}\n{}", shader.title, shader.summary, shader.figures)
            on:click=go
        >
            <b>{findings}{shader.title.clone()}</b>
            <small>{shader.summary.clone()}</small>
            <small>{shader.figures.clone()}</small>
        </button>
    }
    .into_any()
}
