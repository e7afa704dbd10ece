//! Gets values into SCC and m0 where instructions need them there, so that the allocator never has
//! to.
//!
//! There is only one of each. Most scalar instructions overwrite SCC, so a condition that is needed
//! later is computed again, or saved in an SGPR and tested. m0 is written only when it must change:
//!
//! ```example lower_special_registers
//! v1: %9 = v_interp_p1_f32 %7, %4:m0 attr0.x
//! v1: %10 = v_interp_p2_f32 %8, %9, %4:m0 attr0.x
//! =>
//! s1: %0:m0 = p_parallelcopy %4
//! v1: %9 = v_interp_p1_f32 %7, %0:m0 attr0.x
//! v1: %10 = v_interp_p2_f32 %8, %9, %0:m0 attr0.x
//! ```
//!
//! Afterwards a temporary in SCC is read only as SCC, in its own block, before anything else writes
//! SCC. m0 holds no temporaries at all.

use core_session::{PassInfo, pass};
use gcn_isa::{Format, Opcode, Reg};
use rustc_hash::FxHashMap;

use crate::properties::MASKED;
use crate::writer::Writer;
use crate::{
    BlockId, BlockKind, BlockMap, Definition, Instruction, Operand, Program, Temp, TempMap, Value,
};

pub const PASS: PassInfo = pass!(
    "lower_special_registers",
    "Saves or recomputes conditions that do not survive in SCC until their use, and sets \
     m0 only when it must change."
)
.ends(&[MASKED]);

pub fn run(program: &mut Program) -> bool {
    let conditions = Conditions::new(program);
    let mut lowering = Lowering { conditions, writer: Writer::new(program), scc: None, m0: None };
    let mut m0_after = program.block_map(None);
    for block in program.block_ids() {
        lowering.scc = None;
        lowering.m0 = m0_on_entry(program, block, &m0_after);
        if program[block].instructions.iter().any(needs_lowering) {
            lowering.rewrite(program, block);
        }
        m0_after[block] = lowering.m0;
    }
    true
}

fn needs_lowering(instr: &Instruction) -> bool {
    instr.operands.iter().any(|operand| matches!(operand.reg, Some(Reg::SCC | Reg::M0)))
        || scc_after(instr).is_some()
}

/// What is known about the temporaries that are defined in SCC.
struct Conditions {
    /// Whether it is read from SCC while still there.
    read_in_place: TempMap<bool>,
    needs_sgpr: TempMap<bool>,
    /// Comparisons, which are cheaper to repeat than to save and test.
    comparisons: FxHashMap<Temp, Instruction>,
}

impl Conditions {
    /// Follows the contents of SCC just as the rewriting will.
    fn new(program: &Program) -> Self {
        let mut read_in_place = program.temps.map(false);
        let mut needs_sgpr = program.temps.map(false);
        let mut comparisons = FxHashMap::default();
        for block in program.blocks.values() {
            let mut in_scc = [None; 2];
            for instr in &block.instructions {
                for operand in &instr.operands {
                    let wants_scc = operand.reg == Some(Reg::SCC);
                    let is_there = wants_scc && in_scc.contains(&Some(operand.value));
                    if wants_scc && !is_there {
                        in_scc = [Some(operand.value), None];
                    }
                    let Some(temp) = operand.temp() else { continue };
                    if is_there {
                        read_in_place[temp.id()] = true;
                    } else if !wants_scc || !comparisons.contains_key(&temp) {
                        needs_sgpr[temp.id()] = true;
                    }
                }
                if let Some(scc) = scc_after(instr) {
                    in_scc = scc.stands_for;
                }
                let is_repeatable =
                    instr.format() == Some(Format::Sopc) && !instr.depends_on_exec();
                if is_repeatable && let Some(result) = instr.result() {
                    comparisons.insert(result, instr.clone());
                }
            }
        }
        Self { read_in_place, needs_sgpr, comparisons }
    }
}

/// The contents of SCC.
#[derive(Clone, Copy)]
struct Scc {
    /// The values that are non-zero exactly if SCC is set: the condition, and the result of an
    /// instruction that tests its own.
    stands_for: [Option<Value>; 2],
    /// An operand that reads it.
    operand: Operand,
}

/// None if the instruction leaves SCC alone.
fn scc_after(instr: &Instruction) -> Option<Scc> {
    let operand = instr.definitions.iter().find(|result| result.reg == Some(Reg::SCC))?.read();
    let tested = if instr.tests_its_result() { instr.result() } else { None };
    Some(Scc { stands_for: [Some(operand.value), tested.map(Value::Temp)], operand })
}

/// The value that m0 holds on every path into the block.
fn m0_on_entry(
    program: &Program,
    block: BlockId,
    m0_after: &BlockMap<Option<Value>>,
) -> Option<Value> {
    let mut forward_preds = program[block].linear_preds.iter().filter(|&&pred| pred < block);
    let value = m0_after[*forward_preds.next()?]?;
    if forward_preds.any(|&pred| m0_after[pred] != Some(value)) {
        return None;
    }
    // The back edges bring the same, unless the loop wants something else in m0.
    if program[block].is(BlockKind::LOOP_HEADER) {
        let body = program.loop_blocks(block).iter().flat_map(|block| &block.instructions);
        let mut operands = body.flat_map(|instr| &instr.operands);
        if operands.any(|operand| operand.reg == Some(Reg::M0) && operand.value != value) {
            return None;
        }
    }
    Some(value)
}

struct Lowering {
    conditions: Conditions,
    writer: Writer,
    scc: Option<Scc>,
    m0: Option<Value>,
}

impl Lowering {
    fn rewrite(&mut self, program: &mut Program, block: BlockId) {
        for mut instr in self.writer.start(&mut program[block]) {
            self.writer.origin = instr.id;
            for operand in &mut instr.operands {
                match operand.reg {
                    Some(Reg::SCC) => *operand = self.bring_into_scc(program, operand.value),
                    Some(Reg::M0) => *operand = self.bring_into_m0(*operand),
                    _ => {}
                }
            }
            if let Some(scc) = scc_after(&instr)
                && let Some(condition) = scc.operand.temp()
            {
                self.scc = Some(scc);
                self.define_condition(program, instr, condition);
            } else {
                self.writer.keep(instr);
            }
        }
        self.writer.finish(&mut program[block]);
    }

    fn bring_into_m0(&mut self, operand: Operand) -> Operand {
        let m0 = Definition::register(Reg::M0, 1);
        if self.m0 != Some(operand.value) {
            self.m0 = Some(operand.value);
            self.writer.add(Instruction::copy(m0, operand.unfixed()));
        }
        m0.read()
    }

    fn bring_into_scc(&mut self, program: &mut Program, value: Value) -> Operand {
        if let Some(scc) = self.scc
            && scc.stands_for.contains(&Some(value))
        {
            return scc.operand;
        }
        let operand = Operand { value, ..Operand::ZERO };
        let comparison = operand.temp().and_then(|temp| self.conditions.comparisons.get(&temp));
        let mut test = match comparison {
            Some(comparison) => comparison.clone(),
            None => Instruction::new(Opcode::s_cmp_lg_u32, &[operand, Operand::ZERO]),
        };
        let result = program.temps.scc();
        test.definitions.clear();
        self.writer.add(test.defining(result));
        self.scc = Some(Scc { stands_for: [Some(value), None], operand: result.read() });
        result.read()
    }

    /// Writes an instruction that defines `condition` in SCC.
    fn define_condition(&mut self, program: &mut Program, mut instr: Instruction, condition: Temp) {
        if !self.conditions.needs_sgpr[condition.id()] {
            // A comparison that is repeated at each of its uses is not needed here.
            let is_comparison = instr.format() == Some(Format::Sopc);
            if !is_comparison || self.conditions.read_in_place[condition.id()] {
                self.writer.keep(instr);
            }
            return;
        }
        // The copy in an SGPR takes over the old name, so its readers need not change.
        let renamed = program.temps.scc();
        for definition in instr.definitions.iter_mut().filter(|old| old.reg == Some(Reg::SCC)) {
            *definition = renamed;
        }
        if let Some(scc) = &mut self.scc {
            scc.operand = renamed.read();
        }
        self.writer.keep(instr);
        let save =
            Instruction::new(Opcode::s_cselect_b32, &[1.into(), Operand::ZERO, renamed.read()]);
        self.writer.add(save.defining(condition));
    }
}
