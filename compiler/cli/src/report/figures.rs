//! A pipeline's statistics, and how those of many pipelines change.

use std::io::{self, Write};

use core_figures::Tally;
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
        let mut tally = Tally::new(name);
        for &Change { pipeline, before, after } in pipelines {
            // Chips of different families have different figures.
            if let (Some(before), Some(after)) = (before.get(name), after.get(name)) {
                tally.add(
                    pipeline,
                    core_figures::Change { before: before as f64, after: after as f64 },
                );
            }
        }
        if tally.programs == 0 {
            continue;
        }
        writeln!(out, "\ntotal {name}: {}", tally.total)?;
        if tally.changes.is_empty() {
            continue;
        }
        writeln!(out, "{name} in affected pipelines: {}", tally.affected)?;
        writeln!(out, "helped: {}, hurt: {}", tally.helped().len(), tally.hurt().len())?;

        // Only the first figure has its largest changes named.
        if index == 0 {
            tally.changes.sort_by(|(_, a), (_, b)| b.size().total_cmp(&a.size()));
            for (pipeline, change) in tally.changes.iter().take(CHANGES_SHOWN) {
                writeln!(out, "  {pipeline}: {change}")?;
            }
        }
    }
    Ok(())
}
