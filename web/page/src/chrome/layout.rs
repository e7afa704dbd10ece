//! Columns of panes, with splitters between them.
//!
//! Columns and panes are known by their keys, so each keeps its state while others come and go.

use leptos::prelude::*;
use link::Column;

use super::splitter::{Border, splitter};
use crate::panes::pane;
use crate::state::App;

pub fn layout(app: App) -> AnyView {
    let keys = Memo::new(move |_| {
        app.view.read().columns.iter().map(|column| column.key.0).collect::<Vec<_>>()
    });
    let hint = || view! { <p class="empty">"No pane is open. Add one from the Panes menu."</p> };
    view! {
        <main class:focused=move || app.view.read().panes().any(|pane| pane.maximised)>
            <For
                each=move || keys.get()
                key=|&key| key
                children=move |key| column(app, key, keys)
            />
            {move || keys.read().is_empty().then(hint)}
        </main>
    }
    .into_any()
}

fn column(app: App, key: u32, all_keys: Memo<Vec<u32>>) -> AnyView {
    let is_this = move |column: &&Column| column.key.0 == key;
    let panes = Memo::new(move |_| {
        let view = app.view.read();
        let panes = view.columns.iter().filter(is_this).flat_map(|column| &column.panes);
        panes.map(|pane| (pane.key.0, pane.kind)).collect::<Vec<_>>()
    });
    let cell = move |(key, kind)| {
        let is_first = Memo::new(move |_| panes.read().first() == Some(&(key, kind)));
        let splitter = move || (!is_first.get()).then(|| splitter(app, Border::Above(key)));
        (splitter, pane(app, key, kind))
    };
    let is_first = Memo::new(move |_| all_keys.read().first() == Some(&key));
    let share = move || {
        let share = app.view.read().columns.iter().find(is_this).map(|column| column.share);
        share.unwrap_or(1).max(1).to_string()
    };
    view! {
        {move || (!is_first.get()).then(|| splitter(app, Border::LeftOf(key)))}
        <div class="column" style=("--share", share)>
            <For each=move || panes.get() key=|&cell| cell children=cell />
        </div>
    }
    .into_any()
}
