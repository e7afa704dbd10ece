//! Texels by their integer coordinates: storage images, texel fetches and texel buffers; and the queries about them.

use aco::{Instruction, Opcode, Operand, Storage};
use gcn_isa::descriptor::{Bits, buffer, image};
use gcn_isa::{Dim, Fields, Format, Image};
use nir::Intrinsic::*;
use nir::{Access, AluOp, BindingRef};

use super::buffers::Policy;
use super::{Call, Selected, Selector, one};
use crate::abi::DescriptorPart;
use crate::emit::{Address, BufferAccess, Dwords, UNDEFINED};

/// One element of a binding, and the kind of image that the shader takes it for.
#[derive(Clone, Copy)]
pub struct View {
    pub binding: BindingRef,
    pub index: Operand,
    pub dim: nir::Dim,
    pub arrayed: bool,
}

impl View {
    fn is_multisampled(self) -> bool {
        matches!(self.dim, nir::Dim::Ms | nir::Dim::SubpassMs)
    }
}

/// The channels of a texel that something reads, and whether a residency code follows them.
#[derive(Clone, Copy)]
pub struct Channels {
    pub mask: u8,
    /// How many the instruction's result has, read or not.
    count: usize,
    sparse: bool,
}

impl Channels {
    pub fn new(components: u8, read: u16, sparse: bool) -> Self {
        let count = usize::from(components) - usize::from(sparse);
        Self { mask: ((read & ((1 << count) - 1)) as u8).max(1), count, sparse }
    }

    pub fn only(mask: u8) -> Self {
        Self { mask, count: 4, sparse: false }
    }
}

impl Selector<'_> {
    /// How the hardware sees an image. On GFX9 a 1D image is a 2D image of one row.
    pub(super) fn hardware_dim(&self, view: View) -> Dim {
        let (plain, arrayed) = match view.dim {
            nir::Dim::D1 if !self.e.chip().stores_1d_as_2d => (Dim::D1, Dim::D1Array),
            nir::Dim::D3 => (Dim::D3, Dim::D3),
            nir::Dim::Cube => (Dim::Cube, Dim::Cube),
            _ if view.is_multisampled() => (Dim::D2Msaa, Dim::D2MsaaArray),
            _ => (Dim::D2, Dim::D2Array),
        };
        if view.arrayed { arrayed } else { plain }
    }

    /// Gives coordinates or gradients the `row` that a 1D image needs on GFX9.
    pub(super) fn add_row(&self, view: View, mut coordinates: Dwords, row: Operand) -> Dwords {
        if view.dim == nir::Dim::D1 && self.e.chip().stores_1d_as_2d {
            coordinates.insert(1, row);
        }
        coordinates
    }

    pub(super) fn view_descriptor(&mut self, view: View) -> Selected<Operand> {
        let part = if view.dim == nir::Dim::Buffer {
            DescriptorPart::Buffer
        } else {
            DescriptorPart::Image
        };
        self.descriptor(view.binding, view.index, part)
    }

    /// Emits an image or buffer instruction that returns `channels`, and puts each in its place.
    pub(super) fn receive_texel(&mut self, mut instr: Instruction, channels: Channels) -> Dwords {
        let registers = channels.mask.count_ones() as usize + usize::from(channels.sparse);
        if channels.sparse {
            // The hardware leaves the registers alone where a texel is not resident.
            let zeros = self.e.create_vector_in(true, &vec![Operand::ZERO; registers]).into();
            match &mut instr.fields {
                Fields::Image(fields) => (fields.tfe, instr.operands[2]) = (true, zeros),
                Fields::Buffer(fields) => {
                    fields.tfe = true;
                    instr.operands.push(zeros);
                }
                _ => {}
            }
        }
        let mut loaded = self.e.results_of(instr, registers).into_iter();
        let is_there = (0..channels.count)
            .map(|channel| channels.mask >> channel & 1 != 0)
            .chain(channels.sparse.then_some(true));
        is_there
            .map(|there| if there { loaded.next().unwrap_or(UNDEFINED) } else { UNDEFINED })
            .collect()
    }

    pub(super) fn image_access(&mut self, call: Call) -> Selected {
        let indices = call.indices;
        let loads = matches!(call.intrinsic, ImageLoad | ImageSparseLoad);
        let result_bits = call.instr.shape.bits;
        if result_bits == 16
            || loads && result_bits != 32
            || call.find("value").is_some_and(|src| self.function.bits(src) != 32)
        {
            return Err(self.unsupported(
                call.instr.id,
                "an image whose texels are not read or written as 32 bits",
            ));
        }
        let element =
            self.element(call.src("element"), indices.access.contains(Access::NON_UNIFORM));
        self.with_uniform([element], |this, [index]| {
            let mut view = View {
                binding: indices.binding_ref(),
                index,
                dim: indices.dim,
                arrayed: indices.arrayed,
            };
            match call.intrinsic {
                ImageSize => return this.image_size(view, Operand::ZERO, call.read),
                ImageSamples => return this.sample_count(view),
                // The faces of a storage cube are layers.
                _ if view.dim == nir::Dim::Cube => (view.dim, view.arrayed) = (nir::Dim::D2, true),
                _ => {}
            }
            let mut coordinates = this.all(call.src("coord"));
            coordinates.resize(
                usize::from(view.dim.coordinates()) + usize::from(view.arrayed),
                Operand::ZERO,
            );
            let (sample, policy) =
                (this.get(call.src("sample")), this.policy(call, Storage::IMAGE));
            if loads {
                let channels = Channels::new(
                    call.instr.shape.components,
                    call.read,
                    call.intrinsic == ImageSparseLoad,
                );
                let last = if view.is_multisampled() { sample } else { Operand::ZERO };
                return this.fetch_texel(view, coordinates, last, channels, &policy);
            }
            coordinates.extend(view.is_multisampled().then_some(sample));
            this.write_texel(call, view, coordinates, policy)
        })
    }

    /// Reads one texel. `last` is the sample of a multisampled image, and otherwise the mip level.
    pub(super) fn fetch_texel(
        &mut self,
        view: View,
        mut coordinates: Dwords,
        last: Operand,
        mut channels: Channels,
        policy: &Policy,
    ) -> Selected {
        use Opcode::*;
        if view.dim == nir::Dim::Buffer {
            let highest = channels.mask.ilog2();
            channels.mask = (2 << highest) - 1;
            let loads = [
                buffer_load_format_x,
                buffer_load_format_xy,
                buffer_load_format_xyz,
                buffer_load_format_xyzw,
            ];
            let access = self.texel_buffer(view, coordinates[0], policy)?;
            let instr = self.e.buffer_instruction(loads[highest as usize], access, None);
            return Ok(self.receive_texel(instr, channels));
        }
        let has_level = !view.is_multisampled() && last != Operand::ZERO;
        if view.is_multisampled() {
            let fragment = self.fragment_of_sample(view, &coordinates, last);
            coordinates.push(fragment);
        }
        coordinates.extend(has_level.then_some(last));
        let opcode = if has_level { image_load_mip } else { image_load };
        let instr =
            self.texel_instruction(opcode, view, coordinates, Operand::OFF, channels.mask, policy)?;
        Ok(self.receive_texel(instr, channels))
    }

    /// Before GFX11, samples that are equal may share one *fragment*, and the FMASK image says which.
    fn fragment_of_sample(
        &mut self,
        view: View,
        coordinates: &[Operand],
        sample: Operand,
    ) -> Operand {
        const EACH_SAMPLE_ITS_OWN: u32 = 0x7654_3210;
        let Some(fmask) =
            self.resources.load_descriptor(self.e, view.binding, view.index, DescriptorPart::Fmask)
        else {
            return sample;
        };
        let dim = if view.arrayed { Dim::D2Array } else { Dim::D2 };
        let fields = Image { dmask: 1, dim, unorm: true, ..Image::default() };
        let stored = self.e.results_of(
            image_instruction(
                Opcode::image_load,
                [fmask, Operand::OFF, Operand::OFF],
                coordinates,
                fields,
            ),
            1,
        );
        let format_word = self.e.extract(fmask, 1, 1);
        let has_fmask = self.e.alu(AluOp::Ine, &[format_word, Operand::ZERO]);
        let table = self.e.select(has_fmask, stored[0], EACH_SAMPLE_ITS_OWN.into());
        let position = self.e.shl(sample, 2);
        self.e.alu(AluOp::Ubfe, &[table, position, 3.into()])
    }

    fn write_texel(
        &mut self,
        call: Call,
        view: View,
        coordinates: Dwords,
        policy: Policy,
    ) -> Selected {
        let is_buffer = view.dim == nir::Dim::Buffer;
        if call.intrinsic == ImageStore {
            let mut texel = self.all(call.src("value"));
            texel.resize(4, Operand::ZERO);
            let data = self.e.join_in_vgprs(&texel);
            let instr = if is_buffer {
                let access = self.texel_buffer(view, coordinates[0], &policy)?;
                self.e.buffer_instruction(Opcode::buffer_store_format_xyzw, access, Some(data))
            } else {
                self.texel_instruction(Opcode::image_store, view, coordinates, data, 0xf, &policy)?
            };
            self.e.emit(instr);
            return Ok(Dwords::new());
        }
        if is_buffer {
            let access = self.texel_buffer(view, coordinates[0], &policy)?;
            return self.buffer_atomic(call, access);
        }
        let atomic = self.atomic(call, Format::Mimg)?;
        let (data, policy) =
            (self.e.join_in_vgprs(&atomic.data()), Policy { cache: atomic.cache(), ..policy });
        let instr = self.texel_instruction(
            atomic.opcode,
            view,
            coordinates,
            data,
            (1 << data.size()) - 1,
            &policy,
        )?;
        Ok(self.finish_atomic(&atomic, instr, data.size()))
    }

    fn texel_buffer(
        &mut self,
        view: View,
        index: Operand,
        policy: &Policy,
    ) -> Selected<BufferAccess> {
        let Policy { cache, storage, attributes } = *policy;
        let plain = BufferAccess::new(self.view_descriptor(view)?, Address::fixed(0));
        Ok(BufferAccess { index: Some(index), cache, storage, attributes, ..plain })
    }

    fn texel_instruction(
        &mut self,
        opcode: Opcode,
        view: View,
        coordinates: Dwords,
        data: Operand,
        dmask: u8,
        policy: &Policy,
    ) -> Selected<Instruction> {
        let (descriptor, coordinates) =
            (self.view_descriptor(view)?, self.add_row(view, coordinates, Operand::ZERO));
        let fields = Image {
            dmask,
            dim: self.hardware_dim(view),
            unorm: true,
            cache: policy.cache,
            ..Image::default()
        };
        let instr =
            image_instruction(opcode, [descriptor, Operand::OFF, data], &coordinates, fields);
        Ok(instr.with_storage(policy.storage).with(policy.attributes))
    }

    pub(super) fn descriptor_field(&mut self, descriptor: Operand, bits: Bits) -> Operand {
        let word = self.e.extract(descriptor, bits.dword.into(), 1);
        self.e.field(word, bits.first.into(), bits.width.into())
    }

    /// Some of a level's width, height, depth or layers, and the number of levels.
    pub(super) fn resource_info(&mut self, view: View, level: Operand, mask: u8) -> Selected {
        let fields = Image { dmask: mask, dim: self.hardware_dim(view), ..Image::default() };
        let resources = [self.view_descriptor(view)?, Operand::OFF, Operand::OFF];
        Ok(self.receive_texel(
            image_instruction(Opcode::image_get_resinfo, resources, &[level], fields),
            Channels::only(mask),
        ))
    }

    pub(super) fn image_size(&mut self, view: View, level: Operand, read: u16) -> Selected {
        if view.dim == nir::Dim::Buffer {
            return self.texel_buffer_size(view).map(one);
        }
        let has_row = view.dim == nir::Dim::D1 && self.e.chip().stores_1d_as_2d;
        let read = (read as u8).max(1);
        let mut size = self.resource_info(
            view,
            level,
            if has_row { read & 1 | (read & 2) << 1 } else { read },
        )?;
        if has_row {
            size.remove(1);
        }
        if view.dim == nir::Dim::Cube && !size[2].is_undefined() {
            size[2] = self.e.divide(size[2], 6);
        }
        Ok(size)
    }

    fn texel_buffer_size(&mut self, view: View) -> Selected<Operand> {
        let descriptor = self.view_descriptor(view)?;
        let records = self.descriptor_field(descriptor, buffer::NUM_RECORDS);
        if !self.e.chip().buffer_records_are_bytes {
            return Ok(records);
        }
        // GFX8 counts bytes. A texel's size is a power of two, or three times one.
        let stride = self.descriptor_field(descriptor, buffer::STRIDE);
        let twos = self.e.alu(AluOp::FindLsb, &[stride]);
        let [count, odd_factor] =
            [records, stride].map(|value| self.e.alu(AluOp::Ushr, &[value, twos]));
        let (third, has_three) =
            (self.e.divide(count, 3), self.e.alu(AluOp::Ieq, &[odd_factor, 3.into()]));
        Ok(self.e.select(has_three, third, count))
    }

    pub(super) fn sample_count(&mut self, view: View) -> Selected {
        let descriptor = self.view_descriptor(view)?;
        let logarithm = self.descriptor_field(descriptor, image::LAST_LEVEL);
        Ok(one(self.e.alu(AluOp::Ishl, &[1.into(), logarithm])))
    }
}

/// `leading` are the image's descriptor, the sampler's, and the data.
pub fn image_instruction(
    opcode: Opcode,
    leading: [Operand; 3],
    address: &[Operand],
    fields: Image,
) -> Instruction {
    let mut instr = Instruction::new(opcode, &leading).with_fields(Fields::Image(fields));
    instr.operands.extend(address.iter().copied());
    instr
}
