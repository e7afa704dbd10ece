//! Below the editor: the open file's name, and what it is taken for. Its language, stage, dialect
//! and entry point are inferred unless the user chooses them here.

use core_pipeline::{Api, Stage};
use core_source::{FileId, Language, Source, Span};
use leptos::prelude::*;
use request::InputInfo;

use super::source_files::remove_file;
use crate::edit::Edit;
use crate::state::App;
use crate::widgets::{Icon, button, icon_button, picker, single_click, text_field};

const LANGUAGES: [(Language, &str); 11] = [
    (Language::Glsl, "GLSL"),
    (Language::GlslHeader, "GLSL header"),
    (Language::Hlsl, "HLSL"),
    (Language::Slang, "Slang"),
    (Language::HlslHeader, "HLSL or Slang header"),
    (Language::SpirvAssembly, "SPIR-V text"),
    (Language::SpirvBinary, "SPIR-V binary"),
    (Language::Wgsl, "WGSL"),
    (Language::Nir, "NIR"),
    (Language::Assembly, "Assembly"),
    (Language::ShaderTest, "shader_test"),
];
const DIALECTS: [(Api, &str); 2] = [(Api::Vulkan, "Vulkan"), (Api::OpenGl, "OpenGL")];
const MOST_ENTRY_BUTTONS: usize = 12;
/// More pairs of a vertex and a fragment shader than this would bury the single entry points.
const MOST_PAIRS: usize = 36;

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
    let is_copy = Memo::new(move |_| file.language() == Some(Language::Copy));
    let takes_stage = Memo::new(move |_| {
        file.language()
            .is_some_and(|it| matches!(it, Language::Glsl | Language::Wgsl) || is_hlsl(it))
    });
    let lacks_stage = Memo::new(move |_| {
        is_glsl.get() && inferred.get().is_some_and(|input| input.stages.is_empty())
    });
    let is_empty = Memo::new(move |_| {
        let sources = app.sources.read();
        sources.get(id.get().index()).is_some_and(|source| source.content.bytes().is_empty())
    });
    let has_entries = Memo::new(move |_| has_choice_of_entry(app));
    let may_remove = Memo::new(move |_| chosen.read().is_some() && app.sources.read().len() > 1);

    let name = Signal::derive(move || chosen.get().map(|source| source.name).unwrap_or_default());
    let entry_picker = move || untrack(|| entry_point_picker(app, "Entry point of this file"));
    let remove = move || remove_file(app, id.get().index());
    let remove_button = move || single_click(icon_button(Icon::Bin, "Remove this file", remove));
    view! {
        {move || is_empty.get().then(invitation)}
        {move || app.awaited_language.get().map(loading_note)}
        {move || lacks_stage.get().then(|| file.stage_question())}
        {move || entry_point_question(app)}
        <div class="foot">
            {text_field("File name", name, move |name| file.rename(name))}
            {move || (!is_copy.get()).then(|| file.language_picker())}
            {move || takes_stage.get().then(|| file.stage_picker())}
            {move || is_glsl.get().then(|| dialect_picker(app))}
            {move || has_entries.get().then(entry_picker)}
            {move || may_remove.get().then(remove_button)}
        </div>
    }
    .into_any()
}

fn is_hlsl(language: Language) -> bool {
    matches!(language, Language::Hlsl | Language::Slang)
}

fn invitation() -> AnyView {
    let text = "Type or paste GLSL, HLSL, Slang, WGSL, SPIR-V assembly, NIR or AMD assembly, or \
                drop files or a folder on the page.";
    view! { <div class="question">{text}</div> }.into_any()
}

fn loading_note(language: Language) -> AnyView {
    let name = LANGUAGES.iter().find(|(known, _)| *known == language).map(|(_, name)| *name);
    let text = format!("Loading the compiler for {}…", name.unwrap_or("copies"));
    view! { <div class="question" role="status">{text}</div> }.into_any()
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
            let found = self.inferred.get().map(|input| input.stages).unwrap_or_default();
            let found: Vec<&str> = found.into_iter().map(Stage::long_name).collect();
            let mut choices = vec![(None, automatic(&found))];
            choices.extend(Stage::ALL.map(|stage| (Some(stage), stage.long_name().to_owned())));
            choices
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

/// The label for leaving a choice to the compiler, which names what that gave.
fn automatic(found: &[&str]) -> String {
    if found.is_empty() { "automatic".to_owned() } else { format!("{} (auto)", found.join(" + ")) }
}

/// Puts first the choice of leaving it to the compiler.
fn with_automatic<T: Copy + PartialEq>(
    inferred: Option<T>,
    named: &[(T, &str)],
) -> Vec<(Option<T>, String)> {
    let found = named.iter().find(|&&(value, _)| Some(value) == inferred).map(|&(_, name)| name);
    let mut choices = vec![(None, automatic(found.as_slice()))];
    choices.extend(named.iter().map(|&(value, name)| (Some(value), name.to_owned())));
    choices
}

fn entry_points(app: App) -> Vec<(String, Stage)> {
    app.latest.get().report.inputs.iter().flat_map(|input| input.entry_points.clone()).collect()
}

/// In HLSL any function may be the entry point, so even an only one is worth showing.
fn has_choice_of_entry(app: App) -> bool {
    let has_choice =
        |input: &InputInfo| input.entry_points.len() > if is_hlsl(input.language) { 0 } else { 1 };
    app.latest.get().report.inputs.iter().any(has_choice) || app.options.read().entry.is_some()
}

/// What can be chosen, each with its label: every entry point, and then every pair of a vertex and
/// a fragment shader in a file of HLSL that has more than those two.
fn entry_choices(app: App) -> Vec<(String, String)> {
    let mut choices = Vec::new();
    for (name, stage) in entry_points(app) {
        let choice = (name.clone(), format!("{name} ({stage})"));
        if !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    for input in &app.latest.get().report.inputs {
        let of = |stage| input.entry_points.iter().filter(move |(_, own)| *own == stage);
        let pairs = of(Stage::Vertex).count() * of(Stage::Fragment).count();
        if !is_hlsl(input.language) || input.entry_points.len() <= 2 || pairs > MOST_PAIRS {
            continue;
        }
        for (vertex, _) in of(Stage::Vertex) {
            for (fragment, _) in of(Stage::Fragment) {
                choices.push((format!("{vertex},{fragment}"), format!("{vertex} + {fragment}")));
            }
        }
    }
    choices
}

/// The label for choosing none. It names what is compiled then, where the stages tell that.
fn automatic_entry(app: App) -> String {
    let answer = app.latest.get();
    let inputs = &answer.report.inputs;
    if !inputs.iter().any(|input| is_hlsl(input.language)) {
        return "all entry points".to_owned();
    }
    let mut names = Vec::new();
    for input in inputs {
        let of_stages = input.entry_points.iter().filter(|(_, it)| input.stages.contains(it));
        names.extend(of_stages.map(|(name, _)| name.as_str()));
    }
    let is_known = names.len() == answer.stages().len() && app.options.read().entry.is_none();
    automatic(if is_known { &names } else { &[] })
}

/// `entry` may be several names between commas.
fn is_declared(app: App, entry: &str) -> bool {
    let declared = entry_points(app);
    entry.split(',').all(|name| declared.iter().any(|(known, _)| known == name.trim()))
}

fn choose_entry(app: App, entry: Option<String>) {
    app.clear_selection();
    app.options.edit(|options| options.entry = entry);
}

/// `None` where there is nothing to choose.
pub fn entry_point_picker(app: App, label: &'static str) -> Option<AnyView> {
    let chosen = move || app.options.get().entry;
    let choices = move || {
        let mut choices = vec![(None, automatic_entry(app))];
        choices.extend(entry_choices(app).into_iter().map(|(entry, label)| (Some(entry), label)));
        if let Some(entry) = chosen()
            && choices.iter().all(|(name, _)| name.as_ref() != Some(&entry))
        {
            let note = if is_declared(app, &entry) { "" } else { " (not found)" };
            choices.push((Some(entry.clone()), format!("{entry}{note}")));
        }
        choices
    };
    has_choice_of_entry(app)
        .then(|| picker(label, choices, chosen, move |entry| choose_entry(app, entry)))
}

/// Asks for an entry point, while the text fails and none that it has is chosen.
fn entry_point_question(app: App) -> Option<AnyView> {
    let entries = entry_choices(app);
    let is_chosen = app.options.get().entry.is_some_and(|entry| is_declared(app, &entry));
    let answer = app.latest.get();
    // An error at a place in HLSL is to be mended there.
    let is_in_hlsl = |span: Span| {
        let input = answer.report.inputs.get(span.file.index());
        !span.is_whole_file()
            && input.is_some_and(|it| is_hlsl(it.language) || it.language == Language::HlslHeader)
    };
    let mut errors = answer.report.diagnostics.iter().filter(|it| it.is_error());
    let may_help = errors.any(|error| !error.span.is_some_and(is_in_hlsl));
    if !may_help || is_chosen || entries.is_empty() || !has_choice_of_entry(app) {
        return None;
    }
    let choice = |(entry, label): (String, String)| {
        button(label, move || choose_entry(app, Some(entry.clone())))
    };
    let choices = entries.into_iter().take(MOST_ENTRY_BUTTONS).map(choice).collect_view();
    Some(view! { <div class="question"><b>"Which entry point?"</b>{choices}</div> }.into_any())
}
