//! Scalar loads, LDS, buffers, and accesses through pointers.

use gcn_isa::{
    Action, Buffer, Cache, Ds, Fields, Flags, Flat, Format, Instruction, Opcode, Operand, Reg,
    Smem, Type,
};

use super::buffer_format::DEFAULT_FORMAT;
use crate::Result;
use crate::operands::Argument;
use crate::parser::{Parser, error};

/// The encoder knows how much of this each chip's field holds.
const ANY_OFFSET: std::ops::RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;
const BUFFER_DESCRIPTOR_DWORDS: u8 = 4;

/// Whether an access through the vector memory unit has a result. An atomic must ask for one.
pub fn returns(opcode: Opcode, cache: Cache) -> bool {
    match opcode.info().action {
        Action::Atomic(_) => cache.glc,
        Action::Store(_) => false,
        _ => !opcode.info().defs.is_empty(),
    }
}

impl Parser<'_, '_> {
    /// `result, base, offset`, where the offset is a number or an SGPR.
    pub(super) fn smem(&mut self, opcode: Opcode) -> Result<Instruction> {
        let info = opcode.info();
        let mut instruction = Instruction::new(opcode, &[], &[], Fields::None);
        if let Some(&ty) = info.defs.first() {
            instruction.defs.push(self.argument()?.sgprs(self.machine.dwords(ty))?);
        }
        let Some(&base) = info.srcs.first() else { return Ok(instruction) };
        instruction.srcs.push(self.next_argument()?.sgprs(self.machine.dwords(base))?);

        let mut smem = Smem::default();
        let mut register = Operand::Off;
        if self.eat(",") {
            if self.sees_register(0) {
                register = self.argument()?.sgprs(1)?;
            } else {
                smem.offset = self.number(ANY_OFFSET)? as i32;
            }
        }
        while let Some(name) = self.modifier()? {
            match name.as_str() {
                "offset" if smem.offset == 0 => smem.offset = self.value(ANY_OFFSET)? as i32,
                _ => self.cache_modifier(&name, opcode, &mut smem.cache)?,
            }
        }
        instruction.srcs.push(register);
        instruction.fields = Fields::Smem(smem);
        Ok(instruction)
    }

    /// The result and the sources, as in the opcode's row.
    pub(super) fn lds(&mut self, opcode: Opcode) -> Result<Instruction> {
        let info = opcode.info();
        let mut operands = Vec::new();
        for &ty in info.defs.iter().chain(info.srcs) {
            let argument = if operands.is_empty() { self.argument() } else { self.next_argument() };
            operands.push(argument?.vgprs(self.machine.dwords(ty))?);
        }
        let is_pair = opcode.has(Flags::PAIR);
        let mut ds = Ds { gds: opcode.needs_gds(), ..Ds::default() };
        while let Some(name) = self.modifier()? {
            match name.as_str() {
                "offset" if opcode == Opcode::ds_swizzle_b32 => ds.offset0 = self.swizzle()?,
                "offset" if !is_pair => ds.offset0 = self.value(0..=u16::MAX.into())? as u16,
                "offset0" if is_pair => ds.offset0 = self.value(0..=u8::MAX.into())? as u16,
                "offset1" if is_pair => ds.offset1 = self.value(0..=u8::MAX.into())? as u8,
                "gds" => ds.gds = true,
                _ => return Err(self.unknown_modifier(&name)),
            }
        }
        let (defs, srcs) = operands.split_at(info.defs.len());
        Ok(Instruction::new(opcode, defs, srcs, Fields::Ds(ds)))
    }

    /// `data, vector address, descriptor, scalar offset`. The data is the result too.
    pub(super) fn buffer(&mut self, opcode: Opcode) -> Result<Instruction> {
        let info = opcode.info();
        if info.srcs.is_empty() {
            return Ok(Instruction::new(opcode, &[], &[], Fields::Buffer(Buffer::default())));
        }
        let data = self.argument()?;
        let address = self.next_argument()?;
        let descriptor = self.next_argument()?.sgprs(BUFFER_DESCRIPTOR_DWORDS)?;
        let scalar_offset = self.next_argument()?.scalar_source(Type::B32, 1)?;
        let buffer = self.buffer_modifiers(opcode)?;

        let address = if address.is_off() { Operand::Off } else { address.any_vgprs()? };
        let mut instruction = Instruction::new(
            opcode,
            &[],
            &[descriptor, address, scalar_offset],
            Fields::Buffer(buffer),
        );
        let result_dwords = info.defs.first().map_or(0, |&ty| self.machine.dwords(ty));
        let Some(&stored) = info.srcs.get(3) else {
            instruction.defs.push(data.vgprs(result_dwords + u8::from(buffer.tfe))?);
            return Ok(instruction);
        };
        let stored = data.vgprs(self.machine.dwords(stored))?;
        instruction.srcs.push(stored);
        if returns(opcode, buffer.cache) {
            instruction.defs.extend(stored.reg().map(|first| Operand::Reg(first, result_dwords)));
        }
        Ok(instruction)
    }

    fn buffer_modifiers(&mut self, opcode: Opcode) -> Result<Buffer> {
        let is_typed = opcode.info().format == Format::Mtbuf;
        let mut buffer =
            Buffer { format: if is_typed { DEFAULT_FORMAT } else { 0 }, ..Buffer::default() };
        while let Some(name) = self.modifier()? {
            match name.as_str() {
                "format" if is_typed => buffer.format = self.buffer_format()?,
                "idxen" => buffer.idxen = true,
                "offen" => buffer.offen = true,
                "offset" => {
                    buffer.offset = self.value(0..=self.chip.buffer_offset_max.into())? as u32
                }
                "tfe" => buffer.tfe = true,
                _ => self.cache_modifier(&name, opcode, &mut buffer.cache)?,
            }
        }
        Ok(buffer)
    }

    /// `result, vector address, data, scalar address`, of which each opcode has some.
    pub(super) fn flat(&mut self, opcode: Opcode) -> Result<Instruction> {
        let info = opcode.info();
        let start = self.last();
        // Whether an atomic has a result shows only in its modifiers.
        let mut arguments = Vec::new();
        while !info.srcs.is_empty()
            && arguments.len() < 4
            && (arguments.is_empty() || self.eat(","))
        {
            arguments.push(self.argument()?);
        }
        let mut flat = Flat::default();
        while let Some(name) = self.modifier()? {
            match name.as_str() {
                "offset" => flat.offset = self.value(ANY_OFFSET)? as i32,
                _ => self.cache_modifier(&name, opcode, &mut flat.cache)?,
            }
        }
        let mut instruction = Instruction::new(opcode, &[], &[], Fields::Flat(flat));
        if info.srcs.is_empty() {
            return Ok(instruction);
        }

        let result = info.defs.first().filter(|_| returns(opcode, flat.cache));
        let data = info.srcs.get(2);
        let has_scalar = info.format != Format::Flat;
        let address_index = usize::from(result.is_some());
        let count = address_index + 1 + usize::from(data.is_some()) + usize::from(has_scalar);
        if arguments.len() != count {
            let mut message = format!("expected {count} operands");
            if matches!(info.action, Action::Atomic(_)) {
                message += ": an atomic has a result only if it asks for the old value";
            }
            return Err(self.error_since(start, message));
        }
        if let Some(&ty) = result {
            instruction.defs.push(arguments[0].vgprs(self.machine.dwords(ty))?);
        }
        let scalar = arguments.last().copied().filter(|last| has_scalar && !last.is_off());
        instruction.srcs.extend(flat_addresses(info.format, arguments[address_index], scalar)?);
        if let Some(&ty) = data {
            instruction.srcs.push(arguments[address_index + 1].vgprs(self.machine.dwords(ty))?);
        }
        Ok(instruction)
    }
}

/// A pointer is two VGPRs, or two SGPRs and an offset in a VGPR. Scratch has only offsets.
fn flat_addresses(
    format: Format,
    vector: Argument,
    scalar: Option<Argument>,
) -> Result<[Operand; 2]> {
    let is_scratch = format == Format::Scratch;
    let vector = match scalar {
        _ if is_scratch && vector.is_off() => Operand::Off,
        None if !is_scratch => vector.vgprs(2)?,
        _ => vector.vgprs(1)?,
    };
    let Some(scalar) = scalar else { return Ok([vector, Operand::Off]) };
    let registers = scalar.sgprs(if is_scratch { 1 } else { 2 })?;
    if registers.reg() == Some(Reg::NULL) {
        return Err(error(scalar.span, "write `off` for no scalar address"));
    }
    Ok([vector, registers])
}
