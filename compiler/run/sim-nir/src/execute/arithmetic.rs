//! ALU steps and interpolation, and how undefined lanes spread through them.

use nir::eval::{self, Lanes};
use nir::{AluOp, Interpolation};
use sim::mask::lanes;

use super::{MAX_LANES, Machine, Register, Wave};
use crate::tape::{Place, Reg, Scalar};

/// The lanes of 32-bit sources. Being used only with that size lets the compiler specialise each opcode's loop.
struct Words<'a> {
    srcs: [&'a [u32; MAX_LANES]; 4],
    results: &'a mut [u32],
}

impl Lanes for Words<'_> {
    type Output = ();

    #[inline(always)]
    fn apply(self, operation: impl Fn([u64; 4]) -> u64) {
        let [a, b, c, d] = self.srcs;
        for ((((result, &a), &b), &c), &d) in self.results.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            *result = operation([a.into(), b.into(), c.into(), d.into()]) as u32;
        }
    }
}

/// The chips flush 32-bit denormals to zero, and some of piglit's tests count on it.
fn may_underflow(op: AluOp) -> bool {
    matches!(
        op,
        AluOp::Fmul
            | AluOp::Fmulz
            | AluOp::Ffma
            | AluOp::Fdiv
            | AluOp::Frcp
            | AluOp::Fexp2
            | AluOp::Fpow
    )
}

#[inline]
fn flushed(bits: u32) -> u32 {
    if bits & f32::INFINITY.to_bits() == 0 { bits & 1 << 31 } else { bits }
}

impl Wave {
    /// A select ignores the side that it does not take, and so does `and` once the other side decides.
    fn alu_poison(&self, op: AluOp, srcs: [Reg; 4]) -> u64 {
        let any = self.poison_of(&srcs);
        if any == 0 {
            return 0;
        }
        let [first, second, third, _] = srcs.map(|src| &self[src]);
        let zero = |register: &Register| !register.truth() & !register.poison;
        match op {
            AluOp::Bcsel => {
                first.poison | first.truth() & second.poison | !first.truth() & third.poison
            }
            AluOp::Iand | AluOp::Imul => any & !zero(first) & !zero(second),
            _ => any,
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn alu(&mut self, op: AluOp, dst: Reg, srcs: [Reg; 4]) {
        let (doubt, wave) = (self.doubt(), &mut *self.wave);
        let mut result = Register { values: [0; MAX_LANES], poison: wave.alu_poison(op, srcs) };
        let sources = [
            &wave[srcs[0]].values,
            &wave[srcs[1]].values,
            &wave[srcs[2]].values,
            &wave[srcs[3]].values,
        ];
        eval::dispatch(op, 32, Words { srcs: sources, results: &mut result.values[..wave.width] });
        if may_underflow(op) {
            result.values[..wave.width].iter_mut().for_each(|bits| *bits = flushed(*bits));
        }
        if let Some(doubt) = doubt {
            for lane in lanes(wave.exec) {
                let srcs = sources.map(|values| values[lane].into());
                match doubt.result(op, 32, srcs, result.values[lane].into()) {
                    Some(value) => result.values[lane] = value as u32,
                    None => result.poison |= 1 << lane,
                }
            }
        }
        wave[dst] = result;
    }

    pub(super) fn sized_alu(&mut self, op: AluOp, bits: u8, dst: Scalar, srcs: [Scalar; 4]) {
        let (doubt, wave) = (self.doubt(), &mut *self.wave);
        let mut poison = match op {
            AluOp::Bcsel => wave.alu_poison(op, srcs.map(|src| src.low)),
            _ => srcs.iter().fold(0, |poison, &src| poison | wave.wide_poison(src)),
        };
        let mut results = [0; MAX_LANES];
        for (lane, result) in results[..wave.width].iter_mut().enumerate() {
            let srcs = srcs.map(|src| wave.wide(src, lane));
            let exact = eval::alu(op, bits, srcs);
            let doubted = doubt.map_or(Some(exact), |doubt| doubt.result(op, bits, srcs, exact));
            poison |= u64::from(doubted.is_none()) << lane;
            *result = doubted.unwrap_or(exact);
        }
        wave.set_wide(dst, &results, poison);
    }

    pub(super) fn index(&mut self, dst: Reg, src: Reg, length: u32) {
        let mut index = self.wave[src];
        for lane in 0..self.wave.width {
            if index.values[lane] >= length {
                index.set(lane, None);
            }
        }
        self.wave[dst] = index;
    }

    pub(super) fn barycentrics(
        &mut self,
        dst: [Reg; 2],
        offset: [Reg; 2],
        interpolation: Interpolation,
    ) {
        let mut results =
            [Register { values: [0; MAX_LANES], poison: self.wave.poison_of(&offset) }; 2];
        for lane in 0..4 * self.env.quads.len() {
            let quad = &self.env.quads[lane / 4];
            let offset = offset.map(|axis| self.wave[axis].float(lane));
            let both = self.env.primitives[quad.primitive as usize]
                .barycentrics(quad.pixel(lane % 4), offset);
            let weights = if interpolation == Interpolation::Noperspective {
                both.linear
            } else {
                both.perspective
            };
            results
                .iter_mut()
                .zip(weights)
                .for_each(|(result, weight)| result.values[lane] = weight.to_bits());
        }
        dst.into_iter().zip(results).for_each(|(dst, result)| self.wave[dst] = result);
    }

    pub(super) fn interpolate(&mut self, dst: Reg, place: &Place, [i, j]: [Reg; 2]) {
        let (doubt, wave) = (self.doubt(), &*self.wave);
        let mut result =
            Register { values: [0; MAX_LANES], poison: wave.poison_of(&[i, j, place.offset]) };
        let (mut known_at, mut corners) = (usize::MAX, None);
        let (offsets, i, j) = (&wave[place.offset].values, &wave[i], &wave[j]);
        for (lane, offset) in offsets[..wave.width].iter().enumerate() {
            let at =
                wave.input_starts[lane] as usize + (offset.wrapping_add(place.base) / 4) as usize;
            if std::mem::replace(&mut known_at, at) != at {
                let corner = |vertex: usize| {
                    Some(f32::from_bits((*self.env.inputs.get(at + vertex * self.env.record)?)?))
                };
                corners = (|| Some([corner(1)?, corner(2)?, corner(3)?]))();
            }
            result.values[lane] = match corners {
                Some([a, b, c]) if a == b && a == c => a.to_bits(),
                Some([a, b, c]) => {
                    let value = match self.tape.fuses_interpolation {
                        true => {
                            libm::fmaf(j.float(lane), c - a, libm::fmaf(i.float(lane), b - a, a))
                        }
                        false => a + i.float(lane) * (b - a) + j.float(lane) * (c - a),
                    };
                    let scale = || a.abs().max(b.abs()).max(c.abs());
                    doubt.map_or(value, |doubt| doubt.nudge(value, scale(), 32)).to_bits()
                }
                None => {
                    result.poison |= 1 << lane;
                    0
                }
            };
        }
        self.wave[dst] = result;
    }
}
