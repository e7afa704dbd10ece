//! Which vector instructions can read and write the high halves of registers.

use crate::{Chip, Format, Opcode};

impl Opcode {
    /// Whether each of its 16-bit operands can be a high half, without SDWA.
    ///
    /// RDNA has `op_sel` on every opcode that only has a two-word form. From GFX11 on the one-word
    /// forms name halves too, and so all 16-bit opcodes can.
    pub fn picks_halves(self, chip: &Chip) -> bool {
        let info = self.info();
        let has_halves = info.srcs.iter().chain(info.defs).any(|ty| ty.bits() == 16);
        let is_vector = info.format.is_short_valu() || info.format == Format::Vop3;
        let has_field = chip.short_forms_name_halves
            || chip.vop3_always_takes_opsel && self.format(chip) == Format::Vop3;
        // Assembly names all of an instruction's halves or none, and the second operand of these
        // is a half only from GFX11 on.
        let is_mixed = matches!(
            self,
            Opcode::v_ldexp_f16 | Opcode::v_cmp_class_f16 | Opcode::v_cmpx_class_f16
        );
        let is_exception = is_mixed || self.is_pseudo_scalar();
        self.has_opsel(chip) || has_halves && is_vector && has_field && !is_exception
    }
}
