//! A broken rule: what would mend it, and how to say so.

use std::fmt;

use super::Rule;
use crate::immediate::wait_opcode;
use crate::{Chip, Counter, DepCtr, Opcode, Reg};

#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub rule: &'static Rule,
    pub chip: &'static Chip,
    /// The address of the instruction that opened the window.
    pub origin: u32,
    /// A register that both touch, where the rule is about registers.
    pub register: Option<Reg>,
    /// The second instruction reads that register, rather than overwriting it.
    pub is_read: bool,
    pub remedy: Remedy,
}

/// The least that closes a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// A wait until the counter is this or less.
    Count(Counter, u8),
    /// So many instructions of any kind, or an `s_nop` as long.
    WaitStates(u8),
    /// A wait until the dependency counter is zero.
    DepCtr(DepCtr),
    /// A wait until no more than so many VALU instructions are unfinished.
    ValuCount(u8),
    /// Any VALU instruction.
    Valu,
    /// A write of both halves of vcc.
    WriteVcc,
    /// A moment at the lowest priority.
    DropPriority,
}

impl Remedy {
    /// Whether it does all that `other` would.
    pub fn is_enough_for(self, other: Remedy) -> bool {
        match (self, other) {
            (Self::Count(own, count), Self::Count(counter, needed)) => {
                own == counter && count <= needed
            }
            (Self::WaitStates(count), Self::WaitStates(needed)) => count >= needed,
            (Self::ValuCount(count), Self::ValuCount(needed)) => count <= needed,
            _ => self == other,
        }
    }

    /// In the words of the chip's assembly.
    fn describe(self, chip: &Chip, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(counter, count) if !Opcode::s_waitcnt.exists_on(chip) => {
                write!(f, "{} {count}", wait_opcode(counter, chip))
            }
            Self::Count(Counter::Vs, count) => write!(f, "s_waitcnt_vscnt null, {count}"),
            Self::Count(counter, count) => write!(f, "s_waitcnt {counter}({count})"),
            Self::WaitStates(count) => write!(f, "s_nop {}", count - 1),
            Self::DepCtr(counter) => {
                write!(f, "{} {counter}(0)", Opcode::s_waitcnt_depctr.mnemonic(chip))
            }
            Self::ValuCount(count) => write!(f, "a wait for va_vdst({count})"),
            Self::Valu => f.write_str("v_nop"),
            Self::WriteVcc => f.write_str("s_mov_b64 vcc, vcc"),
            Self::DropPriority => f.write_str("s_setprio 0"),
        }
    }
}

/// Such as "v2 is read while the load at 0x40 is pending; it needs s_waitcnt vmcnt(0)".
impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.register {
            Some(register) if self.is_read => write!(f, "{register} is read")?,
            Some(register) => write!(f, "{register} is overwritten")?,
            None => f.write_str("it issues")?,
        }
        let Self { rule, chip, origin, remedy, .. } = self;
        if rule.is_wait() {
            write!(f, " while {} at {origin:#x} is pending", rule.cause)?;
        } else {
            write!(f, " too soon after {} at {origin:#x}", rule.cause)?;
        }
        f.write_str("; it needs ")?;
        remedy.describe(chip, f)
    }
}
