//! ALU instructions and the groups in which they are issued.

use crate::codec::{BitPosition, Codec, NO_ENCODING, field_enum};
use crate::{AluOp, Chan, Chip, DsOp, Slot, Source, Src, Unit};

field_enum! {
    /// Scales a float result before the clamp.
    OutputScale { None = 0, Times2 = 1, Times4 = 2, Half = 3 }
}

impl OutputScale {
    /// As listings show it; empty for no scale.
    pub fn text(self) -> &'static str {
        match self {
            OutputScale::None => "",
            OutputScale::Times2 => "*2",
            OutputScale::Times4 => "*4",
            OutputScale::Half => "/2",
        }
    }
}

field_enum! {
    /// Runs an instruction only in the lanes whose predicate bit has this value.
    PredicateSelect { Always = 0, IfZero = 2, IfOne = 3 }
}

/// What one slot does in one group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Alu {
    pub op: AluOp,
    /// Not encoded: the hardware works it out, as [`Group::slot_for`] does.
    pub slot: Slot,
    pub srcs: [Src; 3],
    /// For `MOVA_INT` on Cayman: 0 loads `AR`, 2 and 3 load index registers 0 and 1.
    pub dst_gpr: u8,
    pub dst_chan: Chan,
    /// `AR` is added to `dst_gpr`.
    pub dst_relative: bool,
    /// Whether the GPR is written; `PV` or `PS` always is. True for all three-source opcodes but
    /// LDS's.
    pub write: bool,
    pub clamp: bool,
    pub scale: OutputScale,
    /// The order in which the sources use the GPR read cycles; see [`crate::legality`].
    pub bank_swizzle: u8,
    /// A `PRED_SET*` narrows the active mask, once its group is done.
    pub update_exec_mask: bool,
    pub update_predicate: bool,
    pub predicate: PredicateSelect,
    /// Which register relative addresses add; 0 is `AR.x`.
    pub index_mode: u8,
    /// What `LDS_IDX_OP` does, and its offset.
    pub lds_op: DsOp,
    pub lds_offset: u8,
}

/// The names of each source's fields, and where the first of them starts.
const SRC_FIELDS: [([&str; 4], BitPosition); 3] = [
    (["SRC0_SEL", "SRC0_REL", "SRC0_CHAN", "SRC0_NEG"], (0, 0)),
    (["SRC1_SEL", "SRC1_REL", "SRC1_CHAN", "SRC1_NEG"], (0, 13)),
    (["SRC2_SEL", "SRC2_REL", "SRC2_CHAN", "SRC2_NEG"], (1, 0)),
];

/// An LDS instruction's offset is scattered over bits that it has no other use for.
const LDS_OFFSET_BITS: [(&str, BitPosition); 6] = [
    ("IDX_OFFSET_0", (1, 27)),
    ("IDX_OFFSET_1", (1, 12)),
    ("IDX_OFFSET_2", (1, 28)),
    ("IDX_OFFSET_3", (1, 31)),
    ("IDX_OFFSET_4", (0, 12)),
    ("IDX_OFFSET_5", (0, 25)),
];

impl Alu {
    /// What Cayman's `MOVA_INT` loads, by its `dst_gpr`.
    pub const ADDRESS_REGISTERS: [&str; 4] = ["AR", "CF_PC", "CF_IDX0", "CF_IDX1"];

    pub fn is_lds(&self) -> bool {
        self.op == AluOp::LdsIdxOp
    }

    /// The sources that the opcode reads.
    pub fn sources(&self) -> &[Src] {
        let count = if self.is_lds() { self.lds_op.source_count() } else { self.op.source_count() };
        &self.srcs[..count]
    }

    /// `last` says that the instruction ends its group.
    pub(crate) fn fields(&mut self, chip: &Chip, last: &mut bool, codec: &mut Codec) {
        // The top bits of a two-source opcode are zero, and those of a three-source one never are.
        // The first test decides when reading, and the second when writing.
        let has_three_sources = codec.peek((1, 17, 15)) != 0 || self.op.has_three_sources();
        let opcode_at = if has_three_sources { (1, 17, 13) } else { (1, 17, 7) };
        let code = self.op.encoding(chip).unwrap_or(NO_ENCODING);
        let decode = |code| AluOp::decode(chip, has_three_sources, code);
        codec.mapped("ALU_INST", opcode_at, &mut self.op, code, decode);

        let is_lds = self.is_lds();
        let sources = &mut self.srcs[..if has_three_sources { 3 } else { 2 }];
        for (src, ([sel, rel, chan, neg], (word, low))) in sources.iter_mut().zip(SRC_FIELDS) {
            codec.field(sel, (word, low + 8, low), &mut src.source);
            codec.flag(rel, (word, low + 9), &mut src.relative);
            codec.field(chan, (word, low + 11, low + 10), &mut src.chan);
            if !is_lds {
                codec.flag(neg, (word, low + 12), &mut src.neg);
            }
        }
        codec.field("INDEX_MODE", (0, 28, 26), &mut self.index_mode);
        codec.field("PRED_SEL", (0, 30, 29), &mut self.predicate);
        codec.flag("LAST", (0, 31), last);
        codec.field("BANK_SWIZZLE", (1, 20, 18), &mut self.bank_swizzle);
        codec.field("DST_CHAN", (1, 30, 29), &mut self.dst_chan);
        if is_lds {
            self.lds_fields(codec);
            return;
        }

        codec.field("DST_GPR", (1, 27, 21), &mut self.dst_gpr);
        codec.flag("DST_REL", (1, 28), &mut self.dst_relative);
        codec.flag("CLAMP", (1, 31), &mut self.clamp);
        if has_three_sources {
            // The third source lies where the fields below would.
            self.write = true;
            return;
        }

        codec.flag("SRC0_ABS", (1, 0), &mut self.srcs[0].abs);
        codec.flag("SRC1_ABS", (1, 1), &mut self.srcs[1].abs);
        codec.flag("UPDATE_EXEC_MASK", (1, 2), &mut self.update_exec_mask);
        codec.flag("UPDATE_PRED", (1, 3), &mut self.update_predicate);
        codec.flag("WRITE_MASK", (1, 4), &mut self.write);
        codec.field("OMOD", (1, 6, 5), &mut self.scale);
    }

    fn lds_fields(&mut self, codec: &mut Codec) {
        codec.field("LDS_OP", (1, 26, 21), &mut self.lds_op);
        for (bit, (name, at)) in LDS_OFFSET_BITS.into_iter().enumerate() {
            let mut set = self.lds_offset >> bit & 1 != 0;
            codec.flag(name, at, &mut set);
            self.lds_offset |= u8::from(set) << bit;
        }
    }
}

/// Instructions issued together: all read their sources before any writes its result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
    pub instrs: Vec<Alu>,
    /// The words after the instructions, without the padding to an even number; a literal source's
    /// channel indexes them.
    pub literals: Vec<u32>,
}

impl Group {
    /// Whether it discards pixels, which makes it the last of its clause.
    pub fn kills(&self) -> bool {
        self.instrs.iter().any(|alu| alu.op.is_kill())
    }

    /// The 64-bit slots that the group takes in its clause.
    pub fn size(&self) -> usize {
        self.instrs.len() + self.literals.len().div_ceil(2)
    }

    /// How many literals the sources refer to.
    pub fn literals_used(&self) -> usize {
        let sources = self.instrs.iter().flat_map(Alu::sources);
        let literals = sources.filter(|src| src.source == Source::Literal);
        literals.map(|src| src.chan as usize + 1).max().unwrap_or(0)
    }

    /// Where the hardware puts `alu` after `earlier`: in its channel's slot, unless that is taken
    /// or can't run it.
    pub fn slot_for(chip: &Chip, earlier: &[Alu], alu: &Alu) -> Slot {
        let own = Slot::from(alu.dst_chan);
        let is_taken = earlier.iter().any(|other| other.slot == own);
        match alu.op.unit(chip) {
            Unit::Trans => Slot::T,
            Unit::Any if is_taken && chip.trans_slot => Slot::T,
            _ => own,
        }
    }
}
