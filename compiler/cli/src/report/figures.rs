//! A pipeline's statistics, and how those of many pipelines change.

use std::cmp::Reverse;
use std::io::{self, Write};

use shaderscope::Executable;

/// A back end lists its most telling figures first.
const FIGURES_LISTED: usize = 6;
const CHANGES_SHOWN: usize = 10;

/// A pipeline's figures, over all its executables, in the back end's order.
pub struct Figures(Vec<(String, u64)>);

impl Figures {
    pub fn of(executables: &[Executable]) -> Self {
        Self(sweep::pipeline_figures(executables))
    }

    pub fn headline_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().take(FIGURES_LISTED).map(|(name, _)| name.as_str())
    }

    pub fn get(&self, name: &str) -> Option<u64> {
        self.0.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }
}

/// Something of one pipeline, under the two sets of options.
pub struct Change<'a, T> {
    pub pipeline: &'a str,
    pub before: T,
    pub after: T,
}

/// Prints a paragraph for each figure, as Mesa's shader-db does.
pub fn compare(pipelines: &[Change<&Figures>], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{} pipelines compared", pipelines.len())?;
    let Some(first) = pipelines.first() else { return Ok(()) };
    for (index, (name, _)) in first.before.0.iter().enumerate() {
        // Chips of different families have different figures.
        let mut changes = Vec::new();
        for &Change { pipeline, before, after } in pipelines {
            if let (Some(before), Some(after)) = (before.get(name), after.get(name)) {
                changes.push(Change { pipeline, before, after });
            }
        }
        if changes.is_empty() {
            continue;
        }
        writeln!(out, "\ntotal {name}: {}", describe_total(&changes))?;

        changes.retain(|change| change.before != change.after);
        if changes.is_empty() {
            continue;
        }
        let more_is_better = sweep::more_is_better(name);
        let helped = changes.iter().filter(|it| (it.after > it.before) == more_is_better).count();
        writeln!(out, "{name} in affected pipelines: {}", describe_total(&changes))?;
        writeln!(out, "helped: {helped}, hurt: {}", changes.len() - helped)?;

        // Only the first figure has its largest changes named.
        if index == 0 {
            changes.sort_by_key(|change| Reverse(change.before.abs_diff(change.after)));
            for change in changes.iter().take(CHANGES_SHOWN) {
                writeln!(out, "  {}: {}", change.pipeline, describe(change.before, change.after))?;
            }
        }
    }
    Ok(())
}

fn describe_total(changes: &[Change<u64>]) -> String {
    let before = changes.iter().map(|change| change.before).sum();
    let after = changes.iter().map(|change| change.after).sum();
    describe(before, after)
}

fn describe(before: u64, after: u64) -> String {
    if before == 0 {
        return format!("{before} -> {after}");
    }
    let percent = (after as f64 / before as f64 - 1.0) * 100.0;
    format!("{before} -> {after} ({percent:+.2}%)")
}
