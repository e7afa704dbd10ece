//! Buttons, tick boxes, pickers and text fields.
//!
//! Each boxes its handler and builds its view in a function without type parameters, which keeps
//! the module small.

use std::cell::Cell;

use leptos::prelude::*;

use super::{Icon, icon};

type Handler<T> = Box<dyn Fn(T)>;

pub fn button(label: impl Into<String>, press: impl Fn() + 'static) -> AnyView {
    fn build(label: String, press: Box<dyn Fn()>) -> AnyView {
        view! { <button type="button" on:click=move |_| press()>{label}</button> }.into_any()
    }
    build(label.into(), Box::new(press))
}

pub fn icon_button(glyph: Icon, label: &'static str, press: impl Fn() + 'static) -> AnyView {
    build_icon_button(glyph, label, None, Box::new(press))
}

pub fn icon_toggle(
    glyph: Icon,
    label: &'static str,
    is_on: Signal<bool>,
    set: impl Fn(bool) + 'static,
) -> AnyView {
    build_icon_button(glyph, label, Some(is_on), Box::new(move || set(!is_on.get_untracked())))
}

fn build_icon_button(
    glyph: Icon,
    label: &'static str,
    is_on: Option<Signal<bool>>,
    press: Box<dyn Fn()>,
) -> AnyView {
    let pressed = move || is_on.map(|is_on| is_on.get().to_string());
    view! {
        <button
            type="button"
            class="tool"
            title=label
            aria-label=label
            aria-pressed=pressed
            on:click=move |_| press()
        >
            {icon(glyph)}
        </button>
    }
    .into_any()
}

/// For a button that takes something away. Its neighbour then moves under the pointer, so the
/// second click of a double click must do nothing. Not every browser counts that click as the
/// second, since its target is another.
pub fn single_click(button: AnyView) -> AnyView {
    const DOUBLE_CLICK_MS: f64 = 500.0;
    thread_local! {
        static LAST_CLICK: Cell<Option<(f64, [i32; 2])>> = const { Cell::new(None) };
    }
    let drop_repeat = |event: web_sys::MouseEvent| {
        let is_by_key = event.detail() == 0;
        let now = event.time_stamp();
        let place = [event.client_x(), event.client_y()];
        let last = LAST_CLICK.replace(Some((now, place)));
        let is_repeat = last
            .is_some_and(|(time, last_place)| now - time < DOUBLE_CLICK_MS && last_place == place);
        if event.detail() > 1 || (is_repeat && !is_by_key) {
            event.stop_propagation();
        }
    };
    view! { <span class="single-click" on:click:capture=drop_repeat>{button}</span> }.into_any()
}

pub fn checkbox(
    label: impl Into<String>,
    is_on: Signal<bool>,
    set: impl Fn(bool) + 'static,
) -> AnyView {
    fn build(label: String, is_on: Signal<bool>, set: Handler<bool>) -> AnyView {
        let change = move |event| set(event_target_checked(&event));
        view! {
            <label class="tick">
                <input type="checkbox" prop:checked=is_on on:change=change />
                {label}
            </label>
        }
        .into_any()
    }
    build(label.into(), is_on, Box::new(set))
}

/// Reports the text on every keystroke.
pub fn text_field(
    label: impl Into<String>,
    text: Signal<String>,
    set: impl Fn(String) + 'static,
) -> AnyView {
    fn build(label: String, text: Signal<String>, set: Handler<String>) -> AnyView {
        view! {
            <input
                type="text"
                aria-label=label.clone()
                placeholder=label
                spellcheck="false"
                prop:value=text
                on:input=move |event| set(event_target_value(&event))
            />
        }
        .into_any()
    }
    build(label.into(), text, Box::new(set))
}

/// Reports a number once it is typed in full.
pub fn number_field(label: String, value: Signal<f64>, set: impl Fn(f64) + 'static) -> AnyView {
    build_number_field(label, value, Box::new(set))
}

fn build_number_field(label: String, value: Signal<f64>, set: Handler<f64>) -> AnyView {
    let shown = Memo::new(move |_| value.get());
    let change = move |event| {
        // A field that is removed while it has the focus reports one last change.
        if shown.try_get_untracked().is_none() {
            return;
        }
        let field = event_target::<web_sys::HtmlInputElement>(&event);
        if let Some(number) = field.value().parse().ok().filter(|number: &f64| number.is_finite()) {
            set(number);
        }
        // The number may have been refused, or brought into range.
        field.set_value_as_number(shown.get_untracked());
    };
    view! {
        <input
            type="number"
            step="any"
            aria-label=label.clone()
            title=label
            prop:value=shown
            on:change=change
        />
    }
    .into_any()
}

/// A drop-down list. `choices` gives each value with its label.
pub fn picker<T: PartialEq + 'static>(
    label: &'static str,
    choices: impl Fn() -> Vec<(T, String)> + Copy + Send + Sync + 'static,
    chosen: impl Fn() -> T + Send + Sync + 'static,
    choose: impl Fn(T) + 'static,
) -> AnyView {
    let rows = Memo::new(move |_| {
        let chosen = chosen();
        choices().into_iter().map(|(value, label)| (label, value == chosen)).collect()
    });
    let choose_at = move |index| {
        if let Some((value, _)) = choices().into_iter().nth(index) {
            choose(value);
        }
    };
    build_picker(label, rows, Box::new(choose_at))
}

fn build_picker(
    label: &'static str,
    rows: Memo<Vec<(String, bool)>>,
    choose: Handler<usize>,
) -> AnyView {
    let option = |(label, is_chosen): (String, bool)| {
        view! { <option prop:selected=is_chosen>{label}</option> }
    };
    let change = move |event| {
        choose(event_target::<web_sys::HtmlSelectElement>(&event).selected_index() as usize)
    };
    let node = NodeRef::<leptos::html::Select>::new();
    // Adding an option makes the browser choose afresh, so the choice is set once all of them are
    // there.
    Effect::new(move || {
        let chosen = rows.read().iter().position(|&(_, is_chosen)| is_chosen).unwrap_or(0);
        if let Some(select) = node.get() {
            select.set_selected_index(chosen as i32);
        }
    });
    view! {
        <select node_ref=node aria-label=label title=label on:change=change>
            {move || rows.get().into_iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}
