//! Reductions and scans, in log2(lanes) steps.
//!
//! All lanes are switched on, and those that were inactive start with the operation's identity. In each step every lane
//! fetches another's running total, mostly with DPP, and combines it with its own.

use gcn_isa::immediate::dpp;
use gcn_isa::{Dpp16, Ds, Extension, Fields, Opcode, Reg, Type, Valu};

use super::{Lowering, into};
use crate::{Combine, Definition, Instruction, Operand, Reduction, ScanKind};

/// `ds_swizzle_b32` in which each lane reads the one whose number differs in bit 4.
const SWIZZLE_OTHER_ROW: u16 = 0x1f | 0x10 << 10;
const ALL_ROWS: u8 = 0xf;

impl Lowering {
    pub(super) fn reduce(&mut self, reduction: Reduction, instr: &Instruction) {
        let (value, size) = (instr.operands[0], instr.operands[0].size());
        let [result, saved, scalar] = [0, 1, 2].map(|index| instr.definitions[index].read());
        let (total, fetched) =
            (self.reserved(size as u16 - 1, size), self.reserved(2 * size as u16 - 1, size));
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
        for dword in 0..size {
            if result.is_vgpr() {
                self.emit(Opcode::v_mov_b32, result.dword(dword), &[total.dword(dword)]);
            } else {
                let last_lane = self.writer.wave.lanes() - 1;
                self.emit(
                    Opcode::v_readlane_b32,
                    result.dword(dword),
                    &[total.dword(dword), last_lane.into()],
                );
            }
        }
    }
}

fn identity(Reduction { combine, bits, .. }: Reduction) -> u64 {
    let float = |half: u64, single: f32| if bits == 16 { half } else { single.to_bits().into() };
    match combine {
        Combine::IAdd | Combine::IOr | Combine::IXor | Combine::UMax => 0,
        Combine::IMul => 1,
        Combine::IAnd | Combine::UMin => u64::MAX,
        Combine::IMin => (1 << (bits - 1)) - 1,
        Combine::IMax => u64::MAX << (bits - 1),
        Combine::FAdd => float(0x8000, -0.0),
        Combine::FMul => float(0x3c00, 1.0),
        Combine::FMin => float(0x7c00, f32::INFINITY),
        Combine::FMax => float(0xfc00, f32::NEG_INFINITY),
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
    total: Operand,
    fetched: Operand,
    scalar: Operand,
}

impl Steps<'_> {
    fn dwords(&self) -> std::ops::Range<usize> {
        0..self.total.size()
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
        let lacks_it = opcode == Opcode::v_add_u32 && !opcode.exists_on(self.lowering.chip);
        let opcode = if lacks_it { Opcode::v_add_co_u32 } else { opcode };
        let mut instr = Instruction::new(opcode, operands).defining(into(result));
        instr.set_valu(Valu { extension, ..Valu::default() });
        instr
            .definitions
            .extend((opcode.info().defs.get(1) == Some(&Type::Mask)).then(|| into(self.vcc())));
        self.lowering.writer.add(instr);
    }

    fn plain(&mut self, opcode: Opcode, result: Operand, operands: &[Operand]) {
        self.valu(opcode, result, operands, Extension::None);
    }

    fn fill_with_identity(&mut self, target: Operand) {
        for dword in self.dwords() {
            let bits = (identity(self.reduction) >> (32 * dword)) as u32;
            self.plain(Opcode::v_mov_b32, target.dword(dword), &[bits.into()]);
        }
    }

    fn start(&mut self, value: Operand, active: Operand) {
        self.fill_with_identity(self.total);
        for dword in self.dwords() {
            let total = self.total.dword(dword);
            self.plain(Opcode::v_cndmask_b32, total, &[total, value.dword(dword), active]);
        }
    }

    /// Combines `fetched` into the total.
    fn combine(&mut self) {
        use Opcode::*;
        let (total, other, vcc) = (self.total, self.fetched, self.vcc());
        let [low, high, other_low, other_high] =
            [total.dword(0), total.dword(1), other.dword(0), other.dword(1)];
        let takes_other = match (total.size(), self.reduction.combine) {
            (2, Combine::IAdd) => {
                self.plain(v_add_co_u32, low, &[other_low, low]);
                return self.plain(v_addc_co_u32, high, &[other_high, high, vcc]);
            }
            (2, Combine::IMul) => {
                let term = self.lowering.reserved(4, 1);
                self.plain(v_mul_lo_u32, high, &[other_low, high]);
                for (multiply, factor) in [(v_mul_lo_u32, other_high), (v_mul_hi_u32, other_low)] {
                    self.plain(multiply, term, &[factor, low]);
                    self.plain(v_add_u32, high, &[term, high]);
                }
                return self.plain(v_mul_lo_u32, low, &[other_low, low]);
            }
            (2, Combine::IMin) => Some(v_cmp_lt_i64),
            (2, Combine::IMax) => Some(v_cmp_gt_i64),
            (2, Combine::UMin) => Some(v_cmp_lt_u64),
            (2, Combine::UMax) => Some(v_cmp_gt_u64),
            _ => None,
        };
        takes_other.into_iter().for_each(|compare| self.plain(compare, vcc, &[other, total]));
        for (own, other) in self.dwords().map(|dword| (total.dword(dword), other.dword(dword))) {
            match takes_other {
                Some(_) => self.plain(v_cndmask_b32, own, &[own, other, vcc]),
                None => self.plain(opcode(self.reduction), own, &[other, own]),
            }
        }
    }

    /// A lane that has no source, or is not in `rows`, fetches the identity.
    fn fetch_with_dpp(&mut self, control: u16, rows: u8) {
        self.fill_with_identity(self.fetched);
        for dword in self.dwords() {
            self.valu(
                Opcode::v_mov_b32,
                self.fetched.dword(dword),
                &[self.total.dword(dword)],
                dpp16(control, rows),
            );
        }
    }

    fn dpp_step(&mut self, control: u16, rows: u8) {
        let opcode = opcode(self.reduction);
        if self.total.size() == 1 && opcode.has_dpp(self.lowering.chip) {
            return self.valu(opcode, self.total, &[self.total, self.total], dpp16(control, rows));
        }
        self.fetch_with_dpp(control, rows);
        self.combine();
    }

    /// RDNA: every lane fetches the last lane of the other row in its half.
    fn fetch_from_other_row(&mut self) {
        let last = Operand::c32(u32::MAX);
        for dword in self.dwords() {
            self.plain(
                Opcode::v_permlanex16_b32,
                self.fetched.dword(dword),
                &[self.total.dword(dword), last, last],
            );
        }
    }

    fn fetch_lane(&mut self, lane: u32) {
        for dword in self.dwords() {
            self.plain(
                Opcode::v_readlane_b32,
                self.scalar.dword(dword),
                &[self.total.dword(dword), lane.into()],
            );
            self.plain(Opcode::v_mov_b32, self.fetched.dword(dword), &[self.scalar.dword(dword)]);
        }
    }

    /// Leaves each cluster's total in all its lanes, or for 64 lanes in the upper half.
    fn reduce_clusters(&mut self, lanes: u8) {
        let within_row = [
            dpp::quad_perm([1, 0, 3, 2]),
            dpp::quad_perm([2, 3, 0, 1]),
            dpp::ROW_HALF_MIRROR,
            dpp::ROW_MIRROR,
        ];
        within_row
            .into_iter()
            .take(lanes.ilog2() as usize)
            .for_each(|control| self.dpp_step(control, ALL_ROWS));
        if lanes >= 32 {
            if !self.lowering.chip.dpp_crosses_rows {
                self.fetch_from_other_row();
            } else {
                for dword in self.dwords() {
                    let swizzle =
                        Instruction::new(Opcode::ds_swizzle_b32, &[self.total.dword(dword)]);
                    let pattern = Fields::Ds(Ds { offset0: SWIZZLE_OTHER_ROW, ..Ds::default() });
                    self.lowering.writer.add(
                        swizzle.defining(into(self.fetched.dword(dword))).with_fields(pattern),
                    );
                }
            }
            self.combine();
        }
        if lanes == 64 {
            self.fetch_lane(0);
            self.combine();
        }
    }

    fn scan(&mut self) {
        [1, 2, 4, 8]
            .into_iter()
            .for_each(|distance| self.dpp_step(dpp::ROW_SHR + distance, ALL_ROWS));
        if self.lowering.chip.dpp_crosses_rows {
            self.dpp_step(dpp::ROW_BCAST15, 0b1010);
            return self.dpp_step(dpp::ROW_BCAST31, 0b1100);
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

    fn restrict_to(&mut self, halves: [u32; 2]) {
        for (reg, bits) in [Reg::EXEC, Reg::EXEC_HI].into_iter().zip(halves).take(self.vcc().size())
        {
            self.lowering.writer.machine(
                Opcode::s_mov_b32,
                Definition::register(reg, 1),
                &[bits.into()],
            );
        }
    }

    /// Moves every value one lane up, which makes an inclusive scan exclusive. RDNA's DPP stops at each row's end.
    fn shift_up(&mut self) {
        let stops_at_rows = !self.lowering.chip.dpp_crosses_rows;
        self.fetch_with_dpp(
            if stops_at_rows { dpp::ROW_SHR + 1 } else { dpp::WAVE_SHR1 },
            ALL_ROWS,
        );
        for lane in (16..self.lowering.writer.wave.lanes()).step_by(16).filter(|_| stops_at_rows) {
            for dword in self.dwords() {
                let (scalar, fetched) = (self.scalar.dword(dword), self.fetched.dword(dword));
                self.plain(
                    Opcode::v_readlane_b32,
                    scalar,
                    &[self.total.dword(dword), (lane - 1).into()],
                );
                self.plain(Opcode::v_writelane_b32, fetched, &[scalar, lane.into(), fetched]);
            }
        }
        std::mem::swap(&mut self.total, &mut self.fetched);
    }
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
