//! Where a lane is in its wave and workgroup, and what its neighbours in the quad hold.

use aco::{Attributes, Instruction, Opcode, Operand, RegClass};
use gcn_isa::immediate::dpp;
use gcn_isa::{Dpp16, Ds, Extension, Fields, Valu};

use super::{Emitter, arg_field};

/// For each of the four lanes of a quad (2 × 2 pixels, row by row), the lane that it reads.
pub type QuadLanes = [u16; 4];

/// The two shaders that a merged program runs one after the other, each on its own number of lanes.
#[derive(Clone, Copy)]
pub enum Half {
    /// The vertex or evaluation shader.
    First,
    /// The control or geometry shader; with NGG, whatever is done for each primitive.
    Second,
}

/// The modifier by which an instruction reads its first operand from the lanes that `control` names.
pub fn dpp_fields(control: u16, fetch_inactive: bool) -> Fields {
    let dpp = Dpp16 { control, row_mask: 0xf, bank_mask: 0xf, bound_ctrl: true, fetch_inactive };
    Fields::Valu(Valu { extension: Extension::Dpp16(dpp), ..Valu::default() })
}

impl Emitter {
    /// `base` plus the number of bits of `mask` (one dword for each half of the wave) that are
    /// below this lane's.
    pub fn count_lanes_below(&mut self, mask: &[Operand], base: Operand) -> Operand {
        let low = self.valu(Opcode::v_mbcnt_lo_u32_b32, &[mask[0], base]);
        if self.wave_size() == 32 {
            low
        } else {
            self.valu(Opcode::v_mbcnt_hi_u32_b32, &[mask[1], low])
        }
    }

    pub fn lane_id(&mut self) -> Operand {
        self.thread_id(Operand::ZERO)
    }

    /// This lane's index in a workgroup whose wave number `wave` it is in.
    pub fn thread_id(&mut self, wave: Operand) -> Operand {
        let first = self.shl(wave, self.wave_size().ilog2());
        self.count_lanes_below(&[u32::MAX.into(); 2], first)
    }

    /// This lane's index in the workgroup of a merged program.
    pub fn merged_thread_id(&mut self) -> Operand {
        let wave = self.arg_field(arg_field::MERGED_WAVE_INDEX);
        self.thread_id(wave)
    }

    /// The mask of the lanes that run one half of a merged program.
    pub fn merged_lanes(&mut self, half: Half) -> Operand {
        let count = match half {
            Half::First => arg_field::FIRST_HALF_LANES,
            Half::Second => arg_field::SECOND_HALF_LANES,
        };
        // A bit-field extract takes its width from bits 16 to 22, and unlike `s_bfm` it can make 64
        // ones.
        let field = self.shl(self.arg(count.arg), 16 - count.first);
        let lanes = self.op(Opcode::s_bfe_u64, RegClass::S2, &[Operand::c64(-1), field]);
        let size = self.lane_mask().size();
        let mask = self.extract(lanes, 0, size).temp().unwrap_or(lanes);
        self.note_mask(mask)
    }

    /// A vector instruction whose first operand comes, for each lane of a quad, from the lane that
    /// `lanes` names.
    pub fn across_quad(
        &mut self,
        opcode: Opcode,
        operands: &[Operand],
        lanes: QuadLanes,
        extra: Attributes,
    ) -> Operand {
        let fields = dpp_fields(dpp::quad_perm(lanes), self.chip().dpp_fetches_inactive);
        let operands: Vec<Operand> =
            operands.iter().map(|&operand| self.as_vgpr(operand).into()).collect();
        let instr = Instruction::new(opcode, &operands)
            .with_fields(fields)
            .with(Attributes::NEEDS_WQM | extra);
        self.value(instr, RegClass::V1).into()
    }

    /// Each lane's copy of the value in the lane of its quad that `lanes` names.
    pub fn quad_permute(&mut self, value: Operand, lanes: QuadLanes) -> Operand {
        self.across_quad(Opcode::v_mov_b32, &[value], lanes, Attributes::empty())
    }

    /// Each lane's copy of the value in the lane whose number differs in `bits`, of the low five.
    pub fn swap_lanes(&mut self, value: Operand, bits: u16) -> Operand {
        // The pattern has five bits to keep, five to set and five to flip.
        self.swizzle(value, 0x1f | bits << 10)
    }

    /// `pattern` is as in [`Self::swap_lanes`]. An inactive lane gives 0.
    pub fn swizzle(&mut self, value: Operand, pattern: u16) -> Operand {
        // With its top bit set, the pattern would mean something else.
        let fields = Fields::Ds(Ds { offset0: pattern & 0x7fff, ..Ds::default() });
        let value = self.as_vgpr(value).into();
        let swizzle = Instruction::new(Opcode::ds_swizzle_b32, &[value]).with_fields(fields);
        self.value(swizzle, RegClass::V1).into()
    }

    /// `pattern` has two bits for each lane of a quad, which name the lane that it reads. An
    /// inactive lane gives 0.
    pub fn swizzle_quad(&mut self, value: Operand, pattern: u8) -> Operand {
        let value = self.as_vgpr(value).into();
        let fields = dpp_fields(pattern.into(), false);
        let swizzle = Instruction::new(Opcode::v_mov_b32, &[value]).with_fields(fields);
        self.value(swizzle, RegClass::V1).into()
    }

    /// The difference between a value in the lanes `to` and in the lanes `from` of each quad.
    pub fn quad_difference(
        &mut self,
        subtract: Opcode,
        value: Operand,
        [from, to]: [QuadLanes; 2],
    ) -> Operand {
        let start = self.quad_permute(value, from);
        self.across_quad(subtract, &[value, start], to, Attributes::empty())
    }
}
