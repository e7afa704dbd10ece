//! A short run of generated programs. The `generated` example makes long ones.

mod trial;

use rayon::prelude::*;
use shaderscope::run::{Outcome, RunRequest, run_test};
use shaderscope::{IrKind, Options, Source, Target};

/// Seeds from long runs. In 8071 a select of a boolean that some lanes never set becomes an `or`.
const ONCE_FAILED: [u64; 1] = [8071];

#[test]
fn generated_programs_give_their_results_everywhere() {
    let failures: Vec<String> =
        (0..48).into_par_iter().chain(ONCE_FAILED).flat_map(trial::failures).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn programs_with_narrow_types_give_their_results_on_gcn() {
    let failures: Vec<String> = (0..24).into_par_iter().flat_map(trial::narrow_failures).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn any_one_optional_pass_can_be_skipped() {
    let passes: Vec<_> = shaderscope::passes().into_iter().filter(|pass| pass.optional).collect();
    passes.par_iter().enumerate().for_each(|(seed, pass)| {
        let sources = vec![Source::text("generated.shader_test", generator::generate(seed as u64))];
        let options =
            Options { skip: vec![pass.name.to_string()], validate: true, ..Options::default() };
        let targets = match pass.kind {
            IrKind::Nir => [Target::Gfx1030, Target::Cypress],
            IrKind::Clauses => [Target::Cayman, Target::Cypress],
            _ => [Target::Gfx803, Target::Gfx1100],
        };
        for target in targets {
            let request = RunRequest {
                sources: sources.clone(),
                options: options.clone(),
                target,
                ..RunRequest::default()
            };
            assert_eq!(
                run_test(&request),
                Outcome::Pass,
                "seed {seed} on {target} without {}",
                pass.name
            );
        }
    });
}

#[test]
fn a_changed_program_misses_its_results() {
    for seed in 0..4 {
        let text = generator::generate(seed)
            .replace("uint state = u0;", "uint state = u0 + 1u;")
            .replace("31u", "33u");
        let sources = vec![Source::text("changed.shader_test", text)];
        let outcome = run_test(&RunRequest { sources, interpret: true, ..RunRequest::default() });
        assert!(
            matches!(&outcome, Outcome::Fail(why) if why.starts_with("line")),
            "seed {seed}: {outcome:?}"
        );
    }
}
