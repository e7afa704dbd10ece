//! Fragment shaders: their system values, helper lanes, discarding, and the pixel exports.
//!
//! Pixels run in quads of two by two, so that derivatives can be taken. A *helper* lane runs only
//! for that: its pixel is outside the primitive or discarded, and it must not write anything.

use std::collections::BTreeMap;

use core_pipeline::executable::r600::{Buffer, SystemValue};
use core_pipeline::{Slot, Stage};
use nir::{Intrinsic, Region};
use r600_isa::{AluOp, Export, ExportTarget, Fetch};

use super::Selector;
use super::buffers::word_fetch;
use super::emit::{Selected, Vector, masked_vector, vector};
use super::rats::is_atomic;
use crate::ir::{Op, Reg, Spaces, Src};

const COLOR_TARGETS: u8 = 8;

#[derive(Default)]
pub struct State {
    /// RV770's inputs, by GPR.
    pub interpolated: Vec<[Option<Reg>; 4]>,
    /// How the centre barycentrics change in x and in y, with and without perspective.
    pub gradients: BTreeMap<bool, [Vector; 2]>,
    pub began_as_helper: Src,
    /// Set in lanes that have terminated. Only loops look at it, so it is dead code in a shader
    /// without any.
    discarded: Option<Reg>,
    has_terminated: bool,
}

impl Selector<'_> {
    /// Does what must be done while all of a quad's lanes are still as they were launched.
    pub(super) fn begin_fragment(&mut self) -> Selected {
        let info = &self.shader.info;
        self.out.first_rat = self.color_targets().into();
        self.out.program.config.pixel.per_sample = info.uses_sample_shading;
        if self.terminates_in(&self.function.body) {
            self.out.because("whether the pixel is discarded");
            let discarded = self.out.reg();
            self.fragment.discarded = Some(discarded);
            self.out.assign(discarded, Src::ZERO);
        }
        if info.reads(Intrinsic::LoadHelperInvocation) {
            self.out.because("whether the lane is a helper");
            self.fragment.began_as_helper = self.is_helper()?;
        }
        let uses_offsets = info.uses_interp_var_at_offset || info.uses_interp_var_at_sample;
        if uses_offsets && self.out.chip().interpolates_in_alu {
            self.prepare_offset_interpolation();
        }
        Ok(())
    }

    fn terminates_in(&self, region: &Region) -> bool {
        self.function.intrinsics_in(region).any(|(_, intrinsic, _)| {
            matches!(intrinsic, Intrinsic::Terminate | Intrinsic::TerminateIf)
        })
    }

    pub(super) fn frag_coord(&mut self, mask: u8) -> Vector {
        let mut coord =
            masked_vector(mask, |axis| self.out.system_value(SystemValue::FragCoord(axis as u8)));
        // The hardware gives w, and the API wants its reciprocal.
        if coord[3].is_used() {
            coord[3] = self.out.alu(AluOp::RecipIeee, &[coord[3]]);
        }
        coord
    }

    /// The hardware gives the whole pixel's coverage, but an invocation for one sample must see
    /// only its own bit.
    pub(super) fn sample_mask(&mut self) -> Src {
        let covered = self.out.system_value(SystemValue::SampleMask);
        if !self.shader.info.uses_sample_shading {
            return covered;
        }
        let sample = self.out.system_value(SystemValue::SampleId);
        let own_bit = self.out.alu(AluOp::LshlInt, &[Src::int(1), sample]);
        self.out.alu(AluOp::AndInt, &[covered, own_bit])
    }

    /// No register tells. So a flag is set in all lanes, and cleared by a fetch that skips helpers.
    pub(super) fn is_helper(&mut self) -> Selected<Src> {
        let resource = self.out.buffer_id(Buffer::Driver, 4)?;
        let flag = self.out.reg();
        self.out.assign(flag, Src::TRUE);
        let clear = Op::ClearIfValid(Fetch::Vtx(word_fetch(resource, 0, 1)));
        self.out.emit(clear, &[Some(flag)], &[flag.into()]).reads = Spaces::MEMORY;
        Ok(self.out.copy(flag.into()))
    }

    /// A kill only makes the lane a helper, which is all that `demote` wants.
    pub(super) fn discard(&mut self, condition: Option<nir::Src>, terminates: bool) {
        let (tested, inverted) =
            condition.map_or((Src::TRUE, false), |condition| self.condition(condition));
        let op = if inverted { AluOp::KilleInt } else { AluOp::KillneInt };
        self.out.emit(Op::Alu(op), &[], &[tested, Src::ZERO]).writes = Spaces::MEMORY;
        if let Some(discarded) = self.fragment.discarded
            && terminates
        {
            let now = condition.map_or(Src::TRUE, |condition| self.src(condition));
            self.out.emit(Op::Alu(AluOp::OrInt), &[Some(discarded)], &[discarded.into(), now]);
            self.fragment.has_terminated = true;
        }
    }

    /// The flag of terminated lanes, if any can reach this loop's top.
    pub(super) fn discarded_before_end_of(&mut self, repeat: &nir::Loop) -> Option<Reg> {
        let discarded = self.fragment.discarded?;
        self.fragment.has_terminated =
            self.fragment.has_terminated || self.terminates_in(&repeat.body);
        self.fragment.has_terminated.then_some(discarded)
    }

    /// A helper lane's atomics do nothing and return junk, so it might never leave a loop that
    /// waits for one.
    pub(super) fn might_trap_helpers(&self, repeat: &nir::Loop) -> bool {
        // A loop that all lanes leave together does not depend on what an atomic returns.
        if self.shader.stage() != Stage::Fragment
            || !repeat.divergent_break
            || !self.shader.info.writes_memory
        {
            return false;
        }
        let mut intrinsics = self.function.intrinsics_in(&repeat.body);
        intrinsics.any(|(value, intrinsic, _)| is_atomic(intrinsic) && self.needed(value) != 0)
    }

    /// How many targets there are up to the last that the shader writes. The hardware wants at
    /// least one.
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
        let mut exports = Vec::new();
        if depth != Vector::default() {
            exports.push((Export::DEPTH, depth));
        }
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
