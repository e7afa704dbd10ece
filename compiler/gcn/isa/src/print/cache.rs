//! The modifiers that say how an access uses the caches.

use super::Printer;
use crate::{Action, Cache, CacheScope};

/// RDNA 4's temporal hints by their code: regular, non-temporal and high-priority data, a last use
/// and a write-back. Where there are two, the first is for the near caches and the second for the
/// last.
const LOAD_HINTS: [&str; 8] = ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "RESERVED"];
const STORE_HINTS: [&str; 8] = ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
/// With the bit that asks for the old value, which a cascading atomic cannot have.
const ATOMIC_HINTS: [&str; 8] =
    ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "RESERVED", "CASCADE_NT", "RESERVED"];
/// At system scope, this hint of a load or a store passes all caches by.
const BYPASS: u8 = 3;

impl Printer<'_> {
    pub(super) fn cache(&mut self, cache: Cache) {
        if !self.chip.has_cache_scopes {
            self.flag(cache.glc, "glc");
            self.flag(cache.slc, "slc");
            self.flag(cache.dlc, "dlc");
            return;
        }
        let action = self.instruction.opcode.info().action;
        let (access, names) = match action {
            Action::Atomic(_) => ("ATOMIC", ATOMIC_HINTS),
            Action::Store(_) => ("STORE", STORE_HINTS),
            _ => ("LOAD", LOAD_HINTS),
        };
        let code = cache.hint | u8::from(cache.glc);
        let bypasses = code == BYPASS
            && cache.scope == CacheScope::System
            && !matches!(action, Action::Atomic(_));
        if code != 0 {
            let name = if bypasses { "BYPASS" } else { names[usize::from(code & 7)] };
            self.modifier(format_args!("th:TH_{access}_{name}"));
        }
        if cache.scope != CacheScope::ComputeUnit {
            self.modifier(format_args!("scope:{}", cache.scope));
        }
    }
}
