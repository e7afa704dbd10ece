//! Everything that leaves a wave: exports, and writes to scratch, rings, RATs and the tessellator.

use base::executable::r600::{self, Config, HardwareStage};
use base::pipeline::ImageDim;
use r600_isa::{CfOp, Chan, DsOp, Export, ExportTarget, Flow, Gds, MemoryWrite, Rat, RatOp, Select};
use sim::mask;
use sim::{Context, Result, Texel};

use super::buffers::resolve;
use super::{Surroundings, Wave};
use crate::lanes::{Doubt, LANES, Lanes};
use crate::memory::{read_word, write_word};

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
        std::array::from_fn(|component| self.components[component].as_ref().map_or(0, |values| values[lane]))
    }
}

/// An `EMIT_VERTEX` or a `CUT_VERTEX`.
pub struct Emission {
    pub cut: bool,
    pub stream: u8,
    pub lanes: u64,
}

/// The writes that a later read may not see yet.
#[derive(Default)]
pub struct Unacknowledged {
    pub scratch: bool,
    pub rat_return: bool,
}

/// The size of one lane's item in a stream's output ring.
pub fn item_words(config: &Config, stream: usize) -> usize {
    match config.geometry {
        Some(geometry) => (geometry.max_vertices * geometry.vertex_words[stream]) as usize,
        None if stream == 0 => config.ring_item_words as usize,
        None => 0,
    }
}

type Update = fn(u32, u32) -> u32;

/// The atomic operations, by the name that LDS and RATs share. Each gives the new value from the old one and the data.
const UPDATES: [([DsOp; 2], [RatOp; 2], Update); 12] = {
    use {DsOp as D, RatOp as R};
    [
        ([D::Add, D::AddRet], [R::Add, R::AddRtn], u32::wrapping_add),
        ([D::Sub, D::SubRet], [R::Sub, R::SubRtn], u32::wrapping_sub),
        ([D::Rsub, D::RsubRet], [R::Rsub, R::RsubRtn], |old, data| data.wrapping_sub(old)),
        ([D::Inc, D::IncRet], [R::IncUint, R::IncUintRtn], |old, last| if old >= last { 0 } else { old + 1 }),
        ([D::Dec, D::DecRet], [R::DecUint, R::DecUintRtn], |old, last| old.wrapping_sub(1).min(last)),
        ([D::MinInt, D::MinIntRet], [R::MinInt, R::MinIntRtn], |old, data| (old as i32).min(data as i32) as u32),
        ([D::MaxInt, D::MaxIntRet], [R::MaxInt, R::MaxIntRtn], |old, data| (old as i32).max(data as i32) as u32),
        ([D::MinUint, D::MinUintRet], [R::MinUint, R::MinUintRtn], u32::min),
        ([D::MaxUint, D::MaxUintRet], [R::MaxUint, R::MaxUintRtn], u32::max),
        ([D::And, D::AndRet], [R::And, R::AndRtn], |old, data| old & data),
        ([D::Or, D::OrRet], [R::Or, R::OrRtn], |old, data| old | data),
        ([D::Xor, D::XorRet], [R::Xor, R::XorRtn], |old, data| old ^ data),
    ]
};

pub fn lds_update(op: DsOp) -> Option<Update> {
    UPDATES.iter().find(|row| row.0.contains(&op)).map(|row| row.2)
}

fn rat_update(op: RatOp, old: u32, data: u32, expected: u32) -> u32 {
    match (op, UPDATES.iter().find(|row| row.1.contains(&op))) {
        (_, Some(row)) => row.2(old, data),
        (RatOp::Nop | RatOp::NopRtn, _) => old,
        (RatOp::CmpxchgInt | RatOp::CmpxchgIntRtn, _) if old != expected => old,
        _ => data,
    }
}

fn masked(mask: u8) -> impl Iterator<Item = Chan> {
    Chan::ALL.into_iter().filter(move |&chan| mask >> chan as u8 & 1 != 0)
}

impl Wave<'_> {
    pub(super) fn export(&mut self, export: &Export, context: &mut Context) -> Result<()> {
        if self.exports.iter().any(|earlier| earlier.target == export.target && earlier.done) {
            return Err(self.object("an export follows the EXPORT_DONE of its kind"));
        }
        for step in 0..=export.burst {
            let mut components = [None; 4];
            for (component, select) in components.iter_mut().zip(export.swizzle).filter(|pair| pair.1 != Select::Masked)
            {
                let values = self.select(export.gpr.saturating_add(step), select)?;
                self.require(values.doubt, self.active, "an export", context)?;
                *component = Some(values.bits);
            }
            let (target, base, done) = (export.target, export.base + u16::from(step), export.done);
            self.exports.push(Exported { target, base, done, lanes: self.active, components });
        }
        Ok(())
    }

    pub(super) fn check_exports_done(&self) -> Result<()> {
        let needed: &[ExportTarget] = match self.shader.config.stage {
            HardwareStage::Vs => &[ExportTarget::Position, ExportTarget::Parameter],
            HardwareStage::Ps => &[ExportTarget::Pixel],
            _ => &[],
        };
        match needed.iter().find(|&&target| !self.exports.iter().any(|export| export.target == target && export.done)) {
            Some(target) => {
                Err(self.object(format!("the wave ends with no {target:?} EXPORT_DONE, so the GPU would hang")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn emit(&mut self, flow: &Flow) {
        for (cut, happens) in [(false, flow.op != CfOp::CutVertex), (true, flow.op != CfOp::EmitVertex)] {
            self.emissions.extend(happens.then_some(Emission { cut, stream: flow.count, lanes: self.active }));
        }
    }

    pub(super) fn acknowledge(&mut self) {
        self.unacknowledged = Unacknowledged::default();
    }

    /// Scratch and rings keep poison, since a spill saves a register whether or not every lane has written it.
    pub(super) fn write_memory(&mut self, write: &MemoryWrite, lanes: u64, context: &mut Context) -> Result<()> {
        let stream = CfOp::RINGS.iter().position(|&ring| ring == write.op);
        if stream.is_none() && write.op != CfOp::MemScratch {
            return Err(self.object(format!("{} is not emulated", write.op.name())));
        }
        let index = if write.indexed { *self.read(write.index_gpr.into(), Chan::X)? } else { Lanes::splat(0) };
        self.require(index.doubt, lanes, "a store's address", context)?;
        self.unacknowledged.scratch |= stream.is_none();
        for (step, chan) in (0..=write.burst).flat_map(|step| masked(write.mask).map(move |chan| (step, chan))) {
            let values = *self.read(usize::from(write.gpr) + usize::from(step), chan)?;
            for lane in mask::lanes(lanes) {
                let (base, index) = (u32::from(write.array_base), index.bits[lane].saturating_add(step.into()));
                if let Some(stream) = stream {
                    let item = item_words(&self.shader.config, stream);
                    let word = base.saturating_add(index.saturating_mul(4)).saturating_add(chan as u32) as usize;
                    if word < item {
                        self.output_rings[stream].write(lane * item + word, values.word(lane));
                    }
                } else {
                    let index = if write.indexed { index.min(write.array_size.into()) } else { index };
                    self.scratch.write(self.scratch_word(lane, base + index) + chan as usize, values.word(lane));
                }
            }
        }
        Ok(())
    }

    pub(super) fn write_tess_factor(&mut self, gds: &Gds, lanes: u64, around: &mut Surroundings) -> Result<()> {
        let (address, value) =
            (self.select(gds.src_gpr, gds.src_swizzle[0])?, self.select(gds.src_gpr, gds.src_swizzle[1])?);
        self.require(address.doubt | value.doubt, lanes, "a tessellation factor", around.context)?;
        mask::lanes(lanes)
            .for_each(|lane| around.tess_factors.write(address.bits[lane] as usize / 4, value.word(lane)));
        Ok(())
    }

    /// The channels of a GPR that `mask` names, which must hold something; the others are zero.
    fn operands(&self, gpr: u8, mask: u8, lanes: u64, what: &str, context: &mut Context) -> Result<[[u32; LANES]; 4]> {
        let (mut values, mut doubt) = ([[0; LANES]; 4], Doubt::default());
        for chan in masked(mask) {
            let read = self.read(gpr.into(), chan)?;
            values[chan as usize] = read.bits;
            doubt |= read.doubt;
        }
        self.require(doubt, lanes, what, context).map(|()| values)
    }

    pub(super) fn write_rat(&mut self, rat: &Rat, lanes: u64, context: &mut Context) -> Result<()> {
        let (target, element) = self.bound(&self.running.config.rats, "RAT", rat.id, rat.id_index)?;
        let (r600::Rat::Buffer(descriptor) | r600::Rat::Image(descriptor)) = target;
        let (bound, is_image) =
            (resolve(&context.resources, &descriptor, element), matches!(target, r600::Rat::Image(_)));
        let (texture, compare) = (&context.resources.textures[bound.texture], self.shader.chip.info().compare_channel);
        let has_z = texture.arrayed || matches!(texture.dim, ImageDim::D3 | ImageDim::Cube);
        let coordinates = if is_image { 1 | u8::from(texture.axes() > 1) << 1 | u8::from(has_z) << 2 } else { 1 };
        let data_mask = u8::from(rat.op.returns()) << 1
            | match rat.op {
                RatOp::StoreRaw => rat.write.mask,
                RatOp::StoreTyped if is_image => rat.write.mask,
                RatOp::Nop | RatOp::NopRtn => 0,
                RatOp::CmpxchgInt | RatOp::CmpxchgIntRtn => 1 | 1 << compare as u8,
                _ => 1,
            };
        let places = self.operands(rat.write.index_gpr, coordinates, lanes, "a store's address", context)?;
        let data = self.operands(rat.write.gpr, data_mask, lanes, "a store", context)?;
        for lane in mask::lanes(lanes) {
            let (at, data) =
                ([0, 1, 2].map(|axis| places[axis][lane] as i32), [0, 1, 2, 3].map(|chan| data[chan][lane]));
            let update = |old| rat_update(rat.op, old, data[0], data[compare as usize]);
            let old = if is_image {
                let texture = &mut context.resources.textures[bound.texture];
                let old = texture.fetch(at, 0);
                match rat.op {
                    RatOp::StoreTyped | RatOp::StoreRaw => texture.store(at, data),
                    RatOp::Nop | RatOp::NopRtn => {}
                    _ => drop(texture.atomic(at, update)),
                }
                old
            } else {
                let (bytes, offset) =
                    (&mut context.resources.buffers[bound.buffer], (at[0] as u32 as usize).saturating_mul(4));
                let old = read_word(bytes, offset);
                match rat.op {
                    RatOp::StoreRaw => masked(data_mask).for_each(|chan| {
                        write_word(bytes, offset.saturating_add(4 * chan as usize), data[chan as usize])
                    }),
                    _ => write_word(bytes, offset, update(old)),
                }
                [old, 0, 0, 0]
            };
            if rat.op.returns() {
                self.return_from_rat(data[1], old)?;
            }
        }
        Ok(())
    }

    fn return_from_rat(&mut self, index: u32, old: Texel) -> Result<()> {
        if index as usize >= LANES {
            return Err(self.object("a RAT operation returns into another wave's part of the return buffer"));
        }
        self.rat_returns.resize(LANES, None);
        self.rat_returns[index as usize] = Some(old);
        self.unacknowledged.rat_return = true;
        Ok(())
    }
}
