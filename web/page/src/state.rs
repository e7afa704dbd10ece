//! The page's state: the workspace, split into signals, and what the compiler last said about it.

use base::run::{Inputs, RunRequest, Verdict};
use base::{Diagnostic, Family, FileId, Options, Source, SourceFile, Span};
use leptos::prelude::*;
use link::{Chips, Lesson, Provenance, Variant, View, Workspace};
use model::Shared;
use model::protocol::Answer;
use model::script::Pointer;
use model::text::{LineIndex, unify_line_ends};

use crate::focus::Focus;

/// Displays as the body's `data-state`.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Compiling,
    Ready,
    Error,
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    /// Offers to save a bug report.
    pub is_crash: bool,
}

#[derive(Clone, Copy)]
pub struct App {
    pub sources: RwSignal<Vec<Source>>,
    pub chips: RwSignal<Chips>,
    pub options: RwSignal<Options>,
    pub view: RwSignal<View>,
    pub inputs: RwSignal<Inputs>,
    pub note: RwSignal<String>,
    pub lesson: RwSignal<Option<Lesson>>,
    pub pinned: RwSignal<Option<Variant>>,
    pub log: RwSignal<Option<SourceFile>>,
    /// What the sender of the link saw, until it has been compared with the first answer.
    pub provenance: StoredValue<Option<Provenance>>,

    /// May send a change to the compiler at once, where an effect would wait until the present event is handled.
    pub compile_early: StoredValue<Option<Callback<()>>>,
    pub status: RwSignal<Status>,
    /// The newest answer, even if it is a refusal.
    pub latest: RwSignal<Shared<Answer>>,
    /// The newest answer that has output.
    pub good: RwSignal<Shared<Answer>>,
    /// The newest sources and options that compiled. Runs use them.
    pub compiled: RwSignal<Variant>,
    /// The sources and options that compiled before the present ones were typed.
    pub previous_edit: Memo<Variant>,
    /// What a link brought, and its sender's previous edit.
    linked_edit: RwSignal<Option<(Variant, Variant)>>,
    pub verdict: RwSignal<Option<Verdict>>,

    pub hovered: RwSignal<Option<Focus>>,
    pub selected: RwSignal<Option<Focus>>,
    /// Asks the editor to put its cursor here.
    pub destination: RwSignal<Option<Span>>,
    /// What a lesson points at, until a pane has looked for it.
    pub pointer: RwSignal<Option<Pointer>>,
    pub notices: RwSignal<Vec<Notice>>,
    /// Brief news, such as "Copied".
    pub toast: RwSignal<Option<&'static str>>,
    pub tooltip: RwSignal<Option<crate::widgets::Tooltip>>,
}

/// Worked out as an edit happens, when `compiled` is still what came before it.
fn previous_edit(
    variant: impl Fn() -> Variant + Send + Sync + 'static,
    compiled: RwSignal<Variant>,
    linked_edit: RwSignal<Option<(Variant, Variant)>>,
) -> Memo<Variant> {
    let variant = Memo::new(move |_| variant());
    Memo::new(move |_| match (&*variant.read(), &*linked_edit.read()) {
        (now, Some((linked, before))) if now == linked => before.clone(),
        _ => compiled.get_untracked(),
    })
}

impl App {
    pub fn new() -> Self {
        let (sources, chips, options) =
            (RwSignal::<Vec<Source>>::default(), RwSignal::default(), RwSignal::<Options>::default());
        let compiled = RwSignal::default();
        let linked_edit = RwSignal::default();
        Self {
            sources,
            chips,
            options,
            view: RwSignal::default(),
            inputs: RwSignal::default(),
            note: RwSignal::default(),
            lesson: RwSignal::default(),
            pinned: RwSignal::default(),
            log: RwSignal::default(),
            provenance: StoredValue::default(),
            compile_early: StoredValue::default(),
            status: RwSignal::new(Status::Compiling),
            latest: RwSignal::default(),
            good: RwSignal::default(),
            compiled,
            previous_edit: previous_edit(
                move || Variant { sources: sources.get(), chips: chips.get(), options: options.get() },
                compiled,
                linked_edit,
            ),
            linked_edit,
            verdict: RwSignal::default(),
            hovered: RwSignal::default(),
            selected: RwSignal::default(),
            destination: RwSignal::default(),
            pointer: RwSignal::default(),
            notices: RwSignal::default(),
            toast: RwSignal::default(),
            tooltip: RwSignal::default(),
        }
    }

    pub fn workspace(self) -> Workspace {
        Workspace {
            sources: self.sources.get(),
            chips: self.chips.get(),
            options: self.options.get(),
            view: self.view.get(),
            inputs: self.inputs.get(),
            note: self.note.get(),
            lesson: self.lesson.get(),
            pinned: self.pinned.get(),
            log: self.log.get(),
            previous_edit: None,
            provenance: None,
        }
    }

    pub fn load(self, mut workspace: Workspace) {
        workspace.sources.iter_mut().for_each(unify_line_ends);
        workspace.view.columns.retain(|column| !column.panes.is_empty());
        self.sources.set(workspace.sources);
        self.chips.set(workspace.chips);
        self.options.set(workspace.options);
        if let Some(before) = workspace.previous_edit {
            self.linked_edit.set(Some((untrack(|| self.variant()), before)));
        }
        self.view.set(workspace.view);
        self.inputs.set(workspace.inputs);
        self.note.set(workspace.note);
        self.lesson.set(workspace.lesson);
        self.pinned.set(workspace.pinned);
        self.log.set(workspace.log);
        self.provenance.set_value(workspace.provenance);
        self.verdict.set(None);
        self.hovered.set(None);
        self.selected.set(None);
    }

    pub fn variant(self) -> Variant {
        Variant { sources: self.sources.get(), chips: self.chips.get(), options: self.options.get() }
    }

    /// `None` until something has compiled.
    pub fn run_request(self, family: Family) -> Option<RunRequest> {
        let Variant { sources, chips, options } = self.compiled.get();
        let request =
            RunRequest { sources, options, target: chips.of(family), interpret: false, inputs: self.inputs.get() };
        (!request.sources.is_empty()).then_some(request)
    }

    /// Looks at a file's name and text, be it a source or one that SPIR-V embeds.
    pub fn with_file<T>(self, file: FileId, look: impl FnOnce(&str, &str) -> T) -> Option<T> {
        let (sources, answer) = (self.sources.read(), self.latest.get());
        answer.report.file(&sources, file).map(|(name, text)| look(name, text))
    }

    /// Such as `shade.frag:12`.
    pub fn place_of(self, span: Span) -> String {
        self.with_file(span.file, |name, text| format!("{name}:{}", LineIndex::new(text).line_of(span.start)))
            .unwrap_or_default()
    }

    pub fn diagnostics(self) -> Vec<Diagnostic> {
        self.latest.get().report.diagnostics.clone()
    }

    /// Drops every selection, as when the text that it referred to has changed.
    pub fn clear_selection(self) {
        self.view.maybe_update(|view| {
            let lines = view.panes_mut().filter_map(|pane| pane.lines.take()).count();
            view.selection.take().is_some() || lines > 0
        });
        self.selected.maybe_update(|focus| focus.take().is_some());
    }

    pub fn warn(self, text: impl Into<String>) {
        self.notify(Notice { text: text.into(), is_crash: false });
    }

    pub fn report_crash(self, failure: &str) {
        let text =
            format!("The worker stopped and was restarted; your text is kept. This is a bug in Shaderscope: {failure}");
        self.notices.update(|notices| notices.retain(|notice| !notice.is_crash));
        self.notify(Notice { text, is_crash: true });
    }

    fn notify(self, notice: Notice) {
        if !self.notices.read_untracked().contains(&notice) {
            self.notices.write().push(notice);
        }
    }

    pub fn flash(self, text: &'static str) {
        self.toast.set(Some(text));
        set_timeout(move || self.toast.set(None), std::time::Duration::from_secs(2));
    }
}
