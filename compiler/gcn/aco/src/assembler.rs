//! Encodes the finished program, resolves its branches, and marks its last export as done.

use core_listing::InstrId;
use core_pipeline::executable::gcn::HwStage;
use core_session::{PassInfo, pass};
use core_source::Diagnostic;
use gcn_isa::immediate::export_target;
use gcn_isa::{Fields, Opcode, Operand as MachineOperand, Reg};

use crate::legality::{encode_constant, source_type};
use crate::{Attributes, BlockId, BlockKind, Instruction, Operand, Program, Value};

pub const PASS: PassInfo = pass!(
    "assemble",
    "Encodes each instruction, resolves branches, and sets done on the last export of export_end."
)
.with_role(core_session::PassRole::Assembler);

/// Constant data lies at least this many words after the code that finds it. A smaller offset would be an inline
/// constant in LLVM's eyes, and its assembler would give other bytes.
const MIN_DATA_DISTANCE: usize = 17;

/// Machine code, with what a listing needs to trace it back.
pub struct Assembly {
    pub words: Vec<u32>,
    /// How many of the words are instructions; constant data follows.
    pub code_words: usize,
    /// Each instruction's first word.
    pub starts: Vec<(usize, InstrId)>,
    /// The SGPRs and VGPRs that the code names, up to the highest.
    pub sgprs: u32,
    pub vgprs: u32,
    pub block_starts: Vec<usize>,
}

impl Assembly {
    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

/// Sets `done` on the last position or pixel export of each `export_end` block. False if there is none.
pub fn finish_exports(program: &mut Program) -> bool {
    let is_pixel = matches!(program.config.stage, HwStage::Pixel | HwStage::PixelEpilog);
    let has_valid_mask = is_pixel && program.chip.has_export_valid_mask;
    let mut found = false;
    for block in program.blocks.iter_mut().filter(|block| block.is(BlockKind::EXPORT_END)) {
        let last = block.instructions.iter_mut().rev().find_map(|instr| match &mut instr.fields {
            Fields::Export(export)
                if is_pixel
                    || (export_target::POS0..export_target::PRIM).contains(&export.target) =>
            {
                Some(export)
            }
            _ => None,
        });
        if let Some(export) = last {
            (export.done, export.valid_mask, found) = (true, has_valid_mask, true);
        }
    }
    found
}

pub fn assemble(program: &Program) -> Result<Assembly, Diagnostic> {
    let named = program
        .instructions()
        .flat_map(|instr| instr.definitions.iter().map(|result| result.range().end as u32));
    let launched = program.config.args.iter().map(|argument| {
        let first = if argument.file == core_pipeline::executable::gcn::RegisterFile::Vector {
            256
        } else {
            0
        };
        first + u32::from(argument.register) + u32::from(argument.dwords)
    });
    let (sgprs, vgprs) = named.chain(launched).fold((0, 0), |(sgprs, vgprs), end| match end {
        _ if end <= program.chip.sgpr_limit.into() => (end.max(sgprs), vgprs),
        _ => (sgprs, end.saturating_sub(256).max(vgprs)),
    });
    let mut encoder = Encoder {
        program,
        spare: Reg(sgprs.next_multiple_of(2) as u16),
        is_long: Vec::new(),
        output: Output::default(),
    };
    while !encoder.encode_all()? {}
    let Output { mut words, starts, block_starts, relocations, .. } = encoder.output;
    let code_words = words.len();
    if let Some(&(last, _)) = relocations.last() {
        words.resize(code_words.max(last + MIN_DATA_DISTANCE).next_multiple_of(4), 0);
        let data = words.len();
        for &(counter, literal) in &relocations {
            words[literal] = words[literal].wrapping_add(4 * (data - counter) as u32);
        }
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        words.extend(program.constant_data.chunks(4).map(word));
    }
    let has_long_jump = encoder.is_long.contains(&true);
    let sgprs = if has_long_jump { u32::from(encoder.spare.0) + 2 } else { sgprs };
    Ok(Assembly { words, code_words, starts, sgprs, vgprs, block_starts })
}

#[derive(Default)]
struct Output {
    words: Vec<u32>,
    starts: Vec<(usize, InstrId)>,
    block_starts: Vec<usize>,
    /// For each branch, the word to patch and its target.
    branches: Vec<(usize, BlockId)>,
    /// For each address of constant data: the word that `s_getpc_b64` points at, and the literal that is added.
    relocations: Vec<(usize, usize)>,
    /// The word after the latest `s_getpc_b64`.
    counter: usize,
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
    /// False if more branches have turned out to be long, so that it must be done again.
    fn encode_all(&mut self) -> Result<bool, Diagnostic> {
        self.output = Output::default();
        for block in &self.program.blocks {
            self.output.block_starts.push(self.output.words.len());
            for instr in &block.instructions {
                let is_long = self.is_long.get(self.output.branches.len()) == Some(&true);
                match instr.target() {
                    Some(target) if is_long => self.long_jump(instr, target)?,
                    target => {
                        self.output
                            .branches
                            .extend(target.map(|target| (self.output.words.len(), target)));
                        let literal = (self.output.counter, self.output.words.len() + 1);
                        self.output
                            .relocations
                            .extend(instr.has(Attributes::RELOCATED).then_some(literal));
                        if instr.is(Opcode::s_getpc_b64) {
                            self.output.counter = self.output.words.len() + 1;
                        }
                        self.push(
                            instr.id,
                            &to_machine(instr)
                                .ok_or_else(|| self.error(instr.id, instr.op.name()))?,
                        )?;
                    }
                }
            }
        }
        Ok(self.resolve_branches())
    }

    fn error(&self, id: InstrId, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(core_source::Severity::Invalid, format!("the assembler was given {what}"))
            .at(self.program.trace.span(id))
    }

    fn push(&mut self, id: InstrId, instruction: &gcn_isa::Instruction) -> Result<(), Diagnostic> {
        self.output.starts.push((self.output.words.len(), id));
        gcn_isa::encode(instruction, self.program.chip, &mut self.output.words)
            .map_err(|error| self.error(id, format_args!("an illegal instruction: {error}")))
    }

    /// Adds the distance to the program counter, stepping over all that unless the branch is taken.
    fn long_jump(&mut self, branch: &Instruction, target: BlockId) -> Result<(), Diagnostic> {
        const WORDS: u16 = 5;
        let (address, low) =
            (MachineOperand::Reg(self.spare, 2), MachineOperand::Reg(self.spare, 1));
        let high = MachineOperand::Reg(Reg(self.spare.0 + 1), 1);
        let is_backward = target.index() < self.output.block_starts.len();
        let sign = MachineOperand::constant32(if is_backward { u32::MAX } else { 0 });
        let plain = |opcode, results: &[_], sources: &[_]| {
            gcn_isa::Instruction::new(opcode, results, sources, Fields::None)
        };
        if let Some(opposite) = branch.opcode().and_then(opposite_branch) {
            self.push(
                branch.id,
                &gcn_isa::Instruction::new(opposite, &[], &[], Fields::Imm(WORDS)),
            )?;
        }
        self.push(branch.id, &plain(Opcode::s_getpc_b64, &[address], &[]))?;
        self.output.branches.push((self.output.words.len(), target));
        self.push(
            branch.id,
            &plain(Opcode::s_add_u32, &[low], &[low, MachineOperand::Literal(0)]),
        )?;
        self.push(branch.id, &plain(Opcode::s_addc_u32, &[high], &[high, sign]))?;
        self.push(branch.id, &plain(Opcode::s_setpc_b64, &[], &[address]))
    }

    fn resolve_branches(&mut self) -> bool {
        let Output { words, block_starts, branches, .. } = &mut self.output;
        self.is_long.resize(branches.len(), false);
        let mut all_reach = true;
        for (&(at, target), is_long) in branches.iter().zip(&mut self.is_long) {
            let distance = block_starts[target.index()] as i64 - at as i64;
            match i16::try_from(distance - 1) {
                _ if *is_long => words[at + 1] = (4 * distance) as u32,
                Ok(short) => words[at] |= u32::from(short as u16),
                Err(_) => (*is_long, all_reach) = (true, false),
            }
        }
        all_reach
    }
}

pub fn opposite_branch(opcode: Opcode) -> Option<Opcode> {
    use Opcode::*;
    let pairs = [
        (s_cbranch_scc0, s_cbranch_scc1),
        (s_cbranch_vccz, s_cbranch_vccnz),
        (s_cbranch_execz, s_cbranch_execnz),
    ];
    pairs
        .into_iter()
        .flat_map(|(a, b)| [(a, b), (b, a)])
        .find(|pair| pair.0 == opcode)
        .map(|pair| pair.1)
}

/// None for a pseudo-instruction or an operand without a register.
fn to_machine(instr: &Instruction) -> Option<gcn_isa::Instruction> {
    let opcode = instr.opcode()?;
    let source = |(index, operand): (usize, &Operand)| match operand.value {
        Value::Undefined(_) | Value::Label(_) => Some(MachineOperand::Off),
        Value::Constant(offset) if instr.has(Attributes::RELOCATED) => {
            Some(MachineOperand::Literal(offset))
        }
        Value::Constant(_) | Value::WideConstant(_) => {
            encode_constant(*operand, source_type(opcode, index))
        }
        Value::Temp(_) | Value::Register(_) => {
            Some(MachineOperand::Reg(operand.reg?, operand.size() as u8))
        }
    };
    let mut machine = gcn_isa::Instruction::new(opcode, &[], &[], instr.fields);
    for operand in instr.operands.iter().enumerate() {
        machine.srcs.push(source(operand)?);
    }
    for result in &instr.definitions {
        machine.defs.push(MachineOperand::Reg(result.reg?, result.size() as u8));
    }
    if let Fields::Export(export) = &mut machine.fields {
        let channels = if export.compressed { [0b0011, 0b1100, 0, 0] } else { [1, 2, 4, 8] };
        let absent =
            instr.operands.iter().zip(channels).filter(|(operand, _)| operand.is_undefined());
        absent.for_each(|(_, bits)| export.enabled &= !bits);
    }
    Some(machine)
}
