//! The sorts of instruction that the rules speak of.

use crate::immediate::{export_target, message};
use crate::{
    Action, AtomicOp, Chip, Class, Counter, DepCtr, Extension, Fields, Flags, Format, Opcode, Type,
    WaitCounts,
};

bitflags::bitflags! {
    /// An instruction is usually of several kinds.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Kind: u64 {
        const ANY = 1;
        const NOT_NOP = 1 << 1;
        const SALU = 1 << 2;
        /// Interpolation counts, except for `lds_param_load`.
        const VALU = 1 << 3;
        /// Runs on lanes: VALU, LDS, vector memory and exports.
        const VECTOR = 1 << 4;
        const TRANSCENDENTAL = 1 << 5;
        const DPP = 1 << 6;
        const CMPX = 1 << 7;
        const PERMLANE = 1 << 8;
        /// `v_readlane` and `v_writelane`.
        const PICKS_LANE = 1 << 9;
        /// Selects, and additions with a carry in.
        const READS_LANE_MASK = 1 << 10;
        const VINTRP = 1 << 11;
        const PARAM_LOAD = 1 << 12;

        const SMEM = 1 << 13;
        const LDS = 1 << 14;
        const GDS = 1 << 15;
        const VMEM = 1 << 16;
        /// A vector memory instruction that returns data, without a sampler and with one.
        const VMEM_LOAD = 1 << 17;
        const VMEM_SAMPLE = 1 << 18;
        /// One that returns nothing, by the counter that it counts in.
        const VM_STORE = 1 << 19;
        const VS_STORE = 1 << 20;
        /// Its address may be in LDS or in memory, so it is none of the four above.
        const FLAT = 1 << 21;
        const SCRATCH_STORE = 1 << 22;
        /// A store of over 64 bits that has no SGPR offset.
        const WIDE_STORE = 1 << 23;
        const FLOAT_ATOMIC = 1 << 24;
        const COLOUR_EXPORT = 1 << 25;
        const POSITION_EXPORT = 1 << 26;
        /// Primitives go the way of parameters.
        const PARAM_EXPORT = 1 << 27;

        const MESSAGE = 1 << 28;
        const MESSAGE_WITH_RESULT = 1 << 29;
        const DEALLOC_VGPRS = 1 << 30;
        const GETREG = 1 << 31;
        const SETREG = 1 << 32;
        const SETS_VSKIP = 1 << 33;
        const DENORM_MODE = 1 << 34;
        const BRANCH_ON_VCC = 1 << 35;
        const WRITES_VCC = 1 << 36;
        const WRITES_HALF_OF_VCC = 1 << 37;
        /// Goes to an address in registers.
        const JUMP = 1 << 38;

        const WAITCNT = 1 << 39;
        // Before it issues, a counter has reached zero, be that by an operand or by the
        // instruction's nature.
        const DRAINS_VM = 1 << 40;
        const DRAINS_VS = 1 << 41;
        const DRAINS_LGKM = 1 << 42;
        const DRAINS_VA_VDST = 1 << 43;
        const DRAINS_VA_SDST = 1 << 44;
        const DRAINS_VA_VCC = 1 << 45;
        const DRAINS_SA_SDST = 1 << 46;
        const DRAINS_VM_VSRC = 1 << 47;
        const DRAINS_SAMPLE = 1 << 48;
        const DRAINS_BVH = 1 << 49;

        /// A sample that may take the short cut past the filter, and so is no `VMEM_SAMPLE`.
        const POINT_SAMPLE = 1 << 50;
        /// A ray test, where those have a counter of their own. Elsewhere it is a `VMEM_LOAD`.
        const RAY_TEST = 1 << 51;
        /// A VALU instruction whose first result is in SGPRs.
        const VALU_TO_SGPR = 1 << 52;
        /// `s_setprio 0`.
        const DROPS_PRIORITY = 1 << 53;
        /// Neither that nor an export.
        const ENDS_EXPORTS = 1 << 54;
        const MATRIX_PRODUCT = 1 << 60;

        const EXPORT = Self::COLOUR_EXPORT.bits()
            | Self::POSITION_EXPORT.bits()
            | Self::PARAM_EXPORT.bits();
    }
}

/// The id of the MODE hardware register, and its bit that switches vector instructions off.
const MODE: u16 = 1;
const VSKIP_BIT: u16 = 28;

impl Kind {
    /// The kinds that do not depend on an instruction's operands. Only these make the second half
    /// of a rule.
    pub fn of(opcode: Opcode, fields: &Fields, chip: &Chip) -> Kind {
        let format = opcode.info().format;
        let own = match format {
            _ if format.is_valu() => Self::of_valu(opcode, fields),
            _ if format.is_salu() => Self::of_scalar(opcode, fields, chip),
            Format::Vintrp => Kind::VECTOR | Kind::VALU | Kind::VINTRP,
            Format::Ldsdir => Self::of_parameter_load(fields),
            Format::Smem => Kind::SMEM | Kind::DRAINS_VA_SDST | Kind::DRAINS_VA_VCC,
            // Whatever sends VGPRs away first lets the VALU finish.
            _ => Kind::VECTOR | Kind::DRAINS_VA_VDST | Self::of_transfer(opcode, fields),
        };
        let mut kind = Kind::ANY | own;
        kind.set(Kind::NOT_NOP, opcode != Opcode::s_nop);
        kind.set(Kind::ENDS_EXPORTS, !own.intersects(Kind::EXPORT | Kind::DROPS_PRIORITY));
        kind
    }

    fn of_parameter_load(fields: &Fields) -> Kind {
        let mut kind = Kind::VECTOR | Kind::PARAM_LOAD;
        kind.set(
            Kind::DRAINS_VM_VSRC,
            matches!(fields, Fields::Interp(load) if load.waits_for_vmem),
        );
        kind
    }

    fn of_valu(opcode: Opcode, fields: &Fields) -> Kind {
        use Opcode::*;
        let info = opcode.info();
        let mut kind = Kind::VECTOR | Kind::VALU;
        kind |= match opcode {
            v_readlane_b32 | v_writelane_b32 => Kind::PICKS_LANE,
            v_permlane16_b32 | v_permlanex16_b32 | v_permlane64_b32 => Kind::PERMLANE,
            v_rcp_f64 | v_rsq_f64 | v_sqrt_f64 => Kind::TRANSCENDENTAL,
            _ if info.class == Class::Transcendental => Kind::TRANSCENDENTAL,
            _ if info.class == Class::Matrix => Kind::MATRIX_PRODUCT,
            _ if opcode.has(Flags::WRITES_EXEC) => Kind::CMPX,
            _ if info.srcs.last() == Some(&Type::Mask) => Kind::READS_LANE_MASK,
            _ => Kind::empty(),
        };
        kind.set(
            Kind::VALU_TO_SGPR,
            info.format == Format::Vopc || opcode.has(Flags::SCALAR_RESULT),
        );
        if let Fields::Valu(valu) = fields
            && matches!(valu.extension, Extension::Dpp16(_) | Extension::Dpp8 { .. })
        {
            kind |= Kind::DPP;
        }
        kind
    }

    fn of_scalar(opcode: Opcode, fields: &Fields, chip: &Chip) -> Kind {
        use Opcode::*;
        let imm = fields.imm();
        match opcode {
            s_cbranch_vccz | s_cbranch_vccnz => Kind::BRANCH_ON_VCC | Kind::DRAINS_VA_VCC,
            s_setpc_b64 | s_swappc_b64 => Kind::SALU | Kind::JUMP,
            s_sendmsg if imm == message::DEALLOC_VGPRS && chip.deallocates_vgprs => {
                Kind::DEALLOC_VGPRS
            }
            s_sendmsg => Kind::MESSAGE,
            s_getreg_b32 => Kind::SALU | Kind::GETREG,
            s_setreg_b32 | s_setreg_imm32_b32 if sets_vskip(imm) => {
                Kind::SALU | Kind::SETREG | Kind::SETS_VSKIP
            }
            s_setreg_b32 | s_setreg_imm32_b32 => Kind::SALU | Kind::SETREG,
            s_denorm_mode => Kind::DENORM_MODE,
            s_waitcnt_depctr => Self::drained_by_depctr(imm),
            s_setprio if imm == 0 => Kind::DROPS_PRIORITY,
            s_barrier_signal => Kind::SALU,
            _ if opcode.class().is_salu() => Kind::SALU,
            _ if opcode.class() == Class::Message => Kind::MESSAGE_WITH_RESULT,
            _ => {
                WaitCounts::of(opcode, fields, chip).map_or(Kind::empty(), Self::drained_by_waitcnt)
            }
        }
    }

    /// An export, or an access to LDS or memory.
    fn of_transfer(opcode: Opcode, fields: &Fields) -> Kind {
        match (opcode.info().format, fields) {
            (_, Fields::Export(export)) if export.target >= export_target::PRIM => {
                Kind::PARAM_EXPORT
            }
            (_, Fields::Export(export)) if export.target >= export_target::POS0 => {
                Kind::POSITION_EXPORT
            }
            (Format::Exp, _) => Kind::COLOUR_EXPORT,
            (_, Fields::Ds(ds)) if ds.gds => Kind::GDS,
            (Format::Ds, _) => Kind::LDS,
            _ => {
                let mut kind = Kind::VMEM | Kind::DRAINS_VA_SDST | Kind::DRAINS_VA_VCC;
                if let Action::Atomic(AtomicOp::FMin | AtomicOp::FMax) = opcode.info().action {
                    kind |= Kind::FLOAT_ATOMIC;
                }
                kind
            }
        }
    }

    fn drained_by_depctr(imm: u16) -> Kind {
        const FIELDS: [(DepCtr, Kind); 5] = [
            (DepCtr::VaVdst, Kind::DRAINS_VA_VDST),
            (DepCtr::VaSdst, Kind::DRAINS_VA_SDST),
            (DepCtr::VaVcc, Kind::DRAINS_VA_VCC),
            (DepCtr::SaSdst, Kind::DRAINS_SA_SDST),
            (DepCtr::VmVsrc, Kind::DRAINS_VM_VSRC),
        ];
        let mut kind = Kind::empty();
        for (counter, drains) in FIELDS {
            kind.set(drains, counter.count_in(imm) == 0);
        }
        kind
    }

    fn drained_by_waitcnt(counts: WaitCounts) -> Kind {
        let mut kind = Kind::WAITCNT;
        kind.set(Kind::DRAINS_VM, counts[Counter::Vm] == 0);
        kind.set(Kind::DRAINS_VS, counts[Counter::Vs] == 0);
        kind.set(Kind::DRAINS_LGKM, counts[Counter::Lgkm] == 0);
        kind.set(Kind::DRAINS_SAMPLE, counts[Counter::Sample] == 0);
        kind.set(Kind::DRAINS_BVH, counts[Counter::Bvh] == 0);
        kind
    }
}

/// The operand of `s_setreg` and `s_getreg` holds a register's id, the first bit of a field, and
/// its width less one.
pub(super) fn hardware_register(imm: u16) -> u16 {
    imm & 63
}

fn sets_vskip(imm: u16) -> bool {
    let first_bit = imm >> 6 & 31;
    let last_bit = first_bit + (imm >> 11);
    hardware_register(imm) == MODE && (first_bit..=last_bit).contains(&VSKIP_BIT)
}
