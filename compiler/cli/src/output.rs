//! Where a command's results go: the standard streams, and files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use shaderscope::Diagnostic;

use crate::failure::{Failure, Outcome};

/// A stream whose reader may stop early, as `head` does. The rest is then dropped and the command
/// goes on, so that its exit status still says what it found.
pub struct Stream<W>(pub W);

fn unless_closed<T>(result: io::Result<T>, if_closed: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(if_closed),
        other => other,
    }
}

impl<W: Write> Write for Stream<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

pub type Stdout = BufWriter<Stream<io::Stdout>>;

/// Parses the arguments and runs a command on them. Output that could not be written is a failure,
/// help included.
pub fn run_command<Arguments: clap::Parser>(
    words: impl IntoIterator<Item = std::ffi::OsString>,
    command: impl FnOnce(Arguments, &mut Stdout) -> Outcome,
) -> Outcome {
    let arguments = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => return Ok(unless_closed(help.print(), ())?),
    };
    let mut out = BufWriter::new(Stream(io::stdout()));
    let outcome = command(arguments, &mut out);
    out.flush()?;
    outcome
}

pub fn print_completions<Program: CommandFactory>(
    shell: clap_complete::Shell,
    out: &mut impl Write,
) -> Outcome {
    let mut program = Program::command();
    let name = program.get_name().to_owned();
    // The generator panics if it cannot write, so it does not get the real output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, name, &mut script);
    Ok(out.write_all(&script)?)
}

/// Refuses a path that leads to one of the `inputs`, however it is spelt or linked.
pub fn check_is_no_input(path: &Path, inputs: &[PathBuf]) -> Outcome {
    // Comparing opens both, which would block on a named pipe.
    if !path.is_file() {
        return Ok(());
    }
    for input in inputs {
        if input.is_file() && same_file::is_same_file(path, input).unwrap_or(false) {
            return Err(Failure::Usage(format!(
                "{} would overwrite the input {}; choose another name",
                path.display(),
                input.display()
            )));
        }
    }
    Ok(())
}

/// The file has its old contents or its new ones, even if the disk fills up or the command is
/// interrupted.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    replace(path, bytes)
        .map_err(|error| Diagnostic::error(format!("cannot write {}: {error}", path.display())))
}

/// Writes a new file beside the old one, and renames it once it is whole.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A symbolic link stays, and the file that it leads to is replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&path).ok();
    // A device or a pipe is to be written to, not replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    // Renaming asks only for the right to change the folder.
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    new.write_all(bytes)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.persist(&path)?;
    Ok(())
}
