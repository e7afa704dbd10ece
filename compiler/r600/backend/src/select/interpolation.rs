//! A fragment shader's inputs, and derivatives.
//!
//! Evergreen and Cayman preload *barycentrics*, the weights i and j of a triangle's second and
//! third vertex, and interpolate in the ALU. RV770 preloads the finished inputs.

use core_pipeline::Slot;
use core_pipeline::executable::r600::{
    Buffer, DriverValue, Interpolator, PixelInput, SampleLocation, SystemValue,
};
use nir::{Indices, Interpolation, Intrinsic};
use r600_isa::{AluOp, Chan, Chip, Fetch, Tex, TexOp};

use super::Selector;
use super::buffers::word_fetch;
use super::emit::{Selected, Vector, masked_vector, results, vector};
use crate::ir::{Op, Reg, Spaces, Src, Value};

const MAX_SAMPLES: u8 = 8;

/// The preloaded barycentrics that an intrinsic asks for, if it is one that does.
fn interpolator_of(intrinsic: Intrinsic, indices: &Indices) -> Option<Interpolator> {
    let location = match intrinsic {
        Intrinsic::LoadBarycentricPixel => SampleLocation::Center,
        Intrinsic::LoadBarycentricCentroid => SampleLocation::Centroid,
        Intrinsic::LoadBarycentricSample => SampleLocation::Sample,
        _ => return None,
    };
    Some(Interpolator { linear: is_linear(indices), location })
}

/// Whether the interpolation is without perspective.
fn is_linear(indices: &Indices) -> bool {
    indices.interpolation == Interpolation::Noperspective
}

impl Selector<'_> {
    /// Takes the barycentrics' derivatives at the start, while the whole quad is still active.
    pub(super) fn prepare_offset_interpolation(&mut self) {
        for (_, intrinsic, indices) in self.function.intrinsics_in(&self.function.body) {
            if let Intrinsic::LoadBarycentricAtOffset | Intrinsic::LoadBarycentricAtSample =
                intrinsic
            {
                self.differentiate_barycentrics(is_linear(indices));
            }
        }
        // The shader's info alone decides that this is paid for, even if no instruction needs it.
        if self.fragment.gradients.is_empty() {
            self.differentiate_barycentrics(false);
        }
    }

    fn differentiate_barycentrics(&mut self, linear: bool) {
        if self.fragment.gradients.contains_key(&linear) {
            return;
        }
        self.out.because("interpolation at an offset needs the barycentrics' derivatives");
        let center =
            self.preloaded_barycentrics(Interpolator { linear, location: SampleLocation::Center });
        let gradients = [TexOp::GetGradientsH, TexOp::GetGradientsV]
            .map(|op| self.gradient(op, true, center, Spaces::SETUP));
        self.fragment.gradients.insert(linear, gradients);
    }

    /// A derivative, which the texture unit takes. It counts as writing `keep`, so that it can stay
    /// though unread.
    pub(super) fn gradient(&mut self, op: TexOp, fine: bool, of: Vector, keep: Spaces) -> Vector {
        let tex = Tex { op, modifier: fine.into(), normalized: [true; 4], ..Tex::default() };
        let dsts = self.out.fetch_results(Src::used_mask(&of));
        self.out.emit(Op::Fetch(Fetch::Tex(tex)), &dsts, &of).writes = keep;
        results(dsts)
    }

    fn preloaded_barycentrics(&mut self, interpolator: Interpolator) -> Vector {
        vector(
            [0, 1].map(|axis| self.out.system_value(SystemValue::Barycentric(interpolator, axis))),
        )
    }

    pub(super) fn barycentrics(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        srcs: &[nir::Src],
    ) -> Selected<Vector> {
        let interpolator = interpolator_of(intrinsic, indices);
        if !self.out.chip().interpolates_in_alu {
            // The inputs arrive finished, so nothing will read these.
            return match interpolator {
                Some(_) => Ok(Vector::default()),
                None => self.out.lacks("interpolation at an offset or a sample"),
            };
        }
        if let Some(interpolator) = interpolator {
            return Ok(self.preloaded_barycentrics(interpolator));
        }
        let offset = match intrinsic {
            Intrinsic::LoadBarycentricAtOffset => self.vector(srcs[0]),
            _ => {
                let position = self.sample_position(self.src(srcs[0]))?;
                // A position counts from the pixel's corner, and an offset from its centre.
                masked_vector(0b11, |axis| {
                    self.out.alu(AluOp::Add, &[position[axis], Src::float(-0.5)])
                })
            }
        };
        let linear = is_linear(indices);
        let Some(&[along_x, along_y]) = self.fragment.gradients.get(&linear) else {
            return Err(self.out.internal_error(
                "the shader's info does not say that it interpolates at an offset",
            ));
        };
        let center =
            self.preloaded_barycentrics(Interpolator { linear, location: SampleLocation::Center });
        Ok(vector([0, 1].map(|at| {
            let moved = self.out.alu(AluOp::MuladdIeee, &[along_x[at], offset[0], center[at]]);
            self.out.alu(AluOp::MuladdIeee, &[along_y[at], offset[1], moved])
        })))
    }

    pub(super) fn sample_position(&mut self, sample: Src) -> Selected<Vector> {
        let table = (0..MAX_SAMPLES)
            .flat_map(|sample| [0, 1].map(|axis| DriverValue::SamplePosition { sample, axis }));
        let address = self.out.driver_address(&table.collect::<Vec<_>>());
        let resource = self.out.buffer_id(Buffer::Driver, 8)?;
        let fetch = word_fetch(resource, address as u16, 2);
        Ok(self.out.fetch_buffer(fetch, sample, 0b11, Spaces::empty()))
    }

    /// The components in `mask` of an input; flat if there are no `barycentrics`.
    pub(super) fn load_fragment_input(
        &mut self,
        slot: Slot,
        barycentrics: Option<nir::Src>,
        mask: u8,
    ) -> Selected<Vector> {
        let source =
            barycentrics.and_then(|src| self.function[self.function.chase(src).value].intrinsic());
        let interpolator =
            source.and_then(|(intrinsic, indices)| interpolator_of(intrinsic, indices));
        if barycentrics.is_some() && interpolator.is_none() && !self.out.chip().interpolates_in_alu
        {
            return self.out.lacks("interpolation with computed barycentrics");
        }
        self.interpolate(slot, interpolator, barycentrics.map(|src| self.vector(src)), mask)
    }

    pub(super) fn point_coord(&mut self) -> Selected<Vector> {
        let interpolator = Interpolator { linear: true, location: SampleLocation::Center };
        let weights =
            self.out.chip().interpolates_in_alu.then(|| self.preloaded_barycentrics(interpolator));
        self.interpolate(Slot::PointCoord, Some(interpolator), weights, 0b11)
    }

    /// Declares the input if it is new, and gives the components in `mask`.
    fn interpolate(
        &mut self,
        slot: Slot,
        interpolator: Option<Interpolator>,
        weights: Option<Vector>,
        mask: u8,
    ) -> Selected<Vector> {
        let in_alu = self.out.chip().interpolates_in_alu;
        let inputs = &mut self.out.program.config.pixel.inputs;
        // Where the hardware interpolates, each way of interpolating a slot is an input of its own.
        let known = inputs
            .iter()
            .position(|input| input.slot == slot && (in_alu || input.interpolator == interpolator));
        let param = known.unwrap_or(inputs.len());
        if known.is_none() {
            inputs.push(PixelInput { slot, gpr: (!in_alu).then_some(param as u8), interpolator });
        }
        if param >= Chip::PARAMETERS as usize {
            return self.out.lacks(format_args!("more than {} fragment inputs", Chip::PARAMETERS));
        }
        if !in_alu {
            // The hardware writes all four channels, but the unread ones are free from the start.
            if known.is_none() {
                self.fragment.interpolated.push([None; 4]);
            }
            let regs = &mut self.fragment.interpolated[param];
            for chan in Chan::in_mask(mask) {
                regs[chan as usize].get_or_insert_with(|| self.out.reg());
            }
            return Ok(results(*regs));
        }
        let dsts = self.out.channel_results(mask);
        match weights {
            Some(weights) => self.interpolate_halves(param as u8, weights, dsts),
            None => {
                for chan in Chan::in_mask(mask) {
                    let plane = Value::Param(param as u8, chan).into();
                    self.out.emit(Op::Alu(AluOp::InterpLoadP0), &[dsts[chan as usize]], &[plane]);
                }
            }
        }
        Ok(results(dsts))
    }

    /// Two components take all four slots, but x or z alone only two.
    fn interpolate_halves(&mut self, param: u8, weights: Vector, dsts: [Option<Reg>; 4]) {
        let weights = [weights[0], weights[1]]
            .map(|weight| if weight.reg().is_some() { weight } else { self.out.copy(weight) });
        for (first, alone, both) in
            [(0, AluOp::InterpX, AluOp::InterpXy), (2, AluOp::InterpZ, AluOp::InterpZw)]
        {
            let mut half = [None; 4];
            half[first..first + 2].copy_from_slice(&dsts[first..first + 2]);
            if half != [None; 4] {
                let op = if half[first + 1].is_some() { both } else { alone };
                self.out.emit(Op::Interpolate(op, param), &half, &weights);
            }
        }
    }
}
