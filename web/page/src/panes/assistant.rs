//! Carries the editor's enquiries to a worker: completion, hover and go to definition.

use core_pipeline::Stage;
use core_source::{FileId, Source, SourceFile};
use js_sys::Function;
use leptos::prelude::*;
use model::assistance::{Assistance, Enquiry, Topic};
use model::protocol::{Reply, RunJob};
use model::text::from_utf16;
use wasm_bindgen::JsValue;

use crate::host::{Editor, callback};
use crate::state::App;
use crate::worker::{Module, Timeouts, Worker};

const NO_MEANINGS: &str = "[]";

pub fn connect(app: App, file: Memo<FileId>, editor: RwSignal<Option<Editor>, LocalStorage>) {
    // The editor waits for a reply to each enquiry, even to one that a newer one has overtaken.
    let waiting = StoredValue::new_local(None::<Function>);
    let reply = move |json: &str| {
        if let Some(send) = waiting.try_update_value(Option::take).flatten() {
            let _ = send.call1(&JsValue::NULL, &json.into());
        }
    };
    let on_reply = move |answer, is_newest: bool| match answer {
        Reply::Assisted(Assistance::Meanings(json)) if is_newest => reply(&json),
        Reply::Assisted(Assistance::Definition(span)) if is_newest => match span {
            Some(_) => app.destination.set(span),
            None => app.show_toast("No open file declares this"),
        },
        _ => {}
    };
    let on_crash = move |failure: String| {
        reply(NO_MEANINGS);
        app.report_crash(&failure);
    };
    let worker = Worker::new(Module::Runner, Timeouts::Compile, on_reply, on_crash);

    let enquire = move |topic: String, offset: u32, send: Function| {
        reply(NO_MEANINGS);
        waiting.set_value(Some(send));
        let topic = topic.parse().unwrap_or(Topic::Meaning);
        match untrack(|| enquiry(app, topic, file.get(), offset)) {
            Some(enquiry) => worker.run(RunJob::Assist(enquiry)),
            None => reply(NO_MEANINGS),
        }
    };
    Effect::new(move || {
        if let Some(editor) = &*editor.read() {
            editor.connect_assistant(callback::<dyn Fn(String, u32, Function)>(enquire));
        }
    });
}

/// `offset` counts UTF-16 units.
fn enquiry(app: App, topic: Topic, file: FileId, offset: u32) -> Option<Enquiry> {
    let answer = app.latest.get();
    let input = answer.report.inputs.get(file.index())?;
    let as_file = |source: &Source| SourceFile::new(&source.name, source.content.text());
    let files: Vec<SourceFile> = app.sources.read().iter().map(as_file).collect();
    Some(Enquiry {
        topic,
        offset: from_utf16(&files.get(file.index())?.text, offset),
        files,
        file,
        language: input.language,
        // A header has no stage of its own.
        stage: input.stages.first().copied().or(answer.stage).unwrap_or(Stage::Fragment),
    })
}
