//! Operations between the lanes of a wave, and those that need helper lanes or take lanes away.

use gcn_isa::immediate::dpp;
use gcn_isa::{Dpp16, Extension, Fields, Interp, Opcode, Reg, Valu};

use super::regions::Escapes;
use super::{Builder, PhiType};
use crate::{
    Attributes, BlockKind, Definition, Instruction, Operand, Pseudo, Reduction, RegClass, ScanKind,
    Temp,
};

/// The values of `wait_exp` and `wait_vdst` that wait for nothing. Later passes lower them where
/// they must.
pub(crate) const NO_EXPORT_WAIT: u8 = 7;
const NO_VALU_WAIT: u8 = 15;

impl Builder {
    /// Ends the active lanes in `mask`.
    pub fn discard_if(&mut self, mask: impl Into<Operand>) {
        self.remove_lanes(Pseudo::Discard, mask.into());
    }

    /// Makes helpers of the active lanes in `mask`.
    pub fn demote_if(&mut self, mask: impl Into<Operand>) {
        self.remove_lanes(Pseudo::Demote, mask.into());
    }

    fn remove_lanes(&mut self, how: Pseudo, mask: Operand) {
        if !self.is_reachable() {
            return;
        }
        let mask = if mask.is_undefined() { self.program.wave.constant(false) } else { mask };
        self.emit(Instruction::new(how, &[mask]));
        self.mark(BlockKind::USES_DISCARD);
        self.note_escapes(Escapes::DISCARD);
    }

    /// The mask of the helper lanes.
    pub fn is_helper(&mut self) -> Temp {
        self.value(Instruction::new(Pseudo::IsHelper, &[]), self.lane_mask())
    }

    /// A reduction or scan over the active lanes. The result is in SGPRs if the cluster is the
    /// whole wave, which a size of 0 stands for.
    pub fn reduce(&mut self, mut reduction: Reduction, value: impl Into<Operand>) -> Temp {
        let value = self.as_vgpr(value);
        let lanes = self.program.wave.0;
        if let ScanKind::Cluster(size) = &mut reduction.kind {
            *size = if *size == 0 { lanes } else { lanes.min(*size) };
        }
        let is_uniform = reduction.kind == ScanKind::Cluster(lanes);
        let result = self.temp(RegClass::new(!is_uniform, value.size()));

        // Lowering needs VGPRs for the running totals and the values fetched from other lanes, and
        // a spare for 64-bit products. Its scalar registers are further results.
        let last_reserved = if value.size() == 1 { 1 } else { 4 };
        self.program.reserved_vgpr(last_reserved);
        let saved_exec = self.temp(self.lane_mask());
        let scalars = self.temp(RegClass::sgprs(value.size()));
        let mut instr = Instruction::new(Pseudo::Reduce(reduction), &[value.into()])
            .defining_all([result, saved_exec, scalars])
            .defining(self.program.temps.scc());
        let may_write_vcc = value.size() == 2 || !self.chip().has_carryless_add;
        if may_write_vcc {
            let vcc = Definition::from(self.temp(self.lane_mask())).fixed(Reg::VCC);
            instr.definitions.push(vcc);
        }
        self.emit(instr);
        result
    }

    /// Each lane's copy of one dword of the lane that it names, which must be active.
    pub fn shuffle(&mut self, value: impl Into<Operand>, lane: impl Into<Operand>) -> Temp {
        let value = self.as_vgpr(value);
        let lane = lane.into();
        let halves_are_apart =
            self.chip().permutes_within_32_lanes && self.program.wave.lanes() == 64;
        if halves_are_apart && !Opcode::v_permlane64_b32.exists_on(self.chip()) {
            return self.shuffle_in_turns(value, lane);
        }
        // ds_bpermute_b32 addresses the lanes as if they were dwords in memory.
        let address = self.op(Opcode::v_lshlrev_b32, RegClass::V1, &[2.into(), lane]);
        if !halves_are_apart {
            return self.op(Opcode::ds_bpermute_b32, RegClass::V1, &[address.into(), value.into()]);
        }

        // A lane reads its own half if its source is low and it is not high, or the reverse.
        let half = self.op(Opcode::v_and_b32, RegClass::V1, &[32.into(), lane]);
        let from_low =
            self.op(Opcode::v_cmp_eq_u32, self.lane_mask(), &[Operand::ZERO, half.into()]);
        let is_high = self.constant64(u64::MAX << 32);
        let same_half = self.mask_op(Opcode::s_xor_b64, &[from_low.into(), is_high]);

        self.program.reserved_vgpr(0);
        let result = self.temp(RegClass::V1);
        let saved_exec = self.temp(self.lane_mask());
        let scc = self.program.temps.scc();
        let instr =
            Instruction::new(Pseudo::Bpermute, &[address, value, same_half].map(Into::into));
        self.emit(instr.defining(result).defining(saved_exec).defining(scc));
        result
    }

    /// RDNA 2 has no cheap way between the halves of a wave64, so a loop serves one source lane at
    /// a time.
    fn shuffle_in_turns(&mut self, value: Temp, lane: Operand) -> Temp {
        // Lanes that have left the loop are still read, so the value waits where the allocator
        // cannot move it.
        let stash = self.program.reserved_vgpr(0);
        let copy = Instruction::new(Opcode::v_mov_b32, &[value.into()]);
        self.emit(copy.defining(Definition::register(stash, 1)));

        self.begin_loop(&[], &[]);
        let source = self.as_uniform(lane);
        let fetched =
            self.op(Opcode::v_readlane_b32, RegClass::S1, &[Operand::register(stash, 1), source]);
        let served = self.op(Opcode::v_cmp_eq_u32, self.lane_mask(), &[source, lane]);
        self.begin_if(served, true);
        self.emit_break(&[fetched.into()]);
        self.end_if(&[], &[]);
        self.end_loop(&[], &[PhiType::Value(RegClass::V1)])[0]
    }

    /// GFX11: one channel of an attribute, weighted by the barycentrics `[i, j]`.
    pub fn interpolate_from_lds(
        &mut self,
        prim_mask: Operand,
        place: Interp,
        weights: [Operand; 2],
    ) -> Temp {
        let [i, j] = weights.map(|weight| self.as_vgpr(weight).into());
        if self.is_in_divergent_flow() {
            return self.interpolate_in_reserved_vgpr(place, &[i, j, prim_mask.fixed(Reg::M0)]);
        }
        let values = self.load_parameter(prim_mask, place);
        let fields = Fields::Valu(Valu { wait_exp: NO_EXPORT_WAIT, ..Valu::default() });
        let step = |opcode, operands: &[Operand]| {
            Instruction::new(opcode, operands).with_fields(fields).with(Attributes::NEEDS_WQM)
        };
        let first =
            self.value(step(Opcode::v_interp_p10_f32_inreg, &[values, i, values]), RegClass::V1);
        self.value(step(Opcode::v_interp_p2_f32_inreg, &[values, j, first.into()]), RegClass::V1)
    }

    /// GFX11: one channel of an attribute as it is stored for `vertex` (0 to 2).
    pub fn vertex_value_from_lds(&mut self, prim_mask: Operand, place: Interp, vertex: u8) -> Temp {
        if self.is_in_divergent_flow() {
            let operands = [u32::from(vertex).into(), prim_mask.fixed(Reg::M0)];
            return self.interpolate_in_reserved_vgpr(place, &operands);
        }
        let values = self.load_parameter(prim_mask, place);
        let broadcast = Instruction::new(Opcode::v_mov_b32, &[values])
            .with_fields(Fields::Valu(quad_broadcast(vertex)));
        self.value(broadcast.with(Attributes::NEEDS_WQM), RegClass::V1)
    }

    /// Puts the attribute's three values in three lanes of each quad.
    fn load_parameter(&mut self, prim_mask: Operand, place: Interp) -> Operand {
        let fields = Fields::Interp(Interp { wait_vdst: NO_VALU_WAIT, ..place });
        let load = Instruction::new(Opcode::lds_param_load, &[prim_mask]).with_fields(fields);
        self.value(load.with(Attributes::NEEDS_WQM), RegClass::V1).into()
    }

    /// The load writes whole quads. Where some of their lanes are inactive, it would destroy
    /// whatever an ordinary VGPR holds for those.
    fn interpolate_in_reserved_vgpr(&mut self, place: Interp, operands: &[Operand]) -> Temp {
        self.program.reserved_vgpr(0);
        let fields = Fields::Interp(Interp { wait_vdst: NO_VALU_WAIT, ..place });
        let instr = Instruction::new(Pseudo::Interpolate, operands).with_fields(fields);
        self.value(instr, RegClass::V1)
    }
}

/// The modifiers with which every lane reads one lane of its quad, active or not.
pub(crate) fn quad_broadcast(lane: u8) -> Valu {
    let control = dpp::quad_perm([lane.into(); 4]);
    let dpp =
        Dpp16 { control, row_mask: 0xf, bank_mask: 0xf, bound_ctrl: true, fetch_inactive: true };
    Valu { extension: Extension::Dpp16(dpp), ..Valu::default() }
}
