//! Errors and warnings as a list, each leading to its place in the source.

use base::{Diagnostic, Severity, Span};
use leptos::prelude::*;

use crate::state::App;

/// The message and its help in one text.
pub fn describe(diagnostic: &Diagnostic) -> String {
    diagnostic.help.as_ref().map_or(diagnostic.message.clone(), |help| format!("{} ({help})", diagnostic.message))
}

pub fn source_link(app: App, span: Span) -> AnyView {
    let go = move |_| app.destination.set(Some(span));
    view! { <button type="button" class="link" on:click=go>{untrack(|| app.place_of(span))}</button> }.into_any()
}

pub fn diagnostic_list(app: App, diagnostics: Vec<Diagnostic>) -> Option<AnyView> {
    let item = |Diagnostic { severity, message, span, help, related }| {
        let (class, label) = match severity {
            Severity::Warning => ("warning", "warning"),
            Severity::Error => ("error", "error"),
            Severity::ChipLimit => ("limit", "not on this chip"),
            Severity::Invalid => ("error", "validator"),
        };
        let related =
            related.into_iter().map(|(span, note)| view! { <div class="help">{source_link(app, span)}" "{note}</div> });
        view! {
            <li class=class>
                <b>{label}</b>" "{span.map(|span| source_link(app, span))}" "{message}
                {help.map(|help| view! { <div class="help">{help}</div> })} {related.collect_view()}
            </li>
        }
    };
    (!diagnostics.is_empty()).then(|| {
        let items = diagnostics.into_iter().map(item).collect_view();
        view! { <ul class="diagnostics" tabindex="0" aria-label="Diagnostics">{items}</ul> }.into_any()
    })
}
