//! Vector ALU and interpolation instructions, with their modifiers.

use core_listing::TokenKind;
use itertools::Itertools;

use super::Printer;
use crate::immediate::dpp;
use crate::names::{CHANNELS, DPP_PATTERNS, INTERPOLATION_PARAMETERS, SELECTS, UNUSED};
use crate::{Dpp16, Extension, Flags, Format, Interp, Opcode, Operand, Sdwa, Type, Valu};

/// The bit of [`Valu::opsel`] that is for the result.
const OPSEL_RESULT: u8 = 1 << 3;

impl Printer<'_> {
    /// Names the form, where the opcode has several.
    pub(super) fn suffix(&self) -> &'static str {
        let opcode = self.instruction.opcode;
        let valu = self.instruction.valu();
        let format = opcode.format(self.chip);
        match valu.extension {
            Extension::Sdwa(_) => "_sdwa",
            Extension::None if format == Format::Vintrp => "_e32",
            Extension::None if !format.is_short_valu() || !opcode.has_vop3() => "",
            Extension::None if valu.vop3 => "_e64",
            Extension::None if opcode == Opcode::v_nop => "",
            Extension::None => "_e32",
            _ if valu.vop3 || !format.is_short_valu() => "_e64_dpp",
            _ => "_dpp",
        }
    }

    pub(super) fn vector(&mut self) {
        let instruction = self.instruction;
        let valu = instruction.valu();
        let opcode = instruction.opcode;
        let info = opcode.info();
        // A swap names each register once, and a tied source is not written out.
        let is_swap = matches!(opcode, Opcode::v_swap_b32 | Opcode::v_swap_b16);
        let defs =
            info.defs.len() - usize::from(is_swap || instruction.writes_only_exec(self.chip));
        let srcs = info.srcs.len() - usize::from(is_swap || opcode.has(Flags::TIED));
        self.reads_results |= is_swap;
        if instruction.writes_only_exec(self.chip) {
            self.results = 0;
        }
        for index in 0..defs {
            self.operand(instruction.def(index));
            self.half_suffix(
                instruction.def(index),
                info.defs[index],
                valu.opsel & OPSEL_RESULT != 0,
            );
        }
        for index in 0..srcs {
            self.modified_source(index, valu);
        }
        if info.format == Format::Vop3p {
            self.packed_modifiers(valu, srcs);
        } else if matches!(opcode, Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32) {
            self.bit_list("op_sel", valu.opsel, 2, 0);
        } else if !instruction.is_short_valu(self.chip) {
            // The result's bit follows those of the sources.
            let sources = info.srcs.len();
            let of_result = u8::from(valu.opsel & OPSEL_RESULT != 0) << sources;
            self.bit_list("op_sel", valu.opsel & !OPSEL_RESULT | of_result, sources + 1, 0);
        }
        self.flag(valu.clamp, "clamp");
        self.flag(valu.omod != 0, ["", "mul:2", "mul:4", "div:2"][usize::from(valu.omod & 3)]);
        if info.format == Format::Vinterp {
            self.modifier(format_args!("wait_exp:{}", valu.wait_exp));
        }
        match valu.extension {
            Extension::None => {}
            Extension::Sdwa(sdwa) => self.sdwa(sdwa, srcs),
            Extension::Dpp16(dpp) => self.dpp16(dpp),
            Extension::Dpp8 { lanes, fetch_inactive } => {
                self.modifier(format_args!("dpp8:[{}]", list(lanes, 3, 8)));
                self.number("fi", fetch_inactive);
            }
        }
    }

    fn modified_source(&mut self, index: usize, valu: Valu) {
        let opcode = self.instruction.opcode;
        let source = self.instruction.src(index);
        // Packed instructions have their negations in lists at the end.
        let listed_apart = opcode.info().format == Format::Vop3p && !opcode.has(Flags::MIX);
        let neg = valu.neg >> index & 1 != 0 && !listed_apart;
        let abs = valu.abs >> index & 1 != 0;
        let sign_extends =
            matches!(valu.extension, Extension::Sdwa(sdwa) if index < 2 && sdwa.sign_extend[index]);
        let (before, after) = match (neg, abs) {
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // A minus sign would be read as part of the constant.
            (true, false) if source.reg().is_none() => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) if sign_extends => ("sext(", ")"),
            (false, false) => ("", ""),
        };
        self.next().plain(before);
        self.value(source, opcode.info().srcs[index]);
        self.half_suffix(source, opcode.info().srcs[index], valu.opsel >> index & 1 != 0);
        self.line.plain(after);
    }

    /// GFX11's short forms have no `op_sel` field, and name a half as part of the operand. LLVM
    /// wants the same of the long forms that had no `op_sel` before, and of all their operands.
    fn names_halves(&self) -> bool {
        let opcode = self.instruction.opcode;
        let is_new = self.chip.short_forms_name_halves
            && (self.instruction.is_short_valu(self.chip)
                || opcode.has(Flags::TIED)
                || !opcode.takes_opsel_field(self.chip));
        opcode.has(Flags::TRUE_16) || is_new && self.instruction.valu().opsel != 0
    }

    fn half_suffix(&mut self, operand: Operand, ty: Type, is_high: bool) {
        if operand.is_vgpr() && ty.bits() == 16 && self.names_halves() {
            self.line.token(TokenKind::Modifier, if is_high { ".h" } else { ".l" });
        }
    }

    /// A bit for each operand, left out when they are as `default` has them.
    fn bit_list(&mut self, name: &str, bits: u8, count: usize, default: u8) {
        if (bits ^ default) & ((1 << count) - 1) != 0 {
            self.modifier(format_args!("{name}:[{}]", list(bits.into(), 1, count as u32)));
        }
    }

    fn packed_modifiers(&mut self, valu: Valu, sources: usize) {
        let mixed = self.instruction.opcode.has(Flags::MIX);
        self.bit_list("op_sel", valu.opsel, sources, 0);
        self.bit_list("op_sel_hi", valu.opsel_hi, sources, if mixed { 0 } else { 7 });
        if !mixed {
            self.bit_list("neg_lo", valu.neg, sources, 0);
            self.bit_list("neg_hi", valu.neg_hi, sources, 0);
        }
    }

    fn sdwa(&mut self, sdwa: Sdwa, sources: usize) {
        if self.instruction.opcode.info().format != Format::Vopc {
            self.modifier(format_args!("dst_sel:{}", SELECTS[sdwa.dst as usize].0));
            self.modifier(format_args!("dst_unused:{}", UNUSED[sdwa.dst_unused as usize].0));
        }
        for (index, select) in sdwa.src.into_iter().enumerate().take(sources) {
            self.modifier(format_args!("src{index}_sel:{}", SELECTS[select as usize].0));
        }
    }

    fn dpp16(&mut self, dpp: Dpp16) {
        self.modifier(dpp_pattern(dpp.control));
        self.modifier(format_args!("row_mask:{:#x}", dpp.row_mask));
        self.modifier(format_args!("bank_mask:{:#x}", dpp.bank_mask));
        self.number("bound_ctrl", dpp.bound_ctrl);
        self.number("fi", dpp.fetch_inactive);
    }

    pub(super) fn interpolation(&mut self, interp: Interp) {
        let opcode = self.instruction.opcode;
        self.operand(self.instruction.def(0));
        match self.instruction.src(0) {
            _ if opcode == Opcode::lds_param_load => {}
            weight @ Operand::Reg(..) if opcode != Opcode::v_interp_mov_f32 => self.operand(weight),
            _ => {
                let parameter = INTERPOLATION_PARAMETERS[usize::from(interp.parameter.min(2))];
                self.next().token(TokenKind::Name, parameter);
            }
        }
        let channel = CHANNELS[usize::from(interp.channel & 3)];
        self.next().token(TokenKind::Name, format_args!("attr{}.{channel}", interp.attribute));
        if self.chip.parameter_loads_wait_for_vmem {
            self.modifier(format_args!("wait_va_vdst:{}", interp.wait_vdst));
            self.modifier(format_args!("wait_vm_vsrc:{}", u8::from(!interp.waits_for_vmem)));
        } else if opcode == Opcode::lds_param_load {
            self.modifier(format_args!("wait_vdst:{}", interp.wait_vdst));
        }
    }
}

fn dpp_pattern(control: u16) -> String {
    if control < dpp::ROW_SHL {
        return format!("quad_perm:[{}]", list(control.into(), 2, 4));
    }
    for (name, numbers, first) in DPP_PATTERNS {
        let Some(step) = control.checked_sub(first) else { continue };
        match numbers {
            None if step == 0 => return name.to_owned(),
            Some(numbers) if numbers.contains(&(numbers.start() + step)) => {
                return format!("{name}:{}", numbers.start() + step);
            }
            _ => {}
        }
    }
    format!("dpp_ctrl:{control:#x}")
}

/// The first `count` fields of `width` bits each, with commas between.
fn list(bits: u32, width: u32, count: u32) -> String {
    let mask = (1 << width) - 1;
    (0..count).map(|index| bits >> (index * width) & mask).join(",")
}
