//! What people at a terminal get: colour, and `compile --watch`.

use std::fs;
use std::io::{BufRead, BufReader, Lines, PipeReader};
use std::path::Path;
use std::process::{Child, Command};

const SHADER: &str = "#version 450
#include \"wave.glsl\"
layout(location = 0) in float phase;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(WAVE(phase)); }
";

fn compile_in(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    command.current_dir(folder).args(["compile", "a.frag"]);
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

#[test]
fn colour_is_added_on_request_and_changes_no_text() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.frag"), SHADER).unwrap();
    fs::write(folder.path().join("wave.glsl"), "#define WAVE sin").unwrap();
    for options in ["", "--emit spirv", "--emit nir", "--emit aco", "--target cypress"] {
        let mut command = compile_in(folder.path());
        command.args(options.split_whitespace());
        let plain = String::from_utf8(command.output().unwrap().stdout).unwrap();
        command.env("CLICOLOR_FORCE", "1");
        let coloured = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert_ne!(coloured, plain, "{options}");
        assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain, "{options}");
    }
}

struct Watching {
    child: Child,
    /// Of both its streams.
    lines: Lines<BufReader<PipeReader>>,
}

impl Watching {
    fn start(folder: &Path) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = compile_in(folder);
        command.arg("--watch").stdout(writer.try_clone().unwrap()).stderr(writer);
        Self { child: command.spawn().unwrap(), lines: BufReader::new(reader).lines() }
    }

    /// Reads up to the end of the next run that prints the text.
    fn await_run_with(&mut self, text: &str) {
        for wanted in [text, "Waiting for a change"] {
            assert!(self.lines.any(|line| line.unwrap().contains(wanted)), "it ended");
        }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn watching_follows_includes_and_outlasts_errors_and_renames() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("a.frag"), SHADER).unwrap();
    let mut watching = Watching::start(folder.path());
    watching.await_run_with("error");

    fs::write(path("wave.glsl"), "#define WAVE sin").unwrap();
    watching.await_run_with("v_sin_f32");
    fs::write(path("wave.glsl"), "#define WAVE cos").unwrap();
    watching.await_run_with("v_cos_f32");
    for (function, opcode) in [("sqrt", "v_sqrt_f32"), ("floor", "v_floor_f32")] {
        fs::write(path("a.new"), SHADER.replace("WAVE", function)).unwrap();
        fs::rename(path("a.new"), path("a.frag")).unwrap();
        watching.await_run_with(opcode);
    }
}
