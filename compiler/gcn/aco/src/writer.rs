//! Collects the new instructions of a block while a pass rewrites it.
//!
//! A pass calls [`Writer::start`] on a block, hands back each old instruction that it keeps, adds
//! new ones in between, and ends with [`Writer::finish`].

use core_listing::{InstrId, Trace};
use gcn_isa::{Flags, Opcode, Reg};

use crate::{
    Block, Cfg, Definition, Instruction, Operand, Program, Pseudo, RegClass, Temp, Temps, Wave,
};

pub struct Writer {
    pub instructions: Vec<Instruction>,
    /// The instruction that the new ones derive from.
    pub origin: InstrId,
    pub wave: Wave,
    trace: Trace,
}

impl Writer {
    pub fn new(program: &Program) -> Self {
        Self {
            instructions: Vec::new(),
            origin: InstrId::default(),
            wave: program.wave,
            trace: program.trace.clone(),
        }
    }

    /// Takes a block's instructions, to be replaced with those of [`finish`](Self::finish).
    ///
    /// The block keeps its buffer. New ones for each pass would scatter a large program's blocks
    /// over the heap.
    pub fn start(&mut self, block: &mut Block) -> Vec<Instruction> {
        let mut old = Vec::new();
        old.append(&mut block.instructions);
        self.instructions = std::mem::take(&mut block.instructions);
        old
    }

    pub fn finish(&mut self, block: &mut Block) {
        block.instructions = std::mem::take(&mut self.instructions);
    }

    /// Moves what has been written to the end of a block that is not being rewritten.
    pub fn flush(&mut self, block: &mut Block, cfg: Cfg) {
        block.insert_at_end(cfg, self.instructions.drain(..));
    }

    /// Adds an instruction that already has an id.
    pub fn keep(&mut self, instr: Instruction) {
        self.instructions.push(instr);
    }

    /// Adds a new instruction, with an id derived from `origin`.
    pub fn add(&mut self, instr: Instruction) {
        self.instructions.push(instr.with_id(self.trace.derive(self.origin)));
    }

    /// Adds a machine instruction on allocated registers, with the definitions of SCC and exec that
    /// it implies.
    pub fn machine(&mut self, opcode: Opcode, result: Definition, operands: &[Operand]) {
        let mut instr = Instruction::new(opcode, operands).defining(result);
        if opcode.has(Flags::WRITES_SCC) {
            instr.definitions.push(Definition::register(Reg::SCC, 1));
        }
        if opcode.has(Flags::WRITES_EXEC) {
            instr.definitions.push(self.wave.set_exec());
        }
        self.add(instr);
    }

    /// Adds a scalar `_b64` operation on lane masks, in SSA form, and returns the SCC that it sets.
    pub fn mask_op_into(
        &mut self,
        temps: &mut Temps,
        wide: Opcode,
        result: Definition,
        operands: &[Operand],
    ) -> Operand {
        let scc = temps.scc();
        self.add(Instruction::new(self.wave.op(wide), operands).defining(result).defining(scc));
        scc.read()
    }

    /// The same with a new result, which it returns.
    pub fn mask_op(&mut self, temps: &mut Temps, wide: Opcode, operands: &[Operand]) -> Operand {
        let result = temps.make(self.wave.mask());
        self.mask_op_into(temps, wide, result.into(), operands);
        result.into()
    }

    /// The dwords of a vector.
    pub fn split(&mut self, temps: &mut Temps, vector: Operand) -> Vec<Temp> {
        let class = vector.class().resized(1);
        let parts: Vec<Temp> = (0..vector.size()).map(|_| temps.make(class)).collect();
        let split = Instruction::new(Pseudo::SplitVector, &[vector]);
        self.add(split.defining_all(parts.iter().copied()));
        parts
    }

    /// Copies VGPRs that are the same in all active lanes to SGPRs.
    pub fn read_first_lane(&mut self, temps: &mut Temps, result: Temp, value: Operand) {
        let mut vector = Instruction::new(Pseudo::CreateVector, &[]).defining(result);
        for part in self.split(temps, value) {
            let scalar = temps.make(RegClass::S1);
            let read = Instruction::new(Opcode::v_readfirstlane_b32, &[part.into()]);
            self.add(read.defining(scalar));
            vector.operands.push(scalar.into());
        }
        self.add(vector);
    }

    /// Adds a copy, and returns an operand that reads it.
    pub fn copy(&mut self, result: Temp, value: Operand) -> Operand {
        self.add(Instruction::copy(result, value));
        result.into()
    }
}
