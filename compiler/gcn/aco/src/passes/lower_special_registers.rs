//! Gets values into SCC and m0 where instructions need them there, so that the allocator never has to.
//!
//! Afterwards a temporary in SCC is read only as SCC, in its own block, before anything else writes SCC. m0 holds no
//! temporaries at all.

use core_session::{PassInfo, pass};
use gcn_isa::{Format, Opcode, Reg};
use rustc_hash::FxHashMap;

use crate::writer::Writer;
use crate::{BlockId, BlockKind, Definition, Instruction, Operand, Program, Temp, Value};

pub const PASS: PassInfo = pass!(
    "lower_special_registers",
    "Saves or recomputes conditions that do not survive in SCC until their use, and sets m0 only when it must change."
);

pub fn run(program: &mut Program) -> bool {
    let mut lowering =
        Lowering { conditions: survey(program), writer: Writer::new(program), scc: None };
    let mut m0_after = Vec::with_capacity(program.blocks.len());
    for block in program.block_ids() {
        let mut m0 = m0_on_entry(program, block, &m0_after);
        lowering.scc = None;
        if !program[block].instructions.iter().any(needs_lowering) {
            m0_after.push(m0);
            continue;
        }
        for mut instr in lowering.writer.start(&mut program[block].instructions) {
            lowering.writer.origin = instr.id;
            for operand in &mut instr.operands {
                match operand.reg {
                    Some(Reg::SCC) => *operand = lowering.bring_into_scc(program, operand.value),
                    Some(Reg::M0) => *operand = lowering.bring_into_m0(&mut m0, *operand),
                    _ => {}
                }
            }
            lowering.add(program, instr);
        }
        program[block].instructions = lowering.writer.finish();
        m0_after.push(m0);
    }
    true
}

fn needs_lowering(instr: &Instruction) -> bool {
    instr.operands.iter().any(|operand| matches!(operand.reg, Some(Reg::SCC | Reg::M0)))
        || scc_after(instr).is_some()
}

/// What is known about the temporaries that are defined in SCC.
struct Conditions {
    /// By temporary: whether it is read from SCC while still there, and whether it is needed in an SGPR.
    read_in_place: Vec<bool>,
    needs_sgpr: Vec<bool>,
    /// Comparisons, which are cheaper to repeat than to save and test.
    comparisons: FxHashMap<Temp, Instruction>,
}

/// The values whose being non-zero SCC tells, and the temporary that stands for it.
#[derive(Clone, Copy)]
struct Scc {
    tells: [Option<Value>; 2],
    name: Operand,
}

fn scc_after(instr: &Instruction) -> Option<Scc> {
    let name = instr.definitions.iter().find(|definition| definition.reg == Some(Reg::SCC))?.read();
    Some(Scc {
        tells: [
            Some(name.value),
            instr.result().filter(|_| instr.tests_its_result()).map(Value::Temp),
        ],
        name,
    })
}

fn survey(program: &Program) -> Conditions {
    let flags = vec![false; program.temps.count()];
    let mut found = Conditions {
        read_in_place: flags.clone(),
        needs_sgpr: flags,
        comparisons: FxHashMap::default(),
    };
    for block in &program.blocks {
        let mut tells = [None; 2];
        for instr in &block.instructions {
            for operand in &instr.operands {
                let wants_scc = operand.reg == Some(Reg::SCC);
                let is_there = wants_scc && tells.contains(&Some(operand.value));
                if wants_scc && !is_there {
                    tells = [Some(operand.value), None];
                }
                let Some(temp) = operand.temp() else { continue };
                if is_there {
                    found.read_in_place[temp.index()] = true;
                } else if !wants_scc || !found.comparisons.contains_key(&temp) {
                    found.needs_sgpr[temp.index()] = true;
                }
            }
            tells = scc_after(instr).map_or(tells, |scc| scc.tells);
            if instr.format() == Some(Format::Sopc) && !instr.depends_on_exec() {
                found.comparisons.extend(instr.result().map(|result| (result, instr.clone())));
            }
        }
    }
    found
}

fn m0_on_entry(program: &Program, block: BlockId, m0_after: &[Option<Value>]) -> Option<Value> {
    let mut forward =
        program[block].linear_preds.iter().filter_map(|pred| m0_after.get(pred.index()));
    let value = (*forward.next()?)?;
    let end =
        if program[block].is(BlockKind::LOOP_HEADER) { program.loop_exit(block) } else { block };
    let in_loop =
        program.blocks[block.index()..end.index()].iter().flat_map(|block| &block.instructions);
    let mut needed =
        in_loop.flat_map(|instr| &instr.operands).filter(|operand| operand.reg == Some(Reg::M0));
    (forward.all(|&other| other == Some(value)) && needed.all(|operand| operand.value == value))
        .then_some(value)
}

struct Lowering {
    conditions: Conditions,
    writer: Writer,
    scc: Option<Scc>,
}

impl Lowering {
    fn bring_into_m0(&mut self, m0: &mut Option<Value>, operand: Operand) -> Operand {
        if m0.replace(operand.value) != Some(operand.value) {
            self.writer.add(Instruction::copy(
                Definition::register(Reg::M0, 1),
                Operand { reg: None, ..operand },
            ));
        }
        Operand::register(Reg::M0, 1)
    }

    fn bring_into_scc(&mut self, program: &mut Program, value: Value) -> Operand {
        if let Some(scc) = self.scc.filter(|scc| scc.tells.contains(&Some(value))) {
            return scc.name;
        }
        let operand = Operand { value, reg: None, kill: false };
        let mut test = match operand.temp().and_then(|temp| self.conditions.comparisons.get(&temp))
        {
            Some(comparison) => comparison.clone(),
            None => Instruction::new(Opcode::s_cmp_lg_u32, &[operand, Operand::ZERO]),
        };
        let result = program.temps.scc();
        test.definitions.clear();
        self.writer.add(test.defining(result));
        self.scc = Some(Scc { tells: [Some(value), None], name: result.read() });
        result.read()
    }

    fn add(&mut self, program: &mut Program, mut instr: Instruction) {
        let Some(mut scc) = scc_after(&instr) else { return self.writer.keep(instr) };
        let Some(condition) = scc.name.temp() else { return self.writer.keep(instr) };
        let needs_sgpr = self.conditions.needs_sgpr[condition.index()];
        if needs_sgpr {
            let renamed = program.temps.scc();
            instr
                .definitions
                .iter_mut()
                .filter(|old| old.reg == Some(Reg::SCC))
                .for_each(|old| *old = renamed);
            scc.name = renamed.read();
        }
        self.scc = Some(scc);
        let is_only_repeated = instr.format() == Some(Format::Sopc)
            && !self.conditions.read_in_place[condition.index()];
        if needs_sgpr || !is_only_repeated {
            self.writer.keep(instr);
        }
        if needs_sgpr {
            let save =
                Instruction::new(Opcode::s_cselect_b32, &[1.into(), Operand::ZERO, scc.name]);
            self.writer.add(save.defining(condition));
        }
    }
}
