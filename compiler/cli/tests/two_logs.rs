//! `log GOOD BAD`, as a user runs it.

use std::process::Command;

const GOOD: &str = "\
Vertex Shader
disasm:
\ts_endpgm ; bf810000
Pixel Shader
disasm:
\ts_load_dword s2, s[0:1], 0x0 ; f4000080 fa000000
\ts_waitcnt lgkmcnt(0) ; bf8cc07f
\tv_mov_b32_e32 v0, s2 ; 7e000202
\ts_endpgm ; bf810000
";
const RUN: &str = "a.shader_test - FS shader: 10 inst, 2 threads\n";

/// The exit status, and all that it printed.
fn log(good: &str, bad: &str, options: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("good.log"), good).unwrap();
    std::fs::write(folder.path().join("bad.log"), bad).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    command.args(["log", "good.log", "bad.log"]).args(options).current_dir(folder.path());
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

#[track_caller]
fn assert_ends((status, output): (i32, String), expected: i32, words: &str) {
    assert!(status == expected && output.contains(words), "{status}: {output}");
}

fn bad() -> String {
    GOOD.replace("\ts_waitcnt lgkmcnt(0) ; bf8cc07f\n", "")
}

#[test]
fn the_status_is_one_only_for_new_findings() {
    assert_ends(log(GOOD, &bad(), &[]), 1, "new: 0x8: `v_mov_b32_e32 v0, s2`: s2 is read while");
    assert_ends(log(&bad(), GOOD, &[]), 0, "\n+\ts_waitcnt lgkmcnt(0)");
    assert_ends(log(GOOD, GOOD, &[]), 0, "0 of 2 paired shaders differ");
}

#[test]
fn a_shader_and_a_step_can_be_chosen() {
    assert_ends(log(GOOD, &bad(), &["--shader", "1"]), 0, "1. vertex shader: the same");
    assert_ends(log(GOOD, &bad(), &["--shader", "2", "--step", "2"]), 1, "there is no step 2");
}

#[test]
fn the_link_holds_the_difference_and_no_log() {
    let (status, address) = log(GOOD, &bad(), &["--link", "https://example.org/"]);
    let workspace = link::decode(&address).unwrap();
    assert_eq!((status, workspace.logs().count()), (0, 0));
    let difference = workspace.log_difference.unwrap();
    assert_eq!((difference.shader.as_str(), difference.findings.len()), ("fragment shader", 1));
    assert_ends(log(GOOD, GOOD, &["--link", "https://example.org/"]), 1, "do not differ");
}

#[test]
fn two_runs_get_a_table_and_a_run_with_a_log_gets_an_error() {
    let table = "total threads in shared programs: 2 -> 4 (+100.00%)\n\
                 threads in affected programs: 2 -> 4 (+100.00%)\nhelped: 1\nHURT: 0\n";
    assert_ends(log(RUN, &RUN.replace("2 threads", "4 threads"), &[]), 0, table);
    assert_ends(log(GOOD, RUN, &[]), 1, "bad.log is a run of shader-db with 1 shader and good.log");
    assert_ends(log("hello", GOOD, &[]), 1, "good.log holds no output of Mesa");
}
