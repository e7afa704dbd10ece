//! The 16-bit operands that are written in words: waits, delays, messages and hardware registers.

use core_pipeline::on;
use gcn_isa::immediate::{hardware_register, message};
use gcn_isa::names::{DELAY_DEPENDENCIES, DELAY_SKIPS};
use gcn_isa::{Generation, WaitCounts};

use crate::Result;
use crate::parser::{Parser, error};
use crate::tokens::Kind;

/// A name, and its number on each generation that has it.
type Named = (&'static str, [Option<u16>; Generation::ALL.len()]);

/// Each follows `HW_REG_`, or on RDNA 4 also `HW_REG_WAVE_`.
const HARDWARE_REGISTERS: &[Named] = &[
    ("MODE", on![Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 1]),
    ("STATUS", on![Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 2]),
    ("TRAPSTS", on![Gfx8 Gfx9 Gfx10_3 Gfx11: 3]),
    ("HW_ID", on![Gfx8 Gfx9: 4]),
    ("STATE_PRIV", on![Gfx12: 4]),
    ("GPR_ALLOC", on![Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 5]),
    ("LDS_ALLOC", on![Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 6]),
    ("IB_STS", on![Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 7]),
    ("SH_MEM_BASES", on![Gfx9 Gfx10_3 Gfx11: 15]),
    ("TBA_LO", on![Gfx9 Gfx10_3: 16]),
    ("TBA_HI", on![Gfx9 Gfx10_3: 17]),
    ("TMA_LO", on![Gfx9 Gfx10_3: 18]),
    ("TMA_HI", on![Gfx9 Gfx10_3: 19]),
    ("PERF_SNAPSHOT_DATA", on![Gfx11: 27, Gfx12: 10]),
    ("PERF_SNAPSHOT_PC_LO", on![Gfx11: 18, Gfx12: 11]),
    ("PERF_SNAPSHOT_PC_HI", on![Gfx11: 19, Gfx12: 12]),
    ("PERF_SNAPSHOT_DATA1", on![Gfx12: 15]),
    ("PERF_SNAPSHOT_DATA2", on![Gfx12: 16]),
    ("EXCP_FLAG_PRIV", on![Gfx12: 17]),
    ("EXCP_FLAG_USER", on![Gfx12: 18]),
    ("TRAP_CTRL", on![Gfx12: 19]),
    ("FLAT_SCR_LO", on![Gfx10_3 Gfx11: 20]),
    ("FLAT_SCR_HI", on![Gfx10_3 Gfx11: 21]),
    ("SCRATCH_BASE_LO", on![Gfx12: 20]),
    ("SCRATCH_BASE_HI", on![Gfx12: 21]),
    ("HW_ID1", on![Gfx10_3 Gfx11 Gfx12: 23]),
    ("HW_ID2", on![Gfx10_3 Gfx11 Gfx12: 24]),
    ("POPS_PACKER", on![Gfx10_3: 25]),
    ("SCHED_MODE", on![Gfx12: 26]),
    ("SHADER_CYCLES", on![Gfx10_3 Gfx11: 29]),
    ("SHADER_CYCLES_LO", on![Gfx12: 29]),
    ("SHADER_CYCLES_HI", on![Gfx12: 30]),
    ("DVGPR_ALLOC_LO", on![Gfx12: 31]),
    ("DVGPR_ALLOC_HI", on![Gfx12: 32]),
];

/// Each follows `MSG_`.
const MESSAGES: &[Named] = &[
    ("INTERRUPT", on![Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 1]),
    ("GS", on![Gfx8 Gfx9 Gfx10_3: 2]),
    ("GS_DONE", on![Gfx8 Gfx9 Gfx10_3: 3]),
    ("HS_TESSFACTOR", on![Gfx11 Gfx12: 2]),
    ("DEALLOC_VGPRS", on![Gfx11 Gfx12: 3]),
    ("SAVEWAVE", on![Gfx8 Gfx9 Gfx10_3: 4]),
    ("STALL_WAVE_GEN", on![Gfx9 Gfx10_3 Gfx11: 5]),
    ("HALT_WAVES", on![Gfx9 Gfx10_3 Gfx11: 6]),
    ("ORDERED_PS_DONE", on![Gfx9 Gfx10_3: 7]),
    ("EARLY_PRIM_DEALLOC", on![Gfx9 Gfx10_3: 8]),
    ("GS_ALLOC_REQ", on![Gfx9 Gfx10_3 Gfx11 Gfx12: 9]),
    ("GET_DOORBELL", on![Gfx9 Gfx10_3: 10]),
    ("GET_DDID", on![Gfx10_3: 11]),
    ("SYSMSG", on![Gfx8 Gfx9 Gfx10_3: 15]),
    ("RTN_GET_DOORBELL", on![Gfx11 Gfx12: 128]),
    ("RTN_GET_DDID", on![Gfx11 Gfx12: 129]),
    ("RTN_GET_TMA", on![Gfx11 Gfx12: 130]),
    ("RTN_GET_REALTIME", on![Gfx11 Gfx12: 131]),
    ("RTN_SAVE_WAVE", on![Gfx11 Gfx12: 132]),
    ("RTN_GET_TBA", on![Gfx11 Gfx12: 133]),
    ("RTN_GET_TBA_TO_PC", on![Gfx11 Gfx12: 134]),
    ("RTN_GET_SE_AID_ID", on![Gfx12: 135]),
];

const MESSAGE_OPERATIONS: &[Named] = &[
    ("GS_OP_NOP", on![Gfx8 Gfx9 Gfx10_3: 0]),
    ("GS_OP_CUT", on![Gfx8 Gfx9 Gfx10_3: 1]),
    ("GS_OP_EMIT", on![Gfx8 Gfx9 Gfx10_3: 2]),
    ("GS_OP_EMIT_CUT", on![Gfx8 Gfx9 Gfx10_3: 3]),
    ("SYSMSG_OP_ECC_ERR_INTERRUPT", on![Gfx8 Gfx9 Gfx10_3: 1]),
    ("SYSMSG_OP_REG_RD", on![Gfx8 Gfx9 Gfx10_3: 2]),
    ("SYSMSG_OP_HOST_TRAP_ACK", on![Gfx8: 3]),
    ("SYSMSG_OP_TTRACE_PC", on![Gfx8 Gfx9 Gfx10_3: 4]),
];
const OPERATION_SHIFT: u16 = 4;

/// The fields of `s_waitcnt_depctr`, each with its bits.
const DEPENDENCY_COUNTERS: [(&str, u16); 7] = [
    ("depctr_sa_sdst", 0x0001),
    ("depctr_va_vcc", 0x0002),
    ("depctr_vm_vsrc", 0x001c),
    ("depctr_hold_cnt", 0x0080),
    ("depctr_va_ssrc", 0x0100),
    ("depctr_va_sdst", 0x0e00),
    ("depctr_va_vdst", 0xf000),
];

/// The fields of `s_delay_alu`, each with its first bit and the names of its values.
const DELAYS: [(&str, u16, &[&str]); 3] = [
    ("instid0", 0, &DELAY_DEPENDENCIES),
    ("instskip", 4, &DELAY_SKIPS),
    ("instid1", 7, &DELAY_DEPENDENCIES),
];

impl Parser<'_, '_> {
    /// Reads `name(value)` to the end of the line. `read` gets the index of each name, and reads
    /// its value.
    fn named_fields(
        &mut self,
        names: &[impl AsRef<str>],
        mut read: impl FnMut(&mut Self, usize) -> Result,
    ) -> Result {
        let mut seen = Vec::new();
        loop {
            let index = self.choice(names)?;
            if seen.contains(&index) {
                return Err(error(self.last(), "this is given twice"));
            }
            seen.push(index);
            self.expect("(")?;
            read(self, index)?;
            self.expect(")")?;
            let has_separator = self.eat("&") || self.eat(",") || self.eat("|");
            if self.is_at_end() && !has_separator {
                return Ok(());
            }
        }
    }

    /// Such as `vmcnt(0) lgkmcnt(2)`.
    pub(super) fn wait_counts(&mut self) -> Result<u16> {
        let counters: Vec<_> =
            self.chip.wait_counters.iter().filter(|own| own.is_in_waitcnt()).collect();
        let names: Vec<String> = counters.iter().map(|own| own.counter.to_string()).collect();
        let mut counts = WaitCounts::NONE;
        self.named_fields(&names, |parser, index| {
            let own = counters[index];
            counts[own.counter] = parser.number(0..=own.max.into())? as u8;
            Ok(())
        })?;
        Ok(counts.pack(self.chip))
    }

    /// Such as `depctr_va_vdst(0)`. A counter that is left out has its largest value.
    pub(super) fn dependency_counts(&mut self) -> Result<u16> {
        let mut imm = DEPENDENCY_COUNTERS.iter().fold(0, |all, (_, bits)| all | bits);
        self.named_fields(&DEPENDENCY_COUNTERS.map(|(name, _)| name), |parser, index| {
            let (_, bits) = DEPENDENCY_COUNTERS[index];
            let shift = bits.trailing_zeros();
            let count = parser.number(0..=(bits >> shift).into())? as u16;
            imm = imm & !bits | count << shift;
            Ok(())
        })?;
        Ok(imm)
    }

    /// Such as `instid0(VALU_DEP_1) | instskip(NEXT)`.
    pub(super) fn delays(&mut self) -> Result<u16> {
        let mut imm = 0;
        self.named_fields(&DELAYS.map(|(name, ..)| name), |parser, index| {
            let (_, shift, values) = DELAYS[index];
            imm |= (parser.choice(values)? as u16) << shift;
            Ok(())
        })?;
        Ok(imm)
    }

    /// `sendmsg(message, operation, stream)`, of which the last two are optional.
    pub(super) fn message(&mut self) -> Result<u16> {
        self.expect("sendmsg")?;
        self.expect("(")?;
        let mut imm = self.name_or_number(MESSAGES, &["MSG_"], 255)?;
        if self.eat(",") {
            imm |= self.name_or_number(MESSAGE_OPERATIONS, &[""], 7)? << OPERATION_SHIFT;
        }
        if self.eat(",") {
            imm |= (self.number(0..=3)? as u16) << message::STREAM_SHIFT;
        }
        self.expect(")")?;
        Ok(imm)
    }

    /// `hwreg(register)` or `hwreg(register, first bit, width)`.
    pub(super) fn hardware_register(&mut self) -> Result<u16> {
        self.expect("hwreg")?;
        self.expect("(")?;
        let register = self.name_or_number(HARDWARE_REGISTERS, &["HW_REG_WAVE_", "HW_REG_"], 63)?;
        let mut first = 0;
        let mut width = 32;
        if self.eat(",") {
            first = self.number(0..=31)? as u16;
            self.expect(",")?;
            width = self.number(1..=32)? as u16;
        }
        self.expect(")")?;
        Ok(hardware_register::field(register, first, width))
    }

    fn name_or_number(&mut self, table: &[Named], prefixes: &[&str], most: i64) -> Result<u16> {
        let word = self.peek(0).filter(|token| token.kind == Kind::Word);
        let word = word.map(|token| token.text.to_ascii_uppercase()).unwrap_or_default();
        let stem = prefixes.iter().find_map(|prefix| word.strip_prefix(prefix));
        let Some((_, numbers)) = table.iter().find(|(name, _)| Some(*name) == stem) else {
            return Ok(self.number(0..=most)? as u16);
        };
        self.skip(1);
        let lack = || error(self.last(), format!("{} has no {word}", self.chip.name));
        numbers[self.chip.generation as usize].ok_or_else(lack)
    }
}
