//! The source pane: the editor, tied to the workspace, the diagnostics and the highlighting.

use core_pipeline::Family;
use core_session::IrKind;
use core_source::Content as Stored;
use core_source::{FileId, Language, Source, Span};
use leptos::html::Div;
use leptos::prelude::*;
use link::PaneKind;
use model::liveness::pressure_by_source_line;
use model::text::{declares_entry_point, from_utf16, to_utf16};
use request::InputInfo;
use serde_json::json;

use super::{Content, Handle, assistant, copies, debugger, source_files, source_settings};
use crate::compiler::register_queries;
use crate::edit::Edit;
use crate::focus::Focus;
use crate::host::{self, Editor, callback};
use crate::state::{App, Status};
use crate::widgets::{Icon, describe, diagnostic_list, icon_button};
use crate::{export, files, storage};

/// web/glue/editor.ts has the same.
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
        if let Some(editor) = this.editor.try_get_untracked().flatten() {
            editor.destroy();
        }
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
            let (name, text) = name_and_text();
            export::copy(app, name, text);
        }),
        icon_button(Icon::Download, "Download", move || {
            let (name, mut text) = name_and_text();
            let index = file.get().index();
            if app.sources.read().get(index).is_some_and(Source::is_copy) {
                text = app.work().copy_as_file(index);
            }
            host::download(&name, text.as_bytes());
        }),
    );
    let diagnostics = Memo::new(move |_| app.latest.get().report.diagnostics.clone());
    let body = view! {
        <div class="editor" node_ref=node />
        {move || diagnostic_list(app, app.latest, diagnostics.get())}
        {copies::footer(pane, file)}
        {source_settings::footer(app, file)}
    };
    Content {
        controls: source_files::tabs(app, file),
        tools: tools.into_any(),
        body: body.into_any(),
    }
}

/// As web/glue/languages.ts names it.
fn grammar_of(input: &InputInfo) -> &'static str {
    match (input.language, input.copy.as_ref().map(|header| header.kind)) {
        (Language::SpirvAssembly, _) => "spirv",
        (Language::Nir, _) | (_, Some(IrKind::Nir)) => "nir",
        (_, Some(IrKind::Aco)) => "aco",
        (Language::Assembly | Language::Copy, _) => "isa",
        (Language::Hlsl | Language::Slang | Language::HlslHeader, _) => "hlsl",
        _ => "shading",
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

    /// Takes the editor's offsets, which count UTF-16 units.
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
            app.show_toast("Embedded source cannot be edited");
            // This puts the old text back into the editor.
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
                options.entry.take_if(|entry| !declares_entry_point(&text, entry));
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
        if let Some(compile) = app.compile_early.get_value() {
            compile.run(());
        }
    }

    /// Returns false to let the editor paste as usual.
    fn take_paste(self, text: String) -> bool {
        let app = self.app;
        if files::open_link(app, &text) || files::open_copy(app, Source::text("copy", &text)) {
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
        let mut names = app.file_names();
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
            let file = self.file.get();
            let answer = app.latest.get();
            let input = answer.report.inputs.iter().find(|input| input.file == file);
            let key = self.file_key();
            let grammar = input.map_or("shading", grammar_of);
            self.with_editor(|editor, text| editor.show(&key, file.0, text, grammar));
            // The editor may have turned to another file, or back to one whose marks are old.
            shown_key.edit(|shown| *shown = key);
        });
        assistant::connect(app, self.file, self.editor);
        debugger::editor::connect(app, self.file, self.editor, shown_key);
        Effect::new(move || self.show_diagnostics());
        Effect::new(move || self.show_related());
        // The gutter appears with the register pane, and is for that pane's chip.
        let family = Memo::new(move |_| {
            let view = app.view.read();
            view.panes().find(|pane| pane.kind == PaneKind::Registers).map(|pane| pane.family)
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
        Effect::new(move || self.reveal_selected_code());
        Effect::new(move || self.go_to_destination());
    }

    /// Scrolls to the source of what is selected in a listing.
    fn reveal_selected_code(self) {
        let Some(focus) = self.app.selected.get() else { return };
        untrack(|| {
            if let Some(&span) = focus.spans().first()
                && !self.app.is_stale()
            {
                self.reveal(span, false);
            }
        });
    }

    fn go_to_destination(self) {
        let app = self.app;
        let Some(span) = app.destination.get() else { return };
        let is_open = span.file == self.file.get();
        if !is_open && app.with_file(span.file, |_, _| ()).is_some() {
            // This runs again once that file is open.
            return app.view.edit(|view| view.file = span.file.0);
        }
        self.reveal(span, true);
        app.destination.set(None);
    }

    fn reveal(self, span: Span, move_cursor: bool) {
        if span.file == self.file.get() {
            self.with_editor(|editor, text| editor.reveal(to_utf16(text, span.start), move_cursor));
        }
    }

    fn show_diagnostics(self) {
        let answer = self.app.latest.get();
        let report = &answer.report;
        let file = self.file.get();
        let of_chips = report.targets.iter().flat_map(|chip| &chip.diagnostics);
        self.with_editor(|editor, text| {
            let mut marks = Vec::new();
            for diagnostic in report.diagnostics.iter().chain(of_chips) {
                let Some(span) = diagnostic.span.filter(|span| span.file == file) else { continue };
                // What only a chip refuses is no error in the text.
                let is_error = report.is_refused() && diagnostic.is_error();
                marks.push(json!({
                    "from": to_utf16(text, span.start),
                    "to": to_utf16(text, span.end.max(span.start)),
                    "severity": if is_error { "error" } else { "warning" },
                    "message": describe(diagnostic),
                }));
            }
            editor.show_diagnostics(&serde_json::Value::Array(marks).to_string());
        });
    }

    fn show_related(self) {
        let app = self.app;
        let focuses = [app.hovered.get(), app.selected.get()];
        let file = self.file.get();
        // While the text has an error, the listings' spans are those of an older text.
        let is_current = app.status.get_untracked() != Status::Error;
        self.with_editor(|editor, text| {
            let mut ends = Vec::new();
            for span in focuses.iter().flatten().flat_map(Focus::spans) {
                if is_current && span.file == file {
                    ends.extend([to_utf16(text, span.start), to_utf16(text, span.end)]);
                }
            }
            editor.show_related(ends);
        });
    }

    fn show_pressure(self, family: Option<Family>) {
        let answer = self.app.last_good.get();
        let file = self.file.get();
        let isa = family.and_then(|family| {
            let [isa, ..] = register_queries(family);
            answer.listing(&isa).flatten()
        });
        self.with_editor(|editor, text| {
            let mut counts = Vec::new();
            // The counts are by the lines of the text that compiled.
            if let Some(isa) = isa
                && let Some((_, compiled)) = answer.file(file)
                && compiled.lines().count() == text.lines().count()
            {
                for (line, registers) in pressure_by_source_line(&isa, file, text) {
                    counts.extend([line, registers]);
                }
            }
            editor.show_pressure(counts);
        });
    }
}
