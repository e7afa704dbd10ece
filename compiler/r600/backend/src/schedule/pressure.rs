//! A running estimate of the live registers, by which the scheduler holds back work and picks channels.
//!
//! A register counts from its first write to its last read in program order.

use r600_isa::Chan;
use smallvec::SmallVec;

use crate::ir::{Class, Instr, Program, Reg, Registers};

pub struct Pressure {
    reads_left: Vec<u32>,
    /// Whether the register looks as if it will outlive its clause, and so need a real GPR.
    lasting: Vec<bool>,
    is_live: Vec<bool>,
    live: u32,
    /// By `lasting`, then by channel.
    per_channel: [[u32; 4]; 2],
}

impl Pressure {
    pub fn new(program: &Program) -> Pressure {
        let count = program.regs.count();
        let (mut lasting, mut home) = (vec![false; count], vec![None; count]);
        for (index, block) in program.blocks.iter().enumerate() {
            for instr in &block.instrs {
                for reg in instr.read().chain(instr.written()) {
                    lasting[reg.index()] |= instr.class() != Class::Alu
                        || *home[reg.index()].get_or_insert(index) != index;
                }
            }
        }
        Pressure {
            reads_left: program.read_counts(),
            lasting,
            is_live: vec![false; count],
            live: 0,
            per_channel: [[0; 4]; 2],
        }
    }

    pub fn live(&self) -> u32 {
        self.live
    }

    /// Whether more registers would be live after `instr` than before.
    pub fn grows(&self, instr: &Instr) -> bool {
        let born = instr.written().filter(|reg| !self.is_live[reg.index()]).count();
        let mut read: SmallVec<[Reg; 8]> = instr.read().collect();
        read.sort_unstable();
        born > read
            .chunk_by(PartialEq::eq)
            .filter(|same| self.reads_left[same[0].index()] as usize == same.len())
            .count()
    }

    /// Accounts for an instruction that has been placed. Its results must have their channels.
    pub fn issue(&mut self, instr: &Instr, regs: &Registers) {
        for reg in instr.read() {
            self.reads_left[reg.index()] -= 1;
            if self.reads_left[reg.index()] == 0 {
                self.set_live(reg, false, regs);
            }
        }
        instr.written().for_each(|reg| self.set_live(reg, self.reads_left[reg.index()] > 0, regs));
    }

    fn set_live(&mut self, reg: Reg, live: bool, regs: &Registers) {
        if std::mem::replace(&mut self.is_live[reg.index()], live) != live {
            let chan = regs[reg].chan.unwrap_or_default();
            for count in [
                &mut self.live,
                &mut self.per_channel[usize::from(self.lasting[reg.index()])][chan as usize],
            ] {
                *count = if live { *count + 1 } else { *count - 1 };
            }
        }
    }

    /// Makes known a register that the scheduler adds, to be read this many times.
    pub fn add_register(&mut self, reads: u32) {
        self.reads_left.push(reads);
        self.lasting.push(false);
        self.is_live.push(false);
    }

    /// The channels that a result may take, the least crowded first: the fullest channel decides the GPR count.
    pub fn channels_for(&self, dst: Option<Reg>, regs: &Registers) -> SmallVec<[Chan; 4]> {
        let open = dst.map_or(0b1111, |reg| regs.open_channels(reg));
        let mut channels: SmallVec<[Chan; 4]> =
            Chan::ALL.into_iter().filter(|&chan| open >> chan as u8 & 1 != 0).collect();
        let [brief, lasting] = &self.per_channel;
        let weight = if dst.is_some_and(|reg| self.lasting[reg.index()]) { 4 } else { 0 };
        channels.sort_by_key(|&chan| {
            (weight * lasting[chan as usize] + brief[chan as usize], lasting[chan as usize])
        });
        channels
    }
}
