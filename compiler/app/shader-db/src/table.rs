//! The helped and hurt table of two runs, by the rules of shader-db's own reports.

use std::fmt::Write;

use core_figures::{Change, Tally, counted};

use crate::{Run, Shader, Source};

/// When a loop is unrolled, the other figures of its shader can no longer be compared.
const LOOPS: &str = "loops";

#[derive(Debug, Default)]
pub struct Table {
    /// How many shaders both runs have, and how many of those differ in any way.
    pub shared: usize,
    pub affected: usize,
    pub tallies: Vec<Tally>,
    /// The shaders that only the run before has, and those that only the run after has.
    pub lost: Vec<String>,
    pub gained: Vec<String>,
    /// What the tallies leave out.
    pub notes: Vec<String>,
}

/// A figure that both runs have, by its index in each.
#[derive(Clone, Copy, PartialEq)]
struct Column {
    before: usize,
    after: usize,
}

impl Column {
    fn change(self, before: &Shader, after: &Shader) -> Option<Change> {
        Some(Change { before: before.value(self.before)?, after: after.value(self.after)? })
    }
}

impl Table {
    pub fn of(before: &Run, after: &Run) -> Self {
        let column = |figure: &str| {
            Some(Column { before: before.index_of(figure)?, after: after.index_of(figure)? })
        };
        let columns: Vec<Column> = before.figures.iter().filter_map(|it| column(it)).collect();
        let loops = column(LOOPS);
        let mut table = Self {
            tallies: columns.iter().map(|it| Tally::new(&before.figures[it.before])).collect(),
            lost: only_in(before, after),
            gained: only_in(after, before),
            ..Self::default()
        };

        let mut with_other_loops = 0;
        for (name, old) in &before.shaders {
            let Some(new) = after.shaders.get(name) else { continue };
            let differs = |column: Column| column.change(old, new).is_some_and(Change::is_some);
            let has_other_code = matches!((&old.hash, &new.hash), (Some(a), Some(b)) if a != b);
            let is_affected = has_other_code || columns.iter().copied().any(differs);
            let has_other_loops = loops.is_some_and(differs);
            table.shared += 1;
            table.affected += usize::from(is_affected);
            with_other_loops += usize::from(has_other_loops);

            for (&column, tally) in columns.iter().zip(&mut table.tallies) {
                let counts = !has_other_loops || loops == Some(column);
                let Some(change) = column.change(old, new).filter(|_| counts) else { continue };
                tally.add(name, change);
                // For fossil-db, a shader that changed at all is affected in every figure.
                if before.source == Source::FossilDb && is_affected && !change.is_some() {
                    tally.affected.add(change);
                }
            }
        }
        table.tallies.retain(|tally| tally.programs > 0);

        if with_other_loops > 0 {
            let shaders = counted(with_other_loops, "shader");
            table.notes.push(format!(
                "The number of loops changed in {shaders}, which the other figures leave out."
            ));
        }
        table.notes.extend(notes_on(before, after, "before"));
        table.notes.extend(notes_on(after, before, "after"));
        table
    }

    /// Such as `12 of 500 shared shaders are affected`.
    pub fn headline(&self) -> String {
        format!("{} of {} affected", self.affected, counted(self.shared, "shared shader"))
    }

    /// The text that goes into a commit message, after lists of at most `most` shaders each.
    pub fn text(&self, most: usize) -> String {
        let mut text = String::new();
        let changed = || self.tallies.iter().filter(|tally| !tally.changes.is_empty());
        for tally in changed() {
            for (verdict, changes) in [("helped", tally.helped()), ("HURT", tally.hurt())] {
                let lines = changes.iter().map(|(name, change)| format!("{name}: {change}"));
                list(&mut text, &format!("{} {verdict}:", tally.figure), lines, most);
            }
        }
        list(&mut text, "LOST:  ", self.lost.iter().cloned(), most);
        list(&mut text, "GAINED:", self.gained.iter().cloned(), most);

        // Writing to a String cannot fail.
        let _ = writeln!(text, "{}\n", self.headline());
        for tally in &self.tallies {
            let Tally { figure, total, affected, .. } = tally;
            let _ = writeln!(text, "total {figure} in shared programs: {total}");
            if !tally.changes.is_empty() {
                let _ = writeln!(text, "{figure} in affected programs: {affected}");
                let _ = writeln!(text, "helped: {}", tally.helped().len());
                let _ = writeln!(text, "HURT: {}", tally.hurt().len());
            }
            text.push('\n');
        }
        let _ = writeln!(text, "LOST:   {}\nGAINED: {}", self.lost.len(), self.gained.len());
        for note in &self.notes {
            let _ = writeln!(text, "\n{note}");
        }
        text
    }
}

/// Appends a paragraph, unless there is nothing to list.
fn list(text: &mut String, label: &str, lines: impl ExactSizeIterator<Item = String>, most: usize) {
    let count = lines.len();
    if count.min(most) == 0 {
        return;
    }
    for line in lines.take(most) {
        *text += &format!("{label} {line}\n");
    }
    if count > most {
        *text += &format!("... and {} more\n", count - most);
    }
    text.push('\n');
}

fn only_in(run: &Run, other: &Run) -> Vec<String> {
    run.shaders.keys().filter(|name| !other.shaders.contains_key(*name)).cloned().collect()
}

/// What could not be used of one run. `when` is `before` or `after`.
fn notes_on(run: &Run, other: &Run, when: &str) -> Vec<String> {
    let mut notes = Vec::new();
    let figures = run.figures.iter().map(String::as_str);
    let lone: Vec<&str> = figures.filter(|figure| other.index_of(figure).is_none()).collect();
    if !lone.is_empty() {
        notes.push(format!("Only the run {when} has {}.", lone.join(", ")));
    }
    if run.repeats > 0 {
        let times = counted(run.repeats, "time");
        notes.push(format!("The run {when} names a shader again {times}; the last one counts."));
    }
    if let Some(first) = run.damaged_lines.first() {
        let lines = counted(run.damaged_lines.len(), "line");
        notes.push(format!("{lines} of the run {when} could not be read, from line {first} on."));
    }
    notes
}
