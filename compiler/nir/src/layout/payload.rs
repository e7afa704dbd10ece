//! Lays out the *payload*, which a task workgroup hands to the mesh workgroups that it launches.
//!
//! The source gives it no offsets. Both stages declare it with the same type, so packing it by one
//! rule makes them agree.

use core_source::Diagnostic;

use super::Packing;
use crate::{Mode, Shader, Type, limits};

impl Type {
    /// The type with the offsets and strides that it has as a payload, and its size.
    pub fn as_payload(&self) -> (Type, u32) {
        Packing::Tight.lay_out(self)
    }
}

pub fn lay_out(shader: &mut Shader) -> Result<(), Diagnostic> {
    let limit = limits::PAYLOAD_BYTES;
    for var in shader.variables.values_mut().filter(|var| var.mode == Mode::TaskPayload) {
        let (ty, size) = var.ty.as_payload();
        if size > limit {
            let message = format!("the payload `{}` exceeds the limit of {limit} bytes", var.name);
            return Err(var.error(&shader.trace, message));
        }
        var.ty = ty;
    }
    Ok(())
}
