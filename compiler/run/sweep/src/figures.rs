//! A pipeline's statistics, over all its programs.

use core_pipeline::Executable;

/// A pipeline has as little of these as its poorest program.
const BOTTLENECKS: [&str; 2] = ["max_waves", "waves"];
/// A pipeline has as much of these as its hungriest program.
const PEAKS: [&str; 4] = ["vgprs", "sgprs", "gprs", "stack"];

/// Each figure's name and value, in the back end's order.
pub fn pipeline_figures(executables: &[Executable]) -> Vec<(String, u64)> {
    let mut figures: Vec<(String, u64)> = Vec::new();
    for stat in executables.iter().flat_map(|executable| &executable.stats.figures) {
        let name: &str = &stat.name;
        let value = u64::from(stat.value);
        match figures.iter_mut().find(|(known, _)| known == name) {
            Some((_, most)) if PEAKS.contains(&name) => *most = value.max(*most),
            Some((_, least)) if BOTTLENECKS.contains(&name) => *least = value.min(*least),
            Some((_, sum)) => *sum += value,
            None => figures.push((name.to_owned(), value)),
        }
    }
    figures
}
