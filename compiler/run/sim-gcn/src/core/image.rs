//! Image instructions: takes their addresses and descriptors apart, and leaves the filtering to
//! `sim`.

use gcn_isa::descriptor::image as field;
use gcn_isa::{Action, AtomicOp, Dim, Flags, Image, Opcode, Reg};
use half::f16;
use sim::mask::{lanes, whole_quads};
use sim::{Lookup, Sampler, Texel, Texture};

use super::kernels::{bit_field, half};
use super::transfer::atomic;
use super::{Core, Outcome, not_emulated, poisoned};
use crate::program::{Op, first_register, registers_of};
use crate::registers::{MAX_LANES, Vector, Word};
use crate::tables::SAMPLER_MARK;

/// One lane's address.
#[derive(Clone, Copy, Default)]
struct Address {
    offsets: u32,
    bias: f32,
    reference: Option<f32>,
    gradients: [[f32; 3]; 2],
    /// Floats for sampling, else integers: x, y, and z or the layer.
    coordinates: [u32; 3],
    /// An explicit level, or the lowest one allowed.
    level: u32,
}

impl Address {
    fn read(op: &Op, image: Image, vgprs: &[Vector], registers: &[usize], lane: usize) -> Address {
        let mut words = registers.iter().map(|&vgpr| vgprs[vgpr].values[lane]);
        let mut next_if = |flag: Flags| if op.has(flag) { words.next() } else { None };
        let mut address = Address {
            offsets: next_if(Flags::OFFSET).unwrap_or(0),
            bias: next_if(Flags::BIAS).map_or(0.0, if image.a16 { half } else { f32::from_bits }),
            reference: next_if(Flags::COMPARE).map(f32::from_bits),
            ..Address::default()
        };
        if op.has(Flags::GRADIENTS) {
            let components =
                address.gradients.iter_mut().flat_map(|it| &mut it[..image.dim.gradients().into()]);
            for (component, word) in components.zip(words.by_ref()) {
                *component = f32::from_bits(word);
            }
        }
        // The coordinates and then the level, which with `a16` come two to a register.
        let widen = |bits: u32| if samples(op) { half(bits).to_bits() } else { bits as i16 as u32 };
        let mut rest = [0; 10];
        for (index, word) in words.enumerate() {
            if image.a16 {
                rest[2 * index] = widen(word);
                rest[2 * index + 1] = widen(word >> 16);
            } else {
                rest[index] = word;
            }
        }
        let [x, y, z, ..] = rest;
        (address.coordinates, address.level) = match image.dim {
            _ if op.opcode() == Opcode::image_get_resinfo => ([0; 3], x),
            Dim::D1 => ([x, 0, 0], y),
            Dim::D1Array => ([x, 0, y], z),
            Dim::D2 => ([x, y, 0], z),
            // All the samples of a texel hold one value.
            Dim::D2Msaa => ([x, y, 0], 0),
            Dim::D2MsaaArray => ([x, y, z], 0),
            Dim::D3 | Dim::Cube | Dim::D2Array => ([x, y, z], rest[3]),
        };
        address
    }

    /// The fault that GFX8 has in gathers from integer textures.
    fn advance_half_a_texel(&mut self, size: [u32; 3]) {
        for (bits, extent) in self.coordinates[..2].iter_mut().zip(size) {
            *bits = (f32::from_bits(*bits) + 0.5 / extent as f32).to_bits();
        }
    }

    fn lookup(&self, image: Image, lod: f32) -> Lookup {
        let mut coord = self.coordinates.map(f32::from_bits);
        let mut layer = if image.dim.is_layered() { coord[2].round_ties_even() as i32 } else { 0 };
        if image.dim == Dim::Cube {
            // A face runs from 1 to 2, and each cube takes eight layers.
            coord = coord.map(|coordinate| coordinate - 1.0);
            layer = (layer >> 3) * 6 + (layer & 7);
        }
        let offset = [0, 8, 16].map(|first| bit_field(self.offsets.into(), first, 6, true) as i32);
        Lookup { coord, unnormalized: image.unorm, layer, lod, offset, reference: self.reference }
    }
}

fn samples(op: &Op) -> bool {
    matches!(op.info.action, Action::Sample | Action::Gather | Action::QueryLod)
}

fn takes_derivatives(op: &Op) -> bool {
    samples(op)
        && op.info.action != Action::Gather
        && !op.has(Flags::LOD | Flags::LOD_ZERO | Flags::GRADIENTS)
}

/// What `image_get_resinfo` gives.
fn dimensions(texture: &Texture, dim: Dim, level: u32) -> Texel {
    let [width, height, depth] = texture.size(level);
    let second = if dim == Dim::D1Array { depth } else { height };
    [width, second, depth, texture.visible_levels().len() as u32]
}

/// `quad` holds the addresses of the lane's quad, and `place` is its own among them.
fn sample(
    op: &Op,
    image: Image,
    texture: &Texture,
    sampler: &Sampler,
    quad: &[Address; 4],
    place: usize,
) -> Texel {
    let address = &quad[place];
    let change = |to: usize| {
        [0, 1, 2].map(|axis| {
            f32::from_bits(quad[to].coordinates[axis]) - f32::from_bits(quad[0].coordinates[axis])
        })
    };
    let mut lod = if op.has(Flags::LOD) {
        f32::from_bits(address.level)
    } else if op.has(Flags::GRADIENTS) {
        texture.lod(address.gradients[0], address.gradients[1], image.unorm)
    } else if takes_derivatives(op) {
        // Lane 1 is to the right of lane 0, and lane 2 below it.
        texture.lod(change(1), change(2), image.unorm) + address.bias
    } else {
        0.0
    };
    if op.has(Flags::MIN_LOD) {
        lod = lod.max(f32::from_bits(address.level));
    }
    let mut lookup = address.lookup(image, lod);
    let layers = texture.size(0)[2] as i32;
    // Beyond either end of an array of cubes lies the same face of the nearest cube.
    if image.dim == Dim::Cube && layers >= 6 && !(0..layers).contains(&lookup.layer) {
        lookup.layer = lookup.layer.rem_euclid(6) + if lookup.layer < 0 { 0 } else { layers - 6 };
    }
    match op.info.action {
        Action::Gather => texture.gather(sampler, &lookup, image.dmask.trailing_zeros() as usize),
        Action::QueryLod => {
            let [level, lod] = texture.query_lod(sampler, lod);
            [level.to_bits(), lod.to_bits(), 0, 0]
        }
        _ => texture.sample(sampler, &lookup),
    }
}

impl Core<'_, '_> {
    pub(super) fn image(&mut self, op: &Op, mut image: Image) -> Outcome {
        let words = self.descriptor(op.src(0))?;
        let Some(texture) = (field::BASE.get(&words) as usize).checked_sub(1) else {
            // A null descriptor reads as zeros and ignores stores.
            for lane in lanes(self.exec) {
                self.write_texel(op, image, lane, [0; 4], false, false);
            }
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
        // A quad at a time, since a lane's level of detail depends on its neighbours' coordinates.
        for first in (0..MAX_LANES).step_by(4) {
            let active = self.exec >> first & 15;
            if active == 0 {
                continue;
            }
            let mut quad = [0, 1, 2, 3].map(|place| {
                Address::read(op, image, &self.wave.registers.vgprs, registers, first + place)
            });
            if is_integer && op.info.action == Action::Gather && self.chip.shifts_integer_gathers {
                let size = if image.unorm {
                    [1; 3]
                } else {
                    self.context.resources.textures[texture].size(0)
                };
                for address in &mut quad {
                    address.advance_half_a_texel(size);
                }
            }
            for place in lanes(active) {
                let resources = &self.context.resources;
                let texture = &resources.textures[texture];
                let address = &quad[place];
                let texel = match op.info.action {
                    Action::Load(_) => {
                        texture.fetch(address.coordinates.map(u32::cast_signed), address.level)
                    }
                    Action::Other => dimensions(texture, image.dim, address.level),
                    _ => sample(op, image, texture, &resources.samplers[sampler], &quad, place),
                };
                let texel = if is_scaled {
                    texel.map(|bits| (bits.cast_signed() as f32).to_bits())
                } else {
                    texel
                };
                let lane = first + place;
                self.write_texel(op, image, lane, texel, is_integer, poison >> lane & 1 != 0);
            }
        }
        Ok(())
    }

    /// Writes the channels that `dmask` picks, then a zero for "resident" if that was asked for.
    fn write_texel(
        &mut self,
        op: &Op,
        image: Image,
        lane: usize,
        texel: Texel,
        is_integer: bool,
        poison: bool,
    ) {
        let channels = if op.info.action == Action::Gather { 15 } else { image.dmask };
        let mut words = [0; 5];
        for (index, channel) in lanes(channels.into()).enumerate() {
            let narrow = || {
                if is_integer {
                    texel[channel] & 0xffff
                } else {
                    f16::from_f32(f32::from_bits(texel[channel])).to_bits().into()
                }
            };
            match (image.d16, self.chip.packs_d16) {
                (false, _) => words[index] = texel[channel],
                (true, false) => words[index] = narrow(),
                (true, true) => words[index / 2] |= narrow() << (index % 2 * 16),
            }
        }
        for (vgpr, value) in
            self.wave.registers.vgprs[registers_of(op.def(0))].iter_mut().zip(words)
        {
            vgpr.set(lane, Word { value, poison });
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
        if image.d16 || is_wide_atomic {
            return Err(not_emulated());
        }
        if self.poison_in(registers) & self.exec != 0 {
            return Err(poisoned("its address"));
        }
        for lane in lanes(self.exec) {
            let vgprs = &self.wave.registers.vgprs;
            let at =
                Address::read(op, image, vgprs, registers, lane).coordinates.map(u32::cast_signed);
            let mut texel = [0; 4];
            for (channel, vgpr) in lanes(image.dmask.into()).zip(&vgprs[data.clone()]) {
                self.check_visible_store(lane, vgpr.get(lane).poison)?;
                texel[channel] = vgpr.values[lane];
            }
            let texture = &mut self.context.resources.textures[texture];
            if let Action::Atomic(operation) = op.info.action {
                let old = texture.atomic(at, |old| {
                    atomic(operation, old.into(), texel[0].into(), texel[1].into(), false) as u32
                });
                self.write_texel(op, image, lane, [old, 0, 0, 0], true, false);
            } else {
                texture.store(at, texel);
            }
        }
        Ok(())
    }
}
