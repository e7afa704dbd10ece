//! Builds a program instruction by instruction. The crate's documentation says what it expects.
//!
//! Instruction selection says what it wants computed, and the builder sees to the rest: `legalize`
//! copies operands to where an encoding can read them, and `branches` and `loops` make the blocks
//! of structured control flow.

mod blocks;
mod branches;
mod lanes;
mod legalize;
mod loops;
mod regions;
mod vectors;

use core_listing::{InstrId, Trace};
use core_pipeline::executable::gcn::{Arg, Argument, HwStage, RegisterFile};
use core_pipeline::{Part, Target};
use gcn_isa::{Chip, Fields, Flags, Format, Opcode, Reg, Type};

use blocks::Cursor;
pub use blocks::PhiType;
pub(crate) use lanes::{NO_EXPORT_WAIT, quad_broadcast};
use regions::{Frame, Region};

use crate::{
    Attributes, Barrier, Block, BlockId, BlockKind, Definition, Instruction, Operand, Program,
    Pseudo, RegClass, Storage, Temp,
};

/// The first block is often the whole program.
const USUAL_LENGTH: usize = 256;

pub struct Builder {
    pub program: Program,
    /// Marks the instructions that follow as [`Attributes::PRECISE`].
    pub precise: bool,
    /// What the instructions that follow derive their ids from.
    origin: InstrId,
    cursor: Cursor,
    /// The branches and loops that are open, the innermost last.
    frames: Vec<Frame>,
    /// The side of an `if` or the body of a loop that is being built.
    region: Region,
}

impl Builder {
    /// Set `program.config.stage` before the first instruction.
    pub fn new(target: Target, wave_size: u8, parts: Vec<Part>, trace: Trace) -> Self {
        let origin = trace.abi("launch");
        let mut program = Program::new(target, wave_size, parts, trace);
        let mut instructions = Vec::with_capacity(USUAL_LENGTH);
        instructions.extend([
            Instruction::new(Pseudo::Start, &[]).with_id(origin),
            Instruction::new(Pseudo::LogicalStart, &[]),
        ]);
        let entry = Block { kind: BlockKind::TOP_LEVEL, instructions, ..Block::default() };
        let cursor = Cursor::Logical(program.blocks.push(entry));
        Self {
            program,
            precise: false,
            origin,
            cursor,
            frames: Vec::new(),
            region: Region::default(),
        }
    }

    /// The instructions that follow get ids derived from `origin`.
    pub fn set_origin(&mut self, origin: InstrId) {
        self.origin = origin;
    }

    pub fn origin(&self) -> InstrId {
        self.origin
    }

    pub fn chip(&self) -> &'static Chip {
        self.program.chip
    }

    pub fn lane_mask(&self) -> RegClass {
        self.program.wave.mask()
    }

    pub fn exec(&self) -> Operand {
        self.program.wave.exec()
    }

    pub fn temp(&mut self, class: RegClass) -> Temp {
        self.program.temps.make(class)
    }

    /// Declares a launch value, at any time, and lists it in `program.config.args`, which nothing
    /// else may change.
    ///
    /// Scratch memory needs [`Arg::ScratchOffset`] and either [`Arg::ScratchBase`] or
    /// [`Arg::RingTable`] before GFX11.
    pub fn argument(&mut self, arg: Arg, class: RegClass, reg: Reg) -> Temp {
        let temp = self.temp(class);
        let file = if reg.is_vgpr() { RegisterFile::Vector } else { RegisterFile::Scalar };
        self.program.config.args.push(Argument {
            arg,
            file,
            register: reg.index() as u16,
            dwords: class.size() as u8,
        });
        let start = &mut self.program[BlockId::ENTRY].instructions[0];
        start.definitions.push(Definition::from(temp).fixed(reg));
        temp
    }

    /// Emits `opcode` and returns its result. That of `s_cmp` is a uniform boolean.
    pub fn op(&mut self, opcode: Opcode, class: RegClass, operands: &[Operand]) -> Temp {
        self.value(Instruction::new(opcode, operands), class)
    }

    pub fn op_with(
        &mut self,
        opcode: Opcode,
        class: RegClass,
        operands: &[Operand],
        fields: Fields,
    ) -> Temp {
        self.value(Instruction::new(opcode, operands).with_fields(fields), class)
    }

    /// Like [`op`](Self::op), and also returns the carry mask, or SCC as a uniform boolean.
    pub fn op_with_carry(
        &mut self,
        opcode: Opcode,
        class: RegClass,
        operands: &[Operand],
    ) -> (Temp, Temp) {
        let carry_class =
            if opcode.has(Flags::WRITES_SCC) { RegClass::S1 } else { self.lane_mask() };
        let result = self.temp(class);
        let carry = self.temp(carry_class);
        self.emit(Instruction::new(opcode, operands).defining(result).defining(carry));
        (result, carry)
    }

    /// Emits the form of a scalar `_b64` opcode that takes and gives lane masks.
    pub fn mask_op(&mut self, wide: Opcode, operands: &[Operand]) -> Temp {
        self.op(self.program.wave.op(wide), self.lane_mask(), operands)
    }

    /// Emits an instruction with a new result.
    pub fn value(&mut self, instr: Instruction, class: RegClass) -> Temp {
        let result = self.temp(class);
        self.emit(instr.defining(result));
        result
    }

    /// Emits an instruction after making it legal. Code that no lane can reach is dropped.
    ///
    /// - `v_add_u32` and `v_sub_u32` work on GFX8 too, and so do `scratch_load` and
    ///   `scratch_store`.
    /// - An image instruction takes its addresses one dword at a time.
    /// - A constant offset operand of a scalar load moves into its fields.
    /// - In a pixel shader, sampling gets [`Attributes::NEEDS_WQM`] and stores get
    ///   [`Attributes::DISABLE_WQM`].
    /// - A load with `tfe` takes a zeroed vector as its data operand.
    pub fn emit(&mut self, mut instr: Instruction) {
        if !self.is_reachable() {
            return;
        }
        if self.precise && instr.is_valu() {
            instr.attributes |= Attributes::PRECISE;
        }
        if let Some(opcode) = instr.opcode() {
            if opcode.info().format == Format::Scratch {
                instr.storage = Storage::SCRATCH;
                if !opcode.exists_on(self.chip())
                    && let Some(dwords) = legalize::vector_size(&instr)
                {
                    self.split_scratch_access(&instr, dwords);
                    return;
                }
            }
            if self.program.config.stage == HwStage::Pixel {
                instr.attributes |= helper_lane_needs(&instr, opcode);
            }
            self.legalize(&mut instr, opcode);
            self.add_hidden_definitions(&mut instr);
        }
        if instr.needs_active_lane() {
            self.skip_if_no_lane_is_active();
        }
        self.push(instr);
    }

    /// Appends an instruction as it is, even to a block that no lane passes.
    fn push(&mut self, instr: Instruction) {
        if let Some(block) = self.cursor.block() {
            let id = self.program.trace.derive(self.origin);
            self.program[block].instructions.push(instr.with_id(id));
        }
    }

    /// Adds the carry and the SCC that the opcode writes, even if the caller has no use for them.
    fn add_hidden_definitions(&mut self, instr: &mut Instruction) {
        let Some(info) = instr.opcode().map(Opcode::info) else { return };
        let writes_carry = info.defs.get(1) == Some(&Type::Mask);
        if writes_carry && instr.definitions.len() == 1 {
            instr.definitions.push(self.temp(self.lane_mask()).into());
        }
        if info.flags.contains(Flags::WRITES_SCC) {
            match instr.definitions.get_mut(info.defs.len()) {
                Some(definition) => definition.reg = Some(Reg::SCC),
                None => instr.definitions.push(self.program.temps.scc()),
            }
        }
    }

    pub fn barrier(&mut self, barrier: Barrier) {
        self.emit(Instruction::new(Pseudo::Barrier(barrier), &[]));
    }

    /// The 64-bit address of byte `offset` of `program.constant_data`.
    pub fn constant_address(&mut self, offset: u32) -> Temp {
        let address = self.temp(RegClass::S2);
        let scc = self.program.temps.scc();
        let instr = Instruction::new(Pseudo::ConstantAddress, &[offset.into()]);
        self.emit(instr.defining(address).defining(scc));
        address
    }

    /// Marks the current block as one that holds the program's last exports.
    ///
    /// The exports must follow without control flow in between, or have just been emitted.
    pub fn mark_export_end(&mut self) {
        self.skip_if_no_lane_is_active();
        self.mark(BlockKind::EXPORT_END);
    }

    fn mark(&mut self, kind: BlockKind) {
        if let Some(block) = self.cursor.block() {
            self.program[block].kind |= kind;
        }
    }

    /// Jumps to a 64-bit `address` with each argument in its register.
    pub fn jump_to_epilog(&mut self, address: Operand, arguments: &[(Operand, Reg)]) {
        let address = self.as_uniform(address);
        let mut jump = Instruction::new(Pseudo::JumpToEpilog, &[address]);
        for &(value, reg) in arguments.iter().filter(|(value, _)| !value.is_undefined()) {
            let value = if reg.is_vgpr() { value } else { self.as_uniform(value) };
            jump.operands.push(value);
            jump.definitions.push(Definition::register(reg, value.size()));
        }
        self.emit(jump);
    }

    /// The finished program. It ends in `s_endpgm` if `with_endpgm`, and otherwise in the jump to
    /// its epilog.
    pub fn finish(mut self, with_endpgm: bool) -> Program {
        self.end_logical_part();
        self.mark(BlockKind::UNIFORM);
        if with_endpgm {
            self.push(Instruction::new(Opcode::s_endpgm, &[]));
        }
        self.program
    }
}

/// Whether an instruction of a pixel shader needs the helper lanes, or must do without them.
fn helper_lane_needs(instr: &Instruction, opcode: Opcode) -> Attributes {
    let has_explicit_lod = opcode.has(Flags::LOD | Flags::LOD_ZERO | Flags::GRADIENTS);
    if instr.samples() && !has_explicit_lod {
        // The level of detail comes from the differences between the quad's coordinates.
        Attributes::NEEDS_WQM
    } else if instr.writes_memory() && instr.storage != Storage::SCRATCH {
        // A helper must have no effect that others can see.
        Attributes::DISABLE_WQM
    } else {
        Attributes::empty()
    }
}
