//! The columns of the table of rules.

use super::{Access, Kind, RULES};
use crate::{Chip, Counter, DepCtr, RegisterSet, WaitCounts};

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    /// Whether a chip follows the rule.
    pub chips: fn(&Chip) -> bool,
    pub source: &'static str,
    /// What a message calls the first instruction.
    pub(super) cause: &'static str,
    /// The instructions that open a window, and on which of their registers.
    pub(super) first: (Kind, Registers),
    /// The instructions that must not touch the window with these registers of theirs.
    pub(super) second: (Kind, Registers),
    pub(super) window: Window,
    /// An instruction of these kinds closes the window early, once it has itself been checked.
    pub(super) closed_by: Kind,
    pub(super) only_wave64: bool,
}

/// Which registers of an instruction a rule is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Registers {
    /// The rule is about the two instructions, whatever they name.
    Irrelevant,
    /// It opens no window on registers, but a barrier may have to wait for it.
    None,
    Sources(&'static RegisterSet),
    Results(&'static RegisterSet),
    SourcesAndResults(&'static RegisterSet),
    /// Sources, and results too unless the instruction is of the first one's kind: then its own
    /// arrive later.
    SourcesAndEarlierResults,
    SourcesAndExec,
    KeyOperand,
    DppSource,
    /// A and B of a matrix product.
    Factors,
    /// Results that a VALU instruction may still be reading as a lane mask.
    OverwrittenMasks(&'static RegisterSet),
    /// Results in a pair of SGPRs that a VALU instruction has read at any time before.
    OverwrittenSources(&'static RegisterSet),
    /// Its result, paired with one from just before a scalar write of exec. The second must read
    /// both.
    ForwardedPair,
}

/// How long a window stays open, and so what the remedy is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Window {
    /// Until a wait proves the operation finished. The kinds in `queue` finish in the order of
    /// their issue, so a count up to the number issued since will do. With an empty queue only zero
    /// tells.
    Counter {
        counter: Counter,
        queue: Kind,
        lanes: Ownership,
    },
    /// Until so many instructions lie between the two, `s_nop N` counting as N + 1.
    WaitStates(u8),
    /// The same, or until another instruction writes the register.
    WaitStatesOrOverwrite(u8),
    /// Until so many VALU instructions, or so many transcendental ones, lie between the two.
    Valu {
        instructions: u8,
        transcendentals: Option<u8>,
    },
    /// Until so many VALU instructions lie between, or `va_vdst` is waited down to the number that
    /// do.
    ValuCount(u8),
    /// Until the dependency counter is zero.
    DepCtr(DepCtr),
    /// Until so many scalar ALU instructions lie between the two, or `sa_sdst` is zero.
    Salu(u8),
    UntilValu,
    UntilVccIsWritten,
    UntilPriorityDrops,
}

/// Which lanes of its VGPRs an operation in flight keeps to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ownership {
    ActiveLanes,
    /// All lanes if the chip has [`Chip::loads_own_all_lanes`], and otherwise the active ones.
    AsLoads,
}

impl Registers {
    /// Those that depend on earlier instructions are [`LeadUp`](super::lead_up::LeadUp)'s to narrow
    /// down.
    #[inline]
    pub(super) fn of(self, access: &Access, first: Kind) -> RegisterSet {
        match self {
            Self::Irrelevant => RegisterSet::ALL,
            Self::None => RegisterSet::EMPTY,
            Self::Sources(among) => access.reads & *among,
            Self::Results(among)
            | Self::OverwrittenMasks(among)
            | Self::OverwrittenSources(among) => access.writes & *among,
            Self::SourcesAndResults(among) => (access.reads | access.writes) & *among,
            Self::SourcesAndEarlierResults if access.kind.intersects(first) => access.reads,
            Self::SourcesAndEarlierResults => access.reads | access.writes,
            Self::SourcesAndExec => access.reads | RegisterSet::EXEC,
            Self::KeyOperand => RegisterSet::of(access.key_operand.clone()),
            Self::DppSource => RegisterSet::of(access.dpp_source.clone()),
            Self::Factors => Self::DppSource.of(access, first) | Self::KeyOperand.of(access, first),
            Self::ForwardedPair => access.writes & RegisterSet::VGPRS,
        }
    }
}

impl Rule {
    /// Whether it is about the counters of `s_waitcnt`. The other rules are the hazards.
    pub fn is_wait(&self) -> bool {
        matches!(self.window, Window::Counter { .. })
    }
}

/// The rules that one program must follow.
#[derive(Clone, Debug)]
pub struct RuleSet {
    pub(super) chip: &'static Chip,
    /// The largest count of each of the chip's counters.
    pub(super) max_counts: WaitCounts,
    pub(super) rules: Vec<&'static Rule>,
    /// The kinds of instruction that open a window.
    pub(super) openers: Kind,
    /// Some rule needs this part of a [`LeadUp`](super::lead_up::LeadUp).
    pub(super) follows_masks: bool,
    pub(super) follows_forwarding: bool,
    pub(super) follows_sgpr_reads: bool,
}

impl RuleSet {
    /// The chip's rules that are `wanted`, less those whose second instruction is of no kind that
    /// is `present`.
    pub fn new(
        chip: &'static Chip,
        wave_size: u32,
        present: Kind,
        wanted: impl Fn(&Rule) -> bool,
    ) -> RuleSet {
        // Anything may follow a jump.
        let present = if present.contains(Kind::JUMP) { Kind::all() } else { present };
        let applies = |rule: &&Rule| {
            (rule.chips)(chip)
                && (wave_size == 64 || !rule.only_wave64)
                && present.intersects(rule.second.0)
        };
        let rules: Vec<&Rule> =
            RULES.into_iter().flatten().filter(applies).filter(|rule| wanted(rule)).collect();
        let opens_on_masks = |rule: &&Rule| matches!(rule.first.1, Registers::OverwrittenMasks(_));
        let opens_on_sources =
            |rule: &&Rule| matches!(rule.first.1, Registers::OverwrittenSources(_));
        RuleSet {
            chip,
            max_counts: WaitCounts::largest(chip),
            openers: rules.iter().map(|rule| rule.first.0).collect(),
            follows_masks: rules.iter().any(opens_on_masks),
            follows_sgpr_reads: rules.iter().any(opens_on_sources),
            follows_forwarding: rules.iter().any(|rule| rule.first.1 == Registers::ForwardedPair),
            rules,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }
}
