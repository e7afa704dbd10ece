//! Does a command's work again whenever one of its files is saved.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};
use shaderscope::Diagnostic;

use crate::failure::{Failure, Outcome};

/// An editor saves in several steps, which take less time than this.
const SAVING_TIME: Duration = Duration::from_millis(40);
/// Erases the screen, and puts the cursor at its top left.
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Calls `work` until the user interrupts the program, or until it finds its arguments wrong.
///
/// `work` reads `inputs`, may seek other files in `search_folders`, and adds those that it reads to
/// the list that it is given.
pub fn repeat<Out: Write>(
    inputs: &[PathBuf],
    search_folders: &[PathBuf],
    out: &mut Out,
    mut work: impl FnMut(&mut Vec<PathBuf>, &mut Out) -> Outcome,
) -> Outcome {
    let (sender, events) = channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
    let mut watched = BTreeSet::new();
    // Many editors save by renaming a new file over the old one, which ends a watch on the file
    // itself. So its folder is watched.
    let mut watch_folders = |files: &BTreeSet<PathBuf>| -> Outcome {
        let searched = search_folders.iter().filter_map(|folder| folder.canonicalize().ok());
        let holding = files.iter().filter_map(|file| file.parent()).map(Path::to_owned);
        for folder in holding.chain(searched) {
            if watched.insert(folder.clone()) {
                watcher.watch(&folder, RecursiveMode::NonRecursive).map_err(cannot_watch)?;
            }
        }
        Ok(())
    };
    // A save during the first run must not go unseen.
    watch_folders(&resolve(inputs))?;

    loop {
        let mut read = inputs.to_vec();
        let outcome = work(&mut read, out);
        out.flush()?;
        let was_refused = match outcome {
            Ok(()) => false,
            Err(Failure::Refused) => true,
            Err(fatal) => return Err(fatal),
        };
        let files = resolve(&read);
        watch_folders(&files)?;
        writeln!(io::stderr(), "Waiting for a change. Ctrl+C ends.")?;

        wait(&events, |event| {
            let is_of_file = event.paths.iter().any(|path| files.contains(path));
            // The error may have been that an included file was missing.
            let may_mend = was_refused && event.kind.is_create();
            (is_of_file && !event.kind.is_access()) || may_mend
        })?;
        if io::stdout().is_terminal() {
            write!(out, "{CLEAR_SCREEN}")?;
            out.flush()?;
        }
    }
}

/// The paths as events spell them. A symbolic link gives its own, and that of its file.
fn resolve(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    let in_real_folder = |path: &PathBuf| {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    let followed = paths.iter().filter_map(|path| path.canonicalize().ok());
    paths.iter().filter_map(in_real_folder).chain(followed).collect()
}

fn wait(events: &Receiver<notify::Result<Event>>, matters: impl Fn(&Event) -> bool) -> Outcome {
    for event in events {
        if matters(&event.map_err(cannot_watch)?) {
            break;
        }
    }
    // Other programs may keep the folder busy, so this does not wait for the events to end.
    std::thread::sleep(SAVING_TIME);
    for _ in events.try_iter() {}
    Ok(())
}

fn cannot_watch(error: notify::Error) -> Failure {
    Diagnostic::error(format!("cannot watch the inputs: {error}")).into()
}
