//! Bounds on an integer, found by looking a few instructions back.

use crate::{AluOp, Function, Intrinsic, Op, Src, eval};

const DEPTH: u32 = 5;

/// The largest that an integer can be, read as unsigned.
pub fn upper_bound(func: &Function, workgroup_size: Option<[u32; 3]>, src: Src) -> u64 {
    Integers { func, workgroup_size }.bound(src, DEPTH)
}

struct Integers<'a> {
    func: &'a Function,
    workgroup_size: Option<[u32; 3]>,
}

impl Integers<'_> {
    fn bound(&self, src: Src, depth: u32) -> u64 {
        let src = self.func.chase(src);
        let (instr, channel) = (&self.func[src.value], usize::from(src.swizzle[0]));
        let all = eval::mask(instr.shape.bits);
        let bound = match instr.op {
            Op::Const(values) => Some(values[channel]),
            Op::Intrinsic(intrinsic, _) => self.of_system_value(intrinsic, channel),
            Op::Alu(op) if depth > 0 && instr.shape.components == 1 => {
                self.of_operation(op, &instr.srcs, depth - 1)
            }
            _ => None,
        };
        bound.filter(|bound| *bound <= all).unwrap_or(all)
    }

    fn of_system_value(&self, intrinsic: Intrinsic, channel: usize) -> Option<u64> {
        use Intrinsic::*;
        let count = match intrinsic {
            LoadLocalInvocationId => (*self.workgroup_size?.get(channel)?).into(),
            LoadLocalInvocationIndex => self
                .workgroup_size?
                .iter()
                .try_fold(1u64, |product, size| product.checked_mul((*size).into()))?,
            LoadSubgroupInvocation | FirstInvocation | BallotBitCountExclusive | LoadSubgroupId => {
                64
            }
            LoadInvocationId => 128,
            LoadSampleId | LoadViewIndex => 32,
            _ => return None,
        };
        count.checked_sub(1)
    }

    /// `None` if the operation may wrap round, or is not understood.
    fn of_operation(&self, op: AluOp, srcs: &[Src], depth: u32) -> Option<u64> {
        use AluOp::*;
        let of = |position: usize| self.bound(srcs[position], depth);
        let (bits, constant) =
            (self.func.bits(srcs[0]), |position: usize| self.func.constant(srcs[position]));
        let count = || constant(1).map(|count| count % u64::from(bits));
        let non_negative = |bound: u64| Some(bound).filter(|bound| *bound <= eval::mask(bits) >> 1);
        match op {
            B2i32 | UaddCarry | UsubBorrow => Some(1),
            BitCount => Some(bits.into()),
            U2u8 | U2u16 | U2u32 | U2u64 => Some(of(0)),
            Iand | Umin => Some(of(0).min(of(1))),
            Umax => Some(of(0).max(of(1))),
            Imin => Some(non_negative(of(0))?.min(non_negative(of(1))?)),
            Imax => match (non_negative(of(0)), non_negative(of(1))) {
                (Some(first), Some(second)) => Some(first.max(second)),
                (first, second) => first.or(second).map(|_| eval::mask(bits) >> 1),
            },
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
