//! The before and after with which a pass's file opens, and a link to that file.
//!
//! The sources are not in the wasm. The build copies them beside it, and the one file that is
//! needed is fetched when its pass is shown.

use leptos::prelude::*;
use leptos::task::spawn_local;
use request::{PassDescription, PassExample};

use crate::host;

/// Follows `pass` as it changes. Until the file has come, or if it never does, there is only the
/// link.
pub fn pass_example(pass: Memo<Option<PassDescription>>) -> AnyView {
    let show = move || {
        let PassDescription { name, source, .. } = pass.get()?;
        let url = host::pass_source_url(&source);

        // Each pass has a signal of its own, so a late file cannot show under another's name.
        let example = RwSignal::new(None);
        let file_url = url.clone();
        spawn_local(async move {
            if let Some(text) = host::fetch_text(&file_url).await.as_string() {
                example.try_set(PassExample::find(&text, &name));
            }
        });
        Some(view! {
            {move || example.get().map(before_and_after)}
            <a class="pass-source" href=url target="_blank" rel="noopener">{source.into_owned()}</a>
        })
    };
    show.into_any()
}

fn before_and_after(PassExample { settings, before, after }: PassExample) -> AnyView {
    let heading = if settings.is_empty() {
        "For example, before".to_owned()
    } else {
        format!("For example ({}), before", settings.join(", "))
    };
    view! {
        <div class="pass-example">
            <small>{heading}</small>
            {excerpt(before)}
            <small>"and after"</small>
            {excerpt(after)}
        </div>
    }
    .into_any()
}

fn excerpt(lines: Vec<String>) -> AnyView {
    let line = |text: String| {
        let (code, comment) = text.split_at(text.find("  // ").unwrap_or(text.len()));
        view! { <code>{code.to_owned()}<span class="t-comment">{comment.to_owned()}</span></code> }
    };
    view! { <div class="excerpt">{lines.into_iter().map(line).collect_view()}</div> }.into_any()
}
