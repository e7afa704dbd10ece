//! Transform feedback on NGG, where the shader itself finds room for its primitives.
//!
//! 1. The workgroup's first thread waits for its turn, in the order of the draw, and adds the size
//!    of all the group's primitives to a counter for each buffer. The old values are where the
//!    group may write.
//! 2. It works out how many of the primitives fit, gives the rest of the room back, and tells the
//!    other threads through LDS.
//! 3. Each thread that has a primitive stores its vertices, which it finds in LDS.
//!
//! GFX11 has registers for the counters, and hands out turns through the global data share (GDS).
//! GFX12 keeps both in memory, and has an atomic that does nothing out of turn.

use aco::{Attributes, Instruction, Opcode, Operand, PhiType, RegClass, Storage};
use core_pipeline::executable::gcn::Arg;
use core_pipeline::feedback::{FEEDBACK_BUFFERS, Feedback, STREAMS};
use gcn_isa::descriptor::buffer;
use gcn_isa::immediate::ordered;
use gcn_isa::{Cache, Counter, Ds, Fields, Flat, WaitCounts};
use nir::AluOp;

use super::Record;
use super::feedback::{NO_BUFFERS, PerBuffer, Records, load_descriptors};
use crate::emit::{Address, Emitter, Rank, arg_field};

/// The primitives of one stream, of which a thread has at most one.
pub struct StreamPrimitives<'a> {
    pub stream: u8,
    /// Whether this thread has one. `None` if the threads up to the rank's total do.
    pub is_present: Option<Operand>,
    pub rank: Rank,
    /// Its vertices, packed as `exp prim` takes them.
    pub packed: Operand,
    /// In LDS, vertex `n` has `record` at byte `start + n * stride`.
    pub record: &'a Record,
    pub start: u32,
    pub stride: u32,
}

pub struct GroupCapture<'a> {
    pub feedback: &'a Feedback,
    /// The vertices of one primitive.
    pub corners: u32,
    /// Where it has [`Self::SCRATCH_BYTES`] of LDS.
    pub scratch: u32,
}

impl GroupCapture<'_> {
    /// A dword for each buffer's offset, and one for how many of each stream's primitives fit.
    pub const SCRATCH_BYTES: u32 = 4 * (FEEDBACK_BUFFERS + STREAMS) as u32;

    /// Every thread of the workgroup must come here.
    pub fn run(&self, e: &mut Emitter, streams: &[StreamPrimitives]) {
        e.because("room in the feedback buffers");
        let descriptors = load_descriptors(e, self.feedback);
        let thread = e.merged_thread_id();
        // Where the counters are in memory, each has a thread of its own.
        let workers = if has_counter_registers(e) { 1 } else { FEEDBACK_BUFFERS as u32 };
        let is_worker = e.alu(AluOp::Ult, &[thread, workers.into()]);
        e.when(is_worker, |e| self.reserve(e, streams, descriptors));
        e.lds_barrier();

        e.because("transform feedback");
        for primitives in streams {
            let fitting = e.lds_load_dwords(self.fitting_address(primitives.stream), 1)[0];
            let mut is_stored = e.alu(AluOp::Ult, &[primitives.rank.index, fitting]);
            if let Some(is_present) = primitives.is_present {
                is_stored = e.logic(AluOp::Iand, is_stored, is_present);
            }
            e.when(is_stored, |e| self.store_primitive(e, primitives, descriptors));
        }
    }

    fn offset_address(&self, buffer: usize) -> Address {
        Address::fixed(self.scratch + 4 * buffer as u32)
    }

    fn fitting_address(&self, stream: u8) -> Address {
        self.offset_address(FEEDBACK_BUFFERS + usize::from(stream))
    }

    /// The number of each of a stream's buffers, and the bytes that one primitive takes there.
    fn primitive_sizes(&self, stream: u8) -> impl Iterator<Item = (usize, u32)> {
        let buffers = self.feedback.buffers.of_stream(stream);
        buffers.map(|(number, stride)| (number, stride * self.corners))
    }

    /// Steps 1 and 2.
    fn reserve(&self, e: &mut Emitter, streams: &[StreamPrimitives], descriptors: PerBuffer) {
        let mut wanted = NO_BUFFERS;
        for primitives in streams {
            for (number, size) in self.primitive_sizes(primitives.stream) {
                wanted[number] = e.alu(AluOp::Imul, &[primitives.rank.total, size.into()]);
            }
        }
        let offsets = add_in_turn(e, wanted);

        let mut unused = NO_BUFFERS;
        let mut all_lost = Operand::ZERO;
        for primitives in streams {
            let mut fitting = primitives.rank.total;
            for (number, size) in self.primitive_sizes(primitives.stream) {
                let capacity = e.extract(descriptors[number], buffer::NUM_RECORDS.dword.into(), 1);
                let taken = e.alu(AluOp::Umin, &[offsets[number], capacity]);
                let free = e.alu(AluOp::Isub, &[capacity, taken]);
                // No group wants more than this, which also keeps the quotient exact.
                let granted = e.alu(AluOp::Umin, &[free, wanted[number]]);
                let room = e.divide(granted, size);
                fitting = e.alu(AluOp::Umin, &[fitting, room]);
                e.lds_store_dwords(self.offset_address(number), &[offsets[number]]);
            }
            e.lds_store_dwords(self.fitting_address(primitives.stream), &[fitting]);

            let lost = e.alu(AluOp::Isub, &[primitives.rank.total, fitting]);
            all_lost = e.or(all_lost, lost);
            for (number, size) in self.primitive_sizes(primitives.stream) {
                unused[number] = e.alu(AluOp::Imul, &[lost, size.into()]);
            }
        }
        // This needs no turn: a later group finds too little room either way.
        let has_overflowed = e.alu(AluOp::Ine, &[all_lost, Operand::ZERO]);
        e.when(has_overflowed, |e| give_back(e, unused));
    }

    /// Step 3.
    fn store_primitive(
        &self,
        e: &mut Emitter,
        primitives: &StreamPrimitives,
        descriptors: PerBuffer,
    ) {
        let StreamPrimitives { stream, record, .. } = *primitives;
        let mut records = Records { descriptors, starts: NO_BUFFERS };
        for (number, size) in self.primitive_sizes(stream) {
            let of_group = e.lds_load_dwords(self.offset_address(number), 1)[0];
            records.starts[number] = e.scale_add(primitives.rank.index, size, of_group);
        }
        for corner in 0..self.corners {
            let vertex = e.field(primitives.packed, corner * e.chip().primitive_vertex_bits, 8);
            let place = e.scale_add(vertex, primitives.stride, primitives.start.into());
            let dwords = e.lds_load_dwords(Address::new(place, 0), record.dwords as usize);
            records.store(e, self.feedback, stream, corner, &record.unpack(&dwords));
        }
    }
}

fn has_counter_registers(e: &Emitter) -> bool {
    Opcode::ds_add_gs_reg_rtn.exists_on(e.chip())
}

/// The number and the value of each buffer that is in use.
fn in_use(values: PerBuffer) -> impl Iterator<Item = (usize, Operand)> {
    values.into_iter().enumerate().filter(|(_, value)| !value.is_undefined())
}

/// Adds to each buffer's counter when it is this workgroup's turn, and gives the old values.
fn add_in_turn(e: &mut Emitter, amounts: PerBuffer) -> PerBuffer {
    let id = e.arg_field(arg_field::NGG_ORDERED_ID);
    let mut old = NO_BUFFERS;
    if has_counter_registers(e) {
        gds_access(e, Opcode::ds_ordered_count, 0, &[Operand::ZERO, id]);
        wait_for_gds(e);
        for (number, amount) in in_use(amounts) {
            old[number] = gds_access(e, Opcode::ds_add_gs_reg_rtn, 4 * number as u16, &[amount]);
        }
        wait_for_gds(e);
        let last = ordered::RELEASE | ordered::DONE;
        gds_access(e, Opcode::ds_ordered_count, last, &[Operand::ZERO, id]);
        return old.map(|value| if value.is_undefined() { value } else { e.as_uniform(value) });
    }

    let amount = one_for_each_lane(e, amounts);
    let request = e.join_in_vgprs(&[id, amount]);
    e.begin_loop(&[], &[]);
    let atomic = counter_atomic(e, Opcode::global_atomic_ordered_add_b64, request, 0);
    let found = e.results_of(atomic, 2);
    // The four counters share a cache line, so their turns change together.
    let is_own_id = e.alu(AluOp::Ieq, &[id, found[0]]);
    let has_had_turn = e.any(is_own_id);
    e.when(has_had_turn, |e| e.emit_break(&[found[1]]));
    let offsets = e.end_loop(&[], &[PhiType::Value(RegClass::V1)])[0];
    for (number, _) in in_use(amounts) {
        let lane = Operand::c32(number as u32);
        old[number] = e.op(Opcode::v_readlane_b32, RegClass::S1, &[offsets.into(), lane]).into();
    }
    old
}

fn give_back(e: &mut Emitter, amounts: PerBuffer) {
    if has_counter_registers(e) {
        for (number, amount) in in_use(amounts) {
            gds_access(e, Opcode::ds_sub_gs_reg_rtn, 4 * number as u16, &[amount]);
        }
        return;
    }
    let amount = one_for_each_lane(e, amounts);
    // The count follows the turn's id.
    let atomic = counter_atomic(e, Opcode::global_atomic_sub, amount, 4);
    e.emit(atomic);
}

/// Gives the first dword of the result.
fn gds_access(e: &mut Emitter, opcode: Opcode, offset: u16, operands: &[Operand]) -> Operand {
    let fields = Fields::Ds(Ds { offset0: offset, offset1: 0, gds: true });
    let instr = Instruction::new(opcode, operands).with_fields(fields).with(Attributes::VOLATILE);
    let dwords = opcode.info().defs[0].dwords(e.wave_size());
    e.results_of(instr, dwords.into())[0]
}

/// No register links taking a turn, using it and passing it on, so the waits are written out.
fn wait_for_gds(e: &mut Emitter) {
    for (opcode, counts) in WaitCounts::only(Counter::Lgkm, 0).instructions(e.chip()) {
        e.emit(Instruction::immediate(opcode, counts));
    }
}

/// A VGPR in which each of the first lanes has the value of the buffer of its number.
fn one_for_each_lane(e: &mut Emitter, values: PerBuffer) -> Operand {
    let thread = e.merged_thread_id();
    let mut chosen = Operand::ZERO;
    for (number, value) in in_use(values) {
        let is_own = e.alu(AluOp::Ieq, &[thread, Operand::c32(number as u32)]);
        chosen = e.select(is_own, value, chosen);
    }
    chosen
}

/// An atomic on the counter of the buffer that has this lane's number, without its result.
fn counter_atomic(e: &mut Emitter, opcode: Opcode, data: Operand, offset: i32) -> Instruction {
    let thread = e.merged_thread_id();
    let place = e.shl(thread, ordered::COUNTER_BYTES.ilog2());
    let counters = e.join(&e.wide_arg(Arg::FeedbackCounters));
    let cache = Cache::atomic(opcode == Opcode::global_atomic_ordered_add_b64, e.chip());
    Instruction::new(opcode, &[place, counters, data])
        .with_fields(Fields::Flat(Flat { offset, cache }))
        .with_storage(Storage::BUFFER)
}
