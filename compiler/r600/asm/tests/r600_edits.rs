//! What a hand does to a listing: edits that need no other change, and mistakes.

use core_pipeline::Target;
use shaderscope_r600_asm::{MAX_ERRORS, MAX_TEXT_BYTES, assemble};

const PROGRAM: &str = "\
ALU 4 @22 KC0[CB0:0-16]
    1 x: MUL_IEEE R1.x, R0.x, [0x40400000 3.000000]
      y: ADD R1.y, R0.y, KC0[2].w
         3.000000 (1077936128)
    2 t: SQRT_IEEE R1.z, PV.x
LOOP_START_DX10 @20
ALU_PUSH_BEFORE 1 @30
    3 x:M PRED_SETGT __.x, R1.x, 0.5
JUMP @10
LOOP_BREAK @18
ELSE @16 POP:1
TEX 1 @32
    SAMPLE_LZ R2.xyzw, R1.xy__, RID:0, SID:0 CT:NNNN
ALU_POP_AFTER 1 @36
    4 x: MOV R1.x, R2.x
WAIT_ACK @0
LOOP_END @4
EXPORT_DONE PIXEL 0 R1.xyz1 ES:3 EOP
";

fn squeezed(text: &str) -> Vec<String> {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn edited(old: &str, new: &str) -> String {
    assert!(PROGRAM.contains(old), "{old}");
    PROGRAM.replacen(old, new, 1)
}

#[track_caller]
fn assert_lists(text: &str, expected: &[&str]) {
    let lines = squeezed(&assemble(text, Target::Cypress).unwrap().listing().to_string());
    for line in expected {
        assert!(lines.iter().any(|it| it == line), "no `{line}` in {lines:#?}");
    }
}

#[test]
fn the_program_lists_as_it_is_written() {
    let assembly = assemble(PROGRAM, Target::Cypress).unwrap();
    assert_eq!(squeezed(&assembly.listing().to_string()), squeezed(PROGRAM));
    assert_eq!((assembly.used_gprs(), assembly.instruction_count()), (3, 17));
    assert_eq!(assembly.stack_entries, 2);
    let root = assembly.instruction_at(4 * 28).unwrap();
    assert_eq!((root.line, &PROGRAM[root.span.range()]), (5, "t: SQRT_IEEE R1.z, PV.x"));
}

#[test]
fn instructions_groups_and_literals_come_and_go() {
    let with_instruction = edited("KC0[2].w\n", "KC0[2].w\nz: MULADD R3.z, 7.0, [9], -1.0\n");
    let muladd = "z: MULADD R3.z, [0x40E00000 7.000000], [0x00000009 0.000000], -1.0";
    assert_lists(
        &with_instruction,
        &["ALU 6 @22 KC0[CB0:0-16]", muladd, "0.000000 (9)", "TEX 1 @36"],
    );
    assert_lists(
        &edited("R2.x\n", "R2.x\n0 w: MOV R1.w, PV.x\n"),
        &["ALU_POP_AFTER 2 @36", "5 w: MOV R1.w, PV.x"],
    );
    assert_lists(&edited("[0x40400000 3.000000]", "0.5"), &["ALU 3 @22 KC0[CB0:0-16]"]);
    assert_lists(&edited("[0x40400000 3.000000]", "[-2.5]"), &["-2.500000 (-1071644672)"]);
    assert_lists(&edited("    2 t: SQRT_IEEE R1.z, PV.x\n", ""), &["ALU_PUSH_BEFORE 1 @28"]);
}

#[test]
fn jumps_follow_when_clauses_come_and_go() {
    let with_clause =
        edited("LOOP_BREAK", "TEX\nLD R3.x___, R1.xy00\nLD R4.x___, R1.xy00\nLOOP_BREAK");
    let later =
        ["LOOP_START_DX10 @22", "JUMP @12", "LOOP_BREAK @20", "ELSE @18 POP:1", "LOOP_END @4"];
    assert_lists(&with_clause, &later);
    assert_lists(&with_clause, &["TEX 2 @36"]);
    let without = edited("TEX 1 @32\n    SAMPLE_LZ R2.xyzw, R1.xy__, RID:0, SID:0 CT:NNNN\n", "");
    assert_lists(&without, &["LOOP_START_DX10 @18", "LOOP_BREAK @16", "ELSE @14 POP:1"]);
    assert_lists(
        &edited("KC0[CB0:0-16]", "KC0[CB0:0-16] KC2[CB1:16-48]"),
        &["ALU_EXT", "LOOP_END @6"],
    );
    assert_lists(
        &edited("JUMP @10", "JUMP @out").replace("WAIT_ACK", "out:\nWAIT_ACK"),
        &["JUMP @16"],
    );
}

#[test]
fn bank_swizzles_are_found_where_none_is_written() {
    let crowded = edited("R0.y, KC0[2].w", "R5.x, R0.x");
    assert_lists(&crowded, &["y: ADD R1.y, R5.x, R0.x BS:2"]);
}

#[test]
fn each_mistake_is_an_error_at_its_line() {
    let add = "y: ADD R1.y, R0.y, KC0[2].w";
    // What is replaced, by what, how the line of the error starts, and what the error says.
    let mistakes = [
        (add, "y: ADDD R1.y, 0, 0", "y: ADDD", "no ALU opcode"),
        (add, "y: ADD R1.y, R0.y", "y: ADD", "has 2 sources, not 1"),
        (add, "y: ADD R128.y, 0, 0", "y: ADD", "from 0 to 127"),
        (add, "x: ADD R2.x, 0, 0", "x: ADD", "cannot follow slot x"),
        (add, "y: ADD R1.z, 0, 0", "y: ADD", "only channel y"),
        (add, "y: SIN R1.y, 0", "y: SIN", "only in slot t"),
        (add, "t: ADD R1.y, 0, 0", "t: ADD", "goes to slot y"),
        (add, "t: ADD R1.x, 0, 0", "t: ADD", "two instructions write R1.x"),
        (add, "y: DOT4 R1.y, 0, 0", "y: DOT4", "lacks one of the slots"),
        (add, "y: MULADD R1.y, R4.x, R5.x, R6.x\nz: MOV R1.z, 0", "y: MULADD", "no bank swizzles"),
        (add, "y: MOV R1.y, R4.x BS:0\nz: ADD R1.z, R5.x, R6.y BS:0", "z: ADD", "read port"),
        (add, "y: MULADD R1.y, KC0[0].x, KC0[1].x, KC0[2].x", "y: MULADD", "two halves"),
        (add, "y: MOV R1.y, KC0[16].x", "y: MOV", "outside the lines"),
        (add, "y: MULADD R1.y, 4, 5, 6\nz: MOV R1.z, 7", "z: MOV", "4 literals"),
        (add, "y: MULADD R1.y, |R0.x|, 0, 0", "y: MULADD", "absolute value"),
        (add, "y: INTERP_XY R1.y, R0.x, Param0 BS:0", "y: INTERP", "only with BS:5"),
        (add, "y: MOV R1.y, PV.x", "y: MOV", "first group"),
        (add, "y: MOV R1.y, [0x40400000 4.0]", "y: MOV", "not the same number"),
        (add, "y: MOV R1.y, 0 {DST_GPR=3}", "y: MOV", "do not go with"),
        ("R1.z, PV.x", "R1.z, PV.z", "2 t:", "has no slot z"),
        ("    4 x: MOV R1.x, R2.x\n", "", "ALU_POP_AFTER", "cannot be empty"),
        ("ALU_POP_AFTER", "ALU", "ALU_PUSH_BEFORE", "nothing pops"),
        ("LOOP_END @4\n", "", "LOOP_START", "no LOOP_END"),
        ("JUMP @10", "JUMP @12", "JUMP", "goes to @10"),
        ("JUMP @10", "JUMP @nowhere", "JUMP", "no such label"),
        ("TEX 1 @32", "VTX", "SAMPLE_LZ", "cannot be in a VTX clause"),
        ("WAIT_ACK @0", "WAIT_ACK\nz: MOV R0.z, 0", "z: MOV", "under an `ALU`"),
        (" EOP", "", "EXPORT_DONE", "must have `EOP`"),
    ];
    for (old, new, line, words) in mistakes {
        let text = edited(old, new);
        let errors = assemble(&text, Target::Cypress).expect_err(new);
        let found = corpus::line_of(&text, &errors[0]);
        let is_right =
            errors.len() == 1 && found.starts_with(line) && errors[0].message.contains(words);
        assert!(is_right, "{new}: at `{found}`: {errors:?}");
    }
}

#[test]
fn a_chip_refuses_what_it_lacks() {
    let refusal = |text: &str, target| assemble(text, target).unwrap_err().remove(0).message;
    assert!(refusal(PROGRAM, Target::Cayman).contains("no EOP"));
    assert!(refusal("ALU\nt: SIN R0.x, 0\nCF_END", Target::Cayman).contains("no slot t"));
    assert!(refusal(&edited("SAMPLE_LZ", "GATHER4"), Target::Rv770).contains("no GATHER4"));
    assert!(refusal(PROGRAM, Target::Gfx1030).contains("no R600 chip"));
}

#[test]
fn limits_are_kept() {
    let errors = |text: String| assemble(&text, Target::Cypress).unwrap_err();
    assert!(errors(" ".repeat(MAX_TEXT_BYTES + 1))[0].message.contains("8 MiB"));
    assert_eq!(errors("NOP ?\n".repeat(100)).len(), MAX_ERRORS);
    let long_clause = format!("ALU\n{}NOP EOP", "1 x: MOV R0.x, 0\n".repeat(129));
    assert!(errors(long_clause)[0].message.contains("128 slots"));
    let deep = format!("{}{}NOP EOP", "LOOP_START_DX10\n".repeat(300), "LOOP_END\n".repeat(300));
    assert!(errors(deep)[0].message.contains("too deeply"));
}
