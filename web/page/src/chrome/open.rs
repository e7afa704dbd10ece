//! The Open menu: new shaders and files, the workspaces that the browser keeps, and the open one's
//! history.

use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::PaneKind;
use model::gallery;
use web_sys::KeyboardEvent;

use crate::files::OpenMode;
use crate::persistence::{self, Origin};
use crate::state::App;
use crate::storage::{self, Kept, Library, Version};
use crate::widgets::{
    Icon, button, file_item, folder_item, icon_button, menu_item, single_click, text_field,
};

#[derive(Clone, Copy)]
struct Menu {
    app: App,
    library: RwSignal<Library>,
    /// The id of the workspace whose name is being typed.
    renaming: RwSignal<Option<String>>,
}

pub fn panel(app: App) -> AnyView {
    let this = Menu { app, library: RwSignal::default(), renaming: RwSignal::default() };
    this.refresh_after(async {});
    let kept = move || {
        let rows = this.library.get().workspaces.into_iter().filter(|kept| !kept.is_deleted);
        let rows: Vec<_> = rows.map(|kept| this.row(kept)).collect();
        let hint =
            rows.is_empty().then(|| view! { <small>"Whatever you change is kept here."</small> });
        (rows, hint)
    };
    view! {
        {menu_item("New shader", move || new_shader(app))}
        {file_item(app, "Open files…", OpenMode::Replace)}
        {folder_item(app, "Open a folder…")}
        <small>"GLSL, HLSL, Slang, WGSL, SPIR-V or NIR"</small>
        {file_item(app, "Add files to this pipeline…", OpenMode::Join)}
        {menu_item("Open a log from Mesa…", move || show_log(app))}
        <h2>"Save a copy"</h2>
        {this.save_field()}
        <h2>"Kept in this browser"</h2>
        {kept} {move || this.deleted()} {move || this.history()}
    }
    .into_any()
}

pub fn show_log(app: App) {
    app.show_pane(PaneKind::Log, |pane| pane.maximised = true);
}

pub fn new_shader(app: App) {
    persistence::visit(app, "Untitled", Origin::Example, gallery::blank());
}

impl Menu {
    /// Lists the workspaces afresh, once storage has made a change.
    fn refresh_after(self, change: impl Future<Output = ()> + 'static) {
        spawn_local(async move {
            change.await;
            let json = storage::list().await.as_string().unwrap_or_default();
            // The menu may have closed by now.
            self.library.try_set(serde_json::from_str(&json).unwrap_or_default());
        });
    }

    fn save_field(self) -> AnyView {
        let name = RwSignal::new(String::new());
        let save = move || {
            match name.get().trim() {
                "" => storage::save_copy(&self.app.save_status.get().name),
                typed => storage::save_copy(typed),
            }
            name.set(String::new());
            self.refresh_after(async {});
        };
        let press = move |event: KeyboardEvent| {
            if event.key() == "Enter"
                && event_target::<web_sys::Element>(&event).tag_name() == "INPUT"
            {
                save();
            }
        };
        let field = text_field("Workspace name", name.into(), move |typed| name.set(typed));
        view! { <div class="line" on:keydown=press>{field}{button("Save", save)}</div> }.into_any()
    }

    fn row(self, kept: Kept) -> AnyView {
        let app = self.app;
        let id = StoredValue::new(kept.id.clone());
        let is_open = move || app.save_status.read().id == *id.read_value();
        let delete = move || {
            if is_open() {
                new_shader(app);
            }
            self.refresh_after(storage::set_deleted(id.get_value(), true));
        };
        let name = move || {
            if self.renaming.get() == Some(id.get_value()) {
                self.name_field(id.get_value(), kept.name.clone())
            } else {
                menu_item(kept.name.clone(), move || {
                    spawn_local(persistence::open_kept(app, id.get_value()))
                })
            }
        };
        let rename = move || self.renaming.set(Some(id.get_value()));
        view! {
            <div
                class="kept"
                data-workspace=kept.id
                aria-current=move || is_open().then_some("true")
            >
                {name}
                {icon_button(Icon::Rename, "Rename this workspace", rename)}
                {single_click(icon_button(Icon::Bin, "Delete this workspace", delete))}
                <small>
                    {move || is_open().then_some("Open now · ")}{kept.when}" · "{kept.summary}
                </small>
            </div>
        }
        .into_any()
    }

    fn name_field(self, id: String, name: String) -> AnyView {
        let input = NodeRef::<Input>::new();
        Effect::new(move || {
            if let Some(input) = input.get() {
                let _ = input.focus();
                input.select();
            }
        });
        let rename = move |event| {
            let name = event_target_value(&event).trim().to_owned();
            if !name.is_empty() {
                self.refresh_after(storage::rename(id.clone(), name));
            }
        };
        // Leaving the field is what makes the browser report its change.
        let old_name = name.clone();
        let press = move |event: KeyboardEvent| match event.key().as_str() {
            "Enter" => crate::host::focus_later("[data-menu=Open] > summary"),
            "Escape" => event_target::<web_sys::HtmlInputElement>(&event).set_value(&old_name),
            _ => {}
        };
        let finish = move |_| {
            self.renaming.try_set(None);
        };
        view! {
            <input
                type="text"
                node_ref=input
                aria-label="New name"
                value=name
                on:change=rename
                on:keydown=press
                on:blur=finish
            />
        }
        .into_any()
    }

    fn deleted(self) -> Option<AnyView> {
        let row = |Kept { id, name, .. }| {
            let undo =
                button("Undo", move || self.refresh_after(storage::set_deleted(id.clone(), false)));
            view! { <div class="line deleted"><s>{name}</s>{single_click(undo)}</div> }
        };
        let deleted = self.library.get().workspaces.into_iter().filter(|kept| kept.is_deleted);
        let rows: Vec<_> = deleted.map(row).collect();
        let erase = move || {
            if window().confirm_with_message("Erase the deleted workspaces for good?") == Ok(true) {
                self.refresh_after(storage::prune(true));
            }
        };
        (!rows.is_empty()).then(|| {
            view! {
                <h2>"Deleted"</h2>
                {rows}
                <div class="line deleted">
                    <small>"Erased after 30 days"</small>
                    {single_click(button("Erase now", erase))}
                </div>
            }
            .into_any()
        })
    }

    fn history(self) -> Option<AnyView> {
        let row = |Version { number, summary, when }| {
            let restore = menu_item(format!("Restore {when}"), move || {
                spawn_local(persistence::restore(self.app, number))
            });
            view! { <div class="kept version">{restore}<small>{summary}</small></div> }
        };
        let rows: Vec<_> = self.library.get().history.into_iter().map(row).collect();
        (!rows.is_empty())
            .then(|| view! { <h2>"History of the open workspace"</h2>{rows} }.into_any())
    }
}
