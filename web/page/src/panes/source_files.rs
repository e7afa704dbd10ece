//! Around the editor: a tab for each file, and what the open file is taken for.

use core_pipeline::{Api, Stage};
use core_source::{FileId, Language, Source};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{Element, WheelEvent};

use crate::edit::Edit;
use crate::state::App;
use crate::widgets::{Icon, button, careful, icon_button, picker, text_field};
use crate::{files, host, storage};

const LANGUAGES: [(Language, &str); 7] = [
    (Language::Glsl, "GLSL"),
    (Language::GlslHeader, "GLSL header"),
    (Language::SpirvAssembly, "SPIR-V text"),
    (Language::SpirvBinary, "SPIR-V binary"),
    (Language::Wgsl, "WGSL"),
    (Language::Nir, "NIR"),
    (Language::ShaderTest, "shader_test"),
];

pub fn tabs(app: App, open: Memo<FileId>) -> AnyView {
    let names = Memo::new(move |_| {
        let embedded = app
            .latest
            .get()
            .report
            .embedded_files
            .iter()
            .map(|file| file.name.clone())
            .collect::<Vec<_>>();
        app.sources
            .read()
            .iter()
            .map(|source| source.name.clone())
            .chain(embedded)
            .collect::<Vec<_>>()
    });
    let tab = move |(index, name): (u32, String)| {
        let is_open = move || (open.get().0 == index).to_string();
        view! { <button type="button" aria-pressed=is_open on:click=move |_| show(app, index)>{name}</button> }
    };
    let add = move || {
        let index = app.sources.read().len();
        if files::has_room(app, index + 1) {
            let is_free = |name: &String| !names.read().contains(name);
            let name = (index + 1..).map(|number| format!("file{number}")).find(is_free);
            app.sources.edit(|sources| sources.push(Source::text(name.unwrap_or_default(), "")));
            show(app, index as u32);
        }
    };
    let strip = NodeRef::<Div>::new();
    Effect::new(move || {
        open.track();
        names.track();
        request_animation_frame(move || {
            _ = strip.try_get_untracked().flatten().map(|strip| keep_open_tab_in_view(&strip))
        });
    });
    // Most mice have no wheel for sideways.
    let scroll = move |event: WheelEvent| {
        if let Some(strip) = strip.get() {
            strip.set_scroll_left(strip.scroll_left() + event.delta_y() as i32);
        }
    };
    view! {
        <div class="tabs" node_ref=strip on:wheel=scroll role="group" aria-label="Files">{move || (0..).zip(names.get()).map(tab).collect_view()}</div>
        {icon_button(Icon::Add, "Add a file", add)}
    }
    .into_any()
}

fn keep_open_tab_in_view(strip: &Element) {
    let Ok(Some(tab)) = strip.query_selector("[aria-pressed=true]") else { return };
    let frame = strip.get_bounding_client_rect();
    let tab = tab.get_bounding_client_rect();
    let excess = (tab.right() - frame.right()).max(0.0).min(tab.left() - frame.left());
    strip.set_scroll_left(strip.scroll_left() + excess.ceil() as i32);
}

fn remove_file(app: App, index: usize) {
    let Some(removed) = app.sources.read().get(index).cloned() else { return };
    storage::checkpoint();
    app.file_keys.write_value().remove(index);
    app.sources.edit(|sources| _ = sources.remove(index));
    show(app, index.saturating_sub(1) as u32);
    host::focus_later(".cm-content");
    app.offer_undo(format!("{} was removed.", removed.name), move || {
        let index = index.min(app.sources.read().len());
        app.sources.edit(|sources| sources.insert(index, removed.clone()));
        show(app, index as u32);
    });
}

fn entry_points(app: App) -> Vec<(String, Stage)> {
    app.latest.get().report.inputs.iter().flat_map(|input| input.entry_points.clone()).collect()
}

fn has_choice_of_entry(app: App) -> bool {
    let has_several =
        app.latest.get().report.inputs.iter().any(|input| input.entry_points.len() > 1);
    has_several || app.options.read().entry.is_some()
}

fn choose_entry(app: App, entry: Option<String>) {
    app.clear_selection();
    app.options.edit(|options| options.entry = entry);
}

/// `None` where there is nothing to choose.
pub fn entry_point_picker(app: App, label: &'static str) -> Option<AnyView> {
    let choices = move || {
        let mut named: Vec<_> = entry_points(app)
            .into_iter()
            .map(|(name, stage)| (Some(name.clone()), format!("{name} ({stage})")))
            .collect();
        let missing = app
            .options
            .get()
            .entry
            .filter(|entry| named.iter().all(|(name, _)| name.as_ref() != Some(entry)));
        named.extend(missing.map(|entry| (Some(entry.clone()), format!("{entry} (not found)"))));
        [(None, "all entry points".to_owned())].into_iter().chain(named).collect()
    };
    let chosen = move || app.options.get().entry;
    has_choice_of_entry(app)
        .then(|| picker(label, choices, chosen, move |entry| choose_entry(app, entry)))
}

/// Asks for an entry point, while the text fails and none that it has is chosen.
fn entry_point_question(app: App) -> Option<AnyView> {
    const MOST_BUTTONS: usize = 12;
    let entries = entry_points(app);
    let chosen = app.options.get().entry;
    let is_chosen = entries.iter().any(|(name, _)| Some(name) == chosen.as_ref());
    let is_in_doubt = app.latest.get().report.is_refused()
        && has_choice_of_entry(app)
        && !entries.is_empty()
        && !is_chosen;
    let choice = |(name, stage): (String, Stage)| {
        button(format!("{name} ({stage})"), move || choose_entry(app, Some(name.clone())))
    };
    let choices =
        is_in_doubt.then(|| entries.into_iter().take(MOST_BUTTONS).map(choice).collect_view())?;
    Some(view! { <div class="question"><b>"Which entry point?"</b>{choices}</div> }.into_any())
}

fn show(app: App, file: u32) {
    app.clear_selection();
    app.view.edit(|view| (view.file, view.stage, view.extra) = (file, None, None));
}

pub fn footer(app: App, file: Memo<FileId>) -> AnyView {
    let input = Memo::new(move |_| {
        app.latest.get().report.inputs.iter().find(|input| input.file == file.get()).cloned()
    });
    let language = move || input.get().map(|input| input.language);
    let source =
        move |look: fn(&Source) -> Source| app.sources.read().get(file.get().index()).map(look);
    // Everything but the text, which is not worth copying.
    let settings = Memo::new(move |_| {
        source(|source| Source {
            language: source.language,
            stage: source.stage,
            ..Source::text(&source.name, "")
        })
    });
    let change = move |change: &dyn Fn(&mut Source)| {
        app.sources.edit(|sources| _ = sources.get_mut(file.get().index()).map(change));
    };
    let rename = move |name: String| {
        app.file_keys.write_value().rename(file.get().index(), &name);
        change(&|source| {
            source.name.clone_from(&name);
            source.pasted = false;
        });
    };

    let languages = move || {
        let named = LANGUAGES.map(|(language, name)| (language, name.to_owned()));
        with_automatic(
            language()
                .and_then(|found| named.iter().find(|row| row.0 == found))
                .map(|row| row.1.clone()),
            named,
        )
    };
    let stages = move || {
        let found =
            input.get().filter(|input| input.stages.len() == 1).map(|input| input.stages[0]);
        with_automatic(
            found.map(|stage| stage.long_name().to_owned()),
            Stage::ALL.map(|stage| (stage, stage.long_name().to_owned())),
        )
    };
    let dialects = move || {
        let name = |api| if api == Api::Vulkan { "Vulkan" } else { "OpenGL" }.to_owned();
        with_automatic(
            Some(name(app.latest.get().report.api)),
            [Api::Vulkan, Api::OpenGl].map(|api| (api, name(api))),
        )
    };
    let set_stage = move |stage| change(&|source| source.stage = stage);
    let is_glsl = Memo::new(move |_| language() == Some(Language::Glsl));
    let takes_stage =
        Memo::new(move |_| matches!(language(), Some(Language::Glsl | Language::Wgsl)));
    let stage_picker = move || {
        picker(
            "Stage of this file",
            stages,
            move || settings.get().and_then(|source| source.stage),
            set_stage,
        )
    };
    let dialect_picker = move || {
        picker(
            "Dialect",
            dialects,
            move || app.options.read().api,
            move |api| app.options.edit(|options| options.api = api),
        )
    };
    let is_ambiguous = Memo::new(move |_| {
        is_glsl.get() && input.get().is_some_and(|input| input.stages.is_empty())
    });
    let ask = move || {
        let choices =
            Stage::ALL.map(|stage| button(stage.long_name(), move || set_stage(Some(stage))));
        view! { <div class="question"><b>"Which stage is this shader?"</b>{Vec::from(choices)}</div> }
    };
    let remove = move || remove_file(app, file.get().index());
    let has_entries = Memo::new(move |_| has_choice_of_entry(app));
    let may_remove = Memo::new(move |_| settings.read().is_some() && app.sources.read().len() > 1);
    let name = Signal::derive(move || settings.get().map(|source| source.name).unwrap_or_default());
    view! {
        {move || is_ambiguous.get().then(ask)}
        {move || entry_point_question(app)}
        <div class="foot">
            {text_field("File name", name, rename)}
            {picker("Language", languages, move || settings.get().and_then(|source| source.language), move |language| change(&|source| source.language = language))}
            {move || takes_stage.get().then(stage_picker)}
            {move || is_glsl.get().then(dialect_picker)}
            {move || has_entries.get().then(|| untrack(|| entry_point_picker(app, "Entry point of this file")))}
            {move || may_remove.get().then(|| careful(icon_button(Icon::Bin, "Remove this file", remove)))}
        </div>
    }
    .into_any()
}

/// Puts first the choice of leaving it to the compiler, labelled with what that gave.
fn with_automatic<T>(
    found: Option<String>,
    choices: impl IntoIterator<Item = (T, String)>,
) -> Vec<(Option<T>, String)> {
    let automatic = found.map_or("automatic".to_owned(), |found| format!("{found} (auto)"));
    [(None, automatic)]
        .into_iter()
        .chain(choices.into_iter().map(|(value, label)| (Some(value), label)))
        .collect()
}
