//! The decoder. It takes any words at all, and gives an error for those that are no instruction in the table.

use std::cell::Cell;
use std::sync::LazyLock;

use super::layout::{self, Field, Layout};
use super::*;
use crate::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the word {0:08x} is no known instruction")]
    Unknown(u32),
    #[error("the code ends inside an instruction")]
    Truncated,
}

/// Decodes the instruction that `words` starts with, and says how many words it has.
pub fn decode(
    words: &[u32],
    chip: &Chip,
    wave_size: u32,
) -> Result<(Instruction, usize), DecodeError> {
    let reader = Reader::open(words, chip, wave_size)?;
    let instruction = reader.instruction().ok_or(DecodeError::Unknown(words[0]))?;
    let length = reader.fixed_words() + reader.trailing_words.get();
    if length > words.len() { Err(DecodeError::Truncated) } else { Ok((instruction, length)) }
}

type Numbering = Vec<((Format, u16), Opcode)>;

/// For each generation, the opcodes sorted by format and number.
static BY_NUMBER: LazyLock<[Numbering; Generation::ALL.len()]> = LazyLock::new(|| {
    Generation::ALL.map(|generation| {
        let mut entries = Vec::new();
        for &opcode in Opcode::ALL {
            let Some(Encoding { format, number, .. }) = opcode.encoding_in(generation) else {
                continue;
            };
            entries.push(((format, number), opcode));
            if format.is_short_valu() && opcode.has_vop3() {
                entries.push(((Format::Vop3, vop3_base(format, generation) + number), opcode));
            }
        }
        entries.sort_unstable();
        entries
    })
});

pub(super) struct Reader<'a> {
    words: &'a [u32],
    chip: &'a Chip,
    wave_size: u32,
    format: Format,
    opcode: Opcode,
    pub layout: &'static Layout,
    pub extension: Option<&'static Layout>,
    /// A literal or extra image addresses, once they have been met.
    trailing_words: Cell<usize>,
}

impl<'a> Reader<'a> {
    pub fn open(words: &'a [u32], chip: &'a Chip, wave_size: u32) -> Result<Self, DecodeError> {
        let first = *words.first().ok_or(DecodeError::Truncated)?;
        let unknown = DecodeError::Unknown(first);
        let mut layout = Layout::recognise(first, chip).ok_or(unknown)?;
        let field = |field| {
            layout.place(field, chip).map_or(0, |(at, bits)| layout::extract(words, at, bits))
        };
        let format = match field(Field::Segment) {
            0 => layout.format.ok_or(unknown)?,
            1 => Format::Scratch,
            _ => Format::Global,
        };
        let table = &BY_NUMBER[chip.generation as usize];
        // RDNA 2 has more opcodes for memory than its field has room for, and keeps their top bit elsewhere.
        let low_bits = layout.place(Field::Op, chip).map_or(0, |(_, bits)| bits);
        let number = field(Field::OpHigh) << low_bits | field(Field::Op);
        let row = table
            .binary_search_by_key(&(format, number as u16), |row| row.0)
            .map_err(|_| unknown)?;
        let opcode = table[row].1;
        let extension = match field(Field::Src0) {
            _ if !format.is_valu() => None,
            SRC_DPP16 => Some(&layout::DPP16),
            SRC_DPP8 | SRC_DPP8_FETCH_INACTIVE => Some(&layout::DPP8),
            SRC_SDWA if format == Format::Vopc => Some(&layout::SDWA_COMPARE),
            SRC_SDWA => Some(&layout::SDWA),
            _ => None,
        };
        if format == Format::Vop3 && has_carry_out(opcode) {
            layout = &layout::VOP3B;
        }
        let reader = Reader {
            words,
            chip,
            wave_size,
            format,
            opcode,
            layout,
            extension,
            trailing_words: 0.into(),
        };
        if words.len() < reader.fixed_words() { Err(DecodeError::Truncated) } else { Ok(reader) }
    }

    fn fixed_words(&self) -> usize {
        usize::from(self.layout.words) + usize::from(self.extension.is_some())
    }

    /// A field's value; 0 if this layout lacks it.
    fn get(&self, field: Field) -> u32 {
        self.layout
            .place(field, self.chip)
            .map_or(0, |(first, bits)| layout::extract(self.words, first, bits))
    }

    fn flag(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    fn signed(&self, field: Field) -> i32 {
        let spare = 32 - self.layout.place(field, self.chip).map_or(32, |place| place.1);
        (self.get(field) << spare) as i32 >> spare
    }

    /// A field of the extension word.
    fn extra(&self, field: Field) -> u8 {
        self.wide_extra(field) as u8
    }

    fn wide_extra(&self, field: Field) -> u32 {
        let place = self.extension.and_then(|layout| layout.place(field, self.chip));
        place.map_or(0, |(first, bits)| {
            layout::extract(self.words, first + 32 * self.layout.words, bits)
        })
    }

    fn literal(&self) -> Operand {
        self.trailing_words.set(1);
        Operand::Literal(self.words.get(self.fixed_words()).copied().unwrap_or(0))
    }

    fn operand(&self, code: u32, ty: Type) -> Operand {
        match code {
            128..=208 | 240..=248 => Operand::Inline(code as u8),
            SRC_LITERAL => self.literal(),
            _ => Operand::Reg(Reg(renumber(code, self.chip) as u16), ty.dwords(self.wave_size)),
        }
    }

    fn vgprs(&self, field: Field, dwords: u8) -> Operand {
        if dwords == 0 { Operand::Off } else { Operand::vgprs(self.get(field) as u16, dwords) }
    }

    fn src_dwords(&self, index: usize) -> u8 {
        self.opcode.info().srcs.get(index).map_or(0, |ty| ty.dwords(self.wave_size))
    }

    /// The size of the result. An atomic through the vector memory unit has one only with `glc`.
    fn def_dwords(&self) -> u8 {
        let info = self.opcode.info();
        let silent = self.format.is_vmem()
            && matches!(info.action, Action::Atomic(_))
            && !self.flag(Field::Glc);
        info.defs.first().filter(|_| !silent).map_or(0, |ty| ty.dwords(self.wave_size))
    }

    fn cache(&self) -> Cache {
        Cache { glc: self.flag(Field::Glc), slc: self.flag(Field::Slc), dlc: self.flag(Field::Dlc) }
    }

    /// Keeps as many operands as the row lists, and no absent result.
    fn build(&self, defs: &[Operand], srcs: &[Operand], fields: Fields) -> Instruction {
        let info = self.opcode.info();
        let results =
            defs.iter().take(info.defs.len()).take_while(|def| **def != Operand::Off).count();
        Instruction::new(self.opcode, &defs[..results], &srcs[..info.srcs.len()], fields)
    }

    /// The operands of the row's types whose codes are `codes`.
    fn typed<const N: usize>(&self, types: &[Type], codes: [u32; N]) -> [Operand; N] {
        std::array::from_fn(|index| {
            types.get(index).map_or(Operand::Off, |&ty| self.operand(codes[index], ty))
        })
    }

    fn instruction(&self) -> Option<Instruction> {
        Some(match self.format {
            Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp | Format::Sopk => {
                self.scalar()
            }
            Format::Vop1
            | Format::Vop2
            | Format::Vopc
            | Format::Vop3
            | Format::Vop3p
            | Format::Vinterp => self.vector()?,
            Format::Vintrp | Format::Ldsdir => self.interpolation(),
            Format::Smem => self.smem(),
            Format::Ds => self.lds(),
            Format::Mubuf | Format::Mtbuf => self.buffer(),
            Format::Mimg => self.image(),
            Format::Flat | Format::Global | Format::Scratch => self.flat(),
            Format::Exp => self.export(),
        })
    }

    fn scalar(&self) -> Instruction {
        let info = self.opcode.info();
        let first = match self.format {
            _ if self.opcode == Opcode::s_setreg_imm32_b32 => SRC_LITERAL,
            Format::Sopk => self.get(Field::Sdst),
            _ => self.get(Field::Src0),
        };
        let fields = match self.format {
            Format::Sopk | Format::Sopp => Fields::Imm(self.get(Field::Imm) as u16),
            _ if self.opcode == Opcode::s_sendmsg_rtn_b64 => Fields::Imm(first as u16),
            _ => Fields::None,
        };
        let srcs = self.typed(info.srcs, [first, self.get(Field::Src1)]);
        self.build(&self.typed(info.defs, [self.get(Field::Sdst)]), &srcs, fields)
    }

    fn vector(&self) -> Option<Instruction> {
        let (info, short) = (self.opcode.info(), self.format.is_short_valu());
        let vcc = u32::from(Reg::VCC.0);
        let scalar_result = info.format == Format::Vopc || self.opcode.has(Flags::SCALAR_RESULT);
        let result = match self.format {
            _ if self.opcode.has(Flags::WRITES_EXEC) && self.chip.cmpx_writes_only_exec => {
                Reg::EXEC.0.into()
            }
            Format::Vopc if self.extra(Field::HasSdst) != 0 => self.wide_extra(Field::Sdst),
            Format::Vopc => vcc,
            _ => self.get(Field::Vdst) + if scalar_result { 0 } else { 256 },
        };
        let vgpr_unless = |scalar| if self.extra(scalar) == 0 { 256 } else { 0 };
        let first = match self.extension {
            Some(_) => self.wide_extra(Field::Src0) + vgpr_unless(Field::Scalar0),
            None => self.get(Field::Src0),
        };
        let second = if short {
            self.get(Field::Vsrc1) + vgpr_unless(Field::Scalar1)
        } else {
            self.get(Field::Src1)
        };
        let mut defs = [result, if short { vcc } else { self.get(Field::Sdst) }];
        let mut srcs = match self.opcode {
            Opcode::v_swap_b32 | Opcode::v_swap_b16 => {
                defs[1] = first;
                [first, result, 0]
            }
            opcode if opcode.has(Flags::LITERAL_1) => [first, SRC_LITERAL, second],
            opcode if opcode.has(Flags::LITERAL_2) => [first, second, SRC_LITERAL],
            opcode if opcode.has(Flags::TIED) => [first, second, result],
            _ => [first, second, if short { vcc } else { self.get(Field::Src2) }],
        };
        let mut valu = self.modifiers()?;
        if short && self.chip.short_forms_name_halves {
            // The top bit of a 16-bit operand's VGPR number picks the high half instead.
            let sources = srcs.iter_mut().zip(info.srcs).zip(0..);
            for ((code, ty), bit) in sources.chain(defs.iter_mut().zip(info.defs).zip(3..)) {
                if ty.bits() == 16 && *code >= 256 + 128 {
                    (*code, valu.opsel) = (*code - 128, valu.opsel | 1 << bit);
                }
            }
        }
        Some(self.build(
            &self.typed(info.defs, defs),
            &self.typed(info.srcs, srcs),
            Fields::Valu(valu),
        ))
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

    fn extension(&self) -> Option<Extension> {
        use Select::*;
        let select = |field| {
            [Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword]
                .get(self.extra(field) as usize)
                .copied()
        };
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
            SRC_SDWA => Extension::Sdwa(Sdwa {
                src: [
                    select(Field::Sel0)?,
                    if self.format == Format::Vop1 { Dword } else { select(Field::Sel1)? },
                ],
                sign_extend: [self.extra(Field::Sext0) != 0, self.extra(Field::Sext1) != 0],
                dst: if self.format == Format::Vopc { Dword } else { select(Field::DstSel)? },
                dst_unused: *[Unused::Pad, Unused::SignExtend, Unused::Preserve]
                    .get(usize::from(self.extra(Field::DstUnused)))?,
            }),
            _ => Extension::None,
        })
    }

    fn interpolation(&self) -> Instruction {
        let interp = Interp {
            attribute: self.get(Field::Attribute) as u8,
            channel: self.get(Field::Channel) as u8,
            parameter: if self.opcode == Opcode::v_interp_mov_f32 {
                self.get(Field::Src0) as u8
            } else {
                0
            },
            wait_vdst: self.get(Field::Wait) as u8,
        };
        let result = self.vgprs(Field::Vdst, 1);
        self.build(&[result], &[self.vgprs(Field::Src0, 1), result], Fields::Interp(interp))
    }

    fn smem(&self) -> Instruction {
        let info = self.opcode.info();
        let (register, offset) = match self.chip.smem_flags_its_offsets {
            false => (Some(self.get(Field::Soffset)), self.signed(Field::Offset)),
            true if !self.flag(Field::HasImm) => (Some(self.get(Field::Offset) & 127), 0),
            true => (
                self.flag(Field::HasSoffset).then(|| self.get(Field::Soffset)),
                self.signed(Field::Offset),
            ),
        };
        let register = register
            .map(|code| self.operand(code, Type::B32))
            .filter(|it| it.reg() != Some(Reg::NULL));
        let [base] = self.typed(info.srcs, [2 * self.get(Field::Base)]);
        let fields = Fields::Smem(Smem { offset, cache: self.cache() });
        self.build(
            &self.typed(info.defs, [self.get(Field::Data)]),
            &[base, register.unwrap_or_default()],
            fields,
        )
    }

    fn lds(&self) -> Instruction {
        let (low, high) = (self.get(Field::Offset) as u16, self.get(Field::Offset1) as u8);
        let (offset0, offset1) = if self.opcode.has(Flags::PAIR) {
            (low, high)
        } else {
            (low | u16::from(high) << 8, 0)
        };
        let srcs = [(Field::Addr, 0), (Field::Data, 1), (Field::Data1, 2)];
        self.build(
            &[self.vgprs(Field::Vdst, self.def_dwords())],
            &srcs.map(|(field, index)| self.vgprs(field, self.src_dwords(index))),
            Fields::Ds(Ds { offset0, offset1, gds: self.flag(Field::Gds) }),
        )
    }

    fn buffer(&self) -> Instruction {
        let buffer = Buffer {
            offset: self.get(Field::Offset) as u16,
            offen: self.flag(Field::Offen),
            idxen: self.flag(Field::Idxen),
            cache: self.cache(),
            tfe: self.flag(Field::Tfe),
            format: self.get(Field::DataFormat) as u8,
        };
        let srcs = [
            Operand::sgprs(4 * self.get(Field::Resource) as u16, 4),
            self.vgprs(Field::Addr, u8::from(buffer.offen) + u8::from(buffer.idxen)),
            self.operand(self.get(Field::Soffset), Type::B32),
            self.vgprs(Field::Data, self.src_dwords(3)),
        ];
        self.build(
            &[self.vgprs(Field::Data, self.def_dwords() + u8::from(buffer.tfe))],
            &srcs,
            Fields::Buffer(buffer),
        )
    }

    fn image(&self) -> Instruction {
        let gcn_dim = if self.flag(Field::Layered) { Dim::D2Array } else { Dim::D2 };
        let image = Image {
            dmask: self.get(Field::Dmask) as u8,
            dim: if self.chip.image_instructions_have_dim {
                Dim::ALL[self.get(Field::Dim) as usize]
            } else {
                gcn_dim
            },
            unorm: self.flag(Field::Unorm),
            cache: self.cache(),
            tfe: self.flag(Field::Tfe),
            lwe: self.flag(Field::Lwe),
            a16: self.flag(Field::A16),
            d16: self.flag(Field::D16),
        };
        if self.opcode == Opcode::image_bvh64_intersect_ray {
            return self.ray_test(image);
        }
        let data = self.vgprs(Field::Data, image.data_dwords(self.opcode, self.chip));
        let action = self.opcode.info().action;
        let (result, stored) = match action {
            Action::Store(_) => (Operand::Off, data),
            Action::Atomic(_) if !image.cache.glc => (Operand::Off, data),
            Action::Atomic(AtomicOp::CompareSwap) => {
                (self.vgprs(Field::Data, data.range().len() as u8 / 2), data)
            }
            Action::Atomic(_) => (data, data),
            _ => (data, Operand::Off),
        };
        let sampler = match action {
            Action::Sample | Action::Gather | Action::QueryLod => {
                Operand::sgprs(4 * self.get(Field::Sampler) as u16, 4)
            }
            _ => Operand::Off,
        };
        let resource = Operand::sgprs(4 * self.get(Field::Resource) as u16, 8);
        let mut instruction =
            self.build(&[result], &[resource, sampler, stored, Operand::Off], Fields::Image(image));
        instruction.srcs.pop();
        instruction.srcs.extend(self.image_addresses(image));
        instruction
    }

    /// Its address is a node's, the ray's length, and the ray's origin, direction and inverse direction.
    fn ray_test(&self, image: Image) -> Instruction {
        let parts: &[u8] = if image.a16 { &[2, 1, 3, 3] } else { &[2, 1, 3, 3, 3] };
        let dwords: u8 = parts.iter().sum();
        let extra_words = self.get(Field::Nsa) as usize;
        self.trailing_words.set(extra_words);
        let sizes = match extra_words {
            0 => vec![dwords],
            _ if self.chip.max_image_addresses < dwords => parts.to_vec(),
            _ => vec![1; dwords.into()],
        };
        let mut sources = vec![
            Operand::sgprs(4 * self.get(Field::Resource) as u16, 4),
            Operand::Off,
            Operand::Off,
        ];
        sources.push(self.vgprs(Field::Addr, sizes[0]));
        for (index, &size) in (1..).zip(&sizes[1..]) {
            sources
                .push(Operand::vgprs(layout::extract(self.words, 56 + 8 * index, 8) as u16, size));
        }
        Instruction::new(self.opcode, &[self.vgprs(Field::Data, 4)], &sources, Fields::Image(image))
    }

    fn image_addresses(&self, image: Image) -> Vec<Operand> {
        // GCN's words don't say how many coordinates there are, so take the fewest possible.
        let fewest = if image.dim.is_layered() { Dim::D1Array } else { Dim::D1 };
        let dim = if self.chip.image_instructions_have_dim { image.dim } else { fewest };
        let dwords = Image { dim, ..image }.address_dwords(self.opcode);
        let extra_words = self.get(Field::Nsa) as u8;
        if extra_words == 0 {
            return vec![self.vgprs(Field::Addr, dwords)];
        }
        self.trailing_words.set(extra_words.into());
        let separate = dwords.min(1 + 4 * extra_words);
        let rest = (1..separate).map(|index| {
            let size = if index + 1 == separate { dwords - index } else { 1 };
            Operand::vgprs(layout::extract(self.words, 56 + 8 * index, 8) as u16, size)
        });
        std::iter::once(self.vgprs(Field::Addr, 1)).chain(rest).collect()
    }

    fn flat(&self) -> Instruction {
        let code = self.get(Field::Saddr);
        let is_null =
            self.chip.has_null_register && renumber(code, self.chip) == Reg::NULL.0.into();
        let has_scalar = self.format != Format::Flat && code != NO_SCALAR_ADDRESS && !is_null;
        let vector_dwords = if self.format == Format::Scratch {
            match self.chip.generation {
                Generation::Gfx8 | Generation::Gfx9 => u8::from(!has_scalar),
                Generation::Gfx10_3 => u8::from(is_null),
                Generation::Gfx11 => u8::from(self.flag(Field::HasAddr)),
            }
        } else {
            2 - u8::from(has_scalar)
        };
        let scalar_type = if self.format == Format::Scratch { Type::B32 } else { Type::B64 };
        let srcs = [
            self.vgprs(Field::Addr, vector_dwords),
            if has_scalar { self.operand(code, scalar_type) } else { Operand::Off },
            self.vgprs(Field::Data, self.src_dwords(2)),
        ];
        let flat = Flat { offset: self.signed(Field::Offset) as i16, cache: self.cache() };
        self.build(&[self.vgprs(Field::Vdst, self.def_dwords())], &srcs, Fields::Flat(flat))
    }

    fn export(&self) -> Instruction {
        let export = Export {
            target: self.get(Field::Target) as u8,
            enabled: self.get(Field::Enabled) as u8,
            compressed: self.flag(Field::Compressed),
            done: self.flag(Field::Done),
            valid_mask: self.flag(Field::ValidMask),
        };
        let fields = [Field::Src0, Field::Src1, Field::Src2, Field::Src3];
        let srcs: [_; 4] = std::array::from_fn(|index| {
            self.vgprs(fields[index], export.uses_source(index).into())
        });
        self.build(&[], &srcs, Fields::Export(export))
    }
}
