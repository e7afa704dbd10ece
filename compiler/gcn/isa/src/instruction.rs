//! One machine instruction, with registers assigned: what the encoder takes and the decoder gives.
//!
//! | Format | `defs` | `srcs` | `fields` |
//! |---|---|---|---|
//! | SOP1, SOP2, SOPC | as in the row | as in the row | `None` |
//! | SOPK, SOPP | as in the row | as in the row | `Imm` |
//! | VOP1, 2, C, 3, 3P | as in the row, vcc too | the same, and tied sources too | `Valu` |
//! | VINTRP, LDSDIR | result | i or j; for p2 then the result again | `Interp` |
//! | VINTERP | result | three VGPRs | `Valu` |
//! | SMEM | result | base, offset register? | `Smem` |
//! | DS | result, if any | address, data, more data | `Ds` |
//! | MUBUF, MTBUF | result, if any | descriptor, vector address?, scalar offset, data | `Buffer` |
//! | MIMG | result, if any | descriptor, sampler?, data?, addresses... | `Image` |
//! | FLAT, GLOBAL, SCRATCH | result, if any | vector address?, scalar address?, data | `Flat` |
//! | EXP | | four VGPRs? | `Export` |
//!
//! An operand with a `?` is `Off` when it is absent. A buffer's vector address is an index, an
//! offset or both.
//!
//! SCC, exec and m0 are left out where the words don't name them; the encoder ignores any that
//! follow the listed operands. Multiply-adds list their sources as in `a * b + c`, so `v_fmamk` has
//! its literal second. On RDNA, `v_cmpx` has exec as its result. An atomic has a result only with
//! `glc`.

use smallvec::SmallVec;

use crate::{Action, Cache, Chip, Flags, Format, Opcode, Operand, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub defs: SmallVec<[Operand; 2]>,
    pub srcs: SmallVec<[Operand; 4]>,
    pub fields: Fields,
}

impl Instruction {
    pub fn new(opcode: Opcode, defs: &[Operand], srcs: &[Operand], fields: Fields) -> Instruction {
        Instruction { opcode, defs: defs.into(), srcs: srcs.into(), fields }
    }

    /// A result, or `Off` if there are not so many.
    pub fn def(&self, index: usize) -> Operand {
        self.defs.get(index).copied().unwrap_or_default()
    }

    /// A source, or `Off` if there are not so many.
    pub fn src(&self, index: usize) -> Operand {
        self.srcs.get(index).copied().unwrap_or_default()
    }

    /// The 16-bit constant of SOPK and SOPP.
    pub fn imm(&self) -> u16 {
        self.fields.imm()
    }

    /// Whether it is a `v_cmpx` that has no result but exec.
    pub fn writes_only_exec(&self, chip: &Chip) -> bool {
        let info = self.opcode.info();
        info.format == Format::Vopc
            && info.flags.contains(Flags::WRITES_EXEC)
            && chip.cmpx_writes_only_exec
    }

    /// The modifiers of a vector ALU instruction.
    pub fn valu(&self) -> Valu {
        if let Fields::Valu(valu) = self.fields { valu } else { Valu::default() }
    }

    /// Whether it is a vector ALU instruction in one of the one-word formats.
    pub(crate) fn is_short_valu(&self, chip: &Chip) -> bool {
        self.opcode.format(chip).is_short_valu() && !self.valu().vop3
    }

    /// The results that the opcode's row lists, each with its type.
    pub(crate) fn typed_defs(&self) -> impl Iterator<Item = (Operand, Type)> {
        self.defs.iter().copied().zip(self.opcode.info().defs.iter().copied())
    }

    /// The sources that the opcode's row lists, each with its type.
    pub(crate) fn typed_srcs(&self) -> impl Iterator<Item = (Operand, Type)> {
        self.srcs.iter().copied().zip(self.opcode.info().srcs.iter().copied())
    }
}

/// What an instruction holds besides its operands. `None` stands for any format's defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Fields {
    #[default]
    None,
    /// For a branch, the signed number of words from the next instruction to the target.
    Imm(u16),
    Valu(Valu),
    Interp(Interp),
    Smem(Smem),
    Ds(Ds),
    Buffer(Buffer),
    Image(Image),
    Flat(Flat),
    Export(Export),
}

impl Fields {
    /// The 16-bit constant of SOPK and SOPP.
    pub fn imm(&self) -> u16 {
        if let Fields::Imm(imm) = *self { imm } else { 0 }
    }
}

/// Modifiers of vector ALU instructions. Bit `n` of each mask is for source `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Valu {
    /// Use the VOP3 form of a VOP1, VOP2 or VOPC opcode. Opcodes that have no short form ignore it.
    pub vop3: bool,
    /// In VOP3P, for the low result.
    pub neg: u8,
    /// Also for the mixed-precision VOP3P opcodes.
    pub abs: u8,
    /// Read the high half (in VOP3P: for the low result). Bit 3 writes the high half.
    /// For `v_permlane`, bit 0 fetches inactive lanes and bit 1 is `bound_ctrl`.
    pub opsel: u8,
    /// VOP3P: read the high half for the high result; usually all set.
    pub opsel_hi: u8,
    /// VOP3P: negate for the high result.
    pub neg_hi: u8,
    pub clamp: bool,
    /// Scales the result: 1 doubles, 2 quadruples, 3 halves.
    pub omod: u8,
    /// VINTERP: first wait until the `exp` counter is this or less; 7 waits for nothing.
    pub wait_exp: u8,
    pub extension: Extension,
}

/// An extra word that changes where a vector instruction's operands come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extension {
    #[default]
    None,
    Dpp16(Dpp16),
    /// Source 0 comes from any lane of each group of eight: three bits for each lane. RDNA only.
    Dpp8 {
        lanes: u32,
        fetch_inactive: bool,
    },
    Sdwa(Sdwa),
}

/// "Data-parallel primitives": source 0 comes from another lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dpp16 {
    /// Which lane: see [`crate::immediate::dpp`].
    pub control: u16,
    /// Which rows of 16 lanes are written.
    pub row_mask: u8,
    /// Which quads of each row are written.
    pub bank_mask: u8,
    /// A lane with no source reads zero, instead of being left unwritten.
    pub bound_ctrl: bool,
    /// Inactive lanes can be read. RDNA only.
    pub fetch_inactive: bool,
}

/// "Sub-dword addressing": operands are bytes or halves of their registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sdwa {
    pub src: [Select; 2],
    pub sign_extend: [bool; 2],
    pub dst: Select,
    pub dst_unused: Unused,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Select {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    #[default]
    Dword,
}

impl Select {
    /// Its first bit and its width.
    pub fn bits(self) -> (u32, u32) {
        match self {
            Self::Dword => (0, 32),
            Self::Word0 => (0, 16),
            Self::Word1 => (16, 16),
            byte => (8 * byte as u32, 8),
        }
    }
}

/// What SDWA puts in the rest of the destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Unused {
    #[default]
    Pad,
    SignExtend,
    Preserve,
}

/// Which value of a pixel shader's inputs an interpolation instruction reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interp {
    pub attribute: u8,
    pub channel: u8,
    /// `v_interp_mov_f32`: 0 is P10, 1 is P20, 2 is P0.
    pub parameter: u8,
    /// `lds_param_load`: first wait until no more than this many VALU instructions are unfinished;
    /// 15 for no wait.
    pub wait_vdst: u8,
    /// RDNA 4's `lds_param_load`: first wait until memory instructions have read their VGPRs.
    pub waits_for_vmem: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Smem {
    /// In bytes. A constant given as source 1 is added to it.
    pub offset: i32,
    pub cache: Cache,
}

impl Smem {
    /// The whole constant offset of an instruction that has these fields.
    pub(crate) fn offset_in(self, instruction: &Instruction) -> i32 {
        self.offset.wrapping_add(instruction.src(1).value(Type::B32).unwrap_or(0) as i32)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ds {
    /// In bytes; for a pair, 8 bits that count elements.
    pub offset0: u16,
    /// A pair's second offset.
    pub offset1: u8,
    /// It goes to the global data share instead of LDS.
    pub gds: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Buffer {
    pub offset: u32,
    /// The vector address has a byte offset, after the index if it has both.
    pub offen: bool,
    /// The vector address has an element index.
    pub idxen: bool,
    pub cache: Cache,
    /// One more result says whether the memory was resident.
    pub tfe: bool,
    /// MTBUF: the chip's 7-bit format code; on GCN, `dfmt | nfmt << 4`.
    pub format: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Image {
    /// Which channels are returned or stored; for a gather, the one channel to gather.
    pub dmask: u8,
    /// GCN's words keep only [`Dim::is_layered`], as `da`, and decode as `D2` or `D2Array`.
    pub dim: Dim,
    /// Coordinates count texels. Without a sampler they always do, and RDNA 4 has no bit for it.
    pub unorm: bool,
    pub cache: Cache,
    /// One more result says whether the texels were resident.
    pub tfe: bool,
    /// The same result also warns of a level of detail below the descriptor's threshold.
    pub lwe: bool,
    /// Addresses are 16 bits each.
    pub a16: bool,
    /// Data is 16 bits a channel.
    pub d16: bool,
}

impl Image {
    /// How many registers the result or the stored data takes.
    pub fn data_dwords(self, opcode: Opcode, chip: &Chip) -> u8 {
        let channels = if opcode.info().action == Action::Gather {
            4
        } else {
            self.dmask.count_ones().max(1) as u8
        };
        let is_packed = self.d16 && chip.packs_d16;
        let data = if is_packed { channels.div_ceil(2) } else { channels };
        data + u8::from(self.tfe)
    }

    /// How many registers the address takes.
    pub fn address_dwords(self, opcode: Opcode) -> u8 {
        if opcode == Opcode::image_get_resinfo {
            return 1;
        }
        let flags = opcode.info().flags;
        let count = |wanted: Flags| (flags & wanted).bits().count_ones() as u8;
        // Values of 16 bits go two to a register.
        let registers =
            |values: u8, are_halves| if are_halves { values.div_ceil(2) } else { values };
        let gradient = registers(self.dim.gradients(), opcode.has(Flags::G16));
        let gradients = if opcode.has(Flags::GRADIENTS) { 2 * gradient } else { 0 };
        let coordinates = self.dim.coordinates() + count(Flags::LOD | Flags::MIN_LOD);
        flags.leading_address_dwords() + gradients + registers(coordinates, self.a16)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dim {
    D1,
    #[default]
    D2,
    D3,
    Cube,
    D1Array,
    D2Array,
    D2Msaa,
    D2MsaaArray,
}

impl Dim {
    pub const ALL: [Dim; 8] = [
        Dim::D1,
        Dim::D2,
        Dim::D3,
        Dim::Cube,
        Dim::D1Array,
        Dim::D2Array,
        Dim::D2Msaa,
        Dim::D2MsaaArray,
    ];

    pub fn is_layered(self) -> bool {
        matches!(self, Dim::Cube | Dim::D1Array | Dim::D2Array | Dim::D2MsaaArray)
    }

    /// How many coordinates an address has, layer and sample included.
    pub fn coordinates(self) -> u8 {
        match self {
            Dim::D1 => 1,
            Dim::D2 | Dim::D1Array => 2,
            Dim::D3 | Dim::Cube | Dim::D2Array | Dim::D2Msaa => 3,
            Dim::D2MsaaArray => 4,
        }
    }

    /// How many components each of the two gradients has.
    pub fn gradients(self) -> u8 {
        match self {
            Dim::D1 | Dim::D1Array => 1,
            Dim::D3 => 3,
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flat {
    pub offset: i32,
    pub cache: Cache,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Export {
    /// See [`crate::immediate::export_target`].
    pub target: u8,
    /// A bit for each channel; when compressed, two bits for each of the first two sources.
    pub enabled: u8,
    /// Each source holds two 16-bit channels. Not on GFX11, where the colour format alone says so.
    pub compressed: bool,
    /// The last export of its kind.
    pub done: bool,
    /// exec tells which pixels are alive. Not on GFX11, where it always does.
    pub valid_mask: bool,
    /// From GFX11: m0 says which row of a mesh shader's vertices or primitives the lanes hold.
    pub by_row: bool,
}

impl Export {
    pub fn uses_source(self, index: usize) -> bool {
        let bits = if self.compressed { 0b11 << (2 * index) } else { 1 << index };
        u32::from(self.enabled) & bits != 0
    }
}
