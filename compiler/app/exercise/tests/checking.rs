//! The notation, its messages and limits, and the ways in which a student might try to cheat.

use core_pipeline::{Fault, Target};
use core_source::Source;
use link::{Answer, Lesson, Workspace};
use shaderscope_exercise::{self as exercise, Checker, Exercise, Grade, Problem, Verdict};

const SHADER: &str = "#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 c;
layout(binding = 0) uniform U { float gain; int count; };
void main() { c = (v + 1.0) * 2.0 + sin(v.x) * gain + v; }
";
const EXPRESSION: &str = "(v + 1.0) * 2.0 + sin(v.x) * gain + v";
const SHORTER: &str = "v * 3.0 + (sin(v.x) * gain + 2.0)";

/// The first of `entries` is on line 5.
fn lesson(entries: &str) -> String {
    format!("# L\n\n```exercise E\nfiles: a.frag\n{entries}\n```\n\n```file a.frag\n{SHADER}```\n")
}

fn first_exercise(markdown: &str) -> Result<Exercise, Problem> {
    exercise::read(markdown)?.remove(0).exercise
}

fn check(entries: &str, change: impl FnOnce(&mut Answer)) -> Verdict {
    let exercise = first_exercise(&lesson(entries)).unwrap();
    let mut answer = Answer { work: exercise.original.variant(), pick: None };
    change(&mut answer);
    Checker::new(&exercise).unwrap().check(&answer)
}

fn writing(expression: &str) -> impl FnOnce(&mut Answer) {
    let text = SHADER.replace(EXPRESSION, expression);
    |answer| answer.work.sources = vec![Source::text("a.frag", text)]
}

fn holding(verdict: &Verdict) -> Vec<Option<bool>> {
    verdict.conditions.iter().map(|condition| condition.holds).collect()
}

#[test]
fn meeting_the_limit_counts_only_with_the_same_results() {
    let with = |expression| check("limit: valu < 100%", writing(expression));
    assert_eq!(with(SHORTER).grade(), Grade::Pass);
    assert_eq!(holding(&with(EXPRESSION)), [Some(true), Some(false)]);
    for cheat in ["vec4(0)", "v * 3.0 + 2.0", "v * 3.001 + (sin(v.x) * gain + 2.0)"] {
        assert_eq!(holding(&with(cheat)), [Some(false), Some(true)], "{cheat}");
    }
    let broken = with("nothing");
    assert_eq!(holding(&broken), [Some(false), None]);
    assert!(broken.conditions[0].found.contains("a.frag:5"), "{broken:?}");
}

#[test]
fn what_cannot_be_told_is_no_pass() {
    let endless = format!("{SHORTER}; while (v.x == v.x) c.w += 1.0");
    let hidden = format!("{SHORTER}; if (count * 7919 == 1234567 * count + 40000) c = cos(c)");
    for expression in [endless, hidden] {
        let verdict =
            check("present: nir fcos|fadd in loop\nlimit: issued > 0", writing(&expression));
        assert_eq!(verdict.conditions[0].holds, Some(false), "{verdict:?}");
    }
}

#[test]
fn only_what_the_exercise_allows_is_taken_from_an_answer() {
    let goal = "absent: nir ffma";
    let unfused = |answer: &mut Answer| answer.work.options.skip = vec!["opt_fuse_ffma".into()];
    let ignored = check(goal, unfused);
    assert_eq!((ignored.grade(), ignored.notes.len()), (Grade::Fail, 1));
    assert_eq!(check(&format!("{goal}\nchange: passes"), unfused).grade(), Grade::Pass);

    let goal = "absent: isa v_interp_p1*";
    let newer = |answer: &mut Answer| answer.work.chips.choose(Target::Gfx1201);
    assert_eq!(check("absent: isa v_interp_p1_f32*", newer).grade(), Grade::Fail);
    assert_eq!(check("absent: isa v_interp_p1_f32*\nchange: chip", newer).grade(), Grade::Pass);
    let other_family = |answer: &mut Answer| answer.work.chips.choose(Target::Cayman);
    assert_eq!(check(&format!("{goal}\nchange: chip"), other_family).grade(), Grade::Fail);

    let wave32 = |answer: &mut Answer| answer.work.options.wave = Some(32);
    assert_eq!(check("limit: issued > 100%", wave32).grade(), Grade::Fail);
    assert_eq!(check("limit: issued > 100%\nchange: wave", wave32).grade(), Grade::Pass);

    let faulty = |answer: &mut Answer| answer.work.options.faults = vec![Fault::NoExportEnd];
    assert_eq!(check("absent: isa exp with done", faulty).grade(), Grade::Fail);
    let rewritten = check("limit: valu < 100%\nchange: wave", writing(SHORTER));
    assert_eq!((rewritten.grade(), rewritten.notes.len()), (Grade::Fail, 1));
}

#[test]
fn an_answer_keeps_the_language_and_the_stages() {
    let vertex = "#version 450
        layout(location = 0) out vec4 v; void main() { v = gl_Position = vec4(gl_VertexIndex); }";
    let add_stage = |answer: &mut Answer| answer.work.sources.push(Source::text("a.vert", vertex));
    let verdict = check("present: isa exp with pos0", add_stage);
    assert!(verdict.conditions[0].found.contains("stages"), "{verdict:?}");
    assert_eq!(
        check("absent: nir fsin*", |answer| answer.work.sources.clear()).grade(),
        Grade::Fail
    );
}

#[test]
fn a_name_in_the_source_is_no_instruction() {
    let named = format!("{EXPRESSION}; float fcos = c.x; /* fcos */ c.x = fcos");
    let verdict = check("present: nir after spirv_to_nir fcos", writing(&named));
    assert_eq!(holding(&verdict), [Some(true), Some(false)]);
}

#[test]
fn a_question_takes_only_the_right_instruction_of_the_right_listing() {
    let checker = |entries: &str| Checker::new(&first_exercise(&lesson(entries)).unwrap()).unwrap();
    let marking = checker("pick: isa\nanswer: v_sin* from \"sin(v.x)\"");
    let grade =
        |checker: &Checker, pick| checker.check(&Answer { pick, ..Answer::default() }).grade();
    assert_eq!(grade(&marking, marking.pick("v_sin*").ok()), Grade::Pass);
    assert_eq!(grade(&marking, marking.pick("exp").ok()), Grade::Fail);
    assert_eq!(grade(&marking, checker("pick: nir").pick("fsin").ok()), Grade::Fail);
    assert_eq!(grade(&marking, None), Grade::Fail);

    // The students' copy need not hold the answer.
    let handed_out = checker("pick: isa");
    assert_eq!(grade(&handed_out, handed_out.pick("v_sin*").ok()), Grade::Unmarked);
    assert_eq!(grade(&marking, handed_out.pick("v_sin*").ok()), Grade::Pass);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        ("limt: valu < 3", 5, "`limt` is no key"),
        ("task: a\nb", 6, "indent"),
        ("task: a\ntask: b", 6, "already"),
        ("task: a", 3, "no goal"),
        ("limit: valu", 5, "looks like"),
        ("limit: valu =< 3", 5, "no comparison"),
        ("limit: valu < few", 5, "neither a number"),
        ("task: a\n  b\n\nlimit: vgrps < 3", 8, "vgprs"),
        ("limit: valu < 1000", 3, "already"),
        ("absent: asm v_mul", 5, "no listing"),
        ("absent: isa", 5, "name an opcode"),
        ("absent: isa v_mul inside", 5, "cannot follow"),
        ("absent: isa * from \"sin", 5, "quotation mark"),
        ("absent: isa * from sin", 5, "stays as it is"),
        ("absent: clauses SIN", 5, "never has"),
        ("absent: nir after opt_dec fsin", 5, "does not run"),
        ("absent: nir fsin\nchange: everything", 6, "no thing to change"),
        ("absent: nir fsin\nstart: chip=gfx9000", 6, "gfx9000"),
        ("absent: nir fsin\nstart: edit=sin into sine", 3, "does not compile"),
        ("absent: nir fsin\nstart: edit=c = ( into vec4 d = (", 3, "no answer could pass"),
        ("pick: isa\nanswer: v_cos*", 6, "no instruction"),
        ("pick: isa\nanswer: *", 6, "every instruction"),
        ("pick: isa\nlimit: valu < 3", 6, "changes nothing"),
        ("answer: exp", 5, "needs a `pick`"),
    ];
    for (entries, line, words) in cases {
        let checker = first_exercise(&lesson(entries)).and_then(|it| Checker::new(&it));
        let problem = checker.err().unwrap_or_else(|| panic!("{entries} was accepted"));
        assert!(problem.line == line && problem.message.contains(words), "{entries}: {problem}");
    }
}

#[test]
fn blocks_are_found_as_markdown_finds_them() {
    let text = lesson("ABSENT : NIR FSIN");
    let titles = |markdown: &str| -> Vec<_> {
        let blocks = exercise::read(markdown).unwrap().into_iter();
        blocks.map(|block| (block.title, block.exercise.is_ok())).collect()
    };
    let one = [("E".to_owned(), true)];
    assert_eq!(titles(&text.replace('\n', "\r\n")), one);
    assert_eq!(titles(&text.replace("```", "~~~~")), one);
    assert_eq!(titles(&text.replace('\n', "\n  ")), one);
    assert_eq!(titles(&format!("````markdown\n{text}````")), []);
    assert_eq!(titles(&(text + "```exercise E\n```"))[1], ("E".to_owned(), false));

    let refusal = |markdown: String| exercise::read(&markdown).err().unwrap().message;
    assert!(refusal("```exercise E\n```\n".repeat(exercise::MAX_EXERCISES + 1)).contains("limit"));
    assert!(refusal(" ".repeat(exercise::MAX_LESSON_BYTES + 1)).contains("limit"));
}

#[test]
fn the_template_makes_an_exercise_of_the_open_shader() {
    let mut workspace = Workspace { lesson: Some(Lesson::new("# L")), ..Workspace::default() };
    // The second has the first's name, and a fence of its own.
    for (text, script) in
        [(SHADER.to_owned(), "wave=32"), (format!("/*\n```\n*/{SHADER}"), "chip=cayman")]
    {
        workspace.sources = vec![Source::text("a.frag", &text)];
        lesson::script::run(script, &mut workspace).unwrap();
        let added = exercise::template(&workspace).unwrap();
        let markdown = &mut workspace.lesson.as_mut().unwrap().markdown;
        *markdown += &added;
        let exercise = exercise::read(markdown).unwrap().pop().unwrap().exercise.unwrap();
        Checker::new(&exercise).unwrap();
        assert_eq!(exercise.original.sources[0].content.text(), text);
        assert_eq!(exercise.original.options, workspace.options);
        assert_eq!(exercise.original.chips, workspace.chips);
    }
    workspace.options.entry = Some("other".into());
    assert!(exercise::template(&workspace).is_err());
}

#[test]
fn damaged_lessons_and_mails_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let link = link::url("https://example.org/", &Workspace::default());
    let seeds = lesson::catalogue::course().filter_map(|it| lesson::catalogue::text_of(it.name));
    let pieces = ["```", "\n", "\"", ":", "<=", "%", "é", "#v1.", "%23", "|", "*", " after ", "\t"];
    let mut exercises_read = 0;
    for seed in seeds.chain([link.as_str()]) {
        for _ in 0..150 {
            let mut text = seed.to_owned();
            for _ in 0..6 {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                let end = text.floor_char_boundary(start + random.usize(..12));
                text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
            }
            let lines = text.lines().count();
            for block in exercise::read(&text).unwrap() {
                match block.exercise {
                    Ok(_) => exercises_read += 1,
                    Err(problem) => assert!((1..=lines).contains(&problem.line), "{problem}"),
                }
            }
            assert!(exercise::find_links(&text).iter().all(|(line, _)| *line <= lines));
        }
    }
    assert!(exercises_read > 0);
}
