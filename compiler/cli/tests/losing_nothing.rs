//! No command loses its verdict to a closed pipe, or a file to its own output.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

const KERNEL: &str = "#version 450
#include \"lib/twice.glsl\"
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { float x; };
void main() { x = sqrt(twice(x)) * 1.0; }
";
const HEADER: &str = "float twice(float x) { return x + x; }\n";
const FAILING_TEST: &str = "[require]\nGLSL >= 1.30\nSIZE 4 4\n[vertex shader passthrough]\n\
    [fragment shader]\nvoid main() { gl_FragColor = vec4(0); }\n[test]\ndraw rect -1 -1 2 2\nprobe all rgb 1 1 1\n";

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lib")).unwrap();
    for (name, text) in
        [("a.comp", KERNEL), ("lib/twice.glsl", HEADER), ("a.shader_test", FAILING_TEST)]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn shaderscope(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

fn status(command: &mut Command) -> Option<i32> {
    command.status().unwrap().code()
}

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

fn full_disk() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let folder = folder();
    for (arguments, expected) in
        [("test a.shader_test", 1), ("compile a.comp --remarks", 0), ("--help", 0)]
    {
        let mut command = shaderscope(folder.path(), arguments);
        assert_eq!(
            status(command.stdout(closed_pipe()).stderr(closed_pipe())),
            Some(expected),
            "{arguments}"
        );
    }
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let folder = folder();
    for arguments in
        ["compile a.comp", "link a.comp", "passes", "completions bash", "--help", "--version"]
    {
        assert_eq!(
            status(shaderscope(folder.path(), arguments).stdout(full_disk())),
            Some(1),
            "{arguments}"
        );
    }
    assert_eq!(
        status(shaderscope(folder.path(), "compile a.comp --remarks").stderr(full_disk())),
        Some(1)
    );
}

#[test]
fn a_reduction_is_printed_even_if_its_summary_cannot_be() {
    let folder = folder();
    let mut command = shaderscope(folder.path(), "reduce a.comp --pattern v_sqrt");
    let output = command.stdout(Stdio::piped()).stderr(full_disk()).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("sqrt"));
}

#[test]
fn saved_spirv_replaces_no_input() {
    let folder = folder();
    let path = |name: &str| folder.path().join(name);
    assert_eq!(status(&mut shaderscope(folder.path(), "compile a.comp --save-spirv a")), Some(0));
    fs::hard_link(path("a.comp"), path("hard.comp.spv")).unwrap();
    std::os::unix::fs::symlink("lib/twice.glsl", path("soft.comp.spv")).unwrap();
    for (input, prefix) in
        [("a.comp.spv", "a"), ("a.comp.spv", "lib/../a"), ("a.comp", "hard"), ("a.comp", "soft")]
    {
        let arguments = format!("compile {input} --save-spirv {prefix}");
        assert_eq!(status(&mut shaderscope(folder.path(), &arguments)), Some(2), "{arguments}");
    }
    assert_eq!(fs::read_to_string(path("a.comp")).unwrap(), KERNEL);
    assert_eq!(fs::read_to_string(path("lib/twice.glsl")).unwrap(), HEADER);
    assert_eq!(status(&mut shaderscope(folder.path(), "compile a.comp --save-spirv a")), Some(0));
}

#[test]
fn a_reduction_replaces_no_input_and_keeps_its_includes_in_place() {
    let folder = folder();
    for (output, expected) in [(".", 2), ("new/..", 2), ("small", 0)] {
        let arguments = format!("reduce a.comp --pattern v_sqrt --output {output}");
        assert_eq!(
            status(&mut shaderscope(folder.path(), &arguments)),
            Some(expected),
            "{arguments}"
        );
    }
    assert_eq!(fs::read_to_string(folder.path().join("a.comp")).unwrap(), KERNEL);
    assert!(folder.path().join("small/lib/twice.glsl").exists());
    assert_eq!(status(&mut shaderscope(folder.path(), "compile small/a.comp")), Some(0));
}
