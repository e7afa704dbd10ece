//! `shaderscope link`, which prints a permalink for the page.

use std::io::Write;
use std::path::{self, PathBuf};

use clap::Args;
use link::{MAX_PASTEABLE_CHARS, Pane, PaneKind, Provenance, Workspace};
use shaderscope::{Diagnostic, Request, Source};

use crate::arguments::PipelineArguments;
use crate::data::DataFlags;
use crate::failure::{Outcome, show_message};
use crate::files::{have_distinct_names, without_common_folder};
use crate::requests::request;

#[derive(Args)]
pub struct Sharing {
    /// Where the page is served
    #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
    base: String,
    /// A note for the reader
    #[arg(long)]
    note: Option<String>,
}

#[derive(Args)]
pub struct Link {
    #[command(flatten)]
    sharing: Sharing,
    // A link holds the default view, so these options of `compile` change nothing.
    #[arg(long, hide = true)]
    emit: Option<String>,
    #[arg(long, hide = true)]
    after: Option<String>,
    #[arg(long, hide = true)]
    repeat: Option<u32>,
    #[command(flatten)]
    pipeline: PipelineArguments,
    #[command(flatten)]
    data: DataFlags,
}

/// The sender's folders are no business of the reader. They stay only as far as two files with one
/// name need them.
pub(crate) fn hide_folders(sources: &mut [Source]) {
    let paths: Vec<PathBuf> =
        sources.iter().map(|source| path::absolute(&source.name).unwrap_or_default()).collect();
    let keeps_folders = !have_distinct_names(&paths);
    for (source, path) in sources.iter_mut().zip(&paths) {
        if let Some(rest) = without_common_folder(path, &paths, keeps_folders) {
            source.name = rest.to_string_lossy().into_owned();
        }
    }
}

impl Sharing {
    /// The workspace as the reader gets it, and its link.
    pub fn share(&self, mut workspace: Workspace) -> (Workspace, String) {
        hide_folders(&mut workspace.sources);
        if let Some(pinned) = &mut workspace.pinned {
            hide_folders(&mut pinned.sources);
        }
        if let Some(note) = &self.note {
            workspace.note = note.clone();
        }
        // The reader is to see the data that the link holds.
        if workspace.inputs.has_data()
            && !workspace.view.has(PaneKind::Preview)
            && let Some(column) = workspace.view.columns.first_mut()
        {
            column.panes.push(Pane::of(PaneKind::Preview));
        }
        // The link notes what code the sender got, so that a reader who gets other code is told.
        let targets = workspace.chips.both().into();
        let report = shaderscope::explore(&Request { targets, ..request(&workspace) });
        let executables = report.targets.iter().flat_map(|target| &target.executables);
        workspace.provenance = Some(Provenance::of(executables));
        let url = link::url(&self.base, &workspace);
        (workspace, url)
    }
}

impl Link {
    /// A shader that does not compile is worth sharing too, so that is no error here.
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let (workspace, url) = self.sharing.share(self.data.add_to(self.pipeline.workspace()?)?);
        if url.len() > MAX_PASTEABLE_CHARS {
            let mut message = format!("the link has {} characters, too many for a chat", url.len());
            let files: Vec<String> = workspace.inputs.files().into_keys().collect();
            if !files.is_empty() {
                message += &format!(", since it holds the data of {}", files.join(", "));
            }
            let help = "save it as NAME.shaderscope and send that file";
            show_message(Diagnostic::warning(message).with_help(help));
        }
        Ok(writeln!(out, "{url}")?)
    }
}
