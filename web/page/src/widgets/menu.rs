//! Drop-down panels. They are `<details>` elements, so the keyboard works on them as it is.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlInputElement};

use crate::files::{self, OpenMode};
use crate::folder;
use crate::state::App;

/// The content is built each time that the menu opens.
pub fn menu(label: &'static str, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn build(label: &'static str, content: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        let is_open = RwSignal::new(false);
        let toggle =
            move |event| is_open.set(event_target::<Element>(&event).has_attribute("open"));
        view! {
            <details class="menu" data-menu=label on:toggle=toggle>
                <summary>{label}</summary>
                <div class="panel">{move || is_open.get().then(|| untrack(&content))}</div>
            </details>
        }
        .into_any()
    }
    build(label, Box::new(content))
}

/// A choice that closes its menu.
pub fn menu_item(label: impl Into<String>, choose: impl Fn() + 'static) -> AnyView {
    menu_button(label.into().into_any(), Box::new(choose))
}

/// The same with any content.
pub fn menu_button(face: AnyView, choose: Box<dyn Fn()>) -> AnyView {
    let press = move |_| {
        choose();
        close_menu();
    };
    view! { <div class="item"><button type="button" on:click=press>{face}</button></div> }
        .into_any()
}

pub fn file_item(app: App, label: &'static str, mode: OpenMode) -> AnyView {
    let change = move |event| {
        if let Some(picked) = event_target::<HtmlInputElement>(&event).files() {
            files::open(app, &picked, mode);
        }
        close_menu();
    };
    view! {
        <label class="item file">{label} <input type="file" multiple on:change=change /></label>
    }
    .into_any()
}

pub fn folder_item(app: App, label: &'static str) -> AnyView {
    let change = move |event| {
        if let Some(picked) = event_target::<HtmlInputElement>(&event).files() {
            folder::open(app, folder::picked(&picked));
        }
        close_menu();
    };
    let input = view! { <input type="file" prop:webkitdirectory=true on:change=change /> };
    view! { <label class="item file">{label} {input}</label> }.into_any()
}

/// Makes Escape, and a press anywhere else, close the open menu.
pub fn dismiss_menus() {
    fn close_unless_inside(event: &web_sys::Event) {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Node>().ok());
        if let Some(menu) = open_menu()
            && !menu.contains(target.as_ref())
        {
            let _ = menu.remove_attribute("open");
        }
    }
    window_event_listener(ev::pointerdown, |event| close_unless_inside(&event));
    window_event_listener(ev::focusin, |event| close_unless_inside(&event));
    window_event_listener(ev::keydown, |event| {
        if event.key() == "Escape" {
            close_menu();
        }
    });
}

fn open_menu() -> Option<Element> {
    document().query_selector("details.menu[open]").ok()?
}

/// The keyboard's focus goes back to the menu's button.
fn close_menu() {
    let Some(menu) = open_menu() else { return };
    let _ = menu.remove_attribute("open");
    if let Some(summary) = menu.first_element_child() {
        let _ = summary.unchecked_into::<HtmlElement>().focus();
    }
}
