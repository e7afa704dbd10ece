//! Follows lanes through the exec masks of machine code.
//!
//! Mesa lets the two sides of a divergent branch use one VGPR without waiting for each other, since
//! no lane runs both. It also counts on every lane running one side, though the wave has a path
//! that skips both:
//!
//! ```text
//! s_and_saveexec_b64 s[0:1], vcc
//! s_cbranch_execz else
//!     buffer_load_dword v0, ...
//! else:
//! s_andn2_b64 exec, s[0:1], exec     a lane of the load has exec 1 and s0 1, so now exec 0
//! s_cbranch_execz end
//!     v_mov_b32 v0, 0                so this does not touch what the load writes
//! ```
//!
//! So a set of lanes is kept as a few *cases*, each of which says, for one imagined lane, which
//! masks are known to hold a 1 or a 0 for it. Where that is not known, a lane may be active, so a
//! loss of knowledge hides no fault.

use std::ops::{BitAnd, BitOr, Not};

use gcn_isa::hazard::{Access, Kind, Lanes};
use gcn_isa::{Flags, Format, Instruction, Opcode, Operand, Reg, RegisterSet};
use smallvec::SmallVec;

/// Code has about one case for each level of nesting. Beyond this many, the most alike are merged.
const MAX_CASES: usize = 24;

/// The null register holds no mask, so its place stands for SCC: 1 if the latest result is not zero
/// in this lane.
const SCC: Reg = Reg::NULL;

/// One lane's bit of a mask; `None` if it is not known.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Bit(Option<bool>);

const ZERO: Bit = Bit(Some(false));
const ONE: Bit = Bit(Some(true));
const UNKNOWN: Bit = Bit(None);

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        Bit(self.0.map(|bit| !bit))
    }
}

impl BitAnd for Bit {
    type Output = Bit;

    fn bitand(self, other: Bit) -> Bit {
        match (self, other) {
            (ZERO, _) | (_, ZERO) => ZERO,
            (ONE, ONE) => ONE,
            _ => UNKNOWN,
        }
    }
}

impl BitOr for Bit {
    type Output = Bit;

    fn bitor(self, other: Bit) -> Bit {
        !(!self & !other)
    }
}

/// What is known of one lane.
#[derive(Clone, Copy, Debug, Default)]
struct Case {
    /// The masks with a 1 and with a 0 for the lane, each as the bit of its first SGPR.
    ones: u128,
    zeros: u128,
    /// The address at which control flow switched the lane off. Lanes that left together come back
    /// together.
    left_at: Option<u32>,
}

impl Case {
    fn get(&self, mask: Reg) -> Bit {
        if self.ones >> mask.0 & 1 != 0 {
            ONE
        } else if self.zeros >> mask.0 & 1 != 0 {
            ZERO
        } else {
            UNKNOWN
        }
    }

    fn set(&mut self, mask: Reg, bit: Bit) {
        self.forget(1 << mask.0);
        self.ones |= u128::from(bit == ONE) << mask.0;
        self.zeros |= u128::from(bit == ZERO) << mask.0;
    }

    fn forget(&mut self, masks: u128) {
        self.ones &= !masks;
        self.zeros &= !masks;
    }

    fn read(&self, operand: Operand) -> Bit {
        match operand {
            Operand::ZERO | Operand::Reg(Reg::NULL, _) => ZERO,
            Operand::ALL_ONES => ONE,
            Operand::Reg(mask, _) if mask <= Reg::EXEC => self.get(mask),
            _ => UNKNOWN,
        }
    }

    /// Whether every lane that fits `other` fits this too.
    fn covers(&self, other: &Case) -> bool {
        self.ones & !other.ones == 0 && self.zeros & !other.zeros == 0
    }

    /// How much knowledge a merger of the two would lose.
    fn distance(&self, other: &Case) -> u32 {
        (self.ones ^ other.ones).count_ones() + (self.zeros ^ other.zeros).count_ones()
    }
}

/// What an instruction does to the lane masks.
pub struct Effect<'a> {
    instruction: &'a Instruction,
    address: u32,
    /// The masks that it writes, wholly or in part.
    written: u128,
    /// Its first result, if that is one whole mask.
    mask: Option<Reg>,
}

impl<'a> Effect<'a> {
    /// `None` if it leaves all masks alone.
    pub fn of(
        instruction: &'a Instruction,
        access: &Access,
        address: u32,
        wave_size: u32,
    ) -> Option<Self> {
        let dwords = (wave_size / 32) as u16;
        let mut written = u128::from(instruction.opcode.has(Flags::WRITES_SCC)) << SCC.0;
        for sgpr in (access.writes & (RegisterSet::SCALARS | RegisterSet::EXEC)).iter() {
            // A write to either half of a pair changes the mask that starts at the even one.
            written |= 1 << (sgpr.0 - sgpr.0 % dwords);
        }
        let result = instruction.def(0);
        let is_alu = access.kind.intersects(Kind::SALU | Kind::VALU);
        let has_mask_size = result.range().len() == usize::from(dwords);
        let mask = result.reg().filter(|&first| {
            let can_hold_mask = first <= Reg::EXEC && first != Reg::NULL && first.0 % dwords == 0;
            is_alu && has_mask_size && can_hold_mask
        });
        (written != 0).then_some(Effect { instruction, address, written, mask })
    }

    fn writes_exec(&self) -> bool {
        self.written >> Reg::EXEC.0 & 1 != 0
    }

    /// The lane's bit of the result, or for a `saveexec` of the new exec. `None` if this is no
    /// logic on masks.
    fn result(&self, case: &Case) -> Option<Bit> {
        use Opcode::*;
        let a = case.read(self.instruction.src(0));
        let b = case.read(self.instruction.src(1));
        let exec = case.get(Reg::EXEC);
        let xor = |a: Bit, b: Bit| a & !b | !a & b;
        Some(match self.instruction.opcode {
            // A comparison gives 0 for an inactive lane.
            opcode if opcode.info().format == Format::Vopc => exec & UNKNOWN,
            s_mov_b32 | s_mov_b64 => a,
            s_not_b32 | s_not_b64 => !a,
            s_wqm_b32 | s_wqm_b64 => a | UNKNOWN,
            s_cselect_b32 | s_cselect_b64 if a == b => a,
            s_cselect_b32 | s_cselect_b64 => UNKNOWN,
            s_and_b32 | s_and_b64 => a & b,
            s_or_b32 | s_or_b64 => a | b,
            s_xor_b32 | s_xor_b64 => xor(a, b),
            s_andn2_b32 | s_andn2_b64 => a & !b,
            s_orn2_b32 | s_orn2_b64 => a | !b,
            s_and_saveexec_b32 | s_and_saveexec_b64 => a & exec,
            s_or_saveexec_b32 | s_or_saveexec_b64 => a | exec,
            s_xor_saveexec_b32 | s_xor_saveexec_b64 => xor(a, exec),
            s_andn2_saveexec_b32 | s_andn2_saveexec_b64 | s_andn2_wrexec_b32
            | s_andn2_wrexec_b64 => a & !exec,
            s_andn1_saveexec_b32 | s_andn1_saveexec_b64 | s_andn1_wrexec_b32
            | s_andn1_wrexec_b64 => !a & exec,
            _ => return None,
        })
    }

    /// Whether its result is the old exec.
    fn saves_exec(&self) -> bool {
        use Opcode::*;
        let opcode = self.instruction.opcode;
        let keeps_new = matches!(
            opcode,
            s_andn2_wrexec_b32 | s_andn2_wrexec_b64 | s_andn1_wrexec_b32 | s_andn1_wrexec_b64
        );
        opcode.has(Flags::WRITES_EXEC) && opcode.info().format.is_salu() && !keeps_new
    }

    /// A reduction sets exec to constants for a while. That is no control flow: each lane then goes
    /// back to its place.
    fn is_control_flow(&self) -> bool {
        let first = self.instruction.src(0);
        self.instruction.opcode.info().format == Format::Vopc
            || first.reg().is_some()
            || first == Operand::ZERO
    }

    /// Adds what the result tells of the sources: a lane that `s_mov_b64 exec, s[0:1]` switches on
    /// has a 1 in s0.
    fn narrow(&self, mut case: Case, result: Bit) -> Case {
        if self.mask.is_none() {
            return case;
        }
        let sources = self.instruction.srcs.iter().filter_map(|source| source.reg());
        for source in sources.filter(|&source| source < Reg::M0) {
            // If one value of the source would give the other result, the source has the other
            // value.
            for guess in [ONE, ZERO] {
                let mut guessed = case;
                guessed.set(source, guess);
                if case.get(source) == UNKNOWN && self.result(&guessed) == Some(!result) {
                    case.set(source, !guess);
                }
            }
        }
        case
    }

    /// The case afterwards, given the lane's bit of the result.
    fn apply(&self, before: &Case, result: Bit) -> Case {
        let opcode = self.instruction.opcode;
        let mut after = *before;
        after.forget(self.written);
        if let Some(mask) = self.mask {
            after.set(mask, if self.saves_exec() { before.get(Reg::EXEC) } else { result });
        }
        // Logic sets SCC if its result is not zero, for which this lane's 1 is enough.
        if opcode.has(Flags::WRITES_SCC) && result == ONE && self.result(before).is_some() {
            after.set(SCC, ONE);
        }
        if self.writes_exec() {
            after.set(Reg::EXEC, result);
            if self.is_control_flow() {
                after.left_at =
                    if result == ONE { None } else { before.left_at.or(Some(self.address)) };
            }
        }
        after
    }
}

/// Some lanes of the wave. Each fits one of the cases, and each case knows whether its lanes are
/// active.
#[derive(Clone, Debug, Default)]
pub struct Cases(SmallVec<[Case; 2]>);

impl Cases {
    /// All lanes, with nothing known.
    pub fn any() -> Cases {
        let case = |exec| {
            let mut case = Case::default();
            case.set(Reg::EXEC, exec);
            case
        };
        Cases([case(ONE), case(ZERO)].into())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn active(&self) -> Cases {
        Cases(self.0.iter().copied().filter(|case| case.get(Reg::EXEC) != ZERO).collect())
    }

    /// Moves past an instruction that writes masks.
    pub fn step(&mut self, effect: &Effect) {
        let result = |case: &Case| effect.mask.and_then(|_| effect.result(case)).unwrap_or(UNKNOWN);
        if !effect.writes_exec() {
            for case in &mut self.0 {
                *case = effect.apply(case, result(case));
            }
            return;
        }
        for case in std::mem::take(&mut self.0) {
            // Where the new exec is not known, the lanes part ways.
            for bit in [ONE, ZERO].into_iter().filter(|&bit| result(&case) != !bit) {
                self.add(effect.apply(&effect.narrow(case, bit), bit));
            }
        }
    }

    /// Drops the cases that cannot be, given whether a conditional branch is taken.
    pub fn follow_branch(&mut self, branch: Opcode, is_taken: bool) {
        let empty_mask = match (branch, is_taken) {
            (Opcode::s_cbranch_execz, true) | (Opcode::s_cbranch_execnz, false) => Reg::EXEC,
            (Opcode::s_cbranch_vccz, true) | (Opcode::s_cbranch_vccnz, false) => Reg::VCC,
            (Opcode::s_cbranch_scc0, true) | (Opcode::s_cbranch_scc1, false) => SCC,
            _ => return,
        };
        self.0.retain(|case| case.get(empty_mask) != ONE);
    }

    /// Adds a case, or merges it with the nearest one that is as active and left at the same place.
    /// A merger keeps only what is known of both.
    fn add(&mut self, new: Case) {
        if self.0.iter().any(|old| old.covers(&new)) {
            return;
        }
        let is_full = self.0.len() >= MAX_CASES;
        let alike = self.0.iter_mut().filter(|old| old.get(Reg::EXEC) == new.get(Reg::EXEC));
        let partners = alike.filter(|old| is_full || old.left_at == new.left_at);
        match partners.min_by_key(|old| old.distance(&new)) {
            Some(old) => {
                old.ones &= new.ones;
                old.zeros &= new.zeros;
            }
            None => self.0.push(new),
        }
    }
}

impl Lanes for Cases {
    /// The cases are kept up to date, so they know by themselves.
    fn meets(&self, _: &Cases) -> bool {
        self.0.iter().any(|case| case.get(Reg::EXEC) != ZERO)
    }

    fn covers(&self, other: &Cases) -> bool {
        other.0.iter().all(|case| self.0.iter().any(|own| own.covers(case)))
    }

    fn join(&mut self, other: &Cases) {
        for &case in &other.0 {
            self.add(case);
        }
    }
}
