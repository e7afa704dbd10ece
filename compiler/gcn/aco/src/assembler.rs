//! The assembler: encodes the finished program as words, and marks its last export as done.
//!
//! ```example assemble
//! v1: %0:v[0] = v_mov_b32 1.0
//! exp %9:v[0], %9:v[0], %9:v[0], %9:v[0] mrt0
//! s_endpgm
//! =>
//! v_mov_b32_e32 v0, 1.0  // 7e0002f2
//! exp mrt0 v0, v0, v0, v0 done vm  // f800180f 00000000
//! s_endpgm  // bf810000
//! ```
//!
//! A branch holds its distance in 16 bits, and is patched once every block has its address. One
//! that does not reach becomes a long jump of several instructions. That moves the code after it,
//! so encoding starts again until all branches reach.

use core_listing::InstrId;
use core_pipeline::executable::gcn::{HwStage, RegisterFile};
use core_session::{PassInfo, pass};
use core_source::{Diagnostic, Severity};
use cranelift_entity::PrimaryMap;
use gcn_isa::dual::Half;
use gcn_isa::immediate::export_target;
use gcn_isa::{Export, Fields, Opcode, Operand as MachineOperand, Reg};

use crate::legality::{encode_constant, source_type};
use crate::{Attributes, BlockId, BlockKind, FIRST_VGPR, Instruction, Operand, Program, Value};

pub const PASS: PassInfo = pass!(
    "assemble",
    "Encodes each instruction, resolves branches, and sets done on the last export of export_end."
)
.with_role(core_session::PassRole::Assembler);

/// Constant data lies at least this many words after the code that finds it. A smaller offset would
/// be an inline constant in LLVM's eyes, and its assembler would give other bytes.
const MIN_DATA_DISTANCE: usize = 17;
/// Constant data starts at a multiple of this many words.
const DATA_ALIGNMENT: usize = 4;
/// The length of a long jump: four instructions and a literal.
const LONG_JUMP_WORDS: u16 = 5;

/// Machine code, with what a listing needs to trace it back.
pub struct Assembly {
    pub words: Vec<u32>,
    /// How many of the words are instructions; constant data follows.
    pub code_words: usize,
    /// Each instruction's first word.
    pub starts: Vec<(usize, InstrId)>,
    /// Each block's first word.
    pub block_starts: PrimaryMap<BlockId, usize>,
    /// The SGPRs and VGPRs that the code names, up to the highest.
    pub sgprs: u32,
    pub vgprs: u32,
}

impl Assembly {
    /// The words without the constant data.
    pub fn code(&self) -> &[u32] {
        &self.words[..self.code_words]
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

/// Sets `done` on the last position or pixel export of each `export_end` block. False if there is
/// none.
pub fn finish_exports(program: &mut Program) -> bool {
    let is_pixel = matches!(program.config.stage, HwStage::Pixel | HwStage::PixelEpilog);
    let positions = export_target::POS0..export_target::PRIM;
    let mut found = false;
    for block in program.blocks.values_mut().filter(|block| block.is(BlockKind::EXPORT_END)) {
        for instr in block.instructions.iter_mut().rev() {
            if let Fields::Export(export) = &mut instr.fields
                && (is_pixel || positions.contains(&export.target))
            {
                export.done = true;
                export.valid_mask = is_pixel && program.chip.has_export_valid_mask;
                found = true;
                break;
            }
        }
    }
    found
}

pub fn assemble(program: &Program) -> Result<Assembly, Diagnostic> {
    let (mut sgprs, vgprs) = count_registers(program);
    let spare = Reg::sgpr(sgprs.next_multiple_of(2) as u16);
    let mut encoder = Encoder { program, spare, is_long: Vec::new(), output: Output::default() };
    loop {
        encoder.encode_program()?;
        if encoder.resolve_branches() {
            break;
        }
    }
    if encoder.is_long.contains(&true) {
        sgprs = u32::from(spare.0) + 2;
    }

    let code_words = encoder.output.words.len();
    encoder.append_constant_data();
    let Output { words, starts, block_starts, .. } = encoder.output;
    Ok(Assembly { words, code_words, starts, block_starts, sgprs, vgprs })
}

/// The SGPRs and the VGPRs up to the highest that the code or the launch writes.
fn count_registers(program: &Program) -> (u32, u32) {
    let definitions = program.instructions().flat_map(|instr| &instr.definitions);
    count_with_launch(program, definitions.map(|definition| definition.range().end))
}

/// The same, where the registers that the code names stop at `ends`.
pub fn count_with_launch(program: &Program, ends: impl Iterator<Item = usize>) -> (u32, u32) {
    let launched = program.config.args.iter().map(|argument| {
        let file_start = if argument.file == RegisterFile::Vector { FIRST_VGPR } else { 0 };
        file_start + usize::from(argument.register) + usize::from(argument.dwords)
    });

    let mut sgprs = 0;
    let mut vgprs = 0;
    // vcc, exec and the other special registers lie between the two files, and count for neither.
    for end in ends.chain(launched) {
        if end <= program.chip.sgpr_limit.into() {
            sgprs = sgprs.max(end);
        } else if end > FIRST_VGPR {
            vgprs = vgprs.max(end - FIRST_VGPR);
        }
    }
    (sgprs as u32, vgprs as u32)
}

/// One attempt at encoding the program. Positions count words.
#[derive(Default)]
struct Output {
    words: Vec<u32>,
    starts: Vec<(usize, InstrId)>,
    block_starts: PrimaryMap<BlockId, usize>,
    /// For each branch, the instruction to patch and its target.
    branches: Vec<(usize, BlockId)>,
    relocations: Vec<Relocation>,
    /// What the latest `s_getpc_b64` gives: the position after it.
    program_counter: usize,
}

/// A place where the code finds constant data, by adding a literal to the program counter.
struct Relocation {
    program_counter: usize,
    literal: usize,
}

struct Encoder<'a> {
    program: &'a Program,
    /// A pair of SGPRs that nothing else uses.
    spare: Reg,
    /// For each branch, whether an earlier attempt found its target out of reach.
    is_long: Vec<bool>,
    output: Output,
}

impl Encoder<'_> {
    fn encode_program(&mut self) -> Result<(), Diagnostic> {
        self.output = Output::default();
        for block in self.program.blocks.values() {
            self.output.block_starts.push(self.output.words.len());
            for group in block.issue_groups() {
                match group {
                    [first, second] => self.encode_pair(first, second)?,
                    _ => self.encode(&group[0])?,
                }
            }
        }
        Ok(())
    }

    fn encode_pair(&mut self, first: &Instruction, second: &Instruction) -> Result<(), Diagnostic> {
        let chip = self.program.chip;
        let illegal = |obstacle| self.error(first.id, format_args!("an illegal pair: {obstacle}"));
        let half = |instr: &Instruction| {
            let machine = to_machine(instr).ok_or_else(|| self.error(instr.id, instr.op.name()))?;
            Half::new(machine).map_err(illegal)
        };
        let halves = [half(first)?, half(second)?];
        let pair = halves[0].pair(&halves[1], chip).map_err(illegal)?;
        self.output.starts.push((self.output.words.len(), first.id));
        gcn_isa::encode_dual(pair, chip, &mut self.output.words);
        Ok(())
    }

    fn encode(&mut self, instr: &Instruction) -> Result<(), Diagnostic> {
        let position = self.output.words.len();
        if let Some(target) = instr.target() {
            let branch_number = self.output.branches.len();
            if self.is_long.get(branch_number) == Some(&true) {
                return self.long_jump(instr, target);
            }
            self.output.branches.push((position, target));
        }
        if instr.has(Attributes::RELOCATED) {
            let program_counter = self.output.program_counter;
            self.output.relocations.push(Relocation { program_counter, literal: position + 1 });
        }
        if instr.is(Opcode::s_getpc_b64) {
            self.output.program_counter = position + 1;
        }
        let machine = to_machine(instr).ok_or_else(|| self.error(instr.id, instr.op.name()))?;
        self.push(instr.id, &machine)
    }

    fn error(&self, id: InstrId, what: impl std::fmt::Display) -> Diagnostic {
        let message = format!("the assembler was given {what}");
        Diagnostic::new(Severity::Invalid, message).at(self.program.trace.span(id))
    }

    fn push(&mut self, id: InstrId, instruction: &gcn_isa::Instruction) -> Result<(), Diagnostic> {
        self.output.starts.push((self.output.words.len(), id));
        gcn_isa::encode(instruction, self.program.chip, &mut self.output.words)
            .map_err(|error| self.error(id, format_args!("an illegal instruction: {error}")))
    }

    /// Adds the distance to the program counter, stepping over all that unless the branch is taken.
    fn long_jump(&mut self, branch: &Instruction, target: BlockId) -> Result<(), Diagnostic> {
        let id = branch.id;
        let address = MachineOperand::Reg(self.spare, 2);
        let low = MachineOperand::Reg(self.spare, 1);
        let high = MachineOperand::Reg(Reg(self.spare.0 + 1), 1);
        let distance = MachineOperand::Literal(0);
        let is_backward = self.output.block_starts.is_valid(target);
        let sign = MachineOperand::constant32(if is_backward { u32::MAX } else { 0 });
        let plain = |opcode, results: &[_], sources: &[_]| {
            gcn_isa::Instruction::new(opcode, results, sources, Fields::None)
        };

        if let Some(opposite) = branch.opposite_branch() {
            let skip = gcn_isa::Instruction::new(opposite, &[], &[], Fields::Imm(LONG_JUMP_WORDS));
            self.push(id, &skip)?;
        }
        self.push(id, &plain(Opcode::s_getpc_b64, &[address], &[]))?;
        self.output.branches.push((self.output.words.len(), target));
        self.push(id, &plain(Opcode::s_add_u32, &[low], &[low, distance]))?;
        self.push(id, &plain(Opcode::s_addc_u32, &[high], &[high, sign]))?;
        self.push(id, &plain(Opcode::s_setpc_b64, &[], &[address]))
    }

    /// Patches in the distances. False if more branches have turned out to be long.
    fn resolve_branches(&mut self) -> bool {
        let Output { words, block_starts, branches, .. } = &mut self.output;
        self.is_long.resize(branches.len(), false);
        let mut all_reach = true;
        for (&(position, target), is_long) in branches.iter().zip(&mut self.is_long) {
            let distance = block_starts[target] as i64 - position as i64;
            if *is_long {
                // The literal of the addition, in bytes.
                words[position + 1] = (4 * distance) as u32;
            } else if let Ok(from_next_word) = i16::try_from(distance - 1) {
                words[position] |= u32::from(from_next_word as u16);
            } else {
                *is_long = true;
                all_reach = false;
            }
        }
        all_reach
    }

    /// Adds the constant data if the code refers to it, and makes those references relative to the
    /// code.
    fn append_constant_data(&mut self) {
        let Output { words, relocations, .. } = &mut self.output;
        let Some(last) = relocations.last() else { return };
        let earliest = words.len().max(last.program_counter + MIN_DATA_DISTANCE);
        let data_start = earliest.next_multiple_of(DATA_ALIGNMENT);
        words.resize(data_start, 0);
        for &Relocation { program_counter, literal } in relocations.iter() {
            let distance = 4 * (data_start - program_counter) as u32;
            words[literal] = words[literal].wrapping_add(distance);
        }
        for bytes in self.program.constant_data.chunks(4) {
            let mut word = [0; 4];
            word[..bytes.len()].copy_from_slice(bytes);
            words.push(u32::from_le_bytes(word));
        }
    }
}

/// None for a pseudo-instruction or an operand without a register.
pub fn to_machine(instr: &Instruction) -> Option<gcn_isa::Instruction> {
    let opcode = instr.opcode()?;
    let mut machine = gcn_isa::Instruction::new(opcode, &[], &[], instr.fields);
    for (index, &operand) in instr.operands.iter().enumerate() {
        let source = match operand.value {
            Value::Undefined(_) | Value::Label(_) => MachineOperand::Off,
            // However small it is now, it needs a word that can be patched.
            Value::Constant(offset) if instr.has(Attributes::RELOCATED) => {
                MachineOperand::Literal(offset)
            }
            Value::Constant(_) | Value::WideConstant(_) | Value::DoubleConstant(_) => {
                encode_constant(operand, source_type(opcode, index))?
            }
            Value::Temp(_) | Value::Register(_) => {
                MachineOperand::Reg(operand.reg?, operand.size() as u8)
            }
        };
        machine.srcs.push(source);
    }
    for result in &instr.definitions {
        machine.defs.push(MachineOperand::Reg(result.reg?, result.size() as u8));
    }
    if let Fields::Export(export) = &mut machine.fields {
        disable_undefined_channels(export, &instr.operands);
    }
    Some(machine)
}

fn disable_undefined_channels(export: &mut Export, operands: &[Operand]) {
    // A compressed export has two channels of 16 bits in each of two operands.
    let channels_of_operands =
        if export.compressed { [0b0011, 0b1100, 0, 0] } else { [0b0001, 0b0010, 0b0100, 0b1000] };
    for (operand, channels) in operands.iter().zip(channels_of_operands) {
        if operand.is_undefined() {
            export.enabled &= !channels;
        }
    }
}
