//! Rules for operands that the words could break but the hardware does not allow.
//!
//! The encoder applies them to what it is given, and the emulator to what it decodes.

use smallvec::SmallVec;

use crate::{Chip, Class, Extension, Flags, Format, Instruction, Opcode, Operand, Reg, Type, Valu};

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Says what is wrong with the operands or modifiers of `instruction`, if anything.
pub fn check_operands(instruction: &Instruction, chip: &Chip) -> Result<(), &'static str> {
    let info = instruction.opcode.info();
    let defs = instruction.defs.iter().zip(info.defs);
    for (&operand, &ty) in instruction.srcs.iter().zip(info.srcs).chain(defs) {
        check_register(operand, chip)?;
        let is_alu = info.format.is_valu() || info.format.is_salu();
        let dwords = operand.range().len() as u32;
        let fits = dwords == 0
            || ty.bits() == 0
            || dwords == ty.bits().div_ceil(32)
            || operand.reg() >= Some(Reg::VCCZ) && !operand.is_vgpr();
        require(fits || !is_alu, "a register operand has the wrong size")?;
        let is_literal = matches!(operand, Operand::Literal(_));
        require(!is_literal || is_alu || info.format == Format::Smem, "it cannot have a literal")?;
    }
    if info.flags.contains(Flags::TIED) {
        let tied = instruction.src(info.srcs.len() - 1);
        require(
            tied == Operand::Off || tied.reg() == instruction.def(0).reg(),
            "its last source must be its result",
        )?;
    }
    if info.format.is_valu() {
        check_vector_operands(instruction, chip)?;
        check_modifiers(instruction.opcode, instruction.valu(), chip)?;
    }
    Ok(())
}

fn check_register(operand: Operand, chip: &Chip) -> Result<(), &'static str> {
    let Operand::Reg(reg, dwords) = operand else { return Ok(()) };
    let end = operand.range().end;
    match reg {
        Reg(256..) => require(end <= 512, "a register is past v255"),
        Reg::NULL => require(chip.has_null_register, "this chip has no null register"),
        Reg::VCC | Reg::EXEC => require(dwords <= 2, "a special register is too wide"),
        Reg::VCC_HI | Reg::EXEC_HI | Reg::M0 => {
            require(dwords == 1, "a special register is too wide")
        }
        Reg::FLAT_SCRATCH | Reg::FLAT_SCRATCH_HI if chip.has_flat_scratch_sgprs => {
            require(end <= 104, "a special register is too wide")
        }
        Reg::VCCZ | Reg::EXECZ | Reg::SCC => Ok(()),
        Reg(first) => {
            require(end <= usize::from(chip.sgpr_limit), "a register is past the last SGPR")?;
            require(
                first.is_multiple_of(u16::from(dwords).next_power_of_two().min(4)),
                "an SGPR range is not aligned",
            )
        }
    }
}

fn check_vector_operands(instruction: &Instruction, chip: &Chip) -> Result<(), &'static str> {
    let (opcode, valu, chip) = (instruction.opcode, instruction.valu(), chip);
    let info = opcode.info();
    let short = opcode.format(chip).is_short_valu() && !valu.vop3;
    let mut scalars = SmallVec::<[Operand; 3]>::new();
    for (index, &ty) in info.srcs.iter().enumerate() {
        let source = instruction.src(index);
        require(
            source != Operand::Off || info.flags.contains(Flags::TIED) && index == 2,
            "a source is missing",
        )?;
        if ty == Type::Mask {
            require(source.reg().is_some() && !source.is_vgpr(), "a lane mask must be in SGPRs")?;
            require(
                !short || source.reg() == Some(Reg::VCC),
                "the short form reads its mask from vcc",
            )?;
        }
        if matches!(source, Operand::Literal(_)) {
            require(
                short || chip.vop3_takes_literal,
                "this chip has no literals in two-word instructions",
            )?;
            require(
                ty != Type::F64 || (valu.neg | valu.abs) >> index & 1 == 0,
                "a double literal takes no modifier",
            )?;
            require(valu.extension == Extension::None, "DPP and SDWA cannot have a literal")?;
        }
        let always_literal =
            opcode.has([Flags::empty(), Flags::LITERAL_1, Flags::LITERAL_2][index]);
        let source = match source.value(ty) {
            Some(value) if always_literal => Operand::Literal(value as u32),
            _ => source,
        };
        let on_bus = matches!(source, Operand::Literal(_) | Operand::Reg(Reg(..256), _))
            && source.reg() != Some(Reg::NULL);
        let is_lane = opcode == Opcode::v_writelane_b32 && source.reg() == Some(Reg::M0);
        if on_bus && !is_lane && !scalars.contains(&source) {
            scalars.push(source);
        }
    }
    let operands =
        instruction.srcs.iter().zip(info.srcs).chain(instruction.defs.iter().zip(info.defs));
    let mut halves =
        operands.filter(|(_, ty)| ty.bits() == 16 && short && chip.short_forms_name_halves);
    require(
        halves.all(|(operand, _)| operand.reg() < Some(Reg::vgpr(128))),
        "16-bit operands past v127 need VOP3",
    )?;
    let is_wide_shift = info.class == Class::Valu64 && info.format == Format::Vop3;
    let limit = if is_wide_shift { 1 } else { usize::from(chip.constant_bus_limit) };
    require(
        scalars.len() <= limit,
        "it reads more SGPRs and literals than the constant bus carries",
    )?;
    let free_result =
        !short || matches!(valu.extension, Extension::Sdwa(_)) && info.format == Format::Vopc;
    if let Some(index) = info.defs.iter().position(|&ty| ty == Type::Mask)
        && !instruction.writes_only_exec(chip)
    {
        let mask = instruction.def(index).reg();
        require(mask.is_some_and(|reg| reg < Reg(128)), "a lane mask must be in SGPRs")?;
        require(free_result || mask == Some(Reg::VCC), "the short form writes its mask to vcc")?;
    }
    check_lane_operands(instruction)
}

/// Instructions that cross lanes take each source from one kind of register only.
fn check_lane_operands(instruction: &Instruction) -> Result<(), &'static str> {
    let is_vgpr: &[bool] = match instruction.opcode {
        Opcode::v_readfirstlane_b32 | Opcode::v_permlane64_b32 => &[true],
        Opcode::v_swap_b32 => &[true, true],
        Opcode::v_readlane_b32 => &[true, false],
        Opcode::v_writelane_b32 => &[false, false],
        Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 => &[true, false, false],
        opcode if opcode.info().format == Format::Vinterp => &[true, true, true],
        _ => &[],
    };
    let sources_fit =
        is_vgpr.iter().zip(&instruction.srcs).all(|(&wanted, source)| source.is_vgpr() == wanted);
    require(sources_fit, "a source is in the wrong kind of register")?;
    let scalar_result = instruction.def(0).reg().is_some_and(|reg| reg < Reg(128));
    require(
        scalar_result || !instruction.opcode.has(Flags::SCALAR_RESULT),
        "its result must be an SGPR",
    )
}

fn check_modifiers(opcode: Opcode, valu: Valu, chip: &Chip) -> Result<(), &'static str> {
    let format = opcode.format(chip);
    let short = format.is_short_valu() && !valu.vop3;
    require(short || !format.is_short_valu() || opcode.has_vop3(), "it has no VOP3 form")?;
    let is_sdwa = matches!(valu.extension, Extension::Sdwa(_));
    match valu.extension {
        Extension::None => {}
        Extension::Sdwa(sdwa) => {
            require(short && opcode.has_sdwa(chip), "it has no SDWA form")?;
            let extends = |(ty, extend): (&Type, bool)| {
                extend && (ty.is_float() || opcode == Opcode::v_cndmask_b32)
            };
            require(
                !opcode.info().srcs.iter().zip(sdwa.sign_extend).any(extends),
                "it cannot sign-extend that source",
            )?;
        }
        _ if short => require(opcode.has_dpp(chip), "it has no DPP form")?,
        _ => require(chip.has_vop3_dpp, "this chip has no DPP in two-word instructions")?,
    }
    if format == Format::Vinterp {
        return require(valu.opsel == 0, "it takes no op_sel");
    }
    let takes_sign = opcode.has(Flags::NEG_ABS);
    require(takes_sign || valu.neg | valu.abs | valu.neg_hi == 0, "it takes no neg or abs")?;
    require(opcode.has(Flags::CLAMP) || !valu.clamp || is_sdwa, "it takes no clamp")?;
    require(opcode.has(Flags::OMOD) || valu.omod == 0, "it takes no output modifier")?;
    // RDNA has it on more 16-bit opcodes than LLVM can assemble.
    let takes_opsel = chip.short_forms_name_halves
        || chip.vop3_always_takes_opsel && format == Format::Vop3
        || opcode.takes_opsel_field(chip);
    require(valu.opsel == 0 || takes_opsel, "it takes no op_sel")
}
