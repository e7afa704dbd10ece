//! What leaves the page: links, reports and files.

use base::Family;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{Baseline, Provenance, Workspace};
use model::protocol::{Reply, RunJob};

use crate::lane::errand;
use crate::state::{App, Status};
use crate::{host, persistence};

/// The workspace as a link holds it: with a hash of the output, if that is current.
pub fn shareable(app: App) -> Workspace {
    let provenance = (app.status.get() == Status::Ready).then(|| Provenance::of(app.good.get().executables()));
    let previous_edit = app.view.read().compares_with(Baseline::PreviousEdit).then(|| app.previous_edit.get());
    Workspace { provenance, previous_edit, ..app.workspace() }
}

pub fn url(workspace: &Workspace) -> String {
    link::url(&persistence::home(), workspace)
}

/// Saves the text as a file if the browser refuses the clipboard.
pub fn copy(app: App, file_name: String, text: String) {
    spawn_local(async move {
        if host::copy_text(&text).await.is_ok() {
            app.flash("Copied");
        } else {
            host::download(&file_name, text.as_bytes());
            app.warn(format!("The browser refused the clipboard, so the text was saved as {file_name}."));
        }
    });
}

pub fn bug_report(app: App) {
    let workspace = shareable(app);
    let report = link::bug_report(&workspace, &url(&workspace), app.verdict.get().as_ref());
    host::download("bug-report.md", report.as_bytes());
}

pub fn shader_test(app: App) {
    let link::Variant { sources, chips, options } = app.variant();
    let (target, inputs) = (chips.main_target(), app.inputs.get());
    save_files(
        app,
        RunJob::ExportShaderTest(base::run::RunRequest { sources, options, target, interpret: false, inputs }),
    );
}

pub fn spirv(app: App) {
    save_files(app, RunJob::ExportSpirv(app.variant()));
}

pub fn assembly(app: App, family: Family) {
    save_files(app, RunJob::ExportAssembly(app.variant(), family));
}

fn save_files(app: App, job: RunJob) {
    spawn_local(async move {
        if let Some(Reply::Exported(files)) = errand(app, job).await {
            files.iter().for_each(|(name, bytes)| host::download(name, bytes));
        }
    });
}
