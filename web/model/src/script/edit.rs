//! The commands that change the sources. A reader may follow a link twice, or after edits of their own.

use std::collections::BTreeMap;

use core_source::{Content, Source};

fn texts(sources: &mut [Source]) -> impl Iterator<Item = &mut String> {
    sources.iter_mut().filter_map(|source| match &mut source.content {
        Content::Text(text) => Some(text),
        Content::Binary(_) => None,
    })
}

/// `edit=OLD into NEW`. `done` is the lesson's record of its edits. `None` if the sources have neither text.
pub fn replace(
    command: &str,
    sources: &mut [Source],
    done: &mut BTreeMap<String, i32>,
) -> Option<()> {
    let (old, new) =
        command.split_once(" into ").or(command.strip_suffix(" into").map(|old| (old, "")))?;
    // The `;` that ends a statement at the end of the command was taken for the end of the command.
    let lacks_semicolon = old.ends_with(';') && !new.is_empty() && !new.ends_with([';', '}']);
    let new = if lacks_semicolon { format!("{new};") } else { new.to_owned() };

    let count = |sources: &[Source], part: &str| -> i32 {
        let found: usize =
            sources.iter().map(|source| source.content.text().matches(part).count()).sum();
        if part.is_empty() { 0 } else { found as i32 }
    };
    let progress = |sources: &[Source]| count(sources, &new) - count(sources, old);
    let has_new = new.is_empty() || count(sources, &new) > 0;
    if has_new && done.get(command).is_some_and(|&reached| progress(sources) >= reached) {
        return Some(());
    }
    let Some(text) = texts(sources).find(|text| text.contains(old)) else {
        return has_new.then_some(());
    };
    let start = text.find(old)?;
    let is_made = new
        .find(old)
        .and_then(|within| text.get(start.checked_sub(within)?..))
        .is_some_and(|from| from.starts_with(&new));
    if !is_made {
        text.replace_range(start..start + old.len(), &new);
    }
    done.insert(command.to_owned(), progress(sources));
    Some(())
}

/// `define=NAME VALUE` rewrites the first `#define NAME`, whatever value it has by now.
pub fn define(command: &str, sources: &mut [Source]) -> Option<()> {
    let name = command.split_whitespace().next()?;
    let defines_it = |line: &&str| line.split_whitespace().take(2).eq(["#define", name]);
    texts(sources).find_map(|text| {
        let line = text.lines().find(defines_it)?.to_owned();
        *text = text.replacen(&line, &format!("#define {command}"), 1);
        Some(())
    })
}
