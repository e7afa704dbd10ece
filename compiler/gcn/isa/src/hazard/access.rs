//! One instruction as the rules see it: its kinds, the registers that it touches, and what it waits
//! for.

use std::ops::Range;

use super::kind::{Kind, hardware_register};
use crate::{
    Action, Chip, Counter, DepCtr, Fields, Flags, Format, Instruction, Opcode, Reg, RegisterSet,
    WaitCounts,
};

/// Hardware registers such as MODE get numbers from here on, which no operand register has.
const FIRST_HARDWARE_REGISTER: usize = 128;

/// The samples that need no filter if their sampler picks the nearest texel.
const PLAIN_SAMPLES: [Opcode; 3] =
    [Opcode::image_sample, Opcode::image_sample_l, Opcode::image_sample_lz];

#[derive(Clone, Debug)]
pub struct Access {
    pub kind: Kind,
    pub reads: RegisterSet,
    pub writes: RegisterSet,
    /// The kinds of memory that it touches, as bits of the caller's choosing. Only a compiler knows
    /// them.
    pub storage: u8,
    /// The operand that its kind makes special: the lane mask, the number of a lane, the data of a
    /// wide store, the hardware register, or the second factor of a matrix product.
    pub(super) key_operand: Range<usize>,
    /// What DPP, or a matrix product for its first factor, fetches from other lanes.
    pub(super) dpp_source: Range<usize>,
    /// What it waits for before it issues.
    pub(super) counts: WaitCounts,
    /// How many VALU instructions it lets be unfinished when it issues.
    pub(super) va_vdst: u8,
    /// How many wait states it puts between its neighbours.
    pub(super) wait_states: u8,
}

impl Access {
    pub fn of(instruction: &Instruction, chip: &Chip) -> Access {
        let results = instruction.defs.iter().map(|result| result.range());
        let sources = instruction.srcs.iter().map(|source| source.range());
        Access::new(instruction.opcode, &instruction.fields, results, sources, chip)
    }

    /// The operands are ranges of register numbers, in the order of [`Instruction`], and empty for
    /// constants.
    pub fn new(
        opcode: Opcode,
        fields: &Fields,
        results: impl Iterator<Item = Range<usize>>,
        sources: impl Iterator<Item = Range<usize>> + Clone,
        chip: &Chip,
    ) -> Access {
        let mut access = Access {
            kind: Kind::of(opcode, fields, chip),
            reads: RegisterSet::EMPTY,
            writes: RegisterSet::EMPTY,
            storage: 0,
            key_operand: 0..0,
            dpp_source: 0..0,
            counts: WaitCounts::of(opcode, fields, chip).unwrap_or(WaitCounts::NONE),
            va_vdst: va_vdst(opcode, fields),
            wait_states: wait_states(opcode, fields),
        };
        let is_real = |registers: &Range<usize>| registers.start != usize::from(Reg::NULL.0);
        for result in results.filter(is_real) {
            access.writes.insert(result);
        }
        for source in sources.clone().filter(is_real) {
            access.reads.insert(source);
        }
        access.add_hidden_operands(opcode, chip);
        let source = |index: usize| sources.clone().nth(index).unwrap_or(0..0);
        access.find_key_operand(opcode, fields, source);
        if access.kind.contains(Kind::VMEM) {
            access.classify_vmem(opcode, source, chip);
        }
        access.classify_scalar_operands();
        access
    }

    /// The two halves of a VOPD instruction, which issue as one.
    pub fn paired_with(mut self, other: Access) -> Access {
        self.kind |= other.kind;
        self.reads |= other.reads;
        self.writes |= other.writes;
        if self.key_operand.is_empty() {
            self.key_operand = other.key_operand;
        }
        self
    }

    /// The registers that an instruction uses without naming them.
    fn add_hidden_operands(&mut self, opcode: Opcode, chip: &Chip) {
        if opcode.has(Flags::WRITES_EXEC) {
            self.writes |= RegisterSet::EXEC;
        }
        if self.kind.contains(Kind::BRANCH_ON_VCC) {
            self.reads |= RegisterSet::single(Reg::VCC);
        }
        let checks_lds_limit = self.kind.contains(Kind::LDS) && chip.lds_needs_m0;
        if opcode.has(Flags::READS_M0)
            || checks_lds_limit
            || self.kind.intersects(Kind::GDS | Kind::MESSAGE)
        {
            self.reads |= RegisterSet::M0;
        }
    }

    fn find_key_operand(
        &mut self,
        opcode: Opcode,
        fields: &Fields,
        source: impl Fn(usize) -> Range<usize>,
    ) {
        if self.kind.contains(Kind::READS_LANE_MASK) {
            self.key_operand = source(opcode.info().srcs.len() - 1);
        } else if self.kind.intersects(Kind::PICKS_LANE | Kind::MATRIX_PRODUCT) {
            self.key_operand = source(1);
        } else if self.kind.intersects(Kind::GETREG | Kind::SETREG) {
            let number = FIRST_HARDWARE_REGISTER + usize::from(hardware_register(fields.imm()));
            self.key_operand = number..number + 1;
        }
        if self.kind.intersects(Kind::DPP | Kind::MATRIX_PRODUCT) {
            self.dpp_source = source(0);
        }
    }

    fn classify_vmem(
        &mut self,
        opcode: Opcode,
        source: impl Fn(usize) -> Range<usize>,
        chip: &Chip,
    ) {
        let info = opcode.info();
        self.kind |= match info.action {
            // A cache control counts nowhere.
            _ if info.srcs.is_empty() => Kind::empty(),
            _ if info.format == Format::Flat => Kind::FLAT,
            _ if chip.accelerates_point_samples && PLAIN_SAMPLES.contains(&opcode) => {
                Kind::POINT_SAMPLE
            }
            _ if opcode.samples() => Kind::VMEM_SAMPLE,
            _ if opcode == Opcode::image_bvh64_intersect_ray && chip.has_counter(Counter::Bvh) => {
                Kind::RAY_TEST
            }
            _ if !self.writes.is_empty() => Kind::VMEM_LOAD,
            _ if chip.has_counter(Counter::Vs) => Kind::VS_STORE,
            _ => Kind::VM_STORE,
        };
        if !matches!(info.action, Action::Store(_) | Action::Atomic(_)) {
            return;
        }
        self.kind.set(Kind::SCRATCH_STORE, info.format == Format::Scratch);
        // The data of a store that has no offset in an SGPR.
        let data = match info.format {
            Format::Mubuf | Format::Mtbuf if source(2).is_empty() => source(3),
            format if format.is_flat_like() => source(2),
            _ => 0..0,
        };
        if data.len() > 2 {
            self.kind |= Kind::WIDE_STORE;
            self.key_operand = data;
        }
    }

    fn classify_scalar_operands(&mut self) {
        let writes_low = self.writes.contains(Reg::VCC);
        let writes_high = self.writes.contains(Reg::VCC_HI);
        if writes_low && writes_high {
            self.kind |= Kind::WRITES_VCC;
        } else if writes_low || writes_high {
            self.kind |= Kind::WRITES_HALF_OF_VCC;
        }
        // A scalar instruction waits for the VALU's pending writes to the kind of register that it
        // names.
        if self.kind.contains(Kind::SALU) {
            let named = self.reads | self.writes;
            self.kind.set(Kind::DRAINS_VA_SDST, named.meets(&RegisterSet::SGPRS));
            self.kind.set(Kind::DRAINS_VA_VCC, named.meets(&RegisterSet::VCC));
        }
        if self.va_vdst == 0 {
            self.kind |= Kind::DRAINS_VA_VDST;
        }
    }
}

/// Any instruction is one wait state, and `s_nop N` is N + 1.
fn wait_states(opcode: Opcode, fields: &Fields) -> u8 {
    if opcode == Opcode::s_nop { (fields.imm() & 15) as u8 + 1 } else { 1 }
}

/// How many VALU instructions an operand of the instruction lets be unfinished.
fn va_vdst(opcode: Opcode, fields: &Fields) -> u8 {
    match (opcode.info().format, fields) {
        (Format::Ldsdir, Fields::Interp(load)) => load.wait_vdst,
        (Format::Ldsdir, _) => 0,
        _ if opcode == Opcode::s_waitcnt_depctr => DepCtr::VaVdst.count_in(fields.imm()),
        _ => u8::MAX,
    }
}
