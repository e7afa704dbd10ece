//! Everything around the panes: the two bars, notices, and the grid that holds the panes.

mod layout;
mod options;
mod pipeline_bar;
mod share;
mod top_bar;

use leptos::prelude::*;

use crate::state::{App, Notice};
use crate::widgets::{self, Icon, button, icon_button};
use crate::{export, panes};

pub fn page(app: App) -> AnyView {
    widgets::dismiss_menus();
    top_bar::restore_theme();
    let is_embedded = Memo::new(move |_| app.view.read().embed);
    let bars = move || {
        if is_embedded.get() {
            top_bar::embedded_bar(app)
        } else {
            (top_bar::top_bar(app), pipeline_bar::pipeline_bar(app)).into_any()
        }
    };
    view! {
        <header>{bars} {move || faults(app)} {move || skipped_passes(app)} {move || note(app)} <div role="status">{move || notices(app)}</div></header>
        {layout::layout(app, panes::pane)}
        {widgets::tooltip(app)}
        <div class="toast" role="status">{app.toast}</div>
    }
    .into_any()
}

fn faults(app: App) -> Vec<AnyView> {
    let banner = |&fault: &base::Fault| {
        let switch_off = move || app.options.update(|options| options.faults.retain(|&other| other != fault));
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
    let restore = button("Switch on", move || app.options.write().skip.clear());
    Some(
        view! { <div class="banner skipped"><p><b>"Passes switched off: "</b><code>{names}</code></p>{restore}</div> }
            .into_any(),
    )
}

fn note(app: App) -> Option<AnyView> {
    let text = Some(app.note.get()).filter(|text| !text.is_empty())?;
    let remove = icon_button(Icon::Close, "Remove the note", move || app.note.set(String::new()));
    Some(view! { <div class="banner note"><p tabindex="0"><b>"Note "</b>{text}</p>{remove}</div> }.into_any())
}

fn notices(app: App) -> Vec<AnyView> {
    let banner = |(index, Notice { text, is_crash })| {
        let report = is_crash.then(|| {
            let copy_link = move || export::copy(app, "crash.shaderscope".into(), export::url(&export::shareable(app)));
            (button("Copy a link to report", copy_link), button("Save a bug report", move || export::bug_report(app)))
        });
        let dismiss = icon_button(Icon::Close, "Dismiss", move || drop(app.notices.write().remove(index)));
        view! { <div class="banner notice"><p>{text}</p>{report}{dismiss}</div> }.into_any()
    };
    app.notices.get().into_iter().enumerate().map(banner).collect()
}
