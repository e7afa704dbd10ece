//! Finds the Common tab among a pipeline's units. Shadertoy puts its text before that of every
//! other tab.

use core_pipeline::Stage;
use core_source::SourceFile;
use preprocess::{Report, Token, lines};
use rustc_hash::FxHashSet;

use super::entry::{ENTRY_POINTS, defines_main, find_entry};
use crate::source::{Text, tokenize_alone};

/// How sure it is that a tab is the one that runs, and not the Common tab.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    NamedCommon,
    None,
    /// As in `#define mainImage(color, pixel) ...`, but also in a Common tab's
    /// `#define Main void mainImage(...)`.
    EntryInDirective,
    EntryInCode,
}

/// Whether the text has one of Shadertoy's entry points.
pub fn is_shadertoy(text: &str) -> bool {
    if !ENTRY_POINTS.iter().any(|name| text.contains(name)) {
        return false;
    }
    // The name may be in a comment, or part of a longer one.
    let tokens = tokenize_alone(text, &mut Report::default());
    find_entry(tokens.iter()).is_some()
}

/// Groups the texts into compilation units. Each is a unit of its own, except that a toy's tabs
/// make one, with the Common tab first. Gives `None` after an error.
pub fn join_tabs(
    texts: Vec<Text>,
    files: &[SourceFile],
    report: &mut Report,
) -> Option<Vec<Vec<Text>>> {
    let is_fragment = |text: &Text| text.stage == Stage::Fragment;
    let fragments = || texts.iter().filter(|text| is_fragment(text));
    let are_tabs = fragments().count() > 1
        && fragments().any(|text| find_entry(text.tokens.iter()).is_some())
        && !fragments().any(|text| defines_main(&text.tokens));
    if !are_tabs {
        return Some(texts.into_iter().map(|text| vec![text]).collect());
    }
    let (mut tabs, others): (Vec<Text>, Vec<Text>) = texts.into_iter().partition(is_fragment);
    let entry_names = entry_names(&tabs);
    tabs.sort_by_cached_key(|tab| evidence(tab, &entry_names, files));
    if let [.., first, second] = &tabs[..]
        && evidence(first, &entry_names, files) == Evidence::EntryInCode
    {
        report_two_passes(first, second, files, report);
        return None;
    }
    let mut units: Vec<Vec<Text>> = others.into_iter().map(|text| vec![text]).collect();
    units.push(tabs);
    Some(units)
}

fn report_two_passes(first: &Text, second: &Text, files: &[SourceFile], report: &mut Report) {
    let [first_name, second_name] = [first, second].map(|tab| &files[tab.end.file.index()].name);
    let message = format!(
        "{first_name} and {second_name} are two passes of a Shadertoy, each a shader of its own"
    );
    let help = "name the files after their tabs, as in `Buffer A.glsl` and `Image.glsl`, or \
                compile one at a time";
    let span = find_entry(second.tokens.iter()).map_or(second.end, |entry| entry.span);
    report.error_with_help(span, message, help);
}

/// The entry points, and the macros that stand for one.
fn entry_names(tabs: &[Text]) -> FxHashSet<String> {
    let mut names: FxHashSet<String> = ENTRY_POINTS.map(String::from).into_iter().collect();
    for line in tabs.iter().flat_map(|tab| lines(&tab.tokens)) {
        if let [hash, directive, name, body @ ..] = line
            && hash.is("#")
            && directive.is("define")
            && find_entry(body.iter()).is_some()
        {
            names.insert(name.text.to_string());
        }
    }
    names
}

fn evidence(tab: &Text, entry_names: &FxHashSet<String>, files: &[SourceFile]) -> Evidence {
    let path = files.get(tab.end.file.index()).map_or("", |file| &file.name);
    let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    if file_name.to_lowercase().contains("common") {
        return Evidence::NamedCommon;
    }
    let names_entry = |token: &Token| entry_names.contains(&*token.text);
    let mentions = lines(&tab.tokens).filter(|line| line.iter().any(names_entry));
    let of_line = |line: &[Token]| {
        if line[0].is("#") { Evidence::EntryInDirective } else { Evidence::EntryInCode }
    };
    mentions.map(of_line).max().unwrap_or(Evidence::None)
}
