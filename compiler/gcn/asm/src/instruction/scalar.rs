//! Scalar arithmetic, branches and the other instructions that control a wave.

use gcn_isa::{Action, Fields, Flags, Format, Instruction, Opcode, Type};

use crate::Result;
use crate::expression::Certainty;
use crate::parser::{ANY_16_BITS, Parser};
use crate::program::WORD_BYTES;
use crate::tokens::Kind;

/// Whether the source at `index` is the literal that some multiply-adds always have.
pub fn is_always_literal(opcode: Opcode, index: usize) -> bool {
    index == 1 && opcode.has(Flags::LITERAL_1) || index == 2 && opcode.has(Flags::LITERAL_2)
}

impl Parser<'_, '_> {
    pub(super) fn scalar(&mut self, opcode: Opcode) -> Result<Instruction> {
        let mut instruction = Instruction::new(opcode, &[], &[], Fields::None);
        let format = opcode.info().format;
        if matches!(opcode, Opcode::s_setreg_b32 | Opcode::s_setreg_imm32_b32) {
            // The hardware register is their destination, so it comes first.
            instruction.fields = Fields::Imm(self.immediate(opcode)?);
            let source = self.next_argument()?;
            instruction.srcs.push(match opcode {
                Opcode::s_setreg_b32 => source.sgprs(1)?,
                _ => source.literal(Type::B32)?,
            });
            return Ok(instruction);
        }
        self.scalar_operands(&mut instruction)?;
        if format == Format::Sopk || opcode == Opcode::s_sendmsg_rtn_b64 {
            self.expect(",")?;
        } else if format != Format::Sopp {
            return Ok(instruction);
        }
        instruction.fields = Fields::Imm(self.immediate(opcode)?);
        Ok(instruction)
    }

    fn scalar_operands(&mut self, instruction: &mut Instruction) -> Result {
        let opcode = instruction.opcode;
        let info = opcode.info();
        if let Some(&ty) = info.defs.first() {
            instruction.defs.push(self.argument()?.sgprs(self.machine.dwords(ty))?);
        }
        let written = info.srcs.len() - usize::from(opcode.has(Flags::TIED));
        for (index, &ty) in info.srcs[..written].iter().enumerate() {
            let is_first = index == 0 && info.defs.is_empty();
            let argument = if is_first { self.argument()? } else { self.next_argument()? };
            let dwords = self.machine.dwords(ty);
            let source = if info.format == Format::Sopk {
                argument.sgprs(dwords)?
            } else if is_always_literal(opcode, index) {
                argument.literal(ty)?
            } else {
                argument.scalar_source(ty, dwords)?
            };
            instruction.srcs.push(source);
        }
        if opcode.has(Flags::TIED) {
            instruction.srcs.push(instruction.def(0));
        }
        Ok(())
    }

    /// The 16-bit operand: a number, or what the opcode has for it in words.
    fn immediate(&mut self, opcode: Opcode) -> Result<u16> {
        use Opcode::*;
        let is_symbolic = self.sees(1, "(") && self.peek(0).is_some_and(|it| it.kind == Kind::Word);
        match opcode {
            _ if opcode.info().action == Action::Branch => self.branch_distance(),
            s_endpgm | s_barrier | s_code_end if self.is_at_end() => Ok(0),
            s_waitcnt if is_symbolic => self.wait_counts(),
            s_waitcnt_depctr if is_symbolic => self.dependency_counts(),
            s_delay_alu if is_symbolic => self.delays(),
            s_sendmsg | s_sendmsg_rtn_b64 if is_symbolic => self.message(),
            s_getreg_b32 | s_setreg_b32 | s_setreg_imm32_b32 if is_symbolic => {
                self.hardware_register()
            }
            _ => Ok(self.number(ANY_16_BITS)? as u16),
        }
    }

    /// In words, from the next instruction. A plain number is that distance itself.
    fn branch_distance(&mut self) -> Result<u16> {
        const WORD: i64 = WORD_BYTES as i64;
        let start = self.here();
        let target = self.expression()?;
        let bytes = target.number.wrapping_sub(self.address as i64 + WORD);
        let problem = match target.labels {
            _ if target.certainty == Certainty::Unknown => return Ok(0),
            0 if ANY_16_BITS.contains(&target.number) => return Ok(target.number as u16),
            1 if bytes % WORD != 0 => "a branch goes to the start of a word",
            1 if let Ok(words) = i16::try_from(bytes / WORD) => return Ok(words as u16),
            0 | 1 => "a branch reaches only 32,768 words back and 32,767 on",
            _ => "expected a label or a distance",
        };
        Err(self.error_since(start, problem))
    }
}
