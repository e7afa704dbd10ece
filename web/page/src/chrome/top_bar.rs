//! The first bar: examples, lessons, files, panes, layouts, the theme and sharing.

use leptos::prelude::*;
use link::PaneKind;
use model::gallery::{self, EXAMPLES};
use model::presets::Preset;
use strum::VariantArray;

use super::commands::{self, Command};
use super::{open, palette, theme};
use crate::state::{App, Status};
use crate::widgets::{Icon, icon, icon_button, menu, menu_button, menu_item};
use crate::{export, host, panes, storage};

pub fn top_bar(app: App) -> AnyView {
    view! {
        <div class="bar top">
            {title()}
            <nav aria-label="Main">
                {menu("Examples", move || examples(app))}
                {menu("Lessons", move || panes::lesson_menu(app))}
                {menu("Open", move || open::panel(app))}
                {menu("Export", move || items(commands::exports(app)))}
                {menu("Panes", move || pane_menu(app))}
                {menu("About", about)}
            </nav>
            {layouts(app)}
            <span class="workspace-name" title="The open workspace. Open lists them all.">
                {move || app.save_status.get().name}
            </span>
            {status(app)}
            {profile_button(app)}
            {palette::button(app)}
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

fn layouts(app: App) -> AnyView {
    let shown = Memo::new(move |_| Preset::of(&app.view.read()));
    let tab = move |&preset: &Preset| {
        view! {
            <button
                type="button"
                title=preset.about()
                aria-pressed=move || (shown.get() == Some(preset)).to_string()
                on:click=move |_| commands::arrange(app, preset)
            >
                {preset.to_string()}
            </button>
        }
    };
    view! {
        <div class="tabs layouts" role="group" aria-label="Layout">
            {Preset::VARIANTS.iter().map(tab).collect_view()}
        </div>
    }
    .into_any()
}

fn items(commands: Vec<Command>) -> AnyView {
    commands.into_iter().map(|it| menu_item(it.title, it.run)).collect_view().into_any()
}

fn examples(app: App) -> AnyView {
    let card = move |example: &'static gallery::Example| {
        let picture = host::gallery_picture_url(example.name());
        let face = view! { <img src=picture alt="" loading="lazy" /><span>{example.title}</span> };
        menu_button(face.into_any(), commands::example(app, example).run)
    };
    let group = |examples: &'static [gallery::Example]| {
        let cards = examples.iter().map(card).collect_view();
        view! { <section><h2>{examples[0].topic}</h2><div class="cards">{cards}</div></section> }
    };
    let topics = EXAMPLES.chunk_by(|a, b| a.topic == b.topic);
    view! { <div class="gallery">{topics.map(group).collect_view()}</div> }.into_any()
}

fn pane_menu(app: App) -> AnyView {
    let item = |kind: PaneKind| {
        let (title, about) = panes::describe(kind);
        let add = menu_item(title, move || commands::add_pane(app, kind));
        view! { <div class="line explained">{add}<small>{about}</small></div> }
    };
    let reset = menu_item("Reset the layout", move || commands::arrange(app, Preset::Explore));
    view! { {commands::pane_kinds(app).map(item).collect_view()} <hr /> {reset} }.into_any()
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
                <li><kbd>"Ctrl"</kbd><kbd>"K"</kbd>" finds any action, pass, example or chip."</li>
                <li>
                    "In the editor: "<kbd>"Ctrl"</kbd><kbd>"Space"</kbd>" completes; "
                    <kbd>"F12"</kbd>" goes to a definition; "<kbd>"Ctrl"</kbd><kbd>"F"</kbd>
                    " finds and replaces; "<kbd>"F8"</kbd>" next error; "
                    <kbd>"Esc"</kbd>" then "<kbd>"Tab"</kbd>" leaves it."
                </li>
            </ul>
        </div>
    }
    .into_any()
}
