//! Reductions and scans, in log2(lanes) steps.
//!
//! All lanes are switched on, and those that were inactive start with the operation's identity. In
//! each step every lane fetches another's running total, mostly with DPP, and combines it with its
//! own. DPP works within a *row* of 16 lanes; only GCN has modes that reach across rows.

use core_pipeline::float::from_double;
use gcn_isa::immediate::dpp;
use gcn_isa::{Dpp16, Ds, Extension, Fields, Opcode, Reg, Type, Valu};

use super::{Lowering, into};
use crate::legality::with_carry_if_needed;
use crate::{Combine, Instruction, Operand, Reduction, ScanKind};

/// `ds_swizzle_b32` in which each lane reads the one whose number differs in bit 4.
const SWIZZLE_OTHER_ROW: u16 = 0x1f | 0x10 << 10;
const ROW_LANES: u32 = 16;
const ALL_ROWS: u8 = 0b1111;
const ODD_ROWS: u8 = 0b1010;
const UPPER_ROWS: u8 = 0b1100;
/// The reserved VGPR after the two pairs of a 64-bit reduction.
const PRODUCT_VGPR: u16 = 4;

impl Lowering {
    pub(super) fn reduce(&mut self, reduction: Reduction, instr: &Instruction) {
        let value = instr.operands[0];
        let size = value.size();
        let [result, saved, scalar] = [0, 1, 2].map(|index| instr.definitions[index].read());
        let total = self.reserved(size as u16 - 1, size);
        let fetched = self.reserved(2 * size as u16 - 1, size);
        self.activate_all_lanes(saved);
        let mut steps = Steps { lowering: self, reduction, total, fetched, scalar };
        steps.start(value, saved);
        match reduction.kind {
            ScanKind::Cluster(lanes) => steps.reduce_clusters(lanes),
            ScanKind::Inclusive => steps.scan(),
            ScanKind::Exclusive => {
                steps.shift_up();
                steps.scan();
            }
        }
        let total = steps.total;
        self.set_exec(saved);
        let last_lane = Operand::c32(self.writer.wave.lanes() - 1);
        for (result, total) in result.dwords().zip(total.dwords()) {
            if result.is_vgpr() {
                self.emit(Opcode::v_mov_b32, result, &[total]);
            } else {
                self.emit(Opcode::v_readlane_b32, result, &[total, last_lane]);
            }
        }
    }
}

/// The bits of the value that changes nothing when it is combined with another.
fn identity(Reduction { combine, bits, .. }: Reduction) -> u64 {
    let float = |value| from_double(value, bits);
    match combine {
        Combine::IAdd | Combine::IOr | Combine::IXor | Combine::UMax => 0,
        Combine::IMul => 1,
        Combine::IAnd | Combine::UMin => u64::MAX,
        Combine::IMin => (1 << (bits - 1)) - 1,
        Combine::IMax => u64::MAX << (bits - 1),
        Combine::FAdd => float(-0.0),
        Combine::FMul => float(1.0),
        Combine::FMin => float(f64::INFINITY),
        Combine::FMax => float(f64::NEG_INFINITY),
    }
}

/// The opcode that combines one dword.
fn opcode(Reduction { combine, bits, .. }: Reduction) -> Opcode {
    use Opcode::*;
    let float = |half, single| if bits == 16 { half } else { single };
    match combine {
        Combine::IAdd => v_add_u32,
        Combine::IMul => v_mul_lo_u32,
        Combine::IMin => v_min_i32,
        Combine::IMax => v_max_i32,
        Combine::UMin => v_min_u32,
        Combine::UMax => v_max_u32,
        Combine::IAnd => v_and_b32,
        Combine::IOr => v_or_b32,
        Combine::IXor => v_xor_b32,
        Combine::FAdd => float(v_add_f16, v_add_f32),
        Combine::FMul => float(v_mul_f16, v_mul_f32),
        Combine::FMin => float(v_min_f16, v_min_f32),
        Combine::FMax => float(v_max_f16, v_max_f32),
    }
}

struct Steps<'a> {
    lowering: &'a mut Lowering,
    reduction: Reduction,
    /// Each lane's running total.
    total: Operand,
    /// What each lane has fetched from another.
    fetched: Operand,
    /// SGPRs for a value on its way from one lane to others.
    scalar: Operand,
}

impl Steps<'_> {
    /// Each dword of `total` with the same one of `fetched`.
    fn dwords(&self) -> impl Iterator<Item = (Operand, Operand)> + use<> {
        self.total.dwords().zip(self.fetched.dwords())
    }

    fn vcc(&self) -> Operand {
        Operand::register(Reg::VCC, self.lowering.writer.wave.mask().size())
    }

    fn valu(
        &mut self,
        opcode: Opcode,
        result: Operand,
        operands: &[Operand],
        extension: Extension,
    ) {
        let opcode = with_carry_if_needed(self.lowering.chip, opcode);
        let mut instr = Instruction::new(opcode, operands).defining(into(result));
        instr.set_valu(Valu { extension, ..Valu::default() });
        let writes_carry = opcode.info().defs.get(1) == Some(&Type::Mask);
        if writes_carry {
            instr.definitions.push(into(self.vcc()));
        }
        self.lowering.writer.add(instr);
    }

    fn plain(&mut self, opcode: Opcode, result: Operand, operands: &[Operand]) {
        self.valu(opcode, result, operands, Extension::None);
    }

    fn fill_with_identity(&mut self, target: Operand) {
        for (index, dword) in target.dwords().enumerate() {
            let bits = (identity(self.reduction) >> (32 * index)) as u32;
            self.plain(Opcode::v_mov_b32, dword, &[bits.into()]);
        }
    }

    fn start(&mut self, value: Operand, active: Operand) {
        self.fill_with_identity(self.total);
        for (total, value) in self.total.dwords().zip(value.dwords()) {
            self.plain(Opcode::v_cndmask_b32, total, &[total, value, active]);
        }
    }

    /// Combines `fetched` into the total.
    fn combine(&mut self) {
        match (self.total.size(), self.reduction.combine) {
            (2, Combine::IAdd) => self.add_64(),
            (2, Combine::IMul) => self.multiply_64(),
            (2, Combine::FAdd) => self.combine_whole(Opcode::v_add_f64),
            (2, Combine::FMul) => self.combine_whole(Opcode::v_mul_f64),
            (2, Combine::FMin) => self.combine_whole(Opcode::v_min_f64),
            (2, Combine::FMax) => self.combine_whole(Opcode::v_max_f64),
            (2, Combine::IMin) => self.take_fetched_if(Opcode::v_cmp_lt_i64),
            (2, Combine::IMax) => self.take_fetched_if(Opcode::v_cmp_gt_i64),
            (2, Combine::UMin) => self.take_fetched_if(Opcode::v_cmp_lt_u64),
            (2, Combine::UMax) => self.take_fetched_if(Opcode::v_cmp_gt_u64),
            _ => {
                for (total, fetched) in self.dwords() {
                    self.plain(opcode(self.reduction), total, &[fetched, total]);
                }
            }
        }
    }

    fn combine_whole(&mut self, opcode: Opcode) {
        self.plain(opcode, self.total, &[self.fetched, self.total]);
    }

    fn add_64(&mut self) {
        let [low, high] = halves(self.total);
        let [other_low, other_high] = halves(self.fetched);
        self.plain(Opcode::v_add_co_u32, low, &[other_low, low]);
        self.plain(Opcode::v_addc_co_u32, high, &[other_high, high, self.vcc()]);
    }

    /// Long multiplication. The low dword comes last, because the terms of the high one read it.
    fn multiply_64(&mut self) {
        use Opcode::{v_add_u32, v_mul_hi_u32, v_mul_lo_u32};
        let [low, high] = halves(self.total);
        let [other_low, other_high] = halves(self.fetched);
        let term = self.lowering.reserved(PRODUCT_VGPR, 1);
        self.plain(v_mul_lo_u32, high, &[other_low, high]);
        self.plain(v_mul_lo_u32, term, &[other_high, low]);
        self.plain(v_add_u32, high, &[term, high]);
        self.plain(v_mul_hi_u32, term, &[other_low, low]);
        self.plain(v_add_u32, high, &[term, high]);
        self.plain(v_mul_lo_u32, low, &[other_low, low]);
    }

    fn take_fetched_if(&mut self, comparison: Opcode) {
        self.plain(comparison, self.vcc(), &[self.fetched, self.total]);
        for (total, fetched) in self.dwords() {
            self.plain(Opcode::v_cndmask_b32, total, &[total, fetched, self.vcc()]);
        }
    }

    /// A lane that has no source, or is not in `rows`, fetches the identity.
    fn fetch_with_dpp(&mut self, control: u16, rows: u8) {
        self.fill_with_identity(self.fetched);
        for (total, fetched) in self.dwords() {
            self.valu(Opcode::v_mov_b32, fetched, &[total], dpp16(control, rows));
        }
    }

    /// Fetches and combines, in one instruction where the opcode can take DPP.
    fn dpp_step(&mut self, control: u16, rows: u8) {
        let opcode = opcode(self.reduction);
        if self.total.size() == 1 && opcode.has_dpp(self.lowering.chip) {
            self.valu(opcode, self.total, &[self.total, self.total], dpp16(control, rows));
        } else {
            self.fetch_with_dpp(control, rows);
            self.combine();
        }
    }

    /// RDNA: every lane fetches the last lane of the other row in its half.
    fn fetch_from_other_row(&mut self) {
        // Four bits for each lane name its source, and all name lane 15.
        let selectors = Operand::c32(u32::MAX);
        for (total, fetched) in self.dwords() {
            self.plain(Opcode::v_permlanex16_b32, fetched, &[total, selectors, selectors]);
        }
    }

    /// GCN: every lane fetches its counterpart in the other row of its half.
    fn swizzle_rows(&mut self) {
        let pattern = Fields::Ds(Ds { offset0: SWIZZLE_OTHER_ROW, ..Ds::default() });
        for (total, fetched) in self.dwords() {
            let swizzle = Instruction::new(Opcode::ds_swizzle_b32, &[total]).with_fields(pattern);
            self.lowering.writer.add(swizzle.defining(into(fetched)));
        }
    }

    fn fetch_lane(&mut self, lane: u32) {
        for ((total, fetched), scalar) in self.dwords().zip(self.scalar.dwords()) {
            self.plain(Opcode::v_readlane_b32, scalar, &[total, lane.into()]);
            self.plain(Opcode::v_mov_b32, fetched, &[scalar]);
        }
    }

    /// Leaves each cluster's total in all its lanes, or for 64 lanes in the upper half.
    fn reduce_clusters(&mut self, lanes: u8) {
        // Each of these doubles the size of the clusters that have their total.
        let within_row = [
            dpp::quad_perm([1, 0, 3, 2]),
            dpp::quad_perm([2, 3, 0, 1]),
            dpp::ROW_HALF_MIRROR,
            dpp::ROW_MIRROR,
        ];
        for control in within_row.into_iter().take(lanes.ilog2() as usize) {
            self.dpp_step(control, ALL_ROWS);
        }
        if lanes >= 32 {
            if self.lowering.chip.dpp_crosses_rows {
                self.swizzle_rows();
            } else {
                self.fetch_from_other_row();
            }
            self.combine();
        }
        if lanes == 64 {
            self.fetch_lane(0);
            self.combine();
        }
    }

    /// An inclusive scan of each row. Then the odd rows take in the total of the row below, and the
    /// upper half that of the lower.
    fn scan(&mut self) {
        for distance in [1, 2, 4, 8] {
            self.dpp_step(dpp::ROW_SHR + distance, ALL_ROWS);
        }
        if self.lowering.chip.dpp_crosses_rows {
            self.dpp_step(dpp::ROW_BCAST15, ODD_ROWS);
            self.dpp_step(dpp::ROW_BCAST31, UPPER_ROWS);
            return;
        }
        self.fetch_from_other_row();
        self.restrict_to([0xffff_0000, 0xffff_0000]);
        self.combine();
        if self.lowering.writer.wave.lanes() == 64 {
            self.restrict_to([0, u32::MAX]);
            self.fetch_lane(31);
            self.combine();
        }
    }

    /// Sets exec, from its low dword on.
    fn restrict_to(&mut self, mask: [u32; 2]) {
        for (exec, bits) in self.lowering.writer.wave.exec().dwords().zip(mask) {
            self.lowering.emit(Opcode::s_mov_b32, exec, &[bits.into()]);
        }
    }

    /// Moves every value one lane up, which makes an inclusive scan exclusive.
    fn shift_up(&mut self) {
        if self.lowering.chip.dpp_crosses_rows {
            self.fetch_with_dpp(dpp::WAVE_SHR1, ALL_ROWS);
        } else {
            // RDNA's DPP stops at each row's end, so those lanes are carried over one by one.
            self.fetch_with_dpp(dpp::ROW_SHR + 1, ALL_ROWS);
            for row in 1..self.lowering.writer.wave.lanes() / ROW_LANES {
                let lane = row * ROW_LANES;
                for ((total, fetched), scalar) in self.dwords().zip(self.scalar.dwords()) {
                    self.plain(Opcode::v_readlane_b32, scalar, &[total, (lane - 1).into()]);
                    self.plain(Opcode::v_writelane_b32, fetched, &[scalar, lane.into(), fetched]);
                }
            }
        }
        std::mem::swap(&mut self.total, &mut self.fetched);
    }
}

fn halves(pair: Operand) -> [Operand; 2] {
    [pair.dword(0), pair.dword(1)]
}

fn dpp16(control: u16, row_mask: u8) -> Extension {
    Extension::Dpp16(Dpp16 {
        control,
        row_mask,
        bank_mask: 0xf,
        bound_ctrl: false,
        fetch_inactive: false,
    })
}
