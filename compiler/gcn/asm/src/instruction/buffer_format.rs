//! The `format:` of a typed buffer access.
//!
//! A format is a layout of channels and a kind of number. GCN has a field for each, and RDNA
//! numbers the pairs that it has in one list.

use gcn_isa::Generation;

use crate::Result;
use crate::parser::Parser;
use crate::tokens::Kind;

/// `8_UNORM` on every chip.
pub const DEFAULT_FORMAT: u8 = 1;

// In the order of GCN's codes, which RDNA's list follows too.
#[rustfmt::skip]
const LAYOUTS: [&str; 16] = [
    "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
    "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
];
const NUMBERS: [&str; 8] =
    ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"];

/// Whether RDNA's list has this pair. `is_pruned` is for the shorter list of RDNA 3 and later.
fn is_listed(layout: &str, number: &str, is_pruned: bool) -> bool {
    match layout {
        "INVALID" => number == "UNORM",
        _ if layout.starts_with("RESERVED") || number.starts_with("RESERVED") => false,
        "10_11_11" | "11_11_10" => !is_pruned || number == "FLOAT",
        "10_10_10_2" if is_pruned && number.ends_with("SCALED") => false,
        _ if layout.starts_with("32") => matches!(number, "UINT" | "SINT" | "FLOAT"),
        _ => layout.starts_with("16") || number != "FLOAT",
    }
}

fn code(layout: &str, number: &str, generation: Generation) -> Option<u8> {
    let layout_code = LAYOUTS.iter().position(|known| *known == layout)?;
    let number_code = NUMBERS.iter().position(|known| *known == number)?;
    let is_pruned = match generation {
        Generation::Gfx8 | Generation::Gfx9 => return Some((number_code << 4 | layout_code) as u8),
        Generation::Gfx10_3 => false,
        Generation::Gfx11 | Generation::Gfx12 => true,
    };
    let pairs = LAYOUTS.iter().flat_map(|layout| NUMBERS.map(|number| (*layout, number)));
    let mut listed = pairs.filter(|(layout, number)| is_listed(layout, number, is_pruned));
    listed.position(|pair| pair == (layout, number)).map(|index| index as u8)
}

impl Parser<'_, '_> {
    /// `:22`, `:[BUF_FMT_32_FLOAT]` or `:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]`.
    pub(super) fn buffer_format(&mut self) -> Result<u8> {
        self.expect(":")?;
        let start = self.here();
        if !self.eat("[") {
            return Ok(self.number(0..=127)? as u8);
        }
        let mut layout = "8".to_owned();
        let mut number = "UNORM".to_owned();
        loop {
            let name = self.take(Kind::Word, "a format")?.text.to_ascii_uppercase();
            if let Some(name) = name.strip_prefix("BUF_NUM_FORMAT_") {
                number = name.to_owned();
            } else if let Some(name) = name.strip_prefix("BUF_DATA_FORMAT_") {
                layout = name.to_owned();
            } else if let Some(name) = name.strip_prefix("BUF_FMT_") {
                let pair = name.rsplit_once('_').unwrap_or((name, "UNORM"));
                layout = pair.0.to_owned();
                number = pair.1.to_owned();
            } else {
                return Err(self.error_since(start, "expected a format such as BUF_FMT_32_FLOAT"));
            }
            if !self.eat(",") {
                break;
            }
        }
        self.expect("]")?;
        let lack = || self.error_since(start, format!("{} has no such format", self.chip.name));
        code(&layout, &number, self.chip.generation).ok_or_else(lack)
    }
}
