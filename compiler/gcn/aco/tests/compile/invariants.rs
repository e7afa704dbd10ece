//! The validator and the allocator's checker object to broken programs.

use core_pipeline::executable::gcn::HwStage;
use core_pipeline::{Options, Target};
use core_session::{Ir, Session};
use shaderscope_aco::{Instruction, Opcode::*, Operand, Program, Reg};

use crate::Shader;

fn objection(program: &Program) -> String {
    program.validate().unwrap_err()
}

#[test]
fn a_value_cannot_leave_a_branch_without_a_phi() {
    let mut s = Shader::new(Target::Gfx1030);
    s.b.begin_if(s.uniform, false);
    let root = s.valu(v_sqrt_f32, &[s.y]);
    s.b.end_if(&[], &[]);
    s.store(root);
    assert!(objection(&s.program()).contains("not defined on every path"));
}

#[test]
fn the_checker_notices_two_live_values_in_one_register() {
    let mut s = Shader::new(Target::Gfx1030);
    let sine = s.valu(v_sin_f32, &[s.y]);
    let cosine = s.valu(v_cos_f32, &[s.y]);
    let sum = s.valu(v_add_f32, &[sine, cosine]);
    s.store(sum);
    let options = Options::default();
    let mut allocated = None;
    let mut observer = |event: &core_session::Event| {
        if event.pass.name == "register_allocation" {
            allocated = (event.ir as &dyn std::any::Any).downcast_ref::<Program>().cloned();
        }
    };
    shaderscope_aco::compile(
        s.program(),
        &mut Session::new(Target::Gfx1030, &options).observed_by(&mut observer),
    )
    .unwrap();
    let mut program = allocated.unwrap();
    assert_eq!(program.validate(), Ok(()));
    let taken =
        program.instructions().find(|instr| instr.is(v_sin_f32)).unwrap().definitions[0].reg;
    program.instructions_mut().find(|instr| instr.is(v_cos_f32)).unwrap().definitions[0].reg =
        taken;
    program.instructions_mut().find(|instr| instr.is(v_add_f32)).unwrap().operands[1].reg = taken;
    assert!(objection(&program).contains("which holds %"));
}

fn pixel_shader(marks_export_end: bool) -> Shader {
    let mut s = Shader::new(Target::Gfx900);
    s.b.program.config.stage = HwStage::Pixel;
    let fields = gcn_isa::Fields::Export(gcn_isa::Export { enabled: 1, ..Default::default() });
    s.b.emit(
        Instruction::new(exp, &[s.x, Operand::OFF, Operand::OFF, Operand::OFF]).with_fields(fields),
    );
    if marks_export_end {
        s.b.mark_export_end();
    }
    s
}

#[test]
fn the_export_end_block_gets_done_and_must_exist() {
    assert!(pixel_shader(true).lines()[0].ends_with("done vm"));
    let program = pixel_shader(false).program();
    let options = Options::default();
    assert!(objection(&program).contains("export_end"));
    let refusal =
        shaderscope_aco::compile(program, &mut Session::new(Target::Gfx900, &options)).unwrap_err();
    assert!(refusal.message.contains("would hang"));
}

fn merged_hull_shader(jumps_inside: bool) -> Shader {
    let mut s = Shader::new(Target::Gfx900);
    s.b.program.config.stage = HwStage::Hull;
    let is_invocation = s.is_less(s.x, s.uniform);
    let address = s.b.extract(s.buffer, 0, 2);
    s.b.begin_if(is_invocation, true);
    if !jumps_inside {
        s.b.end_if(&[], &[]);
    }
    s.b.jump_to_epilog(address, &[(s.y, Reg::vgpr(0)), (s.x, Reg::vgpr(1))]);
    if jumps_inside {
        s.b.end_if(&[], &[]);
    }
    s
}

#[test]
fn the_tcs_epilog_jump_stays_behind_its_branch() {
    let names = merged_hull_shader(true).mnemonics();
    assert_eq!(
        names[names.len() - 5..],
        ["s_cbranch_execz", "v_swap_b32", "s_nop", "s_setpc_b64", "s_endpgm"]
    );
    assert!(objection(&merged_hull_shader(false).program()).contains("outside the merged-wave if"));
}
