//! The payload of task and mesh shaders, which lies in an entry of the payload ring.

use aco::Storage;
use core_pipeline::executable::gcn::{MeshShading, Ring};
use gcn_isa::Cache;
use nir::Intrinsic::*;

use super::buffers::UsedPart;
use super::{Call, Selected, Selector};
use crate::emit::{BufferAccess, Dwords};

impl Selector<'_> {
    pub(super) fn payload_access(&mut self, call: Call) -> Selected {
        let descriptor = self.e.ring_descriptor(Ring::TaskPayload);
        let access = BufferAccess {
            wave_offset: self.e.task_ring_offset(MeshShading::PAYLOAD_ENTRY_BYTES),
            storage: Storage::BUFFER,
            ..BufferAccess::new(descriptor, self.address(call))
        };
        // The two stages run on any compute units, and a near cache may still hold what the entry
        // had on the ring's last lap. That rules out the scalar cache too.
        match call.intrinsic {
            LoadTaskPayload => {
                let used = UsedPart::of(call);
                let access = BufferAccess { cache: self.e.coherent(), ..access };
                Ok(used.result(self.e.buffer_load(access.plus(used.offset()), used.size)))
            }
            StoreTaskPayload => {
                let (size, values) = self.stored(call);
                let cache = Cache::coherent_store(self.e.chip());
                self.e.buffer_store(BufferAccess { cache, ..access }, size, &values);
                Ok(Dwords::new())
            }
            _ => self.buffer_atomic(call, access),
        }
    }
}
