//! Ways to write an instruction that our printer never uses, against LLVM's assembler. The tests of
//! `gcn-isa` have every row of the opcode table.

use core_pipeline::Target;
use shaderscope_gcn_asm::assemble;

/// What `llvm-mc` prints for each line, and the line's bytes. `None` if it is not installed.
fn llvm_mc(text: &str, chip: &str, wave_size: u8) -> Option<Vec<(String, Vec<u8>)>> {
    let halves = if text.contains(".h") { ",+real-true16" } else { "" };
    let features = format!("-mattr=+wavefrontsize{wave_size}{halves}");
    let arguments = ["-triple=amdgcn", &features, "-show-encoding", "-mcpu", chip];
    let output = outside_tool::output_of("llvm-mc-22", &arguments, text.as_bytes())?;
    let output = String::from_utf8(output).unwrap();
    let byte = |text: &str| u8::from_str_radix(&text[2..4], 16).unwrap();
    let lines = output.lines().filter_map(|line| line.split_once("; encoding: ["));
    Some(
        lines
            .map(|(text, bytes)| (text.to_owned(), bytes.split(',').map(byte).collect()))
            .collect(),
    )
}

/// Each line gives LLVM's bytes, both as it is and as LLVM prints it.
#[track_caller]
fn assert_as_llvm(chip: &str, wave_size: u8, text: &str) {
    let Some(expected) = llvm_mc(text, chip, wave_size) else { return };
    assert_eq!(expected.len(), text.lines().count());
    let target: Target = chip.parse().unwrap();
    let mut problems = Vec::new();
    for (written, (printed, bytes)) in text.lines().zip(&expected) {
        for line in [written.trim(), printed.trim()] {
            let ours = assemble(line, target, wave_size).map(|assembly| assembly.code);
            if ours.as_ref() != Ok(bytes) {
                problems.push(format!("{chip} {line}: we {ours:x?}, LLVM {bytes:x?}"));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn constants_mean_what_their_operand_makes_of_them() {
    let text = "v_add_f16 v0, 0x3c00, v1
        v_add_f16 v0, 0xffff, v1
        v_add_f16 v0, -1.5e-1, v1
        v_add_u16 v0, 0x3c00, v1
        v_add_u16 v0, 0xffff, v1
        v_add_u16 v0, 1.0, v1
        v_add_f32 v0, 0x3f800000, v1
        v_add_f32 v0, 3.14159, v1
        v_add_f32 v0, -0.0, v1
        v_add_f32 v0, -|1.0|, v1
        v_add_f32 v0, lit(1.0), v1
        v_add_f32_e64 v0, neg(1.0), abs(v1)
        v_rcp_f64 v[0:1], 0x3ff00000
        v_rcp_f64 v[0:1], 1.5
        v_rcp_f64 v[0:1], 0.15915494309189532
        s_mov_b64 s[0:1], 0xffffffff
        s_mov_b64 [s0,s1], -1
        s_mov_b32 s[1+1], 1+2*3|8
        s_mov_b32 s0, ~0b101<<010
        s_movk_i32 s0, -2";
    assert_as_llvm("gfx900", 64, text);
    let text = "v_pk_add_f16 v0, 1.5, v1
        v_pk_add_f16 v0, 0x3c00, v1 op_sel_hi:[0,1] neg_lo:[1,0]
        v_pk_add_u16 v0, 0xffff, 1.0
        v_fma_mix_f32 v0, 1.5, -v1, |v2| op_sel_hi:[1,0,0]";
    assert_as_llvm("gfx1100", 64, text);
}

#[test]
fn a_bare_mnemonic_takes_the_shortest_form() {
    let text = "v_add_f32 v0, s0, v1
        v_add_f32 v0, v1, s0
        v_add_f32 v0, -v1, v2
        v_add_f32 v0, v1, v2 clamp mul:2
        v_add_f32 v0, v1, v2 src1_sel:WORD_1
        v_add_f32_sdwa v0, v1, v2
        v_mov_b32 v0, v1 row_shl:1 bound_ctrl:0
        v_mov_b32 v0, v1 row_bcast:31 row_mask:0xc
        v_cmp_lt_f32 v1, v2
        v_cmp_lt_f32 s[2:3], v1, v2
        v_cndmask_b32 v0, v1, v2
        s_load_dword s0, s[0:1]";
    assert_as_llvm("gfx900", 64, text);
    let text = "v_add_f16 v0, v200, v1
        v_fma_f32 v0, v1, -v2, v3 row_share:1
        v_add_f32_e64_dpp v0, -v1, |v2| dpp8:[7,6,5,4,3,2,1,0] fi:1
        v_add_f32 v0, v1, v2 clamp quad_perm:[1,0,3,2]
        s_load_dwordx2 s[0:1], s[0:1], null
        lds_param_load v0, attr3.y";
    assert_as_llvm("gfx1100", 32, text);
    assert_as_llvm(
        "gfx1201",
        64,
        "v_swap_b16 v0.h, v1.l\nv_swap_b16 v0.l, v1.h\nds_param_load v0, attr0.x",
    );
}

#[test]
fn every_name_that_llvm_has_for_a_number_reads_back() {
    for chip in ["gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1201"] {
        let mut lines = Vec::new();
        lines.extend((0..64).map(|register| format!("s_getreg_b32 s0, hwreg({register}, 3, 7)")));
        lines.extend((0..128).chain([0x122, 0x332]).map(|message| format!("s_sendmsg {message}")));
        let load = "tbuffer_load_format_x v0, off, s[0:3], s0";
        lines.extend((0..128).map(|format| format!("{load} format:{format}")));
        for offset in [0x8055, 0x41f, 0x1c1f, 0x3e, 0x907, 0xc020, 0xc420, 0xe005] {
            lines.push(format!("ds_swizzle_b32 v0, v1 offset:{offset}"));
        }
        assert_as_llvm(chip, 64, &lines.join("\n"));
    }
    let text = "s_waitcnt vmcnt(1) & lgkmcnt(2), expcnt(3)
        s_waitcnt_depctr depctr_va_vdst(3) depctr_hold_cnt(0) depctr_va_ssrc(0)
        s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vcc(0) depctr_vm_vsrc(1) depctr_va_sdst(2)
        s_delay_alu instskip(SKIP_2) | instid1(SALU_CYCLE_1)
        s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)
        s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 1";
    assert_as_llvm("gfx1100", 64, text);
}

#[test]
fn a_list_of_neighbouring_addresses_stays_a_list() {
    let text = "image_sample v[0:3], [v4, v5], s[0:7], s[8:11] dmask:0xf dim:2D";
    for chip in ["gfx1030", "gfx1100", "gfx1201"] {
        assert_as_llvm(chip, 64, text);
    }
}

#[test]
fn dual_instructions() {
    let text = "v_dual_mul_f32 v0, v1, v2 :: v_dual_cndmask_b32 v1, v2, v3
        v_dual_fmac_f32 v4, s1, v2 :: v_dual_mov_b32 v7, 1.0
        v_dual_mov_b32 v255, m0 :: v_dual_lshlrev_b32 v2, 2, v200
        v_dual_fmaak_f32 v1, v1, v2, 1.0 :: v_dual_and_b32 v2, s3, v3
        v_dual_fmamk_f32 v0, v1, 0x1234, v2 :: v_dual_add_nc_u32 v3, 0x1234, v5";
    for chip in ["gfx1100", "gfx1201"] {
        assert_as_llvm(chip, 32, text);
    }
}
