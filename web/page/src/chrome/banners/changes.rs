//! The banners for a compiler that the user has changed: its rules, and the order of its passes.

use core_pipeline::Options;
use leptos::prelude::*;
use link::PaneKind;
use model::protocol::{Reply, WorkbenchJob};
use model::rules::{Judgement, RulesJob, RulesReply};

use crate::edit::Edit;
use crate::state::App;
use crate::widgets::button;
use crate::worker::Worker;

pub fn banners(app: App) -> AnyView {
    let has_rules = Memo::new(move |_| !app.options.read().rules.trim().is_empty());
    let skipped_rules = move || {
        let names = app.options.read().skip_rules.join(", ");
        undoable(app, "Rules switched off: ", names, "Switch on", |it| it.skip_rules.clear())
    };
    let order = move || {
        let placements: Vec<_> = app.options.read().order.iter().map(|it| it.to_string()).collect();
        let placements = placements.join(", ");
        undoable(app, "Passes moved or added: ", placements, "Reset the order", |it| {
            it.order.clear()
        })
    };
    let own = move || has_rules.get().then(|| untrack(|| own_rules(app)));
    (own, skipped_rules, order).into_any()
}

fn undoable(
    app: App,
    title: &'static str,
    changes: String,
    label: &'static str,
    undo: fn(&mut Options),
) -> Option<AnyView> {
    (!changes.is_empty()).then(|| {
        let undo = button(label, move || app.options.edit(undo));
        view! { <div class="banner skipped"><p><b>{title}</b><code>{changes}</code></p>{undo}</div> }
            .into_any()
    })
}

/// A wrong rule is applied like any other, so this has them tried whether or not their pane is open.
fn own_rules(app: App) -> AnyView {
    let text = Memo::new(move |_| app.options.read().rules.clone());
    let judgement = RwSignal::new(Judgement::default());
    let worker = Worker::runner(app, move |reply| {
        if let Reply::Rules(RulesReply::Judged(judged)) = reply {
            judgement.set(judged);
        }
    });
    Effect::new(move || worker.run(WorkbenchJob::Rules(RulesJob::Judge(text.get())).into()));

    let is_current = move || judgement.read().text == *text.read();
    let is_wrong = Memo::new(move |_| !judgement.read().warnings.is_empty());
    let title = move || match is_wrong.get() {
        true => "The results cannot be trusted: ",
        false => "Your own rules are on. ",
    };
    let details = move || match (is_wrong.get(), is_current()) {
        (true, _) => judgement.read().warnings.join("\n"),
        (false, true) => "None was found to be wrong.".to_owned(),
        (false, false) => "They are being checked…".to_owned(),
    };
    // The wrong rules become comments, so that nothing typed is lost.
    let switch_off = move || {
        if is_current() {
            app.options.edit(|options| options.rules = judgement.get().without_wrong);
        }
    };
    view! {
        <div
            class="banner own-rules"
            class:fault=is_wrong
            hidden=move || is_current() && judgement.read().rules == 0
        >
            <p><b>{title}</b>{details}</p>
            {button("Show the rules", move || app.show_pane(PaneKind::Rules, |_| ()))}
            {move || is_wrong.get().then(|| button("Switch off", switch_off))}
        </div>
    }
    .into_any()
}
