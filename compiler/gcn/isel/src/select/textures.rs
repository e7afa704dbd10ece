//! Sampling: builds the address of an image instruction, whose opcode says what that address holds.

use aco::{Attributes, Opcode, Operand, Storage};
use gcn_isa::{Action, Cache, Flags, Format, Image, Valu};
use nir::{AluOp, BaseType, Dim, Instr, Tex, TexOp, TexSrc};

use super::buffers::Policy;
use super::images::{Channels, View, image_instruction};
use super::{Selected, Selector, one};
use crate::abi::DescriptorPart;
use crate::emit::{Dwords, memory_opcode};

/// 0.5 as a 16-bit float.
const HALF_OF_ONE: u32 = 0x3800;

const READ_ONLY: Policy =
    Policy { cache: Cache::PLAIN, storage: Storage::empty(), attributes: Attributes::empty() };

impl Selector<'_> {
    pub(super) fn texture(&mut self, tex: &Tex, instr: &Instr, read: u16) -> Selected {
        let index = tex.src(instr, TexSrc::TextureIndex).filter(|_| instr.shape.bits < 64);
        let Some(index) = index else {
            return Err(self.unsupported(instr.id, "a texture that gives 64-bit values"));
        };
        let view = View {
            binding: tex.texture,
            index: Operand::ZERO,
            dim: tex.dim,
            arrayed: tex.arrayed,
            a16: self.has_halves(tex, instr, TexSrc::Coord),
        };
        let channels = Channels::new(instr.shape, read, tex.sparse);
        if tex.op.needs_sampler() {
            return self.sample(tex, instr, view, channels);
        }
        let part = |role| tex.src(instr, role).map(|src| self.operands(src));
        let coordinates = part(TexSrc::Coord).unwrap_or_default();
        let sample_or_level = part(TexSrc::MsIndex).or(part(TexSrc::Lod));
        let last = sample_or_level.map_or(Operand::ZERO, |value| value[0]);
        self.with_uniform([self.element(index, tex.texture_non_uniform)], |this, [index]| {
            let view = View { index, ..view };
            match tex.op {
                TexOp::Txs => this.image_size(view, last, read),
                TexOp::QueryLevels => Ok(one(this.resource_info(view, Operand::ZERO, 0b1000)?[3])),
                TexOp::TextureSamples => this.sample_count(view),
                _ => this.fetch_texel(view, coordinates, last, channels, &READ_ONLY),
            }
        })
    }

    fn has_halves(&self, tex: &Tex, instr: &Instr, role: TexSrc) -> bool {
        tex.src(instr, role).is_some_and(|src| self.function.bits(src) == 16)
    }

    fn sample(&mut self, tex: &Tex, instr: &Instr, view: View, mut channels: Channels) -> Selected {
        let names_level = tex.has(TexSrc::Lod) || tex.has(TexSrc::Bias);
        if tex.op == TexOp::Tg4 && names_level && !self.e.chip().gathers_at_any_level {
            return Err(self.chip_lacks(instr.id, "gathers with a level of detail or a bias"));
        }
        let element = |role, non_uniform| {
            self.element(tex.src(instr, role).unwrap_or(instr.srcs[0]), non_uniform)
        };
        let image_element = element(TexSrc::TextureIndex, tex.texture_non_uniform);
        let sampler_element = element(TexSrc::SamplerIndex, tex.sampler_non_uniform);
        // The address is made outside any waterfall loop, since derivatives read it from lanes that
        // are not being served.
        let (flags, mut address) = self.sample_address(tex, instr, view);
        // See `integer_gathers.rs`, which still has to change the address of such a gather.
        let is_shifted = tex.op == TexOp::Tg4
            && tex.dest_type != BaseType::Float
            && self.e.chip().shifts_integer_gathers;
        if !is_shifted {
            address = self.address_in_vgprs(address);
        }
        let (action, dmask) = match tex.op {
            TexOp::Tg4 => {
                // A gather returns four texels, and its mask says which channel of them.
                channels.mask = 0xf;
                (Action::Gather, if tex.has(TexSrc::Comparator) { 1 } else { 1 << tex.component })
            }
            TexOp::Lod => (Action::QueryLod, channels.mask),
            _ => (Action::Sample, channels.mask),
        };
        let opcode = memory_opcode(Format::Mimg, action, flags).ok_or_else(|| {
            self.chip_lacks(instr.id, "image instruction for this combination of sampling options")
        })?;
        let fields =
            Image { dmask, dim: self.hardware_dim(view), a16: view.a16, ..Image::default() };
        // A sampler that all lanes share need not be loaded again on each turn of the loop.
        let mut shared_sampler = None;
        if image_element.varies && !sampler_element.varies {
            let index = self.e.as_uniform(sampler_element.index);
            shared_sampler = Some(self.descriptor(tex.sampler, index, DescriptorPart::Sampler)?);
        }
        self.with_uniform([image_element, sampler_element], |this, [index, sampler_index]| {
            let view = View { index, ..view };
            let image = this.view_descriptor(view)?;
            let sampler = match shared_sampler {
                Some(sampler) => sampler,
                None => this.descriptor(tex.sampler, sampler_index, DescriptorPart::Sampler)?,
            };
            let instruction = |image, address: &[Operand]| {
                image_instruction(opcode, [image, sampler, Operand::OFF], address, fields)
            };
            if !is_shifted {
                return Ok(this.receive_texel(instruction(image, &address), channels));
            }
            let mut address = address.clone();
            let place = &mut address[usize::from(flags.leading_address_dwords())..][..2];
            let gather =
                this.prepare_integer_gather(view, [image, sampler], tex.dest_type, place)?;
            let address = this.address_in_vgprs(address);
            let result = this.receive_texel(instruction(gather.image, &address), channels);
            Ok(this.finish_integer_gather(&gather, result))
        })
    }

    /// Older chips want the address in consecutive VGPRs; newer ones can name each on its own.
    fn address_in_vgprs(&mut self, address: Dwords) -> Dwords {
        if self.e.chip().max_image_addresses == 1 {
            return one(self.e.join_in_vgprs(&address));
        }
        address.into_iter().map(|part| self.e.as_vgpr(part).into()).collect()
    }

    /// The address's dwords in the hardware's order, and the flags of the opcode that takes them.
    fn sample_address(&mut self, tex: &Tex, instr: &Instr, view: View) -> (Flags, Dwords) {
        const ORDER: [(TexSrc, Flags); 8] = [
            (TexSrc::Offset, Flags::OFFSET),
            (TexSrc::Bias, Flags::BIAS),
            (TexSrc::Comparator, Flags::COMPARE),
            (TexSrc::Ddx, Flags::GRADIENTS),
            (TexSrc::Ddy, Flags::GRADIENTS),
            (TexSrc::Coord, Flags::empty()),
            (TexSrc::Lod, Flags::LOD),
            (TexSrc::MinLod, Flags::MIN_LOD),
        ];
        let mut flags = Flags::empty();
        let mut address = Dwords::new();
        // The coordinates and the level after them, which as halves are packed without a gap.
        let mut tail = Dwords::new();
        for (role, flag) in ORDER {
            let Some(values) = tex.src(instr, role).map(|src| self.operands(src)) else { continue };
            // There are opcodes without these parts, which save a VGPR.
            let is_zero = values.iter().all(|&value| value == Operand::ZERO);
            if is_zero && matches!(role, TexSrc::Offset | TexSrc::Bias | TexSrc::Lod) {
                continue;
            }
            flags |= flag;
            match role {
                TexSrc::Offset => address.push(self.pack_offsets(&values)),
                TexSrc::Ddx | TexSrc::Ddy => {
                    let mut gradient = self.add_row(view, values, Operand::ZERO);
                    if self.has_halves(tex, instr, role) {
                        flags |= Flags::G16;
                        gradient = self.pack_in_pairs(&gradient);
                    }
                    address.extend(gradient);
                }
                TexSrc::Coord => {
                    tail = self.sample_coordinates(view, values, self.has_whole_layer(tex, instr));
                }
                TexSrc::Lod | TexSrc::MinLod => tail.extend(values),
                _ => address.extend(values),
            }
        }
        address.extend(if view.a16 { self.pack_in_pairs(&tail) } else { tail });
        if !tex.takes_derivatives() && !flags.intersects(Flags::LOD | Flags::GRADIENTS) {
            flags |= Flags::LOD_ZERO;
        }
        (flags, address)
    }

    /// Six bits of each offset, a byte apart.
    fn pack_offsets(&mut self, offsets: &[Operand]) -> Operand {
        let mut packed = Operand::ZERO;
        for (&offset, position) in offsets.iter().zip([0, 8, 16]) {
            let bits = self.e.and(offset, 0x3f);
            let placed = self.e.shl(bits, position);
            packed = self.e.or(placed, packed);
        }
        packed
    }

    /// Whether the last coordinate is known to be a whole number, as when it was converted from an
    /// integer.
    fn has_whole_layer(&self, tex: &Tex, instr: &Instr) -> bool {
        use AluOp::*;
        let Some(coordinates) = tex.src(instr, TexSrc::Coord) else { return false };
        let last = self.function.chase(coordinates.channel(coordinates.components - 1));
        matches!(self.function[last.value].alu(), Some(I2f32 | U2f32 | Ffloor | FroundEven))
    }

    fn sample_coordinates(
        &mut self,
        view: View,
        mut coordinates: Dwords,
        has_whole_layer: bool,
    ) -> Dwords {
        let dimensions = usize::from(view.dim.coordinates());
        // The hardware would truncate the layer. A query for the level of detail has none.
        let layer = match coordinates.get(dimensions) {
            Some(&layer) if has_whole_layer => layer,
            Some(&layer) if view.a16 => self.e.valu(Opcode::v_rndne_f16, &[layer]),
            Some(&layer) => self.e.alu(AluOp::FroundEven, &[layer]),
            None => Operand::ZERO,
        };
        coordinates.truncate(dimensions);
        if view.dim == Dim::Cube {
            return self.cube_coordinates(&coordinates, layer);
        }
        if view.arrayed {
            coordinates.push(layer);
        }
        let middle_of_row = if view.a16 { HALF_OF_ONE.into() } else { Operand::f32(0.5) };
        self.add_row(view, coordinates, middle_of_row)
    }

    /// A direction as the hardware takes it: a place from 1 to 2 on a face, and the face plus eight
    /// times the layer.
    fn cube_coordinates(&mut self, direction: &[Operand], mut layer: Operand) -> Dwords {
        use Opcode::*;
        let e = &mut *self.e;
        let [s, t, major, mut face] = [v_cubesc_f32, v_cubetc_f32, v_cubema_f32, v_cubeid_f32]
            .map(|opcode| e.valu(opcode, direction));
        // `major` is twice the longest component, so `s` and `t` over it run from -0.5 to 0.5.
        let scale = e.valu_with(v_rcp_f32, &[major], Valu { abs: 1, ..Valu::default() });
        let [s, t] =
            [s, t].map(|coordinate| e.multiply_add([coordinate, scale, Operand::f32(1.5)]));
        if layer != Operand::ZERO {
            // GFX8 clamps the sum, which for a negative layer would change the face.
            if e.chip().clamps_cube_layer_with_face {
                layer = e.alu(AluOp::Fmax, &[Operand::ZERO, layer]);
            }
            face = e.multiply_add([layer, Operand::f32(8.0), face]);
        }
        Dwords::from_slice(&[s, t, face])
    }
}
