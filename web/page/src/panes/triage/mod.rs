//! The triage pane: finds the first pass that goes wrong, and shrinks the source while it still
//! does.

mod reduce;
mod verify;

use leptos::prelude::*;
use run_data::RunRequest;

use super::{Content, Handle, search};
use crate::state::App;
use crate::worker::Worker;

pub(super) fn content(pane: Handle) -> Content {
    let subject = Memo::new(move |_| request(pane));
    let (verify_controls, verdict) = verify::verify(pane, subject);
    let (reduce_controls, reduction) = reduce::reduce(pane, subject);
    let body = view! {
        <div class="scroll-area triage" tabindex="0" role="group" aria-label="Triage">
            {verify_controls}{reduce_controls}{reduction}{verdict}
        </div>
    };
    search::with_tools(pane, pane.family_picker(), body.into_any())
}

/// The text as it stands, even if it does not compile: the error may be the thing to chase.
///
/// It has no inputs. A job takes those as it starts, so that playing the preview does not disturb
/// it.
fn request(pane: Handle) -> RunRequest {
    let link::Variant { sources, chips, options } = pane.app.variant.get();
    RunRequest {
        sources,
        options,
        target: chips.of(pane.config.read().family),
        ..RunRequest::default()
    }
}

/// Starts a job, or stops it while it runs.
fn start_or_stop(worker: Worker, label: &'static str, start: impl Fn() + 'static) -> AnyView {
    let press = move |_| if worker.busy.get() { worker.stop() } else { start() };
    let text = move || if worker.busy.get() { "Stop" } else { label };
    view! { <button type="button" class="primary" on:click=press>{text}</button> }.into_any()
}

/// Calls `forget` whenever the code changes, since what was found in other code would mislead.
fn on_change(app: App, subject: Memo<RunRequest>, worker: Worker, forget: impl Fn() + 'static) {
    Effect::watch(
        move || subject.get(),
        move |_, _, _| {
            if worker.busy.get_untracked() {
                worker.stop();
                app.show_toast("Triage was stopped, since the code changed");
            }
            forget();
        },
        false,
    );
}
