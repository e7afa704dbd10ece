//! What sets the instructions of the global data share apart from those of LDS.

use super::Opcode;

impl Opcode {
    /// Whether it works on a counter of transform feedback, which its offset alone names.
    pub fn uses_gs_register(self) -> bool {
        matches!(self, Opcode::ds_add_gs_reg_rtn | Opcode::ds_sub_gs_reg_rtn)
    }

    /// Whether it exists only with the `gds` bit.
    pub fn needs_gds(self) -> bool {
        self.uses_gs_register() || self == Opcode::ds_ordered_count
    }
}
