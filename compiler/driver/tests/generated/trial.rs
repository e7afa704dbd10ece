//! Tries one generated program on the interpreter and on both emulators.

use shaderscope::run::{Outcome, RunRequest, Verdict, bisect, run_test};
use shaderscope::{Options, Source, Target};

const GCN: [Target; 6] = [
    Target::Gfx1030,
    Target::Gfx803,
    Target::Gfx1100,
    Target::Gfx900,
    Target::Gfx1201,
    Target::Gfx1150,
];
const R600: [Target; 3] = [Target::Cypress, Target::Cayman, Target::Rv770];

/// Runs the seed's program on one chip of each family, against the generator's own results; and for one of the two,
/// in the interpreter before any pass and after each. Seeds take the chips and the wave sizes in turn.
pub fn failures(seed: u64) -> Vec<String> {
    let text = generator::generate(seed);
    let turn = seed as usize / 4;
    let r600_chips = if text.contains("[compute shader]") { &R600[..2] } else { &R600 };
    try_on(seed, &text, turn, &[GCN[turn % GCN.len()], r600_chips[turn % r600_chips.len()]])
}

/// The same for the seed's program with types of 8 and 16 bits, which R600 lacks.
pub fn narrow_failures(seed: u64) -> Vec<String> {
    let turn = seed as usize;
    try_on(seed, &generator::generate_narrow(seed), turn, &[GCN[turn % GCN.len()]])
}

fn try_on(seed: u64, text: &str, turn: usize, targets: &[Target]) -> Vec<String> {
    let wave = if (turn / GCN.len()).is_multiple_of(2) { 64 } else { 32 };
    let request = |target, interpret| RunRequest {
        sources: vec![Source::text(format!("{seed}.shader_test"), text)],
        options: Options { validate: true, wave: Some(wave), ..Options::default() },
        target,
        interpret,
        ..RunRequest::default()
    };
    let mut failures = Vec::new();
    for &target in targets {
        if let Outcome::Fail(why) | Outcome::Skip(why) = run_test(&request(target, false)) {
            failures.push(format!("seed {seed} on {target}, wave{wave}: {why}"));
        }
    }
    let target = targets[(seed as usize + turn) % targets.len()];
    let objection = match bisect(&request(target, true)) {
        Ok(report) => match report.verdict {
            Verdict::NoFault => report.notes.into_iter().next(),
            // A program may discard all its pixels.
            Verdict::CannotTell(reason)
                if text.contains("discard") && reason.contains("wrote no pixel") =>
            {
                None
            }
            Verdict::CannotTell(reason) => Some(reason),
            Verdict::Fault(finding) => Some(format!("after {}: {}", finding.pass, finding.message)),
        },
        Err(error) => Some(error.message),
    };
    failures.extend(
        objection.map(|why| format!("seed {seed} in the interpreter, for {target}: {why}")),
    );
    failures
}
