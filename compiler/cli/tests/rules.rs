//! `rules`, and the options that change the compiler, as a script sees them.

use std::process::Command;

const SHADER: &str = "#version 450
layout(location = 0) in float x;
layout(location = 0) out float y;
void main() { y = sqrt(x * 2.0); }";

const RIGHT: &str = "// Mine\ntwice: fmul(a, 2.0) => fadd(a, a)\n";
const WRONG: &str = "square: fmul(a, 2.0) => fmul(a, a)";

/// Runs in a folder with `a.frag` and `mine.rules`. Gives the status, the output and the errors.
fn run(rules: impl AsRef<[u8]>, arguments: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.frag"), SHADER).unwrap();
    std::fs::write(folder.path().join("mine.rules"), rules).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    let output = command.current_dir(&folder).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn rules_lists_and_tries() {
    let (_, list, _) = run("", &["rules"]);
    assert!(
        list.lines().any(|line| line.starts_with("float.mul_one ") && line.contains("inexact"))
    );
    let (status, output, _) = run(RIGHT, &["rules", "mine.rules"]);
    assert!(status == 0 && output.starts_with("twice: holds"), "{output}");
    let (status, output, _) = run(WRONG, &["rules", "mine.rules"]);
    let example = "with a = 1.0 at 32 bits, the pattern gives 2.0 and the replacement 1.0";
    assert_eq!((status, output), (1, format!("square: wrong: {example}\n")));
    let (_, output, _) = run("fadd(a, 0.0) => a", &["rules", "mine.rules"]);
    assert!(output.contains("passes with `signless`"), "{output}");
}

#[test]
fn a_file_of_rules_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", RIGHT.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let arguments = ["compile", "a.frag", "--emit", "nir", "--rules", "mine.rules"];
    let plain = run(RIGHT, &arguments);
    assert!(plain.1.contains("fadd") && plain.2.is_empty(), "{plain:?}");
    assert_eq!(run(windows, &arguments), plain);
    assert_eq!(run(utf16, &arguments), plain);
}

#[test]
fn a_mistake_is_shown_in_its_file() {
    let (status, _, errors) =
        run("\nfmul(a, 2) => a", &["compile", "a.frag", "--rules", "mine.rules"]);
    assert!(status == 1 && errors.contains("mine.rules:2:9"), "{errors}");
    let (status, _, errors) = run("", &["compile", "a.frag", "--skip-rule", "mul_one"]);
    assert!(status == 2 && errors.contains("`float.mul_one` or `integer.mul_one`"), "{errors}");
    let (status, _, errors) = run("", &["compile", "a.frag", "--order", "opt_cse after lower_io"]);
    assert!(status == 2 && errors.contains("opt_cse needs"), "{errors}");
}

#[test]
fn a_link_carries_the_changes_and_still_warns_of_a_wrong_rule() {
    let flags =
        ["--rule", WRONG, "--skip-rule", "late.fuse", "--order", "opt_cse+1 after opt_sink"];
    let (_, link, _) = run("", &[&["link", "a.frag"], &flags[..]].concat());
    let (status, json, errors) = run("", &["compile", link.trim(), "--emit", "json"]);
    assert!(status == 0 && errors.contains("the rule `square` is wrong"), "{errors}");
    assert!(json.contains("\"wrong_rules\""));
    let (_, report, _) = run("", &["export", link.trim(), "--as", "report"]);
    let expected =
        format!("--order 'opt_cse+1 after opt_sink' --skip-rule late.fuse --rule '{WRONG}'");
    assert!(report.contains(&expected), "{report}");
}
