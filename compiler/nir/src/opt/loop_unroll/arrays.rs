//! Finds the arrays that a loop walks: those that have one of its counters for an index.

use crate::analysis::trip_count::{Counter, LoopAnalysis};
use crate::edit::{Path, Step};
use crate::layout::{descriptor_arrays, size_of};
use crate::{
    AluOp, BaseType, Function, Indices, Instr, Intrinsic, Mode, Src, Type, VEC4_BYTES, Value,
    Variables,
};

/// How many additions are followed to find the scaled index in an offset.
const OFFSET_DEPTH: u32 = 3;

/// An access to a local array, with a counter for its index.
#[derive(Clone, Copy)]
pub struct Walk {
    pub access: Value,
    pub counter: Counter,
    /// The index is the counter before its step.
    pub reads_phi: bool,
    pub length: u32,
    pub holds_floats: bool,
}

/// If the instruction reaches a local array with a counter, the innermost level at which it does.
pub fn local_walk(
    func: &Function,
    variables: &Variables,
    analysis: &LoopAnalysis,
    access: Value,
) -> Option<Walk> {
    let path = Path::accessed_by(func, access)?;
    let variable = &variables[path.var];
    if !variable.mode.is_temporary() {
        return None;
    }
    let mut ty = variable.ty.clone();
    let mut walk = None;
    for step in path.steps {
        if let Step::Index(index) = step
            && let Some(counter) = analysis.counter(index)
        {
            let reads_phi = func.chase(index).value == counter.phi;
            walk =
                Some(Walk { access, counter, reads_phi, length: ty.length(), holds_floats: false });
        }
        ty = step.type_in(&ty);
    }
    let holds_floats = matches!(ty, Type::Vector(scalar, _) if scalar.base == BaseType::Float);
    walk.map(|walk| Walk { holds_floats, ..walk })
}

/// The byte offset of an access to a buffer or to shared memory.
pub fn byte_offset(instr: &Instr) -> Option<Src> {
    let (intrinsic, _) = instr.intrinsic().filter(|(it, _)| it.io_mode().is_none())?;
    Some(instr.srcs[intrinsic.src_position("offset")?])
}

/// The term of an offset that multiplies a counter by a stride, and that stride.
pub fn scaled_counter(
    func: &Function,
    analysis: &LoopAnalysis,
    offset: Src,
) -> Option<(Value, u64)> {
    find_term(func, offset, OFFSET_DEPTH, &|term| {
        let instr = &func[term];
        let op = instr.alu().filter(|op| matches!(op, AluOp::Ishl | AluOp::Imul))?;
        analysis.counter(instr.srcs[0])?;
        let factor = func.constant(instr.srcs[1])?;
        Some((term, if op == AluOp::Ishl { 1 << (factor % 32) } else { factor }))
    })
}

fn find_term<T>(
    func: &Function,
    sum: Src,
    depth: u32,
    test: &impl Fn(Value) -> Option<T>,
) -> Option<T> {
    let instr = &func[sum.value];
    if instr.alu() == Some(AluOp::Iadd) && depth > 0 {
        return instr.srcs.iter().find_map(|&term| find_term(func, term, depth - 1, test));
    }
    test(sum.value)
}

/// The length of the array in a buffer or in shared memory that the instruction reaches with a
/// counter. Only offsets are left of the path, so a buffer's array is looked up in its declaration.
pub fn buffer_array_length(
    func: &Function,
    variables: &Variables,
    analysis: &LoopAnalysis,
    access: &Instr,
) -> Option<u32> {
    let (intrinsic, indices) = access.intrinsic()?;
    let (_, stride) = scaled_counter(func, analysis, byte_offset(access)?)?;
    let mode = match intrinsic {
        Intrinsic::LoadUbo => Mode::Ubo,
        Intrinsic::LoadSsbo | Intrinsic::StoreSsbo => Mode::Ssbo,
        Intrinsic::LoadPushConstant => Mode::PushConst,
        Intrinsic::LoadShared | Intrinsic::StoreShared => {
            return shared_array_length(indices, stride as u32);
        }
        _ => return None,
    };
    let buffers = variables.iter().map(|(_, variable)| variable);
    buffers.filter(|it| it.mode == mode && it.binding_ref() == indices.binding_ref()).find_map(
        |it| {
            let (_, contents) = descriptor_arrays(it);
            length_at(&contents, indices.base.checked_sub(it.offset)?, stride)
        },
    )
}

/// In `a[2 * i]` the factor has become part of the stride, but the alignment is still that of an
/// element. Such an index is no counter.
fn shared_array_length(indices: &Indices, stride: u32) -> Option<u32> {
    let is_element_size = Indices::align_mul_of_stride(stride).min(VEC4_BYTES) == indices.align_mul;
    (is_element_size && stride > 0 && indices.range > 0).then(|| indices.range.div_ceil(stride))
}

/// The length of the array with this stride that holds byte `offset` of a value of type `ty`.
fn length_at(ty: &Type, offset: u32, stride: u64) -> Option<u32> {
    // An array whose length is known only at run time has no size, and so ends the search.
    if offset >= size_of(ty) {
        return None;
    }
    match ty {
        Type::Struct(structure) => structure
            .fields
            .iter()
            .find_map(|field| length_at(&field.ty, offset.checked_sub(field.offset?)?, stride)),
        Type::Array(array) if u64::from(array.stride?) == stride => Some(array.length),
        Type::Array(array) => length_at(&array.element, offset % array.stride?, stride),
        _ => None,
    }
}
