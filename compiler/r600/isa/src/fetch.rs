//! The 128-bit instructions of texture, vertex and GDS clauses.

use crate::codec::{BitRange, Codec, NO_ENCODING, field_enum};
use crate::{Chan, Chip, DsOp, IndexMode, Swizzle, TexOp};

/// In every fetch, `dst_swizzle[c]` says which component of the result goes to channel `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    Tex(Tex),
    Vtx(Vtx),
    Scratch(ScratchRead),
    Gds(Gds),
}

/// Samples a texture, reads one of its texels, asks about it, or takes a derivative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tex {
    pub op: TexOp,
    /// The component to gather, or 1 for fine gradients.
    pub modifier: u8,
    pub whole_quad: bool,
    pub resource: u8,
    pub resource_index: IndexMode,
    pub sampler: u8,
    pub sampler_index: IndexMode,
    pub src_gpr: u8,
    pub src_relative: bool,
    pub src_swizzle: Swizzle,
    pub dst_gpr: u8,
    pub dst_relative: bool,
    pub dst_swizzle: Swizzle,
    /// Per coordinate: from 0 to 1 across the texture, rather than in texels or layers.
    pub normalized: [bool; 4],
    /// In half texels, from -16 to 15.
    pub offsets: [i8; 3],
    pub lod_bias: u8,
}

field_enum! {
    /// What the hardware adds to a buffer fetch's index.
    FetchKind { Vertex = 0, Instance = 1, NoIndexOffset = 2 }
}

/// A buffer element's components and their sizes, by the hardware's number for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DataFormat(pub u8);

impl DataFormat {
    /// One to four 32-bit integers.
    pub const WORDS: [DataFormat; 4] =
        [DataFormat(13), DataFormat(29), DataFormat(47), DataFormat(34)];
    /// One to four 32-bit floats.
    pub const FLOATS: [DataFormat; 4] =
        [DataFormat(14), DataFormat(30), DataFormat(48), DataFormat(35)];

    /// The number of components, if they have 32 bits.
    pub fn words(self) -> Option<usize> {
        (1..=4).find(|words| self == Self::WORDS[words - 1] || self == Self::FLOATS[words - 1])
    }
}

/// How a buffer fetch turns bytes into components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    /// Take the format from the resource, and ignore the other fields.
    pub from_resource: bool,
    pub data: DataFormat,
    /// 0 normalised, 1 integer, 2 scaled.
    pub number: u8,
    pub signed: bool,
    pub no_zero: bool,
    pub endian_swap: u8,
}

/// A "vertex fetch", which reads from any buffer at index times stride plus offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Vtx {
    /// `GET_BUFFER_RESINFO`, which gives the size in x, rather than `VFETCH`.
    pub query_size: bool,
    pub kind: FetchKind,
    pub whole_quad: bool,
    pub resource: u8,
    pub resource_index: IndexMode,
    pub src_gpr: u8,
    pub src_relative: bool,
    pub src_chan: Chan,
    pub dst_gpr: u8,
    pub dst_relative: bool,
    pub dst_swizzle: Swizzle,
    pub format: Format,
    /// In bytes.
    pub offset: u16,
    pub no_stride: bool,
    /// A hint to the vertex cache: how many bytes, less one, to load for this and following
    /// fetches.
    pub mega_fetch_count: u8,
    pub mega_fetch: bool,
}

/// Reads the vec4 at `array_base`, plus the source if `indexed`; the index is clamped to
/// `array_size`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScratchRead {
    pub element_size: u8,
    pub uncached: bool,
    pub indexed: bool,
    pub src_gpr: u8,
    pub src_chan: Chan,
    pub burst: u8,
    pub dst_gpr: u8,
    pub dst_relative: bool,
    pub dst_swizzle: Swizzle,
    pub format: Format,
    pub array_base: u16,
    pub array_size: u16,
}

/// An operation on the global data share with sources a, b and c, or a tessellation factor write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gds {
    /// `TF_WRITE`, for which `op` means nothing.
    pub tess_factor: bool,
    pub op: DsOp,
    pub src_gpr: u8,
    /// The first three components count.
    pub src_swizzle: Swizzle,
    pub second_src_gpr: u8,
    pub dst_gpr: u8,
    pub dst_swizzle: Swizzle,
    /// With `alloc_consume`, the counter to work on.
    pub uav: u8,
    pub uav_index: IndexMode,
    pub alloc_consume: bool,
}

const OPCODE: BitRange = (0, 4, 0);
const MEMORY_OPCODE: BitRange = (0, 10, 8);

// Values of `OPCODE`. All others are texture instructions.
const VFETCH: u32 = 0;
const MEMORY: u32 = 2;
const BUFFER_RESINFO: u32 = 14;

// Values of `MEMORY_OPCODE`, where `OPCODE` is `MEMORY`.
const READ_SCRATCH: u32 = 0;
const GDS: u32 = 4;
const TF_WRITE: u32 = 5;

const COORD_TYPE: [&str; 4] = ["COORD_TYPE_X", "COORD_TYPE_Y", "COORD_TYPE_Z", "COORD_TYPE_W"];
const DST_SEL: [&str; 4] = ["DST_SEL_X", "DST_SEL_Y", "DST_SEL_Z", "DST_SEL_W"];
const SRC_SEL: [&str; 4] = ["SRC_SEL_X", "SRC_SEL_Y", "SRC_SEL_Z", "SRC_SEL_W"];

impl Fetch {
    /// An empty instruction of the type that the codec's words hold.
    pub(crate) fn blank(chip: &Chip, codec: &Codec) -> Fetch {
        match (codec.peek(OPCODE), codec.peek(MEMORY_OPCODE)) {
            (VFETCH, _) => Fetch::Vtx(Vtx::default()),
            (BUFFER_RESINFO, _) if chip.has_buffer_size_query => {
                Fetch::Vtx(Vtx { query_size: true, ..Vtx::default() })
            }
            (MEMORY, READ_SCRATCH) => Fetch::Scratch(ScratchRead::default()),
            (MEMORY, op @ (GDS | TF_WRITE)) => {
                Fetch::Gds(Gds { tess_factor: op == TF_WRITE, ..Gds::default() })
            }
            _ => Fetch::Tex(Tex::default()),
        }
    }

    pub(crate) fn fields(&mut self, chip: &Chip, codec: &mut Codec) {
        match self {
            Fetch::Tex(tex) => tex.fields(chip, codec),
            Fetch::Vtx(vtx) => vtx.fields(codec),
            Fetch::Scratch(read) => read.fields(codec),
            Fetch::Gds(gds) => gds.fields(codec),
        }
    }
}

fn destination_fields(codec: &mut Codec, gpr: &mut u8, relative: &mut bool, swizzle: &mut Swizzle) {
    codec.field("DST_GPR", (1, 6, 0), gpr);
    codec.flag("DST_REL", (1, 7), relative);
    codec.array(&DST_SEL, (1, 9), 3, swizzle);
}

impl Tex {
    fn fields(&mut self, chip: &Chip, codec: &mut Codec) {
        let code = self.op.encoding(chip).unwrap_or(NO_ENCODING);
        codec.mapped("TEX_INST", OPCODE, &mut self.op, code, |code| TexOp::decode(chip, code));
        codec.field("INST_MOD", (0, 6, 5), &mut self.modifier);
        codec.flag("FETCH_WHOLE_QUAD", (0, 7), &mut self.whole_quad);
        codec.field("RESOURCE_ID", (0, 15, 8), &mut self.resource);
        codec.field("SRC_GPR", (0, 22, 16), &mut self.src_gpr);
        codec.flag("SRC_REL", (0, 23), &mut self.src_relative);
        codec.field("RESOURCE_INDEX_MODE", (0, 26, 25), &mut self.resource_index);
        codec.field("SAMPLER_INDEX_MODE", (0, 28, 27), &mut self.sampler_index);
        destination_fields(codec, &mut self.dst_gpr, &mut self.dst_relative, &mut self.dst_swizzle);
        codec.field("LOD_BIAS", (1, 27, 21), &mut self.lod_bias);
        codec.array(&COORD_TYPE, (1, 28), 1, &mut self.normalized);
        // An offset has five bits, whose sign the two shifts extend.
        let mut offsets = self.offsets.map(|offset| offset as u8 & 0b1_1111);
        codec.array(&["OFFSET_X", "OFFSET_Y", "OFFSET_Z"], (2, 0), 5, &mut offsets);
        self.offsets = offsets.map(|bits| (bits << 3) as i8 >> 3);
        codec.field("SAMPLER_ID", (2, 19, 15), &mut self.sampler);
        codec.array(&SRC_SEL, (2, 20), 3, &mut self.src_swizzle);
    }
}

impl Format {
    /// One to four 32-bit words, as they are in memory.
    pub fn words(count: usize) -> Format {
        Format { data: DataFormat::WORDS[count - 1], number: 1, ..Format::default() }
    }

    /// One to four 32-bit floats.
    pub fn floats(count: usize) -> Format {
        Format { data: DataFormat::FLOATS[count - 1], number: 2, ..Format::default() }
    }

    /// Whatever format the resource has.
    pub fn of_resource() -> Format {
        Format { from_resource: true, ..Format::default() }
    }

    fn fields(&mut self, codec: &mut Codec) {
        codec.flag("USE_CONST_FIELDS", (1, 21), &mut self.from_resource);
        codec.field("DATA_FORMAT", (1, 27, 22), &mut self.data.0);
        codec.field("NUM_FORMAT_ALL", (1, 29, 28), &mut self.number);
        codec.flag("FORMAT_COMP_ALL", (1, 30), &mut self.signed);
        codec.flag("SRF_MODE_ALL", (1, 31), &mut self.no_zero);
        codec.field("ENDIAN_SWAP", (2, 17, 16), &mut self.endian_swap);
    }
}

impl Vtx {
    fn fields(&mut self, codec: &mut Codec) {
        codec.fixed("VC_INST", OPCODE, if self.query_size { BUFFER_RESINFO } else { VFETCH });
        codec.field("FETCH_TYPE", (0, 6, 5), &mut self.kind);
        codec.flag("FETCH_WHOLE_QUAD", (0, 7), &mut self.whole_quad);
        codec.field("BUFFER_ID", (0, 15, 8), &mut self.resource);
        codec.field("SRC_GPR", (0, 22, 16), &mut self.src_gpr);
        codec.flag("SRC_REL", (0, 23), &mut self.src_relative);
        codec.field("SRC_SEL_X", (0, 25, 24), &mut self.src_chan);
        codec.field("MEGA_FETCH_COUNT", (0, 31, 26), &mut self.mega_fetch_count);
        destination_fields(codec, &mut self.dst_gpr, &mut self.dst_relative, &mut self.dst_swizzle);
        self.format.fields(codec);
        codec.field("OFFSET", (2, 15, 0), &mut self.offset);
        codec.flag("CONST_BUF_NO_STRIDE", (2, 18), &mut self.no_stride);
        codec.flag("MEGA_FETCH", (2, 19), &mut self.mega_fetch);
        codec.field("BUFFER_INDEX_MODE", (2, 22, 21), &mut self.resource_index);
    }
}

impl ScratchRead {
    fn fields(&mut self, codec: &mut Codec) {
        codec.fixed("MEM_INST", OPCODE, MEMORY);
        codec.field("ELEM_SIZE", (0, 6, 5), &mut self.element_size);
        codec.fixed("MEM_OP", MEMORY_OPCODE, READ_SCRATCH);
        codec.flag("UNCACHED", (0, 11), &mut self.uncached);
        codec.flag("INDEXED", (0, 12), &mut self.indexed);
        codec.field("SRC_GPR", (0, 22, 16), &mut self.src_gpr);
        codec.field("SRC_SEL_X", (0, 25, 24), &mut self.src_chan);
        codec.field("BURST_COUNT", (0, 29, 26), &mut self.burst);
        destination_fields(codec, &mut self.dst_gpr, &mut self.dst_relative, &mut self.dst_swizzle);
        self.format.fields(codec);
        codec.field("ARRAY_BASE", (2, 12, 0), &mut self.array_base);
        codec.field("ARRAY_SIZE", (2, 31, 20), &mut self.array_size);
    }
}

impl Gds {
    fn fields(&mut self, codec: &mut Codec) {
        codec.fixed("MEM_INST", OPCODE, MEMORY);
        codec.fixed("MEM_OP", MEMORY_OPCODE, if self.tess_factor { TF_WRITE } else { GDS });
        codec.field("SRC_GPR", (0, 17, 11), &mut self.src_gpr);
        codec.array(&SRC_SEL[..3], (0, 20), 3, &mut self.src_swizzle);
        codec.field("DST_GPR", (1, 6, 0), &mut self.dst_gpr);
        codec.field("GDS_OP", (1, 14, 9), &mut self.op);
        codec.field("SRC_GPR2", (1, 22, 16), &mut self.second_src_gpr);
        codec.field("UAV_INDEX_MODE", (1, 25, 24), &mut self.uav_index);
        codec.field("UAV_ID", (1, 29, 26), &mut self.uav);
        codec.flag("ALLOC_CONSUME", (1, 30), &mut self.alloc_consume);
        codec.array(&DST_SEL, (2, 0), 3, &mut self.dst_swizzle);
    }
}
