//! How a memory access uses the caches.
//!
//! Up to RDNA 3.5 that is three bits, whose meaning shifts from chip to chip. RDNA 4 says instead
//! who must see the access, its *scope*, and how soon the data is needed again.

use crate::Chip;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cache {
    /// Bypass the nearest cache; on an atomic, return the old value. RDNA 4 has only the latter.
    pub glc: bool,
    /// The data is streamed, and need not stay in the L2 cache.
    pub slc: bool,
    /// RDNA only.
    pub dlc: bool,
    /// RDNA 4 only.
    pub scope: CacheScope,
    /// RDNA 4 only: the temporal hint, where 0 is for data that is reused as usual. An atomic's
    /// lowest bit is `glc` instead.
    pub hint: u8,
}

/// An access goes past the caches that not all of its scope shares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display)]
pub enum CacheScope {
    #[default]
    #[strum(to_string = "SCOPE_CU")]
    ComputeUnit,
    #[strum(to_string = "SCOPE_SE")]
    ShaderEngine,
    #[strum(to_string = "SCOPE_DEV")]
    Device,
    #[strum(to_string = "SCOPE_SYS")]
    System,
}

impl CacheScope {
    /// In the order of their codes.
    pub const ALL: [Self; 4] = [Self::ComputeUnit, Self::ShaderEngine, Self::Device, Self::System];
}

impl Cache {
    pub const PLAIN: Cache =
        Cache { glc: false, slc: false, dlc: false, scope: CacheScope::ComputeUnit, hint: 0 };
    const GLC: Cache = Cache { glc: true, ..Self::PLAIN };

    /// `scope` on a chip that has scopes, and otherwise these bits.
    fn or_scope(self, scope: CacheScope, chip: &Chip) -> Cache {
        if chip.has_cache_scopes { Cache { scope, ..Self::PLAIN } } else { self }
    }

    /// For a load that must see what other waves have stored.
    pub fn coherent_load(chip: &Chip) -> Cache {
        Cache { dlc: chip.coherent_loads_need_dlc, ..Self::GLC }.or_scope(CacheScope::Device, chip)
    }

    /// For a store that other waves must see.
    pub fn coherent_store(chip: &Chip) -> Cache {
        let bits = Cache { glc: chip.coherent_stores_need_glc, ..Self::PLAIN };
        bits.or_scope(CacheScope::Device, chip)
    }

    /// For a store to a ring, whose reader shares only the caches of `scope`.
    pub fn ring_store(scope: CacheScope, chip: &Chip) -> Cache {
        Self::GLC.or_scope(scope, chip)
    }

    /// For a store that no shader will read soon.
    pub fn streamed_store(chip: &Chip) -> Cache {
        /// The near caches do not keep the data, and the far ones do as usual.
        const NON_TEMPORAL_NEAR: u8 = 4;
        if chip.has_cache_scopes {
            Cache { hint: NON_TEMPORAL_NEAR, ..Self::PLAIN }
        } else {
            Cache { slc: true, ..Self::PLAIN }
        }
    }

    pub fn atomic(returns: bool, chip: &Chip) -> Cache {
        Cache { glc: returns, ..Self::PLAIN.or_scope(CacheScope::Device, chip) }
    }
}
