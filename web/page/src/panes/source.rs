//! The source pane: the editor, tied to the workspace, the diagnostics and the highlighting.

use core_pipeline::Family;
use core_source::Content as Stored;
use core_source::{FileId, Language, Source, Span};
use leptos::html::Div;
use leptos::prelude::*;
use link::PaneKind;
use model::liveness::pressure_by_source_line;
use model::text::{declares_entry_point, from_utf16, to_utf16};
use serde_json::json;

use super::{Content, Handle, source_files};
use crate::compiler::register_queries;
use crate::edit::Edit;
use crate::focus::Focus;
use crate::host::{self, Editor, callback};
use crate::state::{App, Status};
use crate::widgets::{Icon, describe, diagnostic_list, icon_button};
use crate::{export, files, storage};

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum EditKind {
    Keystroke,
    /// Of the whole text, as by a paste.
    Replacement,
    Other,
}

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
    if app.view.read_untracked().selection.is_some() {
        pane.scroll_into_view();
    }

    let name_and_text = move || {
        app.with_file(file.get(), |name, text| (name.to_owned(), text.to_owned()))
            .unwrap_or_default()
    };
    let tools = (
        icon_button(Icon::Find, "Find", move || this.with_editor(|editor, _| editor.find())),
        icon_button(Icon::Copy, "Copy", move || {
            export::copy(app, name_and_text().0, name_and_text().1)
        }),
        icon_button(Icon::Download, "Download", move || {
            host::download(&name_and_text().0, name_and_text().1.as_bytes())
        }),
    );
    let diagnostics = Memo::new(move |_| app.latest.get().report.diagnostics.clone());
    let body = view! {
        <div class="editor" node_ref=node />
        {move || diagnostic_list(app, app.latest, diagnostics.get())}
        {source_files::footer(app, file)}
    };
    Content {
        controls: source_files::tabs(app, file),
        tools: tools.into_any(),
        body: body.into_any(),
    }
}

impl SourcePane {
    /// Acts on the editor and its text. Tracks which file is open, but not its text.
    fn with_editor(self, act: impl FnOnce(&Editor, &str)) {
        let file = self.file.get();
        let text =
            untrack(|| self.app.with_file(file, |_, text| text.to_owned())).unwrap_or_default();
        if let Some(editor) = &*self.editor.read() {
            act(editor, &text);
        }
    }

    fn span(self, from: u32, to: u32) -> Option<Span> {
        let file = self.file.get_untracked();
        untrack(|| {
            self.app.with_file(file, |_, text| Span {
                file,
                start: from_utf16(text, from),
                end: from_utf16(text, to),
            })
        })
    }

    fn create_editor(self, parent: &web_sys::Element) -> Editor {
        let app = self.app;
        let on_edit = move |text: String, kind: String| {
            self.take_edit(text, kind.parse().unwrap_or(EditKind::Other))
        };
        let on_select = move |from, to| app.select_source(self.span(from, to));
        let on_hover = move |from: Option<u32>, to: Option<u32>| {
            let focus = from.zip(to).and_then(|(from, to)| self.span(from, to)).map(Focus::Source);
            app.hovered.edit(|hovered| *hovered = focus);
        };
        Editor::new(
            parent,
            callback::<dyn Fn(String, String)>(on_edit),
            callback::<dyn Fn(u32, u32)>(on_select),
            callback::<dyn Fn(Option<u32>, Option<u32>)>(on_hover),
            callback::<dyn Fn(String) -> bool>(move |text| self.take_paste(text)),
        )
    }

    fn take_edit(self, text: String, kind: EditKind) {
        let app = self.app;
        let index = self.file.get_untracked().index();
        let count = app.sources.read_untracked().len();
        // Text that SPIR-V embeds is only there to be looked at.
        if index >= count.max(1) {
            app.flash("Embedded source cannot be edited");
            return app.sources.notify();
        }
        app.clear_selection();
        app.hovered.edit(|focus| *focus = None);
        match kind {
            EditKind::Keystroke => app.previous_edit.note_keystroke(untrack(|| app.is_stale())),
            _ => app.previous_edit.end_typing(),
        }
        // A whole new text need not have the old one's entry point, language or stage.
        if kind == EditKind::Replacement {
            storage::checkpoint();
            app.options.edit(|options| {
                _ = options.entry.take_if(|entry| !declares_entry_point(&text, entry))
            });
        }
        app.sources.edit(|sources| {
            if sources.is_empty() {
                sources.push(Source::text("shader", ""));
            }
            let source = &mut sources[index];
            source.content = Stored::Text(text);
            if kind == EditKind::Replacement && count == 1 {
                source.language = None;
                source.stage = None;
                source.pasted = true;
            }
        });
        app.compile_early.get_value().inspect(|compile| compile.run(()));
    }

    /// Returns false to let the editor paste as usual.
    fn take_paste(self, text: String) -> bool {
        if files::open_link(self.app, &text) {
            return true;
        }
        let may_be_log = model::text::may_be_log(&text);
        if may_be_log {
            files::open_pasted_log(self.app, text.clone(), move || {
                // Pasting calls back into the page, so no signal may be held meanwhile.
                if let Some(editor) = self.editor.try_get_untracked().flatten() {
                    editor.paste(&text);
                }
            });
        }
        may_be_log
    }

    /// The editor's name for the open file.
    fn file_key(self) -> String {
        let app = self.app;
        let embedded = app
            .latest
            .get()
            .report
            .embedded_files
            .iter()
            .map(|file| file.name.clone())
            .collect::<Vec<_>>();
        let mut names: Vec<String> =
            app.sources.read().iter().map(|source| source.name.clone()).chain(embedded).collect();
        // The first keystroke in a workspace without files makes this one.
        if names.is_empty() {
            names.push("shader".to_owned());
        }
        app.file_keys.write_value().key_of(self.file.get().index(), names)
    }

    fn keep_editor_in_step(self) {
        let app = self.app;
        let shown_key = RwSignal::new(String::new());
        Effect::new(move || {
            app.sources.track();
            let (file, answer) = (self.file.get(), app.latest.get());
            let language = answer
                .report
                .inputs
                .iter()
                .find(|input| input.file == file)
                .map(|input| input.language);
            let key = self.file_key();
            let is_assembly = matches!(language, Some(Language::SpirvAssembly | Language::Nir));
            self.with_editor(|editor, text| editor.show(&key, text, is_assembly));
            // The editor may have turned to another file, or back to one whose marks are old.
            shown_key.edit(|shown| *shown = key);
        });
        Effect::new(move || self.show_diagnostics());
        Effect::new(move || self.show_related());
        // The gutter appears with the register pane, and is for that pane's chip.
        let family = Memo::new(move |_| {
            app.view
                .read()
                .panes()
                .find(|pane| pane.kind == PaneKind::Registers)
                .map(|pane| pane.family)
        });
        Effect::new(move || self.show_pressure(family.get()));

        let selection = Memo::new(move |_| app.view.read().selection);
        Effect::new(move || {
            shown_key.track();
            let span = selection.get().filter(|span| span.file == self.file.get());
            let ends = span.iter().flat_map(|span| [span.start, span.end]);
            self.with_editor(|editor, text| {
                editor.show_selection(ends.map(|at| to_utf16(text, at)).collect())
            });
        });
        Effect::new(move || {
            let first =
                app.selected.read().as_ref().and_then(|focus| focus.spans().first().copied());
            untrack(|| first.filter(|_| !app.is_stale()).inspect(|&span| self.reveal(span, false)));
        });
        Effect::new(move || {
            let Some(span) = app.destination.get() else { return };
            if span.file != self.file.get() {
                if app.with_file(span.file, |_, _| ()).is_none() {
                    return app.destination.set(None);
                }
                return app.view.edit(|view| view.file = span.file.0);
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
        let all = answer
            .report
            .diagnostics
            .iter()
            .chain(answer.report.targets.iter().flat_map(|chip| &chip.diagnostics));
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
        let spans = foci
            .iter()
            .flatten()
            .flat_map(Focus::spans)
            .filter(|span| is_current && span.file == self.file.get());
        self.with_editor(|editor, text| {
            editor.show_related(
                spans
                    .flat_map(|span| [span.start, span.end])
                    .map(|at| to_utf16(text, at))
                    .collect(),
            )
        });
    }

    fn show_pressure(self, family: Option<Family>) {
        let (answer, file) = (self.app.good.get(), self.file.get());
        let sheet = family.and_then(|family| answer.sheet(&register_queries(family)[0]).flatten());
        self.with_editor(|editor, text| {
            // The counts are by the lines of the text that compiled.
            let sheet = sheet.filter(|_| {
                answer
                    .file(file)
                    .is_some_and(|(_, compiled)| compiled.lines().count() == text.lines().count())
            });
            let peaks =
                sheet.map(|sheet| pressure_by_source_line(&sheet, file, text)).unwrap_or_default();
            editor.show_pressure(peaks.into_iter().flat_map(<[u32; 2]>::from).collect());
        });
    }
}
