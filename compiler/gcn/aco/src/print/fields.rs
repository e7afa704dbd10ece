//! Prints what an instruction holds besides its operands.

use core_listing::{Line, Text, TokenKind};
use gcn_isa::immediate::export_target;
use gcn_isa::{Cache, Class, Export, Extension, Fields, Format, Opcode, Valu};

use crate::{Attributes, Instruction, Op, Pseudo, ScanKind, Storage};

struct Modifiers<'a>(&'a mut Line);

impl Modifiers<'_> {
    fn word(&mut self, text: impl Text) -> &mut Self {
        self.0.plain(" ").token(TokenKind::Modifier, text);
        self
    }

    fn flag(&mut self, is_set: bool, text: impl Text) -> &mut Self {
        if is_set { self.word(text) } else { self }
    }

    /// Zero is left out.
    fn number(&mut self, name: &str, value: impl Into<i32>) -> &mut Self {
        let value = value.into();
        self.flag(value != 0, format_args!("{name}:{value}"))
    }

    fn cache(&mut self, cache: Cache) -> &mut Self {
        self.flag(cache.glc, "glc").flag(cache.slc, "slc").flag(cache.dlc, "dlc")
    }

    fn storage(&mut self, storage: Storage) -> &mut Self {
        let names: Vec<String> =
            storage.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        self.flag(!names.is_empty(), format_args!("storage:{}", names.join(",")))
    }

    fn valu(&mut self, valu: Valu, format: Option<Format>) -> &mut Self {
        self.flag(valu.omod != 0, ["", "*2", "*4", "*0.5"][usize::from(valu.omod & 3)])
            .flag(valu.clamp, "clamp");
        self.number("opsel", valu.opsel)
            .number("opsel_hi", valu.opsel_hi)
            .number("neg_hi", valu.neg_hi);
        self.flag(
            format == Some(Format::Vinterp) && valu.wait_exp < 7,
            format_args!("wait_exp:{}", valu.wait_exp),
        );
        match valu.extension {
            Extension::None => self.flag(valu.vop3, "e64"),
            Extension::Dpp16(dpp) => {
                let lanes =
                    [0, 2, 4, 6].map(|shift| (dpp.control >> shift & 3).to_string()).join(",");
                self.flag(dpp.control < 0x100, format_args!("quad_perm:[{lanes}]"))
                    .flag(dpp.control >= 0x100, format_args!("dpp_ctrl:{:#x}", dpp.control))
                    .flag(dpp.row_mask != 0xf, format_args!("row_mask:{:#x}", dpp.row_mask))
                    .flag(dpp.bank_mask != 0xf, format_args!("bank_mask:{:#x}", dpp.bank_mask))
                    .flag(dpp.bound_ctrl, "bound_ctrl:1")
                    .flag(dpp.fetch_inactive, "fi")
            }
            Extension::Dpp8 { lanes, .. } => self.word(format_args!("dpp8:{lanes:#o}")),
            Extension::Sdwa(sdwa) => self.word(
                format!(
                    "dst_sel:{:?} src0_sel:{:?} src1_sel:{:?}",
                    sdwa.dst, sdwa.src[0], sdwa.src[1]
                )
                .to_lowercase(),
            ),
        }
    }

    fn export(&mut self, export: Export) -> &mut Self {
        let channel = |(index, name)| if export.enabled >> index & 1 != 0 { name } else { '*' };
        let channels: String = "rgba".chars().enumerate().map(channel).collect();
        self.flag(export.enabled != 0xf, format_args!("en:{channels}"))
            .flag(export.compressed, "compr");
        self.flag(export.done, "done").flag(export.valid_mask, "vm");
        match export.target {
            export_target::MRTZ => self.word("mrtz"),
            export_target::NULL => self.word("null"),
            export_target::PRIM => self.word("prim"),
            target @ export_target::PARAM0.. => {
                self.word(format_args!("param{}", target - export_target::PARAM0))
            }
            target @ export_target::POS0..export_target::PRIM => {
                self.word(format_args!("pos{}", target - export_target::POS0))
            }
            target => self.word(format_args!("mrt{target}")),
        }
    }
}

pub fn modifiers(line: &mut Line, instr: &Instruction) {
    let mut out = Modifiers(line);
    match instr.fields {
        Fields::None => &mut out,
        Fields::Imm(imm) => out
            .flag(imm < 10, format_args!("imm:{imm}"))
            .flag(imm >= 10, format_args!("imm:{imm:#x}")),
        Fields::Valu(valu) => out.valu(valu, instr.format()),
        Fields::Interp(place) => out
            .flag(
                instr.is(Opcode::v_interp_mov_f32),
                ["p10", "p20", "p0"][usize::from(place.parameter) % 3],
            )
            .word(format_args!(
                "attr{}.{}",
                place.attribute,
                ['x', 'y', 'z', 'w'][usize::from(place.channel & 3)]
            )),
        Fields::Smem(smem) => out.number("offset", smem.offset).cache(smem.cache),
        Fields::Ds(ds) => {
            out.number("offset0", ds.offset0).number("offset1", ds.offset1).flag(ds.gds, "gds")
        }
        Fields::Buffer(buffer) => {
            out.number("format", buffer.format).number("offset", buffer.offset);
            out.flag(buffer.offen, "offen")
                .flag(buffer.idxen, "idxen")
                .flag(buffer.tfe, "tfe")
                .cache(buffer.cache)
        }
        Fields::Image(image) => {
            let dim = ["1d", "2d", "3d", "cube", "1darray", "2darray", "2dmsaa", "2darraymsaa"]
                [image.dim as usize];
            out.word(format_args!("dmask:{:#x}", image.dmask))
                .word(dim)
                .flag(image.unorm, "unrm")
                .flag(image.tfe, "tfe");
            out.flag(image.a16, "a16").flag(image.d16, "d16").cache(image.cache)
        }
        Fields::Flat(flat) => out.number("offset", flat.offset).cache(flat.cache),
        Fields::Export(export) => out.export(export),
    };
    match instr.op {
        Op::Pseudo(Pseudo::Barrier(barrier)) => {
            out.storage(barrier.storage)
                .word(format_args!("scope:{} exec_scope:{}", barrier.scope, barrier.exec_scope));
        }
        Op::Pseudo(Pseudo::Reduce(reduction)) => {
            out.word(format_args!("op:{}{}", reduction.combine, reduction.bits));
            if let ScanKind::Cluster(lanes) = reduction.kind {
                out.number("cluster_size", lanes);
            }
        }
        _ => {}
    }
    out.flag(instr.has(Attributes::DISABLE_WQM), "disable_wqm").storage(instr.storage);
    let is_access = matches!(instr.class(), Some(Class::Vmem | Class::Smem | Class::Lds));
    out.flag(
        instr.has(Attributes::VOLATILE),
        if is_access { "semantics:volatile" } else { "dont_flatten" },
    );
}
