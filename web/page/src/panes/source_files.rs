//! Around the editor: a tab for each file, and what the open file is taken for.

use base::{Api, FileId, Language, Source, Stage};
use leptos::prelude::*;

use crate::state::App;
use crate::widgets::{Icon, button, icon_button, picker, text_field};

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
        let embedded = app.latest.get().report.embedded_files.iter().map(|file| file.name.clone()).collect::<Vec<_>>();
        app.sources.read().iter().map(|source| source.name.clone()).chain(embedded).collect::<Vec<_>>()
    });
    let tab = move |(index, name): (u32, String)| {
        let is_open = move || (open.get().0 == index).to_string();
        view! { <button type="button" aria-pressed=is_open on:click=move |_| show(app, index)>{name}</button> }
    };
    let add = move || {
        let index = app.sources.read().len();
        app.sources.write().push(Source::text(format!("file{}", index + 1), ""));
        show(app, index as u32);
    };
    view! {
        <div class="tabs" role="group" aria-label="Files">{move || (0..).zip(names.get()).map(tab).collect_view()}</div>
        {icon_button(Icon::Add, "Add a file", add)}
    }
    .into_any()
}

fn show(app: App, file: u32) {
    app.clear_selection();
    app.view.update(|view| (view.file, view.stage, view.extra) = (file, None, None));
}

pub fn footer(app: App, file: Memo<FileId>) -> AnyView {
    let input =
        Memo::new(move |_| app.latest.get().report.inputs.iter().find(|input| input.file == file.get()).cloned());
    let language = move || input.get().map(|input| input.language);
    let source = move |look: fn(&Source) -> Source| app.sources.read().get(file.get().index()).map(look);
    // Everything but the text, which is not worth copying.
    let settings = Memo::new(move |_| {
        source(|source| Source { language: source.language, stage: source.stage, ..Source::text(&source.name, "") })
    });
    let change = move |change: &dyn Fn(&mut Source)| {
        app.sources.write().get_mut(file.get().index()).into_iter().for_each(change)
    };

    let languages = move || {
        let named = LANGUAGES.map(|(language, name)| (language, name.to_owned()));
        with_automatic(
            language().and_then(|found| named.iter().find(|row| row.0 == found)).map(|row| row.1.clone()),
            named,
        )
    };
    let stages = move || {
        let found = input.get().filter(|input| input.stages.len() == 1).map(|input| input.stages[0]);
        with_automatic(
            found.map(|stage| stage.long_name().to_owned()),
            Stage::ALL.map(|stage| (stage, stage.long_name().to_owned())),
        )
    };
    let dialects = move || {
        let name = |api| if api == Api::Vulkan { "Vulkan" } else { "OpenGL" }.to_owned();
        with_automatic(Some(name(app.latest.get().report.api)), [Api::Vulkan, Api::OpenGl].map(|api| (api, name(api))))
    };
    let set_stage = move |stage| change(&|source| source.stage = stage);
    let is_glsl = Memo::new(move |_| language() == Some(Language::Glsl));
    let takes_stage = Memo::new(move |_| matches!(language(), Some(Language::Glsl | Language::Wgsl)));
    let stage_picker =
        move || picker("Stage of this file", stages, move || settings.get().and_then(|source| source.stage), set_stage);
    let dialect_picker =
        move || picker("Dialect", dialects, move || app.options.read().api, move |api| app.options.write().api = api);
    let is_ambiguous = Memo::new(move |_| is_glsl.get() && input.get().is_some_and(|input| input.stages.is_empty()));
    let ask = move || {
        let choices = Stage::ALL.map(|stage| button(stage.long_name(), move || set_stage(Some(stage))));
        view! { <div class="question"><b>"Which stage is this shader?"</b>{Vec::from(choices)}</div> }
    };
    let remove = move || {
        app.sources.write().remove(file.get().index());
        show(app, 0);
    };
    let may_remove = Memo::new(move |_| settings.read().is_some() && app.sources.read().len() > 1);
    let name = Signal::derive(move || settings.get().map(|source| source.name).unwrap_or_default());
    view! {
        {move || is_ambiguous.get().then(ask)}
        <div class="foot">
            {text_field("File name", name, move |name| change(&|source| source.name.clone_from(&name)))}
            {picker("Language", languages, move || settings.get().and_then(|source| source.language), move |language| change(&|source| source.language = language))}
            {move || takes_stage.get().then(stage_picker)}
            {move || is_glsl.get().then(dialect_picker)}
            {move || may_remove.get().then(|| icon_button(Icon::Close, "Remove this file", remove))}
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
    [(None, automatic)].into_iter().chain(choices.into_iter().map(|(value, label)| (Some(value), label))).collect()
}
