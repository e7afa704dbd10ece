//! Texels by their integer coordinates: storage images, texel fetches and texel buffers.

use aco::{Instruction, Opcode, Operand, Storage};
use gcn_isa::{Dim, Fields, Format, Image};
use nir::Intrinsic::*;
use nir::{AluOp, BindingRef, Shape};

use super::buffers::Policy;
use super::{Call, Selected, Selector, one};
use crate::abi::DescriptorPart;
use crate::emit::{Address, BufferAccess, Dwords, UNDEFINED};

/// The fragment mask of an image that is not compressed.
const EACH_SAMPLE_ITS_OWN: u32 = 0x7654_3210;

/// One element of a binding, and the kind of image that the shader takes it for.
#[derive(Clone, Copy)]
pub struct View {
    pub binding: BindingRef,
    pub index: Operand,
    pub dim: nir::Dim,
    pub arrayed: bool,
    /// Its coordinates have 16 bits each.
    pub a16: bool,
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
    /// Each has 16 bits, and two share a register.
    d16: bool,
}

impl Channels {
    pub fn new(shape: Shape, read: u16, sparse: bool) -> Self {
        let count = usize::from(shape.components) - usize::from(sparse);
        let read = read & ((1 << count) - 1);
        // An image instruction returns at least one channel.
        Self { mask: (read as u8).max(1), count, sparse, d16: shape.bits == 16 }
    }

    pub fn only(mask: u8) -> Self {
        Self { mask, count: 4, sparse: false, d16: false }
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

    /// 16-bit values, two to a dword. An odd one at the end has a dword to itself.
    pub(super) fn pack_in_pairs(&mut self, halves: &[Operand]) -> Dwords {
        let pack = |pair: &[Operand]| match *pair {
            [low, high] => self.pack(low, high),
            _ => pair[0],
        };
        halves.chunks(2).map(pack).collect()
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
        let mut registers = channels.mask.count_ones() as usize + usize::from(channels.sparse);
        if channels.d16
            && let Fields::Image(fields) = &mut instr.fields
        {
            fields.d16 = true;
            registers = registers.div_ceil(2);
        }
        if channels.sparse {
            // The hardware leaves the registers alone where a texel is not resident.
            let zeros = self.e.create_vector_in(true, &vec![Operand::ZERO; registers]).into();
            match &mut instr.fields {
                Fields::Image(fields) => {
                    fields.tfe = true;
                    instr.operands[2] = zeros;
                }
                Fields::Buffer(fields) => {
                    fields.tfe = true;
                    instr.operands.push(zeros);
                }
                _ => {}
            }
        }
        // The channels that were asked for come without gaps, and then the residency code.
        let mut loaded = self.e.results_of(instr, registers);
        if channels.d16 {
            loaded = loaded.into_iter().flat_map(|dword| self.halves(dword)).collect();
        }
        let mut loaded = loaded.into_iter();
        let mut texel = Dwords::new();
        for channel in 0..channels.count {
            let value = if channels.mask >> channel & 1 != 0 { loaded.next() } else { None };
            texel.push(value.unwrap_or(UNDEFINED));
        }
        if channels.sparse {
            texel.push(loaded.next().unwrap_or(UNDEFINED));
        }
        texel
    }

    /// An intrinsic on a storage image.
    pub(super) fn image_access(&mut self, call: Call) -> Selected {
        let stored_bits = call.find("value").map(|src| self.function.bits(src));
        if is_load(call) && call.instr.shape.bits == 64 || stored_bits == Some(64) {
            return Err(self.unsupported(call.instr.id, "an image whose texels have 64 bits"));
        }
        let a16 = call.find("coord").is_some_and(|src| self.function.bits(src) == 16);
        let indices = call.indices;
        self.with_uniform([self.element_of(call)], |this, [index]| {
            let binding = indices.binding_ref();
            let view = View { binding, index, dim: indices.dim, arrayed: indices.arrayed, a16 };
            match call.intrinsic {
                ImageSize => this.image_size(view, Operand::ZERO, call.read),
                ImageSamples => this.sample_count(view),
                _ => this.texel_access(call, view),
            }
        })
    }

    fn texel_access(&mut self, call: Call, mut view: View) -> Selected {
        // The faces of a storage cube are layers.
        if view.dim == nir::Dim::Cube {
            view = View { dim: nir::Dim::D2, arrayed: true, ..view };
        }
        let mut coordinates = self.operands(call.src("coord"));
        let count = usize::from(view.dim.coordinates()) + usize::from(view.arrayed);
        coordinates.resize(count, Operand::ZERO);
        if call.intrinsic == ImageFragmentMask {
            let mask = self.fragment_mask(view, &coordinates);
            return Ok(one(mask.unwrap_or(EACH_SAMPLE_ITS_OWN.into())));
        }
        // Without multisampling, this is the mip level.
        let sample = self.operand(call.src("sample"));
        let policy = self.policy(call, Storage::IMAGE);
        if call.intrinsic == ImageFragmentLoad {
            // The address of a multisampled image ends with a fragment, not a sample.
            coordinates.push(sample);
            let channels = Channels::new(call.instr.shape, call.read, false);
            let (opcode, mask) = (Opcode::image_load, channels.mask);
            let instr =
                self.texel_instruction(opcode, view, coordinates, Operand::OFF, mask, &policy)?;
            return Ok(self.receive_texel(instr, channels));
        }
        if is_load(call) {
            let is_sparse = call.intrinsic == ImageSparseLoad;
            let channels = Channels::new(call.instr.shape, call.read, is_sparse);
            return self.fetch_texel(view, coordinates, sample, channels, &policy);
        }
        if view.is_multisampled() {
            coordinates.push(sample);
        }
        self.write_texel(call, view, coordinates, policy)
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
            // A buffer instruction can leave out only the last channels.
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
        let mut opcode = image_load;
        if view.is_multisampled() {
            let fragment = self.fragment_of_sample(view, &coordinates, last);
            coordinates.push(fragment);
        } else if last != Operand::ZERO {
            opcode = image_load_mip;
            coordinates.push(last);
        }
        let instr =
            self.texel_instruction(opcode, view, coordinates, Operand::OFF, channels.mask, policy)?;
        Ok(self.receive_texel(instr, channels))
    }

    /// Before GFX11, samples that are equal may share one *fragment*, and the FMASK image says
    /// which.
    fn fragment_of_sample(
        &mut self,
        view: View,
        coordinates: &[Operand],
        sample: Operand,
    ) -> Operand {
        let Some(table) = self.fragment_mask(view, coordinates) else { return sample };
        // The table has four bits for each sample, of which three number the fragment.
        let position = self.e.shl(sample, 2);
        self.e.alu(AluOp::Ubfe, &[table, position, 3.into()])
    }

    /// `None` if this kind of descriptor has no FMASK.
    fn fragment_mask(&mut self, view: View, coordinates: &[Operand]) -> Option<Operand> {
        let part = DescriptorPart::Fmask;
        let fmask = self.resources.load_descriptor(self.e, view.binding, view.index, part)?;
        let dim = if view.arrayed { Dim::D2Array } else { Dim::D2 };
        let fields = Image { dmask: 1, dim, unorm: true, ..Image::default() };
        let resources = [fmask, Operand::OFF, Operand::OFF];
        let load = image_instruction(Opcode::image_load, resources, coordinates, fields);
        let stored = self.e.results_of(load, 1);
        // An image without an FMASK has a null descriptor for it.
        let format_word = self.e.extract(fmask, 1, 1);
        let has_fmask = self.e.alu(AluOp::Ine, &[format_word, Operand::ZERO]);
        Some(self.e.select(has_fmask, stored[0], EACH_SAMPLE_ITS_OWN.into()))
    }

    /// A store or an atomic.
    fn write_texel(
        &mut self,
        call: Call,
        view: View,
        mut coordinates: Dwords,
        policy: Policy,
    ) -> Selected {
        let is_buffer = view.dim == nir::Dim::Buffer;
        if call.intrinsic == ImageStore {
            let mut texel = self.operands(call.src("value"));
            texel.resize(4, Operand::ZERO);
            let d16 = self.function.bits(call.src("value")) == 16;
            if d16 {
                texel = self.pack_in_pairs(&texel);
            }
            let data = self.e.join_in_vgprs(&texel);
            let mut instr = if is_buffer {
                let access = self.texel_buffer(view, coordinates[0], &policy)?;
                self.e.buffer_instruction(Opcode::buffer_store_format_xyzw, access, Some(data))
            } else {
                let mut opcode = Opcode::image_store;
                let level = self.operand(call.src("sample"));
                if !view.is_multisampled() && level != Operand::ZERO {
                    opcode = Opcode::image_store_mip;
                    coordinates.push(level);
                }
                self.texel_instruction(opcode, view, coordinates, data, 0xf, &policy)?
            };
            if let Fields::Image(fields) = &mut instr.fields {
                fields.d16 = d16;
            }
            self.e.emit(instr);
            return Ok(Dwords::new());
        }
        if is_buffer {
            let access = self.texel_buffer(view, coordinates[0], &policy)?;
            return self.buffer_atomic(call, access);
        }
        let atomic = self.atomic(call, Format::Mimg)?;
        let data = self.e.join_in_vgprs(&atomic.data());
        let policy = Policy { cache: atomic.cache, ..policy };
        let dmask = (1 << data.size()) - 1;
        let instr =
            self.texel_instruction(atomic.opcode, view, coordinates, data, dmask, &policy)?;
        Ok(self.finish_atomic(&atomic, instr, data.size()))
    }

    fn texel_buffer(
        &mut self,
        view: View,
        index: Operand,
        policy: &Policy,
    ) -> Selected<BufferAccess> {
        let access = policy.buffer_access(self.view_descriptor(view)?, Address::fixed(0));
        Ok(BufferAccess { index: Some(index), ..access })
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
        let descriptor = self.view_descriptor(view)?;
        let mut coordinates = self.add_row(view, coordinates, Operand::ZERO);
        if view.a16 {
            coordinates = self.pack_in_pairs(&coordinates);
        }
        let fields = Image {
            dmask,
            a16: view.a16,
            dim: self.hardware_dim(view),
            unorm: true,
            cache: policy.cache,
            ..Image::default()
        };
        let instr =
            image_instruction(opcode, [descriptor, Operand::OFF, data], &coordinates, fields);
        Ok(policy.order(instr))
    }
}

fn is_load(call: Call) -> bool {
    matches!(call.intrinsic, ImageLoad | ImageSparseLoad)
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
