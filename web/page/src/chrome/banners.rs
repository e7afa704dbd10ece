//! The banners under the bars: what is switched on or off, the sender's note, and notices.

mod changes;

use leptos::prelude::*;

use crate::edit::Edit;
use crate::export;
use crate::notices::{Action, Notice};
use crate::state::App;
use crate::storage::{self, Failure};
use crate::widgets::{Icon, button, icon_button, single_click};

pub fn banners(app: App) -> AnyView {
    let failure = Memo::new(move |_| app.save_status.read().failure);
    view! {
        {move || faults(app)} {move || skipped_passes(app)} {changes::banners(app)}
        {move || budget(app)}
        {move || note(app)}
        <div role="status">
            {move || failure.get().map(|failure| unsaved(app, failure))}
            {move || notices(app)}
        </div>
    }
    .into_any()
}

fn faults(app: App) -> Vec<AnyView> {
    let banner = |&fault: &core_pipeline::Fault| {
        let switch_off =
            move || app.options.edit(|options| options.faults.retain(|&other| other != fault));
        view! {
            <div class="banner fault">
                <p>
                    <b>"Deliberate fault: "<code>{fault.to_string()}</code></b>
                    " "{fault.about()}
                </p>
                {button("Switch off", switch_off)}
            </div>
        }
        .into_any()
    };
    app.options.read().faults.iter().map(banner).collect()
}

fn skipped_passes(app: App) -> Option<AnyView> {
    let names = app.options.read().skip.join(", ");
    if names.is_empty() {
        return None;
    }
    let banner = view! {
        <div class="banner skipped">
            <p><b>"Passes switched off: "</b><code>{names}</code></p>
            {button("Switch on", move || app.options.edit(|options| options.skip.clear()))}
        </div>
    };
    Some(banner.into_any())
}

fn budget(app: App) -> Option<AnyView> {
    let limits = app.options.read().budget.limits();
    let limits: Vec<String> = limits.map(|(file, limit)| file.count(limit.into())).collect();
    if limits.is_empty() {
        return None;
    }
    let lift = move || {
        app.options.edit(|options| options.budget = Default::default());
        app.clear_selection();
    };
    let banner = view! {
        <div class="banner budgeted">
            <p><b>"Register budget: "</b>{limits.join(", ")}". What does not fit is spilled."</p>
            {button("Show the spills", move || app.show_pane(link::PaneKind::Registers, |_| ()))}
            {button("Lift the budget", lift)}
        </div>
    };
    Some(banner.into_any())
}

fn note(app: App) -> Option<AnyView> {
    let text = app.note.get();
    if text.is_empty() {
        return None;
    }
    let remove = move || {
        let removed = app.note.get();
        storage::checkpoint();
        app.note.set(String::new());
        // A note that has been written since then stays, after the old one.
        let undo = move || app.note.set(format!("{removed}\n{}", app.note.get()).trim().to_owned());
        app.offer_undo("The note was removed.".to_owned(), undo);
    };
    let banner = view! {
        <div class="banner note">
            <p tabindex="0"><b>"Note "</b>{text}</p>
            {single_click(icon_button(Icon::Close, "Remove the note", remove))}
        </div>
    };
    Some(banner.into_any())
}

fn unsaved(app: App, failure: Failure) -> AnyView {
    let why = match failure {
        Failure::Full => {
            "The browser's storage is full. Deleting and erasing workspaces under Open makes room."
        }
        Failure::Blocked => {
            "The browser's storage is blocked, so your work lasts only as long as this tab."
        }
    };
    let save = button("Save as a file", move || {
        export::save_link(&export::url(&app.workspace().within_limits()))
    });
    view! { <div class="banner notice unsaved"><p><b>"Not saved. "</b>{why}</p>{save}</div> }
        .into_any()
}

fn notices(app: App) -> Vec<AnyView> {
    let banner = |notice: Notice| {
        let Notice { text, actions } = notice.clone();
        let dismiss = move || app.notices.edit(|notices| notices.retain(|other| *other != notice));
        let action = |Action { label, run, is_final }| {
            let dismiss = dismiss.clone();
            single_click(button(label, move || {
                if is_final {
                    dismiss();
                }
                run();
            }))
        };
        let actions = actions.into_iter().map(action).collect_view();
        let close = single_click(icon_button(Icon::Close, "Dismiss", dismiss));
        view! { <div class="banner notice"><p>{text}</p>{actions}{close}</div> }.into_any()
    };
    app.notices.get().into_iter().map(banner).collect()
}
