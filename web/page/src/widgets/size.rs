//! An element's size as a signal.

use leptos::html::Div;
use leptos::prelude::*;

use crate::host::{self, callback};

/// The width and the height inside the element's scroll bars; a guess until it has been laid out.
pub fn size_of(node: NodeRef<Div>) -> RwSignal<(f64, f64)> {
    let size = RwSignal::new((400.0, 400.0));
    Effect::new(move || {
        let Some(element) = node.get() else { return };
        let report = callback::<dyn Fn(f64, f64)>(move |width, height| {
            size.try_set((width, height));
        });
        let unwatch = StoredValue::new_local(host::watch_size(&element, report));
        on_cleanup(move || {
            unwatch.try_with_value(|unwatch| unwatch.call0(&wasm_bindgen::JsValue::NULL));
        });
    });
    size
}
