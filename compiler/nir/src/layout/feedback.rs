//! Works out what transform feedback captures, from the outputs of the last stage before the
//! rasteriser. The places that earlier stages declare have no effect.

use core_pipeline::Slot;
use core_pipeline::feedback::{Capture, FEEDBACK_BUFFERS, Feedback, FeedbackBuffer};
use core_source::Diagnostic;

use super::state::for_each_slot;
use crate::edit::{Change, Path, rewrite};
use crate::{
    Access, BaseType, Intrinsic, Mode, ScalarType, Shader, Type, VarId, Variable, XfbPlace,
};

/// The size of the largest record.
const MAX_STRIDE: u32 = 2048;

pub fn lay_out(shader: &mut Shader) -> Result<Feedback, Diagnostic> {
    let outputs = shader.variables.with_mode(Mode::ShaderOut);
    let captured = outputs.filter(|(_, var)| !var.xfb_places.is_empty());
    let captured: Vec<VarId> = captured.map(|(id, _)| id).collect();

    let mut feedback = Feedback::default();
    for id in captured {
        let var = shader.variables[id].clone();
        let bytes = var.ty.without_arrays().scalar_type().map_or(4, |scalar| scalar.bytes().min(4));
        let source = if bytes < 4 { add_raw_copy(shader, id)? } else { id };
        let components = components(&shader.variables[source]);
        add_output(&mut feedback, &var, &components, bytes).map_err(|problem| {
            var.error(&shader.trace, format!("`{}` cannot be captured: {problem}", var.name))
        })?;
    }
    feedback.captures.sort_by_key(|capture| (capture.buffer, capture.offset));
    Ok(feedback)
}

/// The slot and component of each of an output's dwords.
fn components(var: &Variable) -> Vec<(Slot, u8)> {
    let mut components = Vec::new();
    let Some(mut slot) = var.location else { return components };
    let mut add = |slot: Slot, count: u32| {
        for index in (0..count).map(|index| index + u32::from(var.component)) {
            components.push((slot.offset(index / 4), index as u8 % 4));
        }
    };
    if var.compact {
        add(slot, var.ty.length());
    } else {
        for_each_slot(&var.ty, &mut |_, dwords| {
            add(slot, dwords.into());
            slot = slot.offset(1);
        });
    }
    components
}

/// Shares the components out among the output's places. `bytes` of each are stored.
fn add_output(
    feedback: &mut Feedback,
    var: &Variable,
    components: &[(Slot, u8)],
    bytes: u32,
) -> Result<(), String> {
    let per_place = (components.len() / var.xfb_places.len()).max(1);
    for (&place, part) in var.xfb_places.iter().zip(components.chunks(per_place)) {
        make_room(feedback, var, place, bytes * part.len() as u32)?;
        if !(place.offset | var.xfb_stride).is_multiple_of(bytes) {
            return Err(format!("its offset and its stride must be multiples of {bytes}"));
        }
        for (&(slot, component), offset) in
            part.iter().zip((place.offset..).step_by(bytes as usize))
        {
            let buffer = place.buffer as u8;
            feedback.captures.push(Capture { slot, component, buffer, offset, bytes: bytes as u8 });
        }
    }

    // Each element of an array of arrays is a varying, and so is each copy of a struct's member.
    let lengths: Vec<u32> = var.ty.array_lengths().collect();
    let innermost_arrays: u32 = lengths.iter().rev().skip(1).product();
    feedback.varyings += innermost_arrays.max(var.xfb_places.len() as u32);
    Ok(())
}

/// Sees to it that the buffer's record has `size` bytes at `place`.
fn make_room(
    feedback: &mut Feedback,
    var: &Variable,
    place: XfbPlace,
    size: u32,
) -> Result<(), String> {
    let number = place.buffer;
    let Some(buffer) = feedback.buffers.0.get_mut(number as usize) else {
        return Err(format!("it is in buffer {number}, and the last is {}", FEEDBACK_BUFFERS - 1));
    };
    let end = place.offset.saturating_add(size);
    if end.max(var.xfb_stride) > MAX_STRIDE {
        return Err(format!("a vertex can take at most {MAX_STRIDE} bytes of a buffer"));
    }
    if var.xfb_stride != 0 && end > var.xfb_stride {
        return Err(format!("it ends at byte {end}, past the stride of {}", var.xfb_stride));
    }
    let buffer = buffer.get_or_insert(FeedbackBuffer { stride: 0, stream: var.stream });
    if buffer.stream != var.stream {
        return Err(format!("buffer {number} already captures stream {}", buffer.stream));
    }
    // A record without a declared stride ends with its last output.
    let stride = if var.xfb_stride == 0 { end.next_multiple_of(4) } else { var.xfb_stride };
    buffer.stride = buffer.stride.max(stride);
    Ok(())
}

/// An output of 8 or 16 bits is converted on its way to the next stage, but is captured as it is.
/// So a second output gets its bits, each number in a dword.
fn add_raw_copy(shader: &mut Shader, narrow: VarId) -> Result<VarId, Diagnostic> {
    let past_end = |var: &Variable| match var.location {
        Some(Slot::Var(first)) => u32::from(first) + var.slot_count(),
        _ => 0,
    };
    let outputs = shader.variables.with_mode(Mode::ShaderOut);
    let first_free = outputs.map(|(_, var)| past_end(var)).max().unwrap_or(0);

    let var = shader.variables[narrow].clone();
    let mut width = 1;
    for_each_slot(&var.ty, &mut |_, components| width = components);
    let ty = Type::array(Type::Vector(ScalarType::UINT, width), var.slot_count(), None);
    let copy = shader.variables.add(Variable {
        id: var.id,
        location: Some(Slot::Var(0).offset(first_free)),
        stream: var.stream,
        ..Variable::new(format!("{}_bits", var.name), Mode::ShaderOut, ty)
    });

    // The outputs have temporaries by now, so every store is of a whole vector at a known place.
    rewrite(shader, |b, _, store| {
        let path = Path::accessed_by(&b.func, store).filter(|path| path.var == narrow);
        let first_scalar = path.and_then(|path| path.scalar_offset(&b.func, &var.ty));
        let Some(first_scalar) = first_scalar.filter(|_| b.func[store].is(Intrinsic::StoreDeref))
        else {
            return Change::Keep;
        };
        let bits = b.resize(b.func[store].srcs[1], BaseType::Uint, 32);
        let array = b.deref_var(copy);
        let index = b.uint(first_scalar / u32::from(width));
        let element = b.deref_array(array, index);
        b.store_deref(element, bits, Access::empty());
        Change::Edited
    })?;
    Ok(copy)
}
