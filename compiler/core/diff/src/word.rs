//! The smallest part of a register that an instruction can write.

use std::fmt::{self, Display};

use core_listing::{RegisterFile, Registers};

/// R600's ALU slots. The first four are also the channels of a register.
pub const SLOTS: [char; 5] = ['x', 'y', 'z', 'w', 't'];

/// 32 bits of a register file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegisterWord {
    pub file: RegisterFile,
    pub number: u32,
    /// `None` for a GCN register, which has only one.
    pub channel: Option<char>,
}

impl RegisterWord {
    pub fn all_of(Registers { file, first, count, channels }: Registers) -> Vec<Self> {
        let mut words = Vec::new();
        for number in (0..count).map(|offset| first + offset) {
            let Some(mask) = channels else {
                words.push(Self { file, number, channel: None });
                continue;
            };
            for (bit, channel) in SLOTS.into_iter().enumerate() {
                if mask >> bit & 1 != 0 {
                    words.push(Self { file, number, channel: Some(channel) });
                }
            }
        }
        words
    }
}

/// Files have one letter if a value may be moved between them without a change in the work done.
pub fn file_letter(file: RegisterFile) -> char {
    match file {
        RegisterFile::Sgpr => 's',
        RegisterFile::Vgpr => 'v',
        RegisterFile::Gpr | RegisterFile::ClauseTemporary | RegisterFile::Forwarded => 'R',
        RegisterFile::Ssa => 'S',
    }
}

impl Display for RegisterWord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", file_letter(self.file), self.number)?;
        self.channel.map_or(Ok(()), |channel| write!(f, ".{channel}"))
    }
}
