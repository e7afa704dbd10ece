//! Tries many generated programs:
//!
//! ```sh
//! cargo run --release -p shaderscope --example generated -- [--narrow] FIRST COUNT [FOLDER]
//! ```
//!
//! Prints each failure, and saves its `.shader_test` in FOLDER for `shaderscope bisect` and
//! `shaderscope reduce`. With `--narrow`, the programs have types of 8 and 16 bits.

#[path = "../tests/generated/trial.rs"]
mod trial;

use std::cell::Cell;
use std::error::Error;
use std::process::ExitCode;

use rayon::prelude::*;

thread_local! {
    /// A panic ends the process, so it must name the program itself.
    static SEED: Cell<u64> = const { Cell::new(0) };
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    let is_narrow = arguments.next_if_eq("--narrow").is_some();
    let generate = if is_narrow { generator::generate_narrow } else { generator::generate };
    let try_seed = if is_narrow { trial::narrow_failures } else { trial::failures };
    let arguments: Vec<String> = arguments.collect();
    let [first, count, folder @ ..] = &arguments[..] else {
        return Err("give FIRST and COUNT, and perhaps FOLDER".into());
    };
    let first: u64 = first.parse()?;
    let count: u64 = count.parse()?;
    std::panic::set_hook(Box::new(|panic| eprintln!("seed {}: {panic}", SEED.get())));
    let fails = |&seed: &u64| {
        SEED.set(seed);
        let failures = try_seed(seed);
        for failure in &failures {
            println!("{failure}");
        }
        !failures.is_empty()
    };
    let failed: Vec<u64> = (first..first + count).into_par_iter().filter(fails).collect();
    for folder in folder {
        std::fs::create_dir_all(folder)?;
        for &seed in &failed {
            std::fs::write(format!("{folder}/{seed}.shader_test"), generate(seed))?;
        }
    }
    println!("{} of {count} programs failed", failed.len());
    Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
