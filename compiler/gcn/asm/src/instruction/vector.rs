//! Vector ALU instructions: their operands, their modifiers, and the choice of the shortest form.

use core_source::Span;
use gcn_isa::chip::MatrixRole;
use gcn_isa::{Extension, Fields, Flags, Format, Instruction, Opcode, Operand, Reg, Type, Valu};

use super::Suffix;
use super::extension::ExtensionModifiers;
use super::scalar::is_always_literal;
use crate::Result;
use crate::constants::{Constant, fits};
use crate::operands::{Argument, Content};
use crate::parser::{Parser, error};

/// The bit of `op_sel` that is for the result.
const RESULT_BIT: usize = 3;

/// An argument with the modifiers that are written around it.
#[derive(Clone, Copy)]
struct Modified {
    argument: Argument,
    neg: bool,
    abs: bool,
    sign_extends: bool,
}

/// A place in the opcode's row.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Result(usize),
    Source(usize),
}

/// The operands in the order of the text. An empty one is a lane mask that is left to be vcc.
type Operands = Vec<(Place, Type, Option<Modified>)>;

fn is_swap(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::v_swap_b32 | Opcode::v_swap_b16)
}

impl Parser<'_, '_> {
    /// `start` is the place of the mnemonic.
    pub(super) fn vector(
        &mut self,
        opcode: Opcode,
        suffix: Suffix,
        start: Span,
    ) -> Result<(Instruction, Vec<u32>)> {
        let operands = self.vector_operands(opcode)?;
        let valu = self.vector_modifiers(opcode, suffix, &operands, start)?;
        let has_short_form = opcode.format(self.chip).is_short_valu();
        let attempt = |vop3| {
            let instruction = self.build(opcode, &operands, Valu { vop3, ..valu })?;
            let words = self.encode(&instruction, start)?;
            Ok((instruction, words))
        };
        match suffix {
            Suffix::Short if !has_short_form => {
                Err(error(start, format!("it has no one-word form on {}", self.chip.name)))
            }
            _ if !has_short_form => attempt(false),
            Suffix::Long | Suffix::LongDpp => attempt(true),
            Suffix::None if self.has_long_form(opcode, valu.extension) => {
                attempt(false).or_else(|_| attempt(true))
            }
            _ => attempt(false),
        }
    }

    /// A half of a dual instruction, which has no modifiers.
    pub(super) fn plain_vector(&mut self, opcode: Opcode) -> Result<Instruction> {
        let start = self.here();
        let operands = self.vector_operands(opcode)?;
        let instruction = self.build(opcode, &operands, Valu::default())?;
        let mut written = operands.iter().filter_map(|&(.., written)| written);
        if instruction.valu() != Valu::default() || written.any(|it| it.sign_extends) {
            return Err(self.error_since(start, "a dual instruction takes no modifiers"));
        }
        Ok(instruction)
    }

    fn has_long_form(&self, opcode: Opcode, extension: Extension) -> bool {
        opcode.has_vop3()
            && match extension {
                Extension::None => true,
                Extension::Sdwa(_) => false,
                Extension::Dpp16(_) | Extension::Dpp8 { .. } => self.chip.has_vop3_dpp,
            }
    }

    /// The places that the text names. A swap names each register once, and a tied source and the
    /// exec of a `v_cmpx` go unsaid.
    fn written_places(&self, opcode: Opcode) -> Vec<(Place, Type)> {
        let info = opcode.info();
        let bare = Instruction::new(opcode, &[], &[], Fields::None);
        let defs =
            info.defs.len() - usize::from(is_swap(opcode) || bare.writes_only_exec(self.chip));
        let srcs = info.srcs.len() - usize::from(is_swap(opcode) || opcode.has(Flags::TIED));
        let defs = (0..defs).map(|index| (Place::Result(index), info.defs[index]));
        let srcs = (0..srcs).map(|index| (Place::Source(index), info.srcs[index]));
        defs.chain(srcs).collect()
    }

    fn vector_operands(&mut self, opcode: Opcode) -> Result<Operands> {
        let places = self.written_places(opcode);
        let mut arguments = Vec::new();
        while arguments.len() < places.len() && (arguments.is_empty() || self.eat(",")) {
            arguments.push(self.modified_argument()?);
        }
        let masks = places.iter().filter(|(_, ty)| *ty == Type::Mask).count();
        let has_short_form = opcode.format(self.chip).is_short_valu();
        let omits_masks = has_short_form && arguments.len() + masks == places.len();
        if arguments.len() < places.len() && !omits_masks {
            return Err(
                self.expected(format_args!("`,` and the rest of {} operands", places.len()))
            );
        }
        let mut arguments = arguments.into_iter();
        let mut operands = Vec::new();
        for (place, ty) in places {
            let is_omitted = omits_masks && ty == Type::Mask;
            operands.push((place, ty, if is_omitted { None } else { arguments.next() }));
        }
        Ok(operands)
    }

    /// `-|v0|`, `neg(abs(v0))`, `sext(v0)` and the like.
    fn modified_argument(&mut self) -> Result<Modified> {
        let sign_extends = self.eat_call("sext");
        let calls_neg = self.eat_call("neg");
        // Before a number, a minus sign is part of the number.
        let is_modifier = self.sees_register(1) || self.sees(1, "|") || self.sees(1, "abs");
        let has_minus = !calls_neg && is_modifier && self.eat("-");
        let calls_abs = self.eat_call("abs");
        let has_bars = !calls_abs && self.eat("|");
        let argument = self.argument_within(has_bars)?;
        if has_bars {
            self.expect("|")?;
        }
        for _ in [sign_extends, calls_neg, calls_abs].iter().filter(|is_open| **is_open) {
            self.expect(")")?;
        }
        let neg = calls_neg || has_minus;
        Ok(Modified { argument, neg, abs: calls_abs || has_bars, sign_extends })
    }

    /// The modifiers after the operands.
    fn vector_modifiers(
        &mut self,
        opcode: Opcode,
        suffix: Suffix,
        operands: &Operands,
        start: Span,
    ) -> Result<Valu> {
        let info = opcode.info();
        let sources = info.srcs.len();
        let is_packed = info.format == Format::Vop3p;
        let lists_signs = is_packed && !opcode.has(Flags::MIX);
        let mut valu = Valu { opsel_hi: if lists_signs { 0b111 } else { 0 }, ..Valu::default() };
        let mut extension = ExtensionModifiers::default();
        while let Some(name) = self.modifier()? {
            let mut bit_list = |length| self.packed_list(1, 1..=length).map(|bits| bits as u8);
            match name.as_str() {
                "op_sel" if is_packed => valu.opsel = bit_list(sources)?,
                "op_sel" => {
                    // The result's bit follows those of the sources.
                    let bits = bit_list(sources + 1)?;
                    valu.opsel = bits & !(1 << sources) | bits >> sources << RESULT_BIT;
                }
                "op_sel_hi" if is_packed => valu.opsel_hi = bit_list(sources)?,
                "neg_lo" if lists_signs => valu.neg = bit_list(sources)?,
                "neg_hi" if lists_signs => valu.neg_hi = bit_list(sources)?,
                "clamp" => valu.clamp = true,
                "mul" | "div" if valu.omod == 0 => valu.omod = self.output_modifier(&name)?,
                "wait_exp" if info.format == Format::Vinterp => {
                    valu.wait_exp = self.value(0..=7)? as u8;
                }
                _ => self.extension_modifier(&name, opcode, &mut extension)?,
            }
        }
        for &(place, _, written) in operands {
            match (place, written.filter(|written| written.sign_extends)) {
                (_, None) => {}
                (Place::Source(index @ ..2), _) => extension.sdwa().sign_extend[index] = true,
                (_, Some(it)) => return Err(error(it.argument.span, "this operand takes no sext")),
            }
        }
        valu.extension = extension.finish(suffix).map_err(|why| self.error_since(start, why))?;
        Ok(valu)
    }

    fn output_modifier(&mut self, name: &str) -> Result<u8> {
        let start = self.last();
        match (name, self.value(1..=4)?) {
            (_, 1) => Ok(0),
            ("mul", 2) => Ok(1),
            ("mul", 4) => Ok(2),
            ("div", 2) => Ok(3),
            _ => Err(self.error_since(start, "a result is scaled by mul:2, mul:4 or div:2")),
        }
    }

    /// The instruction in the form that `valu` asks for.
    fn build(&self, opcode: Opcode, operands: &Operands, mut valu: Valu) -> Result<Instruction> {
        let mut instruction = Instruction::new(opcode, &[], &[], Fields::None);
        let mask_dwords = self.machine.dwords(Type::Mask);
        if instruction.writes_only_exec(self.chip) {
            instruction.defs.push(Operand::Reg(Reg::EXEC, mask_dwords));
        }
        for &(place, ty, written) in operands {
            let operand = match written {
                Some(written) => self.vector_operand(opcode, place, ty, written, &mut valu)?,
                None => Operand::Reg(Reg::VCC, mask_dwords),
            };
            match place {
                Place::Result(_) => instruction.defs.push(operand),
                Place::Source(_) => instruction.srcs.push(operand),
            }
        }
        if is_swap(opcode) {
            instruction.defs.push(instruction.src(0));
        }
        if is_swap(opcode) || opcode.has(Flags::TIED) {
            valu.opsel |= (valu.opsel >> RESULT_BIT & 1) << instruction.srcs.len();
            instruction.srcs.push(instruction.def(0));
        }
        instruction.fields = Fields::Valu(valu);
        Ok(instruction)
    }

    /// Also notes the operand's own modifiers in `valu`.
    fn vector_operand(
        &self,
        opcode: Opcode,
        place: Place,
        ty: Type,
        written: Modified,
        valu: &mut Valu,
    ) -> Result<Operand> {
        let Modified { mut argument, neg, abs, .. } = written;
        if argument.is_high && ty.bits() != 16 {
            return Err(error(argument.span, "this operand is a whole register"));
        }
        let bit = if let Place::Source(index) = place { index } else { RESULT_BIT };
        valu.opsel |= u8::from(argument.is_high) << bit;

        let has_sign_bits = !opcode.format(self.chip).is_short_valu()
            || valu.vop3
            || valu.extension != Extension::None;
        let lists_signs = opcode.info().format == Format::Vop3p && !opcode.has(Flags::MIX);
        if (neg || abs) && (bit == RESULT_BIT || ty == Type::Mask || lists_signs) {
            return Err(error(argument.span, "this operand takes no neg or abs"));
        }
        if let Content::Constant(constant) = argument.content
            && let Some(signed) = constant.with_sign(abs, neg).filter(|_| !has_sign_bits)
        {
            argument.content = Content::Constant(signed);
        } else {
            valu.neg |= u8::from(neg) << bit;
            valu.abs |= u8::from(abs) << bit;
        }

        let dwords = self.operand_dwords(opcode, place, ty);
        match place {
            _ if ty == Type::Mask => argument.sgprs(dwords).map_err(|error| {
                let lanes = self.machine.wave_size;
                error.with_help(format!("this is a lane mask, and the wave size is {lanes}"))
            }),
            Place::Result(_) => argument.registers(dwords),
            Place::Source(index) if is_always_literal(opcode, index) => argument.literal(ty),
            Place::Source(_) if opcode.has(Flags::MIX) => argument.source(mixed_type(argument), 1),
            Place::Source(_) => argument.source(ty, dwords),
        }
    }

    /// A matrix is spread over the wave, so its size depends on the chip and on the wave's.
    fn operand_dwords(&self, opcode: Opcode, place: Place, ty: Type) -> u8 {
        let Some((types, unit)) = opcode.matrix_types().zip(self.chip.matrix_unit()) else {
            return self.machine.dwords(ty);
        };
        let role = match place {
            Place::Result(_) => MatrixRole::Accumulator,
            Place::Source(index) => MatrixRole::ALL[index],
        };
        unit.layout(role, types.bits(role), self.machine.wave_size).registers()
    }
}

/// LLVM reads the constants of a mixed-precision instruction as halves. Wider bits are a float's.
fn mixed_type(argument: Argument) -> Type {
    match argument.content {
        Content::Constant(Constant::Integer(value)) if !fits(value.number, 16) => Type::F32,
        _ => Type::F16,
    }
}
