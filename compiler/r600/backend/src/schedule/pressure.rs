//! A running estimate of the live registers, by which the scheduler holds back work and picks
//! channels.
//!
//! A register counts from its first write to its last read, in the order that is scheduled.

use cranelift_entity::SecondaryMap;
use r600_isa::Chan;
use smallvec::SmallVec;

use crate::ir::{Class, Instr, Program, Reg, Registers, XYZW};

/// A long-lived value outlasts its clause. When one is given a channel, each long-lived value that
/// is there already counts this many times.
const LONG_LIVED_WEIGHT: u32 = 4;

pub struct Pressure {
    reads_left: SecondaryMap<Reg, u32>,
    /// Whether the register looks as if it will outlive its clause, and so need a real GPR.
    is_long_lived: SecondaryMap<Reg, bool>,
    is_live: SecondaryMap<Reg, bool>,
    /// How many registers are live: in all, and of each kind in each channel.
    live: u32,
    long_lived: [u32; 4],
    short_lived: [u32; 4],
}

impl Pressure {
    pub fn new(program: &Program) -> Pressure {
        let mut is_long_lived = program.regs.new_map();
        let mut first_block = program.regs.new_map::<Option<usize>>();
        for (index, block) in program.blocks.iter().enumerate() {
            for instr in &block.instrs {
                for reg in instr.read().chain(instr.written()) {
                    let first = *first_block[reg].get_or_insert(index);
                    is_long_lived[reg] |= instr.class() != Class::Alu || first != index;
                }
            }
        }
        Pressure {
            reads_left: program.read_counts(),
            is_long_lived,
            is_live: program.regs.new_map(),
            live: 0,
            long_lived: [0; 4],
            short_lived: [0; 4],
        }
    }

    pub fn live(&self) -> u32 {
        self.live
    }

    /// Whether more registers would be live after `instr` than before.
    pub fn grows(&self, instr: &Instr) -> bool {
        self.growth(instr) > 0
    }

    /// How many more registers would be live after `instr` than before.
    pub fn growth(&self, instr: &Instr) -> isize {
        let born = instr.written().filter(|&reg| !self.is_live[reg]).count();
        // It may read one register several times.
        let mut read: SmallVec<[Reg; 8]> = instr.read().collect();
        read.sort_unstable();
        let are_last = |reads: &&[Reg]| self.reads_left[reads[0]] as usize == reads.len();
        let dying = read.chunk_by(PartialEq::eq).filter(are_last).count();
        born as isize - dying as isize
    }

    /// Accounts for an instruction that has been placed. Its results must have their channels.
    pub fn issue(&mut self, instr: &Instr, regs: &Registers) {
        for reg in instr.read() {
            self.reads_left[reg] -= 1;
            if self.reads_left[reg] == 0 {
                self.set_live(reg, false, regs);
            }
        }
        for reg in instr.written() {
            self.set_live(reg, self.reads_left[reg] > 0, regs);
        }
    }

    fn set_live(&mut self, reg: Reg, is_live: bool, regs: &Registers) {
        if self.is_live[reg] == is_live {
            return;
        }
        self.is_live[reg] = is_live;
        let counts =
            if self.is_long_lived[reg] { &mut self.long_lived } else { &mut self.short_lived };
        let in_channel = &mut counts[regs[reg].chan.unwrap_or_default() as usize];
        if is_live {
            self.live += 1;
            *in_channel += 1;
        } else {
            self.live -= 1;
            *in_channel -= 1;
        }
    }

    /// Makes known a read that the scheduler itself has added.
    pub fn add_read(&mut self, reg: Reg) {
        self.reads_left[reg] += 1;
    }

    /// The channels that a result may take, the least crowded first: the fullest channel decides
    /// the GPR count.
    pub fn channels_for(&self, dst: Option<Reg>, regs: &Registers) -> SmallVec<[Chan; 4]> {
        let open = dst.map_or(XYZW, |reg| regs.open_channels(reg));
        let needs_gpr = dst.is_some_and(|reg| self.is_long_lived[reg]);
        let weight = if needs_gpr { LONG_LIVED_WEIGHT } else { 0 };
        let mut channels: SmallVec<[Chan; 4]> = Chan::in_mask(open).collect();
        channels.sort_by_key(|&chan| {
            let long_lived = self.long_lived[chan as usize];
            (weight * long_lived + self.short_lived[chan as usize], long_lived)
        });
        channels
    }
}
