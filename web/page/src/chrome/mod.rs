//! Everything around the panes: the two bars, notices, and the grid that holds the panes.

mod banners;
mod commands;
mod layout;
mod open;
mod options;
mod palette;
mod pipeline_bar;
mod share;
mod splitter;
mod theme;
mod top_bar;
mod welcome;

use leptos::prelude::*;

use crate::state::App;
use crate::widgets;

pub fn page(app: App) -> AnyView {
    widgets::dismiss_menus();
    theme::restore();
    palette::listen_for_key(app);
    let is_embedded = Memo::new(move |_| app.view.read().embed);
    let bars = move || {
        if is_embedded.get() {
            top_bar::embedded_bar(app)
        } else {
            (top_bar::top_bar(app), pipeline_bar::pipeline_bar(app)).into_any()
        }
    };
    view! {
        <header>{bars} {welcome::banner(app)} {banners::banners(app)}</header>
        {layout::layout(app)}
        {widgets::tooltip(app)}
        <div class="toast" role="status">{app.toast}</div>
    }
    .into_any()
}
