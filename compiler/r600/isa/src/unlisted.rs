//! The bits of an instruction that Mesa's form of listing has no place for.
//!
//! Most mean nothing, such as the number of a GPR that is not written. A listing must still read
//! back to the same words. So each such field has a usual value, and one that has another is listed
//! by its name after the instruction, as in `{DST_GPR=3}`.

use core_listing::BitField;

use crate::codec::Codec;
use crate::{
    Alu, AluOp, Cf, CfKind, Chan, Chip, Fetch, Gds, Kcache, KcacheMode, MemoryWrite, Rat, Source,
    Special, Src, Tex, Vtx,
};

/// An instruction of any of the three kinds.
pub trait Listed: Clone + PartialEq {
    /// The instruction that has the same text, and the usual value in each unlisted field.
    fn as_listed(&self, chip: &Chip) -> Self;

    #[doc(hidden)]
    fn code(&mut self, chip: &Chip, codec: &mut Codec);

    /// The fields in which it differs from [`as_listed`](Self::as_listed).
    fn unlisted_fields(&self, chip: &Chip) -> Vec<BitField> {
        let listed = self.as_listed(chip);
        if listed == *self {
            return Vec::new();
        }
        let usual = encode(&listed, chip).described.unwrap_or_default();
        let mut fields = encode(self, chip).described.unwrap_or_default();
        fields.retain(|field| !usual.contains(field));
        fields
    }

    /// Sets fields by their names. None unless each is an unlisted one, with room for its value.
    fn with_fields(&self, chip: &Chip, values: &[(&str, u32)]) -> Option<Self> {
        let mut codec = encode(self, chip);
        for &(name, value) in values {
            codec.overwrite(name, value)?;
        }
        let mut changed = self.clone();
        let mut reader = Codec::reader(&codec.words);
        changed.code(chip, &mut reader);
        reader.check(0).ok()?;
        let is_all_there = encode(&changed, chip).words == codec.words;
        (is_all_there && changed.as_listed(chip) == self.as_listed(chip)).then_some(changed)
    }

    /// The first field that has no room for its value.
    fn overfull_field(&self, chip: &Chip) -> Option<&'static str> {
        encode(self, chip).invalid
    }
}

fn encode(instruction: &impl Listed, chip: &Chip) -> Codec {
    let mut codec = Codec::writer(true);
    instruction.clone().code(chip, &mut codec);
    codec
}

impl Listed for Alu {
    fn as_listed(&self, chip: &Chip) -> Self {
        let mut listed = Alu { index_mode: 0, srcs: [Src::default(); 3], ..*self };
        for (usual, src) in listed.srcs.iter_mut().zip(self.sources()) {
            *usual = listed_source(*src, self.dst_chan);
        }
        if self.op == AluOp::MovaInt && chip.mova_sets_index {
            let dst_gpr = self.dst_gpr % 4;
            Alu { dst_gpr, dst_chan: Chan::X, dst_relative: false, write: false, ..listed }
        } else if !self.write {
            Alu { dst_gpr: 0, dst_relative: false, ..listed }
        } else {
            listed
        }
    }

    fn code(&mut self, chip: &Chip, codec: &mut Codec) {
        self.fields(chip, &mut false, codec);
    }
}

/// `own` is the channel of the instruction's result.
fn listed_source(src: Src, own: Chan) -> Src {
    let fixed = Src { relative: false, ..src };
    match src.source {
        Source::Gpr(_) => src,
        Source::Kcache { .. } | Source::Literal | Source::PreviousVector => fixed,
        Source::Special(special) if special.is_lds_queue() => fixed,
        // Both are written `-1`.
        Source::Special(Special::IntOne) if src.neg && !src.abs => {
            Src { source: Source::Special(Special::IntMinusOne), ..Src::default() }
        }
        Source::Param(_) => Src { chan: own, ..fixed },
        Source::Special(_) | Source::PreviousScalar => Src { chan: Chan::X, ..fixed },
    }
}

impl Listed for Fetch {
    fn as_listed(&self, chip: &Chip) -> Self {
        match *self {
            Fetch::Tex(tex) => Fetch::Tex(Tex { whole_quad: false, ..tex }),
            Fetch::Vtx(vtx) => Fetch::Vtx(Vtx {
                whole_quad: false,
                no_stride: false,
                mega_fetch: chip.vertex_cache,
                mega_fetch_count: if chip.vertex_cache { vtx.mega_fetch_count } else { 0 },
                format: crate::Format { endian_swap: 0, ..vtx.format },
                ..vtx
            }),
            Fetch::Scratch(mut read) => {
                read.burst = 0;
                read.format.endian_swap = 0;
                Fetch::Scratch(read)
            }
            Fetch::Gds(Gds { tess_factor: true, src_gpr, src_swizzle, uav_index, .. }) => {
                let plain = Gds { tess_factor: true, ..Gds::default() };
                Fetch::Gds(Gds { src_gpr, src_swizzle, uav_index, ..plain })
            }
            Fetch::Gds(gds) => {
                Fetch::Gds(Gds { uav: if gds.alloc_consume { gds.uav } else { 0 }, ..gds })
            }
        }
    }

    fn code(&mut self, chip: &Chip, codec: &mut Codec) {
        self.fields(chip, codec);
    }
}

impl Listed for Cf {
    fn as_listed(&self, _: &Chip) -> Self {
        let mut listed = self.clone();
        match &mut listed.kind {
            CfKind::Flow(flow) => flow.constant = 0,
            CfKind::Alu(clause) => clause.kcache = clause.kcache.map(listed_window),
            CfKind::Memory(write) | CfKind::Rat(Rat { write, .. }) => {
                let index_gpr = if write.indexed { write.index_gpr } else { 0 };
                *write = MemoryWrite { index_gpr, ..*write };
            }
            CfKind::AluExtension(_) | CfKind::Fetch(_) | CfKind::Export(_) => {}
        }
        listed
    }

    fn code(&mut self, chip: &Chip, codec: &mut Codec) {
        self.fields(chip, &mut 0, codec);
    }
}

fn listed_window(window: Kcache) -> Kcache {
    match window.mode {
        KcacheMode::Unused => Kcache::default(),
        KcacheMode::LoopIndexed => Kcache { mode: KcacheMode::TwoLines, ..window },
        KcacheMode::OneLine | KcacheMode::TwoLines => window,
    }
}
