//! Bounds on an integer, and its alignment, found by looking a few instructions back.

use crate::{AluOp, Function, Intrinsic, Op, Src, eval, limits};

/// How many instructions back the search goes. Each level can double the work.
const DEPTH: u32 = 5;
const ALIGNMENT_DEPTH: u32 = 6;
/// The most lanes in a wave, or waves in a workgroup.
const MAX_LANES_OR_WAVES: u64 = 64;
/// Samples and views each have a bit in a 32-bit mask.
const MAX_SAMPLES_OR_VIEWS: u64 = 32;

/// The largest that an integer can be, read as unsigned.
pub fn upper_bound(func: &Function, workgroup_size: Option<[u32; 3]>, src: Src) -> u64 {
    Integers { func, workgroup_size }.bound(src, DEPTH)
}

/// How many of an integer's lowest bits are certainly zero.
pub fn trailing_zeros(func: &Function, src: Src) -> u32 {
    zeros_within(func, src, ALIGNMENT_DEPTH)
}

fn zeros_within(func: &Function, src: Src, depth: u32) -> u32 {
    if let Some(constant) = func.constant(src) {
        return constant.trailing_zeros();
    }
    let instr = &func[func.chase(src).value];
    let of = |index: usize| zeros_within(func, instr.srcs[index], depth - 1);
    match instr.alu().filter(|_| depth > 0) {
        Some(AluOp::Iadd | AluOp::Isub | AluOp::Ior) => of(0).min(of(1)),
        Some(AluOp::Ineg) => of(0),
        Some(AluOp::Imul) => of(0) + of(1),
        Some(AluOp::Iand) => of(0).max(of(1)),
        Some(AluOp::Ishl) => of(0) + func.constant(instr.srcs[1]).unwrap_or(0) as u32 % 32,
        _ => 0,
    }
}

struct Integers<'a> {
    func: &'a Function,
    workgroup_size: Option<[u32; 3]>,
}

impl Integers<'_> {
    fn bound(&self, src: Src, depth: u32) -> u64 {
        let src = self.func.chase(src);
        let instr = &self.func[src.value];
        let channel = usize::from(src.swizzle[0]);
        let bound = match instr.op {
            Op::Const(values) => Some(values[channel]),
            Op::Intrinsic(intrinsic, _) => self.of_system_value(intrinsic, channel),
            Op::Alu(op) if depth > 0 && instr.shape.components == 1 => {
                self.of_operation(op, &instr.srcs, depth - 1)
            }
            _ => None,
        };
        // A result that may wrap round can be anything of its size.
        bound.unwrap_or(u64::MAX).min(eval::mask(instr.shape.bits))
    }

    fn of_system_value(&self, intrinsic: Intrinsic, channel: usize) -> Option<u64> {
        use Intrinsic::*;
        let count = match intrinsic {
            LoadLocalInvocationId => (*self.workgroup_size?.get(channel)?).into(),
            LoadLocalInvocationIndex => {
                let [x, y, z] = self.workgroup_size?.map(u64::from);
                (x * y).checked_mul(z)?
            }
            LoadSubgroupInvocation | FirstInvocation | BallotBitCountExclusive | LoadSubgroupId => {
                MAX_LANES_OR_WAVES
            }
            LoadInvocationId => limits::GEOMETRY_INVOCATIONS.max(limits::PATCH_VERTICES).into(),
            LoadSampleId | LoadViewIndex => MAX_SAMPLES_OR_VIEWS,
            _ => return None,
        };
        count.checked_sub(1)
    }

    /// `None` if the operation may wrap round, or is not understood.
    fn of_operation(&self, op: AluOp, srcs: &[Src], depth: u32) -> Option<u64> {
        use AluOp::*;
        let of = |position: usize| self.bound(srcs[position], depth);
        let constant = |position: usize| self.func.constant(srcs[position]);
        let bits = self.func.bits(srcs[0]);
        let count = || constant(1).map(|count| count % u64::from(bits));
        // A signed operation acts like the unsigned one while the sign bit is clear.
        let largest_signed = eval::mask(bits) >> 1;
        let non_negative = |bound: u64| (bound <= largest_signed).then_some(bound);
        match op {
            B2i32 | UaddCarry | UsubBorrow => Some(1),
            BitCount => Some(bits.into()),
            U2u8 | U2u16 | U2u32 | U2u64 => Some(of(0)),
            Iand | Umin => Some(of(0).min(of(1))),
            Umax => Some(of(0).max(of(1))),
            Imin => Some(non_negative(of(0))?.min(non_negative(of(1))?)),
            Imax => match (non_negative(of(0)), non_negative(of(1))) {
                (Some(first), Some(second)) => Some(first.max(second)),
                (Some(_), None) | (None, Some(_)) => Some(largest_signed),
                (None, None) => None,
            },
            // Any bit may be set, up to the highest that either source can have.
            Ior | Ixor => u64::MAX.checked_shr((of(0) | of(1)).leading_zeros()).or(Some(0)),
            Bcsel => Some(of(1).max(of(2))),
            Iadd => of(0).checked_add(of(1)),
            Imul | Umul24 => of(0).checked_mul(of(1)),
            Ishl => of(0).checked_mul(1 << count()?),
            Ushr => Some(of(0) >> count().unwrap_or(0)),
            Ishr => Some(non_negative(of(0))? >> count().unwrap_or(0)),
            Udiv => of(0).checked_div(constant(1)?),
            Umod => constant(1)?.checked_sub(1),
            UmulHigh if bits == 32 => Some((of(0) * of(1)) >> 32),
            Ubfe => Some((1 << (constant(2)? & 31)) - 1),
            _ => None,
        }
    }
}
