//! The registers above those that the allocator used, which lowering has to itself.

use gcn_isa::{Opcode, Reg};

use crate::{FIRST_VGPR, Instruction, Program, Pseudo, REGISTER_COUNT};

/// The number after that of v255.
const END_OF_VGPRS: u16 = REGISTER_COUNT as u16;

#[derive(Clone, Copy)]
pub struct Spare {
    /// Four aligned SGPRs for GFX8's scratch descriptor.
    pub descriptor: Reg,
    /// For breaking a cycle of copies.
    pub sgpr: Reg,
    /// One that was on offer but is never used, and so costs no wave.
    pub vgpr: Option<Reg>,
    /// Like ACO's linear VGPRs, the reserved ones take the top of what the wave can have.
    first_reserved: Reg,
    reserved_count: u16,
}

impl Spare {
    pub fn above_allocation(program: &Program) -> Self {
        let mut sgprs_end = 0;
        let mut vgprs_end = FIRST_VGPR as u16;
        for instr in program.instructions() {
            for definition in &instr.definitions {
                if definition.temp().is_none() && !instr.is(Pseudo::JumpToEpilog) {
                    continue;
                }
                // vcc and SCC lie between the files, and so move neither end.
                let end = definition.range().end as u16;
                if end <= Reg::VCC.0 {
                    sgprs_end = sgprs_end.max(end);
                } else {
                    vgprs_end = vgprs_end.max(end);
                }
            }
        }
        let descriptor = Reg(sgprs_end.next_multiple_of(4));
        let has_descriptor =
            program.config.scratch_bytes > 0 && !Opcode::scratch_load_dword.exists_on(program.chip);
        let sgpr = Reg(if has_descriptor { descriptor.0 + 4 } else { sgprs_end });
        let offer_end = FIRST_VGPR as u16 + program.offered_vgprs;
        Self {
            descriptor,
            sgpr,
            vgpr: (vgprs_end < offer_end).then_some(Reg(vgprs_end)),
            first_reserved: Reg(vgprs_end.max(offer_end)),
            reserved_count: program.reserved_vgprs,
        }
    }

    /// Where [`Program::reserved_vgpr`] number `index` has gone. They still count downwards.
    pub fn reserved_vgpr(self, index: u16) -> Reg {
        Reg(self.first_reserved.0 + self.reserved_count - 1 - index)
    }

    /// Moves the reserved VGPRs that `instr` names down from the top of the file, so that the wave
    /// needs fewer.
    pub fn relocate(self, instr: &mut Instruction) {
        let reads = instr.operands.iter_mut().filter_map(|operand| operand.reg.as_mut());
        let writes = instr.definitions.iter_mut().filter_map(|result| result.reg.as_mut());
        for reg in reads.chain(writes) {
            if reg.0 + self.reserved_count >= END_OF_VGPRS {
                *reg = self.reserved_vgpr(END_OF_VGPRS - 1 - reg.0);
            }
        }
    }
}
