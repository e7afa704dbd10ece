//! Assembly in LLVM's syntax, so that `llvm-mc` turns it back into the same words.

mod alu;
mod cache;
mod immediates;
mod memory;

use std::fmt::Display;

use core_listing::{Access, Line, Registers, TokenKind};

use crate::names::SPECIAL_REGISTERS;
use crate::operand::inline;
use crate::{Chip, Fields, Flags, Instruction, Opcode, Operand, Reg, Type};

/// Appends `instruction` to `line`. A branch names the block `target` if there is one, or else
/// gives its distance.
pub fn print(instruction: &Instruction, chip: &Chip, target: Option<u32>, line: &mut Line) {
    let mut printer = Printer::new(instruction, chip, line);
    let opcode = instruction.opcode;
    let mnemonic = opcode.mnemonic(chip);
    let suffix = printer.suffix();
    printer.line.token(TokenKind::Opcode, format_args!("{mnemonic}{suffix}"));
    match instruction.fields {
        _ if opcode.info().format.is_salu() => printer.scalar(target),
        _ if opcode.info().format.is_valu() => printer.vector(),
        Fields::Interp(interp) => printer.interpolation(interp),
        Fields::Smem(smem) => printer.smem(smem),
        Fields::Ds(ds) => printer.lds(ds),
        Fields::Buffer(buffer) => printer.buffer(buffer),
        Fields::Image(image) => printer.image(image),
        Fields::Flat(flat) => printer.flat(flat),
        Fields::Export(export) => printer.export(export),
        Fields::None | Fields::Imm(_) | Fields::Valu(_) => printer.plain_operands(),
    }
}

/// Appends the two halves of a VOPD instruction to `line`.
pub fn print_dual(halves: &[Instruction; 2], chip: &Chip, line: &mut Line) {
    for (index, half) in halves.iter().enumerate() {
        if index > 0 {
            line.plain(" ").token(TokenKind::Modifier, "::").plain(" ");
        }
        let mnemonic = half.opcode.mnemonic(chip).replacen("v_", "v_dual_", 1);
        line.token(TokenKind::Opcode, mnemonic);
        let mut printer = Printer::new(half, chip, line);
        // A selection always goes by vcc, and does not say so.
        printer.operands_up_to(half.srcs.len() - usize::from(half.opcode == Opcode::v_cndmask_b32));
    }
}

struct Printer<'a> {
    instruction: &'a Instruction,
    chip: &'a Chip,
    line: &'a mut Line,
    /// How many have been printed.
    operands: usize,
    /// How many of the registers still to be printed are results, which come first.
    results: usize,
    /// The registers that are printed as results are sources too.
    reads_results: bool,
}

impl<'a> Printer<'a> {
    fn new(instruction: &'a Instruction, chip: &'a Chip, line: &'a mut Line) -> Self {
        let results = instruction.defs.iter().filter(|def| **def != Operand::Off).count();
        // Such as `v_mac_f32`, whose assembly does not name its destination again as a source.
        let reads_results = instruction.opcode.has(Flags::TIED);
        Printer { instruction, chip, line, operands: 0, results, reads_results }
    }

    /// Starts the next operand.
    fn next(&mut self) -> &mut Line {
        self.operands += 1;
        self.line.plain(if self.operands == 1 { " " } else { ", " })
    }

    fn operand(&mut self, operand: Operand) {
        self.next();
        self.value(operand, Type::B32);
    }

    fn plain_operands(&mut self) {
        self.operands_up_to(self.instruction.srcs.len());
    }

    /// The results, and so many of the sources. A tied one is not written out.
    fn operands_up_to(&mut self, sources: usize) {
        let instruction = self.instruction;
        let untied =
            instruction.opcode.info().srcs.len() - usize::from(instruction.opcode.has(Flags::TIED));
        let sources = instruction.typed_srcs().take(sources.min(untied));
        for (operand, ty) in instruction.typed_defs().chain(sources) {
            self.next();
            self.value(operand, ty);
        }
    }

    /// Whether an assembler would shorten this literal to an inline constant.
    fn would_shrink(&self, literal: Operand, ty: Type) -> bool {
        let opcode = self.instruction.opcode;
        let has_choice = !opcode.has(Flags::LITERAL_1 | Flags::LITERAL_2)
            && opcode != Opcode::s_setreg_imm32_b32;
        has_choice && literal.value(ty).and_then(|bits| Operand::inline(bits, ty)).is_some()
    }

    fn value(&mut self, operand: Operand, ty: Type) {
        const FLOATS: [&str; 9] =
            ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
        match operand {
            Operand::Off => self.line.token(TokenKind::Keyword, "off"),
            Operand::Reg(reg, dwords) => self.register(reg, dwords),
            Operand::Inline(inline::LAST_FLOAT) if ty.bits() == 64 => {
                self.line.token(TokenKind::Constant, "0.15915494309189532")
            }
            Operand::Inline(code @ inline::FIRST_FLOAT..=inline::LAST_FLOAT) => self
                .line
                .token(TokenKind::Constant, FLOATS[usize::from(code - inline::FIRST_FLOAT)]),
            Operand::Inline(_) => {
                self.line.token(TokenKind::Constant, operand.value(Type::I64).unwrap_or(0) as i64)
            }
            // An assembler leaves room for an expression that mentions the current address.
            Operand::Literal(word) if self.would_shrink(operand, ty) => {
                self.line.token(TokenKind::Constant, format_args!("{word:#x}+(.-.)"))
            }
            Operand::Literal(word) => {
                self.line.token(TokenKind::Constant, format_args!("{word:#x}"))
            }
        };
    }

    fn register(&mut self, reg: Reg, dwords: u8) -> &mut Line {
        let access = match self.results {
            0 => Access::Read,
            _ if self.reads_results => Access::ReadWrite,
            _ => Access::Write,
        };
        self.results = self.results.saturating_sub(1);

        if self.chip.has_flat_scratch_sgprs
            && matches!(reg, Reg::FLAT_SCRATCH | Reg::FLAT_SCRATCH_HI)
        {
            let half = if dwords == 2 { "" } else { ["_lo", "_hi"][reg.index() & 1] };
            return self.line.token(TokenKind::Register, format_args!("flat_scratch{half}"));
        }
        if let Some(name) = special_name(reg, dwords) {
            return self.line.token(TokenKind::Register, name);
        }
        if reg.is_ttmp() && dwords == 1 {
            return self.line.token(TokenKind::Register, reg);
        }
        let first = reg.index();
        let count = usize::from(dwords.max(1));
        if count == 1 {
            self.line.token(TokenKind::Register, reg);
        } else {
            let last = first + count - 1;
            let file = file_letter(reg);
            self.line.token(TokenKind::Register, format_args!("{file}[{first}:{last}]"));
        }
        self.line.naming(Registers::of_gcn(reg.is_vgpr(), first, count), access)
    }

    fn modifier(&mut self, text: impl Display) {
        self.line.plain(" ").token(TokenKind::Modifier, text);
    }

    fn flag(&mut self, set: bool, name: &str) {
        if set {
            self.modifier(name);
        }
    }

    /// A named number, left out when it is zero.
    fn number(&mut self, name: &str, value: impl Into<i32>) {
        let value = value.into();
        if value != 0 {
            self.modifier(format_args!("{name}:{value}"));
        }
    }
}

fn special_name(reg: Reg, dwords: u8) -> Option<&'static str> {
    let mut rows = SPECIAL_REGISTERS.iter();
    let row = rows.find(|&&(_, named, size)| named == reg && (size == dwords || size == 1));
    row.map(|&(name, ..)| name)
}

fn file_letter(reg: Reg) -> char {
    if reg.is_vgpr() { 'v' } else { 's' }
}

/// Its name in assembly, such as `v3` or `exec_lo`.
impl Display for Reg {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match special_name(*self, 1) {
            Some(name) => f.write_str(name),
            None if self.is_ttmp() => write!(f, "ttmp{}", self.0 - Reg::TTMP0.0),
            None => write!(f, "{}{}", file_letter(*self), self.index()),
        }
    }
}
