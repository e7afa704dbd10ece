//! What depends on the size of a wave: lane masks, and the scalar opcodes that work on them.

use gcn_isa::{Opcode, Reg};

use super::{Definition, Operand, RegClass};

/// The number of lanes in a wave, and so the size of everything that has a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wave(pub u8);

impl Wave {
    pub fn lanes(self) -> u32 {
        self.0.into()
    }

    /// The class of a lane mask.
    pub fn mask(self) -> RegClass {
        RegClass::sgprs(usize::from(self.0) / 32)
    }

    /// The mask with every bit set, or with none.
    pub fn constant(self, value: bool) -> Operand {
        let bits = if value { -1 } else { 0 };
        Operand::signed(bits, self.mask().size())
    }

    /// An operand that reads exec.
    pub fn exec(self) -> Operand {
        Operand::register(Reg::EXEC, self.mask().size())
    }

    /// A definition that writes exec.
    pub fn set_exec(self) -> Definition {
        Definition::register(Reg::EXEC, self.mask().size())
    }

    /// The form of a scalar `_b64` opcode that works on lane masks.
    pub fn op(self, wide: Opcode) -> Opcode {
        use Opcode::*;
        if self.lanes() == 64 {
            return wide;
        }
        match wide {
            s_mov_b64 => s_mov_b32,
            s_cselect_b64 => s_cselect_b32,
            s_and_b64 => s_and_b32,
            s_or_b64 => s_or_b32,
            s_xor_b64 => s_xor_b32,
            s_nand_b64 => s_nand_b32,
            s_nor_b64 => s_nor_b32,
            s_xnor_b64 => s_xnor_b32,
            s_andn2_b64 => s_andn2_b32,
            s_orn2_b64 => s_orn2_b32,
            s_not_b64 => s_not_b32,
            s_wqm_b64 => s_wqm_b32,
            s_lshl_b64 => s_lshl_b32,
            s_lshr_b64 => s_lshr_b32,
            s_bfm_b64 => s_bfm_b32,
            s_bcnt1_i32_b64 => s_bcnt1_i32_b32,
            s_ff1_i32_b64 => s_ff1_i32_b32,
            s_flbit_i32_b64 => s_flbit_i32_b32,
            s_bitcmp0_b64 => s_bitcmp0_b32,
            s_bitcmp1_b64 => s_bitcmp1_b32,
            s_cmp_eq_u64 => s_cmp_eq_u32,
            s_cmp_lg_u64 => s_cmp_lg_u32,
            s_and_saveexec_b64 => s_and_saveexec_b32,
            s_or_saveexec_b64 => s_or_saveexec_b32,
            other => other,
        }
    }
}
