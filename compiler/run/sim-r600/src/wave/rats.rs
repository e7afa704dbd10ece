//! Random access targets: stores, atomics and reads of storage buffers and images.
//!
//! Here every write reaches memory at once. On the chips it takes time, and passes by the caches
//! that fetches use. So the wave remembers what it has written, and objects to a read that the
//! hardware might answer with older data.

use core_pipeline::executable::r600::{self, Descriptor};
use r600_isa::{CfOp, Chan, Rat, RatOp};
use sim::{Context, Result, Texel, mask};

use super::Wave;
use super::atomics::rat_update;
use super::buffers::{gather_lanes, resolve};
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
        let compare = Chan::ALL[self.shader.chip.compare_channel];
        let mut data_mask = match rat.op {
            RatOp::StoreRaw => rat.write.mask,
            RatOp::StoreTyped if is_image => rat.write.mask,
            RatOp::Nop | RatOp::NopRtn => 0,
            RatOp::CmpxchgInt | RatOp::CmpxchgIntRtn => Chan::X.bit() | compare.bit(),
            _ => Chan::X.bit(),
        };
        // Channel y has the lane's place in the return buffer.
        if rat.op.returns() {
            data_mask |= Chan::Y.bit();
        }
        let coordinates = if is_image { 0b111 } else { 0b1 };
        let places =
            self.operands(rat.write.index_gpr, coordinates, lanes, "a store's address", context)?;
        let data = self.operands(rat.write.gpr, data_mask, lanes, "a store", context)?;

        let bound = resolve(&context.resources, &descriptor, 0);
        let mut returned = vec![None; if rat.op.returns() { LANES } else { 0 }];
        for lane in mask::lanes(lanes) {
            let at = [0, 1, 2].map(|axis| places[axis][lane] as i32);
            let data = [0, 1, 2, 3].map(|chan| data[chan][lane]);
            let update = |old| rat_update(rat.op, old, data[0], data[compare as usize]);
            let old = if is_image {
                let texture = &mut context.resources.textures[bound.texture];
                if self.shader.chip.needs_image_bounds_checks
                    && texture.visible_levels()[0].index(at).is_none()
                {
                    return Err(self.error(
                        "a RAT operation is outside its image, which this chip does not check",
                    ));
                }
                let old = texture.fetch(at, 0);
                match rat.op {
                    RatOp::StoreTyped | RatOp::StoreRaw => texture.store(at, data),
                    RatOp::Nop | RatOp::NopRtn => {}
                    _ => {
                        texture.atomic(at, update);
                    }
                }
                old
            } else {
                let bytes = &mut context.resources.buffers[bound.buffer];
                let offset = (at[0] as u32 as usize).saturating_mul(4);
                let old = read_word(bytes, offset);
                if rat.op == RatOp::StoreRaw {
                    for chan in Chan::in_mask(data_mask) {
                        write_word(
                            bytes,
                            offset.saturating_add(4 * chan as usize),
                            data[chan as usize],
                        );
                    }
                } else {
                    write_word(bytes, offset, update(old));
                }
                [old, 0, 0, 0]
            };
            if rat.op.returns() {
                let trespass = || {
                    self.error(
                        "a RAT operation returns into another wave's part of the return buffer",
                    )
                };
                *returned.get_mut(data[1] as usize).ok_or_else(trespass)? = Some(old);
            }
        }
        if rat.op.returns() {
            self.rats.returned = Some((descriptor, returned));
            self.rats.return_is_unacknowledged = true;
        }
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
