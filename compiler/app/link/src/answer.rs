//! A student's answers to the exercises of a lesson.
//!
//! The workspace's own sources, chips and options are the answer to the exercise that is open. The
//! lesson holds the answers to the others, so one link carries them all.

use core_pipeline::Part;
use core_session::IrKind;
use core_source::Span;
use serde::{Deserialize, Serialize};

use crate::{Variant, Workspace};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// Empty while the exercise is open. [`Workspace::answer`] fills it in.
    pub work: Variant,
    pub pick: Option<Pick>,
}

/// The exercise that is in the editor, and what the workspace held before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenExercise {
    pub title: String,
    pub set_aside: Variant,
    pub workgroups: [u32; 3],
}

/// An instruction, named so that it is found again after the code around it has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    pub ir: IrKind,
    pub parts: Vec<Part>,
    pub opcode: String,
    /// The first span of its origin.
    pub span: Option<Span>,
    /// How many instructions before it have that opcode and that span.
    pub ordinal: u32,
}

impl Pick {
    /// Names a row of a listing, unless it holds no instruction. `describe` gives the opcode and
    /// the first span of any row that holds one.
    pub fn of_row<'a>(
        ir: IrKind,
        parts: &[Part],
        row: usize,
        describe: impl Fn(usize) -> Option<(&'a str, Option<Span>)>,
    ) -> Option<Self> {
        let (opcode, span) = describe(row)?;
        let ordinal = (0..row).filter(|&other| describe(other) == Some((opcode, span))).count();
        let opcode = opcode.to_owned();
        Some(Self { ir, parts: parts.to_vec(), opcode, span, ordinal: ordinal as u32 })
    }
}

impl Workspace {
    /// Its sources, chips and options.
    pub fn variant(&self) -> Variant {
        Variant { sources: self.sources.clone(), chips: self.chips, options: self.options.clone() }
    }

    /// The title of the exercise that is in the editor.
    pub fn open_exercise(&self) -> Option<&str> {
        Some(&self.lesson.as_ref()?.open.as_ref()?.title)
    }

    /// `None` if the exercise with this title was never started.
    pub fn answer(&self, title: &str) -> Option<Answer> {
        let mut answer = self.lesson.as_ref()?.answers.get(title)?.clone();
        if self.open_exercise() == Some(title) {
            answer.work = self.variant();
        }
        Some(answer)
    }

    /// Puts the answer so far into the editor, or else the exercise's `original`.
    pub fn enter_exercise(&mut self, title: &str, original: &Workspace) {
        self.leave_exercise();
        let earlier = self.answer(title);
        let Answer { work, pick } =
            earlier.unwrap_or_else(|| Answer { work: original.variant(), pick: None });
        let set_aside = self.replace_variant(work);
        let workgroups = std::mem::replace(&mut self.inputs.workgroups, original.inputs.workgroups);

        let lesson = self.lesson.get_or_insert_default();
        lesson.answers.insert(title.to_owned(), Answer { work: Variant::default(), pick });
        lesson.open = Some(OpenExercise { title: title.to_owned(), set_aside, workgroups });
    }

    /// Keeps the answer to the open exercise, and brings back what that took the place of.
    pub fn leave_exercise(&mut self) {
        let Some(open) = self.lesson.as_mut().and_then(|lesson| lesson.open.take()) else { return };
        let work = self.replace_variant(open.set_aside);
        self.inputs.workgroups = open.workgroups;
        self.lesson.get_or_insert_default().answers.entry(open.title).or_default().work = work;
    }

    /// As a lecturer hands it out, who may have tried the exercises.
    pub fn without_answers(mut self) -> Self {
        if self.open_exercise().is_some() {
            // The selected line may be the answer to a question.
            for pane in self.view.panes_mut() {
                pane.lines = None;
            }
        }
        self.leave_exercise();
        // It may be an answer, or one keystroke short of it.
        self.previous_edit = None;
        if let Some(lesson) = &mut self.lesson {
            lesson.answers.clear();
            lesson.student.clear();
        }
        self
    }

    /// Gives the old one. What the view says of places in that no longer holds.
    fn replace_variant(&mut self, new: Variant) -> Variant {
        let old = self.variant();
        Variant { sources: self.sources, chips: self.chips, options: self.options } = new;
        let columns = std::mem::take(&mut self.view.columns);
        let sweep = std::mem::take(&mut self.view.sweep);
        self.view = crate::View { columns, sweep, embed: self.view.embed, ..Default::default() };
        old
    }
}
