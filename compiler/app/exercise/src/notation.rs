//! Reads the exercises of a lesson. Each is a fenced block of `key: value` lines:
//!
//! ````markdown
//! ```exercise Lose the loop
//! task: Make the loop go away.
//! files: fog.frag
//! absent: nir phi
//! ```
//! ````
//!
//! A block that opens with `file fog.frag` holds that shader. So a lesson's text is all that it
//! takes to mark an answer.

use std::fmt::{self, Display};

use core_pipeline::Family;
use core_session::IrKind;
use itertools::Itertools;
use lesson::fences::{Fence, fences, files};
use link::Workspace;
use strum::{Display, EnumString, VariantNames};

use crate::freedom::Freedom;
use crate::goal::Goal;
use crate::pattern::{Level, Selector};

pub const MAX_LESSON_BYTES: usize = 1 << 20;
pub const MAX_EXERCISES: usize = 32;
const MAX_ENTRIES: usize = 32;
/// Of a title, and of any entry but the task and the hint.
const MAX_ENTRY_BYTES: usize = 2000;

/// A mistake of the lesson's author.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// In the Markdown, from 1.
    pub line: usize,
    pub message: String,
}

impl Problem {
    pub(crate) fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

/// One `exercise` block.
pub struct Block {
    /// Answers are kept under it.
    pub title: String,
    pub exercise: Result<Exercise, Problem>,
}

#[derive(Clone, Debug)]
pub struct Exercise {
    /// Markdown, as is the hint.
    pub task: String,
    pub hint: String,
    /// What the student starts from, with its panes.
    pub original: Workspace,
    pub(crate) line: usize,
    pub(crate) kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// Reach the goals, and keep the original's results.
    Change { freedoms: Vec<Freedom>, goals: Vec<Goal> },
    /// Pick an instruction. A lecturer may keep the answer out of the students' copy.
    Question { level: Level, answer: Option<(usize, Selector)> },
}

impl Exercise {
    pub fn is_question(&self) -> bool {
        matches!(self.kind, Kind::Question { .. })
    }

    /// Such as `the source and the wave size`; empty for a question.
    pub fn may_change(&self) -> String {
        let Kind::Change { freedoms, .. } = &self.kind else { return String::new() };
        freedoms.iter().map(|freedom| freedom.in_words()).join(" and ")
    }
}

#[derive(Clone, Copy, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Key {
    Task,
    Hint,
    Files,
    Start,
    Change,
    Limit,
    Present,
    Absent,
    Pick,
    Answer,
}

impl Key {
    fn is_goal(self) -> bool {
        matches!(self, Self::Limit | Self::Present | Self::Absent)
    }
}

struct Entry {
    line: usize,
    key: Key,
    value: String,
}

impl Entry {
    /// Blames the parser's error on this entry's line.
    fn parse<T>(&self, parser: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Problem> {
        if self.value.len() > MAX_ENTRY_BYTES {
            let message = format!("`{}` is over the limit of {MAX_ENTRY_BYTES} bytes", self.key);
            return Err(Problem::new(self.line, message));
        }
        parser(self.value.trim()).map_err(|message| Problem::new(self.line, message))
    }
}

/// The error is for a lesson that is past a limit. A mistake in one exercise leaves the others.
pub fn read(markdown: &str) -> Result<Vec<Block>, Problem> {
    if markdown.len() > MAX_LESSON_BYTES {
        let limit = MAX_LESSON_BYTES >> 20;
        return Err(Problem::new(1, format!("the lesson is over the limit of {limit} MiB")));
    }
    let fences = fences(markdown);
    let exercises = fences.iter().filter(|fence| fence.kind == "exercise").collect_vec();
    if let Some(excess) = exercises.get(MAX_EXERCISES) {
        let message = format!("a lesson may have up to the limit of {MAX_EXERCISES} exercises");
        return Err(Problem::new(excess.line, message));
    }

    let mut blocks: Vec<Block> = Vec::new();
    for fence in exercises {
        let exercise = if fence.name.is_empty() || fence.name.len() > MAX_ENTRY_BYTES {
            Err(Problem::new(fence.line, "write a short title after `exercise`"))
        } else if blocks.iter().any(|earlier| earlier.title == fence.name) {
            Err(Problem::new(fence.line, "an earlier exercise has this title"))
        } else {
            read_exercise(fence, &fences)
        };
        blocks.push(Block { title: fence.name.to_owned(), exercise });
    }
    Ok(blocks)
}

/// A line that is indented or empty goes on with the entry before.
fn entries(fence: &Fence) -> Result<Vec<Entry>, Problem> {
    let mut entries: Vec<Entry> = Vec::new();
    for (&text, line) in fence.body.iter().zip(fence.line + 1..) {
        let goes_on = text.is_empty() || text.starts_with(char::is_whitespace);
        if let Some(last) = entries.last_mut().filter(|_| goes_on) {
            last.value.push('\n');
            last.value += text.trim();
            continue;
        }
        if text.trim().is_empty() {
            continue;
        }
        let Some((word, value)) = text.split_once(':') else {
            let message = "expected `key: value`; indent a line that goes on from the one before";
            return Err(Problem::new(line, message));
        };
        let key: Key = one_of(word.trim(), "key").map_err(|why| Problem::new(line, why))?;
        if !key.is_goal() && entries.iter().any(|earlier| earlier.key == key) {
            return Err(Problem::new(line, format!("the exercise has a `{key}` already")));
        }
        if entries.len() == MAX_ENTRIES {
            let message = format!("an exercise may have up to the limit of {MAX_ENTRIES} entries");
            return Err(Problem::new(line, message));
        }
        entries.push(Entry { line, key, value: value.trim().to_owned() });
    }
    Ok(entries)
}

/// Parses a word, or lists those that would do.
pub(crate) fn one_of<T>(word: &str, noun: &str) -> Result<T, String>
where
    T: std::str::FromStr + VariantNames,
{
    let known = T::VARIANTS.join(", ");
    word.parse().map_err(|_| format!("`{word}` is no {noun}; there are {known}"))
}

fn find(entries: &[Entry], key: Key) -> Option<&Entry> {
    entries.iter().find(|entry| entry.key == key)
}

/// The items of a list with commas between them.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn read_exercise(fence: &Fence, all: &[Fence]) -> Result<Exercise, Problem> {
    let entries = entries(fence)?;
    let kind = match find(&entries, Key::Pick) {
        Some(pick) => read_question(pick, &entries)?,
        None => read_change(fence.line, &entries)?,
    };

    let mut original = Workspace::default();
    if let Some(entry) = find(&entries, Key::Files) {
        original.sources = entry.parse(|names| files(names, all))?;
    }
    // The panes that suit depend on the chip, and `start` has the last word on both.
    let start = find(&entries, Key::Start);
    let run_start = |workspace: &mut Workspace| {
        let run = |script: &str| lesson::script::run(script, workspace).map(drop);
        start.map_or(Ok(()), |entry| entry.parse(run))
    };
    let mut trial = original.clone();
    run_start(&mut trial)?;
    let panes = default_panes(&kind, trial.chips.main_target());
    lesson::script::run(&panes, &mut original).map_err(|why| Problem::new(fence.line, why))?;
    run_start(&mut original)?;
    original.lesson = None;
    if original.sources.is_empty() {
        let message = "the exercise has no shader: give it `files: NAME` or `start: example=NAME`";
        return Err(Problem::new(fence.line, message));
    }

    let text = |key| find(&entries, key).map_or("", |entry| entry.value.trim()).to_owned();
    Ok(Exercise { task: text(Key::Task), hint: text(Key::Hint), original, line: fence.line, kind })
}

fn read_question(pick: &Entry, entries: &[Entry]) -> Result<Kind, Problem> {
    let is_out_of_place = |entry: &&Entry| entry.key.is_goal() || entry.key == Key::Change;
    if let Some(entry) = entries.iter().find(is_out_of_place) {
        let message = format!("an exercise with `pick` changes nothing, so has no `{}`", entry.key);
        return Err(Problem::new(entry.line, message));
    }
    let level = pick.parse(Level::parse)?;
    let answer = match find(entries, Key::Answer) {
        Some(entry) => Some((entry.line, entry.parse(Selector::parse)?)),
        None => None,
    };
    Ok(Kind::Question { level, answer })
}

fn read_change(line: usize, entries: &[Entry]) -> Result<Kind, Problem> {
    if let Some(answer) = find(entries, Key::Answer) {
        return Err(Problem::new(answer.line, "`answer` needs a `pick`, such as `pick: isa`"));
    }
    let parse_freedoms = |list: &str| match items(list).next() {
        Some(_) => items(list).map(|word| one_of(word, "thing to change")).collect(),
        None => Err("name what may be changed, as in `change: source`".to_owned()),
    };
    let freedoms: Vec<Freedom> = match find(entries, Key::Change) {
        Some(entry) => entry.parse(parse_freedoms)?,
        None => vec![Freedom::Source],
    };

    let mut goals = Vec::new();
    for entry in entries {
        let parser = match entry.key {
            Key::Limit => Goal::limit,
            Key::Present => Goal::present,
            Key::Absent => Goal::absent,
            _ => continue,
        };
        let goal = entry.parse(|text| parser(entry.line, text))?;
        let quotes_source = goal.pattern().is_some_and(|it| it.selector.quotes_source());
        if quotes_source && freedoms.contains(&Freedom::Source) {
            let message = "`from` needs a source that stays as it is, but students may change this";
            return Err(Problem::new(entry.line, message));
        }
        goals.push(goal);
    }
    if goals.is_empty() {
        let message = "the exercise has no goal: give it a `limit`, `present`, `absent` or `pick`";
        return Err(Problem::new(line, message));
    }
    Ok(Kind::Change { freedoms, goals })
}

/// A script that shows the source, and the listing that the exercise speaks of first.
fn default_panes(kind: &Kind, chip: core_pipeline::Target) -> String {
    let (level, copied) = match kind {
        Kind::Question { level, .. } => (Some(level), None),
        Kind::Change { goals, freedoms } => (
            goals.first().and_then(Goal::pattern).map(|pattern| &pattern.level),
            freedoms.iter().find_map(|freedom| freedom.copied()),
        ),
    };
    let otherwise = if chip.family() == Family::R600 { IrKind::Clauses } else { IrKind::Isa };
    let ir = level.map(|level| level.ir).or(copied).unwrap_or(otherwise);
    let pass = level.and_then(|level| level.after.as_ref()).map(|pass| format!("pass={pass}"));
    format!("layout=lesson|source|{ir}; pane={ir}; for={chip}; {}", pass.unwrap_or_default())
}
