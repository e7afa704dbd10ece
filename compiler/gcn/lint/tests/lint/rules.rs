//! Each rule, at the edge of its window. The `+` lines are the least that mends it.

use gcn_isa::chip::*;
use gcn_isa::hazard::RULES;
use shaderscope_lint::{Code, Linkage};

use crate::{assert_clean, assert_needs};

#[rustfmt::skip]
const CASES: &[(&Chip, &str, &str)] = &[
    (&GFX803, "vector-load", "
        buffer_load_dword v1, off, s[0:3], 0
        buffer_store_dword v0, off, s[0:3], 0
        s_waitcnt vmcnt(2)
        +s_waitcnt vmcnt(1)
        v_not_b32 v2, v1
    "),
    (&GFX1030, "vector-load", "
        buffer_load_dword v1, off, s[0:3], 0
        buffer_store_dword v0, off, s[0:3], 0
        s_waitcnt vmcnt(1)
        +s_waitcnt vmcnt(0)
        v_mov_b32 v1, 0
    "),
    (&GFX900, "image-sample", "
        image_sample v1, v0, s[0:7], s[8:11] dmask:1
        +s_waitcnt vmcnt(0)
        buffer_load_dword v1, off, s[0:3], 0
    "),
    (&GFX803, "flat-load", "
        flat_load_dword v2, v[0:1]
        s_waitcnt vmcnt(0)
        +s_waitcnt lgkmcnt(0)
        v_not_b32 v2, v2
    "),
    (&GFX900, "scalar-load", "
        s_load_dword s2, s[0:1], 0
        s_load_dword s3, s[0:1], 4
        s_waitcnt lgkmcnt(1)
        +s_waitcnt lgkmcnt(0)
        s_not_b32 s4, s2
    "),
    (&GFX1100, "message-result", "
        s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)
        +s_waitcnt lgkmcnt(0)
        v_mov_b32 v0, s1
    "),
    (&GFX900, "lds-load", "
        ds_read_b32 v1, v0
        ds_read_b32 v2, v0
        s_load_dword s2, s[0:1], 0
        s_waitcnt lgkmcnt(2)
        +s_waitcnt lgkmcnt(1)
        v_not_b32 v1, v1
    "),
    (&GFX1030, "gds-load", "
        ds_read_b32 v1, v0 gds
        ds_read_b32 v2, v0
        s_waitcnt lgkmcnt(1)
        +s_waitcnt lgkmcnt(0)
        v_not_b32 v3, v1
    "),
    (&GFX1030, "gds-sources", "
        ds_add_u32 v0, v1 gds
        +s_waitcnt expcnt(0)
        v_mov_b32 v1, 0
    "),
    (&GFX1100, "parameter-load", "
        lds_param_load v1, attr0.x
        lds_param_load v2, attr0.y
        +v_interp_p10_f32 v4, v1, v0, v1 wait_exp:1
        v_interp_p10_f32 v3, v1, v0, v1 wait_exp:2
    "),
    (&GFX900, "colour-export", "
        exp mrt0 v0, v0, v0, v0
        +s_waitcnt expcnt(0)
        s_mov_b64 exec, 0
    "),
    (&GFX900, "position-export", "
        exp pos0 v0, v0, v0, v0
        exp param0 v1, v1, v1, v1
        s_waitcnt expcnt(1)
        +s_waitcnt expcnt(0)
        v_mov_b32 v0, 0
    "),
    (&GFX900, "parameter-export", "
        exp param0 v0, v0, v0, v0
        exp param1 v1, v1, v1, v1
        +s_waitcnt expcnt(1)
        v_mov_b32 v0, 0
    "),
    (&GFX1100, "scratch-store-then-dealloc", "
        scratch_store_b32 off, v0, s0
        +s_waitcnt_vscnt null, 0
        s_nop 0
        s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    "),
    (&GFX803, "valu-sgpr-then-vmem", "
        v_readfirstlane_b32 s4, v0
        s_nop 3
        +s_nop 0
        buffer_store_dword v0, off, s[0:3], s4
    "),
    (&GFX900, "valu-sgpr-then-lane-select", "
        v_readfirstlane_b32 s4, v0
        s_nop 2
        +s_nop 0
        v_readlane_b32 s5, v0, s4
    "),
    (&GFX900, "valu-vgpr-then-dpp", "
        v_interp_p1_f32 v1, v0, attr0.x
        s_nop 0
        +s_nop 0
        v_mov_b32_dpp v2, v1 row_shl:1
    "),
    (&GFX803, "valu-exec-then-dpp", "
        v_cmpx_eq_u32 vcc, 0, v0
        s_nop 3
        +s_nop 0
        v_mov_b32_dpp v2, v1 row_shl:1
    "),
    (&GFX803, "salu-m0-then-message", "
        s_mov_b32 m0, s0
        +s_nop 0
        s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
    "),
    (&GFX900, "salu-m0-then-interp", "
        s_mov_b32 m0, s0
        +s_nop 0
        v_interp_p1_f32 v1, v0, attr0.x
    "),
    (&GFX900, "wide-store-then-overwrite", "
        buffer_store_dwordx3 v[0:2], off, s[0:3], 0
        +s_nop 0
        v_mov_b32 v2, 0
    "),
    (&GFX900, "setreg-then-use", "
        s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
        s_nop 0
        +s_nop 0
        s_getreg_b32 s1, hwreg(HW_REG_MODE)
    "),
    (&GFX900, "vskip-then-vector", "
        s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0
        s_nop 0
        +s_nop 0
        v_mov_b32 v0, 0
    "),
    (&GFX900, "half-of-vcc-then-branch", "
        s_mov_b32 vcc_lo, 0
        s_nop 7
        +s_mov_b64 vcc, vcc
        s_cbranch_vccz 0
    "),
    (&GFX1030, "float-atomic-then-denorm-mode", "
        buffer_atomic_fmax v0, off, s[0:3], 0
        s_nop 1
        +s_nop 0
        s_denorm_mode 0
    "),
    (&GFX1100, "trans-use", "
        v_sqrt_f32 v1, v0
        v_nop
        v_nop
        v_nop
        v_nop
        v_nop
        +v_nop
        v_not_b32 v2, v1
    "),
    (&GFX1100, "trans-use", "
        v_sqrt_f32 v1, v0
        v_rcp_f32 v2, v0
        +v_rsq_f32 v3, v0
        v_not_b32 v4, v1
    "),
    (&GFX1100, "trans-use", "
        v_rcp_f64 v[2:3], v[0:1]
        s_nop 15
        +s_waitcnt_depctr 0xfff
        v_not_b32 v4, v3
    "),
    (&GFX1100, "partial-forwarding", "
        v_mov_b32 v0, 0
        v_nop
        s_mov_b64 exec, s[0:1]
        v_nop
        +v_nop
        v_mov_b32 v1, 0
        v_and_b32 v2, v0, v1
    "),
    (&GFX1100, "partial-forwarding", "
        v_mov_b32 v0, 0
        s_mov_b64 exec, s[0:1]
        v_mov_b32 v1, 0
        v_nop
        v_nop
        v_nop
        v_nop
        +v_nop
        v_and_b32 v2, v0, v1
    "),
    (&GFX1100, "mask-write-by-salu", "
        v_cndmask_b32 v0, v0, v1, s[0:1]
        s_mov_b64 s[0:1], 0
        +s_waitcnt_depctr 0xfffe
        s_not_b64 s[2:3], s[0:1]
    "),
    (&GFX1100, "mask-write-by-salu", "
        v_cndmask_b32 v0, v0, v1, s[0:1]
        +v_mov_b32 v2, s4
        s_mov_b64 s[0:1], 0
        v_mov_b32 v3, s1
    "),
    (&GFX1100, "mask-write-by-valu", "
        v_cndmask_b32 v0, v0, v1, s[0:1]
        v_cmp_eq_u32 s[0:1], 0, v0
        +s_waitcnt_depctr 0xf1ff
        v_cndmask_b32 v0, v0, v1, s[0:1]
    "),
    (&GFX1100, "vcc-write-by-valu", "
        v_cndmask_b32 v0, v0, v1, vcc
        v_cmp_eq_u32 vcc, 0, v0
        s_waitcnt_depctr 0xf1ff
        +s_waitcnt_depctr 0xfffd
        s_not_b64 s[0:1], vcc
    "),
    (&GFX1100, "cmpx-then-permlane", "
        v_cmpx_eq_u32 0, v0
        s_nop 7
        +v_nop
        v_permlane64_b32 v1, v0
    "),
    (&GFX1100, "valu-then-parameter-load", "
        v_not_b32 v2, v1
        v_nop
        +v_nop
        lds_param_load v1, attr0.x wait_vdst:2
    "),
    (&GFX1100, "valu-then-parameter-load", "
        v_not_b32 v2, v1
        v_sqrt_f32 v3, v0
        v_nop
        +s_waitcnt_depctr 0xfff
        lds_param_load v1, attr0.x wait_vdst:1
    "),
    (&GFX1100, "load-then-parameter-load", "
        buffer_load_b32 v2, v1, s[0:3], 0 offen
        s_waitcnt lgkmcnt(0)
        +s_waitcnt vmcnt(0)
        lds_param_load v1, attr0.x
    "),
    (&GFX1100, "store-then-parameter-load", "
        buffer_store_b32 v1, off, s[0:3], 0
        s_waitcnt vmcnt(0)
        +s_waitcnt_depctr 0xffe3
        lds_param_load v1, attr0.x
    "),
    (&GFX1100, "lds-then-parameter-load", "
        ds_store_b32 v0, v1
        +v_nop
        lds_param_load v1, attr0.x
    "),
    (&GFX1100, "flat-then-parameter-load", "
        flat_store_b32 v[0:1], v2
        +v_nop
        lds_param_load v1, attr0.x
    "),
    (&GFX1100, "nop-before-dealloc", "
        exp mrt0 v0, v0, v0, v0 done
        +s_nop 0
        s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    "),
    (&GFX1150, "image-sample", "
        image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
        +s_waitcnt vmcnt(0)
        image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
    "),
    (&GFX1150, "export-priority", "
        exp pos0 v0, v0, v0, v0
        exp pos1 v0, v0, v0, v0 done
        +s_setprio 0
        s_nop 0
    "),
    (&GFX1201, "vector-load", "
        buffer_load_b32 v1, off, s[0:3], null
        image_sample v2, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
        s_wait_loadcnt 1
        +s_wait_loadcnt_dscnt 0x3f
        buffer_load_b32 v1, off, s[0:3], null
    "),
    (&GFX1201, "image-sample", "
        image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
        image_sample v2, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
        s_wait_loadcnt 0
        +s_wait_samplecnt 1
        v_not_b32 v3, v1
    "),
    (&GFX1201, "ray-test", "
        image_bvh64_intersect_ray v[20:23], [v[0:1], v2, v[3:5], v[6:8], v[9:11]], s[0:3]
        s_wait_loadcnt 0
        +s_wait_bvhcnt 0
        v_not_b32 v3, v23
    "),
    (&GFX1201, "scalar-load", "
        s_load_u8 s2, s[0:1], 0x1
        s_wait_dscnt 0
        +s_wait_kmcnt 0
        s_not_b32 s3, s2
    "),
    (&GFX1201, "lds-load", "
        ds_load_b32 v1, v0
        s_wait_kmcnt 0
        +s_wait_storecnt_dscnt 0x3f00
        v_not_b32 v2, v1
    "),
    (&GFX1201, "load-then-parameter-load", "
        image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
        s_wait_loadcnt 0
        +ds_param_load v2, attr0.x wait_va_vdst:15 wait_vm_vsrc:0
        ds_param_load v0, attr0.y wait_va_vdst:15 wait_vm_vsrc:1
    "),
    (&GFX1100, "matrix-then-factor", "
        v_wmma_f32_16x16x16_f16 v[16:19], v[0:7], v[8:15], v[16:19]
        s_mov_b32 s2, 0
        +v_nop
        v_wmma_f32_16x16x16_f16 v[24:27], v[16:23], v[8:15], v[24:27]
    "),
    (&GFX1201, "sgpr-write-by-salu", "
        v_mov_b32 v0, s1
        s_mov_b32 s0, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        +s_mov_b32 s2, 0
        s_not_b32 s3, s0
    "),
    (&GFX1201, "sgpr-write-by-salu", "
        v_mov_b32 v0, s0
        s_wait_alu 0xfffe
        s_mov_b32 s0, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        s_mov_b32 s2, 0
        +s_wait_alu 0xfffe
        v_mov_b32 v0, s0
    "),
    (&GFX1201, "sgpr-write-by-valu", "
        v_s_rcp_f32 s0, s1
        s_wait_alu 0xfff
        +s_wait_alu 0xf1ff
        v_mov_b32 v0, s0
    "),
    (&GFX1201, "vcc-write-by-valu", "
        v_cndmask_b32 v0, v0, v1, vcc
        v_cmp_eq_u32 vcc, 0, v0
        +s_wait_alu 0xfffd
        v_cndmask_b32 v0, v0, v1, vcc
    "),
];

#[test]
fn each_rule_is_broken_without_its_remedy_and_kept_with_it() {
    for &(chip, rule, text) in CASES {
        assert_needs(chip, 64, rule, text);
    }
    // A plain store holds no register. Only a barrier waits for it, and machine code does not show
    // those.
    for rule in RULES.into_iter().flatten().filter(|rule| rule.name != "vector-store") {
        assert!(CASES.iter().any(|case| case.1 == rule.name), "{} has no case", rule.name);
    }
}

#[test]
fn a_chip_has_only_its_own_hazards() {
    assert_clean(&GFX803, 64, "s_mov_b32 m0, s0\nv_interp_p1_f32 v1, v0, attr0.x");
    assert_clean(&GFX1030, 64, "v_sqrt_f32 v1, v0\nv_mov_b32_dpp v2, v1 row_shl:1");
    assert_clean(&GFX1100, 32, "v_cndmask_b32 v0, v0, v1, s0\ns_mov_b32 s0, 0\ns_not_b32 s2, s0");
    assert_clean(&GFX1150, 64, "v_sqrt_f32 v1, v0\nv_not_b32 v2, v1");
    assert_clean(&GFX1201, 64, "v_mov_b32 v0, s2\ns_mov_b32 s0, 0\ns_not_b32 s3, s0");
}

#[test]
fn loads_of_one_kind_may_share_a_register() {
    assert_clean(
        &GFX900,
        64,
        "buffer_load_dword v1, off, s[0:3], 0\nbuffer_load_dword v1, off, s[0:3], 4",
    );
    assert_clean(&GFX900, 64, "ds_read_b32 v1, v0\nds_read_b32 v1, v0 offset:4");
}

#[test]
fn both_halves_of_a_dual_instruction_are_checked() {
    let dual = "v_dual_fmaak_f32 v4, v0, v1, 0x1234 :: v_dual_add_f32 v5, v3, v2";
    for register in 0..6 {
        let load = format!("buffer_load_b32 v{register}, off, s[0:3], 0");
        assert_needs(&GFX1100, 32, "vector-load", &format!("{load}\n+s_waitcnt vmcnt(0)\n{dual}"));
    }
    assert_clean(&GFX1100, 32, &format!("buffer_load_b32 v6, off, s[0:3], 0\n{dual}"));
}

#[test]
fn a_ray_test_reads_its_whole_address() {
    let separate = "[v2, v3, v5, v7, v8, v9, v11, v12, v13, v15, v16, v17]";
    let grouped = "[v[2:3], v5, v[7:9], v[11:13], v[15:17]]";
    for (chip, address) in [(&GFX1030, separate), (&GFX1100, grouped), (&GFX1100, "v[6:17]")] {
        let load = |register| format!("buffer_load_dword v{register}, off, s[0:3], 0");
        let test = format!("image_bvh64_intersect_ray v[20:23], {address}, s[4:7]");
        let waiting = format!("{}\n+s_waitcnt vmcnt(0)\n{test}", load(17));
        assert_needs(chip, 64, "vector-load", &waiting);
        assert_clean(chip, 64, &format!("{}\n{test}", load(18)));
    }
}

#[test]
fn halves_that_read_one_bank_are_reported() {
    let dual = "v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v1, v4, v3\ns_endpgm";
    let Some(lines) = crate::assemble(dual, &GFX1100, 32) else { return };
    let mut words = lines.concat();
    // LLVM would refuse v5, so it goes into the words: Y's first source has their 33rd bit.
    words[1] += 1;
    let report = Code::from_words(&words, &GFX1100, 32).check(Linkage::default());
    let problems: Vec<String> = report.findings.iter().map(|it| it.problem.to_string()).collect();
    assert_eq!(problems, ["the halves are no pair: their sources v1 and v5 are in the same bank"]);
}
