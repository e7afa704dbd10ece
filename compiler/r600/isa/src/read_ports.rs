//! How the instructions of one ALU group share the ports through which they read their sources.
//!
//! A group reads its GPR sources over three cycles, and in each cycle can read one GPR per channel.
//! An instruction's *bank swizzle* says in which cycle it reads each source. Constants come through
//! two ports, each of which gives the xy or the zw half of one vec4. The `t` slot takes its
//! constants in its first cycles, so it reads at most two, and its registers after them.

use crate::Chan;
use crate::legality::Violation;

/// What a source asks of the read ports. Equal numbers mean the same register or constant vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Read {
    #[default]
    Free,
    Gpr(u32, Chan),
    Kcache(u32, Chan),
    /// A literal or an inline constant.
    Immediate,
    /// `PV` or `PS`.
    Forwarded,
}

/// One instruction, as the read ports see it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    pub reads: [Read; 3],
    pub in_trans_slot: bool,
    /// The only bank swizzle to consider.
    pub bank_swizzle: Option<u8>,
}

/// For each bank swizzle, the cycle in which each source is read.
const VECTOR_CYCLES: [[usize; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
const TRANS_CYCLES: [[usize; 3]; 4] = [[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];

const MAX_TRANS_CONSTANTS: usize = 2;

/// For each cycle, the GPR that each channel's port reads.
type Ports = [[Option<u32>; 4]; 3];

impl Reader {
    /// The ports once this instruction has taken its own with this bank swizzle, if they are free.
    fn reserve(&self, bank_swizzle: u8, mut ports: Ports) -> Option<Ports> {
        let table: &[[usize; 3]] = if self.in_trans_slot { &TRANS_CYCLES } else { &VECTOR_CYCLES };
        let cycles = table.get(usize::from(bank_swizzle))?;
        let constant_cycles = if self.in_trans_slot { self.constant_count() } else { 0 };
        if constant_cycles > MAX_TRANS_CONSTANTS {
            return None;
        }
        for (position, (&read, &cycle)) in self.reads.iter().zip(cycles).enumerate() {
            match read {
                Read::Gpr(..) | Read::Forwarded if cycle < constant_cycles => return None,
                // A vector slot reads a second source that repeats the first only once.
                Read::Gpr(..) if position == 1 && read == self.reads[0] && !self.in_trans_slot => {}
                Read::Gpr(gpr, chan) => {
                    let on_port = *ports[cycle][chan as usize].get_or_insert(gpr);
                    if on_port != gpr {
                        return None;
                    }
                }
                _ => {}
            }
        }
        Some(ports)
    }

    fn constant_count(&self) -> usize {
        self.reads.iter().filter(|read| matches!(read, Read::Kcache(..) | Read::Immediate)).count()
    }
}

/// Whether the two constant ports can serve these reads.
pub fn constants_fit(reads: impl IntoIterator<Item = Read>) -> bool {
    let mut ports = [None; 2];
    for read in reads {
        let Read::Kcache(vector, chan) = read else { continue };
        let half = Some((vector, chan as u8 / 2));
        match ports.iter_mut().find(|port| port.is_none() || **port == half) {
            Some(port) => *port = half,
            None => return false,
        }
    }
    true
}

/// Bank swizzles with which up to five instructions can read their sources together.
pub fn find_bank_swizzles(readers: &[Reader]) -> Result<[u8; 5], Violation> {
    if !constants_fit(readers.iter().flat_map(|reader| reader.reads)) {
        return Err(Violation::ConstantPorts);
    }
    let mut chosen = [0; 5];
    if !search(readers, Ports::default(), &mut chosen) {
        return Err(Violation::ReadPorts);
    }
    Ok(chosen)
}

/// Backtracking: tries each bank swizzle for the first reader, and fits the rest in what it leaves.
fn search(readers: &[Reader], ports: Ports, chosen: &mut [u8]) -> bool {
    let Some((reader, rest)) = readers.split_first() else { return true };
    let swizzles = match reader.bank_swizzle {
        Some(only) => only..=only,
        None => 0..=VECTOR_CYCLES.len() as u8 - 1,
    };
    let mut last_failure = None;
    for swizzle in swizzles {
        let Some(reserved) = reader.reserve(swizzle, ports) else { continue };
        // Two swizzles may differ only in sources that take no port.
        if last_failure == Some(reserved) {
            continue;
        }
        chosen[0] = swizzle;
        if search(rest, reserved, &mut chosen[1..]) {
            return true;
        }
        // If it took no port, no other choice can leave more.
        if reserved == ports {
            break;
        }
        last_failure = Some(reserved);
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(reads: [Read; 3], in_trans_slot: bool) -> Reader {
        Reader { reads, in_trans_slot, bank_swizzle: None }
    }

    #[test]
    fn a_channel_gives_three_gprs_to_a_group() {
        let x = |gpr| Read::Gpr(gpr, Chan::X);
        let three = reading([x(0), x(1), x(2)], false);
        assert!(find_bank_swizzles(&[three, reading([x(2), x(0), Read::Free], false)]).is_ok());
        assert_eq!(
            find_bank_swizzles(&[three, reading([x(3), Read::Free, Read::Free], false)]),
            Err(Violation::ReadPorts)
        );
    }

    #[test]
    fn the_trans_slot_reads_at_most_two_constants() {
        assert!(find_bank_swizzles(&[reading([Read::Immediate; 3], false)]).is_ok());
        assert!(find_bank_swizzles(&[reading([Read::Immediate; 3], true)]).is_err());
    }

    #[test]
    fn a_constant_port_gives_half_a_vector() {
        let whole = Chan::ALL.map(|chan| Read::Kcache(0, chan));
        assert!(constants_fit(whole));
        assert!(!constants_fit(whole.into_iter().chain([Read::Kcache(1, Chan::X)])));
    }
}
