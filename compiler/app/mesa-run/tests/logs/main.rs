//! Runs the code in logs of real RADV, as it is and spoilt. `cargo xtask mesa-logs` writes them.

mod spoil;

use std::path::Path;

use gcn_isa::Chip;
use run_data::{DriverRun, DriverRunRequest, DriverVerdict};
use shaderscope_mesa_run::LogRunner;
use spoil::Spoil;

fn log(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/mesa-logs/run");
    std::fs::read_to_string(folder.join(name).with_extension("log")).unwrap()
}

fn runner(text: &str, request: DriverRunRequest) -> Option<LogRunner> {
    LogRunner::new(mesa_log::read(text, &|_| None)?, text.to_owned(), request).ok()
}

/// The verdict on the last shader.
fn run_with(text: &str, request: DriverRunRequest) -> DriverRun {
    let mut runner = runner(text, request).unwrap();
    let mut last = None;
    while !runner.is_done() {
        last = runner.advance().or(last);
    }
    last.unwrap()
}

fn run(text: &str) -> DriverRun {
    run_with(text, DriverRunRequest::default())
}

/// Spoils the last instruction whose line has `pattern`.
fn spoilt(name: &str, pattern: &str, way: Spoil) -> String {
    let text = log(name);
    let chip = Chip::all().find(|chip| name.ends_with(chip.name)).unwrap();
    let has_pattern = |line: &&(usize, _)| text.lines().nth(line.0).unwrap().contains(pattern);
    let lines = spoil::code_lines(&text, 0);
    let line = lines.iter().rfind(has_pattern).unwrap_or_else(|| panic!("no {pattern} in {name}"));
    spoil::spoil(&text, line, way, chip, 32 << u32::from(!chip.has_wave32)).unwrap()
}

#[track_caller]
fn assert_says(run: &DriverRun, parts: &[&str]) {
    let headline = run.verdict.headline();
    assert!(parts.iter().all(|part| headline.contains(part)), "{run:?}");
}

#[test]
fn mesas_code_agrees_with_its_source() {
    for (name, machine, note) in [
        ("smooth-gfx803", "gfx803, wave64", None),
        ("smooth-gfx1100", "gfx1100", None),
        ("glow-gfx803", "gfx803, wave64", Some("epilog")),
        ("glow-gfx900", "gfx900, wave64", Some("halves")),
        ("glow-gfx1030", "gfx1030, wave32", None),
        ("glow-gfx1100", "gfx1100, wave64", Some("halves")),
        ("scaled-gfx1030", "gfx1030", None),
    ] {
        let run = run(&log(name));
        assert!(matches!(run.verdict, DriverVerdict::Agrees { values: 1000.., .. }), "{run:?}");
        assert!(run.machine.as_ref().unwrap().starts_with(machine), "{name}: {run:?}");
        assert!(note.is_none_or(|note| run.notes.iter().any(|it| it.contains(note))), "{run:?}");
    }
}

#[test]
fn a_spoilt_fragment_shader_disagrees_at_a_pixel() {
    for name in ["glow-gfx803", "glow-gfx900", "glow-gfx1030", "glow-gfx1100"] {
        let run = run(&spoilt(name, "v_and_b32", Spoil::Opcode));
        assert_says(&run, &["Mesa's code and the source disagree at pixel (", "`colour`"]);
        let DriverVerdict::Disagrees { source, code, .. } = run.verdict else { unreachable!() };
        assert_ne!(source.parse::<f32>().unwrap(), code.parse::<f32>().unwrap());
    }
}

#[test]
fn a_wrong_discard_shows_in_the_pixels_fate() {
    let run = run(&spoilt("glow-gfx900", "v_cmp_", Spoil::Register));
    assert_says(&run, &["disagree at pixel (", "the pixel's fate"]);
}

#[test]
fn a_spoilt_compute_shader_disagrees_in_memory() {
    for (name, store) in [("smooth-gfx803", "ds_write_b32"), ("smooth-gfx1100", "ds_store_b32")] {
        let without_store = run(&spoilt(name, store, Spoil::Drop));
        assert_says(&without_store, &["disagree at invocation 0 of", "`results[0]`"]);
    }
    let with_other_table = run(&log("smooth-gfx803").replace("00001b59", "00001b5a"));
    assert_says(&with_other_table, &["disagree", "`marks`", "texel (0, 0, 0)"]);
}

#[test]
fn a_missing_wait_is_a_fault() {
    let run = run(&spoilt("glow-gfx1030", "s_waitcnt vmcnt", Spoil::Drop));
    assert_says(&run, &["Mesa's code faults", "vmcnt"]);
}

#[test]
fn an_unwritten_register_is_a_fault() {
    let run = run(&spoilt("glow-gfx900", "s_mov_b32 m0", Spoil::Drop));
    assert_says(&run, &["Mesa's code faults", "m0"]);
}

#[test]
fn arithmetic_that_linking_has_moved_is_no_disagreement() {
    assert_says(&run(&log("moved-gfx900")), &["Cannot tell", "linking", "varyings"]);
}

#[test]
fn a_specialisation_constant_must_be_given_for_a_difference_to_count() {
    let text = spoilt("scaled-gfx1030", "v_xor_b32", Spoil::Drop);
    let unknown = run(&text);
    assert_says(&unknown, &["Cannot tell", "specialisation constants (id 3)"]);
    assert_eq!(unknown.assumed_constants, [3]);
    let spec_constants = [(3, "5".to_owned())].into();
    let given = run_with(&text, DriverRunRequest { spec_constants, ..DriverRunRequest::default() });
    assert_says(&given, &["disagree", "`data[0]`"]);
}

#[test]
fn a_log_that_lacks_a_part_names_it() {
    let text = log("glow-gfx1030");
    let without = |from: &str, to: &str| {
        let end = if to.is_empty() { text.len() } else { text.find(to).unwrap() };
        run(&format!("{}{}", &text[..text.find(from).unwrap()], &text[end..]))
    };
    let advice = "RADV_DEBUG=shaders,spirv";
    assert_says(
        &without("SPIR-V assembly:", "shader: MESA"),
        &["lacks this shader's SPIR-V", advice],
    );
    assert_says(&without("shader: MESA", "After RA"), &["NIR, which gives the argument", advice]);
    assert_says(&without("After RA", "Pixel Shader"), &["ACO IR", advice]);
    assert_says(&without("Pixel Shader", ""), &["no machine code", advice]);
}

#[test]
fn a_difference_does_not_count_in_a_doubtful_log() {
    let text = spoilt("glow-gfx1030", "v_mul_f32_e32", Spoil::Opcode);
    let of_other_mesa = text.replace("divergence_analysis_run: true\n", "");
    assert_says(&run(&of_other_mesa), &["Cannot tell", "not of Mesa 25.0"]);

    // Another thread has printed its module, and has yet to compile it.
    let other = log("moved-gfx900");
    let interleaved = format!("{}{text}", &other[..other.find("shader: MESA").unwrap()]);
    assert_says(&run(&interleaved), &["Cannot tell", "one thread"]);
}

#[test]
fn line_endings_do_not_matter() {
    let text = log("smooth-gfx803");
    assert_eq!(run(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), run(&text));
}

#[test]
fn mutated_logs_never_panic() {
    const PIECES: [&str; 9] = ["", "0", "63", "4294967295", "0xffffffff", "%1", "-", "é", "\n"];
    let logs = ["smooth-gfx1100", "glow-gfx803", "glow-gfx900"].map(log);
    let mut rng = fastrand::Rng::with_seed(23);
    let cases = std::env::var("MUTATIONS").map_or(90, |count| count.parse().unwrap());
    let mut verdicts = 0;
    for text in logs.iter().cycle().take(cases) {
        let (module, dumps) = text.split_at(text.find("shader: MESA").unwrap());
        let mut pieces: Vec<&str> = dumps.split_inclusive([' ', '=', '[', '(', ',', ')']).collect();
        let replacements: Vec<(usize, String)> = (0..12)
            .map(|_| {
                let at = rng.usize(..pieces.len());
                let end = pieces[at].chars().next_back().unwrap();
                (at, format!("{}{end}", PIECES[rng.usize(..PIECES.len())]))
            })
            .collect();
        for (at, replacement) in &replacements {
            pieces[*at] = replacement;
        }
        let mutated = module.to_owned() + &pieces.concat();
        let Some(mut runner) = runner(&mutated, DriverRunRequest::default()) else { continue };
        // The first slice reads the log, and the second plays a round.
        verdicts += (0..2).filter_map(|_| runner.advance()).count();
    }
    assert!(0 < verdicts && verdicts < cases, "{verdicts} of {cases} were refused");
}
