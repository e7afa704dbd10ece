//! Measures how many spoilt instructions are caught: `spoil COUNT LOG...`.
//!
//! It prints a line for each shader's verdict. If that is agreement, it spoils `COUNT` of the
//! shader's instructions, one at a time, and prints the verdict on each.

#[path = "../tests/logs/spoil.rs"]
mod spoil;

use gcn_isa::Chip;
use run_data::{DriverRun, DriverRunRequest, DriverVerdict};
use shaderscope_mesa_run::LogRunner;
use spoil::Spoil;

const SPOILS: [Spoil; 3] = [Spoil::Drop, Spoil::Opcode, Spoil::Register];
const ATTEMPTS: usize = 100;

fn run(text: &str, shader: Option<usize>) -> Vec<DriverRun> {
    let log = mesa_log::read(text, &|_| None).unwrap_or_default();
    let request = DriverRunRequest { shader, ..DriverRunRequest::default() };
    let Ok(mut runner) = LogRunner::new(log, text.to_owned(), request) else { return Vec::new() };
    let mut runs = Vec::new();
    while !runner.is_done() {
        runs.extend(runner.advance());
    }
    runs
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let count: usize = arguments.next().and_then(|it| it.parse().ok()).expect("a count");
    let mut rng = fastrand::Rng::with_seed(1);
    for file in arguments {
        let text = std::fs::read_to_string(&file).expect("a log");
        for DriverRun { shader, machine, verdict, notes, .. } in run(&text, None) {
            let machine = machine.unwrap_or_default();
            println!("{file}\t{machine}\tas it is\t{verdict:?}\t{notes:?}");
            let chip = Chip::all().find(|chip| machine.starts_with(chip.name));
            let (DriverVerdict::Agrees { .. }, Some(chip)) = (verdict, chip) else { continue };
            let wave_size = if machine.ends_with("wave64") { 64 } else { 32 };
            let lines = spoil::code_lines(&text, shader);
            for _ in 0..count {
                let way = SPOILS[rng.usize(..SPOILS.len())];
                let attempt = |_| {
                    let line = &lines[rng.usize(..lines.len())];
                    Some((line.0, spoil::spoil(&text, line, way, chip, wave_size)?))
                };
                let Some((number, spoilt)) = (0..ATTEMPTS).find_map(attempt) else { continue };
                let original = text.lines().nth(number).and_then(|line| line.split(';').next());
                let original = original.unwrap_or_default().trim();
                for DriverRun { verdict, notes, .. } in run(&spoilt, Some(shader)) {
                    println!("{file}\t{machine}\t{way:?} {original}\t{verdict:?}\t{notes:?}");
                }
            }
        }
    }
}
