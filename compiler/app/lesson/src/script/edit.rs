//! The commands that change the sources. A reader may follow a link twice, or after edits of their
//! own.

use std::collections::BTreeMap;

use core_source::{Content, Source};

fn texts(sources: &mut [Source]) -> impl Iterator<Item = &mut String> {
    sources.iter_mut().filter_map(|source| match &mut source.content {
        Content::Text(text) => Some(text),
        Content::Binary(_) => None,
    })
}

/// `edit=OLD into NEW`. `done` is the lesson's record of its edits. `None` if the sources have
/// neither text.
pub fn replace(
    command: &str,
    sources: &mut [Source],
    done: &mut BTreeMap<String, i32>,
) -> Option<()> {
    let (old, new) = old_and_new(command)?;

    // The new text may hold the old, so finding the old does not show that the edit is still to be
    // made. The lesson records by how much the new text then outnumbered the old.
    let surplus = |sources: &[Source]| count(sources, &new) - count(sources, old);
    let has_new = new.is_empty() || count(sources, &new) > 0;
    if has_new && done.get(command).is_some_and(|&recorded| surplus(sources) >= recorded) {
        return Some(());
    }
    let Some(text) = texts(sources).find(|text| text.contains(old)) else {
        return has_new.then_some(());
    };

    // The reader may have made the edit themselves, so that the old text is part of the new.
    let start = text.find(old)?;
    let start_of_new = new.find(old).and_then(|within| start.checked_sub(within));
    let rest = start_of_new.and_then(|start| text.get(start..));
    if !rest.is_some_and(|rest| rest.starts_with(&new)) {
        text.replace_range(start..start + old.len(), &new);
    }
    done.insert(command.to_owned(), surplus(sources));
    Some(())
}

/// The new text is empty in `OLD into`.
fn old_and_new(command: &str) -> Option<(&str, String)> {
    let Some((old, new)) = command.split_once(" into ") else {
        return Some((command.strip_suffix(" into")?, String::new()));
    };
    // The `;` that ends a statement at the end of the command was taken for the command's own.
    let lacks_semicolon = old.ends_with(';') && !new.is_empty() && !new.ends_with([';', '}']);
    Some((old, if lacks_semicolon { format!("{new};") } else { new.to_owned() }))
}

/// How often the sources have this text.
fn count(sources: &[Source], part: &str) -> i32 {
    if part.is_empty() {
        return 0;
    }
    sources.iter().map(|source| source.content.text().matches(part).count() as i32).sum()
}

/// `define=NAME VALUE` rewrites the first `#define NAME`, whatever value it has by now.
pub fn define(command: &str, sources: &mut [Source]) -> Option<()> {
    let name = command.split_whitespace().next()?;
    let defines_it = |line: &&str| line.split_whitespace().take(2).eq(["#define", name]);
    for text in texts(sources) {
        if let Some(line) = text.lines().find(defines_it) {
            *text = text.replacen(line, &format!("#define {command}"), 1);
            return Some(());
        }
    }
    None
}
