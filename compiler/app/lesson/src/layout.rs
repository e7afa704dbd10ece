//! Where a new pane goes, and how one layout gives way to another.

use link::{Column, Key, MAX_PANES, Pane, PaneKind, View};

/// Once every column has so many panes, a new column is better than a further split.
const FULL_COLUMN: usize = 2;
const MOST_COLUMNS: usize = 4;

/// Opens a pane of this kind unless there is one, uncovers it if another is maximised, and returns
/// it.
pub fn ensure_pane(view: &mut View, kind: PaneKind) -> &mut Pane {
    if !view.has(kind) {
        add_pane(view, kind);
    }
    for other in view.panes_mut().filter(|pane| pane.kind != kind) {
        other.maximised = false;
    }
    view.panes_mut().find(|pane| pane.kind == kind).expect("the pane was just added")
}

/// Puts the pane where there is most room: into the column with the fewest, or into a new one.
pub fn add_pane(view: &mut View, kind: PaneKind) {
    for pane in view.panes_mut() {
        pane.maximised = false;
    }
    // A link with more would not open, so the last pane makes way.
    if view.panes().count() >= MAX_PANES
        && let Some(last) = view.columns.last_mut()
    {
        last.panes.pop();
        view.columns.retain(|column| !column.panes.is_empty());
    }

    // A lesson has the first column to itself.
    if kind == PaneKind::Lesson {
        return view.columns.insert(0, Column::of(vec![Pane::of(kind)]));
    }
    let may_add_column = view.columns.len() < MOST_COLUMNS;
    let needs_height = matches!(
        kind,
        PaneKind::Log | PaneKind::Debugger | PaneKind::Profile | PaneKind::Sweep | PaneKind::Rules
    );
    let has_no_lesson =
        |column: &&mut Column| column.panes.iter().all(|pane| pane.kind != PaneKind::Lesson);
    // From the right, since the first of several equals wins.
    let columns = view.columns.iter_mut().rev().filter(has_no_lesson);
    match columns.min_by_key(|column| column.panes.len()) {
        Some(column) if !may_add_column || (column.panes.len() < FULL_COLUMN && !needs_height) => {
            column.panes.push(Pane::of(kind));
        }
        _ => view.columns.push(Column::of(vec![Pane::of(kind)])),
    }
}

/// Gives `view` the panes of `new`. The lesson's pane stays the same one, so that its reader keeps
/// their place, and a kind of pane that waits to be revealed goes on waiting.
pub fn rearrange(view: &mut View, new: &View) {
    let mut new = View { embed: view.embed, sweep: view.sweep.clone(), ..new.clone() };
    ensure_pane(&mut new, PaneKind::Lesson);
    for pane in new.panes_mut() {
        pane.concealed |= view.panes().any(|old| old.kind == pane.kind && old.concealed);
    }
    if let Some((old_column, old_pane)) = lesson_keys(view)
        && let Some((column, pane)) = lesson_keys(&mut new)
    {
        *column = *old_column;
        *pane = *old_pane;
    }
    *view = new;
}

/// Those of the lesson's column, and of its pane.
fn lesson_keys(view: &mut View) -> Option<(&mut Key, &mut Key)> {
    view.columns.iter_mut().find_map(|Column { key, panes, .. }| {
        Some((key, &mut panes.iter_mut().find(|pane| pane.kind == PaneKind::Lesson)?.key))
    })
}
