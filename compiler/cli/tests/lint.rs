//! `lint`, as a user runs it.

use std::process::Command;

/// For gfx1030: `s_load_dword s2, s[0:1], 0x0`, `s_waitcnt lgkmcnt(0)`, `v_mov_b32 v0, s2` and `s_endpgm`.
const WORDS: [u32; 5] = [0xf400_0080, 0xfa00_0000, 0xbf8c_c07f, 0x7e00_0202, 0xbf81_0000];
const S_NOP: u32 = 0xbf80_0000;

/// The exit status, and all that it printed.
fn lint(name: &str, content: &[u8], options: &[&str]) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    let output =
        command.args(["lint", name]).args(options).current_dir(folder.path()).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_ends((status, output): (Option<i32>, String), expected: i32, words: &str) {
    assert!(status == Some(expected) && output.contains(words), "{status:?}: {output}");
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn the_status_is_zero_only_for_code_that_was_checked_and_is_clean() {
    assert_ends(
        lint("a.bin", &bytes(&WORDS), &[]),
        0,
        "no hazard or missing wait in 4 instructions",
    );
    let mut spoilt = WORDS;
    spoilt[2] = S_NOP;
    assert_ends(
        lint("a.bin", &bytes(&spoilt), &[]),
        1,
        "0xc: `v_mov_b32_e32 v0, s2`: s2 is read while the load at 0x0",
    );
    assert_ends(lint("a.bin", &bytes(&[u32::MAX]), &[]), 1, "cannot tell");
}

#[test]
fn a_log_is_checked_for_its_own_chip() {
    let log = "Pixel Shader\ndisasm:\n\tv_sqrt_f32_e32 v3, v2 ; 7e066702\n\tv_add_f32_e32 v0, v3, v3 ; 06000703\n\ts_endpgm ; bfb00000\n";
    assert_ends(
        lint("radv.log", log.as_bytes(), &[]),
        1,
        "1. fragment shader: gfx1100, wave64: 1 hazard",
    );
}

#[test]
fn what_it_cannot_check_is_refused_with_the_reason() {
    let r600 = "bytecode 8 dw -- 1 gprs -- 0 nstack ---\n 0004 00000000 0F800C90     1 x:     MOV  T0.x,  R0.x\n";
    assert_ends(lint("r600.log", r600.as_bytes(), &[]), 1, "a log of the r600 driver");
    assert_ends(lint("a.frag", b"void main() {}", &[]), 1, "no log of Mesa's");
    assert_ends(lint("a.bin", &[], &[]), 1, "has 0 bytes");
    assert_ends(
        lint("a.bin", &bytes(&WORDS), &["--target", "gfx900", "--wave", "32"]),
        1,
        "no waves of 32 lanes",
    );
    assert_ends(lint("a.bin", &bytes(&WORDS), &["--target", "cayman"]), 2, "gfx1100");
}
