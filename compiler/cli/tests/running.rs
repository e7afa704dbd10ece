//! `test`, `bisect`, `reduce` and `export`, as a user runs them.

use std::path::Path;
use std::process::Command;

const HALVING: &str = "[require]
GLSL >= 1.30
SIZE 8 8
[vertex shader passthrough]
[fragment shader]
uniform int n;
void main() {
    float spare = 2.0;
    gl_FragColor = vec4(n / 2 == -1);
}
[test]
uniform int n -3
draw rect -1 -1 2 2
probe all rgb 1 1 1
";

/// The exit status and standard output of `shaderscope`, run in `folder` with `HALVING` as `a.shader_test`.
fn run(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    std::fs::write(folder.join("a.shader_test"), HALVING).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_shaderscope"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn test_prints_a_line_for_each_file() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        run(folder.path(), "test a.shader_test --target nir"),
        (Some(0), "pass a.shader_test\n".to_owned())
    );
    let (status, printed) =
        run(folder.path(), "test absent a.shader_test --fault wrong-algebraic-rule");
    let lines: Vec<_> = printed.lines().collect();
    assert!(status == Some(1) && lines[0].starts_with("fail absent: cannot read"), "{printed}");
    assert_eq!(lines[1], "fail a.shader_test: line 14: pixel (0, 0) is 0 0 0, not 1 1 1");
}

#[test]
fn bisect_names_the_pass_and_shows_its_diff() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run(folder.path(), "bisect a.shader_test").0, Some(0));
    let (status, printed) = run(folder.path(), "bisect a.shader_test --fault wrong-algebraic-rule");
    assert!(status == Some(1) && printed.starts_with("first bad pass: opt_algebraic"), "{printed}");
    assert!(
        printed.lines().any(|line| line.starts_with('+') && line.contains("ishr")),
        "{printed}"
    );
}

#[cfg(unix)]
#[test]
fn reduce_takes_any_command_and_spares_its_input() {
    let folder = tempfile::tempdir().unwrap();
    let (status, printed) = run(folder.path(), "reduce a.shader_test -- grep -q gl_FragColor");
    assert!(
        status == Some(0) && printed.contains("gl_FragColor") && !printed.contains("spare"),
        "{printed}"
    );
    assert_eq!(run(folder.path(), "reduce a.shader_test --output . -- true").0, Some(2));
    assert_eq!(run(folder.path(), "reduce a.shader_test -- false").0, Some(1));
}

#[test]
fn export_writes_a_report_that_names_the_bad_pass_and_a_test_that_runs() {
    let folder = tempfile::tempdir().unwrap();
    let (status, report) =
        run(folder.path(), "export a.shader_test --as report --fault wrong-algebraic-rule");
    let parts =
        ["http://localhost:8080/#", "--fault wrong-algebraic-rule", "opt_algebraic", "n / 2 == -1"];
    assert!(status == Some(0) && parts.iter().all(|part| report.contains(part)), "{report}");
    std::fs::write(
        folder.path().join("b.frag"),
        "void main() { gl_FragColor = vec4(0.2); /*\n[no section]\n*/ }",
    )
    .unwrap();
    let (_, test) = run(folder.path(), "export b.frag --as shader-test");
    assert!(test.ends_with(" 0.200 0.200 0.200\n"), "{test}");
    std::fs::write(folder.path().join("b.shader_test"), test).unwrap();
    assert_eq!(run(folder.path(), "test b.shader_test").0, Some(0));
}
