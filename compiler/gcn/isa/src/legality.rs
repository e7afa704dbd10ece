//! Rules for operands that the words could break but the hardware does not allow.
//!
//! The encoder applies them to what it is given, and the emulator to what it decodes.

use smallvec::SmallVec;

use crate::{Chip, Class, Extension, Flags, Format, Instruction, Opcode, Operand, Reg, Type};

/// The rule that is broken, if any.
type Verdict = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Says what is wrong with the operands or modifiers of `instruction`, if anything.
pub fn check_operands(instruction: &Instruction, chip: &Chip) -> Result<(), &'static str> {
    let info = instruction.opcode.info();
    let is_alu = info.format.is_valu() || info.format.is_salu();
    for (operand, ty) in instruction.typed_srcs().chain(instruction.typed_defs()) {
        check_register(operand, chip)?;
        require(!is_alu || has_size_of(operand, ty), "a register operand has the wrong size")?;
        let is_literal = matches!(operand, Operand::Literal(_));
        require(!is_literal || is_alu || info.format == Format::Smem, "it cannot have a literal")?;
    }
    if info.flags.contains(Flags::TIED) {
        let tied = instruction.src(info.srcs.len() - 1);
        let is_result = tied.reg() == instruction.def(0).reg();
        require(tied == Operand::Off || is_result, "its last source must be its result")?;
    }
    if info.format.is_valu() {
        for index in 0..info.srcs.len() {
            check_vector_source(instruction, index, chip)?;
        }
        check_halves(instruction, chip)?;
        check_constant_bus(instruction, chip)?;
        check_mask_result(instruction, chip)?;
        check_lane_operands(instruction)?;
        check_matrices(instruction)?;
        check_form(instruction, chip)?;
        check_modifiers(instruction, chip)?;
    }
    Ok(())
}

fn has_size_of(operand: Operand, ty: Type) -> bool {
    let dwords = operand.range().len() as u32;
    // The flags vccz, execz and SCC can be read at any width.
    let is_flag = operand.reg() >= Some(Reg::VCCZ) && !operand.is_vgpr();
    dwords == 0 || ty.bits() == 0 || is_flag || dwords == ty.bits().div_ceil(32)
}

/// Whether a scalar result can go there: to an SGPR, vcc, m0, null or exec.
fn is_writable_scalar(operand: Operand) -> bool {
    operand.reg().is_some_and(|reg| reg <= Reg::EXEC_HI)
}

fn check_register(operand: Operand, chip: &Chip) -> Verdict {
    const TOO_WIDE: &str = "a special register is too wide";
    let Operand::Reg(reg, dwords) = operand else { return Ok(()) };
    let end = operand.range().end;
    match reg {
        _ if reg.is_vgpr() => require(end <= Reg::COUNT, "a register is past v255"),
        Reg::NULL => require(chip.has_null_register, "this chip has no null register"),
        Reg::VCC | Reg::EXEC => require(dwords <= 2, TOO_WIDE),
        Reg::VCC_HI | Reg::EXEC_HI | Reg::M0 => require(dwords == 1, TOO_WIDE),
        Reg::FLAT_SCRATCH | Reg::FLAT_SCRATCH_HI if chip.has_flat_scratch_sgprs => {
            require(end <= Reg::FLAT_SCRATCH_HI.index() + 1, TOO_WIDE)
        }
        Reg::VCCZ | Reg::EXECZ | Reg::SCC => Ok(()),
        Reg::POPS_EXITING_WAVE_ID if chip.polls_for_interlock() => Ok(()),
        _ if reg.is_ttmp() && chip.has_ids_in_trap_sgprs => require(dwords == 1, TOO_WIDE),
        Reg(first) => {
            require(end <= usize::from(chip.sgpr_limit), "a register is past the last SGPR")?;
            // A pair starts at an even number, and anything wider at a multiple of four.
            let alignment = u16::from(dwords).next_power_of_two().min(4);
            require(first.is_multiple_of(alignment), "an SGPR range is not aligned")
        }
    }
}

fn check_vector_source(instruction: &Instruction, index: usize, chip: &Chip) -> Verdict {
    let source = instruction.src(index);
    let ty = instruction.opcode.info().srcs[index];
    let is_tied = instruction.opcode.has(Flags::TIED) && index == 2;
    require(source != Operand::Off || is_tied, "a source is missing")?;
    if ty == Type::Mask {
        require(source.reg().is_some() && !source.is_vgpr(), "a lane mask must be in SGPRs")?;
        let can_be_named = !instruction.is_short_valu(chip) || source.reg() == Some(Reg::VCC);
        require(can_be_named, "the short form reads its mask from vcc")?;
    }
    if matches!(source, Operand::Literal(_)) {
        let valu = instruction.valu();
        let has_room = instruction.is_short_valu(chip) || chip.vop3_takes_literal;
        require(has_room, "this chip has no literals in two-word instructions")?;
        let is_modified = (valu.neg | valu.abs) >> index & 1 != 0;
        require(ty != Type::F64 || !is_modified, "a double literal takes no modifier")?;
        require(valu.extension == Extension::None, "DPP and SDWA cannot have a literal")?;
    }
    Ok(())
}

/// Where a short form names halves of registers, the top bit of a VGPR's number says which half.
fn check_halves(instruction: &Instruction, chip: &Chip) -> Verdict {
    if !chip.short_forms_name_halves || !instruction.is_short_valu(chip) {
        return Ok(());
    }
    for (operand, ty) in instruction.typed_srcs().chain(instruction.typed_defs()) {
        let fits = ty.bits() != 16 || operand.reg() < Some(Reg::vgpr(128));
        require(fits, "16-bit operands past v127 need VOP3")?;
    }
    Ok(())
}

/// SGPRs and literals reach the vector unit over the *constant bus*, which carries only one or two
/// different values for an instruction. Inline constants do not use it.
fn check_constant_bus(instruction: &Instruction, chip: &Chip) -> Verdict {
    let opcode = instruction.opcode;
    let info = opcode.info();
    let mut on_bus = SmallVec::<[Operand; 3]>::new();
    for (index, (source, ty)) in instruction.typed_srcs().enumerate() {
        let is_always_literal =
            opcode.has([Flags::empty(), Flags::LITERAL_1, Flags::LITERAL_2][index]);
        let source = match source.value(ty) {
            Some(value) if is_always_literal => Operand::Literal(value as u32),
            _ => source,
        };
        let uses_bus = match source {
            Operand::Reg(Reg::NULL, _) => false,
            // `v_writelane` may read m0 on top of what the bus carries.
            Operand::Reg(Reg::M0, _) if opcode == Opcode::v_writelane_b32 => false,
            Operand::Reg(reg, _) => !reg.is_vgpr(),
            Operand::Literal(_) => true,
            Operand::Off | Operand::Inline(_) => false,
        };
        if uses_bus && !on_bus.contains(&source) {
            on_bus.push(source);
        }
    }
    let is_wide_shift = info.class == Class::Valu64 && info.format != Format::Vopc;
    let limit = if is_wide_shift { 1 } else { usize::from(chip.constant_bus_limit) };
    require(on_bus.len() <= limit, "it reads more SGPRs and literals than the constant bus carries")
}

fn check_mask_result(instruction: &Instruction, chip: &Chip) -> Verdict {
    let info = instruction.opcode.info();
    let Some(index) = info.defs.iter().position(|&ty| ty == Type::Mask) else { return Ok(()) };
    if instruction.writes_only_exec(chip) {
        return Ok(());
    }
    let mask = instruction.def(index);
    require(is_writable_scalar(mask), "a lane mask must be in SGPRs")?;
    let is_sdwa = matches!(instruction.valu().extension, Extension::Sdwa(_));
    let has_field = !instruction.is_short_valu(chip) || is_sdwa && info.format == Format::Vopc;
    require(has_field || mask.reg() == Some(Reg::VCC), "the short form writes its mask to vcc")
}

/// Instructions that cross lanes take each source from one kind of register only.
fn check_lane_operands(instruction: &Instruction) -> Verdict {
    let is_vgpr: &[bool] = match instruction.opcode {
        Opcode::v_readfirstlane_b32 | Opcode::v_permlane64_b32 => &[true],
        Opcode::v_swap_b32 => &[true, true],
        Opcode::v_readlane_b32 => &[true, false],
        Opcode::v_writelane_b32 => &[false, false],
        Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 => &[true, false, false],
        opcode if opcode.info().format == Format::Vinterp => &[true, true, true],
        opcode if opcode.is_pseudo_scalar() => &[false],
        _ => &[],
    };
    let sources_fit =
        is_vgpr.iter().zip(&instruction.srcs).all(|(&wanted, source)| source.is_vgpr() == wanted);
    require(sources_fit, "a source is in the wrong kind of register")?;
    let writes_vcc = matches!(instruction.def(0).reg(), Some(Reg::VCC | Reg::VCC_HI));
    require(!writes_vcc || !instruction.opcode.is_pseudo_scalar(), "its result cannot be vcc")?;
    let needs_sgpr = instruction.opcode.has(Flags::SCALAR_RESULT);
    require(!needs_sgpr || is_writable_scalar(instruction.def(0)), "its result must be an SGPR")
}

/// A matrix product writes its result while it still reads its factors.
fn check_matrices(instruction: &Instruction) -> Verdict {
    if instruction.opcode.class() != Class::Matrix {
        return Ok(());
    }
    let [a, b, c] = [0, 1, 2].map(|index| instruction.src(index));
    require(a.is_vgpr() && b.is_vgpr(), "its factors must be in VGPRs")?;
    let is_inline = matches!(c, Operand::Inline(_));
    require(c.is_vgpr() || is_inline, "its accumulator must be VGPRs or an inline constant")?;
    require(instruction.valu().extension == Extension::None, "it has no DPP form")?;
    let result = instruction.def(0).range();
    let is_apart = |it: Operand| it.range().end <= result.start || result.end <= it.range().start;
    require(is_apart(a) && is_apart(b), "its result overlaps a factor")?;
    require(is_apart(c) || c.range() == result, "its result overlaps a part of its accumulator")
}

/// Whether the opcode has the form that is asked for: VOP3, SDWA or DPP.
fn check_form(instruction: &Instruction, chip: &Chip) -> Verdict {
    let opcode = instruction.opcode;
    let is_short = instruction.is_short_valu(chip);
    let is_promoted = !is_short && opcode.format(chip).is_short_valu();
    require(!is_promoted || opcode.has_vop3(), "it has no VOP3 form")?;
    match instruction.valu().extension {
        Extension::None => Ok(()),
        Extension::Sdwa(sdwa) => {
            require(is_short && opcode.has_sdwa(chip), "it has no SDWA form")?;
            for (ty, extends) in opcode.info().srcs.iter().zip(sdwa.sign_extend) {
                let is_integer = !ty.is_float() && opcode != Opcode::v_cndmask_b32;
                require(is_integer || !extends, "it cannot sign-extend that source")?;
            }
            Ok(())
        }
        _ if is_short => require(opcode.has_dpp(chip), "it has no DPP form"),
        _ => require(chip.has_vop3_dpp, "this chip has no DPP in two-word instructions"),
    }
}

fn check_modifiers(instruction: &Instruction, chip: &Chip) -> Verdict {
    let opcode = instruction.opcode;
    let valu = instruction.valu();
    let format = opcode.format(chip);
    let is_sdwa = matches!(valu.extension, Extension::Sdwa(_));
    if format == Format::Vinterp {
        return require(valu.opsel == 0, "it takes no op_sel");
    }
    let takes_sign = opcode.has(Flags::NEG_ABS);
    // The two bits that say which factors are signed negate nothing.
    let neg = if opcode.has_sign_bits() { valu.neg & !0b11 } else { valu.neg };
    require(takes_sign || neg | valu.abs | valu.neg_hi == 0, "it takes no neg or abs")?;
    require(opcode.has(Flags::CLAMP) || !valu.clamp || is_sdwa, "it takes no clamp")?;
    require(opcode.has(Flags::OMOD) || valu.omod == 0, "it takes no output modifier")?;
    // RDNA has it on more 16-bit opcodes than LLVM can assemble.
    let takes_opsel = chip.short_forms_name_halves
        || chip.vop3_always_takes_opsel && format == Format::Vop3
        || opcode.takes_opsel_field(chip);
    require(valu.opsel == 0 || takes_opsel, "it takes no op_sel")
}
