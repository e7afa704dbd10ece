//! A short run of generated programs. The `generated` example makes long ones.

mod trial;

use rayon::prelude::*;
use shaderscope::Source;
use shaderscope::run::{Outcome, RunRequest, run_test};

#[test]
fn generated_programs_give_their_results_everywhere() {
    let failures: Vec<String> = (0..48).into_par_iter().flat_map(trial::failures).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_changed_program_misses_its_results() {
    for seed in 0..4 {
        let text = generator::generate(seed).replace("uint state = u0;", "uint state = u0 + 1u;").replace("31u", "33u");
        let sources = vec![Source::text("changed.shader_test", text)];
        let outcome = run_test(&RunRequest { sources, interpret: true, ..RunRequest::default() });
        assert!(matches!(&outcome, Outcome::Fail(why) if why.starts_with("line")), "seed {seed}: {outcome:?}");
    }
}
