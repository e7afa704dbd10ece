//! The first bar: examples, lessons, files, panes, the theme and sharing.

use core_pipeline::Family;
use leptos::prelude::*;
use link::{PaneKind, View};
use model::gallery::{self, EXAMPLES, LESSONS};
use model::layout::add_pane;
use strum::VariantArray;

use super::{open, theme};
use crate::edit::Edit;
use crate::persistence::Origin;
use crate::state::{App, Status};
use crate::widgets::{Icon, icon, icon_button, menu, menu_item};
use crate::{export, host, panes, persistence, storage};

pub fn top_bar(app: App) -> AnyView {
    view! {
        <div class="bar top">
            {title()}
            <nav aria-label="Main">
                {menu("Examples", move || examples(app))}
                {menu("Lessons", move || lessons(app))}
                {menu("Open", move || open::panel(app))}
                {menu("Export", move || exports(app))}
                {menu("Panes", move || pane_menu(app))}
                {menu("About", about)}
            </nav>
            <span class="workspace-name" title="The open workspace. Open lists them all.">
                {move || app.save_status.get().name}
            </span>
            {status(app)}
            {profile_button(app)}
            {icon_button(Icon::Theme, "Switch between light and dark", theme::switch)}
            {super::share::share_menu(app)}
        </div>
    }
    .into_any()
}

/// All that a frame in another page has in place of both bars.
pub fn embedded_bar(app: App) -> AnyView {
    // Made on demand, since a link costs a compression.
    let address = RwSignal::new(storage::home());
    let refresh = move || {
        let mut workspace = export::shareable(app);
        workspace.view.embed = false;
        address.set(export::url(&workspace));
    };
    view! {
        <div class="bar top">
            {title()} {status(app)}
            <a
                href=address
                target="_blank"
                rel="noopener"
                on:pointerenter=move |_| refresh()
                on:focus=move |_| refresh()
            >
                "Open in Shaderscope"
            </a>
        </div>
    }
    .into_any()
}

fn profile_button(app: App) -> AnyView {
    let (title, about) = panes::describe(PaneKind::Profile);
    let open = move |_| app.show_pane(PaneKind::Profile, |_| ());
    view! { <button type="button" class="profile" title=about on:click=open>{title}</button> }
        .into_any()
}

fn title() -> AnyView {
    view! { <h1>{icon(Icon::Logo)}"Shaderscope"</h1> }.into_any()
}

fn status(app: App) -> AnyView {
    let text = move || match app.status.get() {
        Status::Error => "Not compiled".to_owned(),
        _ if app.last_good.get().report.targets.is_empty() => "Compiling…".to_owned(),
        _ => format!("{:.0} ms", app.last_good.get().milliseconds),
    };
    let has_failed = Memo::new(move |_| app.status.get() == Status::Error);
    view! {
        <span class="status" class:failed=has_failed title="The time to compile for both chips">
            {text}
        </span>
    }
    .into_any()
}

fn examples(app: App) -> AnyView {
    let group = |examples: &'static [gallery::Example]| {
        let item = |example: &'static gallery::Example| {
            menu_item(example.title, move || {
                persistence::visit(app, example.title, Origin::Example, example.workspace())
            })
        };
        let items = examples.iter().map(item).collect_view();
        view! { <section><h2>{examples[0].topic}</h2>{items}</section> }
    };
    let topics = EXAMPLES.chunk_by(|a, b| a.topic == b.topic);
    view! { <div class="gallery">{topics.map(group).collect_view()}</div> }.into_any()
}

fn lessons(app: App) -> AnyView {
    let item = |(index, &markdown): (usize, &&'static str)| {
        menu_item(format!("{}. {}", index + 1, gallery::title_of(markdown)), move || {
            panes::start_lesson(app, markdown)
        })
    };
    let write = menu_item("Write a lesson of your own…", move || panes::write_lesson(app));
    view! { {LESSONS.iter().enumerate().map(item).collect_view()} <hr /> {write} }.into_any()
}

fn exports(app: App) -> AnyView {
    let assembly = [Family::Gcn, Family::R600].map(|family| {
        menu_item(format!("Assembly for {}", app.chips.get().of(family)), move || {
            export::assembly(app, family)
        })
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
        let add = move || {
            // A second lesson pane would only repeat the first.
            if kind == PaneKind::Lesson {
                return app.show_pane(kind, |_| ());
            }
            app.view.edit(|view| add_pane(view, kind));
            if let Some(newest) = app.view.read().panes().map(|pane| pane.key.0).max() {
                host::reveal_later(&panes::selector(newest));
            }
        };
        view! { <div class="line explained">{menu_item(title, add)}<small>{about}</small></div> }
    };
    let reset = move || app.view.edit(|view| view.columns = View::default().columns);
    let kinds = PaneKind::VARIANTS
        .iter()
        .filter(|&&kind| kind != PaneKind::Lesson || app.lesson.read().is_some());
    view! { {kinds.map(item).collect_view()} <hr /> {menu_item("Reset the layout", reset)} }
        .into_any()
}

fn about() -> AnyView {
    view! {
        <div class="prose about">
            <p>
                <b>"Shaderscope "{env!("CARGO_PKG_VERSION")}</b>
                " is an independent compiler modelled on Mesa. It has Mesa's passes, names and"
                " dumps, but none of its code, so its output is not what a driver makes. "
                {gallery::CLOSENESS}
            </p>
            <p>"Everything runs in this browser. Nothing that you type is sent anywhere."</p>
            <h2>"Keys"</h2>
            <ul>
                <li>
                    "In a listing: "<kbd>"↑"</kbd><kbd>"↓"</kbd>" select a line, "
                    <kbd>"Shift"</kbd>" extends, "<kbd>"/"</kbd>" finds."
                </li>
                <li>
                    <kbd>"←"</kbd><kbd>"→"</kbd>" step through the passes that changed something."
                </li>
                <li>
                    "In the editor: "<kbd>"F8"</kbd>" next error; "
                    <kbd>"Esc"</kbd>" then "<kbd>"Tab"</kbd>" leaves it."
                </li>
            </ul>
        </div>
    }
    .into_any()
}
