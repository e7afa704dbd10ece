//! The first bar: examples, lessons, files, panes, the theme and sharing.

use base::Family;
use leptos::prelude::*;
use link::{PaneKind, View};
use model::gallery::{self, EXAMPLES, LESSONS};
use model::script::add_pane;
use strum::VariantArray;

use crate::files::Arrival;
use crate::state::{App, Status};
use crate::widgets::{Icon, button, file_item, icon, icon_button, menu, menu_item, text_field};
use crate::{export, panes, persistence};

const THEME: &str = "theme";

pub fn top_bar(app: App) -> AnyView {
    view! {
        <div class="bar top">
            {title()}
            <nav aria-label="Main">
                {menu("Examples", move || examples(app))} {menu("Lessons", move || lessons(app))}
                {menu("Open", move || open(app))} {menu("Export", move || exports(app))}
                {menu("Panes", move || pane_menu(app))} {menu("About", about)}
            </nav>
            {status(app)}
            {icon_button(Icon::Theme, "Switch between light and dark", switch_theme)}
            {super::share::share_menu(app)}
        </div>
    }
    .into_any()
}

pub fn embedded_bar(app: App) -> AnyView {
    // Made on demand, since a link costs a compression.
    let address = RwSignal::new(persistence::home());
    let refresh = move || {
        let mut workspace = export::shareable(app);
        workspace.view.embed = false;
        address.set(export::url(&workspace));
    };
    view! {
        <div class="bar top">
            {title()} {status(app)}
            <a href=address target="_blank" rel="noopener" on:pointerenter=move |_| refresh() on:focus=move |_| refresh()>
                "Open in Shaderscope"
            </a>
        </div>
    }
    .into_any()
}

fn title() -> AnyView {
    view! { <h1>{icon(Icon::Logo)}"Shaderscope"</h1> }.into_any()
}

fn status(app: App) -> AnyView {
    let text = move || match app.status.get() {
        Status::Error => "Not compiled".to_owned(),
        _ if app.good.get().report.targets.is_empty() => "Compiling…".to_owned(),
        _ => format!("{:.0} ms", app.good.get().milliseconds),
    };
    let has_failed = Memo::new(move |_| app.status.get() == Status::Error);
    view! { <span class="status" class:failed=has_failed title="The time to compile for both chips">{text}</span> }
        .into_any()
}

fn set_theme(theme: &str) {
    let _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
}

pub fn restore_theme() {
    persistence::preference(THEME).inspect(|theme| set_theme(theme));
}

fn switch_theme() {
    let chosen = document().document_element().and_then(|root| root.get_attribute("data-theme"));
    let system_is_dark =
        window().match_media("(prefers-color-scheme: dark)").ok().flatten().is_some_and(|query| query.matches());
    let theme = if chosen.map_or(system_is_dark, |theme| theme == "dark") { "light" } else { "dark" };
    set_theme(theme);
    persistence::set_preference(THEME, theme);
}

fn examples(app: App) -> AnyView {
    let group = |examples: &'static [gallery::Example]| {
        let item = |example: &'static gallery::Example| {
            menu_item(example.title, move || persistence::visit(app, example.workspace()))
        };
        view! { <section><h2>{examples[0].topic}</h2>{examples.iter().map(item).collect_view()}</section> }
    };
    view! { <div class="gallery">{EXAMPLES.chunk_by(|a, b| a.topic == b.topic).map(group).collect_view()}</div> }
        .into_any()
}

fn lessons(app: App) -> AnyView {
    let item = |(index, &markdown): (usize, &&'static str)| {
        menu_item(format!("{}. {}", index + 1, gallery::title_of(markdown)), move || panes::start_lesson(app, markdown))
    };
    let write = menu_item("Write a lesson of your own…", move || panes::write_lesson(app));
    view! { {LESSONS.iter().enumerate().map(item).collect_view()} <hr /> {write} }.into_any()
}

fn open(app: App) -> AnyView {
    let names = RwSignal::new(persistence::saved_names());
    let new_name = RwSignal::new(String::new());
    let saved = move |name: String| {
        let stored = StoredValue::new(name.clone());
        let open = move || {
            persistence::saved(&stored.get_value()).into_iter().for_each(|saved| persistence::visit(app, saved))
        };
        let delete = move || {
            persistence::forget(&stored.get_value());
            names.set(persistence::saved_names());
        };
        view! { <div class="line">{menu_item(name, open)}{icon_button(Icon::Close, "Delete this workspace", delete)}</div> }
    };
    let save = move || {
        let name = Some(new_name.get().trim().to_owned()).filter(|name| !name.is_empty());
        if !persistence::save_as(name.as_deref().unwrap_or("Untitled"), &app.workspace()) {
            app.warn("The browser's storage is full or blocked. Share makes a link or a file instead.");
        }
        names.set(persistence::saved_names());
    };
    view! {
        {menu_item("New shader", move || persistence::visit(app, gallery::blank()))}
        {file_item(app, "Open files…", Arrival::Replace)}
        {file_item(app, "Add files to this pipeline…", Arrival::Join)}
        {menu_item("Open a log from Mesa…", move || app.view.update(|view| model::script::ensure_pane(view, PaneKind::Log).maximised = true))}
        <h2>"Kept in this browser"</h2>
        {move || names.get().into_iter().map(saved).collect_view()}
        <div class="line">{text_field("Workspace name", new_name.into(), move |name| new_name.set(name))}{button("Save", save)}</div>
    }
    .into_any()
}

fn exports(app: App) -> AnyView {
    let assembly = [Family::Gcn, Family::R600].map(|family| {
        menu_item(format!("Assembly for {}", app.chips.get().of(family)), move || export::assembly(app, family))
    });
    view! {
        {menu_item("Bug report (Markdown)", move || export::bug_report(app))}
        {menu_item("Test for piglit (.shader_test)", move || export::shader_test(app))}
        {menu_item("SPIR-V binaries", move || export::spirv(app))}
        {Vec::from(assembly)}
    }
    .into_any()
}

fn pane_menu(app: App) -> AnyView {
    let item = |&kind: &PaneKind| {
        let (title, about) = panes::describe(kind);
        view! { <div class="line explained">{menu_item(title, move || add_pane(&mut app.view.write(), kind))}<small>{about}</small></div> }
    };
    let reset = move || app.view.update(|view| view.columns = View::default().columns);
    let kinds = PaneKind::VARIANTS.iter().filter(|&&kind| kind != PaneKind::Lesson);
    view! { {kinds.map(item).collect_view()} <hr /> {menu_item("Reset the layout", reset)} }.into_any()
}

fn about() -> AnyView {
    view! {
        <div class="prose about">
            <p>
                <b>"Shaderscope "{env!("CARGO_PKG_VERSION")}</b>
                " is an independent compiler modelled on Mesa. It has Mesa's passes, names and dumps, but none of its code,"
                " so its output is not what a driver makes. "{gallery::CLOSENESS}
            </p>
            <p>"Everything runs in this browser. Nothing that you type is sent anywhere."</p>
            <h2>"Keys"</h2>
            <ul>
                <li>"In a listing: "<kbd>"↑"</kbd><kbd>"↓"</kbd>" select a line, "<kbd>"Shift"</kbd>" extends, "<kbd>"/"</kbd>" finds."</li>
                <li><kbd>"←"</kbd><kbd>"→"</kbd>" step through the passes that changed something."</li>
                <li>"In the editor: "<kbd>"F8"</kbd>" next error; "<kbd>"Esc"</kbd>" then "<kbd>"Tab"</kbd>" leaves it."</li>
            </ul>
        </div>
    }
    .into_any()
}
