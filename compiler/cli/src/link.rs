//! `shaderscope link`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{self, Path, PathBuf};

use clap::Args;
use link::{MAX_PASTEABLE_CHARS, Provenance, Workspace};
use shaderscope::{Diagnostic, Request, Source};

use crate::arguments::PipelineArguments;
use crate::compile::request;
use crate::failure::{Outcome, show};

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
}

/// The sender's folders are no business of the reader. They stay only as far as two files with one name need them.
fn hide_folders(sources: &mut [Source]) {
    let paths: Vec<PathBuf> =
        sources.iter().map(|source| path::absolute(&source.name).unwrap_or_default()).collect();
    let are_names_enough =
        paths.iter().map(|path| path.file_name()).collect::<HashSet<_>>().len() == paths.len();
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    for (source, path) in sources.iter_mut().zip(&paths) {
        let folder = path.ancestors().skip(1).find(|folder| are_names_enough || holds_all(folder));
        if let Some(rest) = folder.and_then(|folder| path.strip_prefix(folder).ok()) {
            source.name = rest.to_string_lossy().into_owned();
        }
    }
}

impl Sharing {
    /// The workspace as the reader gets it, and its link.
    pub fn share(&self, mut workspace: Workspace) -> (Workspace, String) {
        hide_folders(&mut workspace.sources);
        workspace.note = self.note.clone().unwrap_or(workspace.note);
        let report = shaderscope::explore(&Request {
            targets: workspace.chips.both().into(),
            ..request(&workspace)
        });
        workspace.provenance =
            Some(Provenance::of(report.targets.iter().flat_map(|target| &target.executables)));
        let url = link::url(&self.base, &workspace);
        (workspace, url)
    }
}

impl Link {
    /// A shader that does not compile is worth sharing too, so that is no error here.
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let (_, url) = self.sharing.share(self.pipeline.workspace()?);
        if url.len() > MAX_PASTEABLE_CHARS {
            let warning = Diagnostic::warning(format!(
                "the link has {} characters, too many for a chat",
                url.len()
            ));
            show(&[warning.with_help("save it as NAME.shaderscope and send that file")], &[]);
        }
        Ok(writeln!(out, "{url}")?)
    }
}
