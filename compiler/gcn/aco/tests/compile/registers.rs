//! Allocation and spilling. The allocator's checker runs on each of these programs.

use core_pipeline::Target;
use core_pipeline::executable::Stats;
use shaderscope_aco::{Opcode::*, Operand, RegClass};

use crate::{Shader, TARGETS};

/// Makes a chain of `count` values and only then uses them, the last first.
fn many_live(target: Target, count: usize, class: RegClass) -> Stats {
    many_live_with_uses(target, count, class, 1)
}

fn many_live_with_uses(target: Target, count: usize, class: RegClass, uses: usize) -> Stats {
    let mut s = Shader::new(target);
    let (multiply, seed) =
        if class.is_vgpr() { (v_mul_lo_u32, s.y) } else { (s_mul_i32, s.uniform) };
    let mut values = vec![seed];
    for index in 1..count {
        let product = s.b.op(multiply, class, &[values[index - 1], seed]);
        values.push(product.into());
    }
    let mut total = s.z;
    for &value in values.iter().rev() {
        for _ in 0..uses {
            total = s.valu(v_mul_hi_u32, &[total, value]);
        }
    }
    s.store(total);
    s.compile().stats
}

#[test]
fn nothing_spills_while_the_values_fit() {
    let stats = many_live(Target::Gfx900, 200, RegClass::V1);
    assert_eq!(stats.get("spills"), Some(0));
    assert_eq!(stats.get("vgprs"), Some(204));
    assert_eq!(stats.get("max_waves"), Some(1));
}

#[test]
fn vgprs_spill_to_scratch_beyond_the_reach_of_an_offset() {
    for target in TARGETS {
        let stats = many_live(target, 900, RegClass::V1);
        assert!(stats.get("scratch_bytes").unwrap() > 2048 * 64, "{target}");
    }
}

#[test]
fn sgprs_spill_to_lanes_and_then_on_to_scratch() {
    let few = many_live(Target::Gfx1030, 200, RegClass::S1);
    assert!(few.get("spilled_sgprs").unwrap() >= 94);
    assert_eq!(few.get("scratch_bytes"), Some(0));
    assert!(many_live(Target::Gfx803, 1600, RegClass::S1).get("scratch_bytes").unwrap() > 0);
}

#[test]
fn a_reloaded_value_serves_its_next_uses_too() {
    let accesses =
        |uses| many_live_with_uses(Target::Gfx1030, 400, RegClass::V1, uses).get("vmem").unwrap();
    assert!(accesses(1) > 2 * (400 - 256));
    assert_eq!(accesses(3), accesses(1));
}

#[test]
fn the_parts_of_a_vector_are_computed_in_place() {
    let mut s = Shader::new(Target::Gfx803);
    let parts = [v_sin_f32, v_cos_f32, v_exp_f32, v_log_f32].map(|opcode| s.valu(opcode, &[s.y]));
    let vector: Operand = s.b.create_vector(&[parts[2], parts[0], parts[3], parts[1]]).into();
    s.store(vector);
    assert_eq!(s.compile().stats.get("copies"), Some(0));
}

/// The values are RADV's for compute shaders of these sizes.
#[test]
fn occupancy_counts_each_waves_share_of_lds_as_radv_does() {
    for (target, expected) in [(Target::Gfx900, 3), (Target::Gfx1030, 12)] {
        let mut s = Shader::new(target);
        s.b.program.workgroup_size = 256;
        s.b.program.config.lds_bytes = 24_500;
        s.store(s.y);
        let stats = s.compile().stats;
        assert_eq!(stats.get("max_waves"), Some(expected));
        assert_eq!(stats.get("lds_bytes"), Some(24_576));
    }
}
