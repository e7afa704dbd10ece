//! What leaves the page: links, reports and files.

use core_pipeline::Family;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{Provenance, Workspace};
use model::protocol::{Reply, RunJob};

use crate::notices::Action;
use crate::state::{App, Status};
use crate::worker::run_once;
use crate::{host, storage};

const LINK_FILE: &str = "workspace.shaderscope";

/// The workspace as a link holds it: what the panes show, with a hash of the output if that is
/// current.
pub fn shareable(app: App) -> Workspace {
    whole(app).as_seen()
}

/// The workspace as a report of a bug holds it.
pub fn reportable(app: App) -> Workspace {
    whole(app).as_reported()
}

fn whole(app: App) -> Workspace {
    // The output of a project's other tab is not what the link's own options give.
    let is_own_output = app.variant.read().options == *app.options.read();
    let provenance = (app.status.get() == Status::Ready && is_own_output)
        .then(|| Provenance::of(app.last_good.get().executables()));
    Workspace { provenance, previous_edit: app.previous_edit.variant.get(), ..app.workspace() }
}

pub fn url(workspace: &Workspace) -> String {
    link::url(&storage::home(), workspace)
}

pub fn save_link(address: &str) {
    host::download(LINK_FILE, address.as_bytes());
}

/// Also offers a file, if the link is too long to paste.
pub fn copy_link(app: App, workspace: &Workspace) {
    let address = url(workspace);
    copy(app, LINK_FILE.to_owned(), address.clone());
    if address.len() > link::MAX_PASTEABLE_CHARS {
        let text = format!(
            "At {} characters this link is too long for most chat programs.",
            address.len()
        );
        app.notify(text, vec![Action::new("Save as a file", move || save_link(&address))]);
    }
}

/// Saves the text as a file if the browser refuses the clipboard.
pub fn copy(app: App, file_name: String, text: String) {
    spawn_local(async move {
        if host::copy_text(&text).await.is_ok() {
            app.show_toast("Copied");
        } else {
            host::download(&file_name, text.as_bytes());
            app.warn(format!(
                "The browser refused the clipboard, so the text was saved as {file_name}."
            ));
        }
    });
}

pub fn bug_report(app: App) {
    let mut workspace = reportable(app);
    // A verdict holds for the inputs that it was reached on, which may have changed since.
    let (verdict, inputs) = app.verdict.get().unzip();
    workspace.inputs = inputs.unwrap_or(workspace.inputs);
    let report = link::bug_report(&workspace, &url(&workspace), verdict.as_ref());
    host::download("bug-report.md", report.as_bytes());
}

pub fn shader_test(app: App) {
    let link::Variant { sources, chips, options } = app.variant.get();
    let request = run_data::RunRequest {
        sources,
        options,
        target: chips.main_target(),
        interpret: false,
        inputs: app.inputs.get(),
    };
    save_files(app, RunJob::ExportShaderTest(request));
}

pub fn spirv(app: App) {
    save_files(app, RunJob::ExportSpirv(app.variant.get()));
}

pub fn assembly(app: App, family: Family) {
    save_files(app, RunJob::ExportAssembly(app.variant.get(), family));
}

pub fn save_files(app: App, job: RunJob) {
    spawn_local(async move {
        if let Some(Reply::Exported(files)) = run_once(app, job).await {
            for (name, bytes) in files {
                host::download(&name, &bytes);
            }
        }
    });
}
