//! Does natively what the npm package's `compile` does, to compare the two: `timing FILE TARGET
//! RUNS` prints the best run's milliseconds.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use shaderscope::{DumpRequest, IrKind, Request, Source};

/// The command line's allocator.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, target, runs] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: timing FILE TARGET RUNS".into());
    };
    let source = Source::text(path, std::fs::read_to_string(path)?);
    let target = target.parse()?;
    let dumps = vec![DumpRequest::new(target, IrKind::Isa)];
    let request =
        Request { sources: vec![source], targets: vec![target], dumps, ..Request::default() };
    let mut best = f64::INFINITY;
    for _ in 0..runs.parse::<u32>()? {
        let start = Instant::now();
        let dumps = shaderscope::explore(&request).dumps.into_iter().flatten();
        // The package gives the listings as text, so printing them is part of the work.
        let texts: Vec<String> = dumps.map(|dump| dump.listing.to_string()).collect();
        if black_box(texts).is_empty() {
            return Err(format!("{path} does not compile").into());
        }
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{}", best * 1e3);
    Ok(())
}
