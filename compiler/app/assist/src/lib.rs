//! What an editor asks about a place in a shader: which names fit here, and what this name means.
//!
//! Text that is being typed seldom parses, and a parser never sees a branch of `#if` that is off.
//! So the user's own names come from an [`outline`] of the tokens as they were written. The
//! language's names come from the tables of its front end.

mod brackets;
mod names;
mod outline;

use core_pipeline::Stage;
use core_source::{FileId, Language, SourceFile, Span};
pub use hir::NameKind;
use hir::Predeclared;
use itertools::Itertools;

use names::Names;
use outline::Declaration;

/// A minified shader has all its declarations on one line.
const MAX_QUOTED_CHARS: usize = 160;

/// A place in one of a pipeline's files.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub files: &'a [SourceFile],
    pub file: FileId,
    /// In bytes.
    pub offset: u32,
    pub language: Language,
    pub stage: Stage,
}

/// What a name means.
#[derive(Debug)]
pub struct Meaning {
    pub name: String,
    pub kind: NameKind,
    /// Its declaration, or those of its overloads.
    pub forms: Vec<String>,
    /// The `//` lines above its declaration.
    pub comment: String,
    /// Unset for a name of the language's.
    pub definition: Option<Span>,
}

/// The names that may stand where the cursor is: after a dot the members, and elsewhere those that
/// begin with the letter that the word there begins with. The user's own come first.
pub fn complete(cursor: Cursor) -> Vec<Meaning> {
    let Some(names) = Names::at(cursor) else { return Vec::new() };
    if let Some(members) = names.members_after_dot() {
        return group(cursor, members);
    }
    let Some(word) = names.word() else { return Vec::new() };
    let begins_alike =
        |name: &str| name.as_bytes()[..1].eq_ignore_ascii_case(&word.text.as_bytes()[..1]);
    let is_wanted = |it: &&Declaration| begins_alike(&it.name) && it.span != word.span;
    let own = group(cursor, names.visible().into_iter().filter(is_wanted).collect());
    let all = own.into_iter().chain(predeclared(cursor, &begins_alike));
    all.unique_by(|meaning| meaning.name.clone()).collect()
}

/// What the word at the cursor means.
pub fn describe(cursor: Cursor) -> Option<Meaning> {
    let names = Names::at(cursor)?;
    let word = names.word()?;
    let members = names.members_after_dot();
    let is_member = members.is_some();
    let mut candidates = members.unwrap_or_else(|| names.visible());
    candidates.retain(|declaration| declaration.name == word.text);
    if is_member || !candidates.is_empty() {
        return group(cursor, candidates).pop();
    }
    predeclared(cursor, &|name| word.is(name)).pop()
}

/// One meaning for each name. The first declaration hides later ones, unless they are overloads.
fn group(cursor: Cursor, declarations: Vec<&Declaration>) -> Vec<Meaning> {
    let mut by_name = declarations.iter().copied().into_group_map_by(|it| &it.name);
    let meaning = |first: &&Declaration| {
        let mut namesakes = by_name.remove(&first.name)?;
        if first.kind != NameKind::Function {
            namesakes.truncate(1);
        }
        let text_of = |it: &Declaration| &*cursor.files[it.span.file.index()].text;
        Some(Meaning {
            name: first.name.to_string(),
            kind: first.kind,
            forms: namesakes.iter().map(|it| quote(text_of(it), it.span)).unique().collect(),
            comment: comment_above(text_of(first), first.span),
            definition: Some(first.span),
        })
    };
    declarations.iter().filter_map(meaning).collect()
}

/// The line that holds the span, or of a long line the part around it.
fn quote(text: &str, span: Span) -> String {
    let (before, after) = text.split_at(span.start as usize);
    let start = before.floor_char_boundary(before.len().saturating_sub(MAX_QUOTED_CHARS / 2));
    let before = before[start..].rsplit('\n').next().unwrap_or_default();
    let after = after.chars().take_while(|&character| character != '\n');
    let line: String = before.chars().chain(after).take(MAX_QUOTED_CHARS).collect();
    line.trim().trim_end_matches(['{', ' ']).to_owned()
}

fn comment_above(text: &str, span: Span) -> String {
    const MAX_COMMENT_BYTES: usize = 1000;
    let before = &text[..span.start as usize];
    let start = before.floor_char_boundary(before.len().saturating_sub(MAX_COMMENT_BYTES));
    let lines_upwards = before[start..].rsplit('\n').skip(1);
    let comments = lines_upwards.map_while(|line| line.trim().strip_prefix("//")).collect_vec();
    comments.into_iter().rev().map(|line| line.trim_start_matches('/').trim()).join(" ")
}

fn predeclared(cursor: Cursor, wanted: &dyn Fn(&str) -> bool) -> Vec<Meaning> {
    let Cursor { files, file, stage, .. } = cursor;
    let mut all: Vec<Predeclared> = match cursor.language {
        Language::Glsl | Language::GlslHeader => {
            let range = 0..files[file.index()].text.len();
            glsl::predeclared(files, glsl::Unit { file, range, stage }, wanted)
        }
        #[cfg(feature = "hlsl")]
        Language::Hlsl | Language::HlslHeader => hlsl::predeclared(hlsl::Dialect::Hlsl),
        #[cfg(feature = "hlsl")]
        Language::Slang => hlsl::predeclared(hlsl::Dialect::Slang),
        #[cfg(feature = "wgsl")]
        Language::Wgsl => {
            let word = |name| Predeclared::new(name, NameKind::Keyword, Vec::new());
            wgsl::predeclared_names().map(word).collect()
        }
        _ => Vec::new(),
    };
    all.retain(|it| wanted(&it.name));
    all.sort_by(|a, b| a.name.cmp(&b.name));
    let meaning = |namesakes: &[Predeclared]| Meaning {
        name: namesakes[0].name.clone(),
        kind: namesakes[0].kind,
        forms: namesakes.iter().flat_map(|it| it.forms.clone()).unique().collect(),
        comment: String::new(),
        definition: None,
    };
    all.chunk_by(|a, b| a.name == b.name).map(meaning).collect()
}
