//! `shaderscope log FILE --run`.

use std::process::Command;

const LOG: &str = "../../tests/mesa-logs/run/scaled-gfx1030.log";

fn log(arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    let output = command.arg("log").args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_status_says_whether_code_and_source_disagree() {
    let (status, text) = log(&[LOG, "--run"]);
    assert!(status == Some(0) && text.contains("Mesa's code and the source agree"), "{text}");

    // The code was compiled for a 5.
    let (status, text) = log(&[LOG, "--run", "--shader", "1", "--spec", "3=6"]);
    assert_eq!(status, Some(1), "{text}");
    for part in ["disagree at invocation 0", "`data[0]`", "the source:", "Mesa's code:"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn what_cannot_be_run_is_explained() {
    let (status, text) = log(&["../../tests/mesa-logs/radv-gfx1100-compute.log", "--run"]);
    assert!(status == Some(0) && text.contains("RADV_DEBUG=shaders,spirv"), "{text}");
    let (status, text) = log(&[LOG, "--run", "--shader", "0"]);
    assert!(status == Some(1) && text.contains("there is no shader 0"), "{text}");
    assert_eq!(log(&[LOG, "--spec", "3=6"]).0, Some(2));
}
