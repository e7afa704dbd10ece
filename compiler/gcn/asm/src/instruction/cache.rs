//! The modifiers that say how an access uses the caches.

use gcn_isa::{Action, Cache, CacheScope, Opcode, names};

use crate::Result;
use crate::parser::Parser;

const HINTS: u8 = 8;

impl Parser<'_, '_> {
    /// Reads a modifier that is none of the format's own.
    pub(super) fn cache_modifier(
        &mut self,
        name: &str,
        opcode: Opcode,
        cache: &mut Cache,
    ) -> Result {
        match (name, self.chip.has_cache_scopes) {
            ("glc", false) => cache.glc = true,
            ("slc", false) => cache.slc = true,
            ("dlc", false) => cache.dlc = true,
            ("scope", true) => {
                self.expect(":")?;
                let index = self.choice(&CacheScope::ALL.map(|scope| scope.to_string()))?;
                cache.scope = CacheScope::ALL[index];
            }
            ("th", true) => {
                let action = opcode.info().action;
                let code = self.temporal_hint(action)?;
                // The lowest bit of an atomic's hint asks for the old value.
                cache.glc = matches!(action, Action::Atomic(_)) && code & 1 != 0;
                cache.hint = code - u8::from(cache.glc);
            }
            _ => return Err(self.unknown_modifier(name)),
        }
        Ok(())
    }

    fn temporal_hint(&mut self, action: Action) -> Result<u8> {
        self.expect(":")?;
        // One code has another name at system scope, and the scope may be still to come.
        let mut hints = vec![("TH_DEFAULT".to_owned(), 0)];
        for scope in [CacheScope::ComputeUnit, CacheScope::System] {
            for code in 0..HINTS {
                let hint = (names::temporal_hint(code, action, scope), code);
                if !hints.contains(&hint) {
                    hints.push(hint);
                }
            }
        }
        let names: Vec<&String> = hints.iter().map(|(name, _)| name).collect();
        Ok(hints[self.choice(&names)?].1)
    }
}
