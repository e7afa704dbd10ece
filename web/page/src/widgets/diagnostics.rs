//! Errors and warnings as a list, each leading to its place in the source.

use core_source::{Diagnostic, Position, Severity, Span};
use leptos::prelude::*;
use link::PaneKind;
use model::Shared;
use model::protocol::Answer;
use model::text::follow_offset;

use crate::state::App;

/// The message and its help in one text.
pub fn describe(diagnostic: &Diagnostic) -> String {
    match &diagnostic.help {
        Some(help) => format!("{} ({help})", diagnostic.message),
        None => diagnostic.message.clone(),
    }
}

/// `span` is in the text that `answer` was for.
pub fn source_link(app: App, answer: RwSignal<Shared<Answer>>, span: Span) -> AnyView {
    let answer = answer.get_untracked();
    let place = answer
        .file(span.file)
        .map(|(name, text)| format!("{name}:{}", Position::in_text(text, span.start).line));
    let go = move |_| {
        let Some((_, earlier)) = answer.file(span.file) else { return };
        let start = app.with_file(span.file, |_, now| follow_offset(span.start, earlier, now));
        app.destination.set(start.map(|start| Span { file: span.file, start, end: start }));
        app.show_pane(PaneKind::Source, |_| ());
    };
    view! { <button type="button" class="link" on:click=go>{place}</button> }.into_any()
}

pub fn diagnostic_list(
    app: App,
    answer: RwSignal<Shared<Answer>>,
    diagnostics: Vec<Diagnostic>,
) -> Option<AnyView> {
    let item = |Diagnostic { severity, message, span, help, related }| {
        let (class, label) = match severity {
            Severity::Warning => ("warning", "warning"),
            Severity::Error => ("error", "error"),
            Severity::ChipLimit => ("limit", "not on this chip"),
            Severity::Invalid => ("error", "validator"),
        };
        let related = related.into_iter().map(|(span, note)| {
            view! { <div class="help">{source_link(app, answer, span)}" "{note}</div> }
        });
        view! {
            <li class=class>
                <b>{label}</b>" "{span.map(|span| source_link(app, answer, span))}" "{message}
                {help.map(|help| view! { <div class="help">{help}</div> })}
                {related.collect_view()}
            </li>
        }
    };
    (!diagnostics.is_empty()).then(|| {
        let items = diagnostics.into_iter().map(item).collect_view();
        view! { <ul class="diagnostics" tabindex="0" aria-label="Diagnostics">{items}</ul> }
            .into_any()
    })
}
