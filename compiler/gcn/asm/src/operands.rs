//! Reads operands as they are written, and checks each against what its place takes.

use core_source::Span;
use gcn_isa::names::SPECIAL_REGISTERS;
use gcn_isa::{Operand, Reg, Type};

use crate::Result;
use crate::constants::Constant;
use crate::parser::{Parser, error};
use crate::tokens::Kind;

const VGPRS: u16 = 256;
const TRAP_SGPRS: u16 = 16;
/// No operand has more registers.
const MAX_DWORDS: i64 = 32;
const FLAT_SCRATCH: [(&str, Reg, u8); 3] = [
    ("flat_scratch", Reg::FLAT_SCRATCH, 2),
    ("flat_scratch_lo", Reg::FLAT_SCRATCH, 1),
    ("flat_scratch_hi", Reg::FLAT_SCRATCH_HI, 1),
];

#[derive(Clone, Copy)]
pub enum Content {
    Off,
    Register(Reg, u8),
    Constant(Constant),
    /// `lit(...)`: a constant that is a literal even where it could be inline.
    Literal(Constant),
}

/// An operand as it is written, before its place in the instruction gives it a type.
#[derive(Clone, Copy)]
pub struct Argument {
    pub content: Content,
    /// It names the high half of a VGPR, as `v1.h` does.
    pub is_high: bool,
    pub span: Span,
}

impl Argument {
    pub fn is_off(self) -> bool {
        matches!(self.content, Content::Off)
    }

    /// A range of VGPRs of any size.
    pub fn any_vgprs(self) -> Result<Operand> {
        match self.content {
            Content::Register(reg, dwords) if reg.is_vgpr() && !self.is_high => {
                Ok(Operand::Reg(reg, dwords))
            }
            _ => Err(error(self.span, "expected a VGPR")),
        }
    }

    pub fn vgprs(self, dwords: u8) -> Result<Operand> {
        self.any_vgprs()?;
        self.registers(dwords)
    }

    pub fn sgprs(self, dwords: u8) -> Result<Operand> {
        match self.content {
            Content::Register(reg, _) if reg <= Reg::EXEC_HI => self.registers(dwords),
            _ => Err(error(self.span, "expected an SGPR")),
        }
    }

    /// So many registers of either file.
    pub fn registers(self, dwords: u8) -> Result<Operand> {
        let Content::Register(reg, written) = self.content else {
            return Err(error(self.span, "expected a register"));
        };
        let has_any_size = matches!(reg, Reg::NULL | Reg::VCCZ | Reg::EXECZ | Reg::SCC);
        if written != dwords && !has_any_size {
            let noun = if dwords == 1 { "register" } else { "registers" };
            return Err(error(self.span, format!("expected {dwords} {noun} here, not {written}")));
        }
        Ok(Operand::Reg(reg, dwords))
    }

    /// A register or a constant of type `ty`.
    pub fn source(self, ty: Type, dwords: u8) -> Result<Operand> {
        match self.content {
            Content::Constant(constant) => constant.operand(ty, self.span),
            Content::Literal(_) => self.literal(ty),
            _ => self.registers(dwords),
        }
    }

    pub fn scalar_source(self, ty: Type, dwords: u8) -> Result<Operand> {
        let source = self.source(ty, dwords)?;
        if source.is_vgpr() {
            return Err(error(self.span, "expected an SGPR or a constant"));
        }
        Ok(source)
    }

    pub fn literal(self, ty: Type) -> Result<Operand> {
        match self.content {
            Content::Constant(constant) | Content::Literal(constant) => {
                constant.literal(ty, self.span).map(Operand::Literal)
            }
            _ => Err(error(self.span, "expected a constant")),
        }
    }
}

/// A register file: its name, its first register, and how many it has.
type File = (&'static str, Reg, u16);

impl Parser<'_, '_> {
    pub fn argument(&mut self) -> Result<Argument> {
        self.argument_within(false)
    }

    /// The argument after a comma.
    pub fn next_argument(&mut self) -> Result<Argument> {
        self.expect(",")?;
        self.argument()
    }

    /// Between the bars of an absolute value, `|` is no operator.
    pub fn argument_within(&mut self, bars: bool) -> Result<Argument> {
        let start = self.here();
        let mut is_high = false;
        let content = if self.eat("off") {
            Content::Off
        } else if self.sees(0, "[") {
            self.joined_registers()?
        } else if self.sees_register(0) {
            let (reg, dwords) = self.register(&mut is_high)?;
            Content::Register(reg, dwords)
        } else if self.eat_call("lit") {
            let constant = self.any_constant(false)?;
            self.expect(")")?;
            Content::Literal(constant)
        } else {
            Content::Constant(self.any_constant(bars)?)
        };
        Ok(Argument { content, is_high, span: start.to(self.last()) })
    }

    fn any_constant(&mut self, bars: bool) -> Result<Constant> {
        let is_negative = self.sees(0, "-");
        let digits = self.peek(is_negative.into()).filter(|token| token.kind == Kind::Number);
        if let Some(digits) = digits.filter(|digits| digits.text.contains(['.', 'e', 'E']))
            && let Ok(float) = digits.text.parse::<f64>()
        {
            self.skip(1 + usize::from(is_negative));
            return Ok(Constant::Float(if is_negative { -float } else { float }));
        }
        Ok(Constant::Integer(if bars { self.term()? } else { self.expression()? }))
    }

    fn special_register(&self, ahead: usize) -> Option<(Reg, u8)> {
        let token = self.peek(ahead)?;
        let own: &[_] = if self.chip.has_flat_scratch_sgprs { &FLAT_SCRATCH } else { &[] };
        let mut rows = SPECIAL_REGISTERS.iter().chain(own);
        // `src_scc` and its kin can go without their prefix.
        let row =
            rows.find(|(name, ..)| token.is(name) || token.is(name.trim_start_matches("src_")));
        row.map(|&(_, reg, dwords)| (reg, dwords))
    }

    /// The file that a word such as `v12.h` or the `s` of `s[0:1]` names, and the rest of the word.
    fn register_file(&self, ahead: usize) -> Option<(File, String)> {
        let word = self.peek(ahead)?.text.to_ascii_lowercase();
        let files = [
            ("v", Reg::vgpr(0), VGPRS),
            ("s", Reg::sgpr(0), self.chip.sgpr_limit),
            ("ttmp", Reg::TTMP0, TRAP_SGPRS),
        ];
        let file = files.into_iter().find(|(name, ..)| word.starts_with(name))?;
        let rest = &word[file.0.len()..];
        let digits = without_half(rest);
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let is_range = rest.is_empty() && self.sees(ahead + 1, "[");
        (is_number || is_range).then(|| (file, rest.to_owned()))
    }

    pub fn sees_register(&self, ahead: usize) -> bool {
        self.register_file(ahead).is_some() || self.special_register(ahead).is_some()
    }

    fn register(&mut self, is_high: &mut bool) -> Result<(Reg, u8)> {
        let start = self.here();
        let Some(((name, base, count), rest)) = self.register_file(0) else {
            let special = self.special_register(0).ok_or_else(|| self.expected("a register"))?;
            self.skip(1);
            return Ok(special);
        };
        self.skip(1);
        let (first, last) = if rest.is_empty() {
            self.register_range()?
        } else {
            let number = without_half(&rest).parse().unwrap_or(i64::MAX);
            (number, number)
        };
        if last >= count.into() {
            let message = format!("{} has no register past {name}{}", self.chip.name, count - 1);
            return Err(self.error_since(start, message));
        }
        if without_half(&rest) != rest && !base.is_vgpr() {
            return Err(error(start, "only VGPRs have halves with names"));
        }
        *is_high = rest.ends_with(".h");
        Ok((Reg(base.0 + first as u16), (last - first + 1) as u8))
    }

    /// `[first:last]` or `[first]`.
    fn register_range(&mut self) -> Result<(i64, i64)> {
        self.expect("[")?;
        let first = self.number(0..=u16::MAX.into())?;
        let last = if self.eat(":") { self.number(first..=first + MAX_DWORDS - 1)? } else { first };
        self.expect("]")?;
        Ok((first, last))
    }

    /// `[s0, s1]`, which is another way to write `s[0:1]`.
    fn joined_registers(&mut self) -> Result<Content> {
        self.expect("[")?;
        let mut is_high = false;
        let (first, mut dwords) = self.register(&mut is_high)?;
        while self.eat(",") && !is_high {
            let (next, more) = self.register(&mut is_high)?;
            if next.0 != first.0 + u16::from(dwords) || i64::from(dwords + more) > MAX_DWORDS {
                return Err(error(self.last(), "these registers must follow one another"));
            }
            dwords += more;
        }
        if is_high {
            return Err(error(self.last(), "a list has whole registers"));
        }
        self.expect("]")?;
        Ok(Content::Register(first, dwords))
    }
}

fn without_half(name: &str) -> &str {
    name.strip_suffix(".l").or(name.strip_suffix(".h")).unwrap_or(name)
}
