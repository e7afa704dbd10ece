//! `shaderscope mark`: checks the links that students handed in against a lesson's exercises, and
//! prints a CSV with a row for each.
//!
//! Whatever is wrong with one file is a row's note, and never stops the marking.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use exercise::{Checker, Grade, MAX_LINKS, Verdict};
use formats::spreadsheet::as_plain_text;
use itertools::Itertools;
use lesson::catalogue;
use link::Workspace;
use rayon::prelude::*;
use shaderscope::Diagnostic;

use crate::failure::{Failure, Outcome, show_message};
use crate::files;

/// Longer text is cut. A spreadsheet's cell holds some thirty thousand characters.
const MAX_CELL_CHARS: usize = 4000;
/// What operating systems leave in folders and archives.
const LITTER: [&str; 4] = [".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini"];

#[derive(Args)]
pub struct Mark {
    /// Folders or files with the students' links
    #[arg(required = true, value_name = "FOLDER")]
    handed_in: Vec<PathBuf>,
    /// The lesson that sets the exercises: a built-in one's name, a Markdown file, or your link
    #[arg(long)]
    lesson: PathBuf,
}

/// A link that was found, or why a file has none.
struct Submission {
    place: String,
    link: Result<String, String>,
}

struct Marker {
    title: String,
    /// Each exercise's title and checker.
    exercises: Vec<(String, Checker)>,
}

impl Mark {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let marker = Marker::new(&self.lesson)?;
        let mut submissions = Vec::new();
        for root in &self.handed_in {
            root.metadata().map_err(|error| {
                Diagnostic::error(format!("cannot read {}: {error}", root.display()))
            })?;
            gather(root, self.handed_in.len() == 1, &mut submissions);
        }
        if submissions.is_empty() {
            return Err(Diagnostic::error("there are no files to mark").into());
        }

        let rows: Vec<_> = submissions.par_iter().map(|it| marker.row(it)).collect();
        let mut writer = csv::Writer::from_writer(out);
        for row in std::iter::once(marker.headings()).chain(rows) {
            writer.write_record(row.iter().map(|text| cell(text))).map_err(io::Error::from)?;
        }
        Ok(writer.flush()?)
    }
}

/// One line of text, which neither a spreadsheet nor a terminal takes for a command.
fn cell(text: &str) -> String {
    let printable = |character: char| if character.is_control() { ' ' } else { character };
    let mut line: String = text.chars().take(MAX_CELL_CHARS).map(printable).collect();
    if text.chars().nth(MAX_CELL_CHARS).is_some() {
        line.push('…');
    }
    as_plain_text(&line)
}

/// With `is_only_root`, files are named from the folder on.
fn gather(root: &Path, is_only_root: bool, submissions: &mut Vec<Submission>) {
    let place_of = |path: &Path| {
        let short = path.strip_prefix(root).ok().filter(|_| is_only_root && path != root);
        short.unwrap_or(path).display().to_string()
    };
    let is_wanted = |entry: &walkdir::DirEntry| !LITTER.iter().any(|it| entry.file_name() == *it);
    for entry in walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted)
    {
        let (place, links) = match entry {
            Ok(entry) if !entry.path().is_dir() => (place_of(entry.path()), links_in(entry.path())),
            Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                (place_of(entry.path()), Err("a symbolic link to a folder is not followed".into()))
            }
            // A student who uploaded nothing may still have a folder.
            Ok(entry) if entry.depth() > 0 && is_empty_folder(entry.path()) => {
                (place_of(entry.path()), Err("the folder is empty".into()))
            }
            Ok(_) => continue,
            Err(error) => (place_of(error.path().unwrap_or(root)), Err(error.to_string())),
        };
        match links {
            Ok(links) => {
                let is_one_of_several = links.len() > 1;
                for (line, link) in links {
                    let place =
                        if is_one_of_several { format!("{place}:{line}") } else { place.clone() };
                    submissions.push(Submission { place, link: Ok(link) });
                }
            }
            Err(why) => submissions.push(Submission { place, link: Err(why) }),
        }
    }
}

fn is_empty_folder(path: &Path) -> bool {
    path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}

/// At least one, each with its line.
fn links_in(path: &Path) -> Result<Vec<(usize, String)>, String> {
    // Reading a named pipe would wait for ever.
    if !path.is_file() {
        return Err("this is not a file that can be read".to_owned());
    }
    let text = files::read_text(path).map_err(|error| error.message)?;
    let links = exercise::find_links(&text);
    match links.len() {
        0 if text.trim().is_empty() => Err("the file is empty".to_owned()),
        0 => Err("the file holds no link".to_owned()),
        // A web page or a mail has one link twice, as its address and as its text.
        1..=MAX_LINKS => Ok(links.into_iter().unique_by(|(_, link)| link.clone()).collect()),
        _ => Err(format!("the file is over the limit of {MAX_LINKS} links")),
    }
}

/// A file of that name comes before a built-in lesson.
fn read_lesson(given: &Path) -> Outcome<String> {
    let argument = given.to_string_lossy();
    let text = if given.is_file() {
        files::read_text(given)?
    } else if let Some(text) = catalogue::text_of(&argument) {
        text.to_owned()
    } else if link::is_link(&argument) {
        argument.into_owned()
    } else {
        let names = catalogue::course().map(|entry| entry.name).join(", ");
        return Err(Failure::Usage(format!(
            "`{argument}` is no file, link or built-in lesson; the course has {names}"
        )));
    };
    if !link::is_link(&text) {
        return Ok(text);
    }
    let workspace = link::decode(&text).map_err(|error| Diagnostic::error(error.to_string()))?;
    Ok(workspace.lesson.ok_or_else(|| Diagnostic::error("the link holds no lesson"))?.markdown)
}

impl Marker {
    /// Tells of every mistake in the lesson, since marks from a faulty one would be unfair.
    fn new(lesson: &Path) -> Outcome<Self> {
        let markdown = read_lesson(lesson)?;
        let in_lesson = |problem| Diagnostic::error(format!("in the lesson, {problem}"));
        let blocks = exercise::read(&markdown).map_err(in_lesson)?;
        if blocks.is_empty() {
            return Err(Diagnostic::error("the lesson has no exercises").into());
        }

        let count = blocks.len();
        let mut exercises = Vec::new();
        for block in blocks {
            match block.exercise.and_then(|exercise| Checker::new(&exercise)) {
                Ok(checker) if checker.can_mark() => exercises.push((block.title, checker)),
                Ok(_) => show_message(
                    Diagnostic::error(format!("the exercise “{}” has no `answer`", block.title))
                        .with_help("mark with the copy of the lesson that has its answers"),
                ),
                Err(problem) => show_message(in_lesson(problem)),
            }
        }
        if exercises.len() < count {
            return Err(Failure::Refused);
        }
        Ok(Self { title: catalogue::title_of(&markdown).to_owned(), exercises })
    }

    fn titles(&self) -> impl Iterator<Item = &String> {
        self.exercises.iter().map(|(title, _)| title)
    }

    fn headings(&self) -> Vec<String> {
        let mut headings = Vec::from(["file", "student", "passed", "of"].map(str::to_owned));
        headings.extend(self.titles().cloned());
        headings.extend(["remarks", "note"].map(str::to_owned));
        headings
    }

    fn row(&self, Submission { place, link }: &Submission) -> Vec<String> {
        let decode = |link: String| link::decode(&link).map_err(|error| error.to_string());
        let (workspace, mut remarks) = match link.clone().and_then(decode) {
            Ok(workspace) => {
                let remarks = self.remarks_on_lesson(&workspace);
                (workspace, remarks)
            }
            Err(why) => (Workspace::default(), vec![why]),
        };

        let mut passed = 0;
        let mut grades = Vec::new();
        for (title, checker) in &self.exercises {
            let Some(answer) = workspace.answer(title) else {
                grades.push("missing".to_owned());
                continue;
            };
            let verdict = checker.check(&answer);
            let grade = verdict.grade();
            grades.push(<&str>::from(grade).to_owned());
            if grade == Grade::Pass {
                passed += 1;
            } else {
                remarks.push(format!("{title}: {}", shortcomings(&verdict)));
            }
        }

        let student = workspace.lesson.map(|lesson| lesson.student).unwrap_or_default();
        let mut row = vec![place.clone(), student, passed.to_string(), grades.len().to_string()];
        row.extend(grades);
        row.extend([remarks.join(" | "), workspace.note]);
        row
    }

    /// Why a link may lack answers.
    fn remarks_on_lesson(&self, workspace: &Workspace) -> Vec<String> {
        let Some(lesson) = &workspace.lesson else {
            return vec!["the link holds no lesson, and so no answers".to_owned()];
        };
        let title = catalogue::title_of(&lesson.markdown);
        if title != self.title {
            return vec![format!("the link's lesson is called “{title}”")];
        }
        let unknown = lesson.answers.keys().filter(|title| !self.titles().contains(title));
        unknown.map(|title| format!("the lesson has no exercise “{title}”")).collect()
    }
}

fn shortcomings(verdict: &Verdict) -> String {
    let failed = verdict.conditions.iter().filter(|condition| condition.holds == Some(false));
    let failed = failed.map(|condition| format!("{} ({}).", condition.goal, condition.found));
    format!("not met: {}", failed.chain(verdict.notes.iter().cloned()).format(" "))
}
