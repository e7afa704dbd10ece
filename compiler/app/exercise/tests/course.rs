//! Every exercise that ships is solved by a right answer, and failed by wrong ones. The answers
//! are in answers.txt.

use std::collections::BTreeMap;

use core_source::Source;
use lesson::catalogue;
use link::{Answer, Workspace};
use request::DumpRequest;
use shaderscope_exercise::{self as exercise, Checker, Exercise, Grade};

struct Attempt {
    /// Part of the condition that must fail; `None` for a right answer.
    fails: Option<String>,
    steps: String,
}

fn attempts() -> BTreeMap<&'static str, Vec<Attempt>> {
    let mut attempts = BTreeMap::new();
    for section in include_str!("answers.txt").split("\n## ").skip(1) {
        let (title, rest) = section.split_once('\n').unwrap();
        let attempt = |line: &str| {
            let (verdict, steps) = line.split_once(": ").unwrap();
            let fails = verdict.strip_prefix("wrong (").and_then(|it| it.strip_suffix(')'));
            assert!(fails.is_some() || verdict == "right", "{line}");
            Attempt { fails: fails.map(str::to_owned), steps: steps.to_owned() }
        };
        attempts.insert(title, rest.replace("\n  ", " ").lines().map(attempt).collect());
    }
    attempts
}

fn edited_copy(workspace: &Workspace, steps: &str) -> Source {
    let mut steps = steps.split(" | ");
    let mut words = steps.next().unwrap().split(' ');
    let kind = words.next().unwrap().parse().unwrap();
    let after = words.next().map(|pass| pass.parse().unwrap());
    let listing = DumpRequest { after, ..DumpRequest::new(workspace.chips.main_target(), kind) };
    let copy = compile::copy::make(&workspace.sources, &workspace.options, &listing, None).unwrap();

    let mut lines: Vec<String> = copy.content.text().lines().map(str::to_owned).collect();
    for step in steps {
        let last_with = |lines: &[String], text: &str| {
            lines.iter().rposition(|line| line.contains(text)).unwrap_or_else(|| panic!("{step}"))
        };
        if let Some(instructions) = step.strip_prefix("write ") {
            lines.retain(|line| line.starts_with("//"));
            lines.extend(instructions.split(" / ").map(str::to_owned));
        } else if let Some(text) = step.strip_prefix("drop ") {
            lines.remove(last_with(&lines, text));
        } else if let Some(texts) = step.strip_prefix("move ") {
            let (moved, before) = texts.split_once(" after ").unwrap();
            let line = lines.remove(last_with(&lines, moved));
            lines.insert(last_with(&lines, before) + 1, line);
        } else {
            let (old, new) = step.split_once(" into ").unwrap();
            let row = last_with(&lines, old);
            lines[row] = lines[row].replace(old, new);
        }
    }
    Source::text(copy.name, lines.join("\n"))
}

/// As a student would make it: starts the exercise, works, moves on, and hands in a link.
fn answer(title: &str, exercise: &Exercise, checker: &Checker, steps: &str) -> Answer {
    let mut workspace = Workspace::default();
    workspace.enter_exercise(title, &exercise.original);
    if let Some(pattern) = steps.strip_prefix("pick ") {
        let pick = checker.pick(pattern).unwrap_or_else(|why| panic!("{title}: {pattern}: {why}"));
        workspace.lesson.as_mut().unwrap().answers.get_mut(title).unwrap().pick = Some(pick);
    } else if let Some(steps) = steps.strip_prefix("copy ") {
        let copy = edited_copy(&workspace, steps);
        workspace.add_copy(copy);
    } else {
        lesson::script::run(steps, &mut workspace).unwrap_or_else(|why| panic!("{title}: {why}"));
    }
    workspace.leave_exercise();
    link::decode(&link::encode(&workspace)).unwrap().answer(title).unwrap()
}

/// What is amiss with one exercise.
fn faults(title: &str, exercise: &Exercise, attempts: &[Attempt]) -> Vec<String> {
    let checker = match Checker::new(exercise) {
        Ok(checker) => checker,
        Err(problem) => return vec![format!("{title}: {problem}")],
    };
    let mut faults = Vec::new();
    let rights = attempts.iter().filter(|attempt| attempt.fails.is_none()).count();
    if rights == 0 || rights == attempts.len() {
        faults.push(format!("{title}: it needs a right answer and a wrong one"));
    }
    for Attempt { fails, steps } in attempts {
        let verdict = checker.check(&answer(title, exercise, &checker, steps));
        println!("{title}: {steps}\n    {verdict:?}");
        let is_as_expected = match fails {
            None => verdict.grade() == Grade::Pass,
            Some(goal) => {
                let mut failed = verdict.conditions.iter().filter(|it| it.holds == Some(false));
                // A slip in the answer must not pass for the mistake that it is meant to show.
                failed.any(|it| it.goal.contains(goal) && !it.found.contains("does not compile"))
            }
        };
        if !is_as_expected {
            faults.push(format!("{title}: {steps}\n    {verdict:?}"));
        }
    }
    faults
}

#[test]
fn every_exercise_is_solved_by_its_right_answers_and_by_no_wrong_one() {
    let mut attempts = attempts();
    let mut all_faults = Vec::new();
    for entry in catalogue::LESSONS {
        let blocks = exercise::read(catalogue::text_of(entry.name).unwrap()).unwrap();
        let is_in_course = entry.group == catalogue::Group::Course;
        assert!(!blocks.is_empty() || !is_in_course, "{} has no exercise", entry.name);
        for block in blocks {
            let exercise = block.exercise.unwrap_or_else(|it| panic!("{}: {it}", entry.name));
            let attempts = attempts.remove(block.title.as_str()).unwrap_or_default();
            all_faults.extend(faults(&block.title, &exercise, &attempts));
        }
    }
    assert!(all_faults.is_empty(), "\n{}", all_faults.join("\n"));
    assert_eq!(attempts.keys().next(), None, "there are answers to no exercise");
}
