//! For tests: runs an outside program, such as `spirv-val` or `llvm-mc`, that judges our output.

use std::io::{ErrorKind, Write};
use std::process::{Command, Output, Stdio};

/// Runs `program` with `input` on its standard input. `None` where it is not installed, which CI does not allow.
pub fn run(program: &str, arguments: &[&str], input: &[u8]) -> Option<Output> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound && std::env::var_os("CI").is_none() => {
            eprintln!("skipped: {program} is not on PATH");
            return None;
        }
        spawned => spawned.unwrap_or_else(|error| panic!("cannot start {program}: {error}")),
    };
    let mut pipe = child.stdin.take().expect("standard input is piped");
    // A program may fill its output pipes before it has read all its input.
    std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input));
        Some(child.wait_with_output().expect("the program was started"))
    })
}

/// The standard output of a program that must succeed.
pub fn output_of(program: &str, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
    let output = run(program, arguments, input)?;
    assert!(
        output.status.success(),
        "{program} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Some(output.stdout)
}
