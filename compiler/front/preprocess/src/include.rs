//! `#include`. It opens nothing on disk: its file must be among those of the compilation.

use core_source::{FileId, SourceFile};

use crate::lexer::tokenize;
use crate::limits::MAX_PREPROCESSOR_NESTING;
use crate::preprocessor::{Language, Preprocessor};
use crate::token::{Token, TokenKind, spell};

impl Preprocessor<'_> {
    pub(crate) fn include(
        &mut self,
        directive: &Token,
        rest: &[Token],
        language: &mut dyn Language,
    ) {
        // `<a/b.h>` is several tokens, so the name is taken from their text.
        let is_macro = rest.first().is_some_and(|first| first.kind == TokenKind::Word);
        let spelling = if is_macro && language.is_full_c() {
            spell(&self.expander().expand(rest.to_vec()))
        } else {
            spell(rest)
        };
        let between = |open, close| spelling.strip_prefix(open)?.strip_suffix(close);
        let Some(path) = between('"', '"').or(between('<', '>')) else {
            return self.report.error(directive.span, "`#include` takes a file name in quotes");
        };
        let span = rest[0].span;
        let Some(file) = find_file(self.files, directive.span.file, path) else {
            let message = format!("cannot find the file `{path}` to include; add it to the inputs");
            let names = self.files.iter().map(|file| file.name.as_str());
            return self.report.unknown(span, message, path, names);
        };
        if self.included_once.contains(&file) {
            return;
        }
        if self.include_depth >= MAX_PREPROCESSOR_NESTING {
            let message = format!(
                "`#include` nests deeper than the limit of {MAX_PREPROCESSOR_NESTING}; \
                 does a file include itself?"
            );
            return self.report.fatal(span, message);
        }
        let text = &self.files[file.index()].text;
        let tokens = tokenize(text, file, 0..text.len(), self.budget, self.report);
        self.include_depth += 1;
        self.run(&tokens, language);
        self.include_depth -= 1;
    }
}

/// The file beside the including one, or else one with that very path, or one whose path ends so,
/// or one of that name in any folder. As on Windows, the case of letters need not match.
pub fn find_file(files: &[SourceFile], including: FileId, path: &str) -> Option<FileId> {
    let mut folder = components(&files.get(including.index())?.name);
    folder.pop();
    let beside = format!("{}/{path}", folder.join("/"));
    let beside = components(&beside);
    let path = components(path);
    let name = &path[path.len().checked_sub(1)?..];
    let paths: Vec<Vec<&str>> = files.iter().map(|file| components(&file.name)).collect();
    for (ending, is_whole) in [(&beside[..], true), (&path, true), (&path, false), (name, false)] {
        for is_alike in [|a: &str, b: &str| a == b, str::eq_ignore_ascii_case] {
            let fits = |other: &Vec<&str>| {
                let mut pairs = other.iter().rev().zip(ending.iter().rev());
                let has_room =
                    other.len() == ending.len() || (other.len() > ending.len() && !is_whole);
                has_room && pairs.all(|(a, b)| is_alike(a, b))
            };
            if let Some(index) = paths.iter().position(fits) {
                return Some(FileId(index as u32));
            }
        }
    }
    None
}

/// The parts of a path, with `.` and `..` resolved as far as they can be.
fn components(path: &str) -> Vec<&str> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." if components.last().is_some_and(|&last| last != "..") => {
                components.pop();
            }
            _ => components.push(component),
        }
    }
    components
}

/// The file that Slang's `import a.b_c` means is `a/b-c.slang`, or else `a/b_c.slang`.
pub fn module_paths(module: &str) -> Vec<String> {
    let path = match module.strip_prefix('"') {
        Some(quoted) => quoted.trim_end_matches('"').trim_end_matches(".slang").to_owned(),
        None => module.replace(' ', "").replace('.', "/"),
    };
    vec![format!("{}.slang", path.replace('_', "-")), format!("{path}.slang")]
}
