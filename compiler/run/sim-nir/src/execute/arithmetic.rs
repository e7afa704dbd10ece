//! ALU steps and interpolation, and how undefined lanes spread through them.

use core_pipeline::float::Denormals;
use nir::eval::{self, Lanes};
use nir::{AluOp, Interpolation};
use sim::mask::lanes;

use super::{MAX_LANES, Machine, Register, Wave};
use crate::bytecode::{Place, Reg, Scalar};

/// The lanes of 32-bit sources. Being used only with that size lets the compiler specialise each
/// opcode's loop.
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

/// They also take a denormal for zero when they compare it.
fn compares_floats(op: AluOp) -> bool {
    matches!(op, AluOp::Flt | AluOp::Fge | AluOp::Feq | AluOp::Fneu)
}

/// A float with an exponent field of zero keeps only its sign.
#[inline]
fn flushed(bits: u32) -> u32 {
    const SIGN: u32 = 0x8000_0000;
    const EXPONENT: u32 = 0x7f80_0000;
    if bits & EXPONENT == 0 { bits & SIGN } else { bits }
}

impl Wave {
    /// The lanes in which the result is undefined. A select ignores the side that it does not take,
    /// and `and` and a product ignore one side where the other is zero.
    fn alu_poison(&self, op: AluOp, srcs: [Reg; 4]) -> u64 {
        let any = self.poison_of(&srcs);
        if any == 0 {
            return 0;
        }
        let [first, second, third, _] = srcs.map(|src| &self[src]);
        let known_zero = |register: &Register| !register.nonzero() & !register.poison;
        match op {
            AluOp::Bcsel => {
                let holds = first.nonzero();
                first.poison | (holds & second.poison) | (!holds & third.poison)
            }
            AluOp::Iand | AluOp::Imul => any & !known_zero(first) & !known_zero(second),
            _ => any,
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn alu(&mut self, op: AluOp, dst: Reg, srcs: [Reg; 4]) {
        let perturbation = self.perturbation();
        let wave = &mut *self.wave;
        let mut result = Register::zeros(wave.alu_poison(op, srcs));
        let [a, b, c, d] = srcs;
        let mut sources = [&wave[a].values, &wave[b].values, &wave[c].values, &wave[d].values];
        let compared;
        if compares_floats(op) {
            compared = [a, b].map(|src| wave[src].values.map(flushed));
            sources[..2].copy_from_slice(&compared.each_ref());
        }
        eval::dispatch(op, 32, Words { srcs: sources, results: &mut result.values[..wave.width] });
        if may_underflow(op) {
            for bits in &mut result.values[..wave.width] {
                *bits = flushed(*bits);
            }
        }
        if let Some(perturbation) = perturbation {
            for lane in lanes(wave.exec) {
                let srcs = sources.map(|values| values[lane].into());
                match perturbation.result(op, 32, srcs, result.values[lane].into()) {
                    Some(value) => result.values[lane] = value as u32,
                    None => result.poison |= 1 << lane,
                }
            }
        }
        wave[dst] = result;
    }

    /// The slow way, lane by lane, for 8, 16 and 64 bits, and under float controls.
    pub(super) fn sized_alu(&mut self, op: AluOp, bits: u8, dst: Scalar, srcs: [Scalar; 4]) {
        let perturbation = self.perturbation();
        let mut controls = self.code.float_controls;
        let flushes = may_underflow(op) || compares_floats(op);
        if bits == 32 && flushes && controls.single.denormals == Denormals::Any {
            controls.single.denormals = Denormals::Flush;
        }
        let wave = &mut *self.wave;
        let mut poison = match op {
            AluOp::Bcsel => wave.alu_poison(op, srcs.map(|src| src.low)),
            _ => srcs.iter().fold(0, |poison, &src| poison | wave.wide_poison(src)),
        };
        let mut results = [0; MAX_LANES];
        for (lane, result) in results[..wave.width].iter_mut().enumerate() {
            let srcs = srcs.map(|src| wave.wide(src, lane));
            *result = eval::alu_under(controls, op, bits, srcs);
            if let Some(perturbation) = perturbation {
                match perturbation.result(op, bits, srcs, *result) {
                    Some(value) => *result = value,
                    None => poison |= 1 << lane,
                }
            }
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
        let mut results = [Register::zeros(self.wave.poison_of(&offset)); 2];
        for lane in 0..4 * self.env.quads.len() {
            let quad = &self.env.quads[lane / 4];
            let primitive = &self.env.primitives[quad.primitive as usize];
            let offset = offset.map(|axis| self.wave[axis].float(lane));
            let both = primitive.barycentrics(quad.pixel(lane % 4), offset);
            let [i, j] = weights_for(interpolation, both);
            results[0].values[lane] = i.to_bits();
            results[1].values[lane] = j.to_bits();
        }
        self.wave[dst[0]] = results[0];
        self.wave[dst[1]] = results[1];
    }

    /// An input at the three vertices, if it is defined at all of them. `word` is its place in the
    /// record for flat inputs, which those of the vertices follow.
    #[inline]
    fn input_at_vertices(&self, word: usize) -> Option<[f32; 3]> {
        let at_record = |record: usize| {
            let bits = *self.env.inputs.get(word + record * self.env.record_words)?;
            bits.map(f32::from_bits)
        };
        Some([at_record(1)?, at_record(2)?, at_record(3)?])
    }

    pub(super) fn interpolate(&mut self, dst: Reg, place: &Place, [i, j]: [Reg; 2]) {
        let perturbation = self.perturbation();
        let wave = &*self.wave;
        let mut result = Register::zeros(wave.poison_of(&[i, j, place.offset]));
        let [i, j] = [&wave[i], &wave[j]];
        // Neighbouring lanes are mostly of one primitive, so its values are kept.
        let mut last_word = usize::MAX;
        let mut vertices = None;
        for (lane, offset) in wave[place.offset].values[..wave.width].iter().enumerate() {
            let in_record = offset.wrapping_add(place.base) / 4;
            let word = wave.input_starts[lane] as usize + in_record as usize;
            if word != last_word {
                last_word = word;
                vertices = self.input_at_vertices(word);
            }
            let Some([a, b, c]) = vertices else {
                result.poison |= 1 << lane;
                continue;
            };
            if a == b && a == c {
                result.values[lane] = a.to_bits();
                continue;
            }
            let mut value = if self.code.fuses_interpolation {
                libm::fmaf(j.float(lane), c - a, libm::fmaf(i.float(lane), b - a, a))
            } else {
                a + i.float(lane) * (b - a) + j.float(lane) * (c - a)
            };
            if let Some(perturbation) = perturbation {
                value = perturbation.nudge(value, a.abs().max(b.abs()).max(c.abs()), 32);
            }
            result.values[lane] = value.to_bits();
        }
        self.wave[dst] = result;
    }
}

#[inline]
pub fn weights_for(interpolation: Interpolation, both: sim::Barycentrics) -> [f32; 2] {
    if interpolation == Interpolation::Noperspective { both.linear } else { both.perspective }
}
