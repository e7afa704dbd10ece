//! Each rule that the emulator enforces: code that breaks it is refused, and the same code with the
//! remedy runs.

use core_pipeline::executable::gcn::{
    Arg, Argument, Config, HwStage, PositionExport, RegisterFile,
};
use core_pipeline::{Pipeline, Stage, Topology};
use gcn_isa::Opcode::{self, *};
use gcn_isa::chip::*;
use gcn_isa::immediate::export_target;
use gcn_isa::{
    DepCtr, Dpp16, Export, Extension, Fields, Instruction, Operand, Reg, Valu, WaitCounts,
};
use shaderscope_sim_gcn::Emulator;
use sim::{Budget, Context, Draw, Engine, Watch};

const VCC: Operand = Operand::Reg(Reg::VCC, 2);
const EXEC: Operand = Operand::Reg(Reg::EXEC, 2);
const ZERO: Operand = Operand::ZERO;

fn v(index: u16) -> Operand {
    Operand::vgprs(index, 1)
}

fn s(index: u16) -> Operand {
    Operand::sgprs(index, 1)
}

fn op(opcode: Opcode, defs: &[Operand], srcs: &[Operand]) -> Instruction {
    Instruction::new(opcode, defs, srcs, Fields::None)
}

fn imm(opcode: Opcode, imm: u16) -> Instruction {
    Instruction::new(opcode, &[], &[], Fields::Imm(imm))
}

fn wait(chip: &'static Chip, counts: WaitCounts) -> Instruction {
    let (opcode, counts) = counts.instructions(chip)[0];
    imm(opcode, counts)
}

fn export(source: Operand, done: bool) -> Instruction {
    let export = Export { target: export_target::POS0, enabled: 15, done, ..Export::default() };
    Instruction::new(exp, &[], &[source; 4], Fields::Export(export))
}

/// Runs `code` as a vertex shader on three vertices, with the ring table in s[0:1] and the vertex
/// id in v0.
fn run_raw(chip: &'static Chip, code: &[Instruction], context: &mut Context) -> Result<(), String> {
    let mut words = Vec::new();
    for instruction in code {
        gcn_isa::encode(instruction, chip, &mut words).unwrap();
    }
    let args = vec![
        Argument { arg: Arg::RingTable, file: RegisterFile::Scalar, register: 0, dwords: 2 },
        Argument { arg: Arg::VertexId, file: RegisterFile::Vector, register: 0, dwords: 1 },
    ];
    let positions = vec![PositionExport::Position];
    let config = Config {
        stage: HwStage::Vertex,
        vgprs: 8,
        sgprs: 16,
        args,
        positions,
        ..Config::default()
    };
    let executable =
        crate::executable(chip.name.parse().unwrap(), vec![Stage::Vertex.into()], config, &words);
    let draw = Draw {
        topology: Topology::Triangles,
        vertices_per_primitive: 3,
        vertex_ids: 0..3,
        indices: vec![0, 1, 2],
        primitives_per_id: 1,
        instance: 0,
        view_index: 0,
        default_outer_levels: [1.0; 4],
        default_inner_levels: [1.0; 2],
        provoking_last: false,
        mesh_workgroups: [1; 3],
    };
    let mut emulator = Emulator::new(&[executable], &Pipeline::default()).unwrap();
    emulator.prepare(context).unwrap();
    emulator.run_geometry(&draw, context).map(|_| ()).map_err(|error| error.message)
}

/// The same, followed by the export of v0 and the end.
fn run(chip: &'static Chip, code: &[Instruction]) -> Result<(), String> {
    let mut context = Context { budget: Budget::new(1000, 1000), ..Context::default() };
    let mut code = [code, &[export(v(0), true)]].concat();
    code.extend(chip.needs_export_priority.then(|| imm(s_setprio, 0)));
    code.push(imm(s_endpgm, 0));
    run_raw(chip, &code, &mut context)
}

#[track_caller]
fn assert_refused(outcome: Result<(), String>, reason: &str) {
    assert!(
        outcome.as_ref().is_err_and(|message| message.contains(reason)),
        "{outcome:?} lacks `{reason}`"
    );
}

/// `before` then `after` is refused for `reason`, and runs with `remedy` between them.
#[track_caller]
fn needs(
    chip: &'static Chip,
    before: &[Instruction],
    remedy: Instruction,
    after: &[Instruction],
    reason: &str,
) {
    assert_refused(run(chip, &[before, after].concat()), reason);
    assert_eq!(run(chip, &[before, &[remedy], after].concat()), Ok(()));
}

fn scalar_load(into: u16) -> Instruction {
    op(s_load_dword, &[s(into)], &[Operand::sgprs(0, 2), Operand::Off])
}

#[test]
fn loads_must_be_waited_for() {
    for chip in Chip::designs() {
        let (counter, name) = match s_wait_kmcnt.exists_on(chip) {
            true => (Counter::Km, "kmcnt"),
            false => (Counter::Lgkm, "lgkmcnt"),
        };
        let lgkm = |lgkm| wait(chip, WaitCounts::only(counter, lgkm));
        let use_of_s4 = [op(v_mov_b32, &[v(0)], &[s(4)])];
        needs(
            chip,
            &[scalar_load(4)],
            lgkm(0),
            &use_of_s4,
            "s4 is read while the load at 0x0 is pending",
        );
        // Scalar loads come back in any order, so a count of one proves nothing.
        needs(chip, &[scalar_load(4), scalar_load(5), lgkm(1)], lgkm(0), &use_of_s4, name);
        needs(
            chip,
            &[scalar_load(4)],
            lgkm(0),
            &[op(s_mov_b32, &[s(4)], &[ZERO])],
            "s4 is overwritten",
        );
    }
}

#[test]
fn a_split_barrier_must_be_signalled() {
    let signal = op(s_barrier_signal, &[], &[Operand::ALL_ONES]);
    needs(&GFX1201, &[], signal, &[imm(s_barrier_wait, u16::MAX)], "did not signal");
}

#[test]
fn vector_loads_come_back_in_order() {
    let load = |into| op(global_load_dword, &[v(into)], &[v(1), Operand::sgprs(0, 2)]);
    let vm = |vm| wait(&GFX900, WaitCounts::only(Counter::Vm, vm));
    let loads = [op(v_mov_b32, &[v(1)], &[ZERO]), load(2), load(3), vm(1)];
    assert_eq!(run(&GFX900, &[&loads[..], &[op(v_mov_b32, &[v(0)], &[v(2)])]].concat()), Ok(()));
    needs(&GFX900, &loads, vm(0), &[op(v_mov_b32, &[v(0)], &[v(3)])], "vmcnt");
}

#[test]
fn an_export_owns_its_sources() {
    let remedy = wait(&GFX1030, WaitCounts::only(Counter::Exp, 0));
    needs(&GFX1030, &[export(v(0), false)], remedy, &[op(v_mov_b32, &[v(0)], &[ZERO])], "expcnt");
}

#[test]
fn gcn_hazards() {
    let copy = [op(v_mov_b32, &[v(1)], &[v(0)])];
    let dpp =
        Dpp16 { control: 0, row_mask: 15, bank_mask: 15, bound_ctrl: true, fetch_inactive: false };
    let fields = Fields::Valu(Valu { extension: Extension::Dpp16(dpp), ..Valu::default() });
    let shuffle = [Instruction::new(v_mov_b32, &[v(2)], &[v(1)], fields)];
    needs(
        &GFX803,
        &[&copy[..], &[imm(s_nop, 0)]].concat(),
        imm(s_nop, 0),
        &shuffle,
        "valu-vgpr-then-dpp",
    );
    assert_eq!(run(&GFX1030, &[copy, shuffle].concat()), Ok(()));
    let lane = [op(v_readfirstlane_b32, &[s(4)], &[v(0)]), imm(s_nop, 2)];
    needs(
        &GFX900,
        &lane,
        imm(s_nop, 0),
        &[op(v_readlane_b32, &[s(5)], &[v(0), s(4)])],
        "lane-select",
    );
}

#[test]
fn rdna3_hazards() {
    let settle = |counter: DepCtr| imm(s_waitcnt_depctr, counter.drain());
    let sum = [op(v_add_f32, &[v(3)], &[v(1), v(2)])];
    needs(
        &GFX1100,
        &[op(v_sqrt_f32, &[v(1)], &[v(0)])],
        settle(DepCtr::VaVdst),
        &sum,
        "transcendental",
    );
    let across_exec = [
        op(v_mov_b32, &[v(1)], &[ZERO]),
        op(s_mov_b64, &[EXEC], &[EXEC]),
        op(v_mov_b32, &[v(2)], &[ZERO]),
    ];
    needs(&GFX1100, &across_exec, settle(DepCtr::VaVdst), &sum, "partial-forwarding");
    let select = [op(v_cndmask_b32, &[v(1)], &[v(0), v(0), VCC]), op(s_mov_b64, &[VCC], &[ZERO])];
    needs(&GFX1100, &select, settle(DepCtr::SaSdst), &select[..1], "lane mask");
}

#[test]
fn poison_is_an_error_only_where_it_matters() {
    let sum = op(v_add_f32, &[v(0)], &[v(0), v(5)]);
    let define = op(v_mov_b32, &[v(5)], &[ZERO]);
    needs(&GFX1030, &[], define.clone(), &[sum], "poison");
    let branch = [op(v_cmp_eq_u32, &[VCC], &[ZERO, v(5)]), imm(s_cbranch_vccz, 0)];
    needs(&GFX1030, &[], define.clone(), &branch, "its condition is poison");
    needs(&GFX1030, &[], define, &[op(ds_write_b32, &[], &[v(5), v(0)])], "its address is poison");
    // Masking an unwritten SGPR defines its bits, and the select then leaves the unwritten VGPR
    // out.
    let select = [op(v_cndmask_b32, &[v(0)], &[v(0), v(5), VCC])];
    needs(&GFX1030, &[], op(s_andn2_b64, &[VCC], &[VCC, EXEC]), &select, "poison");
}

#[test]
fn a_wave_must_end_properly() {
    let end = |code: &[Instruction]| run_raw(&GFX900, code, &mut Context::default());
    assert_refused(end(&[export(v(0), false), imm(s_endpgm, 0)]), "without its `done` export");
    assert_refused(end(&[export(v(0), true)]), "past the end");
    assert_refused(run(&GFX900, &[export(v(0), true)]), "already marked `done`");
    assert_refused(run(&GFX900, &[imm(s_branch, -1i16 as u16)]), "steps");
    assert_refused(run(&GFX900, &[op(v_mov_b32, &[v(8)], &[ZERO])]), "v8 is not among");
}

#[test]
fn the_watched_wave_is_recorded() {
    let mut context = Context {
        watch: Some(Watch::Vertex { stage: Stage::Vertex, index: 2 }),
        ..Context::default()
    };
    let code = [
        op(v_add_u32, &[v(1)], &[Operand::constant32(5), v(0)]),
        export(v(1), true),
        imm(s_endpgm, 0),
    ];
    run_raw(&GFX1030, &code, &mut context).unwrap();
    let trace = context.trace.unwrap();
    let write = &trace.steps[0].writes[0];
    assert_eq!(trace.lane, 2);
    assert_eq!(trace.steps.len(), 3);
    assert_eq!(trace.steps[0].exec, 0b111);
    assert_eq!(trace.registers[write.register as usize], "v1");
    assert_eq!(write.values[..3], [5, 6, 7]);
}
