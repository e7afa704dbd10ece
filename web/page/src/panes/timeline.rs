//! The passes that made a listing: a picker in the header, and a panel that tells what each one
//! did.

use core_listing::Remark;
use core_pipeline::Placement;
use core_session::{IrKind, PassRef};
use leptos::prelude::*;
use model::reordering::ReorderJob;
use request::Step;
use web_sys::{DragEvent, Element, KeyboardEvent};

use super::pass_example::pass_example;
use super::reorder::{AGAIN, EARLIER, LATER, Reorder};
use super::viewer::Viewer;
use crate::edit::Edit;
use crate::state::Status;
use crate::widgets::{picker, source_link, step_plot, text_field};

const MOST_REMARKS: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Timeline {
    viewer: Viewer,
    kind: IrKind,
    steps: Memo<Vec<Step>>,
    /// The index of the step that the pane shows.
    current: Memo<usize>,
    search: Memo<String>,
    lists_unchanged: Memo<bool>,
    order: Memo<Vec<Placement>>,
}

impl Timeline {
    pub fn new(viewer: Viewer, kind: IrKind) -> Self {
        let pane = viewer.pane;
        let steps: Memo<Vec<Step>> = Memo::new(move |_| {
            let answer = pane.app.last_good.get();
            let listing = viewer.listing.get();
            let family = pane.config.read_untracked().effective_family();
            let Some(chip) = answer.chip(family) else { return Vec::new() };
            let is_of_listing = |step: &&Step| step.kind == kind && step.parts == listing.parts;
            chip.timeline.iter().filter(is_of_listing).cloned().collect()
        });
        let current = Memo::new(move |_| {
            let steps = steps.read();
            let wanted = pane.config.read().pass.clone();
            let chosen = steps.iter().position(|step| Some(&step.pass) == wanted.as_ref());
            chosen.unwrap_or(steps.len().saturating_sub(1))
        });
        let search = pane.watch(|pane| pane.pass_search.clone());
        let lists_unchanged = pane.watch(|pane| pane.unchanged_passes);
        let order = Memo::new(move |_| pane.app.options.read().order.clone());
        Self { viewer, kind, steps, current, search, lists_unchanged, order }
    }

    fn choose(self, pass: Option<PassRef>) {
        self.viewer.pane.change_content(|pane| pane.pass = pass);
    }

    /// The indices of the steps that the filters let through, and of the current one.
    fn listed(self) -> Vec<usize> {
        let search = self.search.get().to_ascii_lowercase();
        let lists_unchanged = self.lists_unchanged.get();
        let is_wanted = |step: &Step| {
            let is_notable = step.changed || step.skipped || self.is_placed(step);
            step.pass.name.contains(&search) && (is_notable || lists_unchanged)
        };
        let steps = self.steps.read();
        let current = self.current.get();
        (0..steps.len()).filter(|&index| index == current || is_wanted(&steps[index])).collect()
    }

    /// Whether the user has moved the step's pass, or added it.
    fn is_placed(self, step: &Step) -> bool {
        self.order.read().iter().any(|placement| Some(&placement.place) == step.place.as_ref())
    }

    fn is_optional(self, step: &Step) -> bool {
        let answer = self.viewer.pane.app.last_good.get();
        answer.pass(self.kind, &step.pass.name).is_some_and(|pass| pass.optional)
    }

    fn reorder_job(self) -> Option<ReorderJob> {
        let listed = self.listed();
        let steps = self.steps.read();
        let place =
            steps.get(self.current.get()).filter(|step| self.is_optional(step))?.place.clone()?;
        let with_place = |(index, step): (usize, &Step)| {
            Some((step.place.clone()?, listed.binary_search(&index).is_ok()))
        };
        let steps = steps.iter().enumerate().filter_map(with_place).collect();
        Some(ReorderJob { placements: self.order.get(), place, steps })
    }

    /// A pass that has moved stays the current one, though its run may now have another number.
    fn start_reorder(self) -> Reorder {
        let app = self.viewer.pane.app;
        let moved = RwSignal::new(None);
        // Until then, the steps are those of the old order.
        let job = Memo::new(move |_| self.reorder_job().filter(|_| moved.read().is_none()));
        Effect::new(move || {
            let is_compiled = app.compiled.read().as_ref() == Some(&*app.variant.read());
            let is_settled = is_compiled || app.status.get() == Status::Error;
            let Some(place) = moved.get().filter(|_| is_settled) else { return };
            let steps = self.steps.get();
            if let Some(step) = steps.into_iter().find(|step| step.place.as_ref() == Some(&place)) {
                self.choose(Some(step.pass));
            }
            moved.set(None);
        });
        Reorder::new(app, job, moved)
    }

    pub fn picker(self) -> AnyView {
        let chosen = move || self.viewer.pane.config.read().pass.clone();
        let choices = move || {
            let steps = self.steps.read();
            let label = |step: &Step| match (step.skipped, step.changed) {
                (true, _) => format!("{} (switched off)", step.pass),
                (_, false) => format!("{} (no change)", step.pass),
                _ => step.pass.to_string(),
            };
            let mut choices = vec![(None, "last pass".to_owned())];
            // A link, or an earlier text, may name a pass that this program does not get.
            if let Some(pass) = chosen()
                && steps.iter().all(|step| step.pass != pass)
            {
                choices.push((Some(pass.clone()), format!("last ({pass} did not run)")));
            }
            choices.extend(steps.iter().map(|step| (Some(step.pass.clone()), label(step))));
            choices
        };
        picker("Pass", choices, chosen, move |pass| self.choose(pass))
    }

    /// Left and right step through the passes anywhere in the pane; up and down too, within the
    /// panel.
    pub fn step_on_key(self, event: &KeyboardEvent) {
        let target = event_target::<Element>(event);
        let is_within = |selector| target.closest(selector).is_ok_and(|found| found.is_some());
        // Fields and the graph have their own use for the arrows.
        if is_within("input[type=text], select, .graph") || event.alt_key() || event.shift_key() {
            return;
        }
        let is_forward = match event.key().as_str() {
            key @ ("ArrowLeft" | "ArrowRight") => key == "ArrowRight",
            key @ ("ArrowUp" | "ArrowDown") if is_within(".timeline") => key == "ArrowDown",
            _ => return,
        };
        let mut listed = self.listed().into_iter();
        let current = self.current.get();
        let next = if is_forward {
            listed.find(|&index| index > current)
        } else {
            listed.rfind(|&index| index < current)
        };
        if let Some(index) = next {
            event.prevent_default();
            let pass = self.steps.read()[index].pass.clone();
            self.choose(Some(pass));
        }
    }

    pub fn panel(self) -> AnyView {
        let list = NodeRef::<leptos::html::Ol>::new();
        Effect::new(move || {
            self.current.track();
            let Some(list) = list.get() else { return };
            request_animation_frame(move || keep_current_in_view(&list));
        });
        let pane = self.viewer.pane;
        let set_search = move |text| pane.change(|pane| pane.pass_search = text);
        let filter = pane.checkbox(
            "Hide unchanged",
            |pane| !pane.unchanged_passes,
            |pane, is_on| pane.unchanged_passes = !is_on,
        );
        let reorder = self.start_reorder();
        let move_on_key = move |event: KeyboardEvent| {
            let choice = match (event.key().as_str(), event.shift_key()) {
                ("ArrowUp", true) => EARLIER,
                ("ArrowDown", true) => LATER,
                // With Ctrl or Cmd, it zooms the page.
                ("+", _) if !event.ctrl_key() && !event.meta_key() => AGAIN,
                _ => return,
            };
            event.prevent_default();
            // The row that has the focus is about to be drawn again.
            if let Some(list) = list.get_untracked() {
                let _ = list.focus();
            }
            reorder.choose(choice);
        };
        let row = move |index| self.row(index, reorder);
        view! {
            <div class="timeline" class:dragging=reorder.is_dragging>
                {move || self.plot()}
                {text_field("Search passes", self.search.into(), set_search)}
                {filter}
                <ol node_ref=list tabindex="0" aria-label="Passes" on:keydown=move_on_key>
                    {move || self.listed().into_iter().map(row).collect_view()}
                </ol>
                {reorder.controls()}
                {self.explanation()}
            </div>
        }
        .into_any()
    }

    fn plot(self) -> AnyView {
        let counts: Vec<u32> = self.steps.read().iter().map(|step| step.instructions).collect();
        let most = counts.iter().copied().max().unwrap_or(0).max(1);
        view! {
            <small>{format!("Instructions, up to {most}")}</small>
            {step_plot("Instructions after each pass", &counts, most, Some(self.current.get()))}
        }
        .into_any()
    }

    fn row(self, index: usize, reorder: Reorder) -> AnyView {
        let app = self.viewer.pane.app;
        let steps = self.steps.read();
        let step = &steps[index];
        let Step { pass, place, changed, skipped, instructions, .. } = step;
        let before = steps[..index].last().map_or(0, |step| step.instructions);
        let growth = i64::from(*instructions) - i64::from(before);
        let is_optional = self.is_optional(step);

        let name = pass.name.clone();
        let switch = move |event| {
            app.options.edit(|options| {
                options.skip.retain(|other| *other != name);
                if !event_target_checked(&event) {
                    options.skip.push(name.clone());
                }
            });
        };
        let own = pass.clone();
        let choose = move |_| {
            reorder.forget_choice();
            self.choose(Some(own.clone()));
        };
        // Only the current pass can be dragged, since the offers are for that one.
        let is_current = index == self.current.get();
        let is_draggable = is_current && is_optional && place.is_some();
        let target = place.clone();
        let is_refused = move || target.as_ref().is_some_and(|it| reorder.refuses_after(it));
        let target = place.clone();
        let drop = move |event: DragEvent| {
            if reorder.is_dragging.get_untracked() {
                event.prevent_default();
                event.stop_propagation();
                reorder.drop_after(target.as_ref());
            }
        };
        view! {
            <li
                class:unchanged=!changed
                class:skipped=*skipped
                class:placed=self.is_placed(step)
                class:refused=is_refused
                aria-current=is_current.then_some("step")
                draggable=is_draggable.then_some("true")
                on:dragstart=move |_| reorder.is_dragging.set(true)
                on:dragend=move |_| reorder.is_dragging.set(false)
                on:dragover=|event: DragEvent| event.prevent_default()
                on:drop=drop
            >
                <input
                    type="checkbox"
                    aria-label=format!("Run {pass}")
                    disabled=!is_optional
                    prop:checked=!skipped
                    on:change=switch
                />
                <button type="button" title=pass.to_string() on:click=choose>
                    {pass.to_string()}
                </button>
                <small>{(growth != 0).then(|| format!("{growth:+}"))}</small>
            </li>
        }
        .into_any()
    }

    /// What the current pass is for, an example of its work, and what it said of this shader.
    fn explanation(self) -> AnyView {
        let app = self.viewer.pane.app;
        let step = Memo::new(move |_| self.steps.read().get(self.current.get()).cloned());
        // As a memo, it keeps each keystroke from fetching the example again.
        let pass = Memo::new(move |_| {
            let name = step.read().as_ref()?.pass.name.clone();
            app.last_good.get().pass(self.kind, &name).cloned()
        });
        let summary = move || {
            let step = step.get()?;
            let about = pass.get().map(|pass| pass.about.into_owned());
            let outcome = match (step.skipped, step.changed) {
                (true, _) => "Switched off.",
                (_, false) => "It changed nothing here.",
                _ => "",
            };
            Some(view! {
                <p><b><code>{step.pass.name}</code></b>" "{about}" "{outcome}</p>
                <small>{format!("{} instructions after it.", step.instructions)}</small>
            })
        };
        view! {
            <div
                class="explanation"
                hidden=move || step.read().is_none()
                tabindex="0"
                role="group"
                aria-label="About this pass"
            >
                {summary}
                {pass_example(pass)}
                {move || step.get().map(|step| self.remarks(step.remarks))}
            </div>
        }
        .into_any()
    }

    fn remarks(self, remarks: Vec<Remark>) -> AnyView {
        let app = self.viewer.pane.app;
        let item = |Remark { span, message, .. }| {
            let place = span.map(|span| source_link(app, app.last_good, span));
            view! { <li>{place}" "{message}</li> }
        };
        let unlisted = remarks.len().saturating_sub(MOST_REMARKS);
        view! {
            <ul class="remarks">
                {remarks.into_iter().take(MOST_REMARKS).map(item).collect_view()}
                {(unlisted > 0).then(|| view! { <li>{format!("and {unlisted} more")}</li> })}
            </ul>
        }
        .into_any()
    }
}

fn keep_current_in_view(list: &Element) {
    let Ok(Some(row)) = list.query_selector("[aria-current]") else { return };
    let frame = list.get_bounding_client_rect();
    let row = row.get_bounding_client_rect();
    if row.top() < frame.top() || row.bottom() > frame.bottom() {
        let below_middle = row.top() - frame.top() - frame.height() / 2.0;
        list.set_scroll_top(list.scroll_top() + below_middle as i32);
    }
}
