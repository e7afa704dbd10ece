//! Prints what an instruction holds besides its operands, such as `offset:16` or `clamp`.

use std::fmt::Display;

use core_listing::{Line, TokenKind};
use gcn_isa::{
    Cache, CacheScope, Class, Dpp16, Export, Extension, Fields, Format, Image, Interp, Opcode,
    Unused, Valu,
};
use itertools::Itertools;

use super::names::{ATTRIBUTES, DIMENSIONS, OUTPUT_SCALES, UNLISTED_WAIT_EXP, UNLISTED_WAIT_VDST};
use crate::{Attributes, Instruction, Op, Pseudo, ScanKind, Storage};

/// The DPP controls up to this one are permutations of a quad, with two bits for each lane.
const LAST_QUAD_PERM: u16 = 0xff;
/// A mask of four rows, banks or channels that leaves none out.
const ALL_FOUR: u8 = 0xf;

pub fn modifiers(line: &mut Line, instr: &Instruction) {
    let mut out = Modifiers(line);
    out.fields(instr);
    if let Op::Pseudo(pseudo) = instr.op {
        out.pseudo(pseudo);
    }
    for (name, attribute) in ATTRIBUTES {
        out.flag(instr.has(attribute), name);
    }
    out.storage(instr.storage);
    if instr.has(Attributes::VOLATILE) {
        let is_access = matches!(instr.class(), Some(Class::Vmem | Class::Smem | Class::Lds));
        out.word(if is_access { "semantics:volatile" } else { "dont_flatten" });
    }
}

struct Modifiers<'a>(&'a mut Line);

impl Modifiers<'_> {
    fn word(&mut self, text: impl Display) {
        self.0.plain(" ").token(TokenKind::Modifier, text);
    }

    fn flag(&mut self, is_set: bool, text: impl Display) {
        if is_set {
            self.word(text);
        }
    }

    /// Zero is left out.
    fn number(&mut self, name: &str, value: impl Into<i32>) {
        let value = value.into();
        self.flag(value != 0, format_args!("{name}:{value}"));
    }

    fn fields(&mut self, instr: &Instruction) {
        match instr.fields {
            Fields::None => {}
            Fields::Imm(digit @ 0..=9) => self.word(format_args!("imm:{digit}")),
            Fields::Imm(imm) => self.word(format_args!("imm:{imm:#x}")),
            Fields::Valu(valu) => self.valu(valu, instr),
            Fields::Interp(interp) => self.interp(interp, instr),
            Fields::Smem(smem) => {
                self.number("offset", smem.offset);
                self.cache(smem.cache);
            }
            Fields::Ds(ds) => {
                self.number("offset0", ds.offset0);
                self.number("offset1", ds.offset1);
                self.flag(ds.gds, "gds");
            }
            Fields::Buffer(buffer) => {
                self.number("format", buffer.format);
                self.number("offset", buffer.offset as i32);
                self.flag(buffer.offen, "offen");
                self.flag(buffer.idxen, "idxen");
                self.flag(buffer.tfe, "tfe");
                self.cache(buffer.cache);
            }
            Fields::Image(image) => self.image(image),
            Fields::Flat(flat) => {
                self.number("offset", flat.offset);
                self.cache(flat.cache);
            }
            Fields::Export(export) => self.export(export),
        }
    }

    fn pseudo(&mut self, pseudo: Pseudo) {
        match pseudo {
            Pseudo::Barrier(barrier) => {
                self.storage(barrier.storage);
                self.word(format_args!(
                    "scope:{} exec_scope:{}",
                    barrier.scope, barrier.exec_scope
                ));
            }
            Pseudo::Reduce(reduction) => {
                self.word(format_args!("op:{}{}", reduction.combine, reduction.bits));
                if let ScanKind::Cluster(lanes) = reduction.kind {
                    self.number("cluster_size", lanes);
                }
            }
            _ => {}
        }
    }

    fn cache(&mut self, cache: Cache) {
        self.flag(cache.glc, "glc");
        self.flag(cache.slc, "slc");
        self.flag(cache.dlc, "dlc");
        self.flag(cache.scope != CacheScope::ComputeUnit, format_args!("scope:{}", cache.scope));
        self.number("th", cache.hint);
    }

    fn storage(&mut self, storage: Storage) {
        if !storage.is_empty() {
            let names = storage.iter_names().map(|(name, _)| name.to_lowercase()).join(",");
            self.word(format_args!("storage:{names}"));
        }
    }

    /// Negations and absolute values are printed with their operands instead.
    fn valu(&mut self, valu: Valu, instr: &Instruction) {
        self.flag(valu.omod != 0, OUTPUT_SCALES[usize::from(valu.omod & 3)]);
        self.flag(valu.clamp, "clamp");
        self.number("opsel", valu.opsel);
        self.number("opsel_hi", valu.opsel_hi);
        self.number("neg_hi", valu.neg_hi);
        if instr.format() == Some(Format::Vinterp) && valu.wait_exp < UNLISTED_WAIT_EXP {
            self.word(format_args!("wait_exp:{}", valu.wait_exp));
        }
        self.flag(valu.vop3, "e64");
        match valu.extension {
            Extension::None => {}
            Extension::Dpp16(dpp) => self.dpp16(dpp),
            Extension::Dpp8 { lanes, fetch_inactive } => {
                self.word(format_args!("dpp8:{lanes:#o}"));
                self.flag(fetch_inactive, "fi");
            }
            Extension::Sdwa(sdwa) => {
                let [src0, src1] = sdwa.src;
                let selects = format!("dst_sel:{:?} src0_sel:{src0:?} src1_sel:{src1:?}", sdwa.dst);
                self.word(selects.to_lowercase());
                self.flag(sdwa.sign_extend[0], "src0_sext");
                self.flag(sdwa.sign_extend[1], "src1_sext");
                self.flag(sdwa.dst_unused == Unused::SignExtend, "dst_sext");
                self.flag(sdwa.dst_unused == Unused::Preserve, "dst_preserve");
            }
        }
    }

    fn dpp16(&mut self, dpp: Dpp16) {
        if dpp.control <= LAST_QUAD_PERM {
            let lanes = (0..4).map(|lane| dpp.control >> (2 * lane) & 3).join(",");
            self.word(format_args!("quad_perm:[{lanes}]"));
        } else {
            self.word(format_args!("dpp_ctrl:{:#x}", dpp.control));
        }
        self.flag(dpp.row_mask != ALL_FOUR, format_args!("row_mask:{:#x}", dpp.row_mask));
        self.flag(dpp.bank_mask != ALL_FOUR, format_args!("bank_mask:{:#x}", dpp.bank_mask));
        self.flag(dpp.bound_ctrl, "bound_ctrl:1");
        self.flag(dpp.fetch_inactive, "fi");
    }

    fn interp(&mut self, interp: Interp, instr: &Instruction) {
        if instr.is(Opcode::v_interp_mov_f32) {
            self.word(["p10", "p20", "p0"][usize::from(interp.parameter) % 3]);
        }
        let channel = ['x', 'y', 'z', 'w'][usize::from(interp.channel & 3)];
        self.word(format_args!("attr{}.{channel}", interp.attribute));
        if instr.format() != Some(Format::Vintrp) && interp.wait_vdst < UNLISTED_WAIT_VDST {
            self.word(format_args!("wait_vdst:{}", interp.wait_vdst));
        }
        self.flag(interp.waits_for_vmem, "wait_vsrc:0");
    }

    fn image(&mut self, image: Image) {
        self.word(format_args!("dmask:{:#x}", image.dmask));
        self.word(DIMENSIONS[image.dim as usize]);
        self.flag(image.unorm, "unrm");
        self.flag(image.tfe, "tfe");
        self.flag(image.lwe, "lwe");
        self.flag(image.a16, "a16");
        self.flag(image.d16, "d16");
        self.cache(image.cache);
    }

    fn export(&mut self, export: Export) {
        if export.enabled != ALL_FOUR {
            let letter = |(index, name)| if export.enabled >> index & 1 != 0 { name } else { '*' };
            let channels: String = "rgba".chars().enumerate().map(letter).collect();
            self.word(format_args!("en:{channels}"));
        }
        self.flag(export.compressed, "compr");
        self.flag(export.done, "done");
        self.flag(export.valid_mask, "vm");
        self.flag(export.by_row, "row_en");
        self.word(gcn_isa::names::export_target(export.target).unwrap_or_default());
    }
}
