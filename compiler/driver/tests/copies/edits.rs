//! Edits whose effect is known.

use shaderscope::run::{
    Direction, FileLine, Move, Outcome, RunRequest, Seek, Watch, debug, run_test,
};
use shaderscope::{Diagnostic, FileId, IrKind, Position, Request, compile, explore};

use super::*;

const GCN: Target = Target::Gfx1030;
const R600: Target = Target::Cypress;

const KERNEL: &str = "#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    data[id] = data[id] * data[id];
}";

const TABLE: &str = "#version 450
layout(location = 0) flat in uint index;
layout(location = 0) out uint colour;
const uint TABLE[80] = uint[](NUMBERS);
void main() { colour = TABLE[index % 80u]; }";

fn kernel() -> Vec<Source> {
    vec![Source::text("a.comp", KERNEL)]
}

fn copy_of(sources: &[Source], target: Target, kind: IrKind, after: Option<&str>) -> Source {
    let after = after.map(|pass| pass.parse().unwrap());
    make(sources, &DumpRequest { after, ..DumpRequest::new(target, kind) })
}

#[track_caller]
fn edited(copy: &Source, old: &str, new: &str) -> Source {
    let text = copy.content.text();
    assert!(text.contains(old), "no `{old}` in {text}");
    Source::text(&copy.name, text.replacen(old, new, 1))
}

fn line_at<'a>(copy: &'a Source, diagnostic: &Diagnostic) -> &'a str {
    let span = diagnostic.span.unwrap();
    assert_eq!(span.file, FileId(1));
    let text = copy.content.text();
    text.lines().nth(Position::in_text(text, span.start).line as usize - 1).unwrap()
}

/// Each form of the kernel, with the name that its multiplication has there and that of a sum.
fn forms() -> [(Target, Source, &'static str, &'static str); 7] {
    let form =
        |target, kind, after, old, new| (target, copy_of(&kernel(), target, kind, after), old, new);
    [
        form(GCN, IrKind::Nir, Some("spirv_to_nir"), "fmul", "fadd"),
        form(GCN, IrKind::Nir, None, "fmul", "fadd"),
        form(R600, IrKind::Nir, None, "fmul", "fadd"),
        form(GCN, IrKind::Aco, Some("instruction_selection"), "v_mul_f32", "v_add_f32"),
        form(GCN, IrKind::Aco, Some("register_allocation"), "v_mul_f32", "v_add_f32"),
        form(GCN, IrKind::Isa, None, "v_mul_f32", "v_add_f32"),
        form(R600, IrKind::Isa, None, "MUL_IEEE", "ADD"),
    ]
}

#[test]
fn an_edit_of_any_form_computes_what_that_of_the_source_does() {
    let sum = [Source::text("a.comp", KERNEL.replace("] * data", "] + data"))];
    for (target, copy, old, new) in forms() {
        let sources = with(&kernel(), &edited(&copy, old, new));
        let header = copy.copy_header().unwrap();
        assert_eq!(judge([&sum, &sources], target), Some(Likeness::Same), "{header}");
        let verdict = judge([&kernel(), &sources], target);
        assert!(matches!(verdict, Some(Likeness::Differs(_))), "{header}: {verdict:?}");
    }
}

#[test]
fn a_mistake_in_any_form_is_an_error_of_the_input_at_its_line() {
    for (target, copy, old, _) in forms() {
        let copy = edited(&copy, old, "nonsense");
        let sources = with(&kernel(), &copy);
        let report = explore(&Request { sources, targets: vec![target], ..Request::default() });
        assert!(report.is_refused() && line_at(&copy, &report.diagnostics[0]).contains("nonsense"));
    }
}

#[test]
fn the_debugger_stops_at_a_line_of_any_form() {
    for (target, copy, old, _) in forms() {
        let index = copy.content.text().lines().position(|line| line.contains(old)).unwrap();
        let line = FileLine { file: FileId(1), line: index as u32 + 1 };
        let request =
            RunRequest { sources: with(&kernel(), &copy), target, ..RunRequest::default() };
        let moves = vec![Move::Run(Direction::Forwards)];
        let seek = Seek { moves, line_breakpoints: vec![line], ..Seek::default() };
        let debugged = debug(&request, Watch::Invocation([3, 0, 0])).unwrap().seek(&seek);
        assert_eq!(debugged.moment.unwrap().line, Some(line), "{:?}", copy.copy_header());
    }
}

#[test]
fn late_nir_may_use_what_was_lowered_before_it() {
    let sine = [Source::text("a.comp", KERNEL.replace("data[id] * data[id]", "sin(data[id])"))];
    let copy = copy_of(&kernel(), GCN, IrKind::Nir, None);
    let product = copy.content.text().lines().find_map(|line| line.split_once("= fmul")).unwrap().1;
    let first = product.split(',').next().unwrap();
    let copy = edited(&copy, &format!("fmul{product}"), &format!("fsin{first}"));
    assert_eq!(judge([&sine, &with(&kernel(), &copy)], GCN), Some(Likeness::Same));
}

#[test]
fn register_counts_follow_the_edited_code() {
    let figure = |target, copy: Source, name| {
        let sources = with(&kernel(), &copy);
        assert_eq!(judge([&kernel(), &sources], target), Some(Likeness::Same));
        compile(&sources, target, &Options::default()).unwrap()[0].stats.get(name)
    };
    let gcn = copy_of(&kernel(), GCN, IrKind::Isa, None);
    let gcn = edited(&gcn, "s_endpgm", "v_mov_b32 v99, 0\ns_endpgm");
    assert_eq!(figure(GCN, gcn.clone(), "used_vgprs"), Some(100));
    assert_eq!(figure(GCN, gcn, "vgprs"), Some(104));
    let r600 = copy_of(&kernel(), R600, IrKind::Isa, None);
    let r600 = edited(&r600, "\nALU ", "\nALU 1 @0\n 0 x: MOV R40.x, 0\nALU ");
    assert_eq!(figure(R600, r600, "gprs"), Some(41));
}

#[test]
fn constant_data_is_still_found_after_the_code_has_grown() {
    let numbers: Vec<String> = (0..80).map(|index| format!("{}u", index * index + 7)).collect();
    let sources = [Source::text("a.frag", TABLE.replace("NUMBERS", &numbers.join(", ")))];
    for target in [Target::Gfx900, Target::Gfx1201] {
        let copy = copy_of(&sources, target, IrKind::Isa, None);
        assert!(copy.content.text().contains("s_getpc_b64"));
        let copy = edited(&copy, "s_endpgm", "s_nop 0\ns_nop 0\ns_endpgm");
        assert_eq!(judge([&sources, &with(&sources, &copy)], target), Some(Likeness::Same));
    }
}

#[test]
fn a_missing_wait_is_a_warning_at_the_line_that_needs_it() {
    let copy = edited(&copy_of(&kernel(), GCN, IrKind::Isa, None), "s_waitcnt vmcnt(0)", "");
    let sources = with(&kernel(), &copy);
    let verdict = judge([&kernel(), &sources], GCN);
    assert!(matches!(verdict, Some(Likeness::Differs(_))), "{verdict:?}");
    let report = explore(&Request { sources, targets: vec![GCN], ..Request::default() });
    let warning = &report.targets[0].diagnostics[0];
    assert!(warning.message.contains("vmcnt(0)") && line_at(&copy, warning).contains("v_mul_f32"));
}

#[test]
fn a_copy_is_refused_where_it_does_not_fit() {
    let copy = copy_of(&kernel(), GCN, IrKind::Aco, None);
    let refusal = |sources: &[Source], target, options: &Options| {
        compile(sources, target, options).unwrap_err().remove(0).message
    };
    let usual = Options::default();
    let sources = with(&kernel(), &copy);
    assert!(refusal(&sources, Target::Gfx1100, &usual).contains("does not fit gfx1100"));
    assert!(refusal(&sources, R600, &usual).contains("none for cypress"));
    assert!(
        refusal(&sources, GCN, &Options { wave: Some(32), ..usual.clone() }).contains("wave64")
    );
    assert!(refusal(&sources[1..], GCN, &usual).contains("without its original"));
    let moved = [Source::text("a.comp", KERNEL.replace("binding = 0", "binding = 3"))];
    assert!(refusal(&with(&moved, &copy), GCN, &usual).contains("have changed"));
    let lost = edited(&copy, " chip=", ":9 chip=");
    assert!(refusal(&with(&kernel(), &lost), GCN, &usual).contains("the original has no aco"));
}

#[test]
fn a_copy_can_be_made_of_what_a_copy_became() {
    let nir = edited(&copy_of(&kernel(), GCN, IrKind::Nir, None), "fmul", "fadd");
    let sources = with(&kernel(), &nir);
    let isa = edited(&copy_of(&sources, GCN, IrKind::Isa, None), "v_add_f32", "v_mul_f32");
    let sources = with(&sources, &isa);
    assert_eq!(judge([&kernel(), &sources], GCN), Some(Likeness::Same));
    let report = explore(&Request { sources, targets: vec![GCN], ..Request::default() });
    assert!(report.targets[0].diagnostics[0].message.contains("comp.s replaces it"));
}

#[test]
fn a_test_runs_a_copy_only_under_the_state_that_it_was_made_for() {
    let outcome = |commands: &str, old, new| {
        let text = format!(
            "[require]\nGLSL >= 1.10\n[vertex shader]\n\
             void main() {{ gl_Position = gl_Vertex; gl_FrontColor = gl_Vertex.wwww; }}\n\
             [fragment shader]\nvoid main() {{ gl_FragColor = gl_Color * gl_Color; }}\n\
             [test]\n{commands}draw rect -1 -1 2 2\nprobe all rgba 1 1 1 1\n"
        );
        let sources = [Source::text("a.shader_test", text)];
        let copy = edited(&copy_of(&sources, GCN, IrKind::Isa, None), old, new);
        run_test(&RunRequest { sources: with(&sources, &copy), ..RunRequest::default() })
    };
    assert_eq!(outcome("", "v_mul_f32", "v_max_f32"), Outcome::Pass);
    assert!(matches!(outcome("", "s_endpgm", "s_nop 0"), Outcome::Fail(_)));
    let flat = outcome("shade model flat\n", "v_mul_f32", "v_max_f32");
    assert!(matches!(&flat, Outcome::Skip(why) if why.contains("draw's state")), "{flat:?}");
}
