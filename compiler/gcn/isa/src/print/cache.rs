//! The modifiers that say how an access uses the caches.

use super::Printer;
use crate::{Cache, CacheScope, names};

impl Printer<'_> {
    pub(super) fn cache(&mut self, cache: Cache) {
        if !self.chip.has_cache_scopes {
            self.flag(cache.glc, "glc");
            self.flag(cache.slc, "slc");
            self.flag(cache.dlc, "dlc");
            return;
        }
        let action = self.instruction.opcode.info().action;
        let code = cache.hint | u8::from(cache.glc);
        if code != 0 {
            self.modifier(format_args!("th:{}", names::temporal_hint(code, action, cache.scope)));
        }
        if cache.scope != CacheScope::ComputeUnit {
            self.modifier(format_args!("scope:{}", cache.scope));
        }
    }
}
