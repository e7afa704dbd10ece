//! Below the editor: the open file's name, and what it is taken for. Its language, stage, dialect
//! and entry point are inferred unless the user chooses them here.

use core_pipeline::{Api, Stage};
use core_source::{FileId, Language, Source};
use leptos::prelude::*;
use request::InputInfo;

use super::source_files::remove_file;
use crate::edit::Edit;
use crate::state::App;
use crate::widgets::{Icon, button, icon_button, picker, single_click, text_field};

const LANGUAGES: [(Language, &str); 7] = [
    (Language::Glsl, "GLSL"),
    (Language::GlslHeader, "GLSL header"),
    (Language::SpirvAssembly, "SPIR-V text"),
    (Language::SpirvBinary, "SPIR-V binary"),
    (Language::Wgsl, "WGSL"),
    (Language::Nir, "NIR"),
    (Language::ShaderTest, "shader_test"),
];
const DIALECTS: [(Api, &str); 2] = [(Api::Vulkan, "Vulkan"), (Api::OpenGl, "OpenGL")];
const MOST_ENTRY_BUTTONS: usize = 12;

#[derive(Clone, Copy)]
struct OpenFile {
    app: App,
    id: Memo<FileId>,
    /// What the compiler took it for.
    inferred: Memo<Option<InputInfo>>,
    /// What the user chose: the source without its text, which is not worth copying.
    chosen: Memo<Option<Source>>,
}

pub fn footer(app: App, id: Memo<FileId>) -> AnyView {
    let inferred = Memo::new(move |_| {
        app.latest.get().report.inputs.iter().find(|input| input.file == id.get()).cloned()
    });
    let chosen = Memo::new(move |_| {
        let sources = app.sources.read();
        let Source { name, language, stage, .. } = sources.get(id.get().index())?;
        Some(Source { language: *language, stage: *stage, ..Source::text(name, "") })
    });
    let file = OpenFile { app, id, inferred, chosen };

    // These are memos so that a control is rebuilt only when it comes or goes.
    let is_glsl = Memo::new(move |_| file.language() == Some(Language::Glsl));
    let takes_stage =
        Memo::new(move |_| matches!(file.language(), Some(Language::Glsl | Language::Wgsl)));
    let lacks_stage = Memo::new(move |_| {
        is_glsl.get() && inferred.get().is_some_and(|input| input.stages.is_empty())
    });
    let has_entries = Memo::new(move |_| has_choice_of_entry(app));
    let may_remove = Memo::new(move |_| chosen.read().is_some() && app.sources.read().len() > 1);

    let name = Signal::derive(move || chosen.get().map(|source| source.name).unwrap_or_default());
    let entry_picker = move || untrack(|| entry_point_picker(app, "Entry point of this file"));
    let remove = move || remove_file(app, id.get().index());
    let remove_button = move || single_click(icon_button(Icon::Bin, "Remove this file", remove));
    view! {
        {move || lacks_stage.get().then(|| file.stage_question())}
        {move || entry_point_question(app)}
        <div class="foot">
            {text_field("File name", name, move |name| file.rename(name))}
            {file.language_picker()}
            {move || takes_stage.get().then(|| file.stage_picker())}
            {move || is_glsl.get().then(|| dialect_picker(app))}
            {move || has_entries.get().then(entry_picker)}
            {move || may_remove.get().then(remove_button)}
        </div>
    }
    .into_any()
}

impl OpenFile {
    fn language(self) -> Option<Language> {
        self.inferred.get().map(|input| input.language)
    }

    fn change(self, change: &dyn Fn(&mut Source)) {
        self.app.sources.edit(|sources| {
            if let Some(source) = sources.get_mut(self.id.get().index()) {
                change(source);
            }
        });
    }

    fn rename(self, name: String) {
        self.app.file_keys.write_value().rename(self.id.get().index(), &name);
        self.change(&|source| {
            source.name.clone_from(&name);
            // A name that the user gives counts before the content again.
            source.pasted = false;
        });
    }

    fn set_stage(self, stage: Option<Stage>) {
        self.change(&|source| source.stage = stage);
    }

    fn language_picker(self) -> AnyView {
        let choices = move || with_automatic(self.language(), &LANGUAGES);
        let chosen = move || self.chosen.get()?.language;
        let choose = move |language| self.change(&|source| source.language = language);
        picker("Language", choices, chosen, choose)
    }

    fn stage_picker(self) -> AnyView {
        let choices = move || {
            let input = self.inferred.get().filter(|input| input.stages.len() == 1);
            let stages = Stage::ALL.map(|stage| (stage, stage.long_name()));
            with_automatic(input.map(|input| input.stages[0]), &stages)
        };
        let chosen = move || self.chosen.get()?.stage;
        picker("Stage of this file", choices, chosen, move |stage| self.set_stage(stage))
    }

    fn stage_question(self) -> AnyView {
        let choice = |stage: Stage| button(stage.long_name(), move || self.set_stage(Some(stage)));
        let choices = Stage::ALL.into_iter().map(choice).collect_view();
        view! { <div class="question"><b>"Which stage is this shader?"</b>{choices}</div> }
            .into_any()
    }
}

fn dialect_picker(app: App) -> AnyView {
    let choices = move || with_automatic(Some(app.latest.get().report.api), &DIALECTS);
    let choose = move |api| app.options.edit(|options| options.api = api);
    picker("Dialect", choices, move || app.options.read().api, choose)
}

/// Puts first the choice of leaving it to the compiler, labelled with what that gave.
fn with_automatic<T: Copy + PartialEq>(
    inferred: Option<T>,
    named: &[(T, &str)],
) -> Vec<(Option<T>, String)> {
    let automatic = match named.iter().find(|&&(value, _)| Some(value) == inferred) {
        Some((_, name)) => format!("{name} (auto)"),
        None => "automatic".to_owned(),
    };
    let mut choices = vec![(None, automatic)];
    choices.extend(named.iter().map(|&(value, name)| (Some(value), name.to_owned())));
    choices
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
    let chosen = move || app.options.get().entry;
    let choices = move || {
        let mut choices = vec![(None, "all entry points".to_owned())];
        for (name, stage) in entry_points(app) {
            choices.push((Some(name.clone()), format!("{name} ({stage})")));
        }
        if let Some(entry) = chosen()
            && choices.iter().all(|(name, _)| name.as_ref() != Some(&entry))
        {
            choices.push((Some(entry.clone()), format!("{entry} (not found)")));
        }
        choices
    };
    has_choice_of_entry(app)
        .then(|| picker(label, choices, chosen, move |entry| choose_entry(app, entry)))
}

/// Asks for an entry point, while the text fails and none that it has is chosen.
fn entry_point_question(app: App) -> Option<AnyView> {
    let entries = entry_points(app);
    let chosen = app.options.get().entry;
    let is_chosen = entries.iter().any(|(name, _)| Some(name) == chosen.as_ref());
    let is_refused = app.latest.get().report.is_refused();
    if !is_refused || is_chosen || entries.is_empty() || !has_choice_of_entry(app) {
        return None;
    }
    let choice = |(name, stage): (String, Stage)| {
        button(format!("{name} ({stage})"), move || choose_entry(app, Some(name.clone())))
    };
    let choices = entries.into_iter().take(MOST_ENTRY_BUTTONS).map(choice).collect_view();
    Some(view! { <div class="question"><b>"Which entry point?"</b>{choices}</div> }.into_any())
}
