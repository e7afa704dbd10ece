//! Control-flow instructions: branches, loops, clauses, exports and memory writes.
//!
//! Addresses count 64-bit slots, so a jump's target is an index into [`crate::Program::cf`].

use crate::codec::{BitPosition, BitRange, Codec, NO_ENCODING, field_enum};
use crate::{AluClauseOp, CfOp, Chip, Fetch, Generation, Group, IndexMode, RatOp, Swizzle};

/// A control-flow instruction, with the flags that all kinds have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cf {
    pub kind: CfKind,
    /// Wait for earlier instructions to finish.
    pub barrier: bool,
    pub end_of_program: bool,
    /// Leave out helper lanes and discarded pixels.
    pub valid_pixel_mode: bool,
    /// On Evergreen's exports and memory writes this bit is `MARK`, which asks for an
    /// acknowledgement.
    pub whole_quad_mode: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CfKind {
    Flow(Flow),
    /// `ALU_EXT`. The decoder copies its kcache sets into the next instruction's clause, so running
    /// it does nothing.
    AluExtension([Kcache; 4]),
    Alu(AluClause),
    Fetch(FetchClause),
    Export(Export),
    Memory(MemoryWrite),
    Rat(Rat),
}

impl CfKind {
    /// An instruction that has this opcode, and nothing else yet.
    pub fn of(op: CfOp) -> CfKind {
        let write = MemoryWrite { op, ..MemoryWrite::default() };
        match op {
            CfOp::Export => CfKind::Export(Export::default()),
            CfOp::ExportDone => CfKind::Export(Export { done: true, ..Export::default() }),
            CfOp::MemRat | CfOp::MemRatNocache => CfKind::Rat(Rat { write, ..Rat::default() }),
            _ if op.writes_memory() => CfKind::Memory(write),
            _ if op.runs_fetches() => CfKind::Fetch(FetchClause { op, ..FetchClause::default() }),
            _ => CfKind::Flow(Flow { op, ..Flow::default() }),
        }
    }

    /// Whether it sends a GPR out of the wave: to the next stage, or to memory.
    pub fn is_write(&self) -> bool {
        matches!(self, CfKind::Export(_) | CfKind::Memory(_) | CfKind::Rat(_))
    }
}

/// A jump, a loop instruction, a stack operation, or another that has no clause and no register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    pub op: CfOp,
    pub target: u32,
    pub pop_count: u8,
    /// The stream, for `EMIT_VERTEX` and `CUT_VERTEX`.
    pub count: u8,
    pub constant: u8,
    /// 0 tests the active mask; the others are not used by compilers.
    pub condition: u8,
}

field_enum! {
    /// How much of a constant buffer a window holds.
    KcacheMode { Unused = 0, OneLine = 1, TwoLines = 2, LoopIndexed = 3 }
}

/// A window of the constant cache ("kcache"): one or two lines of 16 vec4s in a constant buffer.
/// An ALU clause *locks* its windows, and its instructions can read no other constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kcache {
    pub mode: KcacheMode,
    pub buffer: u8,
    pub buffer_index: IndexMode,
    pub line: u8,
}

impl Kcache {
    pub const LINE: u32 = 16;

    /// The vec4s of the buffer that the window covers.
    pub fn range(&self) -> std::ops::Range<u32> {
        let lines = match self.mode {
            KcacheMode::Unused => 0,
            KcacheMode::OneLine => 1,
            KcacheMode::TwoLines | KcacheMode::LoopIndexed => 2,
        };
        let start = u32::from(self.line) * Self::LINE;
        start..start + lines * Self::LINE
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AluClause {
    pub op: AluClauseOp,
    pub address: u32,
    pub kcache: [Kcache; 4],
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FetchClause {
    pub op: CfOp,
    pub address: u32,
    pub fetches: Vec<Fetch>,
}

field_enum! {
    ExportTarget { Pixel = 0, Position = 1, Parameter = 2 }
}

impl ExportTarget {
    pub fn name(self) -> &'static str {
        match self {
            ExportTarget::Pixel => "PIXEL",
            ExportTarget::Position => "POS",
            ExportTarget::Parameter => "PARAM",
        }
    }
}

/// The `element_size` of an export or a memory access that moves vec4s: four words, less one.
pub const VEC4_ELEMENT: u8 = 3;

/// Exports `gpr` to `base`, and `burst` further GPRs to the following targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Export {
    /// The last export to this kind of target.
    pub done: bool,
    pub target: ExportTarget,
    pub base: u16,
    pub gpr: u8,
    pub swizzle: Swizzle,
    pub burst: u8,
    pub element_size: u8,
}

impl Export {
    /// The first position export.
    pub const POSITION: u16 = 60;
    /// The pixel export with depth in x, the stencil reference in y and the sample mask in z.
    pub const DEPTH: u16 = 61;
}

/// Writes the masked channels of `gpr` to scratch, a ring or a stream-out buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryWrite {
    pub op: CfOp,
    /// In vec4s for scratch, and in words for rings.
    pub array_base: u16,
    /// Add channel x of `index_gpr`, in elements.
    pub indexed: bool,
    pub acknowledge: bool,
    pub gpr: u8,
    pub index_gpr: u8,
    /// Words in an element, less one.
    pub element_size: u8,
    pub array_size: u16,
    pub mask: u8,
    pub burst: u8,
}

/// Works on the element of a random access target at the coordinates in `write.index_gpr`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rat {
    pub op: RatOp,
    pub id: u8,
    pub id_index: IndexMode,
    /// Its `array_base` is not used.
    pub write: MemoryWrite,
}

/// An ALU clause's opcode is shorter than the others, and is told from them by its top bit.
const ALU_OPCODE: BitRange = (1, 29, 26);
const FIRST_ALU_OPCODE: u32 = 8;
const ALU_EXTENSION: u32 = 12;

/// Where the generations' control-flow words differ.
struct CfLayout {
    opcode: BitRange,
    burst_count: BitRange,
    valid_pixel_mode: BitPosition,
    /// The top bit of a clause's length lies apart from the others.
    splits_count: bool,
    has_alu_extension: bool,
}

fn layout(chip: &Chip) -> CfLayout {
    match chip.generation {
        Generation::R700 => CfLayout {
            opcode: (1, 29, 23),
            burst_count: (1, 20, 17),
            valid_pixel_mode: (1, 22),
            splits_count: true,
            has_alu_extension: false,
        },
        Generation::Evergreen | Generation::Cayman => CfLayout {
            opcode: (1, 29, 22),
            burst_count: (1, 19, 16),
            valid_pixel_mode: (1, 20),
            splits_count: false,
            has_alu_extension: true,
        },
    }
}

impl From<CfKind> for Cf {
    fn from(kind: CfKind) -> Cf {
        Cf {
            kind,
            barrier: true,
            end_of_program: false,
            valid_pixel_mode: false,
            whole_quad_mode: false,
        }
    }
}

impl Cf {
    /// An empty instruction of the type that the codec's words hold.
    pub(crate) fn blank(chip: &Chip, codec: &Codec) -> Option<Cf> {
        let layout = layout(chip);
        let alu_opcode = codec.peek(ALU_OPCODE);
        if alu_opcode == ALU_EXTENSION && layout.has_alu_extension {
            return Some(CfKind::AluExtension(Default::default()).into());
        }
        if alu_opcode >= FIRST_ALU_OPCODE {
            return Some(CfKind::Alu(AluClause::default()).into());
        }

        let op = CfOp::decode(chip, codec.peek(layout.opcode))?;
        Some(CfKind::of(op).into())
    }

    /// The opcode, unless this is an ALU clause or its extension.
    pub fn op(&self) -> Option<CfOp> {
        match &self.kind {
            CfKind::AluExtension(_) | CfKind::Alu(_) => None,
            CfKind::Flow(Flow { op, .. }) | CfKind::Fetch(FetchClause { op, .. }) => Some(*op),
            CfKind::Export(Export { done: true, .. }) => Some(CfOp::ExportDone),
            CfKind::Export(_) => Some(CfOp::Export),
            CfKind::Memory(write) | CfKind::Rat(Rat { write, .. }) => Some(write.op),
        }
    }

    /// `length` is the clause's length less one: in slots for ALU clauses, in instructions for
    /// fetches.
    pub(crate) fn fields(&mut self, chip: &Chip, length: &mut u32, codec: &mut Codec) {
        let layout = layout(chip);
        let burst_bits = layout.burst_count;
        match &mut self.kind {
            CfKind::Flow(flow) => flow.fields(chip, codec),
            CfKind::AluExtension(kcache) => extension_fields(kcache, codec),
            CfKind::Alu(clause) => clause.fields(length, codec),
            CfKind::Fetch(clause) => {
                codec.field("ADDR", (0, 23, 0), &mut clause.address);
                count_fields(chip, length, codec);
            }
            CfKind::Export(export) => export.fields(burst_bits, codec),
            CfKind::Memory(write) => {
                codec.field("ARRAY_BASE", (0, 12, 0), &mut write.array_base);
                write.fields(burst_bits, codec);
            }
            CfKind::Rat(rat) => {
                codec.field("RAT_ID", (0, 3, 0), &mut rat.id);
                codec.field("RAT_INST", (0, 9, 4), &mut rat.op);
                codec.field("RAT_INDEX_MODE", (0, 12, 11), &mut rat.id_index);
                rat.write.fields(burst_bits, codec);
            }
        }
        if let Some(op) = self.op() {
            codec.fixed("CF_INST", layout.opcode, op.encoding(chip).unwrap_or(NO_ENCODING));
            codec.flag("VALID_PIXEL_MODE", layout.valid_pixel_mode, &mut self.valid_pixel_mode);
            codec.flag("END_OF_PROGRAM", (1, 21), &mut self.end_of_program);
        }
        let is_mark = self.kind.is_write() && chip.marks_writes;
        let name = if is_mark { "MARK" } else { "WHOLE_QUAD_MODE" };
        codec.flag(name, (1, 30), &mut self.whole_quad_mode);
        codec.flag("BARRIER", (1, 31), &mut self.barrier);
    }
}

fn count_fields(chip: &Chip, count: &mut u32, codec: &mut Codec) {
    if layout(chip).splits_count {
        let mut low = *count & 0b111;
        let mut high = *count >> 3;
        codec.field("COUNT", (1, 12, 10), &mut low);
        codec.field("COUNT_3", (1, 19, 19), &mut high);
        *count = high << 3 | low;
    } else {
        codec.field("COUNT", (1, 15, 10), count);
    }
}

impl Flow {
    fn fields(&mut self, chip: &Chip, codec: &mut Codec) {
        codec.field("ADDR", (0, 23, 0), &mut self.target);
        codec.field("POP_COUNT", (1, 2, 0), &mut self.pop_count);
        codec.field("CF_CONST", (1, 7, 3), &mut self.constant);
        codec.field("COND", (1, 9, 8), &mut self.condition);
        let mut count = self.count.into();
        count_fields(chip, &mut count, codec);
        self.count = count as u8;
    }
}

const KCACHE_FIELDS: [[&str; 4]; 4] = [
    ["KCACHE_BANK0", "KCACHE_MODE0", "KCACHE_ADDR0", "KCACHE_BANK_INDEX_MODE0"],
    ["KCACHE_BANK1", "KCACHE_MODE1", "KCACHE_ADDR1", "KCACHE_BANK_INDEX_MODE1"],
    ["KCACHE_BANK2", "KCACHE_MODE2", "KCACHE_ADDR2", "KCACHE_BANK_INDEX_MODE2"],
    ["KCACHE_BANK3", "KCACHE_MODE3", "KCACHE_ADDR3", "KCACHE_BANK_INDEX_MODE3"],
];

/// Sets `first` and `first + 1`, which lie in the same bits of a clause and of its extension.
fn kcache_fields(kcache: &mut [Kcache; 4], first: usize, codec: &mut Codec) {
    let places = [[(0, 25, 22), (0, 31, 30), (1, 9, 2)], [(0, 29, 26), (1, 1, 0), (1, 17, 10)]];
    for (set, [buffer, mode, line]) in (first..).zip(places) {
        let [buffer_name, mode_name, line_name, _] = KCACHE_FIELDS[set];
        codec.field(buffer_name, buffer, &mut kcache[set].buffer);
        codec.field(mode_name, mode, &mut kcache[set].mode);
        codec.field(line_name, line, &mut kcache[set].line);
    }
}

/// `ALU_EXT` holds the index modes of all four sets, and the rest of sets 2 and 3.
fn extension_fields(kcache: &mut [Kcache; 4], codec: &mut Codec) {
    for (set, low) in [4, 6, 8, 10].into_iter().enumerate() {
        let [.., index_mode_name] = KCACHE_FIELDS[set];
        codec.field(index_mode_name, (0, low + 1, low), &mut kcache[set].buffer_index);
    }
    kcache_fields(kcache, 2, codec);
    codec.fixed("CF_INST", ALU_OPCODE, ALU_EXTENSION);
}

impl AluClause {
    /// The 64-bit slots that the groups take.
    pub fn size(&self) -> usize {
        self.groups.iter().map(Group::size).sum()
    }

    /// Whether an `ALU_EXT` must come first.
    pub fn needs_extension(&self) -> bool {
        self.kcache[2..].iter().any(|set| set.mode != KcacheMode::Unused)
            || self.kcache.iter().any(|set| set.buffer_index != IndexMode::None)
    }

    fn fields(&mut self, length: &mut u32, codec: &mut Codec) {
        codec.field("ADDR", (0, 21, 0), &mut self.address);
        kcache_fields(&mut self.kcache, 0, codec);
        codec.field("COUNT", (1, 24, 18), length);
        codec.field("CF_INST", ALU_OPCODE, &mut self.op);
    }
}

impl Export {
    fn fields(&mut self, burst_bits: BitRange, codec: &mut Codec) {
        codec.field("ARRAY_BASE", (0, 12, 0), &mut self.base);
        codec.field("TYPE", (0, 14, 13), &mut self.target);
        codec.field("RW_GPR", (0, 21, 15), &mut self.gpr);
        codec.field("ELEM_SIZE", (0, 31, 30), &mut self.element_size);
        codec.array(&["SEL_X", "SEL_Y", "SEL_Z", "SEL_W"], (1, 0), 3, &mut self.swizzle);
        codec.field("BURST_COUNT", burst_bits, &mut self.burst);
    }
}

impl MemoryWrite {
    /// The largest `array_size`, which Mesa leaves unprinted.
    pub const MAX_ARRAY_SIZE: u16 = 0xfff;

    fn fields(&mut self, burst_bits: BitRange, codec: &mut Codec) {
        codec.flag("TYPE_INDEXED", (0, 13), &mut self.indexed);
        codec.flag("TYPE_ACK", (0, 14), &mut self.acknowledge);
        codec.field("RW_GPR", (0, 21, 15), &mut self.gpr);
        codec.field("INDEX_GPR", (0, 29, 23), &mut self.index_gpr);
        codec.field("ELEM_SIZE", (0, 31, 30), &mut self.element_size);
        codec.field("ARRAY_SIZE", (1, 11, 0), &mut self.array_size);
        codec.field("COMP_MASK", (1, 15, 12), &mut self.mask);
        codec.field("BURST_COUNT", burst_bits, &mut self.burst);
    }
}
