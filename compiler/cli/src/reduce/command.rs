//! A command of the user's as the check on a reduction: it must go on succeeding.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use shaderscope::Source;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::folder::write_files;

pub struct OutsideCheck {
    /// The program and its first arguments.
    pub words: Vec<OsString>,
    pub timeout: Duration,
    /// Where each candidate is written, under `names`.
    pub folder: TempDir,
    pub names: Vec<PathBuf>,
}

impl OutsideCheck {
    pub fn succeeds(&self, sources: &[Source]) -> io::Result<bool> {
        let written = write_files(self.folder.path(), &self.names, sources);
        let paths = written.map_err(|error| io::Error::other(error.message))?;
        let mut child = Command::new(&self.words[0])
            .args(&self.words[1..])
            .args(paths)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        if let Some(status) = child.wait_timeout(self.timeout)? {
            return Ok(status.success());
        }
        child.kill()?;
        child.wait()?;
        Ok(false)
    }
}
