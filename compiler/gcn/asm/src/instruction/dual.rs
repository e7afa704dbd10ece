//! VOPD, which packs two instructions into one: `v_dual_mul_f32 ... :: v_dual_mov_b32 ...`.

use gcn_isa::dual::{self, Half, Obstacle};
use gcn_isa::{Instruction, Operand, Reg};

use crate::Result;
use crate::parser::{Parser, error};
use crate::tokens::{Kind, Token};

impl Parser<'_, '_> {
    /// `first` is the first half's mnemonic.
    pub(super) fn dual(&mut self, first: Token) -> Result<(Vec<Instruction>, Vec<u32>)> {
        if !self.chip.has_vopd {
            return Err(error(first.span, format!("{} has no dual instructions", self.chip.name)));
        }
        if self.machine.wave_size != 32 {
            return Err(error(first.span, "dual instructions need waves of 32 lanes"));
        }
        let x = self.half(first)?;
        self.expect("::")?;
        let second = self.take(Kind::Word, "the second half")?;
        let y = self.half(second)?;
        dual::check(&x, &y, self.chip)
            .map_err(|obstacle| self.cannot_encode(first.span, &obstacle.to_string()))?;
        if scalar_values(&x, &y) > usize::from(self.chip.constant_bus_limit) {
            let reason = "the halves read more SGPRs and literals than the constant bus carries";
            return Err(self.cannot_encode(first.span, reason));
        }
        let mut words = Vec::new();
        gcn_isa::encode_dual([&x, &y], self.chip, &mut words);
        Ok((vec![x, y], words))
    }

    fn half(&mut self, mnemonic: Token) -> Result<Instruction> {
        let name = mnemonic.text.to_ascii_lowercase();
        let no_half = || error(mnemonic.span, format!("`{name:.40}` is no half of a dual pair"));
        let alone = name.strip_prefix("v_dual_").map(|rest| format!("v_{rest}"));
        let opcode = alone.and_then(|alone| self.machine.mnemonics.get(alone.as_str()).copied());
        let opcode = opcode.filter(|it| it.info().format.is_short_valu()).ok_or_else(no_half)?;
        let half = self.plain_vector(opcode)?;
        if matches!(Half::new(half.clone()), Err(Obstacle::Opcode(_))) {
            return Err(no_half());
        }
        // A half takes the operands that its short form takes alone.
        self.encode(&half, mnemonic.span)?;
        Ok(half)
    }
}

/// How many different SGPRs and literals the two read.
fn scalar_values(x: &Instruction, y: &Instruction) -> usize {
    let mut values = Vec::new();
    for &source in x.srcs.iter().chain(&y.srcs) {
        let is_free =
            source.is_vgpr() || matches!(source, Operand::Inline(_) | Operand::Reg(Reg::NULL, _));
        if !is_free && !values.contains(&source) {
            values.push(source);
        }
    }
    values.len()
}
