//! Image instructions: takes their descriptors apart, and leaves the filtering to
//! `sim`.

use gcn_isa::descriptor::image as field;
use gcn_isa::{Action, AtomicOp, Dim, Image, Reg};
use sim::float::{from_half, to_half};
use sim::mask::{lanes, whole_quads};
use sim::simd::{Lanes, MAX_LANES};
use sim::{AccessKind, Format, Lookups, Numeric, Sampler, Texel, Texture, channels_of};

use super::image_address::{Address, samples, takes_derivatives};
use super::transfer::atomic;
use super::{Core, Outcome, poisoned};
use crate::program::{Op, first_register, registers_of};
use crate::tables::SAMPLER_MARK;

/// What `image_get_resinfo` gives.
fn dimensions(texture: &Texture, dim: Dim, level: u32) -> Texel {
    let [width, height, depth] = texture.size(level);
    let second = if dim == Dim::D1Array { depth } else { height };
    [width, second, depth, texture.visible_levels().len() as u32]
}

/// The four channels of an instruction that has a sampler.
fn filter(
    action: Action,
    image: Image,
    texture: &Texture,
    sampler: &Sampler,
    lookups: &Lookups,
) -> [Lanes; 4] {
    match action {
        Action::Gather => {
            let channel = image.dmask.trailing_zeros() as usize;
            channels_of(lookups.lanes, |lane| {
                texture.gather(sampler, &lookups.of_lane(lane), channel)
            })
        }
        Action::QueryLod => channels_of(lookups.lanes, |lane| {
            let [level, lod] = texture.query_lod(sampler, lookups.lods[lane]);
            [level.to_bits(), lod.to_bits(), 0, 0]
        }),
        _ => texture.sample_wave(sampler, lookups),
    }
}

/// The low 16 bits of a register, as the channel that they store to an image of this format.
fn widen_channel(bits: u32, format: Format) -> u32 {
    match format.numeric {
        Numeric::Sint => bits as i16 as u32,
        Numeric::Uint => bits & 0xffff,
        _ => from_half(bits).to_bits(),
    }
}

/// The fault that GFX8 has in gathers from integer textures.
fn advance_half_a_texel(lookups: &mut Lookups, texture: &Texture) {
    let size = if lookups.unnormalized { [1; 3] } else { texture.size(0) };
    for (coords, extent) in lookups.coords[..2].iter_mut().zip(size) {
        *coords = coords.map(|coord| coord + 0.5 / extent as f32);
    }
}

impl Core<'_, '_> {
    pub(super) fn image(&mut self, op: &Op, mut image: Image) -> Outcome {
        let words = self.descriptor(op.src(0))?;
        let Some(texture) = (field::BASE.get(&words) as usize).checked_sub(1) else {
            // A null descriptor reads as zeros and ignores stores.
            self.write_texels(op, image, &[[0; MAX_LANES]; 4], false, 0);
            return Ok(());
        };
        let type_code = field::TYPE.get(&words);
        let kind = Dim::ALL.into_iter().find(|&dim| field::type_code(dim) == type_code);
        let kind = kind.filter(|_| texture < self.context.resources.textures.len());
        let kind = kind.ok_or("its descriptor is not that of an image")?;
        // On GCN the instruction says only whether the address has a layer.
        if !self.chip.image_instructions_have_dim {
            image.dim = match kind {
                Dim::D1Array if !image.dim.is_layered() => Dim::D1,
                Dim::D2Array if !image.dim.is_layered() => Dim::D2,
                Dim::D2MsaaArray if !image.dim.is_layered() => Dim::D2Msaa,
                _ => kind,
            };
        }
        let registers = self.address_registers(op, image)?;
        match op.info.action {
            Action::Store(_) | Action::Atomic(_) => {
                self.change_texels(op, image, texture, &registers)
            }
            _ => self.read_texels(op, image, texture, &registers),
        }
    }

    /// The VGPRs of the address. On GCN only the descriptor says how many there are.
    fn address_registers(&self, op: &Op, image: Image) -> Outcome<Vec<usize>> {
        if self.chip.max_image_addresses > 1 {
            return Ok(op.instruction.srcs[3..].iter().copied().flat_map(registers_of).collect());
        }
        let first = first_register(op.src(3));
        let end = first + usize::from(image.address_dwords(op.opcode()));
        if end > self.wave.registers.vgprs.len() {
            return Err("its address runs past the wave's registers".to_owned());
        }
        // The decoder could only guess at these registers, so their hazards are checked again.
        let mut access = op.access.clone();
        let vgpr_0 = usize::from(Reg::vgpr(0).0);
        access.reads.insert(vgpr_0 + first..vgpr_0 + end);
        self.check_hazards(&access, self.exec)?;
        Ok((first..end).collect())
    }

    fn poison_in(&self, registers: &[usize]) -> u64 {
        registers.iter().fold(0, |poison, &vgpr| poison | self.wave.registers.vgprs[vgpr].poison)
    }

    /// The index of the instruction's sampler among the context's.
    fn sampler(&self, op: &Op) -> Outcome<usize> {
        if !samples(op) {
            return Ok(0);
        }
        let [_, index, mark, ..] = self.descriptor(op.src(1))?;
        let is_valid =
            mark == SAMPLER_MARK && (index as usize) < self.context.resources.samplers.len();
        if is_valid {
            Ok(index as usize)
        } else {
            Err("its sampler descriptor is not that of a sampler".to_owned())
        }
    }

    fn read_texels(
        &mut self,
        op: &Op,
        image: Image,
        texture: usize,
        registers: &[usize],
    ) -> Outcome {
        let sampler = self.sampler(op)?;
        let poison = self.poison_in(registers);
        let coordinates = &registers[op.info.flags.leading_address_dwords().into()..];
        let varying = &coordinates[..coordinates.len().min(image.dim.gradients().into())];
        if takes_derivatives(op) && whole_quads(self.exec) & self.poison_in(varying) != 0 {
            self.warn(
                "a texture's level of detail depends on a lane that did not \
                 compute the coordinates",
            );
        }
        let number_format = field::NUMBER_FORMAT.get(&self.descriptor(op.src(0))?);
        let is_scaled = matches!(number_format, field::UNSIGNED_SCALED | field::SIGNED_SCALED);
        let is_integer = self.context.resources.textures[texture].format.is_integer() && !is_scaled;

        let mut widened = Vec::new();
        let address = Address::read(op, image, &self.wave.registers.vgprs, registers, &mut widened);
        let context = &mut *self.context;
        let index = texture;
        let texture = &context.resources.textures[index];
        let mut channels = match op.info.action {
            Action::Other => {
                channels_of(self.exec, |lane| dimensions(texture, image.dim, address.level[lane]))
            }
            Action::Load(_) => {
                let channels = channels_of(self.exec, |lane| {
                    let (at, level) = address.texel(lane);
                    texture.fetch(at, level)
                });
                context.note_texels(index, AccessKind::Load, self.exec, |lane| address.texel(lane));
                channels
            }
            action => {
                let filtering = &context.resources.samplers[sampler];
                let mut lookups = Lookups::new(self.exec, image.unorm);
                address.place(op, image, texture, &mut lookups);
                if action == Action::QueryLod || texture.depends_on_lod(filtering) {
                    address.find_lods(op, texture, &mut lookups);
                }
                let gathers = action == Action::Gather;
                if gathers && is_integer && self.chip.shifts_integer_gathers {
                    advance_half_a_texel(&mut lookups, texture);
                }
                let channels = filter(action, image, texture, filtering, &lookups);
                if action != Action::QueryLod {
                    context.note_samples(index, sampler, &lookups, gathers);
                }
                channels
            }
        };
        if is_scaled {
            for bits in channels.as_flattened_mut() {
                *bits = (bits.cast_signed() as f32).to_bits();
            }
        }
        self.write_texels(op, image, &channels, is_integer, poison);
        Ok(())
    }

    /// Writes the channels that `dmask` picks, then a zero for "resident" if that was asked for.
    fn write_texels(
        &mut self,
        op: &Op,
        image: Image,
        channels: &[Lanes; 4],
        is_integer: bool,
        poison: u64,
    ) {
        let picked = if op.info.action == Action::Gather { 15 } else { image.dmask };
        let mut picked = lanes(picked.into()).map(|channel| &channels[channel]);
        let narrow =
            |bits: u32| if is_integer { bits & 0xffff } else { to_half(f32::from_bits(bits)) };
        let zeros = &[0; MAX_LANES];
        for vgpr in &mut self.wave.registers.vgprs[registers_of(op.def(0))] {
            let values = picked.next().unwrap_or(zeros);
            if image.d16 {
                let high = if self.chip.packs_d16 { picked.next().unwrap_or(zeros) } else { zeros };
                let pairs = std::array::from_fn(|at| narrow(values[at]) | narrow(high[at]) << 16);
                vgpr.merge(&pairs, poison, self.exec);
            } else {
                vgpr.merge(values, poison, self.exec);
            }
        }
    }

    /// A store or an atomic.
    fn change_texels(
        &mut self,
        op: &Op,
        image: Image,
        texture: usize,
        registers: &[usize],
    ) -> Outcome {
        let data = registers_of(op.src(2));
        let is_wide_atomic = match op.info.action {
            Action::Atomic(AtomicOp::CompareSwap) => data.len() > 2,
            Action::Atomic(_) => data.len() > 1,
            _ => false,
        };
        if self.poison_in(registers) & self.exec != 0 {
            return Err(poisoned("its address"));
        }
        let vgprs = &self.wave.registers.vgprs;
        let mut channels = [[0; MAX_LANES]; 4];
        let per_register = if image.d16 && self.chip.packs_d16 { 2 } else { 1 };
        let format = self.context.resources.textures[texture].format;
        for (index, channel) in lanes(image.dmask.into()).enumerate() {
            let Some(vgpr) = vgprs[data.clone()].get(index / per_register) else { break };
            self.check_visible_store(self.exec, vgpr.poison)?;
            let shift = 16 * (index % per_register);
            let widen = |bits| if image.d16 { widen_channel(bits >> shift, format) } else { bits };
            channels[channel] = vgpr.values.map(widen);
        }
        let mut widened = Vec::new();
        let address = Address::read(op, image, vgprs, registers, &mut widened);
        let place = |lane| address.texel(lane);
        let is_atomic = matches!(op.info.action, Action::Atomic(_));
        let kind = if is_atomic { AccessKind::Atomic } else { AccessKind::Store };
        self.context.note_texels(texture, kind, self.exec, place);

        let texture = &mut self.context.resources.textures[texture];
        let Action::Atomic(operation) = op.info.action else {
            for lane in lanes(self.exec) {
                let (at, level) = place(lane);
                texture.store(at, level, channels.each_ref().map(|channel| channel[lane]));
            }
            return Ok(());
        };
        let olds = channels_of(self.exec, |lane| {
            let [x, y, z, w] = channels.each_ref().map(|channel| u64::from(channel[lane]));
            let [data, expected] = if is_wide_atomic { [x | y << 32, z | w << 32] } else { [x, y] };
            let update = |old| atomic(operation, old, data, expected, is_wide_atomic);
            let old = texture.atomic(place(lane).0, is_wide_atomic, update);
            [old as u32, (old >> 32) as u32, 0, 0]
        });
        self.write_texels(op, image, &olds, true, 0);
        Ok(())
    }
}
