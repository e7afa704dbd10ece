//! The questions that passes ask about an instruction before they move, merge or drop it.

use gcn_isa::immediate::message;
use gcn_isa::{Action, Class, Extension, Fields, Flags, Format, Opcode, Reg};

use super::{Attributes, Instruction, Op, Operand, Pseudo, Value};

/// The bits of `s_sendmsg`'s constant that say which message it is.
const MESSAGE_TYPE: u16 = 0xf;

/// The shortest descriptors, those of buffers, have this many dwords. A pointer has two.
const MIN_DESCRIPTOR_SIZE: usize = 4;

/// Each branch with the one that is taken exactly when it is not.
const OPPOSITE_BRANCHES: [(Opcode, Opcode); 3] = [
    (Opcode::s_cbranch_scc0, Opcode::s_cbranch_scc1),
    (Opcode::s_cbranch_vccz, Opcode::s_cbranch_vccnz),
    (Opcode::s_cbranch_execz, Opcode::s_cbranch_execnz),
];

fn is_exec(reg: Option<Reg>) -> bool {
    matches!(reg, Some(Reg::EXEC | Reg::EXEC_HI))
}

impl Instruction {
    /// Runs on the vector ALU; interpolation counts.
    pub fn is_valu(&self) -> bool {
        self.format().is_some_and(|format| format.is_valu() || format == Format::Vintrp)
    }

    pub fn is_salu(&self) -> bool {
        self.class().is_some_and(Class::is_salu)
    }

    pub fn is_alu(&self) -> bool {
        self.is_valu() || self.is_salu()
    }

    pub fn multiplies_matrices(&self) -> bool {
        self.class() == Some(Class::Matrix)
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.op, Op::Pseudo(Pseudo::Phi | Pseudo::BooleanPhi | Pseudo::LinearPhi))
    }

    /// Whether it is what ends a block until `lower_branches`.
    pub fn is_pseudo_branch(&self) -> bool {
        matches!(self.op, Op::Pseudo(Pseudo::Branch | Pseudo::BranchIfZero))
    }

    /// Whether its first source comes from another lane, by the modifier that AMD calls DPP.
    pub fn is_dpp(&self) -> bool {
        matches!(self.valu().extension, Extension::Dpp16(_) | Extension::Dpp8 { .. })
    }

    pub fn writes_memory(&self) -> bool {
        matches!(self.action(), Action::Store(_) | Action::Atomic(_))
    }

    /// Whether it reads an image through a sampler.
    pub fn samples(&self) -> bool {
        self.opcode().is_some_and(Opcode::samples)
    }

    /// Where the descriptor of an allocated memory access is. None if it goes through a pointer.
    pub fn descriptor(&self) -> Option<Reg> {
        let first = self.operands.first()?;
        if first.is_sgpr() && first.size() >= MIN_DESCRIPTOR_SIZE { first.reg } else { None }
    }

    pub fn writes(&self, reg: Reg) -> bool {
        self.definitions.iter().any(|definition| definition.range().contains(&reg.0.into()))
    }

    pub fn reads(&self, reg: Reg) -> bool {
        self.operands.iter().any(|operand| operand.range().contains(&reg.0.into()))
    }

    pub fn writes_exec(&self) -> bool {
        self.definitions.iter().any(|definition| is_exec(definition.reg))
    }

    /// Whether what it does depends on which lanes are active.
    pub fn depends_on_exec(&self) -> bool {
        let reads_implicitly = match self.op {
            // These name their lane, which need not be active.
            Op::Machine(Opcode::v_readlane_b32 | Opcode::v_writelane_b32) => false,
            // A geometry message counts the active lanes.
            Op::Machine(Opcode::s_sendmsg) => {
                matches!(self.fields, Fields::Imm(imm) if imm & MESSAGE_TYPE == message::GS)
            }
            // The code at the other end is unknown.
            Op::Machine(Opcode::s_setpc_b64) | Op::Pseudo(Pseudo::JumpToEpilog) => true,
            Op::Machine(opcode) => {
                let format = opcode.info().format;
                let is_scalar = format.is_salu() || format == Format::Smem;
                !is_scalar || opcode.has(Flags::WRITES_EXEC)
            }
            Op::Pseudo(Pseudo::Discard | Pseudo::Demote | Pseudo::IsHelper | Pseudo::Reduce(_)) => {
                true
            }
            Op::Pseudo(_) => self.definitions.iter().any(|result| result.class().is_vgpr()),
        };
        reads_implicitly || self.operands.iter().any(|operand| is_exec(operand.reg))
    }

    /// Whether it brings one lane's value into an SGPR.
    fn reads_a_lane(&self) -> bool {
        self.has_flag(Flags::SCALAR_RESULT) && !self.opcode().is_some_and(Opcode::is_pseudo_scalar)
    }

    /// Whether running it with no lane active could do harm, or give a scalar result that means
    /// nothing.
    pub(crate) fn needs_active_lane(&self) -> bool {
        matches!(self.class(), Some(Class::Smem | Class::Message | Class::Export | Class::Barrier))
            || self.reads_a_lane()
            || self.multiplies_matrices()
            || matches!(self.op, Op::Pseudo(Pseudo::Reduce(_) | Pseudo::JumpToEpilog))
            || self.is(Opcode::s_setpc_b64)
    }

    /// Whether a lane's result depends on other lanes, so that it means something else under
    /// another exec mask.
    pub fn crosses_lanes(&self) -> bool {
        use Opcode::*;
        match self.op {
            Op::Machine(ds_swizzle_b32 | ds_bpermute_b32 | ds_permute_b32)
            | Op::Machine(v_permlane16_b32 | v_permlanex16_b32 | v_permlane64_b32)
            | Op::Machine(v_writelane_b32)
            | Op::Pseudo(Pseudo::Reduce(_) | Pseudo::Bpermute | Pseudo::IsHelper) => true,
            _ if self.multiplies_matrices() => true,
            _ => self.reads_a_lane() || self.is_dpp() || self.has(Attributes::NEEDS_WQM),
        }
    }

    /// Whether it names a register that holds no temporary, other than by reading exec. SSA form
    /// does not show what such an instruction depends on.
    pub fn uses_reserved_registers(&self) -> bool {
        let is_reserved = |operand: &Operand| {
            matches!(operand.value, Value::Register(_)) && operand.reg != Some(Reg::EXEC)
        };
        self.operands.iter().any(is_reserved) || self.writes_reserved_register()
    }

    fn writes_reserved_register(&self) -> bool {
        self.definitions.iter().any(|definition| definition.temp().is_none())
    }

    /// Whether it must stay even if nothing reads its results.
    pub fn has_side_effects(&self) -> bool {
        self.definitions.is_empty()
            || self.writes_reserved_register()
            || self.writes_memory()
            || self.has(Attributes::VOLATILE)
            || matches!(self.op, Op::Pseudo(Pseudo::Start | Pseudo::InitScratch))
    }

    /// The operand that must share the first definition's registers, because the encoding names
    /// them only once.
    pub fn tied_operand(&self) -> Option<usize> {
        let info = self.opcode()?.info();
        if self.definitions.is_empty() {
            return None;
        }
        let index = match info.format {
            // An accumulator.
            _ if info.flags.contains(Flags::TIED) => info.srcs.len() - 1,
            // The encoding could name another result, but it must keep clear of the factors.
            _ if self.multiplies_matrices() => 2,
            // The data operand, as of an atomic that returns the old value.
            Format::Mimg => 2,
            Format::Mubuf | Format::Mtbuf => 3,
            // The old value of a destination that is written only in part.
            _ if info.flags.contains(Flags::MERGES) => info.srcs.len(),
            _ => return None,
        };
        let is_scalar_accumulator = info.format == Format::Sop2;
        (self.own_operands().get(index)?.is_vgpr() || is_scalar_accumulator).then_some(index)
    }

    /// Whether its result would overwrite a value that is still needed, so that the tied operand
    /// must be a copy. A matrix product needs its factors until it has finished.
    pub(crate) fn loses_tied_operand(&self) -> bool {
        let Some(tied) = self.tied_operand().map(|index| self.operands[index]) else {
            return false;
        };
        let is_factor = self.multiplies_matrices()
            && self.operands[..2].iter().any(|factor| factor.value == tied.value);
        !tied.kill || is_factor
    }

    /// Whether results may be written while operands are still needed, so that they must not share
    /// registers.
    pub fn clobbers_early(&self) -> bool {
        use Pseudo::{Bpermute, InitScratch, Interpolate, Reduce};
        matches!(
            self.op,
            Op::Pseudo(Reduce(_) | Bpermute | Interpolate | InitScratch)
                | Op::Machine(Opcode::v_mad_u64_u32 | Opcode::v_mad_i64_i32)
        )
    }

    /// Whether it sets SCC to whether its 32-bit result is not zero.
    pub fn tests_its_result(&self) -> bool {
        use Opcode::*;
        matches!(
            self.opcode(),
            Some(s_and_b32 | s_or_b32 | s_xor_b32 | s_andn2_b32 | s_not_b32)
                | Some(s_lshl_b32 | s_lshr_b32 | s_bfe_u32)
        )
    }

    /// For a conditional machine branch, the opcode with the opposite condition.
    pub fn opposite_branch(&self) -> Option<Opcode> {
        for (if_zero, if_not_zero) in OPPOSITE_BRANCHES {
            if self.is(if_zero) {
                return Some(if_not_zero);
            }
            if self.is(if_not_zero) {
                return Some(if_zero);
            }
        }
        None
    }
}
