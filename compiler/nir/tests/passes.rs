//! Runs each file in `tests/passes` through the whole pipeline and checks the last dump against its
//! comments.
//!
//! `// expect N: text` wants that many lines with the text. `// by: pass` names the optional pass
//! under test: the expectations must fail without it. After every pass the dump must also read back
//! to the same shader.

use core_listing::Trace;
use core_pipeline::{Api, Options, Target};
use core_session::{Event, Ir, Session};
use core_source::FileId;
use shaderscope_nir::{AluOp, CompilerOptions, parse, pipeline};

const OPTIONS: CompilerOptions = CompilerOptions {
    alu: &[AluOp::Ffma, AluOp::Fsub],
    fuse_ffma: true,
    max_uniform_load: 16,
    max_select_scalars: 4,
    constant_data: true,
    ..CompilerOptions::MINIMAL
};

/// The name and the text of each file.
fn files() -> Vec<(String, String)> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes")).unwrap() {
        let path = entry.unwrap().path();
        files.push((path.display().to_string(), std::fs::read_to_string(path).unwrap()));
    }
    files
}

fn reread(text: &str) -> String {
    let shaders = parse(text, FileId(0), &Trace::default())
        .unwrap_or_else(|error| panic!("{error} in\n{text}"));
    shaders.iter().map(|shader| shader.listing().to_string()).collect()
}

/// The dump without what reading changes: the numbers of values, the padding and the divergence.
fn outline(text: &str) -> Vec<String> {
    let words =
        text.lines().filter(|line| !line.starts_with("divergence")).flat_map(str::split_whitespace);
    let word = |word: &str| {
        if word.contains('%') {
            word.replace(|c: char| c.is_ascii_digit(), "")
        } else {
            word.to_owned()
        }
    };
    words.filter(|word| !matches!(*word, "div" | "con")).map(word).collect()
}

fn compile(
    text: &str,
    skip: Option<&str>,
    observe: &mut dyn FnMut(&Event),
) -> Result<String, core_source::Diagnostic> {
    compile_for(&OPTIONS, text, skip, observe)
}

fn compile_for(
    chip: &CompilerOptions,
    text: &str,
    skip: Option<&str>,
    observe: &mut dyn FnMut(&Event),
) -> Result<String, core_source::Diagnostic> {
    let options = Options {
        validate: true,
        skip: skip.map(str::to_owned).into_iter().collect(),
        ..Options::default()
    };
    let mut session = Session::new(Target::Gfx1030, &options).observed_by(observe);
    let mut shaders = parse(text, FileId(0), &session.trace)?;
    for shader in &mut shaders {
        pipeline::finish_front_end(shader, &mut session)?;
    }
    let layout = pipeline::assign_layout(&mut shaders, Api::Vulkan, &mut session)?;
    pipeline::run(&mut shaders, &layout, chip, &mut session)?;
    Ok(shaders.iter().map(|shader| shader.listing().to_string()).collect())
}

/// The expectations in the comments of `text` that the dump does not meet.
fn unmet(text: &str, dump: &str) -> Vec<String> {
    let mut unmet = Vec::new();
    for expectation in text.lines().filter_map(|line| line.strip_prefix("// expect ")) {
        let (times, wanted) = expectation.split_once(": ").unwrap();
        let count = dump.lines().filter(|line| line.contains(wanted)).count();
        if count.to_string() != times {
            unmet.push(expectation.to_owned());
        }
    }
    unmet
}

#[test]
fn each_pass_does_what_its_file_expects() {
    for (name, text) in files() {
        let dump =
            compile(&text, None, &mut |_| {}).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(text.contains("// expect "), "{name} expects nothing");
        assert_eq!(unmet(&text, &dump), [""; 0], "{name}:\n{dump}");
        for pass in text.lines().filter_map(|line| line.strip_prefix("// by: ")) {
            let without = compile(&text, Some(pass), &mut |_| {}).unwrap();
            assert!(!unmet(&text, &without).is_empty(), "{name} does not need {pass}");
        }
    }
}

#[test]
fn every_dump_reads_back_and_every_pass_is_listed() {
    for (name, text) in files() {
        let observe = &mut |event: &Event| {
            assert!(
                pipeline::PASSES.iter().any(|pass| pass.name == event.pass.name),
                "{} is not listed",
                event.pass.name
            );
            if event.changed {
                let dump = event.ir.listing().to_string();
                assert_eq!(
                    outline(&reread(&dump)),
                    outline(&dump),
                    "{name} after {}",
                    event.pass.name
                );
            }
        };
        let last = compile(&text, None, observe).unwrap();
        compile(&last, None, &mut |_| {})
            .unwrap_or_else(|error| panic!("{name}, compiled again: {error}"));
    }
}

#[test]
fn any_optional_pass_can_be_skipped() {
    for pass in pipeline::PASSES.iter().filter(|pass| pass.optional) {
        for (name, text) in files() {
            let dump = compile(&text, Some(pass.name), &mut |_| {})
                .unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(
                !dump.contains("deref") && !dump.contains(" udiv "),
                "{name} without {}:\n{dump}",
                pass.name
            );
        }
    }
}

#[test]
fn damaged_text_gives_a_result_or_a_diagnostic() {
    let mut compiled = 0;
    let mut refused = 0;
    for (_, text) in files() {
        let lines: Vec<&str> = text.lines().collect();
        let cut_short = (0..text.len()).step_by(7).map(|end| text[..end].to_owned());
        let without_line =
            (0..lines.len()).map(|gone| [&lines[..gone], &lines[gone + 1..]].concat().join("\n"));
        for damaged in cut_short.chain(without_line) {
            match compile(&damaged, None, &mut |_| {}) {
                Ok(_) => compiled += 1,
                Err(_) => refused += 1,
            }
        }
    }
    assert!(compiled > 0 && refused > 0);
}

#[test]
fn the_validator_names_what_is_wrong() {
    let cases = [
        ("VERTEX", "32x4 %0 = @load_frag_coord", "a vertex shader cannot use load_frag_coord"),
        ("FRAGMENT", "32 %0 = @load_frag_coord", "the result has the wrong size"),
        ("COMPUTE", "break", "a break is outside any loop"),
        ("COMPUTE", "32 %0 = ineg %1\n32 %1 = undefined", "used before it is defined"),
        (
            "COMPUTE",
            "1 %0 = undefined\nif %0 {\n32 %1 = undefined\n}\n32 %2 = ineg %1",
            "outside its region",
        ),
        (
            "COMPUTE",
            "32 %0 = undefined\n16 %1 = undefined\n32 %2 = iadd %0, %1",
            "a source has the wrong size",
        ),
        ("COMPUTE", "1 %0 = undefined\n1x4 %1 = @ballot (%0)", "the result has the wrong size"),
        (
            "COMPUTE",
            "32x3 %0 = undefined\n32 %1 = @reduce (%0) (reduction_op=iadd)",
            "its value has the wrong size",
        ),
        (
            "COMPUTE",
            "8 %0 = undefined\n8 %1 = @reduce (%0) (reduction_op=fadd)",
            "combines values of its size",
        ),
        (
            "COMPUTE",
            "32 %0 = undefined\n16x2 %1 = undefined\n@store_shared (%1, %0) (align_mul=4)",
            "its value has the wrong size",
        ),
        ("COMPUTE\nworkgroup_size: 64, 0, 1", "", "the workgroup size has a zero"),
        ("COMPUTE\nscratch_size: 2147483647", "", "scratch_size is over the limit"),
        (
            "COMPUTE",
            "decl_var function_temp int[2] a\n32 %0 = deref_var &a\n32 %1 = deref_array &(*%0)[%0]",
            "its sources do not fit it",
        ),
    ];
    for (stage, body, problem) in cases {
        let start = "decl_function main () (entrypoint)\nimpl main {";
        let text = format!("shader: MESA_SHADER_{stage}\n{start}\n{body}\n}}");
        let error = parse(&text, FileId(0), &Trace::default()).unwrap_err();
        assert!(error.message.contains(problem), "{error}");
    }
}

#[test]
fn a_load_that_was_merged_for_another_chip_is_split() {
    let text = "shader: MESA_SHADER_COMPUTE
        workgroup_size: 1, 1, 1
        decl_function main () (entrypoint)
        impl main {
            32 %0 = load_const (0)
            32x8 %1 = @load_ubo (%0, %0) (desc_set=0, binding=0, base=0, align_mul=16)
            @store_ssbo (%1.de, %0, %0) (desc_set=0, binding=1, base=0, align_mul=4)
        }";
    let narrow = CompilerOptions { ubo_vec4: true, ..CompilerOptions::MINIMAL };
    let dump = compile_for(&narrow, text, Some("opt_load_store_vectorize"), &mut |_| {}).unwrap();
    assert_eq!(
        unmet("// expect 2: @load_ubo\n// expect 1: base=12\n// expect 1: base=16", &dump),
        [""; 0],
        "{dump}"
    );
}
