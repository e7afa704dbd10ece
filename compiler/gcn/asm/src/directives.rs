//! Directives: data, alignment, symbols and sections. Those that only matter to a linker or a
//! debugger are passed over.

use core_source::Span;

use crate::constants::fits;
use crate::parser::{Parser, error};
use crate::program::{Program, WORD_BYTES};
use crate::tokens::Kind;
use crate::{MAX_CODE_BYTES, Result};

/// `s_nop 0` on every chip, with which code is padded.
const NOP: u32 = 0xbf80_0000;

#[rustfmt::skip]
const IGNORED: [&str; 14] = [
    ".globl", ".global", ".local", ".weak", ".hidden", ".protected", ".type", ".size", ".file",
    ".loc", ".ident", ".addrsig", ".addrsig_sym", ".amdhsa_code_object_version",
];

/// Blocks that describe a kernel to its loader, each with its end.
const SKIPPED_BLOCKS: [(&str, &str); 3] = [
    (".amdhsa_kernel", ".end_amdhsa_kernel"),
    (".amdgpu_metadata", ".end_amdgpu_metadata"),
    (".amdgpu_pal_metadata", ".end_amdgpu_pal_metadata"),
];

impl Program {
    pub fn directive(&mut self, parser: &mut Parser) -> Result {
        let token = parser.take(Kind::Word, "a directive")?;
        let name = token.text.to_ascii_lowercase();
        let span = token.span;
        if let Some(&(_, end)) = SKIPPED_BLOCKS.iter().find(|(start, _)| *start == name) {
            self.skipping = Some((span, end));
            parser.skip_rest();
            return Ok(());
        }
        match name.as_str() {
            ".text" => self.is_outside_text = false,
            ".data" | ".rodata" | ".bss" => self.is_outside_text = true,
            ".section" => {
                let section = parser.peek(0).ok_or_else(|| parser.expected("a section"))?;
                self.is_outside_text = section.text.trim_matches('"') != ".text";
                parser.skip_rest();
            }
            ".set" | ".equ" => parser.assignment(",")?,
            ".amdgcn_target" => parser.check_target()?,
            ".end" => self.has_ended = true,
            _ if IGNORED.contains(&name.as_str()) || name.starts_with(".cfi_") => {
                parser.skip_rest()
            }
            _ if self.is_outside_text => parser.skip_rest(),
            ".byte" => self.data(parser, 1)?,
            ".short" | ".2byte" => self.data(parser, 2)?,
            ".long" | ".int" | ".4byte" => self.data(parser, 4)?,
            ".quad" | ".8byte" => self.data(parser, 8)?,
            ".zero" | ".space" | ".skip" => self.fill(parser, false, span)?,
            ".fill" => self.fill(parser, true, span)?,
            ".p2align" | ".p2alignl" => {
                let boundary = 1 << parser.number(0..=MAX_CODE_BYTES.ilog2().into())?;
                let size = if name == ".p2alignl" { WORD_BYTES } else { 1 };
                self.align(parser, boundary, size, span)?;
            }
            ".align" | ".balign" => {
                let boundary = parser.number(1..=MAX_CODE_BYTES as i64)? as usize;
                if !boundary.is_power_of_two() {
                    return Err(parser.error_since(span, "an alignment is a power of two"));
                }
                self.align(parser, boundary, 1, span)?;
            }
            _ => return Err(error(span, format!("the directive `{name:.40}` is not supported"))),
        }
        Ok(())
    }

    /// A list of numbers of `size` bytes each.
    fn data(&mut self, parser: &mut Parser, size: usize) -> Result {
        loop {
            parser.address = self.code.len();
            let start = parser.here();
            let value = parser.expression()?;
            let span = start.to(parser.last());
            let number = value.plain_number(span)?;
            if !fits(number, 8 * size as u32) {
                return Err(error(span, format!("{number} does not fit in {} bits", 8 * size)));
            }
            self.append(&number.to_le_bytes()[..size], 1, span)?;
            if !parser.eat(",") {
                return Ok(());
            }
        }
    }

    /// `count, size, value` or `count, value`, of which only the count is needed.
    fn fill(&mut self, parser: &mut Parser, has_size: bool, span: Span) -> Result {
        let count = parser.number(0..=u32::MAX.into())? as usize;
        let size = if has_size && parser.eat(",") { parser.number(1..=8)? as usize } else { 1 };
        let value = if parser.eat(",") { parser.filler(size.min(WORD_BYTES))? } else { 0 };
        self.append(&u64::from(value).to_le_bytes()[..size], count, span)
    }

    /// Pads to a multiple of `boundary`. A filler of `size` bytes may follow, and then the most
    /// bytes that are worth adding.
    fn align(&mut self, parser: &mut Parser, boundary: usize, size: usize, span: Span) -> Result {
        let has_filler = parser.eat(",") && !parser.sees(0, ",");
        let filler = if has_filler { Some(parser.filler(size)?) } else { None };
        let most = if parser.eat(",") { parser.number(1..=i64::MAX)? } else { i64::MAX };
        let padding = self.code.len().next_multiple_of(boundary) - self.code.len();
        if padding as i64 > most {
            return Ok(());
        }
        let (filler, size) = filler.map_or((NOP, WORD_BYTES), |filler| (filler, size));
        self.append(&[0], padding % size, span)?;
        self.append(&filler.to_le_bytes()[..size], padding / size, span)
    }
}

impl Parser<'_, '_> {
    /// `name = value` or `name, value`.
    pub fn assignment(&mut self, separator: &str) -> Result {
        let name = self.take(Kind::Word, "a symbol")?;
        if name.is(".") {
            return Err(error(name.span, "the current address cannot be set"));
        }
        self.expect(separator)?;
        let value = self.expression()?;
        self.symbols.define(name, value, false)
    }

    /// A signed or unsigned constant of up to four bytes.
    fn filler(&mut self, size: usize) -> Result<u32> {
        let values = 1_i64 << (8 * size);
        Ok(self.number(-values / 2..=values - 1)? as u32)
    }

    /// Reads a target such as `"amdgcn-amd-amdhsa--gfx900:xnack-"`.
    fn check_target(&mut self) -> Result {
        let target = self.take(Kind::Quoted, "a target in quotes")?;
        if target.text.split(['"', '-', ':', '+']).any(|part| part == self.chip.name) {
            return Ok(());
        }
        let message = format!("this code is for another chip than {}", self.chip.name);
        Err(error(target.span, message).with_help("choose its chip as the target"))
    }
}
