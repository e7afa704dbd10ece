//! What the preview's sections are built from.

use leptos::prelude::*;
use model::data_job::Slot;
use web_sys::{DragEvent, HtmlInputElement};

use crate::state::App;
use crate::{data, files};

/// A section that folds.
pub fn section(title: Signal<String>, is_open: bool, content: AnyView) -> AnyView {
    view! { <details open=is_open><summary>{title}</summary>{content}</details> }.into_any()
}

pub fn titled(title: &str, is_open: bool, content: AnyView) -> AnyView {
    section(Signal::stored(title.to_owned()), is_open, content)
}

/// Controls side by side, which wrap.
pub fn line(controls: Vec<AnyView>) -> AnyView {
    view! { <div class="line">{controls}</div> }.into_any()
}

/// A control after its name.
pub fn named(name: impl Into<String>, control: AnyView) -> AnyView {
    view! { <span class="named"><code>{name.into()}</code>{control}</span> }.into_any()
}

pub fn note(text: String) -> AnyView {
    view! { <small>{text}</small> }.into_any()
}

/// Shows a view while a condition holds, and builds it only when that changes.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    build: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn boxed(is_shown: Memo<bool>, build: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        (move || is_shown.get().then(|| untrack(&build))).into_any()
    }
    let condition: Box<dyn Fn() -> bool + Send + Sync> = Box::new(condition);
    boxed(Memo::new(move |_| condition()), Box::new(build))
}

/// A view for each name. They are built again only when the names change, so that a new picture
/// does not take the field that is being typed in.
pub fn each(
    names: Box<dyn Fn() -> Vec<String> + Send + Sync>,
    build: Box<dyn Fn(String) -> AnyView + Send + Sync>,
) -> AnyView {
    let names = Memo::new(move |_| names());
    let build_all = move |names: Vec<String>| names.into_iter().map(&build).collect::<Vec<_>>();
    (move || {
        let names = names.get();
        untrack(|| build_all(names))
    })
    .into_any()
}

/// Takes a file that is dropped on the content.
pub fn drop_zone(app: App, slot: Slot, content: AnyView) -> AnyView {
    let name = match &slot {
        Slot::Buffer(key) | Slot::Texture(key) => key.clone(),
        Slot::Mesh => "mesh".to_owned(),
    };
    let is_over = RwSignal::new(false);
    let take = move |event: DragEvent| {
        is_over.set(false);
        if let Some(list) = event.data_transfer().and_then(|transfer| transfer.files()) {
            event.prevent_default();
            event.stop_propagation();
            data::load(app, slot.clone(), files::listed(&list));
        }
    };
    view! {
        <div
            class="slot"
            class:over=is_over
            data-slot=name
            on:dragover=move |_| is_over.set(true)
            on:dragleave=move |_| is_over.set(false)
            on:drop=take
        >
            {content}
        </div>
    }
    .into_any()
}

pub fn file_button(app: App, slot: Slot) -> AnyView {
    let (accepted, is_mesh) = match slot {
        Slot::Buffer(_) => (".npy,.csv,.tsv,.txt,.bin,.raw,.dat", false),
        Slot::Texture(_) => (".png,.jpg,.jpeg", false),
        Slot::Mesh => (".glb,.gltf,.bin,.obj", true),
    };
    let change = move |event| {
        let field = event_target::<HtmlInputElement>(&event);
        data::load(
            app,
            slot.clone(),
            field.files().map(|it| files::listed(&it)).unwrap_or_default(),
        );
        // Or choosing the same file again, once it has changed, would do nothing.
        field.set_value("");
    };
    view! {
        <label class="choose" title=format!("Choose or drop a file: {accepted}")>
            "File…"
            <input type="file" accept=accepted multiple=is_mesh on:change=change />
        </label>
    }
    .into_any()
}

/// A drop-down list that goes by the places of its labels.
pub fn choice(
    label: &'static str,
    labels: Signal<Vec<String>>,
    chosen: Signal<usize>,
    choose: Box<dyn Fn(usize)>,
) -> AnyView {
    let numbered = move || labels.get().into_iter().enumerate().collect();
    crate::widgets::picker(label, numbered, move || chosen.get(), choose)
}

pub fn labels(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
