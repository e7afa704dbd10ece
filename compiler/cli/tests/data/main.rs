//! `run` and the data options, as a user gives them.

mod buffers;
mod hlsl;
mod pictures;
mod toys;

use std::process::Command;

use tempfile::TempDir;

/// A folder in which `shaderscope` runs.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Checks the exit status, and gives the standard output and error.
    fn exits(&self, status: i32, arguments: &str) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
        let output =
            command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}\n{out}{errors}");
        (out, errors)
    }

    fn succeeds(&self, arguments: &str) -> String {
        self.exits(0, arguments).0
    }

    /// Checks that the command is refused with all these words.
    fn refuses(&self, arguments: &str, words: &[&str]) {
        let (_, errors) = self.exits(1, arguments);
        assert!(words.iter().all(|word| errors.contains(word)), "{arguments}\n{errors}");
    }

    /// Runs with `--picture`, and gives the colours at these places from the top left.
    fn draws<const N: usize>(&self, arguments: &str, places: [[u32; 2]; N]) -> [[u8; 3]; N] {
        self.succeeds(&format!("run {arguments} --picture out.png"));
        let file = formats::picture::read("out.png", self.read("out.png")).unwrap();
        let pixels = formats::picture::decode(&file).unwrap();
        places
            .map(|[x, y]| [0, 1, 2].map(|channel| (pixels.at(x, y)[channel] * 255.0).round() as u8))
    }
}
