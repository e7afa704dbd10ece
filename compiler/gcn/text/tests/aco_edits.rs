//! What a hand does to a listing: edits that go through to machine code, and mistakes.

mod common;

use aco::Program;
use core_pipeline::{Executable, Options, Target};
use core_session::PassInfo;
use core_source::{Diagnostic, FileId, Source};
use shaderscope_aco_text::{MAX_ERRORS, MAX_TEXT_BYTES, read};

const SHADER: &str = "#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float values[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    float x = values[i];
    float y = sqrt(x) + fract(x);
    if (x > 2.5) {
        values[i + 64] = x;
        y = floor(y);
    }
    values[i] = y;
}";

/// The shader after one pass.
struct Step {
    selected: Program,
    pass: &'static PassInfo,
    program: Program,
    text: String,
}

fn after(name: &str) -> Step {
    let options = Options::default();
    let selected =
        common::select(&[Source::text("a.comp", SHADER)], Target::Gfx1030, &options).remove(0);
    let mut found = None;
    common::each_step(selected.clone(), &options, |pass, program| {
        if pass.name == name {
            found = Some((pass, program.clone()));
        }
    });
    let (pass, program) = found.expect(name);
    Step { selected, pass, text: common::text_of(&program), program }
}

impl Step {
    fn compile(&self, text: &str) -> Result<Executable, Diagnostic> {
        let options = Options { validate: true, ..Options::default() };
        common::compile_copy(self.selected.clone(), &options, self.pass, text)
    }

    /// The first line that has `words`.
    fn line(&self, words: &str) -> &str {
        let line = self.text.lines().find(|line| line.contains(words));
        line.unwrap_or_else(|| panic!("no `{words}` in\n{}", self.text))
    }

    /// The first result of that line, as in `%7:v[1]`.
    fn result(&self, words: &str) -> &str {
        let line = self.line(words);
        line[line.find('%').unwrap()..].split([' ', ',']).next().unwrap()
    }

    fn with_line(&self, words: &str, new: &str) -> String {
        self.text.replacen(self.line(words), new, 1)
    }

    fn with_swapped(&self, first: &str, second: &str) -> String {
        let [first, second] = [first, second].map(|words| self.line(words));
        self.text.replacen(first, "\0", 1).replacen(second, first, 1).replace('\0', second)
    }

    #[track_caller]
    fn assert_refuses(&self, text: &str, at: &str, words: &str) {
        let errors = read(text, FileId(0), &self.program, self.pass).map(drop).expect_err(text);
        let line = corpus::line_of(text, &errors[0]);
        assert!(
            line.contains(at) && errors[0].message.contains(words),
            "at `{line}`: {errors:?}\n{text}"
        );
    }
}

#[test]
fn each_instruction_has_its_span() {
    let step = after("register_allocation");
    let program = read(&step.text, FileId(3), &step.program, step.pass).unwrap();
    let spans = program.instructions().map(|instr| program.trace.span(instr.id).unwrap());
    let written: Vec<&str> = spans
        .inspect(|span| assert_eq!(span.file, FileId(3)))
        .map(|span| &step.text[span.range()])
        .collect();
    let lines: Vec<&str> =
        step.text.lines().filter(|line| line.starts_with('\t')).map(str::trim).collect();
    assert_eq!(written, lines);
}

#[test]
fn line_ends_letter_case_and_comments_change_nothing() {
    for name in ["instruction_selection", "register_allocation", "insert_waitcnt"] {
        let step = after(name);
        let expected = step.compile(&step.text).unwrap();
        for saved in corpus::as_users_save_it(&step.text) {
            assert_eq!(step.compile(&saved).as_ref(), Ok(&expected), "{saved}");
        }
    }
}

#[test]
fn a_new_order_and_new_registers_reach_the_machine_code() {
    let position = |code: &str, words| code.find(words).unwrap();
    let step = after("lower_special_registers");
    let swapped = step.with_swapped("v_sqrt_f32", "v_fract_f32");
    let program = read(&swapped, FileId(0), &step.program, step.pass).unwrap();
    let text = common::text_of(&program);
    assert!(position(&text, "v_fract_f32") < position(&text, "v_sqrt_f32"));
    step.compile(&swapped).unwrap();

    let step = after("register_allocation");
    let root = step.result("v_sqrt_f32");
    let (name, _) = root.split_once(':').unwrap();
    let moved = step.compile(&step.text.replace(root, &format!("{name}:v40"))).unwrap();
    assert!(aco::assembly_text(&moved).contains("v_sqrt_f32_e32 v40"));
    assert_eq!(moved.stats.get("used_vgprs"), Some(41));
}

#[test]
fn a_result_that_gains_a_reader_is_no_longer_dead() {
    let step = after("register_allocation");
    let store = step.line("offset:256");
    let unread =
        step.with_line("offset:256", &format!("v1: %900:v[9] = p_parallelcopy 77\n{store}"));
    assert!(!aco::assembly_text(&step.compile(&unread).unwrap()).contains("v9"));
    let read = unread.replace("77\n", "77\nv1: %901:v[10] = v_not_b32 %900:v[9]\n");
    assert!(aco::assembly_text(&step.compile(&read).unwrap()).contains("v_mov_b32_e32 v9, 0x4d"));
}

#[test]
fn a_wrong_instruction_is_an_error_at_its_line() {
    let step = after("instruction_selection");
    let x = step.result("buffer_load_dword");
    let mistakes = [
        ("v1: %900 = v_sqrtt_f32 X", "no opcode"),
        ("v1: %900 = v_add_f32 X", "has 2 operands, not 1"),
        ("v1: %900 = v_sqrt_f32 X, X", "has 1 operand, not 2"),
        ("v_sqrt_f32 X", "has 1 result, not 0"),
        ("s1: %900 = s_add_u32 1, 2", "it writes scc"),
        ("s1: %900 = v_sqrt_f32 X", "wrong file"),
        ("s1: %900 = s_mov_b32 X", "no encoding"),
        ("v2: %900 = v_sqrt_f32 X", "has 2 dwords, but must have 1"),
        ("v1: %900 = v_sqrt_f32 %901", "%901 is never defined"),
        ("v1: %900 = v_sqrt_f32 %900", "before its definition"),
        ("v1: X = v_sqrt_f32 1.0", "defined twice"),
        ("v1: %900 = v_sqrt_f32 X offen", "a modifier of v_sqrt_f32"),
        ("v1: %900:v[3] = v_sqrt_f32 X", "only after register_allocation"),
        ("v1: %900 = v_mad_f32 X, X, X", "has no `v_mad_f32`"),
        ("v3: %900 = p_create_vector X, X", "reads 2 dwords, but writes 3"),
        ("v1: %900 = p_phi X", "must come before"),
        ("s_branch BB3", "before lower_branches"),
    ];
    for (line, words) in mistakes {
        let line = line.replace('X', x);
        let text = step.with_line("v_sqrt_f32", &format!("{line}\n{}", step.line("v_sqrt_f32")));
        step.assert_refuses(&text, &line, words);
    }
}

#[test]
fn a_wrong_order_is_an_error_at_the_reader() {
    for name in ["lower_phis", "register_allocation", "lower_to_hw_instr", "insert_waitcnt"] {
        let step = after(name);
        step.assert_refuses(
            &step.with_swapped("v_sqrt_f32", "v_add_f32"),
            "v_add_f32",
            "before its definition",
        );
    }
    let step = after("lower_phis");
    let last = step.text.lines().rfind(|line| line.contains("buffer_store_dword")).unwrap();
    let leaks = last.replace(step.result("p_phi"), step.result("v_floor_f32"));
    step.assert_refuses(
        &step.text.replace(last, &leaks),
        leaks.trim(),
        "not defined on every path",
    );
}

#[test]
fn wrong_registers_are_errors_at_their_lines() {
    for name in ["register_allocation", "lower_to_hw_instr"] {
        let step = after(name);
        let [root, fraction] = ["v_sqrt_f32", "v_fract_f32"].map(|words| step.result(words));
        let placed = |value: &str, register: &str| {
            format!("{}:{register}", value.split(':').next().unwrap())
        };
        let shared = step
            .text
            .replace(root, &placed(root, "v[9]"))
            .replace(fraction, &placed(fraction, "v[9]"));
        step.assert_refuses(&shared, "v_add_f32", "is read from v9, which holds");
        let forgotten = step.text.replacen(root, &placed(root, "v[9]"), 1);
        step.assert_refuses(&forgotten, "v_add_f32", "is read from");
        for (register, words) in [
            ("v[256]", "from 0 to 255"),
            ("v[2-3]", "no register of class v1"),
            ("s[2]", "no register of class v1"),
        ] {
            step.assert_refuses(
                &step.text.replace(root, &placed(root, register)),
                "v_sqrt_f32",
                words,
            );
        }
        let (bare, _) = root.split_once(':').unwrap();
        step.assert_refuses(&step.text.replace(root, bare), "v_sqrt_f32", "needs a register");
    }
    let step = after("register_allocation");
    let with =
        |line: &str| step.with_line("v_sqrt_f32", &format!("{line}\n{}", step.line("v_sqrt_f32")));
    step.assert_refuses(&with("s2: %900:s[21-22] = s_mov_b64 0"), "%900", "multiple of 2");
    step.assert_refuses(&with("s1: %900:s[105] = s_mov_b32 0"), "%900", "the last register");
    step.assert_refuses(&with("s1: %900:s[120] = s_mov_b32 0"), "%900", "last SGPR");
}

#[test]
fn a_broken_graph_is_an_error_at_its_block() {
    let step = after("lower_phis");
    let changed = |old: &str, new: &str| step.text.replacen(old, new, 1);
    let phi = step.line("p_phi");
    step.assert_refuses(
        &changed(phi, phi.split(',').next().unwrap()),
        "p_phi",
        "2 logical predecessors",
    );
    step.assert_refuses(
        &changed("p_branch BB3", "p_branch BB6"),
        "p_branch BB6",
        "does not list BB1",
    );
    step.assert_refuses(
        &changed("p_branch BB3", "p_branch BB60"),
        "p_branch BB60",
        "there is no BB60",
    );
    step.assert_refuses(&changed("\tp_branch BB3\n", ""), "preds: BB0", "must end in p_branch");
    step.assert_refuses(&changed("merge, ", ""), "top-level", "is not top-level");
    step.assert_refuses(
        &changed("preds: BB1, BB4", "preds: BB1, BB3"),
        "preds: BB1, BB3",
        "logical predecessor",
    );
    step.assert_refuses(&changed("\ts_endpgm", ""), "merge", "must end in s_endpgm");
}

#[test]
fn limits_are_kept() {
    let step = after("lower_phis");
    let errors =
        |text: &str| read(text, FileId(0), &step.program, step.pass).map(drop).unwrap_err();
    assert!(errors(&" ".repeat(MAX_TEXT_BYTES + 1))[0].message.contains("8 MiB"));
    assert_eq!(errors(&format!("BB0\n{}", "?\n".repeat(100))).len(), MAX_ERRORS);
    step.assert_refuses("BB99999", "BB", "from 0 to 32767");
    step.assert_refuses("BB0\nv1: %2000000 = v_mov_b32 0", "v_mov", "from 0 to 1048576");
    step.assert_refuses(&format!("BB0\nexp {}0", "0, ".repeat(2000)), "exp", "limit of 1024");
}
