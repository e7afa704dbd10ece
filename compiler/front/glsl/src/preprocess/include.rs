//! `#include`, which finds its file among those of the compilation.

use core_source::{FileId, SourceFile};

use super::{Preprocessor, spell};
use crate::limits::MAX_PREPROCESSOR_NESTING;
use crate::token::{Token, tokenize};

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: &Token, rest: &[Token], depth: usize) {
        let spelling = spell(rest);
        let quoted = |open, close| spelling.strip_prefix(open)?.strip_suffix(close);
        let Some(path) = quoted('"', '"').or(quoted('<', '>')) else {
            return self.report.error(directive.span, "`#include` takes a file name in quotes");
        };
        let span = rest[0].span;
        let Some(index) = find_include(self.files, directive.span.file, path) else {
            let names = self.files.iter().map(|file| file.name.as_str());
            return self.report.unknown(
                span,
                format!("cannot find the file `{path}` to include; add it to the inputs"),
                path,
                names,
            );
        };
        let (file, text) = (FileId(index as u32), &self.files[index].text);
        if self.included_once.contains(&file) {
            return;
        }
        if depth >= MAX_PREPROCESSOR_NESTING {
            let limit = MAX_PREPROCESSOR_NESTING;
            let message = format!(
                "`#include` nests deeper than the limit of {limit}; does a file include itself?"
            );
            return self.report.fatal(span, message);
        }
        let tokens = tokenize(text, file, 0..text.len(), self.spent, self.report);
        self.run(&tokens, depth + 1);
    }
}

/// The file beside the including one, or else one with that very name, or else any with that last component.
fn find_include(files: &[SourceFile], from: FileId, path: &str) -> Option<usize> {
    let mut beside = components(&files.get(from.index())?.name);
    beside.pop();
    let beside = beside.into_iter().chain([path]).collect::<Vec<_>>().join("/");
    let (beside, path) = (components(&beside), components(path));
    let find = |matches: &dyn Fn(Vec<&str>) -> bool| {
        files.iter().position(|file| matches(components(&file.name)))
    };
    find(&|name| name == beside)
        .or_else(|| find(&|name| name == path))
        .or_else(|| find(&|name| name.last() == path.last()))
}

fn components(path: &str) -> Vec<&str> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." if components.last().is_some_and(|&last| last != "..") => drop(components.pop()),
            _ => components.push(component),
        }
    }
    components
}
