//! What a workspace holds, in words: for the list of kept workspaces, and for whoever is about to share one.

use core_pipeline::Options;
use link::{Variant, Workspace};
use run_data::Inputs;

use crate::gallery::title_of;

const MOST_NAMES: usize = 6;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `a.vert, a.frag (52 lines)`.
pub fn of_sources(sources: &[core_source::Source]) -> String {
    let names: Vec<&str> =
        sources.iter().take(MOST_NAMES).map(|source| source.name.as_str()).collect();
    let others = if sources.len() > MOST_NAMES {
        format!(" and {} more", sources.len() - MOST_NAMES)
    } else {
        String::new()
    };
    let lines = sources.iter().map(|source| source.content.text().lines().count()).sum();
    format!("{}{others} ({})", names.join(", "), counted(lines, "line"))
}

/// One phrase for each thing in a link.
pub fn of_link(workspace: &Workspace) -> Vec<String> {
    // Naming every field makes whoever adds one decide what to say of it.
    let Workspace {
        sources,
        chips: _,
        options,
        view: _,
        inputs,
        note,
        lesson,
        pinned,
        previous_edit,
        log,
        provenance: _,
    } = workspace;
    let variant =
        |what: &str, variant: &Variant| format!("{what}: {}", of_sources(&variant.sources));
    let mut parts = Vec::new();
    parts.extend((!sources.is_empty()).then(|| format!("The source of {}", of_sources(sources))));
    parts.extend(log.iter().map(|log| {
        format!("The whole log {} ({})", log.name, counted(log.text.lines().count(), "line"))
    }));
    parts.extend(pinned.iter().map(|pinned| variant("The pinned variant", pinned)));
    parts.extend(previous_edit.iter().map(|edit| variant("Your previous edit", edit)));
    parts
        .extend(lesson.iter().map(|lesson| format!("The lesson “{}”", title_of(&lesson.markdown))));
    parts.extend(
        (*options != Options::default())
            .then(|| format!("The options {}", link::describe_options(options))),
    );
    parts.extend((*inputs != Inputs::default()).then(|| "The preview's inputs".to_owned()));
    parts.extend((!note.is_empty()).then(|| "Your note".to_owned()));
    parts.push("The chips, the panes and the selection".to_owned());
    parts
}
