//! Everything that leaves a wave: exports, and writes to scratch, rings and the tessellator.

use core_pipeline::executable::r600::{Config, HardwareStage};
use r600_isa::{CfOp, Chan, Export, ExportTarget, Flow, Gds, MemoryWrite, Select};
use sim::mask;
use sim::{AccessKind, CapturedValue, Context, Result, Texel};

use super::buffers::report_scratch;
use super::{Environment, Wave};
use crate::lanes::{LANES, Lanes};

pub struct Exported {
    pub target: ExportTarget,
    pub base: u16,
    pub done: bool,
    pub lanes: u64,
    /// `None` where masked.
    pub components: [Option<[u32; LANES]>; 4],
}

impl Exported {
    pub fn of_lane(&self, lane: usize) -> Texel {
        std::array::from_fn(|component| {
            self.components[component].as_ref().map_or(0, |values| values[lane])
        })
    }
}

/// An `EMIT_VERTEX` or a `CUT_VERTEX`.
pub struct Emission {
    pub cut: bool,
    pub stream: u8,
    pub lanes: u64,
}

/// The size of one lane's item in a stream's output ring.
pub fn item_words(config: &Config, stream: usize) -> usize {
    match config.geometry {
        Some(geometry) => (geometry.max_vertices * geometry.vertex_words[stream]) as usize,
        None if stream == 0 => config.ring_item_words as usize,
        None => 0,
    }
}

impl Wave<'_> {
    pub(super) fn export(&mut self, export: &Export, context: &mut Context) -> Result<()> {
        if self.exports.iter().any(|earlier| earlier.target == export.target && earlier.done) {
            return Err(self.error("an export follows the EXPORT_DONE of its kind"));
        }
        for step in 0..=export.burst {
            let mut components = [None; 4];
            for (component, select) in
                components.iter_mut().zip(export.swizzle).filter(|pair| pair.1 != Select::Masked)
            {
                let values = self.select(export.gpr.saturating_add(step), select)?;
                self.require(values.taint, self.active, "an export", context)?;
                *component = Some(values.bits);
            }
            let Export { target, done, .. } = *export;
            let base = export.base + u16::from(step);
            self.exports.push(Exported { target, base, done, lanes: self.active, components });
        }
        Ok(())
    }

    pub(super) fn check_exports_done(&self) -> Result<()> {
        let needed: &[ExportTarget] = match self.shader.config.stage {
            HardwareStage::Vs if self.stream == 0 => {
                &[ExportTarget::Position, ExportTarget::Parameter]
            }
            HardwareStage::Ps => &[ExportTarget::Pixel],
            _ => &[],
        };
        let is_done =
            |target| self.exports.iter().any(|export| export.target == target && export.done);
        match needed.iter().find(|&&target| !is_done(target)) {
            Some(target) => Err(self.error(format!(
                "the wave ends with no {target:?} EXPORT_DONE, so the GPU would hang"
            ))),
            None => Ok(()),
        }
    }

    /// `EMIT_CUT_VERTEX` does both.
    pub(super) fn emit(&mut self, flow: &Flow) {
        let stream = flow.count;
        if flow.op != CfOp::CutVertex {
            self.emissions.push(Emission { cut: false, stream, lanes: self.active });
        }
        if flow.op != CfOp::EmitVertex {
            self.emissions.push(Emission { cut: true, stream, lanes: self.active });
        }
    }

    pub(super) fn acknowledge(&mut self) {
        self.scratch_is_unacknowledged = false;
        self.rats.acknowledge();
    }

    /// Notes what each lane writes to its vertex's record in a transform feedback buffer.
    fn stream_out(
        &mut self,
        write: &MemoryWrite,
        buffer: u8,
        lanes: u64,
        context: &mut Context,
    ) -> Result<()> {
        for chan in Chan::in_mask(write.mask) {
            let values = *self.read(write.gpr.into(), chan)?;
            self.require(values.taint, lanes, "a captured output", context)?;
            let offset = 4 * (u32::from(write.array_base) + chan as u32);
            for lane in mask::lanes(lanes) {
                let value = CapturedValue { buffer, offset, bytes: 4, bits: values.bits[lane] };
                self.captured.push((lane, value));
            }
        }
        Ok(())
    }

    /// Scratch and rings keep poison, since a spill saves a register whether or not every lane has
    /// written it.
    pub(super) fn write_memory(
        &mut self,
        write: &MemoryWrite,
        lanes: u64,
        context: &mut Context,
    ) -> Result<()> {
        let buffer_among = |of_stream: &[CfOp; 4]| of_stream.iter().position(|&op| op == write.op);
        if let Some(buffer) = CfOp::STREAM_OUT.iter().find_map(buffer_among) {
            return self.stream_out(write, buffer as u8, lanes, context);
        }
        let stream = CfOp::RINGS.iter().position(|&ring| ring == write.op);
        if stream.is_none() && write.op != CfOp::MemScratch {
            return Err(self.error(format!("{} is not emulated", write.op.name())));
        }
        let index = if write.indexed {
            *self.read(write.index_gpr.into(), Chan::X)?
        } else {
            Lanes::splat(0)
        };
        self.require(index.taint, lanes, "a store's address", context)?;
        if stream.is_none() {
            self.scratch_is_unacknowledged = true;
            let row = |lane: usize| index.bits[lane].wrapping_add(write.array_base.into());
            report_scratch(AccessKind::Store, lanes, row, context);
        }
        for (step, chan) in (0..=write.burst)
            .flat_map(|step| Chan::in_mask(write.mask).map(move |chan| (step, chan)))
        {
            let values = *self.read(usize::from(write.gpr) + usize::from(step), chan)?;
            for lane in mask::lanes(lanes) {
                let base = u32::from(write.array_base);
                let index = index.bits[lane].saturating_add(step.into());
                if let Some(stream) = stream {
                    let item = item_words(&self.shader.config, stream);
                    let word = base
                        .saturating_add(index.saturating_mul(4))
                        .saturating_add(chan as u32) as usize;
                    if word < item {
                        self.output_rings[stream].write(lane * item + word, values.word(lane));
                    }
                } else {
                    let index =
                        if write.indexed { index.min(write.array_size.into()) } else { index };
                    self.scratch.write(
                        self.scratch_word(lane, base + index) + chan as usize,
                        values.word(lane),
                    );
                }
            }
        }
        Ok(())
    }

    pub(super) fn write_tess_factor(
        &mut self,
        gds: &Gds,
        lanes: u64,
        env: &mut Environment,
    ) -> Result<()> {
        let address = self.select(gds.src_gpr, gds.src_swizzle[0])?;
        let value = self.select(gds.src_gpr, gds.src_swizzle[1])?;
        self.require(address.taint | value.taint, lanes, "a tessellation factor", env.context)?;
        for lane in mask::lanes(lanes) {
            env.tess_factors.write(address.bits[lane] as usize / 4, value.word(lane));
        }
        Ok(())
    }
}
