//! A lesson, and the commands in its links: `[Look](<do: pane=nir; find=phi>)`.
//!
//! docs/lessons.md lists the commands, and the crate `lesson` carries them out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Answer, Baseline, OpenExercise, Variant};

/// A link whose address starts so holds a script.
const SCHEME: &str = "do:";

/// The first words of the commands.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "example", "edit", "define", "layout", "chip", "stage", "program", "wave", "ngg", "epilogs",
    "fault", "skip", "order", "rule", "rules", "skip-rules", "pane", "pass", "for", "show", "against", "width", "timeline", "conceal",
    "reveal", "find", "absent", "groups", "meshlets", "mesh", "sweep",
    "max_vgprs", "max_sgprs", "max_gprs", "block", "linear", "scalar", "files",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lesson {
    pub markdown: String,
    /// The `edit` commands that have been carried out, each with how many more of its new text than
    /// of its old one the sources then had. While that holds, the edit is not made again.
    pub edits: BTreeMap<String, i32>,
    /// By the exercise's title.
    pub answers: BTreeMap<String, Answer>,
    pub open: Option<OpenExercise>,
    /// The name that the answers are handed in under.
    pub student: String,
}

impl Lesson {
    pub fn new(markdown: impl Into<String>) -> Self {
        Self { markdown: markdown.into(), ..Self::default() }
    }

    /// All that it keeps out of the editor.
    pub(crate) fn variants(&self) -> impl Iterator<Item = &Variant> {
        let answers = self.answers.values().map(|answer| &answer.work);
        answers.chain(self.open.iter().map(|open| &open.set_aside))
    }

    /// Whether one of its links makes a pane compare with this.
    pub fn compares_with(&self, baseline: Baseline) -> bool {
        // An address without brackets writes a space as `%20`.
        let decoded = scripts(&self.markdown).map(|script| script.replace("%20", " "));
        decoded.flat_map(|script| commands(&script)).any(|command| {
            command.strip_prefix("against=").is_some_and(|value| value.parse() == Ok(baseline))
        })
    }
}

/// The scripts of a lesson's links, in order and as they are written.
///
/// The page's Markdown parser loads only when a lesson is shown, so this finds the addresses itself.
pub fn scripts(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.match_indices(SCHEME).filter_map(|(at, _)| {
        let before = &markdown[..at];
        let rest = &markdown[at + SCHEME.len()..];
        if before.ends_with('<') {
            let mut ends = rest.match_indices('>').map(|(end, _)| &rest[..end]);
            return ends.find(|script| !script.ends_with('\\'));
        }
        // Without brackets, an address follows `[text](` or `[label]:` and has no spaces.
        let opening = before.trim_end();
        let is_address = opening.ends_with("](") || opening.ends_with("]:");
        is_address.then(|| bare_address(rest))
    })
}

/// The start of `text`, up to a space or to a `)` that closes no `(` of its own.
fn bare_address(text: &str) -> &str {
    let mut open = 0;
    for (at, character) in text.char_indices() {
        match character {
            '(' => open += 1,
            ')' if open > 0 => open -= 1,
            _ if character == ')' || character.is_whitespace() => return &text[..at],
            _ => {}
        }
    }
    text
}

fn holds_code(command: &str) -> bool {
    ["edit=", "rule=", "rules="].iter().any(|start| command.starts_with(start))
}

/// Splits a script at each `;`. In a shader's text or a rule's, one that no command follows is part
/// of that text.
pub fn commands(script: &str) -> Vec<String> {
    let mut commands: Vec<String> = Vec::new();
    for piece in script.trim_end().strip_suffix(';').unwrap_or(script).split(';') {
        let name = piece.trim().split('=').next().unwrap_or_default();
        match commands.last_mut() {
            Some(open) if holds_code(open) && !COMMANDS.contains(&name) => {
                *open += &format!(";{piece}");
            }
            _ => commands.push(piece.trim_start().to_owned()),
        }
    }
    let trimmed = commands.iter().map(|command| command.trim_end().to_owned());
    trimmed.filter(|command| !command.is_empty()).collect()
}
