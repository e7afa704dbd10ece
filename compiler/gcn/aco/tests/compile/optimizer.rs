//! What the optimiser folds, and what it must leave alone.

use core_pipeline::Target;
use shaderscope_aco::{Opcode::*, Operand};

use crate::Shader;

/// The instructions that compute what `build` returns.
fn arithmetic(target: Target, build: impl FnOnce(&mut Shader) -> Operand) -> Vec<String> {
    let mut shader = Shader::new(target);
    let value = build(&mut shader);
    shader.store(value);
    shader.mnemonics().into_iter().filter(|name| name.starts_with("v_")).collect()
}

fn product_plus_z(s: &mut Shader) -> Operand {
    let product = s.valu(v_mul_f32, &[s.x, s.y]);
    s.valu(v_add_f32, &[product, s.z])
}

#[test]
fn a_product_and_a_sum_fuse_into_the_accumulating_form() {
    assert_eq!(arithmetic(Target::Gfx900, product_plus_z), ["v_mac_f32"]);
    assert_eq!(arithmetic(Target::Gfx1030, product_plus_z), ["v_fmac_f32"]);
}

#[test]
fn precise_arithmetic_is_not_fused() {
    let precise = |s: &mut Shader| {
        s.b.precise = true;
        product_plus_z(s)
    };
    assert_eq!(arithmetic(Target::Gfx1030, precise), ["v_mul_f32", "v_add_f32"]);
}

#[test]
fn a_negation_and_a_clamp_become_modifiers() {
    let mut s = Shader::new(Target::Gfx803);
    let negated = s.valu(v_mul_f32, &[Operand::f32(-1.0), s.y]);
    let least = s.valu(v_min_f32, &[negated, s.z]);
    let clamped = s.valu(v_med3_f32, &[Operand::ZERO, Operand::f32(1.0), least]);
    s.store(clamped);
    assert!(s.lines()[0].ends_with(", -v1, v2 clamp"));
}

#[test]
fn three_operand_forms_are_used_where_the_chip_has_them() {
    let scaled_index = |s: &mut Shader| {
        let shifted = s.valu(v_lshlrev_b32, &[4.into(), s.y]);
        s.valu(v_add_u32, &[shifted, s.z])
    };
    assert_eq!(arithmetic(Target::Gfx900, scaled_index), ["v_lshl_add_u32"]);
    assert_eq!(arithmetic(Target::Gfx803, scaled_index), ["v_lshlrev_b32", "v_add_u32"]);
}

#[test]
fn a_literal_and_an_sgpr_share_the_constant_bus_only_on_rdna() {
    let scaled = |s: &mut Shader| s.valu(v_mul_f32, &[s.uniform, Operand::f32(0.3)]);
    assert_eq!(arithmetic(Target::Gfx900, scaled), ["v_mov_b32", "v_mul_f32"]);
    assert_eq!(arithmetic(Target::Gfx1030, scaled), ["v_mul_f32"]);
}

#[test]
fn repeated_loads_merge_and_their_offset_folds() {
    let mut s = Shader::new(Target::Gfx900);
    let address = s.valu(v_add_u32, &[s.y, 48.into()]);
    let first = s.load(address);
    let second = s.load(address);
    let sum = s.valu(v_add_f32, &[first, second]);
    s.store(sum);
    let loads: Vec<String> =
        s.lines().into_iter().filter(|line| line.starts_with("buffer_load")).collect();
    assert!(matches!(&loads[..], [only] if only.ends_with("offen offset:48")), "{loads:?}");
}

#[test]
fn loads_rise_into_a_clause_and_each_is_waited_for_alone() {
    let mut s = Shader::new(Target::Gfx1030);
    let first = s.load(s.y);
    let root = s.valu(v_sqrt_f32, &[first]);
    let second = s.load(s.z);
    let sum = s.valu(v_add_f32, &[root, second]);
    s.store(sum);
    let lines = s.lines();
    assert_eq!(
        [&lines[0], &lines[3], &lines[5]],
        ["s_clause 0x1", "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)"]
    );
}
