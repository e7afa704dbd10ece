//! What must have happened before an instruction for it to open a window, in the rules that have
//! three parts.
//!
//! ```text
//! v_cndmask_b32 v0, v1, v2, vcc     v_mov_b32 v0, 0
//!                                   s_mov_b64 exec, s[0:1]     the lead-up
//! s_mov_b64 vcc, 0                  v_mov_b32 v1, 0            opens the window
//! s_not_b64 s[0:1], vcc             v_add_f32 v2, v0, v1       must wait
//! ```

use smallvec::SmallVec;

use super::{Access, Kind, RuleSet};
use crate::{Reg, RegisterSet};

/// Two writes are forwarded wrongly only if fewer VALU instructions than this lie between them.
const FORWARDING_REACH: u8 = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct LeadUp {
    /// The SGPRs that a VALU instruction may still be reading as a lane mask.
    pub lane_masks: RegisterSet,
    /// The pairs of SGPRs of which a VALU instruction has ever read one.
    pub read_by_valu: RegisterSet,
    recent_writes: SmallVec<[Write; 6]>,
}

/// A VALU instruction's write that may still be on its way to the register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Write {
    vgpr: Reg,
    valu_since: u8,
    exec_written_since: bool,
}

impl LeadUp {
    /// The VGPRs that were written just before a scalar write of exec.
    pub fn written_before_exec(&self) -> impl Iterator<Item = Reg> {
        self.recent_writes.iter().filter(|write| write.exec_written_since).map(|write| write.vgpr)
    }

    pub fn forget_writes(&mut self) {
        self.recent_writes.clear();
    }

    /// A VALU instruction that reads any SGPR pushes the earlier masks out of the pipeline, before
    /// it writes.
    #[inline]
    pub fn read_operands(&mut self, access: &Access, rules: &RuleSet) {
        if access.kind.contains(Kind::VALU) && access.reads.meets(&RegisterSet::SCALARS) {
            self.lane_masks = RegisterSet::EMPTY;
            if rules.follows_sgpr_reads {
                self.read_by_valu |= (access.reads & RegisterSet::SCALAR_FILE).whole_pairs();
            }
        }
    }

    /// Notes what an instruction leaves behind, once the windows that it opens are open.
    #[inline]
    pub fn finish(&mut self, access: &Access, rules: &RuleSet) {
        if rules.follows_masks && access.kind.contains(Kind::READS_LANE_MASK) {
            self.lane_masks |= RegisterSet::of(access.key_operand.clone()) & RegisterSet::SCALARS;
        }
        if rules.follows_forwarding {
            self.follow_writes(access);
        }
    }

    #[inline]
    fn follow_writes(&mut self, access: &Access) {
        if access.kind.contains(Kind::DRAINS_VA_VDST) {
            self.recent_writes.clear();
        } else if access.kind.contains(Kind::VALU) {
            self.recent_writes.retain(|write| {
                write.valu_since += 1;
                write.valu_since < FORWARDING_REACH && !access.writes.contains(write.vgpr)
            });
            for vgpr in (access.writes & RegisterSet::VGPRS).iter() {
                self.recent_writes.push(Write { vgpr, valu_since: 0, exec_written_since: false });
            }
        } else if access.kind.contains(Kind::SALU) && access.writes.meets(&RegisterSet::EXEC) {
            for write in &mut self.recent_writes {
                write.exec_written_since = true;
            }
        }
    }

    /// Adds what may have happened on another path. True if that is anything new.
    pub fn join(&mut self, other: &LeadUp) -> bool {
        let mut grew = !(other.lane_masks - self.lane_masks).is_empty()
            || !(other.read_by_valu - self.read_by_valu).is_empty();
        self.lane_masks |= other.lane_masks;
        self.read_by_valu |= other.read_by_valu;
        for write in &other.recent_writes {
            if !self.recent_writes.contains(write) {
                self.recent_writes.push(*write);
                grew = true;
            }
        }
        grew
    }
}
