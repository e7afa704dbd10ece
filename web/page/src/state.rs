//! The page's state: the workspace, split into signals, and what the compiler last said about it.

use core_pipeline::{Family, Fault, Options};
use core_source::{FileId, Language, Source, SourceFile, Span};
use leptos::prelude::*;
use link::{Chips, Lesson, PaneKind, Provenance, Variant, View, Workspace};
use model::Shared;
use model::protocol::Answer;
use model::script::Expectation;
use model::text::unify_line_ends;
use run_data::{Inputs, RunRequest, Verdict};
use shadertoy::{Project, Tab};

use crate::edit::Edit;
use crate::file_keys::FileKeys;
use crate::focus::Focus;
use crate::host;
use crate::logs::Logs;
use crate::notices::Notice;
use crate::panes::InSource;
use crate::previous_edit::PreviousEdit;
use crate::storage::SaveStatus;

/// Displays as the body's `data-state`.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Compiling,
    Ready,
    Error,
}

/// Handles to all that panes share. A view is redrawn when a signal that it has read changes.
#[derive(Clone, Copy)]
pub struct App {
    // The open workspace
    pub sources: RwSignal<Vec<Source>>,
    pub chips: RwSignal<Chips>,
    pub options: RwSignal<Options>,
    pub view: RwSignal<View>,
    pub inputs: RwSignal<Inputs>,
    pub note: RwSignal<String>,
    pub lesson: RwSignal<Option<Lesson>>,
    pub pinned: RwSignal<Option<Variant>>,
    /// These three change together, through [`App::set_logs`].
    pub log: RwSignal<Option<Shared<SourceFile>>>,
    pub good_log: RwSignal<Option<Shared<SourceFile>>>,
    pub log_difference: RwSignal<Option<Shared<link::LogDifference>>>,
    /// The sources, the chips and the options together. In a Shadertoy project, its entry is the
    /// tab that is open in the editor.
    pub variant: Memo<Variant>,
    pub previous_edit: PreviousEdit,
    /// What the sender of the link saw, until it has been compared with the first answer.
    pub provenance: StoredValue<Option<Provenance>>,

    // Storage
    /// How many workspaces the tab has opened.
    pub openings: RwSignal<u32>,
    pub save_status: RwSignal<SaveStatus>,
    /// The logs that storage has been given. They are too large to hand over just in case.
    pub kept_logs: StoredValue<Logs>,
    pub file_keys: StoredValue<FileKeys>,

    // The compiler's answers
    /// May send a change to the compiler at once, where an effect would wait until the present
    /// event is handled.
    pub compile_early: StoredValue<Option<Callback<()>>>,
    pub status: RwSignal<Status>,
    /// The language whose front end is still loading.
    pub awaited_language: RwSignal<Option<Language>>,
    /// The lesson whose text is still loading.
    pub awaited_lesson: RwSignal<Option<&'static str>>,
    /// The newest answer, even if it is a refusal.
    pub latest: RwSignal<Shared<Answer>>,
    /// The newest answer that has output.
    pub last_good: RwSignal<Shared<Answer>>,
    /// The newest sources and options that compiled. Runs use them.
    pub compiled: RwSignal<Option<Variant>>,
    /// With the inputs that it was reached on.
    pub verdict: RwSignal<Option<(Verdict, Inputs)>>,

    // What passes between panes, and what the user is told
    pub hovered: RwSignal<Option<Focus>>,
    pub selected: RwSignal<Option<Focus>>,
    /// Where a debugger pane stands, for the editor to show.
    pub debugged: RwSignal<Option<InSource>>,
    /// Asks the editor to put its cursor here.
    pub destination: RwSignal<Option<Span>>,
    /// What a lesson points at, until a pane has looked for it.
    pub expectation: RwSignal<Option<Expectation>>,
    pub notices: RwSignal<Vec<Notice>>,
    /// Brief news, such as "Copied".
    pub toast: RwSignal<Option<&'static str>>,
    pub tooltip: RwSignal<Option<crate::widgets::Tooltip>>,
}

pub fn project(sources: &[Source]) -> Option<Project> {
    // A copy is no tab, whatever it is called and whatever functions it names.
    let files = sources
        .iter()
        .map(|it| if it.is_copy() { ("", "") } else { (&*it.name, it.content.text()) });
    Project::of(&files.collect::<Vec<_>>())
}

/// The tab of a Shadertoy project that a source is, or that it is a copy from.
fn tab_of(sources: &[Source], file: usize) -> Option<Tab> {
    match sources.get(file)?.copy_header() {
        Some(header) => Tab::named(request::CopyHeader::field(header, "tab")?),
        None => project(sources)?.tab_in(file),
    }
}

impl App {
    pub fn new() -> Self {
        let sources = RwSignal::<Vec<Source>>::default();
        let chips = RwSignal::default();
        let options = RwSignal::<Options>::default();
        let view = RwSignal::<View>::default();
        let open_tab = Memo::new(move |_| {
            let tab = tab_of(&sources.read(), view.read().file as usize);
            tab.filter(|&tab| tab != Tab::Image)
        });
        let variant = Memo::new(move |_| {
            let options = options.get();
            let entry = open_tab.get().map(|tab| tab.to_string()).or(options.entry);
            Variant {
                sources: sources.get(),
                chips: chips.get(),
                options: Options { entry, ..options },
            }
        });
        let compiled = RwSignal::default();
        Self {
            sources,
            chips,
            options,
            view,
            inputs: RwSignal::default(),
            note: RwSignal::default(),
            lesson: RwSignal::default(),
            pinned: RwSignal::default(),
            log: RwSignal::default(),
            good_log: RwSignal::default(),
            log_difference: RwSignal::default(),
            variant,
            previous_edit: PreviousEdit::new(variant, compiled),
            provenance: StoredValue::default(),
            openings: RwSignal::default(),
            save_status: RwSignal::default(),
            kept_logs: StoredValue::default(),
            file_keys: StoredValue::default(),
            compile_early: StoredValue::default(),
            status: RwSignal::new(Status::Compiling),
            awaited_language: RwSignal::default(),
            awaited_lesson: RwSignal::default(),
            latest: RwSignal::default(),
            last_good: RwSignal::default(),
            compiled,
            verdict: RwSignal::default(),
            hovered: RwSignal::default(),
            selected: RwSignal::default(),
            debugged: RwSignal::default(),
            destination: RwSignal::default(),
            expectation: RwSignal::default(),
            notices: RwSignal::default(),
            toast: RwSignal::default(),
            tooltip: RwSignal::default(),
        }
    }

    /// The workspace without its view and its log.
    pub fn work(self) -> Workspace {
        Workspace {
            sources: self.sources.get(),
            chips: self.chips.get(),
            options: self.options.get(),
            inputs: self.inputs.get(),
            note: self.note.get(),
            lesson: self.lesson.get(),
            pinned: self.pinned.get(),
            ..Workspace::default()
        }
    }

    pub fn workspace(self) -> Workspace {
        self.logs().put_into(Workspace { view: self.view.get(), ..self.work() })
    }

    /// Changes all of the open workspace but its log.
    pub fn load(self, mut workspace: Workspace) {
        for source in &mut workspace.sources {
            unify_line_ends(source);
        }
        workspace.view.columns.retain(|column| !column.panes.is_empty());
        self.sources.set(workspace.sources);
        self.chips.set(workspace.chips);
        self.options.set(workspace.options);
        self.selected.set(workspace.view.selection.map(Focus::Source));
        self.hovered.set(None);
        self.view.set(workspace.view);
        self.inputs.set(workspace.inputs);
        self.note.set(workspace.note);
        self.lesson.set(workspace.lesson);
        self.pinned.set(workspace.pinned);
    }

    /// Turns to another workspace. Nothing of the last one may show in it, or leave in its links.
    pub fn open(self, mut workspace: Workspace) {
        let logs = Logs::take_from(&mut workspace);
        // A link to a log alone has no source, and the other panes need one once they are opened.
        if workspace.sources.is_empty() && (!logs.is_empty() || workspace.view.has(PaneKind::Log)) {
            workspace.sources = model::gallery::blank().sources;
        }
        self.set_logs(logs.clone());
        self.kept_logs.set_value(logs);
        self.provenance.set_value(workspace.provenance.take());
        self.previous_edit.open(workspace.previous_edit.take());
        self.load(workspace);
        self.latest.set(Shared::default());
        self.last_good.set(Shared::default());
        self.compiled.set(None);
        self.verdict.set(None);
        self.expectation.set(None);
        self.debugged.set(None);
        self.destination.set(None);
        self.tooltip.set(None);
        self.notices.set(Vec::new());
        self.openings.edit(|count| *count += 1);
    }

    /// `None` until something has compiled.
    pub fn run_request(self, family: Family) -> Option<RunRequest> {
        let Variant { sources, chips, options } = self.compiled.get()?;
        Some(RunRequest {
            sources,
            options,
            target: chips.of(family),
            interpret: false,
            inputs: self.inputs.get(),
        })
    }

    /// Looks at a file's name and its text as it is now, be it a source or one that SPIR-V embeds.
    /// The spans of a listing are in the text of its own [`Answer`], which may be older.
    pub fn with_file<T>(self, file: FileId, look: impl FnOnce(&str, &str) -> T) -> Option<T> {
        let answer = self.latest.get();
        answer.report.file(&self.sources.read(), file).map(|(name, text)| look(name, text))
    }

    /// The names of the sources, and then of the files that SPIR-V embeds.
    pub fn file_names(self) -> Vec<String> {
        let answer = self.latest.get();
        let embedded = answer.report.embedded_files.iter().map(|file| file.name.clone());
        self.sources.read().iter().map(|source| source.name.clone()).chain(embedded).collect()
    }

    /// Whether the panes show an older text than the editor.
    pub fn is_stale(self) -> bool {
        self.status.get() == Status::Error
    }

    /// A focus as it bears on the listings. Places in a text that has an error say nothing about
    /// them.
    pub fn in_listings(self, focus: RwSignal<Option<Focus>>) -> Option<Focus> {
        focus.get().filter(|focus| matches!(focus, Focus::Code { .. }) || !self.is_stale())
    }

    /// Drops every selection, as when the text that it referred to has changed.
    pub fn clear_selection(self) {
        self.select_source(None);
    }

    pub fn select_source(self, span: Option<Span>) {
        self.view.edit(|view| {
            view.selection = span;
            for pane in view.panes_mut() {
                pane.lines = None;
            }
        });
        self.selected.edit(|focus| *focus = span.map(Focus::Source));
    }

    pub fn set_fault(self, fault: Fault, is_on: bool) {
        self.clear_selection();
        self.options.edit(|options| {
            options.faults.retain(|&other| other != fault);
            options.faults.extend(is_on.then_some(fault));
        });
    }

    /// Pins the present variant unless one is pinned, so that a comparison has a baseline.
    pub fn ensure_pinned(self) {
        if self.pinned.read().is_none() {
            self.pinned.set(Some(self.variant.get()));
            self.show_toast("Pinned. Now change something");
        }
    }

    /// Opens a pane of this kind unless there is one, sets it up, and on a phone scrolls to it.
    pub fn show_pane(self, kind: PaneKind, set_up: impl FnOnce(&mut link::Pane)) {
        self.view.edit(|view| set_up(model::layout::ensure_pane(view, kind)));
        host::reveal_later(&format!("[data-pane={kind}]"));
    }
}
