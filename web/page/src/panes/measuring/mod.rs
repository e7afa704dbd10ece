//! The views of measured runs: the profile, the sweep, and the verdict on a pinned variant.
//!
//! Each keeps a [`run::Run`] in step with the workspace, and draws what `model::measured` has
//! arranged in the worker.

mod access;
mod cost_table;
mod flames;
mod heat_map;
pub mod likeness;
pub mod profile;
mod run;
mod selection;
pub mod sweep;
mod sweep_results;

use leptos::prelude::*;

pub(super) use selection::line_link;

fn small(text: impl Into<String>) -> AnyView {
    view! { <small>{text.into()}</small> }.into_any()
}

fn failure(text: String) -> AnyView {
    view! { <p class="removed failure" role="alert">{text}</p> }.into_any()
}

pub(super) fn link_button(label: String, press: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" class="link" on:click=move |_| press()>{label}</button> }
        .into_any()
}

/// A share from 0 to 1, as a length in CSS.
fn length(share: f32) -> String {
    format!("{}%", 100.0 * share)
}
