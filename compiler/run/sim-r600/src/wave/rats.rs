//! Random access targets: stores, atomics and reads of storage buffers and images.
//!
//! Here every write reaches memory at once. On the chips it takes time, and passes by the caches
//! that fetches use. So the wave remembers what it has written, and objects to a read that the
//! hardware might answer with older data.

use core_pipeline::executable::r600::{self, Descriptor};
use r600_isa::{CfOp, Chan, Rat, RatOp};
use sim::{Access, AccessKind, Context, Result, Space, Storage, Texel, Texture, channels_of, mask};

use super::Wave;
use super::atomics::rat_update;
use super::buffers::{gather_lanes, report_words, resolve};
use crate::lanes::{LANES, Lanes, Taint, Word};
use crate::memory::{read_word, write_word};

#[derive(Default)]
pub struct State {
    written: Vec<Written>,
    /// The RAT that last returned something, and its return buffer.
    returned: Option<(Descriptor, Vec<Option<Texel>>)>,
    return_is_unacknowledged: bool,
}

/// A buffer or image that the wave has written.
struct Written {
    descriptor: Descriptor,
    /// `MEM_RAT`, or `MEM_RAT_NOCACHE`.
    path: CfOp,
    is_acknowledged: bool,
}

impl State {
    pub fn acknowledge(&mut self) {
        self.return_is_unacknowledged = false;
        for written in &mut self.written {
            written.is_acknowledged = true;
        }
    }

    fn find(&self, descriptor: Descriptor) -> Option<&Written> {
        self.written.iter().find(|written| written.descriptor == descriptor)
    }
}

/// The descriptor that lies `element` places after `first` in its array.
pub fn nth(first: Descriptor, element: u32) -> Descriptor {
    Descriptor { element: first.element + element, ..first }
}

fn descriptor_of(rat: r600::Rat, element: u32) -> Descriptor {
    let (r600::Rat::Buffer(first) | r600::Rat::Image(first)) = rat;
    nth(first, element)
}

/// One RAT operation, with the operands of its lanes.
struct Operation {
    op: RatOp,
    lanes: u64,
    /// A texel's coordinates, or the number of a word.
    places: [[u32; LANES]; 4],
    data: [[u32; LANES]; 4],
    /// The channels of the data that it has, and the one that a compare-and-swap compares with.
    channels: u8,
    compare: Chan,
}

impl Operation {
    fn kind(&self) -> AccessKind {
        match self.op {
            RatOp::Nop | RatOp::NopRtn => AccessKind::Load,
            RatOp::StoreTyped | RatOp::StoreRaw => AccessKind::Store,
            _ => AccessKind::Atomic,
        }
    }

    fn texel(&self, lane: usize) -> [i32; 3] {
        [0, 1, 2].map(|axis| self.places[axis][lane] as i32)
    }

    fn update(&self, lane: usize, old: u32) -> u32 {
        rat_update(self.op, old, self.data[0][lane], self.data[self.compare as usize][lane])
    }

    /// These two give what each lane found there before.
    fn on_image(&self, index: usize, context: &mut Context) -> [[u32; LANES]; 4] {
        context.note_texels(index, self.kind(), self.lanes, |lane| (self.texel(lane), 0));
        let texture = &mut context.resources.textures[index];
        channels_of(self.lanes, |lane| {
            let at = self.texel(lane);
            let old = texture.fetch(at, 0);
            match self.kind() {
                AccessKind::Load => {}
                AccessKind::Store => {
                    texture.store(at, 0, [0, 1, 2, 3].map(|it| self.data[it][lane]))
                }
                AccessKind::Atomic => {
                    texture.atomic(at, false, |old| self.update(lane, old as u32).into());
                }
            }
            old
        })
    }

    fn on_buffer(&self, index: usize, context: &mut Context) -> [[u32; LANES]; 4] {
        let offsets = self.places[0].map(|word| word.saturating_mul(4));
        let channels = if self.op == RatOp::StoreRaw { self.channels } else { Chan::X.bit() };
        let bytes = &mut context.resources.buffers[index];
        let mut olds = [[0; LANES]; 4];
        for lane in mask::lanes(self.lanes) {
            let offset = offsets[lane] as usize;
            if self.kind() != AccessKind::Store {
                olds[0][lane] = read_word(bytes, offset);
                write_word(bytes, offset, self.update(lane, olds[0][lane]));
                continue;
            }
            for chan in mask::lanes(channels.into()) {
                write_word(bytes, offset.saturating_add(4 * chan), self.data[chan][lane]);
            }
        }
        let size = bytes.len();
        let space = Space::Stored(Storage::Buffer(index as u32));
        let access =
            Access { space, kind: self.kind(), lanes: self.lanes, offsets: &offsets, bytes: 4 };
        report_words(access, channels, size, context);
        olds
    }
}

impl Wave<'_> {
    /// Checks a read of a descriptor's memory, which `is_cached` if it may be answered by a cache
    /// that RATs pass by.
    pub(super) fn check_read(&self, descriptor: Descriptor, is_cached: bool) -> Result<()> {
        match self.rats.find(descriptor) {
            Some(_) if is_cached => {
                Err(self.error("what a RAT wrote is read through a cache that does not see it"))
            }
            Some(written) if !written.is_acknowledged => {
                Err(self.error("what a RAT wrote is read before WAIT_ACK"))
            }
            _ => Ok(()),
        }
    }

    fn note_write(&mut self, descriptor: Descriptor, path: CfOp) -> Result<()> {
        if self.rats.find(descriptor).is_some_and(|earlier| earlier.path != path) {
            return Err(
                self.error("one buffer is written both through the RAT's cache and past it")
            );
        }
        self.rats.written.retain(|earlier| earlier.descriptor != descriptor);
        self.rats.written.push(Written { descriptor, path, is_acknowledged: false });
        Ok(())
    }

    /// The channels of a GPR that `mask` names, which must hold something; the others are zero.
    fn operands(
        &self,
        gpr: u8,
        mask: u8,
        lanes: u64,
        what: &str,
        context: &mut Context,
    ) -> Result<[[u32; LANES]; 4]> {
        let mut values = [[0; LANES]; 4];
        let mut taint = Taint::default();
        for chan in Chan::in_mask(mask) {
            let read = self.read(gpr.into(), chan)?;
            values[chan as usize] = read.bits;
            taint |= read.taint;
        }
        self.require(taint, lanes, what, context).map(|()| values)
    }

    pub(super) fn write_rat(&mut self, rat: &Rat, lanes: u64, context: &mut Context) -> Result<()> {
        let (target, element) =
            self.bound(&self.running.config.rats, "RAT", rat.id, rat.id_index)?;
        let descriptor = descriptor_of(target, element);
        if rat.op.returns() {
            self.check_read(descriptor, false)?;
        }
        if !matches!(rat.op, RatOp::Nop | RatOp::NopRtn) {
            self.note_write(descriptor, rat.write.op)?;
        }

        let is_image = matches!(target, r600::Rat::Image(_));
        let operation = self.rat_operation(rat, is_image, lanes, context)?;
        let bound = resolve(&context.resources, &descriptor, 0);
        let olds = if is_image {
            self.check_image_bounds(&operation, &context.resources.textures[bound.texture])?;
            operation.on_image(bound.texture, context)
        } else {
            operation.on_buffer(bound.buffer, context)
        };
        if rat.op.returns() {
            self.return_results(descriptor, &operation, &olds)?;
        }
        Ok(())
    }

    fn rat_operation(
        &self,
        rat: &Rat,
        is_image: bool,
        lanes: u64,
        context: &mut Context,
    ) -> Result<Operation> {
        let compare = Chan::ALL[self.shader.chip.compare_channel];
        let mut channels = match rat.op {
            RatOp::StoreRaw => rat.write.mask,
            RatOp::StoreTyped if is_image => rat.write.mask,
            RatOp::Nop | RatOp::NopRtn => 0,
            RatOp::CmpxchgInt | RatOp::CmpxchgIntRtn => Chan::X.bit() | compare.bit(),
            _ => Chan::X.bit(),
        };
        // Channel y has the lane's place in the return buffer.
        if rat.op.returns() {
            channels |= Chan::Y.bit();
        }
        let coordinates = if is_image { 0b111 } else { 0b1 };
        let places =
            self.operands(rat.write.index_gpr, coordinates, lanes, "a store's address", context)?;
        let data = self.operands(rat.write.gpr, channels, lanes, "a store", context)?;
        Ok(Operation { op: rat.op, lanes, places, data, channels, compare })
    }

    fn check_image_bounds(&self, operation: &Operation, texture: &Texture) -> Result<()> {
        let is_outside = |lane| texture.visible_levels()[0].index(operation.texel(lane)).is_none();
        if self.shader.chip.needs_image_bounds_checks
            && mask::lanes(operation.lanes).any(is_outside)
        {
            return Err(
                self.error("a RAT operation is outside its image, which this chip does not check")
            );
        }
        Ok(())
    }

    /// Puts what the lanes found into the RAT's return buffer.
    fn return_results(
        &mut self,
        descriptor: Descriptor,
        operation: &Operation,
        olds: &[[u32; LANES]; 4],
    ) -> Result<()> {
        let mut returned = vec![None; LANES];
        for lane in mask::lanes(operation.lanes) {
            let Some(place) = returned.get_mut(operation.data[Chan::Y as usize][lane] as usize)
            else {
                return Err(self.error(
                    "a RAT operation returns into another wave's part of the return buffer",
                ));
            };
            *place = Some([0, 1, 2, 3].map(|chan| olds[chan][lane]));
        }
        self.rats.returned = Some((descriptor, returned));
        self.rats.return_is_unacknowledged = true;
        Ok(())
    }

    /// A fetch from a RAT's return buffer.
    pub(super) fn read_returned(
        &self,
        rat: r600::Rat,
        element: u32,
        index: &Lanes,
        lanes: u64,
    ) -> Result<[Lanes; 4]> {
        if self.rats.return_is_unacknowledged {
            return Err(self.error("a RAT operation's result is read before WAIT_ACK"));
        }
        let buffer = match &self.rats.returned {
            Some((owner, buffer)) if *owner == descriptor_of(rat, element) => &buffer[..],
            _ => &[],
        };
        Ok(gather_lanes(lanes, |lane| match buffer.get(index.bits[lane] as usize) {
            Some(Some(texel)) => texel.map(Word::Known),
            // A helper's atomics are left out, and the source language says that their results are
            // undefined.
            _ if self.valid >> lane & 1 == 0 => [Word::Undefined; 4],
            _ => [Word::Poison; 4],
        }))
    }
}
