//! The compute shader's place in its workgroup and its dispatch.

use aco::Operand;
use core_pipeline::executable::gcn::Arg;
use gcn_isa::Chip;
use nir::Intrinsic::*;

use crate::emit::{Address, Dwords, Emitter, arg_field};
use crate::select::{Call, Selector, StageAbi, one};

pub struct ComputeAbi {
    pub size: [u32; 3],
}

impl ComputeAbi {
    /// The hardware fills the local ids up to the last one that can be other than zero.
    pub fn vgprs(&self, chip: &Chip) -> Vec<Arg> {
        let last = self.size.iter().rposition(|&extent| extent > 1).unwrap_or(0);
        if chip.packs_local_ids {
            vec![Arg::PackedLocalIds]
        } else {
            (0..=last as u8).map(Arg::LocalId).collect()
        }
    }

    pub fn workgroup_id(e: &mut Emitter) -> Dwords {
        if !e.chip().has_ids_in_trap_sgprs {
            return (0..3).map(|axis| e.arg(Arg::WorkgroupId(axis))).collect();
        }
        let [y, z] = [arg_field::WORKGROUP_Y, arg_field::WORKGROUP_Z].map(|id| e.arg_field(id));
        Dwords::from_slice(&[e.arg(Arg::WorkgroupId(0)), y, z])
    }

    pub fn is_first_invocation(&self, e: &mut Emitter) -> Operand {
        let mut any_bit = Operand::ZERO;
        for axis in 0..3 {
            let id = self.local_id(e, axis);
            any_bit = e.or(id, any_bit);
        }
        e.alu(nir::AluOp::Ieq, &[Operand::ZERO, any_bit])
    }

    fn local_id(&self, e: &mut Emitter, axis: u8) -> Operand {
        if self.size[usize::from(axis)] == 1 {
            Operand::ZERO
        } else if !e.chip().packs_local_ids {
            e.arg(Arg::LocalId(axis))
        } else if self.size[1..] == [1, 1] {
            // The other two fields are zero, so nothing needs masking off.
            e.arg(Arg::PackedLocalIds)
        } else {
            e.arg_field(arg_field::local_id(axis))
        }
    }
}

impl StageAbi for ComputeAbi {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let e = &mut *selector.e;
        Some(match call.intrinsic {
            LoadLocalInvocationId => (0..3).map(|axis| self.local_id(e, axis)).collect(),
            LoadWorkgroupId => Self::workgroup_id(e),
            LoadNumWorkgroups => {
                let address = e.join(&e.wide_arg(Arg::NumWorkgroupsAddress));
                e.scalar_load_dwords(address, Address::fixed(0), 3)
            }
            LoadSubgroupId => one(e.arg_field(arg_field::compute_wave_id(e.chip()))),
            _ => return None,
        })
    }
}
