//! Where an NGG geometry shader leaves what it emits: each invocation has `max_vertices` *places*
//! in LDS.
//!
//! A place has a part for each stream. That holds a vertex, and then the primitive that this vertex
//! completes, if it completes one.

use aco::Operand;
use nir::AluOp;

use crate::abi::{Outputs, Record};
use crate::emit::{Address, Emitter};
use crate::stage::{VertexCounts, VertexSink};

/// In a primitive's export: the rasteriser is to skip it.
pub const NULL_PRIMITIVE: u32 = 1 << 31;

/// One stream's part of every place.
pub struct StreamPart {
    pub stream: u8,
    pub record: Record,
    /// Its first byte within a place.
    pub offset: u32,
}

pub struct OutputPlaces {
    /// The first is that of stream 0.
    pub parts: Vec<StreamPart>,
    /// How many places each invocation has.
    pub per_invocation: u32,
    /// The vertices of one output primitive.
    pub corners: u32,
    /// From one vertex of a packed primitive to the next.
    pub vertex_bits: u32,
    pub provoking_last: bool,
    /// The byte at which the first place begins.
    pub start: u32,
}

impl OutputPlaces {
    pub fn add_part(&mut self, stream: u8, record: Record) {
        self.parts.push(StreamPart { stream, record, offset: 4 * self.dwords() });
    }

    fn dwords(&self) -> u32 {
        self.parts.iter().map(|part| part.record.dwords + 1).sum()
    }

    /// An odd number of dwords, as in [`Record::lds_stride`].
    pub fn stride(&self) -> u32 {
        4 * (self.dwords() | 1)
    }

    fn address(&self, e: &mut Emitter, place: Operand, part: &StreamPart) -> Address {
        Address::new(e.scale_add(place, self.stride(), self.start.into()), part.offset)
    }

    pub fn load_vertex(&self, e: &mut Emitter, place: Operand, part: &StreamPart) -> Outputs {
        let address = self.address(e, place, part);
        part.record.unpack(&e.lds_load_dwords(address, part.record.dwords as usize))
    }

    /// The primitive that the vertex in a place completes, relative to that vertex.
    pub fn load_primitive(&self, e: &mut Emitter, place: Operand, part: &StreamPart) -> Operand {
        let address = self.address(e, place, part).plus(4 * part.record.dwords);
        e.lds_load_dwords(address, 1)[0]
    }

    /// A relative primitive as `exp prim` takes it, once its last vertex has the number `last`.
    pub fn absolute(&self, e: &mut Emitter, relative: Operand, last: Operand) -> Operand {
        // This adds the number to each of the primitive's vertices at once.
        e.scale_add(last, self.pack([1; 3]), relative)
    }

    /// A packed primitive is linear in its vertices, which lets them be relative.
    fn pack(&self, vertices: [i32; 3]) -> u32 {
        let fields = vertices.iter().zip(0..self.corners);
        fields.map(|(vertex, corner)| vertex << (corner * self.vertex_bits)).sum::<i32>() as u32
    }

    /// The primitive that a vertex completes, relative to that vertex.
    fn completed_primitive(&self, e: &mut Emitter, in_strip: Operand) -> Operand {
        let first = 1 - self.corners as i32;
        let mut primitive = Operand::c32(self.pack([first, first + 1, first + 2]));
        if self.corners == 3 {
            // Every second triangle of a strip is turned over, in the way that keeps the provoking
            // vertex in place.
            let turned = self.pack(if self.provoking_last { [-1, -2, 0] } else { [-2, 0, -1] });
            let parity = e.and(in_strip, 1);
            let is_odd = e.alu(AluOp::Ine, &[Operand::ZERO, parity]);
            primitive = e.select(is_odd, turned.into(), primitive);
        }
        if self.corners == 1 {
            return primitive;
        }
        let is_complete = e.alu(AluOp::Uge, &[in_strip, (self.corners - 1).into()]);
        e.select(is_complete, primitive, NULL_PRIMITIVE.into())
    }
}

impl VertexSink for OutputPlaces {
    fn streams(&self) -> Vec<u8> {
        self.parts.iter().map(|part| part.stream).collect()
    }

    fn emit(&self, e: &mut Emitter, stream: u8, outputs: &Outputs, counted: VertexCounts) {
        let Some(part) = self.parts.iter().find(|part| part.stream == stream) else { return };
        let thread = e.merged_thread_id();
        let own = e.scale_add(thread, self.per_invocation * self.stride(), self.start.into());
        let address = match counted.in_all.constant() {
            Some(index) => Address::new(own, index * self.stride()),
            None => Address::new(e.scale_add(counted.in_all, self.stride(), own), 0),
        };
        let mut dwords = part.record.pack(outputs);
        dwords.push(self.completed_primitive(e, counted.in_strip));
        e.lds_store_dwords(address.plus(part.offset), &dwords);
    }

    /// A strip that is too short for a primitive gives its places back.
    fn end_strip(&self, e: &mut Emitter, _: u8, counted: VertexCounts) -> Operand {
        if self.corners == 1 {
            return counted.in_all;
        }
        let is_too_short = e.alu(AluOp::Ult, &[counted.in_strip, self.corners.into()]);
        let wasted = e.select(is_too_short, counted.in_strip, Operand::ZERO);
        e.alu(AluOp::Isub, &[counted.in_all, wasted])
    }
}
