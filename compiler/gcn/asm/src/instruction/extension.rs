//! The modifiers of DPP and SDWA, which add a word to a vector instruction.

use gcn_isa::immediate::dpp;
use gcn_isa::names::{DPP_PATTERNS, SELECTS, UNUSED};
use gcn_isa::{Dpp16, Extension, Format, Opcode, Sdwa, Select, Unused};

use super::Suffix;
use crate::Result;
use crate::parser::Parser;

const ALL_ROWS_OR_BANKS: u8 = 0xf;

/// What the modifiers have said so far. They come in any order.
#[derive(Default)]
pub struct ExtensionModifiers {
    sdwa: Option<Sdwa>,
    control: Option<u16>,
    /// Of DPP8.
    lanes: Option<u32>,
    row_mask: Option<u8>,
    bank_mask: Option<u8>,
    bound_ctrl: bool,
    fetch_inactive: bool,
}

impl ExtensionModifiers {
    /// Asks for SDWA.
    pub fn sdwa(&mut self) -> &mut Sdwa {
        self.sdwa.get_or_insert(Sdwa { dst_unused: Unused::Preserve, ..Sdwa::default() })
    }

    pub(super) fn finish(mut self, suffix: Suffix) -> Result<Extension, &'static str> {
        if suffix == Suffix::Sdwa {
            self.sdwa();
        }
        let Self { bound_ctrl, fetch_inactive, .. } = self;
        let has_masks = self.row_mask.is_some() || self.bank_mask.is_some() || bound_ctrl;
        let has_dpp_suffix = matches!(suffix, Suffix::Dpp | Suffix::LongDpp);
        let may_be_dpp = has_dpp_suffix || suffix == Suffix::None;
        let may_be_sdwa = matches!(suffix, Suffix::Sdwa | Suffix::None);
        match (self.control, self.lanes, self.sdwa) {
            (Some(control), None, None) if may_be_dpp => Ok(Extension::Dpp16(Dpp16 {
                control,
                row_mask: self.row_mask.unwrap_or(ALL_ROWS_OR_BANKS),
                bank_mask: self.bank_mask.unwrap_or(ALL_ROWS_OR_BANKS),
                bound_ctrl,
                fetch_inactive,
            })),
            (None, Some(lanes), None) if may_be_dpp && !has_masks => {
                Ok(Extension::Dpp8 { lanes, fetch_inactive })
            }
            (None, None, _) if has_dpp_suffix || has_masks || fetch_inactive => {
                Err("DPP needs a pattern of lanes, such as quad_perm:[1,0,3,2] or row_shl:1")
            }
            (None, None, Some(sdwa)) if may_be_sdwa => Ok(Extension::Sdwa(sdwa)),
            (None, None, None) => Ok(Extension::None),
            _ => Err("the suffix and the modifiers are of different forms"),
        }
    }
}

impl Parser<'_, '_> {
    pub(super) fn extension_modifier(
        &mut self,
        name: &str,
        opcode: Opcode,
        found: &mut ExtensionModifiers,
    ) -> Result {
        let info = opcode.info();
        let selects_result = info.format != Format::Vopc;
        match name {
            "dst_sel" if selects_result => found.sdwa().dst = self.select()?,
            "dst_unused" if selects_result => {
                self.expect(":")?;
                found.sdwa().dst_unused = UNUSED[self.choice(&UNUSED.map(|(name, _)| name))?].1;
            }
            "src0_sel" => found.sdwa().src[0] = self.select()?,
            "src1_sel" if info.srcs.len() > 1 => found.sdwa().src[1] = self.select()?,
            "row_mask" => found.row_mask = Some(self.value(0..=15)? as u8),
            "bank_mask" => found.bank_mask = Some(self.value(0..=15)? as u8),
            "bound_ctrl" => {
                // Older assemblers wrote the set bit as 0, for the zero that such a lane reads.
                self.value(0..=1)?;
                found.bound_ctrl = true;
            }
            "fi" => found.fetch_inactive = self.value(0..=1)? == 1,
            "dpp8" => found.lanes = Some(self.packed_list(3, 8..=8)?),
            _ if found.control.is_some() => return Err(self.unknown_modifier(name)),
            "quad_perm" => found.control = Some(self.packed_list(2, 4..=4)? as u16),
            _ => found.control = Some(self.row_pattern(name)?),
        }
        Ok(())
    }

    fn select(&mut self) -> Result<Select> {
        self.expect(":")?;
        Ok(SELECTS[self.choice(&SELECTS.map(|(name, _)| name))?].1)
    }

    /// The control of a pattern such as `row_shl:1`.
    fn row_pattern(&mut self, name: &str) -> Result<u16> {
        let start = self.last();
        let crosses_rows = self.chip.dpp_crosses_rows;
        let is_of_chip = |control| match control {
            dpp::WAVE_SHL1..=dpp::WAVE_ROR1 | dpp::ROW_BCAST15 | dpp::ROW_BCAST31 => crosses_rows,
            dpp::ROW_SHARE | dpp::ROW_XMASK => !crosses_rows,
            _ => true,
        };
        let mut patterns = DPP_PATTERNS.to_vec();
        patterns.retain(|(known, _, first)| *known == name && is_of_chip(*first));
        match patterns[..] {
            [] => return Err(self.unknown_modifier(name)),
            [(_, None, control)] => return Ok(control),
            _ => {}
        }
        let number = self.value(0..=u16::MAX.into())? as u16;
        for (_, numbers, first) in patterns {
            if let Some(numbers) = numbers.filter(|numbers| numbers.contains(&number)) {
                return Ok(first + number - numbers.start());
            }
        }
        Err(self.error_since(start, format!("there is no {name}:{number}")))
    }
}
