//! How time and memory grow with a shader:
//!
//! ```sh
//! cargo run --release -p shaderscope --example scaling [-- SMALL LARGE ...]
//! ```
//!
//! Compiles each shape from GLSL at two sizes for one chip of each family, and fails if the larger
//! costs too much. Time is CPU time, and memory is the heap's peak. Pairs of files, if given, take
//! the place of the shapes.

mod shapes;

use std::process::ExitCode;

use cpu_time::ThreadTime;
use mimalloc::MiMalloc;
use peakmem_alloc::{PeakMemAlloc, PeakMemAllocTrait};
use shaderscope::{Options, Source, Target};

/// The command line's allocator.
#[global_allocator]
static HEAP: PeakMemAlloc<MiMalloc> = PeakMemAlloc::new(MiMalloc);

const STATEMENTS: [usize; 2] = [1_000, 10_000];
const ROUNDS: usize = 15;
const MAX_RATIO: f64 = 15.0;
const MAX_MEGABYTES: f64 = 512.0;

struct Cost {
    milliseconds: f64,
    megabytes: f64,
}

/// The mean of so many compilations.
fn measure(source: &Source, target: Target, runs: u32) -> Result<Cost, String> {
    HEAP.reset_peak_memory();
    let start = ThreadTime::now();
    for _ in 0..runs {
        shaderscope::compile(std::slice::from_ref(source), target, &Options::default())
            .map_err(|errors| format!("{} on {target}: {}", source.name, errors[0].message))?;
    }
    let milliseconds = (start.elapsed() / runs).as_secs_f64() * 1e3;
    Ok(Cost { milliseconds, megabytes: HEAP.get_peak_memory() as f64 / 1e6 })
}

/// A machine's speed drifts, so each round times both sizes for about as long, one straight after
/// the other.
fn median_round([small, large]: &[Source; 2], target: Target) -> Result<[Cost; 2], String> {
    let round = |_| Ok([measure(small, target, 10)?, measure(large, target, 1)?]);
    let mut rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>, String>>()?;
    let ratio = |[small, large]: &[Cost; 2]| large.milliseconds / small.milliseconds;
    rounds.sort_by(|one, other| ratio(one).total_cmp(&ratio(other)));
    Ok(rounds.swap_remove(ROUNDS / 2))
}

/// Prints one row, and says whether it is within the bounds.
fn compare(sources: &[Source; 2], target: Target) -> Result<bool, String> {
    let name = &sources[0].name;
    let [small, large] = median_round(sources, target)?;
    let time = large.milliseconds / small.milliseconds;
    let memory = large.megabytes / small.megabytes;
    println!(
        "| {name} | {target} | {:.1} | {:.1} | {time:.1} | {:.1} | {:.1} | {memory:.1} |",
        small.milliseconds, large.milliseconds, small.megabytes, large.megabytes
    );
    Ok(time <= MAX_RATIO && memory <= MAX_RATIO && large.megabytes <= MAX_MEGABYTES)
}

fn read(path: &String) -> std::io::Result<Source> {
    Ok(Source::text(path, std::fs::read_to_string(path)?))
}

fn generate((name, make): shapes::Shape) -> [Source; 2] {
    STATEMENTS.map(|size| Source::text(format!("{name}.frag"), make(size)))
}

fn main() -> std::io::Result<ExitCode> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let mut sources = paths.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    if sources.is_empty() {
        sources.extend(shapes::SHAPES.into_iter().flat_map(generate));
    }
    println!("| Shader | Chip | ms, small | ms, large | Ratio | MB, small | MB, large | Ratio |");
    println!("|---|---|---|---|---|---|---|---|");
    let mut is_within = true;
    for pair in sources.as_chunks().0 {
        for target in [Target::Gfx1030, Target::Cypress] {
            match compare(pair, target) {
                Ok(is_row_within) => is_within &= is_row_within,
                Err(refusal) => {
                    println!("{refusal}");
                    is_within = false;
                }
            }
        }
    }
    Ok(if is_within { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
