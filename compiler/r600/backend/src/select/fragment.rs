//! Fragment shaders: interpolation, derivatives, discarding, and the pixel exports.
//!
//! Evergreen and Cayman preload barycentrics and interpolate in the ALU. RV770 preloads the finished inputs.

use std::collections::BTreeMap;

use core_pipeline::executable::r600::{
    Buffer, DriverValue, Interpolator, PixelInput, Resource, SampleLocation, SystemValue,
};
use core_pipeline::{Slot, Stage};
use nir::{Indices, Interpolation, Intrinsic};
use r600_isa::{AluOp, Chan, Chip, Export, ExportTarget, Fetch, Tex, TexOp};

use super::Selector;
use super::buffers::word_fetch;
use super::emit::{Selected, Vector, results, vector};
use super::rats::is_atomic;
use crate::ir::{Op, Reg, Spaces, Src, Value};

const MAX_SAMPLES: u8 = 8;
const COLOR_TARGETS: u8 = 8;

#[derive(Default)]
pub struct State {
    /// RV770's inputs, by GPR.
    pub interpolated: Vec<[Option<Reg>; 4]>,
    /// How the centre barycentrics change in x and in y, with and without perspective.
    gradients: BTreeMap<bool, [Vector; 2]>,
    began_as_helper: Src,
    /// Set in lanes that have terminated. Only loops look at it, so it is dead code in a shader without any.
    discarded: Option<Reg>,
    has_terminated: bool,
}

fn is_terminate(instr: &nir::Instr) -> bool {
    matches!(instr.intrinsic(), Some((Intrinsic::Terminate | Intrinsic::TerminateIf, _)))
}

/// The preloaded barycentrics that an intrinsic asks for, if it is one that does.
fn interpolator_of(intrinsic: Intrinsic, indices: &Indices) -> Option<Interpolator> {
    let location = match intrinsic {
        Intrinsic::LoadBarycentricPixel => SampleLocation::Center,
        Intrinsic::LoadBarycentricCentroid => SampleLocation::Centroid,
        Intrinsic::LoadBarycentricSample => SampleLocation::Sample,
        _ => return None,
    };
    Some(Interpolator { linear: indices.interpolation == Interpolation::Noperspective, location })
}

impl Selector<'_> {
    pub(super) fn begin_fragment(&mut self) -> Selected {
        self.out.first_rat = self.color_targets().into();
        self.out.program.config.pixel.per_sample = self.shader.info.uses_sample_shading;
        let (mut terminates, mut linear_kinds) = (false, Vec::new());
        self.function.for_each_instr(|_, instr| {
            terminates |= is_terminate(instr);
            if let Some((
                Intrinsic::LoadBarycentricAtOffset | Intrinsic::LoadBarycentricAtSample,
                indices,
            )) = instr.intrinsic()
            {
                linear_kinds.push(indices.interpolation == Interpolation::Noperspective);
            }
        });
        if terminates {
            self.out.because("whether the pixel is discarded");
            let discarded = *self.fragment.discarded.insert(self.out.reg());
            self.out.assign(discarded, Src::ZERO);
        }
        if self.shader.info.reads(Intrinsic::LoadHelperInvocation) {
            self.out.because("whether the lane is a helper");
            self.fragment.began_as_helper = self.is_helper()?;
        }
        let info = &self.shader.info;
        if (info.uses_interp_var_at_offset || info.uses_interp_var_at_sample)
            && self.out.chip().interpolates_in_alu
        {
            linear_kinds.extend(linear_kinds.is_empty().then_some(false));
            linear_kinds.into_iter().for_each(|linear| self.prepare_offset_interpolation(linear));
        }
        Ok(())
    }

    /// At the start, while the whole quad is still active. The shader's info alone decides that this is paid for.
    fn prepare_offset_interpolation(&mut self, linear: bool) {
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

    pub(super) fn gradient(&mut self, op: TexOp, fine: bool, of: Vector, keep: Spaces) -> Vector {
        let modifier = u8::from(fine);
        let mask = (0..4).filter(|&at| of[at] != Src::UNUSED).fold(0, |mask, at| mask | 1 << at);
        let dsts = self.out.fetch_results(mask);
        self.out
            .emit(
                Op::Fetch(Fetch::Tex(Tex {
                    op,
                    modifier,
                    normalized: [true; 4],
                    ..Tex::default()
                })),
                &dsts,
                &of,
            )
            .writes = keep;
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
            return interpolator.map_or_else(
                || self.out.lacks("interpolation at an offset or a sample"),
                |_| Ok(Vector::default()),
            );
        }
        if let Some(interpolator) = interpolator {
            return Ok(self.preloaded_barycentrics(interpolator));
        }
        let offset = match intrinsic {
            Intrinsic::LoadBarycentricAtOffset => self.vector(srcs[0]),
            _ => {
                let position = self.sample_position(self.src(srcs[0]))?;
                vector(
                    [0, 1]
                        .map(|axis| self.out.alu(AluOp::Add, &[position[axis], Src::float(-0.5)])),
                )
            }
        };
        let linear = indices.interpolation == Interpolation::Noperspective;
        let Some(&[along_x, along_y]) = self.fragment.gradients.get(&linear) else {
            return Err(self.out.trace.error(
                self.out.origin,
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
        let resource =
            self.out.resource_id(Resource::Buffer { buffer: Buffer::Driver, stride: 8 }, 1)?;
        Ok(self.out.fetch_buffer(
            word_fetch(resource, address as u16, 2),
            sample,
            0b11,
            Spaces::empty(),
        ))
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

    fn interpolate(
        &mut self,
        slot: Slot,
        interpolator: Option<Interpolator>,
        weights: Option<Vector>,
        mask: u8,
    ) -> Selected<Vector> {
        let in_alu = self.out.chip().interpolates_in_alu;
        let inputs = &mut self.out.program.config.pixel.inputs;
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
            self.fragment
                .interpolated
                .resize(self.fragment.interpolated.len().max(param + 1), [None; 4]);
            let regs = &mut self.fragment.interpolated[param];
            (0..4)
                .filter(|&at| mask >> at & 1 != 0)
                .for_each(|at| _ = regs[at].get_or_insert_with(|| self.out.reg()));
            return Ok(results(*regs));
        }
        let dsts = self.out.channel_results(mask);
        match weights {
            Some(weights) => self.interpolate_halves(param as u8, weights, dsts),
            None => {
                for (dst, chan) in dsts.into_iter().zip(Chan::ALL).filter(|(dst, _)| dst.is_some())
                {
                    self.out.emit(
                        Op::Alu(AluOp::InterpLoadP0),
                        &[dst],
                        &[Value::Param(param as u8, chan).into()],
                    );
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
                self.out.emit(
                    Op::Interpolate(if half[first + 1].is_some() { both } else { alone }, param),
                    &half,
                    &weights,
                );
            }
        }
    }

    pub(super) fn frag_coord(&mut self, mask: u8) -> Vector {
        [0, 1, 2, 3].map(|at| {
            match (mask >> at & 1 != 0).then(|| self.out.system_value(SystemValue::FragCoord(at))) {
                Some(w) if at == 3 => self.out.alu(AluOp::RecipIeee, &[w]),
                component => component.unwrap_or_default(),
            }
        })
    }

    /// The hardware gives the whole pixel's coverage, but an invocation for one sample must see only its own bit.
    pub(super) fn sample_mask(&mut self) -> Src {
        let covered = self.out.system_value(SystemValue::SampleMask);
        if !self.shader.info.uses_sample_shading {
            return covered;
        }
        let sample = self.out.system_value(SystemValue::SampleId);
        let own_bit = self.out.alu(AluOp::LshlInt, &[Src::int(1), sample]);
        self.out.alu(AluOp::AndInt, &[covered, own_bit])
    }

    pub(super) fn began_as_helper(&self) -> Src {
        self.fragment.began_as_helper
    }

    pub(super) fn is_helper(&mut self) -> Selected<Src> {
        let resource =
            self.out.resource_id(Resource::Buffer { buffer: Buffer::Driver, stride: 4 }, 1)?;
        let flag = self.out.reg();
        self.out.assign(flag, Src::TRUE);
        self.out
            .emit(
                Op::ClearIfValid(Fetch::Vtx(word_fetch(resource, 0, 1))),
                &[Some(flag)],
                &[flag.into()],
            )
            .reads = Spaces::MEMORY;
        Ok(self.out.copy(flag.into()))
    }

    /// A kill only makes the lane a helper, which is all that `demote` wants.
    pub(super) fn discard(&mut self, condition: Option<nir::Src>, terminates: bool) {
        let (tested, inverted) =
            condition.map_or((Src::TRUE, false), |condition| self.condition(condition));
        let op = if inverted { AluOp::KilleInt } else { AluOp::KillneInt };
        self.out.emit(Op::Alu(op), &[], &[tested, Src::ZERO]).writes = Spaces::MEMORY;
        if let Some(discarded) = self.fragment.discarded.filter(|_| terminates) {
            let now = condition.map_or(Src::TRUE, |condition| self.src(condition));
            self.out.emit(Op::Alu(AluOp::OrInt), &[Some(discarded)], &[discarded.into(), now]);
            self.fragment.has_terminated = true;
        }
    }

    /// The flag of terminated lanes, if any can reach this loop's top.
    pub(super) fn discarded_before_end_of(&mut self, repeat: &nir::Loop) -> Option<Reg> {
        let discarded = self.fragment.discarded?;
        if !self.fragment.has_terminated {
            repeat.body.for_each_value(&mut |value| {
                self.fragment.has_terminated |= is_terminate(&self.function[value])
            });
        }
        self.fragment.has_terminated.then_some(discarded)
    }

    /// A helper lane's atomics do nothing and return junk, so it might never leave a loop that waits for one.
    pub(super) fn might_trap_helpers(&self, repeat: &nir::Loop) -> bool {
        // A loop that all lanes leave together does not depend on what an atomic returns.
        if self.shader.stage() != Stage::Fragment
            || !repeat.divergent_break
            || !self.shader.info.writes_memory
        {
            return false;
        }
        let mut reads_atomic = false;
        repeat.body.for_each_value(&mut |value| {
            let intrinsic = self.function[value].intrinsic();
            reads_atomic |= intrinsic.is_some_and(|(intrinsic, _)| is_atomic(intrinsic))
                && self.needed(value) != 0;
        });
        reads_atomic
    }

    /// How many targets there are up to the last that the shader writes. The hardware wants at least one.
    fn color_targets(&self) -> u8 {
        let target =
            |slot: &Slot| if let Slot::FragData(target) = *slot { Some(target) } else { None };
        let last = self.shader.info.outputs_written.keys().filter_map(target).max();
        last.unwrap_or(0).saturating_add(1)
    }

    pub(super) fn export_pixel(&mut self) -> Selected {
        self.out.because("pixel exports");
        if self.color_targets() > COLOR_TARGETS {
            return self.out.lacks(format_args!("more than {COLOR_TARGETS} colour targets"));
        }
        let broadcast = self.outputs.get(&Slot::FragColor);
        self.out.program.config.pixel.broadcast_color = broadcast.is_some();

        let scalar = |slot: Slot| self.outputs.get(&slot).map_or(Src::UNUSED, |data| data[0]);
        let depth = vector([Slot::FragDepth, Slot::FragStencil, Slot::SampleMask].map(scalar));
        let mut exports =
            Vec::from_iter((depth != Vector::default()).then_some((Export::DEPTH, depth)));
        for target in 0..self.color_targets() {
            let color = self.outputs.get(&Slot::FragData(target)).or(broadcast);
            // An export that writes no component keeps the hardware from waiting for one.
            let is_awaited =
                target + 1 == self.color_targets() || self.out.chip().hangs_on_skipped_color_target;
            if color.is_some() || is_awaited {
                exports.push((target.into(), color.copied().unwrap_or_default()));
            }
        }
        self.out.export_all(ExportTarget::Pixel, &exports);
        Ok(())
    }
}
