//! Branches, loops and lanes; and what cannot be checked.

use gcn_isa::chip::*;
use shaderscope_lint::{Code, Finding, Linkage, Problem, Verdict};

use crate::{assemble, assert_clean, assert_needs, check, check_with};

const LOAD: &str = "buffer_load_dword v1, off, s[8:11], 0";

#[test]
fn a_finding_names_the_register_both_addresses_and_the_remedy() {
    let text = format!("s_nop 0\n{LOAD}\nv_not_b32 v2, v1\nv_not_b32 v3, v1");
    let Some(report) = check(&text, &GFX900, 64) else { return };
    let findings: Vec<String> = report.findings.iter().map(ToString::to_string).collect();
    let expected = "0xc: `v_not_b32_e32 v2, v1`: v1 is read while the load at 0x4 is pending; \
                    it needs s_waitcnt vmcnt(0) [vector-load]";
    assert_eq!(findings, [expected]);
}

#[test]
fn a_wait_on_one_path_does_not_serve_the_other() {
    let text = format!(
        "{LOAD}
        s_cbranch_scc0 end
        s_waitcnt vmcnt(0)
        end:
        +s_waitcnt vmcnt(0)
        v_not_b32 v2, v1"
    );
    assert_needs(&GFX900, 64, "vector-load", &text);
}

#[test]
fn a_window_stays_open_round_a_loop() {
    let load = format!("top:\n+s_waitcnt vmcnt(0)\nv_not_b32 v2, v1\n{LOAD}\ns_cbranch_scc0 top");
    assert_needs(&GFX900, 64, "vector-load", &load);
    let root =
        "top:\n+s_waitcnt_depctr 0xfff\nv_not_b32 v2, v1\nv_sqrt_f32 v1, v0\ns_cbranch_scc0 top";
    assert_needs(&GFX1100, 64, "trans-use", root);
}

/// A divergent branch that keeps the old exec in `saved`, whose first digit tells its labels from
/// others'.
fn if_else(saved: &str, then: &str, otherwise: &str) -> String {
    let name = &saved[2..3];
    format!(
        "s_and_saveexec_b64 {saved}, vcc
        s_cbranch_execz else{name}
        {then}
        else{name}:
        s_andn2_b64 exec, {saved}, exec
        s_cbranch_execz end{name}
        {otherwise}
        end{name}:
        s_mov_b64 exec, {saved}"
    )
}

#[test]
fn the_sides_of_a_divergent_branch_share_a_register_until_gfx11() {
    assert_clean(&GFX1030, 64, &if_else("s[0:1]", LOAD, "v_mov_b32 v1, 0"));
    let waiting = if_else("s[0:1]", LOAD, "+s_waitcnt vmcnt(0)\nv_mov_b32 v1, 0");
    assert_needs(&GFX1100, 64, "vector-load", &waiting);
    let merged =
        if_else("s[0:1]", LOAD, "v_mov_b32 v1, 0") + "\n+s_waitcnt vmcnt(0)\nv_not_b32 v2, v1";
    assert_needs(&GFX1030, 64, "vector-load", &merged);
}

#[test]
fn every_lane_runs_one_side_of_a_nested_branch() {
    let branch = if_else("s[2:3]", "s_waitcnt vmcnt(0)", "+s_waitcnt vmcnt(0)");
    let inner = format!("v_cmp_eq_u32 vcc, 0, v3\n{branch}\nv_not_b32 v2, v1");
    assert_needs(&GFX900, 64, "vector-load", &format!("{LOAD}\n{}", if_else("s[0:1]", &inner, "")));
}

#[test]
fn a_lane_that_a_mask_switches_on_is_in_that_mask() {
    let text = format!(
        "s_mov_b64 exec, s[0:1]
        {LOAD}
        s_and_b64 exec, vcc, exec
        s_cbranch_execz else
        s_waitcnt vmcnt(0)
        else:
        s_andn2_b64 exec, s[0:1], exec
        s_cbranch_execz end
        +s_waitcnt vmcnt(0)
        end:
        s_mov_b64 exec, s[0:1]
        v_not_b32 v2, v1"
    );
    assert_needs(&GFX1030, 64, "vector-load", &text);
}

#[test]
fn a_reduction_gives_each_lane_its_place_back() {
    let then =
        format!("{LOAD}\ns_or_saveexec_b64 s[4:5], -1\nv_mov_b32 v9, 0\ns_mov_b64 exec, s[4:5]");
    assert_clean(&GFX900, 64, &if_else("s[0:1]", &then, "v_mov_b32 v1, 0"));
}

#[test]
fn a_long_jump_is_followed() {
    let jump = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 96\ns_addc_u32 s1, s1, 0\ns_setpc_b64 s[0:1]";
    let skipped = "s_waitcnt vmcnt(0)\n".repeat(20);
    let text = format!("{LOAD}\n{jump}\n{skipped}v_not_b32 v2, v1");
    let Some(report) = check(&text, &GFX900, 64) else { return };
    assert_eq!(report.verdict(), Verdict::Broken);
    assert_eq!(report.unreached, 20);
}

#[test]
fn a_jump_to_other_code_is_named_and_may_have_to_settle_first() {
    let text = format!("{LOAD}\ns_setpc_b64 s[0:1]");
    let Some(report) = check(&text, &GFX900, 64) else { return };
    assert!(matches!(report.findings[0].problem, Problem::Leaves));
    assert_eq!(report.verdict(), Verdict::Clean);
    let strict = Linkage { settles_before_jumps: true, ..Linkage::default() };
    assert_eq!(check_with(&text, &GFX900, 64, strict).unwrap().verdict(), Verdict::Broken);
}

#[test]
fn what_was_not_checked_is_not_called_clean() {
    let Some(code) = assemble("s_nop 0\ns_branch 9\ns_endpgm", &GFX900, 64) else { return };
    let [nop, branch, end] = code.concat()[..] else { panic!("{code:?}") };
    let verdict =
        |words: &[u32]| Code::from_words(words, &GFX900, 64).check(Linkage::default()).verdict();
    assert_eq!(verdict(&[nop, u32::MAX, end]), Verdict::Incomplete);
    assert_eq!(verdict(&[nop, branch, end]), Verdict::Incomplete);
    assert_eq!(verdict(&[nop]), Verdict::Incomplete);
    // Data after the end never runs.
    assert_eq!(verdict(&[nop, end, u32::MAX]), Verdict::Clean);
}

#[test]
fn a_path_ends_where_the_wave_traps_and_the_trap_is_named() {
    let Some(report) = check(&format!("{LOAD}\nv_illegal\nv_not_b32 v2, v1"), &GFX1100, 64) else {
        return;
    };
    assert!(matches!(report.findings[..], [Finding { problem: Problem::Traps, .. }]));
    assert_eq!(report.unreached, 2);
}
