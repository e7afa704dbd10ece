//! Reads a lesson's exercises and checks the answers, for the cards that web/glue/lesson draws.
//!
//! The page asks again after each change, so what has not changed is remembered.

use std::cell::RefCell;

use core_source::Diagnostic;
use exercise::{Checker, Condition, Exercise, Problem, Verdict};
use lesson::catalogue;
use link::{Answer, Workspace};
use model::protocol::{LessonJob, Reply};
use serde_json::{Value, json};

use crate::Send;

thread_local! {
    static LAST_BOARD: RefCell<Option<Board>> = const { RefCell::new(None) };
}

/// The exercises of one text.
struct Board {
    markdown: String,
    cards: Result<Vec<Card>, Problem>,
}

struct Card {
    title: String,
    exercise: Result<Exercise, Problem>,
    /// `None` until it is this card's turn.
    checker: Option<Checker>,
    answer: Option<Answer>,
    /// On `answer`, or on the original if there is none.
    verdict: Option<Verdict>,
}

pub fn answer(job: LessonJob, send: Send) -> Result<Reply, Diagnostic> {
    let read = |json: &str| {
        link::from_json(json.as_bytes()).map_err(|error| Diagnostic::error(error.to_string()))
    };
    match job {
        LessonJob::Check(json) => Ok(check(&read(&json)?, send)),
        LessonJob::Template(json) => {
            exercise::template(&read(&json)?).map(Reply::Lesson).map_err(Diagnostic::error)
        }
    }
}

/// Sends the whole board before each exercise that needs work, and does the open one first.
fn check(workspace: &Workspace, send: Send) -> Reply {
    let markdown = workspace.lesson.as_ref().map_or("", |lesson| &lesson.markdown);
    let known = LAST_BOARD.take().filter(|board| board.markdown == markdown);
    let mut board = known.unwrap_or_else(|| Board::read(markdown));
    for card in board.cards.iter_mut().flatten() {
        let answer = workspace.answer(&card.title);
        if answer != card.answer {
            card.answer = answer;
            card.verdict = None;
        }
    }

    let open = workspace.open_exercise();
    while board.waiting(open).is_some() {
        send(board.reply());
        if let Some(card) = board.waiting(open) {
            card.check();
        }
    }
    let reply = board.reply();
    LAST_BOARD.set(Some(board));
    reply
}

impl Board {
    fn read(markdown: &str) -> Self {
        let card = |block: exercise::Block| Card {
            title: block.title,
            exercise: block.exercise,
            checker: None,
            answer: None,
            verdict: None,
        };
        let cards = exercise::read(markdown).map(|blocks| blocks.into_iter().map(card).collect());
        Self { markdown: markdown.to_owned(), cards }
    }

    /// The card to check next.
    fn waiting(&mut self, open: Option<&str>) -> Option<&mut Card> {
        let cards = self.cards.iter_mut().flatten();
        let waiting = cards.filter(|card| card.exercise.is_ok() && card.verdict.is_none());
        waiting.min_by_key(|card| Some(card.title.as_str()) != open)
    }

    fn reply(&self) -> Reply {
        // Only a lesson as it ships counts towards the course.
        let is_shipped = |name: &&str| catalogue::text_of(name) == Some(&self.markdown);
        let board = json!({
            "shipped": catalogue::course().map(|entry| entry.name).find(is_shipped),
            "problem": self.cards.as_ref().err().map(ToString::to_string),
            "cards": self.cards.iter().flatten().map(Card::to_json).collect::<Value>(),
        });
        Reply::Lesson(board.to_string())
    }
}

impl Card {
    fn check(&mut self) {
        let Ok(exercise) = &self.exercise else { return };
        match self.checker.take().map_or_else(|| Checker::new(exercise), Ok) {
            Ok(checker) => {
                self.verdict = Some(match &self.answer {
                    Some(answer) => checker.check(answer),
                    None => checker.untried().clone(),
                });
                self.checker = Some(checker);
            }
            Err(problem) => self.exercise = Err(problem),
        }
    }

    fn to_json(&self) -> Value {
        let exercise = match &self.exercise {
            Ok(exercise) => exercise,
            Err(problem) => return json!({ "title": self.title, "problem": problem.to_string() }),
        };
        let condition = |Condition { goal, found, holds }: &Condition| json!({ "goal": goal, "found": found, "holds": holds });
        let verdict = self.verdict.as_ref().map(|verdict| {
            json!({
                "grade": <&str>::from(verdict.grade()),
                "conditions": verdict.conditions.iter().map(condition).collect::<Value>(),
                "notes": verdict.notes,
            })
        });
        json!({
            "title": self.title,
            "task": exercise.task,
            "hint": exercise.hint,
            "isQuestion": exercise.is_question(),
            "mayChange": exercise.may_change(),
            "original": link::to_json(&exercise.original),
            "isStarted": self.answer.is_some(),
            "verdict": verdict,
        })
    }
}
