//! The timeline's controls for moving its current pass, or running it again.
//!
//! A worker works out every change that could be asked for, so each control only picks one.

use core_pipeline::Place;
use leptos::prelude::*;
use model::Shared;
use model::protocol::{Reply, RunJob};
use model::reordering::{Offer, ReorderJob, Reorderings};

use crate::edit::Edit;
use crate::state::App;
use crate::widgets::picker;
use crate::worker::Worker;

pub(super) type Choice = fn(&Reorderings) -> Option<&Offer>;

pub(super) const EARLIER: Choice = |offers| Some(&offers.earlier);
pub(super) const LATER: Choice = |offers| Some(&offers.later);
pub(super) const AGAIN: Choice = |offers| Some(&offers.again);
const BACK: Choice = |offers| offers.back.as_ref();

#[derive(Clone, Copy)]
pub(super) struct Reorder {
    app: App,
    /// Unset while the current pass is not one that has a place and is optional.
    job: Memo<Option<ReorderJob>>,
    /// Unset until the worker has answered the present job.
    offers: RwSignal<Option<Shared<Reorderings>>>,
    /// What the user asked for before that.
    waiting: StoredValue<Option<Choice>>,
    refusal: RwSignal<String>,
    /// The place of the pass that has just moved, until the timeline has found it again.
    moved: RwSignal<Option<Place>>,
    pub is_dragging: RwSignal<bool>,
}

impl Reorder {
    pub fn new(app: App, job: Memo<Option<ReorderJob>>, moved: RwSignal<Option<Place>>) -> Self {
        let this = Self {
            app,
            job,
            offers: RwSignal::default(),
            waiting: StoredValue::default(),
            refusal: RwSignal::default(),
            moved,
            is_dragging: RwSignal::default(),
        };
        let worker = Worker::runner(app, move |reply| {
            let Reply::Reorderings(offers) = reply else { return };
            this.offers.set(Some(offers));
            if let Some(choice) = this.waiting.get_value() {
                this.choose(choice);
            }
        });
        Effect::new(move || {
            this.offers.set(None);
            this.refusal.set(String::new());
            match job.get() {
                Some(job) => worker.run(RunJob::Reorder(job)),
                None => worker.supersede(),
            }
        });
        this
    }

    /// Also serves a choice that is made while the last is still being compiled.
    pub fn choose(self, choice: Choice) {
        let offers = self.offers.get_untracked();
        let is_due = self.job.read_untracked().is_some() || self.moved.read_untracked().is_some();
        self.waiting.set_value((offers.is_none() && is_due).then_some(choice));
        if let Some(offer) = offers.as_deref().and_then(choice) {
            self.take(offer);
        }
    }

    pub fn forget_choice(self) {
        self.waiting.set_value(None);
    }

    fn offer_after(self, other: &Place) -> Option<Offer> {
        let offers = self.offers.get()?;
        offers.after.iter().find(|(place, _)| place == other).map(|(_, offer)| offer.clone())
    }

    pub fn refuses_after(self, other: &Place) -> bool {
        self.offer_after(other).is_some_and(|offer| offer.is_err())
    }

    pub fn drop_after(self, other: Option<&Place>) {
        self.is_dragging.set(false);
        match other {
            Some(other) => self.move_after(other),
            None => self.take(&Err("no pass can be put right after that one".to_owned())),
        }
    }

    fn move_after(self, other: &Place) {
        if let Some(offer) = untrack(|| self.offer_after(other)) {
            self.take(&offer);
        }
    }

    fn take(self, offer: &Offer) {
        match offer.clone() {
            Ok((order, _)) if order == self.app.options.read_untracked().order => {}
            Ok((order, place)) => {
                self.moved.set(Some(place));
                self.app.options.edit(|options| options.order = order);
            }
            Err(reason) => self.refusal.set(format!("Refused: {reason}.")),
        }
    }

    /// A refused button can still be pressed, since it then says why.
    fn button(self, label: &'static str, title: &'static str, choice: Choice) -> AnyView {
        let is_refused = move || {
            let offers = self.offers.get();
            offers.as_deref().and_then(choice).is_some_and(Result::is_err)
        };
        let press = move |_| self.choose(choice);
        view! {
            <button type="button" title=title class:refused=is_refused on:click=press>{label}</button>
        }
        .into_any()
    }

    pub fn controls(self) -> AnyView {
        let places = move || {
            let mut choices = vec![(None, "Move after…".to_owned())];
            for (place, offer) in self.offers.get().iter().flat_map(|offers| &offers.after) {
                if offer.is_ok() {
                    choices.push((Some(place.clone()), place.to_string()));
                }
            }
            choices
        };
        let pick = move |place: Option<Place>| {
            if let Some(place) = place {
                self.move_after(&place);
            }
        };
        let is_placed = Memo::new(move |_| {
            let job = self.job.read();
            job.as_ref().is_some_and(|job| job.placements.iter().any(|it| it.place == job.place))
        });
        let back = move || {
            let title = "Put the pass back in its own place, or remove an added one";
            is_placed.get().then(|| self.button("Undo", title, BACK))
        };
        view! {
            <div
                class="reorder"
                role="group"
                aria-label="Move this pass"
                aria-busy=move || self.offers.read().is_none().to_string()
                hidden=move || self.job.read().is_none() && self.moved.read().is_none()
            >
                {self.button("Earlier", "Run this pass earlier (Shift+Up)", EARLIER)}
                {self.button("Later", "Run this pass later (Shift+Down)", LATER)}
                {self.button("Again", "Run this pass once more (+)", AGAIN)}
                {back}
                {picker("Move after", places, || None, pick)}
                <p role="status">{self.refusal}</p>
            </div>
        }
        .into_any()
    }
}
