//! All that is known about the selected instruction: where it came from, its values, its history and its bits.

use core_listing::{InstrId, Line, Record, TokenKind};
use leptos::prelude::*;
use model::diff::{definitions, uses};
use model::naming::Names;
use model::sheet::Sheet;
use model::text::LineIndex;

use super::Viewer;
use crate::state::App;
use crate::widgets::{Icon, Tip, icon_button, source_link};

const MOST_LINKS: usize = 12;

pub fn details(viewer: Viewer) -> Option<AnyView> {
    let app = viewer.pane.app;
    let (sheet, rows) =
        (viewer.sheet.get(), viewer.selection.get().filter(|rows| rows.len() == 1)?);
    let line = sheet.line(rows.start)?;
    let answer = app.good.get();
    let family = viewer.pane.config.read_untracked().effective_family();
    let records = answer
        .histories
        .iter()
        .find(|(of, _)| *of == family)
        .map_or(&[][..], |(_, records)| records);
    let lineage = line.id.map(|id| lineage(records, id)).unwrap_or_default();
    let remarks = (answer
        .chip(family)
        .into_iter()
        .flat_map(|chip| &chip.timeline)
        .flat_map(|step| &step.remarks))
    .filter(|remark| lineage.iter().any(|&id| remark.is_about(id)))
    .take(MOST_LINKS)
    .map(|remark| format!("{}: {}", remark.pass, remark.message));

    let mut facts: Vec<(&str, AnyView)> = Vec::new();
    facts.extend(sheet.flag(rows.start).map(|flag| ("Lint", flag.message.clone().into_any())));
    facts.extend(terms(&sheet, line).map(|tip| ("Means", tip.view())));
    facts.extend(origin(app, &sheet, rows.start).map(|origin| ("From", origin)));
    let lanes = line.divergent.map(|is_divergent| {
        if is_divergent {
            "Divergent: it may differ between lanes."
        } else {
            "Uniform: the same in every lane."
        }
    });
    facts.extend(lanes.map(|text| ("Value", text.into_any())));
    facts.extend(why(app, &sheet, rows.start).map(|reason| ("Why", reason.into_any())));
    facts.extend(relatives(viewer, &sheet, line, uses, definitions).map(|links| ("Reads", links)));
    facts
        .extend(relatives(viewer, &sheet, line, definitions, uses).map(|links| ("Used by", links)));
    facts.extend(
        history(records, &lineage)
            .or(line.made_by.as_ref().map(|pass| pass.to_string()))
            .map(|text| ("History", text.into_any())),
    );
    facts.extend(remarks.map(|remark| ("Remark", remark.into_any())));
    facts.extend(
        line.pressure.map(|live| ("Live", model::liveness::describe(live, family).into_any())),
    );
    facts.extend(
        (!line.fields.is_empty()).then(|| ("Bits", Tip::Fields(line.fields.clone()).view())),
    );

    (!facts.is_empty()).then(|| {
        let facts = facts.into_iter().map(|(name, fact)| view! { <dt>{name}</dt><dd>{fact}</dd> }).collect_view();
        let close = icon_button(Icon::Close, "Clear the selection", move || app.clear_selection());
        view! { <div class="details"><dl tabindex="0" aria-label="The selected line">{facts}</dl>{close}</div> }
            .into_any()
    })
}

/// The explanations of the line's opcode or block kinds, which also makes tooltips reachable by keyboard.
fn terms<'a>(sheet: &'a Sheet, line: &'a Line) -> impl Iterator<Item = Tip> + 'a {
    let main = line
        .tokens
        .iter()
        .filter(|token| matches!(token.kind, TokenKind::Opcode | TokenKind::BlockKind));
    main.filter_map(|&token| sheet.glossary.get_key_value(line.text_of(token)))
        .map(|(name, about)| Tip::Term { name: name.clone(), about: about.to_string() })
}

/// The line's note. Divergence is followed back through the operands to where it begins.
fn why(app: App, sheet: &Sheet, row: usize) -> Option<String> {
    let line = sheet.line(row)?;
    let note = line.note.clone()?;
    if line.divergent != Some(true) {
        return Some(note);
    }
    let rows = sheet.definitions();
    let cause = |&row: &usize| {
        let mut operands = uses(sheet.line(row)?).filter_map(|value| rows.get(&value).copied());
        operands.find(|&from| {
            from < row && sheet.line(from).is_some_and(|line| line.divergent == Some(true))
        })
    };
    let quote = |row: usize| {
        let value = definitions(sheet.line(row)?).next()?;
        Some(format!(", for “{}”", Names::new(sheet, app.good.get().texts()).of_value(value)?))
    };
    let root = std::iter::successors(cause(&row), cause)
        .last()
        .and_then(|row| Some((row, sheet.line(row)?)));
    Some(
        match root.and_then(|(row, root)| {
            Some((label(root) + &quote(row).unwrap_or_default(), root.note.as_ref()?))
        }) {
            Some((name, reason)) => format!("{note} It goes back to {name}. {reason}"),
            None => note,
        },
    )
}

/// Such as `%7 fmul`.
fn label(line: &Line) -> String {
    let word = |wanted: fn(TokenKind) -> bool| {
        line.tokens.iter().find(|token| wanted(token.kind)).map(|&token| line.text_of(token))
    };
    let operation =
        word(|kind| kind == TokenKind::Opcode).or_else(|| word(|kind| kind == TokenKind::Keyword));
    format!(
        "{} {}",
        word(|kind| matches!(kind, TokenKind::Def(_))).unwrap_or_default(),
        operation.unwrap_or_default()
    )
}

fn origin(app: App, sheet: &Sheet, row: usize) -> Option<AnyView> {
    let origin = sheet.origin(row)?;
    let Some(&span) = origin.spans.first() else {
        return origin
            .reason
            .as_ref()
            .map(|reason| format!("No source line; the hardware needs it: {reason}").into_any());
    };
    let text = app
        .good
        .get()
        .file(span.file)
        .map(|(_, text)| LineIndex::new(text).line_at(span.start).trim().to_owned());
    Some(view! { {source_link(app, app.good, span)}" "<code>{text}</code> }.into_any())
}

/// Links to the lines that have, on their side, a value that this line has on its own.
fn relatives<'a, Mine: Iterator<Item = u32>, Theirs: Iterator<Item = u32>>(
    viewer: Viewer,
    sheet: &'a Sheet,
    line: &'a Line,
    mine: fn(&'a Line) -> Mine,
    theirs: fn(&'a Line) -> Theirs,
) -> Option<AnyView> {
    let values: Vec<u32> = mine(line).collect();
    values.first()?;
    let mut related = sheet
        .lines()
        .enumerate()
        .filter(|(_, other)| theirs(other).any(|value| values.contains(&value)));
    let link = |(row, other): (usize, &Line)| {
        view! { <button type="button" class="link" on:click=move |_| viewer.select(row..row + 1)>{label(other)}</button> }
    };
    let links: Vec<_> = related.by_ref().take(MOST_LINKS).map(link).collect();
    let unlisted =
        Some(related.count()).filter(|&count| count > 0).map(|count| format!("and {count} more"));
    (!links.is_empty()).then(|| (links, unlisted).into_any())
}

/// The instruction, its first parent, that one's first parent, and so on.
fn lineage(records: &[Record], id: InstrId) -> Vec<InstrId> {
    // A merge adds later instructions as parents; only older ones are ancestors.
    let parent = |id: &InstrId| {
        records
            .get(id.0 as usize)?
            .parents
            .iter()
            .copied()
            .find(|parent| parent < id && parent.0 > 0)
    };
    std::iter::successors(Some(id), parent).collect()
}

fn history(records: &[Record], lineage: &[InstrId]) -> Option<String> {
    let describe = |record: &Record| match record.parents.len() {
        0 | 1 => record.pass.to_string(),
        parents => format!("{} (of {parents})", record.pass),
    };
    let mut passes: Vec<String> =
        lineage.iter().rev().filter_map(|id| records.get(id.0 as usize)).map(describe).collect();
    passes.dedup();
    (!passes.is_empty()).then(|| passes.join(" → "))
}
