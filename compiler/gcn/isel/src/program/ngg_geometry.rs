//! NGG with a geometry shader. The workgroup's threads play three parts in turn, with LDS between
//! them:
//!
//! 1. Each shades one input vertex.
//! 2. Each runs one invocation of the geometry shader, which has `max_vertices` places for what it
//!    emits.
//! 3. Each exports the vertex in one of those places, and the primitive that this vertex completes.
//!
//! A place that was never filled becomes a null primitive and a vertex that no primitive names.

use aco::{Operand, Program};
use core_pipeline::executable::gcn::{HwStage, Ngg};
use core_source::Diagnostic;
use nir::{AluOp, Shader};

use super::ngg::request_export_space;
use super::{Plan, begin_half, finish, geometry_inputs, output_primitive_vertices, set_workgroup};
use crate::abi::{Launch, Outputs, Record, VertexExports, export_primitive};
use crate::emit::{Address, Emitter, Half, arg_field};
use crate::select::{Selected, Selector};
use crate::stage::{GeometryAbi, VertexSink};

const MAX_THREADS: u32 = 256;
const MAX_GROUP_PRIMITIVES: u32 = 128;
const GROUP_LDS_BYTES: u32 = 32 * 1024;

/// In a primitive's export: the rasteriser is to skip it.
const NULL_PRIMITIVE: u32 = 1 << 31;

impl Plan<'_> {
    pub(super) fn ngg_geometry_program(
        &self,
        source: Option<&Shader>,
        geometry: &Shader,
        exports: &VertexExports,
    ) -> Selected<Program> {
        let (inputs, input_vertices) = geometry_inputs(geometry);
        let info = geometry.info.geometry;
        let places = info.vertices_out.max(1);
        if places > MAX_THREADS {
            return Err(Diagnostic::chip_limit(format!(
                "an NGG geometry shader can emit at most {MAX_THREADS} vertices"
            )));
        }
        let corners = output_primitive_vertices(geometry);
        let mut layout = OutputPlaces {
            record: &exports.record,
            places,
            corners,
            vertex_bits: self.chip.primitive_vertex_bits,
            provoking_last: self.resources.pipeline.is_last_vertex_provoking(),
            start: 0,
            counts: 0,
        };

        // LDS holds the input vertices, then the places, then a dword for each invocation's count.
        let bytes_per_primitive =
            input_vertices * inputs.lds_stride() + places * layout.stride() + 4;
        let invocations = info.invocations.max(1);
        let most = (GROUP_LDS_BYTES / bytes_per_primitive)
            .clamp(1, MAX_GROUP_PRIMITIVES.min(MAX_THREADS / places));
        // If they fit, all the invocations of one primitive go into the same workgroup.
        let group_primitives = if most < invocations { most } else { most - most % invocations };
        let group_vertices = (group_primitives * input_vertices).min(MAX_THREADS);
        layout.start = group_vertices * inputs.lds_stride();
        layout.counts = layout.start + group_primitives * places * layout.stride();

        let shaders: Vec<&Shader> = source.into_iter().chain([geometry]).collect();
        let launch = Launch { exports_view: exports.view_as_layer, ..Launch::of(&shaders) };
        let mut e = self.start(HwStage::Ngg, launch);
        e.config().ngg = Some(Ngg {
            group_vertices,
            group_primitives,
            threads_per_primitive: places,
            invocations,
            passthrough: false,
        });
        e.config().gs_output_vertices = corners;
        let threads = group_vertices.max(group_primitives * places);
        set_workgroup(&mut e, threads, layout.counts + 4 * group_primitives)?;
        self.pass_vertices_through_lds(&mut e, source, &inputs)?;

        begin_half(&mut e, Half::Second);
        let mut selector = Selector::new(&mut e, geometry, &self.resources);
        let emitted = GeometryAbi::run(&mut selector, &inputs, &layout)?;
        e.because("vertex count to LDS");
        // A shader that is known to fill all its places need not say how many it has filled.
        let fills_all =
            info.vertices_out > 0 && emitted.constant().is_some_and(|count| count >= places);
        if !fills_all {
            let thread = e.merged_thread_id();
            let count = e.alu(AluOp::Umin, &[emitted, info.vertices_out.into()]);
            let address = layout.count_address(&mut e, thread);
            e.lds_store_dwords(address, &[count]);
        }
        e.end_if(&[], &[]);
        e.lds_barrier();

        layout.export(&mut e, exports, fills_all);
        Ok(finish(e, true))
    }
}

/// The places in LDS for emitted vertices. Each has the vertex, and then the primitive that it
/// completes.
struct OutputPlaces<'a> {
    record: &'a Record,
    /// How many each invocation has.
    places: u32,
    /// The vertices of one output primitive.
    corners: u32,
    /// From one vertex of a packed primitive to the next.
    vertex_bits: u32,
    provoking_last: bool,
    /// The byte at which the first place begins.
    start: u32,
    /// Where each invocation says how many of its places it has filled.
    counts: u32,
}

impl OutputPlaces<'_> {
    /// An odd number of dwords, as in [`Record::lds_stride`].
    fn stride(&self) -> u32 {
        4 * ((self.record.dwords + 1) | 1)
    }

    fn count_address(&self, e: &mut Emitter, invocation: Operand) -> Address {
        Address::new(e.shl(invocation, 2), self.counts)
    }

    /// A primitive as `exp prim` takes it. It is linear in the vertices, which lets them be
    /// relative.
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

    /// The third part: each thread exports what is in the place of its own number.
    fn export(&self, e: &mut Emitter, exports: &VertexExports, fills_all: bool) {
        e.because("vertices from LDS");
        let invocations = e.arg_field(arg_field::NGG_GROUP_PRIMITIVES);
        let total = e.alu(AluOp::Imul, &[invocations, self.places.into()]);
        request_export_space(e, |_| (total, total));

        e.because("vertices from LDS");
        let thread = e.merged_thread_id();
        let has_place = e.alu(AluOp::Ult, &[thread, total]);
        e.when(has_place, |e| {
            let mut dwords =
                if fills_all { self.load(e, thread) } else { self.load_if_filled(e, thread) };
            let relative = dwords.pop().unwrap_or(NULL_PRIMITIVE.into());
            // Add this thread's number to each of the primitive's vertices at once.
            let primitive = e.scale_add(thread, self.pack([1; 3]), relative);
            export_primitive(e, primitive);
            exports.create(e, self.record.unpack(&dwords));
        });
    }

    fn load(&self, e: &mut Emitter, place: Operand) -> Vec<Operand> {
        let start = e.scale_add(place, self.stride(), self.start.into());
        e.lds_load_dwords(Address::new(start, 0), self.record.dwords as usize + 1).to_vec()
    }

    fn load_if_filled(&self, e: &mut Emitter, place: Operand) -> Vec<Operand> {
        let owner = e.divide(place, self.places);
        let address = self.count_address(e, owner);
        let count = e.lds_load_dwords(address, 1)[0];
        let end = e.scale_add(owner, self.places, count);
        let is_filled = e.alu(AluOp::Ult, &[place, end]);
        e.branch_on(is_filled);
        let dwords = self.load(e, place);
        let mut empty = vec![Operand::ZERO; self.record.dwords as usize];
        empty.push(NULL_PRIMITIVE.into());
        e.end_if_with(&dwords, &empty)
    }
}

impl VertexSink for OutputPlaces<'_> {
    fn emit(&self, e: &mut Emitter, outputs: &Outputs, index: Operand, in_strip: Operand) {
        let thread = e.merged_thread_id();
        let own = e.scale_add(thread, self.places * self.stride(), self.start.into());
        let address = match index.constant() {
            Some(index) => Address::new(own, index * self.stride()),
            None => Address::new(e.scale_add(index, self.stride(), own), 0),
        };
        let mut dwords = self.record.pack(outputs);
        dwords.push(self.completed_primitive(e, in_strip));
        e.lds_store_dwords(address, &dwords);
    }
}
