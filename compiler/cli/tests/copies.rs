//! A copy as a file, through the commands that a user gives it to.

use std::path::Path;
use std::process::Command;

const SHADER: &str = "#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() { data[gl_GlobalInvocationID.x] ^= KEY; }";

/// Checks the exit status, and gives all that the command printed.
#[track_caller]
fn run(folder: &Path, arguments: &str, status: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    printed
}

#[test]
fn a_copy_brings_its_pipeline_its_chip_and_its_options() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let write = |name: &str, text: &str| std::fs::write(folder.join(name), text).unwrap();
    write("a.comp", SHADER);
    let original = "a.comp -DKEY=5u --target gfx1100 --wave 32";
    run(folder, &format!("copy {original} -o a.s"), 0);
    assert!(run(folder, &format!("copy {original} -o a.s"), 2).contains("a.s exists"));
    assert!(run(folder, &format!("same {original} --as a.s"), 0).starts_with("same"));
    assert!(run(folder, "compile a.s --target gfx900", 1).contains("does not fit gfx900"));

    let text = std::fs::read_to_string(folder.join("a.s")).unwrap();
    let line = text.lines().position(|line| line.contains("v_xor_b32")).unwrap() + 1;
    write(
        "or.s",
        &format!("\u{feff}{}", text.replace("v_xor_b32", "v_or_b32").replace('\n', "\r\n")),
    );
    assert!(run(folder, &format!("same {original} --as or.s"), 1).starts_with("differs"));
    assert!(run(folder, "compile a.comp or.s -DKEY=5u", 0).contains("v_or_b32"));
    write("hasty.s", &text.replace("s_waitcnt vmcnt(0)", ""));
    assert!(run(folder, "lint hasty.s", 1).contains(&format!("line {line}, ")));

    std::fs::remove_file(folder.join("a.comp")).unwrap();
    run(folder, "lint or.s", 0);
    write("in.csv", &"6\n".repeat(32));
    run(folder, "run or.s --buffer 0.0=in.csv --save 0.0=out.csv", 0);
    let saved = std::fs::read_to_string(folder.join("out.csv")).unwrap();
    assert_eq!(saved.lines().filter(|&row| row == "7").count(), 32, "{saved}");
    let profile = run(folder, "run or.s --profile --emit json", 0);
    assert!(
        profile.contains(&format!(r#""line":{line},"#)) && profile.contains("or.s"),
        "{profile}"
    );
    write("or.shaderscope", &run(folder, "link or.s", 0));
    assert_eq!(run(folder, "compile or.shaderscope", 0), run(folder, "compile or.s", 0));
}
