//! The banners under the bars: what is switched on or off, the sender's note, and notices.

use leptos::prelude::*;

use crate::edit::Edit;
use crate::export;
use crate::notices::{Action, Notice};
use crate::state::App;
use crate::storage::{self, Failure};
use crate::widgets::{Icon, button, careful, icon_button};

pub fn banners(app: App) -> AnyView {
    let failure = Memo::new(move |_| app.standing.read().failure);
    view! {
        {move || faults(app)} {move || skipped_passes(app)} {move || note(app)}
        <div role="status">{move || failure.get().map(|failure| unsaved(app, failure))} {move || notices(app)}</div>
    }
    .into_any()
}

fn faults(app: App) -> Vec<AnyView> {
    let banner = |&fault: &core_pipeline::Fault| {
        let switch_off =
            move || app.options.edit(|options| options.faults.retain(|&other| other != fault));
        view! {
            <div class="banner fault">
                <p><b>"Deliberate fault: "<code>{fault.to_string()}</code></b>" "{fault.about()}</p>
                {button("Switch off", switch_off)}
            </div>
        }
        .into_any()
    };
    app.options.read().faults.iter().map(banner).collect()
}

fn skipped_passes(app: App) -> Option<AnyView> {
    let names = Some(app.options.read().skip.join(", ")).filter(|names| !names.is_empty())?;
    let restore = button("Switch on", move || app.options.edit(|options| options.skip.clear()));
    Some(
        view! { <div class="banner skipped"><p><b>"Passes switched off: "</b><code>{names}</code></p>{restore}</div> }
            .into_any(),
    )
}

fn note(app: App) -> Option<AnyView> {
    let text = Some(app.note.get()).filter(|text| !text.is_empty())?;
    let remove = move || {
        let removed = app.note.get();
        storage::checkpoint();
        app.note.set(String::new());
        // A note that has been written since then stays, after the old one.
        let undo = move || app.note.set(format!("{removed}\n{}", app.note.get()).trim().to_owned());
        app.offer_undo("The note was removed.".to_owned(), undo);
    };
    let remove = careful(icon_button(Icon::Close, "Remove the note", remove));
    Some(
        view! { <div class="banner note"><p tabindex="0"><b>"Note "</b>{text}</p>{remove}</div> }
            .into_any(),
    )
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
    let save = button("Save as a file", move || export::save_link(&export::url(&app.workspace())));
    view! { <div class="banner notice unsaved"><p><b>"Not saved. "</b>{why}</p>{save}</div> }
        .into_any()
}

fn notices(app: App) -> Vec<AnyView> {
    let banner = |notice: Notice| {
        let Notice { text, actions } = notice.clone();
        let dismiss = move || app.notices.edit(|notices| notices.retain(|other| *other != notice));
        let action = |Action { label, run, is_final }| {
            let dismiss = dismiss.clone();
            careful(button(label, move || {
                if is_final {
                    dismiss();
                }
                run();
            }))
        };
        let actions = actions.into_iter().map(action).collect_view();
        view! { <div class="banner notice"><p>{text}</p>{actions}{careful(icon_button(Icon::Close, "Dismiss", dismiss))}</div> }.into_any()
    };
    app.notices.get().into_iter().map(banner).collect()
}
