//! What a refusal costs:
//!
//! ```sh
//! cargo run --release -p shaderscope --features wgsl --example refusals
//! ```
//!
//! Gives each input past a limit to every engine that takes it, prints the slowest, and fails if
//! one is too slow, too large, or not refused for the expected reason. Time is CPU time, and memory
//! is the heap's peak.

mod runs;
mod sources;

use std::process::ExitCode;

use cpu_time::ThreadTime;
use mimalloc::MiMalloc;
use peakmem_alloc::{PeakMemAlloc, PeakMemAllocTrait};
use shaderscope::run::{Outcome, RunRequest, run_test};
use shaderscope::{Options, Source, Target};

/// The command line's allocator.
#[global_allocator]
static HEAP: PeakMemAlloc<MiMalloc> = PeakMemAlloc::new(MiMalloc);

const MAX_SECONDS: f64 = 1.0;
const MAX_MEGABYTES: f64 = 1000.0;

/// A name, words that the refusal must have, and the input.
type Case<Input> = (&'static str, &'static str, Input);

struct Attempt {
    engine: String,
    refusal: Option<String>,
    seconds: f64,
    megabytes: f64,
}

/// `work` gives the message of its refusal.
fn attempt(engine: impl ToString, work: impl FnOnce() -> Option<String>) -> Attempt {
    HEAP.reset_peak_memory();
    let start = ThreadTime::now();
    let refusal = work();
    let seconds = start.elapsed().as_secs_f64();
    let megabytes = HEAP.get_peak_memory() as f64 / 1e6;
    Attempt { engine: engine.to_string(), refusal, seconds, megabytes }
}

fn compile(source: Source) -> Vec<Attempt> {
    let sources = [source];
    let refusal = |target| {
        let mut errors = shaderscope::compile(&sources, target, &Options::default()).err()?;
        Some(errors.remove(0).message)
    };
    [Target::Gfx1030, Target::Cypress].map(|target| attempt(target, || refusal(target))).into()
}

fn run(test: String) -> Vec<Attempt> {
    let request =
        RunRequest { sources: vec![Source::text("a.shader_test", test)], ..RunRequest::default() };
    let refusal =
        |target, interpret| match run_test(&RunRequest { target, interpret, ..request.clone() }) {
            Outcome::Fail(why) | Outcome::Skip(why) => Some(why),
            Outcome::Pass => None,
        };
    let mut attempts = Vec::new();
    for chip in [Target::Gfx900, Target::Gfx1030, Target::Cypress] {
        attempts.push(attempt(chip, || refusal(chip, false)));
    }
    attempts.push(attempt("nir", || refusal(Target::Gfx1030, true)));
    attempts
}

fn open_link(workspace: link::Workspace) -> Vec<Attempt> {
    let url = link::encode(&workspace);
    vec![attempt("", || link::decode(&url).err().map(|error| error.to_string()))]
}

/// Prints a row for each case, and counts those that miss.
fn misses<Input>(cases: Vec<Case<Input>>, give: fn(Input) -> Vec<Attempt>) -> usize {
    let mut misses = 0;
    for (name, reason, input) in cases {
        if !report(name, reason, &give(input)) {
            misses += 1;
        }
    }
    misses
}

/// Prints one row, and says whether all engines refused for `reason` and within the bounds.
fn report(name: &str, reason: &str, attempts: &[Attempt]) -> bool {
    let slowest = attempts.iter().max_by(|one, other| one.seconds.total_cmp(&other.seconds));
    let Attempt { engine, seconds, .. } = slowest.expect("each case has an engine");
    let megabytes = attempts.iter().map(|attempt| attempt.megabytes).fold(0.0, f64::max);
    println!("| {name} | {engine} | {seconds:.2} | {megabytes:.0} |");

    for attempt in attempts {
        let said = attempt.refusal.as_deref().unwrap_or("nothing");
        if !said.contains(reason) {
            println!("{} did not say `{reason}`, but: {said}", attempt.engine);
            return false;
        }
    }
    *seconds <= MAX_SECONDS && megabytes <= MAX_MEGABYTES
}

fn main() -> ExitCode {
    println!("| Input past a limit | Slowest on | Seconds | MB |");
    println!("|---|---|---|---|");
    let huge_link =
        link::Workspace { note: " ".repeat(4 * link::MAX_DECODED_BYTES), ..Default::default() };
    let missed = misses(sources::all(), compile)
        + misses(vec![("link of 64 MiB", "too much", huge_link)], open_link)
        + misses(runs::all(), run);
    if missed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
