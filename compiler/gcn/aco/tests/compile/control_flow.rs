//! The code around branches and loops.

use core_pipeline::Target;
use shaderscope_aco::{Opcode::*, Operand, PhiType, RegClass};

use crate::{Shader, TARGETS};

fn short_branch(keep: bool) -> Vec<String> {
    let mut s = Shader::new(Target::Gfx1030);
    let condition = s.is_less(s.x, s.y);
    s.b.begin_if(condition, true);
    if keep {
        s.b.keep_branches();
    }
    let root = s.valu(v_sqrt_f32, &[s.z]);
    s.b.begin_else(&[root]);
    let merged = s.b.end_if(&[s.z], &[PhiType::Value(RegClass::V1)])[0];
    s.store(merged.into());
    s.mnemonics()
}

#[test]
fn a_short_divergent_if_only_masks_lanes() {
    let expected = [
        "v_cmp_lt_u32",
        "s_and_saveexec_b64",
        "v_sqrt_f32",
        "s_mov_b64",
        "buffer_store_dword",
        "s_endpgm",
    ];
    assert_eq!(short_branch(false), expected);
}

#[test]
fn a_hint_keeps_the_branch() {
    assert_eq!(short_branch(true)[2], "s_cbranch_execz");
}

#[test]
fn a_divergent_loop_needs_one_branch_and_no_copies() {
    let mut s = Shader::new(Target::Gfx900);
    let types = [PhiType::Value(RegClass::V1)];
    let counter = s.b.begin_loop(&[s.y], &types)[0];
    let next = s.valu(v_add_u32, &[counter.into(), 1.into()]);
    let done = s.is_less(s.z, next);
    s.b.begin_if(done, true);
    s.b.emit_break(&[next]);
    s.b.end_if(&[], &[]);
    let last = s.b.end_loop(&[next], &types)[0];
    s.store(last.into());
    assert_eq!(
        s.mnemonics()[..6],
        ["s_mov_b64", "v_add_u32", "v_cmp_lt_u32", "s_andn2_b64", "s_cbranch_scc1", "s_mov_b64"]
    );
}

#[test]
fn a_lane_is_not_read_after_all_may_have_continued() {
    let mut s = Shader::new(Target::Gfx1030);
    s.b.begin_loop(&[], &[]);
    let skips = s.is_less(s.x, s.y);
    s.b.begin_if(skips, true);
    s.b.emit_continue(&[]);
    s.b.end_if(&[], &[]);
    let first = s.b.as_uniform(s.z);
    s.store(first);
    s.b.emit_break(&[]);
    s.b.end_loop(&[], &[]);
    let names = s.mnemonics();
    let read = names.iter().position(|name| name == "v_readfirstlane_b32").unwrap();
    assert_eq!(names[read - 1], "s_cbranch_execz");
}

#[test]
fn an_endless_loop_compiles_and_keeps_what_follows() {
    for target in TARGETS {
        let mut s = Shader::new(target);
        s.b.begin_loop(&[], &[]);
        s.b.end_loop(&[], &[]);
        s.store(Operand::ZERO);
        assert_eq!(s.mnemonics().last().unwrap(), "s_endpgm");
    }
}
