//! Branch distances, constant data and hazards in the final code.

use core_pipeline::Target;
use gcn_isa::Operand as MachineOperand;
use shaderscope_aco::{Opcode::*, Operand, RegClass};

use crate::Shader;

/// The word that the first `s_getpc_b64` and the addition after it point at.
fn computed_address(code: &[u8], code_bytes: u32) -> usize {
    let items = gcn_isa::disassemble(code, code_bytes as usize, &gcn_isa::chip::GFX900, 64).items;
    let is_getpc = |item: &gcn_isa::Decoded| {
        item.instruction.as_ref().is_some_and(|it| it.opcode == s_getpc_b64)
    };
    let add = &items[items.iter().position(is_getpc).unwrap() + 1];
    let MachineOperand::Literal(bytes) = add.instruction.as_ref().unwrap().src(1) else {
        panic!("no literal")
    };
    add.words.start + bytes as usize / 4
}

#[test]
fn a_branch_over_more_than_32768_words_becomes_a_long_jump() {
    let mut s = Shader::new(Target::Gfx900);
    s.b.begin_if(s.uniform, false);
    let value = (0..16500).fold(s.y, |value, _| s.valu(v_mul_hi_u32, &[value, s.z]));
    s.store(value);
    s.b.end_if(&[], &[]);
    let executable = s.compile();
    let end_of_program = executable.words().len() - 1;
    assert_eq!(computed_address(&executable.code, executable.code.len() as u32), end_of_program);
}

#[test]
fn constant_data_follows_the_code_where_its_address_points() {
    let mut s = Shader::new(Target::Gfx900);
    s.b.program.constant_data =
        [7_u32, 0xfeed_f00d].iter().flat_map(|word| word.to_le_bytes()).collect();
    let address = s.b.constant_address(4);
    let word = s.b.op(s_load_dword, RegClass::S1, &[address.into(), Operand::ZERO]);
    s.store(word.into());
    let executable = s.compile();
    let index = computed_address(&executable.code, executable.stats.get("code_bytes").unwrap());
    assert_eq!(executable.words()[index], 0xfeed_f00d);
}

#[test]
fn gcn_waits_five_states_between_a_lane_read_and_the_access_that_uses_it() {
    let mut s = Shader::new(Target::Gfx803);
    let mut store = s.access(buffer_store_dword, s.x);
    store.operands[2] = s.y;
    store.operands.push(s.z);
    s.b.emit(store);
    assert_eq!(s.lines()[1], "s_nop 4");
}

#[test]
fn rdna3_waits_for_a_transcendental_before_using_it() {
    let mut s = Shader::new(Target::Gfx1100);
    let root = s.valu(v_sqrt_f32, &[s.y]);
    let sum = s.valu(v_add_f32, &[root, s.z]);
    s.store(sum);
    assert_eq!(s.mnemonics()[..3], ["v_sqrt_f32", "s_waitcnt_depctr", "v_add_f32"]);
}

#[test]
fn rdna3_waits_before_reading_a_lane_mask_that_a_comparison_has_replaced() {
    let mut s = Shader::new(Target::Gfx1100);
    let mut value = s.x;
    for _ in 0..2 {
        let is_less = s.is_less(value, s.y);
        value = s.valu(v_cndmask_b32, &[value, s.z, is_less]);
    }
    s.store(value);
    let lines = s.lines();
    let last_select = lines.iter().rposition(|line| line.starts_with("v_cndmask")).unwrap();
    assert_eq!(lines[last_select - 1], "s_waitcnt_depctr 0xfffd", "{lines:#?}");
}
