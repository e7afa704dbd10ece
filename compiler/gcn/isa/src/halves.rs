//! Which vector instructions can read and write the high halves of registers, and the tooltips of
//! the modifiers that say so.

use crate::{Chip, Format, Opcode};

/// The tooltip of a modifier that is about bytes or halves, as assembly or ACO's listing has it.
pub fn explain_sub_dword(modifier: &str) -> Option<&'static str> {
    Some(match modifier.split(':').next()? {
        "op_sel" | "opsel" => {
            "Which operands are the high half of their register. In a packed instruction, which \
             halves make the low result."
        }
        "op_sel_hi" | "opsel_hi" => {
            "In a packed instruction, which sources give their high half to the high result. In a \
             mixed multiply-add, which sources are 16-bit floats."
        }
        "neg_lo" => "Which sources of a packed instruction are negated for the low result.",
        "neg_hi" => "Which sources of a packed instruction are negated for the high result.",
        "src0_sel" | "src1_sel" => "SDWA: the byte or the 16-bit word that this source reads.",
        "dst_sel" => "SDWA: the byte or the 16-bit word of the destination that gets the result.",
        "dst_unused" => "SDWA: whether the rest of the destination is cleared or preserved.",
        "d16" => "The texel has 16 bits a channel, and two channels share a register.",
        "a16" => "The coordinates have 16 bits each, and two share a register.",
        "hi" => "The operand is the high half of its register.",
        ".l" | ".h" => "The low or the high half of the register: 16 bits.",
        word if word.get(1..5).is_some_and(|part| matches!(part, "byte" | "word")) => {
            "The operand is one byte or 16-bit word of its register, unsigned or signed."
        }
        _ => return None,
    })
}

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
