//! What only graphics stages use: interpolation of inputs, and exports.

use gcn_isa::immediate::export_target as target;
use gcn_isa::names::{self, CHANNELS, INTERPOLATION_PARAMETERS};
use gcn_isa::{Export, Fields, Flags, Format, Instruction, Interp, Opcode, Operand};

use crate::Result;
use crate::parser::{Parser, error};
use crate::tokens::Kind;

const LAST_ATTRIBUTE: u8 = 32;
const EXPORT_TARGETS: u8 = 64;

impl Parser<'_, '_> {
    /// `result, weight, attr0.x`. A move has a parameter for the weight, and a load has neither.
    pub(super) fn interpolation(&mut self, opcode: Opcode) -> Result<Instruction> {
        let result = self.argument()?.vgprs(1)?;
        let mut instruction = Instruction::new(opcode, &[result], &[], Fields::None);
        let mut interp = Interp::default();
        if opcode == Opcode::v_interp_mov_f32 {
            self.expect(",")?;
            interp.parameter = self.choice(&INTERPOLATION_PARAMETERS)? as u8;
        } else if !opcode.info().srcs.is_empty() {
            instruction.srcs.push(self.next_argument()?.vgprs(1)?);
        }
        if opcode.has(Flags::TIED) {
            instruction.srcs.push(result);
        }
        self.expect(",")?;
        (interp.attribute, interp.channel) = self.attribute()?;

        // The waits are counts, so one that is left out waits for everything.
        let is_load = opcode.info().format == Format::Ldsdir;
        let has_two_waits = self.chip.parameter_loads_wait_for_vmem;
        interp.waits_for_vmem = has_two_waits;
        while let Some(name) = self.modifier()? {
            match name.as_str() {
                "wait_vdst" | "wait_va_vdst" if is_load => {
                    interp.wait_vdst = self.value(0..=15)? as u8;
                }
                "wait_vm_vsrc" if has_two_waits => interp.waits_for_vmem = self.value(0..=1)? == 0,
                _ => return Err(self.unknown_modifier(&name)),
            }
        }
        instruction.fields = Fields::Interp(interp);
        Ok(instruction)
    }

    /// The number and the channel of such as `attr3.y`.
    fn attribute(&mut self) -> Result<(u8, u8)> {
        let word = self.take(Kind::Word, "an attribute such as attr0.x")?;
        let name = word.text.to_ascii_lowercase();
        if let Some((number, channel)) = name.strip_prefix("attr").and_then(|it| it.split_once('.'))
            && let Ok(number @ ..=LAST_ATTRIBUTE) = number.parse::<u8>()
            && let Some(channel) = CHANNELS.iter().position(|known| *known == channel)
        {
            return Ok((number, channel as u8));
        }
        Err(error(
            word.span,
            format!("expected an attribute from attr0.x to attr{LAST_ATTRIBUTE}.w"),
        ))
    }

    /// A target, and a VGPR or `off` for each of four channels.
    pub(super) fn export(&mut self, opcode: Opcode) -> Result<Instruction> {
        let mut export = Export { target: self.export_target()?, ..Export::default() };
        self.eat(",");
        let mut sources = [Operand::Off; 4];
        for (channel, source) in sources.iter_mut().enumerate() {
            let argument = if channel == 0 { self.argument()? } else { self.next_argument()? };
            if !argument.is_off() {
                *source = argument.vgprs(1)?;
            }
        }
        while let Some(name) = self.modifier()? {
            match name.as_str() {
                "done" => export.done = true,
                "row_en" => export.by_row = true,
                "compr" if self.chip.has_compressed_exports => export.compressed = true,
                "vm" if self.chip.has_export_valid_mask => export.valid_mask = true,
                _ => return Err(self.unknown_modifier(&name)),
            }
        }
        // A compressed source holds two channels, and the text names it for both.
        let channels_each = if export.compressed { 2 } else { 1 };
        if export.compressed {
            sources = [sources[0], sources[2], Operand::Off, Operand::Off];
        }
        for channel in 0..4 {
            let is_enabled = sources[channel / channels_each] != Operand::Off;
            export.enabled |= u8::from(is_enabled) << channel;
        }
        Ok(Instruction::new(opcode, &[], &sources, Fields::Export(export)))
    }

    fn export_target(&mut self) -> Result<u8> {
        let word = self.take(Kind::Word, "a target such as mrt0 or pos0")?;
        let chip = self.chip;
        let is_of_chip = |code: &u8| match *code {
            target::NULL => chip.has_null_export,
            target::POS4 | target::PRIM => chip.has_ngg,
            target::DUAL_SRC_BLEND0 | target::DUAL_SRC_BLEND1 => chip.swizzles_dual_source,
            target::PARAM0.. => !chip.has_attribute_ring,
            _ => true,
        };
        let is_named = |code: &u8| names::export_target(*code).is_some_and(|name| word.is(&name));
        let lack = || error(word.span, format!("{} has no such target of exports", chip.name));
        (0..EXPORT_TARGETS).filter(is_of_chip).find(is_named).ok_or_else(lack)
    }
}
