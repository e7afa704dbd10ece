//! Questions that the opcode table answers.

use super::{Action, Class, Condition, Encoding, Flags, Format, Opcode, OpcodeInfo, TABLE, Type};
use crate::chip::HalfWrites;
use crate::{Chip, Generation};

impl Opcode {
    #[inline]
    pub fn info(self) -> &'static OpcodeInfo {
        &TABLE[self as usize]
    }

    /// ACO's name for it.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// Finds an opcode by ACO's name or by any generation's mnemonic, with or without a suffix like
    /// `_e32`.
    pub fn from_name(name: &str) -> Option<Opcode> {
        let mut name = name;
        for suffix in ["_dpp", "_sdwa", "_e32", "_e64"] {
            name = name.strip_suffix(suffix).unwrap_or(name);
        }
        // A half of a VOPD instruction does what the opcode does alone.
        if let Some(rest) = name.strip_prefix("v_dual_") {
            return Self::from_name(&format!("v_{rest}"));
        }
        let all = || Self::ALL.iter().copied();
        let has_mnemonic = |opcode: &Opcode| {
            opcode.info().cells.iter().flatten().any(|&(_, mnemonic)| mnemonic == name)
        };
        all().find(|opcode| opcode.name() == name).or_else(|| all().find(has_mnemonic))
    }

    /// Whether its row has any of `flags`.
    #[inline]
    pub fn has(self, flags: Flags) -> bool {
        self.info().flags.intersects(flags)
    }

    pub fn class(self) -> Class {
        self.info().class
    }

    /// Whether it reads an image through a sampler.
    pub fn samples(self) -> bool {
        matches!(self.info().action, Action::Sample | Action::Gather | Action::QueryLod)
    }

    /// Whether it is a transcendental that goes from SGPR to SGPR. It cannot write vcc.
    pub fn is_pseudo_scalar(self) -> bool {
        self.class() == Class::Transcendental && self.has(Flags::SCALAR_RESULT)
    }

    pub fn exists_on(self, chip: &Chip) -> bool {
        let info = self.info();
        info.cells[chip.generation as usize].is_some()
            && (info.class != Class::ScalarFloat || chip.has_scalar_floats)
    }

    pub fn encoding(self, chip: &Chip) -> Option<Encoding> {
        self.encoding_in(chip.generation).filter(|_| self.exists_on(chip))
    }

    /// LLVM's name for it on `chip`, or ACO's if the chip lacks it.
    pub fn mnemonic(self, chip: &Chip) -> &'static str {
        self.encoding(chip).map_or(self.name(), |encoding| encoding.mnemonic)
    }

    pub(crate) fn encoding_in(self, generation: Generation) -> Option<Encoding> {
        let info = self.info();
        let (number, mnemonic) = info.cells[generation as usize]?;
        let is_only_vop3 = info.format == Format::Vop2 && number >= 256;
        let format = if is_only_vop3 { Format::Vop3 } else { info.format };
        Some(Encoding { format, number, mnemonic })
    }

    /// Its shortest format on `chip`. Some VOP2 opcodes are VOP3 alone on some generations.
    pub fn format(self, chip: &Chip) -> Format {
        self.encoding(chip).map_or(self.info().format, |encoding| encoding.format)
    }

    /// Whether it can be written as VOP3, with modifiers and any register anywhere.
    pub fn has_vop3(self) -> bool {
        let format = self.info().format;
        (format.is_short_valu() || format == Format::Vop3)
            && !self.has(Flags::SHORT_ONLY | Flags::LITERAL_1 | Flags::LITERAL_2)
    }

    /// What DPP and SDWA both need: a short form with a source, and operands of one register.
    fn takes_extension(self, chip: &Chip) -> bool {
        let info = self.info();
        self.format(chip).is_short_valu()
            && self.has_vop3()
            && !info.srcs.is_empty()
            && info.srcs.iter().chain(info.defs).all(|ty| ty.bits() <= 32)
    }

    /// Whether its short form can take its first source from another lane.
    pub fn has_dpp(self, chip: &Chip) -> bool {
        self.takes_extension(chip)
            && (self.format(chip) != Format::Vopc || chip.has_dpp_compare)
            && self != Opcode::v_fmac_legacy_f32
    }

    /// Whether it can pick bytes and halves of its operands with SDWA.
    pub fn has_sdwa(self, chip: &Chip) -> bool {
        chip.has_sdwa
            && self.takes_extension(chip)
            && (chip.sdwa_accumulates || !self.has(Flags::TIED))
    }

    /// Whether its VOP3 form can pick the high halves of 16-bit operands.
    pub fn has_opsel(self, chip: &Chip) -> bool {
        let flags = match chip.generation {
            Generation::Gfx8 => Flags::empty(),
            Generation::Gfx9 => Flags::OPSEL,
            Generation::Gfx10_3 => Flags::OPSEL | Flags::OPSEL_GFX10,
            Generation::Gfx11 | Generation::Gfx12 => {
                Flags::OPSEL | Flags::OPSEL_GFX10 | Flags::OPSEL_GFX11
            }
        };
        self.has(flags)
    }

    /// Whether assembly can give it an `op_sel`, for that or another purpose.
    pub(crate) fn takes_opsel_field(self, chip: &Chip) -> bool {
        let is_permlane = matches!(self, Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32);
        self.info().format == Format::Vop3p || is_permlane || self.has_opsel(chip)
    }

    /// Whether a 16-bit result leaves the other half of its register alone; if not, that half
    /// becomes zero.
    pub fn keeps_other_half(self, chip: &Chip) -> bool {
        match chip.half_writes {
            HalfWrites::Clear => false,
            HalfWrites::DependsOnOpcode => {
                let keeps =
                    Flags::OPSEL | Flags::MIX | Flags::TIED | Flags::LITERAL_1 | Flags::LITERAL_2;
                self.has(keeps)
            }
            HalfWrites::Keep => true,
        }
    }

    /// The opcode that gives the same result with the first two sources exchanged. It may not exist
    /// on every chip.
    pub fn commuted(self) -> Option<Opcode> {
        match self.info().action {
            Action::Compare(_) if self.info().format == Format::Sopk => None,
            Action::Compare(holds) => {
                // "Less" and "greater" change places.
                let [less, greater] = [Condition::Lt as u8, Condition::Gt as u8];
                let outcomes = holds as u8;
                let is_symmetric = (outcomes & less == 0) == (outcomes & greater == 0);
                self.sibling_comparison(if is_symmetric {
                    outcomes
                } else {
                    outcomes ^ less ^ greater
                })
            }
            _ if self.has(Flags::COMMUTES) => Some(self),
            _ => self.info().swaps,
        }
    }

    /// The comparison that holds exactly where this one does not, NaNs included.
    pub fn inverse(self) -> Option<Opcode> {
        let Action::Compare(holds) = self.info().action else { return None };
        // Integers are never unordered.
        let outcomes = if self.info().srcs[0].is_float() { 0b1111 } else { 0b111 };
        self.sibling_comparison(holds as u8 ^ outcomes)
    }

    /// The `v_cmpx` form of a `v_cmp`.
    pub fn writing_exec(self) -> Option<Opcode> {
        // The table lists all of `v_cmp`, then all of `v_cmpx` in the same order.
        let distance = Opcode::v_cmpx_lt_f32 as usize - Opcode::v_cmp_lt_f32 as usize;
        (self.info().format == Format::Vopc && !self.has(Flags::WRITES_EXEC))
            .then(|| Self::ALL[self as usize + distance])
    }

    /// The comparison of `format` that tests `holds` on operands of type `ty`.
    pub fn comparison(format: Format, holds: Condition, ty: Type) -> Option<Opcode> {
        let first =
            if format == Format::Vopc { Opcode::v_cmp_lt_f32 } else { Opcode::s_cmp_lt_i32 };
        Self::ALL[first as usize..].iter().copied().find(|op| {
            let info = op.info();
            info.format == format && info.action == Action::Compare(holds) && info.srcs[0] == ty
        })
    }

    /// The comparison of the same kind that holds for these outcomes, as [`Condition`] has them.
    fn sibling_comparison(self, outcomes: u8) -> Option<Opcode> {
        // Comparisons of one type are neighbours in the table, and there are 14 conditions.
        const REACH: usize = 14;
        let own = self.info();
        let index = self as usize;
        Self::ALL[index - REACH..index + REACH].iter().copied().find(|op| {
            let info = op.info();
            matches!(info.action, Action::Compare(holds) if holds as u8 == outcomes)
                && (info.format, info.srcs, info.flags) == (own.format, own.srcs, own.flags)
        })
    }
}

impl Class {
    /// Rough cycles from issue to result, with nothing else running and warm caches.
    pub fn latency(self, chip: &Chip) -> u32 {
        let latencies = &chip.latencies;
        match self {
            Class::Salu => latencies.salu,
            Class::ScalarFloat => latencies.scalar_float,
            Class::Valu => latencies.valu,
            Class::Valu64 => latencies.valu64,
            Class::QuarterRate => latencies.quarter_rate,
            Class::Transcendental => latencies.transcendental,
            Class::Double => latencies.double,
            // The result follows the last of its `matrix_cycles` at once.
            Class::Matrix => latencies.valu,
            Class::Smem => latencies.smem,
            Class::Lds => latencies.lds,
            Class::Vmem => latencies.vmem,
            Class::Export => latencies.export,
            Class::Branch => latencies.branch,
            Class::Wait | Class::Barrier | Class::Message | Class::Other => latencies.other,
        }
    }

    /// Cycles for which it holds its unit, for each SIMD's width of lanes.
    pub fn cycles_per_pass(self, chip: &Chip) -> u32 {
        match self {
            Class::Transcendental if chip.overlaps_transcendentals => 1,
            Class::Transcendental | Class::QuarterRate => 4,
            Class::Valu64 => 2,
            Class::Double => chip.double_slowdown,
            _ => 1,
        }
    }
}

impl std::fmt::Display for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
