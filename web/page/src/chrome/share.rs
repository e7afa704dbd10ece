//! The Share menu: copies a link as it opens, and offers a note, a frame and a file.

use leptos::prelude::*;

use crate::state::App;
use crate::widgets::{button, menu};
use crate::{export, host, persistence};

const FILE_NAME: &str = "workspace.shaderscope";

pub fn share_menu(app: App) -> AnyView {
    menu("Share", move || panel(app))
}

fn panel(app: App) -> AnyView {
    let address = Memo::new(move |_| export::url(&export::shareable(app)));
    let is_refused = RwSignal::new(false);
    let copy = move |text: String| {
        leptos::task::spawn_local(async move {
            let is_copied = host::copy_text(&text).await.is_ok();
            is_refused.try_set(!is_copied);
            if is_copied {
                app.flash("Copied");
            }
        });
    };
    copy(address.get());
    Effect::new(move || persistence::show_link(app, &address.read()));

    let frame = move || {
        let mut workspace = export::shareable(app);
        workspace.view.embed = true;
        let address = export::url(&workspace).replace('&', "&amp;");
        format!(r#"<iframe src="{address}" title="Shaderscope" width="100%" height="520"></iframe>"#)
    };
    let advice = move || match address.read().len() {
        _ if is_refused.get() => "The browser refused the clipboard. Select the link and copy it.".to_owned(),
        length if length > link::MAX_PASTEABLE_CHARS => {
            format!(
                "At {length} characters this link is too long for most chat programs. Send it as a file{}.",
                if app.log.read().is_some() { ", or copy a link to a part of the log from its pane" } else { "" }
            )
        }
        length => format!("{length} characters. It holds the sources, the options and the view."),
    };
    let select_all = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! {
        <div class="share">
            <div class="line">
                <input type="text" readonly aria-label="Link" prop:value=address on:focus=select_all />
                {button("Copy", move || copy(address.get()))}
            </div>
            <small>{advice}</small>
            <textarea
                aria-label="Note"
                placeholder="A note for whoever opens it"
                prop:value=app.note
                on:input=move |event| app.note.set(event_target_value(&event))
            />
            <div class="line">
                {button("Save as a file", move || host::download(FILE_NAME, address.read().as_bytes()))}
                {button("Copy embed code", move || export::copy(app, "embed.txt".into(), frame()))}
            </div>
        </div>
    }
    .into_any()
}
