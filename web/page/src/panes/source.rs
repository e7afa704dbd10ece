//! The source pane: the editor, tied to the workspace, the diagnostics and the highlighting.

use base::request::Content as Stored;
use base::{Family, FileId, Language, Span};
use leptos::html::Div;
use leptos::prelude::*;
use link::PaneKind;
use model::liveness::pressure_by_source_line;
use model::text::{from_utf16, to_utf16};
use serde_json::json;

use super::{Content, Handle, source_files};
use crate::compiler::register_queries;
use crate::focus::Focus;
use crate::host::{self, Editor, callback};
use crate::state::{App, Status};
use crate::widgets::{Icon, describe, diagnostic_list, icon_button};
use crate::{export, files};

#[derive(Clone, Copy)]
struct SourcePane {
    app: App,
    file: Memo<FileId>,
    editor: RwSignal<Option<Editor>, LocalStorage>,
}

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let file = Memo::new(move |_| {
        let wanted = FileId(app.view.read().file);
        app.with_file(wanted, |_, _| wanted).unwrap_or_default()
    });
    let this = SourcePane { app, file, editor: RwSignal::new_local(None) };
    let node = NodeRef::<Div>::new();
    Effect::new(move || this.editor.set(node.get().map(|parent| this.create_editor(&parent))));
    on_cleanup(move || {
        this.editor.try_with_untracked(|editor| editor.iter().for_each(Editor::destroy));
    });
    this.keep_editor_in_step();

    let name_and_text =
        move || app.with_file(file.get(), |name, text| (name.to_owned(), text.to_owned())).unwrap_or_default();
    let tools = (
        icon_button(Icon::Find, "Find", move || this.with_editor(|editor, _| editor.find())),
        icon_button(Icon::Copy, "Copy", move || export::copy(app, name_and_text().0, name_and_text().1)),
        icon_button(Icon::Download, "Download", move || {
            host::download(&name_and_text().0, name_and_text().1.as_bytes())
        }),
    );
    let diagnostics = Memo::new(move |_| app.diagnostics());
    let body = view! {
        <div class="editor" node_ref=node />
        {move || diagnostic_list(app, diagnostics.get())}
        {source_files::footer(app, file)}
    };
    Content { controls: source_files::tabs(app, file), tools: tools.into_any(), body: body.into_any() }
}

impl SourcePane {
    /// Acts on the editor and its text. Tracks which file is open, but not its text.
    fn with_editor(self, act: impl FnOnce(&Editor, &str)) {
        let file = self.file.get();
        let text = untrack(|| self.app.with_file(file, |_, text| text.to_owned())).unwrap_or_default();
        if let Some(editor) = &*self.editor.read() {
            act(editor, &text);
        }
    }

    fn span(self, from: u32, to: u32) -> Option<Span> {
        let file = self.file.get_untracked();
        untrack(|| {
            self.app.with_file(file, |_, text| Span { file, start: from_utf16(text, from), end: from_utf16(text, to) })
        })
    }

    fn create_editor(self, parent: &web_sys::Element) -> Editor {
        let app = self.app;
        let on_edit = move |text: String| {
            app.clear_selection();
            app.hovered.maybe_update(|focus| focus.take().is_some());
            let index = self.file.get_untracked().index();
            app.sources.update(|sources| match sources.get_mut(index) {
                Some(source) => source.content = Stored::Text(text),
                None if index == 0 => sources.push(base::Source::text("shader", text)),
                // Text that SPIR-V embeds is only there to be looked at.
                None => app.flash("Embedded source cannot be edited"),
            });
            app.compile_early.get_value().inspect(|compile| compile.run(()));
        };
        let on_select = move |from, to| {
            app.clear_selection();
            app.view.write().selection = self.span(from, to);
        };
        let on_hover = move |from: Option<u32>, to: Option<u32>| {
            let focus = from.zip(to).and_then(|(from, to)| self.span(from, to)).map(Focus::Source);
            if *app.hovered.read_untracked() != focus {
                app.hovered.set(focus);
            }
        };
        let on_paste = move |text: String, replaces_all: bool| self.take_paste(text, replaces_all);
        Editor::new(
            parent,
            callback::<dyn Fn(String)>(on_edit),
            callback::<dyn Fn(u32, u32)>(on_select),
            callback::<dyn Fn(Option<u32>, Option<u32>)>(on_hover),
            callback::<dyn Fn(String, bool) -> bool>(on_paste),
        )
    }

    /// Returns false to let the editor paste as usual.
    fn take_paste(self, text: String, replaces_all: bool) -> bool {
        if files::open_link(self.app, &text) {
            return true;
        }
        if model::text::may_be_log(&text) {
            let (app, source) = (self.app, base::Source::text("pasted", text.clone()));
            files::open_pasted_log(app, text, move || files::show_sources(app, vec![source], files::Arrival::Replace));
            return true;
        }
        // A whole new text need not be of the old one's language or stage, so its name must stop implying them.
        if replaces_all && let [only] = &mut self.app.sources.write()[..] {
            (only.name, only.language, only.stage) = ("pasted".to_owned(), None, None);
        }
        false
    }

    fn keep_editor_in_step(self) {
        let app = self.app;
        Effect::new(move || {
            app.sources.track();
            let (file, answer) = (self.file.get(), app.latest.get());
            let language = answer.report.inputs.iter().find(|input| input.file == file).map(|input| input.language);
            let is_assembly = matches!(language, Some(Language::SpirvAssembly | Language::Nir));
            self.with_editor(|editor, text| editor.show(&file.0.to_string(), text, is_assembly));
        });
        Effect::new(move || self.show_diagnostics());
        Effect::new(move || self.show_related());
        // The gutter appears with the register pane, and is for that pane's chip.
        let family = Memo::new(move |_| {
            app.view.read().panes().find(|pane| pane.kind == PaneKind::Registers).map(|pane| pane.family)
        });
        Effect::new(move || self.show_pressure(family.get()));

        let selection = Memo::new(move |_| app.view.read().selection);
        Effect::new(move || {
            if let Some(span) = selection.get() {
                app.selected.set(Some(Focus::Source(span)));
            }
        });
        Effect::new(move || {
            let first = app.selected.read().as_ref().and_then(|focus| focus.spans().first().copied());
            first.inspect(|&span| untrack(|| self.reveal(span, false)));
        });
        Effect::new(move || {
            let Some(span) = app.destination.get() else { return };
            if span.file != self.file.get() {
                return app.view.write().file = span.file.0;
            }
            self.reveal(span, true);
            app.destination.set(None);
        });
    }

    fn reveal(self, span: Span, move_cursor: bool) {
        if span.file == self.file.get() {
            self.with_editor(|editor, text| editor.reveal(to_utf16(text, span.start), move_cursor));
        }
    }

    fn show_diagnostics(self) {
        let (answer, file) = (self.app.latest.get(), self.file.get());
        let all =
            answer.report.diagnostics.iter().chain(answer.report.targets.iter().flat_map(|chip| &chip.diagnostics));
        self.with_editor(|editor, text| {
            let marks = all.filter_map(|diagnostic| {
                let span = diagnostic.span.filter(|span| span.file == file)?;
                let severity = if answer.report.is_refused() && diagnostic.is_error() { "error" } else { "warning" };
                let (from, to) = (to_utf16(text, span.start), to_utf16(text, span.end.max(span.start)));
                Some(json!({ "from": from, "to": to, "severity": severity, "message": describe(diagnostic) }))
            });
            editor.show_diagnostics(&marks.collect::<serde_json::Value>().to_string());
        });
    }

    fn show_related(self) {
        let app = self.app;
        let foci = [app.hovered.get(), app.selected.get()];
        // While the text has an error, the listings' spans are those of an older text.
        let is_current = app.status.get_untracked() != Status::Error;
        let spans =
            foci.iter().flatten().flat_map(Focus::spans).filter(|span| is_current && span.file == self.file.get());
        self.with_editor(|editor, text| {
            editor.show_related(spans.flat_map(|span| [span.start, span.end]).map(|at| to_utf16(text, at)).collect())
        });
    }

    fn show_pressure(self, family: Option<Family>) {
        let sheet = family.and_then(|family| self.app.good.get().sheet(&register_queries(family)[0]).flatten());
        self.with_editor(|editor, text| {
            let peaks = sheet.map(|sheet| pressure_by_source_line(&sheet, self.file.get(), text)).unwrap_or_default();
            editor.show_pressure(peaks.into_iter().flat_map(<[u32; 2]>::from).collect());
        });
    }
}
