//! What a workspace holds, in words: for the list of kept workspaces, and for whoever is about to
//! share one.

use core_pipeline::Options;
use link::Workspace;
use run_data::Inputs;

use crate::catalogue::title_of;

const MOST_NAMES: usize = 6;

/// Such as `1 line` and `2 lines`.
fn counted(count: usize, noun: &str) -> String {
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
        view,
        inputs,
        note,
        lesson,
        pinned,
        previous_edit,
        log,
        good_log,
        log_difference,
        provenance: _,
    } = workspace;
    let mut parts = Vec::new();
    if !sources.is_empty() {
        parts.push(format!("The source of {}", of_sources(sources)));
    }
    for log in good_log.iter().chain(log) {
        let length = counted(log.text.lines().count(), "line");
        parts.push(format!("The whole log {} ({length})", log.name));
    }
    if let Some(difference) = log_difference {
        parts.push(format!("One step of the logs {} and {}", difference.good, difference.bad));
    }
    if let Some(pinned) = pinned {
        parts.push(format!("The pinned variant: {}", of_sources(&pinned.sources)));
    }
    if let Some(edit) = previous_edit {
        parts.push(format!("Your previous edit: {}", of_sources(&edit.sources)));
    }
    if let Some(lesson) = lesson {
        parts.push(format!("The lesson “{}”", title_of(&lesson.markdown)));
        if !lesson.answers.is_empty() {
            parts.push(format!("Your answers to {}", counted(lesson.answers.len(), "exercise")));
        }
        if let Some(open) = &lesson.open {
            parts.push(format!("What you put aside: {}", of_sources(&open.set_aside.sources)));
        }
        if !lesson.student.is_empty() {
            parts.push("Your name".to_owned());
        }
    }
    if *options != Options::default() {
        parts.push(format!("The options {}", link::describe_options(options)));
    }
    if *inputs != Inputs::default() {
        parts.push("The preview's inputs".to_owned());
    }
    for (name, size) in inputs.files() {
        parts.push(format!("The data of {name} ({})", counted(size, "byte")));
    }
    if !inputs.playback.mouse.is_empty() || !inputs.playback.keys.is_empty() {
        parts.push("What you did in the picture with the mouse and the keyboard".to_owned());
    }
    if !view.sweep.axes.is_empty() {
        parts.push(format!("The sweep of {}", view.sweep.axes.join(" ")));
    }
    if !note.is_empty() {
        parts.push("Your note".to_owned());
    }
    parts.push("The chips, the panes and the selection".to_owned());
    parts
}
