//! The operands and modifiers of scalar and vector ALU instructions.

use super::*;
use crate::chip::{MatrixRole, MatrixTypes};
use crate::{Dpp16, Extension, Flags, Interp, Sdwa, Select, Unused, Valu};

/// A field that can only name a VGPR leaves this part of a source's code out.
const FIRST_VGPR: u32 = Reg::FIRST_VGPR as u32;
const VCC: u32 = Reg::VCC.0 as u32;

impl Reader<'_> {
    pub(super) fn scalar(&self) -> Instruction {
        let info = self.opcode.info();
        let first = match self.format {
            _ if self.opcode == Opcode::s_setreg_imm32_b32 => SRC_LITERAL,
            // SOPK has one register field, for its source as well as its result.
            Format::Sopk => self.get(Field::Sdst),
            _ => self.get(Field::Src0),
        };
        let fields = match self.format {
            Format::Sopk | Format::Sopp => Fields::Imm(self.get(Field::Imm) as u16),
            _ if self.opcode == Opcode::s_sendmsg_rtn_b64 => Fields::Imm(first as u16),
            _ => Fields::None,
        };
        let result = self.get(Field::Sdst);
        let srcs = self.with_implied_source([first, self.get(Field::Src1), 0], result);
        self.build(&self.typed(info.defs, [result]), &self.typed(info.srcs, srcs), fields)
    }

    /// Adds the source that has no field: a multiply-add's literal, or its own result.
    fn with_implied_source(&self, [first, second, third]: [u32; 3], result: u32) -> [u32; 3] {
        match self.opcode {
            opcode if opcode.has(Flags::LITERAL_1) => [first, SRC_LITERAL, second],
            opcode if opcode.has(Flags::LITERAL_2) => [first, second, SRC_LITERAL],
            opcode if opcode.has(Flags::TIED) => [first, second, result],
            _ => [first, second, third],
        }
    }

    pub(super) fn vector(&self) -> Option<Instruction> {
        let info = self.opcode.info();
        let is_short = self.format.is_short_valu();
        let result = self.result_code();
        let [first, second, third] = self.source_codes();
        let mut defs = [result, if is_short { VCC } else { self.get(Field::Sdst) }];
        let mut srcs = match self.opcode {
            Opcode::v_swap_b32 | Opcode::v_swap_b16 => {
                defs[1] = first;
                [first, result, 0]
            }
            _ => self.with_implied_source([first, second, third], result),
        };
        let mut valu = self.modifiers()?;
        if is_short && self.chip.short_forms_name_halves {
            // The top bit of a 16-bit operand's VGPR number picks the high half instead.
            const HIGH_HALF: u32 = 128;
            let sources = srcs.iter_mut().zip(info.srcs).zip(0..);
            let results = defs.iter_mut().zip(info.defs).zip(3..);
            for ((code, ty), opsel_bit) in sources.chain(results) {
                if ty.bits() == 16 && *code >= FIRST_VGPR + HIGH_HALF {
                    *code -= HIGH_HALF;
                    valu.opsel |= 1 << opsel_bit;
                }
            }
        }
        if let Some(types) = self.opcode.matrix_types() {
            return self.matrix_product(types, result, srcs, valu);
        }
        let defs = self.typed(info.defs, defs);
        let srcs = self.typed(info.srcs, srcs);
        Some(self.build(&defs, &srcs, Fields::Valu(valu)))
    }

    /// The words name only the first register of each matrix.
    fn matrix_product(
        &self,
        types: MatrixTypes,
        result: u32,
        srcs: [u32; 3],
        valu: Valu,
    ) -> Option<Instruction> {
        let unit = self.chip.matrix_unit()?;
        let matrix = |code, role| {
            let layout = unit.layout(role, types.bits(role), self.wave_size as u8);
            operand_of_code(code, layout.registers(), self.chip)
        };
        if srcs.contains(&SRC_LITERAL) {
            return None;
        }
        let srcs = MatrixRole::ALL.map(|role| matrix(srcs[role as usize], role));
        Some(self.build(&[matrix(result, MatrixRole::Accumulator)], &srcs, Fields::Valu(valu)))
    }

    fn result_code(&self) -> u32 {
        let opcode = self.opcode;
        if opcode.has(Flags::WRITES_EXEC) && self.chip.cmpx_writes_only_exec {
            return Reg::EXEC.0.into();
        }
        let is_scalar = opcode.info().format == Format::Vopc || opcode.has(Flags::SCALAR_RESULT);
        match self.format {
            Format::Vopc if self.extra(Field::HasSdst) != 0 => self.wide_extra(Field::Sdst),
            Format::Vopc => VCC,
            _ if is_scalar => self.get(Field::Vdst),
            _ => FIRST_VGPR + self.get(Field::Vdst),
        }
    }

    fn source_codes(&self) -> [u32; 3] {
        // With SDWA, a flag can make a VGPR's field name a scalar.
        let vgpr_unless = |scalar| if self.extra(scalar) == 0 { FIRST_VGPR } else { 0 };
        // The code that announces an extension word takes the place of source 0, which moves there.
        let first = match self.extension {
            Some(_) => self.wide_extra(Field::Src0) + vgpr_unless(Field::Scalar0),
            None => self.get(Field::Src0),
        };
        if self.format.is_short_valu() {
            [first, self.get(Field::Vsrc1) + vgpr_unless(Field::Scalar1), VCC]
        } else {
            [first, self.get(Field::Src1), self.get(Field::Src2)]
        }
    }

    fn modifiers(&self) -> Option<Valu> {
        let get = |field| self.get(field) as u8;
        let mix = self.opcode.has(Flags::MIX);
        // The long forms ignore the extension word's copies of these.
        let pair = |low, high| {
            if self.layout.words == 1 { self.extra(low) | self.extra(high) << 1 } else { 0 }
        };
        Some(Valu {
            vop3: self.format == Format::Vop3 && self.opcode.format(self.chip) != Format::Vop3,
            neg: get(Field::Neg) | pair(Field::Neg0, Field::Neg1),
            abs: get(if mix { Field::NegHi } else { Field::Abs }) | pair(Field::Abs0, Field::Abs1),
            opsel: get(Field::Opsel),
            opsel_hi: get(Field::OpselHi) | get(Field::OpselHi2) << 2,
            neg_hi: if mix { 0 } else { get(Field::NegHi) },
            clamp: self.flag(Field::Clamp) || self.extra(Field::Clamp) != 0,
            omod: get(Field::Omod) | self.extra(Field::Omod),
            wait_exp: get(Field::Wait),
            extension: self.extension()?,
        })
    }

    /// `None` if a field has a value that means nothing.
    fn extension(&self) -> Option<Extension> {
        Some(match self.get(Field::Src0) {
            SRC_DPP16 => Extension::Dpp16(Dpp16 {
                control: self.wide_extra(Field::Control) as u16,
                row_mask: self.extra(Field::RowMask),
                bank_mask: self.extra(Field::BankMask),
                bound_ctrl: self.extra(Field::BoundCtrl) != 0,
                fetch_inactive: self.extra(Field::FetchInactive) != 0,
            }),
            code @ (SRC_DPP8 | SRC_DPP8_FETCH_INACTIVE) => Extension::Dpp8 {
                lanes: self.wide_extra(Field::Lanes),
                fetch_inactive: code != SRC_DPP8,
            },
            SRC_SDWA => Extension::Sdwa(self.sdwa()?),
            _ => Extension::None,
        })
    }

    fn sdwa(&self) -> Option<Sdwa> {
        use Select::*;
        const SELECTS: [Select; 7] = [Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword];
        const UNUSED: [Unused; 3] = [Unused::Pad, Unused::SignExtend, Unused::Preserve];
        let select = |field| SELECTS.get(usize::from(self.extra(field))).copied();
        let second = if self.format == Format::Vop1 { Dword } else { select(Field::Sel1)? };
        Some(Sdwa {
            src: [select(Field::Sel0)?, second],
            sign_extend: [self.extra(Field::Sext0) != 0, self.extra(Field::Sext1) != 0],
            dst: if self.format == Format::Vopc { Dword } else { select(Field::DstSel)? },
            dst_unused: *UNUSED.get(usize::from(self.extra(Field::DstUnused)))?,
        })
    }

    pub(super) fn interpolation(&self) -> Instruction {
        let is_move = self.opcode == Opcode::v_interp_mov_f32;
        let interp = Interp {
            attribute: self.get(Field::Attribute) as u8,
            channel: self.get(Field::Channel) as u8,
            parameter: if is_move { self.get(Field::Src0) as u8 } else { 0 },
            wait_vdst: self.get(Field::Wait) as u8,
            waits_for_vmem: self.chip.parameter_loads_wait_for_vmem && !self.flag(Field::WaitVmem),
        };
        let result = self.vgprs(Field::Vdst, 1);
        self.build(&[result], &[self.vgprs(Field::Src0, 1), result], Fields::Interp(interp))
    }
}
